package sink

import (
	"encoding/binary"
	"math/bits"

	"github.com/mrql/mrql/internal/decimal"
)

const zeroDigits = '0' * eachByte

// eightDigits spreads x, which is below 1e8, over a word with one digit in
// each byte and the first in the lowest. Each step halves every lane at once,
// dividing by 100 and then by 10 through a multiplication and a shift.
func eightDigits(x uint64) uint64 {
	fours := x/1e4 | x%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f_0000007f
	pairs := hundreds | (fours-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (pairs-10*tens)<<8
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
	digits := eightDigits(magnitude % 1e8)
	if magnitude < 1e8 && scale < wordSize {
		whole := digits << (8 * scale & 63)
		dst = appendLast(dst, whole, significant(whole))
	} else {
		dst = appendUnsigned(dst, magnitude/uint64(decimal.SmallPowers[scale]))
	}
	return appendLast(append(dst, '.'), digits, int(scale))
}
