package functions

import (
	"cmp"
	"errors"
	"math"

	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func listRangeScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "range", Signature: "range([start,] stop [, step])",
			Help:    "The list of the integers from start, or 0, up to but without stop. Timestamps take an interval as their step.",
			Example: "range(1, 7, 2)", Result: "[1,3,5]",
		},
		Bind: bindRange(false),
	}, {
		Doc: Doc{
			Name: "generate_series", Signature: "generate_series([start,] stop [, step])", Help: "Like range, but with stop.",
			Example: "generate_series(1, 7, 2)", Result: "[1,3,5,7]",
		},
		Bind: bindRange(true),
	}}
}

func bindRange(inclusive bool) binder {
	form := func(required int, params ...vector.Kind) binder {
		return givesList(optionalLast(required, params[0], stateless(func(args []*vector.Vector, out *vector.Vector) error {
			elements, most := out.Elements(), maxElements(out)
			for i := range out.Spans {
				start := len(elements.Ints)
				series, err := NewSeries(args, i, inclusive)
				if length, _, known := series.Length(); known && err == nil {
					err = checkBuiltLength(length, start, most)
				}
				if err == nil {
					elements.Ints = series.Append(elements.Ints, most+1)
					err = checkBuiltLength(uint64(len(elements.Ints)-start), start, most)
				}
				if err != nil {
					return &vector.RowError{Row: i, Err: err}
				}
				out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(len(elements.Ints))}
			}
			return nil
		}), params...))
	}
	return overloads(
		form(1, vector.BigInt, vector.BigInt, vector.BigInt),
		forMicros(func(kind vector.Kind) binder { return form(3, kind, kind, vector.Interval) }),
	)
}

// A Series gives the values of range or generate_series a few at a time. The zero value has none.
type Series struct {
	Next      int64
	Direction int64 // the sign of the step
	stop      int64
	inclusive bool
	step      int64 // 0 if only the calendar can take a step
	interval  calendar.Interval
	of        vector.Type
}

// NewSeries returns the series for row i of the function's arguments, which are not NULL.
func NewSeries(args []*vector.Vector, i int, inclusive bool) (s Series, err error) {
	s = Series{stop: args[0].Ints[i], inclusive: inclusive, step: 1, of: args[0].Type}
	if len(args) > 1 {
		s.Next, s.stop = s.stop, args[1].Ints[i]
	}
	if s.of.Kind == vector.BigInt {
		if len(args) > 2 {
			s.step = args[2].Ints[i]
		}
		s.Direction = int64(cmp.Compare(s.step, 0))
		return s, nil
	}
	s.interval, s.step = args[2].Interval(i), 0
	by := s.interval
	if by.Months == 0 && (by.Days == 0 || s.of.Zone == calendar.UTC) && math.Abs(float64(by.Days)*calendar.Day+float64(by.Micros)) < 1<<62 {
		s.step = int64(by.Days)*calendar.Day + by.Micros
	}
	s.Direction, err = directionOf(by)
	return s, err
}

// Length returns the number of values that are left and the step between them, if all steps are alike.
func (s *Series) Length() (length uint64, step int64, known bool) {
	if !isBefore(s.Next, s.stop, s.Direction, s.inclusive) {
		return 0, 1, true
	}
	if s.step == 0 {
		return 0, 0, false
	}
	// Unsigned words hold any distance between two integers.
	distance, stride := uint64(s.stop-s.Next), uint64(s.step)
	if s.step < 0 {
		distance, stride = -distance, -stride
	}
	return min((distance-uint64(vector.Bit(!s.inclusive)))/stride, math.MaxUint64-1) + 1, s.step, true
}

// Append appends the next values, up to some number. It appends fewer only at the end.
func (s *Series) Append(dst []int64, most int) []int64 {
	if length, step, known := s.Length(); known {
		at, next := len(dst), s.Next
		dst = vector.Reserve(dst, int(min(length, uint64(most))))[:at+int(min(length, uint64(most)))]
		for k := at; k < len(dst); k++ {
			dst[k], next = next, next+step
		}
		if s.Next = next; length <= uint64(most) { // next may have overflowed
			s.Direction = 0
		}
		return dst
	}
	for ; most > 0 && isBefore(s.Next, s.stop, s.Direction, s.inclusive); most-- {
		var ok bool
		dst = append(dst, s.Next)
		if s.Next, ok = shifted(s.of, s.Next, s.interval); !ok {
			s.Direction = 0
		}
	}
	return dst
}

// isBefore reports whether steps in a direction have yet to pass stop. Without a direction there are none.
func isBefore(x, stop, direction int64, inclusive bool) bool {
	return direction > 0 && x < stop || direction < 0 && x > stop || direction != 0 && inclusive && x == stop
}

func directionOf(step calendar.Interval) (int64, error) {
	least, most := min(int64(step.Months), int64(step.Days), step.Micros), max(int64(step.Months), int64(step.Days), step.Micros)
	if least < 0 && most > 0 {
		return 0, errors.New("the step of a range cannot have both positive and negative parts")
	}
	return vector.Bit(most > 0) - vector.Bit(least < 0), nil
}
