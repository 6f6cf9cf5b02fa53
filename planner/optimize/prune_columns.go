package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// pruneColumns drops the columns, and the operators, that the result does not need.
func (o *optimizer) pruneColumns(root *logical.Node) *logical.Node {
	wanted := slices.Concat(o.Columns, o.Order.Values())
	if o.Partitioning != nil {
		wanted = append(wanted, o.Partitioning.Keys...)
	}
	root = prune(root, logical.Referenced(wanted...))
	read := sharedSources(root)
	for _, subplan := range o.subplans {
		*subplan = *prune(subplan, read)
		read = read.Union(sharedSources(subplan))
	}
	return root
}

// sharedSources returns the columns that a tree reads of shared subplans.
func sharedSources(n *logical.Node) (read logical.ColumnSet) {
	if op, ok := n.Op.(logical.SharedScan); ok {
		return logical.Referenced(op.Sources...)
	}
	for _, input := range n.Inputs {
		read = read.Union(sharedSources(input))
	}
	return read
}

// prune returns a tree that computes and carries only what the wanted columns need.
func prune(n *logical.Node, wanted logical.ColumnSet) *logical.Node {
	op := n.Op
	switch o := op.(type) {
	case logical.Extend:
		if o.Definitions = lists.Filter(o.Definitions, func(d logical.Definition) bool { return wanted.Has(d.Column) }); len(o.Definitions) == 0 {
			return prune(n.Inputs[0], wanted)
		}
		op = o
	case logical.Window:
		if o.Calls = lists.Filter(o.Calls, func(c logical.WindowCall) bool { return wanted.Has(c.Column) }); len(o.Calls) == 0 {
			return prune(n.Inputs[0], wanted)
		}
		op = o
	case logical.Aggregate:
		o.Calls = lists.Filter(o.Calls, func(c logical.AggregateCall) bool { return wanted.Has(c.Column) })
		op = o
	case logical.Expand:
		o.Columns, o.Sets = pruneTable(o.Columns, o.Sets, wanted)
		op = o
	case logical.Union:
		o.Columns, o.Branches = pruneTable(o.Columns, o.Branches, wanted)
		op = o
	case logical.Values:
		o.Columns, o.Rows = pruneTable(o.Columns, o.Rows, wanted)
		op = o
	case logical.SharedScan:
		columns, sources := pruneTable(o.Columns, [][]*expr.Expr{o.Sources}, wanted)
		op = logical.SharedScan{Subplan: o.Subplan, Sources: sources[0], Columns: columns}
	case logical.Limit:
		if o.Order.Requested == 0 && inOrder(n.Inputs[0]) {
			o.Order = logical.Ordering{}
		}
		op = o
	}
	needed := logical.Referenced(logical.Reads(op)...)
	if _, hides := op.(logical.Aggregate); !hides {
		needed = wanted.Union(needed)
	}
	inputs := make([]*logical.Node, len(n.Inputs))
	for i, input := range n.Inputs {
		if u, ok := op.(logical.Union); ok {
			needed = logical.Referenced(u.Branches[i]...)
		}
		inputs[i] = prune(input, needed)
	}
	return n.Pruned(op, inputs, wanted)
}

// pruneTable drops the unwanted columns from rows of values.
func pruneTable[T any](columns []*expr.Expr, rows [][]T, wanted logical.ColumnSet) ([]*expr.Expr, [][]T) {
	return lists.Filter(columns, wanted.Has), lists.Map(rows, func(row []T) []T {
		kept := slices.Grow([]T(nil), len(row))
		for i, value := range row {
			if wanted.Has(columns[i]) {
				kept = append(kept, value)
			}
		}
		return kept
	})
}
