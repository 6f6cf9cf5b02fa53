package functions

import (
	"cmp"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func timeSpanScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "date_trunc", Aliases: []string{"datetrunc"}, Signature: "date_trunc(unit, time)",
			Help:    "The TIMESTAMP at which the year, quarter, month, week, day, hour or other unit starts; of a TIMESTAMPTZ, the TIMESTAMPTZ. An interval loses its smaller units.",
			Example: "date_trunc('month', DATE '2024-03-05')", Result: "2024-03-01 00:00:00",
		},
		Bind: withTimeUnit(bindDateTrunc),
	}, {
		Doc: Doc{
			Name: "time_bucket", Signature: "time_bucket(width, time [, origin])",
			Help:    "The start of the bucket that holds the time. Buckets count from Monday 2000-01-03, or from 2000-01-01 for months. The third argument is another origin, an interval by which to move the buckets, or a zone. The buckets of a TIMESTAMPTZ are those of that zone, or else of UTC.",
			Example: "time_bucket(INTERVAL 15 MINUTE, TIMESTAMP '2024-03-05 14:38:00')", Result: "2024-03-05 14:30:00",
		},
		Bind: overloads(
			takes(vector.Date, findTimeBuckets, vector.Interval, vector.Date),
			takes(vector.Date, findTimeBuckets, vector.Interval, vector.Date, vector.Date),
			takes(vector.Date, findTimeBuckets, vector.Interval, vector.Date, vector.Interval),
			forMicros(func(kind vector.Kind) binder {
				return overloads(
					optionalLast(2, kind, stateless(findTimeBuckets), vector.Interval, kind, kind),
					takes(kind, findTimeBuckets, vector.Interval, kind, vector.Interval),
				)
			}),
			bindZonedBuckets,
		),
	}, {
		Doc:  Doc{Name: "last_day", Signature: "last_day(time)", Help: "The last date of the month.", Example: "last_day(DATE '2024-02-10')", Result: "2024-02-29"},
		Bind: takes(vector.Date, mapIntegers(lastDayOfMonth), vector.Timestamp),
	}, {
		Doc: Doc{
			Name: "date_add", Signature: "date_add(time, interval)", Help: "The same as `time + interval`.",
			Example: "date_add(DATE '2024-03-05', INTERVAL 36 HOUR)", Result: "2024-03-06 12:00:00",
		},
		Bind: bindTimeAddition(),
	}, {
		Doc: Doc{
			Name: "date_diff", Aliases: []string{"datediff"}, Signature: "date_diff(unit, start, end)",
			Help:    "How many times a new unit begins between start and end. Weeks are days divided by 7.",
			Example: "date_diff('month', DATE '2024-01-31', DATE '2024-02-01')", Result: "1",
		},
		Bind: withTimeUnit(func(unit calendar.Interval) binder { return bindUnitCount(unit, unitsBegun) }),
	}, {
		Doc: Doc{
			Name: "date_sub", Aliases: []string{"datesub"}, Signature: "date_sub(unit, start, end)",
			Help:    "How many whole units lie between start and end.",
			Example: "date_sub('month', DATE '2024-01-31', DATE '2024-02-01')", Result: "0",
		},
		Bind: withTimeUnit(func(unit calendar.Interval) binder { return bindUnitCount(unit, wholeUnits) }),
	}, {
		Doc: Doc{
			Name: "age", Signature: "age([end,] start)", Help: "The interval from start to end, by default current_date, in years, months, days and time.",
			Example: "age(DATE '2024-03-05', DATE '2021-01-01')", Result: "3 years 2 months 4 days",
		},
		Bind: forMicros(func(kind vector.Kind) binder { return takes(vector.Interval, findAges, kind, kind) }),
	}}
}

func withTimeUnit(form func(unit calendar.Interval) binder) binder {
	return withTimePart(func(name string) binder {
		if unit, ok := calendar.Unit(name); ok {
			return form(unit)
		}
		return nil
	})
}

// floorToMultiple returns the largest multiple of a positive step that is not above x.
func floorToMultiple(x, step int64) int64 {
	rest := x % step
	return x - rest - step&(rest>>63)
}

// fixedMicros returns the length of a unit or width without months.
func fixedMicros(unit calendar.Interval) int64 { return int64(unit.Days)*calendar.Day + unit.Micros }

// monthNumber counts months from the start of year 0.
func monthNumber(timestamp int64) int64 {
	year, month, _ := calendar.Civil(dateOf(timestamp))
	return int64(year*12 + month - 1)
}

func monthStart(number int64) (timestamp int64, ok bool) {
	date, ok := calendar.Date(int(number/12), int(number%12)+1, 1)
	return date * calendar.Day, ok
}

