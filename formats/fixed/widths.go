package fixed

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/vector"
)

// byWidths also returns how many of a file's first lines are its header.
func (s *settings) byWidths(lines [][]byte) (l layout, names []string, above int) {
	l, names = layout{Widths: s.widths, Unit: s.unit}, make([]string, len(s.widths))
	var rows [][]string
	cells := make([]vector.Span, len(s.widths))
	for i, line := range lines {
		if l.cutAtWidths(cells, line) != "" && i == 0 && !s.header { // which the scan reports
			return l, names, 0
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = plainSpaces(line[cell.Start:cell.End])
		}
		rows = append(rows, row)
	}
	ruled := len(lines) > 1 && isRule(lines[1])
	isHeader := s.header || !s.hasHeader && ruled
	if len(rows) > 0 && !s.hasHeader && !ruled {
		isHeader, l.InDoubt = s.isHeader(rows)
	}
	if len(rows) == 0 || !isHeader {
		return l, names, 0
	}
	return l, rows[0], 1 + int(vector.Bit(ruled))
}

// isHeader judges the first row as CSV's is: by whether it is like those below.
func (s *settings) isHeader(rows [][]string) (is, inDoubt bool) {
	isValue := func(cell string) bool { return infer.LookOf([]byte(cell)) > infer.Word }
	if slices.ContainsFunc(rows[0], isValue) {
		return false, false
	}
	for i, name := range rows[0] {
		values := 0
		for _, row := range rows[1:] {
			values += int(vector.Bit(isValue(row[i])))
		}
		if infer.LookOf([]byte(name)) == infer.Word && 2*values > len(rows)-1 {
			return true, false
		}
	}
	if s.names != nil {
		return slices.EqualFunc(s.names, rows[0][:min(len(s.names), len(rows[0]))], strings.EqualFold), false
	}
	is = !slices.Contains(rows[0], "")
	cases := func(row []string) [2]bool {
		text := strings.Join(row, "")
		return [2]bool{text == strings.ToLower(text), text == strings.ToUpper(text)}
	}
	return is, is && slices.ContainsFunc(rows[1:], func(row []string) bool { return cases(row) == cases(rows[0]) })
}

// cutAtWidths sets the cells of a line, without their padding, or returns what is wrong with it.
func (l *layout) cutAtWidths(cells []vector.Span, line []byte) (problem string) {
	at, plain, padding := 0, true, " \t"
	if !isASCII(line) {
		plain, padding = l.Unit == inBytes, " \t"+nbsp
	}
	for i, width := range l.Widths {
		end := min(at+width, len(line))
		switch {
		case width == 0:
			end = len(line)
		case !plain:
			for end = at; end < len(line); {
				_, size := utf8.DecodeRune(line[end:])
				taken := l.Unit.width(line[end : end+size])
				if taken > width {
					break
				}
				end, width = end+size, width-taken
			}
			if width > 0 && end < len(line) {
				problem = "has a wide character across the end of a column"
			}
		case end < len(line) && !utf8.RuneStart(line[end]):
			problem = "has a character across the end of a column"
		}
		text := bytes.TrimLeft(line[at:end], padding)
		cells[i] = vector.Span{Start: uint32(end - len(text)), End: uint32(end - len(text) + len(bytes.TrimRight(text, padding)))}
		at = end
	}
	if len(bytes.TrimSpace(line[at:])) > 0 {
		return "is longer than the widths; a last width of 0 takes the rest of the line, and unit => 'bytes' or 'display' counts otherwise than in characters"
	}
	return problem
}
