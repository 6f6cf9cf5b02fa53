package aggregate

import (
	"math/bits"
	"slices"

	"github.com/mrql/mrql/vector"
)

// Quantile keeps every value, and finds each group's quantile by
// selection among integer keys that sort as the values do.
type Quantile struct {
	rowLog
	quantileSpec
	values             vector.Vector
	keys               []int64
	arranged           []int64 // the keys by group: in buffer, or where they are if there is one group
	buffer, deviations []int64
	byRank             []int32 // the row of each key, where keys are ranks

	// What has been chosen for each row of the result.
	lowers, uppers []int64
	parts          []uint64
	empty          []int32
	lower, upper   vector.Vector
	picked         []int32

	// Where the result is a list: the quantiles for one fraction after another, and the lists.
	byFraction, elements, lists vector.Vector
	interleaved                 []int32
}

func newQuantile(q *quantileSpec) *Quantile {
	return &Quantile{quantileSpec: *q, values: vector.Vector{Type: q.Input}}
}

// Clear implements functions.Accumulator.
func (a *Quantile) Clear() {
	a.clear()
	a.values.Reset(a.Input, 0)
}

func (a *Quantile) reserve(rows int) {
	a.owners = vector.Reserve(a.owners, rows)
	a.values.Grow(rows, 0)
}

// Update implements functions.Accumulator.
func (a *Quantile) Update(groups []uint32, args []*vector.Vector) error {
	groups, args = a.present(groups, args[:1], 1)
	a.log(groups)
	values := *args[0]
	values.Nulls = nil
	a.values.Append(&values, nil)
	return nil
}

func quantileKeysAreRanks(values *vector.Vector) bool {
	return values.IsWide() || values.Type.Kind.HasBytes() || values.Type.Kind.IsNested()
}

// KeysOf returns a key for each value: itself if it fits 64 bits, or else its rank.
func (a *Quantile) KeysOf(values *vector.Vector) []int64 {
	switch {
	case values.Type.Kind == vector.Double:
		a.keys = doubleKeys(a.keys, values.Floats)
		return a.keys
	case !quantileKeysAreRanks(values):
		return values.Ints
	}
	a.byRank = a.sorter.Sort(&vector.Batch{Columns: FullOrder(values), Len: values.Len()}, FullOrderKeys(values.Type, 0))
	a.keys = vector.Resize(a.keys, values.Len())
	for rank, row := range a.byRank {
		a.keys[row] = int64(rank)
	}
	return a.keys
}

// Finish implements functions.Accumulator.
func (a *Quantile) Finish(from, to int) (*vector.Vector, error) {
	if !a.isArranged() {
		a.arrange()
	}
	return a.EachFraction(func() (*vector.Vector, error) {
		a.StartChoosing(to - from)
		for g := from; g < to; g++ {
			a.ChooseAmong(g-from, a.arranged[a.starts[g]:a.starts[g+1]])
		}
		return a.Chosen(&a.values)
	})
}

func (a *Quantile) arrange() {
	if a.arranged = a.KeysOf(&a.values); a.size == 1 {
		a.starts = append(a.starts, 0, len(a.arranged))
		return
	}
	a.buffer = arrangeByGroup(&a.rowLog, a.buffer, a.arranged)
	a.arranged = a.buffer
}

// EachFraction returns the aggregate's results, given a function that finds the quantiles for the current fraction.
func (a *Quantile) EachFraction(find func() (*vector.Vector, error)) (*vector.Vector, error) {
	if !a.isList {
		return find()
	}
	a.byFraction.Reset(a.result, 0)
	passes := max(len(a.fractions), 1) // without fractions, one pass still tells which lists are NULL
	for pass := range passes {
		if pass < len(a.fractions) {
			a.quantileFraction = a.fractions[pass]
		}
		found, err := find()
		if err != nil {
			return nil, err
		}
		a.byFraction.Append(found, nil)
	}
	rows := a.byFraction.Len() / passes
	a.lists.Reset(vector.ListType(a.result), rows)
	a.interleaved = a.interleaved[:0]
	for row := range rows {
		start := len(a.interleaved)
		for pass := range a.fractions {
			a.interleaved = append(a.interleaved, int32(pass*rows+row))
		}
		if a.lists.Spans[row] = spanOf(start, len(a.interleaved)); a.byFraction.IsNull(row) {
			a.lists.SetNull(row)
		}
	}
	a.elements.Gather(&a.byFraction, a.interleaved)
	a.lists.BorrowChildren(&a.elements)
	return &a.lists, nil
}

