package input

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/internal/cache"
	"github.com/mrql/mrql/storage"
)

// Checksums identify the bytes that some work has read of a file. Any file that passes them gives the same result.
type Checksums struct {
	Version string  // of a file that is known to pass
	Blocks  []Block // nil if only that version does
	Size    int64   // unless it is 0, the size that the file must have
}

// Block is some bytes of a file, and their hash.
type Block struct {
	Offset, Size int64
	Hash         uint64
}

// AppendOnly stands for a file of which no byte ever changes, such as the copy of a log that is being followed.
type AppendOnly struct {
	ID    string
	Cache cache.Store
	Gap   Gap
	notes *notes
}

// Gap is the records of a file that are no longer kept: those that start From one offset up To another, where Line starts.
type Gap struct{ From, To, Line int64 }

// Gap is zero unless the file is a copy that lacks some records.
func (f *File) Gap() (gap Gap) {
	if f.AppendOnly != nil {
		gap = f.AppendOnly.Gap
	}
	return gap
}

// NewAppendOnly returns a file's identity, and the cache for what comes from it.
func NewAppendOnly(store cache.Store) *AppendOnly {
	return &AppendOnly{ID: rand.Text(), Cache: store, notes: newNotes()}
}

// Cache returns the store for results that come from the file, or nil.
func (f *File) Cache() cache.Store {
	switch {
	case f.AppendOnly != nil:
		return f.AppendOnly.Cache
	case f.IsPipe():
		return nil
	}
	return f.cache
}

// Version is that of the file as the statement found it, or empty if it has none.
func (f *File) Version() string {
	switch {
	case f.AppendOnly != nil:
		return fmt.Sprint(f.AppendOnly.ID, " ", f.Size)
	case f.IsLeftOut():
		return "left out: " + f.Path
	case f.IsPipe():
		return ""
	}
	return f.snapshot.version
}

// Mark returns what to look up the results of a file by. It outlasts a new name or time, and that of a start also outlasts an append.
func (f *File) Mark(whole bool) string {
	var ends uint64
	if whole {
		ends = f.snapshot.endsHash
	}
	switch {
	case f.AppendOnly != nil:
		return f.AppendOnly.ID
	case f.immutable:
		return f.Path
	}
	return fmt.Sprint(f.snapshot.startHash, ends)
}

// A Recording takes the checksums of the reads of a file, from the very bytes that they return.
type Recording struct {
	file  *File
	first int // of the file's blocks
}

// Record starts a Recording, which the caller must Stop.
func (f *File) Record() Recording {
	f.snapshot.recordings.Add(1)
	f.snapshot.mu.Lock()
	defer f.snapshot.mu.Unlock()
	return Recording{f, len(f.snapshot.blocks)}
}

// Stop ends the recording.
func (r Recording) Stop() { r.file.snapshot.recordings.Add(-1) }

func (f *File) record(data []byte, offset int64) {
	if s := f.snapshot; s.recordings.Load() > 0 && f.AppendOnly == nil {
		block := Block{offset, int64(len(data)), xxhash.Sum64(data)}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.blocks = append(s.blocks, block)
	}
}

// DependOnAll says that what is read of any range of the file may, from now on, depend on all of it.
func (f *File) DependOnAll() {
	if !f.IsPipe() {
		f.snapshot.dependsOnAll.Store(true)
	}
}

// blockSize is the most that is read at once only for its hash.
const blockSize = 256 << 10

// Checksums returns those of all that was read, and of the rest of a range. If much of that was
// skipped, as columns of Parquet are, it reads that only of a file without a version.
func (r Recording) Checksums(from, to int64) (sums Checksums, err error) {
	f, s := r.file, r.file.snapshot
	if s.dependsOnAll.Load() {
		from, to, sums.Size = 0, f.Size, f.Size
	}
	if f.AppendOnly != nil {
		return sums, nil
	}
	if sums.Version = s.version; from == 0 && to == f.Size {
		r.first = 0
	}
	var gaps []Block
	var skipped int64
	for _, block := range append(r.blocks(), Block{Offset: to}) {
		for end := min(block.Offset, to); from < end; from += gaps[len(gaps)-1].Size {
			gaps = append(gaps, Block{Offset: from, Size: min(end-from, blockSize)})
			skipped += gaps[len(gaps)-1].Size
		}
		from = max(from, block.Offset+block.Size)
	}
	if s.version != "" && skipped > 0 && (skipped > blockSize || f.immutable) {
		return sums, nil
	}
	err = f.eachBlock(context.Background(), gaps, func(Block, []byte) bool { return true })
	sums.Blocks = append([]Block{}, r.blocks()...)
	return sums, err
}

func (r Recording) blocks() []Block {
	r.file.snapshot.mu.Lock()
	blocks := slices.Clone(r.file.snapshot.blocks[r.first:])
	r.file.snapshot.mu.Unlock()
	slices.SortFunc(blocks, func(a, b Block) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size)) })
	return slices.Compact(blocks)
}

// Passes reports whether the file has the bytes that some checksums were taken of. Some workers may read it for that.
func (f *File) Passes(ctx context.Context, sums Checksums, workers int) (passes bool) {
	switch {
	case sums.Size != 0 && sums.Size != f.Size:
		return false
	case f.AppendOnly != nil, sums.Version != "" && sums.Version == f.snapshot.version:
		return true
	case sums.Blocks == nil || slices.ContainsFunc(sums.Blocks, func(b Block) bool { return b.Offset+b.Size > f.Size }):
		return false
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, sums.Blocks) // their size is fixed
	digest := xxhash.Sum64(encoded)
	if f.snapshot.notes.with(func(n *notes) { passes = n.Verified[digest] }); passes {
		return true
	}
	parts := slices.Collect(slices.Chunk(sums.Blocks, len(sums.Blocks)/workers+1))
	err := storage.Each(len(parts), func(i int) error {
		return f.eachBlock(ctx, parts[i], func(b Block, data []byte) bool { return xxhash.Sum64(data) == b.Hash })
	})
	if err == nil { // otherwise the work is done again, and meets any fault itself
		f.snapshot.notes.add(0, func(n *notes) { n.Verified[digest] = true })
	}
	return err == nil
}

// eachBlock reads some blocks, and fails at the first that is not as expected.
func (f *File) eachBlock(ctx context.Context, blocks []Block, expected func(Block, []byte) bool) error {
	if len(blocks) == 0 {
		return nil
	}
	handle, err := f.OpenHandle()
	if err != nil {
		return err
	}
	defer handle.Close()
	var buffer []byte
	for _, block := range blocks {
		buffer = slices.Grow(buffer[:0], int(block.Size))[:block.Size]
		if _, err := handle.ReadAt(buffer, block.Offset); cmp.Or(err, ctx.Err()) != nil {
			return cmp.Or(err, ctx.Err())
		}
		if !expected(block, buffer) {
			return errRewritten
		}
	}
	return nil
}
