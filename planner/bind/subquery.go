package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A subquery is a query inside an expression, which may read the outer row.
type subquery struct {
	node     *logical.Node // nil if value is of the outer row alone
	value    *expr.Expr    // of its one row; nil for whether it has any
	order    logical.Ordering
	operands []*expr.Expr // parts of the outer expression that were moved into it
	draw     *draw        // in place of all those, for a random value, which is also computed just before it is used
}

func (q subquery) mapped(f logical.ExprRewrite) subquery {
	if q.draw != nil {
		return q
	}
	if q.node == nil {
		value := f(q.value)
		return subquery{value: value, operands: []*expr.Expr{value}}
	}
	return subquery{node: f.Tree(q.node), value: q.value, operands: f.List(q.operands)}
}

// A boundSubquery is the value of a subquery, or of a comparison of operands with its rows.
type boundSubquery struct {
	operands []*expr.Expr
	value    *expr.Expr
}

// memoize binds each subquery text once, so that it runs once and GROUP BY and DISTINCT can match it.
func (s *selectBinder) memoize(key string, operands []*expr.Expr, bind func() *expr.Expr) *expr.Expr {
	for _, other := range s.subqueries[key] {
		if slices.EqualFunc(other.operands, operands, expr.Equal) {
			return other.value
		}
	}
	draws := s.draws
	value := bind()
	if s.draws == draws { // each place draws its own random values
		s.subqueries[key] = append(s.subqueries[key], boundSubquery{operands, value})
	}
	return value
}

func checkWidth(syntax *parser.Query, has, needs int) {
	if has != needs {
		fail(syntax, "this subquery must have %s, but has %d", plural.Count(needs, "column"), has)
	}
}

// innerQuery binds a subquery, and returns its columns too.
func (s *selectBinder) innerQuery(syntax *parser.Query) (subquery, []*expr.Expr) {
	lent := len(s.outerValues)
	s.lentColumns = nil
	inner := s.query(syntax, env{outer: s, with: s.env.with})
	return subquery{node: inner.node, order: inner.order, operands: slices.Clone(s.outerValues[lent:])}, inner.columns()
}

func (s *selectBinder) deferSubquery(at parser.Expr, q subquery) *expr.Expr {
	d := &deferred{phase: subqueryPhase, subquery: q}
	if q.draw != nil {
		return s.deferColumn(at, d, bigint)
	}
	if q.value == nil {
		return s.deferColumn(at, d, boolean)
	}
	s.Lineage[s.deferColumn(at, d, q.value.Type).Column] = []*expr.Expr{q.value}
	return d.column
}

func (s *selectBinder) subqueryExpr(e *parser.Subquery) *expr.Expr {
	return s.memoize(parser.Format(e), nil, func() *expr.Expr {
		q, columns := s.innerQuery(e.Query)
		if !e.Exists {
			checkWidth(e.Query, len(columns), 1)
			q.value = columns[0]
		}
		if e.Array {
			return s.arrayOf(e, q)
		}
		return s.deferSubquery(e, q)
	})
}

// arrayOf returns the list of a subquery's values, in its order.
func (s *selectBinder) arrayOf(e *parser.Subquery, q subquery) *expr.Expr {
	call := s.newAggregate(nil, "list", q.value)
	call.Order, s.Lineage[call.Column.Column], s.passedThrough[call.Column.Column] = s.sortValue(q.order.Keys), call.Args, nil
	q.node, q.value = logical.NewNode(wholeTable(call), q.node), call.Column
	return logical.Coalesce(s.deferSubquery(e, q), expr.NewConstant(vector.NestedValue(checkType(e, call.Column.Type))))
}

// applySubqueries joins the subqueries that expressions need to the rows so far.
func (s *selectBinder) applySubqueries(exprs ...*expr.Expr) { s.joinSubqueries(s.node, exprs) }

// joinSubqueries is applySubqueries with the base of joinSubquery.
func (s *selectBinder) joinSubqueries(base *logical.Node, exprs []*expr.Expr) {
	s.joinManySubqueries(base, exprs)
	var apply func(e *expr.Expr)
	apply = func(e *expr.Expr) {
		if d := s.deferredByKey[e.Column]; logical.IsColumn(e) && d != nil && d.phase == subqueryPhase && !d.done {
			for _, operand := range d.subquery.operands {
				operand.Walk(apply)
			}
			if d.done = true; d.subquery.draw != nil {
				s.applyDraw(d.column, d.subquery.draw)
				base = s.node
			} else if d.subquery.node == nil {
				s.node = s.node.Extended(logical.Definition{Column: d.column, Value: d.subquery.value})
			} else {
				s.node = s.joinSubquery(s.node, base, d)
			}
		}
	}
	for _, e := range exprs {
		e.Walk(apply)
	}
}
