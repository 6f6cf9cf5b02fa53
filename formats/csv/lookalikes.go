package csv

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode"

	"github.com/mrql/mrql/formats/cells"
)

var wordsForNoValue = []string{"None", "NaN", "nan", "Inf", "inf", "-Inf", "-inf", "Infinity", "-Infinity"}

// isStandIn reports whether a cell stands for a missing value: it is NA, a mark
// such as - or .., or a word that a later row of values has in the same place.
func (s *shape) isStandIn(index, column int) bool {
	text := s.rows[index].fields[column].in(s.data)
	if len(text) == 0 {
		return false
	}
	if cells.LookOf(text) == cells.Blank || len(bytes.Trim(text, "-–—.:?*")) == 0 || slices.Contains(wordsForNoValue, string(text)) {
		return true
	}
	return slices.ContainsFunc(s.rows[index+1:], func(r row) bool {
		return column < len(r.fields) && bytes.Equal(r.fields[column].in(s.data), text) &&
			slices.ContainsFunc(r.fields, func(f field) bool { return s.look(f) > cells.Word })
	})
}

// missesValues reports whether a row looks like names only because its values are missing.
func (s *shape) missesValues(index int) bool {
	for column, f := range s.rows[index].fields {
		if s.look(f) <= cells.Word && s.usualLook(column, index+1) > cells.Word && s.isStandIn(index, column) {
			return !s.headsValues(index)
		}
	}
	return false
}

// form returns the marks between the digits of a cell such as 09:30, 12.5% or 10.0.0.1.
// ok is false if it has a letter or no digit.
func form(text []byte) (marks []byte, ok bool) {
	marks = bytes.Join(bytes.FieldsFunc(text, unicode.IsDigit), nil)
	ok = len(marks) < len(text) && !bytes.ContainsFunc(marks, unicode.IsLetter)
	return bytes.TrimLeft(marks, "-+."), ok
}

// sharesForm reports whether a cell is digits and marks, as most of those below it are.
func (s *shape) sharesForm(index, column int) bool {
	marks, ok := form(s.rows[index].fields[column].in(s.data))
	if !ok {
		return false
	}
	same, below := 0, s.rows[index+1:]
	for _, r := range below {
		if column < len(r.fields) && s.look(r.fields[column]) == cells.Word {
			if other, ok := form(r.fields[column].in(s.data)); ok && bytes.Equal(marks, other) {
				same++
			}
		}
	}
	return 2*same > len(below)
}

// counting returns the first of a row's values and how many it has, if they count up by one.
func (s *shape) counting(index int) (first, count int) {
	for _, f := range s.rows[index].fields {
		if s.look(f) <= cells.Word {
			continue
		}
		n, err := strconv.Atoi(string(f.in(s.data)))
		if count == 0 {
			first = n
		}
		if err != nil || n != first+count {
			return 0, 0
		}
		count++
	}
	return first, count
}

// numbersColumns reports whether a row names columns 0, 1, 2 and so on, as pandas and tables by hour or age do.
func (s *shape) numbersColumns(index int) bool {
	const beyondChance = 7
	first, count := s.counting(index)
	if count == 0 || first < 0 || first > 1 || index+1 == len(s.rows) {
		return false
	}
	if _, below := s.counting(index + 1); below >= count && count > 1 {
		return false
	}
	top, next := s.rows[index].fields, s.rows[index+1].fields
	indexed := top[0].isEmpty() && (count > 1 && !next[0].isEmpty() || string(next[0].in(s.data)) == "0")
	fractions := count > 2 && !slices.ContainsFunc(next, func(f field) bool { return !bytes.Contains(f.in(s.data), []byte(".")) })
	return count >= beyondChance || first == 0 && (indexed || fractions)
}

// numbersRows reports whether each row starts with its quoted number, for which
// the header has no name. That is how R's write.table saves a table.
func (s *shape) numbersRows() bool {
	top, body := s.rows[s.top], s.body()
	for i, r := range body {
		if len(r.fields) != len(top.fields)+1 || !r.fields[0].quoted || s.text(r.fields[0]) != strconv.Itoa(i+1) {
			return false
		}
	}
	return s.header && top.reach == len(top.fields) && slices.ContainsFunc(body, func(r row) bool { return r.reach > top.reach })
}

// doubtfulName returns the first of the first row's values, if all of them could name columns as well.
func (s *shape) doubtfulName() (name string) {
	top := s.rows[0].fields
	if len(s.rows) < 2 || s.look(top[0]) > cells.Word {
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
		if s.holdsYears(column, 1) || s.year(f) == 0 {
			return ""
		}
		name = s.text(f)
	}
	return name
}

// doubt returns a notice if the first row of a file without a title may well mean something else.
func (s *settings) doubt(shape *shape) string {
	top := shape.rows[0]
	switch {
	case !shape.header && !s.hasHeader && shape.doubtfulName() != "":
		return fmt.Sprintf("the first row was read as values; if %s names a column, say header => true", shape.doubtfulName())
	case !s.hasHeader && shape.look(top.fields[0]) == cells.Number && !top.fields[0].quoted && shape.numbersColumns(0):
		return "the first row counts the columns and was read as the header; if it holds values, say header => false"
	case shape.header && !s.hasSkip && top.reach == 1 && len(shape.rows) > 1 && shape.mayBeHeader(1):
		return "the first row was read as the header, though it has only one name; if it is a title, say skip => 1"
	case s.delimiter == "" && shape.width == 1 && shape.hasSpacedNumbers():
		return "each line was read as one value; if spaces part its fields, say delim => ' '"
	}
	return ""
}

// mayBeHeader reports whether a row below one with a single value could hold the real names.
func (s *shape) mayBeHeader(index int) bool {
	r := s.rows[index]
	if len(s.rows[0].fields) == 1 {
		return r.filled == 1 && s.headsValues(index)
	}
	return r.filled > 2 || r.filled == 2 && !s.holdsValues(index)
}

// hasSpacedNumbers reports whether every line has the same number of words, and the last is mostly numbers.
func (s *shape) hasSpacedNumbers() bool {
	var words [][]byte
	for i, r := range s.rows {
		before := len(words)
		if words = bytes.Fields(s.data[r.start:r.next]); i > 0 && len(words) != before {
			return false
		}
	}
	all := len(words)
	others := slices.DeleteFunc(words, func(word []byte) bool { return cells.LookOf(word) == cells.Number })
	return all > 1 && 2*len(others) < all && s.look(s.rows[len(s.rows)-1].fields[0]) == cells.Word
}
