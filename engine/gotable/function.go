package gotable

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/vector"
)

// maxListed is the most rows of one call whose arguments are not constants. They are held as a list.
const maxListed = 1 << 24

// Function returns f as a table function, for each statement.
func Function[A, R any](name string, f func(context.Context, A) iter.Seq2[R, error]) (func(context.Context) bind.UserFunction, error) {
	l, layoutErr := layoutOf[R](name)
	scalar, err := gofunc.Scalar(name, func(ctx context.Context, args A) ([]R, error) {
		rows := []R{}
		for row, err := range f(ctx, args) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if rows = append(rows, row); len(rows) > maxListed {
				return nil, fmt.Errorf("it gives over %d rows in one call, which it may only in FROM, with constant arguments", maxListed)
			}
		}
		return rows, nil
	})
	table := func(values []vector.Value) source.UserTable {
		return l.ofSeq(func(ctx context.Context) iter.Seq2[R, error] {
			args, takes, err := gofunc.Arguments[A](values)
			if takes && err == nil {
				return f(ctx, args)
			}
			return func(yield func(R, error) bool) { _ = err != nil && yield(*new(R), err) }
		})
	}
	return func(ctx context.Context) bind.UserFunction {
		return bind.UserFunction{Scalar: scalar(ctx), Table: table}
	}, cmp.Or(layoutErr, err)
}
