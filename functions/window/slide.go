package window

import (
	"errors"
	"math"
	"slices"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/vector"
)

// moveTo makes r equal to frame, and calls change with 1 for each row that
// enters and -1 for each that leaves.
func (r *span[T]) moveTo(frame span[T], change func(row, by T)) {
	if frame.start >= r.end || frame.end <= r.start {
		for ; r.start < r.end; r.start++ {
			change(r.start, -1)
		}
		*r = span[T]{frame.start, frame.start}
	}
	for ; r.start < frame.start; r.start++ {
		change(r.start, -1)
	}
	for ; r.start > frame.start; r.start-- {
		change(r.start-1, 1)
	}
	for ; r.end < frame.end; r.end++ {
		change(r.end, 1)
	}
	for ; r.end > frame.end; r.end-- {
		change(r.end-1, -1)
	}
}

// countSlider counts the rows of each frame.
type countSlider struct{ out vector.Vector }

func (c *countSlider) slide(frames frameList, _ []*vector.Vector) (*vector.Vector, error) {
	c.out.Reset(vector.BigInt.Type(), frames.len())
	for f := range c.out.Ints {
		c.out.Ints[f] = int64(frames.at(f).len())
	}
	return &c.out, nil
}

// collectSlider makes each frame a list of the rows where they lie.
type collectSlider struct {
	*aggregate.Collector
	spans    []vector.Span
	gathered vector.Vector
}

func (c *collectSlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	c.spans = vector.Resize(c.spans, len(frames.ranges))
	for f, frame := range frames.ranges {
		c.spans[f] = vector.Span{Start: uint32(frame.start), End: uint32(frame.end)}
	}
	if frames.parts == 1 && c.Overlaps() {
		return c.Overlapping(c.Elements(args), c.spans), nil
	} else if frames.parts == 1 {
		return c.Results(c.Elements(args), c.spans), nil
	}
	joined, end := make([]vector.Span, frames.len()), 0
	for f := range joined {
		start := end
		if end += frames.at(f).len(); end > math.MaxInt32 {
			return nil, errors.New("the lists of a window with EXCLUDE have too many elements")
		}
		joined[f] = vector.Span{Start: uint32(start), End: uint32(end)}
	}
	c.gathered.GatherRanges(c.Elements(args), c.spans)
	return c.Results(&c.gathered, joined), nil
}

// distinctCounter finds equal rows.
type distinctCounter struct {
	index    aggregate.ValueIndex
	numbers  []uint32
	tallies  []int32 // for each number
	previous []int32
	out      vector.Vector
}

// number gives equal rows the same number, and returns how many numbers there are.
func (d *distinctCounter) number(args []*vector.Vector) int {
	d.numbers = vector.Extend(d.numbers[:0], args[0].Len())
	for _, arg := range args {
		d.index.Clear()
		d.numbers = d.index.Number(d.numbers, d.numbers, arg)
	}
	return d.index.Len()
}

// previousEquals returns for each row the nearest equal one before it, or -1.
// It passes over the rows that are marked in skipped, which may be nil.
func (d *distinctCounter) previousEquals(args []*vector.Vector, skipped []bool) []int32 {
	d.tallies = vector.Extend(d.tallies[:0], d.number(args))
	d.previous = vector.Resize(d.previous, len(d.numbers))
	for row, number := range d.numbers {
		d.previous[row] = d.tallies[number] - 1
		if skipped == nil || !skipped[row] {
			d.tallies[number] = int32(row + 1)
		}
	}
	return d.previous
}

// rowsByValue has the rows of each value, in order.
type rowsByValue struct{ rows, starts []int32 }

func (d *distinctCounter) rowsByValue(values int) rowsByValue {
	// Counted two places on, each value's cursor ends as the next one's start.
	v := rowsByValue{make([]int32, len(d.numbers)), make([]int32, values+2)}
	for _, number := range d.numbers {
		v.starts[number+2]++
	}
	for i := 2; i < len(v.starts); i++ {
		v.starts[i] += v.starts[i-1]
	}
	for row, number := range d.numbers {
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
	values := d.number(args)
	byValue, firsts := d.rowsByValue(values), slices.Repeat([]int32{-1}, values)
	var held heldFrame
	var frame frameParts
	replaceFirst := func(row, by int32) {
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
	}
	for f := range frames.inTurn() {
		frame = frames.at(f)
		held.moveTo(frame, replaceFirst)
		visit(f)
	}
	frame = make(frameParts, frames.parts)
	held.moveTo(frame, replaceFirst)
}

// slide counts each frame's distinct values.
func (d *distinctCounter) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	d.tallies = vector.Extend(d.tallies[:0], d.number(args))
	d.out.Reset(vector.BigInt.Type(), frames.len())
	var held heldFrame
	var count int64
	change := func(row, by int32) {
		tally := &d.tallies[d.numbers[row]]
		count += vector.Bit(*tally == 0) - vector.Bit(*tally == -by)
		*tally += by
	}
	for f := range frames.inTurn() {
		held.moveTo(frames.at(f), change)
		d.out.Ints[f] = count
	}
	return &d.out, nil
}

// entropySlider finds the entropy of each frame.
type entropySlider struct{ distinctCounter }

func (e *entropySlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	e.tallies = vector.Extend(e.tallies[:0], e.number(args))
	e.out.Reset(vector.Double.Type(), frames.len())
	var held heldFrame
	var sum aggregate.EntropySum
	change := func(row, by int32) {
		tally := &e.tallies[e.numbers[row]]
		sum.Replace(int64(*tally), int64(*tally+by))
		*tally += by
	}
	for f := range frames.inTurn() {
		held.moveTo(frames.at(f), change)
		e.out.Floats[f] = sum.Bits()
	}
	return &e.out, nil
}
