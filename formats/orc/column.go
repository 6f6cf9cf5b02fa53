package orc

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// column reads one column, and holds its values in the latest batch that needed them.
type column struct {
	root   *decoder
	stripe *openStripe // nil after an error
	row    int64       // the first of that batch
	next   int64       // the row that the streams are at
	values *vector.Vector
	// measured says that rows may be long, so that even those that are skipped are taken a few at a time.
	measured bool

	encoding vector.DictionaryEncoding // of every row, if the column isCoded
	codes    []int32
	marked   primitive.Mask
}

// load takes the batch's rows of a node from its streams.
func (c *column) load(r *reader, n *node, as reading) error {
	if c.stripe == r.stripe && c.row == r.row {
		return nil
	}
	err := c.moveTo(r, n, as, r.row)
	if err == nil {
		err = c.advance(r, r.rows)
	}
	if err == nil && c.next == r.stripe.Rows {
		err = c.root.each((*decoder).checkEnd)
	}
	if c.row, c.values = r.row, nil; err != nil {
		c.stripe = nil
	} else if d := c.root; c.isCoded() {
		if c.encoding = d.dictionary.encoding; d.present == d.rows {
			c.encoding.Codes = d.codes
		} else {
			c.codes = vector.Resize(c.codes, d.rows)
			primitive.Expand(c.codes, d.codes, d.marked, int32(c.encoding.Size-1))
			c.encoding.Codes = c.codes
		}
	}
	return err
}

// moveTo brings the streams of a node to a row.
func (c *column) moveTo(r *reader, n *node, as reading, row int64) (err error) {
	if c.root == nil || c.root.source() != n {
		c.root = newDecoder(n, as)
	}
	if c.stripe != r.stripe {
		c.stripe, c.row, c.next = r.stripe, -1, 0
		err = c.root.each(func(d *decoder) error { return d.start(r.stripe, &r.scan.dictionaries) })
	}
	if stride := r.file.Stride; err == nil && stride > 0 && row/stride*stride > c.next {
		err = c.seek(row/stride, stride)
	}
	for err == nil && c.next < row {
		rows := int(min(row-c.next, format.BatchSize))
		if c.measured || n != nil && n.Weight*format.BatchSize > vector.BatchBytes {
			rows, err = c.root.rowsWithin(rows, vector.BatchBytes)
		}
		if err == nil {
			err = c.advance(r, rows)
		}
	}
	return err
}

// seek moves to an entry of the row index, if that has the positions of all streams.
func (c *column) seek(entry, stride int64) error {
	err := c.root.each(func(d *decoder) error {
		_, err := d.positions(entry)
		return err
	})
	switch {
	case errors.Is(err, errNoPositions):
		return nil
	case err != nil:
		return err
	}
	c.next = entry * stride
	return c.root.each(func(d *decoder) error { return d.seek(entry) })
}

func (c *column) advance(r *reader, n int) error {
	room := r.room
	c.next += int64(n)
	if err := c.root.advance(n, &room); !errors.Is(err, errNoRoom) {
		return err
	}
	return r.noRoom()
}

func (c *column) isCoded() bool {
	return c.root.dictionary != nil && c.root.dictionary.values.Type == c.root.as.Type
}

// selected returns the listed rows, or all if rows is nil.
func (c *column) selected(rows []int32, scratch *vector.Vector) (_ *vector.Vector, err error) {
	switch {
	case c.values != nil:
	case c.isCoded() && rows != nil:
		return c.lookUp(scratch, scratch.SelectCodes(&c.encoding, rows)), nil
	case c.isCoded():
		c.values = c.lookUp(&c.root.dense, &c.encoding)
	default:
		c.values, err = c.root.vector()
	}
	if err != nil {
		c.values = nil
	}
	if rows == nil || err != nil {
		return c.values, err
	}
	scratch.Select(c.values, rows)
	return scratch, nil
}

func (c *column) lookUp(dst *vector.Vector, encoding *vector.DictionaryEncoding) *vector.Vector {
	dst.Gather(&c.root.dictionary.values, encoding.Codes)
	if dst.DictionaryEncoding = encoding; c.root.present < c.root.rows {
		primitive.MarkEqual(&c.marked, encoding.Codes, int32(encoding.Size-1))
		c.marked.Invert(len(encoding.Codes))
		dst.Nulls = c.marked.Unmarked(dst.Nulls, len(encoding.Codes))
	}
	return dst
}

// firstMisfit returns the first of some rows, or of all if nil, whose value the type cannot hold.
func (c *column) firstMisfit(rows []int32) (row int, found bool) {
	for _, row := range c.root.misfits {
		if rows == nil || slices.Contains(rows, row) {
			return int(row), true
		}
	}
	return 0, false
}
