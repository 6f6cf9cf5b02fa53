package decimal

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Origin is what a number's digits show of the type that it was printed from.
type Origin uint8

// The origins of numbers.
const (
	AnyOrigin   Origin = iota
	FromDouble         // it has a DOUBLE's 16 or 17 digits, and more places than amounts have
	FromDecimal        // a DOUBLE would not print so: it has other digits, or a needless zero at its end
)

// AmountScale is the most places that amounts are taken to have. A longer number with no more may be a large amount.
const AmountScale = 8

// maxPlainScale is the longest fraction that ParsePlainFloat reads, in three words.
const maxPlainScale = 3 * wordSize

// ParsePlainFloat quickly reads a number spelled like -123.45, with no needless zero before the point.
// It refuses one of over 19 significant digits or 24 places, which no DOUBLE prints.
func ParsePlainFloat(text []byte) (f float64, origin Origin, ok bool) {
	const longest = len("-.") + MaxSmallPower + maxPlainScale
	if len(text) == 0 || len(text) > longest {
		return 0, FromDecimal, false
	}
	if cap(text)-len(text) < maxPlainScale {
		var padded [longest + maxPlainScale]byte
		return parsePadded(padded[:copy(padded[:], text)])
	}
	return parsePadded(text)
}

func parsePadded(text []byte) (f float64, origin Origin, ok bool) {
	var sign uint64
	if text[0] == '-' {
		sign = 1
	}
	text = text[sign:]
	digits, whole := ReadDigits(text, 0, 0)
	if whole == 0 || whole > MaxSmallPower || whole > 1 && text[0] == '0' {
		return 0, FromDecimal, false
	}
	scale := max(len(text)-whole-1, 0)
	if whole < len(text) {
		if text[whole] != '.' || scale == 0 || scale > maxPlainScale {
			return 0, FromDecimal, false
		}
		if digits, ok = appendFraction(digits, whole, (*[maxPlainScale]byte)(text[whole+1:whole+1+maxPlainScale]), scale); !ok {
			return 0, FromDecimal, false
		}
	}
	f, rounded := nearest(digits, scale)
	switch long := digits >= 1e15; {
	case scale > 1 && text[len(text)-1] == '0', long && (scale == 0 || !rounded):
		origin = FromDecimal
	case long && scale > AmountScale:
		origin = FromDouble
	}
	return math.Float64frombits(math.Float64bits(f) | sign<<63), origin, true
}

// appendFraction adds the first scale bytes of text to the right of a value of so many digits.
// It fails if one is no digit, or the result would not fit. No branch depends on the length of a long fraction.
func appendFraction(value uint64, digits int, text *[maxPlainScale]byte, scale int) (uint64, bool) {
	first := (binary.LittleEndian.Uint64(text[:]) ^ zeroDigits) << uint(64-8*min(scale, wordSize))
	if scale <= wordSize {
		return value*uint64(SmallPowers[scale]) + JoinDigits(first), NonDigits(first) == 0 && digits+scale <= maxUnsignedDigits
	}
	n, m := min(scale-wordSize, wordSize), max(scale-2*wordSize, 0)
	second := (binary.LittleEndian.Uint64(text[wordSize:]) ^ zeroDigits) << uint(64-8*n)
	third := (binary.LittleEndian.Uint64(text[2*wordSize:]) ^ zeroDigits) << uint(64-8*m)
	head := (value*1e8+JoinDigits(first))*uint64(SmallPowers[n]) + JoinDigits(second)
	fits := digits+scale <= maxUnsignedDigits || value == 0 && head < powers[maxUnsignedDigits-m].Lo
	return head*uint64(SmallPowers[m]) + JoinDigits(third), NonDigits(first)|NonDigits(second)|NonDigits(third) == 0 && fits
}

// reciprocals has the first 64 bits of 10^-scale, and the power of two that they stand for.
var reciprocals = func() (table [maxPlainScale + 1]struct {
	bits     uint64
	exponent int
}) {
	table[0].bits, table[0].exponent = 1<<63, -63
	for scale, five := 1, uint64(5); scale < len(table); scale, five = scale+1, five*5 {
		length := bits.Len64(five)
		table[scale].bits, _ = bits.Div64(1<<(length-1), 0, five)
		table[scale].exponent = -63 - length - scale
	}
	return table
}()

// nearest returns the double nearest to digits / 10^scale, as Eisel and Lemire do. rounded reports
// whether those are the double's own digits, rounded to at most 17: no other number of that length then reads as it.
func nearest(digits uint64, scale int) (f float64, rounded bool) {
	if digits == 0 {
		return 0, true
	}
	const dropped, half = 11, 1 << 10 // the bits of a word that a double has no room for
	const slack = 4                   // the product may be too small by less than this
	r, up := reciprocals[scale], bits.LeadingZeros64(digits)
	product, _ := bits.Mul64(digits<<(up&63), r.bits)
	more := int(^product >> 63)
	product <<= more & 1
	mantissa, rest := product>>dropped, product&(2*half-1)
	if rest-(half-slack) <= slack {
		f = Int{Lo: digits}.Float(scale)
	} else {
		f = math.Float64frombits(uint64(r.exponent+64+dropped+52+1022-up-more)<<52 + mantissa + rest/half)
	}
	// The double is this far away in units of its last bit, and half of the last digit is mantissa/digits/2 of those.
	distance := max(min(rest, 2*half-rest), slack) - slack
	return f, digits < 1e17 && distance*(digits/half) <= mantissa
}

// Float returns the double nearest to x / 10^scale.
func (x Int) Float(scale int) float64 {
	const exactPowerOfTen, smallPowerOfFive = 22, 27
	// Up to these sizes both operands are exact, so the division rounds once.
	if small, ok := x.Small(); ok && -1<<53 <= small && small <= 1<<53 && scale <= exactPowerOfTen {
		return float64(small) / math.Pow10(scale)
	}
	magnitude := x.Abs()
	if scale > smallPowerOfFive || magnitude.Hi < 0 {
		var buffer [MaxDigits + 8]byte
		f, _ := strconv.ParseFloat(string(x.Append(buffer[:0], scale)), 64)
		return f
	}
	// 10^scale is 5^scale * 2^scale. With the divisor at 64 bits and the dividend at 127, the quotient has 63 or 64.
	divisor := powerOfFive(scale)
	hi, lo, exponent := uint64(magnitude.Hi), magnitude.Lo, bits.LeadingZeros64(divisor)-scale
	if hi == 0 {
		hi, lo, exponent = lo>>1, lo<<63, exponent-63
	}
	up := bits.LeadingZeros64(hi) - 1
	quotient, remainder := bits.Div64(hi<<up|lo>>(64-up), lo<<up, divisor<<bits.LeadingZeros64(divisor))
	// The lowest bit tells the conversion that something was dropped, so that it rounds only once.
	kept := int64(quotient>>1 | quotient&1 | min(remainder, 1))
	return math.Copysign(float64(kept)*math.Float64frombits(uint64(1023+exponent-up+1)<<52), float64(x.Hi))
}

// ParseFloat reads a DOUBLE: a decimal numeral, NaN or Infinity. Unlike
// strconv it refuses hexadecimal and underscores.
func ParseFloat(text []byte) (float64, bool) {
	if f, _, ok := ParsePlainFloat(text); ok {
		return f, true
	}
	// Most other texts are refused here, since strconv allocates its errors.
	if len(text) == 0 || strings.IndexByte("0123456789+-.iInN", text[0]) < 0 || bytes.ContainsAny(text, "xX_") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil
}
