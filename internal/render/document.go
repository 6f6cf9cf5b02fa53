package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/mrql/mrql/vector"
)

// Style says what the reader's terminal can show.
type Style struct {
	Width   int  // in terminal columns; at 0 nothing is cut
	Colour  bool // whether to use escape sequences
	MaxRows int  // a longer table shows its first and last rows; at 0 every row is shown
}

// Document is a sequence of titles, paragraphs, tables and charts.
type Document struct {
	w     io.Writer
	table *Table
}

// NewDocument returns a document in the format table, markdown or html.
func NewDocument(w io.Writer, _ string, _ Style) *Document { return &Document{w: w} }

// Start begins a result.
func (d *Document) Start(columns []vector.Column) error {
	d.table = NewTable(d.w, columns)
	return nil
}

// Partition names the partition of the rows that follow.
func (d *Document) Partition(name string) error { return d.table.Section(name) }

// Rows adds the rows of a batch, which it only borrows.
func (d *Document) Rows(batch *vector.Batch) error { return d.table.Rows(batch) }

// Finish ends a result.
func (d *Document) Finish() error { return d.table.Close() }

// Plan adds the lines of EXPLAIN.
func (d *Document) Plan(lines []string) error {
	_, err := fmt.Fprintln(d.w, strings.Join(lines, "\n"))
	return err
}

// Title adds a heading.
func (d *Document) Title(text string) error { return d.Print(text) }

// Print adds a paragraph.
func (d *Document) Print(text string) error { return d.Plan([]string{Printable(text)}) }

// Chart has the next result drawn as a bar or line chart.
func (d *Document) Chart(kind string) error { return fmt.Errorf("cannot draw a %s chart", kind) }

// Close ends the document. It does not close the writer.
func (d *Document) Close() error { return nil }
