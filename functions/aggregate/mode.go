package aggregate

import (
	"bytes"
	"errors"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

var modeAggregates = []functions.Aggregate{{
	Doc: functions.Doc{
		Name: "mode", Signature: "mode(x)", Help: "The most frequent value; in a tie, the one that comes first.",
		Example: "mode(item)", Result: "tea",
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != 1 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		t := args[0].Type
		return functions.BoundAggregate{
			Params: []vector.Type{t}, Result: t, Ordered: true,
			New: func() functions.Accumulator {
				a := new(Mode)
				a.index.values.Type, a.firsts.Type = t, vector.Varchar.Type()
				a.Clear()
				return a
			},
		}, nil
	},
}}

// Mode counts each group's distinct values. A row raises only its own
// value's count, so one comparison keeps track of the group's leader, the most frequent value.
type Mode struct {
	groupStates[uint32] // the leader's number in index plus one, or 0
	index               valueIndex
	counts              []int64
	firsts              valueColumn // the order of each value's first row
	numbers             []uint32
	leaders             []int32
	order               vector.Vector
}

// Clear implements functions.Accumulator.
func (a *Mode) Clear() {
	a.states, a.counts = a.states[:0], a.counts[:0]
	a.index.Clear()
	a.firsts.clear()
}

// Update implements functions.Accumulator.
func (a *Mode) Update(groups []uint32, args []*vector.Vector) (err error) {
	defer interrupt.Recover(&err)
	groups, args = a.present(groups, args, 1)
	values, order := args[0], orderAsText(args[1], &a.order)
	a.numbers = a.index.Number(a.numbers, groups, values, a.meter)
	a.counts = vector.Extend(a.counts, a.index.Len())
	a.firsts.grow(a.index.Len())
	for i, g := range groups {
		number := int(a.numbers[i])
		place := bytes.Compare(order.Text(i), a.firsts.Text(number))
		if a.counts[number] == 0 || place < 0 || place == 0 && compareFully(values, i, &a.index.values.Vector, number) < 0 {
			a.firsts.replace(number, order, i)
			a.index.values.replace(number, values, i) // equal, but it may print differently
		}
		a.counts[number]++
		if leader := int(a.states[g]) - 1; leader < 0 || leader != number && a.beats(number, leader) {
			a.states[g] = uint32(number + 1)
		}
	}
	return nil
}

func (a *Mode) beats(x, y int) bool {
	if a.counts[x] != a.counts[y] {
		return a.counts[x] > a.counts[y]
	}
	if order := bytes.Compare(a.firsts.Text(x), a.firsts.Text(y)); order != 0 {
		return order < 0
	}
	return a.index.values.Compare(x, &a.index.values.Vector, y) < 0
}

// Finish implements functions.Accumulator.
func (a *Mode) Finish(from, to int) (*vector.Vector, error) {
	a.leaders = vector.Resize(a.leaders, to-from)
	for i, leader := range a.states[from:to] {
		a.leaders[i] = int32(leader) - 1
	}
	a.out.GatherOrNull(&a.index.values.Vector, a.leaders)
	return &a.out, nil
}

var errManyValues = errors.New("too many distinct values to count at once")

// finishExternal counts as usual while the distinct values fit. If they do not, it
// sorts, so that a value that has fallen behind can be forgotten.
func (a *Mode) finishExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error) {
	const bytesPerValue = 64 // besides its text and order, with room to grow
	var group SingleGroup
	err := rows(func(b *vector.Batch) error {
		if a.index.Len()*bytesPerValue+2*(a.index.values.Size()+a.firsts.Size()) > sorter.Memory {
			return errManyValues
		}
		return a.Update(group.Of(b), b.Columns)
	})
	if errors.Is(err, errManyValues) {
		a.Clear()
		a.Grow(1)
		err = sorter.SortRows(rows, []rowsort.Key{{Column: 0}}, func(b *vector.Batch) error {
			if err := a.Update(group.Of(b), b.Columns); err != nil {
				return err
			}
			return a.keepOnly(slices.Compact([]int32{int32(a.states[0] - 1), int32(a.numbers[b.Len-1])}))
		})
	}
	if err != nil {
		return nil, err
	}
	return a.Finish(0, 1)
}

// keepOnly forgets all of a lone group's values but some, of which the first is its leader.
func (a *Mode) keepOnly(numbers []int32) error {
	var kept vector.Batch
	kept.Append(&vector.Batch{Columns: []*vector.Vector{&a.index.values.Vector, &a.firsts.Vector, IntegerColumn(a.counts)}}, numbers)
	a.Clear()
	a.Grow(1)
	err := a.Update(make([]uint32, len(numbers)), kept.Columns[:2])
	copy(a.counts, kept.Columns[2].Ints)
	a.states[0] = 1
	return err
}
