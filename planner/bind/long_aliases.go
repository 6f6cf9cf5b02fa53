package bind

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
)

// An alias is written out where it is used. Aliases that each use the last would so grow with the square of
// their number, or double, so a long one is computed as a column before the items that use it.
const (
	longAlias = 24 // terms
	// Up to longItem terms, an item computes no alias ahead of a CASE, or the like, that guards it.
	longItem = 500
)

// shortened returns the value of an item with columns in place of the long aliases that it uses.
func (s *selectBinder) shortened(it *item) *expr.Expr {
	value := it.value
	if s.writtenKeys != nil || !isLonger(value, longAlias) { // grouping sets tell equal values apart by their columns
		return value
	}
	columns, ignoresGuards := map[*expr.Expr]*expr.Expr{}, len(s.longAliases) > 0 && isLonger(value, longItem)
	var find func(e *expr.Expr)
	find = func(e *expr.Expr) {
		if alias := s.longAliases[e]; alias != nil {
			columns[e], s.computesEarly = s.aliasColumn(alias), true
			return
		}
		for i, arg := range e.Args {
			if ignoresGuards || e.Op == expr.Call || e.Op == expr.Cast || i == 0 && e.Op != expr.Try {
				find(arg)
			}
		}
	}
	find(value)
	if value = value.Replace(func(e *expr.Expr) *expr.Expr { return columns[e] }); it.aliased && s.isLongAlias(value) {
		if s.longAliases == nil {
			s.longAliases = map[*expr.Expr]*item{}
		}
		s.longAliases[value] = it
	}
	return value
}

// isLongAlias is slow to admit a value that may fail, since its column is computed ahead of any guard around a later alias.
func (s *selectBinder) isLongAlias(value *expr.Expr) bool {
	return isLonger(value, longItem) || s.MaxInlined == 0 && isLonger(value, longAlias) && !logical.MayFail(value)
}

func (s *selectBinder) aliasColumn(it *item) *expr.Expr {
	if it.column == nil {
		it.column = s.deferSubquery(it.syntax, subquery{value: it.value, operands: []*expr.Expr{it.value}})
		it.column.Name = parser.QuoteName(it.name)
	}
	return it.column
}

func isLonger(e *expr.Expr, terms int) bool {
	return e.Contains(func(*expr.Expr) bool { terms--; return terms < 0 })
}
