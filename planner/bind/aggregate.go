package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (s *selectBinder) aggregateExpr(e *parser.Call) *expr.Expr {
	defer func(was bool) { s.afterGrouping = was }(s.afterGrouping)
	s.afterGrouping = false
	call, bound := s.bindAggregate(e)
	d := &deferred{phase: aggregatePhase, aggregate: call}
	s.forbid(d.reads(), "an aggregate", aggregatePhase, groupingPhase, windowPhase)
	if outer := s.env.outer; outer != nil && s.readsOnlyOuterColumns(d.reads()) { // standard SQL computes it in the outer query
		column := outer.aggregateExpr(e)
		outer.outerValues = append(outer.outerValues, column)
		return column
	}
	if number, isNew := s.aggregates.Add(identity(call)); !isNew {
		return s.aggregateColumns[number]
	}
	d.aggregate.Column = s.deferColumn(e, d, bound.Result)
	s.aggregateColumns = append(s.aggregateColumns, d.column)
	if call.UDF != nil {
		s.goAggregates[d.column] = call.Args
	}
	s.passedThrough[d.column.Column] = passedThroughCall(call.Function, call.Args, bound.Result)
	s.Lineage[d.column.Column] = lists.Filter(call.Args, func(arg *expr.Expr) bool { return arg.Type == bound.Result || arg.Type != varchar })
	return d.column
}

// identity returns an expression that is equal for calls that give the same result.
func identity(c logical.AggregateCall) *expr.Expr {
	optional := []*expr.Expr{cmp.Or(c.Filter, logical.True), cmp.Or(c.Order, logical.Integer(0)), logical.Integer(vector.Bit(c.Distinct))}
	return &expr.Expr{Op: expr.Call, Name: c.Function, Args: append(optional, c.Args...)}
}

func (s *selectBinder) readsOnlyOuterColumns(exprs []*expr.Expr) bool {
	read := logical.Referenced(exprs...)
	return !read.IsEmpty() && !slices.ContainsFunc(s.scope.fields, func(f field) bool { return read.Has(f.column) }) &&
		!slices.ContainsFunc(s.deferred, func(d *deferred) bool { return read.Has(d.column) })
}

// bindAggregate binds the function, arguments, FILTER and ORDER BY of an aggregate.
func (s *selectBinder) bindAggregate(e *parser.Call) (logical.AggregateCall, functions.BoundAggregate) {
	syntax := e.Args
	if len(syntax) > 1 && e.Name == "count" {
		fail(e, "count takes one argument: to count combinations, write count(DISTINCT (a, b))")
	}
	if len(syntax) == 1 && e.Name == "count" && !e.Distinct {
		if star, ok := syntax[0].(*parser.Star); ok && (star.Table == "" || s.scope.hasName(star.Table)) && len(star.Exclude)+len(star.Replace)+len(star.Rename) == 0 {
			syntax = nil
		}
	}
	call, bound := s.aggregateOf(e, e.Name, lists.Map(syntax, func(arg parser.Expr) *expr.Expr {
		if row, ok := arg.(*parser.Row); ok && e.Name == "count" {
			items := lists.Map(row.Items, s.expr)
			s.useAsKeys(e, items...)
			return s.sortValue(logical.Ascending(items...)) // equal exactly when the rows are
		}
		return s.unmergedArgument(e, s.expr(arg))
	})...)
	call.Distinct = e.Distinct && !call.IsExtreme()
	if call.Distinct || slices.Contains([]string{"mode", "approx_count_distinct", "histogram", "approx_top_k", "entropy"}, call.Function) {
		s.useAsKeys(e, call.Args...)
	}
	filters := s.aggregateFilter
	if e.Filter != nil {
		filters = append(slices.Clip(filters), s.predicate(e.Filter))
	}
	if len(filters) > 0 {
		call.Filter = checkSize(logical.And(filters...))
		for i, arg := range call.Args {
			if !logical.IsColumn(arg) && !logical.IsConstant(arg) {
				call.Args[i] = logical.OnlyWhere(call.Filter, arg)
			}
		}
	}
	if call.UDF != nil && len(e.OrderBy) > 0 {
		fail(e, "%s is registered in Go and gets its rows in no fixed order, so it takes no ORDER BY: pass the key as an argument, and sort in the function", e.Name)
	}
	if order := lists.Map(e.OrderBy, func(o parser.OrderItem) logical.SortKey { return s.sortKey(o, s.orderValue(o.Expr, s.expr)) }); bound.Ordered {
		call.Order = s.sortValue(logical.Ordering{}.Prepend(order).Keys) // group adds the order of the input
	}
	return call, bound
}

// aggregateOf returns a call, as yet without a column, with its arguments cast as needed.
func (b *binder) aggregateOf(at parser.Node, name string, args ...*expr.Expr) (logical.AggregateCall, functions.BoundAggregate) {
	args = b.resolveUntyped(args, false, func(args []*expr.Expr) { b.aggregateOf(at, name, args...) })
	function := b.aggregateNamed(name)
	bound, args, err := bindUsing(b, at, function.Name, args, function.Bind)
	b.checkBound(at, function.Doc, args, err)
	if last := len(args) - 1; bound.Compares && at != noPos {
		for last > 0 && logical.IsConstant(args[last]) {
			last--
		}
		if ordered := b.inValueOrder(at, strings.ToUpper(name), args[last])[0]; ordered != args[last] {
			return b.aggregateOf(at, name, slices.Concat(args[:last], []*expr.Expr{ordered}, args[last+1:])...)
		}
	}
	return logical.AggregateCall{Aggregate: operators.Aggregate{Function: function.Name, UDF: b.catalog.Functions[name].Aggregate, Args: b.arguments(at, args, bound.Params)}}, bound
}

// newAggregate returns a call that the query has not written. The filter may be nil.
func (b *binder) newAggregate(filter *expr.Expr, name string, args ...*expr.Expr) logical.AggregateCall {
	call, bound := b.aggregateOf(noPos, name, args...)
	call.Column, call.Filter = b.NewColumn(call.String(), bound.Result), filter
	return call
}

// finishAggregate returns a call whose ORDER BY, if it needs one, ends with the order of the input.
func (s *selectBinder) finishAggregate(d *deferred) logical.AggregateCall {
	d.done = true
	call := d.aggregate
	switch {
	case call.Order == nil:
	case logical.IsCall(call.Order, "sort_key"): // a key within a key would be escaped
		call.Order = s.call(noPos, "sort_key", slices.Concat(call.Order.Args, sortKeyArgs(s.order.Keys))...)
	case !logical.IsConstant(call.Order):
		call.Order = s.sortValue(slices.Concat(logical.Ascending(call.Order), s.order.Keys))
	case len(s.order.Keys) == 1 && s.isPosition(s.order.Keys[0]):
		call.Order = s.order.Keys[0].Value
	default:
		call.Order = s.sortValue(s.order.Keys)
	}
	return call
}

// isPosition reports whether a key is a scan's position, which no outer join has made NULL.
func (s *selectBinder) isPosition(key logical.SortKey) bool {
	n := s.node
	for len(n.Inputs) == 1 {
		n = n.Inputs[0]
	}
	op, ok := n.Op.(logical.Scan)
	return ok && expr.Equal(op.Position, key.Value)
}
