// Package spill keeps rows in memory while a budget lasts, and on disk after that.
package spill

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/vector"
)

// Budget is memory that stores share.
type Budget struct{ left atomic.Int64 }

// NewBudget returns a budget of some bytes.
func NewBudget(bytes int64) *Budget {
	b := new(Budget)
	b.left.Store(bytes)
	return b
}

// File is a temporary file.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Store holds one job's blocks. It is safe for concurrent use.
type Store struct {
	budget *Budget
	create func() (File, error)
	held   atomic.Int64 // of the budget

	mu    sync.Mutex
	files map[File]int // the blocks and writer that still need each
}

// NewStore returns a store that spills to the files that create gives.
func NewStore(budget *Budget, create func() (File, error)) *Store {
	return &Store{budget: budget, create: create, files: map[File]int{}}
}

// Close frees every block that is left.
func (s *Store) Close() {
	s.budget.left.Add(s.held.Swap(0))
	for file := range s.files {
		_ = file.Close() // nothing in it is wanted
	}
	clear(s.files)
}

func (s *Store) reserve(bytes int) bool {
	if s.budget.left.Add(int64(-bytes)) < 0 {
		s.budget.left.Add(int64(bytes))
		return false
	}
	s.held.Add(int64(bytes))
	return true
}

// use counts one more or one fewer user of a file, and closes it after the last, which frees its space.
func (s *Store) use(file File, change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[file] += change; s.files[file] == 0 {
		delete(s.files, file)
		_ = file.Close()
	}
}

// Block is a batch in memory or on disk.
type Block struct {
	rows, size int
	batch      *vector.Batch
	file       File
	offset     int64
	stored     int // bytes of the budget, or of the file
	checksum   uint32
}

// List is rows in blocks.
type List []Block

// Rows returns the number of rows.
func (l List) Rows() (rows int) {
	for _, block := range l {
		rows += block.rows
	}
	return rows
}

// Size returns the bytes that the rows take in memory.
func (l List) Size() (size int) {
	for _, block := range l {
		size += block.size
	}
	return size
}

// Free lets go of blocks, which must not be read again.
func (s *Store) Free(blocks List) {
	for i, block := range blocks {
		if block.file != nil {
			s.use(block.file, -1)
		} else {
			s.held.Add(int64(-block.stored))
			s.budget.left.Add(int64(block.stored))
		}
		blocks[i] = Block{}
	}
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// Writer makes blocks, for one goroutine.
type Writer struct {
	store   *Store
	spilled *atomic.Int64
	file    File
	end     int64
	buffer  []byte
}

// NewWriter returns a Writer that adds the bytes that it spills to a counter.
func (s *Store) NewWriter(spilled *atomic.Int64) *Writer { return &Writer{store: s, spilled: spilled} }

// Keep makes a block of a batch whose text is its own. Unless it reports that
// the batch was spilled, the block has taken it over.
func (w *Writer) Keep(b *vector.Batch) (block Block, spilled bool, err error) {
	block = Block{rows: b.Len, size: b.Size(), stored: b.Footprint()}
	if w.store.reserve(block.stored) {
		block.batch = b
		return block, false, nil
	}
	if w.file == nil {
		file, err := w.store.create()
		if err != nil {
			return Block{}, false, cannotSpill(err)
		}
		w.file = file
		w.store.use(file, 1)
	}
	w.buffer = encode(w.buffer[:0], b)
	if _, err := w.file.WriteAt(w.buffer, w.end); err != nil {
		return Block{}, false, cannotSpill(err)
	}
	block.file, block.offset, block.stored, block.checksum = w.file, w.end, len(w.buffer), crc32.Checksum(w.buffer, castagnoli())
	w.store.use(w.file, 1)
	w.end += int64(len(w.buffer))
	w.spilled.Add(int64(len(w.buffer)))
	return block, true, nil
}

func cannotSpill(err error) error {
	return fmt.Errorf("the query does not fit in memory, and cannot spill to disk: %w\nname a folder with room in --temp-dir, or raise --memory", err)
}

// Close ends the writing. The blocks live on.
func (w *Writer) Close() {
	if w.file != nil {
		w.store.use(w.file, -1)
		w.file, w.end = nil, 0
	}
}

// ErrDamaged says that a spilled block has changed on disk.
var ErrDamaged = errors.New("a spill file is damaged: it does not hold what was written to it")

// Reader reads blocks, for one goroutine. The zero Reader is ready to use.
type Reader struct {
	words []uint64
	batch vector.Batch
}

// Read returns a block's rows, which must only be read, and only until the next call.
func (r *Reader) Read(block Block) (*vector.Batch, error) {
	if block.file == nil {
		return block.batch, nil
	}
	r.words = vector.Resize(r.words, wholeWords(block.stored)+2)
	data := bytesOf(r.words)[:block.stored]
	switch _, err := block.file.ReadAt(data, block.offset); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("cannot read a spill file: %w", err)
	case err != nil || crc32.Checksum(data, castagnoli()) != block.checksum:
		return nil, ErrDamaged
	}
	decode(&r.batch, data)
	r.batch.Len = block.rows
	return &r.batch, nil
}

// Each passes the rows of each block to emit.
func (r *Reader) Each(blocks List, emit func(*vector.Batch) error) error {
	for _, block := range blocks {
		b, err := r.Read(block)
		if err == nil {
			err = emit(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
