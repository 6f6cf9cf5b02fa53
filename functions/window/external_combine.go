package window

import (
	"slices"
	"sort"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// externalCombiner evaluates a Combinable over rows in pages, in steps of some frames. The ends of a step's
// frames cut the rows into segments. It reduces each segment to a state, and a frameScanner then takes those
// states as if they were rows. Most of a long segment is not read: its states come from a tree.
type externalCombiner struct {
	*externalAggregate
	step, rowsBefore int
	segments         functions.Combinable
	merger           stateMerger
	// The first level of the tree is the inputs. The second has a state for every leaf of those, and any other for every pagedFanout of the one before.
	levels []*spill.Cursor
	leaf   int
	passed vector.Batch

	starts, ends, cuts []int
	groups             []uint32
}

const pagedFanout = 8

// stateMerger is an accumulator whose rows are states.
type stateMerger struct{ functions.Combinable }

func (m stateMerger) Update(groups []uint32, state []*vector.Vector) error {
	return m.Merge(groups, state)
}

func (a *externalAggregate) combining(rowsBefore int, state *vector.Batch) batches {
	c := &externalCombiner{
		externalAggregate: a, rowsBefore: rowsBefore, levels: []*spill.Cursor{a.inputs.NewCursor(a.Memory / 8)},
		segments: a.New().(functions.Combinable), merger: stateMerger{a.New().(functions.Combinable)},
	}
	c.step = min(max(a.stepBytes()/a.stateBytes(a.inputs.Len), 1), a.BatchSize)
	c.leaf, c.scanner.before = max(c.step, min(pagedFanout, a.BatchSize)), state
	if !a.spec.Frame.Varies {
		return c.inSteps(a.frameCount, a.openFrames)
	}
	// A step of frames that lie anywhere may read any page, so there should be few steps, each of frames that lie together.
	const bytesPerFrame = 56
	c.step = max(c.step, a.stepBytes()/(a.stateBytes(a.inputs.Len)+bytesPerFrame))
	frames, next := a.newFrames(a.spec.Frame.parts()), a.openFrames()
	for range a.frameCount {
		frames.addFrame(0, next())
	}
	return a.inMoOrder(frames, c.step, func(frames *frameRecords) batches { return c.inSteps(frames.len, frames.open) })
}

func (c *externalCombiner) inSteps(count int, openFrames func() func() externalFrame) batches {
	return func(take func(*vector.Batch)) {
		// A step goes on for as long as it meets no long value, so that a few of those do not slow all.
		const usualStep = 64
		next, most := openFrames(), max(c.step, min(usualStep, c.BatchSize))
		long := c.longPages(most)
		var frames []externalRange
		for left := count; left > 0; {
			frames = frames[:0]
			for n, cover := 0, (externalRange{c.inputs.Len, 0}); left > 0 && (n < c.step || n < most && !overlaps(long, cover)); n, left = n+1, left-1 {
				frame := next()
				frames, cover = append(frames, frame...), externalRange{min(cover.start, frame.outer().start), max(cover.end, frame.outer().end)}
			}
			check(c.Context.Err())
			take(batchOf(c.evaluate(frames)))
		}
	}
}

// longPages returns the rows of the pages whose values are too long for a step of some frames.
func (c *externalCombiner) longPages(step int) (long []externalRange) {
	if c.scanner.before != nil || step == c.step { // the state that all frames have may be long too
		return []externalRange{{-1, c.inputs.Len + 1}}
	}
	row := 0
	c.each(c.inputs)(func(b *vector.Batch) {
		if row += b.Len; c.resultSize(b.Longest(), c.inputs.Len) > c.stepBytes()/step {
			long = append(long, externalRange{row - b.Len, row})
		}
	})
	return long
}

// overlaps reports whether some rows meet any of some ranges, which are in order.
func overlaps(ranges []externalRange, rows externalRange) bool {
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].end > rows.start })
	return i < len(ranges) && ranges[i].start < rows.end
}

func (c *externalCombiner) evaluate(frames []externalRange) *vector.Vector {
	c.cut(frames)
	c.reduceSegments()
	states := c.segments.Export(0, len(c.cuts))
	if frame := c.spec.Frame; frame.advances() {
		check(c.scanner.scan(&c.results, c.BoundAggregate, c.merger, c.frames, states, frame.isRunning()))
	} else {
		check(c.tree.scan(&c.results, c.Result, c.merger, frame.list(c.frames), states))
	}
	if len(c.frames) == len(frames) {
		return &c.results
	}
	c.out.Gather(&c.results, c.frameOf)
	return &c.out
}

