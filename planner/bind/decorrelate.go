package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// joinSubquery adds a subquery's column to outer by a join, so that it never runs once per row.
//
// Filters at the top of the subquery become the join's conditions, which is
// enough for most. If steps below them still read the outer row, they are
// rewritten to run for all the distinct outer values at once; base is a cheaper
// source of those than outer, with the same rows and perhaps fewer columns.
func (b *binder) joinSubquery(outer, base *logical.Node, d *deferred) *logical.Node {
	outerColumns := outer.ColumnSet()
	inner, value, conditions := d.subquery.node, d.subquery.value, []*expr.Expr(nil)
	if outerColumns.ReadIn(inner) {
		inner, value, conditions = liftTop(inner, value)
		if found := b.someElement(inner, conditions); found != nil && value == nil {
			return outer.Extended(logical.Definition{Column: d.column, Value: found})
		}
	} else { // two rows are enough to detect that a scalar subquery has too many
		inner = logical.NewNode(logical.Limit{LimitMapper: operators.LimitMapper{Count: 2}}, inner)
	}
	if read := logical.ReadBy(inner); slices.ContainsFunc(read, outerColumns.Overlaps) {
		free := lists.Filter(outer.Columns, logical.Referenced(read...).Has)
		if !lists.All(free, base.ColumnSet().Has) {
			base = outer
		}
		rewriter := &decorrelator{binder: b, source: base, free: free, mayFail: slices.ContainsFunc(read, logical.MayFail)}
		return rewriter.join(outer, inner, value, conditions, d)
	}
	return b.joinValue(outer, inner, value, conditions, d)
}

// liftTop takes the filters and computed columns off the top of a subquery.
func liftTop(n *logical.Node, value *expr.Expr) (_ *logical.Node, _ *expr.Expr, conditions []*expr.Expr) {
	for ; ; n = n.Inputs[0] {
		switch op := n.Op.(type) {
		case logical.Filter:
			conditions = slices.Concat(op.Conditions, conditions)
		case logical.Extend:
			inline := logical.Inlining(op.Definitions)
			value, conditions = checkSize(inline(value)), lists.Map(inline.List(conditions), checkSize)
		default:
			return n, value, conditions
		}
	}
}

// joinValue gives each outer row the column of d: the value of its one matching row, or if value is nil whether it has any.
func (b *binder) joinValue(outer, inner *logical.Node, value *expr.Expr, conditions []*expr.Expr, d *deferred) *logical.Node {
	if value == nil {
		return logical.NewNode(logical.Join{Kind: operators.MarkJoin, Conditions: conditions, Mark: d.column}, outer, inner)
	}
	if !inner.ColumnSet().Has(value) {
		matched := b.Define("matched", logical.True)
		inner, value = inner.Extended(matched), logical.OnlyWhere(matched.Column, value)
	}
	op := logical.Join{Kind: operators.SingleJoin, Conditions: conditions, Subquery: b.statementPosition(d.at)}
	return logical.NewNode(op, outer, inner).Extended(logical.Definition{Column: d.column, Value: value})
}

// A decorrelator rewrites a tree that reads the free columns of an outer row
// into one that gives the rows for all their values, with those values as columns.
// The method is Neumann and Kemper's, from "Unnesting Arbitrary Queries" (2015).
type decorrelator struct {
	*binder
	source  *logical.Node // has the free columns
	free    []*expr.Expr
	mayFail bool // so the tree must not run for values that no outer row has
	// recursions has a bit for the depth of each whose work table is to have the free columns.
	recursions uint64
}

func (d *decorrelator) join(outer, inner *logical.Node, value *expr.Expr, conditions []*expr.Expr, result *deferred) *logical.Node {
	if op, ok := inner.Op.(logical.Aggregate); ok && op.HasOneRow() {
		holds := logical.And(conditions...)
		if value == nil {
			value = logical.Coalesce(holds, logical.False)
		} else if len(conditions) > 0 {
			value = logical.OnlyWhere(holds, value)
		}
		return d.joinWholeAggregate(outer, d.free, inner).Extended(logical.Definition{Column: result.column, Value: value})
	}
	inner, bound := d.push(inner)
	return d.joinValue(outer, inner, value, append(d.pairUp(d.free, bound), conditions...), result)
}

