// Package csv reads delimited text: CSV and TSV, as programs write them and as
// people save and type them.
package csv

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/vector"
)

// Open returns delimited files as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	s, rules := readSettings(call.Options), format.NewRules(call.Options)
	rules.Delimited = true
	call.ApplyEncoding()
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	s.declaredTypes = len(rules.Declared)
	spec := records.Spec{Rules: rules, Carries: true, IgnoreErrors: s.ignoreErrors, Notice: call.Notice, InferenceRunner: call.InferenceRunner}
	parts, layouts, err := s.sniffAll(ctx, call.Files)
	if err != nil {
		return nil, err
	}
	var (
		columns format.ColumnSet
		fields  = map[*string]format.FieldMap{} // by the names that layouts share
		first   *layout                         // of the first file that is not empty
	)
	for _, l := range layouts {
		if l.Notice != "" {
			call.Notice(format.Printable(l.Path) + ": " + l.Notice)
		}
		if len(l.Names) > 0 {
			if first == nil {
				first, rules.Commas = l, commasOf(l.Delimiter)
			}
			if err := l.agreeWith(first); err != nil {
				return nil, err
			}
			if rules.Commas != commasOf(l.Delimiter) {
				rules.Commas = infer.AmbiguousComma
			}
		}
		if len(l.Names) > 0 {
			if _, matched := fields[&l.Names[0]]; !matched {
				fields[&l.Names[0]] = columns.Match(l.Names)
			}
			l.Fields = fields[&l.Names[0]]
		}
		if len(columns.Columns) > format.MaxColumns {
			return nil, fmt.Errorf("with those of %s, %w", format.Printable(l.Path), format.ErrTooManyColumns)
		}
	}
	if first != nil {
		spec.InferredOptions = s.guesses(first)
		// A second file with the same first row shows that to be a header.
		isSecond := func(l *layout) bool { return l != first && l.Path != first.Path && slices.Equal(l.Names, first.Names) }
		columns.Columns[0].NameMayBeValue = first.LikeTheRows && !slices.ContainsFunc(layouts, isSecond)
	} else if columns.Match(format.DistinctNames(s.names)); len(s.names) == 0 {
		call.Notice(format.Printable(call.Files[0].Path) + " is empty")
		columns.Match([]string{format.PositionalName(0)})
	}
	spec.Parts, spec.Columns, spec.Parsers = parts, columns.Columns, layouts
	return records.New(ctx, spec)
}

// sniffAll finds the layout of each file.
func (s *settings) sniffAll(ctx context.Context, files []*input.File) (parts []records.Part, layouts layoutList, _ error) {
	parts, layouts = make([]records.Part, len(files)), make(layoutList, len(files))
	var sampler records.Sampler
	var first *layout
	var headers sync.Map
	sniffFile := func(i int, likelyPlain bool) error {
		part, head, err := sampler.Sample(ctx, files[i], s.isEnough)
		if err != nil {
			return err
		}
		l, err := s.sniff(files[i].Path, head, first)
		if err != nil {
			return err
		}
		part.Start, part.Lines, l.Piped = l.DataStart, l.Lines, files[i].IsPipe()
		parts[i], layouts[i] = part, l
		if err := l.examine(ctx, &part, head, likelyPlain); err != nil {
			return err
		}
		return files[i].Budget.Charge(l.share(&headers))
	}
	alone := slices.ContainsFunc(files, func(f *input.File) bool { return f.IsPipe() || !f.FitsSideBySide(storage.RequestsAtOnce) })
	done := 0
	for ; done < len(files) && (alone || first == nil || !sampler.IsSpent()); done++ {
		if err := sniffFile(done, false); err != nil {
			return nil, nil, err
		}
		if first == nil && len(layouts[done].Names) > 0 {
			first = layouts[done]
		}
	}
	plain := !slices.ContainsFunc(layouts[:done], func(l *layout) bool { return len(l.Findings) > 0 })
	// The other files do not depend on each other.
	if err := storage.Each(len(files)-done, func(i int) error { return sniffFile(done+i, plain) }); err != nil {
		return nil, nil, err
	}
	headerless, err := layouts.lackHeaders()
	if headerless {
		s.hasHeader, s.header = true, false
		defer func() { s.hasHeader = false }()
		return s.sniffAll(ctx, files)
	}
	return parts, layouts, err
}

// share has a layout use the names of any earlier file with the same header, and returns about how many bytes it still takes.
func (l *layout) share(headers *sync.Map) (size int) {
	const layoutSize, headerSize, nameSize, watchSize, watchedSize = 360, 250, 110, 700, 140
	own := &layout{Names: l.Names, HeaderLine: l.HeaderLine, Columns: lists.Map(l.Columns, func(c column) column { return column{Name: c.Name} })}
	key := l.Delimiter + "\n" + string(l.HeaderLine) + "\n" + strings.Join(l.Names, "\n")
	found, seen := headers.LoadOrStore(key, own)
	if size = layoutSize + len(l.Notice) + 128*len(l.Findings); !seen {
		size += headerSize + nameSize*len(l.Names) + 2*len(key)
	}
	shared := found.(*layout)
	if l.Names, l.HeaderLine = shared.Names, shared.HeaderLine; l.Watch != nil {
		return size + watchSize + watchedSize*len(l.Columns)
	}
	l.Columns = shared.Columns // only a watch needs more than their names
	return size
}

// layoutList has the layout of each file.
type layoutList []*layout

func (l layoutList) NewParser() records.Parser { return &parser{layouts: l} }

// FieldsOf implements records.Sparse.
func (l layoutList) FieldsOf(file int) format.FieldMap { return l[file].Fields }

// OfFile implements format.PerFile.
func (l layoutList) OfFile(file int) any {
	one := *l[file]
	one.Path, one.Notice = "", ""
	return layoutList{&one}
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{layoutList{}} }

func commasOf(delimiter string) infer.Commas {
	switch delimiter {
	case ",":
		return infer.ThousandsComma
	case ";":
		return infer.DecimalComma
	}
	return infer.AmbiguousComma
}

// agreeWith refuses a file whose columns could not be matched with those of another.
func (l *layout) agreeWith(other *layout) error {
	if l.HasHeader == other.HasHeader || l.AllNamed && other.AllNamed {
		return nil
	}
	if l.HasHeader {
		l, other = other, l
	}
	return fmt.Errorf("%s has a header but %s seems to have none, so their columns cannot be matched; give names => [...], or header => true or false",
		format.Printable(other.Path), format.Printable(l.Path))
}

// guesses returns the options that were left to the file to decide.
func (s *settings) guesses(l *layout) (guesses []format.Field) {
	add := func(name string, given bool, value vector.Value) {
		if !given {
			guesses = append(guesses, format.Field{Name: name, Value: format.Option{Value: value}})
		}
	}
	character := func(b byte) vector.Value { return vector.TextValue(strings.Trim(string(rune(b)), "\x00")) }
	add("delim", s.Delimiter != "", vector.TextValue(strings.NewReplacer("\t", `\t`, hiveDelimiter, `\001`).Replace(l.Delimiter)))
	add("quote", s.hasQuote, character(l.Quote))
	add("escape", s.hasEscape, character(l.Escape))
	add("header", s.hasHeader, vector.BoolValue(l.HasHeader))
	add("skip", s.hasSkip, vector.IntValue(l.Skipped))
	return guesses
}
