package logical

import (
	"context"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// The BOOLEAN constants.
var (
	True  = expr.NewConstant(vector.BoolValue(true))
	False = expr.NewConstant(vector.BoolValue(false))
)

// Integer returns a BIGINT constant.
func Integer[T int | int64](n T) *expr.Expr { return expr.NewConstant(vector.IntValue(int64(n))) }

// Text returns a VARCHAR constant.
func Text(s string) *expr.Expr { return expr.NewConstant(vector.TextValue(s)) }

// Null returns the NULL of a type.
func Null(t vector.Type) *expr.Expr { return expr.NewConstant(vector.NullValue(t)) }

// IsColumn reports whether e is a reference to a column.
func IsColumn(e *expr.Expr) bool { return e.Op == expr.Column }

// IsConstant reports whether e is a constant.
func IsConstant(e *expr.Expr) bool { return e.Op == expr.Constant }

// IsCall reports whether e is a call of the function with a name.
func IsCall(e *expr.Expr, name string) bool { return e.Op == expr.Call && e.Name == name }

// IndexOf returns the position of the first expression that equals e, or -1.
func IndexOf(exprs []*expr.Expr, e *expr.Expr) int {
	return slices.IndexFunc(exprs, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// Distinct returns the first of each set of equal expressions.
func Distinct(exprs []*expr.Expr) []*expr.Expr {
	var seen ExprIndex
	for _, e := range exprs {
		seen.Add(e)
	}
	return seen.Exprs
}

// Fold works out an expression of constants. One that fails is left to fail if a row reaches it.
func Fold(e *expr.Expr) *expr.Expr { return FoldContext(context.Background(), e) }

// FoldContext is Fold, but gives up when ctx ends.
func FoldContext(ctx context.Context, e *expr.Expr) *expr.Expr {
	if slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !IsConstant(arg) }) {
		return e
	}
	value, err := expr.EvaluateContext(ctx, e)
	if err != nil {
		return e
	}
	return expr.NewConstant(value)
}

// Call returns a built-in function of arguments, which it casts as needed, or nil if the function does not take them.
func Call(name string, args ...*expr.Expr) *expr.Expr {
	call := &expr.Expr{Op: expr.Call, Name: name, Args: slices.Clone(args)}
	bound, err := call.Function().Bind(expr.Arguments(args))
	if err != nil {
		return nil
	}
	for i, arg := range args {
		if arg.Type != bound.Params[i] {
			call.Args[i] = Cast(arg, bound.Params[i], functions.CastOptions{})
		}
	}
	call.Type = bound.Result
	return Fold(call)
}

// And returns the conjunction of BOOLEANs, which is true if there are none.
func And(operands ...*expr.Expr) *expr.Expr { return combine(expr.And, operands) }

// Or returns the disjunction of BOOLEANs, which is false if there are none.
func Or(operands ...*expr.Expr) *expr.Expr { return combine(expr.Or, operands) }

func combine(op expr.Op, operands []*expr.Expr) *expr.Expr {
	switch operands = mergeIntoIn(op, operands); len(operands) {
	case 0:
		return expr.NewConstant(vector.BoolValue(op == expr.And))
	case 1:
		return operands[0]
	}
	return Fold(&expr.Expr{Op: op, Type: vector.Boolean.Type(), Args: operands})
}

// Case returns a CASE of conditions, each followed by its result, and then the last result. The results have one type.
func Case(args ...*expr.Expr) *expr.Expr {
	return Fold(&expr.Expr{Op: expr.Case, Type: args[1].Type, Args: args})
}

// OnlyWhere returns e where a condition, unless it is nil, is true, and does not evaluate it elsewhere.
func OnlyWhere(condition, e *expr.Expr) *expr.Expr {
	if condition == nil {
		return e
	}
	return Case(condition, e, Null(e.Type))
}

// Coalesce returns the COALESCE of expressions of one type.
func Coalesce(args ...*expr.Expr) *expr.Expr {
	return Fold(&expr.Expr{Op: expr.Coalesce, Type: args[0].Type, Args: args})
}

// Cast returns a cast, which must be one that exists.
func Cast(e *expr.Expr, to vector.Type, options functions.CastOptions) *expr.Expr {
	return Fold(&expr.Expr{Op: expr.Cast, Type: to, Cast: options, Args: []*expr.Expr{e}})
}
