package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/mrql/mrql/formats/cells"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/records"
)

// doubt returns an error if the first row of a file without a title may well mean something else.
// A wrong guess would add a row to every count, and a year to every sum.
func (s *settings) doubt(shape *shape) error {
	if !shape.header && !s.hasHeader {
		if name := shape.doubtfulName(); name != "" {
			return fmt.Errorf("the first row may hold names or values; say header => true if %s names a column, and else header => false", name)
		}
	}
	if top := shape.rows[0]; shape.header && !s.hasSkip && top.reach == 1 && len(shape.rows) > 1 && shape.mayBeTitled() {
		return fmt.Errorf("%s may be a title or the name of a column; say skip => %d if it is a title, and else skip => 0",
			format.Quote(shape.text(top.fields[0])), records.CountLines(shape.data[:top.next]))
	}
	return nil
}

// remark returns a notice of a likely guess about a file without a title, or "".
func (s *settings) remark(shape *shape) string {
	switch first := shape.rows[0].fields[0]; {
	case !s.hasHeader && shape.look(first) == cells.Number && !first.quoted && shape.numbersColumns(0):
		return "the first row counts the columns and was read as the header; if it holds values, say header => false"
	case s.delimiter == "" && shape.width == 1 && shape.hasSpacedNumbers():
		return "each line was read as one value; if spaces part its fields, say delim => ' '"
	}
	return ""
}

// doubtfulName returns the first of the first row's values, if all of them could name columns as well.
func (s *shape) doubtfulName() (name string) {
	top, inStep := s.rows[0].fields, s.yearsInStep(0) > 0
	if len(s.rows) < 2 || s.look(top[0]) > cells.Word && !inStep {
		return ""
	}
	first, count := s.counting(0)
	if _, below := s.counting(1); count > 2 && below == 0 {
		return strconv.Itoa(first)
	}
	for column, f := range slices.Backward(top) {
		if s.look(f) <= cells.Word {
			continue
		}
		if !inStep && (s.holdsYears(column, 1) || s.year(f) == 0) {
			return ""
		}
		name = s.text(f)
	}
	return name
}

// mayBeTitled reports whether the row below a first one with a single value could hold the real names.
func (s *shape) mayBeTitled() bool {
	top, next := s.rows[0], s.rows[1]
	if len(top.fields) > 1 {
		return next.filled > 2 || next.filled == 2 && !s.holdsValues(1)
	}
	// In one column a blank line is a NULL, but a phrase above the only one is more like a title.
	setOff := next.afterGap && len(s.rows) > 2 && bytes.ContainsRune(top.fields[0].in(s.data), ' ') && !s.holdsValues(1) &&
		!slices.ContainsFunc(s.rows[2:], func(r row) bool { return r.afterGap })
	return next.filled == 1 && (setOff || s.headsValues(1))
}
