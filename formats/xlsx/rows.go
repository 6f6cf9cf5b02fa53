package xlsx

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/spill"
)

// traits is what is known of a cell besides its text.
type traits uint8

const (
	isText     traits = 1 << iota // and not a number, date or boolean, whatever it looks like
	isNumber                      // and not a date
	isDuration                    // and not a time of day
	isRepeat                      // of a number or duration that is merged down from above

	isFormula
	isUnsaved // the formula has no value
	isZero    // as it is saved
	isSum     // of other rows of its column

	startsRow = ^traits(0)
)

func (t traits) has(some traits) bool { return t&some != 0 }

func (t traits) when(condition bool) traits {
	if condition {
		return t
	}
	return 0
}

// cell is a value as SQL would spell it. Rows and columns count from 0.
type cell struct {
	text   []byte
	column int
	traits
}

func (c cell) isFilled() bool { return len(c.text) > 0 }
func (c cell) isValue() bool  { return c.isFilled() && !c.has(isText) }

// row has only the cells that are filled, in order.
type row struct {
	number   int
	cells    []cell
	formulas []formula
}

func (r *row) find(column int) (place int, found bool) {
	return slices.BinarySearchFunc(r.cells, column, func(c cell, column int) int { return cmp.Compare(c.column, column) })
}

// cell returns a cell, which may be empty.
func (r *row) cell(column int) cell {
	if place, found := r.find(column); found {
		return r.cells[place]
	}
	return cell{column: column}
}

// fill adds a cell, unless the row has one in its column.
func (r *row) fill(c cell) {
	if place, found := r.find(c.column); !found {
		r.cells = slices.Insert(r.cells, place, c)
	}
}

func (r *row) countValues() (n int) {
	for _, c := range r.cells {
		if c.isValue() {
			n++
		}
	}
	return n
}

// A block is whole rows, as records of
//
//	traits, column, length    in one byte, two bytes and a varint
//	text                      which for a formula starts with two bytes of its last column
//
// A row starts with a record that has the row's number in place of a length, and no text.
type block struct {
	spill.Block
	first int // row
}

// blockSize is where a block ends, unless its rows are a batch before that.
const blockSize = 256 << 10

type rowWriter struct {
	ctx     context.Context
	store   *store
	longest int
	tooLong func() error
	err     error

	blocks      []block
	data        []byte
	first, rows int
}

func (s *store) newRowWriter(ctx context.Context, file *input.File) *rowWriter {
	w := &rowWriter{ctx: ctx, store: s}
	w.longest, w.tooLong = file.Longest("a row", longestRow)
	return w
}

func (w *rowWriter) startRow(number int) {
	if w.rows == format.BatchSize || len(w.data) >= blockSize {
		w.finish()
	}
	if w.rows++; w.rows == 1 {
		w.first = number
	}
	w.startRecord(startsRow, 0, number)
}

func (w *rowWriter) startRecord(t traits, column, length int) {
	w.data = binary.AppendUvarint(append(w.data, byte(t), byte(column), byte(column>>8)), uint64(length))
}

func (w *rowWriter) add(c cell) {
	if len(w.data)+len(c.text) > blockSize+w.longest {
		w.err = cmp.Or(w.err, w.tooLong())
		return
	}
	w.startRecord(c.traits, c.column, len(c.text))
	w.data = append(w.data, c.text...)
}

func (w *rowWriter) addFormula(f formula) {
	w.startRecord(f.traits, f.column, 2+len(f.text))
	w.data = append(binary.LittleEndian.AppendUint16(w.data, uint16(f.last)), f.text...)
}

// finish ends a block, and returns all so far. The caller must check err.
func (w *rowWriter) finish() []block {
	if w.err = cmp.Or(w.err, w.ctx.Err()); w.rows > 0 && w.err == nil {
		b := block{first: w.first}
		b.Block, w.err = w.store.writer.KeepColumns(w.rows, w.data)
		w.blocks = append(w.blocks, b)
	}
	w.data, w.rows = w.data[:0], 0
	return w.blocks
}

// A rowReader gives what a block has within an area. The texts of its rows last until the next block is opened.
type rowReader struct {
	row    row
	blocks spill.Reader
	data   []byte
	area   cellRange
}

func (r *rowReader) open(b block, area cellRange) (err error) {
	r.area = area
	r.data, err = r.blocks.LoadColumns(b.Block)
	return err
}

func (r *rowReader) next() bool {
	for len(r.data) > 0 {
		if r.decodeRow(); r.row.number >= r.area.Top {
			return r.row.number < r.area.Bottom
		}
	}
	return false
}

func (r *rowReader) decodeRow() {
	const head = 3
	number, size := binary.Uvarint(r.data[head:])
	data, cells, formulas := r.data[head+size:], r.row.cells[:0], r.row.formulas[:0]
	for len(data) > head && traits(data[0]) != startsRow {
		t, column, length, size := traits(data[0]), int(binary.LittleEndian.Uint16(data[1:])), uint64(data[head]), 1
		if length >= 0x80 {
			length, size = binary.Uvarint(data[head:])
		}
		text := data[head+size:][:length]
		if data = data[head+size+len(text):]; t.has(isFormula) {
			f := formula{cell{text[2:], max(column, r.area.Left), t}, min(int(binary.LittleEndian.Uint16(text)), r.area.Right-1)}
			if f.column <= f.last {
				formulas = append(formulas, f)
			}
		} else if r.area.Left <= column && column < r.area.Right {
			cells = append(cells, cell{text, column, t})
		}
	}
	r.data, r.row = data, row{int(number), cells, formulas}
}
