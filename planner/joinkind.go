package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
)

// withoutPadding returns an outer join without the unmatched rows that the
// conditions above it would drop, or nil if they would drop none.
func withoutPadding(n *node, op join, conditions []*expr.Expr) *node {
	if op.kind != operators.LeftJoin && op.kind != operators.FullJoin {
		return nil
	}
	left, right := n.inputs[0], n.inputs[1]
	needs := func(side *node) bool { return slices.ContainsFunc(conditions, mentioned(side.columns...).rejectsNulls) }
	switch {
	case op.kind == operators.LeftJoin && needs(right):
		op.kind = operators.InnerJoin
	case op.kind == operators.FullJoin && needs(left):
		op.kind = operators.LeftJoin
	case op.kind == operators.FullJoin && needs(right):
		op.kind, left, right = operators.LeftJoin, right, left
	default:
		return nil
	}
	return newNode(op, left, right)
}

// sinkSemiJoins moves each IN or EXISTS that conditions require below the inner joins
// under it, if it reads just one of their smaller tables. It returns n if none moves.
func sinkSemiJoins(n *node, conditions []*expr.Expr) *node {
	op, ok := n.op.(join)
	if !ok || op.kind != operators.MarkJoin {
		return n
	}
	left, right := sinkSemiJoins(n.inputs[0], conditions), n.inputs[1]
	parts, between := innerJoinParts(left)
	read := mentioned(op.conditions...)
	isRead := func(part *node) bool { return slices.ContainsFunc(part.columns, read.has) }
	if targets := only(parts, isRead); len(targets) == 1 && indexOf(conditions, op.mark) >= 0 && !slices.ContainsFunc(op.conditions, mayFail) &&
		slices.ContainsFunc(parts, func(part *node) bool { return part.rows > targets[0].rows }) {
		parts[slices.Index(parts, targets[0])] = newNode(op, targets[0], right)
		joined := parts[0]
		for _, part := range parts[1:] {
			joined = newNode(join{}, joined, part)
		}
		return joined.filtered(between...)
	}
	if left == n.inputs[0] {
		return n
	}
	return newNode(op, left, right)
}
