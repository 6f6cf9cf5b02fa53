package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A phase is the step of a SELECT that computes a deferred column.
type phase uint8

const (
	aggregatePhase phase = iota
	groupingPhase
	windowPhase
	generatorPhase // before WHERE, or after QUALIFY
	subqueryPhase  // just before the step that uses it
)

func (p phase) String() string {
	return [...]string{"an aggregate", "GROUPING", "a window function", "a generator", "a subquery"}[p]
}

// A deferred column stands in expressions for something that needs a step of its own.
type deferred struct {
	phase  phase
	at     parser.Expr
	column *expr.Expr
	done   bool

	aggregate logical.AggregateCall
	grouping  []*expr.Expr
	window    logical.Window // with one call
	subquery  subquery
	generator generator
}

// deferColumn returns the column of d.
func (s *selectBinder) deferColumn(at parser.Expr, d *deferred, t vector.Type) *expr.Expr {
	d.at, d.column = at, s.NewColumn(s.nameFor(at), t)
	s.deferred, s.deferredByKey[d.column.Column] = append(s.deferred, d), d
	return d.column
}

// pending returns the deferred columns of a phase that are not computed yet.
func (s *selectBinder) pending(p phase) []*deferred {
	return lists.Filter(s.deferred, func(d *deferred) bool { return d.phase == p && !d.done })
}

func (d *deferred) reads() []*expr.Expr {
	switch d.phase {
	case aggregatePhase:
		return logical.Reads(logical.Aggregate{Calls: []logical.AggregateCall{d.aggregate}})
	case windowPhase:
		return logical.Reads(d.window)
	case generatorPhase:
		return []*expr.Expr{d.generator.argument}
	case subqueryPhase:
		return d.subquery.operands
	}
	return d.grouping
}

// findDeferred returns a column of one of the phases that e needs and that is not computed yet.
func (s *selectBinder) findDeferred(e *expr.Expr, phases ...phase) (found *deferred) {
	seen := map[*deferred]bool{}
	var needs func(e *expr.Expr) bool
	needs = func(e *expr.Expr) bool {
		d := s.deferredByKey[e.Column]
		if !logical.IsColumn(e) || d == nil || d.done || seen[d] {
			return false
		}
		if seen[d] = true; slices.Contains(phases, d.phase) {
			found = d
			return true
		}
		return slices.ContainsFunc(d.reads(), func(read *expr.Expr) bool { return read.Contains(needs) })
	}
	e.Contains(needs)
	return found
}

// forbid fails if expressions need a column of one of the phases.
func (s *selectBinder) forbid(exprs []*expr.Expr, place string, phases ...phase) {
	for _, e := range exprs {
		d := s.findDeferred(e, phases...)
		switch {
		case d == nil:
		case place == "WHERE" && d.phase == aggregatePhase:
			fail(d.at, "WHERE cannot use an aggregate: filter groups with HAVING")
		case (place == "WHERE" || place == "HAVING") && d.phase == windowPhase:
			fail(d.at, "%s cannot use a window function: filter on it with QUALIFY", place)
		case d.phase == generatorPhase:
			fail(d.at, "%s cannot use %s, which here runs after it, on the rows of the result: put it in a subquery", place, parser.Format(d.at))
		case place == d.phase.String():
			fail(d.at, "%s cannot stand inside another: compute the inner one in a subquery", place)
		default:
			fail(d.at, "%s cannot use %s", place, d.phase)
		}
	}
}
