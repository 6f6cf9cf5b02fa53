package csv

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
)

// extra is a kind of row that is not data.
type extra uint8

const (
	notExtra extra = iota
	repeatedHeader
	dashes
	commentLine
	rowCount
	units
	secondTable
	total
	subtotal
	note
	blankRow
)

var extraNames = [...]string{
	repeatedHeader: "a repeated header", dashes: "a rule of dashes", commentLine: "a comment", rowCount: "a count of the rows",
	units: "a second row of the header", secondTable: "the header of a second table",
	total: "a total of the other rows", subtotal: "a subtotal", note: "a note", blankRow: "a gap above the footer",
}

// The values of the option extra_rows. Without it, an extra row is skipped if that is certain, and else refused.
const (
	skipExtras = "skip"
	keepExtras = "keep"
)

// finding is a row that is, or may be, extra.
type finding struct {
	At, Line int64 // line is 0 if it is not known
	Kind     extra
	Certain  bool
	Text     string
}

// record is a row and the lines that it lies in.
type record struct {
	row
	data   []byte
	offset int64 // of data in its file
	places []int // if not nil, the only fields that may be filled
}

func (r *record) text() []byte {
	text := r.data[r.start:r.next]
	for len(text) > 0 && records.IsLineEnd(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func (r *record) cell(column int) []byte {
	if column >= len(r.fields) {
		return nil
	}
	return r.fields[column].in(r.data)
}

// cells yields the column and text of each field that is not empty.
func (r *record) cells(yield func(int, []byte) bool) {
	count := len(r.fields)
	if r.places != nil {
		count = len(r.places)
	}
	for i := range count {
		if r.places != nil {
			i = r.places[i]
		}
		if f := r.fields[i]; !f.isEmpty() && !yield(i, f.in(r.data)) {
			return
		}
	}
}

// has reports whether some field that is not empty passes a test.
func (r *record) has(test func(text []byte) bool) bool {
	for _, text := range r.cells {
		if test(text) {
			return true
		}
	}
	return false
}

func newFinding(r *record, kind extra, certain bool) finding {
	return finding{At: r.offset + int64(r.start), Kind: kind, Certain: certain, Text: format.Quote(string(r.text()))}
}

func (l *layout) skips(f finding) bool {
	return f.Certain || l.Extras == skipExtras && f.Kind != secondTable
}

// addNotice appends what the user is told of a skipped finding, unless it is there.
func (f finding) addNotice(notices []string) []string {
	notice := "skipped each row that is " + extraNames[f.Kind] + "; extra_rows => 'keep' reads them"
	if f.Kind == total {
		notice = "skipped the total " + f.Text + "; extra_rows => 'keep' reads it"
	}
	if f.Kind == blankRow || slices.Contains(notices, notice) {
		return notices
	}
	return append(notices, notice)
}

// refusal returns the error for a finding that is not skipped.
func (l *layout) refusal(f finding) error {
	advice := "extra_rows => 'skip' leaves out such rows, and extra_rows => 'keep' reads them as data"
	switch f.Kind {
	case secondTable:
		advice = "skip => n and footer => n choose the lines of one table, and extra_rows => 'keep' reads it as data"
	case commentLine:
		advice = "comment => '" + cmp.Or(l.CommentMark, "#") + "' leaves out such lines, and comment => '' reads them as data"
	case units:
		advice += "; if it is the header itself, pass over the lines above it with skip => n"
	}
	err := errors.New(f.Text + " may be " + extraNames[f.Kind] + "; " + advice)
	if f.Line == 0 {
		return err
	}
	return &format.DataError{File: l.Path, Line: f.Line, Err: err}
}

// judge finds the extra rows that can be told without reading the others.
func (l *layout) judge(r *record) (_ extra, certain bool) {
	switch {
	case l.isHeader(r):
		return repeatedHeader, l.TitleRows == 0 && (l.Width > 1 || l.HeaderDiffers)
	case l.Ruled && isRule(r.text()):
		return dashes, true
	case l.GuessComments && r.data[r.start] == '#':
		return l.judgeComment(r)
	case l.CommentMark != "" && bytes.HasPrefix(r.text(), []byte(l.CommentMark)):
		return commentLine, len(r.fields) < l.Width
	case l.Width > 1 && r.reach == 1 && isPageNumber(r.cell(0)):
		return note, false
	case l.Width > 1 && len(r.fields) == 1 && countOfRows(r.cell(0)) >= 0:
		return rowCount, true
	case l.startsTable(r):
		return secondTable, false
	}
	return notExtra, false
}

// isNamed reports whether a cell is a column's name. A file that was appended may bring its byte order mark.
func (c *column) isNamed(text []byte) bool {
	if rest, found := bytes.CutPrefix(text, []byte(records.BOM)); found {
		text = bytes.Trim(rest, `"`)
	}
	return len(text) == len(c.Name) && bytes.EqualFold(text, c.Name)
}

func (l *layout) isHeader(r *record) bool {
	if !l.HasHeader || r.reach > l.Width || r.reach > 0 && !l.Columns[r.reach-1].isNamed(r.cell(r.reach-1)) {
		return false
	}
	for i := range l.Columns {
		if !l.Columns[i].isNamed(r.cell(i)) {
			return false
		}
	}
	return r.has(func(text []byte) bool { return infer.LookOf(text) == infer.Word || r.filled > 2 })
}

// isRule reports whether a line is only dashes, as database shells print below a header.
func isRule(line []byte) bool {
	return len(line) > 2 && !isDigit(line[0]) && (line[0]|0x20)-'a' >= 26 && len(bytes.Trim(line, "-=+:|,; \t\r\n\"")) == 0 && (bytes.Contains(line, []byte("---")) || bytes.Contains(line, []byte("===")))
}

// looksLikeComment reports whether a line starts with a # that no value such as #1 or #fff would.
func looksLikeComment(line []byte) bool {
	return line[0] == '#' && bytes.IndexByte([]byte(" #!-=*\r\n"), line[1]) >= 0
}

func (l *layout) judgeComment(r *record) (_ extra, certain bool) {
	comment, first := looksLikeComment(r.data[r.start:]), r.cell(0)
	switch wrongWidth := len(r.fields) < l.Width || !l.fits(r.fields); {
	case wrongWidth && (comment || !l.HashValues && (l.Commented || len(r.fields) == 1)):
		return commentLine, true
	case wrongWidth || l.HashValues && !comment || isErrorValue(first):
	case comment && !slices.ContainsFunc(r.fields, func(f field) bool { return infer.LookOf(f.in(r.data)) > infer.Word }):
		return commentLine, l.Commented
	case l.Commented || l.Columns[0].HoldsValues || comment && !bytes.HasPrefix(first, []byte("# of ")):
		return commentLine, false
	}
	return notExtra, false
}

// wordsForValues counts the words that a row has in place of numbers, dates and booleans. It is -1 if the row has such a value.
func (l *layout) wordsForValues(r *record) (count int) {
	for i, text := range r.cells {
		if i >= len(l.Columns) || !l.Columns[i].HoldsValues {
			continue
		}
		if look := infer.LookOf(text); look > infer.Word {
			return -1
		} else if look == infer.Word && !meansNoValue(text) {
			count++
		}
	}
	return count
}

// startsTable reports whether a row is names, by a gap above it, by some of the header's own, or by what it has in place of values.
func (l *layout) startsTable(r *record) bool {
	isName := func(text []byte) bool {
		return l.HasHeader && len(text) > 0 && slices.ContainsFunc(l.Columns, func(c column) bool { return c.isNamed(text) })
	}
	words := l.wordsForValues(r)
	if r.filled < 2 || words < 0 || !l.fits(r.fields) {
		return false
	}
	if words > 0 {
		return r.afterGap || isName(r.cell(0)) || words > 1 && r.has(isName) || l.namesValues(r)
	}
	if r.afterGap {
		return isName(r.cell(0)) || !slices.ContainsFunc(r.fields[:2], func(f field) bool { return !isLikelyName(f.in(r.data)) })
	}
	return r.filled == len(r.fields) && !r.has(func(text []byte) bool { return !isName(text) })
}

// namesValues reports whether the words that a full row has in place of values are more like names than excuses.
func (l *layout) namesValues(r *record) bool {
	var words [][]byte
	for i, c := range l.Columns {
		switch text := r.cell(i); {
		case meansNoValue(text) || mayMeanNoValue(text) || isDigit(text[0]):
			return false
		case !c.HoldsValues || c.Words > 1:
		case slices.ContainsFunc(words, func(word []byte) bool { return bytes.EqualFold(word, text) }):
			return false
		default:
			words = append(words, text)
		}
	}
	return l.HasHeader && (len(words) > 2 || slices.ContainsFunc(words, isLikelyName))
}

// describesColumns reports whether a row just below the header holds units, types or longer names.
func (l *layout) describesColumns(r *record) bool {
	const manyRows = 8
	types, labels, words := 0, 0, map[string]bool{}
	excused := slices.ContainsFunc(r.fields, func(f field) bool { return mayMeanNoValue(f.in(r.data)) })
	for i, c := range l.Columns {
		switch text := r.cell(i); {
		case isTypeName(text):
			types++
		case !c.HoldsValues && !meansNoValue(text):
			labels++
		}
		if text := r.cell(i); c.HoldsValues && !meansNoValue(text) {
			if words[string(text)] = true; isUnit(text) || text[len(text)-1] == '?' || c.Words == 1 && c.Values >= manyRows {
				return l.wordsForValues(r) > 0
			}
		}
	}
	return types == l.Width && types > 1 || l.wordsForValues(r) > 0 && (len(words) > 1 || labels == 0 && l.Width > 1 || l.ProseHeader && !excused)
}
