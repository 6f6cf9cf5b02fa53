// Package orc reads ORC files of versions 0.11 and 0.12.
//
// It decodes streams straight into vectors, a chunk at a time. A column that
// no batch asks for is never read, and texts keep the codes of their dictionary.
package orc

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

type dataset struct {
	Files []*file
	format.TypedColumns
}

// Open returns ORC files as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	types, rebaseMode := format.DeclaredTypes(call.Options), format.RebaseOption(call.Options)
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	d := &dataset{Files: make([]*file, len(call.Files))}
	anyWritten := slices.ContainsFunc(call.Files, func(in *input.File) bool { return in.Size != 0 })
	err := storage.Each(len(call.Files), func(i int) (err error) {
		in := call.Files[i]
		if d.Files[i], err = (&file{File: in}), ctx.Err(); err == nil && (in.Size != 0 || !anyWritten) {
			d.Files[i], err = openFile(ctx, in, rebaseMode)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var set format.ColumnSet
	for _, f := range d.Files {
		switch {
		case f.Size == 0: // Hive leaves one for a bucket without rows
			call.NoteEmpty(f.File)
		case f.isTransactional() && len(call.Files) > 1:
			return nil, f.WrapError(errors.New("it belongs to a transactional Hive table, which mrql cannot read: its files also hold rows that were replaced or deleted; export the table first"))
		}
		f.Places = set.Match(lists.Map(f.Fields, func(n *node) string { return n.Name }))
		for column, field := range f.Places.All() {
			t := f.Fields[field].Type
			mayMisfit := slices.ContainsFunc(f.Stripes, func(s stripe) bool { return !f.fits(&s, column, reading{Type: t}) })
			if err := set.Columns[column].AddType(t, mayMisfit); err != nil {
				return nil, f.WrapError(err)
			}
		}
	}
	if len(set.Columns) == 0 {
		return nil, d.Files[0].WrapError(errors.New("it has no columns"))
	}
	return d, d.SetColumns(set.Columns, types, call.Options.Zone, d.Files[0].Path)
}

// InferSchema widens the types that cannot hold every value.
func (d *dataset) InferSchema(ctx context.Context, columns []int, _ int) (changed bool, _ error) {
	return d.Settle(columns, func(column int, readings []reading) (wider vector.Type, _ error) {
		s := d.newScan(ctx, format.ScanOptions{Used: []int{column}})
		s.readings = readings
		r := s.newReader()
		defer r.Close()
		err := format.EachBatch(r, column, func(*vector.Vector) error { return nil })
		if _, conflicts := errors.AsType[*format.TypeError](err); conflicts {
			wider = r.columns[column].root.widerType()
		}
		return wider, err
	})
}

func (d *dataset) EstimatedRows() int64 { return d.Rows(nil) }

func (d *dataset) Extents() []format.Extent {
	return lists.Map(d.Files, func(f *file) format.Extent { return format.Extent{Size: f.Size, Splittable: len(f.Stripes) > 1} })
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{(*dataset)(nil)} }

// OfFile implements format.PerFile.
func (d *dataset) OfFile(file int) any {
	return &dataset{Files: d.Files[file : file+1], TypedColumns: d.ForKey()}
}
