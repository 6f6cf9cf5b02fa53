package mrql

import (
	"context"
	"iter"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/engine/gotable"
	"github.com/mrql/mrql/planner/bind"
)

// Function is Go code for SQL to call. It comes from Func, Func2, FuncContext, TableFunc, Aggregate or Partition.
//
// Workers call it at the same time, in any order, and perhaps more than once
// for a row or just once for constants. It must not query its own session.
// Its error, or its panic as a *PanicError, ends the query.
type Function interface {
	named(name string) (engine.Function, error)
}

type function func(name string) (engine.Function, error)

func (f function) named(name string) (engine.Function, error) { return f(name) }

// AddFunction lets this session's queries call f by a name that no other function has.
func (s *Session) AddFunction(name string, f Function) error {
	return s.engine().AddFunction(name, f.named)
}

// Func returns a scalar function of one argument or, if A is a struct, of one
// for each of its fields or one STRUCT. A NULL gives NULL without a call, unless
// its Go type can hold one, as a pointer, slice, map or sql.Null can.
func Func[A, R any](f func(A) (R, error)) Function {
	return FuncContext(func(_ context.Context, args A) (R, error) { return f(args) })
}

// FuncContext is Func for a function that takes the query's context, with its values and its deadline.
func FuncContext[A, R any](f func(context.Context, A) (R, error)) Function {
	return function(func(name string) (engine.Function, error) {
		scalar, err := gofunc.Scalar(name, f)
		return func(ctx context.Context) bind.UserFunction { return bind.UserFunction{Scalar: scalar(ctx)} }, err
	})
}

// TableFunc returns a function that stands in FROM. It takes arguments as FuncContext does, and gives rows as AddSeq2 does.
//
// With constant arguments, its rows are read only as far as the query needs them. The arguments may
// also be columns of the tables before it. It is then called for each row, and read to its end.
func TableFunc[A, R any](f func(context.Context, A) iter.Seq2[R, error]) Function {
	return function(func(name string) (engine.Function, error) { return gotable.Function(name, f) })
}

// Func2 is Func for two arguments.
func Func2[A, B, R any](f func(A, B) (R, error)) Function {
	type arguments struct {
		First  A
		Second B
	}
	return FuncContext(func(_ context.Context, a arguments) (R, error) { return f(a.First, a.Second) })
}

// Aggregate returns an aggregate, which also works over a window. Each group
// starts as the zero S. Add takes a row's arguments, as Func does, in no fixed order,
// so a call with ORDER BY in its arguments is refused.
//
// Merge adds another part of the same group, which lets workers combine rows
// before the shuffle. If it is nil, or S holds pointers or interfaces, every row is shuffled instead.
func Aggregate[S, A, R any](add func(*S, A) error, merge func(*S, S) error, result func(S) (R, error)) Function {
	return function(func(name string) (engine.Function, error) {
		aggregate, err := gofunc.Aggregate(name, add, merge, result)
		return func(ctx context.Context) bind.UserFunction { return bind.UserFunction{Aggregate: aggregate(ctx)} }, err
	})
}
