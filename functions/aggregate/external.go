package aggregate

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// holistic is an accumulator that keeps its rows, and has an external
// algorithm for a group that does not fit in memory.
type holistic interface {
	// finishExternal returns the result of some rows of arguments. The accumulator has one group, which is empty.
	finishExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error)
}

// KeepsRows reports whether an accumulator needs External for a group that does not fit in memory.
func KeepsRows(a functions.Accumulator) bool {
	_, keeps := unwrapped(a).(holistic)
	return keeps
}

// IgnoresNulls reports whether an accumulator is known to pass over the rows whose first argument is NULL.
func IgnoresNulls(a functions.Accumulator) bool {
	switch a := unwrapped(a).(type) {
	case *Collector:
		return !a.keepsNulls
	case holistic, *histogram, *Count:
		return true
	}
	return false
}

// External clears an accumulator and returns its result for one group,
// within the sorter's memory. It may make several passes over the rows, whose
// columns are the arguments of Update.
func External(a functions.Accumulator, sorter *spill.Sorter, rows spill.Rows) (_ *vector.Vector, err error) {
	defer interrupt.Recover(&err)
	a.Clear()
	a.Grow(1)
	SetLimits(a, interrupt.NewMeter(sorter.Context), vector.ValueLimit(sorter.Context))
	if keyed, ok := a.(*keyedOrder); ok {
		a, rows = keyed.Accumulator, withColumns(rows, keyed.joined)
	}
	var group SingleGroup
	if external, ok := a.(holistic); ok {
		var kept nullFilter
		return external.finishExternal(sorter, func(emit func(*vector.Batch) error) error {
			return rows(func(b *vector.Batch) error {
				present, columns := kept.present(group.Of(b), b.Columns, int(vector.Bit(IgnoresNulls(a))))
				if len(present) == 0 {
					return nil
				}
				return emit(&vector.Batch{Columns: columns, Len: len(present)})
			})
		})
	}
	if err := rows(func(b *vector.Batch) error { return a.Update(group.Of(b), b.Columns) }); err != nil {
		return nil, err
	}
	return a.Finish(0, 1)
}

// SingleGroup puts every row in group 0.
type SingleGroup []uint32

// Of returns the group of each row of a batch.
func (g *SingleGroup) Of(b *vector.Batch) []uint32 {
	if len(*g) < b.Len {
		*g = make([]uint32, b.Len)
	}
	return (*g)[:b.Len]
}

// withColumns returns rows with the columns that choose makes of theirs.
func withColumns(rows spill.Rows, choose func(columns []*vector.Vector) []*vector.Vector) spill.Rows {
	return func(emit func(*vector.Batch) error) error {
		return rows(func(b *vector.Batch) error { return emit(&vector.Batch{Columns: choose(b.Columns), Len: b.Len}) })
	}
}

// IntegerColumn wraps values as a BIGINT vector.
func IntegerColumn(values []int64) *vector.Vector {
	return &vector.Vector{Type: vector.BigInt.Type(), Ints: values}
}
