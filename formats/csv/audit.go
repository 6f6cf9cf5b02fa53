package csv

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"unicode"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
)

// mostNotes is how many lines may make up a footer.
const mostNotes = 20

// audit reads a file from its start to find the extra rows. It keeps the sum of
// each column, since only that tells a total from a row that is called so.
type audit struct {
	*layout
	parser   parser
	findings []finding
	refused  bool // a finding is not skipped, so there is no need to go on

	line    int64 // of a place in the window
	counted int   // that place
	end     int64 // of the lines that were read

	sums     []sum
	pages    sumPages // copies of the sums, but nil where one has changed since
	full     fullColumns
	rows     int
	starts   []start // where the rows of a total may begin
	headerAt int     // the rows above the latest header
	totals   int
	labelled bool
	pending  []candidate    // the rows since the last that is surely data
	opening  *candidate     // the first row, if it could be a total
	below    []sum          // of the rows below it
	titles   []finding      // the latest rows, if they could be the title once more
	numbers  []placedNumber // of the current row
	above    []byte         // the latest row of data
	seen     [256]bool      // the bytes that rows of data start with
}

type start struct {
	sums sumPages
	rows int
}

// candidate is a row that is extra if no data follows it.
type candidate struct {
	finding
	anywhere bool // it is even if some does
	summary  bool // it is an average or the like
	weak     bool // it is only beside another summary or total
	label    label
	numbers  []placedNumber
}

func newAudit(l *layout) *audit {
	a := &audit{layout: l, line: l.Lines + 1, sums: make([]sum, l.Width), pages: make(sumPages, (l.Width+sumsPerPage-1)/sumsPerPage)}
	for column := range l.Width {
		a.full = append(a.full, column)
	}
	a.parser = parser{layouts: []*layout{l}, audit: a}
	a.addStart()
	return a
}

var errRefused = errors.New("a row was refused")

// Parse makes an audit a records.Parser that gives no rows.
func (a *audit) Parse(w records.Window) records.Result {
	w.File, a.counted = 0, 0
	result := a.parser.Parse(w)
	a.line, a.end = a.line+records.CountLines(w.Data[a.counted:result.Used]), w.Offset+int64(result.Used)
	if w.Final {
		a.endTable()
	}
	if a.sortFindings(); a.refused {
		return records.Result{Fault: &records.Fault{Err: errRefused}}
	}
	return records.Result{Used: result.Used, Open: result.Open}
}

func (a *audit) sortFindings() {
	slices.SortStableFunc(a.findings, func(f, g finding) int { return cmp.Compare(f.At, g.At) })
}

func (a *audit) Start(int) int                    { return 0 }
func (a *audit) Cells(int, []int32, *infer.Texts) {}

func (a *audit) find(r *record, kind extra, certain bool) finding {
	f := newFinding(r, kind, certain)
	a.line, a.counted = a.line+records.CountLines(r.data[a.counted:r.start]), r.start
	f.Line = a.line
	return f
}

func (a *audit) report(f finding) {
	a.findings, a.refused = append(a.findings, f), a.refused || !a.skips(f)
}

func (a *audit) addStart() {
	mostStarts := min(1000, max(1<<16/a.Width, 8)) // each has a sum for every column
	if n := len(a.starts); n > 0 && a.starts[n-1].rows == a.rows {
		return
	} else if n == mostStarts {
		a.starts = slices.Delete(a.starts, 1, mostStarts/2)
	}
	for i, page := range a.pages {
		if page == nil {
			a.pages[i] = slices.Clone(a.sums[i*sumsPerPage : min((i+1)*sumsPerPage, a.Width)])
		}
	}
	a.starts = append(a.starts, start{slices.Clone(a.pages), a.rows})
}

