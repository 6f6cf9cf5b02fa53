package decimal

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// Style is a way to write numbers.
type Style struct {
	Point     byte   // 0 if there may be no fraction
	Thousands string // the characters that may stand between thousands
}

// ThinSpaces are the spaces that locales put between thousands.
const ThinSpaces = "\u00a0\u202f\u2009"

// The usual styles.
var (
	PointStyle = Style{'.', ",'’" + ThinSpaces}
	CommaStyle = Style{',', ".'’ " + ThinSpaces}
	// WholeStyle is what the two agree on.
	WholeStyle = Style{0, "'’" + ThinSpaces}
)

// Number is a number as people write it, such as $1,234.50, (45) or 5,00-.
type Number struct {
	Plain     []byte // as SQL spells it, for Parse and its kin
	Whole     int    // digits before the point
	Scale     int    // digits after it
	Currency  rune
	Marked    bool // it has a point or a comma
	Formatted bool // it needed more than SQL's spelling
	Float     bool // it has an exponent, or is named
	Named     bool // NaN or Infinity
	Code      bool // a leading zero, or the plus sign of a telephone number, would be lost
	Plus      bool // an integer with a plus sign, which may be a gain or a dialling code
}

// Scan reads a text into n, reusing its memory.
func (n *Number) Scan(text []byte, s Style) bool {
	*n = Number{Plain: n.Plain[:0]}
	digits, sign := n.trimSigns(text)
	if len(digits) == 0 {
		return false
	}
	if sign == '-' {
		n.Plain = append(n.Plain, '-')
	}
	if !isDigit(digits[0]) && digits[0] != s.Point {
		return n.scanName(digits)
	}
	rest, ok := n.scanWhole(digits, s)
	hasPoint := len(rest) > 0 && s.Point != 0 && rest[0] == s.Point
	if hasPoint {
		n.Plain, rest = append(n.Plain, '.'), rest[1:]
		n.Scale = n.takeDigits(rest)
		rest, n.Marked, n.Formatted = rest[n.Scale:], true, n.Formatted || s.Point != '.'
	}
	if !ok || n.Whole+n.Scale == 0 {
		return false
	}
	if len(rest) > 0 {
		n.Plain, n.Float = append(n.Plain, rest...), true
		written, beyond := leadingDigits(bytes.TrimLeft(rest[1:], "+-"))
		ok = rest[0]|0x20 == 'e' && len(written) > 0 && len(beyond) == 0 && len(rest) <= len(written)+2
	}
	const shortestTelephone = 7
	n.Plus = sign == '+' && !hasPoint && !n.Float
	n.Code = n.Whole > 1 && digits[0] == '0' || n.Plus && n.Whole >= shortestTelephone && !n.Marked
	return ok
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func (n *Number) scanName(name []byte) bool {
	nan := bytes.EqualFold(name, []byte("nan"))
	n.Named = !n.Formatted && (nan || bytes.EqualFold(name, []byte("inf")) || bytes.EqualFold(name, []byte("infinity")))
	if n.Float = n.Named; nan {
		n.Plain = n.Plain[:0]
	}
	if n.Named {
		n.Plain = append(n.Plain, name...)
	}
	return n.Named
}

// trimSigns removes the sign, an accountant's brackets and padding, and one currency sign.
func (n *Number) trimSigns(text []byte) (digits []byte, sign byte) {
	for len(text) > 0 && (!isDigit(text[0]) || !isDigit(text[len(text)-1])) {
		first, firstSize := utf8.DecodeRune(text)
		last, lastSize := utf8.DecodeLastRune(text)
		switch {
		case sign == 0 && (first == '-' || first == '+'):
			sign, text = byte(first), text[1:]
			continue
		case (first == ' ' || last == ' ') && (sign == 0 || n.Formatted):
			text = bytes.Trim(text, " ")
		case sign == 0 && first == '−':
			sign, text = '-', text[firstSize:]
		case sign == 0 && first == '(' && last == ')':
			sign, text = '-', text[1:len(text)-1]
		case sign == 0 && last == '-' && !isEvenAmount(text): // as SAP and COBOL write it
			sign, text = '-', text[:len(text)-1]
		case n.Currency == 0 && isCurrency(first):
			n.Currency, text = first, bytes.TrimLeft(text[firstSize:], " "+ThinSpaces)
		case n.Currency == 0 && isCurrency(last):
			n.Currency, text = last, bytes.TrimRight(text[:len(text)-lastSize], " "+ThinSpaces)
		default:
			return text, sign
		}
		n.Formatted = true
	}
	return text, sign
}

// isEvenAmount reports whether a final dash stands for no cents, as in 9,- and 9.-.
func isEvenAmount(text []byte) bool {
	return bytes.HasSuffix(text, []byte(",-")) || bytes.HasSuffix(text, []byte(".-"))
}

func isCurrency(r rune) bool { return r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r) }

func (n *Number) takeDigits(text []byte) int {
	digits, _ := leadingDigits(text)
	n.Plain = append(n.Plain, digits...)
	return len(digits)
}

// scanWhole reads digits, which one separator may part in threes, or as in India.
func (n *Number) scanWhole(text []byte, s Style) (rest []byte, ok bool) {
	n.Whole = n.takeDigits(text)
	rest = text[n.Whole:]
	if len(rest) < 4 || rest[0] == s.Point || n.Whole == 0 || n.Whole > 3 || text[0] == '0' {
		return rest, true
	}
	_, size := utf8.DecodeRune(rest)
	separator := rest[:size]
	if !bytes.Contains([]byte(s.Thousands), separator) || !utf8.Valid(separator) {
		return rest, true
	}
	n.Formatted, n.Marked = true, rest[0] == '.' || rest[0] == ','
	group, inPairs := 0, rest[0] == ',' && n.Whole <= 2
	for bytes.HasPrefix(rest, separator) {
		group = n.takeDigits(rest[size:])
		if inPairs = inPairs && group == 2; group != 3 && !inPairs {
			return nil, false
		}
		rest, n.Whole = rest[size+group:], n.Whole+group
	}
	return rest, group == 3
}

// ExactDigits is how many digits a DOUBLE is sure to hold.
const ExactDigits = 15

// IsLongInteger reports whether the number may be an identifier that a DOUBLE would round.
func (n *Number) IsLongInteger() bool {
	return n.Whole > ExactDigits && bytes.IndexByte(n.Plain, '.') < 0 && !n.Float
}

// FitsBigInt reports whether a number without fraction or exponent fits 64 bits.
func (n *Number) FitsBigInt() bool {
	if n.Whole <= MaxSmallPower {
		return true
	}
	x, _, ok := Parse(n.Plain)
	_, small := x.Small()
	return ok && small
}

// Double returns the number as a DOUBLE, and false if it is too large for one, or so small that it would be 0.
func (n *Number) Double() (float64, bool) {
	f, ok := ParseFloat(n.Plain)
	return f, ok && (f != 0 || !Underflows(n.Plain))
}

// Underflows reports whether a number that a DOUBLE holds as 0 has some other digit.
func Underflows(plain []byte) bool {
	first := bytes.IndexAny(plain, "123456789eE")
	return first >= 0 && isDigit(plain[first])
}
