package estimate

import (
	"math"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A column describes the values of a column or an expression in the rows of one node.
type column struct {
	distinct float64
	// domain is the number of values of which those are a random part. A filter on
	// another column leaves it alone, so that a join with what is left loses rows too.
	domain float64
	nulls  float64 // their share of the rows
	bounds
	truth float64 // for the mark of a join, the share of rows in which it is true

	source     *logical.Node // the scan, or other node, that gave the values
	sourceRows float64       // how many of its rows are left
	population float64       // to sourceRows what domain is to distinct
	base       *tableColumn  // nil unless the source is a scan, and the values are as it read them
	// stretch is the share of the table that conditions on its sorted columns have left.
	stretch float64
}

// unknownColumn describes a column that may differ in each of a node's rows.
func unknownColumn(source *logical.Node, rows float64) column {
	return column{distinct: rows, domain: rows, bounds: unbounded(), source: source, sourceRows: rows, population: rows, stretch: 1}
}

// thinned returns the column after some rows have been cut to a random share of them.
func (c column) thinned(rows, share float64) column {
	left := func(values float64) float64 {
		return max(-values*math.Expm1(math.Log1p(-share)*max(rows/values, 1)), 1)
	}
	if share < 1 {
		c.distinct, c.sourceRows = left(c.distinct), left(c.sourceRows)
	}
	return c
}

// narrowed returns the column with a share of its values.
func (c column) narrowed(share float64) column {
	c.distinct, c.domain, c.population = max(c.distinct*share, 1), max(c.domain*share, 1), max(c.population*share, 1)
	return c
}

// within returns the column in a stretch of its table. If it is sorted, that has only some of its values.
func (c column) within(stretch float64) column {
	if stretch < c.stretch && c.base != nil {
		if c.base.sample().sorted {
			c = c.narrowed(stretch / c.stretch)
		}
		c.stretch = stretch
	}
	return c
}

// A scope describes the columns that expressions read.
type scope struct {
	*Estimator
	column    func(*expr.Expr) column
	unsampled bool // it goes by statistics alone
}

func (e *Estimator) scopeOf(n *logical.Node) scope {
	return scope{Estimator: e, column: func(c *expr.Expr) column { return e.columnOf(n, c) }}
}

func (e *Estimator) columnOf(n *logical.Node, c *expr.Expr) column {
	return memoized(e.columns, nodeColumn{n, c.Column}, func() column { return e.estimateColumn(n, c) })
}

func (e *Estimator) estimateColumn(n *logical.Node, c *expr.Expr) column {
	rows := e.Rows(n)
	switch op := n.Op.(type) {
	case logical.Scan:
		if i := logical.IndexOf(op.Columns, c); i >= 0 {
			return e.tableColumn(logical.Origin{Table: op.Table, Column: i}).scannedBy(n, rows)
		}
	case logical.SharedScan:
		if i := logical.IndexOf(n.Columns, c); i >= 0 {
			return e.columnOf(op.Subplan, op.Sources[i])
		}
	case logical.Filter:
		return e.filterOf(n).apply(c, e.columnOf(n.Inputs[0], c), e.Rows(n.Inputs[0]))
	case logical.Extend:
		if value := valueOf(op.Definitions, c); value != nil {
			return e.scopeOf(n.Inputs[0]).describe(value)
		}
	case logical.Aggregate:
		if value := valueOf(op.Keys, c); value != nil {
			return merged(n, rows, []column{e.scopeOf(n.Inputs[0]).describe(value)})
		}
		return e.aggregated(n, op, c)
	case logical.Window:
		if i := slices.IndexFunc(op.Calls, func(call logical.WindowCall) bool { return call.Column.Column == c.Column }); i >= 0 {
			return e.windowed(n, op, op.Calls[i])
		}
	case logical.Union:
		var branches []column
		for i, branch := range op.Branches {
			branches = append(branches, e.scopeOf(n.Inputs[i]).describe(branch[logical.IndexOf(op.Columns, c)]))
		}
		return merged(n, rows, branches)
	case logical.Expand:
		if i := logical.IndexOf(op.Columns, c); i >= 0 {
			return merged(n, rows, lists.Map(op.Sets, func(set []*expr.Expr) column { return e.scopeOf(n.Inputs[0]).describe(set[i]) }))
		}
	case logical.Join:
		return e.joinedColumn(n, op, c)
	case logical.MultiJoin:
		return e.graphOf(n).joinedColumn(c, rows)
	}
	if i := inputWith(n, c); i >= 0 {
		before := e.Rows(n.Inputs[i])
		return e.columnOf(n.Inputs[i], c).thinned(before, rows/before)
	}
	return unknownColumn(n, rows)
}

// aggregated describes the result of an aggregate function, with the bounds that a group of average size would give it.
func (e *Estimator) aggregated(n *logical.Node, op logical.Aggregate, c *expr.Expr) column {
	result, size := unknownColumn(n, e.Rows(n)), e.Rows(n.Inputs[0])/e.Rows(n)
	i := slices.IndexFunc(op.Calls, func(call logical.AggregateCall) bool { return call.Column.Column == c.Column })
	if i < 0 {
		return result
	}
	switch call := op.Calls[i]; {
	case call.Function == "count":
		result.bounds = bounds{1, 2*size + 1, 1}
	case len(call.Args) != 1 || call.UDF != nil || !logical.IsColumn(withoutCasts(call.Args[0])):
	case call.Function == "min" || call.Function == "max" || call.Function == "avg":
		result.bounds = e.columnOf(n.Inputs[0], withoutCasts(call.Args[0])).bounds
	case call.Function == "sum":
		b := e.columnOf(n.Inputs[0], withoutCasts(call.Args[0])).bounds
		result.bounds = bounds{min(b.least, b.least*size), max(b.most, b.most*size), b.step}
	}
	return result
}

// windowed describes the result of a window function. A rank goes up to the size of a partition.
func (e *Estimator) windowed(n *logical.Node, op logical.Window, call logical.WindowCall) column {
	result := unknownColumn(n, e.Rows(n))
	if slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Function) {
		size := math.Ceil(e.Rows(n) / e.Distinct(n.Inputs[0], op.Partition...))
		result.distinct, result.domain, result.bounds = size, size, bounds{1, size, 1}
	}
	return result
}

