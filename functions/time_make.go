package functions

import (
	"math"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func timeMakeScalars() []Scalar {
	const integer = vector.BigInt
	scalars := []Scalar{{
		Doc: Doc{
			Name: "now", Aliases: []string{"current_timestamp", "get_current_timestamp", "transaction_timestamp"}, Signature: "now()",
			Help: "The TIMESTAMPTZ at which the query started.", Example: "now() > TIMESTAMP '2020-01-01 00:00:00'", Result: "true",
		},
		AtStart: startAs(vector.TimestampTZ),
	}, {
		Doc: Doc{
			Name: "current_localtimestamp", Signature: "current_localtimestamp()",
			Help: "The same as a TIMESTAMP in the session's zone.", Example: "current_localtimestamp() = now()::TIMESTAMP", Result: "true",
		},
		AtStart: startAs(vector.Timestamp),
	}, {
		Doc: Doc{
			Name: "current_date", Aliases: []string{"today"}, Signature: "current_date",
			Help: "The DATE in the session's zone on which the query started.", Example: "current_date = now()::DATE", Result: "true",
		},
		AtStart: startAs(vector.Date),
	}, {
		Doc: Doc{
			Name: "current_time", Aliases: []string{"current_localtime", "get_current_time"}, Signature: "current_time",
			Help: "The TIME in the session's zone at which the query started.", Example: "current_time = now()::TIME", Result: "true",
		},
		AtStart: startAs(vector.Time),
	}, {
		Doc:  Doc{Name: "normalized_interval", Signature: "normalized_interval(interval)", Help: "An equal interval with fewer than 30 days and 24 hours.", Example: "normalized_interval(INTERVAL 50 HOUR)", Result: "2 days 02:00:00"},
		Bind: takes(vector.Interval, normalizeIntervals, vector.Interval),
	}, {
		Doc:  Doc{Name: "make_time", Signature: "make_time(hour, minute, seconds)", Help: "A TIME from its parts.", Example: "make_time(14, 30, 1.5)", Result: "14:30:01.5"},
		Bind: takes(vector.Time, makeTimes, integer, integer, vector.Double),
	}, {
		Doc:  Doc{Name: "make_date", Signature: "make_date(year, month, day)", Help: "A date from its parts, from a struct of them, or from a number of days since 1970.", Example: "make_date(2024, 3, 5)", Result: "2024-03-05"},
		Bind: overloads(takes(vector.Date, makeDates, integer, integer, integer), takes(vector.Date, datesFromDays, integer)),
	}, {
		Doc: Doc{
			Name: "make_timestamp", Signature: "make_timestamp(year, month, day, hour, minute, seconds)",
			Help:    "A timestamp from its parts, or with one argument, from microseconds since 1970.",
			Example: "make_timestamp(2024, 3, 5, 14, 30, 1.5)", Result: "2024-03-05 14:30:01.5",
		},
		Bind: overloads(
			takes(vector.Timestamp, makeTimestamps("make_timestamp"), integer, integer, integer, integer, integer, vector.Double),
			bindFromEpoch("make_timestamp", vector.Timestamp, 1),
		),
	}, {
		Doc: Doc{
			Name: "make_timestamptz", Signature: "make_timestamptz(year, month, day, hour, minute, seconds [, zone])",
			Help:    "A TIMESTAMPTZ from its parts in a zone, by default the session's. With one argument, from microseconds since 1970.",
			Example: "make_timestamptz(2024, 3, 5, 14, 30, 0, 'Asia/Tokyo')", Result: "2024-03-05 05:30:00+00",
		},
		Bind: overloads(
			optionalLast(6, vector.TimestampTZ, newInstantMaker, integer, integer, integer, integer, integer, vector.Double, vector.Varchar),
			bindFromEpoch("make_timestamptz", vector.TimestampTZ, 1),
		),
	}, {
		Doc: Doc{
			Name: "make_timestamp_ms", Signature: "make_timestamp_ms(milliseconds)", Help: "The TIMESTAMP so many milliseconds after the start of 1970.",
			Example: "make_timestamp_ms(1500)", Result: "1970-01-01 00:00:01.5",
		},
		Bind: bindFromEpoch("make_timestamp_ms", vector.Timestamp, 1000),
	}, {
		Doc: Doc{
			Name: "make_timestamp_ns", Signature: "make_timestamp_ns(nanoseconds)", Help: "The TIMESTAMP_NS so many nanoseconds after the start of 1970.",
			Example: "make_timestamp_ns(5)", Result: "1970-01-01 00:00:00.000000005",
		},
		Bind: takes(vector.TimestampNS, copyFirstArgument, integer),
	}, {
		Doc: Doc{
			Name: "to_timestamp", Signature: "to_timestamp(seconds)", Help: "The TIMESTAMPTZ so many seconds after the start of 1970.",
			Example: "to_timestamp(1700000000)", Result: "2023-11-14 22:13:20+00",
		},
		Bind: takes(vector.TimestampTZ, timestampsFromSeconds, vector.Double),
	}, {
		Doc: Doc{
			Name: "epoch", Signature: "epoch(time)", Help: "The seconds since the start of 1970, since midnight for a TIME, or in an interval, as a DOUBLE.",
			Example: "epoch(TIMESTAMP '1970-01-02 00:00:00.5')", Result: "86400.5",
		},
		Bind: bindEpoch,
	}, {
		Doc: Doc{
			Name: "julian", Signature: "julian(time)", Help: "The Julian day, which starts at midnight, as a DOUBLE.",
			Example: "julian(TIMESTAMP '2020-01-01 18:00:00')", Result: "2458850.75",
		},
		Bind: takes(vector.Double, julianDays, vector.Timestamp),
	}, {
		Doc: Doc{
			Name: "epoch_ms", Signature: "epoch_ms(time)",
			Help:    "The milliseconds since the start of 1970, since midnight for a TIME, or in an interval. Given such a number, the timestamp.",
			Example: "epoch_ms(1700000000123)", Result: "2023-11-14 22:13:20.123",
		},
		Bind: overloads(bindToEpoch("epoch_ms", 1000), bindFromEpoch("epoch_ms", vector.Timestamp, 1000)),
	}, {
		Doc: Doc{
			Name: "epoch_us", Signature: "epoch_us(time)", Help: "The microseconds since the start of 1970, since midnight for a TIME, or in an interval.",
			Example: "epoch_us(INTERVAL 2 SECOND)", Result: "2000000",
		},
		Bind: bindToEpoch("epoch_us", 1),
	}, {
		Doc: Doc{
			Name: "epoch_ns", Signature: "epoch_ns(time)", Help: "The nanoseconds since the start of 1970, since midnight for a TIME, or in an interval.",
			Example: "epoch_ns(TIMESTAMP_NS '1970-01-01 00:00:01.000000005')", Result: "1000000005",
		},
		Bind: overloads(
			forTimestamps(func(kind vector.Kind) binder {
				return takes(integer, copyFirstArgument, vector.TimestampKind(kind.IsInstant(), true))
			}),
			takes(integer, nanosInInterval, vector.Interval),
			takes(integer, mapIntegers(func(micros int64) int64 { return micros * 1000 }), vector.Time),
		),
	}}
	for _, f := range []struct{ unit, three string }{
		{"millennia", "3000 years"}, {"centuries", "300 years"}, {"decades", "30 years"}, {"years", "3 years"}, {"quarters", "9 months"}, {"months", "3 months"}, {"weeks", "21 days"}, {"days", "3 days"},
		{"hours", "03:00:00"}, {"minutes", "00:03:00"}, {"seconds", "00:00:03"}, {"milliseconds", "00:00:00.003"}, {"microseconds", "00:00:00.000003"},
	} {
		unit, _ := calendar.Unit(f.unit)
		name := "to_" + f.unit
		scalars = append(scalars, Scalar{
			Doc:  Doc{Name: name, Signature: name + "(n)", Help: "An interval of n " + f.unit + ".", Example: name + "(3)", Result: f.three},
			Bind: bindIntervalsOf(unit),
		})
	}
	return scalars
}

func startAs(kind vector.Kind) func(now vector.Value, args []Arg) (vector.Value, error) {
	return func(now vector.Value, args []Arg) (vector.Value, error) {
		if len(args) > 0 {
			return now, ErrArguments
		}
		cast, err := CastArg(Arg{Type: now.Type, Constant: &now}, kind.Type().InZone(now.Type.Zone))
		return *cast.Constant, err
	}
}

func dateFromParts(args []*vector.Vector, i int) (int64, bool) {
	return calendar.Date(int(args[0].Ints[i]), int(args[1].Ints[i]), int(args[2].Ints[i]))
}

func makeDates(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		var ok bool
		if out.Ints[i], ok = dateFromParts(args, i); !ok {
			return errorAt(i, "%s: there is no such date", showCall("make_date", args, i))
		}
	}
	return nil
}

