// Package spill keeps rows in memory while a budget lasts, and on disk after that.
package spill

import (
	"io"
	"sync"
	"sync/atomic"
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
	files map[*file]struct{}
}

type file struct {
	File
	users atomic.Int64 // the blocks and writer that still need it
}

// NewStore returns a store that spills to the files that create gives.
func NewStore(budget *Budget, create func() (File, error)) *Store {
	return &Store{budget: budget, create: create, files: map[*file]struct{}{}}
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

// open returns a new file, with one user.
func (s *Store) open() (*file, error) {
	created, err := s.create()
	if err != nil {
		return nil, err
	}
	f := &file{File: created}
	f.users.Store(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[f] = struct{}{}
	return f, nil
}

// leave counts one user fewer, and closes the file after the last, which frees its space.
func (s *Store) leave(f *file) {
	if f.users.Add(-1) > 0 {
		return
	}
	s.mu.Lock()
	delete(s.files, f)
	s.mu.Unlock()
	_ = f.Close()
}

// Block is a packed batch, in memory or on disk.
type Block struct {
	data     []byte // unless it is in a file
	file     *file
	offset   int64
	stored   int // bytes of the budget, or of the file
	size     int
	rows     int32
	checksum uint32
}

// blockBytes is the size of a Block itself.
const blockBytes = 64

// List is rows in blocks.
type List []Block

// Rows returns the number of rows.
func (l List) Rows() (rows int) {
	for _, block := range l {
		rows += int(block.rows)
	}
	return rows
}

// Size returns the bytes that the rows take unpacked.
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
			s.leave(block.file)
		} else {
			s.held.Add(int64(-block.stored))
			s.budget.left.Add(int64(block.stored))
		}
		blocks[i] = Block{}
	}
}
