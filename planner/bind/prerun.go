package bind

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// Some plans depend on values that only a query can give, such as the columns of a PIVOT. That query runs during binding.

// A Runner runs the plan of such a query, whose rows are few. If it has corrected an inferred type, it returns ErrBindAgain.
type Runner func(purpose string, p *logical.Plan) ([][]vector.Value, error)

// ErrBindAgain makes the binding of a statement start over.
var ErrBindAgain = errors.New("the statement must be bound again")

// rowsOf runs a relation, and returns its rows in their order.
func (b *binder) rowsOf(at parser.Node, purpose string, r relation) [][]vector.Value {
	if readsOuterRow(r.node) || r.node.OpenRecursions() != 0 {
		fail(at, "%s must be known before the query runs, and so cannot depend on an enclosing query's rows", purpose)
	}
	rows, err := b.Run(purpose, b.finish(result{relation: r}))
	logical.Check(err)
	return rows
}

// readsOuterRow reports whether a tree reads a column that it does not have.
func readsOuterRow(n *logical.Node) bool {
	var given logical.ColumnSet
	for _, input := range n.Inputs {
		if readsOuterRow(input) {
			return true
		}
		given = given.Union(input.ColumnSet())
	}
	return !lists.All(logical.Reads(n.Op), given.Covers)
}

// willReadAgain makes sure that a relation gives the statement the same rows as it gives rowsOf, though its input may be split differently.
func (b *binder) willReadAgain(r relation) {
	if !b.numbersDraws && slices.ContainsFunc(logical.ReadBy(r.node), func(e *expr.Expr) bool { return e.Contains(isDraw) }) {
		b.numbersDraws = true
		logical.Check(ErrBindAgain)
	}
}

// valueOf returns the value of an expression without columns, which may have subqueries.
func (b *binder) valueOf(syntax parser.Expr, e env, t vector.Type, what string) vector.Value {
	s := b.newSelection(e, oneRow())
	value := s.convert(syntax, s.expr(syntax), t)
	if !value.Contains(logical.IsColumn) {
		constant, err := expr.EvaluateContext(b.ctx, value)
		if err != nil {
			fail(syntax, "%v", err)
		}
		return constant
	}
	s.forbid([]*expr.Expr{value}, what, aggregatePhase, groupingPhase, windowPhase)
	s.applySubqueries(value)
	result := s.Define("", value)
	return b.rowsOf(syntax, "the value of "+what, relation{node: s.node.Extended(result), fields: []field{{column: result.Column}}})[0][0]
}
