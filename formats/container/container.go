// Package container is what Avro and SequenceFiles share: a header, and then rows with the header's sync mark between them.
//
// The rows after a mark belong to the split in which that mark starts, so a reader can start anywhere in a file.
package container

import (
	"context"
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/storage"
	"github.com/mrql/mrql/vector"
)

// Format is a kind of container file.
type Format struct {
	Content *input.Content
	// PassOver, if set, has the paths of files that hold no rows of the table.
	PassOver map[string]bool
	// ReadHeader reads as far as the sync mark, which it passes with TakeMark. It also estimates the file's rows.
	ReadHeader func(*Input) (_ Header, rows int64, _ error)
}

// Header is how a file's rows are stored. It is plain data, and equal for files that are alike.
type Header interface {
	// Fields returns the file's columns, with Inferred set on each whose type may not hold some value.
	Fields() ([]format.Column, error)
	// NewDecoder is told which fields will be loaded.
	NewDecoder(used []bool, batchSize int) (Decoder, error)
}

// Decoder reads rows for one goroutine.
type Decoder interface {
	// Decode starts after a sync mark, and passes on batches until the file ends or PassMark says that the split does.
	// It passes on the rows before a fault too.
	Decode(in *Input, emit func(rows int) error) error
	// Load makes dst a field's values in the listed rows of the batch, or in all if rows is nil. It may fail with a Misfit.
	Load(field int, as Reading, rows []int32, dst *vector.Vector) error
}

type file struct {
	*input.File
	Length int64 // also of a pipe; 0 if the file is passed over
	Start  int64 // of the mark that ends the header
	Mark   string
	Layout int
}

// isSplittable is false of a mark that values may well hold, such as Polars's 1, 2, 3, 4, 1, 2 and so on.
func (f *file) isSplittable() bool {
	return len(slices.Compact(slices.Sorted(slices.Values([]byte(f.Mark))))) > MarkSize/2
}

type layout struct {
	Header Header
	Fields format.FieldMap
}

type dataset struct {
	Files   []*file
	Layouts []layout
	Rows    int64
	format.TypedColumns
}

// CodecTypes lists the types that a dataset holds in interfaces, but for its headers.
func CodecTypes() []any { return []any{(*dataset)(nil)} }

// Open returns files as one dataset, with their columns matched by name. The format must have asked for its own options.
func (f Format) Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	types := format.DeclaredTypes(call.Options)
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	d := &dataset{Files: lists.Map(call.Files, func(in *input.File) *file { return &file{File: in} })}
	headers, rows := make([]Header, len(d.Files)), make([]int64, len(d.Files))
	anyWritten := slices.ContainsFunc(call.Files, func(in *input.File) bool { return in.Size != 0 })
	err := storage.Each(len(d.Files), func(i int) (err error) {
		if (d.Files[i].Size != 0 || !anyWritten) && !f.PassOver[d.Files[i].Path] {
			headers[i], rows[i], err = f.readHeader(ctx, d.Files[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var set format.ColumnSet
	known := map[Header]int{}
	for i, header := range headers {
		if header == nil {
			if d.Files[i].Size == 0 { // a task that failed leaves one, and Spark and Hive pass over it
				call.NoteEmpty(call.Files[i])
			}
			continue
		}
		if _, seen := known[header]; !seen {
			if known[header], err = len(d.Layouts), d.addLayout(&set, header); err != nil {
				return nil, d.Files[i].WrapError(err)
			}
		}
		d.Files[i].Layout, d.Rows = known[header], d.Rows+rows[i]
	}
	if len(set.Columns) == 0 {
		return nil, d.Files[0].WrapError(errors.New("it has no columns"))
	}
	return d, d.SetColumns(set.Columns, types, call.Options.Zone, d.Files[0].Path)
}

func (f Format) readHeader(ctx context.Context, file *file) (header Header, rows int64, err error) {
	raw, err := file.OpenRandom(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer raw.Close()
	if file.Length = raw.Size(); file.Length == 0 {
		return nil, 0, file.WrapError(errors.New("it is empty"))
	}
	if err = raw.RefuseOthers(f.Content); err == nil {
		in := new(Input)
		in.reset(ctx, file, raw, 0, 0)
		header, rows, err = f.ReadHeader(in)
	}
	if err != nil {
		return nil, 0, file.WrapError(err)
	}
	return header, rows, nil
}

// addLayout gives each column the narrowest type for what its files say that they hold.
func (d *dataset) addLayout(set *format.ColumnSet, header Header) error {
	fields, err := header.Fields()
	if err != nil {
		return err
	}
	places := set.Match(lists.Map(fields, func(c format.Column) string { return c.Name }))
	for column, field := range places.All() {
		if err := set.Columns[column].AddType(fields[field].Type, fields[field].Inferred); err != nil {
			return err
		}
	}
	d.Layouts = append(d.Layouts, layout{header, places})
	return nil
}

func (d *dataset) EstimatedRows() int64 { return d.Rows }

func (d *dataset) Extents() []format.Extent {
	return lists.Map(d.Files, func(f *file) format.Extent { return format.Extent{Size: f.Length, Splittable: f.isSplittable()} })
}

// OfFile implements format.PerFile.
func (d *dataset) OfFile(i int) any {
	f := *d.Files[i]
	one := &dataset{Files: []*file{&f}, Layouts: d.Layouts[f.Layout:][:1], TypedColumns: d.ForKey()}
	f.Layout = 0
	return one
}

// InferSchema makes exact text, or JSON, of each column whose type cannot hold every value.
func (d *dataset) InferSchema(ctx context.Context, columns []int, _ int) (changed bool, _ error) {
	return d.Settle(columns, func(column int, readings []format.Reading) (vector.Type, error) {
		s := d.newScan(ctx, format.ScanOptions{Used: []int{column}})
		s.as = readings
		r := s.NewReader()
		defer r.Close()
		return vector.JSONType(), format.EachBatch(r, column, func(*vector.Vector) error { return nil })
	})
}
