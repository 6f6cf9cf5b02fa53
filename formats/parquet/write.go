package parquet

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

const (
	// A row group ends at this many rows or bytes.
	groupRows, groupBytes = defaultSplitRows, 128 << 20
	// Rows are gathered until it pays to share their leaves among the cores. They are then a page of each.
	pendingRows, pendingBytes = groupRows / 8, 2 << 20
	// leastPage is the bytes of a page that are worth its header, if there is memory for one of each leaf.
	leastPage = 4 << 10
	// createdBy has the form without which Spark distrusts the statistics of texts.
	createdBy = "mrql version 1"
)

var codecs = map[string]meta.CompressionCodec{"": meta.Snappy, "snappy": meta.Snappy, "zstd": meta.Zstd, "gzip": meta.Gzip, "none": meta.Uncompressed}

// writer writes one file.
type writer struct {
	layout
	out        countingWriter
	codec      meta.CompressionCodec
	columns    []vector.Column
	shreds     []*shredder
	encoders   []pageEncoder // one for each worker
	compressor *compressor

	pending      vector.Batch
	all          entries // of the pending rows
	rows, bytes  int     // in the open row group
	groupRows    int
	pendingBytes int

	// The pages of the open row group are spilled whenever their rows take more than memory.
	memory, held int
	pages        spill.Records

	groups      []writtenGroup
	heldEntries [][]byte // of the first groups
	entryBytes  int
	entries     spill.Records // of the others
}

// NewTable starts a file. The compression is snappy, zstd, gzip, none, or empty for the first.
func NewTable(out io.Writer, columns []vector.Column, options format.TableOptions) (format.Table, error) {
	w := &writer{out: countingWriter{to: out}, codec: codecs[options.Compression], columns: format.DistinctColumns(columns), encoders: make([]pageEncoder, max(options.Workers, 1))}
	w.groupRows = cmp.Or(options.RowGroupSize, groupRows)
	w.addGroup("mrql", meta.Required, len(columns)).RepetitionType.Reset()
	for _, column := range w.columns {
		s, err := w.add(column, meta.Optional, place{})
		if w.shreds = append(w.shreds, s); err != nil {
			return nil, columnError(column.Name, err)
		}
	}
	for _, l := range w.leaves {
		l.misfit = options.IsPart && l.text != nil
	}
	w.compressor = newCompressor(w.codec, len(w.encoders))
	for i := range w.encoders {
		w.encoders[i].compressor = w.compressor
	}
	w.memory = int(min(cmp.Or(options.Memory, math.MaxInt64)/8, math.MaxInt32))
	w.pendingBytes, w.pages.NewFile, w.entries.NewFile = min(max(pendingBytes, leastPage*len(w.leaves)), w.memory/2), options.NewFile, options.NewFile
	shareDictionaries(w.leaves, w.memory)
	w.out.write([]byte(magic))
	return w, w.out.err
}

func columnError(name string, fault error) error {
	return fmt.Errorf("column %s %w", format.Printable(name), fault)
}

// Write adds rows to the file.
func (w *writer) Write(rows *vector.Batch) error {
	for from := 0; from < rows.Len; {
		if w.rows == w.groupRows || w.bytes >= groupBytes {
			if err := w.endGroup(false); err != nil {
				return err
			}
		}
		to := rows.Fit(from, min(pendingRows, w.groupRows-w.rows)-w.pending.Len)
		w.pending.Append(rows.Slice(from, to), nil)
		if from = to; w.pending.Len == pendingRows || w.rows+w.pending.Len == w.groupRows || w.pending.Size() >= w.pendingBytes {
			if err := w.writePending(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) writePending() error {
	n := w.pending.Len
	if n == 0 {
		return nil
	}
	w.all = entries{filled(w.all.repetitions, n, 0), filled(w.all.definitions, n, present), vector.Sequence(w.all.rows, 0, n)}
	err := w.share(len(w.shreds), n, func(i int, _ *pageEncoder) error {
		if err := w.shreds[i].shred(w.pending.Columns[i], w.all); err != nil {
			return columnError(w.columns[i].Name, err)
		}
		return nil
	})
	if err == nil {
		err = w.share(len(w.leaves), n, func(i int, e *pageEncoder) error { return w.leaves[i].writePage(e) })
	}
	size := w.pending.Size()
	w.rows, w.bytes, w.held = w.rows+n, w.bytes+size, w.held+size
	if w.pending.Clear(); err == nil && w.held > w.memory {
		err = w.spillPages()
	}
	return err
}

func (w *writer) spillPages() (err error) {
	w.compressor.running.Wait()
	for i := 0; i < len(w.leaves) && err == nil; i++ {
		if err = w.leaves[i].spillPages(&w.pages); err == nil && w.leaves[i].text != nil {
			err = w.leaves[i].text.spillPages(&w.pages)
		}
	}
	w.held = 0
	return err
}

// share runs n tasks for some rows on the workers, and returns the first one's error.
func (w *writer) share(n, rows int, task func(int, *pageEncoder) error) error {
	faults := make([]error, n)
	var claimed atomic.Int64
	work := func(e *pageEncoder) {
		for i := int(claimed.Add(1) - 1); i < n; i = int(claimed.Add(1) - 1) {
			faults[i] = task(i, e)
		}
	}
	var workers sync.WaitGroup
	for i := 1; i < min(len(w.encoders), n, 1+rows/format.BatchSize); i++ {
		workers.Go(func() { work(&w.encoders[i]) })
	}
	work(&w.encoders[0])
	workers.Wait()
	return cmp.Or(faults...)
}

func (w *writer) endGroup(last bool) error {
	var leaves []*leafWriter // nil for a chunk to which the footer will not refer
	for _, l := range w.leaves {
		if leaves = append(leaves, l); l.misfit {
			leaves[len(leaves)-1], l.chunkWriter = nil, chunkWriter{}
		}
		if l.text != nil && (l.misfit || !last) {
			leaves = append(leaves, l.text)
		} else if l.text != nil {
			leaves = append(leaves, nil)
		}
	}
	err := w.share(len(leaves), w.rows, func(i int, e *pageEncoder) error { return leaves[i].writeDictionary(e) })
	w.compressor.running.Wait()
	var entries []byte
	for i := 0; i < len(leaves) && err == nil; i++ {
		var m *meta.ColumnMetaData
		if l := leaves[i]; l != nil {
			if m, err = l.endChunk(&w.out, &w.pages, &w.encoders[0].body); err != nil {
				break
			}
			m.Codec = w.codec
		}
		entries, err = appendEntry(entries, m)
	}
	if err == nil {
		err = w.keepEntries(entries)
	}
	w.rows, w.bytes, w.held = 0, 0, 0
	w.pages.Clear()
	return err
}

// Close completes the file, and leaves its writer open.
func (w *writer) Close() error {
	defer w.pages.Close()
	defer w.entries.Close()
	err := w.writePending()
	if err == nil && w.rows > 0 {
		err = w.endGroup(true)
	}
	if err != nil {
		return err
	}
	w.pending = vector.Batch{}
	return w.writeFooter()
}

// countingWriter keeps the size of what it has written, and the first error.
type countingWriter struct {
	to   io.Writer
	size int64
	err  error
}

func (c *countingWriter) write(parts ...[]byte) {
	for _, part := range parts {
		if c.size += int64(len(part)); c.err == nil && len(part) > 0 {
			_, c.err = c.to.Write(part)
		}
	}
}
