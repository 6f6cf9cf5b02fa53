package optimize

import (
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// restoreInputOrder sorts the rows of a query that only filters and projects, if the join of a large
// subquery has shuffled them. Rows that then come in a fixed order need no default order.
func (o *optimizer) restoreInputOrder(root *logical.Node) *logical.Node {
	if o.Partitioning != nil {
		return root
	}
	if !inOrder(root) && onlyFiltersAndProjects(root) {
		root = logical.NewNode(logical.Sort{Order: o.Order}, root)
	}
	if inOrder(root) {
		o.Order = logical.Ordering{}
	}
	return root
}

// onlyFiltersAndProjects reports whether the rows are those of inputs in order, but for the joins of subqueries.
func onlyFiltersAndProjects(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Filter, logical.Extend, logical.Generate, logical.Materialize:
		return onlyFiltersAndProjects(n.Inputs[0])
	case logical.SharedScan: // which they may be
		return true
	case logical.Join:
		return (op.Kind == operators.MarkJoin || op.Kind == operators.SingleJoin) && onlyFiltersAndProjects(n.Inputs[0])
	}
	return inOrder(n)
}

// inOrder reports whether the rows come in the same order however the work is cut up.
func inOrder(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Sort, logical.Limit, logical.Distribute, logical.Transform:
		return true
	case logical.Aggregate:
		return len(op.Keys) == 0
	case logical.SharedScan, logical.Window, logical.Expand, logical.Recursion, logical.WorkTable:
		return false
	case logical.Join:
		oneMatch := op.Kind == operators.MarkJoin || op.Kind == operators.SingleJoin
		return op.Broadcast && inOrder(n.Inputs[0]) && (oneMatch || inOrder(n.Inputs[1]))
	}
	return lists.All(n.Inputs, inOrder)
}
