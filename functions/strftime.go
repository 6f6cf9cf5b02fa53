package functions

import (
	"errors"
	"fmt"
	"time"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func timeTextScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "strftime", Signature: "strftime(time, format)",
			Help: "Writes a date or timestamp. The format takes `%Y %y` (year), `%m %b %B` (month), `%d %e %j` (day), `%a %A %w %u` (weekday), " +
				"`%H %I %p %M %S`, `%g %f %n` (fraction of 3, 6 or 9 digits), `%z %Z` (offset, zone), `%U %W` (week), `%G %V` (ISO year and week), " +
				"`%F %x` (date), `%T %X` (time), `%c` (both) and `%%`. A dash, as in `%-d`, drops leading zeros.",
			Example: "strftime(DATE '2024-03-05', '%a %-d %b %Y')", Result: "Tue 5 Mar 2024",
		},
		Bind: bindTimeFormatter,
	}, {
		Doc: Doc{
			Name: "strptime", Signature: "strptime(text, format)",
			Help: "Reads a TIMESTAMP in a format of strftime, or in the first of a list that fits, or fails and shows the text. " +
				"With `%z` or `%Z` it is a TIMESTAMPTZ, and with `%n` it has nanoseconds. Beside a month or its day, a week or day of the year is ignored.",
			Example: "strptime('05/Mar/2024:14:30:00 +0100', '%d/%b/%Y:%H:%M:%S %z')", Result: "2024-03-05 13:30:00+00",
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

func compileTimeFormat(text string) (calendar.Format, error) {
	if len(text) > maxFormatWidth {
		return nil, fmt.Errorf("the time format %s is longer than %d bytes", showText(text), maxFormatWidth)
	}
	format, unknown := calendar.CompileFormat(text)
	switch unknown {
	case "":
		return format, nil
	case "%":
		return nil, fmt.Errorf("the time format %s ends in the middle of a specifier", showText(text))
	}
	return nil, fmt.Errorf("the time format %s has the unknown specifier %s", showText(text), showText(unknown))
}

func compileTimeParser(text string) (calendar.Format, error) {
	format, err := compileTimeFormat(text)
	if conflict := format.Conflict(); conflict != "" {
		return nil, fmt.Errorf("the time format %s cannot be read: %s", showText(text), conflict)
	}
	return format, err
}

// constantFormats returns the formats of a constant text or list of texts, and the kind of timestamp that holds what they read.
func constantFormats(arg Arg) (formats []calendar.Format, kind vector.Kind, err error) {
	var texts []vector.Value
	if isList := arg.Type == vector.ListType(vector.Varchar.Type()); isList && arg.Constant == nil {
		return nil, kind, errors.New("a list of time formats must be a constant")
	} else if isList {
		texts = arg.Constant.Children()
	} else if isStringLiteral(arg) {
		texts = append(texts, *arg.Constant)
	}
	kind = vector.Timestamp
	for _, text := range texts {
		format, err := compileTimeParser(text.Text)
		if err != nil {
			return nil, kind, err
		}
		formats, kind = append(formats, format), vector.WiderTimestamp(kind, vector.TimestampKind(format.Has("zZ"), format.Has("n")))
	}
	return formats, kind, nil
}

func bindTimeParser(try bool) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 2 {
			return Bound{}, ErrArguments
		}
		formats, kind, err := constantFormats(args[1])
		bound := Bound{Params: []vector.Type{vector.Varchar.Type(), args[1].Type}, Result: kind.Type()}
		var varying *compiledText[calendar.Format]
		if formats == nil {
			bound.Params[1], formats = vector.Varchar.Type(), make([]calendar.Format, 1)
			varying, _ = compileArg(Arg{}, compileTimeParser)
		}
		bound.Kernel = func(args []*vector.Vector, out *vector.Vector) (err error) {
			for i := range out.Ints {
				if varying != nil {
					if formats[0], err = varying.at(args[1], i, out.Meter()); err != nil {
						return err
					}
				}
				var ok bool
				if out.Ints[i], ok = parseTime(args[0].Text(i), formats, out.Type); !ok && !try {
					return errorAt(i, "%s is not a time in the format %s; try_strptime gives NULL for such text", showValue(args[0], i), showValue(args[1], i))
				} else if !ok {
					out.SetNull(i)
				}
			}
			return nil
		}
		return bound, err
	}
}