// push returns the rewritten tree, and its columns for the free ones.
func (d *decorrelator) push(n *logical.Node) (*logical.Node, []*expr.Expr) {
	if !d.isCorrelated(n) {
		domain, bound := d.domain()
		return logical.NewNode(logical.Join{}, n, domain), bound
	}
	switch op := n.Op.(type) {
	case logical.Join:
		return d.pushJoin(op, n.Inputs[0], n.Inputs[1])
	case logical.Recursion:
		return d.pushRecursion(op, n.Inputs[0], n.Inputs[1])
	case logical.WorkTable:
		return d.pushWorkTable(op)
	case logical.Union:
		return d.pushUnion(op, n.Inputs)
	case logical.Aggregate:
		if op.HasOneRow() {
			domain, bound := d.domain()
			return d.joinWholeAggregate(domain, bound, n), bound
		}
		if len(op.EmptyGroups) > 0 {
			return d.pushGroupingSets(op, n.Inputs[0])
		}
		return d.pushAggregate(op, n.Inputs[0])
	case logical.Filter:
		if rewritten, bound := d.bindByEquality(op, n.Inputs[0]); rewritten != nil {
			return rewritten, bound
		}
	}
	input, bound := d.push(n.Inputs[0])
	switch op := logical.MapExprs(n.Op, d.binding(bound)).(type) {
	case logical.Window:
		op.Partition = slices.Concat(bound, op.Partition)
		return logical.NewNode(op, input), bound
	case logical.Limit:
		numbered, number := d.rowNumbers(input, bound, op.Order)
		return numbered.Filtered(d.call(noPos, ">", number, logical.Integer(op.Offset)), d.call(noPos, "<=", number, logical.Integer(op.Offset+op.Count))), bound
	default:
		return logical.NewNode(op, input), bound
	}
}

func (d *decorrelator) isCorrelated(n *logical.Node) bool {
	return logical.Referenced(d.free...).ReadIn(n) || d.recursions != 0 && n.OpenRecursions()&d.recursions != 0
}

// domain returns the distinct values of the free columns.
func (d *decorrelator) domain() (*logical.Node, []*expr.Expr) {
	keys := d.DefineEach(d.free)
	return logical.NewNode(logical.Aggregate{Keys: keys}, d.source), logical.ColumnsOf(keys)
}

// binding replaces the free columns by the bound ones.
func (d *decorrelator) binding(bound []*expr.Expr) logical.ExprRewrite {
	return logical.Replacing(d.free, bound)
}

func (d *decorrelator) pairUp(left, right []*expr.Expr) (conditions []*expr.Expr) {
	for i := range left {
		conditions = append(conditions, d.notDistinct(left[i], right[i]))
	}
	return conditions
}

// bindByEquality avoids joining the domain where a filter equates each free column with a value of its input.
func (d *decorrelator) bindByEquality(op logical.Filter, input *logical.Node) (*logical.Node, []*expr.Expr) {
	if d.mayFail || d.isCorrelated(input) {
		return nil, nil
	}
	var equal []logical.Definition
	free := logical.Referenced(d.free...)
	for _, column := range d.free {
		var value *expr.Expr
		for _, condition := range op.Conditions {
			if !logical.IsCall(condition, "=") {
				continue
			}
			for side, arg := range condition.Args {
				if other := condition.Args[1-side]; expr.Equal(arg, column) && other.Type == column.Type && !free.Overlaps(other) && !logical.MayFail(other) {
					value = other
				}
			}
		}
		if value == nil {
			return nil, nil
		}
		equal = append(equal, d.Define(column.Name, value))
	}
	// The equalities stay, as they still drop the NULLs.
	bound := logical.ColumnsOf(equal)
	return logical.NewNode(logical.MapExprs(op, d.binding(bound)), input.Extended(equal...)), bound
}

func (d *decorrelator) pushAggregate(op logical.Aggregate, input *logical.Node) (*logical.Node, []*expr.Expr) {
	input, bound := d.push(input)
	op = logical.MapExprs(op, d.binding(bound))
	keys := d.DefineEach(bound)
	return logical.NewNode(logical.Aggregate{Keys: slices.Concat(keys, op.Keys), Calls: op.Calls}, input), logical.ColumnsOf(keys)
}

