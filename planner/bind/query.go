package bind

import (
	"strconv"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func (b *binder) query(syntax *parser.Query, e env) relation {
	r, _ := b.partitionedQuery(syntax, e, nil)
	return r
}

// partitionedQuery binds a query, and expressions that see what its ORDER BY does.
func (b *binder) partitionedQuery(syntax *parser.Query, e env, partitionBy []parser.Expr) (r relation, partition []*expr.Expr) {
	logical.Check(b.ctx.Err())
	if b.queries++; b.queries > logical.MaxNodes {
		logical.Check(logical.ErrTooComplex)
	}
	if syntax.Closed {
		e = env{}
	}
	e = b.withTables(syntax.With, e)
	orderBy, d := syntax.OrderBy, syntax.Distribution
	if d != nil {
		orderBy = d.SortBy
	}
	var s *selectBinder
	body, ok := syntax.Body.(*parser.Select)
	if ok {
		s = b.selectFrom(body.From, e)
	} else if r = b.body(syntax.Body, e); len(orderBy) > 0 || len(partitionBy) > 0 || d != nil {
		body = &parser.Select{Items: []parser.SelectItem{{Expr: &parser.Star{}}}}
		s, orderBy = b.newSelection(e, r), byPositions(orderBy, syntax.Body, r)
	}
	if s != nil {
		s.distribution = d
		r, partition = s.selectQuery(body, orderBy, partitionBy)
	}
	if d != nil {
		r, partition = b.distribute(r, d, partition[len(partitionBy):]), partition[:len(partitionBy)]
	}
	return b.limit(r, syntax, e), partition
}

func (b *binder) withTables(tables []parser.CTE, e env) env {
	defined := map[string]bool{}
	for _, with := range tables {
		if defined[strings.ToLower(with.Name)] {
			fail(with, "WITH defines %s twice", parser.QuoteName(with.Name))
		}
		defined[strings.ToLower(with.Name)] = true
		e.with = &cte{CTE: with, place: functions.NextRandom(b.nextPlace(), 1), env: env{e.outer, e.with, with.Name}}
	}
	return e
}

func (b *binder) body(syntax parser.Body, e env) relation {
	switch body := syntax.(type) {
	case *parser.SetOperation:
		return b.setOperation(body, e)
	case *parser.Transform:
		return b.transform(body, e)
	case *parser.Describe:
		return b.describe(body, e)
	case *parser.Pivot:
		return b.pivot(body, e)
	case *parser.Unpivot:
		return b.unpivot(body, e)
	case *parser.Values:
		return b.values(body, e)
	case *parser.Query:
		return b.query(body, e)
	}
	return b.query(&parser.Query{Body: syntax}, e)
}

// oneRow is the FROM of a SELECT without one.
func oneRow() relation {
	return relation{node: logical.NewNode(logical.Values{Rows: [][]vector.Value{nil}})}
}

func (b *binder) values(syntax *parser.Values, e env) relation {
	return b.valuesWith(syntax, e, func(s *selectBinder, _ int, value parser.Expr) *expr.Expr { return s.expr(value) })
}

func (b *binder) valuesWith(syntax *parser.Values, e env, bind func(s *selectBinder, column int, value parser.Expr) *expr.Expr) relation {
	rows, allConstant := make([]relation, len(syntax.Rows)), true
	for i, row := range syntax.Rows {
		s := b.newSelection(e, oneRow())
		exprs := make([]*expr.Expr, len(row))
		for column, value := range row {
			exprs[column] = bind(s, column, value)
		}
		s.forbid(exprs, "VALUES", aggregatePhase, groupingPhase, windowPhase)
		s.applySubqueries(exprs...)
		rows[i].node = s.node
		for column, value := range exprs {
			rows[i].fields = append(rows[i].fields, field{name: "col" + strconv.Itoa(column), column: value})
			allConstant = allConstant && logical.IsConstant(value)
		}
	}
	if !allConstant {
		return b.unionAll(syntax, "VALUES", rows)
	}
	fields, unified := b.unifyColumns(syntax, "VALUES", rows)
	return b.constantRows(fields, lists.Map(unified, func(row []*expr.Expr) []vector.Value {
		return lists.Map(row, func(e *expr.Expr) vector.Value { return e.Value })
	}))
}

// constantRows returns rows of values, in the order given.
func (b *binder) constantRows(fields []field, rows [][]vector.Value) relation {
	position := b.NewColumn("position", bigint)
	r := relation{fields: fields, order: logical.Ordering{Keys: logical.Ascending(position)}}
	for i := range rows {
		rows[i] = append(rows[i], vector.IntValue(int64(i)))
	}
	r.node = logical.NewNode(logical.Values{Columns: append(r.columns(), position), Rows: rows})
	return r
}
