package cells

import (
	"bytes"

	"github.com/mrql/mrql/internal/calendar"
)

// The two readings of a date such as 03/04/2026, as indexes and as bits.
const (
	dayFirst = iota
	monthFirst
	bothOrders = 1<<dayFirst | 1<<monthFirst
)

// moment is a date or timestamp as a cell spells it.
type moment struct {
	fits    uint8    // the orders in which it can be read; none if it is no date
	micros  [2]int64 // its value in each
	clock   bool     // it has a time of day
	dressed bool     // it does not start with the year
	vague   bool     // its year has two digits
	inexact bool     // it is finer than a microsecond
}

var monthNames = [...]string{
	"january", "february", "march", "april", "may", "june",
	"july", "august", "september", "october", "november", "december",
}

// parseMoment reads 2026-01-31, 31/01/2026, 1/31/2026, 31 Jan 2026 and
// January 31, 2026, each with an optional weekday and time.
func parseMoment(text []byte) (m moment) {
	const shortest, longest = len("1/1/26"), 64
	if len(text) < shortest || len(text) > longest {
		return m
	}
	s := scanner{text: text}
	var year, month, day, yearDigits int
	swappable := false
	var clock int64
	if !s.atDigit() {
		if bytes.IndexByte(text, ' ') < 0 && bytes.IndexByte(text, '-') < 0 {
			return m
		}
		s.skipWeekday()
	}
	if !s.atDigit() {
		if month = s.month(); s.failed {
			return m
		}
		s.require(s.skipAny(".")|s.skipAny(" -")|s.skipAny(" ") != 0)
		day, _ = s.number(2)
		s.skipOrdinal()
		s.require(s.skipAny(",-")|s.skipAny(" ") != 0)
		// C's ctime and the date command put the time before the year.
		if m.clock = len(s.text) > 2 && s.text[2] == ':'; m.clock {
			clock, m.inexact = s.clock()
			s.skipAny(" ")
		}
		year, yearDigits = s.number(4)
	} else if first, digits := s.number(4); digits == 4 {
		if micros, exact, ok := calendar.ParseTimestamp(text); ok {
			return moment{fits: bothOrders, micros: [2]int64{micros, micros}, clock: bytes.IndexByte(text, ':') >= 0, inexact: !exact}
		}
		var monthDigits, dayDigits int
		separator := s.skipAny("-/.")
		month, monthDigits = s.number(2)
		s.require(separator != 0 && s.skipAny("-/.") == separator)
		day, dayDigits = s.number(2)
		s.require(separator != '.' || monthDigits+dayDigits == 4) // 2026.1.3 is a version
		year, yearDigits = first, digits
	} else {
		s.skipOrdinal()
		separator := s.skipAny("/.- ")
		if day, swappable = first, s.atDigit(); swappable {
			month, _ = s.number(2)
		} else {
			if month = s.month(); separator == ' ' {
				s.skipAny(".,")
			}
		}
		s.require(digits <= 2 && s.skipAny("/.- ") == separator)
		year, yearDigits = s.number(4)
		s.require(separator != 0 || !swappable && yearDigits == 4) // as in 31JAN2026
		// 1.2.10 and 10-20-30 are more often versions and codes.
		s.require(!swappable || separator == '/' || separator != ' ' && yearDigits == 4)
	}
	m.dressed, m.vague = true, yearDigits == 2
	if m.vague {
		year += 2000
	}
	if !m.clock && len(s.text) > 0 {
		m.clock = true
		s.require(s.skipAny(",T:")|s.skipAny(" ") != 0)
		clock, m.inexact = s.clock()
	}
	if s.failed || len(s.text) > 0 || yearDigits != 4 && !m.vague {
		return moment{}
	}
	for order := range m.micros {
		if date, ok := calendar.Date(year, month, day); ok && calendar.ValidTimestamp(date*calendar.Day+clock) {
			m.fits, m.micros[order] = m.fits|1<<order, date*calendar.Day+clock
		}
		if swappable {
			day, month = month, day
		}
	}
	return m
}

// scanner reads a date from left to right. Failure sticks, so callers check once.
type scanner struct {
	text   []byte
	failed bool
}

