package functions

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/internal/kernels/regex"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// An extractor takes the groups of a regular expression's matches out of texts.
type extractor struct {
	patterns regexpArg
	starts   []int64
	match    []int
}

func newExtractor(args []Arg) (*extractor, error) {
	patterns, err := newRegexpArg(args, 3, "", regex.Compile)
	return &extractor{patterns: patterns}, err
}

// A groupChooser returns the first group that row i asks for, or an error if the pattern lacks any of them.
type groupChooser func(pattern *regex.Regex, args []*vector.Vector, i int) (int, error)

func (e *extractor) at(args []*vector.Vector, i int, out *vector.Vector, firstGroup groupChooser) (pattern *regex.Regex, first int, err error) {
	if pattern, err = e.patterns.at(args[1], i, out); err == nil {
		first, err = firstGroup(pattern, args, i)
	}
	return pattern, first, err
}

// extractAll makes each list of out hold its text's matches. The columns get one group each.
func (e *extractor) extractAll(args []*vector.Vector, out *vector.Vector, columns []*vector.Vector, firstGroup groupChooser) error {
	for _, column := range columns {
		column.Borrow(args[0].Data)
	}
	for i, span := range args[0].Spans {
		pattern, first, err := e.at(args, i, out, firstGroup)
		if err != nil {
			return err
		}
		start := len(columns[0].Spans)
		for text, from := args[0].Text(i), 0; from <= len(text); {
			if e.match = pattern.Find(e.match, text, from); len(e.match) == 0 {
				break
			}
			if hasTooMany(out, len(columns)*(len(columns[0].Spans)+1)) {
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			}
			for k, column := range columns {
				group, matched := groupSpan(span, e.match, first+k)
				if column.Spans = append(column.Spans, group); !matched {
					column.SetNull(len(column.Spans) - 1)
				}
			}
			if e.match[1] > from {
				from = e.match[1]
			} else {
				from += max(characterSize(text[from:]), 1)
			}
		}
		out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(len(columns[0].Spans))}
	}
	for _, column := range columns {
		if column.HasNulls() {
			column.Nulls = vector.Extend(column.Nulls, column.Len())
		}
	}
	return nil
}

func newRegexpExtract(args []Arg) (Kernel, error) {
	e, err := newExtractor(args)
	return func(args []*vector.Vector, out *vector.Vector) error {
		return e.extractFirst(args, out, []*vector.Vector{out}, groupAt)
	}, err
}

func newRegexpExtractAll(args []Arg) (Kernel, error) {
	e, err := newExtractor(args)
	return func(args []*vector.Vector, out *vector.Vector) error {
		return e.extractAll(args, out, out.Children, groupAt)
	}, err
}

// extractsGroups binds a call whose third argument names the groups, for the first match or for all.
func extractsGroups(all bool) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) < 3 || len(args) > 4 || args[2].Type != textList() {
			return Bound{}, ErrArguments
		}
		result, err := groupsType(args[2].Constant)
		if err != nil {
			return Bound{}, err
		}
		if all {
			result = vector.ListType(result)
		}
		groups := len(args[2].Constant.Children())
		firstGroup := func(pattern *regex.Regex, args []*vector.Vector, i int) (int, error) {
			if pattern.Groups() < groups {
				return 0, errorAt(i, "the regular expression %s has fewer groups than the %d names", showValue(args[1], i), groups)
			}
			return 1, nil
		}
		params := []vector.Type{vector.Varchar.Type(), vector.Varchar.Type(), textList(), vector.Varchar.Type()}[:len(args)]
		e, err := newExtractor(args)
		return Bound{Params: params, Result: result, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
			if !all {
				return e.extractFirst(args, out, out.Children, firstGroup)
			}
			matches := out.Elements()
			err := e.extractAll(args, out, matches.Children, firstGroup)
			matches.Structs = matches.Children[0].Len()
			return err
		}}, err
	}
}

func groupsType(names *vector.Value) (vector.Type, error) {
	if names == nil || len(names.Children()) == 0 || slices.ContainsFunc(names.Children(), func(name vector.Value) bool { return name.Text == "" }) {
		return vector.Type{}, errors.New("the names of the groups must be a constant list, such as ['key', 'value']")
	}
	return structOf(lists.Map(names.Children(), func(name vector.Value) vector.Column { return vector.Column{Name: name.Text, Type: name.Type} }))
}

// extractFirst sets the columns to one group each of the first match.
func (e *extractor) extractFirst(args []*vector.Vector, out *vector.Vector, columns []*vector.Vector, firstGroup groupChooser) error {
	for _, column := range columns {
		column.Borrow(args[0].Data)
	}
	e.starts = e.patterns.starts(e.starts, args[0], out)
	for i, span := range args[0].Spans {
		pattern, first, err := e.at(args, i, out, firstGroup)
		if err != nil {
			return err
		}
		if e.match = e.match[:0]; e.starts[i] != regex.NoMatch {
			e.match = pattern.Find(e.match, args[0].Text(i), int(e.starts[i]))
		}
		for k, column := range columns {
			column.Spans[i], _ = groupSpan(span, e.match, first+k)
		}
	}
	return nil
}

// groupAt returns the group that row i asks for.
func groupAt(pattern *regex.Regex, args []*vector.Vector, i int) (int, error) {
	if len(args) <= 2 {
		return 0, nil
	}
	group := args[2].Ints[i]
	if group < 0 || group > int64(pattern.Groups()) {
		return 0, errorAt(i, "the regular expression %s has no group %d", showValue(args[1], i), group)
	}
	return int(group), nil
}

// groupSpan returns the part of a text that a group matched, and whether it did.
func groupSpan(text vector.Span, match []int, group int) (vector.Span, bool) {
	if len(match) == 0 || match[2*group] < 0 {
		return vector.Span{}, false
	}
	return vector.Span{Start: text.Start + uint32(match[2*group]), End: text.Start + uint32(match[2*group+1])}, true
}
