package functions

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// fieldWriter writes values as the placeholders of printf and format ask.
type fieldWriter struct{ body, number []byte }

func (w *fieldWriter) append(dst []byte, f *formatField, v *vector.Vector, i int, out *vector.Vector) (_ []byte, err error) {
	align := cmp.Or(f.align, '>')
	switch {
	case f.verb == 's' || f.verb == 0 && !v.Type.Kind.IsNumber():
		w.body, align = appendTextFor(out, w.body[:0], v, i), cmp.Or(f.align, '<')
		if v.Type.Kind.IsNested() && out.Exceeds(len(w.body)) {
			return nil, vector.ErrTooLarge
		} else if f.precision >= 0 {
			w.body = w.body[:skipCharacters(w.body, int64(f.precision))]
		}
	case f.verb == 'c' && v.Type.Kind == vector.BigInt:
		w.body, err = appendCodePoint(w.body[:0], []*vector.Vector{v}, i)
	case f.flags == 0 && f.width == 0 && (f.precision < 0 || f.verb == 'f'):
		return f.appendNumber(dst, v, i)
	default:
		if w.number, err = f.appendNumber(w.number[:0], v, i); err == nil {
			w.body = f.appendDecorated(w.body[:0], w.number)
		}
	}
	missing := int64(f.width) - countCharacters(w.body)
	if missing <= 0 {
		return append(dst, w.body...), err
	}
	before := missing
	switch align {
	case '<':
		before = 0
	case '^':
		before /= 2
	}
	return appendCopies(append(appendCopies(dst, f.fill, before), w.body...), f.fill, missing-before), err
}

// appendNumber writes a number's digits, after a minus sign if it is negative.
func (f *formatField) appendNumber(dst []byte, v *vector.Vector, i int) ([]byte, error) {
	integer := v.Type.IsInteger() || v.Type.Kind == vector.Boolean
	switch base := f.base(); {
	case f.verb == 0 && f.precision < 0:
		return v.AppendText(dst, i), nil
	case f.verb == 'd' && integer:
		return v.Decimal(i).Append(dst, 0), nil
	case base > 0 && integer && v.Decimal(i) == decimal.From(v.Ints[i]) && !f.unsigned:
		return f.inCase(strconv.AppendInt(dst, v.Ints[i], base), len(dst)), nil
	case base > 0 && integer && (v.Decimal(i) == decimal.From(v.Ints[i]) || v.Decimal(i).Hi == 0):
		return f.inCase(strconv.AppendUint(dst, uint64(v.Ints[i]), base), len(dst)), nil
	case f.verb == 'd' || f.verb == 'c' || base > 0:
		return nil, fmt.Errorf("the placeholder %c needs an integer, not %s", f.verb, showValue(v, i))
	case !v.Type.Kind.IsNumber():
		return nil, fmt.Errorf("the placeholder %c needs a number, not %s", f.verb, showValue(v, i))
	}
	return f.inCase(f.appendFraction(dst, v, i), len(dst)), nil
}

// base returns 2, 8 or 16 for a verb that asks for one, and otherwise 0.
func (f *formatField) base() int {
	switch f.verb {
	case 'b':
		return 2
	case 'o':
		return 8
	case 'x', 'X':
		return 16
	}
	return 0
}

func (f *formatField) appendFraction(dst []byte, v *vector.Vector, i int) []byte {
	verb, precision := cmp.Or(f.verb, 'g')|0x20, f.precision
	if precision < 0 {
		precision = 6
	}
	if v.Type.Kind == vector.Double {
		if x := v.Floats[i]; math.IsNaN(x) || math.IsInf(x, 0) {
			return decimal.AppendFloat(dst, x)
		} else if verb == 'f' {
			return decimal.AppendFixed(dst, x, precision)
		}
		return strconv.AppendFloat(dst, v.Floats[i], verb, precision, 64)
	}
	x, scale := v.Decimal(i), int(v.Type.Scale)
	if verb != 'f' {
		return strconv.AppendFloat(dst, x.Float(scale), verb, precision, 64)
	}
	kept := min(scale, precision)
	x, _ = x.Shift(kept - scale)
	if dst = x.Append(dst, kept); kept == 0 && precision > 0 {
		dst = append(dst, '.')
	}
	return appendZeros(dst, precision-kept)
}

// inCase gives the number that starts at a place the letter case of the verb.
func (f *formatField) inCase(dst []byte, start int) []byte {
	if f.verb-'A' < 26 {
		return appendUpper(dst[:start], dst[start:])
	}
	return dst
}

// flagBit numbers the flags, which are all ASCII below the letters.
func flagBit(flag byte) uint64 { return 1 << (flag & 63) }

func flagBits(flags string) (set uint64) {
	for _, flag := range []byte(flags) {
		set |= flagBit(flag)
	}
	return set
}

func (f *formatField) has(flag byte) bool { return f.flags&flagBit(flag) != 0 }

// appendDecorated adds the sign, base prefix, zeros and commas that the flags ask for.
func (f *formatField) appendDecorated(dst, number []byte) []byte {
	number, negative := bytes.CutPrefix(number, []byte{'-'})
	switch {
	case negative:
		dst = append(dst, '-')
	case f.has('+'):
		dst = append(dst, '+')
	case f.has(' '):
		dst = append(dst, ' ')
	}
	switch {
	case !f.has('#') || f.base() == 0 || string(number) == "0" && (f.unsigned || f.verb == 'o'):
	case f.verb == 'o':
		dst = append(dst, '0')
	default:
		dst = append(dst, '0', f.verb)
	}
	whole, commas := 0, 0
	for whole < len(number) && number[whole]-'0' <= 9 {
		whole++
	}
	if f.has(',') && f.base() == 0 {
		commas = max(whole-1, 0) / 3
	}
	if f.precision >= 0 && (f.verb == 'd' || f.base() != 0) {
		dst = appendZeros(dst, f.precision-len(number))
	} else if isFinite := whole > 0 || f.base() != 0; isFinite && f.has('0') && f.align != '<' && f.align != '^' {
		dst = appendZeros(dst, f.width-len(dst)-len(number)-commas)
	}
	for ; commas > 0; commas-- {
		group := whole - 3*commas
		dst, number, whole = append(append(dst, number[:group]...), ','), number[group:], whole-group
	}
	return append(dst, number...)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}
