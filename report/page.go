package report

import (
	"slices"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

// page holds printable rows until the widths of their columns are known.
type page struct {
	null     string                        // how NULL is shown
	escape   func(dst, text []byte) []byte // how text is shown
	patterns []*pattern.Pattern            // of each column
	text     []byte
	cells    []cell // row after row
	rows     int
	number   []byte   // the latest in a pattern, before it is escaped
	places   []places // of each column
}

type cell struct {
	start, end int  // in the page's text
	width      int  // on a terminal
	isMark     bool // it is NULL or a gap, not a value
}

// The size at which a page is printed.
const (
	pageRows  = 10_000
	pageCells = 200_000
	pageBytes = 4 << 20
)

// gapMark stands in each column for rows that are left out.
const gapMark = "⋮"

func (p *page) isFull() bool {
	return p.rows >= pageRows || len(p.cells) >= pageCells || len(p.text) >= pageBytes
}

func (p *page) clear() { p.text, p.cells, p.rows = p.text[:0], p.cells[:0], 0 }

func (p *page) add(columns []*vector.Vector, row int) {
	for _, v := range columns[len(p.places):] {
		if p.places = append(p.places, places{}); p.patterns[len(p.places)-1] == nil {
			p.places[len(p.places)-1] = placesOf(v.Type)
		}
	}
	for i, v := range columns {
		start := len(p.text)
		if v.IsNull(row) {
			p.text = append(p.text, p.null...)
		} else if p.patterns[i] != nil {
			p.number = p.patterns[i].Append(p.number[:0], v, row)
			p.text = p.escape(p.text, p.number)
		} else {
			p.text = appendEscaped(p.text, v, row, p.escape)
		}
		p.endCell(start, v.IsNull(row))
	}
	p.rows++
}

// appendEscaped appends a value that is not NULL, and passes any text in it through escape.
func appendEscaped(dst []byte, v *vector.Vector, row int, escape func(dst, text []byte) []byte) []byte {
	switch {
	case v.Type.Kind == vector.Varchar:
		return escape(dst, v.Text(row))
	case v.Type.Kind.PrintsAnyText():
		return escape(dst, v.AppendText(nil, row))
	}
	return v.AppendText(dst, row)
}

func (p *page) addGap(columns int) {
	for range columns {
		p.text = append(p.text, gapMark...)
		p.endCell(len(p.text)-len(gapMark), true)
	}
	p.rows++
}

func (p *page) endCell(start int, isMark bool) {
	c := cell{start, len(p.text), len(p.text) - start, isMark}
	if slices.ContainsFunc(p.text[start:], escape.IsNotPlain) {
		c.width = widthOf(string(p.text[start:]))
	}
	p.cells = append(p.cells, c)
}

func (p *page) row(i int) []cell {
	columns := len(p.cells) / p.rows
	return p.cells[i*columns:][:columns]
}

func (p *page) textOf(c cell) []byte { return p.text[c.start:c.end] }

// widen raises widths to hold each of the page's cells that is no wider than limit, and reports whether any is wider.
func (p *page) widen(widths []int, limit int) (overflows bool) {
	for row := range p.rows {
		for i, c := range p.row(row) {
			if c.width > limit {
				overflows = true
			} else {
				widths[i] = max(widths[i], c.width)
			}
		}
	}
	return overflows
}
