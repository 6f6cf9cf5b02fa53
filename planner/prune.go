package planner

import (
	"maps"
	"slices"

	"github.com/mrql/mrql/expr"
)

// prune returns a tree that computes and carries only what the wanted columns need.
func prune(n *node, wanted columnSet) *node {
	op := n.op
	switch o := op.(type) {
	case extend:
		if o.definitions = only(o.definitions, func(d definition) bool { return wanted.has(d.column) }); len(o.definitions) == 0 {
			return prune(n.inputs[0], wanted)
		}
		op = o
	case window:
		if o.calls = only(o.calls, func(c windowCall) bool { return wanted.has(c.column) }); len(o.calls) == 0 {
			return prune(n.inputs[0], wanted)
		}
		op = o
	case aggregate:
		o.calls = only(o.calls, func(c aggregateCall) bool { return wanted.has(c.column) })
		op = o
	case expand:
		o.columns, o.sets = pruneTable(o.columns, o.sets, wanted)
		op = o
	case union:
		o.columns, o.branches = pruneTable(o.columns, o.branches, wanted)
		op = o
	case values:
		o.columns, o.rows = pruneTable(o.columns, o.rows, wanted)
		op = o
	case limit:
		if o.order.asked == 0 && n.inputs[0].inOrder() {
			o.order = ordering{}
		}
		op = o
	}
	needed := mentioned(reads(op)...)
	if _, hides := op.(aggregate); !hides {
		maps.Copy(needed, wanted)
	}
	inputs := make([]*node, len(n.inputs))
	for i, input := range n.inputs {
		if u, ok := op.(union); ok {
			needed = mentioned(u.branches[i]...)
		}
		inputs[i] = prune(input, needed)
	}
	return &node{op: op, inputs: inputs, columns: only(n.columns, wanted.has)}
}

// pruneTable drops the unwanted columns from rows of values.
func pruneTable[T any](columns []*expr.Expr, rows [][]T, wanted columnSet) ([]*expr.Expr, [][]T) {
	return only(columns, wanted.has), each(rows, func(row []T) []T {
		kept := slices.Grow([]T(nil), len(row))
		for i, value := range row {
			if wanted.has(columns[i]) {
				kept = append(kept, value)
			}
		}
		return kept
	})
}