// bucketStart returns the start of the bucket of a positive width that holds a timestamp.
func bucketStart(width calendar.Interval, timestamp, origin int64) (int64, bool) {
	if width.Months == 1 {
		return monthStart(monthNumber(timestamp))
	} else if width.Months != 0 {
		first := monthNumber(origin)
		return monthStart(first + floorToMultiple(monthNumber(timestamp)-first, int64(width.Months)))
	}
	start := origin + floorToMultiple(timestamp-origin, fixedMicros(width))
	return start, calendar.ValidTimestamp(start)
}

// The default origins of buckets: 2000-01-01, and the Monday after it.
const (
	monthBucketOrigin = 10957 * calendar.Day
	fixedBucketOrigin = monthBucketOrigin + 2*calendar.Day
)

func defaultBucketOrigin(width calendar.Interval) int64 {
	if width.Months != 0 {
		return monthBucketOrigin
	}
	return fixedBucketOrigin
}

func bindDateTrunc(unit calendar.Interval) binder {
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		for i, timestamp := range args[0].Ints {
			var ok bool
			if out.Ints[i], ok = unitStart(unit, out.Type.Zone, timestamp); !ok {
				return callOverflow("date_trunc", args, out, i)
			}
		}
		return nil
	}
	ofIntervals := func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			switch x := args[0].Interval(i); {
			case unit.Months != 0:
				out.SetInterval(i, calendar.Interval{Months: x.Months - x.Months%unit.Months})
			case unit.Days != 0:
				out.SetInterval(i, calendar.Interval{Months: x.Months, Days: x.Days - x.Days%unit.Days})
			default:
				out.SetInterval(i, calendar.Interval{Months: x.Months, Days: x.Days, Micros: x.Micros - x.Micros%unit.Micros})
			}
		}
		return nil
	}
	return overloads(forMicros(func(kind vector.Kind) binder { return takes(kind, kernel, kind) }), takes(vector.Interval, ofIntervals, vector.Interval))
}

// unitStart returns when a unit starts on a zone's clocks. As in DuckDB, an hour that
// the clocks show twice is one unit, while each of its minutes is two.
func unitStart(unit calendar.Interval, zone calendar.Zone, timestamp int64) (int64, bool) {
	offset := zone.Offset(timestamp)
	start, ok := bucketStart(unit, timestamp+offset, defaultBucketOrigin(unit))
	if unit.Micros != 0 && unit.Micros < calendar.Hour {
		return start - offset, ok
	}
	return zone.Instant(start), ok
}

func findTimeBuckets(args []*vector.Vector, out *vector.Vector) error {
	toMicros := int64(1)
	if out.Type.Kind == vector.Date {
		toMicros = calendar.Day
	}
	for i := range out.Ints {
		width := args[0].Interval(i)
		if !validBucketWidth(width) {
			return bucketWidthError(args[0], i)
		}
		timestamp, origin := args[1].Ints[i]*toMicros, defaultBucketOrigin(width)
		var ok bool
		switch {
		case len(args) == 2:
			timestamp, ok = bucketStart(width, timestamp, origin)
		case args[2].Type.Kind == vector.Interval:
			timestamp, ok = movedBucketStart(width, timestamp, args[2].Interval(i))
		default:
			timestamp, ok = bucketStart(width, timestamp, args[2].Ints[i]*toMicros)
		}
		if !ok {
			return callOverflow("time_bucket", args, out, i)
		}
		if out.Type.Kind == vector.Date {
			timestamp = dateOf(timestamp)
		}
		out.Ints[i] = timestamp
	}
	return nil
}

func bindZonedBuckets(args []Arg) (Bound, error) {
	if len(args) != 3 || args[2].Type.Kind != vector.Varchar {
		return Bound{}, ErrArguments
	}
	return prepares(vector.TimestampTZ, newZonedBuckets, vector.Interval, vector.TimestampTZ, vector.Varchar)(args)
}

// newZonedBuckets counts days and months on a zone's clocks, and other widths in time that passes.
func newZonedBuckets(args []Arg) (Kernel, error) {
	zones, err := zoneArgument(args, 2)
	return func(args []*vector.Vector, out *vector.Vector) error {
		return zones(args, out, func(zone calendar.Zone, from, to int) error {
			fixedOrigin := zone.Instant(fixedBucketOrigin)
			for i := from; i < to; i++ {
				width, instant := args[0].Interval(i), args[1].Ints[i]
				var ok bool
				switch {
				case !validBucketWidth(width):
					return bucketWidthError(args[0], i)
				case width.Micros != 0:
					instant, ok = bucketStart(width, instant, fixedOrigin)
				default:
					instant, ok = bucketStart(width, zone.Local(instant), defaultBucketOrigin(width))
					instant = zone.Instant(instant)
				}
				if out.Ints[i] = instant; !ok {
					return callOverflow("time_bucket", args, out, i)
				}
			}
			return nil
		})
	}, err
}

