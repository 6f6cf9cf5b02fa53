// Package temporary holds the rows of temporary tables, packed and spilled as those of a shuffle are.
//
// Rows never change. A statement that changes a table builds new Rows, which may share
// blocks with the old, so one that fails leaves nothing behind and a reader needs no lock.
package temporary

import (
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// Store holds the rows of one session's tables. It is safe for concurrent use.
type Store struct {
	mutex   sync.Mutex // also guards the users of Rows and segments
	blocks  *spill.Store
	writer  *spill.Writer
	spilled atomic.Int64 // to the writer's file
}

// fileSize is where a new file is begun. One is freed only with its last block.
const fileSize = 64 << 20

// NewStore returns a Store that takes over one of blocks.
func NewStore(blocks *spill.Store) *Store {
	s := &Store{blocks: blocks}
	s.writer = blocks.NewWriter(&s.spilled)
	return s
}

// Close frees all rows.
func (s *Store) Close() { s.blocks.Close() }

// A segment is one block of a table.
type segment struct {
	Rows   int
	Bytes  segmentBytes
	users  int      `codec:"-"` // the Rows that have it
	bounds sync.Map `codec:"-"` // by column, for those that a condition has tested
}

// segmentBytes is a block of the store, or on a cluster's worker the bytes that were sent.
type segmentBytes struct {
	block spill.Block
	sent  spill.Columns
}

func (s *segmentBytes) load(r *spill.Reader) (spill.Columns, error) {
	if s.sent != nil {
		return s.sent, nil
	}
	return r.LoadColumns(s.block)
}

func (s segmentBytes) MarshalBinary() ([]byte, error) { return s.load(new(spill.Reader)) }

func (s *segmentBytes) UnmarshalBinary(data []byte) error {
	s.sent = append(spill.Columns{}, data...)
	return nil
}

// Rows is the rows of a table at one time, in order. They last until each Hold has had its Release.
type Rows struct {
	Len      int64
	store    *Store
	segments []*segment
	users    int
}

// Hold adds a user.
func (r *Rows) Hold() {
	r.store.mutex.Lock()
	defer r.store.mutex.Unlock()
	r.users++
}

// Release takes away a user.
func (r *Rows) Release() {
	r.store.mutex.Lock()
	defer r.store.mutex.Unlock()
	if r.users--; r.users == 0 {
		r.dropFrom(0)
	}
}

// dropFrom lets go of the last segments. The caller holds the mutex.
func (r *Rows) dropFrom(first int) {
	for _, s := range r.segments[first:] {
		if s.users--; s.users == 0 {
			r.store.blocks.Free(spill.List{s.Bytes.block})
		}
	}
	r.segments = r.segments[:first]
}

// A Builder makes Rows, for one goroutine.
type Builder struct {
	// Rows are held once, for the caller to Release, and are complete after Finish.
	Rows    *Rows
	columns int
	pending vector.Batch // the last rows, while they are too few for a segment
	reader  spill.Reader
}

// Blocks with fewer rows and bytes than these are put together.
const (
	fewRows  = format.BatchSize / 2
	fewBytes = 256 << 10
)

// NewBuilder returns a Builder of rows that follow those of first, which may be nil.
func (s *Store) NewBuilder(first *Rows, columns int) *Builder {
	rows := &Rows{store: s, users: 1}
	if first != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		rows.Len, rows.segments = first.Len, append(rows.segments, first.segments...)
		for _, shared := range rows.segments {
			shared.users++
		}
	}
	return &Builder{Rows: rows, columns: columns}
}

// Add appends a copy of some rows.
func (b *Builder) Add(rows int, packed spill.Columns) error {
	b.Rows.Len += int64(rows)
	if rows < fewRows && len(packed) < fewBytes {
		if b.pending.Append(b.unpack(rows, packed), nil); b.pending.Len < fewRows && b.pending.Size() < fewBytes {
			return nil
		}
		return b.flush()
	}
	if err := b.flush(); err != nil {
		return err
	}
	return b.keep(rows, packed)
}

// Finish puts the last rows together with the segments before them that are not much longer.
// So rows that are inserted singly form long segments, and each is copied only a few times.
func (b *Builder) Finish() error {
	for r := b.Rows; b.pending.Len > 0 && len(r.segments) > 0; {
		last := r.segments[len(r.segments)-1]
		if last.Rows >= min(2*b.pending.Len, fewRows) || (spill.List{last.Bytes.block}).Size() >= fewBytes {
			break
		}
		packed, err := last.Bytes.load(&b.reader)
		if err != nil {
			return err
		}
		merged := b.unpack(last.Rows, packed).Clone()
		merged.Append(&b.pending, nil)
		b.pending = *merged
		r.store.mutex.Lock()
		r.dropFrom(len(r.segments) - 1)
		r.store.mutex.Unlock()
	}
	return b.flush()
}

func (b *Builder) unpack(rows int, packed spill.Columns) *vector.Batch {
	batch := &vector.Batch{Len: rows}
	for column := range b.columns {
		batch.Columns = append(batch.Columns, new(vector.Vector))
		b.reader.Column(batch.Columns[column], packed, rows, column)
	}
	return batch
}

func (b *Builder) flush() error {
	if b.pending.Len == 0 {
		return nil
	}
	defer b.pending.Clear()
	return b.keep(b.pending.Len, spill.AppendColumns(nil, &b.pending))
}

func (b *Builder) keep(rows int, packed spill.Columns) error {
	s := b.Rows.store
	s.mutex.Lock()
	defer s.mutex.Unlock()
	block, err := s.writer.KeepColumns(rows, packed)
	if err != nil || s.spilled.Load() >= fileSize {
		s.writer.Close()
		s.spilled.Store(0)
	}
	if err == nil {
		b.Rows.segments = append(b.Rows.segments, &segment{Rows: rows, Bytes: segmentBytes{block: block}, users: 1})
	}
	return err
}
