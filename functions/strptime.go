package functions

import (
	"bytes"
	"time"

	"github.com/mrql/mrql/internal/calendar"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

func bindTimeParser(try bool) binder {
	return prepares(vector.Timestamp, func(args []Arg) (Kernel, error) {
		layouts, err := compileArg(args[1], compileTimeLayout)
		return func(args []*vector.Vector, out *vector.Vector) error {
			for i := range out.Ints {
				layout, err := layouts.at(args[1], i)
				if err != nil {
					return err
				}
				var ok bool
				switch out.Ints[i], ok = layout.parse(args[0].Text(i)); {
				case ok:
				case try:
					out.SetNull(i)
				default:
					return errorAt(i, "%s is not a time in the format %s; try_strptime gives NULL for such text", showValue(args[0], i), showValue(args[1], i))
				}
			}
			return nil
		}, err
	}, vector.Varchar, vector.Varchar)
}

// timeScanner gathers the fields of a time from left to right. Failure sticks.
type timeScanner struct {
	text   []byte
	failed bool

	year, month, day int64
	dayGiven         bool
	dayOfYear        int64 // from 1, or 0 if not given
	weekKind         byte  // U, W or V, or 0 if no week was given
	week             int64
	weekday          int64 // from 1 for Monday, or 0 if not given
	hour             int64
	meridiem         int64 // 1 for AM and 2 for PM, or 0 if not given
	micros           int64 // past the hour, less the offset from UTC
}

func (layout timeLayout) parse(text []byte) (int64, bool) {
	s := timeScanner{text: bytes.TrimSpace(text), year: 1900, month: 1, day: 1}
	for _, field := range layout {
		switch {
		case field.literal && field.letter <= ' ':
			s.skipSpace()
		case field.literal:
			s.require(s.skip(field.letter))
		case field.digits == 0:
			s.scanWord(field.letter)
		default:
			s.scanNumber(field)
		}
	}
	if s.failed || len(s.text) > 0 {
		return 0, false
	}
	date, ok := s.date()
	if s.meridiem != 0 {
		ok = ok && 1 <= s.hour && s.hour <= 12
		s.hour = s.hour%12 + 12*(s.meridiem-1)
	}
	timestamp := date*calendar.Day + s.hour*calendar.Hour + s.micros
	return timestamp, ok && calendar.ValidTimestamp(timestamp)
}

func (s *timeScanner) require(ok bool) { s.failed = s.failed || !ok }

func (s *timeScanner) skip(c byte) bool {
	if len(s.text) == 0 || s.text[0] != c {
		return false
	}
	s.text = s.text[1:]
	return true
}

func (s *timeScanner) skipSpace() {
	for len(s.text) > 0 && s.text[0] <= ' ' {
		s.text = s.text[1:]
	}
}

func (s *timeScanner) skipWord(word string) bool {
	if len(s.text) < len(word) {
		return false
	}
	for i := range len(word) {
		if s.text[i]|0x20 != word[i]|0x20 {
			return false
		}
	}
	s.text = s.text[len(word):]
	return true
}

func (s *timeScanner) atDigit() bool { return len(s.text) > 0 && s.text[0]-'0' <= 9 }

func (s *timeScanner) number(maxDigits int, lowest, highest int64) (n int64) {
	s.require(s.atDigit())
	for ; maxDigits > 0 && s.atDigit(); maxDigits-- {
		n, s.text = n*10+int64(s.text[0]-'0'), s.text[1:]
	}
	s.require(lowest <= n && n <= highest)
	return n
}

func (s *timeScanner) scanNumber(field timeField) {
	switch field.letter {
	case 'Y', 'G':
		s.year = s.number(4, 1, 9999)
	case 'y':
		const firstYear = 1969 // as POSIX has it
		s.year = firstYear + (s.number(2, 0, 99)+100-firstYear%100)%100
	case 'm':
		s.month = s.number(2, 1, 12)
	case 'd', 'e':
		s.skipSpace()
		s.day, s.dayGiven = s.number(2, 1, 31), true
	case 'j':
		s.dayOfYear = s.number(3, 1, 366)
	case 'w':
		s.weekday = (s.number(1, 0, 6)+6)%7 + 1
	case 'u':
		s.weekday = s.number(1, 1, 7)
	case 'U', 'W', 'V':
		s.week, s.weekKind = s.number(2, 0, 53), field.letter
	case 'H':
		s.hour = s.number(2, 0, 23)
	case 'I':
		s.hour = s.number(2, 1, 12)
	case 'M':
		s.micros += s.number(2, 0, 59) * calendar.Minute
	case 'S':
		s.micros += s.number(2, 0, 59) * calendar.Second
	default:
		before := len(s.text)
		fraction := s.number(field.digits, 0, 1e9)
		s.micros += fraction * calendar.Second / decimal.SmallPowers[before-len(s.text)]
	}
}

func (s *timeScanner) scanWord(letter byte) {
	switch letter {
	case 'a', 'A':
		s.weekday = s.name(7, func(n int64) string { return time.Weekday(n % 7).String() })
	case 'b', 'B':
		s.month = s.name(12, func(n int64) string { return time.Month(n).String() })
	case 'p':
		if s.meridiem = 1; !s.skipWord("AM") {
			s.meridiem = 2
			s.require(s.skipWord("PM"))
		}
	default:
		s.scanOffset()
	}
}

// name reads one of the names from 1 to last, whole or as three letters.
func (s *timeScanner) name(last int64, nameOf func(int64) string) int64 {
	for n := int64(1); n <= last; n++ {
		if name := nameOf(n); s.skipWord(name[:3]) {
			s.skipWord(name[3:])
			return n
		}
	}
	s.failed = true
	return 1
}

func (s *timeScanner) scanOffset() {
	if s.skipWord("Z") || s.skipWord("UTC") || s.skipWord("GMT") {
		return
	}
	sign := int64(1)
	if s.skip('-') {
		sign = -1
	} else {
		s.require(s.skip('+'))
	}
	s.micros -= sign * s.number(2, 0, 23) * calendar.Hour
	if s.skip(':') || s.atDigit() {
		s.micros -= sign * s.number(2, 0, 59) * calendar.Minute
	}
}

func (s *timeScanner) date() (int64, bool) {
	if s.dayGiven || s.dayOfYear == 0 && s.weekKind == 0 {
		return calendar.Date(int(s.year), int(s.month), int(s.day))
	}
	newYear := calendar.Days(int(s.year), 1, 1)
	switch {
	case s.dayOfYear != 0:
		date := newYear + s.dayOfYear - 1
		return date, yearOf(date) == s.year
	case s.weekKind == 'V':
		date := isoYearStart(s.year) + 7*(s.week-1) + max(s.weekday, 1) - 1
		return date, s.week > 0 && isoYearOf(date) == s.year
	case s.weekKind == 'W':
		firstMonday := newYear + (8-isoWeekdayOf(newYear))%7
		return firstMonday + 7*(s.week-1) + max(s.weekday, 1) - 1, true
	}
	firstSunday := newYear + 7 - isoWeekdayOf(newYear)
	return firstSunday + 7*(s.week-1) + s.weekday%7, true
}
