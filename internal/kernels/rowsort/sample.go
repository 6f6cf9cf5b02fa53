package rowsort

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// maxSampleBytes bounds a sample of very long keys.
const maxSampleBytes = 4 << 20

// Sample keeps the keys of evenly spaced rows, out of a number not known in advance.
type Sample struct {
	Keys       []Key
	Rows       *vector.Batch // only the key columns have rows
	Least      int
	Step, Skip int
	Picked     []int32
}

// NewSample returns a sample that keeps at least some rows, if there are that many, and about twice that at most.
func NewSample(keys []Key, rows int) *Sample { return &Sample{Keys: keys, Least: rows, Step: 1} }

// Add offers the rows of a batch.
func (s *Sample) Add(b *vector.Batch) {
	for s.Picked = s.Picked[:0]; s.Skip < b.Len; s.Skip += s.Step {
		s.Picked = append(s.Picked, int32(s.Skip))
	}
	if s.Skip -= b.Len; len(s.Picked) == 0 {
		return
	}
	s.Rows = AppendKeys(s.Rows, b, s.Keys, s.Picked)
	s.shrink()
}

// Merge takes in a sample of other rows, which it uses up.
func (s *Sample) Merge(other *Sample) {
	if other.Rows == nil {
		return
	}
	for s.Step < other.Step {
		s.halve()
	}
	for other.Step < s.Step {
		other.halve()
	}
	s.Rows = AppendKeys(s.Rows, other.Rows, s.Keys, vector.Sequence(nil, 0, other.Rows.Len))
	s.shrink()
}

func (s *Sample) shrink() {
	for s.Rows.Len >= 2*s.Least || s.Rows.Len > 1 && s.Rows.Size() > maxSampleBytes {
		s.halve()
	}
}

func (s *Sample) halve() {
	if s.Step *= 2; s.Rows == nil {
		return
	}
	s.Picked = s.Picked[:0]
	for row := 0; row < s.Rows.Len; row += 2 {
		s.Picked = append(s.Picked, int32(row))
	}
	s.Rows = AppendKeys(nil, s.Rows, s.Keys, s.Picked)
}

// AppendKeys copies only the key columns of some rows to dst, which may be nil.
func AppendKeys(dst, source *vector.Batch, keys []Key, rows []int32) *vector.Batch {
	if dst == nil {
		dst = vector.NewBatch(make([]vector.Type, len(source.Columns)))
	}
	for _, key := range keys {
		if column := dst.Columns[key.Column]; column.Len() == dst.Len {
			column.Append(source.Columns[key.Column], rows)
		}
	}
	dst.Len += len(rows)
	return dst
}

// Quantiles returns the keys at which each of some equal ranges but the first begins, or fewer if the keys are very long.
// The sample must not be empty.
func (s *Sample) Quantiles(ranges int) *vector.Batch {
	order := new(Sorter).Sort(s.Rows, s.Keys)
	firsts := make([]int32, ranges-1)
	for i := range firsts {
		firsts[i] = order[(i+1)*len(order)/ranges]
	}
	if s.Rows.Size()/len(order)*len(firsts) > maxSampleBytes {
		firsts = slices.Compact(firsts)
	}
	return AppendKeys(nil, s.Rows, s.Keys, firsts)
}
