package logs

import (
	"context"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// Dataset is what read_log gives: the columns of a log, and then pos and line, unless the log has those names itself.
type Dataset struct {
	format.Dataset
	Format    string   // as the option would give it, unless it did
	Hidden    []string // the log's columns that * leaves out
	ShowLines bool     // * has pos and line
}

// columns also returns the records' own number for each that is not the log's.
func (d *Dataset) columns() (columns []format.Column, added []int) {
	columns = d.Dataset.Columns()
	for i := range columns {
		columns[i].Hidden = slices.Contains(d.Hidden, columns[i].Name)
	}
	add := func(name string, kind vector.Kind, number int) {
		if !slices.ContainsFunc(columns, func(c format.Column) bool { return strings.EqualFold(c.Name, name) }) {
			added = append(added, number)
			columns = append(columns, format.Column{Name: name, Type: kind.Type(), Hidden: !d.ShowLines, Profile: infer.Profile{Known: true}})
		}
	}
	add("pos", vector.BigInt, records.PositionColumn)
	add("line", vector.Varchar, records.TextColumn)
	return columns, added
}

// Columns implements format.Dataset.
func (d *Dataset) Columns() []format.Column {
	columns, _ := d.columns()
	return columns
}

// InferredOptions implements format.Dataset.
func (d *Dataset) InferredOptions() []format.Field {
	if d.Format == "" {
		return nil
	}
	return []format.Field{{Name: "format", Value: format.Option{Value: vector.TextValue(d.Format)}}}
}

// Extents implements format.Splittable.
func (d *Dataset) Extents() []format.Extent { return d.Dataset.(format.Splittable).Extents() }

// Splittable implements format.Nested.
func (d *Dataset) Splittable() bool {
	return !slices.ContainsFunc(d.Extents(), func(e format.Extent) bool { return !e.Splittable })
}

// MayGrow implements format.Nested.
func (d *Dataset) MayGrow() bool {
	keyed, ok := d.Dataset.(interface{ MayGrow() bool })
	return ok && keyed.MayGrow()
}

// own keeps the log's own among some columns.
func (d *Dataset) own(columns []int) []int {
	width := len(d.Dataset.Columns())
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column >= width })
}

// InferSchema implements format.Dataset.
func (d *Dataset) InferSchema(ctx context.Context, columns []int, workers int) (changed bool, err error) {
	return d.Dataset.InferSchema(ctx, d.own(columns), workers)
}

// Scan implements format.Dataset.
func (d *Dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	columns, added := d.columns()
	options.Used = d.own(options.Used)
	own, err := d.Dataset.Scan(ctx, options)
	first := len(columns) - len(added)
	return format.Renumbered(own, func(column int) int {
		switch {
		case column >= len(columns):
			return column - len(added)
		case column >= first:
			return added[column-first]
		}
		return column
	}), err
}
