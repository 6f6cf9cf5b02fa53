package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// Scan is one pass over a table. A table may have several at a time.
type Scan struct {
	table *Table
	scan  format.Scan
	split InputSplit
	texts []int // for each of the options' texts, its place in the dataset's scan
	from  []int // and the column whose text it is
	// verified has, for each column that is, the place of its text.
	verified map[int]int
}

// Scan starts a pass, with the column types that the table has now.
func (t *Table) Scan(ctx context.Context, options ScanOptions) (*Scan, error) {
	if err := t.checkFollowed(options); err != nil {
		return nil, err
	}
	options.Conditions = slices.Concat(t.Conditions, options.Conditions)
	s, asked := &Scan{table: t, split: options.InputSplit}, options.Texts
	options.Texts = nil
	place := func(text CellText) int {
		if text.From >= t.DatasetColumns {
			return -1
		}
		if options.Texts = append(options.Texts, text); !text.Type.Kind.IsNested() && options.Used != nil {
			options.Used = append(slices.Clip(options.Used), text.From)
		}
		return t.DatasetColumns + len(options.Texts) - 1
	}
	for _, text := range asked {
		s.texts, s.from = append(s.texts, place(text)), append(s.from, text.From)
	}
	for _, column := range t.Verified {
		if s.verified == nil {
			s.verified = map[int]int{}
		}
		if s.verified[column] = column; t.Columns[column].HasText {
			s.verified[column] = place(t.TextOf(column))
		}
	}
	width := t.widthOf(options)
	err := t.checkWidth(width)
	if err != nil {
		return nil, err
	}
	// A column's vector has a place for each row, even if the file has no value there.
	options.BatchSize = min(cmp.Or(options.BatchSize, format.BatchSize), vector.BatchBytesFor(width)/8/max(width, 1))
	if s.scan, err = t.Dataset.Scan(ctx, options); err != nil {
		return nil, err
	}
	return s, nil
}

// TextOf returns what gives the cells of a column that HasText as they are written.
func (t *Table) TextOf(column int) CellText {
	return CellText{From: column, Column: vector.Column{Name: t.Columns[column].Name, Type: TextType(t.Columns[column].Type)}}
}

// TextType returns the type of a value's cells as they are written: it has VARCHAR in place of each scalar.
func TextType(t vector.Type) vector.Type {
	return t.Transform(func(leaf vector.Type) vector.Type {
		if leaf.Kind == vector.JSON {
			return leaf
		}
		return vector.Varchar.Type()
	})
}

// Splits returns the number of splits, or -1 if only reading will tell.
func (s *Scan) Splits() int { return s.scan.Splits() }

// Close ends the pass, and gives notice of the rows that it skipped.
// It fails if what was read has been edited since.
func (s *Scan) Close() error {
	err := s.scan.Close()
	files := s.table.Inputs
	if s.split.Growing { // its caller checks them after the last range
		files = nil
	} else if len(s.split.Files) == 1 && len(files) > 1 && len(files) == len(s.table.Files) {
		files = files[s.split.Files[0]:][:1]
	}
	for _, file := range files {
		if err == nil {
			err = file.CheckReads()
		}
	}
	return err
}

// Reader reads splits for one goroutine.
type Reader struct {
	reader format.Reader
	loader loader
	batch  vector.Batch
	slots  []*vector.Vector
}

// NewReader returns a reader that shares the scan's splits with the others.
func (s *Scan) NewReader() *Reader {
	return &Reader{reader: s.scan.NewReader(), loader: loader{Scan: s}, slots: make([]*vector.Vector, len(s.table.Columns)+len(s.texts))}
}

// Next claims the next split, which the caller must then Read. Splits are
// numbered from 0 in input order and claimed in that order. There are no more
// once a Read has failed, and cancelling the scan makes a Read fail.
func (r *Reader) Next() (split int, ok bool) {
	split, r.loader.file, ok = r.reader.Next()
	return split, ok
}

