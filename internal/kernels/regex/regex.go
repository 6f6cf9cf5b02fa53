// Package regex matches regular expressions with the syntax and the results of
// Go's regexp, but faster and without allocating.
//
// A search skips to the bytes that can start a match, and there runs a
// backtracker that takes a run of one character class in a single step.
// Where that keeps failing, an automaton tells in one pass whether there is a match at all,
// and in a batch of texts also from where to look for it. For a pattern that ends with $, it reads from the end.
// Backtracking can take exponential time, so each search has a budget in
// proportion to its text, and one that spends it is handed to regexp.
package regex

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// Regex is a compiled pattern. It keeps buffers, so each worker needs its own.
type Regex struct {
	groups    int
	fast      *backtracker // nil if the pattern does not suit one
	automaton func() *automaton
	// For a pattern that ends with $: one tells whether a text matches, and the other how far back a match can start.
	backward, furthest *automaton

	meter        *interrupt.Meter
	instructions int // each of which regexp may run for each character

	// Few patterns ever need these.
	plain   func() *regexp.Regexp
	resumed func() *regexp.Regexp // skips a byte of context, then has the pattern as group 1
}

// Compile reads a pattern in RE2's syntax.
func Compile(pattern string) (*Regex, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, explain(pattern, err)
	}
	resumed := `\A(?s:..*?)(` + pattern + `)`
	if _, err = syntax.Parse(resumed, syntax.Perl); err != nil { // an open \Q has taken the parenthesis; printing the tree is right too, but takes milliseconds
		resumed = `\A(?s:..*?)(` + tree.String() + `)`
		_, err = syntax.Parse(resumed, syntax.Perl)
	}
	if err != nil {
		return nil, explain(pattern, err)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, explain(pattern, err)
	}
	automaton := sync.OnceValue(func() *automaton { return newAutomaton(program) })
	r := &Regex{
		groups: tree.MaxCap(), fast: newBacktracker(tree, program, automaton), automaton: automaton,
		plain: compileLazily(pattern), resumed: compileLazily(resumed), instructions: len(program.Inst),
	}
	if reverse := reverseProgram(tree, program); reverse != nil {
		r.backward, r.furthest = newAutomaton(reverse), newAutomaton(reverse)
		r.furthest.passesMatches = true
	}
	return r, nil
}

func compileLazily(parsed string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(parsed) })
}

// CompileWhole reads a pattern that only a whole text may match.
func CompileWhole(pattern string) (*Regex, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, explain(pattern, err)
	}
	if r, err := Compile(`\A(?:` + pattern + `)\z`); err == nil {
		return r, nil
	}
	return Compile(`\A(?:` + tree.String() + `)\z`) // an open \Q has taken the parenthesis
}

// SetMeter has searches count their steps, so that a long one can be interrupted.
func (r *Regex) SetMeter(meter *interrupt.Meter) {
	if r.meter = meter; r.fast != nil {
		r.fast.meter = meter
	}
}

// Groups returns the number of capturing groups.
func (r *Regex) Groups() int { return r.groups }

// Match reports whether the text holds a match.
func (r *Regex) Match(text []byte) bool {
	var result result
	if r.backward != nil {
		result, _ = r.backward.searchBack(text, r.meter)
	} else if result = r.fast.search(text, 0, false); result == undecided {
		result = r.automaton().search(text, 0, r.meter)
	}
	return result == matched || result == undecided && r.fallBack(r.plain(), text) != nil
}

// Find returns, in dst's memory, the start and end of the leftmost match that
// starts at or after from, and then of each group (-1 if it took no part).
// The result is empty if there is no match. ^ and \b see the whole text, and
// from must not lie inside a character.
func (r *Regex) Find(dst []int, text []byte, from int) []int {
	dst = dst[:0]
	if from > len(text) {
		return dst
	}
	r.meter.Spend(1 + (len(text)-from)/16) // each of many searches may look through all the rest for a literal
	switch result := r.fast.search(text, from, true); {
	case result == matched:
		return append(dst, r.fast.offsets...)
	case result == unmatched, r.automaton().search(text, from, r.meter) == unmatched:
		return dst
	case from == 0:
		return append(dst, r.fallBack(r.plain(), text)...)
	}
	match := r.fallBack(r.resumed(), text[from-1:])
	for _, offset := range match[min(2, len(match)):] {
		if offset >= 0 {
			offset += from - 1
		}
		dst = append(dst, offset)
	}
	return dst
}

// fallBack has regexp find a match. A search that may be long gets its text through a reader, which can interrupt it.
func (r *Regex) fallBack(pattern *regexp.Regexp, text []byte) []int {
	const manySteps = 1 << 22
	if steps := len(text) * r.instructions; steps < manySteps {
		r.meter.Spend(steps)
		return pattern.FindSubmatchIndex(text)
	}
	return pattern.FindReaderSubmatchIndex(meteredReader{bytes.NewReader(text), r})
}

type meteredReader struct {
	text *bytes.Reader
	of   *Regex
}

func (m meteredReader) ReadRune() (rune, int, error) {
	m.of.meter.Spend(m.of.instructions)
	return m.text.ReadRune()
}

func explain(pattern string, err error) error {
	e, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	reason := string(e.Code)
	switch {
	case slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(start string) bool { return strings.HasPrefix(e.Expr, start) }):
		reason = "lookahead and lookbehind are not supported"
	case e.Code == syntax.ErrInvalidEscape && len(e.Expr) == 2 && e.Expr[1]-'1' < 9:
		reason = "backreferences are not supported"
	case e.Code == syntax.ErrMissingRepeatArgument:
		reason = fmt.Sprintf("%s has nothing to repeat; put a backslash before it to match it as it is", quote(e.Expr))
	case e.Code == syntax.ErrInvalidRepeatSize:
		reason = fmt.Sprintf("the counts of %s must be in order and at most 1000", quote(e.Expr))
	case e.Expr != pattern && strings.Contains(pattern, e.Expr):
		reason += " at " + quote(e.Expr)
	}
	return fmt.Errorf("cannot read the regular expression %s: %s", quote(pattern), reason)
}

// quote shows text as it was typed, unless a terminal would obey or hide some of it.
func quote(text string) string {
	const longest = 200
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(text)
	}
	return "'" + text + "'"
}
