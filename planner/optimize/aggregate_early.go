package optimize

import (
	"math"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// aggregateEarly groups the rows of one side of a join by what is read of them above, and has the aggregate merge
// those partial states. Fewer rows are joined, and the wide keys of the other side are hashed once for each group.
// A state that matches two rows is merged twice, so no key needs to be unique.
// The method is Yan and Larson's, from "Eager Aggregation and Lazy Aggregation" (1995).
func (o *optimizer) aggregateEarly(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Aggregate)
		if !ok || !lists.All(op.Calls, hasTwoSteps) {
			return n
		}
		top, path := inlineAboveJoin(n)
		if top == nil {
			return n
		}
		best, most := n, math.Inf(-1)
		for _, path := range pathsBelow(top, path) {
			e := &earlyAggregate{optimizer: o, path: path}
			if rewritten := e.rewrite(); rewritten != nil {
				if saved := e.saving(n); o.pays(saved) && saved > most {
					best, most, o.Speculative = rewritten, saved, true
				}
			}
		}
		return best
	})
}

// twoStepFunctions have a small state, and ignore a row whose argument is NULL.
var twoStepFunctions = []string{"count", "sum", "avg", "min", "max", "stddev_samp", "stddev_pop", "var_samp", "var_pop", "bool_and", "bool_or"}

func hasTwoSteps(c logical.AggregateCall) bool {
	return c.UDF == nil && c.Step == operators.WholeAggregate && len(c.Args) <= 1 && slices.Contains(twoStepFunctions, c.Function) &&
		!c.Column.Type.Kind.NeedsSortKeys()
}

// A descent is a step from a node to one of its inputs.
type descent struct {
	from  *logical.Node
	input int
}

func (d descent) to() *logical.Node { return d.from.Inputs[d.input] }

// maxInlinedTerms keeps columns that are computed from each other from growing without bound.
const maxInlinedTerms = 1000

// inlineAboveJoin returns the first join below an aggregate, and the way to it, with computed columns written out.
func inlineAboveJoin(n *logical.Node) (join *logical.Node, path []descent) {
	for path = []descent{{from: n}}; ; {
		switch n = n.Inputs[0]; op := n.Op.(type) {
		case logical.Join:
			path[len(path)-1].from = logical.NewNode(path[len(path)-1].from.Op, n)
			return n, path
		case logical.Filter, logical.Expand:
			path = append(path, descent{from: n})
		case logical.Extend:
			terms := 0
			for i, d := range path {
				path[i].from = logical.NewNode(logical.MapExprs(d.from.Op, logical.Inlining(op.Definitions)), n)
				for _, e := range logical.Reads(path[i].from.Op) {
					e.Walk(func(*expr.Expr) { terms++ })
				}
			}
			if terms > maxInlinedTerms {
				return nil, nil
			}
		default:
			return nil, nil
		}
	}
}

// maxDescents bounds the time to plan, since each path is rewritten whole.
const maxDescents = 32

// pathsBelow continues a path that leads to n, to each node below it whose rows can be grouped.
func pathsBelow(n *logical.Node, path []descent) (paths [][]descent) {
	if len(path) > maxDescents {
		return nil
	}
	inputs := 0
	switch op := n.Op.(type) {
	case logical.Filter:
		return pathsBelow(n.Inputs[0], append(slices.Clip(path), descent{n, 0}))
	case logical.Join:
		switch op.Kind {
		case operators.InnerJoin, operators.LeftJoin:
			inputs = 2
		case operators.MarkJoin, operators.SingleJoin:
			inputs = 1
		}
	}
	for i := range inputs {
		longer := append(slices.Clip(path), descent{n, i})
		paths = append(append(paths, longer), pathsBelow(n.Inputs[i], longer)...)
	}
	return paths
}

// An earlyAggregate is the partial aggregate of the node at the end of a path, which starts at the whole aggregate.
type earlyAggregate struct {
	*optimizer
	logical.Aggregate
	path   []descent
	has    logical.ColumnSet // the columns of its input
	padded bool              // an outer join may put NULLs in place of its rows
}

