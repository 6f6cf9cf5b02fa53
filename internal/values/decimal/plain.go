package decimal

import (
	"encoding/binary"
	"math/bits"
)

// maxUnsignedDigits is how many digits always fit 64 bits without a sign.
const maxUnsignedDigits = MaxSmallPower + 1

// ParsePlain quickly reads a number spelled like -123.45, with no needless zero before the point
// and at most scale digits after it. It may refuse one that has over 19 digits on either side.
func ParsePlain(text []byte, point byte, scale int) (Int, bool) {
	whole, fraction, written, ok := splitPlain(text, point)
	if !ok || written > scale || scale >= MaxDigits-MaxSmallPower && whole >= powers[MaxDigits-scale].Lo {
		return Int{}, false
	}
	return joinPlain(whole, fraction, written, scale).negatedIf(text[0] == '-'), true
}

// splitPlain returns the magnitudes of the digits before and after the point, and how many follow it.
func splitPlain(text []byte, point byte) (whole, fraction uint64, written int, ok bool) {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	whole, count := ReadDigits(text, 0, 0)
	if count == 0 || count > maxUnsignedDigits || count > 1 && text[0] == '0' {
		return 0, 0, 0, false
	}
	if count == len(text) {
		return whole, 0, 0, true
	}
	fraction, written = ReadDigits(text[count+1:], 0, 0)
	return whole, fraction, written, text[count] == point && count+1+written == len(text) && written > 0 && written <= maxUnsignedDigits
}

// NonDigits sets the high bit of the first byte that is over 9, and maybe of later ones.
func NonDigits(word uint64) uint64 { return (word + 0x76*eachByte | word) & (0x80 * eachByte) }

// JoinDigits returns the number that has one digit in each byte, the first in the lowest. It joins neighbours, then pairs, then fours.
func JoinDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

// ReadDigits adds the digits from a place in text to the right of value, which may wrap, and returns where they end.
func ReadDigits(text []byte, at int, value uint64) (_ uint64, end int) {
	for at+wordSize <= cap(text) {
		word := binary.LittleEndian.Uint64(text[at:at+wordSize]) ^ zeroDigits
		n := min(bits.TrailingZeros64(NonDigits(word))/8, len(text)-at)
		if n == 0 {
			return value, at
		}
		if value, at = value*uint64(SmallPowers[n])+JoinDigits(word<<((64-8*n)&63)), at+n; n < wordSize {
			return value, at
		}
	}
	for ; at < len(text) && isDigit(text[at]); at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	return value, at
}

// joinPlain returns the parts of splitPlain at a scale, at which they must fit.
func joinPlain(whole, fraction uint64, written, scale int) Int {
	a, b := powers[scale].times(whole), powers[scale-written].times(fraction)
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int{lo, a.Hi + b.Hi + int64(carry)}
}

// times is a product that is known to fit.
func (x Int) times(y uint64) Int {
	hi, lo := bits.Mul64(x.Lo, y)
	return Int{lo, int64(hi + uint64(x.Hi)*y)}
}
