package format

import (
	"io"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// Writer is one way to write a format. It has Text, or else NewTable.
type Writer struct {
	Name       string   // as the option format gives it
	Extensions []string // the first ends the names of part files

	Text TextWriter

	NewTable     func(w io.Writer, columns []vector.Column, options TableOptions) (Table, error)
	Compressions []string // that its files can have inside
}

// TableOptions says how to write a file of a binary format.
type TableOptions struct {
	Compression  string
	Workers      int
	RowGroupSize int  // the most rows in one, or 0 for the default
	ByRecord     bool // a SequenceFile compresses each value, and not blocks
	IsPart       bool // it is one of a folder's files, so its schema must not depend on its values
	// Memory is the query's limit, or 0 for none. What a writer cannot hold goes to files that NewFile makes.
	Memory  int64
	NewFile func() (spill.File, error)
}

// TextWriter writes batches as text, which is put together in their order.
type TextWriter interface {
	// Header appends what starts a file.
	Header(dst []byte, columns []vector.Column) []byte
	// Rows appends a batch. Calls with different batches may overlap. A value that the format cannot hold gives a *vector.RowError.
	// anyKeys allows the keys that Hadoop writes though a reader will change them: with a tab, or a byte order mark in front.
	Rows(dst []byte, columns []vector.Column, batch *vector.Batch, anyKeys bool) ([]byte, error)
	// Enclose returns a writer for the Rows of one file, which adds what goes around them. Closing it closes w.
	Enclose(w io.WriteCloser) io.WriteCloser
}

// Table is an open file of a binary format. Closing it leaves the underlying writer open.
type Table interface {
	Write(*vector.Batch) error
	Close() error
}

// Printing is the quickest way to turn a column's values into text.
type Printing uint8

// The ways to print.
const (
	AsCast    Printing = iota // with AppendText
	AsInteger                 // with decimal.AppendInteger
	AsDecimal                 // with decimal.AppendShort
	AsText
)

// PrintedColumn is a column of a batch that is being written as text.
type PrintedColumn struct {
	*vector.Vector
	Printing Printing
}

// AppendColumns appends the first columns of a batch, loading those that are lazy.
func AppendColumns(dst []PrintedColumn, batch *vector.Batch, count int) (_ []PrintedColumn, err error) {
	for i := range count {
		c := PrintedColumn{Vector: batch.Columns[i]}
		if c.Vector == nil {
			if c.Vector, err = batch.Load(i, nil, new(vector.Vector)); err != nil {
				return nil, err
			}
		}
		switch kind := c.Type.Kind; {
		case kind == vector.Varchar:
			c.Printing = AsText
		case c.IsWide():
		case c.Type.IsInteger():
			c.Printing = AsInteger
		case kind == vector.Decimal && c.Type.Scale <= decimal.MaxShortScale:
			c.Printing = AsDecimal
		}
		dst = append(dst, c)
	}
	return dst, nil
}
