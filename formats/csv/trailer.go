package csv

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/cells"
	"github.com/mrql/mrql/formats/records"
)

// trailer is the lines that would not be rows if the file ended with them.
type trailer struct {
	from     int
	bare     int // how many of them are bare separators
	total    int // where the line before them starts, if it is labelled Total; else -1
	heldFrom int // where the lines start that must wait until it is known what follows
}

func (l *layout) findTrailer(data []byte) trailer {
	t := trailer{from: len(data), total: -1, heldFrom: len(data)}
	if l.keepTrailer {
		return t
	}
	for footer := l.footer; t.from > 0; {
		start, line := lastLine(data[:t.from])
		switch {
		case l.isComment(line):
		case l.isBare(line):
			if bytes.Contains(line, []byte(l.delimiter)) {
				t.bare++
			}
		case footer > 0:
			footer--
		default:
			if l.footer == 0 && l.isTotal(data[start:t.from]) {
				t.total, t.heldFrom = start, start
			}
			return t
		}
		// Among several columns a blank line is never a row, whatever follows.
		if t.from = start; t.bare > 0 || l.footer > 0 || l.width == 1 {
			t.heldFrom = start
		}
	}
	return t
}

// lastLine returns the last of some whole lines without its end, and where it starts.
func lastLine(data []byte) (start int, line []byte) {
	end := len(data) - 1
	if end > 0 && data[end] == '\n' && data[end-1] == '\r' {
		end--
	}
	for start = end; start > 0 && !records.IsLineEnd(data[start-1]); {
		start--
	}
	return start, data[start:end]
}

// endOfFile is the character with which DOS ended text.
const endOfFile = 0x1a

func (l *layout) isBare(line []byte) bool {
	for len(line) > 0 {
		switch {
		case l.width > 1 && l.delimiterAt(line, 0):
			line = line[len(l.delimiter):]
		case line[0] == ' ' && (l.trim || l.width > 1), l.width > 1 && (line[0] == '\t' || line[0] == endOfFile):
			line = line[1:]
		default:
			return false
		}
	}
	return true
}

var totalLabels = []string{"total", "totals", "grand total", "subtotal"}

// isTotal reports whether a line's first value is a label such as Total, with a number after it.
func (l *layout) isTotal(line []byte) bool {
	if !bytes.Contains(line, []byte("otal")) && !bytes.Contains(line, []byte("OTAL")) {
		return false
	}
	fields, _, flaw := l.cut(nil, line, 0)
	fields = slices.DeleteFunc(fields, field.isEmpty)
	return flaw == sound && len(fields) > 1 &&
		slices.Contains(totalLabels, strings.ToLower(strings.Trim(string(fields[0].in(line)), " :"))) &&
		slices.ContainsFunc(fields, func(f field) bool { return cells.LookOf(f.in(line)) == cells.Number })
}
