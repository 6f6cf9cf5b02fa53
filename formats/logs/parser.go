package logs

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/lines"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// layout is how a file's lines are laid out, as plain data.
type layout interface {
	newSyntax() syntax
	width() int // the number of columns
}

func sameLayout(a, b layout) bool { return reflect.DeepEqual(a, b) }

// syntax reads lines of one layout for one goroutine.
type syntax interface {
	// match sets the place in data of each cell of a line, and reports whether the line fits.
	match(spans []vector.Span, data []byte, line vector.Span) bool
	// describe names the syntax in an error.
	describe() string
}

// eventSyntax is a syntax in which a line that does not match may belong to the row before it.
type eventSyntax interface {
	syntax
	mayContinue(line []byte) bool
	// messageColumn returns the column that takes such lines.
	messageColumn() int
}

// twoLineSyntax is an eventSyntax in which a header may go on in the next line.
type twoLineSyntax interface {
	// finishHeader reports whether a line is the rest of the header with some cells, and if so sets them.
	finishHeader(spans []vector.Span, data []byte, line vector.Span) bool
}

// rewritingSyntax is a syntax in which some cells are not written as their values are.
type rewritingSyntax interface {
	// rewriter returns nil, or what appends the text of a cell's value.
	// It reads years for each cell.
	rewriter(column int, years *years) func(dst, cell []byte) []byte
}

// remarkingSyntax is a syntax of files in which a program may have put lines of its own between the rows.
type remarkingSyntax interface{ isRemark(line []byte) bool }

// setMeter has a syntax count its steps, if a line may take it long.
func setMeter(s syntax, meter *interrupt.Meter) {
	if s, ok := s.(interface{ setMeter(*interrupt.Meter) }); ok {
		s.setMeter(meter)
	}
}

func isEmptyLine(line []byte) bool {
	return len(line) == 0 || line[0] <= ' ' && len(bytes.TrimLeft(line, " \t\v\f\x00")) == 0
}

// events finds the starts of a layout's events.
type events struct{ Layout layout }

func (e events) NewStarts(meter *interrupt.Meter) func(line []byte) bool {
	s, spans := e.Layout.newSyntax().(eventSyntax), make([]vector.Span, e.Layout.width())
	setMeter(s, meter)
	return func(line []byte) bool {
		return !isEmptyLine(line) && (!s.mayContinue(line) || s.match(spans, line, span(0, len(line))))
	}
}

// parsers reads lines whose cells have fixed places.
type parsers struct {
	Layouts      []layout // of each file
	Datings      []dating
	IgnoreErrors bool
}

func (p parsers) NewParser() records.Parser { return &parser{parsers: p, file: -1} }

type parser struct {
	parsers
	file, width int
	syntax      syntax
	events      eventSyntax // nil if every row is one line
	twoLines    twoLineSyntax

	cutter  lines.Cutter
	dating  dating
	checked monthDay // the latest date of the window that does not pass the year
	years   years    // of the row that is being rewritten
	offset  int64    // of data
	data    []byte
	spans   []vector.Span // width of them for each row
	rows    []extent
}

// extent is the place of a row, and of the end of the line in which its message starts.
type extent struct{ start, lineEnd, end uint32 }

func (p *parser) useFile(file int) {
	if l := p.Layouts[file]; p.file < 0 || p.file != file && !sameLayout(l, p.Layouts[p.file]) {
		p.syntax, p.width = l.newSyntax(), l.width()
		p.events, _ = p.syntax.(eventSyntax)
		p.twoLines, _ = p.syntax.(twoLineSyntax)
	}
	p.file, p.dating, p.checked = file, p.Datings[file], monthDay{}
	p.dating.Years = p.dating.Years.now()
}

