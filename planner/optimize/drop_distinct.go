package optimize

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// dropDistinct leaves out the shuffle of a DISTINCT whose rows are distinct already,
// or are a side of UNION, INTERSECT or EXCEPT, which group them anyway.
func (o *optimizer) dropDistinct(root *logical.Node) *logical.Node {
	without := func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Aggregate)
		if !ok || len(op.Calls)+len(op.EmptyGroups) > 0 || !lists.All(logical.ColumnsOf(op.Keys), equalMeansSame) {
			return n
		}
		if rows := o.estimator.Rows(n); !o.pays(groupingCost(op, rows, rows)) {
			return n
		}
		// A union of one side hides the columns of its input, as the aggregate did.
		return logical.NewNode(logical.Union{Columns: logical.ColumnsOf(op.Keys), Branches: [][]*expr.Expr{logical.ValuesOf(op.Keys)}}, n.Inputs[0])
	}
	return root.Transform(func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Aggregate)
		if !ok || !lists.All(op.Calls, logical.AggregateCall.IsExtreme) {
			return n
		}
		if union, ok := n.Inputs[0].Op.(logical.Union); ok {
			return logical.NewNode(op, logical.NewNode(union, lists.Map(n.Inputs[0].Inputs, without)...))
		}
		if isUnique(n.Inputs[0], logical.ValuesOf(op.Keys)) {
			return without(n)
		}
		return n
	})
}

// isUnique reports whether the plan proves that no two rows of a node have the same values of some expressions.
func isUnique(n *logical.Node, keys []*expr.Expr) bool {
	switch op := n.Op.(type) {
	case logical.Aggregate:
		return len(op.Keys) > 0 && lists.All(op.Keys, func(key logical.Definition) bool { return logical.IndexOf(keys, key.Column) >= 0 })
	case logical.Filter, logical.Extend, logical.Window:
		return isUnique(n.Inputs[0], keys)
	case logical.Join:
		equalities, _ := logical.JoinKeys(op.Conditions, n.Inputs[0], n.Inputs[1])
		equalities = lists.Filter(equalities, func(e logical.Equality) bool { return e.Sides[0].Type == e.Sides[1].Type })
		matchesOnce := op.Kind == operators.MarkJoin || op.Kind == operators.SingleJoin || (op.Kind == operators.InnerJoin || op.Kind == operators.LeftJoin) &&
			isUnique(n.Inputs[1], lists.Map(equalities, func(e logical.Equality) *expr.Expr { return e.Sides[1] }))
		return matchesOnce && isUnique(n.Inputs[0], keys)
	}
	return false
}
