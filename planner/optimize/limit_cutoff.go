package optimize

import (
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/planner/logical"
)

// limitCutoff lets a scan right below ORDER BY ... LIMIT skip the rows that statistics prove to come too late.
func (o *optimizer) limitCutoff(root *logical.Node) *logical.Node {
	return root.Transform(func(n *logical.Node) *logical.Node {
		op, ok := n.Op.(logical.Limit)
		if !ok || op.Order.Requested == 0 || len(op.Order.Keys) == 0 || op.Order.Keys[0].NullsFirst {
			return n
		}
		return logical.NewNode(op, withCutoff(n.Inputs[0], op.Order.Keys[0], op.Offset+op.Count))
	})
}

func withCutoff(n *logical.Node, key logical.SortKey, rows int64) *logical.Node {
	switch op := n.Op.(type) {
	case logical.Extend:
		if slices.ContainsFunc(logical.Reads(op), logical.Raises) {
			return n
		}
		if key.Value = logical.Inlining(op.Definitions)(key.Value); !logical.IsColumn(key.Value) {
			return n
		}
		return logical.NewNode(op, withCutoff(n.Inputs[0], key, rows))
	case logical.Scan:
		statistics, ok := op.Table.Dataset.(format.Grouped)
		column := logical.IndexOf(op.Columns, key.Value)
		if !ok || column < 0 || column >= op.Table.DatasetColumns || len(op.Conditions) > 0 {
			return n
		}
		if cutoff, known := statistics.Cutoff(op.Files, column, rows, key.Descending); known {
			op.Conditions = []format.Condition{cutoff}
			return &logical.Node{Op: op, Columns: n.Columns}
		}
	}
	return n
}
