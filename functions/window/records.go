package window

import (
	"iter"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// records are rows of a few integers. All are added before any is read.
type records struct {
	*scratch
	len     int
	pages   *spill.Pages
	pending [][]int64 // for each field
}

func (s *scratch) newRecords(fields int) *records {
	return &records{scratch: s, pages: s.newPages(), pending: make([][]int64, fields)}
}

func (r *records) add(fields ...int) {
	for i, x := range fields {
		r.pending[i] = append(r.pending[i], int64(x))
	}
	if r.len++; len(r.pending[0]) == r.BatchSize {
		r.flush()
	}
}

func (r *records) flush() *spill.Pages {
	if b := (vector.Batch{Len: len(r.pending[0])}); b.Len > 0 {
		for i, values := range r.pending {
			b.Columns, r.pending[i] = append(b.Columns, aggregate.IntegerColumn(values)), values[:0]
		}
		check(r.pages.Add(&b))
		check(r.Context.Err())
	}
	return r.pages
}

func (r *records) free() { r.pages.Free() }

// sortedBy sorts the records in place, and returns them.
func (r *records) sortedBy(fields ...int) *records {
	keys := make([]rowsort.Key, len(fields))
	for i, field := range fields {
		keys[i].Column = field
	}
	sorted := r.sort(r.each(r.flush()), keys...)
	r.free()
	r.pages = sorted
	return r
}

// reader returns a function that gives a record by its number, valid until its next call. It keeps about some bytes of pages.
func (r *records) reader(bytes int) func(int) []int {
	cursor, record := r.flush().NewCursor(bytes), make([]int, len(r.pending))
	var held externalRange
	var columns []*vector.Vector
	return func(i int) []int {
		if !held.has(i) {
			check(r.Context.Err())
			page, place := r.pageAt(cursor, i)
			held, columns = externalRange{i - place, i - place + page.Len}, page.Columns
		}
		for field, column := range columns {
			record[field] = int(column.Ints[i-held.start])
		}
		return record
	}
}

// inTurn returns a function that gives the next record.
func (r *records) inTurn() func() []int {
	at, i := r.reader(0), -1
	return func() []int {
		i++
		return at(i)
	}
}

func (r *records) all() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for i, at := 0, r.reader(0); i < r.len && yield(at(i)); i++ {
		}
	}
}

// field returns records of one field.
func (r *records) field(field int) *records {
	values := r.newRecords(1)
	for record := range r.all() {
		values.add(record[field])
	}
	return values
}
