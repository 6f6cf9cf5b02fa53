package pattern

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mrql/mrql/vector"
)

// Append appends a number that is not NULL. It rounds the digits that the number prints with, halves away from zero.
func (p *Pattern) Append(dst []byte, v *vector.Vector, row int) []byte {
	if v.Type.Kind == vector.Double && (math.IsNaN(v.Floats[row]) || math.IsInf(v.Floats[row], 0)) {
		return v.AppendText(dst, row)
	}
	var buffer [48]byte
	return p.append(dst, v.AppendText(buffer[:0], row))
}

// Format is Append for the text of a finite number, such as -12.50 or 1e+21.
func (p *Pattern) Format(number string) string { return string(p.append(nil, []byte(number))) }

func (p *Pattern) append(dst, text []byte) []byte {
	value, _ := strconv.ParseFloat(string(text), 64)
	s := p.sectionFor(value)
	return s.append(dst, digitsOf(text), s.fraction)
}

// Tick returns the label of a multiple of step on an axis. It has the places that the step needs, so it is never rounded.
func (p *Pattern) Tick(value, step float64) string {
	const precision = 14 // which hides the error of multiplying
	s, n := p.sectionFor(value), digitsOf(strconv.AppendFloat(nil, step, 'e', precision, 64))
	shown := digitsOf(strconv.AppendFloat(nil, value, 'e', precision, 64))
	places := len(n.digits) - n.point - s.shift
	if s.exponent != "" {
		places = len(shown.digits) - 1
	}
	if value == 0 && strings.Trim(s.whole, "#?") == "" {
		return "0"
	}
	return string(s.append(nil, shown, strings.Repeat("0", max(places, 0))))
}

func (p *Pattern) sectionFor(value float64) *section {
	last := len(p.sections) - 1
	for i := range last {
		s := &p.sections[i]
		if value < s.bound && strings.Contains(s.relation, "<") || value == s.bound && strings.Contains(s.relation, "=") ||
			value > s.bound && strings.Contains(s.relation, ">") {
			return s
		}
	}
	return &p.sections[last]
}

// A number is 0.digits times ten to the power of point. Its digits have no zero at either end.
type number struct {
	negative bool
	digits   []byte
	point    int
}

// digitsOf takes over the text of a number.
func digitsOf(text []byte) (n number) {
	text, n.negative = bytes.CutPrefix(text, []byte("-"))
	text, exponent, found := bytes.Cut(text, []byte("e"))
	if found {
		n.point, _ = strconv.Atoi(string(exponent))
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	n.digits = bytes.TrimLeft(append(whole, fraction...), "0")
	n.point += len(n.digits) - len(fraction)
	n.digits = bytes.TrimRight(n.digits, "0")
	return n
}

func (n *number) round(places int) {
	switch kept := n.point + places; {
	case kept >= len(n.digits):
	case kept < 0:
		n.digits = nil
	case n.digits[kept] < '5':
		n.digits = bytes.TrimRight(n.digits[:kept], "0")
	default:
		if n.digits = bytes.TrimRight(n.digits[:kept], "9"); len(n.digits) == 0 {
			n.digits, n.point = []byte("0"), n.point+1
		}
		n.digits[len(n.digits)-1]++
	}
	if len(n.digits) == 0 {
		n.point = 0
	}
}

// digit returns the one that counts a power of ten.
func (n *number) digit(power int) byte {
	if i := n.point - 1 - power; 0 <= i && i < len(n.digits) {
		return n.digits[i]
	}
	return '0'
}

func (s *section) append(dst []byte, n number, fraction string) []byte {
	if !s.hasDigits() {
		return append(dst, s.suffix...)
	}
	n.point += s.shift
	exponent := s.normalize(&n)
	n.round(len(fraction))
	exponent += s.normalize(&n) // rounding may have carried
	if n.negative && s.signed && len(n.digits) > 0 {
		dst = append(dst, '-')
	}
	dst = append(dst, s.before[0]...)
	zeros := len(strings.TrimLeft(s.whole, "#?"))
	for power := max(n.point, len(s.whole)) - 1; power >= 0; power-- {
		if i := len(s.whole) - 1 - power; i > 0 {
			dst = append(dst, s.before[i]...)
		}
		if power < max(n.point, zeros) {
			if dst = append(dst, n.digit(power)); s.grouped && power%3 == 0 && power > 0 {
				dst = append(dst, ',')
			}
		}
	}
	for place := range max(len(n.digits)-n.point, len(strings.TrimRight(fraction, "#?"))) {
		if place == 0 {
			dst = append(dst, '.')
		}
		dst = append(dst, n.digit(-1-place))
	}
	if s.exponent != "" {
		if dst = append(dst, s.exponent[0]); exponent < 0 {
			dst = append(dst, '-')
		} else if s.exponent[1] == '+' {
			dst = append(dst, '+')
		}
		dst = fmt.Appendf(dst, "%0*d", s.powers, max(exponent, -exponent))
	}
	return append(dst, s.suffix...)
}

// normalize takes a power of ten out of a number, if the section has an exponent: a multiple of the digits before the point.
func (s *section) normalize(n *number) (exponent int) {
	if s.exponent != "" && len(n.digits) > 0 {
		exponent = int(math.Floor(float64(n.point-1)/float64(len(s.whole)))) * len(s.whole)
		n.point -= exponent
	}
	return exponent
}
