package csv

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/mrql/mrql/formats/cells"
	"github.com/mrql/mrql/formats/records"
)

// trailer is the lines that would not be rows if the file ended with them.
type trailer struct {
	from     int
	bare     int // how many of them could be rows of NULLs
	total    int // where a line labelled Total starts, if only they and notes follow it; else -1
	notes    int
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
			if bytes.Contains(line, []byte(l.delimiter)) || l.width == 1 && l.footer == 0 {
				t.bare++
			}
		case footer > 0:
			footer--
		default:
			if l.footer == 0 && l.width > 1 {
				if t.total, t.notes = l.findTotal(data[:t.from]); t.total >= 0 {
					t.heldFrom = t.total
				}
			}
			return t
		}
		// Among several columns a blank line is never a row, whatever follows.
		if t.from = start; t.bare > 0 || l.footer > 0 || l.width == 1 || bytes.IndexByte(line, endOfFile) >= 0 {
			t.heldFrom = start
		}
	}
	return t
}

// mostNotes is how many lines of notes may stand below a Total row.
const mostNotes = 20

// findTotal returns where the last line that is no note starts, if it is labelled Total, and else -1.
func (l *layout) findTotal(data []byte) (start, notes int) {
	for end := len(data); end > 0 && notes <= mostNotes; end = start {
		var line []byte
		switch start, line = lastLine(data[:end]); {
		case l.isComment(line) || l.isBare(line):
		case l.isTotal(data[start:end]):
			return start, notes
		case l.isNote(data[start:end]):
			notes++
		default:
			return -1, 0
		}
	}
	return -1, 0
}

// isNote reports whether a line is a few words and nothing else, such as "Source: census".
func (l *layout) isNote(line []byte) bool {
	if bytes.IndexByte(line, ' ') < 0 && bytes.IndexByte(line, ':') < 0 {
		return false
	}
	var room [16]field
	fields, _, flaw := l.cut(room[:0], line, 0)
	_, reach := filled(fields)
	return flaw == sound && reach == 1 && cells.LookOf(fields[0].in(line)) == cells.Word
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

// totalLabel leaves out names that only start with the word, such as Total Recall.
var totalLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*((grand|overall|sub)[ -]?)?total[se]?( g[eé]n[eé]ral| \(.*\)|,? (for |of )?all\b.*)?[ :*]*$`)
})

// isTotal reports whether a line's first value is a label such as Total, with a number after it.
func (l *layout) isTotal(line []byte) bool {
	if !bytes.Contains(line, []byte("otal")) && !bytes.Contains(line, []byte("OTAL")) {
		return false
	}
	fields, _, flaw := l.cut(nil, line, 0)
	fields = slices.DeleteFunc(fields, field.isEmpty)
	return flaw == sound && len(fields) > 1 &&
		totalLabel().Match(fields[0].in(line)) &&
		slices.ContainsFunc(fields, func(f field) bool { return cells.LookOf(f.in(line)) == cells.Number })
}
