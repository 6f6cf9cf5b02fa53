package xlsx

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/mrql/mrql/internal/values/decimal"
)

// merge is a cellRange of merged cells, in less memory, since a sheet may have some in every row.
type merge struct {
	top, bottom int32
	left, right int16
}

const mergeSize = 12

func packMerge(r cellRange) merge {
	return merge{int32(r.Top), int32(r.Bottom), int16(r.Left), int16(r.Right)}
}

func (m merge) isTall() bool { return m.bottom-m.top > 1 }
func (m merge) isWide() bool { return m.right-m.left > 1 }

// mergesAt returns those that start in a row.
func (s *sheet) mergesAt(row int) []merge {
	from, _ := slices.BinarySearchFunc(s.merges, row, func(m merge, row int) int { return cmp.Compare(int(m.top), row) })
	to := from
	for to < len(s.merges) && int(s.merges[to].top) == row {
		to++
	}
	return s.merges[from:to]
}

// tallHeader returns the last row of a header in which some names are merged
// downwards, beside others that are merged across the names below them.
func (s *sheet) tallHeader() (row int, found bool) {
	i := slices.IndexFunc(s.merges, func(m merge) bool { return m.isTall() && !m.isWide() })
	if i < 0 || int(s.merges[i].bottom) > len(s.filled) {
		return 0, false
	}
	top, last := s.row(int(s.merges[i].top)), s.row(int(s.merges[i].bottom)-1)
	isGroup := func(m merge) bool {
		return int(m.bottom) <= last.number && m.isWide() && top.cell(int(m.left)).isFilled() && last.cell(int(m.left)+1).isFilled()
	}
	if top.countValues() > 0 || !slices.ContainsFunc(s.mergesAt(top.number), isGroup) {
		return 0, false
	}
	for above := range s.rows(0, top.number) {
		if len(above.cells) > len(last.cells) { // it is no title, so it may be the header, and these rows data
			return 0, false
		}
	}
	return last.number, true
}

// header returns a row with the names that are merged into it from above.
func (s *sheet) header(number int) *row {
	header := s.row(number)
	for above := range s.rows(0, number) {
		for _, m := range s.mergesAt(above.number) {
			if name := above.cell(int(m.left)); number < int(m.bottom) && name.isFilled() {
				name.text = bytes.Clone(name.text)
				header.fill(name)
			}
		}
	}
	return header
}

// headings returns the rows of a table that are one text, merged across all its columns.
func (s *sheet) headings(t *table) (rows []int) {
	left, right := t.Places[0], t.Places[len(t.Places)-1]+1
	isAcross := func(m merge) bool { return int(m.top) >= t.From && int(m.left) <= left && int(m.right) >= right }
	if right-left == 1 || !slices.ContainsFunc(s.merges, isAcross) {
		return nil
	}
	for r := range s.rows(t.From, maxRows) {
		isHeading := func(m merge) bool { return isAcross(m) && r.cell(int(m.left)).has(isText) }
		if len(r.cells) == 1 && !t.skips(r.number) && slices.ContainsFunc(s.mergesAt(r.number), isHeading) {
			rows = append(rows, r.number)
		}
	}
	return rows
}

// fillMerged returns a table's rows with the value of a merged cell in each of its rows that has values of its own.
func (s *sheet) fillMerged(t *table, store *store) ([]block, error) {
	if !t.FillsMerged || !slices.ContainsFunc(s.merges, func(m merge) bool { return m.isTall() && int(m.top) >= t.From }) {
		return s.blocks, nil
	}
	type repeat struct {
		cell
		bottom int
	}
	var repeats []repeat
	out := store.newRowWriter(s.ctx, t.File)
	for r := range s.rowsOf(t) {
		if len(r.cells) == 0 {
			continue
		}
		repeats = slices.DeleteFunc(repeats, func(from repeat) bool { return from.bottom <= r.number })
		for _, m := range s.mergesAt(r.number) {
			if value := r.cell(int(m.left)); m.isTall() && value.isFilled() {
				_, isQuantity := decimal.ParseFloat(value.text)
				value.text, value.traits = bytes.Clone(value.text), value.traits|isRepeat.when(isQuantity || value.has(isDuration))
				if place, found := slices.BinarySearchFunc(repeats, value.column, func(a repeat, column int) int { return cmp.Compare(a.column, column) }); found {
					repeats[place] = repeat{value, int(m.bottom)}
				} else {
					repeats = slices.Insert(repeats, place, repeat{value, int(m.bottom)})
				}
			}
		}
		for _, from := range repeats {
			r.fill(from.cell)
		}
		out.startRow(r.number)
		for _, c := range r.cells {
			out.add(c)
		}
		if out.err != nil {
			break
		}
	}
	blocks := out.finish()
	if err := cmp.Or(s.err, out.err); err != nil {
		return nil, t.File.WrapError(err)
	}
	return blocks, nil
}

// addUnmerged follows a column that repeats a merged number with a hidden one that has it once.
func (d *dataset) addUnmerged(column int) {
	c := d.Schema[column]
	c.Name, c.Hidden, c.HasText = c.Name+" (unmerged)", true, false
	d.Schema[column].Unmerged = c.Name
	d.Schema, d.Unmerged = append(d.Schema, c), append(d.Unmerged, column)
}
