package logical

import "slices"

// WithOwnSubplans returns a bound tree in which each subplan of a SharedScan has a new top node, and those nodes, each
// before any that it reads. Such a node is a Materialize, which Rewrite changes in place for all its readers.
func WithOwnSubplans(root *Node) (_ *Node, subplans []*Node) {
	copies := map[*Node]*Node{}
	var relink func(n *Node) *Node
	relink = func(n *Node) *Node {
		op, ok := n.Op.(SharedScan)
		if !ok {
			return n
		}
		if copies[op.Subplan] == nil {
			copies[op.Subplan] = NewNode(Materialize{}, op.Subplan.Inputs[0].Transform(relink))
			subplans = append(subplans, copies[op.Subplan])
		}
		op.Subplan = copies[op.Subplan]
		return NewNode(op)
	}
	root = root.Transform(relink)
	slices.Reverse(subplans)
	return root, subplans
}

// Rewrite replaces the tree below a node from WithOwnSubplans.
func (n *Node) Rewrite(f func(*Node) *Node) { *n = *NewNode(n.Op, f(n.Inputs[0])) }
