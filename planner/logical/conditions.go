package logical

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// partialFunctions fail on some ordinary values of their arguments' types.
var partialFunctions = strings.Fields(functions.SameReading + " error strptime sqrt ln log log2 log10 asin acos chr make_date make_timestamp to_timestamp")

// MayFail reports whether ordinary data can make an expression fail.
func MayFail(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool {
		if e.Op != expr.Cast {
			return e.Guarded || e.Op == expr.Call && slices.Contains(partialFunctions, e.Name) || e.Op == expr.Reduce && len(e.Args) == 2
		}
		from := e.Args[0].Type.Kind
		return !e.Cast.Try && e.Type != vector.Varchar.Type() && (from == vector.Varchar || from == vector.Double || from.IsNested() || e.Cast.Precision > 0)
	})
}

// Raises reports whether an expression calls error(). Its failure is wanted, so no rewrite may keep rows from it.
func Raises(e *expr.Expr) bool {
	return e.Contains(func(e *expr.Expr) bool { return IsCall(e, "error") })
}

// Checks reports whether a tree has a condition that Raises.
func (n *Node) Checks() bool {
	switch n.Op.(type) {
	case Filter, Join, MultiJoin:
		if slices.ContainsFunc(Reads(n.Op), Raises) {
			return true
		}
	}
	return slices.ContainsFunc(n.Inputs, (*Node).Checks)
}

// Overflows reports whether e itself is a call that extreme values make fail. MayFail counts it only if it is Guarded.
func Overflows(e *expr.Expr) bool { return e.Op == expr.Call && functions.MayOverflow(e.Name, e.Type) }

// SplitConditions returns the parts of conditions that must all be true, without those that always are.
func SplitConditions(conditions ...*expr.Expr) (parts []*expr.Expr) {
	for _, condition := range conditions {
		switch {
		case condition.Op == expr.And:
			parts = append(parts, SplitConditions(condition.Args...)...)
		case condition.Op == expr.Or:
			parts = append(parts, factor(condition)...)
		case !expr.Equal(condition, True):
			parts = append(parts, condition)
		}
	}
	return parts
}

func alternatives(or *expr.Expr) [][]*expr.Expr {
	return lists.Map(or.Args, func(e *expr.Expr) []*expr.Expr { return SplitConditions(e) })
}

// factor takes what all alternatives of an OR share, such as the key of a join, out of the OR.
func factor(or *expr.Expr) []*expr.Expr {
	choices := alternatives(or)
	shared := lists.Filter(choices[0], func(e *expr.Expr) bool { return !MayFail(e) })
	for _, parts := range choices[1:] {
		shared = lists.Filter(shared, func(e *expr.Expr) bool { return IndexOf(parts, e) >= 0 })
	}
	if len(shared) == 0 {
		return []*expr.Expr{or}
	}
	if rest := weakened(choices, func(e *expr.Expr) bool { return IndexOf(shared, e) < 0 }); rest != nil {
		return append(shared, rest)
	}
	return shared
}

// weakened returns the OR of alternatives with only the parts that pass a test, or nil if that is always true.
func weakened(alternatives [][]*expr.Expr, keep func(*expr.Expr) bool) *expr.Expr {
	var operands []*expr.Expr
	for _, parts := range alternatives {
		if parts = lists.Filter(parts, keep); len(parts) == 0 {
			return nil
		}
		operands = append(operands, And(parts...))
	}
	return Or(Distinct(operands)...)
}

// Implied returns what the ORs among conditions require of some columns alone:
// (a = 1 AND b = 2) OR (a = 3 AND b = 4) needs a = 1 OR a = 3.
func Implied(conditions []*expr.Expr, columns ColumnSet) (found []*expr.Expr) {
	for _, condition := range conditions {
		if condition.Op != expr.Or || !columns.Overlaps(condition) {
			continue
		}
		if e := weakened(alternatives(condition), func(e *expr.Expr) bool { return columns.Covers(e) && !MayFail(e) }); e != nil {
			found = append(found, SplitConditions(e)...)
		}
	}
	return found
}

// RejectsNulls reports whether a condition is never true where all the columns of the set are NULL.
func (s ColumnSet) RejectsNulls(e *expr.Expr) bool {
	switch {
	case e.Op == expr.And:
		return slices.ContainsFunc(e.Args, s.RejectsNulls)
	case e.Op == expr.Or:
		return lists.All(e.Args, s.RejectsNulls)
	case IsCall(e, "not") && IsCall(e.Args[0], "is null"):
		return s.makesNull(e.Args[0].Args[0])
	}
	return s.makesNull(e)
}

// makesNull reports whether e is NULL where all the columns of the set are.
func (s ColumnSet) makesNull(e *expr.Expr) bool {
	switch e.Op {
	case expr.Cast, expr.In:
		return s.makesNull(e.Args[0])
	case expr.And, expr.Or, expr.Coalesce:
		return lists.All(e.Args, s.makesNull)
	case expr.Call:
		if !slices.ContainsFunc(e.Args, s.makesNull) {
			return false
		}
		bound, err := e.Function().Bind(expr.Arguments(e.Args))
		return err == nil && !bound.SeesNulls
	}
	return s.Has(e)
}
