package aggregate

import (
	"errors"
	"math"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// bindBins binds histogram(x, bounds).
func bindBins(args []functions.Arg) (functions.BoundAggregate, error) {
	if args[1].Type.Kind != vector.List || !args[0].Type.Kind.IsNumber() || !args[1].Type.Element().Kind.IsNumber() {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	beyond := vector.Value{Type: vector.Double.Type(), Float: math.Inf(1)}
	if args[0].Type.Kind == vector.BigInt && args[1].Type.Element().Kind == vector.BigInt {
		beyond = vector.IntValue(math.MaxInt64)
	}
	t := beyond.Type
	list, err := functions.CastArg(args[1], vector.ListType(t))
	if err != nil || list.Constant == nil || list.Constant.Null || slices.ContainsFunc(list.Constant.Children(), func(v vector.Value) bool { return v.Null }) {
		return functions.BoundAggregate{}, errors.New("the bounds of histogram must be a constant list without NULLs")
	}
	bounds := slices.Clone(binKeys(nil, list.Constant.Repeat(1).Elements()))
	slices.Sort(bounds)
	bounds = slices.Compact(bounds)
	listed := len(bounds)
	if last := binKeys(nil, beyond.Repeat(1))[0]; listed == 0 || bounds[listed-1] < last {
		bounds = append(bounds, last)
	}
	result := vector.MapType(t, vector.BigInt.Type())
	return functions.BoundAggregate{
		Params: []vector.Type{t, list.Type}, Result: result, Lists: len(bounds),
		New: func() functions.Accumulator { return &bins{result: result, bounds: bounds, listed: listed} },
	}, nil
}

// binKeys returns integers that sort as some numbers do, in scratch unless they are the numbers themselves.
func binKeys(scratch []int64, values *vector.Vector) []int64 {
	if values.Type.Kind != vector.Double {
		return values.Ints
	}
	scratch = vector.Resize(scratch, len(values.Floats))
	for i, x := range values.Floats {
		scratch[i] = doubleKey(x + 0) // adding 0 turns -0 into 0
	}
	return scratch
}

// bins counts the values up to each bound. Its state is a list of those counts.
type bins struct {
	groupStates[int64] // one for each bound, group after group
	result             vector.Type
	bounds             []int64 // as keys; the last takes all greater values too
	listed             int     // the bounds that the query gave, which show even without a value
	keys               []int64
}

func (a *bins) Grow(n int) { a.groupStates.Grow(n * len(a.bounds)) }

func (a *bins) countsOf(g int) []int64 { return a.states[g*len(a.bounds):][:len(a.bounds)] }

func (a *bins) Update(groups []uint32, args []*vector.Vector) error {
	groups, args = a.present(groups, args[:1], 1)
	a.keys = vector.Resize(a.keys, len(groups))
	for i, key := range binKeys(a.keys, args[0]) {
		bin, _ := slices.BinarySearch(a.bounds[:len(a.bounds)-1], key)
		a.countsOf(int(groups[i]))[bin]++
	}
	return nil
}

func (a *bins) Width() int { return 1 }

func (a *bins) Merge(groups []uint32, state []*vector.Vector) error {
	for i, g := range groups {
		counts, added := a.countsOf(int(g)), state[0].Elements().Ints[state[0].Spans[i].Start:]
		for bin := range counts {
			counts[bin] += added[bin]
		}
	}
	return nil
}

func (a *bins) Export(from, to int) []*vector.Vector {
	a.exported = reuseVectors(a.exported, 1)
	lists, size := a.exported[0], len(a.bounds)
	lists.Reset(vector.ListType(vector.BigInt.Type()), to-from)
	for i := range lists.Spans {
		lists.Spans[i] = spanOf(i*size, (i+1)*size)
	}
	lists.Elements().Append(IntegerColumn(a.states[from*size:to*size]), nil)
	return a.exported
}

func (a *bins) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(a.result, to-from)
	entries := a.out.Elements()
	for i := range to - from {
		counts, start := a.countsOf(from+i), entries.Len()
		if slices.Max(counts) == 0 {
			a.out.SetNull(i)
			continue
		}
		if counts[len(counts)-1] == 0 {
			counts = counts[:a.listed]
		}
		entries.Lengthen(start+len(counts), false)
		a.out.Spans[i] = spanOf(start, entries.Len())
		copy(entries.Children[1].Ints[start:], counts)
		for bin, key := range a.bounds[:len(counts)] {
			if keys := entries.Children[0]; keys.Type.Kind == vector.Double {
				keys.Floats[start+bin] = keyToDouble(key)
			} else {
				keys.Ints[start+bin] = key
			}
		}
	}
	return &a.out, nil
}
