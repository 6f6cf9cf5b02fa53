package input

import (
	"fmt"
	"sync/atomic"
)

// FileSize is about what a table holds for each of its files, in any format.
const FileSize = 1200

// Budget counts the memory that a table holds for its files. A nil Budget has no limit.
type Budget struct {
	memory                  int64 // the query's
	files, charges, charged atomic.Int64
	kept                    atomic.Int64
}

// NewBudget returns the budget of a table under a query's limit, which is 0 for none.
func NewBudget(memory int64) *Budget {
	if memory == 0 {
		return nil
	}
	return &Budget{memory: memory}
}

// limit is for what must be held.
func (b *Budget) limit() int64 { return max(b.memory/2, 32<<20) }

// HasRoom reports whether AddFiles would take some more files.
func (b *Budget) HasRoom(files int) bool {
	return b == nil || (b.files.Load()+int64(files))*FileSize+b.charged.Load() <= b.limit()
}

// AddFiles charges FileSize for each of some files.
func (b *Budget) AddFiles(files int) error {
	if b == nil {
		return nil
	}
	if b.files.Add(int64(files)); b.HasRoom(0) {
		return nil
	}
	// The files that have not been charged yet are taken to be like the others.
	all, charged := b.files.Load(), b.charged.Load()
	need := all*FileSize + max(charged, charged/max(b.charges.Load(), 1)*all)
	return fmt.Errorf("the list of %d files needs at least --memory %dMB; give that, or read fewer files at a time", all, need*21/10/1e6+1)
}

// Charge counts what a format must hold for one file.
func (b *Budget) Charge(bytes int) error {
	if b != nil {
		b.charges.Add(1)
		b.charged.Add(int64(bytes))
	}
	return b.AddFiles(0)
}

// Keep reports whether there is room for something that can be read again or done without, and if so counts it.
func (b *Budget) Keep(bytes int) bool {
	if b == nil || b.kept.Add(int64(bytes)) <= b.memory/8 {
		return true
	}
	b.kept.Add(-int64(bytes))
	return false
}

// Held returns the bytes that have been counted.
func (b *Budget) Held() int64 {
	if b == nil {
		return 0
	}
	return b.files.Load()*FileSize + b.charged.Load() + b.kept.Load()
}
