package bind

import (
	"errors"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

var (
	boolean = vector.Boolean.Type()
	bigint  = vector.BigInt.Type()
	varchar = vector.Varchar.Type()

	// noPos is the position of expressions that the planner generates.
	noPos parser.Pos
)

// call returns a scalar function or operator of arguments, which it casts as needed.
func (b *binder) call(at parser.Node, name string, args ...*expr.Expr) *expr.Expr {
	args = b.resolveUntyped(args, isComparison(name), func(args []*expr.Expr) { b.call(at, name, args...) })
	function := b.scalarNamed(name)
	if function.AtStart != nil {
		b.ReadsClock = true
		now := vector.Value{Type: b.zoned(vector.TimestampTZ.Type()), Int: b.now.UnixMicro()}
		value, err := function.AtStart(now, expr.Arguments(args))
		b.checkBound(at, function.Doc, args, err)
		return expr.NewConstant(value)
	}
	if name == "age" && len(args) == 1 {
		args = []*expr.Expr{b.call(at, "current_date"), args[0]}
	}
	bound, args, err := bindUsing(b, at, function.Name, args, function.Bind)
	b.checkBound(at, function.Doc, args, err)
	switch {
	case at == noPos:
	case slices.Contains([]string{"<", "<=", ">", ">=", "greatest", "least"}, function.Name):
		if ordered := b.inValueOrder(at, strings.ToUpper(name), args...); !slices.Equal(ordered, args) {
			return b.call(at, name, ordered...)
		}
	case slices.Contains(ordersElements, function.Name):
		b.checkNestedOrder(at, name, args[0])
	case isComparison(function.Name), function.Name == "nullif":
		b.checkEquality(at, args)
	}
	call := &expr.Expr{Op: expr.Call, Name: function.Name, UDF: b.catalog.Functions[name].Scalar, Type: b.zoned(bound.Result), Args: b.arguments(at, args, bound.Params)}
	if call.UDF != nil {
		return b.goResult(b.fold(call), args)
	}
	return b.fold(call)
}

// fold is logical.Fold for a call that may take long.
func (b *binder) fold(call *expr.Expr) *expr.Expr {
	folded := logical.FoldContext(b.ctx, call)
	logical.Check(b.ctx.Err())
	return folded
}

// zoned returns a type with its instants in the session's zone, as every expression has them.
func (b *binder) zoned(t vector.Type) vector.Type {
	if zone := b.catalog.Env.Zone; zone != calendar.UTC {
		return t.InZone(zone)
	}
	return t
}

func isComparison(name string) bool {
	return slices.Contains([]string{"=", "<>", "<", "<=", ">", ">=", "is distinct from"}, name)
}

// checkBound explains why a function's Bind refused its arguments, if it did.
func (b *binder) checkBound(at parser.Node, doc functions.Doc, args []*expr.Expr, err error) {
	switch {
	case err == nil:
	case !errors.Is(err, functions.ErrArguments):
		b.failOnMismatch(at, args, "%v", err)
	case doc.Name == "+" && args[0].Type == varchar && args[1].Type == varchar:
		b.failOnMismatch(at, args, "+ cannot add VARCHAR to VARCHAR: || joins text, and a cast makes it a number")
	case isComparison(doc.Name):
		b.failOnMismatch(at, args, "cannot compare %s with %s: quote or cast one of them", typeName(args[0].Type), typeName(args[1].Type))
	case len(args) == 0:
		fail(at, "%s needs arguments", doc.Signature)
	default:
		b.failOnMismatch(at, args, "%s cannot take %s", doc.Signature, typeNames(args))
	}
}

// convert returns e as another type, where the query has not asked for a cast.
func (b *binder) convert(at parser.Node, e *expr.Expr, to vector.Type, context ...*expr.Expr) *expr.Expr {
	if to = b.zoned(to); e.Type == to {
		return e
	}
	converted := b.cast(at, e, to, functions.CastOptions{})
	if logical.IsConstant(e) && !logical.IsConstant(converted) {
		_, err := expr.Evaluate(converted)
		b.failOnMismatch(at, context, "%v", err)
	}
	return converted
}

func (b *binder) convertEach(at parser.Node, exprs []*expr.Expr, types []vector.Type) []*expr.Expr {
	converted := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		converted[i] = b.convert(at, e, types[i], exprs...)
	}
	return converted
}

