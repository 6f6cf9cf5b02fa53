package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// pushFilters moves every filter as close to the scans as it can go. On the way, conditions narrow
// outer joins, are copied to equal keys, and let scans skip files and row groups.
func (o *optimizer) pushFilters(root *logical.Node) *logical.Node { return o.pushDown(root, nil) }

// pushDown returns n filtered by conditions, with every filter as early as it can be.
func (o *optimizer) pushDown(n *logical.Node, conditions []*expr.Expr) *logical.Node {
	if i := slices.IndexFunc(conditions, logical.IsConstant); i >= 0 { // SplitConditions drops the true ones
		if slices.ContainsFunc(conditions[:i], logical.Raises) {
			return o.pushDown(n, conditions[:i]).Filtered(logical.False)
		}
		return o.withoutRows(n)
	}
	var below, above []*expr.Expr
	switch op := n.Op.(type) {
	case logical.Filter:
		return o.pushDown(n.Inputs[0], slices.Concat(logical.SplitConditions(op.Conditions...), conditions))
	case logical.Scan:
		return skipFiles(o.estimator.Context(), withReaderConditions(op, conditions), conditions)
	case logical.Join:
		if op.Kind == operators.InnerJoin {
			return o.pushIntoInnerJoins(n, conditions)
		}
		if narrower := narrowOuterJoin(n, op, conditions); narrower != nil && o.Enabled("narrow_outer_join") {
			return o.pushDown(narrower, conditions)
		}
		return o.pushIntoJoin(n, op, conditions)
	case logical.Union:
		inputs := slices.Clone(n.Inputs)
		for i, branch := range op.Branches {
			inputs[i] = o.pushDown(inputs[i], logical.SplitConditions(logical.Replacing(op.Columns, branch).List(conditions)...))
		}
		return logical.NewNode(op, inputs...)
	case logical.Aggregate:
		if above = conditions; len(op.EmptyGroups) == 0 {
			below, above = movable(conditions, keepsWholeGroups(logical.ColumnsOf(op.Keys)))
			below = logical.SplitConditions(logical.Inlining(op.Keys).List(below)...)
		}
	case logical.Window:
		below, above = movable(conditions, keepsWholeGroups(lists.Filter(op.Partition, logical.IsColumn)))
	case logical.Extend, logical.Generate, logical.Expand, logical.Sort:
		below, above = movable(conditions, n.Inputs[0].ColumnSet().Covers)
	default:
		above = conditions
	}
	return logical.NewNode(n.Op, lists.Map(n.Inputs, func(input *logical.Node) *logical.Node { return o.pushDown(input, below) })...).Filtered(above...)
}

// keepsWholeGroups returns the test whether a condition holds alike for all rows with equal keys.
func keepsWholeGroups(keys []*expr.Expr) func(*expr.Expr) bool {
	same, others := lists.Partition(keys, equalMeansSame)
	covers := logical.Referenced(same...).Covers
	return func(e *expr.Expr) bool {
		return covers(e) || slices.ContainsFunc(others, func(key *expr.Expr) bool { return comparesWithConstants(e, key) })
	}
}

// withoutRows still runs the programs and checks in a tree.
func (o *optimizer) withoutRows(n *logical.Node) *logical.Node {
	if !n.RunsProgram() && !n.Checks() {
		return n.Emptied()
	}
	return logical.NewNode(n.Op, lists.Map(n.Inputs, o.pushFilters)...).Filtered(logical.False)
}

// pushIntoInnerJoins flattens a run of inner joins into one MultiJoin, with the conditions that no input can test alone.
func (o *optimizer) pushIntoInnerJoins(n *logical.Node, above []*expr.Expr) (joined *logical.Node) {
	var all innerJoins
	all.add(n)
	if all.conditions = append(all.conditions, above...); slices.ContainsFunc(all.conditions, logical.IsConstant) {
		return o.withoutRows(n)
	}
	for _, group := range all.groups() {
		var inputs []*logical.Node
		conditions := group.conditions
		if joined != nil {
			var late []*expr.Expr
			late, conditions = movable(conditions, joined.ColumnSet().Covers)
			inputs = append(inputs, joined.Filtered(late...))
		}
		copies := o.copyConditions(slices.Concat(group.inputs, inputs), conditions, conditions, 0)
		for _, input := range group.inputs {
			var below []*expr.Expr
			columns := input.ColumnSet()
			below, conditions = movable(conditions, columns.Covers)
			inputs = append(inputs, o.pushDown(input, slices.Concat(below, logical.Implied(conditions, columns), lists.Filter(copies, columns.Covers))))
		}
		joined = logical.NewNode(logical.MultiJoin{Conditions: conditions}, inputs...)
	}
	return joined
}

func (o *optimizer) pushIntoJoin(n *logical.Node, op logical.Join, conditions []*expr.Expr) *logical.Node {
	left, right := n.Inputs[0], n.Inputs[1]
	op.Conditions = logical.SplitConditions(op.Conditions...)
	var toLeft, toRight []*expr.Expr
	if op.Kind != operators.FullJoin {
		toLeft, conditions = movable(conditions, left.ColumnSet().Covers)
		toRight, op.Conditions = movable(op.Conditions, right.ColumnSet().Covers)
		toRight = append(toRight, o.copyConditions(n.Inputs, op.Conditions, toLeft, 1)...)
	}
	return logical.NewNode(op, o.pushDown(left, toLeft), o.pushDown(right, toRight)).Filtered(conditions...)
}

// movable divides conditions into those that may move down and those that
// stay. One that may fail never passes an earlier one, which may be its guard, and none passes a check.
func movable(conditions []*expr.Expr, fits func(*expr.Expr) bool) (moved, kept []*expr.Expr) {
	for i, condition := range conditions {
		if len(kept) > 0 && logical.Raises(kept[len(kept)-1]) {
			return moved, append(kept, conditions[i:]...)
		}
		if fits(condition) && (len(kept) == 0 || !logical.MayFail(condition)) {
			moved = append(moved, condition)
		} else {
			kept = append(kept, condition)
		}
	}
	return moved, kept
}
