package operators

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// SeriesMapper emits a row for each value of range, or if Inclusive of generate_series.
// It adds the value, and then its number from 1.
type SeriesMapper struct {
	Args      []*expr.Expr
	Inclusive bool
}

func (m SeriesMapper) String() string {
	if m.Inclusive {
		return "SeriesMapper(" + expr.List(m.Args) + ", inclusive)"
	}
	return "SeriesMapper(" + expr.List(m.Args) + ")"
}

// Series returns the values for one row of the arguments. A NULL gives none.
func (m SeriesMapper) Series(args []*vector.Vector, row int) (functions.Series, error) {
	if slices.ContainsFunc(args, func(arg *vector.Vector) bool { return arg.IsNull(row) }) {
		return functions.Series{}, nil
	}
	series, err := functions.NewSeries(args, row, m.Inclusive)
	if err == nil && series.Direction == 0 {
		err = errors.New("the step of a range cannot be 0")
	}
	return series, err
}

// OpenMapper implements Mapper.
func (m SeriesMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	var (
		out             view
		parents         []int32
		values, numbers = vector.New(m.Args[0].Type, 0), vector.New(vector.BigInt.Type(), 0)
	)
	flush := func(b *vector.Batch) error {
		if len(parents) == 0 {
			return nil
		}
		out.reset(b, len(b.Columns)+2, parents)
		out.Columns[len(b.Columns)], out.Columns[len(b.Columns)+1] = values, numbers
		err := vector.Renumber(emit(&out.Batch), parents)
		if parents, values.Ints, numbers.Ints = parents[:0], values.Ints[:0], numbers.Ints[:0]; err != nil {
			return err
		}
		return ctx.Err()
	}
	evaluate := expr.CompileList(ctx, m.Args)
	return func(b *vector.Batch) error {
		args, err := evaluate(b, nil)
		if err != nil {
			return err
		}
		for row := range b.Len {
			series, err := m.Series(args, row)
			if err != nil {
				return &vector.RowError{Row: row, Err: err}
			}
			for number := int64(1); ; {
				values.Ints = series.Append(values.Ints, ctx.BatchSize-len(parents))
				for ; len(parents) < len(values.Ints); number++ {
					parents, numbers.Ints = append(parents, int32(row)), append(numbers.Ints, number)
				}
				if len(parents) < ctx.BatchSize {
					break
				}
				if err := flush(b); err != nil {
					return err
				}
			}
		}
		return flush(b)
	}
}
