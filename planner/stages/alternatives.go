package stages

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A join on a = b OR c = d has a lookup for each arm, and tests only the pairs that they find.
// So has one whose condition implies a key or a range, as list_contains(l, x) and abs(a - b) < 5 do.

// maxCombinations limits the lookups that come from multiplying out several ORs. The later ORs are only tested.
const maxCombinations = 27

// An alternative is what some of a join's matching pairs satisfy. Each satisfies at least one.
type alternative struct {
	keys     []logical.Equality
	lists    [2]bool // that side of the first key is a list that has the other
	searched logical.Inequalities
}

// sides are the columns of a join's inputs.
type sides [2]logical.ColumnSet

// of returns the side that an expression reads alone, which for a constant is the left, or -1.
func (s sides) of(e *expr.Expr) int {
	return slices.IndexFunc(s[:], func(side logical.ColumnSet) bool { return side.Covers(e) })
}

// findAlternatives returns nil unless they find more than the join's keys and inequalities do.
func (j *join) findAlternatives() []alternative {
	left, right := j.node.Inputs[0], j.node.Inputs[1]
	s := sides{left.ColumnSet(), right.ColumnSet()}
	arms := s.multiplyOut(j.rest)
	if len(arms) == 1 && !slices.ContainsFunc(arms[0], s.impliesLookup) {
		return nil
	}
	return lists.Map(arms, func(conditions []*expr.Expr) (a alternative) {
		var guards [2][]*expr.Expr
		var ranges []*expr.Expr
		for _, e := range conditions {
			if side := s.of(e); side >= 0 {
				guards[side] = append(guards[side], e)
			} else if key, ok := logical.AsJoinKey(e, s[0], s[1]); ok {
				a.keys = append(a.keys, logical.Equality{Sides: key.InOneType(), NullsMatch: key.NullsMatch})
			} else if key, list := s.asElement(e); list >= 0 && a.lists == [2]bool{} {
				a.keys, a.lists[list] = slices.Insert(a.keys, 0, key), true
			} else {
				ranges = append(append(ranges, e), s.boundsOfDifference(e)...)
			}
		}
		// The conditions on one side make a key that is NULL for the rows which fail them.
		if guards[0] != nil || guards[1] != nil {
			passes := func(side int) *expr.Expr { return logical.OnlyWhere(logical.And(guards[side]...), logical.True) }
			a.keys = append(a.keys, logical.Equality{Sides: [2]*expr.Expr{passes(0), passes(1)}})
		}
		a.searched, _ = logical.JoinInequalities(lists.Filter(ranges, s.isInequality), left, right, false)
		return a
	})
}

// multiplyOut returns lists of conditions, of which one holds wherever all of some conditions do.
func (s sides) multiplyOut(conditions []*expr.Expr) [][]*expr.Expr {
	all := [][]*expr.Expr{nil}
	for _, e := range conditions {
		var arms [][]*expr.Expr
		if s.hasLookups(e) {
			for _, arm := range e.Args {
				arms = append(arms, s.multiplyOut(logical.SplitConditions(arm))...)
			}
		}
		if arms == nil || len(all) > 1 && len(all)*len(arms) > maxCombinations {
			for i := range all {
				all[i] = append(all[i], e)
			}
			continue
		}
		var product [][]*expr.Expr
		for _, before := range all {
			for _, arm := range arms {
				product = append(product, slices.Concat(before, arm))
			}
		}
		all = product
	}
	return all
}

// hasLookups reports whether e is an OR with a lookup for some arm, and at least a condition on one side for each other.
func (s sides) hasLookups(e *expr.Expr) (some bool) {
	if e.Op != expr.Or || s.isInequality(e) {
		return false
	}
	for _, arm := range e.Args {
		parts := logical.SplitConditions(arm)
		if slices.ContainsFunc(parts, s.isLookup) {
			some = true
		} else if !slices.ContainsFunc(parts, func(e *expr.Expr) bool { return s.of(e) >= 0 }) {
			return false
		}
	}
	return some
}

func (s sides) isLookup(e *expr.Expr) bool {
	_, isKey := logical.AsJoinKey(e, s[0], s[1])
	return isKey || s.isInequality(e) || s.impliesLookup(e) || s.hasLookups(e)
}

func (s sides) isInequality(e *expr.Expr) bool {
	_, ok := logical.AsInequality(e, s[0], s[1])
	return ok
}

func (s sides) impliesLookup(e *expr.Expr) bool {
	_, list := s.asElement(e)
	return list >= 0 || s.boundsOfDifference(e) != nil
}

// asElement recognises the test whether a list of one side has a value of the other. It returns the list's side, or -1.
func (s sides) asElement(e *expr.Expr) (key logical.Equality, list int) {
	if !logical.IsCall(e, "list_contains") && !logical.IsCall(e, "contains") || e.UDF != nil ||
		e.Args[0].Type != vector.ListType(e.Args[1].Type) || e.Args[1].Type.Kind.NeedsSortKeys() || s.of(e) >= 0 {
		return key, -1
	}
	if list = s.of(e.Args[0]); list < 0 || s.of(e.Args[1]) < 0 {
		return key, -1
	}
	key.Sides[list], key.Sides[1-list] = e.Args[0], e.Args[1]
	return key, list
}

// placed returns the operator for sides with some columns, given the keys of the whole join.
func (a alternative) placed(common []operators.JoinKey, left, right []*expr.Expr) operators.Alternative {
	placed, place := operators.Alternative{Lists: a.lists}, [2]logical.ExprRewrite{logical.ByPosition(left), logical.ByPosition(right)}
	add := func(side int, e *expr.Expr) *expr.Expr {
		placed.Values[side] = append(placed.Values[side], e)
		if len(placed.Values[side]) == 1 && a.lists[side] {
			return expr.NewColumn(0, "element", e.Type.Element())
		}
		return expr.NewColumn(len(placed.Values[side])-1, "value", e.Type)
	}
	keys := lists.Map(a.keys, func(key logical.Equality) operators.JoinKey {
		return operators.JoinKey{Left: place[0](key.Sides[0]), Right: place[1](key.Sides[1]), NullsMatch: key.NullsMatch}
	})
	for _, key := range append(keys, common...) {
		placed.Search.Keys = append(placed.Search.Keys, operators.JoinKey{Left: add(0, key.Left), Right: add(1, key.Right), NullsMatch: key.NullsMatch})
	}
	if len(a.searched.Bounds) > 0 {
		searched := mapSides(a.searched, func(e *expr.Expr) *expr.Expr { return add(0, place[0](e)) }, func(e *expr.Expr) *expr.Expr { return add(1, place[1](e)) })
		placed.Search.Inequalities = &searched.Inequalities
	}
	return placed
}
