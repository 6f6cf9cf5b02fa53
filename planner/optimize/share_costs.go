package optimize

import (
	"math"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// leastCost estimates the work for all uses of a subplan, shared or not.
func (o *optimizer) leastCost(s *shared) float64 {
	if s.fused {
		return o.sharedCost(s) + stageCost
	}
	return min(o.sharedCost(s), o.separateCost(s))
}

func (o *optimizer) sharedCost(s *shared) float64 {
	root := s.pruned()
	cost := o.storeCost(root)
	if o.estimator.Rows(root) > largeRows {
		cost *= largeStore
	}
	for _, u := range s.uses {
		cost += float64(len(u.conditions)) * o.estimator.Rows(root)
	}
	return cost + o.cost(root, 1)
}

func (o *optimizer) separateCost(s *shared) (cost float64) {
	root := s.pruned()
	for _, u := range s.uses {
		cost += o.cost(root, u.keptShare())
	}
	return cost
}

func (u use) keptShare() float64 {
	if u.kept == nil {
		return 1
	}
	return u.kept()
}

// keptBelow returns the kept of an input of a use. It asks for no estimate until it is called.
func (o *optimizer) keptBelow(u use, input int) func() float64 {
	n := belowExtends(u.node)
	switch op := n.Op.(type) {
	case logical.Filter, logical.Union:
		return u.kept
	case logical.Aggregate:
		if len(op.EmptyGroups) == 0 {
			return u.kept
		}
	case logical.Join:
		left, right := n.Inputs[0], n.Inputs[1]
		switch {
		case op.Kind == operators.FullJoin:
		case input == 1: // the keys of a smaller left side are sent ahead
			return func() float64 {
				keys, _ := logical.JoinKeys(op.Conditions, left, right)
				if o.estimator.Rows(left) >= o.estimator.Rows(right) {
					return 1
				}
				return min(o.estimator.Rows(left)/o.estimator.Distinct(right, lists.Map(keys, func(key logical.Equality) *expr.Expr { return key.Sides[1] })...), 1)
			}
		case op.Kind == operators.InnerJoin:
			return func() float64 { return u.keptShare() * min(o.estimator.Rows(n)/o.estimator.Rows(left), 1) }
		default:
			return u.kept
		}
	}
	return nil
}

func (o *optimizer) storeCost(n *logical.Node) float64 {
	return rowCost(n.Columns) * o.estimator.Rows(n)
}

// recursionCost makes a recursion worth sharing whatever its size.
const recursionCost = 1e12

// cost estimates the work of running a pruned tree once more, of whose rows run-time filters keep a share.
func (o *optimizer) cost(n *logical.Node, kept float64) (cost float64) {
	switch op := n.Op.(type) {
	case logical.Scan:
		return o.scanCost(n, op, kept)
	case logical.Recursion: // nothing predicts how often it runs
		return recursionCost
	case logical.Aggregate:
		return o.cost(n.Inputs[0], kept) + kept*groupingCost(op, o.estimator.Rows(n.Inputs[0]), o.estimator.Rows(n))
	case logical.Window: // a filter drops only whole partitions
		kept = 1 - math.Pow(1-kept, o.estimator.Rows(n)/o.estimator.Distinct(n.Inputs[0], op.Partition...))
	}
	_, joins := n.Op.(logical.Join)
	for i, input := range n.Inputs {
		if cost += o.cost(input, kept); joins || !streams(n, i) {
			cost += kept * storeNumberCost * o.estimator.Rows(input) // to hash or compare
		}
		if !streams(n, i) {
			cost += kept * o.storeCost(input)
		}
	}
	return cost
}

func (o *optimizer) scanCost(n *logical.Node, op logical.Scan, kept float64) float64 {
	if grouped, ok := op.Table.Dataset.(format.Grouped); ok {
		read, all := grouped.RowGroups(source.ScanOptions{InputSplit: source.InputSplit{Files: op.Files}, Conditions: op.Conditions})
		return max(kept, leastDecoded) * o.storeCost(n) / storesPerDecode * float64(read) / float64(max(all, 1))
	}
	if len(op.Table.Files) == 0 { // a table in memory gives a column as cheaply as a stored block does
		return 0
	}
	fields := 0
	for i := range op.Table.Columns {
		fields += int(vector.Bit(!op.Table.Columns[i].Hidden))
	}
	cost := o.estimator.Rows(n) * float64(fields)
	if !op.Table.Splittable() {
		cost *= streamedScan
	}
	return cost
}
