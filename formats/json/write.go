package json

import (
	"cmp"
	"io"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// Writer writes an object for each row.
type Writer struct {
	Array bool // as the elements of one, and not a line each
}

// Header appends nothing, since every object has the names.
func (Writer) Header(dst []byte, _ []vector.Column) []byte { return dst }

// Rows appends the objects. In an array, a comma comes before each.
func (w Writer) Rows(dst []byte, columns []vector.Column, batch *vector.Batch, _ bool) ([]byte, error) {
	fields, err := format.AppendColumns(make([]format.PrintedColumn, 0, 32), batch, len(columns))
	if err != nil {
		return dst, err
	}
	opening, closing := "{", "}\n"
	if w.Array {
		opening, closing = ",\n{", "}"
	}
	keys := make([][]byte, len(columns))
	for i, column := range format.DistinctColumns(columns) {
		keys[i], opening = append(jsontext.AppendString([]byte(opening), []byte(column.Name)), ':'), ","
	}
	// Texts are nearly always UTF-8, which is quickest checked for all at once.
	if extended := appendObjects(dst, keys, fields, batch.Len, closing, true); simd.ValidUTF8(extended[len(dst):]) {
		return extended, nil
	}
	return appendObjects(dst, keys, fields, batch.Len, closing, false), nil
}

func appendObjects(dst []byte, keys [][]byte, fields []format.PrintedColumn, rows int, closing string, takeAsUTF8 bool) []byte {
	for row := range rows {
		for i, field := range fields {
			switch dst = append(dst, keys[i]...); {
			case field.IsNull(row):
				dst = append(dst, "null"...)
			case field.Printing == format.AsInteger:
				dst = decimal.AppendInteger(dst, field.Ints[row])
			case field.Printing == format.AsDecimal:
				dst = decimal.AppendShort(dst, field.Ints[row], field.Type.Scale)
			case field.Printing == format.AsText && takeAsUTF8:
				dst = jsontext.AppendUTF8String(dst, field.Text(row))
			default:
				dst = field.AppendJSON(dst, row)
			}
		}
		dst = append(dst, closing...)
	}
	return dst
}

// Enclose returns a writer that adds the brackets of an array.
func (w Writer) Enclose(out io.WriteCloser) io.WriteCloser {
	if !w.Array {
		return out
	}
	return &array{WriteCloser: out}
}

type array struct {
	io.WriteCloser
	begun bool
}

func (a *array) Write(rows []byte) (int, error) {
	if a.begun || len(rows) == 0 {
		return a.WriteCloser.Write(rows)
	}
	a.begun = true
	// The bracket takes the place of the first comma.
	return a.WriteCloser.Write(append([]byte{'['}, rows[1:]...))
}

func (a *array) Close() error {
	end := "[]\n"
	if a.begun {
		end = "\n]\n"
	}
	_, err := io.WriteString(a.WriteCloser, end)
	return cmp.Or(err, a.WriteCloser.Close())
}
