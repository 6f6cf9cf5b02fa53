package window

import (
	"math/bits"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// quantileSlider finds a quantile of each frame.
type quantileSlider struct {
	*aggregate.Quantile
	scratch []int64
	ranks   heldRanks
	nearest int // where the values nearest to the last median started
}

func (a *quantileSlider) newRanks(frames frameList) *heldRanks {
	a.ranks.sorter.Meter = frames.meter
	return &a.ranks
}

// chooseSorted chooses for row i of the result, among some keys of which nth gives each in order.
func (a *quantileSlider) chooseSorted(i, count int, nth func(int) int64) {
	a.ranks.sorter.Meter.Spend(16)
	if a.ChooseSorted(i, count, nth); !a.Deviation || count == 0 {
		return
	}
	// The half of the values that is nearest to the median lies together, and seldom far from the last frame's.
	middle, half := a.Middle(i), (count+1)/2
	distance := func(n int) int64 { return a.Distance(nth(n), middle) }
	first := seek(min(a.nearest, count-half), 0, count-half, func(n int) bool { return distance(n) > distance(n+half) })
	a.nearest = first
	a.ChooseSorted(i, count, func(n int) int64 {
		switch {
		case n < half:
			return max(distance(first), distance(first+half-1))
		case first == 0:
			return distance(half)
		case first+half == count:
			return distance(first - 1)
		}
		return min(distance(first-1), distance(first+half))
	})
}

func (a *quantileSlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	keys := a.KeysOf(args[0])
	ranks := a.newRanks(frames)
	var index rankIndex
	if frames.jumps {
		ranks.reset(keys)
		index = newRankIndex(ranks.rankOf, rankBits(len(keys)), frames.meter)
	}
	return a.EachFraction(func() (*vector.Vector, error) {
		if !frames.jumps {
			a.choose(ranks, frames.ranges, keys)
			return a.Chosen(args[0])
		}
		a.StartChoosing(frames.len())
		for f := range frames.len() {
			frame := frames.at(f)
			a.chooseSorted(f, frame.len(), func(n int) int64 { return ranks.sorted[index.nth(frame, n)] })
		}
		return a.Chosen(args[0])
	})
}

func (a *quantileSlider) slideDistinct(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	ranks := a.newRanks(frames)
	var distinct distinctCounter
	ranks.reset(a.KeysOf(args[0]))
	return a.EachFraction(func() (*vector.Vector, error) {
		a.StartChoosing(frames.len())
		count := 0
		distinct.walk(frames, args[:1], func(row, by int32) {
			ranks.change(row, by)
			count += int(by)
		}, func(f int) { a.chooseSorted(f, count, ranks.nth) })
		return a.Chosen(args[0])
	})
}

// choose selects within a frame that overlaps no other. For frames that
// overlap, it sorts the rows that a few hundred of them cover, and tracks which
// of those ranks the frame holds.
func (a *quantileSlider) choose(ranks *heldRanks, frames []rowRange, keys []int64) {
	a.StartChoosing(len(frames))
	for f := 0; f < len(frames); {
		count, covered := overlappingFrames(frames[f:])
		if count == 1 {
			a.scratch = append(a.scratch[:0], keys[covered.start:covered.end]...)
			a.ChooseAmong(f, a.scratch)
			f++
			continue
		}
		ranks.reset(keys[covered.start:covered.end])
		held := rowRange{covered.start, covered.start}
		change := func(row, by int32) { ranks.change(row-covered.start, by) }
		for end := f + count; f < end; f++ {
			if frames[f].len() == 0 {
				a.ChooseAmong(f, nil)
				continue
			}
			held.moveTo(frames[f], change)
			a.chooseSorted(f, held.len(), ranks.nth)
		}
	}
}

// overlappingFrames returns how many frames to take together, and the rows that they cover.
func overlappingFrames(frames []rowRange) (count int, covered rowRange) {
	const fewestRows = 256
	covered = frames[0]
	limit := int(covered.start) + max(covered.len(), fewestRows)
	for count = 1; count < len(frames); count++ {
		frame := frames[count]
		if frame.start >= covered.end || int(frame.start) >= limit {
			break
		}
		covered = rowRange{min(covered.start, frame.start), max(covered.end, frame.end)}
	}
	return count, covered
}

// heldRanks is a set of some rows that can find its nth smallest key.
type heldRanks struct {
	sorter rowsort.Sorter
	sorted []int64
	rankOf []int32
	set    rankSet
}

func (h *heldRanks) reset(keys []int64) {
	h.sorted, h.rankOf = vector.Resize(h.sorted, len(keys)), vector.Resize(h.rankOf, len(keys))
	for rank, row := range h.sorter.Sort(batchOf(aggregate.IntegerColumn(keys)), []rowsort.Key{{}}) {
		h.sorter.Meter.Spend(1)
		h.sorted[rank], h.rankOf[row] = keys[row], int32(rank)
	}
	h.set.reset(len(keys))
}

func (h *heldRanks) change(row, by int32) {
	h.sorter.Meter.Spend(1)
	h.set.change(int(h.rankOf[row]), int(by))
}

func (h *heldRanks) nth(n int) int64 { return h.sorted[h.set.nth(n)] }

// rankSet is a bit for each rank, under a Fenwick tree that counts the bits of each word.
type rankSet struct {
	words []uint64
	tree  []int
}

func (s *rankSet) reset(ranks int) {
	size := 1 << bits.Len(uint(ranks/64))
	s.words, s.tree = vector.Extend(s.words[:0], size), vector.Extend(s.tree[:0], size)
}

func (s *rankSet) change(rank, by int) {
	s.words[rank/64] ^= 1 << (rank % 64)
	for node := rank/64 + 1; node < len(s.tree); node += node & -node {
		s.tree[node] += by
	}
}

func (s *rankSet) nth(n int) int {
	word := 0
	for step := len(s.tree) / 2; step > 0; step /= 2 {
		if before := s.tree[word+step]; before <= n {
			word, n = word+step, n-before
		}
	}
	held, rank := s.words[word], 64*word
	for width := 32; width > 0; width /= 2 {
		if before := bits.OnesCount64(held & (1<<width - 1)); before <= n {
			held, rank, n = held>>width, rank+width, n-before
		}
	}
	return rank
}
