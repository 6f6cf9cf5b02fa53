package report

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

const (
	// drawnRows is the length of the longest table that tablewriter draws whole.
	// It takes tens of microseconds for a row, so for a longer table it draws
	// the frame, and the rows are padded to match.
	drawnRows = 100
	// maxPadded keeps one huge value from padding every row when nothing is cut. It overflows its column.
	maxPadded = 1000
	// Columns are left out rather than have their text or name cut to less than these.
	leastText, leastName = 14, 8
)

// grid is a table on a terminal, printed a page at a time. When a page needs
// other widths than the one before, the grid starts again under a new header.
type grid struct {
	*terminal
	columns []vector.Column
	page    page
	values  []int // the width of each column's widest value so far
	slots   []slot
	bottom  []byte // the line that closes the open grid, or nil
}

func (t *terminal) table(columns []vector.Column, patterns []*pattern.Pattern) table {
	return &grid{terminal: t, columns: columns, values: make([]int, len(columns)), page: page{null: "NULL", escape: appendShown, patterns: patterns}}
}

// appendShown appends printable text, in quotes if it would pass for NULL.
func appendShown(dst, text []byte) []byte {
	if string(bytes.TrimSpace(text)) == "NULL" {
		return append(escape.AppendPrintable(append(dst, '\''), text), '\'')
	}
	return escape.AppendPrintable(dst, text)
}

func (g *grid) row(columns []*vector.Vector, row int) error {
	if g.page.isFull() {
		if err := g.printPage(); err != nil {
			return err
		}
	}
	g.page.add(columns, row)
	return nil
}

func (g *grid) gap() { g.page.addGap(len(g.columns)) }

func (g *grid) flush() error {
	if g.page.rows == 0 {
		return nil
	}
	return g.printPage()
}

func (g *grid) finish(rows tally) error {
	if err := g.printPage(); err != nil {
		return err
	}
	g.write(g.bottom)
	count := rows.String()
	if slices.ContainsFunc(g.slots, func(s slot) bool { return s.column == hiddenColumns }) {
		count += fmt.Sprintf(", %d columns (%d shown)", len(g.columns), len(g.slots)-1)
	}
	g.lines(wrap(count, g.style.Width)...)
	return nil
}

func (g *grid) abandon() { g.write(g.bottom) }

func (g *grid) printPage() error {
	defer g.page.clear()
	limit := math.MaxInt
	if g.style.Width == 0 {
		limit = maxPadded
	}
	g.page.alignNumbers()
	overflows := g.page.widen(g.values, limit)
	drawn := 0
	if slots := g.layout(); !slices.Equal(slots, g.slots) {
		if g.page.rows <= drawnRows && !overflows && !slices.ContainsFunc(g.page.cells, g.isMismeasured) {
			drawn = g.page.rows
		}
		g.slots = slots
		if err := g.open(drawn); err != nil {
			return err
		}
	}
	for row := drawn; row < g.page.rows; row++ {
		line, cells := g.out.AvailableBuffer(), g.page.row(row)
		for _, s := range g.slots {
			line = append(g.appendCell(append(line, "│ "...), s, cells), ' ')
		}
		g.write(append(line, "│\n"...))
	}
	return nil
}

// isMismeasured reports whether tablewriter would give a cell another width, as it does to emoji that are joined.
func (g *grid) isMismeasured(c cell) bool {
	return c.width != c.end-c.start && c.width != twwidth.Width(string(g.page.textOf(c)))
}

// layout gives every value but text its whole width, since a number or a date
// that is cut reads as another.
func (g *grid) layout() []slot {
	wants, needs := make([]int, len(g.columns)), make([]int, len(g.columns))
	for i, column := range g.columns {
		header, values := widest(escape.Printable(column.Name), typeLabel(column.Type)), g.values[i]
		if g.style.NoHeader {
			header = 1
		}
		wants[i] = max(header, values)
		if column.Type.Kind.PrintsAnyText() {
			values = min(values, leastText)
		}
		needs[i] = max(min(header, leastName), values)
	}
	return fit(wants, needs, g.style.Width)
}

// open closes any open grid, and prints a header and the page's first rows.
func (g *grid) open(rows int) error {
	var drawing bytes.Buffer
	writer := tablewriter.NewTable(&drawing,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off), tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone))
	if !g.style.NoHeader {
		writer.Header(lists.Map(g.slots, g.header))
	}
	// The rule under the header is drawn only above a row, so a blank one stands in.
	standIn := rows == 0 && (g.page.rows > 0 || g.style.NoHeader)
	if standIn {
		if err := writer.Append(lists.Map(g.slots, func(s slot) string { return spaces(s.width) })); err != nil {
			return err
		}
	}
	for row := range rows {
		if err := writer.Append(lists.Map(g.slots, func(s slot) string { return string(g.appendCell(nil, s, g.page.row(row))) })); err != nil {
			return err
		}
	}
	if err := writer.Render(); err != nil {
		return err
	}
	top, bottom := cutLastLine(drawing.Bytes())
	if standIn {
		top, _ = cutLastLine(top)
	}
	if g.bottom == nil {
		g.block()
	}
	g.write(g.bottom)
	g.write(top)
	g.bottom = bottom
	return nil
}

func cutLastLine(text []byte) (before, last []byte) {
	at := bytes.LastIndexByte(bytes.TrimSuffix(text, []byte("\n")), '\n') + 1
	return text[:at], text[at:]
}

func (g *grid) header(s slot) string {
	if s.column == hiddenColumns {
		return g.style.paint(faint, cutMark) + "\n" + spaces(s.width)
	}
	column, align := g.columns[s.column], alignLeft
	if column.Type.Kind.IsNumber() {
		align = alignRight
	}
	kind := typeLabel(column.Type)
	if len(kind) > s.width && column.Type.Kind == vector.Decimal {
		kind = vector.Decimal.String()
	}
	return g.style.paint(bold, align(cut(escape.Printable(column.Name), s.width), s.width)) + "\n" +
		g.style.paint(faint, align(cut(kind, s.width), s.width))
}

// typeLabel names a type in a header. A struct's fields are named by the data, and may be many.
func typeLabel(t vector.Type) string {
	const longest = 40
	return cut(escape.Printable(t.String()), longest)
}

// appendCell appends a row's cell, cut or padded to its slot.
func (g *grid) appendCell(dst []byte, s slot, cells []cell) []byte {
	if s.column == hiddenColumns {
		return append(dst, g.style.paint(faint, cutMark)...)
	}
	c := cells[s.column]
	text, width := g.page.textOf(c), c.width
	if width > s.width && g.style.Width > 0 {
		short := cut(string(text), s.width)
		text, width = []byte(short), widthOf(short)
	}
	right := g.columns[s.column].Type.Kind.IsNumber()
	if c.isMark && g.style.Colour {
		return append(appendAligned(append(dst, faint...), text, s.width-width, right), plain...)
	}
	return appendAligned(dst, text, s.width-width, right)
}
