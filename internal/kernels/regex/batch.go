package regex

import "github.com/mrql/mrql/vector"

// NoMatch is what Starts gives for a text without a match.
const NoMatch = -1

// notKnown is what searchAll gives if the automaton has grown too large.
const notKnown = -2

// MatchAll sets dst[i] to 1 if text i holds a match, and otherwise to 0.
func (r *Regex) MatchAll(dst []int64, texts *vector.Vector) {
	screened := r.backward == nil && r.screen(dst, texts)
	for i := range texts.Spans {
		if screened && dst[i] != notKnown {
			dst[i] = vector.Bit(dst[i] != NoMatch)
		} else {
			dst[i] = vector.Bit(r.Match(texts.Text(i)))
		}
	}
}

// Starts sets dst[i] to a place in text i before which no match starts, or to NoMatch if it is seen to hold none.
func (r *Regex) Starts(dst []int64, texts *vector.Vector) {
	if r.furthest != nil {
		for i := range dst {
			outcome, at := r.furthest.searchBack(texts.Text(i), r.meter)
			dst[i] = int64(at) * vector.Bit(outcome != undecided)
		}
		return
	}
	screened := r.screen(dst, texts)
	for i, start := range dst {
		if !screened || start == notKnown {
			dst[i] = 0
		}
	}
}

// screen runs the automaton over the texts if backtracking often fails on the first few, and reports whether it has.
func (r *Regex) screen(dst []int64, texts *vector.Vector) bool {
	const sample, failuresEach = 16, 2
	if len(texts.Spans) < 4*sample {
		return false
	}
	if b := r.fast; b != nil {
		b.failures = 0
		for i := range sample {
			b.search(texts.Text(i), 0, false)
		}
		// A literal is found faster than the automaton runs.
		if b.failures < sample*failuresEach || b.leading.op == opLiteral && b.failures < 2*sample*failuresEach {
			return false
		}
	}
	r.automaton().searchAll(dst, texts)
	return true
}

// A lane is a search of one text that is under way.
type lane struct {
	row     int
	at, end uint32 // in the vector's data
	idle    uint32 // the latest place at which no match had begun
	state   int32
	stopped bool // the next stride leads to no state
}

// stride is how many bytes the lanes take between checks.
const stride = 8

// searchAll is Starts, and exact about NoMatch. Each step waits for the one before, so four texts are searched at once.
func (a *automaton) searchAll(dst []int64, texts *vector.Vector) {
	lanes, next := [4]lane{{row: -1}, {row: -1}, {row: -1}, {row: -1}}, 0
	for {
		for i := range lanes {
			for l := &lanes[i]; l.stopped || l.end-l.at < stride; next++ {
				if next == len(texts.Spans) {
					for i := range lanes {
						a.finish(&lanes[i], dst, texts)
					}
					return
				}
				a.finish(l, dst, texts)
				span := texts.Spans[next]
				*l = lane{row: next, at: span.Start, end: span.End, idle: span.Start, state: a.ofText}
			}
		}
		a.advance(&lanes, texts.Data)
	}
}

// advance takes a stride in each lane.
func (a *automaton) advance(lanes *[4]lane, data []byte) {
	var text [len(lanes)][stride]byte
	for i := range lanes {
		text[i] = [stride]byte(data[lanes[i].at:])
	}
	steps, kinds := a.steps, &a.byteKinds
	s0, s1, s2, s3 := uint32(lanes[0].state), uint32(lanes[1].state), uint32(lanes[2].state), uint32(lanes[3].state)
	for at := range stride {
		s0 = uint32(steps[s0+uint32(kinds[text[0][at]])])
		s1 = uint32(steps[s1+uint32(kinds[text[1][at]])])
		s2 = uint32(steps[s2+uint32(kinds[text[2][at]])])
		s3 = uint32(steps[s3+uint32(kinds[text[3][at]])])
	}
	for i, state := range [...]uint32{s0, s1, s2, s3} {
		l := &lanes[i]
		if l.stopped = state <= tooLargeStep; !l.stopped {
			l.state, l.at = int32(state), l.at+stride
			l.idle += (l.at - l.idle) & uint32((l.state-a.idleEnd)>>31)
		}
	}
}

// finish ends a lane's search alone.
func (a *automaton) finish(l *lane, dst []int64, texts *vector.Vector) {
	if l.row < 0 {
		return
	}
	outcome, idle := a.resume(l.state, texts.Data[:l.end], int(l.at), int(l.idle), nil)
	dst[l.row] = [...]int64{unmatched: NoMatch, matched: int64(idle) - int64(texts.Spans[l.row].Start), undecided: notKnown}[outcome]
}
