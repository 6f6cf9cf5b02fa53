// Package estimate predicts the rows of a logical plan's nodes, from the statistics and samples of its tables.
//
// Estimates choose only between plans that give the same rows, so a wrong one costs time and nothing else.
// They are worked out when they are asked for: a query that has no choice to make reads no sample.
package estimate

import (
	"context"
	"math"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
)

// An Estimator predicts sizes within one plan.
type Estimator struct {
	ctx     context.Context
	rows    map[*logical.Node]float64
	columns map[nodeColumn]column
	tables  map[logical.Origin]*tableColumn
	filters map[*logical.Node]*filter
	graphs  map[*logical.Node]*Graph
	sampled map[sampledExpr]float64
}

type nodeColumn struct {
	node   *logical.Node
	column int
}

// Context returns that of the statement.
func (e *Estimator) Context() context.Context { return e.ctx }

// New returns an Estimator.
func New(ctx context.Context) *Estimator {
	return &Estimator{
		ctx, map[*logical.Node]float64{}, map[nodeColumn]column{}, map[logical.Origin]*tableColumn{},
		map[*logical.Node]*filter{}, map[*logical.Node]*Graph{}, map[sampledExpr]float64{},
	}
}

const maxRows = 1e30 // keeps products finite

// memoized returns a map's value for a key, which it works out the first time.
func memoized[K comparable, V any](known map[K]V, key K, work func() V) V {
	value, ok := known[key]
	if !ok {
		value = work()
		known[key] = value
	}
	return value
}

// Rows returns how many rows a node gives: at least 1.
func (e *Estimator) Rows(n *logical.Node) float64 {
	return memoized(e.rows, n, func() float64 { return min(max(e.estimateRows(n), 1), maxRows) })
}

func (e *Estimator) estimateRows(n *logical.Node) (rows float64) {
	switch op := n.Op.(type) {
	case logical.Scan:
		if rows = float64(op.Table.EstimatedRows()); op.Files != nil {
			rows *= float64(len(op.Files)) / float64(max(op.Table.OpenedFiles(), 1))
		}
		return rows
	case logical.SharedScan:
		return e.Rows(op.Subplan)
	case logical.Values:
		return float64(len(op.Rows))
	case logical.Filter:
		return e.Rows(n.Inputs[0]) * e.filterOf(n).selectivity
	case logical.Expand:
		return e.Rows(n.Inputs[0]) * float64(len(op.Sets))
	case logical.Aggregate:
		return e.Distinct(n.Inputs[0], logical.ValuesOf(op.Keys)...)
	case logical.Limit:
		return min(e.Rows(n.Inputs[0]), float64(op.Count))
	case logical.MultiJoin:
		return e.graphOf(n).all().Rows
	case logical.Join:
		return e.joinRows(n, op)
	}
	for _, input := range n.Inputs {
		rows += e.Rows(input)
	}
	return rows
}

func (e *Estimator) joinRows(n *logical.Node, op logical.Join) float64 {
	switch {
	case op.Selectivity > 0:
		return op.Selectivity * e.Rows(n.Inputs[0]) * e.Rows(n.Inputs[1])
	case op.Kind == operators.MarkJoin || op.Kind == operators.SingleJoin:
		return e.Rows(n.Inputs[0])
	}
	rows := e.graphOf(n).all().Rows
	if op.Kind != operators.InnerJoin {
		rows = max(rows+e.Rows(n.Inputs[0])*(1-e.matched(n, 0)), e.Rows(n.Inputs[0]))
	}
	if op.Kind == operators.FullJoin {
		rows += e.Rows(n.Inputs[1]) * (1 - e.matched(n, 1))
	}
	return rows
}

// matched returns the share of the rows of one side of a join that have a match.
func (e *Estimator) matched(n *logical.Node, side int) float64 {
	g, other := e.graphOf(n), n.Inputs[1-side]
	perKey := e.Rows(other) / e.Distinct(other, g.keysOf(1-side)...)
	rest := g.otherSelectivity()
	hasKey := min(g.all().Rows/rest/e.Rows(n.Inputs[side])/perKey, 1)
	return hasKey * (1 - math.Pow(1-rest, perKey))
}

// Distinct returns how many groups some expressions of a node's columns would form: from 1 to its rows.
func (e *Estimator) Distinct(n *logical.Node, keys ...*expr.Expr) (groups float64) {
	if op, ok := n.Op.(logical.Expand); ok {
		for _, set := range op.Sets {
			groups += e.Distinct(n.Inputs[0], logical.Replacing(op.Columns, set).List(keys)...)
		}
		return groups
	}
	// The keys from one source form no more groups than it has rows.
	var sources []column
	for _, key := range keys {
		c := e.scopeOf(n).describe(key)
		if c.nulls > 0 && c.nulls < 1 {
			c.distinct++
		}
		if i := slices.IndexFunc(sources, func(s column) bool { return s.source == c.source }); i >= 0 {
			sources[i].distinct = min(sources[i].distinct*c.distinct, max(sources[i].sourceRows, c.sourceRows))
		} else {
			sources = append(sources, c)
		}
	}
	groups = 1
	for _, s := range sources {
		groups = min(groups*s.distinct, maxRows)
	}
	return min(max(groups, 1), e.Rows(n))
}
