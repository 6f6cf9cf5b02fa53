package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// contents is the cells of a sheet as SQL would spell them, and what the layout needs to know of them at once.
type contents struct {
	ctx    context.Context
	blocks []block
	area   cellRange // outside which the cells are passed over
	err    error     // that cut short a pass over the rows

	filled   []bool  // for each row up to the last, whether it has a value
	used     []bool  // the same for each column
	formulas traits  // that some have
	merges   []merge // by their top rows
	// mrqlRows is the number of rows, even empty ones, if the sheet is as mrql wrote it, and else 0.
	mrqlRows int
}

// readContents passes a sheet's XML to the store.
func (w *workbook) readContents(s *sheet) error {
	s.contents = &contents{ctx: w.parts.ctx, area: cellRange{0, 0, maxRows, maxColumns}}
	out := w.store.newRowWriter(s.ctx, w.parts.file)
	w.asWritten = w.isAsWritten(s)
	var spelled []byte
	var lastRow, lastColumn int
	p := new(sheetParser)
	parse := func(visit func(*storedCell) error) error { p.visit = visit; return p.parse(w.parts, s.part) }
	err := pipeline(w.parts.file.Workers, parse, func(c *storedCell) (err error) {
		if c.row < lastRow || c.row == lastRow && c.column <= lastColumn { // Excel refuses it too
			return damaged(fmt.Errorf("cell %s%d comes after %s%d", columnLetters(c.column), c.row, columnLetters(lastColumn), lastRow))
		}
		if c.row > lastRow {
			out.startRow(c.row - 1)
		}
		if lastRow, lastColumn = c.row, c.column; c.hasFormula {
			f := c.asFormula()
			s.formulas |= f.traits
			out.addFormula(f)
		}
		value := cell{column: c.column - 1}
		if value.text, value.traits, err = w.valueOf(c, &spelled); value.isFilled() {
			if c.row > len(s.filled) {
				s.filled = append(s.filled, make([]bool, c.row-len(s.filled))...)
			}
			if c.column > len(s.used) {
				s.used = vector.Extend(s.used, c.column)
			}
			s.filled[c.row-1], s.used[value.column] = true, true
			out.add(value)
		}
		if err != nil {
			return err
		}
		return out.err
	})
	if err != nil {
		return err
	}
	if p.tables > len(s.tables) {
		return s.lostTable()
	}
	if w.asWritten {
		s.mrqlRows = p.lastRow
	}
	s.merges = p.merges
	slices.SortFunc(s.merges, func(a, b merge) int { return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.left, b.left)) })
	s.blocks = out.finish()
	return cmp.Or(out.err, w.parts.fault, s.ctx.Err())
}

var errNoSuchText = damaged(errors.New("a cell refers to a text that is not there"))

// valueOf spells what a cell holds, in scratch if need be.
func (w *workbook) valueOf(c *storedCell, scratch *[]byte) (text []byte, t traits, err error) {
	switch {
	case c.hasFormula && c.lacksValue():
		// It is an error only within the table, which a stand-in helps to find.
		*scratch, t = append((*scratch)[:0], '0'), isNumber
	case c.kind == sharedCell:
		index, rest, ok := cutNumber(bytes.TrimSpace(c.value))
		if !ok || len(rest) > 0 {
			return nil, 0, errNoSuchText
		}
		text, err = w.shared.text(index)
		text, t = w.textOf(c, text)
		return text, t, err
	case c.kind == textCell || c.kind == inlineCell:
		text, t = w.textOf(c, c.value)
		return text, t, nil
	case c.kind == booleanCell, c.kind == numberCell && w.displayOf(c.style) == asBoolean && (string(c.value) == "0" || string(c.value) == "1"):
		truth, err := strconv.ParseBool(string(bytes.TrimSpace(c.value)))
		if number, isNumeric := decimal.ParseFloat(c.value); err != nil && isNumeric {
			truth = number != 0
		} else if err != nil {
			return bytes.TrimSpace(c.value), 0, nil
		}
		*scratch = strconv.AppendBool((*scratch)[:0], truth)
	case c.kind == errorCell && string(c.value) == "#N/A":
		return nil, 0, nil
	case c.kind == errorCell:
		return c.value, 0, nil
	case c.kind == isoDateCell:
		*scratch = appendISO((*scratch)[:0], bytes.TrimSpace(c.value), w.displayOf(c.style))
	case c.style != 0 && uint(c.style) >= uint(len(w.displays)):
		return nil, 0, damaged(fmt.Errorf("the style of cell %s%d is missing from it, and only that tells a date from a number", columnLetters(c.column), c.row))
	default:
		*scratch, t = appendStored((*scratch)[:0], bytes.TrimSpace(c.value), w.displayOf(c.style), w.is1904)
	}
	return *scratch, t, nil
}

// textOf trims a text as in CSV, where the format Text plays the part of quotes.
func (w *workbook) textOf(c *storedCell, text []byte) ([]byte, traits) {
	display := w.displayOf(c.style)
	if w.trim && display != asText && len(text) > 0 && (text[0] == ' ' || text[len(text)-1] == ' ') {
		text = bytes.Trim(text, " ")
	}
	// A Book writes what Excel cannot hold as text, in the format of its column.
	return text, isText.when(!w.asWritten || display == asText) | isDuration.when(display == asElapsed && isInterval(text))
}

// rows yields the rows from up to to that have a value or a formula. The caller only borrows each, and must check err.
func (c *contents) rows(from, to int) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		var reader rowReader
		area := c.area.between(from, to)
		first, _ := slices.BinarySearchFunc(c.blocks, area.Top+1, func(b block, row int) int { return cmp.Compare(b.first, row) })
		for _, b := range c.blocks[max(first-1, 0):] {
			if c.err != nil || b.first >= area.Bottom {
				return
			}
			for c.err = reader.open(b, area); reader.next(); {
				if c.err = c.ctx.Err(); c.err != nil || !yield(&reader.row) {
					return
				}
			}
		}
	}
}

// row returns one row, which may be empty.
func (c *contents) row(number int) *row {
	for r := range c.rows(number, number+1) {
		return r // its reader goes no further
	}
	return &row{number: number}
}
