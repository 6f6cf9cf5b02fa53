package report

import (
	"bytes"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

// lineFormat is the terminal's, with a line for each value of a table, so that wide rows are not cut.
type lineFormat struct{ *terminal }

type lineTable struct {
	*terminal
	columns []vector.Column
	labels  []string
	page    page
}

func (f lineFormat) table(columns []vector.Column, patterns []*pattern.Pattern) table {
	t := &lineTable{terminal: f.terminal, columns: columns, page: page{null: "NULL", escape: appendShown, patterns: patterns}}
	for _, column := range columns {
		t.labels = append(t.labels, escape.Printable(column.Name))
	}
	width := widest(t.labels...)
	for i, name := range t.labels {
		t.labels[i] = spaces(width-widthOf(name)) + f.style.paint(bold, name) + " = "
	}
	return t
}

func (t *lineTable) row(columns []*vector.Vector, row int) error {
	if t.page.isFull() {
		t.printPage()
	}
	t.page.add(columns, row)
	return nil
}

func (t *lineTable) gap()         { t.printPage(); t.block(gapMark) }
func (t *lineTable) flush() error { t.printPage(); return nil }
func (t *lineTable) abandon()     {}

func (t *lineTable) finish(rows tally) error {
	if t.printPage(); rows.needsCaption() {
		t.block(rows.String())
	}
	return nil
}

func (t *lineTable) printPage() {
	defer t.page.clear()
	t.page.alignNumbers()
	for row := range t.page.rows {
		t.block()
		for i, c := range t.page.row(row) {
			text := t.page.textOf(c)
			if c.isMark {
				text = []byte(t.style.paint(faint, string(text)))
			} else if t.columns[i].Type.Kind.IsNumber() {
				text = bytes.TrimRight(text, " ")
			}
			t.write(append(append(append(t.out.AvailableBuffer(), t.labels[i]...), text...), '\n'))
		}
	}
}
