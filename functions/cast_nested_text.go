package functions

import (
	"bytes"
	"slices"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// castTextToNested reads JSON, or DuckDB's [a, b], {'a': 1}, (1, 2) and {k=v}. It splits off one level as text, and
// casts that.
func castTextToNested(to vector.Type, options CastOptions) Kernel {
	s := &textSplitter{targets: to.Fields()}
	text := vector.Varchar.Type()
	split, splitRow := vector.ListType(text), s.splitList
	switch to.Kind {
	case vector.Map:
		s.targets = to.Element().Fields()
		split, splitRow = vector.MapType(text, text), s.splitMap
	case vector.Struct:
		fields := to.Fields()
		for i := range fields {
			fields[i].Type = text
		}
		split, splitRow = vector.StructType(fields...), s.splitStruct
	}
	var texts vector.Vector
	cast, splitAll := newColumnCast(split, to, options), castEachRow(splitRow, to.String(), options.Try)
	if cast == nil {
		return nil
	}
	kernel := func(args []*vector.Vector, out *vector.Vector) error {
		texts.Reset(split, out.Len())
		texts.InheritLimits(out)
		s.meter = out.Meter()
		for i, commas := 0, 0; i < out.Len() && len(args[0].Data) > maxElements(out); i++ {
			if commas += bytes.Count(args[0].Text(i), []byte{','}); hasTooMany(out, commas) {
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			}
		}
		if err := splitAll(args, &texts); err != nil {
			return err
		}
		result, err := cast(&texts, out)
		if err == nil {
			out.Share(result)
		}
		return err
	}
	if to.Kind == vector.Map && s.targets[0].Type == text { // otherwise the cast of the keys checks them
		return withValidKeys(kernel, options.Try)
	}
	return kernel
}

// textSplitter splits the text of a nested value into the texts of its children.
type textSplitter struct {
	targets []vector.Column // the element, the fields, or the key and value
	meter   *interrupt.Meter
	items   [][]byte
	scratch []byte
	entry   vector.Vector
}

func (s *textSplitter) splitList(in, out *vector.Vector, i int) bool {
	if !s.split(in.Text(i), "[]") {
		return false
	}
	s.entry.Reset(out.Type.Element(), len(s.items))
	for k, item := range s.items {
		s.set(&s.entry, k, item, 0)
	}
	s.appendEntry(out, i)
	return true
}

func (s *textSplitter) splitMap(in, out *vector.Vector, i int) bool {
	if !s.split(in.Text(i), "{}") {
		return false
	}
	s.entry.Reset(out.Type.Element(), len(s.items))
	for k, item := range s.items {
		key, value, ok := cutItem(item, '=')
		if quoted, rest, isJSON := cutItem(item, ':'); isJSON && isQuoted(quoted) {
			key, value = quoted, rest
		} else if !ok {
			return false
		}
		s.set(s.entry.Children[0], k, key, 0)
		s.set(s.entry.Children[1], k, value, 1)
	}
	s.appendEntry(out, i)
	return true
}

func (s *textSplitter) appendEntry(out *vector.Vector, i int) {
	start := out.Elements().Len()
	out.Elements().Append(&s.entry, nil)
	out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(out.Elements().Len())}
}

func (s *textSplitter) splitStruct(in, out *vector.Vector, i int) bool {
	named := s.split(in.Text(i), "{}")
	if !named && !s.split(in.Text(i), "()") {
		return false
	}
	for _, field := range out.Children {
		field.SetNull(i)
	}
	for at, item := range s.items {
		if named {
			key, value, ok := cutItem(item, ':')
			if !ok {
				return false
			}
			// The fields of row(...) print with empty names.
			if item, key = value, s.unquote(key); len(key) > 0 && (at >= len(s.targets) || s.targets[at].Name != string(key)) {
				at = fieldNamed(s.targets, string(key))
			}
		}
		if at < 0 || at >= len(s.targets) {
			return false
		}
		out.Children[at].Nulls[i] = false
		s.set(out.Children[at], i, item, at)
	}
	return true
}

// set makes row i the text of an item that will be cast to a target.
func (s *textSplitter) set(texts *vector.Vector, i int, item []byte, target int) {
	switch s.meter.Spend(1); {
	case bytes.EqualFold(item, []byte("null")):
		texts.SetNull(i)
	case s.targets[target].Type == vector.JSONType() && len(item) > 0 && item[0] != '\'':
		texts.SetText(i, item)
	default:
		texts.SetText(i, s.unquote(item))
	}
}

// split sets items to what lies between the commas in a pair of brackets, and reports whether the text is such a pair.
func (s *textSplitter) split(text []byte, brackets string) bool {
	text, s.items = bytes.TrimSpace(text), s.items[:0]
	if len(text) < 2 || text[0] != brackets[0] || text[len(text)-1] != brackets[1] {
		return false
	}
	rest := bytes.TrimSpace(text[1 : len(text)-1])
	for more := len(rest) > 0; more; {
		end := itemEnd(rest, ',')
		if end < 0 {
			return false
		}
		s.meter.Spend(end + 1)
		s.items = append(vector.Reserve(s.items, 1), bytes.TrimSpace(rest[:end]))
		if more = end < len(rest); more {
			rest = rest[end+1:]
		}
	}
	return true
}

func cutItem(item []byte, separator byte) (before, after []byte, found bool) {
	end := itemEnd(item, separator)
	if end < 0 || end == len(item) {
		return nil, nil, false
	}
	return bytes.TrimSpace(item[:end]), bytes.TrimSpace(item[end+1:]), true
}

// itemEnd returns the place of the first separator outside quotes and brackets, or else the text's length. It returns
// -1 if those do not close. An apostrophe inside a word opens nothing.
func itemEnd(text []byte, separator byte) int {
	depth := 0
	for at := 0; at < len(text) && depth >= 0; at++ {
		switch text[at] {
		case separator:
			if depth == 0 {
				return at
			}
		case '[', '{', '(':
			depth++
		case ']', '}', ')':
			depth--
		case '"', '\'':
			if at == 0 || slices.Contains([]byte("[{(,:= \t\r\n"), text[at-1]) {
				if at = closingQuote(text, at); at >= len(text) {
					return -1
				}
			}
		}
	}
	if depth != 0 {
		return -1
	}
	return len(text)
}

func closingQuote(text []byte, open int) int {
	at := open + 1
	for ; at < len(text) && text[at] != text[open]; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}

func isQuoted(item []byte) bool {
	return len(item) > 1 && (item[0] == '"' || item[0] == '\'') && closingQuote(item, 0) == len(item)-1
}

// unquote reads a JSON string as JSON does. In other quotes, a backslash only protects the next character.
func (s *textSplitter) unquote(item []byte) []byte {
	switch {
	case !isQuoted(item):
		return item
	case bytes.IndexByte(item, '\\') < 0:
		return item[1 : len(item)-1]
	case item[0] == '"' && jsontext.Check(item) == nil:
		return jsontext.TextOf(item, &s.scratch)
	}
	s.scratch = s.scratch[:0]
	for at := 1; at < len(item)-1; at++ {
		if item[at] == '\\' {
			at++
		}
		s.scratch = append(s.scratch, item[at])
	}
	return s.scratch
}
