package format

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// ReaderMemory returns the bytes that the buffers of one reader of a file may take.
func (o ScanOptions) ReaderMemory(f *input.File) int {
	return int(min(cmp.Or(f.Memory, math.MaxInt64)/3/int64(max(o.Workers, 2)), math.MaxInt32))
}

// ColumnSize is what a file's metadata tells of one column in a row group. All but Column are bytes.
type ColumnSize struct {
	Column  int
	Row     float64 // on average, in a vector
	Batch   int     // the most that any batch may take; 0 if all rows are of one size
	Buffers int     // that its reader holds
}

// ColumnReader reads each column of a row group forwards. Rows count from the group's first.
type ColumnReader interface {
	// RowsWithin returns how many of n rows of a column take at most some bytes. It is at least 1.
	RowsWithin(column int, row int64, n, bytes int) (int, error)
	// LoadRows returns n rows, whether or not they are deleted.
	LoadRows(column int, row int64, n int) (*vector.Vector, error)
	// Release lets go of a column's buffers. It can then be read from any row.
	Release(column int)
}

// Batcher bounds the batches and the buffers of a ColumnReader in bytes.
//
// The average row gives the rows of a batch. A column in which a batch could take far more than that is measured
// before each batch. Columns whose buffers do not fit are read one by one, for the whole split, into a temporary file.
// A column that fails in either way is left to the reader, so that only a query that loads it gets the error.
type Batcher struct {
	Reader ColumnReader

	rows     int
	measured []int
	excess   []ColumnSize

	from    int64 // the first row that is spilled, or -1 before the split's first batch
	file    spill.Records
	spilled map[int]*spilledColumn
	kept    []int // the columns of excess that are to be measured, since they could not be spilled
	packed  []byte
}

// spilledColumn is a column in blocks of a batch each.
type spilledColumn struct {
	next, row int64 // the place of the next block, and its first row
	reader    spill.Reader
	values    *vector.Vector // of the block before that
}

// StartGroup takes the columns that will be loaded, the most rows of a batch, and the reader's memory.
func (b *Batcher) StartGroup(f *input.File, columns []ColumnSize, batchSize, memory int) {
	b.file.NewFile, b.measured, b.excess = f.NewSpillFile, b.measured[:0], b.excess[:0]
	row, left := 0.0, memory
	for i, c := range columns {
		if row, left = row+c.Row, left-c.Buffers; left < 0 && i > 0 {
			b.excess = append(b.excess, c)
		} else if c.Batch > memory/len(columns) {
			b.measured = append(b.measured, c.Column)
		}
	}
	b.rows = int(max(min(float64(vector.BatchBytesFor(len(columns)))/row, float64(batchSize)), 1))
}

// StartSplit comes before the first batch of each.
func (b *Batcher) StartSplit() {
	b.from, b.kept = -1, b.kept[:0]
	b.file.Clear()
	clear(b.spilled)
}

// Rows returns how many rows make the batch that starts at a row. They end by end, as the split does by splitEnd.
func (b *Batcher) Rows(row, end, splitEnd int64) (n int, _ error) {
	if b.from < 0 {
		b.from = row
		for _, c := range b.excess {
			if err := b.spill(c, splitEnd); err != nil {
				return 0, err
			}
		}
	}
	if n = int(min(int64(b.rows), end-row)); len(b.spilled) > 0 {
		n = min(n, b.rows-int((row-b.from)%int64(b.rows)))
	}
	share := vector.BatchBytes / max(len(b.measured)+len(b.kept), 1)
	for _, columns := range []*[]int{&b.measured, &b.kept} {
		*columns = slices.DeleteFunc(*columns, func(column int) bool {
			fitting, err := b.Reader.RowsWithin(column, row, n, share)
			if err != nil {
				b.Reader.Release(column)
			} else {
				n = fitting
			}
			return err != nil
		})
	}
	return n, nil
}

func (b *Batcher) spill(c ColumnSize, end int64) error {
	b.Reader.Release(c.Column)
	defer b.Reader.Release(c.Column)
	column, one := &spilledColumn{row: b.from}, vector.Batch{Columns: make([]*vector.Vector, 1)}
	var joined vector.Vector
	for row := b.from; row < end; row += int64(one.Len) {
		one.Len = int(min(int64(b.rows), end-row))
		if one.Columns[0] = b.load(c, row, one.Len, &joined); one.Columns[0] == nil {
			if c.Batch > 0 {
				b.kept = append(b.kept, c.Column)
			}
			return nil
		}
		b.packed = spill.AppendBlock(b.packed[:0], &one)
		at, err := b.file.Append(b.packed)
		if err != nil {
			return err
		}
		if row == b.from {
			column.next = at
		}
	}
	if b.spilled == nil {
		b.spilled = map[int]*spilledColumn{}
	}
	b.spilled[c.Column] = column
	return nil
}

// load returns n rows of a column, perhaps in joined. It returns nil if they fail, or take far more than the average says.
func (b *Batcher) load(c ColumnSize, row int64, n int, joined *vector.Vector) *vector.Vector {
	const slack = 2
	joined.Reset(joined.Type, 0)
	for done := 0; done < n; done = joined.Len() {
		fitting, err := n-done, error(nil)
		if c.Batch > vector.BatchBytes {
			fitting, err = b.Reader.RowsWithin(c.Column, row+int64(done), fitting, vector.BatchBytes)
		}
		if err != nil {
			return nil
		}
		v, err := b.Reader.LoadRows(c.Column, row+int64(done), fitting)
		if err != nil || n > 1 && joined.Size()+v.Size() > slack*vector.BatchBytes {
			return nil
		} else if fitting == n {
			return v
		}
		joined.Append(v, nil)
	}
	return joined
}

// IsSpilled reports whether a column is to be had from Spilled.
func (b *Batcher) IsSpilled(column int) bool { return len(b.spilled) > 0 && b.spilled[column] != nil }

// Spilled returns the listed rows, or all if that is nil, of the batch of n rows that starts at a row.
func (b *Batcher) Spilled(column int, row int64, n int, rows []int32, scratch *vector.Vector) (_ *vector.Vector, err error) {
	c := b.spilled[column]
	for ; c.row <= row; c.row += int64(b.rows) {
		if b.packed, c.next, err = b.file.Read(b.packed[:0], c.next); err != nil {
			return nil, err
		}
		block, err := c.reader.Decode(b.packed)
		if err != nil {
			return nil, err
		}
		c.values = block.Columns[0]
	}
	v := c.values
	if first := int(row-c.row) + b.rows; n < v.Len() {
		v = v.Slice(first, first+n)
	}
	if rows == nil {
		return v, nil
	}
	scratch.Gather(v, rows)
	return scratch, nil
}

// Close removes the temporary file.
func (b *Batcher) Close() { b.file.Close() }
