package functions

import (
	"fmt"
	"strings"
	"time"

	"github.com/mrql/mrql/internal/calendar"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

func timeTextScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "strftime", Signature: "strftime(time, format)",
			Help: "Writes a date or timestamp. The format takes `%Y %y` (year), `%m %b %B` (month), `%d %e %j` (day), `%a %A %w %u` (weekday), " +
				"`%H %I %p %M %S`, `%g %f %n` (fraction of 3, 6 or 9 digits), `%z %Z` (zone), `%U %W` (week), `%G %V` (ISO year and week), " +
				"`%F %x` (date), `%T %X` (time), `%c` (both) and `%%`. A dash, as in `%-d`, drops leading zeros.",
			Example: "strftime(DATE '2024-03-05', '%a %-d %b %Y')", Result: "Tue 5 Mar 2024",
		},
		Bind: bindTimeFormatter,
	}, {
		Doc: Doc{
			Name: "strptime", Signature: "strptime(text, format)",
			Help:    "Reads a TIMESTAMP in a format of strftime, or fails and shows the text. An offset is applied to give UTC.",
			Example: "strptime('05/Mar/2024:14:30:00 +0100', '%d/%b/%Y:%H:%M:%S %z')", Result: "2024-03-05 13:30:00",
		},
		Bind: bindTimeParser(false),
	}, {
		Doc: Doc{
			Name: "try_strptime", Signature: "try_strptime(text, format)", Help: "Like strptime, but gives NULL for text that does not fit.",
			Example: "try_strptime('31/02/2024', '%d/%m/%Y')", Result: "NULL",
		},
		Bind: bindTimeParser(true),
	}}
}

// timeLayout is a compiled format of strftime and strptime.
type timeLayout []timeField

// timeField is a specifier, or one byte of the text between specifiers.
type timeField struct {
	letter  byte
	literal bool
	digits  int // of a number, or 0
	padded  bool
}

var (
	timeShorthands  = strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%F", "%Y-%m-%d", "%X", "%H:%M:%S", "%T", "%H:%M:%S", "%h", "%b")
	timeFieldDigits = map[byte]int{
		'Y': 4, 'G': 4, 'y': 2, 'm': 2, 'd': 2, 'e': 2, 'j': 3, 'w': 1, 'u': 1, 'U': 2, 'W': 2, 'V': 2,
		'H': 2, 'I': 2, 'M': 2, 'S': 2, 'g': 3, 'f': 6, 'n': 9,
		'a': 0, 'A': 0, 'b': 0, 'B': 0, 'p': 0, 'z': 0, 'Z': 0,
	}
)

func compileTimeLayout(format string) (timeLayout, error) {
	var layout timeLayout
	for rest := timeShorthands.Replace(format); rest != ""; rest = rest[1:] {
		if strings.HasPrefix(rest, "%%") {
			rest = rest[1:]
		} else if rest[0] == '%' {
			var unpadded bool
			if rest, unpadded = strings.CutPrefix(rest[1:], "-"); rest == "" {
				return nil, fmt.Errorf("the time format %s ends in the middle of a specifier", showText(format))
			}
			digits, known := timeFieldDigits[rest[0]]
			if !known {
				return nil, fmt.Errorf("the time format %s has the unknown specifier %s", showText(format), showText("%"+rest[:characterSize([]byte(rest))]))
			}
			layout = append(layout, timeField{letter: rest[0], digits: digits, padded: !unpadded})
			continue
		}
		layout = append(layout, timeField{letter: rest[0], literal: true})
	}
	return layout, nil
}

// bindTimeFormatter also takes the format first, as SQLite does.
func bindTimeFormatter(args []Arg) (Bound, error) {
	bind := prepares(vector.Varchar, newTimeFormatter, vector.Timestamp, vector.Varchar)
	if len(args) == 2 && (args[1].Type.Kind == vector.Date || args[1].Type.Kind == vector.Timestamp) {
		bind = swapped(bind)
	}
	return bind(args)
}

func newTimeFormatter(args []Arg) (Kernel, error) {
	layouts, err := compileArg(args[1], compileTimeLayout)
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, timestamp := range args[0].Ints {
			layout, err := layouts.at(args[1], i)
			if err != nil {
				return err
			}
			out.EndText(i, layout.append(out.Data, timestamp))
		}
		return nil
	}, err
}

// brokenTime is a timestamp in the parts that most specifiers need.
type brokenTime struct {
	date, clock      int64
	year, month, day int
}

func (layout timeLayout) append(dst []byte, timestamp int64) []byte {
	var t brokenTime
	t.date, t.clock = calendar.Split(timestamp)
	t.year, t.month, t.day = calendar.Civil(t.date)
	for _, field := range layout {
		switch {
		case field.literal:
			dst = append(dst, field.letter)
		case field.digits == 0:
			dst = append(dst, t.word(field.letter)...)
		default:
			dst = field.appendNumber(dst, t.number(field.letter))
		}
	}
	return dst
}

func (f timeField) appendNumber(dst []byte, n int64) []byte {
	if f.digits == 2 && f.padded && f.letter != 'e' {
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	var buffer [20]byte
	digits := decimal.AppendInteger(buffer[:0], n)
	padding := byte('0')
	if f.letter == 'e' {
		padding = ' '
	}
	for width := len(digits); f.padded && width < f.digits; width++ {
		dst = append(dst, padding)
	}
	return append(dst, digits...)
}

func (t *brokenTime) word(letter byte) string {
	switch letter {
	case 'a':
		return t.word('A')[:3]
	case 'A':
		return time.Weekday(weekdayOf(t.date)).String()
	case 'b':
		return t.word('B')[:3]
	case 'B':
		return time.Month(t.month).String()
	case 'p':
		return [...]string{"AM", "PM"}[t.clock/(12*calendar.Hour)]
	case 'z':
		return "+00"
	}
	return "UTC"
}

func (t *brokenTime) number(letter byte) int64 {
	switch letter {
	case 'Y':
		return int64(t.year)
	case 'y':
		return int64(t.year % 100)
	case 'm':
		return int64(t.month)
	case 'd', 'e':
		return int64(t.day)
	case 'j':
		return dayOfYear(t.date)
	case 'w':
		return weekdayOf(t.date)
	case 'u':
		return isoWeekdayOf(t.date)
	case 'U':
		return (dayOfYear(t.date) + 6 - weekdayOf(t.date)) / 7
	case 'W':
		return (dayOfYear(t.date) + 7 - isoWeekdayOf(t.date)) / 7
	case 'G':
		return isoYearOf(t.date)
	case 'V':
		return isoWeekOf(t.date)
	case 'H':
		return t.clock / calendar.Hour
	case 'I':
		return (t.clock/calendar.Hour+11)%12 + 1
	case 'M':
		return t.clock / calendar.Minute % 60
	case 'S':
		return t.clock / calendar.Second % 60
	case 'g':
		return t.clock % calendar.Second / 1000
	case 'f':
		return t.clock % calendar.Second
	}
	return t.clock % calendar.Second * 1000
}
