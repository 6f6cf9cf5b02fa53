package aggregate

import (
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

var pickAggregates = []functions.Aggregate{
	{
		Doc: functions.Doc{
			Name: "arg_min", Aliases: []string{"min_by", "argmin"}, Signature: "arg_min(x, key [, n])",
			Help:    "The x of the row with the smallest key, the first such row in a tie; or a list from the n best rows. Rows where either is NULL are ignored.",
			Example: "arg_min(item, price)", Result: "tea",
		},
		Bind: orderedPick{byKey: true}.bind,
	},
	{
		Doc: functions.Doc{
			Name: "arg_max", Aliases: []string{"max_by", "argmax"}, Signature: "arg_max(x, key [, n])",
			Help:    "The x of the row with the largest key, the first such row in a tie; or a list from the n best rows. Rows where either is NULL are ignored.",
			Example: "arg_max(item, price)", Result: "jam",
		},
		Bind: orderedPick{byKey: true, largest: true}.bind,
	},
	{
		Doc: functions.Doc{
			Name: "arg_min_null", Signature: "arg_min_null(x, key [, n])", Help: "Like arg_min, but x may be NULL.",
			Example: "arg_min_null(item, price)", Result: "NULL",
		},
		Bind: orderedPick{byKey: true, keepsNulls: true}.bind,
	},
	{
		Doc: functions.Doc{
			Name: "arg_max_null", Signature: "arg_max_null(x, key [, n])", Help: "Like arg_max, but x may be NULL.",
			Example: "arg_max_null(item, qty)", Result: "NULL",
		},
		Bind: orderedPick{byKey: true, largest: true, keepsNulls: true}.bind,
	},
	{
		Doc: functions.Doc{
			Name: "any_value", Signature: "any_value(x [ORDER BY ...])", Help: "The first value that is not NULL.",
			Example: "any_value(item)", Result: "tea",
		},
		Bind: orderedPick{}.bind,
	},
	{
		Doc: functions.Doc{
			Name: "first", Aliases: []string{"arbitrary"}, Signature: "first(x [ORDER BY ...])", Help: "The first row's value, NULL or not.",
			Example: "first(region)", Result: "north",
		},
		Bind: orderedPick{keepsNulls: true}.bind,
	},
	{
		Doc: functions.Doc{
			Name: "last", Signature: "last(x [ORDER BY ...])", Help: "The last row's value, NULL or not.",
			Example: "last(item)", Result: "NULL",
		},
		Bind: orderedPick{keepsNulls: true, largest: true}.bind,
	},
}

// orderedPick describes an aggregate that returns its first argument from one row.
type orderedPick struct {
	byKey      bool // a second argument chooses the row, and the order only breaks ties
	largest    bool
	keepsNulls bool
}

func (pick orderedPick) bind(args []functions.Arg) (functions.BoundAggregate, error) {
	several := pick.byKey && len(args) == 3
	if len(args) != 1+int(vector.Bit(pick.byKey)) && !several {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	params := []vector.Type{args[0].Type}
	if pick.byKey {
		params = append(params, args[1].Type)
	}
	bound := functions.BoundAggregate{
		Params: params, Result: args[0].Type, Ordered: true, Compares: pick.byKey,
		New: func() functions.Accumulator { return pick.open(params, 0) },
	}
	if !several {
		return bound, nil
	}
	n, err := resultLength(args[2])
	bound.Params, bound.Result, bound.Lists = append(slices.Clip(params), args[2].Type), vector.ListType(args[0].Type), n
	bound.New = func() functions.Accumulator { return pick.open(params, n) }
	return bound, err
}

// orderedPicker hands a rowPicker or topRows the key if there is one, the order and the value.
type orderedPicker struct {
	orderedPick
	functions.Combinable
	params     []vector.Type // the value and any key
	n          int           // the length of the result, or 0 if that is no list
	byPosition bool
	input      nullFilter
	order      vector.Vector
	reordered  []*vector.Vector
}

func (pick orderedPick) open(params []vector.Type, n int) *orderedPicker {
	p := &orderedPicker{orderedPick: pick, params: params, n: n}
	p.keepOrderAs(vector.Varchar.Type())
	return p
}

func (p *orderedPicker) keepOrderAs(t vector.Type) {
	p.byPosition = t.Kind == vector.BigInt
	if columns := append(slices.Clone(p.params[1:]), t, p.params[0]); p.n == 0 {
		p.Combinable = newRowPicker(columns, p.largest)
	} else {
		p.Combinable = newTopRows(columns, p.largest, p.n)
	}
}

// SetOrderType tells a new accumulator the type of its order, which it may then keep as it is.
// All that exchange states must be told.
func SetOrderType(a functions.Accumulator, t vector.Type) {
	if p, ok := a.(*orderedPicker); ok && t.Kind == vector.BigInt {
		p.keepOrderAs(t)
	}
}

func (p *orderedPicker) unwrap() functions.Accumulator { return p.Combinable }

func (p *orderedPicker) Update(groups []uint32, args []*vector.Vector) error {
	if !p.keepsNulls {
		groups, args = p.input.present(groups, args, 1)
	}
	return p.Combinable.Update(groups, p.reorder(args))
}

func (p *orderedPicker) AsStates(args []*vector.Vector) []*vector.Vector {
	if p.n > 0 || !p.keepsNulls && args[0].HasNulls() {
		return nil
	}
	return p.reorder(args)
}

func (p *orderedPicker) reorder(args []*vector.Vector) []*vector.Vector {
	order := args[len(args)-1]
	if !p.byPosition {
		order = orderAsText(order, &p.order)
	}
	p.reordered = append(append(p.reordered[:0], args[1:len(p.params)]...), order, args[0])
	return p.reordered
}
