package optimize

import (
	"maps"
	"reflect"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A merger makes one tree of two that give the same rows. The first keeps its columns, and gains those that only the second has.
type merger struct {
	*logical.Metadata
	columns map[int]*expr.Expr // the merged tree's column for each of the second's
	always  bool               // the trees are MATERIALIZED, so cost does not count
	*fusion                    // nil unless their filters may differ
	difference
}

// merge returns the merged tree, or nil if the rows of a and b may differ, or are cheaper to make apart.
func (m merger) merge(a, b *logical.Node) (*logical.Node, merger) {
	if op, ok := b.Op.(logical.Extend); ok {
		n, m := m.merge(a, b.Inputs[0])
		if n == nil || !m.canEvaluate(op) {
			return nil, m
		}
		var known []logical.Definition
		for at, end := n, belowExtends(n); at != end; at = at.Inputs[0] {
			known = append(known, at.Op.(logical.Extend).Definitions...)
		}
		all := mergeLists(m, known, logical.MapExprs(op, m.rename).Definitions, func(d *logical.Definition) **expr.Expr { return &d.Column }, sameValue)
		return n.Extended(all[len(known):]...), m
	}
	if op, ok := a.Op.(logical.Extend); ok {
		n, m := m.merge(a.Inputs[0], b)
		if n == nil || !m.canEvaluate(op) {
			return nil, m
		}
		return logical.NewNode(op, n), m
	}
	if m.fusion != nil && (isFilter(a) || isFilter(b)) {
		return m.mergeFilters(a, b)
	}
	m = merger{Metadata: m.Metadata, columns: map[int]*expr.Expr{}, always: m.always || isMaterialized(a), fusion: m.fusion}
	union, isUnion := b.Op.(logical.Union)
	if reflect.TypeOf(a.Op) != reflect.TypeOf(b.Op) || len(a.Inputs) != len(b.Inputs) || union.Narrows && !m.always {
		return nil, m
	}
	inputs, differences := make([]*logical.Node, len(a.Inputs)), make([]difference, len(a.Inputs))
	union.Branches = slices.Clone(union.Branches)
	for i := range inputs {
		var below merger
		if inputs[i], below = m.merge(a.Inputs[i], b.Inputs[i]); inputs[i] == nil {
			return nil, m
		}
		if differences[i] = below.difference; isUnion { // its inputs may number their columns alike
			union.Branches[i] = lists.Map(union.Branches[i], below.rename)
		} else {
			maps.Copy(m.columns, below.columns)
		}
	}
	ops := [2]logical.Operator{a.Op, union}
	if !isUnion {
		ops[1] = logical.MapExprs(b.Op, m.rename)
	}
	if _, scans := a.Op.(logical.Scan); scans && m.fusion != nil {
		ops[0], ops[1] = m.widenScans(a, b)
	}
	if !m.passConditions(&ops, differences) {
		return nil, m
	}
	op, same := m.operator(ops[0], ops[1])
	if !same {
		return nil, m
	}
	return logical.NewNode(op, inputs...), m
}

func (m merger) rename(e *expr.Expr) *expr.Expr { return logical.Substitution(m.columns)(e) }

// operator merges two operators of one type that read the same columns, and reports whether they give the same rows.
func (m merger) operator(mine, theirs logical.Operator) (_ logical.Operator, same bool) {
	switch a := mine.(type) {
	case logical.Scan:
		b := theirs.(logical.Scan)
		a.Texts = mergeLists(m, a.Texts, b.Texts, func(p *logical.ScannedText) **expr.Expr { return &p.Result },
			func(p, q logical.ScannedText) bool { return p.CellText == q.CellText })
		return a, a.Table == b.Table && a.Copy == b.Copy && slices.Equal(a.Files, b.Files) && reflect.DeepEqual(a.Conditions, b.Conditions) &&
			m.pair(a.Columns, b.Columns) && m.pair([]*expr.Expr{a.Position}, []*expr.Expr{b.Position})
	case logical.Values:
		b := theirs.(logical.Values)
		a.Columns, a.Rows, same = mergeTables(m, a.Columns, a.Rows, b.Columns, b.Rows, func(v, w vector.Value) bool { return reflect.DeepEqual(v, w) })
		return a, same
	case logical.SharedScan:
		b := theirs.(logical.SharedScan)
		columns, sources, _ := mergeTables(m, a.Columns, [][]*expr.Expr{a.Sources}, b.Columns, [][]*expr.Expr{b.Sources}, expr.Equal)
		return logical.SharedScan{Subplan: a.Subplan, Sources: sources[0], Columns: columns}, a.Subplan == b.Subplan
	case logical.Expand:
		b := theirs.(logical.Expand)
		a.Columns, a.Sets, same = mergeTables(m, a.Columns, a.Sets, b.Columns, b.Sets, expr.Equal)
		return a, same
	case logical.Union:
		b := theirs.(logical.Union)
		a.Columns, a.Branches, same = mergeTables(m, a.Columns, a.Branches, b.Columns, b.Branches, expr.Equal)
		return a, same
	case logical.Generate:
		b := theirs.(logical.Generate)
		return a, reflect.DeepEqual(a.Mapper(a.Args), b.Mapper(a.Args)) && slices.EqualFunc(a.Args, b.Args, expr.Equal) && m.pair(a.Columns, b.Columns)
	case logical.Aggregate:
		b, before := theirs.(logical.Aggregate), a
		clear(m.columns) // it hides those of its input
		a.Calls = mergeLists(m, a.Calls, b.Calls, func(c *logical.AggregateCall) **expr.Expr { return &c.Column }, func(c, d logical.AggregateCall) bool {
			c.Column, d.Column = nil, nil
			return sameOperator(logical.Aggregate{Calls: []logical.AggregateCall{c}}, logical.Aggregate{Calls: []logical.AggregateCall{d}})
		})
		if !m.always && len(a.Calls) > max(len(before.Calls), len(b.Calls)) && before.Combines() != b.Combines() {
			return nil, false // some calls would lose their combiner
		}
		return a, slices.EqualFunc(a.Keys, b.Keys, sameValue) && reflect.DeepEqual(a.EmptyGroups, b.EmptyGroups) && m.pair(logical.ColumnsOf(a.Keys), logical.ColumnsOf(b.Keys))
	case logical.Window:
		b := theirs.(logical.Window)
		a.Calls = mergeLists(m, a.Calls, b.Calls, func(c *logical.WindowCall) **expr.Expr { return &c.Column }, func(c, d logical.WindowCall) bool {
			c.Column, d.Column = nil, nil
			return sameOperator(logical.Window{Calls: []logical.WindowCall{c}}, logical.Window{Calls: []logical.WindowCall{d}})
		})
		return a, a.SortsLike(b) && a.Order.Requested == b.Order.Requested
	case logical.Join:
		b := theirs.(logical.Join)
		return a, a.Kind == b.Kind && a.Broadcast == b.Broadcast && (a.Subquery == parser.Pos{}) == (b.Subquery == parser.Pos{}) &&
			slices.EqualFunc(a.Conditions, b.Conditions, expr.Equal) && (a.Mark == nil || m.pair([]*expr.Expr{a.Mark}, []*expr.Expr{b.Mark}))
	case logical.Recursion:
		b := theirs.(logical.Recursion)
		return a, a.Depth == b.Depth && a.Distinct == b.Distinct && slices.EqualFunc(logical.Reads(a), logical.Reads(b), expr.Equal) && m.pair(a.Columns, b.Columns)
	case logical.WorkTable:
		b := theirs.(logical.WorkTable)
		return a, a.Depth == b.Depth && a.All == b.All && m.pair(a.Columns, b.Columns) &&
			slices.EqualFunc(a.Columns, b.Columns, func(c, d *expr.Expr) bool { return c.Type == d.Type })
	case logical.Transform:
		b := theirs.(logical.Transform)
		clear(m.columns) // it hides those of its input
		return a, a.Job == b.Job && slices.EqualFunc(a.Args, b.Args, expr.Equal) && m.pair(a.Results, b.Results) && m.pair([]*expr.Expr{a.Position}, []*expr.Expr{b.Position})
	case logical.Distribute:
		b := theirs.(logical.Distribute)
		m.columns[b.Position.Column], b.Position = a.Position, a.Position
		return a, sameOperator(a, b)
	case logical.Filter, logical.Sort, logical.Limit, logical.Materialize:
		return a, sameOperator(a, theirs)
	}
	return nil, false
}

func sameValue(a, b logical.Definition) bool { return expr.Equal(a.Value, b.Value) }

// sameOperator compares operators that define no columns.
func sameOperator(a, b logical.Operator) bool {
	blank := func(e *expr.Expr) *expr.Expr {
		if e == nil {
			return nil
		}
		return logical.True
	}
	return slices.EqualFunc(logical.Reads(a), logical.Reads(b), expr.Equal) && reflect.DeepEqual(logical.MapExprs(a, blank), logical.MapExprs(b, blank))
}

// pair matches columns by their positions, and reports whether there are as many of each.
func (m merger) pair(mine, theirs []*expr.Expr) bool {
	for i := range min(len(mine), len(theirs)) {
		m.columns[theirs[i].Column] = mine[i]
	}
	return len(mine) == len(theirs)
}

// mergeLists merges lists whose items each define a column.
func mergeLists[T any](m merger, mine, theirs []T, columnOf func(*T) **expr.Expr, equal func(T, T) bool) []T {
	all := slices.Clip(mine)
	for i, item := range theirs {
		column := *columnOf(&item)
		matches := func(i int) bool {
			return i < len(all) && (*columnOf(&all[i])).Type == column.Type && equal(all[i], item)
		}
		if !matches(i) { // as it does in the uses of one CTE, however wide
			for i = 0; i < len(all) && !matches(i); {
				i++
			}
		}
		if i == len(all) {
			*columnOf(&item) = m.NewColumn(column.Name, column.Type)
			all = append(all, item)
		}
		m.columns[column.Column] = *columnOf(&all[i])
	}
	return all
}

// mergeTables merges columns that have a value in each of some rows, and reports whether there are as many rows.
func mergeTables[T any](m merger, columns []*expr.Expr, rows [][]T, theirColumns []*expr.Expr, theirRows [][]T, equal func(T, T) bool) ([]*expr.Expr, [][]T, bool) {
	if len(rows) != len(theirRows) {
		return nil, nil, false
	}
	type column struct {
		name   *expr.Expr
		values []T
	}
	byColumn := func(names []*expr.Expr, rows [][]T) (all []column) {
		for i, name := range names {
			all = append(all, column{name, lists.Map(rows, func(row []T) T { return row[i] })})
		}
		return all
	}
	all := mergeLists(m, byColumn(columns, rows), byColumn(theirColumns, theirRows), func(c *column) **expr.Expr { return &c.name },
		func(c, d column) bool { return slices.EqualFunc(c.values, d.values, equal) })
	merged := make([][]T, len(rows))
	for i := range merged {
		merged[i] = lists.Map(all, func(c column) T { return c.values[i] })
	}
	return lists.Map(all, func(c column) *expr.Expr { return c.name }), merged, true
}
