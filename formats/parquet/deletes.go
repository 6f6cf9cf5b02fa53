package parquet

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// Positions is the places of some deleted rows in a file.
type Positions interface {
	// Mark marks them among the file's rows.
	Mark(ctx context.Context, deleted primitive.Mask, rows int64) error
	// Count returns their number, or -1 if it takes reading them.
	Count() int64
}

// EqualityDeletes deletes the rows that have one of its keys, from the files of an earlier Sequence.
// Its files are in that order. Each column is a scalar, or structs of one field around one. NULL equals NULL.
type EqualityDeletes struct{ Keys Table }

// hasDeletes reports whether the footer may describe rows that are not the table's.
func (f *file) hasDeletes() bool {
	return f.data != nil && len(f.data.Positions)+len(f.data.Equalities) > 0
}

// deletedRows returns their number, or -1 if it takes reading them.
func (f *DataFile) deletedRows() int64 {
	switch {
	case len(f.Equalities) > 0 || len(f.Positions) > 1:
		return -1
	case len(f.Positions) == 1:
		return f.Positions[0].Count()
	}
	return 0
}

// shared is what the first of some splits loads for all, and the last lets go.
type shared[T any] struct {
	once   sync.Once
	value  T
	err    error
	splits atomic.Int64 // that have yet to get it
}

func (s *shared[T]) get(load func() (T, error)) (_ T, last bool, _ error) {
	s.once.Do(func() { s.value, s.err = load() })
	value := s.value
	if last = s.splits.Add(-1) == 0; last {
		s.value = *new(T)
	}
	return value, last, s.err
}

// deletes is what a scan holds of its files' deleted rows.
type deletes struct {
	positions map[*DataFile]*shared[primitive.Mask]
	keys      map[*EqualityDeletes]*shared[*keySet] // nil for those that do not fit
	keyBytes  atomic.Int64
}

func expect[K comparable, T any](all *map[K]*shared[T], key K, splits int) {
	if *all == nil {
		*all = map[K]*shared[T]{}
	}
	if (*all)[key] == nil {
		(*all)[key] = new(shared[T])
	}
	(*all)[key].splits.Add(int64(splits))
}

// expect notes that some splits of a file will be read.
func (d *deletes) expect(f *file, splits int) {
	if !f.hasDeletes() {
		return
	}
	expect(&d.positions, f.data, splits)
	for _, e := range f.data.Equalities {
		expect(&d.keys, e, splits)
	}
}

// findDeleted finds the deleted rows of the reader's split.
func (r *reader) findDeleted() (err error) {
	f := r.file
	if r.byPosition, r.byKey = nil, r.byKey[:0]; !f.hasDeletes() {
		return nil
	}
	r.byPosition, _, err = r.scan.deletes.positions[f.data].get(func() (deleted primitive.Mask, err error) {
		for i := 0; i < len(f.data.Positions) && err == nil; i++ {
			deleted = vector.Extend(deleted, int((f.rows()+63)/64))
			err = f.data.Positions[i].Mark(r.scan.ctx, deleted, f.rows())
		}
		return deleted, err
	})
	for i := 0; i < len(f.data.Equalities) && err == nil; i++ {
		err = r.markKeys(f.data.Equalities[i])
	}
	return err
}

// liveRows returns those of the batch that are not deleted, or nil for all.
func (r *reader) liveRows() []int32 {
	if len(r.byPosition)+len(r.byKey) == 0 {
		return nil
	}
	r.marked = vector.Extend(r.marked[:0], (r.rows+63)/64)
	addBits(r.marked, r.byPosition, r.group.First+r.row)
	addBits(r.marked, r.byKey, r.row-r.from)
	if r.rows%64 != 0 {
		r.marked[len(r.marked)-1] &= 1<<(r.rows%64) - 1
	}
	if r.marked.Count() == 0 {
		return nil
	}
	r.marked.Invert(r.rows)
	r.liveBuffer = r.marked.Rows(r.liveBuffer, nil, r.rows)
	return r.liveBuffer
}

// addBits marks in dst the rows that source has marked from some row on.
func addBits(dst, source primitive.Mask, from int64) {
	source, shift := source[min(from/64, int64(len(source))):], from%64
	for i := range min(len(dst), len(source)) {
		if dst[i] |= source[i] >> shift; i+1 < len(source) {
			dst[i] |= source[i+1] << (64 - shift)
		}
	}
}

