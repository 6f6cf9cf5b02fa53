package parquet

import (
	"context"
	"fmt"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// Table is Parquet files whose columns a table format's metadata gives. A footer is read only when a query needs its file.
type Table struct {
	Fields []*Field
	Files  []DataFile
	// ByID matches the fields of a file that has field ids by those, and not by name.
	ByID bool
	// Complete makes it an error for a file to lack a field.
	Complete bool
}

// DataFile is a file of a Table.
type DataFile struct {
	*input.File
	Rows         int64      // deleted ones too; -1 if only the footer tells
	RecordedSize int64      // in the metadata, or 0. Unless that is its Size, only its footer shows that it is whole.
	Constants    []Constant // its partition values
	// RulesOut, if set, reports whether the metadata proves that no row passes a condition on a column.
	RulesOut func(*Field, format.Condition) bool `codec:"-"`

	Positions  []Positions
	Equalities []*EqualityDeletes
	Sequence   int64 // only the Equalities of a later one delete its rows
}

// Constant is the value that a field has in every row of a file.
type Constant struct {
	ID    int32
	Value vector.Value
}

func (f *DataFile) constant(field *Field) (_ vector.Value, has bool) {
	for _, c := range f.Constants {
		if c.ID == field.ID {
			return c.Value, true
		}
	}
	return vector.Value{}, false
}

// OpenTable checks a reader's options, and then returns the table at a path, which load describes, as a dataset.
func OpenTable(ctx context.Context, options *format.Options, path string, load func() (*Table, error)) (format.Dataset, error) {
	types, rebaseMode := format.DeclaredTypes(options), format.RebaseOption(options)
	if err := options.Err(); err != nil {
		return nil, err
	}
	t, err := load()
	if err != nil {
		return nil, err
	}
	const entrySize, constantSize = 300, 64
	for i := 0; i < len(t.Files) && err == nil; i++ {
		err = t.Files[i].Budget.Charge(entrySize + constantSize*len(t.Files[i].Constants))
	}
	var d *dataset
	if err == nil {
		d, err = t.dataset(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", format.Literal(path), err)
	}
	d.RebaseMode = rebaseMode
	return d, d.SetColumns(d.Schema, types, options.Zone, path)
}

func (t *Table) dataset(ctx context.Context) (*dataset, error) {
	if len(t.Fields) == 0 {
		return nil, errNoColumns
	}
	d, names := &dataset{Table: t, fileOptions: fileOptions{BinaryAsString: new(false)}, planning: ctx}, namesOf(t.Fields)
	for i, field := range t.Fields {
		if err := field.Type.CheckLimits(); err != nil {
			return nil, format.InColumn(err, field.Name)
		}
		varies := slices.ContainsFunc(t.Files, func(f DataFile) bool { _, has := f.constant(field); return !has })
		d.Schema = append(d.Schema, format.Column{Name: names[i], Type: field.Type, PerFile: !varies && len(t.Files) > 0})
		d.Readings = append(d.Readings, reading{Type: field.Type})
	}
	return d, nil
}

// Each reads all columns of the table on one goroutine. It may leave out rows that fail a condition.
func (t *Table) Each(ctx context.Context, conditions []format.Condition, visit func(file int, columns []*vector.Vector) error) error {
	d, err := t.dataset(ctx)
	if err != nil {
		return err
	}
	s, err := d.newScan(ctx, format.ScanOptions{Conditions: conditions})
	if err != nil {
		return err
	}
	r := s.newReader()
	defer r.Close()
	for _, file, ok := r.Next(); ok && err == nil; _, file, ok = r.Next() {
		err = r.readAll(func(columns []*vector.Vector) error { return visit(file, columns) })
	}
	return err
}

// readAll is Read for all the columns.
func (r *reader) readAll(visit func([]*vector.Vector) error) error {
	columns, scratch := make([]*vector.Vector, len(r.columns)), make([]vector.Vector, len(r.columns))
	_, err := r.Read(func(_ int, loader vector.Loader) (err error) {
		for i := range columns {
			if columns[i], err = loader.Load(i, nil, &scratch[i]); err != nil {
				return err
			}
		}
		return visit(columns)
	})
	return err
}

// FileValue implements format.Partitioned.
func (d *dataset) FileValue(file, column int) vector.Value {
	value, _ := d.Table.Files[file].constant(d.Table.Fields[column])
	return value
}

// FilesWhere implements format.Partitioned.
func (d *dataset) FilesWhere(files []int, conditions []format.Condition) []int {
	if d.Table == nil || len(conditions) == 0 {
		return files
	}
	readings, listed := d.CurrentReadings(), d.listed(files)
	kept := lists.Filter(listed, func(file int) bool {
		f := &d.Table.Files[file]
		return !slices.ContainsFunc(conditions, func(c format.Condition) bool {
			if c.Column >= len(readings) || readings[c.Column].Declared {
				return false
			}
			field := d.Table.Fields[c.Column]
			if value, has := f.constant(field); has {
				return failsFor(value, c)
			}
			return f.RulesOut != nil && f.RulesOut(field, c)
		})
	})
	if len(kept) == len(listed) {
		return files
	}
	return append([]int{}, kept...)
}

// failsFor reports whether a value is sure to fail a condition.
func failsFor(value vector.Value, c format.Condition) bool {
	if value.Null || c.Relation >= format.IsNull {
		return value.Null != (c.Relation == format.IsNull)
	}
	return c.FailsWithin(value, value, false)
}

// listed returns some files, or all if that is nil.
func (d *dataset) listed(files []int) []int { return format.Listed(files, d.count()) }

func (d *dataset) count() int {
	if d.Table != nil {
		return len(d.Table.Files)
	}
	return len(d.Files)
}

// footer returns a file as its footer describes it.
func (d *dataset) footer(ctx context.Context, i int) (*file, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if d.Table != nil {
		return d.footers.Get(i, d.count(), d.Table.Files[i].Budget, func() (*file, int, error) {
			f, err := d.openDataFile(ctx, &d.Table.Files[i])
			if err != nil {
				return nil, 0, err
			}
			return f, f.size + 120*len(f.Columns), nil
		})
	}
	return d.footers.Get(i, d.count(), d.Files[i].Budget, func() (*file, int, error) {
		f, err := openFile(ctx, d.Files[i].File, d.fileOptions)
		if err != nil {
			return nil, 0, err
		}
		f.Columns, f.Places = f.Fields, d.Files[i].Places
		return f, f.size, nil
	})
}

func (d *dataset) openDataFile(ctx context.Context, data *DataFile) (*file, error) {
	f, err := openFile(ctx, data.File, d.fileOptions)
	if err != nil {
		return nil, err
	}
	if f.data = data; data.Rows >= 0 && f.rows() != data.Rows {
		return nil, f.WrapError(fmt.Errorf("it has %d rows, but the table's metadata says %d", f.rows(), data.Rows))
	}
	if data.Rows < 0 && data.RecordedSize > 0 && data.RecordedSize != f.Bytes {
		return nil, f.WrapError(fmt.Errorf("it has %d bytes, but the table's metadata says %d", f.Bytes, data.RecordedSize))
	}
	return d.Table.bind(f, d.Table.Fields)
}
