package optimize

import (
	"slices"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// dropEmpty removes the steps that can give no rows because a filter has emptied an input, such as the side of a union that it rules out.
func (o *optimizer) dropEmpty(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		if !slices.ContainsFunc(n.Inputs, isEmpty) || n.RunsProgram() || n.Checks() {
			return n
		}
		switch op := n.Op.(type) {
		case logical.Filter, logical.Extend, logical.Expand, logical.Window, logical.Sort, logical.MultiJoin:
			return n.Emptied()
		case logical.Aggregate:
			if len(op.EmptyGroups) == 0 {
				return n.Emptied()
			}
		case logical.Join:
			if op.Kind != operators.FullJoin && isEmpty(n.Inputs[0]) {
				return n.Emptied()
			}
		case logical.Union:
			left, inputs := logical.Union{Columns: op.Columns}, []*logical.Node(nil)
			for i, input := range n.Inputs {
				if !isEmpty(input) {
					left.Branches, inputs = append(left.Branches, op.Branches[i]), append(inputs, input)
				}
			}
			if len(inputs) == 0 {
				return n.Emptied()
			}
			return logical.NewNode(left, inputs...)
		}
		return n
	})
}

func isEmpty(n *logical.Node) bool {
	op, ok := n.Op.(logical.Values)
	return ok && len(op.Rows) == 0
}
