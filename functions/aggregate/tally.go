package aggregate

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// Tallied returns an accumulator with the results of one that only counts values, or nil for any other. Its Update
// takes each value of a group once, in three columns: the count, an integer of which the least wins a tie, and the value.
func Tallied(a functions.Accumulator) functions.Accumulator {
	columns := func(index *valueIndex) []vector.Type {
		return []vector.Type{vector.BigInt.Type(), vector.BigInt.Type(), index.values.Type}
	}
	switch a := unwrapped(a).(type) {
	case *Mode:
		return newRowPicker(columns(&a.index), true)
	case *MostFrequent:
		return newTopRows(columns(&a.index), true, a.K)
	case *Entropy:
		return new(talliedEntropy)
	case *histogram:
		fresh := &histogram{frequencies: newFrequencies(a.index.values.Type, a.result)}
		return talliedHistogram{fresh, fresh}
	}
	return nil
}

type talliedHistogram struct {
	functions.Accumulator
	of *histogram
}

func (h talliedHistogram) unwrap() functions.Accumulator { return h.of }

func (h talliedHistogram) Update(groups []uint32, args []*vector.Vector) error {
	for i, number := range h.of.number(groups, args[2]) {
		h.of.counts[number] += args[0].Ints[i]
	}
	return h.of.checkSizes()
}

type talliedEntropy struct{ groupStates[EntropySum] }

func (a *talliedEntropy) Update(groups []uint32, args []*vector.Vector) error {
	for i, g := range groups {
		a.states[g].Replace(0, args[0].Ints[i])
	}
	return nil
}

func (a *talliedEntropy) Width() int { return 3 }

func (a *talliedEntropy) Export(from, to int) []*vector.Vector {
	state := a.exportAs(to-from, vector.BigInt, vector.BigInt, vector.BigInt)
	for i, sum := range a.states[from:to] {
		state[0].Ints[i], state[1].Ints[i], state[2].Ints[i] = sum.terms.Hi, int64(sum.terms.Lo), sum.rows
	}
	return state
}

func (a *talliedEntropy) Merge(groups []uint32, state []*vector.Vector) error {
	for i, g := range groups {
		sum := &a.states[g]
		sum.terms, _ = sum.terms.Add(decimal.Int{Hi: state[0].Ints[i], Lo: uint64(state[1].Ints[i])})
		sum.rows += state[2].Ints[i]
	}
	return nil
}

func (a *talliedEntropy) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(vector.Double.Type(), to-from)
	for i := range a.out.Floats {
		a.out.Floats[i] = a.states[from+i].Bits()
	}
	return &a.out, nil
}
