package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
)

// A columnSet holds the numbers of columns.
type columnSet map[int]bool

// mentioned returns the columns that expressions refer to.
func mentioned(exprs ...*expr.Expr) columnSet {
	set := columnSet{}
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if e.Op == expr.Column {
				set[e.Column] = true
			}
		})
	}
	return set
}

func (s columnSet) has(e *expr.Expr) bool { return e.Op == expr.Column && s[e.Column] }

// touches reports whether e refers to a column of the set.
func (s columnSet) touches(e *expr.Expr) bool { return e.Contains(s.has) }

// covers reports whether e refers to no column outside the set.
func (s columnSet) covers(e *expr.Expr) bool {
	return !e.Contains(func(e *expr.Expr) bool { return e.Op == expr.Column && !s[e.Column] })
}

// readIn reports whether any step of a tree refers to a column of the set.
func (s columnSet) readIn(n *node) bool {
	return slices.ContainsFunc(reads(n.op), s.touches) || slices.ContainsFunc(n.inputs, s.readIn)
}

// readBy returns the expressions of every step of a tree.
func readBy(n *node) (exprs []*expr.Expr) {
	for steps := []*node{n}; len(steps) > 0; steps = append(steps[1:], steps[0].inputs...) {
		exprs = append(exprs, reads(steps[0].op)...)
	}
	return exprs
}

func isColumn(e *expr.Expr) bool   { return e.Op == expr.Column }
func isConstant(e *expr.Expr) bool { return e.Op == expr.Constant }

func isCall(e *expr.Expr, name string) bool { return e.Op == expr.Call && e.Name == name }

func indexOf(exprs []*expr.Expr, e *expr.Expr) int {
	return slices.IndexFunc(exprs, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// distinct returns the first of each set of equal expressions.
func distinct(exprs []*expr.Expr) []*expr.Expr {
	var seen exprIndex
	for _, e := range exprs {
		seen.add(e)
	}
	return seen.exprs
}

func columnsOf(definitions []definition) []*expr.Expr {
	return each(definitions, func(d definition) *expr.Expr { return d.column })
}

func valuesOf(definitions []definition) []*expr.Expr {
	return each(definitions, func(d definition) *expr.Expr { return d.value })
}

func ascending(exprs ...*expr.Expr) []sortKey {
	return each(exprs, func(e *expr.Expr) sortKey { return sortKey{value: e} })
}

func (o ordering) values() []*expr.Expr {
	return each(o.keys, func(key sortKey) *expr.Expr { return key.value })
}

// after returns the ordering by keys, with ties broken by o.
func (o ordering) after(keys []sortKey) (result ordering) {
	var seen exprIndex
	for i, key := range slices.Concat(keys, o.keys) {
		if _, isNew := seen.add(key.value); !isNew || isConstant(key.value) {
			continue
		}
		if result.keys = append(result.keys, key); i < len(keys)+o.asked {
			result.asked++
		}
	}
	return result
}
