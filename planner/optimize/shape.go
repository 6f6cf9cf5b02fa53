package optimize

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/planner/logical"
)

// A shape is equal for trees that give the same rows, whatever their columns, and seldom for others.
type shape struct {
	hash    uint64
	outline uint64 // the same, but that it leaves out the filters
	height  int
}

func (o *optimizer) shapeOf(n *logical.Node) shape {
	n = belowExtends(n)
	s, known := o.shapes[n]
	if known {
		return s
	}
	text := fmt.Appendf(nil, "%T", n.Op)
	var exprs []*expr.Expr
	switch op := n.Op.(type) {
	case logical.Scan:
		text = append(text, op.Table.Request...)
	case logical.SharedScan:
		text = fmt.Append(text, o.shapeOf(op.Subplan).hash)
	case logical.Transform:
		text = fmt.Append(text, op.Job)
	case logical.Filter, logical.Join:
		exprs = logical.Reads(op)
	case logical.Aggregate:
		exprs = logical.ValuesOf(op.Keys)
	}
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if logical.IsColumn(e) {
				text = fmt.Append(text, " ", o.Origins[e.Column].Column)
			} else {
				text = fmt.Append(text, " ", e.Name, e.Value.Int, e.Value.Text)
			}
		})
	}
	outline := slices.Clone(text)
	for _, input := range n.Inputs {
		below := o.shapeOf(input)
		text, outline, s.height = fmt.Append(text, " ", below.hash), fmt.Append(outline, " ", below.outline), max(s.height, below.height+1)
	}
	if s.hash, s.outline = xxhash.Sum64(text), xxhash.Sum64(outline); isFilter(n) {
		s.outline = o.shapeOf(n.Inputs[0]).outline
	}
	if isFilteredScan(n) { // so that a tree is as high with such a filter as without
		s.height = 0
	}
	o.shapes[n] = s
	return s
}

// belowExtends returns the first node that does more than compute columns.
func belowExtends(n *logical.Node) *logical.Node {
	if _, extends := n.Op.(logical.Extend); extends {
		return belowExtends(n.Inputs[0])
	}
	return n
}

func isFilteredScan(n *logical.Node) bool {
	if !isFilter(n) {
		return false
	}
	_, scans := belowExtends(n.Inputs[0]).Op.(logical.Scan)
	return scans
}
