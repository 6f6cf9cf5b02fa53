package aggregate

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

var errQuantileTooLong = errors.New("the median or quantile needs more than 38 digits; cast its argument to DOUBLE")

var quantileAggregates = []functions.Aggregate{
	{
		Doc: functions.Doc{
			Name: "median", Signature: "median(x)",
			Help: "The middle value, or the mean of the middle two: exact for integers and decimals, with one more decimal place. " +
				"Types other than numbers, dates and times give the lower of the two.",
			Example: "median(price)", Result: "2.375",
		},
		Bind: bindMedian,
	},
	{
		Doc: functions.Doc{
			Name: "mad", Signature: "mad(x)", Help: "The median of the distances from the median: a DOUBLE for numbers, and an INTERVAL for dates and times.",
			Example: "mad(qty)", Result: "1.5",
		},
		Bind: bindDeviation,
	},
	{
		Doc: functions.Doc{
			Name: "quantile_cont", Signature: "quantile_cont(x, fraction)",
			Help: "The value at a constant fraction of the way from the smallest to the largest, interpolated between neighbours. " +
				"A negative fraction counts from the largest, and a list of fractions gives a list.",
			Example: "quantile_cont(qty, 0.25)", Result: "3.25",
		},
		Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
			return bindQuantile("quantile_cont", args, (*quantileSpec).interpolate)
		},
	},
	{
		Doc: functions.Doc{
			Name: "quantile_disc", Aliases: []string{"quantile"}, Signature: "quantile_disc(x, fraction)",
			Help: "The smallest value that a constant fraction of the values do not exceed. " +
				"The fraction is as for quantile_cont.",
			Example: "quantile_disc(qty, 0.25)", Result: "1",
		},
		Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
			return bindQuantile("quantile_disc", args, func(*quantileSpec) bool { return true })
		},
	},
	{
		Doc: functions.Doc{
			Name: "approx_quantile", Signature: "approx_quantile(x, fraction)",
			Help:    "quantile_cont, rounded to the type of x. It is no estimate.",
			Example: "approx_quantile(qty, [0.25, 0.9])", Result: "[3,6]",
		},
		Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
			return bindQuantile("approx_quantile", args, func(q *quantileSpec) bool {
				ok := q.interpolate()
				if t := args[0].Type; t.Kind != vector.Null {
					q.Input, q.result = t, t
				}
				return ok
			})
		},
	},
	{
		Doc: functions.Doc{
			Name: "reservoir_quantile", Signature: "reservoir_quantile(x, fraction [, size])",
			Help:    "quantile_disc. It takes no sample, so the size does not matter.",
			Example: "reservoir_quantile(qty, 0.5, 1024)", Result: "4",
		},
		Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
			sized := len(args) == 3 && args[2].Constant != nil && args[2].Type.Kind == vector.BigInt
			bound, err := bindQuantile("reservoir_quantile", args[:len(args)-int(vector.Bit(sized))], func(*quantileSpec) bool { return true })
			if sized {
				bound.Params = append(bound.Params, args[2].Type)
			}
			return bound, err
		},
	},
}

// quantileSpec says which quantiles are wanted. Its fractions are decimals, so
// that 0.07 of 100 values is exactly the seventh.
type quantileSpec struct {
	quantileFraction // the one that is being worked out
	fractions        []quantileFraction
	isList           bool
	Input, result    vector.Type // the result for one fraction
	places           int
	Continuous       bool
	Deviation        bool // it is of the distances from the median
}

type quantileFraction struct {
	fraction    uint64 // in units of 10^-places
	fromLargest bool
}

// quantileExactPlaces is the longest fraction that extends a DECIMAL's scale.
// A longer one, such as 1/3, would leave too few digits before the point.
const quantileExactPlaces = 6