func (a *audit) add(r *record) {
	if isLine := a.rows > 0 && a.Width > 1 && !a.Ruled && isRule(r.text()); isLine || r.filled == 0 {
		kind := blankRow
		if isLine {
			kind = dashes
		}
		if len(a.pending) == mostNotes {
			a.endRows()
		}
		a.pending = append(a.pending, candidate{finding: a.find(r, kind, true)})
		return
	}
	kind, certain := a.judge(r)
	fits := a.fits(r.fields)
	if belowHeader := (kind == notExtra || kind == secondTable && !r.afterGap) && a.HasHeader && a.rows == a.headerAt && fits; belowHeader && a.describesColumns(r) {
		kind = units
	} else if belowHeader && kind == notExtra && 2*r.filled <= a.Width && a.isMislabelled(r) {
		kind = note
	}
	if kind == repeatedHeader {
		a.endRows()
		a.headerAt = a.rows
		for _, title := range a.titles[max(len(a.titles)-a.TitleRows, 0):] {
			a.report(title)
		}
	}
	if a.TitleRows > 0 && kind == notExtra && 2*r.filled <= a.Width+1 {
		a.titles = append(a.titles[max(len(a.titles)-a.TitleRows, 0):], a.find(r, repeatedHeader, false))
	} else {
		a.titles = a.titles[:0]
	}
	if kind == repeatedHeader || r.afterGap {
		a.addStart()
	}
	if kind != notExtra {
		a.report(a.find(r, kind, certain))
		return
	}
	a.numbers = a.numbers[:0]
	for i, text := range r.cells {
		if i >= a.Width {
			break
		}
		if n := a.Columns[i].number(text); n.unit != 0 {
			a.numbers = append(a.numbers, placedNumber{n, i})
		}
	}
	c := a.classify(r, fits)
	if c.Kind == notExtra || len(a.pending) >= mostNotes {
		a.endRows()
	}
	if c.Kind != notExtra {
		c.finding = a.find(r, c.Kind, c.Certain)
		a.pending = append(a.pending, c)
	}
	if !fits || c.anywhere || c.summary || c.Certain {
		return
	}
	if a.count(r); a.rows == 1 {
		if label := a.labelOfRow(r); label != noLabel && label <= totalWord || isVoid(r.cell(0)) {
			a.opening = &candidate{finding: a.find(r, total, false), label: label, numbers: slices.Clone(a.numbers)}
			a.below = make([]sum, a.Width)
		}
	}
}

func (a *audit) count(r *record) {
	for _, n := range a.numbers {
		if a.sums[n.column].add(n.value); a.below != nil {
			a.below[n.column].add(n.value)
		}
		a.pages[n.column/sumsPerPage] = nil
	}
	a.full = slices.DeleteFunc(a.full, func(column int) bool { return isVoid(r.cell(column)) })
	a.rows, a.above, a.seen[r.data[r.start]] = a.rows+1, append(a.above[:0], r.text()...), true
}

// endRows settles the candidates when more rows follow them.
func (a *audit) endRows() {
	for _, c := range a.pending {
		if c.Kind == blankRow && a.Width == 1 {
			a.rows++
		} else if c.anywhere {
			if c.Kind == total {
				c.Kind, c.Certain = subtotal, false
			}
			a.report(c.finding)
		}
	}
	a.pending = a.pending[:0]
}

// endTable settles the candidates at the end of the file.
func (a *audit) endTable() {
	if a.KeepFooter {
		return
	}
	summaries := 0
	for _, c := range a.pending {
		if c.anywhere || c.summary {
			summaries++
		}
	}
	footer := false
	for _, c := range slices.Backward(a.pending) {
		if c.Certain = c.Certain || c.summary && summaries > 1; c.Kind == blankRow && !footer || c.weak && !c.Certain {
			continue
		}
		footer = true
		a.report(c.finding)
	}
	if a.pending = nil; a.opening != nil {
		if m := a.compareOpening(); m.holds() && m.digits >= 2 {
			a.report(a.opening.finding)
		}
	}
}

func (a *audit) compareOpening() match {
	return compare(a.opening.numbers, a.below, a.starts[0].sums, a.rows-1, a.opening.label)
}

// compare returns the best match of the current row, and the start that gives it.
func (a *audit) compare(label label, everyStart bool) (best match, from int) {
	for i := len(a.starts) - 1; i >= 0; i-- {
		m := compare(a.numbers, a.sums, a.starts[i].sums, a.rows-a.starts[i].rows, label)
		if m.agreeing > best.agreeing || i == 0 && best.agreeing == 0 {
			best, from = m, i
		}
		if !everyStart {
			i = min(i, 1)
		}
	}
	return best, from
}

