package functions

import (
	"fmt"
	"math"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func bindTimeAddition() binder {
	days := takes(vector.Date, shiftDate("+", 1), vector.Date, vector.BigInt)
	later := bindTimestampShift("+", 1)
	intervals := takes(vector.Interval, shiftInterval("+", 1), vector.Interval, vector.Interval)
	clock := takes(vector.Time, shiftTime(1), vector.Time, vector.Interval)
	onDate := takes(vector.Timestamp, addTimeToDate, vector.Date, vector.Time)
	return overloads(days, swapped(days), intervals, later, swapped(later), clock, swapped(clock), onDate, swapped(onDate))
}

func bindTimeSubtraction() binder {
	return overloads(
		takes(vector.BigInt, subtractExact, vector.Date, vector.Date),
		takes(vector.Date, shiftDate("-", -1), vector.Date, vector.BigInt),
		forMicros(func(kind vector.Kind) binder { return takes(vector.Interval, subtractTimestamps, kind, kind) }),
		bindTimestampShift("-", -1),
		takes(vector.Interval, shiftInterval("-", -1), vector.Interval, vector.Interval),
		takes(vector.Time, shiftTime(-1), vector.Time, vector.Interval),
		takes(vector.Interval, subtractTimes, vector.Time, vector.Time),
	)
}

func bindIntervalProduct() binder {
	product := takes(vector.Interval, multiplyInterval, vector.Interval, vector.Double)
	return overloads(product, swapped(product))
}

func shiftDate(symbol string, sign int64) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, days := range args[1].Ints {
			// A sum that wraps lands far outside the range too.
			date := args[0].Ints[i] + sign*days
			if date < calendar.MinDate || date > calendar.MaxDate {
				return operatorOverflow(symbol, args, out, i)
			}
			out.Ints[i] = date
		}
		return nil
	}
}

func bindTimestampShift(symbol string, sign int64) binder {
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		t := out.Type
		for i, value := range args[0].Ints {
			by := args[1].Interval(i)
			if sign < 0 {
				by = negatedInterval(by)
			}
			micros, nanos := t.Kind.Micros(value)
			micros, ok := shifted(t, micros, by)
			if ok {
				out.Ints[i], ok = t.Kind.FromMicros(micros, nanos)
			}
			if !ok {
				return operatorOverflow(symbol, args, out, i)
			}
		}
		return nil
	}
	return forTimestamps(func(kind vector.Kind) binder { return takes(kind, kernel, kind, vector.Interval) })
}

func shifted(t vector.Type, micros int64, by calendar.Interval) (int64, bool) {
	if t.Kind.IsInstant() {
		return t.Zone.After(micros, by)
	}
	return by.After(micros)
}

// shiftTime wraps at midnight, so months and days change nothing.
func shiftTime(sign int64) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, clock := range args[0].Ints {
			out.Ints[i] = clockOf(clock + sign*(args[1].Interval(i).Micros%calendar.Day))
		}
		return nil
	}
}

func addTimeToDate(args []*vector.Vector, out *vector.Vector) error {
	for i, date := range args[0].Ints {
		if out.Ints[i] = date*calendar.Day + args[1].Ints[i]; !calendar.ValidTimestamp(out.Ints[i]) {
			return operatorOverflow("+", args, out, i)
		}
	}
	return nil
}

func subtractTimes(args []*vector.Vector, out *vector.Vector) error {
	for i, later := range args[0].Ints {
		out.SetInterval(i, calendar.Interval{Micros: later - args[1].Ints[i]})
	}
	return nil
}

func shiftInterval(symbol string, sign int64) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			sum, ok := args[0].Interval(i).Plus(args[1].Interval(i), sign)
			if !ok {
				return operatorOverflow(symbol, args, out, i)
			}
			out.SetInterval(i, sum)
		}
		return nil
	}
}

func subtractTimestamps(args []*vector.Vector, out *vector.Vector) error {
	for i, later := range args[0].Ints {
		out.SetInterval(i, args[0].Type.Zone.Between(args[1].Ints[i], later))
	}
	return nil
}

func negateInterval(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		out.SetInterval(i, negatedInterval(args[0].Interval(i)))
	}
	return nil
}

func negatedInterval(x calendar.Interval) calendar.Interval {
	return calendar.Interval{Months: -x.Months, Days: -x.Days, Micros: -x.Micros}
}

func multiplyInterval(args []*vector.Vector, out *vector.Vector) error {
	for i, factor := range args[1].Floats {
		product, ok := args[0].Interval(i).Times(factor)
		if !ok {
			return operatorOverflow("*", args, out, i)
		}
		out.SetInterval(i, product)
	}
	return nil
}

func divideInterval(args []*vector.Vector, out *vector.Vector) error {
	for i, divisor := range args[1].Floats {
		if divisor == 0 {
			out.SetNull(i)
			continue
		}
		quotient, ok := args[0].Interval(i).Times(1 / divisor)
		if !ok {
			return operatorOverflow("/", args, out, i)
		}
		out.SetInterval(i, quotient)
	}
	return nil
}

// bindToInterval binds INTERVAL amount unit, whose unit is a constant.
func bindToInterval(args []Arg) (Bound, error) {
	if len(args) != 2 {
		return Bound{}, ErrArguments
	}
	name, _ := knownText(args[1])
	unit, ok := calendar.Unit(name)
	if !ok {
		return Bound{}, fmt.Errorf("%s is not a unit of time, such as DAY or HOUR", showText(name))
	}
	return bindIntervalsOf(unit, vector.Varchar)(args)
}

// bindIntervalsOf binds a number of some unit. It ignores any other arguments.
func bindIntervalsOf(unit calendar.Interval, others ...vector.Kind) binder {
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			var interval calendar.Interval
			var ok bool
			if args[0].Type.Kind == vector.BigInt {
				interval, ok = interval.Plus(unit, args[0].Ints[i])
			} else if amount := args[0].Floats[i]; math.Abs(amount) < 1<<53 { // a larger one has lost digits on its way to a DOUBLE
				interval, ok = unit.Times(amount)
			}
			if !ok {
				return overflowAt(i, "%s times %s overflows INTERVAL", showValue(args[0], i), unit.Append(nil))
			}
			out.SetInterval(i, interval)
		}
		return nil
	}
	form := func(amount vector.Kind) binder {
		return takes(vector.Interval, kernel, append([]vector.Kind{amount}, others...)...)
	}
	return func(args []Arg) (Bound, error) {
		if len(args) > 0 && args[0].Type.Kind == vector.BigInt {
			return form(vector.BigInt)(args)
		}
		return form(vector.Double)(args)
	}
}
