package functions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func timePartScalars() []Scalar {
	scalars := []Scalar{{
		Doc: Doc{
			Name: "date_part", Aliases: []string{"datepart"}, Signature: "date_part(part, time)",
			Help:    "A part of a date, TIME, timestamp or interval: epoch, julian, timezone, or any of the functions from year to timezone_minute. A list of parts gives a struct. Also written `extract(part FROM time)`.",
			Example: "extract(month FROM DATE '2024-03-05')", Result: "3",
		},
		Bind: bindDatePart,
	}}
	for _, part := range timeParts {
		doc := Doc{
			Name: part.name, Aliases: part.aliases, Signature: part.name + "(time)", Help: part.help,
			Example: part.name + "(TIMESTAMP '2024-03-05 14:30:15.25')", Result: part.example,
		}
		scalars = append(scalars, Scalar{Doc: doc, Bind: part.binder()})
	}
	return append(scalars, Scalar{
		Doc:  Doc{Name: "days_in_month", Signature: "days_in_month(time)", Help: "The length of the month.", Example: "days_in_month(DATE '2024-02-05')", Result: "29"},
		Bind: timePart{ofDate: func(date int64) int64 { return int64(calendar.DaysInMonth(int(yearOf(date)), int(monthOf(date)))) }}.binder(),
	}, Scalar{
		Doc:  Doc{Name: "dayname", Signature: "dayname(time)", Help: "The English name of the weekday.", Example: "dayname(DATE '2024-03-05')", Result: "Tuesday"},
		Bind: bindNameOfDate[time.Weekday](weekdayOf),
	}, Scalar{
		Doc:  Doc{Name: "monthname", Signature: "monthname(time)", Help: "The English name of the month.", Example: "monthname(DATE '2024-03-05')", Result: "March"},
		Bind: bindNameOfDate[time.Month](monthOf),
	})
}

// timePart is a number that can be read off a date, or else off a time of day.
type timePart struct {
	name          string
	aliases       []string
	help, example string
	ofDate        func(date int64) int64
	ofClock       func(micros int64) int64
	ofInterval    func(months, days int64) int64 // if the part of a date applies to intervals too
	ofOffset      func(micros int64) int64       // from UTC
	addsNanos     bool                           // to what ofClock gives
}

// offsetPart shares its name with the function that changes zones.
var offsetPart = timePart{name: "timezone", ofOffset: func(micros int64) int64 { return micros / calendar.Second }}