// joinWholeAggregate adds an aggregate without keys to rows that have the free
// columns' values. A value for which it gets no rows still has its COUNT of 0.
func (d *decorrelator) joinWholeAggregate(rows *logical.Node, values []*expr.Expr, n *logical.Node) *logical.Node {
	op, results := d.withDefaults(n.Op.(logical.Aggregate))
	groups, bound := d.pushAggregate(op, n.Inputs[0])
	return logical.NewNode(logical.Join{Kind: operators.SingleJoin, Conditions: d.pairUp(values, bound)}, rows, groups).Extended(results...)
}

// withDefaults gives the calls new columns, and defines the old ones from them for rows that may have found no group.
func (d *decorrelator) withDefaults(op logical.Aggregate) (_ logical.Aggregate, results []logical.Definition) {
	op.Calls = lists.Map(op.Calls, func(c logical.AggregateCall) logical.AggregateCall {
		partial := d.NewColumn(c.Column.Name, c.Column.Type)
		results, c.Column = append(results, logical.Definition{Column: c.Column, Value: c.OrEmpty(partial)}), partial
		return c
	})
	return op, results
}

// pushGroupingSets adds, for each value of the free columns, the groups that exist even without rows.
func (d *decorrelator) pushGroupingSets(op logical.Aggregate, input *logical.Node) (*logical.Node, []*expr.Expr) {
	keys := logical.ColumnsOf(op.Keys)
	op, results := d.withDefaults(op)
	op.Keys = d.DefineEach(logical.ValuesOf(op.Keys))
	groups, bound := d.pushAggregate(op, input)
	domain, domainBound := d.domain()
	always := logical.Values{Columns: logical.ColumnsOf(d.DefineEach(keys)), Rows: op.EmptyGroups}
	found, required := slices.Concat(logical.ColumnsOf(op.Keys), bound), slices.Concat(always.Columns, domainBound)
	emptyGroups := logical.NewNode(logical.Join{}, domain, logical.NewNode(always))
	joined := logical.NewNode(logical.Join{Kind: operators.FullJoin, Conditions: d.pairUp(found, required)}, groups, emptyGroups)
	bound = logical.ColumnsOf(d.DefineEach(d.free))
	for i, column := range slices.Concat(keys, bound) {
		results = append(results, logical.Definition{Column: column, Value: logical.Coalesce(found[i], required[i])})
	}
	return joined.Extended(results...), bound
}

func (d *decorrelator) pushJoin(op logical.Join, left, right *logical.Node) (*logical.Node, []*expr.Expr) {
	if op.Kind == operators.InnerJoin && !d.isCorrelated(left) {
		left, right = right, left
	}
	left, bound := d.push(left)
	if !d.isCorrelated(right) && op.Kind != operators.FullJoin {
		return logical.NewNode(logical.MapExprs(op, d.binding(bound)), left, right), bound
	}
	right, rightBound := d.push(right)
	op = logical.MapExprs(op, d.binding(bound))
	op.Conditions = append(d.pairUp(bound, rightBound), op.Conditions...)
	joined := logical.NewNode(op, left, right)
	if op.Kind != operators.FullJoin {
		return joined, bound
	}
	var either []logical.Definition
	for i := range bound {
		either = append(either, d.Define(bound[i].Name, logical.Coalesce(bound[i], rightBound[i])))
	}
	return joined.Extended(either...), logical.ColumnsOf(either)
}

func (d *decorrelator) pushUnion(op logical.Union, inputs []*logical.Node) (*logical.Node, []*expr.Expr) {
	bound := logical.ColumnsOf(d.DefineEach(d.free))
	pushed := logical.Union{Columns: slices.Concat(op.Columns, bound)}
	inputs = slices.Clone(inputs)
	for i, branch := range op.Branches {
		var branchBound []*expr.Expr
		inputs[i], branchBound = d.push(inputs[i])
		pushed.Branches = append(pushed.Branches, append(d.binding(branchBound).List(branch), branchBound...))
	}
	return logical.NewNode(pushed, inputs...), bound
}

// wholeTable returns the aggregate that gives one row.
func wholeTable(calls ...logical.AggregateCall) logical.Aggregate {
	return logical.Aggregate{Calls: calls, EmptyGroups: [][]vector.Value{nil}}
}
