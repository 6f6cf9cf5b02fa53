package csv

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/mrql/mrql/formats/cells"
)

// longestTitle is how many rows above a header may be taken for a title.
const longestTitle = 30

// findHeader sets a shape's top row, and whether that is a header. expected
// says that the file's name or the user called for the shape's delimiter.
func (s *settings) findHeader(shape *shape, sibling *layout, expected bool) {
	if len(shape.rows) == 0 {
		return
	}
	if !s.hasSkip && (s.header || !s.hasHeader) {
		shape.top = shape.titleRows(sibling, expected && !s.nullPadding)
	}
	if shape.header = s.header; !s.hasHeader {
		shape.header = shape.top > 0 || shape.repeats(sibling, 0) || !shape.holdsValues(0) || shape.headsValues(0)
	}
}

// titleRows returns the number of rows above the header. Passing over a row of
// data would be worse than an error, so it takes good reason to say any.
func (s *shape) titleRows(sibling *layout, expected bool) int {
	if s.width < 2 {
		return 0
	}
	for top := range min(len(s.rows), longestTitle+1) {
		if s.repeats(sibling, top) {
			return top
		}
		if !s.holdsNames(top) {
			continue
		}
		header, title := s.rows[top], s.rows[:top]
		all := func(is func(row) bool) bool { return !slices.ContainsFunc(title, func(r row) bool { return !is(r) }) }
		sparse := all(func(r row) bool {
			return s.isRemark(r) || r.filled < header.filled && r.filled <= max(2, (header.filled+1)/2) || r.filled < header.filled && len(r.fields) == len(header.fields) && top == 1
		})
		single := all(func(r row) bool { return s.isRemark(r) || r.reach <= 1 })
		// Rows as wide as the header may be details such as "Exported,2026-01-31", unless the first is a header itself.
		setOff := header.afterGap && all(func(r row) bool { return r.filled <= max(2, header.filled-1) })
		switch {
		case top == 0:
		case s.headsValues(top) && (sparse || setOff):
		case header.afterGap && sparse && (expected || single):
		case single && expected && header.filled > 2, all(s.isRemark):
		default:
			return 0
		}
		return top
	}
	return 0
}

// isRemark reports whether a row is marked as no data, as "# Source" and "Exported:,today" are.
func (s *shape) isRemark(r row) bool {
	first := r.fields[0].in(s.data)
	return bytes.HasPrefix(first, []byte("# ")) || bytes.HasPrefix(first, []byte("##")) || r.filled <= 2 && bytes.HasSuffix(first, []byte(":"))
}

// holdsNames reports whether a row could be the header of the file's usual rows.
func (s *shape) holdsNames(index int) bool {
	r := s.rows[index]
	if s.isRemark(r) || len(r.fields) < s.width-1 || r.reach > s.width || r.filled < 2 || s.holdsValues(index) {
		return false
	}
	// A fuller row of names just below shows this one to name groups of columns.
	below := index + 1
	if below < len(s.rows) && s.rows[below].filled > r.filled && !s.holdsValues(below) && s.headsValues(below) {
		return false
	}
	reach := 0
	for _, other := range s.rows[index:] {
		reach = max(reach, min(other.reach, s.width))
	}
	return 2*r.filled > reach
}

// holdsValues reports whether a row has a number, date or boolean, other than a run of years or dates.
func (s *shape) holdsValues(index int) bool {
	var periods []int
	for column, f := range s.rows[index].fields {
		switch look := s.look(f); {
		case look == cells.Blank || look == cells.Word:
		case look == cells.Date && s.usualLook(column, index+1) == cells.Number:
			periods = append(periods, column)
		case s.year(f) != 0 && !s.holdsYears(column, index+1):
			periods = append(periods, s.year(f))
		default:
			return true
		}
	}
	steady := slices.IsSorted(periods) || slices.IsSortedFunc(periods, func(a, b int) int { return b - a })
	return len(periods) == 1 || !steady || len(slices.Compact(slices.Clone(periods))) != len(periods)
}

// year returns the year that a field could be, or 0.
func (s *shape) year(f field) int {
	if year, _ := strconv.Atoi(string(f.in(s.data))); year >= 1800 && year <= 2100 {
		return year
	}
	return 0
}

// holdsYears reports whether most of a column's cells from a row on could be years.
func (s *shape) holdsYears(column, from int) bool {
	years := 0
	for _, r := range s.rows[from:] {
		if column < len(r.fields) && s.year(r.fields[column]) != 0 {
			years++
		}
	}
	return 2*years > len(s.rows[from:])
}

// headsValues reports whether a row has a word above a column of numbers, dates or booleans.
func (s *shape) headsValues(index int) bool {
	for column, f := range s.rows[index].fields {
		if s.look(f) == cells.Word && s.usualLook(column, index+1) > cells.Word {
			return true
		}
	}
	return false
}

// usualLook returns what most of a column's values look like from a row on.
func (s *shape) usualLook(column, from int) cells.Look {
	var counts [cells.Bool + 1]int
	values := 0
	for _, r := range s.rows[from:] {
		if column < len(r.fields) {
			if look := s.look(r.fields[column]); look != cells.Blank {
				counts[look]++
				values++
			}
		}
	}
	for look, count := range counts {
		if 2*count > values {
			return cells.Look(look)
		}
	}
	return cells.Word
}
