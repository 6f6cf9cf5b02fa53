package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// An automaton tells whether a text holds a match, in one step for each character. It is
// deterministic, and built as texts need it: a state stands for a set of the program's instructions.
type automaton struct {
	program       *syntax.Prog
	passesMatches bool // it goes on as far as any match could, and then fails
	// The program cannot tell the characters of one kind apart. Kinds count from 1, and the end of the text is the last.
	kindStarts []rune
	byteKinds  [256]uint8 // 0 beyond ASCII, whose steps stay unknown
	// A state is named by the offset of its row in steps, which has the next state for each kind.
	steps   []int32
	states  []state
	numbers map[string]int32
	after   [len(contexts)]int32 // the states to start from within a text
	ofText  int32                // the state at the start of a text
	idleEnd int32                // in the states before this, no match has begun
	effort  int                  // the cells of all rows and states
}

type state struct {
	before       rune // stands for the previous character, as assertions see it
	instructions []uint32
}

// Steps that lead to no state. Every step after one of them is unknown.
const (
	unknownStep = iota
	matchStep
	failStep
	tooLargeStep
)

// maxEffort bounds the memory of an automaton, whose states can be exponentially many.
const maxEffort = 1 << 18

func newAutomaton(program *syntax.Prog) *automaton {
	starts := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}
	for _, inst := range program.Inst {
		if len(inst.Rune) == 1 {
			r := inst.Rune[0]
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				starts = append(starts, other, other+1)
			}
			starts = append(starts, r, r+1)
		}
		for i := 0; i+1 < len(inst.Rune); i += 2 {
			starts = append(starts, inst.Rune[i], inst.Rune[i+1]+1)
		}
	}
	slices.Sort(starts)
	a := &automaton{program: program, kindStarts: slices.Clone(slices.Compact(starts)), numbers: map[string]int32{}}
	for b := range utf8.RuneSelf {
		a.byteKinds[b] = uint8(a.kindOf(rune(b)))
	}
	a.steps, a.states = make([]int32, 2*a.width()), make([]state, 2) // for the steps that lead to no state
	a.ofText = a.state(-1, nil)
	for i, before := range contexts {
		a.after[i] = a.state(before, nil)
	}
	a.idleEnd = int32(len(a.steps))
	return a
}

// width is the number of steps in a row.
func (a *automaton) width() int { return len(a.kindStarts) + 2 }

func (a *automaton) kindOf(r rune) int {
	after, _ := slices.BinarySearch(a.kindStarts, r+1)
	return after
}

// search looks for a match that starts at or after from.
func (a *automaton) search(text []byte, from int, meter *interrupt.Meter) result {
	current := a.ofText
	if from > 0 {
		current = a.after[context(rune(text[from-1]))]
	}
	outcome, _ := a.resume(current, text, from, from, meter)
	return outcome
}

// resume goes on from a state at a place. idle is the latest place at which no match had begun.
func (a *automaton) resume(current int32, text []byte, at, idle int, meter *interrupt.Meter) (_ result, newIdle int) {
	const longestSkim = 1 << 16
	for current > tooLargeStep {
		from := at
		current, at, idle = a.skim(current, text[:min(at+longestSkim, len(text))], at, idle)
		meter.Spend(1 + at - from)
		kind := a.width() - 1
		if at < len(text) && text[at] < utf8.RuneSelf {
			kind, at = int(a.byteKinds[text[at]]), at+1
		} else if at < len(text) {
			r, size := utf8.DecodeRune(text[at:])
			kind, at = a.kindOf(r), at+size
		}
		current = a.step(current, kind)
	}
	return outcomeOf(current), idle
}

func (a *automaton) step(current int32, kind int) int32 {
	if next := a.steps[int(current)+kind]; next != unknownStep {
		return next
	}
	next := a.learn(current, kind)
	a.steps[int(current)+kind] = next
	return next
}

func outcomeOf(last int32) result {
	switch last {
	case matchStep:
		return matched
	case failStep:
		return unmatched
	}
	return undecided
}

// skim takes the steps on ASCII that lead to known states.
func (a *automaton) skim(current int32, text []byte, at, idle int) (_ int32, end, newIdle int) {
	steps, row, idleEnd := a.steps, int(current), int(a.idleEnd)
	for ; uint(at) < uint(len(text)); at++ {
		idle += (at - idle) & ((row - idleEnd) >> 63)
		next := int(steps[row+int(a.byteKinds[text[at]])])
		if next <= tooLargeStep {
			break
		}
		row = next
	}
	return int32(row), at, idle
}

// learn works out the step from a state on a kind of character.
func (a *automaton) learn(current int32, kind int) int32 {
	if a.effort > maxEffort {
		return tooLargeStep
	}
	from, r := a.states[int(current)/a.width()], rune(-1)
	if kind <= len(a.kindStarts) {
		r = a.kindStarts[kind-1]
	}
	holding, seen := syntax.EmptyOpContext(from.before, r), make([]bool, len(a.program.Inst))
	var next []uint32
	for todo := append([]uint32{uint32(a.program.Start)}, from.instructions...); len(todo) > 0; {
		pc := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			if !a.passesMatches {
				return matchStep
			}
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holding == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				next = append(next, inst.Out)
			}
		}
	}
	if r < 0 || len(next) == 0 && isAnchored(a.program) {
		return failStep
	}
	slices.Sort(next)
	return a.state(contexts[context(r)], slices.Compact(next))
}

// contexts has a character of each sort that assertions tell apart.
var contexts = [...]rune{' ', 'a', '\n'}

// context returns the place in contexts of a character's sort.
func context(r rune) int {
	switch {
	case syntax.IsWordChar(r):
		return 1
	case r == '\n':
		return 2
	}
	return 0
}

// state returns the name of a state, which it adds if it is new.
func (a *automaton) state(before rune, instructions []uint32) int32 {
	key := []byte{byte(before)}
	for _, pc := range instructions {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	name, ok := a.numbers[string(key)]
	if !ok {
		name = int32(len(a.steps))
		a.numbers[string(key)], a.states = name, append(a.states, state{before, instructions})
		a.steps = append(a.steps, make([]int32, a.width())...)
		a.effort += len(a.kindStarts) + len(instructions)
	}
	return name
}
