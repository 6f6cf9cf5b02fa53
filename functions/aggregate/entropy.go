package aggregate

import (
	"math"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

var entropyAggregates = []functions.Aggregate{{
	Doc: functions.Doc{
		Name: "entropy", Signature: "entropy(x)", Help: "Shannon's entropy of the values' frequencies, in bits; 0 without a value.",
		Example: "entropy(qty)", Result: "1.5",
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != 1 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		t, result := args[0].Type, vector.Double.Type()
		return functions.BoundAggregate{
			Params: []vector.Type{t}, Result: result, New: func() functions.Accumulator { return &Entropy{newFrequencies(t, result)} },
		}, nil
	},
}}

// EntropySum adds up n·log2(n) over the counts of some values. It does so in fixed point, and so in any order.
type EntropySum struct {
	terms decimal.Int
	rows  int64
}

// entropyPoint is the number of binary places, which hold every digit of a term.
const entropyPoint = 52

func entropyTerm(count int64) decimal.Int {
	if count < 2 {
		return decimal.Int{}
	}
	whole, fraction := math.Modf(float64(count) * math.Log2(float64(count)))
	return decimal.Int{Hi: int64(whole) >> (64 - entropyPoint), Lo: uint64(whole)<<entropyPoint | uint64(fraction*(1<<entropyPoint))}
}

// Replace changes the count of one value.
func (s *EntropySum) Replace(old, count int64) {
	change, _ := entropyTerm(count).Sub(entropyTerm(old))
	s.terms, _ = s.terms.Add(change)
	s.rows += count - old
}

// Bits returns the entropy.
func (s *EntropySum) Bits() float64 {
	total, _ := entropyTerm(s.rows).Sub(s.terms)
	return preciseOf(total).float() / (1 << entropyPoint) / float64(max(s.rows, 1))
}

// Entropy is the accumulator of entropy.
type Entropy struct{ *frequencies }

// Finish implements functions.Accumulator.
func (a *Entropy) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(a.result, to-from)
	for i, next := range a.states[from:to] {
		var sum EntropySum
		for ; next != 0; next = a.earlier[next-1] {
			a.meter.Spend(1)
			sum.Replace(0, a.counts[next-1])
		}
		a.out.Floats[i] = sum.Bits()
	}
	return &a.out, nil
}

// finishExternal counts the values in their order, and so one at a time.
func (a *Entropy) finishExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error) {
	var sum EntropySum
	var count int64
	var previous vector.Batch
	keys := []rowsort.Key{{}}
	err := sorter.SortRows(rows, keys, func(b *vector.Batch) error {
		for row, before, place := 0, &previous, 0; row < b.Len; row, before, place = row+1, b, row {
			if count > 0 && rowsort.Compare(keys, before, place, b, row) != 0 {
				sum.Replace(0, count)
				count = 0
			}
			count++
		}
		previous.Clear()
		previous.Append(b.Slice(b.Len-1, b.Len), nil)
		return nil
	})
	sum.Replace(0, count)
	return vector.Value{Type: a.result, Float: sum.Bits()}.Repeat(1), err
}
