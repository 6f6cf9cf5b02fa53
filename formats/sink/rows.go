package sink

import (
	"bytes"
	"fmt"

	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

// Header appends the line of column names, if the format has one.
func (f Format) Header(dst []byte, columns []vector.Column) []byte {
	if f.Name == hadoop || f.isJSON() || len(columns) == 0 {
		return dst
	}
	for _, column := range columns {
		if nameNeedsQuotes(column.Name) {
			dst = appendQuoted(dst, []byte(column.Name))
		} else {
			dst = append(dst, column.Name...)
		}
		dst = append(dst, f.separator())
	}
	dst[len(dst)-1] = '\n'
	return dst
}

func (f Format) separator() byte {
	if f.Name == csv {
		return ','
	}
	return '\t'
}

// encoding is the way that a column's values become text.
type encoding uint8

const (
	asCast encoding = iota
	asInteger
	asDecimal
	asQuotable
	asVerbatim
)

type field struct {
	*vector.Vector
	encoding encoding
}

// Rows appends a line for each row of the batch. Calls with different batches
// may overlap. A value that the format cannot hold gives a *vector.RowError.
func (f Format) Rows(dst []byte, columns []vector.Column, batch *vector.Batch) ([]byte, error) {
	if len(columns) == 0 {
		return dst, nil
	}
	fields := make([]field, 0, 32)
	for i := range columns {
		v := batch.Columns[i]
		if v == nil {
			var err error
			if v, err = batch.Load(i, nil, new(vector.Vector)); err != nil {
				return dst, err
			}
		}
		fields = append(fields, field{v, f.encodingOf(v)})
	}
	if f.isJSON() {
		return f.objects(dst, columns, fields, batch.Len), nil
	}
	separator, start := f.separator(), len(dst)
	// A tab on every line settles the separator, so TSV may hold the others bare.
	special := &anySeparator
	if f.Name != csv && len(columns) > 1 {
		special = &tabOnly
	}
	null := ""
	if f.Name == hadoop {
		null = `\N`
	}
	for row := range batch.Len {
		for i, field := range fields {
			switch {
			case field.IsNull(row):
				dst = append(dst, null...)
			case field.encoding == asQuotable:
				dst = appendQuotable(dst, field.Text(row), special)
			case field.encoding == asInteger:
				dst = decimal.AppendInteger(dst, field.Ints[row])
			case field.encoding == asDecimal:
				dst = decimal.AppendShort(dst, field.Ints[row], field.Type.Scale)
			case field.encoding == asVerbatim:
				text := field.Text(row)
				var found bool
				if dst, found = appendScanning(dst, text, &tabOnly); found && hasLineBreak(text) {
					return dst[:start], lineBreakError(row, columns[i].Name, text)
				}
			default:
				dst = field.AppendText(dst, row)
			}
			dst = append(dst, separator)
		}
		dst[len(dst)-1] = '\n'
	}
	return dst, nil
}

func (f Format) encodingOf(v *vector.Vector) encoding {
	switch kind := v.Type.Kind; {
	case kind == vector.Varchar && f.Name == hadoop:
		return asVerbatim
	case kind == vector.Varchar:
		return asQuotable
	case v.IsWide():
		return asCast
	case v.Type.IsInteger():
		return asInteger
	case kind == vector.Decimal && v.Type.Scale <= decimal.MaxShortScale:
		return asDecimal
	}
	return asCast
}

func hasLineBreak(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0
}

func lineBreakError(row int, column string, text []byte) error {
	return &vector.RowError{Row: row, Err: fmt.Errorf(
		"column %s has a line break in the value %.60q, which format => 'hadoop' cannot hold; write 'csv' or 'tsv', or replace the line break",
		column, text)}
}
