package logs

import (
	"bytes"
	"strings"

	"github.com/mrql/mrql/vector"
)

// stampShape is how much a timestamp's spelling tells.
type stampShape uint8

const (
	noStamp    stampShape = iota
	dated                 // 2026-01-31 09:30:00, 31-Jan-2026 09:30:00 or Jan 31 09:30:00, maybe without a year
	shortDated            // 26/01/31 09:30:00, whose year may be first or last
	unordered             // 01/02/2026 09:30:00
	clockOnly             // 09:30:00
)

// stamp is the parts of a timestamp. It only finds them: package infer checks and converts their text.
type stamp struct {
	shape            stampShape
	year, month, day vector.Span // the year may be absent, and the month a name
	clock            vector.Span // with any fraction
	meridiem, zone   vector.Span
}

func (s *stamp) lacksYear() bool { return s.shape == dated && s.year == absent }

const (
	monthNames = "JanFebMarAprMayJunJulAugSepOctNovDec"
	dayNames   = "MonTueWedThuFriSatSun"
)

// nameNumber returns the place from 1 of a name of three letters in a list of them, or 0.
func nameNumber(names string, name []byte) int {
	for i := 0; i+3 <= len(names) && len(name) >= 3; i += 3 {
		if names[i] == name[0] && names[i+1] == name[1]|0x20 && names[i+2] == name[2]|0x20 {
			return i/3 + 1
		}
	}
	return 0
}

func (c *cursor) name(names string) (_ vector.Span, ok bool) {
	if nameNumber(names, c.data[c.at:]) == 0 {
		return absent, false
	}
	c.at += 3
	return span(c.at-3, c.at), true
}

// stamp takes a timestamp, if one comes next.
func (c *cursor) stamp(s *stamp) bool {
	start := c.at
	if c.date(s) && c.clock(s) {
		if s.lacksYear() && c.peek(0) == ' ' && c.peek(1) == '2' && c.peek(2) == '0' && isDigit(c.peek(3)) && isDigit(c.peek(4)) && endsStamp(c.peek(5)) {
			s.year, c.at = span(c.at+1, c.at+5), c.at+5
		}
		if endsStamp(c.peek(0)) {
			return true
		}
	}
	c.at, s.shape = start, noStamp
	return false
}

func endsStamp(b byte) bool {
	return isBlank(b) || b == ']' || b == '[' || b == ':' || b == '|' || b == escape
}

// date takes a date, and what parts it from the time. It takes nothing before a bare time.
func (c *cursor) date(s *stamp) (ok bool) {
	if !isDigit(c.peek(0)) {
		return c.monthFirst(s)
	}
	first := c.digits()
	mark := c.peek(0)
	if mark == ':' {
		c.at, s.shape = int(first.Start), clockOnly
		return true
	}
	if at := int(first.Start); first.Len() == len("20260131") && c.data[at] == '2' && c.data[at+1] == '0' {
		s.shape, s.year, s.month, s.day = dated, span(at, at+4), span(at+4, at+6), span(at+6, at+8)
		month, day := c.monthAndDay(s)
		return month >= 1 && month <= 12 && day >= 1 && day <= 31 && c.endOfDate()
	}
	if mark != '-' && mark != '/' && mark != '.' && mark != ' ' {
		return false
	}
	c.at++
	s.month = c.digits()
	named := s.month.Len() == 0
	if named {
		s.month, ok = c.name(monthNames)
	}
	if named && !ok || !named && (mark == ' ' || s.month.Len() > 2) || !c.take(mark) {
		return false
	}
	last := c.digits()
	switch {
	case first.Len() == 4 && last.Len()-1 < 2 && last.Len() > 0:
		s.shape, s.year, s.day = dated, first, last
	case first.Len() > 2:
		return false
	case last.Len() == 4 && named:
		s.shape, s.year, s.day = dated, last, first
	case last.Len() == 4:
		s.shape = unordered
	case last.Len() == 2 && !named:
		s.shape, s.year, s.day = shortDated, first, last
	default:
		return false
	}
	return c.endOfDate()
}

func (c *cursor) endOfDate() bool {
	return c.take(' ') || c.take('T') || c.take(':') || c.take('_') || c.take('-')
}

// monthFirst takes a date such as Mar  3, Sat Mar 03 or Mar 3, 2026.
func (c *cursor) monthFirst(s *stamp) (ok bool) {
	if s.month, ok = c.name(monthNames); !ok {
		if _, ok = c.name(dayNames); !ok || !c.take(' ') {
			return false
		}
		s.month, ok = c.name(monthNames)
	}
	if !ok || !c.take(' ') {
		return false
	}
	c.take(' ')
	s.shape, s.year, s.day = dated, absent, c.digits()
	if c.take(','); s.day.Len() == 0 || s.day.Len() > 2 || !c.take(' ') {
		return false
	}
	if isDigit(c.peek(2)) && isDigit(c.peek(1)) {
		s.year = c.digits()
		return s.year.Len() == 4 && c.take(' ')
	}
	return true
}