// classify weighs what a row is called, what it lacks and what its numbers come to.
func (a *audit) classify(r *record, fits bool) (c candidate) {
	belowTotal := slices.ContainsFunc(a.pending, func(c candidate) bool { return c.anywhere })
	if r.reach == 1 {
		if c = a.classifyNote(r, fits, belowTotal); c.Kind != notExtra {
			return c
		}
	}
	if !fits || a.rows == 0 {
		return c
	}
	label, sparse := a.labelOfRow(r), isSparse(r, a.full)
	a.labelled = a.labelled || label >= totalWord
	ordinary := label == noLabel && !sparse && !r.afterGap && !a.isMislabelled(r)
	if ordinary && len(a.starts) == 1 && isFarFrom(a.numbers, a.sums) {
		return c
	}
	m, from := a.compare(label, label != noLabel || sparse)
	if ordinary && m.agreeing == 0 {
		return c
	}
	// A row with a text of its own, as a brand called Total has a country, takes more proof.
	bare, proved := !a.hasOwnText(r), m.holds() && m.digits >= 4
	unnamed := isVoid(r.cell(0)) && a.full.hasFirst()
	c.Kind = total
	switch {
	case label > totalWord && bare && (m.holds() || belowTotal):
		c.summary, c.weak, c.Certain = true, label == extremeWord, proved && label != extremeWord || belowTotal
		c.anywhere = c.Certain || label == meanWord && m.digits > 1
		return c
	case label == totalWord && bare && m.holds(), label == totalPhrase && bare && m.holds() && (sparse || proved):
		c.Certain = m.digits > 0 || m.agreeing == m.compared
	case label == totalWord && bare && a.totals > 0:
		c.Certain = belowTotal
	case label != noLabel && label <= totalWord && (proved || bare && m.holds() && (m.digits > 0 || a.totals > 0)),
		sparse && bare && m.holds() && (m.digits >= 3 || m.digits == 2 && infer.LookOf(r.cell(0)) == infer.Word),
		unnamed && bare && m.holds() && (m.digits >= 2 || a.totals > 0),
		m.agreeing == m.compared && m.digits >= 6:
	default:
		if !a.mayEndTable(r, label, m, sparse, bare) {
			c.Kind = notExtra
		}
		return c
	}
	c.anywhere, a.totals, a.starts = true, a.totals+1, a.starts[:from+1]
	a.pending = slices.DeleteFunc(a.pending, func(c candidate) bool { return !c.anywhere && !c.summary && !c.Certain })
	a.addStart()
	return c
}

// mayEndTable reports whether a row is ambiguous if it is the last, since that is where totals stand.
func (a *audit) mayEndTable(r *record, label label, m match, sparse, bare bool) bool {
	has := func(n int) bool {
		digits := strconv.AppendInt(make([]byte, 0, 20), int64(n), 10)
		return r.has(func(text []byte) bool { return bytes.Equal(text, digits) })
	}
	isCount := a.rows > 2 && has(a.rows)
	switch {
	case a.isMislabelled(r) && (sparse || isCount || m.holds()), r.afterGap && m.compared == 0 && !sparse && a.sums[a.Width-1].Count == a.rows:
		return true
	case label == totalWord && bare:
		return m.near || isCount || bytes.Contains(bytes.ToLower(r.text()), []byte("grand total")) ||
			(sparse || r.afterGap) && m.compared > 0 || m.compared == 0 && hasFigure(r)
	case label != noLabel && bare && (sparse || r.afterGap) && m.compared > 0:
		return label > totalWord || m.near && label != wholeWord || r.afterGap || m.holds()
	case label != noLabel && label != extremeWord && bare && m.holds():
		return true
	}
	outOfPlace := a.Columns[0].HoldsValues && infer.LookOf(r.cell(0)) == infer.Word // as 2021-2023 is below years
	mayBeName := a.rows > 2 && !slices.ContainsFunc(r.cell(0), isDigit)             // of the whole, and not one more code
	return 2*m.agreeing > m.compared && (m.digits >= 5 || m.digits == 4 && mayBeName) ||
		m.holds() && ((outOfPlace || sparse && bare) && m.digits >= 2 || isVoid(r.cell(0)) && bare && m.digits == 1 && !has(a.rows+1))
}

