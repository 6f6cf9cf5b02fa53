// Package gotable offers a program's slices and iterators as tables.
package gotable

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/vector"
)

const batchesPerSplit = 4

// layout is what both kinds of table know before they are read.
type layout[T any] struct {
	name   string
	record govalue.Record[T]
	shown  int // the columns that * gives
}

func layoutOf[T any](name string) (layout[T], error) {
	record, shown, err := govalue.TableOf[T]()
	if err == nil && shown == 0 {
		err = errors.New("its rows have no fields")
	}
	return layout[T]{name, record, shown}, err
}

func (l layout[T]) in(env source.Env) layout[T] {
	l.record = l.record.InZone(env.Zone)
	return l
}

func (l layout[T]) Columns() (columns []format.Column) {
	for i, c := range l.record.Columns {
		columns = append(columns, format.Column{Name: cmp.Or(c.Name, "value"), Type: c.Type, Hidden: i >= l.shown})
	}
	return columns
}

func (layout[T]) InferredOptions() []format.Field                       { return nil }
func (layout[T]) InferSchema(context.Context, []int, int) (bool, error) { return false, nil }

// withRowNumber restates an error about a row of a batch as one about a row of the table.
func (l layout[T]) withRowNumber(err error, before int) error {
	if e, ok := errors.AsType[*vector.RowError](err); ok {
		return &format.DataError{File: l.name, Row: int64(before + e.Row + 1), Err: e.Err}
	}
	return err
}

// Slice returns a table of rows, which workers read in place.
func Slice[T any](name string, rows []T) (source.UserTable, error) {
	l, err := layoutOf[T](name)
	return func(_ context.Context, env source.Env) source.UserDataset { return slice[T]{l.in(env), rows} }, err
}

type slice[T any] struct {
	layout[T]
	rows []T
}

func (s slice[T]) EstimatedRows() int64 { return int64(len(s.rows)) }
func (slice[T]) Splittable() bool       { return true }
func (slice[T]) Close() error           { return nil }

func (s slice[T]) Scan(_ context.Context, options format.ScanOptions) (format.Scan, error) {
	return &sliceScan[T]{slice: s, batchSize: cmp.Or(options.BatchSize, format.BatchSize)}, nil
}

type sliceScan[T any] struct {
	slice[T]
	batchSize int
	claimed   atomic.Int64
}

func (s *sliceScan[T]) Splits() int {
	size := batchesPerSplit * s.batchSize
	return (len(s.rows) + size - 1) / size
}

func (s *sliceScan[T]) NewReader() format.Reader { return &sliceReader[T]{scan: s} }

type sliceReader[T any] struct {
	scan        *sliceScan[T]
	split, from int
	batch       []T
}

func (r *sliceReader[T]) Close() {}

func (r *sliceReader[T]) Next() (split, file int, ok bool) {
	r.split = int(r.scan.claimed.Add(1) - 1)
	return r.split, 0, r.split < r.scan.Splits()
}

func (r *sliceReader[T]) Read(emit func(int, vector.Loader) error) (int64, error) {
	rows, size := r.scan.rows, r.scan.batchSize
	for r.from = r.split * batchesPerSplit * size; r.from < min((r.split+1)*batchesPerSplit*size, len(rows)); r.from += size {
		r.batch = rows[r.from:min(r.from+size, len(rows))]
		if err := emit(len(r.batch), r); err != nil {
			return 0, r.scan.withRowNumber(err, r.from)
		}
	}
	return 0, nil
}

// Load implements vector.Loader.
func (r *sliceReader[T]) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	return scratch, r.scan.withRowNumber(r.scan.record.Gather(column, scratch, r.batch, rows), r.from)
}
