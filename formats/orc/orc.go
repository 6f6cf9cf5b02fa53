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
	Files      []format.ListedFile
	RebaseMode string
	footers    format.Footers[file] `codec:"-"`
	// planning is for the footers that statistics need.
	planning context.Context `codec:"-"`
	format.TypedColumns
}

// Open returns ORC files as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	types, rebaseMode := format.DeclaredTypes(call.Options), format.RebaseOption(call.Options)
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	d := &dataset{Files: lists.Map(call.Files, func(in *input.File) format.ListedFile { return format.ListedFile{File: in} }), RebaseMode: rebaseMode, planning: ctx}
	anyWritten := slices.ContainsFunc(call.Files, func(in *input.File) bool { return in.Size != 0 })
	written, empty := lists.Partition(format.Listed(nil, len(d.Files)), func(i int) bool { return d.Files[i].Size != 0 || !anyWritten })
	for _, i := range empty { // Hive leaves one for a bucket without rows
		call.NoteEmpty(call.Files[i])
	}
	var set format.ColumnSet
	err := d.eachFooter(ctx, written, func(i int, f *file) error {
		if f.isTransactional() && len(call.Files) > 1 {
			return f.WrapError(errors.New("it belongs to a transactional Hive table, which mrql cannot read: its files also hold rows that were replaced or deleted; export the table first"))
		}
		f.Places = set.Match(lists.Map(f.Fields, func(n *node) string { return n.Name }))
		for column, field := range f.Places.All() {
			t := f.Fields[field].Type
			mayMisfit := slices.ContainsFunc(f.Stripes, func(s stripe) bool { return !f.fits(&s, column, reading{Type: t}) })
			if err := set.Columns[column].AddType(t, mayMisfit); err != nil {
				return f.WrapError(err)
			}
		}
		listed := &d.Files[i]
		for _, s := range f.Stripes {
			listed.Rows += s.Rows
		}
		listed.Groups, listed.Places = len(f.Stripes), f.Places
		return listed.Charge()
	})
	if err != nil {
		return nil, err
	}
	if len(set.Columns) == 0 {
		return nil, d.Files[0].WrapError(errors.New("it has no columns"))
	}
	return d, d.SetColumns(set.Columns, types, call.Options.Zone, d.Files[0].Path)
}

// footer returns a file as its footer describes it.
func (d *dataset) footer(ctx context.Context, i int) (*file, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return d.footers.Get(i, len(d.Files), d.Files[i].Budget, func() (*file, int, error) {
		f, err := openFile(ctx, d.Files[i].File, d.RebaseMode)
		if err != nil {
			return nil, 0, err
		}
		f.Places = d.Files[i].Places
		return f, f.size, nil
	})
}

// eachFooter visits some files in order, and fetches several at once.
func (d *dataset) eachFooter(ctx context.Context, files []int, visit func(index int, f *file) error) error {
	for files := range slices.Chunk(files, 2*storage.RequestsAtOnce) {
		opened := make([]*file, len(files))
		err := storage.Each(len(files), func(i int) (err error) {
			opened[i], err = d.footer(ctx, files[i])
			return err
		})
		for i := 0; i < len(files) && err == nil; i++ {
			err = visit(files[i], opened[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// InferSchema widens the types that cannot hold every value.
func (d *dataset) InferSchema(ctx context.Context, columns []int, _ int) (changed bool, _ error) {
	return d.Settle(columns, func(column int, readings []reading) (wider vector.Type, _ error) {
		s, err := d.newScan(ctx, format.ScanOptions{Used: []int{column}})
		if err != nil {
			return wider, err
		}
		s.readings = readings
		r := s.newReader()
		defer r.Close()
		err = format.EachBatch(r, column, func(*vector.Vector) error { return nil })
		if _, conflicts := errors.AsType[*format.TypeError](err); conflicts {
			wider = r.columns[column].root.widerType()
		}
		return wider, err
	})
}

func (d *dataset) EstimatedRows() int64 { return d.Rows(nil) }

func (d *dataset) Extents() []format.Extent {
	return lists.Map(d.Files, func(f format.ListedFile) format.Extent { return format.Extent{Size: f.Size, Splittable: f.Groups > 1} })
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{(*dataset)(nil)} }

// OfFile implements format.PerFile.
func (d *dataset) OfFile(file int) any {
	return &dataset{Files: d.Files[file : file+1], RebaseMode: d.RebaseMode, TypedColumns: d.ForKey()}
}
