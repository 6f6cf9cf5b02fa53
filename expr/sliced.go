package expr

import (
	"context"
	"slices"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Every term of an expression needs buffers as long as the rows that it is given. Where more than
// manyTerms are in use at once, it is given few rows at a time, to hold about maxCells values in all.
const (
	manyTerms = 256
	maxCells  = 1 << 19
)

func bounded(ctx context.Context, e *Expr, compile func(*compiler, *Expr) Evaluator) Evaluator {
	c := compiler{meter: interrupt.NewMeter(ctx)}
	evaluate := compile(&c, e)
	if len(c.stack) > manyTerms {
		evaluate = inSlices(evaluate, max(maxCells/len(c.stack), 1))
	}
	return func(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
		defer interrupt.Recover(&err)
		return evaluate(b, rows)
	}
}

// isSmall reports whether e has at most manyTerms, not counting the values of IN, which are in one table.
func (e *Expr) isSmall() bool {
	terms := 0
	e.Walk(func(e *Expr) {
		if terms++; e.Op == In {
			terms -= len(e.Args) - 1
		}
	})
	return terms <= manyTerms
}

// A slice is some rows of a batch. It keeps the columns that it loads, for the many terms that read them.
type slice struct {
	vector.Batch
	source         *vector.Batch
	rows, composed []int32
	loaded         []*vector.Vector // the memory of each whole column
}

func (s *slice) reset(source *vector.Batch, rows []int32) {
	s.source, s.rows, s.loaded = source, rows, vector.Extend(s.loaded, len(source.Columns))
	s.Columns, s.Len, s.Loader = vector.Extend(s.Columns[:0], len(source.Columns)), len(rows), s
}

func (s *slice) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	if rows == nil {
		if s.loaded[column] == nil {
			s.loaded[column] = new(vector.Vector)
		}
		scratch = s.loaded[column]
	}
	return s.source.Load(column, vector.Compose(&s.composed, s.rows, rows), scratch)
}

func inSlices(evaluate Evaluator, size int) Evaluator {
	var all []int32
	var out vector.Vector
	var part slice
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		if count(b, rows) <= size {
			return evaluate(b, rows)
		}
		if rows == nil {
			all = vector.Sequence(all, 0, b.Len)
			rows = all
		}
		out.Reset(out.Type, 0)
		for some := range slices.Chunk(rows, size) {
			part.reset(b, some)
			v, err := evaluate(&part.Batch, nil)
			if err != nil {
				return nil, vector.Renumber(err, some)
			}
			out.Append(v, nil)
		}
		return &out, nil
	}
}
