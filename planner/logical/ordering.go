package logical

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
)

// A SortKey is one key of an Ordering.
type SortKey struct {
	Value                  *expr.Expr
	Descending, NullsFirst bool
}

// An Ordering is a total order of rows.
type Ordering struct {
	Keys      []SortKey
	Requested int // how many of the first keys the query wrote; the rest are input positions or group keys
}

// Ascending returns keys that sort by expressions, with NULLs last.
func Ascending(exprs ...*expr.Expr) []SortKey {
	return lists.Map(exprs, func(e *expr.Expr) SortKey { return SortKey{Value: e} })
}

// Values returns the expressions of the keys.
func (o Ordering) Values() []*expr.Expr {
	return lists.Map(o.Keys, func(key SortKey) *expr.Expr { return key.Value })
}

// Prepend returns the ordering by keys, with ties broken by o.
func (o Ordering) Prepend(keys []SortKey) (result Ordering) {
	if len(keys) == 0 && len(o.Keys) > MaxOrderedJoins { // each link of a chain of joins would go through them all
		return o
	}
	var seen ExprIndex
	for i, key := range slices.Concat(keys, o.Keys) {
		if _, isNew := seen.Add(key.Value); !isNew || IsConstant(key.Value) {
			continue
		}
		if result.Keys = append(result.Keys, key); i < len(keys)+o.Requested {
			result.Requested++
		}
	}
	return result
}
