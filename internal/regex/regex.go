// Package regex matches regular expressions with the syntax and meaning of
// Go's regexp.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
)

// Regex is a compiled pattern. It keeps buffers, so each worker needs its own.
type Regex struct {
	whole   *regexp.Regexp
	resumed *regexp.Regexp
}

// Compile reads a pattern in RE2's syntax.
func Compile(pattern string) (*Regex, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, explain(pattern, err)
	}
	resumed, err := regexp.Compile(`\A(?s:..*?)(` + tree.String() + `)`)
	if err != nil {
		return nil, explain(pattern, err)
	}
	return &Regex{regexp.MustCompile(pattern), resumed}, nil
}

func explain(pattern string, err error) error {
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		err = errors.New(string(e.Code))
	}
	return fmt.Errorf("%q is not a regular expression: %w", pattern, err)
}

// Groups returns the number of capturing groups.
func (r *Regex) Groups() int { return r.whole.NumSubexp() }

// Match reports whether the text holds a match.
func (r *Regex) Match(text []byte) bool { return r.whole.Match(text) }

// Find returns, in dst's memory, the start and end of the leftmost match that
// starts at or after from, and then of each group (-1 if it took no part).
// The result is empty if there is no match.
func (r *Regex) Find(dst []int, text []byte, from int) []int {
	dst = dst[:0]
	if from == 0 {
		return append(dst, r.whole.FindSubmatchIndex(text)...)
	}
	if from > len(text) {
		return dst
	}
	for i, offset := range r.resumed.FindSubmatchIndex(text[from-1:]) {
		if offset >= 0 {
			offset += from - 1
		}
		if i >= 2 {
			dst = append(dst, offset)
		}
	}
	return dst
}

// MatchWhole reports whether the whole text is a match.
func (r *Regex) MatchWhole(text []byte) bool {
	longest := *r.whole
	longest.Longest()
	match := longest.FindIndex(text)
	return match != nil && match[0] == 0 && match[1] == len(text)
}
