package window

import (
	"math/bits"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// frameScanner evaluates a Combinable over frames in linear time, with no
// way to take a row out of a state.
//
// Neighbouring frames share a cut, a place inside all of them:
//
//	   tails  cut  heads
//	[----------|
//	   [-------|---]
//	       [---|------]
//
// Read downwards the heads only grow, and read upwards so do the tails. Each
// is therefore a chain of steps that add a few rows to the state of the step
// before, and a frame's result is its tail merged into its head.
type frameScanner struct {
	accumulator    functions.Combinable
	before         *vector.Batch // if set, the state of rows that every frame has as well
	feeder         batchFeeder
	cuts           []int32
	steps          []scanStep
	tails          vector.Batch
	tailRows       []int32 // in tails, for each frame
	chainStarts    []int   // for each place in a batch
	carried        vector.Batch
	moved          vector.Batch
	sources, zeros []int32
	targets        []uint32
}

type scanStep struct {
	rows    rowRange
	chained bool // to the step before
}

// scan sets out to each frame's result. Running frames need no tails.
func (s *frameScanner) scan(out *vector.Vector, a functions.BoundAggregate, accumulator functions.Combinable, frames []rowRange, args []*vector.Vector, running bool) error {
	s.accumulator = accumulator
	s.feeder.start(accumulator, args)
	out.Reset(a.Result, 0)
	out.Grow(len(frames), 0)
	for len(frames) > 0 {
		s.chooseCuts(frames, running)
		some := frames[:len(s.cuts)]
		frames = frames[len(some):]
		if !running {
			if err := s.scanTails(some); err != nil {
				return err
			}
		}
		if err := s.scanHeads(out, some, !running); err != nil {
			return err
		}
	}
	return nil
}

// chooseCuts finds the cuts of nearly a batch of frames, stopping where a chain ends.
func (s *frameScanner) chooseCuts(frames []rowRange, running bool) {
	s.cuts = s.cuts[:0]
	var cut int32
	for f, frame := range frames {
		if f == 0 || frame.start > cut || frame.start < frames[f-1].start || frame.end < frames[f-1].end {
			if f >= batchRows*7/8 {
				return
			}
			if cut = frame.end; running {
				cut = frame.start
			}
		}
		s.feeder.meter.Spend(1)
		s.cuts = append(s.cuts, cut)
	}
}

// follows reports whether frame f shares its cut with the one before, and lies no earlier.
func (s *frameScanner) follows(frames []rowRange, f int) bool {
	return 0 < f && f < len(frames) && s.cuts[f] == s.cuts[f-1] &&
		frames[f].start >= frames[f-1].start && frames[f].end >= frames[f-1].end
}

func (s *frameScanner) scanTails(frames []rowRange) error {
	s.tails.Clear()
	s.tailRows = vector.Resize(s.tailRows, len(frames))
	for end := len(frames); end > 0; end -= len(s.steps) {
		s.steps = s.steps[:0]
		for f := end - 1; f >= max(end-scanSteps, 0); f-- {
			step := scanStep{rowRange{frames[f].start, s.cuts[f]}, s.follows(frames, f+1)}
			if step.chained {
				step.rows.end = frames[f+1].start
			}
			s.steps = append(s.steps, step)
		}
		size, err := s.runSteps()
		if err != nil {
			return err
		}
		for i := range s.steps {
			s.tailRows[end-1-i] = int32(s.tails.Len) + int32(scanGroup(i+1, size))
		}
		s.tails.Append(&vector.Batch{Columns: s.accumulator.Export(0, size), Len: size}, nil)
		if left := end - len(s.steps); end == len(frames) && left > 0 { // a copy of millions of states could not be interrupted
			for _, column := range s.tails.Columns {
				column.Grow((left/scanSteps+1)*batchRows, 0)
			}
		}
	}
	return nil
}

func (s *frameScanner) scanHeads(out *vector.Vector, frames []rowRange, withTails bool) error {
	for start := 0; start < len(frames); start += len(s.steps) {
		s.steps = s.steps[:0]
		for f := start; f < min(start+scanSteps, len(frames)); f++ {
			step := scanStep{rowRange{s.cuts[f], frames[f].end}, s.follows(frames, f)}
			if step.chained {
				step.rows.start = frames[f-1].end
			}
			s.steps = append(s.steps, step)
		}
		size, err := s.runSteps()
		if err != nil {
			return err
		}
		s.sources, s.targets = s.sources[:0], s.targets[:0]
		for i := range s.steps {
			group := scanGroup(i+1, size)
			s.sources, s.targets = append(s.sources, int32(group)), append(s.targets, group)
		}
		if withTails {
			s.moved.Gather(&s.tails, s.tailRows[start:][:len(s.steps)])
			if err := s.accumulator.Merge(s.targets, s.moved.Columns); err != nil {
				return err
			}
		}
		if err := s.mergeBefore(s.accumulator, size); err != nil {
			return err
		}
		results, err := s.accumulator.Finish(0, size)
		if err != nil {
			return err
		}
		out.Append(results, s.sources)
	}
	return nil
}

// mergeBefore adds the rows before the input to each of some groups.
func (s *frameScanner) mergeBefore(accumulator functions.Combinable, groups int) error {
	if s.before == nil {
		return nil
	}
	s.zeros, s.targets = vector.Extend(s.zeros, groups), vector.Resize(s.targets, groups)
	for g := range s.targets {
		s.targets[g] = uint32(g)
	}
	s.moved.Gather(s.before, s.zeros[:groups])
	return accumulator.Merge(s.targets, s.moved.Columns)
}

// scanSteps is the most steps in a batch, which takes places 1 to scanSteps.
const scanSteps = batchRows - 1

// scanGroup returns the group that holds a place, among size, a power of two.
// Groups are in order of their place's trailing zeros, the place's level, so
// that each round of runSteps exports one range.
func scanGroup(place, size int) uint32 {
	level := bits.TrailingZeros(uint(place))
	return uint32(size - size>>level + place>>(level+1))
}

// runSteps leaves the state of each step's chain so far in the step's group,
// and returns the number of groups. It is Brent and Kung's prefix sum: two
// merges for each step, in a few long calls.
func (s *frameScanner) runSteps() (size int, err error) {
	levels := bits.Len(uint(len(s.steps)))
	size = 1 << levels
	s.feeder.meter.Spend(size)
	s.accumulator.Clear()
	s.accumulator.Grow(size)
	s.chainStarts = vector.Resize(s.chainStarts, len(s.steps)+1)
	for i, step := range s.steps {
		place := i + 1
		s.chainStarts[place] = place
		if step.chained && i > 0 {
			s.chainStarts[place] = s.chainStarts[i]
		}
		group := scanGroup(place, size)
		for row := step.rows.start; row < step.rows.end; row++ {
			s.feeder.add(group, row)
		}
	}
	err = s.feeder.flush()
	if err == nil && s.steps[0].chained {
		err = s.accumulator.Merge([]uint32{scanGroup(1, size)}, s.carried.Columns)
	}
	for level := 0; level < levels && err == nil; level++ {
		err = s.passOn(1<<level, level, level+1, size)
	}
	for level := levels - 2; level >= 0 && err == nil; level-- {
		err = s.passOn(1<<level, level+1, levels, size)
	}
	last := int(scanGroup(len(s.steps), size))
	s.carried.Clear()
	s.carried.Append(&vector.Batch{Columns: s.accumulator.Export(last, last+1), Len: 1}, nil)
	return size, err
}

// passOn merges each place of the levels from up to to into the place that is
// distance further along the same chain.
func (s *frameScanner) passOn(distance, from, to, size int) error {
	first := size - size>>from
	s.sources, s.targets = s.sources[:0], s.targets[:0]
	for level := from; level < to; level++ {
		source := int32(size - size>>level - first)
		for place := 1 << level; place+distance <= len(s.steps); place += 2 << level {
			if s.chainStarts[place+distance] <= place {
				s.sources, s.targets = append(s.sources, source), append(s.targets, scanGroup(place+distance, size))
			}
			source++
		}
	}
	if len(s.sources) == 0 {
		return nil
	}
	// The state is copied, since Merge may overwrite what Export lent.
	s.moved.Clear()
	s.moved.Append(&vector.Batch{Columns: s.accumulator.Export(first, size-size>>to)}, s.sources)
	return s.accumulator.Merge(s.targets, s.moved.Columns)
}
