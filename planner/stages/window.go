package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (s *splitter) window(b *stageBuilder, op logical.Window, kept []*expr.Expr) {
	// An argument that may be large is worked out before the shuffle, where the reducer's memory allows for it.
	large, others := lists.Partition(logical.Reads(logical.Window{Calls: op.Calls}), func(e *expr.Expr) bool {
		isKey := func(c logical.WindowCall) bool { return c.Ordered && c.Args[len(c.Args)-1] == e }
		prints := e.Op == expr.Cast && !e.Args[0].Type.Kind.HasAnySize()
		return e.Type.Kind.HasAnySize() && !prints && !logical.IsConstant(e) && !logical.IsColumn(e) && !slices.ContainsFunc(op.Calls, isKey)
	})
	place := s.keep(b, kept, op.Partition, op.Order.Values(), lists.Filter(b.layout, logical.Referenced(others...).Has), large)
	s.readyToShuffle(b)
	s.reuseShuffle(b, op.Partition)
	b.partitioning = partitionedBy(op.Partition)
	order := positionKeys(op.Order.Keys, place)
	reducer := operators.WindowReducer{PartitionBy: positionKeys(logical.Ascending(op.Partition...), place), OrderBy: order[:op.Order.Requested]}
	layout := slices.Clone(b.layout)
	for _, call := range op.Calls {
		reducer.Calls, layout = append(reducer.Calls, place.WindowCall(call).WindowCall), append(layout, call.Column)
	}
	b.Partitioner, b.Reducer, b.layout = byKeys(place.List(op.Partition), len(layout)), reducer, layout
	b.Sort = slices.Concat(reducer.PartitionBy, reducer.OrderBy)
	b.TieBreak = lists.Filter(order[op.Order.Requested:], func(key operators.SortKey) bool {
		return !slices.ContainsFunc(reducer.PartitionBy, func(equal operators.SortKey) bool { return equal.Column == key.Column })
	})
	if b.Reach = new(reducer.Reach()); len(op.Partition) == 0 && len(b.RangeKeys()) > 0 {
		b.Partitioner = operators.RangePartitioner{Keys: b.RangeKeys()}
	}
}

// maxRankCombined is the rank above which the combiner costs more than the shuffle that it saves.
const maxRankCombined = 128

// combineRanks gives the stage of a window a combiner, if a filter keeps only the first few rows of each partition.
func (s *splitter) combineRanks(b *stageBuilder, input *logical.Node, conditions []*expr.Expr) {
	op, ok := input.Op.(logical.Window)
	ranks := func(c logical.WindowCall) bool {
		return (c.Function == "row_number" || c.Function == "rank") && !c.Ordered
	}
	if !ok || s.NoCombiner || op.Order.Requested == 0 || len(lists.Filter(op.Calls, ranks)) < len(op.Calls) {
		return
	}
	for _, condition := range conditions {
		column, most := upperBound(condition)
		if most >= 1 && most <= maxRankCombined && slices.ContainsFunc(op.Calls, func(c logical.WindowCall) bool { return expr.Equal(c.Column, column) }) {
			reducer := b.Reducer.(operators.WindowReducer)
			b.Combiner = operators.RankCombiner{PartitionBy: reducer.PartitionBy, First: reducer.OrderBy[0], Count: int(most)}
		}
	}
}

// upperBound returns the BIGINT that a condition keeps at or below a constant, and that constant.
func upperBound(condition *expr.Expr) (_ *expr.Expr, most int64) {
	if condition.Op != expr.Call || len(condition.Args) != 2 {
		return nil, 0
	}
	value, bound, name := condition.Args[0], condition.Args[1], condition.Name
	if logical.IsConstant(value) {
		value, bound, name = bound, value, map[string]string{">": "<", ">=": "<=", "=": "="}[name]
	}
	switch {
	case !logical.IsConstant(bound) || bound.Type != vector.BigInt.Type() || bound.Value.Null:
	case name == "<":
		return value, bound.Value.Int - 1
	case name == "<=" || name == "=":
		return value, bound.Value.Int
	}
	return nil, 0
}
