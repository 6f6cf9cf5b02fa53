// Package jsontext checks, scans and quotes the text of JSON values.
package jsontext

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// MaxDepth is how deep objects and arrays may nest. It bounds the recursion over values and shapes.
const MaxDepth = 1000

// SyntaxError is the first fault in a text.
type SyntaxError struct {
	At       int
	Short    bool // the text ends inside a value
	Encoding bool // the fault is a byte that is not UTF-8
	message  string
}

func (e *SyntaxError) Error() string { return e.message }

// Unexpected returns the fault of finding something else at a place than was wanted.
func Unexpected(data []byte, at int, wanted string) *SyntaxError {
	if at >= len(data) {
		return &SyntaxError{At: len(data), Short: true, message: "the JSON ends where " + wanted + " should be"}
	}
	found := data[at:min(at+20, len(data))]
	// It stops where a reader may cut the text, so that the message is the same however that was done.
	if end := bytes.IndexAny(found, ",]}\r\n"); end >= 0 {
		found = bytes.TrimRight(found[:end+1], "\r\n")
	}
	return &SyntaxError{At: at, message: fmt.Sprintf("the JSON has %q where %s should be", found, wanted)}
}

// Check returns what keeps a text from being one JSON value. NaN and Infinity count as numbers.
func Check(text []byte) error {
	end, err := CheckValue(text, SkipSpace(text, 0))
	if end = SkipSpace(text, end); err == nil && end < len(text) {
		err = Unexpected(text, end, "its end")
	}
	if err != nil {
		return err
	}
	return nil
}

// IsValid reports whether Check would find no fault.
func IsValid(text []byte) bool {
	isValid, _ := Inspect(text, nil)
	return isValid
}

// Inspect is IsValid, and also reports whether AppendCompact would leave the text as it is.
func Inspect(text []byte, meter *interrupt.Meter) (isValid, isCompact bool) {
	c := checker{meter: meter}
	end, wanted := c.value(text, c.skipSpace(text, 0), 0)
	isValid = wanted == "" && c.skipSpace(text, end) == len(text)
	return isValid, isValid && !c.isLoose
}

// CheckValue returns the end of the value that starts at a place.
func CheckValue(data []byte, at int) (end int, err *SyntaxError) {
	switch at, wanted := new(checker).value(data, at, 0); {
	case wanted == "":
		return at, nil
	case wanted == lessDepth:
		return at, &SyntaxError{At: at, message: fmt.Sprintf("the JSON nests more than %d deep", MaxDepth)}
	case wanted != aCharacter:
		return at, Unexpected(data, at, wanted)
	case data[at] == '\n' || data[at] == '\r':
		return at, &SyntaxError{At: at, message: "the line ends inside a JSON string"}
	case data[at] < ' ':
		return at, &SyntaxError{At: at, message: fmt.Sprintf("a JSON string holds the control character 0x%02X without an escape", data[at])}
	default:
		return at, &SyntaxError{At: at, Encoding: true, message: fmt.Sprintf("the byte 0x%02X is not UTF-8", data[at])}
	}
}

// These faults have messages of their own.
const lessDepth, aCharacter = "less depth", "a character"

type checker struct {
	meter   *interrupt.Meter
	isLoose bool // AppendCompact would change the text
}

func (c *checker) skipSpace(data []byte, at int) int {
	for ; at < len(data) && isSpace(data[at]); at++ {
		c.isLoose = true
	}
	return at
}

// value returns the end of a value, or the place of a fault and what was wanted there.
func (c *checker) value(data []byte, at, depth int) (end int, wanted string) {
	switch peek(data, at) {
	case '"':
		return checkString(data, at)
	case '{', '[':
		return c.container(data, at, depth+1)
	}
	if end = ScalarEnd(data, at); end == at {
		return at, "a value"
	}
	c.isLoose = c.isLoose || isNamedNumber(data[at:])
	return end, ""
}