func (e *earlyAggregate) input() *logical.Node { return e.path[len(e.path)-1].to() }

// rewrite returns the whole aggregate in two steps, or nil if that could change its rows or errors.
func (e *earlyAggregate) rewrite() *logical.Node {
	e.has = e.input().ColumnSet()
	e.padded = slices.ContainsFunc(e.path, func(d descent) bool {
		op, ok := d.from.Op.(logical.Join)
		return ok && op.Kind == operators.LeftJoin && d.input == 1
	})
	whole := e.path[0].from.Op.(logical.Aggregate)
	last := logical.MapExprs(logical.Aggregate{Keys: whole.Keys, EmptyGroups: whole.EmptyGroups}, e.byKeys)
	for _, call := range whole.Calls {
		final, ok := e.finalCall(call)
		if !ok {
			return nil
		}
		last.Calls = append(last.Calls, final)
	}
	ops := []logical.Operator{last}
	for _, d := range e.path[1:] {
		ops = append(ops, logical.MapExprs(d.from.Op, e.byKeys))
	}
	// A join converts all cells of its right side, but those of its left only for the rows that match.
	if len(e.Keys) == 0 || !lists.All(logical.ColumnsOf(e.Keys), equalMeansSame) || e.path[len(e.path)-1].input == 0 && e.convertsMore() {
		return nil
	}
	n := logical.NewNode(e.Aggregate, e.input())
	for i, d := range slices.Backward(e.path) {
		inputs := slices.Clone(d.from.Inputs)
		inputs[d.input] = n
		n = logical.NewNode(withoutEstimate(ops[i]), inputs...)
	}
	return n
}

// convertsMore reports whether it reads columns of inferred types beside the keys of the join above it.
func (e *earlyAggregate) convertsMore() bool {
	join := e.path[len(e.path)-1].from
	keys, _ := logical.JoinKeys(logical.Reads(join.Op), join.Inputs[0], join.Inputs[1])
	converted := lists.Map(keys, func(key logical.Equality) *expr.Expr { return key.Sides[0] })
	return slices.ContainsFunc(logical.Reads(e.Aggregate), func(read *expr.Expr) bool {
		return logical.IndexOf(converted, read) < 0 && e.readsInferred(read)
	})
}

// readsInferred reports whether an expression depends on a column of which any cell may change the type.
func (o *optimizer) readsInferred(e *expr.Expr) bool {
	seen := map[int]bool{}
	var isInferred func(e *expr.Expr) bool
	isInferred = func(e *expr.Expr) bool {
		if !logical.IsColumn(e) || seen[e.Column] {
			return false
		}
		seen[e.Column] = true
		if origin, scanned := o.Origins[e.Column]; scanned {
			return origin.Table.IsInferred(origin.Column)
		}
		return slices.ContainsFunc(o.Lineage[e.Column], func(from *expr.Expr) bool { return from.Contains(isInferred) })
	}
	return e.Contains(isInferred)
}

// equalMeansSame reports whether no expression can tell apart two values that fall in one group, as with 0.0 and -0.0.
func equalMeansSame(e *expr.Expr) bool {
	return e.Type.Kind != vector.Double && e.Type.Kind != vector.Interval && !e.Type.Kind.NeedsSortKeys()
}

// canCompute reports whether an expression can be evaluated for all rows of the input.
func (e *earlyAggregate) canCompute(value *expr.Expr) bool {
	return e.has.Covers(value) && !logical.MayFail(value) && !value.Contains(func(part *expr.Expr) bool { return part.Op == expr.Variable })
}