func (p *parser) Parse(w records.Window) records.Result {
	p.useFile(w.File)
	setMeter(p.syntax, w.Meter)
	lines := p.cutter.Cut(w.Data)
	p.data, p.offset, p.spans, p.rows = w.Data, w.Offset, vector.Resize(p.spans, len(lines)*p.width), p.rows[:0]
	result, valid := records.Result{Used: len(w.Data)}, simd.ValidUTF8(w.Data)
	begun, open := false, false // a row has been met, and the last was kept
	for _, line := range lines {
		text := w.Data[line.Start:line.End]
		if isEmptyLine(text) {
			continue
		}
		matches := p.syntax.match(p.spans[len(p.rows)*p.width:][:p.width], w.Data, line)
		continues := !matches && p.events != nil && p.events.mayContinue(text)
		begun = begun || !continues
		switch {
		case continues && !begun:
			result.Reject(true, lineFault(w.Data, line, "has no event above it"))
		case continues && !open:
		case !valid && !utf8.Valid(text):
			if open = false; continues {
				p.rows = p.rows[:len(p.rows)-1]
			}
			result.Reject(p.IgnoreErrors, func() *records.Fault { return records.EncodingFault(w.Data, int(line.Start)) })
		case continues:
			p.extend(len(p.rows)-1, line)
		case matches && p.dating.First.Month != 0 && p.passesYear():
			result.Fault = &records.Fault{At: int(line.Start), Err: errPassesYear, Advice: "with the year of the first line, as in year => 2024, mrql counts the years of a file, though not of a pipe"}
		case matches:
			p.rows, open = append(p.rows, extent{line.Start, line.End, line.End}), true
		default:
			open = false
			p.reject(&result, line)
		}
		if result.Fault != nil {
			break
		}
	}
	if first := result.FirstSkipped; !begun && first != nil && w.Final && (w.Offset == 0 || w.BOM) && !p.IgnoreErrors {
		return records.Result{Fault: &records.Fault{At: first.At, Err: fmt.Errorf("no line of the file matches %s", p.syntax.describe())}}
	}
	result.Rows = len(p.rows)
	return result
}

func (p *parser) passesYear() bool {
	date, ok := p.syntax.(datedSyntax).yearless()
	if !ok || date == p.checked {
		return false
	}
	p.checked = date
	return p.dating.passesYear(date)
}

// extend adds a line to a row.
func (p *parser) extend(row int, line vector.Span) {
	e := &p.rows[row]
	if e.end == e.lineEnd && p.twoLines != nil && p.twoLines.finishHeader(p.spans[row*p.width:][:p.width], p.data, line) {
		e.lineEnd = line.End
	}
	e.end = line.End
}

func (p *parser) reject(result *records.Result, line vector.Span) {
	if s, ok := p.syntax.(remarkingSyntax); ok && s.isRemark(p.data[line.Start:line.End]) {
		result.Reject(true, lineFault(p.data, line, "is no entry of the log"))
	} else {
		result.Reject(p.IgnoreErrors, lineFault(p.data, line, "does not match "+p.syntax.describe()))
	}
}

func lineFault(data []byte, line vector.Span, problem string) func() *records.Fault {
	return func() *records.Fault {
		return &records.Fault{
			At: int(line.Start), Err: fmt.Errorf("%s %s", format.Quote(string(data[line.Start:line.End])), problem),
			Advice: "ignore_errors => true skips such lines",
		}
	}
}

func (p *parser) Start(row int) int { return int(p.rows[row].start) }

func (p *parser) End(row int) int { return int(p.rows[row].end) }

func (p *parser) Cells(column int, rows []int32, dst *infer.Texts) {
	dst.Reset(vector.Varchar.Type(), len(rows))
	var rewrite func(dst, cell []byte) []byte
	if s, ok := p.syntax.(rewritingSyntax); ok && len(rows) > 0 {
		rewrite = s.rewriter(column, &p.years)
	}
	if rewrite == nil {
		dst.Borrow(p.data)
	}
	for i, row := range rows {
		switch cell := p.spans[int(row)*p.width+column]; {
		case cell == absent:
			dst.SetNull(i)
		case rewrite == nil:
			dst.Spans[i] = cell
		default:
			p.years = p.dating.at(p.offset + int64(cell.Start))
			dst.EndText(i, rewrite(dst.Data, p.data[cell.Start:cell.End]))
		}
	}
	if p.events != nil && column == p.events.messageColumn() {
		p.addLaterLines(rows, dst)
	}
	dst.Data = slices.Grow(dst.Data, infer.Spare)
}

// addLaterLines adds the other lines of each event to its message, with LF between them.
func (p *parser) addLaterLines(rows []int32, dst *infer.Texts) {
	var joined []byte
	for i, row := range rows {
		e, cell := p.rows[row], &dst.Spans[i]
		if e.end == e.lineEnd {
			continue
		}
		later := p.data[e.lineEnd:e.end]
		if cell.End == e.lineEnd && cell.Len() > 0 && bytes.IndexByte(later, '\r') < 0 {
			cell.End = e.end
			continue
		}
		joined = append(joined[:0], dst.Text(i)...)
		for length, next := records.CutLine(later); next >= 0; length, next = records.CutLine(later) {
			if joined, later = append(joined, later[:length]...), later[next:]; len(joined) > 0 {
				joined = append(joined, '\n')
			}
		}
		if dst.SetText(i, append(joined, later...)); dst.IsNull(i) {
			dst.Nulls[i] = false
		}
	}
}
