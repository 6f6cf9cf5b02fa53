package gotable

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
	"github.com/mrql/mrql/vector"
)

const (
	// keptInMemory is how much of the copy of an iterator's rows is held before the rest goes to a temporary file.
	keptInMemory = 4 << 20
	// unknownRows is large, so that a join does not count on an iterator being short.
	unknownRows = 1 << 24
)

// Seq returns a table that ranges over rows at most once in a statement, as
// far as it needs to. A statement that scans it twice reads a copy.
func Seq[T any](name string, rows iter.Seq2[T, error]) (source.UserTable, error) {
	l, err := layoutOf[T](name)
	return l.ofSeq(func(context.Context) iter.Seq2[T, error] { return rows }), err
}

func (l layout[T]) ofSeq(rows func(context.Context) iter.Seq2[T, error]) source.UserTable {
	return func(ctx context.Context, env source.Env) source.UserDataset {
		store := spill.NewStore(spill.NewBudget(keptInMemory), func() (spill.File, error) { return tempfile.Create(env.TempDir) })
		return &seq[T]{layout: l.in(env), rows: rows, ctx: ctx, store: store, keeper: store.NewWriter(new(atomic.Int64))}
	}
}

type seq[T any] struct {
	layout[T]
	rows  func(context.Context) iter.Seq2[T, error]
	ctx   context.Context
	store *spill.Store

	mutex  sync.Mutex // guards all below, and the scans
	next   func() (*vector.Batch, bool)
	stop   func()
	err    error // what follows the last batch
	pulled int   // batches
	keeper *spill.Writer
	kept   spill.List
}

func (*seq[T]) EstimatedRows() int64 { return unknownRows }
func (*seq[T]) Splittable() bool     { return false }

func (s *seq[T]) Close() error {
	if s.stop != nil {
		s.stop()
	}
	s.keeper.Close()
	s.store.Close()
	return nil
}

func (s *seq[T]) Scan(_ context.Context, options format.ScanOptions) (format.Scan, error) {
	if s.next == nil {
		s.next, s.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
			s.err = gofunc.Guard("the iterator of "+s.name, func() error { return s.produce(cmp.Or(options.BatchSize, format.BatchSize), yield) })
		})
	}
	if s.pulled > len(s.kept) {
		return nil, fmt.Errorf("the iterator of %s has been read already", s.name)
	}
	return &seqScan[T]{seq: s, keep: options.Replay}, nil
}

func (s *seq[T]) produce(size int, yield func(*vector.Batch) bool) error {
	value, count := new(T), 0
	b := govalue.NewBatch(s.record.Types(), size)
	for row, err := range s.rows(s.ctx) {
		if *value = row; err == nil {
			err = s.record.Set(b.Columns, b.Len, value)
		}
		if err != nil {
			return s.withRowNumber(&vector.RowError{Err: err}, count)
		}
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if count, b.Len = count+1, b.Len+1; govalue.IsFull(b, size) {
			if !yield(b.Slice(0, b.Len).Clone()) {
				return nil
			}
			govalue.Reset(b, size)
		}
	}
	if b.Len > 0 {
		yield(b.Slice(0, b.Len).Clone())
	}
	return nil
}

type seqScan[T any] struct {
	*seq[T]
	keep           bool
	splits, passed int // batches and rows
	ended          bool
}

func (*seqScan[T]) Splits() int  { return -1 }
func (*seqScan[T]) Close() error { return nil }

func (s *seqScan[T]) NewReader() format.Reader { return &seqReader[T]{scan: s} }

// batch returns the scan's next batch, or nil at the end.
func (s *seqScan[T]) batch(copies *spill.Reader) (*vector.Batch, error) {
	if s.splits < len(s.kept) {
		return copies.Read(s.kept[s.splits])
	}
	b, ok := s.next()
	if !ok {
		return nil, s.err
	}
	if s.pulled++; !s.keep {
		return b, nil
	}
	block, err := s.keeper.Keep(b)
	s.kept = append(s.kept, block)
	return b, err
}

type seqReader[T any] struct {
	scan   *seqScan[T]
	copies spill.Reader
	batch  *vector.Batch
	before int // rows
	err    error
}

func (r *seqReader[T]) Close() {}

func (r *seqReader[T]) Next() (split, file int, ok bool) {
	s := r.scan
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ended {
		return 0, 0, false
	}
	r.batch, r.err = s.batch(&r.copies)
	if s.ended = r.batch == nil || r.err != nil; !s.ended {
		r.before, s.passed = s.passed, s.passed+r.batch.Len
	}
	s.splits++
	return s.splits - 1, 0, !s.ended || r.err != nil
}

func (r *seqReader[T]) Read(emit func(int, vector.Loader) error) (int64, error) {
	if r.err != nil {
		return 0, r.err
	}
	return 0, r.scan.withRowNumber(emit(r.batch.Len, r.batch), r.before)
}
