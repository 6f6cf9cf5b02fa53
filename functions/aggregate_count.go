package functions

import "github.com/mrql/mrql/vector"

var countAggregates = []Aggregate{
	{
		Doc: Doc{
			Name: "count", Signature: "count(*), count(x)",
			Help:    "The number of rows, or of those where x is not NULL.",
			Example: "count(item)", Result: "3",
		},
		Bind: func(args []Arg) (BoundAggregate, error) {
			if len(args) > 1 {
				return BoundAggregate{}, ErrArguments
			}
			bound := BoundAggregate{Result: vector.BigInt.Type(), New: func() Accumulator { return new(countAccumulator) }}
			if len(args) == 1 {
				bound.Params = []vector.Type{args[0].Type}
			}
			return bound, nil
		},
	},
	{
		Doc: Doc{
			Name: "count_if", Aliases: []string{"countif"}, Signature: "count_if(condition)",
			Help:    "The number of rows where the condition is true; NULL if it is never true or false.",
			Example: "count_if(qty > 1)", Result: "3",
		},
		Bind: func(args []Arg) (BoundAggregate, error) {
			bound, err := aggregateOver(1, vector.Boolean, func() Accumulator {
				return &exactSum{input: vector.Boolean.Type(), result: vector.BigInt.Type()}
			})(args)
			bound.Result = vector.BigInt.Type()
			return bound, err
		},
	},
}

type countAccumulator struct{ aggStates[int64] }

func (c *countAccumulator) Update(groups []uint32, args []*vector.Vector) error {
	counts := c.states
	if len(args) == 0 || !args[0].HasNulls() {
		for _, g := range groups {
			counts[g]++
		}
		return nil
	}
	nulls := args[0].Nulls[:len(groups)]
	for i, g := range groups {
		counts[g] += vector.Bit(!nulls[i])
	}
	return nil
}

func (c *countAccumulator) Merge(groups []uint32, state []*vector.Vector) error {
	counts, added := c.states, state[0].Ints[:len(groups)]
	for i, g := range groups {
		counts[g] += added[i]
	}
	return nil
}

func (c *countAccumulator) Width() int { return 1 }

func (c *countAccumulator) Export(from, to int) []*vector.Vector {
	state := c.exportAs(to-from, vector.BigInt)
	copy(state[0].Ints, c.states[from:to])
	return state
}

func (c *countAccumulator) Finish(from, to int) (*vector.Vector, error) {
	return c.Export(from, to)[0], nil
}
