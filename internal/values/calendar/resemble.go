package calendar

import (
	"bytes"
	"regexp"
	"sync"
)

// partialDates matches the spellings that Scan leaves, for lack of a century, a day,
// a year or a known zone. The first group holds those that start with their largest part.
var partialDates = sync.OnceValue(func() *regexp.Regexp {
	const (
		day, month, year = `(?:0?[1-9]|[12]\d|3[01])`, `(?:0?[1-9]|1[0-2])`, `(?:19|20)\d\d`
		paddedDay        = `(?:0[1-9]|[12]\d|3[01])`
		name             = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mai|okt|dez|ene|abr|ago|dic|fév|avr|jui|aoû|déc)\pL{0,6}\.?`
		halfDay          = `(?: ?[ap]\.?m\.?)`
		zone             = `(?: ?(?:(?-i:[A-Z]{1,4}T|MSK)|utc|z|uhr|hrs|h|m|min))?`
		clock            = `(?:\d\d?[:h]\d\d(?:[:.,]\d+)*` + halfDay + `?|\d\d?(?:\.\d\d+)*` + halfDay + `)` + zone +
			`(?:(?: ?[-+–] ?| to )\d\d?(?::?\d\d)*` + halfDay + `?)?` + zone + `(?: ?[(\[][\pL/_ ]+[)\]])?`
		rest    = `(?:(?:[,:_T ]+| (?:at|um|à|-) )(?:` + clock + `|\d\d?(?:[.-]\d\d+)+))?`
		weekday = `(?:\pL{2,10}\.?,? )?`
		// Unpadded, only the years of our time tell 3.2.26 from a version.
		digits = day + `[-/.] ?` + day + `[-/.] ?` + year + `|` + paddedDay + `[-.]` + paddedDay + `[-.]\d\d|` + day + `/` + day + `/\d\d|` +
			day + `\.` + month + `\.(?:2\d)?|` + day + `-` + day + `-2\d|` + day + `/\d\d?`
		period = `(?:` + name + `|[qh][1-4]|[1-4]q),?[- /]?'?`
	)
	return regexp.MustCompile(`(?i)^\[?(?:(` +
		year + `[-/.]` + month + `(?:[-/.]` + day + rest + `)?|` + year + `[年년] ?` + month + `[月월](?: ?` + day + `[日일]` + rest + `)?|` +
		year + `[- ]?[qw]\d\d?|-?\d+:[0-5]\d(?:[:.,]\d+)*|` + clock + `)|` +
		`(?:` + clock + `,? )?` + weekday + `(?:` + digits + `|` + day + `\.? (?:de )?\pL{3,10}\.? (?:de )?` + year + `|` +
		`(?:` + day + `(?:st|nd|rd|th|\.)?(?:[- /]| of )?` + name + `|` + name + `[- /] ?` + day + `(?:st|nd|rd|th)?)(?:,?[- /]?'?(?:` + year + `|\d\d))?)` +
		rest + `(?: ` + year + `)?|` +
		period + `(?:` + year + `|\d\d)|` + month + `[-/]` + year + `|` + year + `[- ]` + name +
		`|P(?:\d+[YMWD])*(?:T(?:[\d.]+[HMS])+)?` +
		`)\]?$`)
})

// Resembles reports whether a text that Scan refuses is a date or a time all the same, as are
// 28.01.26, Jan 2026, Mar 3 09:15:01, 36:00:00, PT2M and 1h30m, and whether it starts with its largest part.
func Resembles(text []byte) (resembles, largestFirst bool) {
	const longest = 80
	if len(text) > longest || !mayResemble(text) {
		return false, false
	}
	if match := partialDates().FindSubmatchIndex(text); match != nil {
		lower := bytes.ToLower(bytes.ReplaceAll(text, []byte("."), nil))
		hasHalfDay := bytes.Contains(lower, []byte("am")) || bytes.Contains(lower, []byte("pm")) // in which 12 comes before 1
		return true, match[2] >= 0 && !hasHalfDay
	}
	if !isDigit(text[0]) {
		return false, false
	}
	_, resembles = ParseInterval(text)
	return resembles, false
}

// mayResemble spares most names, codes and addresses the regular expression, and start-up its compiling.
func mayResemble(text []byte) bool {
	text = bytes.TrimPrefix(text, []byte("["))
	first := bytes.IndexAny(text, "0123456789")
	if first < 0 || bytes.ContainsAny(text, "@#=") {
		return false
	}
	if first == 0 {
		s := scanner{text: text}
		_, digits := s.number(5)
		return len(s.text) > 0 && (digits <= 2 || s.text[0] == ':' || digits == 4 && (text[0] == '1' || text[0] == '2'))
	}
	if text[0] == 'P' && first <= len("PT") {
		return bytes.ContainsAny(text[len(text)-1:], "YMWDHS")
	}
	if first == 1 {
		isPeriod := (text[0]|0x20 == 'q' || text[0]|0x20 == 'h') && len(text) >= len("Q1 26") && !isDigit(text[2])
		return isPeriod || text[0] == '-' && bytes.IndexByte(text, ':') > 0
	}
	s := scanner{text: text}
	if s.skipWeekday(); s.atDigit() {
		return true
	}
	s.month()
	return !s.failed || text[first-1] == ' ' && (bytes.Contains(text, []byte(" 19")) || bytes.Contains(text, []byte("20")))
}