func bucketWidthError(widths *vector.Vector, i int) error {
	return errorAt(i, "the width of a time_bucket must be positive, under 10,000 years, and not mix months with days or time; found %s", showValue(widths, i))
}

func validBucketWidth(width calendar.Interval) bool {
	const days = calendar.MaxDate - calendar.MinDate
	if width.Months != 0 {
		return width.Months > 0 && width.Days == 0 && width.Micros == 0
	}
	return max(width.Days, -width.Days) <= days && max(width.Micros, -width.Micros) <= days*calendar.Day && fixedMicros(width) > 0
}

func movedBucketStart(width calendar.Interval, timestamp int64, offset calendar.Interval) (int64, bool) {
	timestamp, ok := negatedInterval(offset).After(timestamp)
	if ok {
		timestamp, ok = bucketStart(width, timestamp, defaultBucketOrigin(width))
	}
	if !ok {
		return 0, false
	}
	return offset.After(timestamp)
}

func lastDayOfMonth(timestamp int64) int64 {
	year, month, _ := calendar.Civil(dateOf(timestamp))
	return calendar.Days(year, month, calendar.DaysInMonth(year, month))
}

func bindUnitCount(unit calendar.Interval, count func(unit calendar.Interval, of vector.Type, start, end int64) int64) binder {
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		for i, start := range args[0].Ints {
			out.Ints[i] = count(unit, args[0].Type, start, args[1].Ints[i])
		}
		return nil
	}
	ofTimestamps := forMicros(func(kind vector.Kind) binder { return takes(vector.BigInt, kernel, kind, kind) })
	if unit.Micros == 0 {
		return ofTimestamps
	}
	return overloads(ofTimestamps, takes(vector.BigInt, kernel, vector.Time, vector.Time))
}

func unitsBegun(unit calendar.Interval, of vector.Type, start, end int64) int64 {
	zone := of.Zone
	switch {
	case unit.Months != 0:
		return monthNumber(zone.Local(end))/int64(unit.Months) - monthNumber(zone.Local(start))/int64(unit.Months)
	case unit.Days != 0:
		return (dateOf(zone.Local(end)) - dateOf(zone.Local(start))) / int64(unit.Days)
	}
	if zone == calendar.UTC {
		return (floorToMultiple(end, unit.Micros) - floorToMultiple(start, unit.Micros)) / unit.Micros
	}
	start, _ = unitStart(unit, zone, start)
	end, _ = unitStart(unit, zone, end)
	return (end - start) / unit.Micros
}

func wholeUnits(unit calendar.Interval, of vector.Type, start, end int64) int64 {
	switch {
	case unit.Micros != 0, unit.Months == 0 && of.Zone == calendar.UTC:
		return (end - start) / fixedMicros(unit)
	case start > end && !of.Kind.IsInstant(): // DuckDB counts backwards only from an instant
		return -wholeUnits(unit, of, end, start)
	}
	step, steps, sign := calendar.Interval{Days: 1}, (end-start)/calendar.Day, int64(cmp.Compare(end, start))
	if unit.Months != 0 {
		step, steps = calendar.Interval{Months: 1}, monthNumber(end)-monthNumber(start)
	}
	for steps += sign; steps*sign > 0; steps -= sign {
		by := calendar.Interval{Months: step.Months * int32(steps), Days: step.Days * int32(steps)}
		if reached, ok := shifted(of, start, by); ok && (end-reached)*sign >= 0 {
			break
		}
	}
	return steps / int64(unit.Months+unit.Days)
}

func findAges(args []*vector.Vector, out *vector.Vector) error {
	zone := args[0].Type.Zone
	for i, end := range args[0].Ints {
		start := args[1].Ints[i]
		if from, to := zone.Local(start), zone.Local(end); from < to == (start < end) {
			out.SetInterval(i, ageBetween(from, to))
		} else { // the clocks were put back in between
			out.SetInterval(i, zone.Between(start, end))
		}
	}
	return nil
}

// ageBetween subtracts field by field, borrowing the length of the earlier month.
func ageBetween(start, end int64) calendar.Interval {
	if start > end {
		return negatedInterval(ageBetween(end, start))
	}
	startDate, startClock := calendar.Split(start)
	endDate, endClock := calendar.Split(end)
	year, month, day := calendar.Civil(startDate)
	age := calendar.Interval{
		Months: int32(monthNumber(end) - monthNumber(start)),
		Days:   int32(dayOfMonth(endDate)) - int32(day),
		Micros: endClock - startClock,
	}
	if age.Micros < 0 {
		age.Days, age.Micros = age.Days-1, age.Micros+calendar.Day
	}
	if age.Days < 0 {
		age.Months, age.Days = age.Months-1, age.Days+int32(calendar.DaysInMonth(year, month))
	}
	return age
}