// Read passes the claimed split to emit in lazy batches, and returns its size.
// An error from emit is returned as it is, except that a *vector.RowError gives
// way to one that names the file and line. If several splits fail, the error of
// the lowest is the one that a sequential reading would give.
func (r *Reader) Read(emit func(*vector.Batch) error) (bytes int64, err error) {
	return r.reader.Read(func(rows int, own vector.Loader) error {
		clear(r.slots)
		r.loader.own, r.loader.rows = own, rows
		r.batch = vector.Batch{Columns: r.slots, Len: rows, Loader: &r.loader}
		return emit(&r.batch)
	})
}

// Close releases the reader's file.
func (r *Reader) Close() { r.reader.Close() }

// loader adds the PerFile columns to a format's own, and verifies profiles.
type loader struct {
	*Scan
	own        vector.Loader
	file, rows int
	other      vector.Vector // the value of a text, or the text of a value
}

func (l *loader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	v, err := l.load(column, rows, scratch)
	if zone := l.table.Zone; err == nil && zone != calendar.UTC && v.Type != v.Type.InZone(zone) {
		if v != scratch { // it may be shared
			scratch.Share(v)
		}
		scratch.SetZone(zone)
		return scratch, nil
	}
	return v, err
}

func (l *loader) load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	t := l.table
	switch text := column - len(t.Columns); {
	case column < t.DatasetColumns && l.verified == nil:
		return l.own.Load(column, rows, scratch)
	case column < t.DatasetColumns:
		return l.loadVerified(column, rows, scratch)
	case text < 0:
		return l.fill(t.FileValue(l.file, column), rows, scratch), nil
	case t.Columns[l.from[text]].Type.Kind.IsNested():
		return l.own.Load(l.texts[text], rows, scratch)
	case l.from[text] >= t.DatasetColumns:
		return l.fill(t.FileTexts[l.from[text]-t.DatasetColumns].Value(l.file), rows, scratch), nil
	default:
		return l.loadText(text, rows, scratch)
	}
}

// LoadCodes implements vector.CodeLoader.
func (l *loader) LoadCodes(column int, rows []int32, scratch *vector.Vector) (*vector.DictionaryEncoding, *vector.Vector) {
	own, ok := l.own.(vector.CodeLoader)
	if _, verified := l.verified[column]; !ok || verified || column >= l.table.DatasetColumns {
		return nil, nil
	}
	encoding, values := own.LoadCodes(column, rows, scratch)
	if values != nil && values.Type != values.Type.InZone(l.table.Zone) {
		values = nil
	}
	return encoding, values
}

// MaySkip implements vector.Skipper.
func (l *loader) MaySkip(column int) bool {
	own, ok := l.own.(vector.Skipper)
	_, verified := l.verified[column]
	return ok && !verified && column < l.table.DatasetColumns && own.MaySkip(column)
}

func (l *loader) fill(value vector.Value, rows []int32, scratch *vector.Vector) *vector.Vector {
	n := l.rows
	if rows != nil {
		n = len(rows)
	}
	scratch.Fill(value, n)
	return scratch
}

// loadText gives NULL where the value is, as for NA.
func (l *loader) loadText(text int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	values, err := l.own.Load(l.from[text], rows, &l.other)
	if err != nil {
		return nil, err
	}
	texts, err := l.own.Load(l.texts[text], rows, scratch)
	for i := 0; err == nil && values.HasNulls() && i < values.Len(); i++ {
		if values.IsNull(i) && !texts.IsNull(i) {
			texts.SetNull(i)
		}
	}
	return texts, err
}

func (l *loader) loadVerified(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	values, err := l.own.Load(column, rows, scratch)
	place, verified := l.verified[column]
	if err != nil || !verified {
		return values, err
	}
	texts, c := values, &l.table.Columns[column]
	if place != column {
		if texts, err = l.own.Load(place, rows, &l.other); err != nil {
			return nil, err
		}
	}
	for i := range texts.Spans {
		if !values.IsNull(i) && !c.Holds(texts.Text(i), c.Type.Kind) {
			return nil, &TypeError{Cell: format.Cell{File: l.table.Files[l.file].Path, Column: c.Name, Text: string(texts.Text(i))}, Guess: c.Type}
		}
	}
	return values, nil
}