// classifyNote is classify for a row with nothing but its first cell.
func (a *audit) classifyNote(r *record, fits, belowTotal bool) (c candidate) {
	text := r.cell(0)
	switch count := countOfRows(text); {
	case count >= 0 && (count == a.rows-a.starts[len(a.starts)-1].rows || count == a.rows):
		c.Kind, c.Certain, c.anywhere = rowCount, true, text[0] == '('
	case count >= 0 && (a.Width > 1 || !isDigit(text[0])):
		c.Kind = rowCount
	case a.rows > 0 && isClosing(text) && (a.Width > 1 && isSparse(r, a.full) || a.Width == 1 && a.isUnlikeAbove(text)):
		c.Kind, c.Certain = note, belowTotal
	case a.Width > 1 && isNote(r) && (belowTotal || fits && a.rows > 0 && isSparse(r, a.full) && (r.afterGap || isMarkedNote(text))):
		c.Kind, c.Certain = note, belowTotal
	}
	return c
}

// isUnlikeAbove reports whether a closing line stands out in a single column, as it would not among sentences or codes.
func (a *audit) isUnlikeAbove(text []byte) bool {
	if words := bytes.Count(text, []byte(" ")); words > 0 {
		return words > 1+bytes.Count(a.above, []byte(" ")) && !isClosing(a.above)
	}
	return a.Columns[0].HoldsValues || bytes.ContainsFunc(a.above, unicode.IsLower)
}

// isNote reports whether a row is a few words and nothing else, such as "Source: census".
func isNote(r *record) bool {
	return r.reach == 1 && bytes.ContainsAny(r.cell(0), " :") && infer.LookOf(r.cell(0)) == infer.Word
}

func isMarkedNote(text []byte) bool {
	return bytes.Contains(text, []byte(": ")) || text[0] == '*'
}

// labelOfRow returns the label in a row's first two texts.
func (l *layout) labelOfRow(r *record) label {
	texts := 0
	for _, text := range r.cells {
		if l.Width == 1 || texts == 2 {
			break
		}
		if !isDigit(text[0]) || bytes.IndexByte(text, ' ') > 0 && !isDigit(text[len(text)-1]) {
			if label := labelOf(text); label != noLabel {
				return label
			}
			texts++
		}
	}
	return noLabel
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func isVoid(text []byte) bool {
	return len(text) == 0 || text[0] == '-' && len(bytes.TrimLeft(text, "-")) == 0 || string(text) == "NULL"
}

// fullColumns is those that have a value in all the summed rows, in order.
type fullColumns []int

func (f fullColumns) hasFirst() bool { return len(f) > 0 && f[0] == 0 }

// isSparse reports whether a row lacks its first cell, or one that all the summed rows have.
func isSparse(r *record, full fullColumns) bool {
	return isVoid(r.cell(0)) || slices.ContainsFunc(full, func(column int) bool { return isVoid(r.cell(column)) })
}

// isMislabelled reports whether a row starts with a word where the others have a number or date.
func (l *layout) isMislabelled(r *record) bool {
	text := r.cell(0)
	return l.Width > 1 && l.Columns[0].HoldsValues && len(text) > 0 && !isDigit(text[0]) &&
		(bytes.IndexByte(text, ' ') > 0 || !slices.ContainsFunc(text, isDigit)) && infer.LookOf(text) == infer.Word && !meansNoValue(text)
}

// hasOwnText reports whether a row has a date, or a word that is no label, that the row above lacks.
func (a *audit) hasOwnText(r *record) bool {
	return r.has(func(text []byte) bool {
		look := infer.LookOf(text)
		isWord := look == infer.Word && !meansNoValue(text) && !isDigit(text[0]) && labelOf(text) == noLabel
		return (isWord || look == infer.Date && bytes.IndexByte(text, ':') < 0) && !bytes.Contains(a.above, text)
	})
}

// hasFigure reports whether a row has an amount that is no plain number, such as 25:30 or 12 kg.
func hasFigure(r *record) bool {
	return r.has(func(text []byte) bool {
		return isDigit(text[0]) && (infer.LookOf(text) != infer.Date || len(bytes.Trim(text, "0123456789:")) == 0)
	})
}
