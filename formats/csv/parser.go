package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/vector"
)

// longestQuoted bounds the memory that a quote without a partner can take.
const longestQuoted = 64 << 20

// parser cuts a window as a grid if it can, and else a record at a time.
type parser struct {
	layouts []*layout
	*layout
	data   []byte
	isGrid bool
	grid   grid

	fields []field // width of them for each row
	starts []uint32

	offset int64 // of data
	reread func(records.Parser) error
	// The findings from the window on. Rows after foundTo are watched instead.
	found   []finding
	foundTo int64
	audit   *audit // if set, it takes the records, and there are no rows
	record  record
	spare   []field
}

func (p *parser) Parse(w records.Window) records.Result {
	p.layout, p.data, p.offset, p.reread = p.layouts[w.File], w.Data, w.Offset, w.Reread
	p.useFindings(p.Findings, p.AuditedTo)
	t := p.findTrailer(w.Data)
	footer, suspect := t.from, false
	if p.isWatching(t.from) && !p.KeepFooter {
		footer, suspect = p.findFooter(w.Data[:t.from])
	}
	if !w.Final {
		if footer < t.from {
			t.heldFrom = footer
		}
		result := p.parseBody(w.Data[:t.heldFrom], false)
		if t.heldFrom-result.Used >= records.HeldRecord && result.Fault == nil && !p.IgnoreErrors {
			result.Open = p.openQuote(w.Data[result.Used:])
		}
		return result
	}
	if suspect && p.reread != nil {
		findings, fault := p.consult(footer, w.Offset+int64(footer))
		if fault != nil {
			result := p.parseBody(w.Data[:footer], false)
			result.Fault = cmp.Or(result.Fault, fault)
			return result
		}
		p.useFindings(findings, math.MaxInt64)
	}
	result := p.parseBody(w.Data[:t.from], true)
	if t.bare > 0 && p.Width == 1 {
		result.Notices = append(result.Notices, fmt.Sprintf("skipped %s at the end; footer => 0 reads each as NULL", plural.Count(t.bare, "blank line")))
	} else if t.bare > 0 {
		result.Notices = append(result.Notices, fmt.Sprintf("skipped %s of bare separators at the end; footer => 0 keeps them", plural.Count(t.bare, "row")))
	}
	result.Used = len(w.Data)
	return result
}

func (p *parser) useFindings(findings []finding, to int64) {
	first, _ := slices.BinarySearchFunc(findings, p.offset, func(f finding, at int64) int { return cmp.Compare(f.At, at) })
	p.found, p.foundTo = findings[first:], to
}

// isWatching reports whether some of the window's text up to a place has not been audited.
func (p *parser) isWatching(end int) bool {
	return p.audit == nil && p.Watch != nil && p.offset+int64(end) > p.foundTo
}

// openQuote describes the first record of some lines, if they end inside its quotes.
func (d *dialect) openQuote(lines []byte) *records.OpenQuote {
	_, at, flaw := d.cut(nil, lines, 0)
	if flaw != unclosedQuote || d.isComment(lines) {
		return nil
	}
	closes := func(lines []byte) bool {
		if bytes.IndexByte(lines, d.Quote) < 0 {
			return false
		}
		end, _ := d.closingQuote(lines, 0)
		return end >= 0
	}
	return &records.OpenQuote{Closes: closes, Within: longestQuoted, AtEnd: unclosedQuote.fault(lines, at), TooFar: endlessQuote.fault(lines, at)}
}

func (p *parser) parseBody(body []byte, final bool) records.Result {
	if p.audit == nil && (len(p.found) == 0 || p.found[0].At >= p.offset+int64(len(body))) {
		rows, ok := p.grid.find(body, &p.dialect, p.Stride, p.Watch)
		p.isGrid = ok && p.grid.emptyFrom(body, p.Width, rows) && (!p.StrayQuotes || p.grid.quotedDelimiters == 0) &&
			(!p.isWatching(len(body)) || !p.hasSuspect(body, rows))
		if p.isGrid {
			if used := p.grid.start(rows); used == len(body) || !final && len(body)-used < longestQuoted {
				return records.Result{Rows: rows, Used: used}
			}
		}
	}
	p.isGrid = false
	return p.parseRecords(body, final)
}

