package aggregate

import (
	"math"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

var extremeAggregates = []functions.Aggregate{
	{
		Doc: functions.Doc{
			Name: "min", Signature: "min(x [, n])", Help: "The smallest value, or a list of the n smallest.",
			Example: "min(item)", Result: "jam",
		},
		Bind: func(args []functions.Arg) (functions.BoundAggregate, error) { return bindExtreme(args, false) },
	},
	{
		Doc: functions.Doc{
			Name: "max", Signature: "max(x [, n])", Help: "The largest value, or a list of the n largest.",
			Example: "max(price)", Result: "4.00",
		},
		Bind: func(args []functions.Arg) (functions.BoundAggregate, error) { return bindExtreme(args, true) },
	},
	{
		Doc: functions.Doc{
			Name: "bool_and", Signature: "bool_and(condition)", Help: "Whether the condition is true in every row where it is not NULL.",
			Example: "bool_and(qty > 1)", Result: "false",
		},
		Bind: bindUniform(1, vector.Boolean, func() functions.Accumulator { return newExtreme(vector.Boolean.Type(), false) }),
	},
	{
		Doc: functions.Doc{
			Name: "bool_or", Signature: "bool_or(condition)", Help: "Whether the condition is true in any row.",
			Example: "bool_or(qty > 1)", Result: "true",
		},
		Bind: bindUniform(1, vector.Boolean, func() functions.Accumulator { return newExtreme(vector.Boolean.Type(), true) }),
	},
}

func bindExtreme(args []functions.Arg, largest bool) (functions.BoundAggregate, error) {
	if len(args) != 1 && len(args) != 2 {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	t := args[0].Type
	if len(args) == 2 {
		n, err := resultLength(args[1])
		return functions.BoundAggregate{
			Params: []vector.Type{t, args[1].Type}, Result: vector.ListType(t), Compares: true, Lists: n,
			New: func() functions.Accumulator { return newTopRows([]vector.Type{t}, largest, n) },
		}, err
	}
	return functions.BoundAggregate{
		Params: []vector.Type{t}, Result: t, Compares: true,
		New: func() functions.Accumulator { return newExtreme(t, largest) },
	}, nil
}

func newExtreme(t vector.Type, largest bool) functions.Combinable {
	general := newRowPicker([]vector.Type{t}, largest)
	if t.Kind.HasBytes() || t.Kind.IsNested() || t.Kind == vector.Interval {
		return general
	}
	e := &wordExtreme{result: t, flip: math.MaxInt64, wide: general}
	if largest {
		e.flip = 1 << 63
	}
	return e
}

// wordExtreme is MIN or MAX of values that fit 64 bits. It keeps the largest
// of value^flip, unsigned, so that one loop serves both and starts from zero.
type wordExtreme struct {
	groupStates[wordExtremeState]
	result vector.Type
	flip   uint64
	keys   []int64

	// wide takes over every group once a DECIMAL needs more than 64 bits.
	wide   *rowPicker
	isWide bool
}

type wordExtremeState struct {
	best uint64
	seen bool
}

func (e *wordExtreme) Grow(n int) {
	e.groupStates.Grow(n)
	if e.isWide {
		e.wide.Grow(n)
	}
}

func (e *wordExtreme) Clear() {
	e.groupStates.Clear()
	e.wide.Clear()
	e.isWide = false
}

func (e *wordExtreme) Update(groups []uint32, args []*vector.Vector) error {
	if args[0].IsWide() && !e.isWide {
		if err := e.widen(); err != nil {
			return err
		}
	}
	if e.isWide {
		return e.wide.Update(groups, args)
	}
	var keys []int64
	states, flip := e.states, e.flip
	if e.byGroup(groups, args, func(g uint32, rows primitive.Mask, _ int) {
		if keys == nil {
			keys = e.keysOf(args[0])
		}
		states[g] = wordExtremeState{max(states[g].best, rows.Greatest(keys, flip)), true}
	}) {
		return nil
	}
	groups, args = e.present(groups, args, 1)
	keys = e.keysOf(args[0])[:len(groups)]
	for i, g := range groups {
		state := &states[g]
		state.best, state.seen = max(state.best, uint64(keys[i])^flip), true
	}
	return nil
}

func (e *wordExtreme) keysOf(values *vector.Vector) []int64 {
	if e.result.Kind != vector.Double {
		return values.Ints
	}
	e.keys = doubleKeys(e.keys, values.Floats)
	return e.keys
}

func (e *wordExtreme) widen() error {
	groups := make([]uint32, len(e.states))
	for g := range groups {
		groups[g] = uint32(g)
	}
	state := e.Export(0, len(groups))
	e.isWide = true
	e.wide.Grow(len(groups))
	return e.wide.Merge(groups, state)
}

func (e *wordExtreme) Width() int { return 1 }

func (e *wordExtreme) Merge(groups []uint32, state []*vector.Vector) error {
	return e.Update(groups, state)
}

func (e *wordExtreme) Export(from, to int) []*vector.Vector {
	if e.isWide {
		return e.wide.Export(from, to)
	}
	e.exported = reuseVectors(e.exported, 1)
	out := e.exported[0]
	out.Reset(e.result, to-from)
	for i, group := range e.states[from:to] {
		switch key := int64(group.best ^ e.flip); {
		case !group.seen:
			out.SetNull(i)
		case e.result.Kind == vector.Double:
			out.Floats[i] = keyToDouble(key)
		default:
			out.Ints[i] = key
		}
	}
	return e.exported
}

func (e *wordExtreme) Finish(from, to int) (*vector.Vector, error) {
	return e.Export(from, to)[0], nil
}
