package aggregate

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

var frequencyAggregates = []functions.Aggregate{{
	Doc: functions.Doc{
		Name: "histogram", Signature: "histogram(x [, bounds])",
		Help: "A map from each value to its count, in the order of the values. With a constant list of numbers, it counts " +
			"the values up to each and above the one before; greater values have the type's largest as their key.",
		Example: "histogram(item)", Result: `{"jam":1,"tea":2}`,
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) == 2 {
			return bindBins(args)
		}
		if len(args) != 1 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		t := args[0].Type
		result := vector.MapType(t, vector.BigInt.Type())
		return functions.BoundAggregate{
			Params: []vector.Type{t}, Result: result, Lists: functions.EveryValue,
			New: func() functions.Accumulator { return &histogram{frequencies: newFrequencies(t, result)} },
		}, nil
	},
}, {
	Doc: functions.Doc{
		Name: "approx_top_k", Signature: "approx_top_k(x, k)",
		Help:    "A list of the k most frequent values, the most frequent first; in a tie, the smallest. It is no estimate.",
		Example: "approx_top_k(item, 2)", Result: `["tea","jam"]`,
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != 2 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		t, result := args[0].Type, vector.ListType(args[0].Type)
		k, err := resultLength(args[1])
		return functions.BoundAggregate{
			Params: []vector.Type{t, args[1].Type}, Result: result, Lists: k,
			New: func() functions.Accumulator { return &MostFrequent{newFrequencies(t, result), k} },
		}, err
	},
}}

// frequencies counts each group's distinct values, which it knows by their numbers in index.
type frequencies struct {
	groupStates[uint32] // the number of the group's latest value plus one, or 0
	result              vector.Type
	index               valueIndex
	counts              []int64
	earlier             []uint32 // for each value, the same for the one before it in its group
	numbers             []uint32
	listed              []int32
	spans               []vector.Span
}

func newFrequencies(value, result vector.Type) *frequencies {
	a := &frequencies{result: result}
	a.index.values.Reset(value, 0)
	return a
}

func (a *frequencies) Clear() {
	a.states, a.counts, a.earlier = a.states[:0], a.counts[:0], a.earlier[:0]
	a.index.Clear()
}

func (a *frequencies) Update(groups []uint32, args []*vector.Vector) (err error) {
	defer interrupt.Recover(&err)
	groups, args = a.present(groups, args[:1], 1)
	for _, number := range a.number(groups, args[0]) {
		a.counts[number]++
	}
	return nil
}

// number returns the number of each row, and adds the values that are new.
func (a *frequencies) number(groups []uint32, values *vector.Vector) []uint32 {
	a.numbers = a.index.Number(a.numbers, groups, values, a.meter)
	for _, g := range a.index.groups[len(a.counts):] {
		a.counts, a.earlier = append(a.counts, 0), append(a.earlier, a.states[g])
		a.states[g] = uint32(len(a.counts))
	}
	if known := &a.index.values; PrintsSeveralWays(values.Type) {
		for i, number := range a.numbers {
			if compareFully(values, i, &known.Vector, int(number)) < 0 {
				known.replace(int(number), values, i)
			}
		}
	}
	return a.numbers
}

// list sets listed to the values of some groups, as choose leaves each group's, and resets out to as many lists.
func (a *frequencies) list(from, to int, choose func(numbers []int32) (kept int)) {
	a.listed, a.spans = a.listed[:0], a.spans[:0]
	for _, next := range a.states[from:to] {
		start := len(a.listed)
		for ; next != 0; next = a.earlier[next-1] {
			a.listed = append(a.listed, int32(next-1))
		}
		a.listed = a.listed[:start+choose(a.listed[start:])]
		a.spans = append(a.spans, spanOf(start, len(a.listed)))
	}
	resetLists(&a.out, a.result, a.spans)
}

func (a *frequencies) byValue(x, y int32) int {
	a.meter.Spend(1)
	return a.index.values.Compare(int(x), &a.index.values.Vector, int(y))
}

// histogram's state is its result, in any order.
type histogram struct {
	*frequencies
	owners   []uint32
	keys     vector.Vector
	sizes    []int // of each group's result, as far as it has been measured
	measured int   // values
}