func (p *parser) parseRecords(body []byte, final bool) (result records.Result) {
	p.fields, p.starts = p.fields[:0], p.starts[:0]
	valid, gap := simd.ValidUTF8(body), false
	for at, next := 0, 0; at < len(body); at, result.Used = next, next {
		if p.isComment(body[at:]) {
			next = nextLine(body, at)
			continue
		}
		kept := len(p.fields)
		var flaw flaw
		p.fields, next, flaw = p.cutRow(p.fields, body, at, final)
		record, skipped := p.fields[kept:], false
		if blank := p.Width > 1 && isBlank(record, body); flaw == sound {
			var fault *records.Fault
			if skipped, gap = blank, gap || blank && p.HeedsGaps; !blank {
				skipped, fault = p.screen(row{fields: record, start: at, next: next}, body, &gap, &result)
			}
			if result.Fault = fault; fault != nil {
				return result
			}
		}
		var describe func() *records.Fault
		switch {
		case flaw == unclosedQuote && !final && len(body)-at < longestQuoted:
			return result
		case flaw != sound:
			if flaw == unclosedQuote && !final {
				flaw = endlessQuote
			}
			quoteAt := next
			describe = func() *records.Fault { return flaw.fault(body, quoteAt) }
			next = nextLine(body, quoteAt)
		case skipped:
		case !valid && !utf8.Valid(body[at:next]):
			describe = func() *records.Fault { return records.EncodingFault(body, at) }
		case !p.fits(record):
			describe = func() *records.Fault { return p.widthFault(record, body, at, next) }
		default:
			p.fields = vector.Extend(p.fields, kept+p.Width)[:kept+p.Width]
			p.starts, result.Rows = append(p.starts, uint32(at)), result.Rows+1
			continue
		}
		if describe != nil && !result.Reject(p.IgnoreErrors || p.audit != nil, describe) {
			return result
		}
		p.fields = p.fields[:kept]
	}
	return result
}

// screen reports whether a record is to be skipped as extra. gap says whether one comes before it, with at most a title between.
func (p *parser) screen(row row, body []byte, gap *bool, result *records.Result) (skipped bool, _ *records.Fault) {
	r, watching := &p.record, p.isWatching(row.next)
	*r = record{row: row, data: body, offset: p.offset}
	r.afterGap = *gap
	// A row of bare separators is a gap too, unless rows may well start with an empty cell.
	if r.afterGap || p.audit != nil || watching && p.isWatched(r) {
		r.filled, r.reach = filled(r.fields)
		*gap = *gap && r.reach <= 1 || r.filled == 0 && p.HeedsGaps
	} else {
		watching = false
	}
	if p.audit != nil {
		p.audit.add(r)
		return true, nil
	}
	var f finding
	if len(p.found) > 0 && p.found[0].At == p.offset+int64(r.start) {
		f, p.found = p.found[0], p.found[1:]
	} else if !watching {
		return false, nil
	} else if kind, certain := p.judge(r); kind != notExtra {
		f = newFinding(r, kind, certain)
	} else if p.reread != nil && p.fits(r.fields) && p.mayBeSubtotal(r) {
		_, fault := p.consult(r.start, math.MaxInt64)
		return false, fault
	} else {
		return false, nil
	}
	if !p.skips(f) {
		return false, &records.Fault{At: r.start, Err: p.refusal(f)}
	}
	result.Notices = f.addNotice(result.Notices)
	return true, nil
}

func nextLine(data []byte, at int) int {
	_, next := records.CutLine(data[at:])
	return at + next
}

