package window

import (
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// climb divides some nodes of a tree into those at both ends, fewer than twice the fanout, and the parents that stand for the rest.
func (r span[T]) climb(fanout T) (ends [2]span[T], parents span[T]) {
	if parents = (span[T]{(r.start + fanout - 1) / fanout, r.end / fanout}); parents.len() <= 0 {
		return [2]span[T]{r}, span[T]{}
	}
	return [2]span[T]{{r.start, parents.start * fanout}, {parents.end * fanout, r.end}}, parents
}

// segmentTree evaluates a Combinable over frames that lie anywhere, each in the logarithm of its length.
type segmentTree struct {
	levels  []*vector.Batch // the rows, then a state for every treeFanout of the level before
	feeder  batchFeeder
	pending []rowRange // what the frames still lack, in the nodes of a level
}

const treeFanout = 4

// scan sets out to each frame's result.
func (t *segmentTree) scan(out *vector.Vector, result vector.Type, accumulator functions.Combinable, frames frameList, args []*vector.Vector) error {
	out.Reset(result, 0)
	var rows int32
	longest := 0
	for _, part := range frames.ranges {
		rows, longest = max(rows, part.end), max(longest, part.len())
	}
	t.levels = append(t.levels[:0], &vector.Batch{Columns: args, Len: int(rows)})
	for ; longest > 2*treeFanout; longest /= treeFanout {
		if err := t.addLevel(accumulator); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(frames.ranges, batchRows*frames.parts) {
		t.pending = append(t.pending[:0], some...)
		accumulator.Clear()
		accumulator.Grow(len(some) / frames.parts)
		for level := range t.levels {
			if err := t.takeFrom(level, accumulator, frames.parts); err != nil {
				return err
			}
		}
		results, err := accumulator.Finish(0, len(some)/frames.parts)
		if err != nil {
			return err
		}
		out.Append(results, nil)
	}
	return nil
}

func (t *segmentTree) startFeeding(level int, accumulator functions.Combinable) {
	if level > 0 {
		accumulator = stateMerger{accumulator}
	}
	t.feeder.start(accumulator, t.levels[level].Columns)
}

func (t *segmentTree) addLevel(accumulator functions.Combinable) error {
	top, level := len(t.levels)-1, new(vector.Batch)
	t.startFeeding(top, accumulator)
	for nodes := t.levels[top].Len / treeFanout; level.Len < nodes; {
		n := min(nodes-level.Len, batchRows)
		accumulator.Clear()
		accumulator.Grow(n)
		for i := range n * treeFanout {
			t.feeder.add(uint32(i/treeFanout), int32(level.Len*treeFanout+i))
		}
		if err := t.feeder.flush(); err != nil {
			return err
		}
		level.Append(&vector.Batch{Columns: accumulator.Export(0, n), Len: n}, nil)
	}
	t.levels = append(t.levels, level)
	return nil
}

// takeFrom adds to each frame the nodes of a level that the next cannot stand for.
func (t *segmentTree) takeFrom(level int, accumulator functions.Combinable, parts int) error {
	t.startFeeding(level, accumulator)
	for i, nodes := range t.pending {
		ends := [2]rowRange{nodes}
		if level < len(t.levels)-1 {
			ends, t.pending[i] = nodes.climb(treeFanout)
		}
		t.feeder.addRange(uint32(i/parts), ends[0])
		t.feeder.addRange(uint32(i/parts), ends[1])
	}
	return t.feeder.flush()
}

// spanTree gives each of some leaves the state of the rows whose spans cover it. A row is added to the few nodes
// that make up its span, and states then pass down. Node i is the accumulator's group i, and has the children 2i and 2i+1.
type spanTree struct {
	functions.Combinable
	leaves int // which are the second half of the nodes
	feeder batchFeeder
}

func newSpanTree(accumulator functions.Combinable, leaves int) *spanTree {
	accumulator.Clear()
	accumulator.Grow(2 * leaves)
	return &spanTree{Combinable: accumulator, leaves: leaves}
}

// add gives a row of the feeder to the leaves from up to to.
func (t *spanTree) add(row int32, from, to int) {
	for from, to = t.leaves+from, t.leaves+to; from < to; from, to = (from+1)/2, to/2 {
		if from%2 == 1 {
			t.feeder.add(uint32(from), row)
		}
		if to%2 == 1 {
			t.feeder.add(uint32(to-1), row)
		}
	}
}

// passDown completes the leaves.
func (t *spanTree) passDown() error {
	err := t.feeder.flush()
	var parents vector.Batch // a copy, since Merge may overwrite what Export lent
	var children []uint32
	var rows []int32
	for from := 1; from < t.leaves && err == nil; from += len(rows) / 2 {
		to := min(2*from, from+batchRows, t.leaves)
		children, rows = children[:0], rows[:0]
		for child := 2 * from; child < 2*to; child++ {
			children, rows = append(children, uint32(child)), append(rows, int32(child/2-from))
		}
		t.feeder.meter.Spend(len(rows))
		parents.Clear()
		parents.Append(&vector.Batch{Columns: t.Export(from, to)}, rows)
		err = t.Merge(children, parents.Columns)
	}
	return err
}
