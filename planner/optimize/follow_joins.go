package optimize

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// followJoins makes an order that the query has not asked for that in which broadcast joins give
// their rows. They then need no sort, and joins that are shuffled after all give the same rows.
func (o *optimizer) followJoins(root *logical.Node) *logical.Node {
	o.Order = asJoined(o.Order, root)
	return root
}

// followJoinsToLimits does the same for the order in which a LIMIT takes its rows.
func followJoinsToLimits(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Limit)
		if !ok {
			return n
		}
		op.Order = asJoined(op.Order, n.Inputs[0])
		return logical.NewNode(op, n.Inputs...)
	})
}

func asJoined(order logical.Ordering, n *logical.Node) logical.Ordering {
	inputs := joinedInputs(n)
	if order.Requested > 0 || len(inputs) < 2 || !lists.All(inputs, inOrder) {
		return order
	}
	graph := logical.NewJoinGraph(inputs, nil)
	place := func(key logical.SortKey) int {
		if i := append(graph.InputsOf(key.Value), 0)[0]; inputs[i].ColumnSet().Covers(key.Value) {
			return i
		}
		return len(inputs)
	}
	order.Keys = slices.SortedStableFunc(slices.Values(order.Keys), func(a, b logical.SortKey) int { return cmp.Compare(place(a), place(b)) })
	return order
}

// joinedInputs returns, from the left, the inputs whose rows are paired in those of a tree.
func joinedInputs(n *logical.Node) []*logical.Node {
	switch op := n.Op.(type) {
	case logical.Filter, logical.Extend, logical.Generate:
		if below := joinedInputs(n.Inputs[0]); len(below) > 1 {
			return below
		}
	case logical.Join:
		if op.Kind == operators.InnerJoin || op.Kind == operators.LeftJoin {
			return append(joinedInputs(n.Inputs[0]), joinedInputs(n.Inputs[1])...)
		}
		if below := joinedInputs(n.Inputs[0]); len(below) > 1 && op.Kind != operators.FullJoin {
			return below
		}
	}
	return []*logical.Node{n}
}