func (c *checker) container(data []byte, at, depth int) (end int, wanted string) {
	if depth > MaxDepth {
		return at, lessDepth
	}
	closer := data[at] + 2
	if at = c.skipSpace(data, at+1); peek(data, at) == closer {
		return at + 1, ""
	}
	for {
		c.meter.Spend(1)
		if closer == '}' {
			if peek(data, at) != '"' {
				return at, "a key in double quotes"
			}
			if at, wanted = checkString(data, at); wanted != "" {
				return at, wanted
			}
			if at = c.skipSpace(data, at); peek(data, at) != ':' {
				return at, "a colon"
			}
			at = c.skipSpace(data, at+1)
		}
		if at, wanted = c.value(data, at, depth); wanted != "" {
			return at, wanted
		}
		switch at = c.skipSpace(data, at); peek(data, at) {
		case closer:
			return at + 1, ""
		case ',':
			at = c.skipSpace(data, at+1)
		default:
			if closer == '}' {
				return at, "a comma or }"
			}
			return at, "a comma or ]"
		}
	}
}

func checkString(data []byte, at int) (end int, wanted string) {
	for at = skipPlain(data, at+1, highBits); at < len(data); at = skipPlain(data, at+1, highBits) {
		switch b := data[at]; {
		case b == '"':
			return at + 1, ""
		case b == '\\':
			size := EscapeSize(data, at)
			if size == 0 {
				return at, `an escape such as \n, \\ or \u00e9`
			}
			at += size - 1
		case b < ' ':
			return at, aCharacter
		case b >= utf8.RuneSelf:
			_, size := utf8.DecodeRune(data[at:])
			if size == 1 {
				return at, aCharacter
			}
			at += size - 1
		}
	}
	return len(data), "a closing quote"
}

// EscapeSize returns the length of the escape that starts at a backslash, or 0 if it is none.
func EscapeSize(data []byte, at int) int {
	switch peek(data, at+1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if hex4(data, at+2) >= 0 {
			return 6
		}
	}
	return 0
}

// hex4 returns the value of four hexadecimal digits, or -1.
func hex4(data []byte, at int) (value rune) {
	for i := range 4 {
		switch b := peek(data, at+i); {
		case IsDigit(b):
			value = value<<4 | rune(b-'0')
		case b|0x20-'a' < 6:
			value = value<<4 | rune(b|0x20-'a'+10)
		default:
			return -1
		}
	}
	return value
}

var words = [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}

// ScalarEnd returns the end of the number or word at a place, which is that place if there is none.
func ScalarEnd(data []byte, start int) int {
	at := start
	if peek(data, at) == '-' {
		at++
	}
	switch first := peek(data, at); {
	case first == '0':
		at++
	case IsDigit(first):
		at = skipDigits(data, at)
	default:
		for _, word := range words {
			if end := start + len(word); end <= len(data) && string(data[start:end]) == word {
				return end
			}
		}
		return start
	}
	if peek(data, at) == '.' && IsDigit(peek(data, at+1)) {
		at = skipDigits(data, at+1)
	}
	if peek(data, at)|0x20 == 'e' {
		digits := at + 1
		if sign := peek(data, digits); sign == '+' || sign == '-' {
			digits++
		}
		if IsDigit(peek(data, digits)) {
			at = skipDigits(data, digits)
		}
	}
	return at
}

func peek(data []byte, at int) byte {
	if uint(at) < uint(len(data)) {
		return data[at]
	}
	return 0
}

// IsDigit reports whether b is 0 to 9.
func IsDigit(b byte) bool { return b-'0' <= 9 }

func skipDigits(data []byte, at int) int {
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:]) ^ '0'*eachByte
		if others := (word + 0x76*eachByte | word) & highBits; others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for at < len(data) && IsDigit(data[at]) {
		at++
	}
	return at
}

func isSpace(b byte) bool { return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t') }

// SkipSpace returns the first place from at on that is not white space.
func SkipSpace(data []byte, at int) int {
	for at < len(data) && isSpace(data[at]) {
		at++
	}
	return at
}
