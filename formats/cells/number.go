package cells

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/decimal"
)

// style is a way to write numbers.
type style struct {
	point     byte   // 0 if there may be no fraction
	thousands string // the characters that may stand between thousands
}

const thinSpaces = "\u00a0\u202f\u2009"

var (
	pointStyle = style{'.', ",'’" + thinSpaces}
	commaStyle = style{',', ".'’ " + thinSpaces}
	// wholeStyle is what the two agree on.
	wholeStyle = style{0, "'’" + thinSpaces}
)

// numeral is a number as a cell spells it.
type numeral struct {
	plain    []byte // as SQL spells it
	whole    int    // digits before the point
	scale    int    // digits after it
	currency rune
	marked   bool // it has a point or a comma
	dressed  bool // it needed more than SQL's spelling
	float    bool // it has an exponent, or is named
	named    bool // NaN or Infinity
	code     bool // a leading zero, or the plus sign of a telephone number, would be lost
	plus     bool // an integer with a plus sign, which may be a gain or a dialling code
}

// parse reads a cell into n, reusing its memory.
func (n *numeral) parse(text []byte, s style) bool {
	*n = numeral{plain: n.plain[:0]}
	if len(text) == 0 {
		return false
	}
	digits, sign := n.undress(text)
	if len(digits) == 0 {
		return false
	}
	if sign == '-' {
		n.plain = append(n.plain, '-')
	}
	if !isDigit(digits[0]) && digits[0] != s.point {
		n.named = !n.dressed && (isWord(digits, "nan") || isWord(digits, "inf") || isWord(digits, "infinity"))
		if n.float = n.named; digits[0]|0x20 == 'n' {
			n.plain = n.plain[:0]
		}
		if n.named {
			n.plain = append(n.plain, digits...)
		}
		return n.named
	}
	rest, ok := n.parseWhole(digits, s)
	hasPoint := len(rest) > 0 && s.point != 0 && rest[0] == s.point
	if hasPoint {
		n.plain, rest = append(n.plain, '.'), rest[1:]
		n.scale = n.takeDigits(rest)
		rest, n.marked, n.dressed = rest[n.scale:], true, n.dressed || s.point != '.'
	}
	if !ok || n.whole+n.scale == 0 {
		return false
	}
	if len(rest) > 0 {
		n.plain, n.float = append(n.plain, rest...), true
		if rest[0]|0x20 != 'e' {
			return false
		}
		_, ok = decimal.ParseFloat(n.plain)
	}
	const shortestTelephone = 7
	n.plus = sign == '+' && !hasPoint && !n.float
	n.code = n.whole > 1 && digits[0] == '0' || n.plus && n.whole >= shortestTelephone && !n.marked
	return ok
}

// undress removes the sign, an accountant's brackets and padding, and one currency sign.
func (n *numeral) undress(text []byte) (digits []byte, sign byte) {
	for len(text) > 0 && (!isDigit(text[0]) || !isDigit(text[len(text)-1])) {
		first, firstSize := utf8.DecodeRune(text)
		last, lastSize := utf8.DecodeLastRune(text)
		switch {
		case sign == 0 && (first == '-' || first == '+'):
			sign, text = byte(first), text[1:]
			continue
		case (first == ' ' || last == ' ') && (sign == 0 || n.dressed):
			text = bytes.Trim(text, " ")
		case sign == 0 && first == '−':
			sign, text = '-', text[firstSize:]
		case sign == 0 && first == '(' && last == ')':
			sign, text = '-', text[1:len(text)-1]
		case n.currency == 0 && isCurrency(first):
			n.currency, text = first, bytes.TrimLeft(text[firstSize:], " "+thinSpaces)
		case n.currency == 0 && isCurrency(last):
			n.currency, text = last, bytes.TrimRight(text[:len(text)-lastSize], " "+thinSpaces)
		default:
			return text, sign
		}
		n.dressed = true
	}
	return text, sign
}

func isCurrency(r rune) bool { return r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }

func (n *numeral) takeDigits(text []byte) int {
	count := 0
	for count < len(text) && isDigit(text[count]) {
		count++
	}
	n.plain = append(n.plain, text[:count]...)
	return count
}

// parseWhole reads digits, which one separator may part in threes.
func (n *numeral) parseWhole(text []byte, s style) (rest []byte, ok bool) {
	n.whole = n.takeDigits(text)
	rest = text[n.whole:]
	if len(rest) < 4 || rest[0] == s.point || n.whole == 0 || n.whole > 3 || text[0] == '0' {
		return rest, true
	}
	_, size := utf8.DecodeRune(rest)
	separator := rest[:size]
	if !bytes.Contains([]byte(s.thousands), separator) || !utf8.Valid(separator) {
		return rest, true
	}
	n.dressed, n.marked = true, rest[0] == '.' || rest[0] == ','
	for bytes.HasPrefix(rest, separator) {
		if n.takeDigits(rest[size:]) != 3 {
			return nil, false
		}
		rest, n.whole = rest[size+3:], n.whole+3
	}
	return rest, true
}

// exactDigits is how many digits a DOUBLE is sure to hold.
const exactDigits = 15

// isLongInteger reports whether the numeral may be an identifier that a DOUBLE would round.
func (n *numeral) isLongInteger() bool {
	return n.whole > exactDigits && bytes.IndexByte(n.plain, '.') < 0 && !n.float
}

// fitsBigInt reports whether a numeral without fraction or exponent fits 64 bits.
func (n *numeral) fitsBigInt() bool {
	if n.whole <= decimal.MaxSmallPower {
		return true
	}
	x, _, ok := decimal.Parse(n.plain)
	_, small := x.Small()
	return ok && small
}