var timeParts = []timePart{{
	name: "year", help: "The year.", example: "2024",
	ofDate: yearOf, ofInterval: func(months, _ int64) int64 { return months / 12 },
}, {
	name: "quarter", help: "The quarter, 1 to 4.", example: "1",
	ofDate:     func(date int64) int64 { return (monthOf(date) + 2) / 3 },
	ofInterval: func(months, _ int64) int64 { return months%12/3 + 1 },
}, {
	name: "month", help: "The month, 1 to 12.", example: "3",
	ofDate: monthOf, ofInterval: func(months, _ int64) int64 { return months % 12 },
}, {
	name: "day", aliases: []string{"dayofmonth"}, help: "The day of the month.", example: "5",
	ofDate: dayOfMonth, ofInterval: func(_, days int64) int64 { return days },
}, {
	name: "dayofweek", aliases: []string{"weekday"}, help: "The weekday, from 0 for Sunday to 6. As a part, also `dow`.", example: "2",
	ofDate: weekdayOf,
}, {
	name: "isodow", help: "The weekday, from 1 for Monday to 7.", example: "2",
	ofDate: calendar.ISOWeekday,
}, {
	name: "dayofyear", help: "The day of the year, from 1. As a part, also `doy`.", example: "65",
	ofDate: dayOfYear,
}, {
	name: "week", aliases: []string{"weekofyear"}, help: "The ISO week, which starts on a Monday.", example: "10",
	ofDate: isoWeekOf,
}, {
	name: "isoyear", help: "The year to which the ISO week belongs.", example: "2024",
	ofDate: isoYearOf,
}, {
	name: "yearweek", help: "The ISO year times 100, plus the week.", example: "202410",
	ofDate: func(date int64) int64 { return isoYearOf(date)*100 + isoWeekOf(date) },
}, {
	name: "decade", help: "The year without its last digit.", example: "202",
	ofDate:     func(date int64) int64 { return yearOf(date) / 10 },
	ofInterval: func(months, _ int64) int64 { return months / 120 },
}, {
	name: "century", help: "The century; the 21st starts in 2001.", example: "21",
	ofDate:     func(date int64) int64 { return (yearOf(date) + 99) / 100 },
	ofInterval: func(months, _ int64) int64 { return months / 1200 },
}, {
	name: "millennium", help: "The millennium; the third starts in 2001.", example: "3",
	ofDate:     func(date int64) int64 { return (yearOf(date) + 999) / 1000 },
	ofInterval: func(months, _ int64) int64 { return months / 12000 },
}, {
	name: "era", help: "1, since every year here is in the common era.", example: "1",
	ofDate: func(int64) int64 { return 1 },
}, {
	name: "hour", help: "The hour, 0 to 23.", example: "14",
	ofClock: func(micros int64) int64 { return micros / calendar.Hour },
}, {
	name: "minute", help: "The minute.", example: "30",
	ofClock: func(micros int64) int64 { return micros / calendar.Minute % 60 },
}, {
	name: "second", help: "The whole seconds within the minute.", example: "15",
	ofClock: func(micros int64) int64 { return micros / calendar.Second % 60 },
}, {
	name: "millisecond", help: "The milliseconds within the minute.", example: "15250",
	ofClock: func(micros int64) int64 { return micros % calendar.Minute / 1000 },
}, {
	name: "microsecond", help: "The microseconds within the minute.", example: "15250000",
	ofClock: func(micros int64) int64 { return micros % calendar.Minute },
}, {
	name: "nanosecond", help: "The nanoseconds within the minute.", example: "15250000000",
	ofClock: func(micros int64) int64 { return micros % calendar.Minute * 1000 }, addsNanos: true,
}, {
	name: "timezone_hour", help: "For a TIMESTAMPTZ, the whole hours by which the session's zone is ahead of UTC. Otherwise 0.", example: "0",
	ofOffset: func(micros int64) int64 { return micros / calendar.Hour },
}, {
	name: "timezone_minute", help: "The minutes after those hours.", example: "0",
	ofOffset: func(micros int64) int64 { return micros / calendar.Minute % 60 },
}}

func (p timePart) binder() binder {
	forms := []binder{takes(vector.BigInt, p.ofTimestamps, vector.Timestamp)}
	if p.ofOffset != nil || p.addsNanos {
		forms[0] = forTimestamps(func(kind vector.Kind) binder { return takes(vector.BigInt, p.ofAnyTimestamps, kind) })
	}
	if p.ofDate != nil {
		forms = []binder{takes(vector.BigInt, mapIntegers(p.ofDate), vector.Date), forms[0]}
	}
	if p.ofClock != nil || p.ofInterval != nil {
		forms = append(forms, takes(vector.BigInt, p.ofIntervals, vector.Interval))
	}
	if p.ofClock != nil {
		forms = append(forms, takes(vector.BigInt, mapIntegers(p.ofClock), vector.Time))
	}
	return overloads(forms...)
}

func (p timePart) ofTimestamps(args []*vector.Vector, out *vector.Vector) error {
	for i, timestamp := range args[0].Ints {
		if date, clock := calendar.Split(timestamp); p.ofDate != nil {
			out.Ints[i] = p.ofDate(date)
		} else {
			out.Ints[i] = p.ofClock(clock)
		}
	}
	return nil
}

