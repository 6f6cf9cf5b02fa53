package regex

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// reverseProgram returns a program that matches reversed texts, if the pattern is anchored only at their end. Otherwise it returns nil.
func reverseProgram(tree *syntax.Regexp, forward *syntax.Prog) *syntax.Prog {
	if !slices.ContainsFunc(forward.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&syntax.EmptyEndText != 0
	}) {
		return nil
	}
	program, err := syntax.Compile(reversed(tree).Simplify())
	if err != nil || !isAnchored(program) || isAnchored(forward) {
		return nil
	}
	return program
}

func isAnchored(program *syntax.Prog) bool { return program.StartCond()&syntax.EmptyBeginText != 0 }

func reversed(tree *syntax.Regexp) *syntax.Regexp {
	r := *tree
	r.Sub = nil
	for _, sub := range slices.Backward(tree.Sub) {
		r.Sub = append(r.Sub, reversed(sub))
	}
	switch r.Op {
	case syntax.OpLiteral:
		r.Rune = slices.Clone(r.Rune)
		slices.Reverse(r.Rune)
	case syntax.OpBeginText:
		r.Op = syntax.OpEndText
	case syntax.OpEndText:
		r.Op = syntax.OpBeginText
	case syntax.OpBeginLine:
		r.Op = syntax.OpEndLine
	case syntax.OpEndLine:
		r.Op = syntax.OpBeginLine
	}
	return &r
}

// searchBack runs the automaton of a reverse program from the end of a text. It also returns where it stopped.
func (a *automaton) searchBack(text []byte, meter *interrupt.Meter) (_ result, at int) {
	current := a.ofText
	for at = len(text); current > tooLargeStep; meter.Spend(1) {
		kind := a.width() - 1
		if at > 0 && text[at-1] < utf8.RuneSelf {
			kind, at = int(a.byteKinds[text[at-1]]), at-1
		} else if at > 0 {
			r, size := utf8.DecodeLastRune(text[:at])
			kind, at = a.kindOf(r), at-size
		}
		current = a.step(current, kind)
	}
	return outcomeOf(current), at
}
