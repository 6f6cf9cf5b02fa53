package render

import (
	"io"

	"github.com/mrql/mrql/vector"
)

// Table is a document of one result.
type Table struct{ *Document }

// NewTable returns a table that prints to w.
func NewTable(w io.Writer, columns []vector.Column) *Table {
	d := NewDocument(w, "table", Style{})
	d.result.columns = columns
	return &Table{d}
}

// Section starts a new grid under a title.
func (t *Table) Section(title string) error { return t.Partition(title) }

// Close prints the last rows and the count.
func (t *Table) Close() error { return t.Finish() }
