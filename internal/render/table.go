package render

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/mrql/mrql/vector"
)

const (
	// drawnRows is the length of the longest table that tablewriter draws whole.
	// It takes tens of microseconds for a row, so for a longer table it draws
	// the frame, and the rows are padded to match.
	drawnRows = 100
	// maxWidth keeps one huge value from padding every row. It overflows its column.
	maxWidth = 1000
)

// Table prints rows in a grid, a page at a time. When a page needs wider
// columns than the one before, the grid starts again under a new header.
type Table struct {
	out    *bufio.Writer // keeps the first error, which Flush returns
	names  []string
	aligns []tw.Align
	page   page
	widths []int
	bottom []byte // the line that closes the open grid, or nil
	titles int
	rows   int // in this section
	total  int
}

// NewTable returns a table that prints to w.
func NewTable(w io.Writer, columns []vector.Column) *Table {
	t := &Table{out: bufio.NewWriterSize(w, 64<<10)}
	for _, column := range columns {
		align := tw.AlignLeft
		if column.Type.Kind.IsNumber() {
			align = tw.AlignRight
		}
		t.names, t.aligns = append(t.names, Printable(column.Name)), append(t.aligns, align)
	}
	return t
}

// Section ends the rows so far, and starts a new grid under a title.
func (t *Table) Section(title string) error {
	if t.titles > 0 || t.rows > 0 {
		if err := t.endSection(); err != nil {
			return err
		}
		t.print([]byte("\n"))
	}
	t.titles++
	_, err := fmt.Fprintln(t.out, Printable(title))
	return err
}

// Rows adds the rows of a batch, which it only borrows.
func (t *Table) Rows(batch *vector.Batch) error {
	columns := batch.Columns[:len(t.names)]
	for i, v := range columns {
		if v == nil {
			if _, err := batch.Load(i, nil, new(vector.Vector)); err != nil {
				return err
			}
		}
	}
	for row := range batch.Len {
		if t.page.isFull() {
			if err := t.printPage(); err != nil {
				return err
			}
		}
		t.page.add(columns, row)
		t.rows++
		t.total++
	}
	return nil
}

// Close prints the last rows and the count. It does not close the writer.
func (t *Table) Close() error {
	if err := t.endSection(); err != nil {
		return err
	}
	if t.titles > 1 {
		t.print(fmt.Appendf(nil, "\n%s in %d partitions\n", Count(t.total, "row"), t.titles))
	}
	return t.out.Flush()
}

func (t *Table) endSection() error {
	if err := t.printPage(); err != nil {
		return err
	}
	t.print(t.bottom)
	_, err := fmt.Fprintln(t.out, Count(t.rows, "row"))
	t.widths, t.bottom, t.rows = nil, nil, 0
	return err
}

// Count returns a number and a noun, such as "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (t *Table) print(text []byte) { _, _ = t.out.Write(text) }

func (t *Table) printPage() error {
	defer t.page.clear()
	widths, overflows := t.measure()
	drawn := 0
	if !slices.Equal(widths, t.widths) {
		if t.page.rows <= drawnRows && !overflows {
			drawn = t.page.rows
		}
		t.widths = widths
		if err := t.openGrid(drawn); err != nil {
			return err
		}
	}
	for i := drawn; i < t.page.rows; i++ {
		t.print(t.appendRow(t.out.AvailableBuffer(), t.page.row(i)))
	}
	return t.out.Flush()
}

// measure returns the widths that the grid needs once it has the page's rows.
func (t *Table) measure() (widths []int, overflows bool) {
	widths = slices.Clone(t.widths)
	if widths == nil {
		for _, name := range t.names {
			widths = append(widths, max(twwidth.WidthNoCache(name), 1))
		}
	}
	for row := range t.page.rows {
		for i, c := range t.page.row(row) {
			if c.width > maxWidth {
				overflows = true
			} else {
				widths[i] = max(widths[i], c.width)
			}
		}
	}
	return widths, overflows
}

// openGrid closes any open grid, and prints a header and the page's first rows.
func (t *Table) openGrid(rows int) error {
	var grid bytes.Buffer
	alignment := tw.CellAlignment{PerColumn: t.aligns}
	writer := tablewriter.NewTable(&grid,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(alignment), tablewriter.WithRowAlignmentConfig(alignment))
	texts := make([]string, len(t.names))
	for i, name := range t.names {
		texts[i] = string(t.appendPadded(nil, i, []byte(name), twwidth.WidthNoCache(name)))
	}
	writer.Header(texts)
	// The rule under the header is drawn only above a row, so a blank one stands in.
	standIn := rows == 0 && t.page.rows > 0
	if standIn {
		if err := writer.Append(slices.Repeat([]string{" "}, len(texts))); err != nil {
			return err
		}
	}
	for row := range rows {
		texts = make([]string, len(t.names))
		for i, c := range t.page.row(row) {
			texts[i] = string(t.page.textOf(c))
		}
		if err := writer.Append(texts); err != nil {
			return err
		}
	}
	if err := writer.Render(); err != nil {
		return err
	}
	top, bottom := cutLastLine(grid.Bytes())
	if standIn {
		top, _ = cutLastLine(top)
	}
	t.print(t.bottom)
	t.print(top)
	t.bottom = bottom
	return nil
}

func cutLastLine(text []byte) (before, last []byte) {
	at := bytes.LastIndexByte(bytes.TrimSuffix(text, []byte("\n")), '\n') + 1
	return text[:at], text[at:]
}

func (t *Table) appendRow(dst []byte, cells []cell) []byte {
	for i, c := range cells {
		dst = append(t.appendPadded(append(dst, "│ "...), i, t.page.textOf(c), c.width), ' ')
	}
	return append(dst, "│\n"...)
}

func (t *Table) appendPadded(dst []byte, column int, text []byte, width int) []byte {
	if t.aligns[column] == tw.AlignLeft {
		dst, text = append(dst, text...), nil
	}
	for range t.widths[column] - width {
		dst = append(dst, ' ')
	}
	return append(dst, text...)
}
