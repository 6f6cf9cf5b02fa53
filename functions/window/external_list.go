package window

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// listItems gives an accumulator all the items of each frame, in order. It is for results that list them anyway.
func (a *externalAggregate) listItems(accumulator functions.Accumulator, items batches, frames int, take func(*vector.Batch)) {
	stored := a.store(items)
	l := &itemLister{scratch: a.scratch, accumulator: accumulator, frames: frames, results: vector.New(a.Result, 0), take: take}
	l.feeder.meter = interrupt.NewMeter(a.Context)
	l.held.Append(stored.Empty(), nil)
	byFirstFrame := a.sort(a.each(stored), rowsort.Key{Column: len(l.held.Columns) - 2})
	stored.Free()
	a.each(byFirstFrame)(func(b *vector.Batch) {
		_, _, from, _ := itemColumns(b)
		for start, end := 0, 0; start < b.Len; start = end {
			for end++; end < b.Len && from[end] == from[start]; end++ {
			}
			l.evaluateUpTo(int(from[start]))
			l.add(b.Slice(start, end))
		}
	})
	l.evaluateUpTo(frames)
}

// itemLister has the items that have begun: in memory, or on disk while they are too many.
type itemLister struct {
	*scratch
	accumulator functions.Accumulator
	feeder      batchFeeder
	held, spare vector.Batch
	live        []int32      // the rows of held that have not ended
	spilled     *spill.Pages // if set, it has the items instead
	f, frames   int          // the next frame, and how many there are
	results     *vector.Vector
	take        func(*vector.Batch)
}

func (l *itemLister) add(items *vector.Batch) {
	if l.spilled == nil && l.held.Size() > l.resultBytes()/2 {
		l.spilled = l.newPages()
		check(l.spilled.Add(&l.held))
		l.held.Clear()
		l.live = l.live[:0]
	}
	if l.spilled != nil {
		check(l.spilled.Add(items))
		return
	}
	for row := range items.Len {
		l.live = append(l.live, int32(l.held.Len+row))
	}
	l.held.Append(items, nil)
}

func (l *itemLister) evaluateUpTo(end int) {
	for sorted := false; l.f < end; l.f++ {
		if l.spilled != nil {
			l.evaluateSpilled()
		} else {
			l.evaluateHeld(!sorted)
			sorted = true
		}
		if l.results.Len() == l.BatchSize || l.results.Size() > l.stepBytes() || l.f == l.frames-1 {
			l.take(batchOf(l.results))
			l.results.Reset(l.results.Type, 0)
		}
	}
}

func (l *itemLister) evaluateHeld(sorts bool) {
	args, order, _, to := itemColumns(&l.held)
	if l.live = slices.DeleteFunc(l.live, func(row int32) bool { return int(to[row]) <= l.f }); sorts {
		slices.SortFunc(l.live, func(i, j int32) int { return cmp.Compare(order[i], order[j]) })
	}
	l.feeder.start(l.accumulator, args)
	check(l.feeder.appendResultOf(l.live, l.results))
	if l.held.Len > 2*len(l.live) {
		l.spare.Clear()
		l.spare.Append(&l.held, append([]int32{}, l.live...))
		l.held, l.spare, l.live = l.spare, l.held, vector.Sequence(l.live, 0, len(l.live))
	}
}

func (l *itemLister) evaluateSpilled() {
	all := l.spilled
	var rows []int32
	l.spilled = l.sort(func(take func(*vector.Batch)) {
		l.each(all)(func(b *vector.Batch) {
			_, _, _, to := itemColumns(b)
			if rows = slices.DeleteFunc(vector.Sequence(rows, 0, b.Len), func(row int32) bool { return int(to[row]) <= l.f }); len(rows) > 0 {
				l.spare.Gather(b, rows)
				take(&l.spare)
			}
		})
	}, rowsort.Key{Column: len(all.Empty().Columns) - 3})
	all.Free()
	result, err := aggregate.External(l.accumulator, l.Sorter, batches(func(take func(*vector.Batch)) {
		l.each(l.spilled)(func(b *vector.Batch) {
			args, _, _, _ := itemColumns(b)
			take(&vector.Batch{Columns: args, Len: b.Len})
		})
	}).asRows())
	check(err)
	if l.results.Append(result, nil); l.spilled.Size() < l.resultBytes()/4 {
		all, l.spilled = l.spilled, nil
		l.each(all)(l.add)
		all.Free()
	}
}
