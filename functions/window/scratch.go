package window

import (
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// scratch is the memory and the pages that external algorithms work in.
// Any step of those may meet a fault of the disk or be cancelled, so they fail by check, and run under guard.
type scratch struct {
	*spill.Sorter
	stored []*spill.Pages
}

type failure struct{ err error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func guard(work func()) (err error) {
	defer interrupt.Recover(&err)
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = vector.Unnumber(r.err)
		default:
			panic(r)
		}
	}()
	work()
	return nil
}

// batches passes some rows to take, which only borrows each batch.
// Others may use the Sorter while take runs, so that is never called during a sort.
type batches func(take func(*vector.Batch))

func (source batches) asRows() spill.Rows {
	return func(emit func(*vector.Batch) error) error {
		return guard(func() { source(func(b *vector.Batch) { check(emit(b)) }) })
	}
}

// sliced bounds each batch in rows and in bytes.
func (source batches) sliced(rows int) batches {
	return func(take func(*vector.Batch)) {
		source(func(b *vector.Batch) { check(b.Slices(rows, func(b *vector.Batch) error { take(b); return nil })) })
	}
}

func batchOf(columns ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Columns: columns, Len: columns[0].Len()}
}

// with returns a batch with more columns.
func with(b *vector.Batch, columns ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Columns: append(b.Columns[:len(b.Columns):len(b.Columns)], columns...), Len: b.Len}
}

func rowNumbers(first, n int) *vector.Vector {
	numbers := vector.New(vector.BigInt.Type(), n)
	for i := range numbers.Ints {
		numbers.Ints[i] = int64(first + i)
	}
	return numbers
}

// stepBytes is the most that the values of one step should take, of which an algorithm holds several copies.
func (s *scratch) stepBytes() int { return max(s.Memory/16, 32*s.BatchSize) }

// resultBytes is the most that results may take, if they are all worked out before any is passed on.
func (s *scratch) resultBytes() int { return max(s.Memory/2, 512*s.BatchSize) }

func (s *scratch) newPages() *spill.Pages {
	s.stored = append(s.stored, s.NewPages())
	return s.stored[len(s.stored)-1]
}

// Free releases everything that was stored.
func (s *scratch) Free() {
	for _, pages := range s.stored {
		pages.Free()
	}
}

func (s *scratch) store(source batches) *spill.Pages {
	pages := s.newPages()
	source(func(b *vector.Batch) { check(pages.Add(b)) })
	return pages
}

// pageAt returns the page that holds a row, and the row's place in it.
func (s *scratch) pageAt(cursor *spill.Cursor, row int) (*vector.Batch, int) {
	page, place, err := cursor.At(row)
	check(err)
	return page, place
}

// between returns the rows of some ranges, at most a page at a time.
func (s *scratch) between(cursor *spill.Cursor, ranges ...externalRange) batches {
	return func(take func(*vector.Batch)) {
		for _, rows := range ranges {
			for rows.len() > 0 {
				check(s.Context.Err())
				page, place := s.pageAt(cursor, rows.start)
				n := min(page.Len-place, rows.len())
				take(page.Slice(place, place+n))
				rows.start += n
			}
		}
	}
}

func (s *scratch) each(pages *spill.Pages) batches {
	return s.between(pages.NewCursor(0), externalRange{0, pages.Len})
}

// load makes dst a copy of some rows.
func (s *scratch) load(dst *vector.Batch, cursor *spill.Cursor, rows externalRange) {
	dst.Clear()
	dst.Append(cursor.Empty(), nil)
	s.between(cursor, rows)(func(b *vector.Batch) { dst.Append(b, nil) })
}

// sort stores rows in order. Equal ones keep theirs.
func (s *scratch) sort(source batches, keys ...rowsort.Key) *spill.Pages {
	if len(keys) == 0 {
		return s.store(source)
	}
	sorted := s.newPages()
	check(s.SortRows(source.asRows(), keys, sorted.Add))
	return sorted
}

// The fields of a place that rank gives.
const (
	placeSorted        = 1 + iota // of the row among the sorted rows
	placeFirstEqual               // of the first of those with equal keys
	placeAfterPrevious            // the number of the nearest earlier row with equal keys, plus one, or 0
)

// rank sorts rows, with their number as one more column. It also returns a place for each, in their first order.
func (s *scratch) rank(source batches, keys []rowsort.Key) (sorted *spill.Pages, places *records) {
	rows := 0
	sorted = s.sort(func(take func(*vector.Batch)) {
		source(func(b *vector.Batch) {
			take(with(b, rowNumbers(rows, b.Len)))
			rows += b.Len
		})
	}, keys...)
	places = s.newRecords(4)
	var previous vector.Batch
	var changed []bool
	first, after := 0, 0
	s.each(sorted)(func(b *vector.Batch) {
		changed = vector.Extend(changed[:0], b.Len)
		for _, key := range keys {
			rowsort.MarkChanges(changed, b.Columns[key.Column])
		}
		changed[0] = previous.Len == 0 || rowsort.Compare(keys, &previous, 0, b, 0) != 0
		for i, row := range b.Columns[len(b.Columns)-1].Ints {
			if changed[i] {
				first, after = places.len, 0
			}
			places.add(int(row), places.len, first, after)
			after = int(row) + 1
		}
		previous.Clear()
		previous.Append(b.Slice(b.Len-1, b.Len), nil)
	})
	return sorted, places.sortedBy(0)
}

// rankFully is rank by the first column, in which even equal values that print differently have an order.
func (s *scratch) rankFully(pages *spill.Pages) (sorted *spill.Pages, places *records) {
	return s.rank(func(take func(*vector.Batch)) {
		s.each(pages)(func(b *vector.Batch) { take(batchOf(aggregate.FullOrder(b.Columns[0])...)) })
	}, aggregate.FullOrderKeys(pages.Empty().Columns[0].Type, 0))
}
