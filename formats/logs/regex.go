package logs

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/regex"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// OpenRegex returns a column for each named group of the pattern, which is the call's one argument.
func OpenRegex(ctx context.Context, call format.Call) (format.Dataset, error) {
	pattern := call.Args[0]
	if _, err := regex.Compile(pattern); err != nil {
		return nil, fmt.Errorf("read_regex: %w", err)
	}
	named, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("read_regex: %w", err)
	}
	var names []string
	var groups []int
	for group, name := range named.SubexpNames() {
		if slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) }) {
			return nil, fmt.Errorf("read_regex: two groups are named %s", name)
		}
		if name != "" {
			names, groups = append(names, name), append(groups, group)
		}
	}
	if names == nil {
		return nil, errors.New(`read_regex: the pattern needs a named group for each column, as in '(?<level>\w+): (?<message>.*)'`)
	}
	l := regexLayout{Pattern: pattern, Groups: groups, Message: -1}
	if multiline, _ := call.Options.Bool("multiline"); multiline {
		isMessage := func(name string) bool { return strings.EqualFold(name, "message") || strings.EqualFold(name, "msg") }
		if l.Message = slices.IndexFunc(names, isMessage); l.Message < 0 {
			l.Message = len(names) - 1
		}
	}
	spec, err := openSpec(ctx, call, format.NewRules(call.Options), l)
	if err != nil {
		return nil, err
	}
	return newDataset(ctx, spec, names)
}

type regexLayout struct {
	Pattern string
	Groups  []int // of the pattern, for each column
	Message int   // the column that takes the lines that do not match, or -1
}

func (l regexLayout) width() int { return len(l.Groups) }

func (l regexLayout) newSyntax() syntax {
	compiled, _ := regex.Compile(l.Pattern) // OpenRegex has checked it
	s := &regexSyntax{regex: compiled, groups: l.Groups}
	if l.Message >= 0 {
		return multilineRegexSyntax{s, l.Message}
	}
	return s
}

type multilineRegexSyntax struct {
	*regexSyntax
	column int
}

func (s multilineRegexSyntax) messageColumn() int    { return s.column }
func (multilineRegexSyntax) mayContinue([]byte) bool { return true }

type regexSyntax struct {
	regex  *regex.Regex
	groups []int
	found  []int
}

func (s *regexSyntax) describe() string { return "the pattern" }

func (s *regexSyntax) setMeter(meter *interrupt.Meter) { s.regex.SetMeter(meter) }

func (s *regexSyntax) match(spans []vector.Span, data []byte, line vector.Span) bool {
	if s.found = s.regex.Find(s.found, data[line.Start:line.End], 0); len(s.found) == 0 {
		return false
	}
	for i, group := range s.groups {
		spans[i] = absent
		if start, end := s.found[2*group], s.found[2*group+1]; start >= 0 {
			spans[i] = vector.Span{Start: line.Start + uint32(start), End: line.Start + uint32(end)}
		}
	}
	return true
}
