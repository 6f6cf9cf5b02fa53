package container

import (
	"crypto/rand"
	"io"
	"sync"
)

const (
	// A block ends with the row that gives it this many bytes or rows.
	blockSize, blockRows = 128 << 10, 1 << 16
	// blocksPerWorker are gathered, and then compressed side by side.
	blocksPerWorker = 4
)

// Block is the encoded rows between two sync marks, in the parts that are compressed apart.
type Block struct {
	Rows  int
	Parts [4][]byte

	packed []byte
	err    error
}

// Writer writes the blocks of a file.
type Writer struct {
	out io.Writer
	// pack appends a block as the file stores it, with its mark. Calls overlap.
	pack    func(dst []byte, b *Block, mark []byte, c *Compressor) ([]byte, error)
	mark    [MarkSize]byte
	workers int
	blocks  []Block
	open    int // the blocks before it are full
}

// NewMark returns a sync mark for a new file.
func NewMark() (mark [MarkSize]byte) {
	_, _ = rand.Read(mark[:]) // it cannot fail
	return mark
}

// NewWriter writes a header, and the sync mark after it.
func NewWriter(out io.Writer, header []byte, mark [MarkSize]byte, workers int, pack func(dst []byte, b *Block, mark []byte, c *Compressor) ([]byte, error)) (*Writer, error) {
	w := &Writer{out: out, pack: pack, mark: mark, workers: max(workers, 1)}
	w.blocks = make([]Block, w.workers*blocksPerWorker)
	_, err := out.Write(append(header, w.mark[:]...))
	return w, err
}

// Block returns the one to which the next row is to be appended.
func (w *Writer) Block() *Block { return &w.blocks[w.open] }

// EndRow counts the row that was appended.
func (w *Writer) EndRow() error {
	b := w.Block()
	b.Rows++
	size := len(b.Parts[0]) + len(b.Parts[1]) + len(b.Parts[2]) + len(b.Parts[3])
	if size < blockSize && b.Rows < blockRows {
		return nil
	}
	if w.open++; w.open < len(w.blocks) && size < 2*blockSize { // long rows are not held
		return nil
	}
	return w.flush()
}

// Close writes the last blocks, and leaves the file open.
func (w *Writer) Close() error {
	if w.Block().Rows > 0 {
		w.open++
	}
	return w.flush()
}

// A compressor holds a megabyte of tables, and a job may write thousands of files.
var idleCompressors = sync.Pool{New: func() any { return new(Compressor) }}

func (w *Writer) flush() error {
	full := w.blocks[:w.open]
	w.open = 0
	var running sync.WaitGroup
	for worker := range min(w.workers, len(full)) {
		running.Go(func() {
			c := idleCompressors.Get().(*Compressor)
			defer idleCompressors.Put(c)
			for i := worker; i < len(full); i += w.workers {
				full[i].packed, full[i].err = w.pack(full[i].packed[:0], &full[i], w.mark[:], c)
			}
		})
	}
	running.Wait()
	for i := range full {
		b := &full[i]
		if b.err != nil {
			return b.err
		}
		if _, err := w.out.Write(b.packed); err != nil {
			return err
		}
		b.Rows = 0
		for k := range b.Parts {
			b.Parts[k] = b.Parts[k][:0]
		}
	}
	return nil
}