// StartChoosing begins a result of n rows.
func (a *Quantile) StartChoosing(n int) {
	a.lowers, a.uppers = vector.Extend(a.lowers[:0], n), vector.Extend(a.uppers[:0], n)
	a.parts, a.empty = vector.Extend(a.parts[:0], n), a.empty[:0]
}

// ChooseSorted chooses for row i of the result, among some keys of which nth gives each in order.
// For a Deviation, those are first the values, and then their distances.
func (a *Quantile) ChooseSorted(i, count int, nth func(int) int64) {
	if count == 0 {
		a.empty = append(a.empty, int32(i))
		return
	}
	index, part := a.Place(count)
	key := nth(index)
	if a.choose(i, key, key, part); part != 0 {
		a.uppers[i] = nth(index + 1)
	}
}

// choose makes row i of the result lie part of the way from one key to another.
func (a *Quantile) choose(i int, lower, upper int64, part uint64) {
	a.lowers[i], a.uppers[i], a.parts[i] = lower, upper, part
}

// ChooseAmong chooses for row i of the result, and reorders keys.
func (a *Quantile) ChooseAmong(i int, keys []int64) {
	if a.sorter.Meter.Spend(len(keys)); len(keys) == 0 {
		a.empty = append(a.empty, int32(i))
		return
	}
	if a.selectAmong(i, keys); a.Deviation {
		a.selectAmong(i, a.distances(keys, a.Middle(i)))
	}
}

func (a *Quantile) selectAmong(i int, keys []int64) {
	index, part := a.Place(len(keys))
	selectNthKey(keys, index)
	a.choose(i, keys[index], keys[index], part)
	if part != 0 {
		a.uppers[i] = slices.Min(keys[index+1:])
	}
}

// Chosen returns the results, from the values that KeysOf last saw.
func (a *Quantile) Chosen(values *vector.Vector) (*vector.Vector, error) {
	a.decode(&a.lower, a.lowers, values)
	if !a.Continuous {
		return &a.lower, nil
	}
	a.decode(&a.upper, a.uppers, values)
	if err := a.between(&a.out, &a.lower, &a.upper, a.parts); err != nil || !a.Deviation || a.Input.Kind == vector.Double {
		return &a.out, err
	}
	return a.asIntervals(&a.out), nil
}

func (a *Quantile) decode(out *vector.Vector, keys []int64, values *vector.Vector) {
	out.Reset(a.Input, len(keys))
	switch {
	case values.Len() == 0:
	case quantileKeysAreRanks(values):
		a.picked = vector.Resize(a.picked, len(keys))
		for i, rank := range keys {
			a.picked[i] = a.byRank[rank]
		}
		out.Gather(values, a.picked)
	case a.Input.Kind == vector.Double:
		for i, key := range keys {
			out.Floats[i] = keyToDouble(key)
		}
	default:
		copy(out.Ints, keys)
	}
	for _, i := range a.empty {
		out.SetNull(int(i))
	}
}

// selectNthKey reorders keys so that none before index n is larger than
// keys[n], and none after it smaller.
func selectNthKey(keys []int64, n int) {
	const fewKeys = 12
	// Sorting takes over if the pivots keep being poor.
	for rounds := 2 * bits.Len(uint(len(keys))); len(keys) > fewKeys && rounds > 0; rounds-- {
		a, b, c := keys[len(keys)/4], keys[len(keys)/2], keys[len(keys)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partitionKeys(keys, pivot, 0)
		if below == 0 {
			// Nothing is smaller, so split off the pivot's equals instead.
			if below = partitionKeys(keys, pivot, 1); n < below {
				return
			}
		}
		if n < below {
			keys = keys[:below]
		} else {
			keys, n = keys[below:], n-below
		}
	}
	slices.Sort(keys)
}

// partitionKeys moves the keys below pivot to the front, those equal to it too
// if orEqual is 1, and returns their number. It has no branch to mispredict.
func partitionKeys(keys []int64, pivot int64, orEqual uint64) int {
	const sign = 1 << 63
	below, limit := 0, uint64(pivot)^sign
	for i, key := range keys {
		keys[i], keys[below] = keys[below], key
		_, borrow := bits.Sub64(uint64(key)^sign, limit, orEqual)
		below += int(borrow)
	}
	return below
}
