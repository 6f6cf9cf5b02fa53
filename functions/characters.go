package functions

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// A character is a Unicode code point, or one byte that is not valid UTF-8.

const highBitOfEachByte = 0x8080808080808080

// asciiPrefix returns the number of bytes before the first that is not ASCII.
func asciiPrefix(text []byte) int {
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64(text[n:])&highBitOfEachByte == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}

func countCharacters(text []byte) int64 {
	n := asciiPrefix(text)
	for at := n; at < len(text); n++ {
		at += characterSize(text[at:])
	}
	return int64(n)
}

// characterSize returns the bytes of the first character, or 0 if there is none.
func characterSize(text []byte) int {
	_, size := utf8.DecodeRune(text)
	return size
}

// skipCharacters returns the offset after n characters, kept within the text.
func skipCharacters(text []byte, n int64) int {
	if n >= int64(len(text)) {
		return len(text)
	}
	at := asciiPrefix(text[:max(n, 0)])
	for n -= int64(at); n > 0 && at < len(text); n-- {
		at += characterSize(text[at:])
	}
	return at
}

func appendLower(dst, text []byte) []byte {
	return appendCased(dst, text, 'A', unicode.LowerCase)
}

func appendUpper(dst, text []byte) []byte {
	return appendCased(dst, text, 'a', unicode.UpperCase)
}

// appendCased appends text in one case. The ASCII letters that change start at first.
func appendCased(dst, text []byte, first byte, toCase int) []byte {
	for len(text) > 0 {
		start, n := len(dst), asciiPrefix(text)
		dst, text = append(dst, text[:n]...), text[n:]
		for i, c := range dst[start:] {
			if c-first < 26 {
				c ^= 'a' - 'A'
			}
			dst[start+i] = c
		}
		for len(text) > 0 && text[0] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(text)
			if size == 1 {
				dst = append(dst, text[0])
			} else {
				dst = utf8.AppendRune(dst, unicode.To(toCase, r))
			}
			text = text[size:]
		}
	}
	return dst
}

// indexOfCharacter returns how many characters of set stand before the given one, or -1.
func indexOfCharacter(set, character []byte) int64 {
	for n := int64(0); len(set) > 0; n++ {
		size := characterSize(set)
		if string(set[:size]) == string(character) {
			return n
		}
		set = set[size:]
	}
	return -1
}

func isLetterOrDigit(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }
