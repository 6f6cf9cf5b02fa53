package csv

import (
	"bytes"
	"cmp"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
)

// Grid finds the table among rows that are already cut into cells, as a
// spreadsheet's are, by the rules for a file that was exported from it.
type Grid struct {
	settings settings
	first    *layout // of the first table
}

// GridCell is a cell that is not empty.
type GridCell struct {
	Place  int // in its row
	Text   []byte
	IsText bool // and not a number, date or boolean, whatever it looks like
}

// GridRows yields the rows that have cells, among those numbered from up to to. The caller may change the cells.
type GridRows func(from, to int) iter.Seq2[int, []GridCell]

// GridTable is the place of a table in a grid.
type GridTable struct {
	Header   bool  // the row before From holds names
	From, To int   // the rows of values
	Extra    []int // those among them that are not data, once it is audited
	Notices  []string

	layout, first *layout
}

// NewGrid reads the options header, skip, footer and extra_rows.
func NewGrid(options *format.Options) *Grid {
	s := settings{dialect: dialect{Delimiter: ",", Quote: '"', Escape: '"', Trim: true}, hasQuote: true, hasEscape: true}
	s.readRowOptions(options)
	return &Grid{settings: s}
}

// At returns the grid of a table whose first row is known. The user's options come first.
func (g *Grid) At(top int, header bool) *Grid {
	s := g.settings
	if !s.hasSkip {
		s.skip, s.hasSkip = top, true
	}
	if !s.hasHeader {
		s.header, s.hasHeader = header, true
	}
	return &Grid{settings: s}
}

// KeepsAll reports whether the options ask for totals to be read as data.
func (g *Grid) KeepsAll() bool {
	return g.settings.extras == keepExtras || g.settings.hasFooter && g.settings.footer == 0 && g.settings.extras == ""
}

// GuessesAll reports whether no option says which rows are data.
func (g *Grid) GuessesAll() bool {
	s := g.settings
	return s.skip == 0 && (s.header || !s.hasHeader) && s.footer == 0 && s.extras != skipExtras
}

// Find returns the table among some rows, of which filled tells those that have cells.
func (g *Grid) Find(path string, filled []bool, rows GridRows) (t GridTable, _ error) {
	l, err := g.settings.sniff(path, g.head(len(filled), rows), g.first)
	if err != nil || len(l.Names) == 0 {
		return t, err
	}
	if g.first == nil {
		g.first = l
	}
	t = GridTable{Header: l.HasHeader, From: int(l.Lines), To: len(filled)}
	if l.Notice != "" {
		t.Notices = append(t.Notices, l.Notice)
	}
	for footer := g.settings.footer; t.To > t.From && (footer > 0 || !filled[t.To-1]); t.To-- {
		if filled[t.To-1] {
			footer--
		}
	}
	if t.To == t.From && t.From < len(filled) && g.settings.footer > len(filled)-t.From {
		return t, l.footerError()
	}
	l.Footer, t.layout, t.first = 0, l, g.first
	return t, nil
}

// Audit finds the Extra rows of a table that Find has returned.
func (t *GridTable) Audit(rows GridRows) (err error) {
	if t.layout == nil {
		return nil
	}
	if t.layout.Extras != keepExtras {
		err = t.findExtra(t.layout, rows)
	}
	return cmp.Or(err, t.layout.agreeWith(t.first))
}

// head returns the first rows as lines.
func (g *Grid) head(count int, rows GridRows) records.Window {
	const fewestRows, mostBytes, mostFields = 8, 1 << 20, 1 << 18
	from, to := min(g.settings.skip, count), count
	taken, width, size := 0, 0, 0
	for number, cells := range rows(from, count) {
		taken, width, size = taken+1, max(width, cells[len(cells)-1].Place+1), size+len(appendGridRow(nil, cells, 0))
		if taken == shapeRows || taken >= fewestRows && (size+taken*width > mostBytes || taken*width > mostFields) {
			to = number + 1
			break
		}
	}
	var head []byte
	next := 0
	for number, cells := range rows(from, to) {
		head, next = appendGridRow(appendBlankLines(head, number-next), cells, width), number+1
	}
	return records.Window{Data: appendBlankLines(head, to-next), Final: to == count}
}

