package orc

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// nodeBuffers is about what a node's decoder holds beside a chunk of each stream.
const nodeBuffers = 32 << 10

// startStripe divides the reader's memory among the columns that are used.
func (r *reader) startStripe() {
	f, last := r.file, &r.file.Stripes[len(r.file.Stripes)-1]
	r.sizes = r.sizes[:0]
	for column, field := range r.scan.used.In(f.Places) {
		n := f.Fields[field]
		size, nodes := format.ColumnSize{Column: column, Row: n.Weight}, n.lastID()-n.ID+1
		if n.Kind.hasBytes() || n.Kind.isNested() { // a batch may hold all that the file has
			size.Batch = int(min(cmp.Or(n.Weight, math.MaxInt32)*float64(last.First+last.Rows), math.MaxInt32))
		}
		chunks := min(n.Weight*float64(r.claimed.Rows), float64(2*nodes*f.ChunkSize))
		size.Buffers = nodes*(nodeBuffers+f.LeastRead()) + int(chunks)
		r.sizes = append(r.sizes, size)
	}
	r.batcher.StartGroup(f.File, r.sizes, cmp.Or(r.scan.options.BatchSize, format.BatchSize), r.scan.options.ReaderMemory(f.File))
}

// RowsWithin implements format.ColumnReader.
func (r *reader) RowsWithin(index int, row int64, n, bytes int) (int, error) {
	c, err := r.reader(index)
	if c.measured = true; err == nil {
		err = c.moveTo(r, r.file.column(index), r.scan.readings[index], row)
	}
	if err != nil {
		return 0, err
	}
	return c.root.rowsWithin(n, bytes)
}

// LoadRows implements format.ColumnReader.
func (r *reader) LoadRows(column int, row int64, n int) (*vector.Vector, error) {
	defer func(row int64) { r.row = row }(r.row)
	r.row, r.rows = row, n
	return r.Load(column, nil, nil)
}

// Release implements format.ColumnReader.
func (r *reader) Release(column int) { r.columns[column] = nil }

// rowsWithin returns how many of the next n rows take at most some bytes. It is at least 1.
func (d *decoder) rowsWithin(n, bytes int) (int, error) {
	for ; n > 1; n /= 2 {
		if left, err := d.roomAfter(n, bytes); left >= 0 || err != nil {
			return n, err
		}
	}
	return 1, nil
}

// roomAfter returns what the next n rows would leave of some bytes, which is negative if they do not fit.
func (d *decoder) roomAfter(n, room int) (_ int, err error) {
	if room -= 8 * n; room < 0 {
		return room, nil
	}
	if d.presence.layout != unused {
		if err := d.presence.peekBooleans(&d.marked, n); err != nil {
			return 0, err
		}
		n = d.marked.Count()
	}
	var ahead []int64
	switch {
	case d.node == nil:
	case d.node.Kind == unionKind:
		ahead, err = d.first.peek(n)
	case d.dictionary != nil:
		ahead, err = d.first.peek(n)
		for _, code := range ahead {
			if spans := d.dictionary.values.Spans; uint64(code) < uint64(len(spans)) {
				room -= spans[code].Len()
			}
		}
	case d.node.Kind.hasBytes() || d.node.Kind == listKind || d.node.Kind == mapKind:
		var fits bool
		ahead, err = d.second.peek(n)
		if n, fits = sum(ahead, room); !fits {
			return -1, err
		} else if d.node.Kind.hasBytes() {
			room -= n
		}
	}
	for i := 0; i < len(d.children) && room >= 0 && err == nil; i++ {
		if d.node != nil && d.node.Kind == unionKind {
			own := slices.Index(d.node.Children, d.children[i].source()) - 1
			n = 0
			for _, tag := range ahead {
				n += int(vector.Bit(int(byte(tag)) == own))
			}
		}
		room, err = d.children[i].roomAfter(n, room)
	}
	return room, err
}
