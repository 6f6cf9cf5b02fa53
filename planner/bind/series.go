package bind

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// seriesTable binds range and generate_series in FROM, whose arguments see the columns around it as a subquery would.
func (b *binder) seriesTable(t *parser.TableCall, e env) relation {
	s := b.newSelection(e, oneRow())
	args := b.tableArguments(t, b.scalarNamed(t.Name), lists.Map(t.Args, s.expr))
	s.forbid(args, "FROM", aggregatePhase, groupingPhase, windowPhase)
	mapperOf := func(args []*expr.Expr) operators.Mapper {
		return operators.SeriesMapper{Args: args, Inclusive: t.Name == "generate_series"}
	}
	r, found := b.constantSeries(t, mapperOf(args).(operators.SeriesMapper))
	if !found {
		s.applySubqueries(args...)
		r.fields = []field{{name: t.Name, column: b.NewColumn(t.Name, args[0].Type)}, {name: "ordinality", column: b.NewColumn("ordinality", bigint)}}
		r.node, r.order.Keys = logical.NewNode(logical.Generate{Args: args, Columns: r.columns(), Mapper: mapperOf}, s.node), logical.Ascending(r.fields[1].column)
	}
	if !t.Ordinality {
		r.fields = r.fields[:1]
	}
	return r
}

// tableArguments converts arguments as the function that gives a list would.
func (b *binder) tableArguments(t *parser.TableCall, function *functions.Scalar, args []*expr.Expr) []*expr.Expr {
	args = b.resolveUntyped(args, false, func(args []*expr.Expr) { b.tableArguments(t, function, args) })
	bound, args, err := bindUsing(b, t, function.Name, args, function.Bind)
	b.checkBound(t, function.Doc, args, err)
	return b.arguments(t, args, bound.Params)
}

// constantSeries returns a scan, which workers can share, if any row can be computed from its number.
func (b *binder) constantSeries(t *parser.TableCall, mapper operators.SeriesMapper) (_ relation, found bool) {
	if !lists.All(mapper.Args, logical.IsConstant) {
		return relation{}, false
	}
	series, err := mapper.Series(lists.Map(mapper.Args, func(arg *expr.Expr) *vector.Vector { return arg.Value.Repeat(1) }), 0)
	if err != nil {
		fail(t, "%v", err)
	}
	rows, step, known := series.Length()
	if !known {
		return relation{}, false
	}
	r := b.open(source.Request{Series: source.Series{
		Call: t.Name + "(" + expr.List(mapper.Args) + ")", Column: vector.Column{Name: t.Name, Type: mapper.Args[0].Type}, First: series.Next, Step: step, Rows: rows,
	}})
	r.order.Keys = logical.Ascending(r.fields[1].column)
	return r, true
}
