package stages

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// maxTopN is the most rows that one reducer picks. A larger LIMIT cuts a parallel sort.
const maxTopN = 100_000

func (s *splitter) sort(b *stageBuilder, order logical.Ordering, kept []*expr.Expr) {
	if !b.sortsInPlace(order) {
		s.newSort(b, order, kept)
	}
	b.Partitioner = operators.RangePartitioner{Keys: b.Order()}
	if len(b.Sort) == 0 {
		b.Partitioner = operators.SinglePartitioner{}
	}
	b.groupKeys = nil
}

// sortsInPlace sorts the shuffle of an aggregate, if its keys give the order
// and the partitions. The reducer emits groups as they arrive, so no other stage is needed.
func (b *stageBuilder) sortsInPlace(order logical.Ordering, partitionBy ...*expr.Expr) bool {
	keys := logical.Referenced(b.groupKeys...)
	if keys.IsEmpty() || b.Limit != nil ||
		slices.ContainsFunc(order.Values(), func(e *expr.Expr) bool { return !keys.Has(e) }) ||
		slices.ContainsFunc(partitionBy, func(e *expr.Expr) bool { return !keys.Covers(e) || b.filtered && !logical.IsColumn(e) }) {
		return false
	}
	b.sortBy(order, logical.ByPosition(b.groupKeys))
	b.SortsGroups = true
	return true
}

func (b *stageBuilder) sortBy(order logical.Ordering, place logical.ExprRewrite) {
	keys := positionKeys(order.Keys, place)
	asked := cmp.Or(order.Requested, len(keys))
	b.Sort, b.TieBreak = keys[:asked], keys[asked:]
}

// newSort gives b a new sorted shuffle, as yet without a partitioner. It returns how to refer to what it carries.
func (s *splitter) newSort(b *stageBuilder, order logical.Ordering, carried ...[]*expr.Expr) (place logical.ExprRewrite) {
	carried = append(carried, order.Values())
	if len(order.Keys) > 0 && logical.Referenced(b.aggregates...).Has(order.Keys[0].Value) {
		value := order.Keys[0].Value
		others := lists.Filter(logical.Distinct(slices.Concat(carried...)), func(e *expr.Expr) bool { return !expr.Equal(e, value) })
		s.project(b, append(slices.Clip(others), value))
		s.readyToShuffle(b)
		s.add(b, operators.InverseMapper{Keys: len(others)}, slices.Concat(b.layout[len(others):], b.layout[:len(others)]))
		place = b.byPositionOf(slices.Insert(others, 0, value))
	} else {
		place = s.keep(b, carried...)
		s.readyToShuffle(b)
	}
	b.sortBy(order, place)
	b.Reducer = operators.IdentityReducer{}
	return place
}

func (s *splitter) limit(b *stageBuilder, op logical.Limit, kept []*expr.Expr) {
	if wanted := op.Offset + op.Count; len(op.Order.Keys) > 0 && wanted <= maxTopN {
		s.newSort(b, op.Order, kept)
		if b.Partitioner = (operators.SinglePartitioner{}); !s.NoCombiner {
			b.Combiner = operators.TopNCombiner{Keys: b.Order(), Count: int(wanted)}
		}
		s.keep(b, kept)
		s.add(b, op.LimitMapper, b.layout)
		return
	}
	if len(op.Order.Keys) > 0 {
		s.sort(b, op.Order, kept)
	}
	if s.keep(b, kept); b.Limit != nil {
		s.startNext(b)
	}
	b.Limit, b.groupKeys, b.aggregates = &op.LimitMapper, nil, nil
}
