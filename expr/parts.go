package expr

import (
	"errors"

	"github.com/mrql/mrql/vector"
)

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

// Parts works through batches, lazy or not, in runs of as many rows as turn out to fit. The zero value is ready to use.
type Parts struct {
	size    int // of a run; 0 until one has been too large
	fitting int // the runs since then
	rows    []int32
	part    slice
}

// runsBeforeGrowth keeps the work that is lost on runs that are too large to a small share.
const runsBeforeGrowth = 32

// Each passes the listed rows of b, or all if rows is nil, to do, at most some number at a time.
// Before it has had any effect, do may return vector.ErrTooLarge, and then gets the same rows in shorter runs.
// If one run has all the rows, do gets b and rows themselves.
func (p *Parts) Each(b *vector.Batch, rows []int32, most int, do func(*vector.Batch, []int32) error) error {
	for from, n := 0, count(b, rows); ; {
		size := min(n-from, most)
		if p.size > 0 {
			size = min(size, p.size)
		}
		var err error
		if size == n {
			err = do(b, rows)
		} else {
			var some []int32
			if rows != nil {
				some = rows[from : from+size]
			} else {
				p.rows = vector.Sequence(p.rows, from, from+size)
				some = p.rows
			}
			p.part.reset(b, some)
			err = vector.Renumber(do(&p.part.Batch, nil), some)
		}
		switch {
		case err == nil:
			if p.fitting++; p.fitting >= runsBeforeGrowth && size == p.size {
				p.size *= 2
			}
			if from += size; from == n {
				return nil
			}
		case !errors.Is(err, vector.ErrTooLarge):
			return err
		case size <= 1:
			return refusal(err)
		default:
			p.size, p.fitting = size/2, 0
		}
	}
}

// refusal restates vector.ErrTooLarge, where it is about one row.
func refusal(err error) error {
	if at, ok := errors.AsType[*vector.RowError](err); ok {
		return &vector.RowError{Row: at.Row, Err: vector.ErrValueTooLarge}
	}
	return vector.ErrValueTooLarge
}
