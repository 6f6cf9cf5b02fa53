package cells

import (
	"encoding/binary"
	"math/bits"

	"github.com/mrql/mrql/internal/calendar"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

// A loop converts cells from row from on, eight bytes at a time, and returns
// the first row that is not spelled the way it expects. It reads past the end
// of a cell, by less than Spare.
type loop func(dst *vector.Vector, data []byte, spans []vector.Span, from int) int

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

// digitsAt returns eight bytes with the first lowest, and each digit as its value.
func digitsAt(data []byte, at uint32) uint64 {
	return binary.LittleEndian.Uint64(data[at:uint(at)+8]) ^ zeros
}

// nonDigits sets the high bit of the first byte that is over 9, and maybe of later ones.
func nonDigits(word uint64) uint64 {
	return (word + 0x76*eachByte | word) & (0x80 * eachByte)
}

// leading moves the first n of 1 to 8 bytes to the end, with zeros before them.
func leading(word uint64, n uint32) uint64 { return word << ((64 - 8*n) & 63) }

// eightDigits joins neighbouring digits, then pairs, then fours.
func eightDigits(word uint64) int64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return int64(word * (10000<<32 + 1) >> 32)
}

// signAt returns 1 if there is a minus sign, else 0.
func signAt(data []byte, at uint32) uint32 { return uint32(vector.Bit(data[at] == '-')) }

func signed(value int64, sign uint32) int64 { return (value ^ -int64(sign)) + int64(sign) }

// leadingZero is not 0 if a word of n digits starts with a needless zero.
func leadingZero(word uint64, n uint32) uint64 {
	return uint64(vector.Bit(byte(word) == 0) & vector.Bit(n > 1))
}

func integers(dst *vector.Vector, data []byte, spans []vector.Span, from int) int {
	values := dst.Ints[:len(spans)]
	for i := from; i < len(spans); i++ {
		span := spans[i]
		sign := signAt(data, span.Start)
		start := span.Start + sign
		length, word := span.End-start, digitsAt(data, start)
		if length-1 < 8 {
			digits := leading(word, length)
			if nonDigits(digits)|leadingZero(word, length) != 0 {
				return i
			}
			values[i] = signed(eightDigits(digits), sign)
			continue
		}
		if length-1 >= 16 {
			return i
		}
		high, low := leading(word, length-8), digitsAt(data, span.End-8)
		if nonDigits(high)|nonDigits(low)|leadingZero(word, length) != 0 {
			return i
		}
		values[i] = signed(eightDigits(high)*1e8+eightDigits(low), sign)
	}
	return len(spans)
}

func pointDecimals(dst *vector.Vector, data []byte, spans []vector.Span, from int) int {
	return decimals(dst.Ints, data, spans, from, uint32(dst.Type.Scale), '.')
}

func commaDecimals(dst *vector.Vector, data []byte, spans []vector.Span, from int) int {
	return decimals(dst.Ints, data, spans, from, uint32(dst.Type.Scale), ',')
}

func decimals(values []int64, data []byte, spans []vector.Span, from int, scale uint32, point byte) int {
	for i := from; ; i++ {
		if scale-1 < 7 {
			i = fullDecimals(values, data, spans, i, scale, point)
		}
		if i == len(spans) {
			return i
		}
		digits, written, ok := plainDecimal(data, spans[i], point, decimal.MaxSmallPower-scale)
		if !ok || written > scale {
			return i
		}
		values[i] = digits * decimal.SmallPowers[scale-written]
	}
}

// fullDecimals converts cells of up to eight digits, of which just scale follow the point.
func fullDecimals(values []int64, data []byte, spans []vector.Span, from int, scale uint32, point byte) int {
	values = values[:len(spans)]
	for i := from; i < len(spans); i++ {
		span := spans[i]
		sign := signAt(data, span.Start)
		start, pointAt := span.Start+sign, span.End-scale-1
		whole := pointAt - start
		if whole-1 >= 8-scale {
			return i
		}
		word, fraction := digitsAt(data, start), digitsAt(data, pointAt)
		digits := leading(word, whole)>>(8*scale&63) | leading(fraction>>8, scale)
		if nonDigits(digits)|leadingZero(word, whole)|uint64(byte(fraction)^point^'0') != 0 {
			return i
		}
		values[i] = signed(eightDigits(digits), sign)
	}
	return len(spans)
}