func datesFromDays(args []*vector.Vector, out *vector.Vector) error {
	for i, days := range args[0].Ints {
		if out.Ints[i] = days; days < calendar.MinDate || days > calendar.MaxDate {
			return callOverflow("make_date", args, out, i)
		}
	}
	return nil
}

func clockFromParts(args []*vector.Vector, i int) (int64, bool) {
	hour, minute, seconds := args[0].Ints[i], args[1].Ints[i], args[2].Floats[i]
	clock := hour*calendar.Hour + minute*calendar.Minute + int64(math.Round(seconds*calendar.Second))
	return clock, uint64(hour) <= 24 && uint64(minute) < 60 && 0 <= seconds && seconds <= 60 && clock <= calendar.Day
}

func makeTimes(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		var ok bool
		if out.Ints[i], ok = clockFromParts(args, i); !ok {
			return errorAt(i, "%s: there is no such time", showCall("make_time", args, i))
		}
	}
	return nil
}

func makeTimestamps(name string) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			date, ok := dateFromParts(args, i)
			clock, isClock := clockFromParts(args[3:], i)
			out.Ints[i] = date*calendar.Day + clock
			if !ok || !isClock || !calendar.ValidTimestamp(out.Ints[i]) {
				return errorAt(i, "%s: there is no such time", showCall(name, args, i))
			}
		}
		return nil
	}
}