func (e *Estimator) joinedColumn(n *logical.Node, op logical.Join, c *expr.Expr) column {
	side := inputWith(n, c)
	switch {
	case side < 0:
		mark := unknownColumn(n, 2)
		// An estimate that all rows match, or none, is too often wrong to plan on.
		mark.truth = min(max(e.matched(n, 0), 1e-6), 0.9)
		return mark
	case op.Kind == operators.InnerJoin:
		return e.graphOf(n).joinedColumn(c, e.Rows(n))
	}
	result := e.columnOf(n.Inputs[side], c)
	if side == 1 || op.Kind == operators.FullJoin {
		result.nulls, result.base = max(result.nulls, 1-e.matched(n, 1-side), 0.1), nil
	}
	return result
}

func inputWith(n *logical.Node, c *expr.Expr) int {
	return slices.IndexFunc(n.Inputs, func(input *logical.Node) bool { return input.Has(c) })
}

func valueOf(definitions []logical.Definition, c *expr.Expr) *expr.Expr {
	for _, d := range definitions {
		if d.Column.Column == c.Column {
			return d.Value
		}
	}
	return nil
}

// merged describes a column of a node that takes its values from others. They are taken to share a domain, unless each is one value.
func merged(n *logical.Node, rows float64, parts []column) column {
	all := unknownColumn(n, rows)
	all.distinct, all.domain, all.bounds = 0, 1, parts[0].bounds
	for _, part := range parts {
		all.distinct, all.domain, all.nulls = all.distinct+part.distinct, max(all.domain, part.domain), all.nulls+part.nulls/float64(len(parts))
		all.least, all.most = min(all.least, part.least), max(all.most, part.most)
	}
	if all.domain == 1 {
		all.domain = all.distinct
	}
	all.distinct = min(all.distinct, all.domain, rows)
	return all
}

// describe estimates the values of an expression.
func (s scope) describe(e *expr.Expr) column {
	if e = withoutCasts(e); logical.IsColumn(e) {
		return s.column(e)
	}
	c := unknownColumn(nil, 1)
	if logical.IsConstant(e) {
		if c.bounds = boundsOf(e.Value, e.Value); e.Value.Null {
			c.nulls = 1
		}
		return c
	}
	for _, read := range columnsIn(e) {
		part := s.column(read)
		if part.sourceRows >= c.sourceRows {
			c.source, c.sourceRows, c.population = part.source, part.sourceRows, part.population
		}
		c.distinct, c.domain = min(c.distinct*part.distinct, maxRows), min(c.domain*part.domain, maxRows)
	}
	c.domain = min(c.domain, c.population)
	if batch, placed, table := s.sampleFor(e, func(*tableColumn) bool { return true }); batch != nil && e.Type.Kind != vector.Double {
		c.domain = min(c.domain, memoized(s.sampled, sampledExpr{placed.String(), table, false}, func() float64 {
			values, err := expr.Compile(vector.WithMemory(s.ctx, 0), placed)(batch, nil)
			if err != nil {
				return maxRows
			}
			return summarize(values, table.rows).distinctValues()
		}))
	}
	c.distinct = min(c.distinct, c.domain)
	return c
}

// withoutCasts takes off the casts that keep a value's place among others.
func withoutCasts(e *expr.Expr) *expr.Expr {
	for e.Op == expr.Cast {
		from, to := e.Args[0].Type.Kind, e.Type.Kind
		if (!from.IsNumber() || !to.IsNumber()) && (!from.HasDate() || !to.IsTimestamp()) {
			break
		}
		e = e.Args[0]
	}
	return e
}

// columnsIn returns the columns that an expression reads, each once, in the order in which it reads them.
func columnsIn(e *expr.Expr) (columns []*expr.Expr) {
	var seen logical.ExprIndex
	e.Walk(func(e *expr.Expr) {
		if logical.IsColumn(e) {
			seen.Add(e)
		}
	})
	return seen.Exprs
}
