package logical

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
)

// An Equality is a condition that can be a join's key.
type Equality struct {
	Sides      [2]*expr.Expr
	NullsMatch bool
}

// AsEquality recognises = and IS NOT DISTINCT FROM.
func AsEquality(e *expr.Expr) (Equality, bool) {
	switch {
	case e.Op != expr.Call:
	case e.Name == "=":
		return Equality{Sides: [2]*expr.Expr(e.Args)}, true
	case e.Name == "not" && e.Args[0].Op == expr.Call && e.Args[0].Name == "is distinct from":
		return Equality{[2]*expr.Expr(e.Args[0].Args), true}, true
	}
	return Equality{}, false
}

// JoinKeys divides a join's conditions into equalities between its sides, left first, and the rest.
func JoinKeys(conditions []*expr.Expr, left, right *Node) (keys []Equality, rest []*expr.Expr) {
	inLeft, inRight := left.ColumnSet(), right.ColumnSet()
	for _, condition := range conditions {
		if key, ok := AsJoinKey(condition, inLeft, inRight); ok {
			keys = append(keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	return keys, rest
}

// AsJoinKey recognises an equality between two sides of a join, and puts the left first.
func AsJoinKey(condition *expr.Expr, inLeft, inRight ColumnSet) (Equality, bool) {
	key, ok := AsEquality(condition)
	if ok && !inLeft.Overlaps(key.Sides[0]) {
		slices.Reverse(key.Sides[:])
	}
	l, r := key.Sides[0], key.Sides[1]
	return key, ok && inLeft.Overlaps(l) && inLeft.Covers(l) && inRight.Overlaps(r) && inRight.Covers(r)
}

// InOneType returns the sides in their common type.
func (e Equality) InOneType() [2]*expr.Expr {
	common, _ := functions.Unify(expr.Arguments(e.Sides[:]))
	for i, side := range e.Sides {
		if side.Type != common { // a value too large for the other side's scale equals nothing there
			e.Sides[i] = Cast(side, common, functions.CastOptions{Try: !e.NullsMatch})
		}
	}
	return e.Sides
}
