package regex

import (
	"bytes"
	"regexp/syntax"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
)

type result uint8

const (
	unmatched result = iota
	matched
	undecided // the budget is spent, or there is no backtracker
)

// A search may take about as long as regexp would, and a bounded amount of memory.
const (
	stepsPerByte = 24
	baseSteps    = 256
	maxRetries   = 1 << 16
)

type backtracker struct {
	start     *node
	leading   *node // the first node that is not a capture
	anchored  bool  // a match can only start at the start of the text
	required  required
	automaton func() *automaton
	meter     *interrupt.Meter

	offsets []int // of the match and its groups
	retries []retry
	budget  int
	// failures counts the ways that have led nowhere.
	failures int

	rest, inVain int // searches that go without the automaton, now and after its next useless answer
}

// retry is what to do at a node when the way taken from it fails: take a
// choice's other way at, end a run between from and at, or put a capture back to at.
type retry struct {
	node     *node
	at, from int
}

// patience is how many places may fail to start a match before the automaton is asked whether any will.
const patience = 2

// search sets the offsets of a match only if they are wanted.
func (b *backtracker) search(text []byte, from int, wantOffsets bool) result {
	switch {
	case b == nil:
		return undecided
	case b.anchored && from > 0:
		return unmatched
	case (from == 0 || len(b.required) == 1) && b.required.rulesOut(text[from:]): // of several, one may be far off each time
		return unmatched
	}
	b.budget = baseSteps + stepsPerByte*(len(text)-from)
	if b.anchored {
		return b.attempt(text, 0)
	}
	for at, failures := b.nextStart(text, from), 0; at >= 0; at, failures = b.nextStart(text, at), failures+1 {
		// A literal is found faster than the automaton runs.
		if failures == patience && b.leading.op != opLiteral {
			if outcome := b.foresee(text, at, wantOffsets); outcome != undecided {
				return outcome
			}
		}
		if outcome := b.attempt(text, at); outcome != unmatched {
			return outcome
		}
		if b.leading.op == opRun || b.leading.op == opLazyRun {
			// A later start within the run could only end it at places that have failed.
			at = b.leading.class.run(text, at)
		}
		if at == len(text) {
			break
		}
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return unmatched
}

// foresee returns the automaton's answer if that ends the search. The longer it has
// only confirmed matches whose offsets must still be found, the less often it is asked.
func (b *backtracker) foresee(text []byte, at int, wantOffsets bool) result {
	const longestRest = 64
	if b.rest > 0 {
		b.rest--
		return undecided
	}
	outcome := b.automaton().search(text, at, b.meter)
	if outcome == matched && wantOffsets {
		b.rest, b.inVain = b.inVain, min(2*b.inVain+1, longestRest)
		return undecided
	}
	b.inVain = 0
	return outcome
}

// nextStart returns the first place from at on where a match could start, or -1.
func (b *backtracker) nextStart(text []byte, at int) int {
	if b.leading.op == opLiteral {
		if skipped := simd.Index(text[at:], b.leading.literal); skipped >= 0 {
			return at + skipped
		}
		return -1
	}
	first := b.start.first
	for ; uint(at) < uint(len(text)); at++ {
		if first[text[at]] {
			return at
		}
	}
	if first[endOfText] {
		return at
	}
	return -1
}

// attempt looks for the preferred match that starts at a place.
func (b *backtracker) attempt(text []byte, at int) result {
	for i := range b.offsets {
		b.offsets[i] = -1
	}
	b.offsets[0], b.retries = at, b.retries[:0]
	for n := b.start; n != nil; n, at = b.backUp(text) {
		end, ok := b.advance(n, text, at)
		if ok {
			b.offsets[1] = end
			return matched
		}
		b.failures++
		b.meter.Spend(1 + end - at)
		// Going on from a place costs at most the pattern's length for each byte passed.
		if b.budget -= 1 + end - at; b.budget < 0 || len(b.retries) >= maxRetries {
			return undecided
		}
	}
	return unmatched
}

// advance follows the preferred way from n, noting the others, until it matches or fails.
func (b *backtracker) advance(n *node, text []byte, at int) (end int, ok bool) {
	for {
		switch n.op {
		case opMatch:
			return at, true
		case opLiteral:
			if len(text)-at < len(n.literal) || text[at] != n.literal[0] ||
				len(n.literal) > 1 && !bytes.Equal(text[at:at+len(n.literal)], n.literal) {
				return at, false
			}
			at += len(n.literal)
		case opCharacter:
			size := n.class.one(text, at)
			if size == 0 {
				return at, false
			}
			at += size
		case opRun:
			from := at
			if at = n.class.run(text, at); at == from && n.nonEmpty {
				return at, false
			}
			if n.givesBack && at > from {
				b.retries = append(b.retries, retry{n, at, from})
			}
		case opLazyRun:
			if at, ok = n.lengthen(text, at); !ok {
				return at, false
			}
			if size := n.class.one(text, at); size > 0 {
				b.retries = append(b.retries, retry{node: n, at: at + size})
			}
		case opChoice:
			if !n.next.first.admits(text, at) {
				n = n.other
				continue
			}
			if n.other.first.admits(text, at) {
				if b.retries = append(b.retries, retry{node: n, at: at}); len(b.retries) >= maxRetries {
					return at, false
				}
			}
		case opCapture:
			if len(b.retries) > 0 {
				b.retries = append(b.retries, retry{node: n, at: b.offsets[n.offset]})
			}
			b.offsets[n.offset] = at
		case opAssert:
			if n.assertions&^surroundings(text, at) != 0 {
				return at, false
			}
		default:
			return at, false
		}
		n = n.next
	}
}

// backUp returns the latest way that has not been tried, or nil.
func (b *backtracker) backUp(text []byte) (*node, int) {
	for last := len(b.retries) - 1; last >= 0; last-- {
		r := &b.retries[last]
		switch r.node.op {
		case opCapture:
			b.offsets[r.node.offset] = r.at
		case opChoice, opLazyRun:
			b.retries = b.retries[:last]
			return r.node.other, r.at
		default:
			if r.shorten(text) {
				b.retries = b.retries[:last+1]
				return r.node.next, r.at
			}
		}
	}
	return nil, 0
}

// lengthen takes characters of a lazy run until what follows could match, and reports whether it can.
func (n *node) lengthen(text []byte, at int) (end int, ok bool) {
	following, class := n.next.first, n.class
	for !following.admits(text, at) {
		size := 1
		if at == len(text) || !class.starts[text[at]] {
			return at, false
		} else if text[at] >= utf8.RuneSelf {
			if size = class.one(text, at); size == 0 {
				return at, false
			}
		}
		at += size
	}
	return at, true
}

// shorten gives back characters of a run until what follows could match, and reports whether it can.
func (r *retry) shorten(text []byte) bool {
	following := r.node.next.first
	for at := r.at; at > r.from; {
		if at--; text[at] >= utf8.RuneSelf {
			_, size := utf8.DecodeLastRune(text[r.from : at+1])
			at -= size - 1
		}
		if following[text[at]] {
			r.at = at
			return at > r.from || !r.node.nonEmpty
		}
	}
	return false
}

// surroundings returns the assertions that hold at a place. They concern only ASCII, so bytes will do.
func surroundings(text []byte, at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(text[at-1])
	}
	if at < len(text) {
		after = rune(text[at])
	}
	return syntax.EmptyOpContext(before, after)
}
