package planner

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/parser"
)

// A subquery is a query inside an expression, which may read the outer row.
type subquery struct {
	node     *node
	value    *expr.Expr   // of its one row; nil for whether it has any
	operands []*expr.Expr // parts of the outer expression that were moved into it
}

func (q subquery) mapped(f rewrite) subquery {
	return subquery{f.tree(q.node), q.value, f.list(q.operands)}
}

func (s *selection) innerQuery(syntax *parser.Query) relation {
	return s.query(syntax, env{outer: s.scope, with: s.env.with})
}

func (s *selection) oneColumn(syntax *parser.Query) (*node, *expr.Expr) {
	inner := s.innerQuery(syntax)
	if len(inner.fields) != 1 {
		fail(syntax, "this subquery must have one column, but has %d", len(inner.fields))
	}
	return inner.node, inner.fields[0].column
}

func (s *selection) deferSubquery(at parser.Expr, q subquery) *expr.Expr {
	d := &deferred{phase: subqueryPhase, subquery: q}
	if q.value == nil {
		return s.later(at, d, boolean)
	}
	s.lineage[s.later(at, d, q.value.Type).Column] = []*expr.Expr{q.value}
	return d.column
}

func (s *selection) subqueryExpr(e *parser.Subquery) *expr.Expr {
	// The same text is the same value, so that GROUP BY and DISTINCT can match it.
	for _, d := range s.deferred {
		if other, ok := d.at.(*parser.Subquery); ok && !d.done && parser.Format(other) == parser.Format(e) {
			return d.column
		}
	}
	if e.Exists {
		return s.deferSubquery(e, subquery{node: s.innerQuery(e.Query).node})
	}
	n, value := s.oneColumn(e.Query)
	return s.deferSubquery(e, subquery{node: n, value: value})
}

// inSubquery binds x IN (query). Unless tellsNull, it may give false for NULL, which is all that WHERE needs.
func (s *selection) inSubquery(e *parser.In, tellsNull bool) *expr.Expr {
	operand := repeatable(s.expr(e.Operand))
	rows, value := s.oneColumn(e.Query)
	found := s.deferSubquery(e, subquery{node: rows.filtered(s.call(e, "=", operand, value)), operands: []*expr.Expr{operand}})
	if !tellsNull {
		return found
	}
	call := s.newAggregate(nil, "max", s.isNull(value)) // NULL without rows
	hasNull := s.deferSubquery(e, subquery{node: newNode(wholeTable(call), rows), value: call.column})
	return choice(
		found, trueExpr,
		s.isNull(hasNull), falseExpr,
		logic(expr.Or, hasNull, s.isNull(operand)), null(boolean),
		falseExpr)
}

// applySubqueries joins the subqueries that expressions need to the rows so far.
func (s *selection) applySubqueries(exprs ...*expr.Expr) {
	base := s.node
	var apply func(e *expr.Expr)
	apply = func(e *expr.Expr) {
		if d := s.deferredByKey[e.Column]; isColumn(e) && d != nil && d.phase == subqueryPhase && !d.done {
			for _, operand := range d.subquery.operands {
				operand.Walk(apply)
			}
			s.node, d.done = s.joinSubquery(s.node, base, d), true
		}
	}
	for _, e := range exprs {
		e.Walk(apply)
	}
}
