package optimize

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// runningAggregates turns an aggregate over a join on one inequality, such as a running count, into a window. The rows of both
// sides are sorted together, so each row of the side with the group keys comes after its matches, and no pair is made.
func (o *optimizer) runningAggregates(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		if op, ok := n.Op.(logical.Aggregate); !ok || !lists.All(op.Calls, hasTwoSteps) {
			return n
		}
		top, path := inlineAboveJoin(n)
		if top == nil || len(path) > 1 {
			return n
		}
		op, join := path[0].from.Op.(logical.Aggregate), top.Op.(logical.Join)
		if join.Kind != operators.InnerJoin && join.Kind != operators.LeftJoin || slices.ContainsFunc(append(logical.Reads(op), join.Conditions...), logical.MayFail) {
			return n
		}
		for side := range 1 + vector.Bit(join.Kind == operators.InnerJoin) {
			r := &running{optimizer: o, sides: [2]*logical.Node{top.Inputs[side], top.Inputs[1-side]}, padded: join.Kind == operators.LeftJoin}
			if !r.fits(op, join) || !o.pays(matchCost*o.estimator.Rows(top)-windowCost*(o.estimator.Rows(r.sides[0])+o.estimator.Rows(r.sides[1]))) {
				continue
			}
			if rewritten := r.rewrite(op); rewritten != nil {
				o.Speculative = true
				return rewritten
			}
		}
		return n
	})
}

// windowCost is that of sorting a row and passing it through a window.
const windowCost = 60

// A running is the rewrite of one aggregate.
type running struct {
	*optimizer
	sides      [2]*logical.Node // the one with the group keys, and the one that the calls read
	padded     bool             // a row without a match counts once
	keys       []logical.Equality
	inequality operators.Inequality
	union      logical.Union
}

func (r *running) fits(op logical.Aggregate, join logical.Join) bool {
	keys, rest := logical.JoinKeys(join.Conditions, r.sides[0], r.sides[1])
	searched, rest := logical.JoinInequalities(rest, r.sides[0], r.sides[1], false)
	if len(rest) > 0 || len(searched.All()) != 1 {
		return false
	}
	r.keys, r.inequality = keys, searched.Bounds[0]
	read := r.sides[1].ColumnSet()
	ignoresPadding := func(call logical.AggregateCall) bool {
		return call.Filter == nil && lists.All(call.Args, func(arg *expr.Expr) bool {
			return read.Has(arg) || arg.Type.Kind != vector.Boolean && read.RejectsNulls(arg)
		})
	}
	return !r.inequality.OrLeftNull && !r.inequality.OrRightNull && lists.All(logical.ValuesOf(op.Keys), r.sides[0].ColumnSet().Covers) &&
		lists.All(logical.Reads(logical.Aggregate{Calls: op.Calls}), read.Covers) && (!r.padded || lists.All(op.Calls, ignoresPadding))
}

// column adds one to the union of the sides. A side without a value has NULL.
func (r *running) column(values ...*expr.Expr) *expr.Expr {
	some := cmp.Or(values...)
	column := r.NewColumn(some.String(), some.Type, some)
	r.union.Columns = append(r.union.Columns, column)
	for side, value := range values {
		r.union.Branches[side] = append(r.union.Branches[side], cmp.Or(value, logical.Null(some.Type)))
	}
	return column
}

// rewrite returns nil if the results of a group's rows could not be combined exactly.
func (r *running) rewrite(op logical.Aggregate) *logical.Node {
	r.union.Branches = make([][]*expr.Expr, 2)
	isKnown := func(e *expr.Expr) *expr.Expr { return logical.Call("not", logical.Call("is null", e)) }
	q, step := r.inequality, logical.Window{}
	mayMatch := []*expr.Expr{isKnown(q.Right)}
	for _, key := range r.keys {
		sides := key.InOneType()
		if step.Partition = append(step.Partition, r.column(sides[:]...)); !key.NullsMatch {
			mayMatch = append(mayMatch, isKnown(sides[1]))
		}
	}
	counted := r.column(nil, logical.True)
	counted.Name = "counted"
	order := []logical.SortKey{{Value: r.column(q.Left, q.Right), Descending: q.Above, NullsFirst: true}, {Value: counted, NullsFirst: q.Strict}}
	run := func(function string, arg *expr.Expr, t vector.Type) *expr.Expr {
		call := logical.WindowCall{Column: r.NewColumn(function+"("+arg.Name+")", t)}
		call.Function, call.Args, call.Frame = function, []*expr.Expr{arg}, window.Frame{End: window.FrameBound{Kind: window.CurrentRow}}
		step.Calls = append(step.Calls, call)
		return call.Column
	}
	matches := run("count", counted, vector.BigInt.Type())
	hasMatch := logical.Call(">", matches, logical.Integer(0))

	last, results := logical.Aggregate{EmptyGroups: op.EmptyGroups}, []logical.Definition(nil)
	for _, key := range op.Keys {
		last.Keys = append(last.Keys, logical.Definition{Column: key.Column, Value: r.column(key.Value, nil)})
	}
	for _, call := range op.Calls {
		var partial *expr.Expr
		if len(call.Args) == 0 && call.Filter == nil {
			partial = logical.Case(hasMatch, matches, logical.Integer(1))
		} else {
			arg := r.column(nil, logical.OnlyWhere(call.Filter, append(slices.Clip(call.Args), logical.True)[0]))
			if partial = run(call.Function, arg, call.Column.Type); call.Column.Type.Kind == vector.Double { // whose rounding may depend on the order
				order = append(order, logical.SortKey{Value: arg})
			}
		}
		final := logical.AggregateCall{Aggregate: operators.Aggregate{Function: call.Function, Args: []*expr.Expr{partial}}}
		switch {
		case call.Function == "count", call.Function == "sum" && call.Column.Type.Kind == vector.Decimal:
			final.Function = "sum"
		case slices.Contains([]string{"min", "max", "bool_and", "bool_or"}, call.Function):
		case isUnique(r.sides[0], logical.ValuesOf(op.Keys)):
			final.Function = "min" // of one row
		default:
			return nil
		}
		bound, err := final.Bind()
		logical.Check(err)
		final.Column = r.NewColumn(call.Column.Name, bound.Result)
		result := final.Column
		if result.Type != call.Column.Type {
			result = logical.Cast(result, call.Column.Type, functions.CastOptions{})
		}
		last.Calls, results = append(last.Calls, final), append(results, logical.Definition{Column: call.Column, Value: call.OrEmpty(result)})
	}
	step.Order = logical.Ordering{}.Prepend(order)
	kept := []*expr.Expr{logical.Call("is null", counted)}
	if !r.padded {
		kept = append(kept, hasMatch)
	}
	both := logical.NewNode(r.union, r.sides[0], r.sides[1].Filtered(mayMatch...))
	return logical.NewNode(last, logical.NewNode(step, both).Filtered(kept...)).Extended(results...)
}
