package bind

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// ignoreRepeats lists the aggregates whose result is the same however often a value comes.
var ignoreRepeats = []string{"min", "max", "first", "last", "any_value", "arg_min", "arg_max", "approx_count_distinct"}

// unmergedArgument returns an aggregate's argument such that the number in a sheet's merged cell counts once.
func (s *selectBinder) unmergedArgument(call *parser.Call, arg *expr.Expr) *expr.Expr {
	o, found := s.mergedSource(arg)
	if !found || call.Distinct || slices.Contains(ignoreRepeats, s.aggregateNamed(call.Name).Name) {
		return arg
	}
	merged, fields := o.Table.Columns[o.Column], s.scope.fields
	if i := slices.IndexFunc(fields, func(f field) bool { return f.from == o.Table && expr.Equal(f.column, arg) }); i >= 0 {
		if j := slices.IndexFunc(fields[i:], func(f field) bool { return f.from == o.Table && f.name == merged.Unmerged }); j >= 0 {
			return fields[i+j].column
		}
	}
	// The number may apply to each row, like a price, or to all together, like a fee.
	fail(call, "%s has merged cells, whose numbers %s could count once or in each row: give read_xlsx merged => 'first' or merged => 'repeat'",
		parser.QuoteName(merged.Name), call.Name)
	return nil
}

// mergedSource finds a column with merged numbers that e is computed from, other than by a test.
func (b *binder) mergedSource(e *expr.Expr) (logical.Origin, bool) {
	if kind := e.Type.Kind; !kind.IsNumber() && kind != vector.Interval {
		return logical.Origin{}, false
	}
	from := e.Args
	if logical.IsColumn(e) && !b.unmerged[e.Column] {
		if o, ok := b.Origins[e.Column]; ok {
			return o, o.Table.Columns[o.Column].Unmerged != ""
		}
		from = b.Lineage[e.Column]
	}
	for _, arg := range from {
		if o, found := b.mergedSource(arg); found {
			return o, true
		}
	}
	if logical.IsColumn(e) {
		b.unmerged[e.Column] = true
	}
	return logical.Origin{}, false
}
