// Package fixed reads text in columns: of given widths, or as a header shows
// them, which is how programs such as ps, df and kubectl print tables.
package fixed

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// settings is what the user has settled.
type settings struct {
	widths            []int // the last may be 0, for the rest of the line
	names             []string
	header, hasHeader bool
	skip              int
	unit              unit
	hasUnit           bool
	ignoreErrors      bool
}

func readSettings(options *format.Options) (s settings) {
	widths, given := options.Get("widths")
	for i, item := range widths.List {
		width := item.Value
		if width.Type.Kind != vector.BigInt || width.Null || width.Int < 0 || width.Int > 1<<20 || width.Int == 0 && i < len(widths.List)-1 {
			s.widths = nil
			break
		}
		s.widths = append(s.widths, int(width.Int))
	}
	if given && s.widths == nil {
		options.Reject("widths", "takes a list such as [8, 5, 0], in which only the last may be 0, for the rest of the line; not %s", widths)
	}
	s.names = options.Texts("names", "column_names")
	if s.header, s.hasHeader = options.Bool("header"); s.hasHeader && !s.header && !given {
		options.Reject("header", "can be false only beside widths, since the header shows where the columns are")
	}
	s.skip, _ = options.Count("skip")
	if name, given := options.Text("unit"); given {
		i := slices.Index(unitNames, strings.ToLower(name))
		if s.unit, s.hasUnit = unit(max(i, 0)), true; i < 0 {
			options.Reject("unit", "takes '%s', not %s", strings.Join(unitNames, "', '"), format.Literal(name))
		}
	}
	// Lines are cut after they have been decoded, when their bytes are no longer the file's.
	if name, given := options.Text("encoding"); given && s.unit == inBytes {
		if decoding, known := input.Encoding(name); known && decoding != nil {
			options.Reject("unit", "can be 'bytes' only for UTF-8; 'characters' counts the bytes of an encoding such as Latin-1, and 'display' those of one such as Shift JIS")
		}
	}
	s.ignoreErrors, _ = options.Bool("ignore_errors")
	return s
}

// sampledRows is how many show a file's layout.
const sampledRows = 1000

// Open returns files of text in columns as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	s, rules := readSettings(call.Options), format.NewRules(call.Options)
	call.ApplyEncoding()
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	spec := records.Spec{Rules: rules, IgnoreErrors: s.ignoreErrors, Notice: call.Notice, InferenceRunner: call.InferenceRunner}
	enough := func(head []byte) bool { return records.CountLines(head) >= int64(s.skip)+2 }
	sampler, p := records.Sampler{Suffices: enough}, parsers{IgnoreErrors: s.ignoreErrors}
	var columns format.ColumnSet
	for _, file := range call.Files {
		part, head, err := sampler.Sample(ctx, file, enough)
		if err != nil {
			return nil, err
		}
		l, names, err := s.layOut(&part, head)
		if err != nil {
			return nil, err
		}
		if len(s.names) > len(names) && names != nil {
			return nil, format.OptionErrorf("names", "the option names lists more than the %d columns of %s", len(names), format.Printable(file.Path))
		}
		rules.MayBeMinutes = rules.MayBeMinutes || slices.Contains(names, "PID") // the TIME of ps and top
		copy(names, s.names)
		l.Fields = columns.Match(format.DistinctNames(names))
		if err := file.Budget.Charge(200 + len(l.Header) + 40*len(names)); err != nil {
			return nil, err
		}
		spec.Parts, p.Layouts = append(spec.Parts, part), append(p.Layouts, l)
	}
	if len(columns.Columns) == 0 {
		call.Notice(format.Printable(call.Files[0].Path) + " is empty")
		columns.Match(format.DistinctNames(append(slices.Clone(s.names), make([]string, max(1-len(s.names), 0))...)))
	}
	if len(columns.Columns) > format.MaxColumns {
		return nil, call.Files[0].WrapError(format.ErrTooManyColumns)
	}
	columns.Columns[0].NameMayBeValue = p.Layouts[0].InDoubt && !slices.ContainsFunc(p.Layouts[1:], func(l layout) bool { return l.Header == p.Layouts[0].Header })
	spec.Columns, spec.Parsers = columns.Columns, p
	return records.New(ctx, spec)
}

// layOut finds a file's columns and their names, and where its rows start.
func (s *settings) layOut(part *records.Part, head records.Window) (l layout, names []string, err error) {
	type place struct{ offset, lines int64 }
	var lines [][]byte
	var ends []place
	end := place{head.Offset, 0}
	for rest := head.Data; len(rest) > 0 && len(lines) < sampledRows; {
		length, next := records.CutLine(rest)
		if end = (place{end.offset + int64(next), end.lines + 1}); end.lines <= int64(s.skip) {
			part.Start, part.Lines = end.offset, end.lines
		} else if len(bytes.TrimSpace(rest[:length])) > 0 {
			lines, ends = append(lines, rest[:length]), append(ends, end)
		}
		rest = rest[next:]
	}
	if end.lines < int64(s.skip) && end.lines > 0 {
		return l, nil, format.OptionErrorf("skip", "the option skip is %d, but %s has only %d lines", s.skip, format.Printable(part.Path), end.lines)
	}
	if len(lines) > 0 && !utf8.Valid(lines[0]) && !s.ignoreErrors {
		return l, nil, &format.DataError{File: part.Path, Line: ends[0].lines, Err: records.EncodingFault(lines[0], 0).Advised()}
	}
	above := 0 // the lines above the rows
	switch {
	case s.widths != nil:
		l, names, above = s.byWidths(lines)
	case len(lines) > 0:
		if l, names, above, err = s.byHeader(lines); err != nil {
			return l, nil, &format.DataError{File: part.Path, Line: ends[0].lines, Err: fmt.Errorf("%s %w", format.Quote(string(lines[0])), err)}
		}
	}
	if above > 0 {
		l.Header, part.Start, part.Lines = string(lines[0]), ends[above-1].offset, ends[above-1].lines
	}
	return l, names, nil
}

// isRule holds for a line of dashes, as some programs print under the header.
func isRule(line []byte) bool {
	return len(bytes.Trim(line, " -=─"+nbsp)) == 0 && (bytes.Contains(line, []byte("--")) || bytes.ContainsAny(line, "=─"))
}
