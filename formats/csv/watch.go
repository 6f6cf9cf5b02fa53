package csv

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/kernels/simd"
)

// An audit is too slow for every scan of a large file, and cannot be shared out.
// So it reads only the head, and a scan watches for rows unlike the head's. Most
// of those can be judged alone. For one that may be a total, the file is audited.
//
// What is watched for depends on the head and the row, never on where a window
// starts, so that the answer is the same at any split size.

// watch is what a scan looks for beyond the head.
type watch struct {
	First  [256]byte // 1 for the bytes that no row of the head starts with
	Screen [256]byte // the same, and the header's first byte if that is such a one
	// A total of the head and more is longer in this column than any of the head's cells.
	Column, Length int
	Header, Mask   uint64 // a line end and the start of the header, unless screen shows it
	Sums           []sum
	Full           fullColumns
	Rows           int
	Labelled       bool // rows of data have labels such as Total or Max
}

const noLength = math.MaxInt32

// fullAudit is the findings of a whole file, once a scan has needed them.
type fullAudit struct {
	sync.Mutex `codec:"-"`
	done       bool      `codec:"-"`
	findings   []finding `codec:"-"`
}

// enoughRows have sums that no single row comes near.
const enoughRows = 50

// manyRows make a file that is like the table's first ones count as large.
const manyRows = 3 * enoughRows

// examine finds the extra rows of a file's head, or of all of it if every kind is to be skipped.
// A file is likely plain if the table's first ones were.
func (l *layout) examine(ctx context.Context, part *records.Part, head records.Window, likelyPlain bool) (err error) {
	if l.AuditedTo, l.Full = math.MaxInt64, new(fullAudit); l.Extras == keepExtras || len(l.Names) == 0 {
		return nil
	}
	if l.Extras == skipExtras && !head.Final {
		l.Findings, err = l.auditAll(func(p records.Parser) error { return part.Read(ctx, p) })
		return err
	}
	a := newAudit(l)
	body := head.Data[l.DataStart-head.Offset:]
	if likelyPlain && l.Extras != skipExtras && records.CountLines(body) > manyRows {
		head.Final = false
	}
	if !head.Final { // a part of the head says as much about the rest
		end := 0
		for lines := 0; end < len(body) && (lines < enoughRows+enoughRows/4 || end < len(body)/4 && !likelyPlain); lines++ {
			end = nextLine(body, end)
		}
		body = body[:end]
	}
	a.Parse(records.Window{Data: body, Offset: l.DataStart, Final: head.Final})
	if l.Findings = a.findings; head.Final {
		return nil
	}
	if a.opening != nil && a.opening.label == totalWord && a.rows >= enoughRows && a.compareOpening().near {
		l.Findings = slices.Insert(l.Findings, 0, a.opening.finding)
	}
	if l.AuditedTo = a.end; len(a.pending) > 0 {
		l.AuditedTo = a.pending[0].At
	}
	l.Watch = a.newWatch()
	return nil
}

func (a *audit) newWatch() *watch {
	w := &watch{Sums: a.sums, Full: a.full, Rows: a.rows, Labelled: a.labelled, Length: noLength}
	isLetter := func(b int) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= utf8.RuneSelf }
	letters := a.rows < enoughRows && !a.Columns[0].HoldsValues
	for b, seen := range a.seen {
		letters = letters || seen && isLetter(b)
	}
	for b, seen := range a.seen {
		if !seen && !isDigit(byte(b)) && (!letters || !isLetter(b) || b == int(records.BOM[0])) {
			w.First[b] = 1
		}
	}
	w.Screen = w.First
	if w.Mask = math.MaxUint64; len(a.HeaderLine) > 0 && !a.seen[a.HeaderLine[0]] {
		w.Screen[a.HeaderLine[0]] = 1
	} else if len(a.HeaderLine) > 0 {
		start := [8]byte{'\n'}
		w.Mask >>= 56 - 8*copy(start[1:], a.HeaderLine)
		w.Header = binary.LittleEndian.Uint64(start[:])
	}
	for i, s := range a.sums {
		// A column that counts the rows would outgrow any length.
		length := len(strconv.FormatFloat(math.Abs(s.Total), 'f', 0, 64)) + a.Columns[i].LeastDecimals
		if !a.Columns[0].HoldsValues && a.rows >= enoughRows && length > a.Columns[i].Longest && !a.Columns[i].Sorted && s.Size > 0 {
			w.Column, w.Length = i, length
		}
	}
	return w
}

