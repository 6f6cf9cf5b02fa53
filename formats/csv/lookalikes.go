package csv

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/infer"
)

// isStandIn reports whether a cell stands for a missing value: it is NA, a mark
// such as - or .., or a word that a later row of values has in the same place.
func (s *shape) isStandIn(index, column int) bool {
	f := s.rows[index].fields[column]
	text := f.in(s.data)
	if len(text) == 0 || f.quoted && index+1 < len(s.rows) && !s.rows[index+1].hasQuotes() {
		return false
	}
	if meansNoValue(text) {
		return true
	}
	return slices.ContainsFunc(s.rows[index+1:], func(r row) bool {
		return column < len(r.fields) && bytes.Equal(r.fields[column].in(s.data), text) &&
			slices.ContainsFunc(r.fields, func(f field) bool { return s.look(f) > infer.Word })
	})
}

// missesValues reports whether a row looks like names only because its values are missing.
func (s *shape) missesValues(index int) bool {
	for column, f := range s.rows[index].fields {
		if s.look(f) <= infer.Word && s.usualLook(column, index+1) > infer.Word && s.isStandIn(index, column) {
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

// patterns returns what a cell has in common with others of its kind, if that is nothing a column's name would be.
func patterns(text []byte) []string {
	if marks, ok := form(text); ok {
		return []string{"0" + string(marks)}
	}
	name, host, _ := bytes.Cut(text, []byte("@"))
	switch {
	case bytes.Contains(text, []byte("://")) || bytes.HasPrefix(text, []byte("www.")):
		return []string{"URL"}
	case len(text) > 2 && (text[0] == '/' || string(text[1:3]) == `:\`):
		return []string{"path"}
	case bytes.IndexByte(text, ' ') >= 0:
		return nil
	case len(host) > 0 && (len(name) == 0 || bytes.IndexByte(host, '.') > 0):
		return []string{"address"}
	case bytes.Count(text, []byte("/")) > 1 || bytes.Contains(text, []byte("/")) && path.Ext(string(text)) != "":
		return []string{"path"}
	case len(text) >= 8 && len(bytes.Trim(text, "0123456789abcdefABCDEF-:")) == 0:
		return []string{"hex" + strconv.Itoa(len(text))}
	}
	var found []string
	if extension := path.Ext(string(text)); isAmong([]byte(extension), " .com .org .net .edu .gov .io ") {
		found = append(found, "host")
	} else if len(extension) > 2 {
		found = append(found, extension)
	}
	// Codes share their letters, as user7 and user12 do, or the places of several digits, as AB-123 and XY-456 do.
	letters, digits := bytes.Join(bytes.FieldsFunc(text, unicode.IsDigit), nil), 0
	places := bytes.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			digits++
			return '0'
		} else if unicode.IsLetter(r) {
			return 'a'
		}
		return r
	}, text)
	if digits > 0 {
		found = append(found, "code"+string(letters))
	}
	if digits > 2 || digits > 0 && bytes.IndexByte(text, '-') > 0 {
		found = append(found, string(places))
	}
	return found
}

// sharesForm reports whether a cell has a pattern of most of those below it.
func (s *shape) sharesForm(index, column int) bool {
	own := patterns(s.rows[index].fields[column].in(s.data))
	const enough = 12
	same, below := 0, s.rows[index+1:min(len(s.rows), index+1+enough)]
	for i := 0; own != nil && i < len(below); i++ {
		if r := below[i]; column < len(r.fields) && s.look(r.fields[column]) == infer.Word &&
			slices.ContainsFunc(patterns(r.fields[column].in(s.data)), func(p string) bool { return slices.Contains(own, p) }) {
			same++
		}
	}
	return 2*same > len(below)
}

func (s *shape) hasUsualName(index int) bool {
	return slices.ContainsFunc(s.rows[index].fields, func(f field) bool { return isUsualName(f.in(s.data)) })
}

// standsOut reports whether a row of text has a usual name, or a cell that is written unlike all those below it.
func (s *shape) standsOut(index int) bool {
	below := s.rows[index+1:]
	for column, f := range s.rows[index].fields {
		differs := func(is func([]byte) bool) bool {
			return is(f.in(s.data)) && !slices.ContainsFunc(below, func(r row) bool { return column < len(r.fields) && is(r.fields[column].in(s.data)) })
		}
		if len(below) > 1 && !meansNoValue(f.in(s.data)) && (differs(isLowerCase) || differs(func(text []byte) bool { return patterns(text) == nil })) {
			return true
		}
	}
	return s.hasUsualName(index)
}

// isLikeTheRows reports whether each cell of the first row is written as some below it is, and is no likely name.
func (s *shape) isLikeTheRows() bool {
	style := func(f field) [6]bool {
		text := f.in(s.data)
		first, size := utf8.DecodeRune(text)
		return [...]bool{f.quoted, unicode.IsUpper(first), bytes.ContainsFunc(text[size:], unicode.IsUpper), bytes.ContainsFunc(text, unicode.IsLower), bytes.ContainsRune(text, '_'), bytes.ContainsRune(text, ' ')}
	}
	for column, f := range s.rows[0].fields {
		text := f.in(s.data)
		if len(text) < 3 && !bytes.ContainsFunc(text, unicode.IsUpper) || slices.ContainsFunc(bytes.Fields(text), isLikelyName) ||
			!slices.ContainsFunc(s.rows[1:], func(r row) bool { return column < len(r.fields) && style(r.fields[column]) == style(f) }) {
			return false
		}
	}
	return true
}

func isLowerCase(text []byte) bool {
	return bytes.ContainsFunc(text, unicode.IsLower) && !bytes.ContainsFunc(text, unicode.IsUpper)
}

// recurring returns a cell of the first row that another row has in the same place, or "".
func (s *shape) recurring() string {
	top := s.rows[0]
	for _, r := range s.rows[1:] {
		var same []string
		differs := false
		for i, f := range r.fields[:min(len(r.fields), len(top.fields))] {
			switch text := f.in(s.data); {
			case !(&column{Name: top.fields[i].in(s.data)}).isNamed(text):
				differs = true
			case len(text) > 1 || len(text) == 1 && !isLowerCase(text): // x is as likely a name as a value
				same = append(same, s.text(f))
			}
		}
		// If all do, it is the header once more.
		if len(same) > 0 && differs {
			return same[0]
		}
	}
	return ""
}

// counting returns the first of a row's values and how many it has, if they count up by one.
func (s *shape) counting(index int) (first, count int) {
	for _, f := range s.rows[index].fields {
		if s.look(f) <= infer.Word {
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

// namesRows reports whether each row starts with a quoted name of its own, for which
// the quoted header has no field. That is how R's write.table saves a table.
func (s *shape) namesRows() bool {
	top, body, names := s.rows[s.top], s.body(), map[string]bool{}
	for _, r := range body {
		if len(r.fields) != len(top.fields)+1 || !r.fields[0].quoted || names[s.text(r.fields[0])] {
			return false
		}
		names[s.text(r.fields[0])] = true
	}
	return s.header && top.reach == len(top.fields) && top.fields[0].quoted && slices.ContainsFunc(body, func(r row) bool { return r.reach > top.reach })
}

// yearRun returns how many values a row has, if they are years at even steps, and else 0.
func (s *shape) yearRun(r row) int {
	const longestStep = 10
	var years []int
	for _, f := range r.fields {
		if s.look(f) > infer.Word {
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
	others := slices.DeleteFunc(words, func(word []byte) bool { return infer.LookOf(word) == infer.Number })
	return all > 1 && 2*len(others) < all && s.look(s.rows[len(s.rows)-1].fields[0]) == infer.Word
}
