package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

// joinSubquery adds a subquery's column to outer by a join, so that it never runs once per row.
//
// Filters at the top of the subquery become the join's conditions, which is
// enough for most. If steps below them still read the outer row, they are
// rewritten to run for all the distinct outer values at once; base is a cheaper
// source of those than outer, with the same rows and perhaps fewer columns.
func (b *binder) joinSubquery(outer, base *node, d *deferred) *node {
	outerColumns := mentioned(outer.columns...)
	inner, value, conditions := d.subquery.node, d.subquery.value, []*expr.Expr(nil)
	if outerColumns.readIn(inner) {
		inner, value, conditions = liftTop(inner, value)
	} else { // a second row is already too many for a value
		inner = newNode(limit{LimitMapper: operators.LimitMapper{Count: 2}}, inner)
	}
	read := readBy(inner)
	if free := only(outer.columns, mentioned(read...).has); len(free) > 0 {
		if !all(free, mentioned(base.columns...).has) {
			base = outer
		}
		rewriter := &decorrelator{binder: b, source: base, free: free, mayFail: slices.ContainsFunc(read, mayFail)}
		return rewriter.join(outer, inner, value, conditions, d)
	}
	return b.joinValue(outer, inner, value, conditions, d)
}

// liftTop takes the filters and computed columns off the top of a subquery.
func liftTop(n *node, value *expr.Expr) (_ *node, _ *expr.Expr, conditions []*expr.Expr) {
	for ; ; n = n.inputs[0] {
		switch op := n.op.(type) {
		case filter:
			conditions = slices.Concat(op.conditions, conditions)
		case extend:
			inline := inlining(op.definitions)
			value, conditions = repeatable(inline(value)), each(inline.list(conditions), repeatable)
		default:
			return n, value, conditions
		}
	}
}

// joinValue gives each outer row the column of d: the value of its one matching row, or if value is nil whether it has any.
func (b *binder) joinValue(outer, inner *node, value *expr.Expr, conditions []*expr.Expr, d *deferred) *node {
	if value == nil {
		return newNode(join{kind: operators.MarkJoin, conditions: conditions, mark: d.column}, outer, inner)
	}
	if !mentioned(inner.columns...).has(value) {
		matched := b.define("matched", trueExpr)
		inner, value = inner.extended(matched), onlyWhere(matched.column, value)
	}
	return newNode(join{kind: operators.SingleJoin, conditions: conditions, subquery: b.inStatement(d.at)}, outer, inner).extended(definition{d.column, value})
}

// A decorrelator rewrites a tree that reads the free columns of an outer row
// into one that gives the rows for all their values, with those values as columns.
// The method is Neumann and Kemper's, from "Unnesting Arbitrary Queries" (2015).
type decorrelator struct {
	*binder
	source  *node // has the free columns
	free    []*expr.Expr
	mayFail bool // so the tree must not run for values that no outer row has
}

func (d *decorrelator) join(outer, inner *node, value *expr.Expr, conditions []*expr.Expr, result *deferred) *node {
	if op, ok := inner.op.(aggregate); ok && op.hasOneRow() {
		holds := logic(expr.And, conditions...)
		if value == nil {
			value = coalesce(holds, falseExpr)
		} else if len(conditions) > 0 {
			value = onlyWhere(holds, value)
		}
		return d.joinWholeAggregate(outer, d.free, inner).extended(definition{result.column, value})
	}
	inner, bound := d.push(inner)
	return d.joinValue(outer, inner, value, append(d.pairUp(d.free, bound), conditions...), result)
}

// push returns the rewritten tree, and its columns for the free ones.
func (d *decorrelator) push(n *node) (*node, []*expr.Expr) {
	if !d.isCorrelated(n) {
		domain, bound := d.domain()
		return newNode(join{}, n, domain), bound
	}
	switch op := n.op.(type) {
	case join:
		return d.pushJoin(op, n.inputs[0], n.inputs[1])
	case union:
		return d.pushUnion(op, n.inputs)
	case aggregate:
		if op.hasOneRow() {
			domain, bound := d.domain()
			return d.joinWholeAggregate(domain, bound, n), bound
		}
		if len(op.always) > 0 {
			return d.pushGroupingSets(op, n.inputs[0])
		}
		return d.pushAggregate(op, n.inputs[0])
	case filter:
		if rewritten, bound := d.bindByEquality(op, n.inputs[0]); rewritten != nil {
			return rewritten, bound
		}
	}
	input, bound := d.push(n.inputs[0])
	switch op := n.op.mapped(d.binding(bound)).(type) {
	case window:
		op.partition = slices.Concat(bound, op.partition)
		return newNode(op, input), bound
	case limit:
		numbered, number := d.rowNumbers(input, bound, op.order)
		return numbered.filtered(d.call(nowhere, ">", number, integer(op.Offset)), d.call(nowhere, "<=", number, integer(op.Offset+op.Count))), bound
	default:
		return newNode(op, input), bound
	}
}

func (d *decorrelator) isCorrelated(n *node) bool { return mentioned(d.free...).readIn(n) }

// domain returns the distinct values of the free columns.
func (d *decorrelator) domain() (*node, []*expr.Expr) {
	keys := d.defineEach(d.free)
	return newNode(aggregate{keys: keys}, d.source), columnsOf(keys)
}

