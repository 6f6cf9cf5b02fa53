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

func inSlices(evaluate Evaluator, size int) Evaluator {
	var all []int32
	var out vector.Vector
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
			v, err := evaluate(b, some)
			if err != nil {
				return nil, err
			}
			out.Append(v, nil)
		}
		return &out, nil
	}
}
