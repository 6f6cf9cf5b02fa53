package window

import (
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// lookUp returns the first columns of the row of some pages that the first field of each record names, or NULLs if there
// is no such row. If that would read the pages many times over, it sorts the records by row, and then the results back.
func (s *scratch) lookUp(pages *spill.Pages, columns int, rows *records) batches {
	const bytesPerSort = 512 // that could be read in the time that a row takes to be sorted twice
	cost, trial := 0, pages.NewCursor(s.Memory/8)
	for row := range rows.all() {
		if uint(row[0]) < uint(pages.Len) {
			cost += trial.Cost(row[0])
		}
	}
	if cost <= 2*pages.Size()+rows.len*(min(bytesPerSort, s.BatchSize)+2*pages.Size()/max(pages.Len, 1)) {
		return s.gather(pages, columns, rows)
	}
	numbered := s.newRecords(2)
	for row := range rows.all() {
		numbered.add(row[0], numbered.len)
	}
	defer numbered.free()
	found, next := s.gather(pages, columns, numbered.sortedBy(0)).sliced(s.BatchSize), numbered.inTurn()
	var numbers []int64
	sorted := s.sort(func(take func(*vector.Batch)) {
		found(func(b *vector.Batch) {
			for numbers = numbers[:0]; len(numbers) < b.Len; {
				numbers = append(numbers, int64(next()[1]))
			}
			take(with(b, aggregate.IntegerColumn(numbers)))
		})
	}, rowsort.Key{Column: columns})
	return func(take func(*vector.Batch)) {
		defer sorted.Free()
		s.each(sorted)(func(b *vector.Batch) { take(batchOf(b.Columns[:columns]...)) })
	}
}

// gather is lookUp by reading the pages as they are needed. A long run of rows from one page borrows its text.
func (s *scratch) gather(pages *spill.Pages, columns int, rows *records) batches {
	return func(take func(*vector.Batch)) {
		cursor, copied := pages.NewCursor(s.Memory/8), batchOf(pages.Empty().Columns[:columns]...).Clone()
		page, held, bytes := copied, externalRange{}, 0
		var run []int32
		var borrowed vector.Batch
		flush := func() {
			if bytes = 0; copied.Len > 0 {
				take(copied)
				copied.Clear()
			}
		}
		endRun := func() {
			size := 0
			for _, column := range page.Columns[:columns] {
				size += column.RowsSize(run)
			}
			switch source := (vector.Batch{Columns: page.Columns[:columns]}); {
			case len(run) == 0:
			case 4*len(run) > s.BatchSize || size > s.stepBytes():
				flush()
				borrowed.Gather(&source, run)
				take(&borrowed)
			default:
				copied.Append(&source, run)
				bytes += size
			}
			if run = run[:0]; copied.Len >= s.BatchSize || bytes > s.stepBytes() {
				flush()
			}
		}
		for record := range rows.all() {
			row := record[0]
			if !held.has(row) || len(run) == s.BatchSize {
				endRun()
			}
			if uint(row) >= uint(pages.Len) {
				copied.Len++
				for _, column := range copied.Columns {
					column.Lengthen(copied.Len, true)
				}
				continue
			}
			if !held.has(row) {
				page, held.start = s.pageAt(cursor, row)
				held = externalRange{row - held.start, row - held.start + page.Len}
			}
			run = append(run, int32(row-held.start))
		}
		endRun()
		flush()
	}
}
