package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/planner/logical"
)

// guardOverflows keeps arithmetic behind the conditions and joins before it. Overflow is too rare to give up
// moving such filters, so this is only for the plan that follows one that has overflowed.
func (o *optimizer) guardOverflows(root *logical.Node) *logical.Node {
	if !o.GuardOverflows {
		return root
	}
	var guard logical.ExprRewrite
	guard = func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if !logical.Overflows(e) {
				return nil
			}
			guarded := *e
			guarded.Args, guarded.Guarded = guard.List(e.Args), true
			return &guarded
		})
	}
	return guard.Tree(root)
}

// noteArithmetic follows pushFilters, and is told whether the tree had guards before that.
func (o *optimizer) noteArithmetic(hadGuards bool) rewrite {
	return func(root *logical.Node) *logical.Node {
		o.MayOverflowEarly = o.MayOverflowEarly || hadGuards && !o.GuardOverflows && testsArithmetic(root)
		return root
	}
}

// hasGuards is false if the only conditions are those of a scan, which are tested in the order written.
func hasGuards(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Join:
		return true
	case logical.Filter:
		_, scans := n.Inputs[0].Op.(logical.Scan)
		return !scans || slices.ContainsFunc(op.Conditions, func(e *expr.Expr) bool {
			return e.Contains(func(e *expr.Expr) bool { return e.Op == expr.Or })
		})
	}
	return slices.ContainsFunc(n.Inputs, hasGuards)
}

func testsArithmetic(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Filter, logical.Join, logical.MultiJoin:
		if slices.ContainsFunc(logical.Reads(op), func(e *expr.Expr) bool { return e.Contains(logical.Overflows) }) {
			return true
		}
	}
	return slices.ContainsFunc(n.Inputs, testsArithmetic)
}
