package functions

import (
	"encoding/binary"
	"math/bits"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/simd"
)

// A character is a Unicode code point, or one byte that is not valid UTF-8.

const (
	eachByte          = 0x0101010101010101
	highBitOfEachByte = 0x80 * eachByte
)

// asciiPrefix returns the number of bytes before the first that is not ASCII.
func asciiPrefix(text []byte) int {
	n := 0
	for ; n < len(text) && n+8 <= cap(text); n += 8 {
		if high := binary.LittleEndian.Uint64(text[n:n+8]) & highBitOfEachByte; high != 0 {
			return min(n+bits.TrailingZeros64(high)/8, len(text))
		}
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return min(n, len(text))
}

func countCharacters(text []byte) int64 {
	ascii := asciiPrefix(text)
	switch rest := text[ascii:]; {
	case len(rest) == 0:
		return int64(ascii)
	case len(rest) >= simd.BlockSize/2 && simd.ValidUTF8(rest):
		return int64(len(text) - simd.Continuations(rest))
	default:
		return int64(ascii + utf8.RuneCount(rest))
	}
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

// letterCase is upper or lower case.
type letterCase struct {
	first  uint64 // of the ASCII letters that change
	toCase int
	// twoBytes holds what the characters of two bytes become, which covers most alphabets that have cases.
	twoBytes func() *[twoByteEnd]rune
}

const twoByteEnd = 0x800

var lowerCase, upperCase = newLetterCase('A', unicode.LowerCase), newLetterCase('a', unicode.UpperCase)

func newLetterCase(first uint64, toCase int) *letterCase {
	return &letterCase{first, toCase, sync.OnceValue(func() *[twoByteEnd]rune {
		table := new([twoByteEnd]rune)
		for r := range table {
			table[r] = unicode.To(toCase, rune(r))
		}
		if toCase == unicode.UpperCase {
			table['ß'] = 'ẞ' // as in DuckDB
		}
		return table
	})}
}

func appendLower(dst, text []byte) []byte { return lowerCase.append(dst, text) }
func appendUpper(dst, text []byte) []byte { return upperCase.append(dst, text) }

func (c *letterCase) append(dst, text []byte) []byte {
	var twoBytes *[twoByteEnd]rune
	for {
		if dst, text = c.appendASCII(dst, text); len(text) == 0 {
			return dst
		}
		if twoBytes == nil {
			twoBytes = c.twoBytes()
		}
		for len(text) > 0 && text[0] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(text)
			switch size {
			case 1:
				dst = append(dst, text[0])
			case 2:
				dst = utf8.AppendRune(dst, twoBytes[r])
			default:
				dst = utf8.AppendRune(dst, unicode.To(c.toCase, r))
			}
			text = text[size:]
		}
	}
}

// appendASCII takes the text as far as it is ASCII, eight bytes at a time, and returns the rest.
func (c *letterCase) appendASCII(dst, text []byte) (extended, rest []byte) {
	// Adding these carries into the high bit of a byte from the first letter on, and after the last.
	fromFirst, afterLast := (0x80-c.first)*eachByte, (0x80-c.first-26)*eachByte
	change := func(word uint64) uint64 { return word ^ ((word+fromFirst)&^(word+afterLast)&highBitOfEachByte)>>2 }
	for ; len(text) > 16; text = text[16:] {
		first, second := binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])
		if (first|second)&highBitOfEachByte != 0 {
			break
		}
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, change(first)), change(second))
	}
	for at := 0; ; at += 8 {
		var word uint64
		if at+8 <= cap(text) {
			word = binary.LittleEndian.Uint64(text[at : at+8])
		} else {
			var last [8]byte
			copy(last[:], text[at:])
			word = binary.LittleEndian.Uint64(last[:])
		}
		dst = binary.LittleEndian.AppendUint64(dst, change(word))
		if high := word & highBitOfEachByte; high != 0 || at+8 >= len(text) {
			taken := min(bits.TrailingZeros64(high)/8, len(text)-at)
			return dst[:len(dst)-8+taken], text[at+taken:]
		}
	}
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
