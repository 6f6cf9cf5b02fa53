package stages

import (
	"math"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// boundsOfDifference returns the inequalities between the sides of a join that a limit on x - y or abs(x - y) implies.
func (s sides) boundsOfDifference(e *expr.Expr) (bounds []*expr.Expr) {
	if e.Op != expr.Call || !slices.Contains([]string{"<", "<=", ">", ">="}, e.Name) {
		return nil
	}
	difference, limit, below := e.Args[0], e.Args[1], e.Name[0] == '<'
	if s.of(difference) >= 0 {
		difference, limit, below = limit, difference, !below
	}
	absolute := below && logical.IsCall(difference, "abs") && difference.UDF == nil
	if absolute {
		difference = difference.Args[0]
	}
	own := s.of(limit)
	if !logical.IsCall(difference, "-") || own < 0 || s.of(difference) >= 0 {
		return nil
	}
	x, y := difference.Args[0], difference.Args[1]
	if limit = safeLimit(x.Type, y.Type, limit, below); limit == nil || s.of(x) < 0 || s.of(y) < 0 {
		return nil
	}
	pairs := [][2]*expr.Expr{{x, y}, {y, x}}
	for _, pair := range pairs[:1+vector.Bit(absolute)] {
		x, y := pair[0], pair[1]
		if s.of(x) == own {
			x = logical.Call("-", x, limit)
		} else {
			y = logical.Call("+", y, limit)
		}
		if x == nil || y == nil {
			return nil
		}
		if !below {
			x, y = y, x
		}
		if bound := logical.Call("<=", x, y); bound != nil {
			bounds = append(bounds, bound)
		}
	}
	return bounds
}

// safeLimit returns a limit on the difference of two types that can be moved to one of the operands without losing a pair, or nil.
func safeLimit(x, y vector.Type, limit *expr.Expr, below bool) *expr.Expr {
	isExact := func(t vector.Type) bool { return t.Kind == vector.BigInt || t.Kind == vector.Decimal }
	switch known := logical.IsConstant(limit) && !limit.Value.Null; {
	case isExact(x) && isExact(y) && isExact(limit.Type), x.Kind == vector.Date && x == y && limit.Type.Kind == vector.BigInt:
		return limit
	case !known || x != y:
	case x.Kind == vector.Double && below && math.Abs(limit.Value.Float) < math.MaxFloat64/2: // a NaN is above every limit
		const rounding = 1e-9
		return expr.NewConstant(vector.Value{Type: x, Float: limit.Value.Float + math.Abs(limit.Value.Float)*rounding})
	case (x == vector.Timestamp.Type() || x == vector.TimestampTZ.Type()) && limit.Type.Kind == vector.Interval && limit.Value.Repeat(1).Interval(0).Months == 0:
		return limit // months, and days in a zone other than UTC, differ in length
	}
	return nil
}
