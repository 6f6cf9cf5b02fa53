package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// A use is a subplan, and how the operators above it read its rows.
type use struct {
	node    *logical.Node
	limited bool // a LIMIT may stop before the last row
	lazy    bool // they convert columns only for some rows, or may fail at one whose line the error should give
	narrow  bool // they end in a Union that Narrows
	// kept, if set, estimates the share of its rows that pass the run-time filters of the joins above. Those cannot enter a shared subplan.
	kept func() float64

	sources    []*expr.Expr // the columns of the shared subplan that stand for its own
	conditions []*expr.Expr // keep its rows of those of the shared subplan
}

// A shared is a subplan that has the rows and columns of all its uses.
type shared struct {
	root  *logical.Node
	uses  []use
	fused bool // some uses have filters of their own
}

// pruned returns the subplan with only the columns that its uses read.
func (s *shared) pruned() *logical.Node {
	if len(s.uses) == 1 {
		return s.root
	}
	var read []*expr.Expr
	for _, u := range s.uses {
		read = append(append(read, u.sources...), u.conditions...)
	}
	s.root = prune(s.root, logical.Referenced(read...))
	return s.root
}

// shareSubplans makes the tree a graph: subplans that give the same rows run once, where that is cheaper.
//
// The binder has written out each use of a CTE or view, and the other rewrites have fitted each to its reader.
// So a use that has had filters of its own pushed into it differs from the others, until fuseSubplans joins them again.
// The nodes are pruneColumns' own copies, so they are changed in place.
func (o *optimizer) shareSubplans(root *logical.Node) *logical.Node {
	var byHeight [][]use
	for _, tree := range append(lists.Map(o.subplans, func(n *logical.Node) *logical.Node { return n.Inputs[0] }), root) {
		height := o.shapeOf(tree).height
		byHeight = append(byHeight, make([][]use, max(height+1-len(byHeight), 0))...)
		byHeight[height] = append(byHeight[height], use{node: tree})
	}
	for height := len(byHeight) - 1; height >= 0; height-- { // so the largest subplans are found first
		groups := o.mergeUses(byHeight[height])
		if o.Enabled("fuse_subplans") {
			groups = o.fuseSubplans(groups)
		}
		for _, s := range groups {
			left := s.uses
			if len(s.uses) > 1 && (isMaterialized(s.root) || s.fused || o.sharedCost(s) < o.separateCost(s)) {
				o.replaceUses(s)
				left = []use{{node: s.root}}
			}
			for _, u := range slices.Concat(lists.Map(left, o.inputsOf)...) {
				if below := o.shapeOf(u.node).height; below < height {
					byHeight[below] = append(byHeight[below], u)
				}
			}
		}
	}
	return root
}

// replaceUses has each use read the shared subplan.
func (o *optimizer) replaceUses(s *shared) {
	root := s.pruned()
	for _, u := range s.uses {
		u.node.Op, u.node.Inputs = logical.SharedScan{Subplan: root, Sources: u.sources}, nil
		if len(u.conditions) == 0 {
			continue
		}
		tested := lists.Filter(root.Columns, logical.Referenced(u.conditions...).Has)
		own := o.DefineEach(tested) // another use may meet this one in a join
		scan := &logical.Node{
			Op: logical.SharedScan{Subplan: root, Sources: slices.Concat(u.sources, tested)}, Columns: slices.Concat(u.node.Columns, logical.ColumnsOf(own)),
		}
		u.node.Op, u.node.Inputs = logical.Filter{Conditions: logical.Replacing(tested, logical.ColumnsOf(own)).List(u.conditions)}, []*logical.Node{scan}
	}
}

// These keep planning linear: a subplan may grow with each use, and many that differ may have one shape.
const maxUses, maxCandidates = 32, 16

// mergeUses puts each use together with those that give the same rows.
func (o *optimizer) mergeUses(uses []use) (all []*shared) {
	byShape := map[shape][]*shared{}
	for _, u := range uses {
		canShare, key := o.canShare(u), o.shapeOf(u.node)
		candidates := byShape[key][max(len(byShape[key])-maxCandidates, 0):]
		if canShare && slices.ContainsFunc(candidates, func(s *shared) bool { return s.add(o.Metadata, u) }) {
			continue
		}
		u.sources = u.node.Columns
		s := &shared{root: u.node, uses: []use{u}}
		if all = append(all, s); canShare {
			byShape[key] = append(byShape[key], s)
		}
	}
	return all
}