func (l *layout) isWatched(r *record) bool {
	w := l.Watch
	return r.afterGap || !l.fits(r.fields) || w.First[r.data[r.start]] != 0 || len(r.cell(w.Column)) >= w.Length || l.startsAsHeader(r.data[r.start:])
}

func (l *layout) startsAsHeader(line []byte) bool {
	return len(l.HeaderLine) > 0 && bytes.HasPrefix(line, l.HeaderLine)
}

// checkEnds reports whether each row of a grid ends with a line end, and whether any but the first may be
// watched. The two share a loop because they look at the same bytes. w may be nil.
func (w *watch) checkEnds(data []byte, ends []uint32, stride int) (lineEnds, watched bool) {
	last := len(ends) - 1
	if last == 0 {
		return true, false
	}
	if w == nil {
		var other byte
		for k := stride; k < last; k += stride {
			other |= data[ends[k]] ^ '\n'
		}
		lineEnds = other == 0
	} else {
		lineEnds, watched = w.checkStarts(data[:cap(data)], ends[:last], stride)
		watched = watched || w.Length != noLength && simd.Longest(ends[min(stride+w.Column, last):], stride) > uint32(w.Length)
	}
	return lineEnds && data[ends[last]] == '\n', watched
}

// checkStarts reads a line end and the seven bytes after it as one word.
func (w *watch) checkStarts(data []byte, ends []uint32, stride int) (lineEnds, watched bool) {
	var other uint64
	var hit byte
	first, header, mask := &w.Screen, w.Header, w.Mask
	if header == 0 {
		var other byte
		for k := uint(stride); k < uint(len(ends)); k += uint(stride) {
			at := uint(ends[k])
			other, hit = other|(data[at]^'\n'), hit|first[data[at+1]]
		}
		return other == 0, hit != 0
	}
	for k := uint(stride); k < uint(len(ends)); k += uint(stride) {
		word := binary.LittleEndian.Uint64(data[ends[k] : uint(ends[k])+8])
		other, hit = other|(word^'\n'), hit|first[byte(word>>8)]
		if word&mask == header {
			watched = true
		}
	}
	return byte(other) == 0, watched || hit != 0
}

// hasSuspect reports whether any of a grid's rows needs to be judged.
func (p *parser) hasSuspect(body []byte, rows int) bool {
	if !p.grid.watched {
		rows = min(rows, 1)
	}
	for row, w := 0, p.Watch; row < rows; row++ {
		at, ends := p.grid.start(row), p.grid.ends[row*p.Stride+w.Column:]
		if w.First[body[at]] == 0 && int(ends[1]-ends[0]) <= w.Length && !p.startsAsHeader(body[at:]) {
			continue
		}
		r, _ := p.recordAt(body, at)
		if kind, _ := p.judge(r); kind != notExtra || r.filled == 0 && p.Width > 1 || p.mayBeSubtotal(r) {
			return true
		}
	}
	return false
}

// recordAt cuts one record, which lasts until the next call.
func (p *parser) recordAt(data []byte, at int) (_ *record, ok bool) {
	r := &p.record
	fields, next, flaw := p.cut(p.spare[:0], data, at)
	p.spare, *r = fields, record{row: row{fields: fields, start: at, next: next}, data: data}
	r.filled, r.reach = filled(fields)
	return r, flaw == sound
}

// largeNumbers counts the numbers of a row, and those that could be a total of the head and the row above, which may be nil.
func (l *layout) largeNumbers(r *record, above []float64) (large, all int) {
	for i, s := range l.Watch.Sums {
		x := math.Abs(l.Columns[i].number(r.cell(i)).value)
		if x == 0 {
			continue
		}
		if all++; above != nil {
			x -= above[i]
		}
		if s.Size > 0 && x >= s.Size/2 {
			large++
		}
	}
	return large, all
}