// binding puts columns for the free ones.
func (d *decorrelator) binding(bound []*expr.Expr) rewrite {
	replacements := map[int]*expr.Expr{}
	for i, column := range d.free {
		replacements[column.Column] = bound[i]
	}
	return substitution(replacements)
}

func (d *decorrelator) pairUp(left, right []*expr.Expr) (conditions []*expr.Expr) {
	for i := range left {
		conditions = append(conditions, d.notDistinct(left[i], right[i]))
	}
	return conditions
}

// bindByEquality does without the domain where a filter equates each free column with a value of its input.
func (d *decorrelator) bindByEquality(op filter, input *node) (*node, []*expr.Expr) {
	if d.mayFail || d.isCorrelated(input) {
		return nil, nil
	}
	var equal []definition
	free := mentioned(d.free...)
	for _, column := range d.free {
		var value *expr.Expr
		for _, condition := range op.conditions {
			if !isCall(condition, "=") {
				continue
			}
			for side, arg := range condition.Args {
				if other := condition.Args[1-side]; expr.Equal(arg, column) && other.Type == column.Type && !free.touches(other) && !mayFail(other) {
					value = other
				}
			}
		}
		if value == nil {
			return nil, nil
		}
		equal = append(equal, d.define(column.Name, value))
	}
	// The equalities stay, as they still drop the NULLs.
	bound := columnsOf(equal)
	return newNode(op.mapped(d.binding(bound)), input.extended(equal...)), bound
}

func (d *decorrelator) pushAggregate(op aggregate, input *node) (*node, []*expr.Expr) {
	input, bound := d.push(input)
	op = op.mapped(d.binding(bound)).(aggregate)
	keys := d.defineEach(bound)
	return newNode(aggregate{keys: slices.Concat(keys, op.keys), calls: op.calls}, input), columnsOf(keys)
}

// joinWholeAggregate adds an aggregate without keys to rows that have the free
// columns' values. A value for which it gets no rows still has its COUNT of 0.
func (d *decorrelator) joinWholeAggregate(rows *node, values []*expr.Expr, n *node) *node {
	op, results := d.withDefaults(n.op.(aggregate))
	groups, bound := d.pushAggregate(op, n.inputs[0])
	return newNode(join{kind: operators.SingleJoin, conditions: d.pairUp(values, bound)}, rows, groups).extended(results...)
}

// withDefaults gives the calls new columns, and defines the old ones from them for rows that may have found no group.
func (d *decorrelator) withDefaults(op aggregate) (_ aggregate, results []definition) {
	op.calls = each(op.calls, func(c aggregateCall) aggregateCall {
		partial := d.newColumn(c.column.Name, c.column.Type)
		results, c.column = append(results, definition{c.column, c.orEmpty(partial)}), partial
		return c
	})
	return op, results
}

// pushGroupingSets adds, for each value of the free columns, the groups that exist even without rows.
func (d *decorrelator) pushGroupingSets(op aggregate, input *node) (*node, []*expr.Expr) {
	keys := columnsOf(op.keys)
	op, results := d.withDefaults(op)
	op.keys = d.defineEach(valuesOf(op.keys))
	groups, bound := d.pushAggregate(op, input)
	domain, domainBound := d.domain()
	always := values{columnsOf(d.defineEach(keys)), op.always}
	found, required := slices.Concat(columnsOf(op.keys), bound), slices.Concat(always.columns, domainBound)
	joined := newNode(join{kind: operators.FullJoin, conditions: d.pairUp(found, required)}, groups, newNode(join{}, domain, newNode(always)))
	bound = columnsOf(d.defineEach(d.free))
	for i, column := range slices.Concat(keys, bound) {
		results = append(results, definition{column, coalesce(found[i], required[i])})
	}
	return joined.extended(results...), bound
}

func (d *decorrelator) pushJoin(op join, left, right *node) (*node, []*expr.Expr) {
	if op.kind == operators.InnerJoin && !d.isCorrelated(left) {
		left, right = right, left
	}
	left, bound := d.push(left)
	if !d.isCorrelated(right) && op.kind != operators.FullJoin {
		return newNode(op.mapped(d.binding(bound)), left, right), bound
	}
	right, rightBound := d.push(right)
	op = op.mapped(d.binding(bound)).(join)
	op.conditions = append(d.pairUp(bound, rightBound), op.conditions...)
	joined := newNode(op, left, right)
	if op.kind != operators.FullJoin {
		return joined, bound
	}
	var either []definition
	for i := range bound {
		either = append(either, d.define(bound[i].Name, coalesce(bound[i], rightBound[i])))
	}
	return joined.extended(either...), columnsOf(either)
}

func (d *decorrelator) pushUnion(op union, inputs []*node) (*node, []*expr.Expr) {
	bound := columnsOf(d.defineEach(d.free))
	pushed := union{columns: slices.Concat(op.columns, bound)}
	inputs = slices.Clone(inputs)
	for i, branch := range op.branches {
		var branchBound []*expr.Expr
		inputs[i], branchBound = d.push(inputs[i])
		pushed.branches = append(pushed.branches, append(d.binding(branchBound).list(branch), branchBound...))
	}
	return newNode(pushed, inputs...), bound
}

// wholeTable returns the aggregate that gives one row.
func wholeTable(calls ...aggregateCall) aggregate {
	return aggregate{calls: calls, always: [][]vector.Value{nil}}
}

func (op aggregate) hasOneRow() bool { return len(op.keys) == 0 && len(op.always) > 0 }
