package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (s *splitter) aggregate(b *stageBuilder, op logical.Aggregate) {
	combined := !s.NoCombiner && op.Combines()
	reducer := aggregateReducer(op, combined, s.keepInOrder(b, aggregateInputs(op, combined)))
	s.readyToShuffle(b)
	b.layout, b.filtered = op.Columns(), false
	keys := slices.Clip(b.layout[:len(op.Keys)])
	b.aggregates = b.layout[len(keys):]
	if len(op.EmptyGroups) == 0 {
		s.reuseShuffle(b, logical.ValuesOf(op.Keys))
		b.partitioning = partitionedBy(keys)
	}
	b.Partitioner, b.Reducer = byKeys(logical.ByPosition(keys).List(keys), len(b.layout)), reducer
	if len(op.Calls) > 0 && lists.All(reducer.Aggregates, operators.IsLongSum) {
		b.Reducer = operators.LongSumReducer{Grouping: reducer.Grouping, Sums: reducer.Aggregates}
	}
	if combined {
		b.Combiner = b.Reducer.(operators.Combiner)
		for _, call := range reducer.Aggregates {
			b.StateBytes += call.StateBytes()
		}
	}
	if combined && len(op.EmptyGroups) == 0 {
		b.groupKeys = keys
	}
}

// aggregateInputs returns the keys of an aggregate, and then what else its calls read.
func aggregateInputs(op logical.Aggregate, combined bool) []*expr.Expr {
	args := lists.Filter(logical.Reads(logical.Aggregate{Calls: op.Calls}), func(e *expr.Expr) bool { return !logical.IsConstant(e) })
	for i, arg := range args { // such a cast cannot fail, and the exact number is fewer bytes to shuffle
		if !combined && arg.Op == expr.Cast && arg.Type.Kind == vector.Double && logical.IsColumn(arg.Args[0]) && arg.Args[0].Type.Kind.IsNumber() {
			args[i] = arg.Args[0]
		}
	}
	return withExtras(logical.ValuesOf(op.Keys), args)
}

// aggregateReducer returns the reducer for rows of aggregateInputs, which carried refers to.
func aggregateReducer(op logical.Aggregate, combined bool, carried logical.ExprRewrite) operators.AggregateReducer {
	place := logical.ExprRewrite(func(e *expr.Expr) *expr.Expr {
		if e != nil && logical.IsConstant(e) { // some functions need to know that it is
			return e
		}
		return carried(e)
	})
	return operators.AggregateReducer{
		Grouping: operators.Grouping{
			Keys: lists.Map(op.Keys, func(key logical.Definition) string { return key.Column.Name }), Always: op.EmptyGroups, Combined: combined,
		},
		Aggregates: lists.Map(op.Calls, func(call logical.AggregateCall) operators.Aggregate { return place.AggregateCall(call).Aggregate }),
	}
}