func (s *scanner) require(ok bool) { s.failed = s.failed || !ok }

func (s *scanner) atDigit() bool { return len(s.text) > 0 && isDigit(s.text[0]) }

// skipAny takes the next byte if it is one of some, and returns it or 0.
func (s *scanner) skipAny(some string) byte {
	for i := range len(some) {
		if len(s.text) > 0 && s.text[0] == some[i] {
			s.text = s.text[1:]
			return some[i]
		}
	}
	return 0
}

func (s *scanner) skipWord(word string) bool {
	if len(s.text) < len(word) || !isWord(s.text[:len(word)], word) {
		return false
	}
	s.text = s.text[len(word):]
	return true
}

func (s *scanner) number(maxDigits int) (value, digits int) {
	for ; digits < maxDigits && s.atDigit(); digits++ {
		value, s.text = value*10+int(s.text[0]-'0'), s.text[1:]
	}
	s.require(digits > 0)
	return value, digits
}

func (s *scanner) upTo(highest, maxDigits int) int {
	value, _ := s.number(maxDigits)
	s.require(value <= highest)
	return value
}

func (s *scanner) sixtieths() int64 {
	value, digits := s.number(2)
	s.require(digits == 2 && value < 60)
	return int64(value)
}

// name takes one of some lower-case names, or its first three letters, and returns its number from 1.
func (s *scanner) name(names []string) int {
	for i, name := range names {
		if len(s.text) > 0 && s.text[0]|0x20 == name[0] && (s.skipWord(name) || s.skipWord(name[:3])) {
			return i + 1
		}
	}
	s.failed = true
	return 0
}

func (s *scanner) month() int {
	const september = 9
	month := s.name(monthNames[:])
	if month == september {
		s.skipAny("tT")
	}
	return month
}

func (s *scanner) skipWeekday() {
	rest := *s
	if rest.name(dayNames[:]); !rest.failed && rest.skipAny(",")|rest.skipAny(" ") != 0 {
		*s = rest
	}
}

func (s *scanner) skipOrdinal() {
	_ = s.skipWord("st") || s.skipWord("nd") || s.skipWord("rd") || s.skipWord("th")
}

// fraction takes the digits after a second's point.
func (s *scanner) fraction() (micros int64, inexact bool) {
	s.require(s.atDigit())
	for unit := int64(calendar.Second / 10); s.atDigit(); unit /= 10 {
		digit, _ := s.number(1)
		micros, inexact = micros+int64(digit)*unit, inexact || unit == 0 && digit != 0
	}
	return micros, inexact
}

// halfDay applies AM or PM to an hour, if either comes next.
func (s *scanner) halfDay(hour int) int {
	afternoon := s.skipWord("pm")
	if !afternoon && !s.skipWord("am") {
		return hour
	}
	s.require(hour >= 1 && hour <= 12)
	if afternoon {
		return hour%12 + 12
	}
	return hour % 12
}

// offset takes an offset from UTC, if one comes next.
func (s *scanner) offset() int64 {
	sign := s.skipAny("+-")
	if sign == 0 {
		_ = s.skipWord("z") || s.skipWord("utc") || s.skipWord("gmt")
		return 0
	}
	offset := int64(s.upTo(23, 2)) * calendar.Hour
	if s.skipAny(":") != 0 || s.atDigit() {
		offset += s.sixtieths() * calendar.Minute
	}
	if sign == '-' {
		return -offset
	}
	return offset
}

func (s *scanner) clock() (micros int64, inexact bool) {
	hour := s.upTo(23, 2)
	s.require(s.skipAny(":") != 0)
	micros = s.sixtieths() * calendar.Minute
	if s.skipAny(":") != 0 {
		micros += s.sixtieths() * calendar.Second
		if s.skipAny(".") != 0 {
			var fraction int64
			fraction, inexact = s.fraction()
			micros += fraction
		}
	}
	s.skipAny(" ")
	hour = s.halfDay(hour)
	s.skipAny(" ")
	return micros + int64(hour)*calendar.Hour - s.offset(), inexact
}