func parseTime(text []byte, formats []calendar.Format, t vector.Type) (int64, bool) {
	for _, format := range formats {
		if d := format.Scan(text); d.Orders != 0 {
			return t.FromDateTime(&d, d.Micros[0])
		}
	}
	return 0, false
}

// bindTimeFormatter also takes the format first, as SQLite does.
func bindTimeFormatter(args []Arg) (Bound, error) {
	bind := forTimestamps(func(kind vector.Kind) binder { return prepares(vector.Varchar, newTimeFormatter, kind, vector.Varchar) })
	if len(args) == 2 && args[1].Type.Kind.HasDate() {
		bind = swapped(bind)
	}
	return bind(args)
}

func newTimeFormatter(args []Arg) (Kernel, error) {
	layouts, err := compileArg(args[1], compileTimeFormat)
	return buildLongTexts(func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
		layout, err := layouts.at(args[1], i, out.Meter())
		return appendFormatted(dst, layout, args[0].Type, args[0].Ints[i]), err
	}), err
}

// timeFields is a timestamp in the parts that most specifiers need.
type timeFields struct {
	date, clock, nanos int64
	year, month, day   int
}

func appendFormatted(dst []byte, layout calendar.Format, of vector.Type, timestamp int64) []byte {
	var t timeFields
	timestamp, t.nanos = of.Kind.Micros(timestamp)
	offset := of.Zone.Offset(timestamp)
	t.date, t.clock = calendar.Split(timestamp + offset)
	t.year, t.month, t.day = calendar.Civil(t.date)
	for _, field := range layout {
		switch {
		case field.Literal:
			dst = append(dst, field.Letter)
		case field.Digits == 2 && field.Padded && field.Letter != 'e':
			dst = appendTwoDigits(dst, uint32(t.number(field.Letter)))
		case field.Letter == 'Y' && field.Padded && t.year <= 9999:
			dst = appendTwoDigits(appendTwoDigits(dst, uint32(t.year)/100), uint32(t.year)%100)
		case field.Letter == 'z':
			dst = calendar.AppendOffset(dst, offset)
		case field.Letter == 'Z':
			if of.Kind.IsInstant() {
				dst = append(dst, of.Zone.String()...)
			}
		case field.Digits == 0:
			dst = append(dst, t.word(field.Letter)...)
		default:
			dst = appendField(dst, field, t.number(field.Letter))
		}
	}
	return dst
}

func appendTwoDigits(dst []byte, n uint32) []byte { return append(dst, '0'+byte(n/10), '0'+byte(n%10)) }

func appendField(dst []byte, f calendar.Field, n int64) []byte {
	var buffer [20]byte
	digits := decimal.AppendInteger(buffer[:0], n)
	padding := byte('0')
	if f.Letter == 'e' {
		padding = ' '
	}
	for width := len(digits); f.Padded && width < f.Digits; width++ {
		dst = append(dst, padding)
	}
	return append(dst, digits...)
}

func (t *timeFields) word(letter byte) string {
	switch letter {
	case 'a':
		return t.word('A')[:3]
	case 'A':
		return time.Weekday(weekdayOf(t.date)).String()
	case 'b':
		return t.word('B')[:3]
	case 'B':
		return time.Month(t.month).String()
	}
	return [...]string{"AM", "PM"}[t.clock/(12*calendar.Hour)]
}

func (t *timeFields) number(letter byte) int64 {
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
		return calendar.ISOWeekday(t.date)
	case 'U':
		return (dayOfYear(t.date) + 6 - weekdayOf(t.date)) / 7
	case 'W':
		return (dayOfYear(t.date) + 7 - calendar.ISOWeekday(t.date)) / 7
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
	return t.clock%calendar.Second*1000 + t.nanos
}