func (a *histogram) Clear() {
	a.frequencies.Clear()
	a.sizes, a.measured = a.sizes[:0], 0
}

func (a *histogram) Update(groups []uint32, args []*vector.Vector) error {
	return cmp.Or(a.frequencies.Update(groups, args), a.checkSizes())
}

// checkSizes refuses a result as soon as it has grown too large.
func (a *histogram) checkSizes() error {
	if a.statesSize() <= a.out.Limit() {
		return nil
	}
	const countBytes = 8
	for a.sizes = vector.Extend(a.sizes, len(a.states)); a.measured < a.index.Len(); a.measured++ {
		size := &a.sizes[a.index.groups[a.measured]]
		if *size += a.index.values.RangeSize(a.measured, a.measured+1) + countBytes; *size > a.out.Limit() {
			return vector.ErrValueTooLarge
		}
	}
	return nil
}

func (a *histogram) Width() int { return 1 }

func (a *histogram) Merge(groups []uint32, state []*vector.Vector) (err error) {
	defer interrupt.Recover(&err)
	entries := state[0].Elements()
	a.owners, a.listed = elementOwners(a.owners, groups, state[0]), state[0].ElementRows(a.listed)
	a.keys.Gather(entries.Children[0], a.listed)
	for i, number := range a.number(a.owners, &a.keys) {
		a.counts[number] += entries.Children[1].Ints[a.listed[i]]
	}
	return a.checkSizes()
}

func (a *histogram) Export(from, to int) []*vector.Vector {
	a.list(from, to, func(numbers []int32) int { return len(numbers) })
	return []*vector.Vector{a.withEntries()}
}

func (a *histogram) Finish(from, to int) (*vector.Vector, error) {
	a.list(from, to, func(numbers []int32) int {
		slices.SortFunc(numbers, a.byValue)
		return len(numbers)
	})
	return a.withEntries(), nil
}

func (a *histogram) withEntries() *vector.Vector {
	entries := a.out.Elements()
	entries.Structs = len(a.listed)
	entries.Children[0].Gather(&a.index.values.Vector, a.listed)
	entries.Children[1].Gather(IntegerColumn(a.counts), a.listed)
	return &a.out
}

// MostFrequent is the accumulator of approx_top_k.
type MostFrequent struct {
	*frequencies
	K int
}

// Finish implements functions.Accumulator.
func (a *MostFrequent) Finish(from, to int) (*vector.Vector, error) {
	a.list(from, to, func(numbers []int32) int {
		slices.SortFunc(numbers, func(x, y int32) int {
			if a.meter.Spend(1); a.counts[x] != a.counts[y] {
				return cmp.Compare(a.counts[y], a.counts[x])
			}
			return a.byValue(x, y)
		})
		return min(len(numbers), a.K)
	})
	for _, span := range a.spans {
		if a.index.values.RowsSize(a.listed[span.Start:span.End]) > a.out.Limit() {
			return nil, vector.ErrValueTooLarge
		}
	}
	a.out.Elements().Gather(&a.index.values.Vector, a.listed)
	return &a.out, nil
}

// finishExternal counts the values in their order, so that those which have fallen behind can be forgotten.
func (a *MostFrequent) finishExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error) {
	var group SingleGroup
	var kept vector.Batch
	err := sorter.SortRows(rows, []rowsort.Key{{}}, func(b *vector.Batch) error {
		if a.index.Len() > 2*a.K || a.index.values.Size() > 3*a.out.Limit()/2 {
			if _, err := a.Finish(0, 1); err != nil {
				return err
			}
			if last := int32(a.index.Len() - 1); !slices.Contains(a.listed, last) {
				a.listed = append(a.listed, last) // this batch may have more of it
			}
			slices.Sort(a.listed)
			kept.Clear()
			kept.Append(&vector.Batch{Columns: []*vector.Vector{&a.index.values.Vector, IntegerColumn(a.counts)}}, a.listed)
			a.Clear()
			a.Grow(1)
			a.number(group.Of(&kept), kept.Columns[0])
			copy(a.counts, kept.Columns[1].Ints)
		}
		return a.Update(group.Of(b), b.Columns)
	})
	if err != nil {
		return nil, err
	}
	return a.Finish(0, 1)
}
