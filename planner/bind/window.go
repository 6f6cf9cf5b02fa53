package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (s *selectBinder) windowExpr(e *parser.Call) *expr.Expr {
	written := e
	e = s.simplerWindowCall(e)
	var call logical.WindowCall
	var result vector.Type
	switch function := window.Named(e.Name); {
	case function != nil:
		call, result = s.bindWindowFunction(e, function)
	case s.aggregateNamed(e.Name) != nil:
		a, bound := s.bindAggregate(e)
		call.UDF = a.UDF
		call.Function, call.Args, call.Filter, call.Distinct, result = a.Function, a.Args, a.Filter, a.Distinct, bound.Result
		if call.Ordered = a.Order != nil && !logical.IsConstant(a.Order); call.Ordered {
			if a.Distinct && !ordersByArguments(e) {
				fail(e, "with DISTINCT and OVER, the ORDER BY of %s must name its arguments", e.Name)
			}
			call.Args = append(slices.Clip(call.Args), a.Order)
		}
	default:
		fail(e, "%s is neither an aggregate nor a window function, so it takes no OVER", e.Name)
	}
	over := s.resolveWindow(e.Over, s.namedWindows)
	order := lists.Map(over.OrderBy, func(o parser.OrderItem) logical.SortKey { return s.sortKey(o, s.orderValue(o.Expr, s.expr)) })
	s.bindFrame(&call, over.Frame, order)
	partition := lists.Filter(logical.Distinct(lists.Map(over.PartitionBy, s.expr)), func(e *expr.Expr) bool { return !logical.IsConstant(e) })
	s.useAsKeys(e, partition...)
	d := &deferred{phase: windowPhase, window: logical.Window{Partition: partition, Order: logical.Ordering{}.Prepend(order), Calls: []logical.WindowCall{call}}}
	s.forbid(d.reads(), "a window function", windowPhase)
	if number, isNew := s.windows.Add(&expr.Expr{Op: expr.Call, Name: parser.Format(written), Args: d.reads()}); !isNew {
		return s.windowColumns[number]
	}
	d.window.Calls[0].Column = s.deferColumn(written, d, result)
	s.windowColumns = append(s.windowColumns, d.column)
	if call.UDF != nil {
		s.goAggregates[d.column] = call.Args
	}
	s.passedThrough[d.column.Column] = passedThroughCall(call.Function, call.Args, result)
	s.Lineage[d.column.Column] = lists.Filter(call.Args, func(arg *expr.Expr) bool { return arg.Type == result })
	return d.column
}

func ordersByArguments(e *parser.Call) bool {
	return lists.All(e.OrderBy, func(o parser.OrderItem) bool {
		return slices.ContainsFunc(e.Args, func(arg parser.Expr) bool { return parser.Format(arg) == parser.Format(o.Expr) })
	})
}

const ignoreNullsUse = "IGNORE NULLS is for first_value, last_value, nth_value, lag and lead, with OVER (...)"

// simplerWindowCall returns a call with the same results that can stream, if there is one, in place of one that has
// IGNORE NULLS or its own ORDER BY. For lag and lead it also sets the frame that IGNORE NULLS searches.
func (s *selectBinder) simplerWindowCall(written *parser.Call) *parser.Call {
	function := window.Named(written.Name)
	if function == nil || !written.IgnoreNulls && len(written.OrderBy) == 0 {
		return written
	}
	e, over := *written, s.resolveWindow(written.Over, s.namedWindows)
	e.Over, over.Base = &over, ""
	whole := &parser.Frame{End: parser.Bound{Kind: parser.UnboundedFollowing}}
	shifts, picks := e.Name == "lag" || e.Name == "lead", strings.HasSuffix(e.Name, "_value")
	if e.IgnoreNulls && !shifts && !picks {
		fail(written, ignoreNullsUse)
	}
	if len(e.OrderBy) > 0 && (e.Name == "fill" || isWholeFrame(over)) {
		if shifts || picks || e.Name == "row_number" || e.Name == "ntile" { // the window's order breaks ties
			e.OrderBy = slices.Concat(e.OrderBy, over.OrderBy)
		}
		over.OrderBy, over.Frame, e.OrderBy = e.OrderBy, whole, nil
	}
	if shifts && len(e.OrderBy) == 0 {
		over.Frame = whole
	}
	one := &parser.Literal{Kind: parser.NumberLiteral, Text: "1"}
	switch {
	case len(e.Args) != 1, !e.IgnoreNulls && len(e.OrderBy) == 0, shifts && len(e.OrderBy) > 0:
		return &e
	case e.Name == "first_value" || e.Name == "last_value":
		e.Name = strings.TrimSuffix(e.Name, "_value")
	case e.Name == "lag":
		e.Name, over.Frame = "last", &parser.Frame{End: parser.Bound{Kind: parser.Preceding, Offset: one}}
	case e.Name == "lead":
		e.Name, over.Frame = "first", &parser.Frame{Start: parser.Bound{Kind: parser.Following, Offset: one}, End: whole.End}
	default:
		return &e
	}
	if e.IgnoreNulls {
		e.Filter = &parser.Is{Operand: e.Args[0], Not: true, What: "NULL"}
	}
	return &e
}

