package expr

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// Every term of an expression keeps a buffer as long as the rows that it is
// given. One with more than manyTerms is given few rows at a time, to hold about maxCells values in all.
const (
	manyTerms = 256
	maxCells  = 1 << 19
)

func (e *Expr) terms() int {
	terms := 1
	if e.Op == In { // its values are in one table
		return terms + e.Args[0].terms()
	}
	for _, arg := range e.Args {
		terms += arg.terms()
	}
	return terms
}

// A slice is some rows of a batch. It keeps the columns that it loads, for the many terms that read them.
type slice struct {
	vector.Batch
	source         *vector.Batch
	rows, composed []int32
}

func (s *slice) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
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
			part.source, part.rows = b, some
			part.Columns, part.Len, part.Loader = vector.Extend(part.Columns[:0], len(b.Columns)), len(some), &part
			v, err := evaluate(&part.Batch, nil)
			if err != nil {
				return nil, vector.Renumber(err, some)
			}
			out.Append(v, nil)
		}
		return &out, nil
	}
}
