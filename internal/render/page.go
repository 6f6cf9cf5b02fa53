package render

import (
	"slices"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/mrql/mrql/vector"
)

// page holds printable rows until the widths of their columns are known.
type page struct {
	text  []byte
	cells []cell // row after row
	rows  int
}

type cell struct {
	start, end int // in the page's text
	width      int // on a terminal
}

// The size at which a page is printed.
const (
	pageRows  = 10_000
	pageCells = 200_000
	pageBytes = 4 << 20
)

func (p *page) isFull() bool {
	return p.rows >= pageRows || len(p.cells) >= pageCells || len(p.text) >= pageBytes
}

func (p *page) clear() { p.text, p.cells, p.rows = p.text[:0], p.cells[:0], 0 }

func (p *page) add(columns []*vector.Vector, row int) {
	for _, v := range columns {
		start := len(p.text)
		if v.IsNull(row) {
			p.text = append(p.text, "NULL"...)
		} else {
			p.text = v.AppendText(p.text, row)
		}
		width := len(p.text) - start
		if slices.ContainsFunc(p.text[start:], func(b byte) bool { return !isPlain(b) }) {
			p.text = appendPrintable(p.text[:start], v.Text(row))
			width = twwidth.WidthNoCache(string(p.text[start:]))
		}
		p.cells = append(p.cells, cell{start, len(p.text), width})
	}
	p.rows++
}

func (p *page) row(i int) []cell {
	columns := len(p.cells) / p.rows
	return p.cells[i*columns:][:columns]
}

func (p *page) textOf(c cell) []byte { return p.text[c.start:c.end] }
