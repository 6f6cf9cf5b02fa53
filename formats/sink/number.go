package sink

import (
	"encoding/binary"
	"math/bits"

	"github.com/mrql/mrql/internal/decimal"
)

const zeroDigits = '0' * eachByte

// fourDigits holds each number below 10,000 with one digit in each byte, the first in the lowest.
var fourDigits = func() (table [10_000]uint32) {
	for i := 1; i < len(table); i++ {
		table[i] = table[i/10]>>8 | uint32(i%10)<<24
	}
	return table
}()

// eightDigits spreads x, which is below 1e8, over a word in the same way.
func eightDigits(x uint64) uint64 {
	high := uint32(x) / 1e4
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(x)-high*1e4])<<32
}

// appendLast appends the last count of eight digits.
func appendLast(dst []byte, digits uint64, count int) []byte {
	word := (digits | zeroDigits) >> (8 * uint(wordSize-count) & 63)
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+count]
}

// significant counts eight digits without their leading zeros; zero has one.
func significant(digits uint64) int {
	return wordSize - bits.TrailingZeros64(digits|1<<56)/8
}

func appendSign(dst []byte, x int64) (extended []byte, magnitude uint64) {
	negative := uint64(x) >> 63
	return append(dst, '-')[:len(dst)+int(negative)], (uint64(x) ^ -negative) + negative
}

func appendUnsigned(dst []byte, x uint64) []byte {
	if x >= 1e8 {
		return appendLast(appendUnsigned(dst, x/1e8), eightDigits(x%1e8), wordSize)
	}
	digits := eightDigits(x)
	return appendLast(dst, digits, significant(digits))
}

func appendInteger(dst []byte, x int64) []byte {
	return appendUnsigned(appendSign(dst, x))
}

// appendDecimal appends x / 10^scale, for a scale from 1 to 8.
func appendDecimal(dst []byte, x int64, scale uint8) []byte {
	dst, magnitude := appendSign(dst, x)
	var digits uint64
	if magnitude < 1e8 && scale < wordSize {
		digits = eightDigits(magnitude)
		whole := digits << (8 * scale & 63)
		dst = appendLast(dst, whole, significant(whole))
	} else {
		digits = eightDigits(magnitude % 1e8)
		dst = appendUnsigned(dst, magnitude/uint64(decimal.SmallPowers[scale]))
	}
	return appendLast(append(dst, '.'), digits, int(scale))
}
