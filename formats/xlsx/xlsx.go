// Package xlsx reads and writes Excel workbooks.
//
// A sheet's XML is read once. Its cells are spelled as SQL would write them, and kept in blocks that
// spill to disk. Passes over those find the header and the types, by the rules for CSV, and a scan converts them.
package xlsx

import (
	"context"
	"slices"

	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// Open returns a sheet of each workbook as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	o := readSettings(call.Options)
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	d := &dataset{store: storeFor(call.Files[0])}
	found, err := d.findTables(ctx, call, o)
	if err == nil {
		err = d.inferTypes(ctx, found, o)
	}
	if err != nil {
		d.Free()
		return nil, err
	}
	return d, nil
}

// findTables returns the findings of each column.
func (d *dataset) findTables(ctx context.Context, call format.Call, o *settings) (all []*findings, _ error) {
	var set format.ColumnSet
	for number, file := range call.Files {
		s, err := readSheet(ctx, file, d.store, o.trim, o.sheetOf)
		if err != nil {
			return nil, err
		}
		c, found, err := s.findTable(file, number, d.store, o)
		if err != nil {
			return nil, err
		}
		for _, notice := range slices.Concat(s.notices, found.Notices, c.notices) {
			call.Notice(format.Printable(file.Path) + ": " + notice)
		}
		copy(c.names, o.names)
		if c.Fields = set.Match(format.DistinctNames(c.names)); d.Guesses == nil && len(c.names) > 0 {
			d.Guesses = guesses(call.Options, s, found)
		}
		for column, field := range c.Fields.All() {
			if own := c.findings[field]; column == len(all) {
				all = append(all, own)
			} else {
				all[column].merge(own)
			}
		}
		d.Tables, d.Rows = append(d.Tables, c.table), d.Rows+c.rows
	}
	if len(set.Columns) == 0 {
		call.Notice(format.Printable(call.Files[0].Path) + " is empty")
		set.Match([]string{format.PositionalName(0)})
		all = append(all, new(findings))
	}
	d.Schema = set.Columns
	return all, nil
}

func guesses(options *format.Options, s *sheet, found csv.GridTable) (fields []format.Field) {
	add := func(name string, value vector.Value) {
		if _, given := options.Get(name); !given {
			fields = append(fields, field(name, value))
		}
	}
	add("sheet", vector.TextValue(s.name))
	if s.tableName != "" {
		add("table", vector.TextValue(s.tableName))
	}
	add("header", vector.BoolValue(found.Header))
	add("skip", vector.IntValue(int64(found.From)-vector.Bit(found.Header)))
	return fields
}
