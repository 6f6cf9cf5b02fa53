package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// Each window or subquery in a chain carries the results of those before it, which costs the square of their number.
// Beyond these limits they are computed in short chains, whose results are joined by the rows' numbers.
// A subquery has the higher limit because it passes its columns on without copying their values.
const maxChainedWindows, maxChainedSubqueries = 48, 200

// A columnStep adds columns to rows, and keeps each row once.
type columnStep struct {
	columns []*expr.Expr
	add     func(rows *logical.Node) *logical.Node
}

// addColumns applies steps that do not read each other's columns, and reports whether it has joined their results.
func (s *selectBinder) addColumns(maxChained int, steps []columnStep) (joined bool) {
	const shortChain, maxRepeated = 16, logical.MaxNodes / 8
	if len(steps) <= maxChained || s.MaxInlined > 0 || s.node.Size()*len(steps)/shortChain > maxRepeated {
		s.node = chain(s.node, steps)
		return false
	}
	rows, number := s.rowNumbers(s.node, nil, logical.Ordering{Keys: s.order.Keys})
	rows, s.computesEarly = logical.NewNode(logical.Materialize{}, rows), true
	var results func(steps []columnStep) (*logical.Node, *expr.Expr)
	join := func(left *logical.Node, key *expr.Expr, steps []columnStep) *logical.Node {
		right, rightKey := results(steps)
		return logical.NewNode(logical.Join{Conditions: []*expr.Expr{s.equals(key, rightKey)}}, left, right)
	}
	results = func(steps []columnStep) (n *logical.Node, key *expr.Expr) {
		if half := len(steps) / 2; len(steps) <= shortChain {
			n, key = chain(rows, steps), number
		} else {
			n, key = results(steps[:half])
			n = join(n, key, steps[half:])
		}
		// A union of one side hides the other columns, which the join's other side has too.
		own, columns := s.NewColumn(key.Name, bigint, key), slices.Concat(lists.Map(steps, func(step columnStep) []*expr.Expr { return step.columns })...)
		return logical.NewNode(logical.Union{Columns: append(slices.Clip(columns), own), Branches: [][]*expr.Expr{append(columns, key)}, Narrows: true}, n), own
	}
	s.node = join(rows, number, steps)
	return true
}

func chain(rows *logical.Node, steps []columnStep) *logical.Node {
	for _, step := range steps {
		rows = step.add(rows)
	}
	return rows
}

// joinManySubqueries joins those subqueries of some expressions that need no other, if they are too many to chain.
func (s *selectBinder) joinManySubqueries(base *logical.Node, exprs []*expr.Expr) {
	if len(s.deferred) <= maxChainedSubqueries {
		return
	}
	isPending := func(e *expr.Expr) bool { return s.findDeferred(e, subqueryPhase) != nil }
	free := lists.Filter(lists.Map(logical.Referenced(exprs...).Numbers(), func(column int) *deferred { return s.deferredByKey[column] }), func(d *deferred) bool {
		return d != nil && !d.done && d.subquery.node != nil && !slices.ContainsFunc(d.subquery.operands, isPending)
	})
	if len(free) > maxChainedSubqueries && s.addColumns(maxChainedSubqueries, lists.Map(free, func(d *deferred) columnStep {
		d.done = true
		return columnStep{[]*expr.Expr{d.column}, func(rows *logical.Node) *logical.Node { return s.joinSubquery(rows, base, d) }}
	})) {
		s.order.Requested = len(s.order.Keys) // which the joins have undone
	}
}
