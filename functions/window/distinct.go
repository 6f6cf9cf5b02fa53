package window

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// distinctCounter finds equal rows.
type distinctCounter struct {
	table    hashtable.Table
	numbers  []uint32
	tallies  []int32 // for each number
	previous []int32
	out      vector.Vector
}

// number gives equal rows the same number, and returns how many numbers there are.
func (d *distinctCounter) number(args []*vector.Vector, meter *interrupt.Meter) int {
	rows := batchOf(args...)
	if d.table.Len() > 4*max(rows.Len, batchRows) { // clearing its slots would take longer than the rows do
		d.table = hashtable.Table{}
	}
	d.table.Clear()
	d.numbers = vector.Reserve(d.numbers[:0], rows.Len)
	for from := 0; from < rows.Len; from += batchRows {
		some := rows.Slice(from, min(from+batchRows, rows.Len))
		meter.Spend(some.Len)
		d.numbers = append(d.numbers, d.table.Insert(some.Columns, some.Len)...)
	}
	return d.table.Len()
}

// previousEquals returns for each row the nearest equal one before it, or -1.
// It passes over the rows that are marked in skipped, which may be nil.
func (d *distinctCounter) previousEquals(args []*vector.Vector, skipped []bool, meter *interrupt.Meter) []int32 {
	d.tallies = vector.Extend(d.tallies[:0], d.number(args, meter))
	d.previous = vector.Resize(d.previous, len(d.numbers))
	for row, number := range d.numbers {
		meter.Spend(1)
		d.previous[row] = d.tallies[number] - 1
		if skipped == nil || !skipped[row] {
			d.tallies[number] = int32(row + 1)
		}
	}
	return d.previous
}

// rowsByValue has the rows of each value, in order.
type rowsByValue struct{ rows, starts []int32 }

func (d *distinctCounter) rowsByValue(values int, meter *interrupt.Meter) rowsByValue {
	// Counted two places on, each value's cursor ends as the next one's start.
	v := rowsByValue{make([]int32, len(d.numbers)), make([]int32, values+2)}
	for _, number := range d.numbers {
		v.starts[number+2]++
	}
	for i := 2; i < len(v.starts); i++ {
		v.starts[i] += v.starts[i-1]
	}
	for row, number := range d.numbers {
		meter.Spend(1)
		v.rows[v.starts[number+1]] = int32(row)
		v.starts[number+1]++
	}
	return v
}

// first returns a frame's first row with a value, or -1.
func (v rowsByValue) first(number uint32, frame frameParts) int32 {
	rows := v.rows[v.starts[number]:v.starts[number+1]]
	for _, part := range frame {
		if at, _ := slices.BinarySearch(rows, part.start); at < len(rows) && rows[at] < part.end {
			return rows[at]
		}
	}
	return -1
}

// walk visits every frame. Before each it calls change, as moveTo does, for the rows that are
// the first with their value in one of that frame and the last, but not both. At the end all leave.
func (d *distinctCounter) walk(frames frameList, args []*vector.Vector, change func(row, by int32), visit func(f int)) {
	values := d.number(args, frames.meter)
	byValue, firsts := d.rowsByValue(values, frames.meter), slices.Repeat([]int32{-1}, values)
	frames.slide(func(row, by int32, frame frameParts) {
		number := d.numbers[row]
		old := firsts[number]
		if old >= 0 && (by > 0 && row > old || by < 0 && row != old) {
			return
		}
		if firsts[number] = byValue.first(number, frame); firsts[number] != old {
			if old >= 0 {
				change(old, -1)
			}
			if firsts[number] >= 0 {
				change(firsts[number], 1)
			}
		}
	}, visit)
	for _, row := range firsts {
		if frames.meter.Spend(1); row >= 0 {
			change(row, -1)
		}
	}
}

// slide counts each frame's distinct values.
func (d *distinctCounter) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	d.out.Reset(vector.BigInt.Type(), frames.len())
	d.tallies = vector.Extend(d.tallies[:0], d.number(args, frames.meter))
	var count int64
	frames.slide(func(row, by int32, _ frameParts) {
		tally := &d.tallies[d.numbers[row]]
		count += vector.Bit(*tally == 0) - vector.Bit(*tally == -by)
		*tally += by
	}, func(f int) { d.out.Ints[f] = count })
	return &d.out, nil
}

