package optimize

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// orderAlternatives puts first the ORs of a join that leave the fewest pairs, if it has many, as a NOT IN of
// long rows does. Only the first few get lookups.
func (o *optimizer) orderAlternatives(root *logical.Node) *logical.Node {
	const fewORs = 3
	return root.Transform(func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Join)
		ors, others := lists.Partition(op.Conditions, func(e *expr.Expr) bool { return e.Op == expr.Or })
		if !ok || len(ors) <= fewORs || slices.ContainsFunc(op.Conditions, logical.MayFail) {
			return n
		}
		pairs := map[*expr.Expr]float64{}
		for _, or := range ors {
			pairs[or] = o.estimator.Rows(logical.NewNode(logical.Join{Conditions: []*expr.Expr{or}}, n.Inputs...))
		}
		slices.SortStableFunc(ors, func(a, b *expr.Expr) int { return cmp.Compare(pairs[a], pairs[b]) })
		op.Conditions, o.Speculative = append(others, ors...), true
		return logical.NewNode(op, n.Inputs...)
	})
}
