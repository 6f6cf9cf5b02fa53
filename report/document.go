// Package report shows results to people: as tables and charts on a terminal,
// in Markdown, or on an HTML page.
package report

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/yuin/goldmark/ast"

	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

// Style says how much to show. Width and Colour apply to the table format only.
type Style struct {
	Width    int           // in terminal columns; at 0 nothing is cut
	Colour   bool          // whether to use escape sequences
	MaxRows  int           // a longer table shows its first and last rows; at 0 every row is shown
	NoHeader bool          // a table on a terminal has only its rows
	Memory   int64         // unless it is 0, a chart that needs over half of it is refused
	Reload   time.Duration // unless it is 0, how often a web page loads itself again
}

// A format writes the blocks of a document. It is given raw text, and escapes it.
// It leaves write errors to its output.
type format interface {
	title(text string, level int)
	heading(partition string)
	paragraph(text string)
	plan(lines []string)
	prose(*prose, ast.Node)
	table([]vector.Column, []*pattern.Pattern) table
	chart(*plot)
	tiles([]tile)
	end()
}

// output keeps its first error, which Flush returns.
type output struct{ *bufio.Writer }

// Write passes text on in one piece, so that no character is split on its way to a terminal.
func (o output) Write(text []byte) (int, error) {
	if len(text) > o.Available() {
		_ = o.Flush()
	}
	return o.Writer.Write(text)
}

// A section takes the rows of one partition, or of a result that has none.
type section interface {
	add(*vector.Batch) error
	finish() error
	// abandon closes what has been written of a query that failed.
	abandon()
}

// Document is a sequence of titles, paragraphs, tables and charts. It is an mrql.Output.
// A result that was started but not finished is dropped by whatever comes next.
type Document struct {
	out       output
	format    format
	maxRows   int
	memory    int64
	titled    bool
	patterns  *pattern.Set
	colours   map[string]int // of series, by their names
	nextChart Chart
	result    result
}

type result struct {
	columns    []vector.Column
	patterns   []*pattern.Pattern
	chart      Chart // without a kind, it is a table
	roles      roles
	section    section // nil before the first, and in partitions that are not shown
	partitions int
	rows       int
}

// NewDocument returns a document in the format table, line, markdown or html.
func NewDocument(w io.Writer, format string, style Style) *Document {
	d := &Document{out: output{bufio.NewWriterSize(w, 64<<10)}, maxRows: style.MaxRows, memory: style.Memory}
	switch format {
	case "markdown":
		d.format = &markdown{blocks: blocks{out: d.out}}
	case "html":
		d.format = &webPage{out: d.out, reload: style.Reload}
	case "line":
		d.format = lineFormat{&terminal{blocks: blocks{out: d.out}, style: style}}
	default:
		d.format = &terminal{blocks: blocks{out: d.out}, style: style}
	}
	return d
}

// Title adds a heading. The first one names the document.
func (d *Document) Title(text string) error {
	d.abandon()
	d.title(text, 1)
	return d.out.Flush()
}

func (d *Document) title(text string, level int) {
	if level == 1 && d.titled {
		level = 2
	}
	d.titled = d.titled || level == 1
	d.format.title(text, level)
}

// Print adds a paragraph.
func (d *Document) Print(text string) error {
	d.abandon()
	d.format.paragraph(text)
	return d.out.Flush()
}

// Plan adds the lines of EXPLAIN.
func (d *Document) Plan(lines []string) error {
	d.abandon()
	d.format.plan(lines)
	return d.out.Flush()
}

// Chart has the next result drawn.
func (d *Document) Chart(chart Chart) { d.nextChart = chart }

// Present gives the patterns for the numbers of the results that follow.
func (d *Document) Present(_ string, patterns *pattern.Set) { d.patterns = patterns }

// Start begins a result.
func (d *Document) Start(columns []vector.Column) (err error) {
	d.abandon()
	d.result, d.nextChart = result{columns: columns, patterns: d.patterns.For(columns), chart: d.nextChart}, Chart{}
	if r := &d.result; r.chart.Kind != "" && r.chart.Kind != Tiles {
		r.roles, err = r.chart.roles(columns)
	}
	return err
}

// Partition starts a table or chart for the rows that follow. MaxRows limits
// the rows of each, and how many are shown.
func (d *Document) Partition(name string) error {
	if err := d.finishSection(); err != nil {
		return err
	}
	if d.result.partitions++; d.maxRows == 0 || d.result.partitions <= d.maxRows {
		d.format.heading(name)
		d.startSection()
	}
	return nil
}

// Rows adds the rows of a batch, which it only borrows.
func (d *Document) Rows(batch *vector.Batch) error {
	if d.result.section == nil && d.result.partitions == 0 {
		d.startSection()
	}
	if d.result.rows += batch.Len; d.result.section == nil {
		return nil
	}
	loaded := vector.Batch{Len: batch.Len}
	for i := range d.result.columns {
		v, err := batch.Load(i, nil, new(vector.Vector))
		if err != nil {
			return err
		}
		loaded.Columns = append(loaded.Columns, v)
	}
	if err := d.result.section.add(&loaded); err != nil {
		return err
	}
	return d.out.Flush()
}

// Flush shows the rows of a table that wait for a page to fill.
func (d *Document) Flush() error {
	if e, ok := d.result.section.(*excerpt); ok {
		if err := e.flush(); err != nil {
			return err
		}
	}
	return d.out.Flush()
}

// Finish ends a result.
func (d *Document) Finish() error {
	r := &d.result
	if r.section == nil && r.partitions == 0 {
		d.startSection()
	}
	if err := d.finishSection(); err != nil {
		return err
	}
	if r.partitions > 1 {
		total := fmt.Sprintf("%s in %d partitions", plural.Count(r.rows, "row"), r.partitions)
		if d.maxRows > 0 && r.partitions > d.maxRows {
			total += fmt.Sprintf(" (the first %d shown)", d.maxRows)
		}
		d.format.paragraph(total)
	}
	return d.out.Flush()
}

// Close ends the document. It does not close the writer.
func (d *Document) Close() error {
	d.abandon()
	d.format.end()
	return d.out.Flush()
}

func (d *Document) startSection() {
	switch r := &d.result; r.chart.Kind {
	case "":
		r.section = newExcerpt(d.format.table(r.columns, r.patterns), r.columns, d.maxRows)
	case Tiles:
		r.section = &tileRow{format: d.format, columns: columnsOf(r.columns, r.patterns)}
	default:
		r.section = &chartRows{Chart: r.chart, roles: r.roles, document: d, columns: columnsOf(r.columns, r.patterns), limit: heldBytes}
	}
}

func (d *Document) finishSection() error {
	open := d.result.section
	if d.result.section = nil; open == nil {
		return nil
	}
	return open.finish()
}

func (d *Document) abandon() {
	if d.result.section != nil {
		d.result.section.abandon()
	}
	d.result = result{}
}