func (s *shared) add(metadata *logical.Metadata, u use) bool {
	if len(s.uses) >= maxUses && !isMaterialized(s.root) {
		return false
	}
	root, m := merger{Metadata: metadata}.merge(s.root, u.node)
	if root != nil {
		u.sources = lists.Map(u.node.Columns, m.rename)
		s.root, s.uses = root, append(s.uses, u)
	}
	return root != nil
}

// inputsOf returns the uses of a subplan's own inputs.
func (o *optimizer) inputsOf(u use) (uses []use) {
	n := belowExtends(u.node)
	if _, transforms := n.Op.(logical.Transform); transforms { // stored rows would come in other tasks
		n = n.Inputs[0].TaskSource()
	}
	_, limits := n.Op.(logical.Limit)
	union, _ := n.Op.(logical.Union)
	lazy := readsLazily(n.Op)
	for i, input := range n.Inputs {
		below := use{node: input, lazy: lazy, kept: o.keptBelow(u, i)}
		if _, loadsAll := n.Op.(logical.Expand); streams(n, i) {
			below.limited, below.lazy = u.limited || limits, lazy || u.lazy && !loadsAll || dropsRows(n.Op)
		}
		below.narrow = (u.narrow || union.Narrows) && i == 0 && !isMaterialized(input)
		if below.limited { // rows beyond the limit must not fail in a column that only this use computes
			below.node = belowExtends(input)
		}
		uses = append(uses, below)
	}
	return uses
}

// readsLazily reports whether an operator may leave a cell unconverted, or fail at a row whose line it should give.
func readsLazily(op logical.Operator) bool {
	if a, ok := op.(logical.Aggregate); ok && slices.ContainsFunc(a.Calls, func(c logical.AggregateCall) bool { return c.Filter != nil }) {
		return true
	}
	return slices.ContainsFunc(logical.Reads(op), func(e *expr.Expr) bool {
		return logical.MayFail(e) || e.Contains(func(e *expr.Expr) bool {
			return e.Op == expr.Case || e.Op == expr.Coalesce || e.Op == expr.And || e.Op == expr.Or
		})
	})
}

func dropsRows(op logical.Operator) bool {
	switch op.(type) {
	case logical.Filter, logical.Join, logical.Generate:
		return true
	}
	return false
}

// streams reports whether a node passes the rows of an input on as they come.
func streams(n *logical.Node, input int) bool {
	switch op := n.Op.(type) {
	case logical.Aggregate, logical.Window, logical.Sort, logical.Distribute:
		return false
	case logical.Limit:
		return len(op.Order.Keys) == 0
	case logical.Join:
		return op.Broadcast && input == 0
	}
	return true
}

// canShare also leaves out a subplan whose rows differ from one iteration of a recursion to the next.
func (o *optimizer) canShare(u use) bool {
	return !u.narrow && o.canStore(reading{u.node, u.limited, u.lazy}) && (o.Recursions == 0 || u.node.OpenRecursions() == 0)
}

// A reading is the part of a use that decides whether its rows can be stored.
type reading struct {
	node          *logical.Node
	limited, lazy bool
}

// canStore reports whether storing a subplan's rows reads nothing that a use would have skipped.
// Rows that come straight from a generator are not stored either, since nothing predicts how many there are.
func (o *optimizer) canStore(r reading) (can bool) {
	if can, known := o.storable[r]; known {
		return can
	}
	switch r.node.Op.(type) {
	case logical.Materialize, logical.Transform:
		return true
	case logical.Recursion:
		return !r.limited
	case logical.Generate:
		return false
	}
	can = len(r.node.Inputs) > 0 || !r.limited && !r.lazy
	for i, input := range r.node.Inputs {
		can = can && (!streams(r.node, i) || o.canStore(reading{input, r.limited, r.lazy}))
	}
	o.storable[r] = can
	return can
}

func isMaterialized(n *logical.Node) bool {
	switch belowExtends(n).Op.(type) {
	case logical.Materialize, logical.Transform:
		return true
	}
	return false
}
