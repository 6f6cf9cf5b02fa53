package expr

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// try loads the columns first, so that it hides no fault of a file. After an error it evaluates
// fewer rows at a time, and more again while they pass, so that few are evaluated twice.
func (c *compiler) try(e *Expr) Evaluator {
	var columns []*Expr
	evaluate := c.compileApart(e.Args[0].Replace(func(column *Expr) *Expr {
		if column.Op != Column {
			return nil
		}
		i := slices.IndexFunc(columns, func(other *Expr) bool { return Equal(other, column) })
		if i < 0 {
			i, columns = len(columns), append(columns, column)
		}
		return NewColumn(i, column.Name, column.Type)
	}))
	load, out, null := listOf(compileEach(columns, c.compile)), &c.take().out, vector.NullValue(e.Type).Repeat(1)
	var some []int32
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		loaded, err := load(b, rows)
		if err != nil {
			return nil, err
		}
		all := &vector.Batch{Columns: loaded, Len: count(b, rows)}
		if v, err := evaluate(all, nil); err == nil || errors.Is(err, vector.ErrTooLarge) {
			return v, vector.Renumber(err, rows)
		}
		out.Reset(e.Type, 0)
		for size := 1; out.Len() < all.Len; {
			some = vector.Sequence(some, out.Len(), min(out.Len()+size, all.Len))
			switch v, err := evaluate(all, some); {
			case err == nil:
				if out.Append(v, nil); all.Len > 1 && out.Size() > c.limit(all.Len) {
					return nil, vector.ErrTooLarge
				}
				size *= 2
			case isUncaught(err), c.meter.Err() != nil:
				return nil, vector.Renumber(err, rows)
			case len(some) == 1:
				out.Append(null, nil)
			default:
				size = 1
			}
		}
		return out, nil
	}
}

// isUncaught reports whether an error is about memory or a guess of the planner's, and not about a value.
func isUncaught(err error) bool {
	_, wrongScale := errors.AsType[*ScaleError](err)
	_, ambiguous := errors.AsType[functions.AmbiguityError](err)
	return wrongScale || ambiguous || errors.Is(err, vector.ErrTooLarge) || errors.Is(err, vector.ErrValueTooLarge)
}