// findExtra audits the table's rows.
func (t *GridTable) findExtra(l *layout, rows GridRows) error {
	const mostFindings = 1024
	a, next, gap := newAudit(l), t.From, false
	r := &record{row: row{fields: make([]field, l.Stride)}, places: []int{}}
	add := func(number int, cells []GridCell) {
		r.setCells(cells)
		r.offset, r.afterGap, a.line = int64(number), gap, int64(number+1)
		gap = gap && r.reach <= 1 || r.filled == 0 && l.HeedsGaps
		a.add(r)
	}
	for number, cells := range rows(t.From, t.To) {
		for len(cells) > 0 && cells[len(cells)-1].Place >= l.Width {
			cells = cells[:len(cells)-1]
		}
		for ; l.Width == 1 && next < number; next++ { // only there is an empty row data
			add(next, nil)
		}
		gap, next = gap || next < number && l.HeedsGaps, number+1
		if add(number, cells); len(a.findings) >= mostFindings {
			if err := t.takeFindings(a); err != nil {
				return err
			}
		}
	}
	a.endTable()
	return t.takeFindings(a)
}

func (t *GridTable) takeFindings(a *audit) error {
	a.sortFindings()
	for _, f := range a.findings {
		if !a.skips(f) {
			row := f.Line
			f.Line = 0
			return &format.DataError{File: a.Path, Row: row, Err: a.refusal(f)}
		}
		t.Extra, t.Notices = append(t.Extra, int(f.Line-1)), f.addNotice(t.Notices)
	}
	a.findings = a.findings[:0]
	return nil
}

// setCells makes a record of a grid's row, in time that follows its cells: only the start of its line has a comma for each empty one.
func (r *record) setCells(cells []GridCell) {
	const shown = 81 // by a message, with one to tell that there is more
	for _, place := range r.places {
		r.fields[place] = field{}
	}
	line, commas := r.data[:0], 0
	pad := func(place int) {
		for ; commas < place; commas++ {
			if line = append(line, ','); commas >= shown {
				commas = place - 1
			}
		}
	}
	r.places, r.filled, r.reach = r.places[:0], 0, 0
	for _, cell := range cells {
		pad(cell.Place)
		f := &r.fields[cell.Place]
		cell.IsText, f.Start = false, uint32(len(line)) // it only tells a header, and is costly
		line = appendGridCell(line, cell)
		if f.End = uint32(len(line)); !f.isEmpty() && line[f.Start] == '"' {
			f.Start, f.End, f.quoted = f.Start+1, f.End-1, true
		}
		if r.places = append(r.places, cell.Place); !f.isEmpty() {
			r.filled, r.reach = r.filled+1, cell.Place+1
		}
	}
	pad(len(r.fields) - 1)
	r.data, r.next = append(line, '\n'), len(line)+1
}

func appendBlankLines(dst []byte, count int) []byte {
	return append(dst, strings.Repeat("\n", max(count, 0))...)
}

// appendGridRow writes a row as one line, padded to a width.
func appendGridRow(dst []byte, cells []GridCell, width int) []byte {
	place := 0
	for _, cell := range cells {
		for ; place < cell.Place; place++ {
			dst = append(dst, ',')
		}
		dst = appendGridCell(dst, cell)
	}
	for ; place < width-1; place++ {
		dst = append(dst, ',')
	}
	return append(dst, '\n')
}

func appendGridCell(dst []byte, cell GridCell) []byte {
	const longest = 1024 // the rest of a text tells nothing about its row
	text := cell.Text
	if end := longest; len(text) > end {
		for !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	hasMarks := false
	for _, b := range text {
		if b < ' ' {
			cell.Text = bytes.Map(func(r rune) rune { return max(r, ' ') }, text)
			return appendGridCell(dst, cell)
		}
		hasMarks = hasMarks || b == ',' || b == '"'
	}
	if text = bytes.TrimSpace(text); hasMarks {
		text = bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))
	} else if !cell.IsText || infer.LookOf(text) <= infer.Word {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), text...), '"')
}
