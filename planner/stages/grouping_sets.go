package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

const (
	// setPartitions bounds the partitions of all grouping sets together. Each set needs at least one.
	setPartitions = 256
	// A set has about a megabyte of buffers in each worker. Beyond a few sets, those may take a quarter of its memory.
	memoryPerSet, fewSets = 4 << 20, 4
)

func (s *splitter) maxSets() int {
	return int(min(max(s.WorkerMemory/memoryPerSet, fewSets), setPartitions))
}

// A groupingSet is what an aggregate of an Expand does with one of the copies.
type groupingSet struct {
	logical.Aggregate              // without the keys that are constant, and the calls that no row passes
	output            []*expr.Expr // the columns of the whole aggregate
}

// groupingSetsOf returns the sets of an aggregate, if its input is an Expand whose copies share no group.
func (s *splitter) groupingSetsOf(n *logical.Node) []groupingSet {
	op, isAggregate := n.Op.(logical.Aggregate)
	if !isAggregate || s.NoCombiner {
		return nil
	}
	expand, ok := n.Inputs[0].Op.(logical.Expand)
	if !ok || len(expand.Sets) < 2 || len(expand.Sets) > s.maxSets() {
		return nil
	}
	tag := slices.IndexFunc(op.Keys, func(key logical.Definition) bool { return numbersSets(expand, key.Value) })
	if tag < 0 {
		return nil
	}
	return lists.Map(expand.Sets, func(values []*expr.Expr) groupingSet {
		return s.groupingSet(logical.MapExprs(op, logical.Replacing(expand.Columns, values)), tag)
	})
}

// numbersSets reports whether e is a column that has the number of each set.
func numbersSets(expand logical.Expand, e *expr.Expr) bool {
	column := logical.IndexOf(expand.Columns, e)
	for number, set := range expand.Sets {
		if column < 0 || !expr.Equal(set[column], logical.Integer(number)) {
			return false
		}
	}
	return true
}

func (s *splitter) groupingSet(op logical.Aggregate, tag int) (set groupingSet) {
	var varying []int
	for i, key := range op.Keys {
		value := key.Value
		if !logical.IsConstant(value) {
			set.Keys, varying = append(set.Keys, s.Define("", value)), append(varying, i)
			value = set.Keys[len(set.Keys)-1].Column
		}
		set.output = append(set.output, value)
	}
	for _, key := range op.EmptyGroups {
		if key[tag] == op.Keys[tag].Value.Value {
			set.EmptyGroups = append(set.EmptyGroups, lists.Map(varying, func(i int) vector.Value { return key[i] }))
		}
	}
	for _, call := range op.Calls {
		var conditions []*expr.Expr
		if call.Filter != nil {
			conditions = logical.SplitConditions(lists.Map(logical.SplitConditions(call.Filter), foldCall)...)
		}
		if slices.ContainsFunc(conditions, logical.IsConstant) {
			set.output = append(set.output, expr.NewConstant(call.OfNoRows()))
			continue
		}
		if call.Filter = nil; len(conditions) > 0 {
			call.Filter = logical.And(conditions...)
		}
		set.Calls, set.output = append(set.Calls, call), append(set.output, call.Column)
	}
	return set
}

func foldCall(e *expr.Expr) *expr.Expr {
	if e.Op != expr.Call {
		return e
	}
	return logical.Fold(e)
}

// groupBySets aggregates the rows of b once for each set, without copying them.
func (s *splitter) groupBySets(b *stageBuilder, op logical.Aggregate, sets []groupingSet) {
	inputs := lists.Map(sets, func(set groupingSet) []*expr.Expr { return aggregateInputs(set.Aggregate, set.Combines()) })
	carried := s.keepInOrder(b, logical.Distinct(slices.Concat(inputs...)))
	s.readyToShuffle(b)
	var reducer operators.GroupingSetsReducer
	partitioner := operators.HashPartitioner{Count: min(partitionsFor(len(op.Keys)+len(op.Calls)), setPartitions/len(sets)), Internal: true}
	for i, set := range sets {
		columns := lists.Map(inputs[i], func(e *expr.Expr) int { return carried(e).Column })
		own := stageBuilder{layout: lists.Map(columns, func(column int) *expr.Expr { return b.layout[column] })}
		finer := finerSet(sets, i)
		if finer >= 0 {
			columns = lists.Map(set.Keys, func(key logical.Definition) int { return logical.IndexOf(inputs[finer], key.Value) })
		}
		reducer.Sets = append(reducer.Sets, operators.GroupingSet{
			AggregateReducer: aggregateReducer(set.Aggregate, set.Combines(), own.byPositionOf(inputs[i])),
			Finer:            finer, Columns: columns, Output: logical.ByPosition(set.Columns()).List(set.output),
		})
		partitioner.SetKeys = append(partitioner.SetKeys, len(set.Keys))
	}
	b.Combiner, b.Partitioner, b.Reducer = reducer, partitioner, reducer
	b.layout, b.filtered = op.Columns(), false
	b.aggregates = b.layout[len(op.Keys):]
}

// finerSet returns the set with the fewest keys whose partial states give those of another, or -1.
func finerSet(sets []groupingSet, of int) int {
	best, coarse := -1, sets[of]
	if !coarse.Combines() {
		return -1
	}
	for i, set := range sets {
		if len(set.Keys) < len(coarse.Keys) || len(set.Keys) == len(coarse.Keys) && i >= of || best >= 0 && len(set.Keys) >= len(sets[best].Keys) {
			continue
		}
		keys := logical.ValuesOf(set.Keys)
		if lists.All(coarse.Keys, func(key logical.Definition) bool { return logical.IndexOf(keys, key.Value) >= 0 }) &&
			slices.EqualFunc(set.Calls, coarse.Calls, sameCall) {
			best = i
		}
	}
	return best
}

func sameCall(a, b logical.AggregateCall) bool {
	return expr.Equal(a.Column, b.Column) && slices.EqualFunc(a.Args, b.Args, expr.Equal) && expr.Equal(a.Order, b.Order) && expr.Equal(a.Filter, b.Filter)
}