func (b *binder) cast(at parser.Node, e *expr.Expr, to vector.Type, options functions.CastOptions) *expr.Expr {
	if _, ok := functions.Cast(e.Type, to, options); !ok {
		b.failOnMismatch(at, []*expr.Expr{e}, "cannot cast %s to %s", typeName(e.Type), typeName(to))
	}
	return logical.Cast(e, b.zoned(to), options)
}

// unify converts expressions to their common type.
func (b *binder) unify(at parser.Node, what string, exprs ...*expr.Expr) []*expr.Expr {
	exprs = b.resolveUntyped(exprs, true, func(exprs []*expr.Expr) { b.unify(at, what, exprs...) })
	common, ok := functions.Unify(expr.Arguments(exprs))
	if !ok {
		kinds := lists.Filter(exprs, func(e *expr.Expr) bool { return e.Type.Kind != vector.Null })
		kinds = slices.CompactFunc(kinds, func(a, b *expr.Expr) bool { return typeName(a.Type) == typeName(b.Type) })
		b.failOnMismatch(at, exprs, "%s cannot mix %s: cast them to one type", what, typeNames(kinds[:min(len(kinds), 4)]))
	}
	if literal := unparsable(exprs, common); literal != nil {
		b.failOnMismatch(at, exprs, "%s cannot mix %s with %s, which is not one: cast them to one type", what, typeName(common), literal)
	}
	return b.convertEach(at, exprs, slices.Repeat([]vector.Type{common}, len(exprs)))
}

// unparsable returns a constant text among exprs that spells no value of a type, or nil.
func unparsable(exprs []*expr.Expr, t vector.Type) *expr.Expr {
	for _, e := range exprs {
		if logical.IsConstant(e) && e.Type == varchar && t != varchar && !logical.IsConstant(logical.Cast(e, t, functions.CastOptions{})) {
			return e
		}
	}
	return nil
}

// condition returns e as a BOOLEAN. A number is true unless it is zero.
func (b *binder) condition(at parser.Node, e *expr.Expr) *expr.Expr {
	if kind := e.Type.Kind; kind != vector.Boolean && kind != vector.Null && !kind.IsNumber() && !logical.IsConstant(e) {
		b.failOnMismatch(at, []*expr.Expr{e}, "a condition must be BOOLEAN, but this is %s", typeName(e.Type))
	}
	return b.convert(at, e, boolean)
}

func (b *binder) not(e *expr.Expr) *expr.Expr       { return b.call(noPos, "not", e) }
func (b *binder) isNull(e *expr.Expr) *expr.Expr    { return b.call(noPos, "is null", e) }
func (b *binder) equals(x, y *expr.Expr) *expr.Expr { return b.call(noPos, "=", x, y) }

func (b *binder) notDistinct(x, y *expr.Expr) *expr.Expr {
	return b.not(b.call(noPos, "is distinct from", x, y))
}

// sortValue returns one BIGINT or VARCHAR that is never NULL and sorts as the keys do.
func (b *binder) sortValue(keys []logical.SortKey) *expr.Expr {
	if len(keys) == 0 {
		return logical.Integer(0)
	}
	return b.call(noPos, "sort_key", sortKeyArgs(keys)...)
}

func sortKeyArgs(keys []logical.SortKey) (args []*expr.Expr) {
	for _, key := range keys {
		args = append(args, key.Value, logical.Integer(vector.Bit(key.Descending)*functions.SortDescending|vector.Bit(key.NullsFirst)*functions.SortNullsFirst))
	}
	return args
}

// checkSize returns e, which is about to be repeated. It fails if repetition has already made e huge.
func checkSize(e *expr.Expr) *expr.Expr {
	const maxTerms = 2_000_000
	if isLonger(e, maxTerms) {
		logical.Check(logical.ErrTooComplex)
	}
	return e
}
