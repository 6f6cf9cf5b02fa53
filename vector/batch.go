package vector

import (
	"encoding/binary"
	"errors"

	"github.com/mrql/mrql/internal/kernels/primitive"
)

// Batch is some rows, held as columns. Whoever is handed a batch only borrows
// it for that call, and copies what it keeps.
//
// A batch may be lazy: then Loader makes each nil column when it is asked for,
// so that a reader converts only the columns and rows that a query reaches.
type Batch struct {
	Columns []*Vector
	Len     int
	Loader  Loader
}

// Loader makes the columns of a lazy batch.
type Loader interface {
	// Load returns the listed rows of a column, or all if rows is nil. The
	// result may live in scratch.
	Load(column int, rows []int32, scratch *Vector) (*Vector, error)
}

// Skipper is a Loader that knows when no value of a column can fail to load.
type Skipper interface{ MaySkip(column int) bool }

// MaySkip reports whether the query has the same outcome whichever rows of a column are loaded.
// Otherwise a value may conflict with the column's type, so the rows must not depend on how work is shared.
func (b *Batch) MaySkip(column int) bool {
	skipper, ok := b.Loader.(Skipper)
	return b.Columns[column] != nil || ok && skipper.MaySkip(column)
}

// NewBatch returns an empty batch with columns of the given types.
func NewBatch(types []Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		b.Columns[i] = New(t, 0)
	}
	return b
}

// Load returns the listed rows of a column, or all if rows is nil, whether the
// batch is lazy or not. The result may live in scratch, and when it is a whole
// column the batch keeps it, so scratch must outlast the batch.
func (b *Batch) Load(column int, rows []int32, scratch *Vector) (*Vector, error) {
	loaded := b.Columns[column]
	switch {
	case loaded == nil:
		v, err := b.Loader.Load(column, rows, scratch)
		if err == nil && rows == nil {
			b.Columns[column] = v
		}
		return v, err
	case rows == nil:
		return loaded, nil
	}
	scratch.Select(loaded, rows)
	return scratch, nil
}

// Append adds copies of the listed rows of source, or of all if rows is nil.
func (b *Batch) Append(source *Batch, rows []int32) {
	for i, column := range source.Columns {
		if i == len(b.Columns) {
			b.Columns = append(b.Columns, new(Vector))
		}
		b.Columns[i].Append(column, rows)
	}
	if rows == nil {
		b.Len += source.Len
	}
	b.Len += len(rows)
}

// Expect makes room for b to grow, with rows like those that it has, until it reaches a number of rows or of bytes.
// To grow by doubling would touch twice the memory.
func (b *Batch) Expect(rows, bytes int) {
	if b.Len == 0 {
		return
	}
	more := min(float64(rows)/float64(b.Len), float64(bytes)/float64(max(b.Size(), 1))) - 1
	for _, column := range b.Columns {
		if more > 0 && column.Len() == b.Len {
			column.Grow(int(more*float64(b.Len))+1, int(1.1*more*float64(len(column.Data))))
		}
	}
}

// Gather makes b the listed rows of source, borrowing its text.
func (b *Batch) Gather(source *Batch, rows []int32) {
	for i, column := range source.Columns {
		if i == len(b.Columns) {
			b.Columns = append(b.Columns, new(Vector))
		}
		b.Columns[i].Gather(column, rows)
	}
	b.Len = len(rows)
}

// Clear empties b and keeps its memory.
func (b *Batch) Clear() {
	for _, column := range b.Columns {
		column.Reset(column.Type, 0)
	}
	b.Len = 0
}

// Clone returns a copy that shares nothing with b.
func (b *Batch) Clone() *Batch {
	clone := new(Batch)
	clone.Append(b, nil)
	return clone
}

// Slice returns a view of rows from up to to, which must only be read.
func (b *Batch) Slice(from, to int) *Batch {
	view := &Batch{Columns: make([]*Vector, len(b.Columns)), Len: to - from}
	for i, column := range b.Columns {
		view.Columns[i] = column.Slice(from, to)
	}
	return view
}

// Pick appends the listed columns to dst.
func (b *Batch) Pick(dst []*Vector, columns []int) []*Vector {
	for _, column := range columns {
		dst = append(dst, b.Columns[column])
	}
	return dst
}

// RowError is an error caused by one row of a batch. Each step that renumbers
// rows calls Renumber as the error passes back through it, so that the reader
// can name the file and line.
type RowError struct {
	Row int
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// Renumber restates an error about row i of some listed rows as one about
// rows[i]. A nil list stands for all rows.
func Renumber(err error, rows []int32) error {
	if err == nil || rows == nil {
		return err
	}
	if e, ok := errors.AsType[*RowError](err); ok {
		e.Row = int(rows[e.Row])
	}
	return err
}

// Unnumber drops the row from an error about rows that no longer stand for the input's.
func Unnumber(err error) error {
	if e, ok := errors.AsType[*RowError](err); ok {
		return e.Err
	}
	return err
}

// Sequence returns the rows from up to to, in dst's memory.
func Sequence(dst []int32, from, to int) []int32 {
	dst = Resize(dst, to-from)
	for i := range dst {
		dst[i] = int32(from + i)
	}
	return dst
}

// Compose returns outer[i] for each i in inner, where nil stands for all rows.
func Compose(scratch *[]int32, outer, inner []int32) []int32 {
	switch {
	case inner == nil:
		return outer
	case outer == nil:
		return inner
	}
	*scratch = Resize(*scratch, len(inner))
	primitive.Gather(*scratch, outer, inner)
	return *scratch
}

// AppendRow appends a row that is not lazy as bytes, which differ from those of any other row of the same types.
func (b *Batch) AppendRow(dst []byte, row int) []byte {
	for _, v := range b.Columns {
		size := uint32(0) // of NULL
		if start := len(dst); !v.IsNull(row) {
			dst = v.AppendText(dst, row)
			size = uint32(len(dst)-start) + 1
		}
		dst = binary.LittleEndian.AppendUint32(dst, size)
	}
	return dst
}