// digitRun adds the digits from at, up to end, to the right of value.
func digitRun(data []byte, at, end uint32, value int64) (_ int64, next uint32) {
	for {
		word := digitsAt(data, at)
		n := min(uint32(bits.TrailingZeros64(nonDigits(word)))/8, end-at)
		if n == 0 {
			return value, at
		}
		if value, at = value*decimal.SmallPowers[n]+eightDigits(leading(word, n)), at+n; n < 8 {
			return value, at
		}
	}
}

// plainDecimal reads -123.45 as its digits and scale. The digits are right only if there are at most 18.
func plainDecimal(data []byte, span vector.Span, point byte, maxWhole uint32) (digits int64, scale uint32, ok bool) {
	if span.Start == span.End {
		return 0, 0, false
	}
	sign := signAt(data, span.Start)
	start := span.Start + sign
	digits, at := digitRun(data, start, span.End, 0)
	whole := at - start
	if at < span.End && data[at] == point {
		scale = span.End - at - 1
		digits, at = digitRun(data, at+1, span.End, digits)
	}
	return signed(digits, sign), scale, at == span.End && whole-1 < maxWhole && (whole == 1 || data[start] != '0')
}

func doubles(dst *vector.Vector, data []byte, spans []vector.Span, from int) int {
	for i := from; i < len(spans); i++ {
		span := spans[i]
		digits, scale, ok := plainDecimal(data, span, '.', exactDigits)
		if !ok {
			return i
		}
		// With exact operands the division rounds once. Zero has a sign to keep.
		if span.End-span.Start <= exactDigits+1 && digits != 0 {
			dst.Floats[i] = float64(digits) / float64(decimal.SmallPowers[scale])
		} else if dst.Floats[i], ok = decimal.ParseFloat(data[span.Start:span.End]); !ok {
			return i
		}
	}
	return len(spans)
}

// pairs turns each digit and the one after it into their value, in the first one's byte.
func pairs(word uint64) uint64 { return word*10 + word>>8 }

// isoDate reads the ten bytes of 2026-01-31.
func isoDate(data []byte, at uint32) (int64, bool) {
	const dashes, dashBytes = ('-' ^ '0') * (1<<32 | 1<<56), 0xFF * (1<<32 | 1<<56)
	head, tail := digitsAt(data, at)^dashes, digitsAt(data, at+8)&0xFFFF
	if nonDigits(head)|nonDigits(tail)|head&dashBytes != 0 {
		return 0, false
	}
	head = pairs(head)
	return calendar.Date(int(byte(head))*100+int(byte(head>>16)), int(byte(head>>40)), int(byte(pairs(tail))))
}

func dates(dst *vector.Vector, data []byte, spans []vector.Span, from int) int {
	for i := from; i < len(spans); i++ {
		date, ok := isoDate(data, spans[i].Start)
		if !ok || spans[i].End-spans[i].Start != uint32(len("2026-01-31")) {
			return i
		}
		dst.Ints[i] = date
	}
	return len(spans)
}

// timestamps reads 2026-01-31 09:30:00, with a T or a space, up to six more digits, and maybe a Z.
func timestamps(dst *vector.Vector, data []byte, spans []vector.Span, from int) int {
	const colons, colonBytes = (':' ^ '0') * (1<<16 | 1<<40), 0xFF * (1<<16 | 1<<40)
	for i := from; i < len(spans); i++ {
		start, end := spans[i].Start, spans[i].End
		secondsEnd := start + uint32(len("2026-01-31 09:30:00"))
		if end < secondsEnd {
			return i
		}
		date, ok := isoDate(data, start)
		word := digitsAt(data, start+11) ^ colons
		clock := pairs(word)
		hour, minute, second := int64(byte(clock)), int64(byte(clock>>24)), int64(byte(clock>>48))
		if !ok || nonDigits(word)|word&colonBytes != 0 || hour > 23 || minute > 59 || second > 59 || data[start+10] != ' ' && data[start+10] != 'T' {
			return i
		}
		micros := date*calendar.Day + hour*calendar.Hour + minute*calendar.Minute + second*calendar.Second
		if data[end-1] == 'Z' {
			end--
		}
		if end > secondsEnd {
			fraction, at := digitRun(data, secondsEnd+1, end, 0)
			places := end - secondsEnd - 1
			if data[secondsEnd] != '.' || at != end || places-1 >= 6 {
				return i
			}
			micros += fraction * decimal.SmallPowers[6-places]
		}
		dst.Ints[i] = micros
	}
	return len(spans)
}