func bindMedian(args []functions.Arg) (functions.BoundAggregate, error) {
	if len(args) != 1 {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	q := quantileSpec{Input: args[0].Type, result: args[0].Type, quantileFraction: quantileFraction{fraction: 5}, places: 1}
	q.interpolate()
	if q.Input.Kind == vector.BigInt {
		q.result = vector.DecimalType(1)
	}
	return q.bound(), nil
}

func bindQuantile(name string, args []functions.Arg, chooseTypes func(*quantileSpec) bool) (functions.BoundAggregate, error) {
	if len(args) != 2 {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	q, fraction := quantileSpec{Input: args[0].Type, result: args[0].Type}, args[1].Type
	if q.isList = fraction.Kind == vector.List; q.isList {
		fraction = fraction.Element()
	}
	if !fraction.Kind.IsNumber() && fraction.Kind != vector.Null {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	if !q.setFractions(args[1].Constant) {
		return functions.BoundAggregate{}, fmt.Errorf("the fraction of %s must be a constant from 0 to 1, or to -1 to count from the largest", name)
	}
	if !chooseTypes(&q) {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	bound := q.bound()
	if bound.Params = append(bound.Params, args[1].Type); q.isList {
		bound.Result, bound.Lists = vector.ListType(bound.Result), len(q.fractions)
	}
	return bound, nil
}

func (q *quantileSpec) setFractions(constant *vector.Value) bool {
	if constant == nil || constant.Null {
		return false
	}
	values := []vector.Value{*constant}
	if q.isList {
		values = constant.Children()
	}
	q.places = decimal.MaxSmallPower
	for _, value := range values {
		text := value.String()
		if value.Type.Kind == vector.Double {
			text = strconv.FormatFloat(value.Float, 'f', -1, 64)
		}
		digits, ok := decimal.ParseRounded([]byte(text), q.places)
		if value.Null || !ok || digits.Abs().Compare(decimal.Power(q.places)) > 0 {
			return false
		}
		q.fractions = append(q.fractions, quantileFraction{digits.Abs().Lo, digits.Sign() < 0})
	}
	for ; q.places > 0 && !slices.ContainsFunc(q.fractions, func(f quantileFraction) bool { return f.fraction%10 != 0 }); q.places-- {
		for i := range q.fractions {
			q.fractions[i].fraction /= 10
		}
	}
	if !q.isList {
		q.quantileFraction = q.fractions[0]
	}
	return true
}

// interpolate makes the quantile continuous, and reports whether its type allows that.
func (q *quantileSpec) interpolate() bool {
	switch q.Input.Kind {
	case vector.Null, vector.Double:
		q.Input, q.result = vector.Double.Type(), vector.Double.Type()
	case vector.Date, vector.Timestamp:
		q.Input, q.result = vector.Timestamp.Type(), vector.Timestamp.Type()
	case vector.Time, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS:
	case vector.BigInt:
		q.result = vector.Double.Type()
	case vector.Decimal:
		q.result = vector.Double.Type()
		if scale := int(q.Input.Scale) + q.places; q.places <= quantileExactPlaces && scale < decimal.MaxDigits {
			q.result = vector.DecimalType(scale)
		}
	default:
		return false
	}
	q.Continuous = true
	return true
}

func (q *quantileSpec) bound() functions.BoundAggregate {
	return functions.BoundAggregate{
		Params: []vector.Type{q.Input}, Result: q.result, Compares: true,
		New: func() functions.Accumulator { return newQuantile(q) },
	}
}

func (q *quantileSpec) unit() uint64 { return uint64(decimal.SmallPowers[q.places]) }

// Place returns where the quantile lies among n sorted values: at an index,
// and part of the way, in the fraction's units, to the next.
func (q *quantileSpec) Place(n int) (index int, part uint64) {
	share := func(count int, fraction uint64) (int, uint64) {
		high, low := bits.Mul64(uint64(count), fraction)
		quotient, remainder := bits.Div64(high, low, q.unit())
		return int(quotient), remainder
	}
	switch {
	case q.Continuous && q.fromLargest:
		return share(n-1, q.unit()-q.fraction)
	case q.Continuous:
		return share(n-1, q.fraction)
	}
	index, part = share(n, q.fraction)
	if part == 0 {
		index = max(index-1, 0)
	}
	if q.fromLargest {
		index = n - 1 - index
	}
	return index, 0
}

// Places appends the indexes, among n sorted values, that the quantiles lie at or between. Their number does not depend on n.
func (q *quantileSpec) Places(dst []int, n int) []int {
	each, fractions := *q, q.fractions
	if len(fractions) == 0 {
		fractions = []quantileFraction{q.quantileFraction}
	}
	for _, each.quantileFraction = range fractions {
		index, _ := each.Place(max(n, 1))
		if dst = append(dst, index); q.Continuous {
			dst = append(dst, index+1)
		}
	}
	return dst
}

// between sets each row of out to the value that lies parts[i] of the way from lower to upper.
func (q *quantileSpec) between(out, lower, upper *vector.Vector, parts []uint64) error {
	out.Reset(q.result, len(parts))
	for i, part := range parts {
		switch {
		case lower.IsNull(i):
			out.SetNull(i)
		case q.Input.Kind == vector.Double:
			out.Floats[i] = q.betweenDoubles(lower.Floats[i], upper.Floats[i], part)
		case q.result.Kind == vector.Double:
			low, high := preciseOf(lower.Decimal(i)), preciseOf(upper.Decimal(i))
			step := high.minus(low).times(preciseOf(decimal.Int{Lo: part})).over(preciseOf(decimal.Power(q.places)))
			out.Floats[i] = low.plus(step).over(preciseOf(decimal.Power(int(q.Input.Scale)))).float()
		case q.result == q.Input:
			distance, distanceFits := upper.Decimal(i).Sub(lower.Decimal(i))
			step, fits := distance.Mul(decimal.Int{Lo: part})
			if !distanceFits || !fits {
				return errQuantileTooLong
			}
			sum, _ := lower.Decimal(i).Add(roundedQuotient(step, int64(q.unit())))
			out.SetDecimal(i, sum)
		default:
			low, lowFits := lower.Decimal(i).Mul(decimal.Int{Lo: q.unit() - part})
			high, highFits := upper.Decimal(i).Mul(decimal.Int{Lo: part})
			sum, fits := low.Add(high)
			if !lowFits || !highFits || !fits {
				return errQuantileTooLong
			}
			out.SetDecimal(i, sum)
		}
	}
	return nil
}

func (q *quantileSpec) betweenDoubles(lower, upper float64, part uint64) float64 {
	if lower == upper || part == 0 {
		return lower
	}
	share := float64(part) / float64(q.unit())
	// Weighing the two ends cannot overflow, as their difference could.
	return min(max(float64(lower*(1-share))+float64(upper*share), lower), upper)
}
