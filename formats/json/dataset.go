package json

import (
	"context"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// wholeName is the column of the records themselves, if they have no keys to make columns of.
const wholeName = "json"

type dataset struct {
	options
	Parts   []records.Part
	Layouts []layout

	Record  format.Column // describes the records
	HasKeys bool          // the columns are its fields, and not the record itself
	Fields  []format.Column
	Names   []string // of the columns

	Text          records.Dataset // its columns are the ruled ones
	Ruled, AsJSON []string

	inferenceRunner format.InferenceRunner `codec:"-"`
}

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any {
	return []any{(*dataset)(nil), parsers{}, inLines, inferenceJob{}, (*evidence)(nil)}
}

// setRecord decides the columns.
func (d *dataset) setRecord(root *node, guessed bool) {
	switch d.HasKeys = d.AsRecords && len(root.Keys) > 0; {
	case d.HasKeys:
		d.Record = format.Column{Type: vector.JSONType(), Inferred: guessed, Fields: root.fields(guessed, 0)}
	case d.AsRecords && root.Objects > 0 && root.Values == nil:
		d.Record = format.Column{Type: vector.JSONType(), Inferred: guessed}
	default:
		d.Record = root.decide(guessed, 0)
	}
	if d.Fields, d.Names = []format.Column{d.Record}, []string{wholeName}; d.HasKeys {
		d.Fields = slices.Clone(d.Record.Fields)
		d.Names = format.DistinctNames(lists.Map(d.Fields, func(c format.Column) string { return c.Name }))
	}
	for i, name := range d.Names {
		d.Fields[i].Name = name
	}
}

func (d *dataset) find(name string) int { return indexOf(d.Names, name) }

func (d *dataset) Columns() []format.Column {
	ruled, columns := d.Text.Columns(), slices.Clone(d.Fields)
	for i, c := range columns {
		switch r := indexOf(d.Ruled, c.Name); {
		case r >= 0:
			columns[i] = ruled[r]
		case indexOf(d.AsJSON, c.Name) >= 0:
			columns[i] = format.Column{Type: vector.JSONType(), Inferred: c.Inferred, Fields: c.Fields, Profile: infer.Profile{Known: true}}
		case d.AllText && holdsScalars(c.Type):
			columns[i] = format.Column{Type: vector.Varchar.Type(), Inferred: c.Inferred, Profile: infer.Profile{Known: true}}
		}
		columns[i].Name = c.Name
	}
	return columns
}

func (d *dataset) InferredOptions() []format.Field {
	if d.HasLayout {
		return nil
	}
	return []format.Field{{Name: "format", Value: format.Option{Value: vector.TextValue(layoutNames[d.Layouts[0]])}}}
}

func (d *dataset) EstimatedRows() int64 { return d.Text.EstimatedRows() }

func (d *dataset) Extents() []format.Extent { return d.Text.Extents() }

func (d *dataset) MayGrow() bool {
	return d.AsRecords && d.Record.Inferred && d.Record.Type.Kind != vector.Map
}

func (d *dataset) Splittable() bool {
	return !slices.ContainsFunc(d.Parts, func(part records.Part) bool { return !part.Seekable() })
}

// InferSchema settles every path at once, since it has to read them all anyway.
func (d *dataset) InferSchema(ctx context.Context, columns []int, workers int) (changed bool, err error) {
	var ruled []int
	for _, i := range columns {
		if i != format.LateColumns && indexOf(d.Ruled, d.Names[i]) >= 0 {
			ruled = append(ruled, indexOf(d.Ruled, d.Names[i]))
		}
	}
	if changed = d.Record.Inferred; changed {
		if err := d.inferFromAll(ctx, workers, true); err != nil {
			return false, err
		}
	}
	retyped, err := d.Text.InferSchema(ctx, ruled, workers)
	return changed || retyped, err
}

// newReading returns a reading of the ruled columns, and the want of each column.
func (d *dataset) newReading() (*reading, []*want) {
	r := &reading{zone: d.Zone, layouts: d.Layouts, ignoreErrors: d.IgnoreErrors, onlyObjects: d.AsRecords, wants: newWants(d.Record.Inferred)}
	columns := []*want{&r.wants.root}
	if d.HasKeys {
		columns = r.wants.root.expect(d.Record.Fields)
	}
	for _, name := range d.Ruled {
		r.ruled = append(r.ruled, r.wants.use(columns[max(d.find(name), 0)]))
	}
	return r, columns
}

func (d *dataset) Scan(ctx context.Context, options format.ScanOptions) (format.Scan, error) {
	r, wanted := d.newReading()
	places, columns := make([]int, len(d.Fields)), d.Columns() // a parser has the ruled columns first
	give := func(column int, t vector.Type, parts *format.Projection, written bool) (place int) {
		r.outputs = append(r.outputs, r.wants.output(wanted[column], output{Column: &columns[column], path: d.Names[column], typed: t, written: written}, parts))
		return len(r.ruled) + len(r.outputs) - 1
	}
	used := make([]bool, len(d.Fields))
	for _, i := range options.Used {
		if i == format.LateColumns {
			r.wants.root.closed = d.MayGrow()
		} else if i < len(used) {
			used[i] = true
		}
	}
	for i, c := range columns {
		if places[i] = indexOf(d.Ruled, c.Name); places[i] < 0 && (used[i] || options.Used == nil) {
			places[i] = give(i, options.Projections[i].Narrow(c.Type), options.Projections[i], false)
		}
	}
	for _, text := range options.Texts {
		places = append(places, give(text.From, text.Type, nil, true))
	}
	if options.SplitSize == 0 {
		// Every row has every slot, however few keys it holds, so many slots need few rows.
		const usualSlots, smallestSplit = 256, 8 << 10
		options.SplitSize = max(records.DefaultSplitSize*usualSlots/max(slices.Max(r.wants.widths), usualSlots), smallestSplit)
	}
	return format.Renumbered(d.Text.ScanWith(ctx, options, r.newParser), func(column int) int {
		if column < 0 { // every reader of records has it
			return column
		}
		return places[column]
	}), nil
}
