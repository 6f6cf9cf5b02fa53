package parquet

import (
	"errors"
	"math"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

const (
	wordSize = 8
	// entrySize is what the levels and the place of an element of a list take while it is read.
	entrySize = 4 * wordSize
	// leafBuffers is about what a leaf's reader holds beside its page and its dictionary.
	leafBuffers = 16 << 10
	// Above ampleMemory for each reader, a batch of the long values of a dictionary is not worth decoding pages to find.
	ampleMemory = 256 << 20
)

// startGroup divides the reader's memory among the columns that are used.
func (r *reader) startGroup() {
	memory, leaves := r.scan.options.ReaderMemory(r.file.File), 0
	for _, field := range r.scan.used.In(r.file.Places) {
		leaves += len(r.file.Columns[field].Leaves)
	}
	r.page, r.sizes = max(memory/2/max(leaves, 1), min(memory, streamedPage)), r.sizes[:0]
	for column, field := range r.scan.used.In(r.file.Places) {
		size := format.ColumnSize{Column: column}
		for _, l := range r.file.Columns[field].Leaves {
			c := &r.group.Chunks[l.Index]
			all, dictionary := float64(c.Values)*wordSize, int(c.Dictionary)
			if l.Width == 0 || l.Width > 2*wordSize {
				all += float64(c.Size)
			}
			if size.Row += all / float64(r.group.Rows); l.Width == 0 || l.MaxRepetition > 0 {
				size.Batch += int(min(all, math.MaxInt32))
			}
			if l.Width == 0 && memory < ampleMemory {
				size.Batch += dictionary * format.BatchSize
			}
			// The window that another codec needs is about a usual page.
			page := min(int(c.Size)-dictionary, 1<<20)
			if c.Codec == meta.Snappy || c.Codec == meta.Uncompressed {
				page = min(page, r.page+readAhead)
			}
			size.Buffers += leafBuffers + page + 2*min(dictionary, max(r.page, largeDictionary)) + r.leastRead()
		}
		r.sizes = append(r.sizes, size)
	}
	r.batcher.StartGroup(r.file.File, r.sizes, r.scan.batchSize, memory)
}

// RowsWithin implements format.ColumnReader.
func (r *reader) RowsWithin(column int, row int64, n, bytes int) (_ int, err error) {
	c := r.reader(column)
	err = c.start(r, r.file.column(column), r.scan.readings[column])
	for i := 0; i < len(c.leaves) && err == nil; i++ {
		l := c.leaves[i]
		if l.measured = true; l.leaf.Width > 0 && l.leaf.MaxRepetition == 0 {
			continue
		}
		if err = l.seek(row); err == nil {
			n, err = l.rowsWithin(n, bytes/len(c.leaves))
		}
	}
	return n, err
}

// LoadRows implements format.ColumnReader.
func (r *reader) LoadRows(column int, row int64, n int) (*vector.Vector, error) {
	defer func(row int64) { r.row = row }(r.row)
	r.row, r.rows, r.live = row, n, nil
	return r.Load(column, nil, nil)
}

// rowsWithin returns how many of the next n rows take at most some bytes. It is at least 1, and looks at only one page.
func (c *cursor) rowsWithin(n, bytes int) (_ int, err error) {
	if c.left == 0 {
		if err := c.nextPage(c.row); err != nil {
			return 0, err
		}
	}
	levels := min(n, c.left)
	if c.leaf.MaxRepetition > 0 {
		if levels, err = c.levelsOf(n, min(bytes/entrySize+1, c.left)); err != nil {
			return 0, err
		}
	}
	fitting, err := c.valuesWithin(levels, bytes)
	if err == nil && fitting < levels {
		levels, err = c.levelsBeforeValue(fitting, levels)
	}
	if err != nil || c.leaf.MaxRepetition == 0 {
		return max(levels, 1), err
	}
	// A row has ended where the next starts. One that ends with the page seldom goes on in the next.
	rows := int(vector.Bit(levels == c.left))
	for _, level := range c.ahead[1:min(levels+1, len(c.ahead))] {
		rows += int(vector.Bit(level == 0))
	}
	return max(min(rows, n), 1), nil
}

// levelsOf returns how many of the page's levels the next n rows have, up to a limit. It decodes those, and any next one.
func (c *cursor) levelsOf(n, limit int) (int, error) {
	for i := 0; i < c.left; i++ {
		if i == len(c.ahead) {
			if err := c.decodeAhead(); err != nil {
				return 0, err
			}
		}
		if n -= int(vector.Bit(c.ahead[i] == 0)); n < 0 || i == limit {
			return i, nil
		}
	}
	return c.left, nil
}

// levelsBeforeValue returns how many of the next n levels come before that of a value, which is counted from 0.
func (c *cursor) levelsBeforeValue(value, n int) (int, error) {
	ahead := c.definitions
	if ahead.skipEqual(n, c.leaf.MaxDefinition) {
		return value, nil
	}
	c.levels = vector.Resize(c.levels, n)
	if err := ahead.read(c.levels); err != nil {
		return 0, err
	}
	for i, level := range c.levels {
		if value -= int(vector.Bit(level == c.leaf.MaxDefinition)); value < 0 {
			return i, nil
		}
	}
	return n, nil
}

// valuesWithin returns how many of the page's next n values take at most some bytes. Any that the page lacks count.
func (c *cursor) valuesWithin(n, bytes int) (fitting int, err error) {
	switch d := &c.dictionary; {
	case c.leaf.Width > 0:
		return min(n, bytes/c.leaf.Width), nil
	case !c.indexed:
		fitting, err = c.values.within(n, bytes)
	case d.longest*n <= bytes:
		return n, nil
	default:
		var indices []int32
		indices, err = c.indices.peek(n)
		for i, index := range indices {
			if bytes -= d.sizeOf(int(uint32(index))); bytes < 0 {
				return i, nil
			}
		}
		fitting = n
	}
	if errors.Is(err, errShortPage) {
		return n, nil
	}
	return fitting, err
}