// mayBeSubtotal reports whether a row could be the first total of a file, which covers all of the head.
func (l *layout) mayBeSubtotal(r *record) bool {
	label := l.labelOfRow(r)
	if label == noLabel && (l.Watch.Rows < enoughRows || !isSparse(r, l.Watch.Full) && !l.isMislabelled(r)) {
		return false
	}
	large, all := l.largeNumbers(r, nil)
	if label == noLabel {
		return 2*large > all
	}
	return large > 0 || label == totalWord && !l.Watch.Labelled && slices.ContainsFunc(l.Watch.Sums, func(s sum) bool { return s.Least < 0 })
}

// mayBeFooter reports whether the last of some lines could be a candidate of an audit.
func (p *parser) mayBeFooter(lines []byte, start int) bool {
	above := make([]float64, p.Width)
	if start > 0 {
		from, _ := lastLine(lines[:start])
		r, _ := p.recordAt(lines[:start], from)
		for i := range above {
			above[i] = math.Abs(p.Columns[i].number(r.cell(i)).value)
		}
	}
	r, ok := p.recordAt(lines, start)
	switch {
	case !ok || !p.fits(r.fields):
		return false
	case r.reach == 1 && (countOfRows(r.cell(0)) >= 0 || p.Width > 1 && isClosing(r.cell(0)) || p.Width > 1 && isNote(r) && isMarkedNote(r.cell(0))):
		return true
	}
	large, all := p.largeNumbers(r, above)
	const longestCount = 20
	count, _ := strconv.Atoi(string(r.cell(1)[:min(len(r.cell(1)), longestCount)]))
	return !p.Watch.Labelled && p.labelOfRow(r) >= totalWord || p.mayBeSubtotal(r) ||
		p.isMislabelled(r) && (isSparse(r, p.Watch.Full) || count >= p.Watch.Rows && p.Width == 2) || p.Watch.Rows >= enoughRows && 2*large > all ||
		isVoid(r.cell(0)) && p.Watch.Full.hasFirst() && all > 0
}

// findFooter returns where the last lines start that wait on what follows them, and whether they call for an audit if nothing does.
func (p *parser) findFooter(data []byte) (from int, suspect bool) {
	from, noted := len(data), false
	for end, count := len(data), 0; end > 0 && count <= mostNotes; count++ {
		start, line := lastLine(data[:end])
		switch {
		case p.isComment(line):
		case p.isBare(line):
			if p.HeedsGaps || suspect {
				from, suspect = start, suspect || noted
			}
		case p.Width > 1 && !p.Ruled && isRule(line), p.mayBeFooter(data[:end], start):
			from, suspect = start, true
		case p.Width > 1 && p.record.reach == 1 || line[0] == '#':
			noted = noted || isNote(&p.record) && p.fits(p.record.fields)
		default:
			return from, suspect
		}
		end = start
	}
	return from, suspect
}

// auditAll returns the findings of a whole file, up to the first that is not skipped.
func (l *layout) auditAll(read func(records.Parser) error) ([]finding, error) {
	l.Full.Lock()
	defer l.Full.Unlock()
	if !l.Full.done {
		a := newAudit(l)
		if err := read(a); err != nil && !a.refused {
			return nil, err
		}
		l.Full.done, l.Full.findings = true, a.findings
	}
	return l.Full.findings, nil
}

// consult audits the file for the sake of a row. The rows before a place have gone out as data, so none of them may be a total.
func (p *parser) consult(at int, given int64) ([]finding, *records.Fault) {
	findings, err := p.auditAll(p.reread)
	if _, placed := errors.AsType[*format.DataError](err); err != nil && !placed && p.Piped && !errors.Is(err, context.Canceled) {
		length, _ := records.CutLine(p.data[at:])
		err = fmt.Errorf("%s may be a total, and too much of the pipe has passed to check; extra_rows => 'skip' checks, and extra_rows => 'keep' reads it as data",
			format.Quote(string(p.data[at:at+length])))
	}
	for _, f := range findings {
		if err == nil && (!p.skips(f) || f.Kind >= total && f.At < given) {
			err = p.refusal(f)
		}
	}
	if err != nil {
		return nil, &records.Fault{At: at, Err: err}
	}
	return findings, nil
}
