package operators

import (
	"fmt"
	"strings"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/vector"
)

// LongSumReducer adds up integers by key, as combiner and reducer. Each of Sums
// is a count or a sum. Unlike Hadoop's, a total is exact and never wraps.
type LongSumReducer struct {
	Grouping
	Sums []Aggregate
}

// IsLongSum reports whether a LongSumReducer can work out an aggregate.
func IsLongSum(a Aggregate) bool {
	return a.Step == WholeAggregate && (a.Function == "count" || a.Function == "sum" && a.Args[0].Type.IsInteger())
}

func (r LongSumReducer) String() string { return "LongSumReducer" + r.describe(r.Sums) }

// OpenCombiner implements Combiner.
func (r LongSumReducer) OpenCombiner(ctx *Context, emit Emit) Emit {
	return r.open(ctx, emit).combiner(false)
}

// OpenReducer implements Reducer.
func (r LongSumReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	g := r.open(ctx, emit)
	return func(sides ...Rows) error { return g.reduce(r.Grouping, sides[0]) }
}

// open returns a table with a counter or an integer total for each of Sums.
func (r LongSumReducer) open(ctx *Context, emit Emit) *groups {
	totals := make([]accumulation, len(r.Sums))
	for i, sum := range r.Sums {
		if sum.Function == "count" {
			totals[i] = newAccumulation(ctx, sum, new(aggregate.Count))
		} else {
			totals[i] = newAccumulation(ctx, sum, aggregate.NewIntegerSum(sum.Args[0].Type))
		}
	}
	return newGroups(ctx, len(r.Keys), totals, emit)
}

// IntSumReducer is a LongSumReducer whose totals are BIGINTs that fit 32 bits.
// A larger total is an error, where Hadoop's would wrap.
type IntSumReducer LongSumReducer

func (r IntSumReducer) String() string { return "IntSumReducer" + r.describe(r.Sums) }

// OpenCombiner implements Combiner.
func (r IntSumReducer) OpenCombiner(ctx *Context, emit Emit) Emit {
	return LongSumReducer(r).OpenCombiner(ctx, emit)
}

// OpenReducer implements Reducer.
func (r IntSumReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	return LongSumReducer(r).OpenReducer(ctx, func(b *vector.Batch) error {
		for i := len(r.Keys); i < len(b.Columns); i++ {
			totals := b.Columns[i]
			for row := range b.Len {
				if total, small := totals.Decimal(row).Small(); !small || total != int64(int32(total)) {
					return fmt.Errorf("the sum %s for %s does not fit 32 bits: use LongSumReducer",
						totals.Value(row), describeKey(b.Columns[:len(r.Keys)], row))
				}
			}
			b.Columns[i] = &vector.Vector{Type: vector.BigInt.Type(), Ints: totals.Ints, Nulls: totals.Nulls}
		}
		return emit(b)
	})
}

func describeKey(columns []*vector.Vector, row int) string {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = column.Value(row).String()
	}
	return strings.Join(values, ", ")
}