func (c *cursor) clock(s *stamp) bool {
	start := c.at
	if hour := c.digits().Len(); hour == 0 || hour > 2 || !c.sixtieths() {
		return false
	}
	if !c.sixtieths() && (s.shape != dated || s.year == absent || !isBlank(c.peek(0)) && c.peek(0) != ']') { // only a whole date does without seconds
		return false
	}
	if mark := c.peek(0); (mark == '.' || mark == ',') && isDigit(c.peek(1)) ||
		mark == ':' && isDigit(c.peek(1)) && isDigit(c.peek(2)) && isDigit(c.peek(3)) && (isBlank(c.peek(4)) || c.peek(4) == ']') {
		c.at++
		c.digits()
	}
	end := c.at
	s.clock, s.meridiem, s.zone = span(start, end), absent, absent
	// Java has a narrow non-breaking space here since version 20.
	if (c.take(' ') || c.skip("\u202f")) && c.peek(1) == 'M' && (c.peek(0) == 'A' || c.peek(0) == 'P') && endsStamp(c.peek(2)) {
		s.meridiem, end = span(c.at, c.at+2), c.at+2
	}
	c.at = end
	c.zone(s)
	return true
}

// sixtieths takes a colon and the minutes or seconds.
func (c *cursor) sixtieths() bool {
	found := c.peek(0) == ':' && isDigit(c.peek(1)) && isDigit(c.peek(2))
	if found {
		c.at += len(":30")
	}
	return found
}

func (c *cursor) zone(s *stamp) {
	before := c.at
	spaced := c.take(' ')
	start := c.at
	switch b := c.peek(0); {
	case b == 'Z' && !spaced:
		c.at++
	case b == '+' || b == '-':
		c.at++
		digits := c.digits().Len()
		if digits == 2 && c.peek(0) == ':' && isDigit(c.peek(1)) {
			c.at++
			digits += c.digits().Len()
		}
		if digits != 4 && (digits != 2 || spaced) {
			c.at = start
		}
	case spaced && (c.peek(2) == 'T' || c.peek(3) == 'T' || b == 'U'):
		if _, known := zoneOffset(c.text(c.word())); !known {
			c.at = start
		}
	}
	if s.zone = span(start, c.at); c.at == start {
		c.at, s.zone = before, absent
	}
}

// zoneOffset returns the offset of a zone's abbreviation. One that stands for several zones has itself, which no timestamp takes.
func zoneOffset(name []byte) (offset string, known bool) {
	const zones = " UTC+00 GMT+00 WET+00 CET+01 CEST+02 EET+02 EEST+03 JST+09 KST+09 AEST+10 AEDT+11 EDT-04 EST-05 CDT-05 MDT-06 MST-07 PDT-07 PST-08 "
	if text := string(name); text == "CST" || text == "IST" || text == "BST" {
		return " " + text, true
	}
	for rest := zones; len(name) >= 3; {
		_, after, found := strings.Cut(rest, " "+string(name))
		if rest = after; !found {
			break
		} else if after[0] == '+' || after[0] == '-' {
			return after[:3], true
		}
	}
	return "", false
}

func number(digits []byte) (n int) {
	for _, b := range digits {
		n = 10*n + int(b-'0')
	}
	return n
}

// monthAndDay returns those of a stamp that is dated.
func (c *cursor) monthAndDay(s *stamp) (month, day int) {
	if text := c.text(s.month); isDigit(text[0]) {
		month = number(text)
	} else {
		month = nameNumber(monthNames, text)
	}
	return month, number(c.text(s.day))
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// appendISO appends a timestamp as ISO 8601 writes it, but leaves a date as it is unless its order is known.
func (c *cursor) appendISO(dst []byte, s *stamp, years years, shortYearFirst bool) []byte {
	if s.shape == dated || s.shape == shortDated && shortYearFirst {
		month, day := c.monthAndDay(s)
		switch {
		case s.year == absent:
			year := years.of(month, day)
			dst = appendPair(appendPair(dst, year/100), year%100)
		case s.shape == shortDated:
			dst = append(append(dst, "20"...), c.text(s.year)...)
		default:
			dst = append(dst, c.text(s.year)...)
		}
		dst = append(appendPair(append(appendPair(append(dst, '-'), month), '-'), day), ' ')
	} else {
		dst = append(dst, c.data[:s.clock.Start]...)
	}
	fraction := len(dst) + bytes.IndexByte(c.text(s.clock), ':') + len(":30:00")
	if dst = append(dst, c.text(s.clock)...); fraction < len(dst) {
		dst[fraction] = '.'
	} else if fraction > len(dst) {
		dst = append(dst, ":00"...)
	}
	if s.meridiem != absent {
		dst = append(append(dst, ' '), c.text(s.meridiem)...)
	}
	if s.zone == absent {
		return dst
	}
	if zone := c.text(s.zone); len(zone) == 1 || !isLetter(zone[0]) {
		return append(dst, zone...)
	}
	offset, _ := zoneOffset(c.text(s.zone))
	return append(dst, offset...)
}

// stampRewriter returns what turns the text of a timestamp into one that package infer reads.
func stampRewriter(years *years, shortYearFirst bool, take func(*cursor, *stamp) bool) func(dst, cell []byte) []byte {
	var c cursor
	var s stamp
	return func(dst, cell []byte) []byte {
		if c.data, c.at = cell, 0; !take(&c, &s) {
			return append(dst, cell...)
		}
		return c.appendISO(dst, &s, *years, shortYearFirst)
	}
}