func newInstantMaker(args []Arg) (Kernel, error) {
	zones, err := zoneArgument(args, 6)
	makeLocal := makeTimestamps("make_timestamptz")
	return func(args []*vector.Vector, out *vector.Vector) error {
		if err := makeLocal(args, out); err != nil {
			return err
		}
		return zones(args, out, func(zone calendar.Zone, from, to int) error {
			zone.Instants(out.Ints[from:to], out.Ints[from:to])
			return nil
		})
	}, err
}

func timestampsFromSeconds(args []*vector.Vector, out *vector.Vector) error {
	for i, seconds := range args[0].Floats {
		whole, fraction := math.Modf(seconds)
		out.Ints[i] = int64(whole)*calendar.Second + int64(math.Round(fraction*calendar.Second))
		if small := math.Abs(seconds) < 1e12; !small || !calendar.ValidTimestamp(out.Ints[i]) {
			return errorAt(i, "%s %s; for milliseconds use epoch_ms", showCall("to_timestamp", args, i), beyondRange(out.Type))
		}
	}
	return nil
}

// bindFromEpoch binds a count of units, each so many microseconds, since 1970.
func bindFromEpoch(name string, kind vector.Kind, unit int64) binder {
	return takes(kind, func(args []*vector.Vector, out *vector.Vector) error {
		for i, count := range args[0].Ints {
			if count < calendar.MinDate*calendar.Day/unit || count >= (calendar.MaxDate+1)*calendar.Day/unit {
				return callOverflow(name, args, out, i)
			}
			out.Ints[i] = count * unit
		}
		return nil
	}, vector.BigInt)
}

func bindToEpoch(name string, unit int64) binder {
	ofIntervals := func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			if count, _ := args[0].Interval(i).Length().QuoRem(decimal.From(unit)); !setExact(out, i, count) {
				return callOverflow(name, args, out, i)
			}
		}
		return nil
	}
	ofMicros := mapIntegers(func(micros int64) int64 { return micros / unit })
	return overloads(
		forMicros(func(kind vector.Kind) binder { return takes(vector.BigInt, ofMicros, kind) }),
		takes(vector.BigInt, ofIntervals, vector.Interval),
		takes(vector.BigInt, ofMicros, vector.Time),
	)
}

func nanosInInterval(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		if nanos, _ := args[0].Interval(i).Length().Mul(decimal.From(1000)); !setExact(out, i, nanos) {
			return callOverflow("epoch_ns", args, out, i)
		}
	}
	return nil
}

var bindEpoch = overloads(
	forMicros(func(kind vector.Kind) binder { return takes(vector.Double, secondsSinceEpoch, kind) }),
	takes(vector.Double, secondsInInterval, vector.Interval),
	takes(vector.Double, secondsSinceEpoch, vector.Time),
)

func secondsSinceEpoch(args []*vector.Vector, out *vector.Vector) error {
	for i, timestamp := range args[0].Ints {
		out.Floats[i] = decimal.From(timestamp).Float(6)
	}
	return nil
}

// secondsInInterval counts 365.25 days for a year and 30 for a month.
func secondsInInterval(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Floats {
		x := args[0].Interval(i)
		days := float64(x.Months/12)*365.25 + float64(x.Months%12)*30 + float64(x.Days)
		out.Floats[i] = days*(calendar.Day/calendar.Second) + float64(x.Micros)/calendar.Second
	}
	return nil
}

func julianDays(args []*vector.Vector, out *vector.Vector) error {
	const dayOfEpoch = 2440588
	for i, timestamp := range args[0].Ints {
		date, clock := calendar.Split(timestamp)
		out.Floats[i] = float64(date+dayOfEpoch) + float64(clock)/calendar.Day
	}
	return nil
}

func normalizeIntervals(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		x := args[0].Interval(i)
		days := int64(x.Days) + x.Micros/calendar.Day
		months := int64(x.Months) + days/30
		if months != int64(int32(months)) {
			return callOverflow("normalized_interval", args, out, i)
		}
		out.SetInterval(i, calendar.Interval{Months: int32(months), Days: int32(days % 30), Micros: x.Micros % calendar.Day})
	}
	return nil
}