// byKeys makes keys of what an expression reads of the input.
func (e *earlyAggregate) byKeys(value *expr.Expr) *expr.Expr {
	return value.Replace(func(part *expr.Expr) *expr.Expr {
		if !e.has.Has(part) && (e.padded || !e.has.Overlaps(part) || !e.canCompute(part) || !equalMeansSame(part)) {
			return nil
		}
		i := logical.IndexOf(logical.ValuesOf(e.Keys), part)
		if i < 0 {
			i, e.Keys = len(e.Keys), append(e.Keys, e.Define("", part))
		}
		return e.Keys[i].Column
	})
}

func (e *earlyAggregate) finalCall(call logical.AggregateCall) (_ logical.AggregateCall, ok bool) {
	if call.IsExtreme() && !e.has.Overlaps(call.Args[0]) {
		return logical.ExprRewrite(e.byKeys).AggregateCall(call), true
	}
	first := call
	if call.Filter != nil && !e.canCompute(call.Filter) {
		first.Filter, call.Filter = nil, e.byKeys(call.Filter)
	} else {
		call.Filter = nil
	}
	var state *expr.Expr
	if len(call.Args) > 0 {
		state = e.stateOf(first, call.Args[0])
	} else if !e.padded {
		state = e.partial(first)
	}
	if state == nil {
		return call, false
	}
	call.Step, call.Of, call.Args = operators.FinalAggregate, lists.Map(call.Args, func(arg *expr.Expr) vector.Type { return arg.Type }), []*expr.Expr{state}
	return call, true
}

// stateOf returns the state of a call with an argument, or nil. A CASE that the input cannot decide chooses among states.
func (e *earlyAggregate) stateOf(call logical.AggregateCall, arg *expr.Expr) *expr.Expr {
	switch call.Args = []*expr.Expr{arg}; {
	case logical.IsConstant(arg) && arg.Value.Null:
		return logical.Null(stateType(call))
	case e.canCompute(arg) && (!e.padded || arg.Type.Kind != vector.Boolean && e.has.RejectsNulls(arg)):
		return e.partial(call)
	case arg.Op != expr.Case:
		return nil
	}
	choice := slices.Clone(arg.Args)
	for i, part := range choice {
		if i%2 == 0 && i+1 < len(choice) {
			choice[i] = e.byKeys(part)
		} else if choice[i] = e.stateOf(call, part); choice[i] == nil {
			return nil
		}
	}
	return logical.Case(choice...)
}

func stateType(call logical.AggregateCall) vector.Type {
	call.Step = operators.PartialAggregate
	bound, err := call.Bind()
	logical.Check(err)
	return bound.Result
}

// partial returns the column that has the state of a call.
func (e *earlyAggregate) partial(call logical.AggregateCall) *expr.Expr {
	for _, other := range e.Calls {
		if other.Function == call.Function && slices.EqualFunc(other.Args, call.Args, expr.Equal) && expr.Equal(other.Filter, call.Filter) {
			return other.Column
		}
	}
	call.Step = operators.PartialAggregate
	call.Column = e.NewColumn(call.String(), stateType(call))
	e.Calls = append(e.Calls, call)
	return call.Column
}

// earlyMargin is how many times cheaper the two steps must look, since groups are the hardest thing to estimate.
const earlyMargin = 1.3

// saving estimates how much less the rewritten aggregate costs than the original.
func (e *earlyAggregate) saving(whole *logical.Node) float64 {
	rows, groups := e.estimator.Rows(e.input()), e.estimator.Distinct(e.input(), logical.ValuesOf(e.Keys)...)
	joins := 0.0
	for _, d := range e.path[1:] {
		if _, isJoin := d.from.Op.(logical.Join); isJoin {
			joins += (probeCost+buildCost*float64(d.input))*e.estimator.Rows(d.to()) + matchCost*e.estimator.Rows(d.from)
		}
	}
	op := whole.Op.(logical.Aggregate)
	above := func(share float64) float64 {
		return share*joins + groupingCost(op, share*e.estimator.Rows(whole.Inputs[0]), e.estimator.Rows(whole))
	}
	return above(1) - earlyMargin*(groupingCost(e.Aggregate, rows, groups)+above(groups/rows))
}