func isWholeFrame(w parser.Window) bool {
	if f := w.Frame; f != nil {
		return f.Start.Kind == parser.UnboundedPreceding && f.End.Kind == parser.UnboundedFollowing && f.Exclude == parser.ExcludeNoOthers
	}
	return len(w.OrderBy) == 0
}

// bindWindowFunction binds all of a call but its window.
func (s *selectBinder) bindWindowFunction(e *parser.Call, function *window.Function) (call logical.WindowCall, result vector.Type) {
	args := lists.Map(e.Args, s.expr)
	switch {
	case function.Name == "fill":
		order := s.resolveWindow(e.Over, s.namedWindows).OrderBy
		if len(order) != 1 || len(args) != 1 {
			fail(e, "fill takes one argument, and needs exactly one key in its ORDER BY")
		}
		args = append(args, s.sortKey(order[0], s.expr(order[0].Expr)).Value)
	case function.Name == "dense_rank" && len(e.OrderBy) > 0:
		fail(e, "dense_rank takes an ORDER BY of its own only if its frame is the whole partition")
	case (e.Name == "lag" || e.Name == "lead") && (e.IgnoreNulls || len(e.OrderBy) > 0) && len(args) > 0 && len(args) < 3:
		args = append(args, []*expr.Expr{logical.Integer(1), logical.Null(vector.Null.Type())}[len(args)-1:]...)
	}
	args = s.resolveUntyped(args, false, func(args []*expr.Expr) {
		_, err := function.Bind(expr.Arguments(args))
		logical.Check(err)
	})
	bound, err := function.Bind(expr.Arguments(args))
	s.checkBound(e, function.Doc, args, err)
	call.Function, call.Args = function.Name, s.convertEach(e, args, bound.Params)
	if e.IgnoreNulls {
		call.Filter = s.not(s.isNull(call.Args[0]))
	}
	if call.Ordered = len(e.OrderBy) > 0; call.Ordered {
		order := lists.Map(e.OrderBy, func(o parser.OrderItem) logical.SortKey { return s.sortKey(o, s.expr(o.Expr)) })
		call.Args = append(call.Args, s.sortValue(order))
	}
	return call, bound.Result
}

func (s *selectBinder) nameWindows(windows []parser.NamedWindow) {
	for i, w := range windows {
		if slices.ContainsFunc(windows[:i], func(other parser.NamedWindow) bool { return strings.EqualFold(other.Name, w.Name) }) {
			fail(w.Window, "WINDOW defines %s twice", parser.QuoteName(w.Name))
		}
	}
	s.namedWindows = windows
}

// resolveWindow fills in what a window takes from the named one that it builds on.
func (s *selectBinder) resolveWindow(w *parser.Window, named []parser.NamedWindow) parser.Window {
	if w.Base == "" {
		return *w
	}
	i := slices.IndexFunc(named, func(n parser.NamedWindow) bool { return strings.EqualFold(n.Name, w.Base) })
	if i < 0 {
		names := lists.Map(named, func(n parser.NamedWindow) string { return n.Name })
		fail(w, "there is no window named %s%s", parser.QuoteName(w.Base), didYouMean(w.Base, names))
	}
	base := s.resolveWindow(named[i].Window, named[:i])
	if len(w.PartitionBy) > 0 || len(w.OrderBy) > 0 && len(base.OrderBy) > 0 || base.Frame != nil && (w.Frame != nil || len(w.OrderBy) > 0) {
		fail(w, "a window that builds on %s can only add an ORDER BY or a frame that it lacks", parser.QuoteName(w.Base))
	}
	base.OrderBy, base.Frame = slices.Concat(base.OrderBy, w.OrderBy), cmp.Or(w.Frame, base.Frame)
	return base
}

func (s *selectBinder) bindFrame(call *logical.WindowCall, frame *parser.Frame, order []logical.SortKey) {
	if frame == nil {
		call.Frame = window.Frame{Range: true, End: window.FrameBound{Kind: window.CurrentRow}}
		return
	}
	varies := readsRows(frame.Start.Offset) || readsRows(frame.End.Offset)
	bound := func(syntax parser.Bound) (b window.FrameBound, key *expr.Expr) {
		switch b.Kind = window.BoundKind(syntax.Kind); {
		case syntax.Offset == nil:
		case frame.Range:
			key = s.rangeKey(syntax, order)
		case varies:
			if key = s.expr(syntax.Offset); !key.Type.IsInteger() {
				fail(syntax.Offset, "a frame's offset must be a whole number, but is of the type %s", key.Type)
			}
			key = s.call(syntax.Offset, "frame_offset", s.convert(syntax.Offset, key, bigint))
		default:
			b.Rows = s.count(syntax.Offset, "a frame's offset")
		}
		return b, key
	}
	call.Frame = window.Frame{Range: frame.Range, Groups: frame.Groups, Varies: varies, Exclude: window.Exclusion(frame.Exclude)}
	call.Frame.Start, call.StartKey = bound(frame.Start)
	call.Frame.End, call.EndKey = bound(frame.End)
	if !frame.Range || call.StartKey == nil && call.EndKey == nil {
		return
	}
	key := s.widenRangeKey(frame, order[0].Value)
	keys := s.unify(frame, "a RANGE frame", key, cmp.Or(call.StartKey, key), cmp.Or(call.EndKey, key))
	call.Key, call.StartKey, call.EndKey = keys[0], keys[1], keys[2]
}

