package logs

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/lines"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

// keyedParsers reads logs that name their own columns: logfmt in each line, and W3C in its directives.
type keyedParsers struct {
	W3C          bool
	Keys         []string // of the columns
	IgnoreErrors bool
}

func (k keyedParsers) NewParser() records.Parser { return k.newParser() }

func (k keyedParsers) newParser() *keyedParser {
	p := &keyedParser{keyedParsers: k, columns: make(map[string]int32, len(k.Keys)), following: make([]int32, len(k.Keys)+1)}
	for i, key := range k.Keys {
		p.columns[key] = int32(i)
	}
	return p
}

// lateKey is one that has no column, and where it first is.
type lateKey struct {
	Key   string
	Place infer.Place
}

type keyedParser struct {
	keyedParsers
	columns map[string]int32
	// closed makes a key without a column a conflict. Otherwise it is passed over, and noted in late unless that is nil.
	closed bool
	late   map[string]infer.Place

	cursor
	cutter  lines.Cutter
	window  records.Window
	rows    []keyedRow // and one more for the end
	entries []entry
	unknown []byte // the first key of the line that is a conflict

	following []int32 // after each column, and at the start, the one that came next when last seen
	fields    fields
}

type keyedRow struct{ start, firstEntry uint32 }

// entry is a cell that a row has. The span of key= is absent.
type entry struct {
	vector.Span
	column int32
	form   form
}

// form is how a cell is written.
type form uint8

const (
	bare    form = iota
	quoted       // the span is within the quotes
	escaped      // and has escapes
	flag         // a key alone, which is true
)

// column returns that of a key at a place in the window, or -1.
func (p *keyedParser) column(key []byte, at int) int32 {
	if column, known := p.columns[string(key)]; known {
		return column
	}
	if p.closed && p.unknown == nil {
		p.unknown = key
	}
	if p.late != nil {
		place := infer.Place{File: p.window.File, Offset: p.window.Offset + int64(at)}
		if first, seen := p.late[string(key)]; seen && place.Compare(first) < 0 || !seen && len(p.late) <= format.MaxColumns {
			p.late[string(key)] = place
		}
	}
	return -1
}

func (p *keyedParser) Parse(w records.Window) records.Result {
	p.window, p.rows, p.entries = w, p.rows[:0], p.entries[:0]
	result, valid := records.Result{Used: len(w.Data)}, simd.ValidUTF8(w.Data)
	if p.W3C {
		p.resumeFields(w.Directive)
	}
	for _, line := range p.cutter.Cut(w.Data) {
		text := w.Data[line.Start:line.End]
		if p.reset(w.Data, line); isEmptyLine(text) {
			continue
		}
		row, isRow, problem := keyedRow{line.Start, uint32(len(p.entries))}, true, ""
		switch p.unknown = nil; {
		case !valid && !utf8.Valid(text) && (!p.W3C || p.peek(0) != '#'): // a directive cannot be skipped
			isRow = false
			result.Reject(p.IgnoreErrors, func() *records.Fault { return records.EncodingFault(w.Data, int(line.Start)) })
		case p.W3C:
			isRow, problem = p.w3c()
		case !p.logfmt():
			problem = "is not logfmt's key=value pairs"
		}
		switch {
		case problem != "":
			p.entries = p.entries[:row.firstEntry]
			result.Reject(p.IgnoreErrors, lineFault(w.Data, line, problem))
		case p.unknown != nil:
			p.entries = p.entries[:row.firstEntry]
			result.Fault = &records.Fault{At: int(line.Start), Err: format.Conflictf("%s is not in the first lines", p.nameKey(p.unknown))}
		case isRow:
			p.rows = append(p.rows, row)
		}
		if result.Fault != nil {
			break
		}
	}
	result.Rows, p.rows = len(p.rows), append(p.rows, keyedRow{firstEntry: uint32(len(p.entries))})
	return result
}

func (p *keyedParser) nameKey(key []byte) string {
	if p.W3C {
		return "the field " + format.Quote(string(key))
	}
	return "the key " + format.Quote(string(key))
}

func (p *keyedParser) Start(row int) int { return int(p.rows[row].start) }

// find returns a row's entry for a column, or nil. Of a key that is repeated, the last counts.
func (p *keyedParser) find(row int32, column int32) *entry {
	entries := p.entries[p.rows[row].firstEntry:p.rows[row+1].firstEntry]
	for i := len(entries) - 1; i >= 0; i-- {
		if entries[i].column == column {
			return &entries[i]
		}
	}
	return nil
}

func (p *keyedParser) Cells(column int, rows []int32, dst *infer.Texts) {
	data := p.window.Data
	dst.Reset(vector.Varchar.Type(), len(rows))
	dst.Borrow(data)
	dst.Quoted = vector.Resize(dst.Quoted, len(rows))
	var text []byte
	for i, row := range rows {
		e := p.find(row, int32(column))
		switch dst.Quoted[i] = e != nil && e.form != bare; {
		case e == nil || e.Span == absent:
			dst.SetNull(i)
		case e.form <= quoted:
			dst.Spans[i] = e.Span
		case e.form == flag:
			dst.SetText(i, []byte("true"))
		case p.W3C:
			dst.SetText(i, bytes.ReplaceAll(data[e.Start:e.End], []byte(`""`), []byte(`"`)))
		default:
			text = appendUnescaped(text[:0], data[e.Start:e.End])
			dst.SetText(i, text)
		}
	}
	dst.Data = slices.Grow(dst.Data, infer.Spare)
}
