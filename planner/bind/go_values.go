package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// GoValue is the Value of a program's parameter. A []byte is text unless it meets a BLOB. A time.Time is
// an instant unless it meets a date or time without a zone, beside which it is a TIMESTAMP in UTC.
type GoValue struct {
	vector.Value
	IsBytes bool
	Nanos   int64 // of a time, after its microseconds
	// Items has the Value of each element of a []any or []Untyped, which IN takes as so many parameters.
	Items []any
}

// resolveGoValues gives each GoValue among some values the type that it has beside the others.
func (b *binder) resolveGoValues(args ...*expr.Expr) []*expr.Expr {
	isGoValue := func(e *expr.Expr) bool { _, ok := b.goValues[e]; return ok }
	if !slices.ContainsFunc(args, isGoValue) {
		return args
	}
	others := typesOfExprs(slices.DeleteFunc(slices.Clone(args), isGoValue))
	return lists.Map(args, func(e *expr.Expr) *expr.Expr { return b.beside(e, others...) })
}

// beside returns e, or if that is a GoValue, the constant that it is beside some types.
func (b *binder) beside(e *expr.Expr, others ...vector.Type) *expr.Expr {
	given, ok := b.goValues[e]
	value := given.Value
	switch {
	case !ok:
		return e
	case given.IsBytes && hasLeaf(others, func(k vector.Kind) bool { return k == vector.Blob }):
		value.Type = vector.Blob.Type()
	case given.Nanos != 0 && hasLeaf(others, vector.Kind.HasNanos):
		kind := vector.TimestampKind(!lackZone(others), true)
		if value.Int, ok = kind.FromMicros(value.Int, given.Nanos); !ok {
			return e
		}
		value.Type = kind.Type()
	case !lackZone(others) || value.Type == e.Type:
		return e
	}
	value.Type = b.zoned(value.Type)
	return expr.NewConstant(value)
}

// goResult returns the result of a program's function. Its times are instants, unless those that it was given had no zone.
func (b *binder) goResult(result *expr.Expr, args []*expr.Expr) *expr.Expr {
	to := result.Type.FromUTC(b.catalog.Env.Zone)
	if lackZone(typesOfExprs(args)) {
		to = b.zoned(result.Type)
	}
	if to == result.Type {
		return result
	}
	return logical.Cast(result, to, functions.CastOptions{InUTC: true})
}

// lackZone reports whether there are dates or timestamps in some types, and no instant.
func lackZone(types []vector.Type) bool {
	return hasLeaf(types, vector.Kind.HasDate) && !hasLeaf(types, vector.Kind.IsInstant)
}

func hasLeaf(types []vector.Type, is func(vector.Kind) bool) (found bool) {
	for _, t := range types {
		t.Transform(func(leaf vector.Type) vector.Type { found = found || is(leaf.Kind); return leaf })
	}
	return found
}

func typesOfExprs(exprs []*expr.Expr) []vector.Type {
	return lists.Map(exprs, func(e *expr.Expr) vector.Type { return e.Type })
}
