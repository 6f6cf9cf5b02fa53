package cells

import (
	"strings"

	"github.com/mrql/mrql/internal/calendar"
)

// pattern is a strptime format, such as %d/%m/%Y.
type pattern string

const specifiers = "YymdebBhaAHIMSfgnpzZ%"

var dayNames = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

var shorthands = strings.NewReplacer("%%", "%%", "%-", "%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S")

// newPattern returns a pattern, or the first specifier in it that is unknown.
func newPattern(text string) (p pattern, unknown string) {
	text = shorthands.Replace(text)
	for i := 0; i < len(text); i++ {
		if text[i] == '%' {
			if i++; i == len(text) || strings.IndexByte(specifiers, text[i]) < 0 {
				return "", text[i-1 : min(i+1, len(text))]
			}
		}
	}
	return pattern(text), ""
}

func (p pattern) parse(text []byte) (m moment) {
	s := scanner{text: text}
	year, month, day, hour := 1900, 1, 1, 0
	var micros int64
	for i := 0; i < len(p) && !s.failed; i++ {
		if p[i] != '%' {
			s.require(s.skipAny(string(p[i:i+1])) != 0)
			continue
		}
		i++
		switch p[i] {
		case 'Y':
			var digits int
			year, digits = s.number(4)
			s.require(digits == 4)
		case 'y':
			// As in POSIX, 69 is 1969 and 68 is 2068.
			year = 1969 + (s.upTo(99, 2)+31)%100
		case 'm':
			month = s.upTo(12, 2)
		case 'b', 'B', 'h':
			month = s.month()
		case 'd', 'e':
			s.skipAny(" ")
			day = s.upTo(31, 2)
		case 'a', 'A':
			s.name(dayNames[:])
		case 'H', 'I':
			hour, m.clock = s.upTo(23, 2), true
		case 'M':
			micros += int64(s.upTo(59, 2)) * calendar.Minute
		case 'S':
			micros += int64(s.upTo(59, 2)) * calendar.Second
		case 'f', 'g', 'n':
			fraction, _ := s.fraction()
			micros += fraction
		case 'p', 'z', 'Z':
			before := len(s.text)
			if p[i] == 'p' {
				hour = s.halfDay(hour)
			} else {
				micros -= s.offset()
			}
			s.require(len(s.text) < before)
		default:
			s.require(s.skipAny("%") != 0)
		}
	}
	date, ok := calendar.Date(year, month, day)
	micros += date*calendar.Day + int64(hour)*calendar.Hour
	if !ok || s.failed || len(s.text) > 0 || !calendar.ValidTimestamp(micros) {
		return moment{}
	}
	m.fits, m.micros, m.dressed = bothOrders, [2]int64{micros, micros}, true
	return m
}
