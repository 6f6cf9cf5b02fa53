// Package parquet reads and writes Parquet files.
//
// The reader takes the file's structures from parquet-go, and decodes
// pages straight into vectors: a dictionary is converted once, and a column
// that no batch asks for is never read.
package parquet

import (
	"context"
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

type dataset struct {
	Files []format.ListedFile // unless it has a Table
	Table *Table
	fileOptions
	footers format.Footers[file] `codec:"-"`
	// planning is for the footers that statistics need.
	planning context.Context `codec:"-"`

	format.TypedColumns
}

// Open returns Parquet files as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	types, options := format.DeclaredTypes(call.Options), fileOptions{RebaseMode: format.RebaseOption(call.Options), Zone: call.Options.Zone}
	if on, given := call.Options.Bool("binary_as_string"); given {
		options.BinaryAsString = &on
	}
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	d := &dataset{Files: make([]format.ListedFile, len(call.Files)), fileOptions: options, planning: ctx}
	var set format.ColumnSet
	anyWritten := slices.ContainsFunc(call.Files, func(in *input.File) bool { return in.Size != 0 })
	for i, in := range call.Files {
		listed := &d.Files[i]
		if listed.File = in; in.Size == 0 && anyWritten { // a task that failed leaves one, and Spark and Hive pass over it
			call.NoteEmpty(in)
			continue
		}
		f, err := d.footer(ctx, i)
		if err != nil {
			return nil, err
		}
		f.Places = set.Match(distinctNames(f.Fields))
		listed.Rows, listed.Groups, listed.Places = f.rows(), len(f.Groups), f.Places
		if err := listed.Charge(); err != nil {
			return nil, err
		}
		for column, field := range f.Places.All() {
			n := f.Fields[field]
			t := n.sqlType()
			mayMisfit := slices.ContainsFunc(n.Leaves, (*leaf).mayConflict) && slices.ContainsFunc(f.Groups, func(g group) bool { return !f.fits(&g, column, reading{Type: t}) })
			if err := set.Columns[column].AddType(t, mayMisfit); err != nil {
				return nil, f.WrapError(err)
			}
		}
	}
	if len(set.Columns) == 0 {
		return nil, d.Files[0].WrapError(errNoColumns)
	}
	return d, d.SetColumns(set.Columns, types, options.Zone, d.Files[0].Path)
}

var errNoColumns = errors.New("it has no columns")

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

func (d *dataset) Extents() []format.Extent {
	if d.Table != nil {
		return lists.Map(d.Table.Files, func(f DataFile) format.Extent { return format.Extent{Size: f.Size, Splittable: true} })
	}
	return lists.Map(d.Files, func(f format.ListedFile) format.Extent { return format.Extent{Size: f.Size, Splittable: f.Groups > 1} })
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{(*dataset)(nil)} }

func (d *dataset) EstimatedRows() (rows int64) {
	if d.Table == nil {
		return d.Rows(nil)
	}
	perByte := -1.0 // of the first file whose rows only its footer tells
	for i, f := range d.Table.Files {
		if f.Rows < 0 && perByte < 0 {
			perByte = 0
			if opened, err := d.footer(d.planning, i); err == nil {
				perByte = float64(opened.rows()) / float64(f.Size)
			}
		}
		if f.Rows < 0 {
			f.Rows = int64(perByte * float64(f.Size))
		}
		rows += max(f.Rows-max(f.deletedRows(), 0), 0)
	}
	return rows
}

// OfFile implements format.PerFile. The rows of a file with deletes depend on other files.
func (d *dataset) OfFile(file int) any {
	one := &dataset{fileOptions: d.fileOptions, TypedColumns: d.ForKey()}
	if d.Table == nil {
		one.Files = d.Files[file : file+1]
		return one
	}
	one.Table = new(*d.Table)
	if one.Table.Files = d.Table.Files[file : file+1]; len(one.Table.Files[0].Positions)+len(one.Table.Files[0].Equalities) > 0 {
		return nil
	}
	return one
}
