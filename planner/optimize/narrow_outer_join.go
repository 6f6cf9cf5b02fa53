package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// narrowOuterJoin returns an outer join without the unmatched rows that the
// conditions above it would drop, or nil if they would drop none.
func narrowOuterJoin(n *logical.Node, op logical.Join, conditions []*expr.Expr) *logical.Node {
	if op.Kind != operators.LeftJoin && op.Kind != operators.FullJoin {
		return nil
	}
	left, right := n.Inputs[0], n.Inputs[1]
	needs := func(side *logical.Node) bool {
		return slices.ContainsFunc(conditions, side.ColumnSet().RejectsNulls)
	}
	switch {
	case op.Kind == operators.LeftJoin && needs(right):
		op.Kind = operators.InnerJoin
	case op.Kind == operators.FullJoin && needs(left):
		op.Kind = operators.LeftJoin
	case op.Kind == operators.FullJoin && needs(right):
		op.Kind, left, right = operators.LeftJoin, right, left
	default:
		return nil
	}
	return logical.NewNode(op, left, right)
}

// narrowBelowJoins does the same for conditions that read several inputs of an inner join, which filter pushdown leaves at that join.
func narrowBelowJoins(root *logical.Node) *logical.Node {
	var narrow func(n *logical.Node, conditions []*expr.Expr) *logical.Node
	narrow = func(n *logical.Node, conditions []*expr.Expr) *logical.Node {
		const nearest = 100 // so that a chain of joins does not copy the conditions of all
		conditions = conditions[max(len(conditions)-nearest, 0):]
		below := make([][]*expr.Expr, len(n.Inputs))
		switch op := n.Op.(type) {
		case logical.Filter:
			below[0] = slices.Concat(conditions, op.Conditions)
		case logical.Join:
			if narrower := narrowOuterJoin(n, op, conditions); narrower != nil {
				return narrow(narrower, conditions)
			}
			switch op.Kind {
			case operators.InnerJoin:
				below[0] = slices.Concat(conditions, op.Conditions)
				below[1] = below[0]
			case operators.LeftJoin, operators.MarkJoin:
				below[0] = conditions
			}
		}
		inputs := slices.Clone(n.Inputs)
		for i, input := range inputs {
			inputs[i] = narrow(input, below[i])
		}
		if slices.Equal(inputs, n.Inputs) {
			return n
		}
		return logical.NewNode(n.Op, inputs...)
	}
	return narrow(root, nil)
}
