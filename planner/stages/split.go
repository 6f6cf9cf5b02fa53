// Package stages splits a logical plan into MapReduce stages. Walking up from the
// scans, operators stay on the map side until one needs a shuffle.
package stages

import (
	"fmt"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A splitter cuts a plan into stages.
type splitter struct {
	*logical.Metadata
	Options
	stages []*plan.Stage
	scans  []*plan.Scan
	shared map[*logical.Node]*plan.Stage

	placed []*expr.Expr // the latest that placeKept has made for each position

	noFilters   bool
	speculative bool // see plan.Plan

	broadcasts map[*logical.Table][]*join // whose tables later joins may reuse

	joins    map[*logical.Node]*join
	targets  map[*logical.Node][]target // of the run-time filters that are yet to be added
	visited  map[*logical.Node]bool     // by sendFilters
	inferred map[*logical.Node]bool     // see readsInferred

	workTables  map[int][]*plan.WorkTable // of the recursions being built, by their depths
	limitsAbove map[*logical.Node]limitAbove
}

// Options change how stages work, and never their rows.
type Options struct {
	Counted      bool // wrap reducers, so that they keep counters
	KeepInput    bool // a later statement may read the same pipe
	NoCombiner   bool
	Enabled      func(name string) bool // see [optimize.Options.Enabled]
	AnyCost      bool                   // send filters as for large tables
	Memory       int64
	WorkerMemory int64 // a worker's share of the limit
	// NoSpeculation evaluates no expression for rows that the query does not ask it of.
	NoSpeculation bool
	// Rows, if set, estimates those of a node, for EXPLAIN.
	Rows func(*logical.Node) float64
}

// Split turns an optimized plan into stages.
func Split(query *logical.Plan, options Options) (p *plan.Plan, err error) {
	s := &splitter{Metadata: query.Metadata, Options: options, shared: map[*logical.Node]*plan.Stage{}, noFilters: !options.Enabled("runtime_filters")}
	s.joins, s.targets, s.visited = map[*logical.Node]*join{}, map[*logical.Node][]target{}, map[*logical.Node]bool{}
	s.workTables, s.limitsAbove = map[int][]*plan.WorkTable{}, map[*logical.Node]limitAbove{}
	s.broadcasts, s.inferred = map[*logical.Table][]*join{}, map[*logical.Node]bool{}
	err = logical.Catch(func() { p = s.split(query) })
	return p, err
}

func (s *splitter) split(query *logical.Plan) *plan.Plan {
	p := &plan.Plan{HasInferredTypes: query.HasExactCasts, RunsPrograms: query.Programs != nil, MayOverflowEarly: query.MayOverflowEarly}
	for i, column := range query.Columns {
		p.Columns = append(p.Columns, vector.Column{Name: query.Names[i], Type: column.Type})
	}
	b := s.build(query.Root)
	if query.FixedTasks {
		b.fixSplits()
	}
	if query.Partitioning != nil {
		p.Partitioning = s.partition(b, query)
	} else {
		p.DefaultOrder = positionKeys(query.Order.Keys, s.keepInOrder(b, withExtras(query.Columns, query.Order.Values())))
	}
	s.finish(b)
	p.Stages, p.Speculative = s.stages, query.Speculative || s.speculative
	for _, t := range query.Tables {
		p.HasInferredTypes = p.HasInferredTypes || slices.ContainsFunc(t.Used, t.IsInferred)
	}
	for _, scan := range s.scans {
		scan.Replay = p.HasInferredTypes || p.Speculative || p.MayOverflowEarly || s.KeepInput || len(s.scans) > 1 || s.Recursions > 0
	}
	return p
}

// build returns a stage builder that has at least n's columns.
func (s *splitter) build(n *logical.Node) *stageBuilder {
	s.sendFilters(n)
	b := s.buildOperator(n)
	s.applyFilters(b, n)
	s.estimate(b, n)
	return b
}

func (s *splitter) buildOperator(n *logical.Node) *stageBuilder {
	switch op := n.Op.(type) {
	case logical.Scan:
		return s.scan(op, n.ColumnSet())
	case logical.SharedScan:
		return s.sharedScan(op, n.Columns)
	case logical.Materialize:
		return s.build(n.Inputs[0])
	case logical.Values:
		return valuesStage(op)
	case logical.Union:
		return s.union(op, n.Inputs)
	case logical.Join:
		return s.join(n)
	case logical.Recursion:
		return s.recursion(op, n)
	case logical.WorkTable:
		return s.workTable(op)
	case logical.Limit:
		s.noteLimit(op, n.Inputs[0])
	}
	if sets := s.groupingSetsOf(n); sets != nil {
		b := s.build(n.Inputs[0].Inputs[0])
		s.groupBySets(b, n.Op.(logical.Aggregate), sets)
		return b
	}
	b := s.build(n.Inputs[0])
	place := logical.ByPosition(b.layout)
	switch op := n.Op.(type) {
	case logical.Filter:
		s.combineRanks(b, n.Inputs[0], op.Conditions)
		s.add(b, operators.FilterMapper{Condition: place(logical.And(op.Conditions...))}, b.layout)
	case logical.Extend:
		kept := lists.Filter(n.Columns, logical.Referenced(b.layout...).Has)
		exprs := append(s.placeKept(b.layout, kept), place.List(logical.ValuesOf(op.Definitions))...)
		s.add(b, operators.ExpressionMapper{Exprs: exprs}, slices.Concat(kept, logical.ColumnsOf(op.Definitions)))
	case logical.Generate:
		s.add(b, op.Mapper(place.List(op.Args)), slices.Concat(b.layout, op.Columns))
	case logical.Expand:
		kept := lists.Filter(n.Columns, logical.Referenced(b.layout...).Has)
		sets := lists.Map(op.Sets, func(set []*expr.Expr) []*expr.Expr { return place.List(slices.Concat(kept, set)) })
		s.add(b, operators.ExpandMapper{Sets: sets}, slices.Concat(kept, op.Columns))
	case logical.Aggregate:
		s.aggregate(b, op)
	case logical.Window:
		s.window(b, op, lists.Filter(n.Columns, logical.Referenced(b.layout...).Has))
	case logical.Transform:
		s.transform(b, op, n.ColumnSet())
	case logical.Distribute:
		s.distribute(b, op, n)
	case logical.Sort:
		s.sort(b, op.Order, n.Columns)
	case logical.Limit:
		s.limit(b, op, n.Columns)
	default:
		panic(fmt.Sprintf("cannot split %T", op))
	}
	return b
}

// placeKept places some columns of a layout. A chain of steps keeps most in their places, so it shares those expressions.
func (s *splitter) placeKept(layout, kept []*expr.Expr) []*expr.Expr {
	s.placed = vector.Extend(s.placed, len(layout))
	place, exprs := logical.ByPosition(layout), make([]*expr.Expr, len(kept))
	i := 0
	for k, column := range kept {
		for i < len(layout) && layout[i].Column != column.Column {
			i++
		}
		if i == len(layout) { // they are in another order
			exprs[k] = place(column)
			continue
		}
		if e := s.placed[i]; e == nil || e.Name != layout[i].Name || e.Type != layout[i].Type {
			s.placed[i] = expr.NewColumn(i, layout[i].Name, layout[i].Type)
		}
		exprs[k] = s.placed[i]
	}
	return exprs
}

// withExtras returns columns followed by the extras that are not among them.
func withExtras(columns, extras []*expr.Expr) []*expr.Expr {
	all := logical.NewExprIndex(columns)
	for _, e := range extras {
		all.Add(e)
	}
	return all.Exprs
}

func positionKeys(keys []logical.SortKey, place logical.ExprRewrite) []operators.SortKey {
	return lists.Map(keys, func(key logical.SortKey) operators.SortKey {
		column := place(key.Value)
		return operators.SortKey{Column: column.Column, Name: column.Name, Descending: key.Descending, NullsFirst: key.NullsFirst}
	})
}
