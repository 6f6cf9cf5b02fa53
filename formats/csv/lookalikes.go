package csv

import (
	"bytes"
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

// yearRun returns how many values a row has, if they are years at even steps, and else 0.
func (s *shape) yearRun(r row) int {
	const longestStep = 10
	var years []int
	for _, f := range r.fields {
		if s.look(f) > cells.Word {
			years = append(years, s.year(f))
		}
	}
	if len(years) < 2 || slices.Contains(years, 0) {
		return 0
	}
	step := years[1] - years[0]
	for i, year := range years {
		if year != years[0]+i*step {
			return 0
		}
	}
	if step = max(step, -step); step == 1 || len(years) > 2 && step > 1 && step <= longestStep {
		return len(years)
	}
	return 0
}

// yearsInStep returns a row's yearRun, if runs are rare below it.
func (s *shape) yearsInStep(index int) int {
	count, runs, below := s.yearRun(s.rows[index]), 0, s.rows[index+1:]
	for i := 0; count > 0 && i < len(below); i++ {
		if s.yearRun(below[i]) > 0 {
			runs++
		}
	}
	if 4*runs >= len(below) {
		return 0
	}
	return count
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