// eachDistinctFrame serves any accumulator under DISTINCT, in time that grows with the values of each frame and not its rows.
func (w *aggregateWindow) eachDistinctFrame(frames frameList, args []*vector.Vector) (_ *vector.Vector, err error) {
	inTurn, turns := vector.New(w.Result, 0), make([]int32, frames.len())
	var held []int32 // in order
	w.feeder.start(w.accumulator, w.withOrder(args))
	w.distinct.walk(frames, args, func(row, by int32) {
		if at, _ := slices.BinarySearch(held, row); by > 0 {
			held = slices.Insert(held, at, row)
		} else {
			held = slices.Delete(held, at, at+1)
		}
	}, func(f int) {
		turns[f] = int32(inTurn.Len())
		err = cmp.Or(err, w.feeder.appendResultOf(held, inTurn))
	})
	if err == nil {
		w.results.Gather(inTurn, turns)
	}
	return &w.results, err
}

// combineDistinct evaluates a Combinable under DISTINCT. A row counts in a span of frames, while it is the first with its value.
func (w *aggregateWindow) combineDistinct(accumulator functions.Combinable, frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	n, turn := frames.len(), 0
	tree := newSpanTree(accumulator, n)
	tree.feeder.meter = frames.meter
	tree.feeder.start(accumulator, w.withOrder(args))
	since, leaves := make([]int32, args[0].Len()), make([]int32, n)
	w.distinct.walk(frames, args, func(row, by int32) {
		if by > 0 {
			since[row] = int32(turn)
		} else {
			tree.add(row, int(since[row]), turn)
		}
	}, func(f int) { leaves[f], turn = int32(turn), turn+1 })
	if err := tree.passDown(); err != nil {
		return nil, err
	}
	inTurn := new(vector.Vector)
	err := finishAll(inTurn, w.Result, accumulator, n, 2*n, frames.meter)
	if err == nil {
		w.results.Gather(inTurn, leaves)
	}
	return &w.results, err
}

// combineScattered is combineDistinct for frames that are scattered. It takes them in the order of their starts, and
// adds a row to a segment tree once the start has passed its previous equal. The tree's rows within a frame are then distinct.
func (w *aggregateWindow) combineScattered(accumulator functions.Combinable, frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	const fanout = 8
	previous, tree := w.distinct.previousEquals(args, nil, frames.meter), w.New().(functions.Combinable)
	levels := []int{0} // the first group of each, and then the end
	for nodes := len(previous); nodes > 0; nodes /= fanout {
		levels = append(levels, levels[len(levels)-1]+nodes+1)
	}
	tree.Grow(levels[len(levels)-1])
	setLimits(tree, frames.meter)
	w.feeder.start(tree, w.withOrder(args))
	add := func(row int32) {
		for level, node := 0, int(row); level < len(levels)-1; level, node = level+1, node/fanout {
			w.feeder.add(uint32(levels[level]+node), row)
		}
	}
	next := make([]int32, len(previous)) // each row's next equal, or 0
	for row, equal := range previous {
		if equal < 0 {
			add(int32(row))
		} else {
			next[equal] = int32(row)
		}
	}
	accumulator.Clear()
	accumulator.Grow(frames.len())
	var groups [2 * fanout]uint32
	var passed int32
	for _, f := range frames.sortedBy(func(frame frameParts) int64 { return int64(frame[0].start) }) {
		nodes := frames.ranges[f]
		for ; passed < nodes.start; passed++ {
			if next[passed] > 0 {
				add(next[passed])
			}
		}
		err := w.feeder.flush()
		fillRowRange(groups[:], rowRange{0, 2 * fanout}, uint32(f))
		for level := 0; nodes.len() > 0; level++ {
			var ends [2]rowRange
			ends, nodes = nodes.climb(fanout)
			for _, end := range ends {
				if end.len() > 0 && err == nil {
					err = accumulator.Merge(groups[:end.len()], tree.Export(levels[level]+int(end.start), levels[level]+int(end.end)))
				}
			}
		}
		if frames.meter.Spend(fanout * len(levels)); err != nil {
			return nil, err
		}
	}
	return &w.results, finishAll(&w.results, w.Result, accumulator, 0, frames.len(), frames.meter)
}

// finishAll sets out to the results of the groups from up to to.
func finishAll(out *vector.Vector, result vector.Type, accumulator functions.Accumulator, from, to int, meter *interrupt.Meter) error {
	for out.Reset(result, 0); from < to; from += batchRows {
		meter.Spend(batchRows)
		results, err := accumulator.Finish(from, min(from+batchRows, to))
		if err != nil {
			return err
		}
		out.Append(results, nil)
	}
	return nil
}