// ofAnyTimestamps is for the parts that a cast to TIMESTAMP would lose.
func (p timePart) ofAnyTimestamps(args []*vector.Vector, out *vector.Vector) error {
	t := args[0].Type
	for i, value := range args[0].Ints {
		if micros, nanos := t.Kind.Micros(value); p.ofOffset != nil {
			out.Ints[i] = p.ofOffset(t.Zone.Offset(micros))
		} else {
			out.Ints[i] = p.ofClock(clockOf(t.Zone.Local(micros))) + nanos
		}
	}
	return nil
}

func (p timePart) ofIntervals(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		if x := args[0].Interval(i); p.ofInterval != nil {
			out.Ints[i] = p.ofInterval(int64(x.Months), int64(x.Days))
		} else {
			out.Ints[i] = p.ofClock(x.Micros)
		}
	}
	return nil
}

func mapIntegers(f func(int64) int64) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, x := range args[0].Ints {
			out.Ints[i] = f(x)
		}
		return nil
	}
}

// withTimePart binds a function whose first argument is a constant that
// chooses the form for the others. choose returns nil for a wrong name.
func withTimePart(choose func(name string) binder) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) < 2 || args[0].Type.Kind != vector.Varchar && args[0].Type.Kind != vector.Null {
			return Bound{}, ErrArguments
		}
		name, ok := knownText(args[0])
		if !ok {
			return Bound{}, errors.New("the part of a date must be a constant in quotes, such as 'month'")
		}
		form := choose(strings.ToLower(name))
		if form == nil {
			return Bound{}, fmt.Errorf("%s is not a part that this function takes, such as 'year', 'month', 'week', 'day' or 'hour'", showText(name))
		}
		bound, err := form(args[1:])
		kernel := bound.Kernel
		bound.Params = append([]vector.Type{vector.Varchar.Type()}, bound.Params...)
		bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error { return kernel(args[1:], out) }
		return bound, err
	}
}

var bindDatePart = withTimePart(func(name string) binder {
	switch name {
	case "epoch":
		return bindEpoch
	case "julian":
		return takes(vector.Double, julianDays, vector.Timestamp)
	case offsetPart.name:
		return offsetPart.binder()
	case "dow":
		name = "dayofweek"
	case "doy":
		name = "dayofyear"
	}
	unit, isUnit := calendar.Unit(name)
	for _, part := range timeParts {
		if partUnit, _ := calendar.Unit(part.name); part.name == name || slices.Contains(part.aliases, name) || isUnit && unit == partUnit {
			return part.binder()
		}
	}
	return nil
})

// bindNameOfDate binds the name of a number from 0 to 12. The rows that have one name share its text.
func bindNameOfDate[Name interface {
	~int
	String() string
}](number func(date int64) int64) binder {
	return takes(vector.Varchar, func(args []*vector.Vector, out *vector.Vector) error {
		var written [13]vector.Span
		for i, timestamp := range args[0].Ints {
			n := number(dateOf(timestamp))
			if written[n].Len() == 0 {
				out.EndText(i, append(out.Data, Name(n).String()...))
				written[n] = out.Spans[i]
			}
			out.Spans[i] = written[n]
		}
		return nil
	}, vector.Timestamp)
}

func dateOf(timestamp int64) int64 {
	date, _ := calendar.Split(timestamp)
	return date
}

func clockOf(timestamp int64) int64 {
	_, clock := calendar.Split(timestamp)
	return clock
}

func yearOf(date int64) int64 {
	year, _, _ := calendar.Civil(date)
	return int64(year)
}

func monthOf(date int64) int64 {
	_, month, _ := calendar.Civil(date)
	return int64(month)
}

func dayOfMonth(date int64) int64 {
	_, _, day := calendar.Civil(date)
	return int64(day)
}

func dayOfYear(date int64) int64 { return date - calendar.Days(int(yearOf(date)), 1, 1) + 1 }

func weekdayOf(date int64) int64 { return calendar.ISOWeekday(date) % 7 }

func isoYearOf(date int64) int64 { return yearOf(calendar.Thursday(date)) }
func isoWeekOf(date int64) int64 { return (dayOfYear(calendar.Thursday(date)) + 6) / 7 }
