package spill

import (
	"context"
	"slices"

	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Sorter sorts more rows than fit in memory. It cuts them into ranges by a
// sample, again and again, until each range fits. No merge follows, and each
// range holds every row of its keys, so that a reducer can take ranges one by one.
type Sorter struct {
	Workspace
	Context context.Context

	reader      Reader
	sorter      rowsort.Sorter
	all, sorted vector.Batch
}

// Rows passes rows to emit, at most a batch at a time.
type Rows = func(emit func(*vector.Batch) error) error

// CachedBatches is about how many batches can be sorted or grouped within the cache.
const CachedBatches = 12

const (
	sampledBlocks   = 64
	sortBytesPerRow = 36 // the entries of a rowsort.Sorter
	maxFanOut       = 64
	samplesPerRange = 32
)

// Sort passes the rows to emit in order. It leaves the blocks as they are.
func (s *Sorter) Sort(blocks List, keys []rowsort.Key, emit func(*vector.Batch) error) error {
	return s.SortRanges(blocks, keys, func(sorted Rows) error { return sorted(emit) })
}

// SortRanges passes the sorted rows to take, one range of keys at a time.
func (s *Sorter) SortRanges(blocks List, keys []rowsort.Key, take func(Rows) error) error {
	rows := blocks.Rows()
	need := blocks.Size() + rows*sortBytesPerRow
	switch {
	case rows == 0:
		return nil
	case rows == 1: // which may be too long to copy
		return take(s.Unsorted(blocks))
	case need <= s.Memory || IsOneBatch(rows, blocks.Size(), s.BatchSize):
		return s.sortInMemory(blocks, keys, take)
	}
	ranges, err := s.cut(blocks, keys, min(max(2*need/max(s.Memory, 1)+1, rows/(CachedBatches*s.BatchSize)), maxFanOut))
	for i, part := range ranges {
		switch {
		case err != nil || len(part) == 0:
		case i%2 == 1: // its keys are all equal
			err = take(s.Unsorted(part))
		default:
			err = s.SortRanges(part, keys, take)
		}
		s.Free(part)
	}
	return err
}

// Unsorted returns the rows of blocks as they lie.
func (s *Sorter) Unsorted(blocks List) Rows {
	return func(emit func(*vector.Batch) error) error {
		return s.reader.Each(blocks, func(b *vector.Batch) error { return s.emitSlices(b, emit) })
	}
}

func (s *Sorter) emitSlices(b *vector.Batch, emit func(*vector.Batch) error) error {
	return b.Slices(s.BatchSize, func(rows *vector.Batch) error {
		if err := s.Context.Err(); err != nil {
			return err
		}
		return emit(rows)
	})
}

func (s *Sorter) sortInMemory(blocks List, keys []rowsort.Key, take func(Rows) error) error {
	s.all.Clear()
	err := s.reader.Each(blocks, func(b *vector.Batch) error {
		if s.all.Append(b, nil); s.all.Len == b.Len {
			s.all.Expect(blocks.Rows(), blocks.Size()+blocks.Size()/8)
		}
		return s.Context.Err()
	})
	if err != nil {
		return err
	}
	width := len(s.reader.batch.Columns) // an earlier sort may have had more
	s.all.Columns, s.sorted.Columns = s.all.Columns[:width], s.sorted.Columns[:min(width, len(s.sorted.Columns))]
	var order []int32
	s.sorter.Meter = interrupt.NewMeter(s.Context)
	if err := interrupt.Catch(func() { order = s.sorter.Sort(&s.all, keys) }); err != nil {
		return err
	}
	long := s.all.Size() > 2*vector.BatchBytes
	return take(func(emit func(*vector.Batch) error) error {
		if slices.IsSorted(order) { // the rows were in order
			return s.emitSlices(&s.all, emit)
		}
		for rest := order; len(rest) > 0; rest = rest[s.sorted.Len:] {
			rows := rest[:min(len(rest), s.BatchSize)]
			if long {
				rows = rows[:s.all.FitRows(rows)]
			}
			s.sorted.Clear() // a copy, since texts are fetched fastest in a loop that does nothing else
			if s.sorted.Append(&s.all, rows); s.Context.Err() != nil {
				return s.Context.Err()
			}
			if err := emit(&s.sorted); err != nil {
				return err
			}
		}
		return nil
	})
}

// Quantiles returns the keys at which each of some ranges but the first begins, by a sample of the blocks.
func (s *Sorter) Quantiles(blocks List, keys []rowsort.Key, ranges int) (*vector.Batch, error) {
	sample := rowsort.NewSample(keys, ranges*samplesPerRange)
	// A sample of very long keys has room for few but its first, which should be in the middle if the rows are in order.
	blocks = slices.Concat(blocks[len(blocks)/2:], blocks[:len(blocks)/2])
	for some := range slices.Chunk(blocks, max(len(blocks)/max(sampledBlocks, ranges), 1)) {
		if err := s.reader.Each(some[len(some)/2:][:1], func(b *vector.Batch) error { sample.Add(b); return s.Context.Err() }); err != nil {
			return nil, err
		}
	}
	return sample.Quantiles(ranges), nil
}

// cut returns the rows before the first bound, those equal to it, those
// between it and the next, and so on. Setting equal rows apart is what makes every range smaller.
func (s *Sorter) cut(blocks List, keys []rowsort.Key, ranges int) ([]List, error) {
	firsts, err := s.Quantiles(blocks, keys, max(ranges, 2))
	if err != nil {
		return nil, err
	}
	// Rows are not being sorted meanwhile, but the memory for that is kept.
	space := s.Workspace
	space.Memory /= 2
	bounds, scatter := rowsort.NewBounds(firsts, keys), space.NewScatter(2*firsts.Len+1)
	var numbers []uint32
	err = s.Unsorted(blocks)(func(b *vector.Batch) error {
		numbers = vector.Resize(numbers, b.Len)
		bounds.PlaceApart(numbers, b)
		return scatter.Add(b, numbers)
	})
	if err != nil {
		return nil, err
	}
	return scatter.Close()
}