// cut lists the ends of the frames in order, and restates the distinct frames as ranges of that list.
func (c *externalCombiner) cut(frames []externalRange) {
	c.starts, c.ends, c.frameOf = c.starts[:0], c.ends[:0], vector.Resize(c.frameOf, len(frames))
	distinct := frames[:0]
	for i, frame := range frames {
		if i == 0 || c.spec.Frame.parts() > 1 || frame != distinct[len(distinct)-1] {
			distinct, c.starts, c.ends = append(distinct, frame), append(c.starts, frame.start), append(c.ends, frame.end)
		}
		c.frameOf[i] = int32(len(distinct) - 1)
	}
	// Each is nearly always in order already, which sorting them together would not exploit.
	slices.Sort(c.starts)
	slices.Sort(c.ends)
	starts := c.starts
	c.cuts = c.cuts[:0]
	for _, end := range c.ends {
		for ; len(starts) > 0 && starts[0] <= end; starts = starts[1:] {
			c.cuts = append(c.cuts, starts[0])
		}
		c.cuts = append(c.cuts, end)
	}
	c.cuts, c.frames = slices.Compact(c.cuts), vector.Resize(c.frames, len(distinct))
	var near rowRange
	for i, frame := range distinct {
		near = rowRange{c.walk(near.start, frame.start), c.walk(near.end, frame.end)}
		c.frames[i] = near
	}
}

// walk returns the place of a row among the cuts, looking from a place nearby.
func (c *externalCombiner) walk(place int32, row int) int32 {
	return int32(seek(int(place), 0, len(c.cuts), func(i int) bool { return c.cuts[i] < row }))
}

// reduceSegments gives group i of segments the rows from cut i up to the next.
func (c *externalCombiner) reduceSegments() {
	c.segments.Clear()
	c.segments.Grow(len(c.cuts))
	segment, unread := 0, c.cuts[0]
	read := func(to int) {
		c.add(c.segments, 0, externalRange{unread, to}, func(row int) int {
			for row >= c.cuts[segment+1] {
				segment++
			}
			return segment
		})
	}
	for i, end := range c.cuts[1:] {
		if end-c.cuts[i] < 2*c.leaf {
			continue
		}
		nodes := externalRange{(c.cuts[i] + c.leaf - 1) / c.leaf, end / c.leaf}
		read(nodes.start * c.leaf)
		unread = nodes.end * c.leaf
		for level, own := 1, func(int) int { return i }; nodes.len() > 0; level++ {
			var ends [2]externalRange
			ends, nodes = nodes.climb(pagedFanout)
			c.add(c.segments, level, ends[0], own)
			c.add(c.segments, level, ends[1], own)
		}
	}
	read(c.cuts[len(c.cuts)-1])
}

// add puts each of some nodes of a level in a group.
func (c *externalCombiner) add(into functions.Combinable, level int, nodes externalRange, groupOf func(node int) int) {
	if level == len(c.levels) {
		c.addLevel()
	}
	c.between(c.levels[level], nodes)(func(b *vector.Batch) {
		first, filter := nodes.start, c.filter(b)
		if nodes.start += b.Len; level > 0 {
			filter = nil
		}
		c.groups, c.kept = c.groups[:0], c.kept[:0]
		for row := range b.Len {
			if passes(filter, row) {
				c.groups, c.kept = append(c.groups, uint32(groupOf(first+row))), append(c.kept, int32(row))
			}
		}
		if level > 0 {
			check(into.Merge(c.groups, b.Columns))
			return
		}
		if b.Columns = b.Columns[:c.arity]; c.Ordered {
			b = with(b, rowNumbers(c.rowsBefore+first, b.Len))
		}
		if len(c.kept) < b.Len {
			c.passed.Gather(b, c.kept)
			b = &c.passed
		}
		if b.Len > 0 {
			check(into.Update(c.groups, b.Columns))
		}
	})
}

func (c *externalCombiner) addLevel() {
	top, fanout, level, states := len(c.levels)-1, pagedFanout, c.newPages(), c.New().(functions.Combinable)
	if top == 0 {
		fanout = c.leaf
	}
	for nodes := c.levels[top].Len / fanout; level.Len < nodes; {
		n := min(nodes-level.Len, c.step)
		states.Clear()
		states.Grow(n)
		c.add(states, top, externalRange{level.Len * fanout, (level.Len + n) * fanout}, func(node int) int { return node/fanout - level.Len })
		check(level.Add(&vector.Batch{Columns: states.Export(0, n), Len: n}))
	}
	c.levels = append(c.levels, level.NewCursor(0))
}
