package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// maxGroupingSets is a CUBE of twelve keys. Every row is copied once for each set.
const maxGroupingSets = 4096

func (s *selection) isGrouped() bool {
	return s.groups || len(s.pending(aggregatePhase)) > 0 || len(s.pending(groupingPhase)) > 0
}

func (s *selection) bindGroupBy(syntax *parser.Select) {
	s.groups = syntax.GroupByAll || len(syntax.GroupBy) > 0 || syntax.Having != nil
	if syntax.GroupByAll {
		s.keys = distinct(only(each(s.items, s.bindItem), func(e *expr.Expr) bool {
			return e.Contains(isColumn) && s.findDeferred(e, aggregatePhase, groupingPhase, windowPhase) == nil
		}))
		return
	}
	sets := [][]int{nil}
	for _, element := range syntax.GroupBy {
		sets = crossSets(element, sets, s.groupingSets(element))
	}
	if len(sets) > 1 {
		s.sets = sets
	}
	s.forbid(s.keys, "GROUP BY", aggregatePhase, groupingPhase, windowPhase)
}

// groupingSets returns the sets of keys that one element of GROUP BY stands for.
func (s *selection) groupingSets(g parser.Grouping) (sets [][]int) {
	switch g.Kind {
	case parser.GroupingList:
		return [][]int{each(g.Exprs, s.groupKey)}
	case parser.GroupingRollup:
		sets = [][]int{nil}
		for _, element := range g.Elements {
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], slices.Concat(s.groupingSets(element)...)))
		}
	case parser.GroupingCube:
		sets = [][]int{nil}
		for _, element := range g.Elements {
			sets = crossSets(g, sets, append(s.groupingSets(element), nil))
		}
	case parser.GroupingSets:
		sets = slices.Concat(each(g.Elements, s.groupingSets)...)
	}
	return sets
}

func crossSets(at parser.Node, left, right [][]int) (sets [][]int) {
	if len(left)*len(right) > maxGroupingSets {
		fail(at, "this makes more than %d grouping sets", maxGroupingSets)
	}
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

func (s *selection) groupKey(syntax parser.Expr) int {
	key := s.exprOrPosition(syntax, "GROUP BY")
	if indexOf(s.keys, key) < 0 {
		s.keys = append(s.keys, key)
	}
	return indexOf(s.keys, key)
}

func (s *selection) aggregateExpr(e *parser.Call) *expr.Expr {
	defer func(was bool) { s.afterGrouping = was }(s.afterGrouping)
	s.afterGrouping = false
	call, bound := s.bindAggregate(e)
	if order := each(e.OrderBy, func(o parser.OrderItem) sortKey { return s.sortKey(o, s.expr(o.Expr)) }); bound.Ordered {
		call.Order = s.sortValue(ordering{}.after(order).keys) // group adds the order of the input
	}
	d := &deferred{phase: aggregatePhase, aggregate: call}
	s.forbid(d.reads(), "an aggregate", aggregatePhase, groupingPhase, windowPhase)
	if len(mentioned(d.reads()...)) > 0 && !slices.ContainsFunc(d.reads(), s.readsOwnColumn) {
		fail(e, "an aggregate of only an outer query's columns is not supported: compute it in the outer query's FROM")
	}
	for _, other := range s.pending(aggregatePhase) {
		if o := other.aggregate; o.Function == call.Function && o.distinct == call.distinct &&
			slices.EqualFunc(o.Args, call.Args, expr.Equal) && expr.Equal(o.Filter, call.Filter) && expr.Equal(o.Order, call.Order) {
			return other.column
		}
	}
	d.aggregate.column = s.later(e, d, bound.Result)
	s.lineage[d.column.Column] = only(call.Args, func(arg *expr.Expr) bool { return arg.Type == bound.Result || arg.Type != varchar })
	return d.column
}

func (s *selection) readsOwnColumn(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool {
		return isColumn(e) && (s.scope.outer == nil || s.deferredByKey[e.Column] != nil || indexOf(s.node.columns, e) >= 0)
	})
}

// bindAggregate binds the function, arguments and FILTER of an aggregate.
func (s *selection) bindAggregate(e *parser.Call) (aggregateCall, functions.BoundAggregate) {
	syntax := e.Args
	if len(syntax) == 1 && e.Name == "count" && !e.Distinct {
		if star, ok := syntax[0].(*parser.Star); ok && star.Table == "" && len(star.Exclude) == 0 {
			syntax = nil
		}
	}
	call, bound := s.aggregateOf(e, e.Name, each(syntax, s.expr)...)
	call.distinct = e.Distinct && call.Function != "min" && call.Function != "max"
	if e.Filter != nil {
		call.Filter = repeatable(s.predicate(e.Filter))
		for i, arg := range call.Args {
			if !isColumn(arg) && !isConstant(arg) {
				call.Args[i] = onlyWhere(call.Filter, arg)
			}
		}
	}
	return call, bound
}

// aggregateOf returns a call, as yet without a column, with its arguments cast as needed.
func (b *binder) aggregateOf(at parser.Node, name string, args ...*expr.Expr) (aggregateCall, functions.BoundAggregate) {
	function := functions.AggregateNamed(name)
	bound, err := function.Bind(expr.Arguments(args))
	b.checkBound(at, function.Doc, args, err)
	if compared := only(args, func(e *expr.Expr) bool { return !isConstant(e) }); bound.Compares && len(compared) > 0 && at != nowhere {
		b.checkSortable(at, strings.ToUpper(name), compared[len(compared)-1])
	}
	return aggregateCall{Aggregate: operators.Aggregate{Function: function.Name, Args: b.convertEach(at, args, bound.Params)}}, bound
}

