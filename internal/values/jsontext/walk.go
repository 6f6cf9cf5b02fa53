package jsontext

import (
	"bytes"
	"iter"
	"slices"
)

// The functions of this file take one valid value, without white space around it.

// Elements yields the elements of an array, and nothing for any other value.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if array[0] != '[' {
			return
		}
		for at, ok := NextItem(array, 1); ok; {
			end := ValueEnd(array, at)
			if !yield(array[at:end]) {
				return
			}
			at, ok = NextItem(array, end)
		}
	}
}

// Members yields each key, with its quotes, and value of an object, and nothing for any other value.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if object[0] != '{' {
			return
		}
		for at, ok := NextItem(object, 1); ok; {
			key, start := Member(object, at)
			end := ValueEnd(object, start)
			if !yield(key, object[start:end]) {
				return
			}
			at, ok = NextItem(object, end)
		}
	}
}

// Length returns the number of an array's elements.
func Length(array []byte) (n int64) {
	for range Elements(array) {
		n++
	}
	return n
}

// Element returns an array's element, counted from 0 or from -1 at the end, or nil.
func Element(array []byte, index int64) []byte {
	if index < 0 {
		index += Length(array)
	}
	for element := range Elements(array) {
		if index == 0 {
			return element
		}
		index--
	}
	return nil
}

// Lookup returns the value of a key, or nil. Of a repeated key, the last value counts.
func Lookup(object []byte, name string) (found []byte) {
	if object[0] != '{' {
		return nil
	}
	var scratch []byte
	for at, ok := NextItem(object, 1); ok; {
		keyEnd, escaped := ScanString(object, at)
		key, start := object[at+1:keyEnd-1], SkipSpace(object, SkipSpace(object, keyEnd)+1)
		if escaped {
			key = TextOf(object[at:keyEnd], &scratch)
		}
		end := ValueEnd(object, start)
		if string(key) == name {
			// It takes less time to search the rest for the key than to parse it.
			if rest := object[end:]; found == nil && !escaped && bytes.IndexByte(rest, '\\') < 0 && !bytes.Contains(rest, object[at+1:keyEnd]) {
				return object[start:end]
			}
			found = object[start:end]
		}
		at, ok = NextItem(object, end)
	}
	return found
}

// IsNull reports whether a value is missing or null.
func IsNull(value []byte) bool { return len(value) == 0 || value[0] == 'n' }

// AppendUnquoted appends the text of a string, and any other value as JSON.
func AppendUnquoted(dst, value []byte) []byte {
	if value[0] == '"' {
		return AppendText(dst, value[1:len(value)-1])
	}
	if IsContainer(value[0]) {
		return AppendCompact(dst, value)
	}
	return append(dst, value...)
}

// AppendCompact appends a value without its white space, and with NaN and Infinity as strings.
func AppendCompact(dst, value []byte) []byte {
	dst = slices.Grow(dst, len(value))
	copied := 0
	for at := 0; at < len(value); {
		switch b := value[at]; {
		case b == '"':
			at = StringEnd(value, at)
		case b <= ' ':
			dst, at = append(dst, value[copied:at]...), SkipSpace(value, at+1)
			copied = at
		case isNamedNumber(value[at:]):
			end := ScalarEnd(value, at)
			dst = AppendString(append(dst, value[copied:at]...), value[at:end])
			at, copied = end, end
		default:
			at++
		}
	}
	return append(dst, value[copied:]...)
}

func isNamedNumber(value []byte) bool {
	return value[0] == 'N' || value[0] == 'I' || value[0] == '-' && value[1] == 'I'
}
