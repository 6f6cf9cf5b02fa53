package aggregate

import (
	"math"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// bindDeviation binds mad, which is a Quantile that takes the median twice.
func bindDeviation(args []functions.Arg) (functions.BoundAggregate, error) {
	if len(args) != 1 {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	input, result := args[0].Type, vector.Interval.Type()
	switch kind := input.Kind; {
	case kind.IsNumber() || kind == vector.Null:
		input, result = vector.Double.Type(), vector.Double.Type()
	case kind.HasDate():
		input = vector.TimestampKind(kind.IsInstant(), false).Type()
	case kind != vector.Time:
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	q := quantileSpec{Input: input, result: input, quantileFraction: quantileFraction{fraction: 5}, places: 1, Continuous: true, Deviation: true}
	bound := q.bound()
	bound.Result = result
	return bound, nil
}

// Middle returns the key of the median that has been chosen for row i of the result.
func (a *Quantile) Middle(i int) int64 {
	lower, upper := a.lowers[i], a.uppers[i]
	if a.Input.Kind == vector.Double {
		return doubleKey(a.betweenDoubles(keyToDouble(lower), keyToDouble(upper), a.parts[i]))
	}
	return lower + (upper-lower+1)/2
}

// Distance returns the key of the distance between two keys.
func (a *Quantile) Distance(key, middle int64) int64 {
	if a.Input.Kind != vector.Double || key == middle {
		return max(key-middle, middle-key)
	}
	return doubleKey(math.Abs(keyToDouble(key) - keyToDouble(middle)))
}

func (a *Quantile) distances(keys []int64, middle int64) []int64 {
	a.deviations = vector.Resize(a.deviations, len(keys))
	for i, key := range keys {
		a.deviations[i] = a.Distance(key, middle)
	}
	return a.deviations
}

// distanceRows returns the distances of some rows from the median that has been chosen.
func (a *Quantile) distanceRows(rows spill.Rows) spill.Rows {
	middle, distances := a.Middle(0), new(vector.Vector)
	return withColumns(rows, func(args []*vector.Vector) []*vector.Vector {
		a.decode(distances, a.distances(a.KeysOf(args[0]), middle), args[0])
		return []*vector.Vector{distances}
	})
}

// asIntervals returns some lengths of time, held as points in time.
func (a *Quantile) asIntervals(lengths *vector.Vector) *vector.Vector {
	a.elements.Reset(vector.Interval.Type(), lengths.Len())
	for i, micros := range lengths.Ints {
		if a.elements.SetInterval(i, calendar.Interval{Days: int32(micros / calendar.Day), Micros: micros % calendar.Day}); lengths.IsNull(i) {
			a.elements.SetNull(i)
		}
	}
	return &a.elements
}
