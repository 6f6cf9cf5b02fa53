package operators

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

// A lineEncoder writes the rows that a program gets. Nothing is escaped, so that a line reaches it as it is in its file.
type lineEncoder struct {
	PipeMapper
	special      *simd.Set
	lines, other []byte
	masks        []uint64
}

func (m PipeMapper) newEncoder() *lineEncoder {
	e := &lineEncoder{PipeMapper: m, special: simd.NewSet('\n', '\r', m.Input.Separator)}
	if len(m.Args) == 1 {
		e.special = simd.NewSet('\n', '\r')
	}
	return e
}

// encode returns the lines of a batch, which last until the call after the next.
func (e *lineEncoder) encode(b *vector.Batch, fields []*vector.Vector) (_ []byte, err error) {
	lines, null, doubtful := e.other[:0], e.Input.Null, false
	for row := range b.Len {
		for _, field := range fields {
			if field.IsNull(row) {
				lines = append(lines, null...)
			} else {
				text := field.Text(row)
				lines, doubtful = append(lines, text...), doubtful || string(text) == null
			}
			lines = append(lines, e.Input.Separator)
		}
		lines[len(lines)-1] = '\n'
	}
	e.lines, e.other, e.masks = lines, e.lines, simd.AnyOf(e.masks, lines, e.special)
	if doubtful || simd.Count(e.masks) != b.Len*len(fields) {
		err = e.check(fields)
	}
	return lines, err
}

// check refuses a value that the program would misread. The last may hold separators, as the value of a pair does.
func (e *lineEncoder) check(fields []*vector.Vector) error {
	for row := range fields[0].Len() {
		for i, field := range fields {
			var fault string
			switch text := field.Text(row); {
			case field.IsNull(row):
				continue
			case bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0:
				fault = "its line break would start another row"
			case i < len(fields)-1 && bytes.IndexByte(text, e.Input.Separator) >= 0:
				fault = fmt.Sprintf("its %q would start another field", e.Input.Separator)
			case len(fields) > 1 && len(text) > 0 && string(text) == e.Input.Null:
				fault = "it spells NULL"
			default:
				continue
			}
			return &vector.RowError{Row: row, Err: fmt.Errorf("the program %s cannot be given the value %.60q of %s, since %s; replace that, or pass to_json(%[3]s)",
				e.quoted(), field.Text(row), e.Args[i], fault)}
		}
	}
	return nil
}

// A lineDecoder makes rows of what a program prints.
type lineDecoder struct {
	PipeMapper
	convert   []expr.Evaluator
	special   *simd.Set
	batchSize int
	emit      Emit
	line      int       // the lines that have been emitted
	chunks    [2][]byte // memory for the next program's output

	masks         []uint64
	ends          []uint32
	spans         [][]vector.Span // of each field
	texts, result vector.Batch
	value         vector.Vector
}

// missing is the span of a field that its line lacks.
var missing = vector.Span{Start: math.MaxUint32}

// A malformedLine is a line that does not fit the declared columns.
type malformedLine struct {
	number       int
	text, column string
	cause        error
}

func (m *malformedLine) Error() string {
	return fmt.Sprintf("printed %.80q as its line %d, which does not fit the column %s: %v", m.text, m.number, m.column, m.cause)
}

func (m PipeMapper) newDecoder(ctx context.Context, batchSize int, emit Emit) *lineDecoder {
	d := &lineDecoder{PipeMapper: m, special: simd.NewSet('\n', '\r', m.Output.Separator), batchSize: batchSize, emit: emit}
	for _, column := range m.Columns {
		d.convert, d.spans, d.texts.Columns = append(d.convert, expr.Compile(ctx, column)), append(d.spans, nil), append(d.texts.Columns, new(vector.Vector))
	}
	return d
}

// decode emits whole lines.
func (d *lineDecoder) decode(data []byte) error {
	rows := d.cut(data)
	for from := 0; from < rows; from += d.batchSize {
		to := min(from+d.batchSize, rows)
		for i, field := range d.texts.Columns {
			d.fill(field, data, d.spans[i][from:to], d.Columns[i].Type.Kind != vector.Varchar, true)
		}
		d.texts.Len, d.result.Len, d.result.Columns = to-from, to-from, d.result.Columns[:0]
		var first *malformedLine
		for i, convert := range d.convert {
			column, err := convert(&d.texts, nil)
			if d.result.Columns = append(d.result.Columns, column); d.Columns[i].Type.IsInteger() {
				err = earlier(err, refuseFractions(d.texts.Columns[i]))
			}
			if at, ok := errors.AsType[*vector.RowError](err); !ok && err != nil {
				return err
			} else if ok && (first == nil || d.line+at.Row+1 < first.number) {
				text := data[d.spans[0][from+at.Row].Start:]
				first = &malformedLine{d.line + at.Row + 1, string(text[:bytes.IndexAny(text, "\r\n")]), d.Names[i], at.Err}
			}
		}
		if first != nil {
			return first
		}
		if d.Pairs {
			d.fill(&d.value, data, d.spans[1][from:to], false, false)
			d.result.Columns = append(d.result.Columns, &d.value)
		}
		d.line += to - from
		if err := d.emit(&d.result); err != nil {
			return vector.Unnumber(err)
		}
	}
	return nil
}

// cut finds the fields of some lines, which end as Hadoop's do: with LF, CRLF or CR. It returns their number.
func (d *lineDecoder) cut(data []byte) (rows int) {
	d.masks = simd.AnyOf(d.masks, data, d.special)
	d.ends = simd.Positions(d.ends, d.masks)
	for i := range d.spans {
		d.spans[i] = d.spans[i][:0]
	}
	field, last, start := 0, len(d.spans)-1, uint32(0)
	for _, end := range d.ends {
		switch c := data[end]; {
		case c == d.Output.Separator && field == last:
			continue
		case c == d.Output.Separator:
			d.spans[field] = append(d.spans[field], vector.Span{Start: start, End: end})
			field++
		case c != '\n' || end == 0 || data[end-1] != '\r':
			d.spans[field] = append(d.spans[field], vector.Span{Start: start, End: end})
			for field++; field <= last; field++ {
				d.spans[field] = append(d.spans[field], missing)
			}
			field = 0
		}
		start = end + 1
	}
	return len(d.spans[0])
}

func (d *lineDecoder) fill(v *vector.Vector, data []byte, spans []vector.Span, emptyIsNull, missingIsNull bool) {
	v.Reset(vector.Varchar.Type(), len(spans))
	v.Borrow(data)
	copy(v.Spans, spans)
	for i, span := range spans {
		switch {
		case span == missing && !missingIsNull:
			v.Spans[i] = vector.Span{}
		case span == missing, span.Start == span.End && emptyIsNull, string(data[span.Start:span.End]) == d.Output.Null:
			v.SetNull(i)
		}
	}
}

// refuseFractions finds a number that a cast to an integer would round.
func refuseFractions(texts *vector.Vector) error {
	for row := range texts.Len() {
		if text := texts.Text(row); slices.ContainsFunc(text, func(c byte) bool { return c == '.' || c|0x20 == 'e' }) {
			if x, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64); err == nil && x != math.Trunc(x) {
				return &vector.RowError{Row: row, Err: fmt.Errorf("%s is not a whole number", text)}
			}
		}
	}
	return nil
}

// earlier returns the error of the lower row.
func earlier(a, b error) error {
	x, xOK := errors.AsType[*vector.RowError](a)
	if y, yOK := errors.AsType[*vector.RowError](b); xOK && yOK && y.Row < x.Row {
		return b
	}
	return cmp.Or(a, b)
}
