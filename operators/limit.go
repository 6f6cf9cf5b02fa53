package operators

import (
	"fmt"
	"slices"

	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// LimitMapper passes on Count rows after the first Offset that one worker sees.
type LimitMapper struct{ Offset, Count int64 }

// Unlimited is the Count of an OFFSET without a LIMIT. Adding an offset to it does not overflow.
const Unlimited = 1 << 61

func (m LimitMapper) String() string {
	switch {
	case m.Offset == 0:
		return fmt.Sprintf("LimitMapper(%d)", m.Count)
	case m.Count == Unlimited:
		return fmt.Sprintf("LimitMapper(all after %d)", m.Offset)
	}
	return fmt.Sprintf("LimitMapper(%d after %d)", m.Count, m.Offset)
}

// OpenMapper implements Mapper.
func (m LimitMapper) OpenMapper(_ *Context, emit Emit) Emit {
	var (
		out  view
		rows []int32
		seen int64
	)
	return func(b *vector.Batch) error {
		from, to := max(m.Offset-seen, 0), min(m.Offset+m.Count-seen, int64(b.Len))
		seen += int64(b.Len)
		switch {
		case from >= to:
			return nil
		case int(to-from) == b.Len:
			return emit(b)
		}
		rows = vector.Sequence(rows, int(from), int(to))
		out.reset(b, len(b.Columns), rows)
		return vector.Renumber(emit(&out.Batch), rows)
	}
}

// TopNCombiner keeps the first Count rows in the order of Keys.
type TopNCombiner struct {
	Keys  []SortKey
	Count int
}

func (c TopNCombiner) String() string {
	return fmt.Sprintf("TopNCombiner(%d by %s)", c.Count, ListKeys(c.Keys))
}

// OpenCombiner implements Combiner.
func (c TopNCombiner) OpenCombiner(ctx *Context, emit Emit) Emit {
	var (
		kept, best = new(vector.Batch), new(vector.Batch)
		sorter     rowsort.Sorter
		last       *rowsort.Bounds // the worst row that may still be wanted
		after      []uint32
		rows       []int32
		loader     rowLoader
	)
	trim := func() {
		if kept.Len < c.Count || c.Count == 0 {
			return
		}
		best.Clear()
		best.Append(kept, sorter.Sort(kept, c.Keys)[:c.Count])
		kept, best = best, kept
		last = rowsort.NewBounds(kept.Slice(c.Count-1, c.Count).Clone(), c.Keys)
	}
	flush := func() error {
		defer kept.Clear()
		return vector.Unnumber(kept.Slices(ctx.BatchSize, emit))
	}
	// Rows that outgrow the memory are passed on, and the reducer sorts them on disk.
	keep := func(b *vector.Batch) error {
		kept.Append(b, nil)
		room := max(ctx.CombinerMemory/4, vector.BatchBytes)
		if kept.Len >= 2*c.Count || last == nil || kept.Size() > 2*room {
			if trim(); kept.Size() > room {
				return flush()
			}
		}
		return nil
	}
	add := func(b *vector.Batch) error {
		if err := loader.loadKeys(ctx, b, c.Keys); err != nil {
			return err
		}
		if last == nil {
			rows = vector.Sequence(rows, 0, b.Len)
		} else {
			after, rows = vector.Resize(after, b.Len), rows[:0]
			last.Place(after, b)
			for row, bounds := range after {
				if bounds == 0 {
					rows = append(rows, int32(row))
				}
			}
		}
		if len(rows) > 2*c.Count {
			sorter.SortRanges(b, c.Keys, rows, []vector.Span{{End: uint32(len(rows))}}, nil)
			rows = rows[:c.Count]
			slices.Sort(rows)
		}
		return loader.loadRows(b, rows, keep)
	}
	ctx.OnFlush(func() error {
		trim()
		return flush()
	})
	return inParts(0, add)
}

// rowLoader loads the keys of a lazy batch, and then its other columns for only some rows.
// Which those are depends on the worker, so a column in which a value may be an error is loaded with the keys.
type rowLoader struct {
	whole, picked []vector.Vector // for each column
	some          vector.Batch
}

func (l *rowLoader) loadKeys(ctx *Context, b *vector.Batch, keys []SortKey) error {
	l.whole, l.picked = vector.Extend(l.whole, len(b.Columns)), vector.Extend(l.picked, len(b.Columns))
	for i := range b.Columns {
		if b.MaySkip(i) && !slices.ContainsFunc(keys, func(key SortKey) bool { return key.Column == i }) {
			continue
		}
		if _, err := b.Load(i, nil, &l.whole[i]); err != nil {
			return err
		}
	}
	return ctx.checkSize(b)
}

// loadRows passes on ascending rows of the batch whose keys were loaded last.
func (l *rowLoader) loadRows(b *vector.Batch, rows []int32, emit Emit) (err error) {
	if len(rows) == 0 {
		return nil
	}
	l.some.Columns, l.some.Len = vector.Resize(l.some.Columns, len(b.Columns)), len(rows)
	for i := range b.Columns {
		if l.some.Columns[i], err = b.Load(i, rows, &l.picked[i]); err != nil {
			return err
		}
	}
	return l.some.Slices(len(rows), emit)
}
