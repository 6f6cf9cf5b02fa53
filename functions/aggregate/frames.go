package aggregate

import (
	"math"
	"math/bits"

	"github.com/mrql/mrql/vector"
)

// Framer is an accumulator that is quicker over a window's frames than its Update and Merge are.
type Framer interface {
	// SetFrames replaces the groups with one for each frame of some arguments, the first of which is never NULL.
	// Neither end of the frames ever moves back. It reports false for arguments that need Update.
	SetFrames(frames []vector.Span, args []*vector.Vector) bool
}

// slide sets the states of frames from those of single rows, which it overwrites. Neighbouring
// frames share a cut, and each is the tail that it has before the cut, merged with its head after it.
func (a *groupStates[S]) slide(frames []vector.Span, merge func(x, y S) S) {
	a.states = vector.Resize(a.states, len(frames))
	var empty, head S
	var cut, end uint32 // head has the rows between them
	rows := a.singles
	for f, frame := range frames {
		if frame.Start >= cut {
			cut, end, head = frame.End, frame.End, empty
			for row := int(cut) - 2; row >= int(frame.Start); row-- {
				rows[row] = merge(rows[row+1], rows[row])
			}
		}
		for ; end < frame.End; end++ {
			head = merge(head, rows[end])
		}
		if a.states[f] = head; frame.Start < cut {
			a.states[f] = merge(rows[frame.Start], head)
		}
	}
}

// slideLarge is slide for states that are far larger than rows, and so reports false for many rows.
func (a *groupStates[S]) slideLarge(frames []vector.Span, rows int, set func(state *S, row int), merge func(x, y S) S) bool {
	const mostRows = 1 << 15
	if max(rows, len(frames)) > mostRows {
		return false
	}
	a.singles = vector.Extend(a.singles[:0], rows)
	for row := range a.singles {
		set(&a.singles[row], row)
	}
	a.slide(frames, merge)
	return true
}

func (a *spreadAccumulator) SetFrames(frames []vector.Span, args []*vector.Vector) bool {
	xs := args[0].Floats
	return a.slideLarge(frames, len(xs), func(s *spreadState, row int) { s.add(xs[row]) }, func(x, y spreadState) spreadState {
		x.merge(&y.moments)
		return x
	})
}

func (a *shapeAccumulator) SetFrames(frames []vector.Span, args []*vector.Vector) bool {
	xs := args[0].Floats
	return a.slideLarge(frames, len(xs), func(s *powerSums, row int) { s.add(xs[row]) }, func(x, y powerSums) powerSums {
		x.merge(&y)
		return x
	})
}

func (a *pairAccumulator) SetFrames(frames []vector.Span, args []*vector.Vector) bool {
	xs, ys := args[0].Floats, args[1]
	return a.slideLarge(frames, len(xs), func(s *pairMoments, row int) {
		if !ys.IsNull(row) {
			s.add(xs[row], ys.Floats[row])
		}
	}, func(x, y pairMoments) pairMoments {
		x.merge(&y)
		return x
	})
}

func (s *exactSum) SetFrames(frames []vector.Span, args []*vector.Vector) bool {
	values := args[0]
	s.totals = vector.Resize(s.totals, len(values.Ints)+1)
	totals := s.totals
	var total, magnitudes int64
	for i, x := range values.Ints {
		totals[i], total, magnitudes = total, total+x, magnitudes|(x^x>>63)
	}
	if values.IsWide() || bits.Len64(uint64(magnitudes))+bits.Len(uint(len(values.Ints))) > 63 {
		return false
	}
	totals[len(values.Ints)] = total
	s.states, s.carries = vector.Resize(s.states, len(frames)), s.carries[:0]
	for f, frame := range frames {
		s.states[f] = exactSumState{totals[frame.End] - totals[frame.Start], int64(frame.Len())}
	}
	return true
}

func (s *doubleSum) SetFrames(frames []vector.Span, args []*vector.Vector) bool {
	values := args[0]
	s.singles = vector.Resize(s.singles, len(values.Floats))
	for i, x := range values.Floats {
		if math.Abs(x) > doubleSumLimit*doubleSumShrink {
			return false
		}
		s.singles[i] = doubleSumState{total: precise{high: x}, count: 1}
	}
	s.slide(frames, func(x, y doubleSumState) doubleSumState {
		sum := preciseSum(x.total.high, y.total.high)
		return doubleSumState{total: precise{sum.high, x.total.low + (sum.low + y.total.low)}, count: x.count + y.count}
	})
	return true
}

func (e *wordExtreme) SetFrames(frames []vector.Span, args []*vector.Vector) bool {
	values := args[0]
	if values.IsWide() {
		return false
	}
	e.Clear()
	keys := e.keysOf(values)
	e.singles = vector.Resize(e.singles, len(keys))
	for i, key := range keys {
		e.singles[i] = wordExtremeState{uint64(key) ^ e.flip, true}
	}
	e.slide(frames, func(x, y wordExtremeState) wordExtremeState {
		return wordExtremeState{max(x.best, y.best), x.seen || y.seen}
	})
	return true
}