// A keySet is some keys of EqualityDeletes.
type keySet struct {
	table  hashtable.Table
	latest []int64 // for each key, the last Sequence that deletes it
}

func (k *keySet) size() int64 { return int64(k.table.Size() + 8*cap(k.latest)) }

// The shares of a query's memory, as divisors, for the keys that a scan holds, and for those that one reader does.
const scanKeysShare, readerKeysShare = 8, 64

var errNoRoom = errors.New("the keys do not fit")

// markKeys marks the rows of the split that e deletes. Keys that do not fit are read again for each split, a part at a time.
func (r *reader) markKeys(e *EqualityDeletes) error {
	ctx, held, memory := r.scan.ctx, &r.scan.deletes.keyBytes, r.file.Memory
	if memory == 0 {
		memory = math.MaxInt64
	}
	all, last, err := r.scan.deletes.keys[e].get(func() (*keySet, error) {
		all, err := e.read(ctx, memory/scanKeysShare-held.Load(), func(*keySet) error { return errNoRoom })
		if err == nil {
			held.Add(all.size())
		} else if errors.Is(err, errNoRoom) {
			err = nil
		}
		return all, err
	})
	mark := func(keys *keySet) error { return r.markMembers(e.Keys.Fields, keys) }
	switch {
	case err == nil && all == nil:
		all, err = e.read(ctx, memory/readerKeysShare, mark)
	case err == nil && last:
		defer held.Add(-all.size())
	}
	if err != nil {
		return err
	}
	return mark(all)
}

// read passes the keys to full whenever they take over some bytes, and returns the rest.
func (e *EqualityDeletes) read(ctx context.Context, room int64, full func(*keySet) error) (*keySet, error) {
	keys := new(keySet)
	err := e.Keys.Each(ctx, nil, func(file int, columns []*vector.Vector) (err error) {
		if keys.table.Len() > 0 && keys.size() > room {
			err, keys = full(keys), new(keySet)
		}
		found := keys.table.Insert(scalarsIn(columns), columns[0].Len())
		keys.latest = vector.Extend(keys.latest, keys.table.Len())
		for _, key := range found {
			keys.latest[key] = max(keys.latest[key], e.Keys.Files[file].Sequence)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}

// markMembers reads the keys of the split's rows.
func (r *reader) markMembers(fields []*Field, keys *keySet) error {
	if keys.table.Len() == 0 {
		return nil
	}
	f, err := r.scan.Table.bind(r.file, fields)
	if err != nil {
		return err
	}
	d, err := (&Table{Fields: fields}).dataset(r.scan.ctx)
	if err != nil {
		return err
	}
	keyReader := (&scan{dataset: d, ctx: r.scan.ctx, readings: d.Readings, batchSize: format.BatchSize}).newReader()
	defer keyReader.Close()
	f.data = nil // all its rows are wanted
	keyReader.file, keyReader.group, keyReader.from, keyReader.to = f, r.group, r.from, r.to
	r.byKey = vector.Extend(r.byKey, int((r.to-r.from+63)/64))
	var probe hashtable.Probe
	return keyReader.readAll(func(columns []*vector.Vector) error {
		for i, key := range keys.table.Find(&probe, scalarsIn(columns), keyReader.rows) {
			if key != hashtable.Missing && keys.latest[key] > r.file.data.Sequence {
				r.byKey.Mark(int(keyReader.row-r.from) + i)
			}
		}
		return nil
	})
}

// scalarsIn takes keys out of the structs around them.
func scalarsIn(columns []*vector.Vector) []*vector.Vector {
	keys := slices.Clone(columns)
	for i := range keys {
		for keys[i].Type.Kind == vector.Struct {
			keys[i] = keys[i].Field(0, new(vector.Vector))
		}
	}
	return keys
}

// AddEqualities adds e to the file's, unless all its keys are too old.
func (f *DataFile) AddEqualities(e *EqualityDeletes) {
	if files := e.Keys.Files; files[len(files)-1].Sequence > f.Sequence {
		f.Equalities = append(f.Equalities, e)
	}
}
