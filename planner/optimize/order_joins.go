package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// maxAttachments is the most outer and semi joins that are ordered together with inner joins.
const maxAttachments = 4

// orderJoins replaces each MultiJoin, with the outer and semi joins next to it, by the tree of joins that looks cheapest.
func (o *optimizer) orderJoins(root *logical.Node) *logical.Node {
	read := slices.Clone(o.Columns)
	for steps := []*logical.Node{root}; len(steps) > 0; steps = append(steps[1:], steps[0].Inputs...) {
		switch steps[0].Op.(type) {
		case logical.Filter, logical.Join, logical.MultiJoin:
		default:
			read = append(read, logical.Reads(steps[0].Op)...)
		}
	}
	carried := carriedBy(read)
	var order func(n *logical.Node) *logical.Node
	order = func(n *logical.Node) *logical.Node {
		r := o.regionAt(n)
		if len(r.inputs) == 1 && len(r.attachments) < 2 {
			if inputs := lists.Map(n.Inputs, order); !slices.Equal(inputs, n.Inputs) {
				return logical.NewNode(n.Op, inputs...)
			}
			return n
		}
		r.graph = logical.NewJoinGraph(lists.Map(r.inputs, order), r.conditions)
		r.places = make([]int, len(r.inputs))
		for _, a := range r.attachments {
			a.right = order(a.join.Inputs[1])
		}
		return r.build(o.searchJoins(r, carried)).Filtered(r.conditions...)
	}
	return order(root)
}

// A region is some joins that may run in any order.
type region struct {
	inputs      []*logical.Node
	conditions  []*expr.Expr // of the inner joins; those that build has not placed yet
	attachments []*attachment
	joins       int // the inner ones
	graph       *logical.JoinGraph
	places      []int // of each input from the left, counted from 1, once build has reached it
	built       int
}

// An attachment is a left join or that of a subquery, with the filter above it. It gives the same rows wherever
// it stands among inner joins that do not read its columns, if it has the columns that it reads.
type attachment struct {
	top, join *logical.Node
	computed  []logical.Definition // for the filter
	filter    []*expr.Expr
	right     *logical.Node // with its joins in order
}

func (a *attachment) reads() []*expr.Expr {
	return slices.Concat(logical.Reads(a.join.Op), logical.ValuesOf(a.computed), a.filter)
}

// gives returns the columns that it adds.
func (a *attachment) gives() logical.ColumnSet {
	return logical.Referenced(a.top.Columns[len(a.join.Inputs[0].Columns):]...)
}

func attachmentAt(n *logical.Node) *attachment {
	a := &attachment{top: n, join: n}
	if op, ok := n.Op.(logical.Filter); ok {
		a.join, a.filter = n.Inputs[0], op.Conditions
		if op, ok := a.join.Op.(logical.Extend); ok {
			a.join, a.computed = a.join.Inputs[0], op.Definitions
		}
	}
	op, ok := a.join.Op.(logical.Join)
	if ok && (op.Kind == operators.LeftJoin || op.Kind == operators.MarkJoin || op.Kind == operators.SingleJoin && hasAtMostOneRow(a.join.Inputs[1])) {
		return a
	}
	return nil
}

// hasAtMostOneRow reports whether a scalar subquery is sure not to fail for a second row.
func hasAtMostOneRow(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Aggregate:
		return len(op.Keys) == 0
	case logical.Values:
		return len(op.Rows) <= 1
	case logical.Limit:
		return op.Count <= 1 || hasAtMostOneRow(n.Inputs[0])
	case logical.Filter, logical.Extend:
		return hasAtMostOneRow(n.Inputs[0])
	}
	return false
}

