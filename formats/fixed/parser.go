package fixed

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/lines"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

// layout is how to cut the lines of one file: by Widths, or else by Columns.
type layout struct {
	Widths    []int
	Columns   []column
	Separator int // the fewest blanks between two names
	Unit      unit
	AnyUnit   bool   // a row that does not line up may be padded in another
	Header    string // empty if there is none
	Fields    format.FieldMap
	InDoubt   bool // the header is like the rows
}

type parsers struct {
	Layouts      []layout
	IgnoreErrors bool
}

func (p parsers) NewParser() records.Parser { return &parser{parsers: p} }

// OfFile implements format.PerFile.
func (p parsers) OfFile(file int) any { return parsers{p.Layouts[file : file+1], p.IgnoreErrors} }

// CodecTypes lists the types that a dataset holds in interfaces, for the codec.
func CodecTypes() []any { return []any{parsers{}} }

type parser struct {
	parsers
	*layout
	width int

	cutter lines.Cutter
	data   []byte
	rows   []uint32      // where each starts
	cells  []vector.Span // width of them for each row, placed from its start

	words  []word
	starts []int
	ways   []way
}

func (p *parser) Parse(w records.Window) records.Result {
	p.layout, p.data, p.rows = &p.Layouts[w.File], w.Data, p.rows[:0]
	p.width = max(len(p.Widths), len(p.Columns))
	lines := p.cutter.Cut(w.Data)
	p.cells, p.starts = p.cells[:0], vector.Resize(p.starts, p.width+1)
	result, valid := records.Result{Used: len(w.Data)}, simd.ValidUTF8(w.Data)
	for _, span := range lines {
		line := w.Data[span.Start:span.End]
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case p.Header != "" && p.width > 1 && sameWords(line, p.Header), p.Header != "" && p.width > 1 && isRule(line):
			result.Notices = []string{"skipped the lines that repeat the header or are nothing but dashes"}
		case !valid && !utf8.Valid(line):
			result.Reject(p.IgnoreErrors, func() *records.Fault { return records.EncodingFault(w.Data, int(span.Start)) })
		default:
			p.cells = slices.Grow(p.cells[:len(p.rows)*p.width], p.width)[:(len(p.rows)+1)*p.width]
			if problem := p.cut(p.cells[len(p.rows)*p.width:], line); problem == "" {
				p.rows = append(p.rows, span.Start)
			} else {
				result.Reject(p.IgnoreErrors, func() *records.Fault { return p.fault(span, problem) })
			}
		}
		if result.Fault != nil {
			break
		}
	}
	result.Rows = len(p.rows)
	return result
}

func (p *parser) fault(line vector.Span, problem string) *records.Fault {
	fault := &records.Fault{At: int(line.Start), Err: fmt.Errorf("%s %s", format.Quote(string(p.data[line.Start:line.End])), problem)}
	if fault.Advice = "ignore_errors => true skips such lines"; p.Widths == nil {
		fault.Advice = "give skip if a title stands above the header, widths to place the columns, or ignore_errors => true to skip such lines"
	}
	return fault
}

// cut sets the cells of a line, or returns what is wrong with it.
func (p *parser) cut(cells []vector.Span, line []byte) (problem string) {
	if p.Widths != nil {
		return p.cutAtWidths(cells, line)
	}
	if p.width == 0 {
		return "has no header above it in the first lines"
	}
	if problem = p.placeWords(line); problem != "" {
		return problem
	}
	for i := range cells {
		if cells[i] = (vector.Span{}); p.starts[i] < p.starts[i+1] {
			cells[i] = vector.Span{Start: uint32(p.words[p.starts[i]].start), End: uint32(p.words[p.starts[i+1]-1].end)}
		}
	}
	return ""
}

func (p *parser) placeWords(line []byte) (problem string) {
	linesUp := func(u unit) bool {
		p.words = appendWords(p.words[:0], line, u)
		return p.place(p.starts, p.words) && p.isSure(p.starts, p.words)
	}
	if linesUp(p.Unit) || p.AnyUnit && !isASCII(line) && (linesUp((p.Unit+1)%units) || linesUp((p.Unit+2)%units) || linesUp(p.Unit)) {
		return ""
	}
	if !p.placeByGaps(p.starts, p.words) && !p.placeInOrder(p.starts, p.words) {
		p.ways, problem = p.placeShifted(p.starts, p.words, p.ways)
	}
	return problem
}

func (p *parser) Start(row int) int { return int(p.rows[row]) }

func (p *parser) Cells(column int, rows []int32, dst *infer.Texts) {
	dst.Reset(vector.Varchar.Type(), len(rows))
	dst.Borrow(p.data)
	field := -1
	if len(rows) > 0 {
		field = p.Fields.Field(column)
	}
	for i, row := range rows {
		var cell vector.Span
		if field >= 0 {
			cell = p.cells[int(row)*p.width+field]
		}
		if dst.Spans[i] = (vector.Span{Start: p.rows[row] + cell.Start, End: p.rows[row] + cell.End}); cell.Len() == 0 {
			dst.SetNull(i)
		}
	}
}