// newAggregate returns a call that the planner makes up. The filter may be nil.
func (b *binder) newAggregate(filter *expr.Expr, name string, args ...*expr.Expr) aggregateCall {
	call, bound := b.aggregateOf(nowhere, name, args...)
	call.column, call.Filter = b.newColumn(call.String(), bound.Result), filter
	return call
}

// group adds the step that computes the aggregates, and returns how to refer to the keys afterwards.
func (s *selection) group() rewrite {
	aggregates := s.pending(aggregatePhase)
	s.applySubqueries(slices.Concat(s.keys, slices.Concat(each(aggregates, (*deferred).reads)...))...)
	before := mentioned(s.node.columns...)
	calls := each(aggregates, s.finishAggregate)
	written := s.defineEach(s.keys)
	op := aggregate{keys: written, calls: calls}
	var setNumber *expr.Expr
	switch {
	case s.sets != nil:
		op.keys, op.always = s.expandSets(written)
		setNumber = op.keys[len(written)].column
	case len(written) == 0:
		op.always = [][]vector.Value{nil}
	}
	s.node = s.aggregateWithDistinct(s.node, op)
	s.order, s.keyed = ordering{keys: ascending(columnsOf(op.keys)...)}, true
	for _, d := range s.pending(groupingPhase) {
		s.node, d.done = s.node.extended(definition{d.column, s.groupingMask(d, setNumber)}), true
	}

	inGroups := s.inTermsOf(written, before, "%s must be in GROUP BY, or inside an aggregate such as ANY_VALUE")
	for _, d := range s.pending(windowPhase) {
		d.window = d.window.mapped(inGroups).(window)
	}
	for _, d := range s.pending(subqueryPhase) {
		d.subquery = d.subquery.mapped(inGroups)
	}
	return inGroups
}

// finishAggregate returns a call whose ORDER BY, if it needs one, ends with the order of the input.
func (s *selection) finishAggregate(d *deferred) aggregateCall {
	d.done = true
	call := d.aggregate
	switch {
	case call.Order == nil:
	case !isConstant(call.Order):
		call.Order = s.sortValue(slices.Concat(ascending(call.Order), s.order.keys))
	case len(s.order.keys) == 1 && s.isPosition(s.order.keys[0]):
		call.Order = s.order.keys[0].value
	default:
		call.Order = s.sortValue(s.order.keys)
	}
	return call
}

// expandSets copies each row for every grouping set, with NULL for the keys
// that the set lacks. It returns the keys, of which the last numbers the sets.
func (s *selection) expandSets(written []definition) (keys []definition, always [][]vector.Value) {
	op := expand{columns: append(columnsOf(s.defineEach(s.keys)), s.newColumn("set", bigint))}
	for number, set := range s.sets {
		row := append(each(s.keys, func(key *expr.Expr) *expr.Expr { return null(key.Type) }), integer(number))
		if len(set) == 0 {
			always = append(always, each(row, func(e *expr.Expr) vector.Value { return e.Value }))
		}
		for _, key := range set {
			row[key] = s.keys[key]
		}
		op.sets = append(op.sets, row)
	}
	s.node = newNode(op, s.node)
	for i, key := range written {
		keys = append(keys, definition{key.column, op.columns[i]})
	}
	return append(keys, s.define("", op.columns[len(written)])), always
}

// groupingMask returns GROUPING's value: a bit for each argument, set where the row's set lacks it.
func (s *selection) groupingMask(d *deferred, setNumber *expr.Expr) *expr.Expr {
	keys := each(d.grouping, func(arg *expr.Expr) int { return indexOf(s.keys, arg) })
	if slices.Contains(keys, -1) || len(keys) > 62 {
		fail(d.at, "GROUPING takes up to 62 arguments, each a key of GROUP BY")
	}
	var args []*expr.Expr
	for number, set := range s.sets {
		var mask int64
		for _, key := range keys {
			mask = mask<<1 | vector.Bit(!slices.Contains(set, key))
		}
		args = append(args, s.equals(setNumber, integer(number)), integer(mask))
	}
	if len(args) == 0 {
		return integer(0)
	}
	return choice(append(args, integer(0))...)
}

// inTermsOf returns a rewrite that puts the columns of keys for their values,
// and fails with a complaint on any other use of the lost columns.
func (b *binder) inTermsOf(keys []definition, lost columnSet, complaint string) rewrite {
	values := valuesOf(keys)
	return func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if i := indexOf(values, e); i >= 0 && !isConstant(e) {
				return keys[i].column
			}
			if lost.has(e) {
				fail(cmp.Or[parser.Node](b.places[e], nowhere), complaint, e.Name)
			}
			return nil
		})
	}
}

// isPosition reports whether a key is a scan's position, which no outer join has made NULL.
func (s *selection) isPosition(key sortKey) bool {
	n := s.node
	for len(n.inputs) == 1 {
		n = n.inputs[0]
	}
	op, ok := n.op.(scan)
	return ok && expr.Equal(op.position, key.value)
}