// fits reports whether a record has a field for each column, and nothing more.
func (l *layout) fits(record []field) bool {
	switch n := len(record); {
	case n < l.Width:
		return l.NullPadding
	case n == l.Width:
		// Where rows end with a separator, this one is a field short.
		return l.Stride == l.Width || l.NullPadding || !record[n-1].isEmpty()
	}
	beyond, _ := filled(record[l.Width:])
	return len(record) <= l.Widest && beyond == 0
}

func (p *parser) Start(row int) int {
	if p.isGrid {
		return p.grid.start(row)
	}
	return int(p.starts[row])
}

func (p *parser) Cells(column int, rows []int32, dst *infer.Texts) {
	dst.Reset(vector.Varchar.Type(), len(rows))
	dst.Borrow(p.data)
	dst.Quoted = dst.Quoted[:0]
	var anyEmpty, anyEscaped bool
	index := p.Fields.Field(column)
	switch {
	case index < 0:
		clear(dst.Spans)
		anyEmpty = true
	case p.isGrid:
		anyEmpty, anyEscaped = p.gridCells(index, rows, dst)
	default:
		dst.Quoted = vector.Resize(dst.Quoted, len(rows))
		for i, row := range rows {
			f := p.fields[int(row)*p.Width+index]
			dst.Spans[i], dst.Quoted[i] = f.Span, f.quoted
			anyEmpty, anyEscaped = anyEmpty || f.isEmpty(), anyEscaped || f.escaped
		}
	}
	if anyEscaped {
		p.unescape(dst)
	}
	if anyEmpty && (index < 0 || !p.EmptyIsText) {
		dst.Nulls = vector.Resize(dst.Nulls, len(rows))
		for i, span := range dst.Spans {
			dst.Nulls[i] = span.Start == span.End
		}
		for i, quoted := range dst.Quoted {
			dst.Nulls[i] = dst.Nulls[i] && !quoted
		}
	}
}

func (p *parser) gridCells(index int, rows []int32, dst *infer.Texts) (anyEmpty, anyEscaped bool) {
	data, spans := p.data, dst.Spans
	anyEmpty = p.grid.spans(spans, data, index, rows)
	if p.grid.padded != 0 && p.Trim {
		for i, span := range spans {
			for span.Start < span.End && data[span.Start] == ' ' {
				span.Start++
			}
			for span.Start < span.End && data[span.End-1] == ' ' {
				span.End--
			}
			spans[i], anyEmpty = span, anyEmpty || span.Start == span.End
		}
	}
	if p.grid.quotes == 0 {
		return anyEmpty, false
	}
	dst.Quoted = vector.Resize(dst.Quoted, len(rows))
	quoted, quote := dst.Quoted[:len(spans)], p.Quote
	for i := range spans {
		span := &spans[i]
		if quoted[i] = data[span.Start] == quote; quoted[i] {
			span.Start++
			span.End--
		}
	}
	return anyEmpty, p.grid.hasEscapes(index)
}

// unescape gives the cells their own copy of the text, without escapes.
func (p *parser) unescape(t *infer.Texts) {
	inFile := t.View(0, t.Len())
	t.Reset(t.Type, 0)
	t.Append(&inFile, nil)
	t.Data = slices.Grow(t.Data, infer.Spare)
	// The copies lie end to end, so one search passes over all those without a quote.
	nextQuote := -1
	for i, span := range t.Spans {
		if nextQuote < int(span.Start) {
			if nextQuote = int(span.Start); p.Escape == p.Quote {
				skipped := bytes.IndexByte(t.Data[span.Start:], p.Quote)
				if skipped < 0 {
					return
				}
				nextQuote += skipped
			}
		}
		if nextQuote < int(span.End) && t.Quoted[i] {
			t.Spans[i].End = uint32(len(p.appendUnescaped(t.Data[:span.Start], t.Text(i))))
		}
	}
}
