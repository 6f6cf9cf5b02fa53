package stages

import (
	"slices"
	"sync"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
)

// A stageBuilder is the stage being built.
//
//  1. A new mapper goes before the shuffle if the stage has no reducer yet, and otherwise after the reducer.
//  2. A stage has at most one shuffle and one limit. A second shuffle, or any mapper after the limit, starts the next stage.
//  3. Expressions in the stage refer to columns by their positions in the layout.
type stageBuilder struct {
	*plan.Stage
	mapSide    [][]operators.Mapper // for each input
	reduceSide []operators.Mapper
	layout     []*expr.Expr // the columns of its rows so far

	// While only filters and projections follow an aggregate: its keys and results.
	groupKeys, aggregates []*expr.Expr
	filtered              bool

	partitioning, inputPartitioning partitioning // of its own reducers, and of those that its mappers follow
}

func newStageBuilder(input *plan.Input, layout []*expr.Expr) *stageBuilder {
	return &stageBuilder{Stage: &plan.Stage{Inputs: []*plan.Input{input}, Estimate: input.Estimate()}, mapSide: make([][]operators.Mapper, 1), layout: layout}
}

func (b *stageBuilder) chains() []*[]operators.Mapper {
	if b.Reducer != nil {
		return []*[]operators.Mapper{&b.reduceSide}
	}
	chains := make([]*[]operators.Mapper, len(b.mapSide))
	for i := range chains {
		chains[i] = &b.mapSide[i]
	}
	return chains
}

// add appends a mapper whose rows have a layout.
func (s *splitter) add(b *stageBuilder, mapper operators.Mapper, layout []*expr.Expr) {
	if b.Limit != nil {
		s.startNext(b)
	}
	for _, chain := range b.chains() {
		*chain = append(*chain, mapper)
	}
	switch mapper.(type) {
	case operators.FilterMapper, operators.RuntimeFilterMapper:
		b.filtered = true
	case operators.ExpressionMapper:
	default:
		b.groupKeys, b.aggregates = nil, nil
	}
	b.layout = layout
}

// project makes exprs the columns of b.
func (s *splitter) project(b *stageBuilder, exprs []*expr.Expr) {
	if slices.EqualFunc(b.layout, exprs, expr.Equal) {
		return
	}
	placed := logical.ByPosition(b.layout).List(exprs)
	if slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return !logical.IsColumn(e) }) {
		s.add(b, operators.ExpressionMapper{Exprs: placed}, lists.Map(exprs, func(e *expr.Expr) *expr.Expr {
			if logical.IsColumn(e) {
				return e
			}
			return s.Define("", e).Column
		}))
		return
	}
	for _, chain := range b.chains() {
		*chain = appendSelection(*chain, placed)
	}
	b.layout = lists.Map(placed, func(e *expr.Expr) *expr.Expr { return b.layout[e.Column] })
}

// appendSelection adds a choice of columns to a chain, or merges it into a projection that ends the chain.
func appendSelection(chain []operators.Mapper, columns []*expr.Expr) []operators.Mapper {
	pick := func(exprs []*expr.Expr) []*expr.Expr {
		return lists.Map(columns, func(e *expr.Expr) *expr.Expr { return exprs[e.Column] })
	}
	if last := len(chain) - 1; last >= 0 {
		switch m := chain[last].(type) {
		case operators.ExpressionMapper:
			return append(chain[:last], operators.ExpressionMapper{Exprs: pick(m.Exprs)})
		case operators.FieldSelectionMapper:
			if m.Spec == nil {
				return append(chain[:last], operators.FieldSelectionMapper{Columns: pick(m.Columns)})
			}
		}
	}
	return append(chain, operators.FieldSelectionMapper{Columns: columns})
}

// keep makes exprs, in any order, the columns of b. It returns a rewrite that gives the placed column for each.
func (s *splitter) keep(b *stageBuilder, exprs ...[]*expr.Expr) logical.ExprRewrite {
	columns, computed := lists.Partition(logical.Distinct(slices.Concat(exprs...)), logical.IsColumn)
	return s.keepInOrder(b, append(logical.Distinct(lists.Filter(b.layout, logical.Referenced(columns...).Has)), computed...))
}

func (s *splitter) keepInOrder(b *stageBuilder, exprs []*expr.Expr) logical.ExprRewrite {
	s.project(b, exprs)
	return b.byPositionOf(exprs)
}

// byPositionOf returns a rewrite into the places of b's columns, which hold exprs.
func (b *stageBuilder) byPositionOf(exprs []*expr.Expr) logical.ExprRewrite {
	layout, place := b.layout, logical.ByPosition(b.layout)
	index := sync.OnceValue(func() *logical.ExprIndex { return logical.NewExprIndex(exprs) })
	return func(e *expr.Expr) *expr.Expr {
		if e != nil && !logical.IsColumn(e) {
			if i := index().Find(e); i >= 0 {
				e = layout[i]
			}
		}
		return place(e)
	}
}

// estimate notes the rows of the latest node of b's stage, which counts them before its limit.
func (s *splitter) estimate(b *stageBuilder, n *logical.Node) {
	if s.Rows != nil && b.Limit == nil {
		if b.Estimate.ReduceOutput = s.Rows(n); b.Reducer == nil {
			b.Estimate.MapOutput = s.Rows(n)
		}
	}
}

// readyToShuffle ends b's stage if it has a shuffle or limit already.
func (s *splitter) readyToShuffle(b *stageBuilder) {
	if b.Reducer != nil || b.Limit != nil {
		s.startNext(b)
	}
}

func (s *splitter) startNext(b *stageBuilder) {
	before := b.partitioning
	*b = *newStageBuilder(&plan.Input{Stage: s.finish(b)}, b.layout)
	b.inputPartitioning = before
}

// finish adds b's stage to the plan.
func (s *splitter) finish(b *stageBuilder) *plan.Stage {
	for i, input := range b.Inputs {
		input.Mapper = operators.Chain(b.mapSide[i]...)
	}
	if _, idle := b.Reducer.(operators.IdentityReducer); idle {
		b.CountsSortKeys = s.Counted
		if len(b.reduceSide) > 0 {
			switch first := b.reduceSide[0].(type) {
			case operators.FieldSelectionMapper:
				b.Reducer, b.reduceSide = operators.FieldSelectionReducer(first), b.reduceSide[1:]
			case operators.PipeReducer:
				b.Reducer, b.reduceSide = first, b.reduceSide[1:]
			}
		}
	}
	if len(b.reduceSide) > 0 {
		b.Reducer = operators.ChainReducer{Reducer: b.Reducer, Mappers: b.reduceSide}
	}
	if b.Reducer != nil && s.Counted {
		b.Reducer = operators.WrappedReducer{Reducer: b.Reducer, Counters: &b.Counters}
	}
	s.stages = append(s.stages, b.Stage)
	b.Number = len(s.stages)
	return b.Stage
}