// rangeKey returns the value of the ORDER BY key at a bound of a row's frame.
func (s *selectBinder) rangeKey(bound parser.Bound, order []logical.SortKey) *expr.Expr {
	if len(order) != 1 {
		fail(bound.Offset, "RANGE with an offset needs exactly one key in the window's ORDER BY")
	}
	key, operator := order[0].Value, "+"
	offset := s.call(bound.Offset, "frame_offset", s.expr(bound.Offset))
	if readsRows(bound.Offset) {
		offset = logical.OnlyWhere(s.not(s.isNull(key)), offset)
	} else if _, err := expr.Evaluate(offset); err != nil {
		fail(bound.Offset, "%v", err)
	}
	descending := order[0].Descending && !logical.IsConstant(key) // a constant is not sorted by
	if (bound.Kind == parser.Preceding) != descending {
		operator = "-"
	}
	return s.call(bound.Offset, operator, s.widenRangeKey(bound.Offset, key), offset)
}

// readsRows reports whether an offset, which may be nil, names a column or has a subquery or aggregate.
func readsRows(offset parser.Expr) (reads bool) {
	if offset == nil {
		return false
	}
	parser.Inspect(offset, func(e parser.Expr) bool {
		switch e := e.(type) {
		case *parser.Name, *parser.Subquery:
			reads = true
		case *parser.Call:
			reads = reads || aggregate.Named(e.Name) != nil
		}
		return !reads
	})
	return reads
}

// widenRangeKey returns a key in a type in which its frame can reach past the last BIGINT, or past midnight.
func (s *selectBinder) widenRangeKey(at parser.Node, key *expr.Expr) *expr.Expr {
	switch key.Type.Kind {
	case vector.BigInt:
		return s.convert(at, key, vector.DecimalType(0))
	case vector.Time:
		return s.convert(at, key, vector.Interval.Type())
	}
	return key
}

// applyWindows adds a step for each distinct window, and reports whether there were any.
func (s *selectBinder) applyWindows() bool {
	calls := s.pending(windowPhase)
	s.applySubqueries(slices.Concat(lists.Map(calls, (*deferred).reads)...)...)
	var steps []logical.Window
	totals, others := lists.Partition(calls, func(d *deferred) bool { return isTotal(d.window) })
	for _, d := range slices.Concat(others, totals) {
		d.done = true
		samePartition := func(w logical.Window) bool { return slices.EqualFunc(w.Partition, d.window.Partition, expr.Equal) }
		if i := slices.IndexFunc(steps, samePartition); i >= 0 && isTotal(d.window) {
			d.window.Order, d.window.Calls[0].Frame = steps[i].Order, window.Frame{End: window.FrameBound{Kind: window.UnboundedFollowing}}
		}
		if i := slices.IndexFunc(steps, d.window.SortsLike); i >= 0 {
			steps[i].Calls = append(steps[i].Calls, d.window.Calls...)
		} else {
			steps = append(steps, d.window)
		}
	}
	s.addColumns(maxChainedWindows, lists.Map(steps, func(step logical.Window) columnStep {
		step.Order = logical.Ordering{Keys: s.order.Keys}.Prepend(step.Order.Keys)
		columns := lists.Map(step.Calls, func(c logical.WindowCall) *expr.Expr { return c.Column })
		return columnStep{columns, func(rows *logical.Node) *logical.Node { return logical.NewNode(step, rows) }}
	}))
	return len(steps) > 0
}

// isTotal reports whether a window's call aggregates whole partitions in any order, and so can share the sort of another.
func isTotal(w logical.Window) bool {
	call := w.Calls[0]
	if len(w.Order.Keys) > 0 || !call.Frame.Range || call.Key != nil || call.Frame.Exclude != window.ExcludeNoOthers || window.Named(call.Function) != nil {
		return false
	}
	bound, err := operators.Aggregate{Function: call.Function, UDF: call.UDF, Args: call.Args}.Bind()
	return !call.Ordered && err == nil && !bound.Ordered
}

// rowNumbers adds a column that numbers the rows of each partition in an order.
func (b *binder) rowNumbers(input *logical.Node, partition []*expr.Expr, order logical.Ordering) (*logical.Node, *expr.Expr) {
	call := logical.WindowCall{Column: b.NewColumn("row_number()", bigint)}
	call.Function = "row_number"
	return logical.NewNode(logical.Window{Partition: partition, Order: order, Calls: []logical.WindowCall{call}}, input), call.Column
}
