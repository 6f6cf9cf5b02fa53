package spill

import "github.com/mrql/mrql/vector"

// Pages holds rows in blocks of one length, so that any row can be found by its number.
type Pages struct {
	Len, PageLen int

	writer *Writer
	full   List
	last   *vector.Batch
}

// NewPages returns Pages that are each a batch long.
func (w Workspace) NewPages() *Pages {
	return &Pages{PageLen: w.BatchSize, writer: w.NewWriter(w.Spilled), last: new(vector.Batch)}
}

// Add copies the rows of a batch that is not lazy.
func (p *Pages) Add(b *vector.Batch) error {
	for from := 0; from < b.Len; {
		to := min(from+p.PageLen-p.last.Len, b.Len)
		p.last.Append(b.Slice(from, to), nil)
		if p.Len, from = p.Len+to-from, to; p.last.Len < p.PageLen {
			break
		}
		block, err := p.writer.Keep(p.last)
		if err != nil {
			return err
		}
		p.full = append(p.full, block)
		p.last.Clear()
	}
	return nil
}

// Size returns the bytes that the rows take in memory.
func (p *Pages) Size() int { return p.full.Size() + p.last.Size() }

// Free lets go of the rows, which must not be read again.
func (p *Pages) Free() {
	p.writer.store.Free(p.full)
	p.writer.Close()
	p.full = nil
}

// Cursor reads Pages to which nothing more is added. It keeps two neighbouring
// pages, so that stepping back and forth over a boundary reads nothing again.
type Cursor struct {
	*Pages
	slots [2]struct {
		reader Reader
		number int
		page   *vector.Batch
	}
}

// NewCursor returns a Cursor with its own buffers.
func (p *Pages) NewCursor() *Cursor { return &Cursor{Pages: p} }

// At returns the page that holds a row, valid until the next call, and the row's place in it.
func (c *Cursor) At(row int) (page *vector.Batch, place int, err error) {
	number, place := row/c.PageLen, row%c.PageLen
	if number == len(c.full) {
		return c.last, place, nil
	}
	slot := &c.slots[number&1]
	if slot.page == nil || slot.number != number {
		slot.page, err = slot.reader.Read(c.full[number])
		slot.number = number
	}
	return slot.page, place, err
}

// Each passes the rows from up to to, at most a page at a time, with the number of the first.
func (c *Cursor) Each(from, to int, take func(first int, rows *vector.Batch) error) error {
	for from < to {
		page, place, err := c.At(from)
		if err != nil {
			return err
		}
		n := min(page.Len-place, to-from)
		if err := take(from, page.Slice(place, place+n)); err != nil {
			return err
		}
		from += n
	}
	return nil
}