// regionAt gathers the joins at the top of a tree. Where a condition may fail, any join may be its guard, so only inner joins move.
func (o *optimizer) regionAt(n *logical.Node) *region {
	r := new(region)
	r.gather(n, nil, maxAttachments)
	if !o.Enabled("order_joins") || slices.ContainsFunc(r.conditions, logical.MayFail) ||
		slices.ContainsFunc(r.attachments, func(a *attachment) bool { return slices.ContainsFunc(a.reads(), logical.MayFail) }) {
		r = new(region)
		r.gather(n, nil, 0)
	}
	return r
}

// gather adds a tree, over which inner joins test some conditions, up to a number of attachments.
func (r *region) gather(n *logical.Node, above []*expr.Expr, limit int) {
	if op, ok := n.Op.(logical.MultiJoin); ok && r.joins+len(n.Inputs) <= logical.MaxOrderedJoins {
		above, r.joins = slices.Concat(above, op.Conditions), r.joins+len(n.Inputs)-1
		for _, input := range n.Inputs {
			r.gather(input, above, limit)
		}
		r.conditions = append(r.conditions, op.Conditions...)
	} else if a := attachmentAt(n); a != nil && len(r.attachments) < limit && !slices.ContainsFunc(above, a.gives().Overlaps) {
		r.attachments = slices.Insert(r.attachments, 0, a)
		r.gather(a.join.Inputs[0], above, limit)
	} else {
		r.inputs = append(r.inputs, n)
	}
}

// build makes the nodes of a tree of joins.
func (r *region) build(t *joinTree) *logical.Node {
	switch {
	case t.attached != nil:
		return logical.NewNode(t.attached.join.Op, r.build(t.probe), t.attached.right).Extended(t.attached.computed...).Filtered(t.attached.filter...)
	case t.probe == nil:
		r.built++
		r.places[t.input] = r.built
		return r.graph.Inputs[t.input]
	}
	beforeLeft := r.built
	left := r.build(t.probe)
	beforeRight := r.built
	right := r.build(t.build)
	op, both := logical.Join{Selectivity: t.rows / t.probe.rows / t.build.rows}, left.ColumnSet().Union(right.ColumnSet())
	met := map[*expr.Expr]bool{}
	for _, class := range r.graph.Classes {
		if a, b := r.firstKey(class, beforeLeft, beforeRight), r.firstKey(class, beforeRight, r.built); a != nil && b != nil {
			op.Conditions = append(op.Conditions, keyBetween(class, a, b))
			for _, e := range lists.Filter(class.Conditions, both.Covers) {
				met[e] = true
			}
		}
	}
	var tested []*expr.Expr
	tested, r.conditions = joinConditions(lists.Filter(r.conditions, func(e *expr.Expr) bool { return !met[e] }), left, right)
	op.Conditions = append(op.Conditions, tested...)
	return logical.NewNode(op, left, right)
}

// firstKey returns a class's key in the inputs after one place and up to another, or nil. Those keys are equal
// already. It takes the first: that comes from the scan that the side's rows stream from, where a filter can use it.
func (r *region) firstKey(class logical.KeyClass, after, last int) (first *expr.Expr) {
	for _, key := range class.Keys {
		if place := r.places[key.Input]; place > after && place <= last {
			first, last = key.Value, place
		}
	}
	return first
}

// keyBetween returns the equality of two keys of a class.
func keyBetween(class logical.KeyClass, left, right *expr.Expr) *expr.Expr {
	if len(class.Keys) == 2 {
		return class.Conditions[0]
	}
	key := *class.Conditions[0]
	key.Args = []*expr.Expr{left, right}
	return &key
}

// joinConditions takes the conditions that a join can test. It takes keys even if they may fail, since without them it is a cross product.
func joinConditions(conditions []*expr.Expr, left, right *logical.Node) (tested, kept []*expr.Expr) {
	inLeft, inRight := left.ColumnSet(), right.ColumnSet()
	keys, others := lists.Partition(conditions, func(e *expr.Expr) bool {
		_, ok := logical.AsJoinKey(e, inLeft, inRight)
		return ok
	})
	tested, kept = movable(others, inLeft.Union(inRight).Covers)
	return append(keys, tested...), kept
}
