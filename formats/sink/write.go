package sink

import (
	"io"

	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// Table is an open file of a binary format.
type Table = format.Table

// writer returns the registry's writer, or nil if the format has no name.
func (f Format) writer() *format.Writer {
	return formats.FindWriter(func(w *format.Writer) bool { return w.Name == f.Name })
}

func (f Format) text() format.TextWriter {
	if f.Dialect != nil {
		return f.Dialect
	}
	if f.Unquoted != nil {
		return f.Unquoted
	}
	return f.writer().Text
}

// QuotedColumns returns the names that the option force_quote has.
func (f Format) QuotedColumns() []string {
	if f.Dialect == nil {
		return nil
	}
	return f.Dialect.Quoted
}

// IsBinary reports whether the format's files are written by a Table, and not as text.
func (f Format) IsBinary() bool { return f.Name != "" && f.writer().Text == nil }

// NewTable starts a file in a binary format. It adds the format's own options to those that are given.
func (f Format) NewTable(w io.Writer, columns []vector.Column, options format.TableOptions) (Table, error) {
	options.Compression, options.RowGroupSize, options.ByRecord = f.Compression, f.RowGroupSize, f.ByRecord
	return f.writer().NewTable(w, columns, options)
}

// Header appends the line of column names, if the format has one.
func (f Format) Header(dst []byte, columns []vector.Column) []byte {
	if len(columns) == 0 || f.NoHeader {
		return dst
	}
	return f.text().Header(dst, columns)
}

// Rows appends the text of a batch, as format.TextWriter does.
func (f Format) Rows(dst []byte, columns []vector.Column, batch *vector.Batch) ([]byte, error) {
	if len(columns) == 0 {
		return dst, nil
	}
	return f.text().Rows(dst, columns, batch, f.AnyKeys)
}

// Enclose returns a writer for the Rows of one result, which adds any brackets around them. Closing it closes w.
func (f Format) Enclose(w io.WriteCloser) io.WriteCloser { return f.text().Enclose(w) }
