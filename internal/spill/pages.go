package spill

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// Pages holds rows in small blocks, so that any row can be found by its number.
type Pages struct {
	Len     int
	Longest int // no row takes more bytes

	pageRows, pageBytes int
	writer              *Writer
	full                List
	ends                []int // of each full page
	last                vector.Batch
	lastBytes           int
}

// NewPages returns Pages that are each at most a batch, and of which the memory holds dozens.
func (w Workspace) NewPages() *Pages {
	return &Pages{pageRows: w.BatchSize, pageBytes: min(max(w.Memory/64, 64<<10), vector.BatchBytes), writer: w.NewWriter(w.Spilled)}
}

// Add copies the rows of a batch that is not lazy. Even one without rows gives the columns their types.
func (p *Pages) Add(b *vector.Batch) error {
	if p.Len == 0 {
		p.pageBytes = max(p.pageBytes, 128*len(b.Columns))
		p.last.Append(b.Slice(0, 0), nil)
	}
	p.Longest = max(p.Longest, b.Longest())
	for from := 0; from < b.Len; {
		n := vector.Fit(min(p.pageRows-p.last.Len, b.Len-from), p.pageBytes-p.lastBytes, func(i, j int) int { return b.RangeSize(from+i, from+j) })
		rows, bytes := b.Slice(from, from+n), b.RangeSize(from, from+n)
		if bytes > p.pageBytes && p.last.Len > 0 { // a long row has a page to itself
			if err := p.keep(&p.last); err != nil {
				return err
			}
		}
		if p.Len, from = p.Len+n, from+n; bytes <= p.pageBytes && n < p.pageRows {
			p.last.Append(rows, nil)
			if rows, p.lastBytes = &p.last, p.lastBytes+bytes; rows.Len < p.pageRows && p.lastBytes < p.pageBytes {
				continue
			}
		}
		if err := p.keep(rows); err != nil {
			return err
		}
	}
	return nil
}

// keep makes a page of the last rows.
func (p *Pages) keep(rows *vector.Batch) error {
	block, err := p.writer.Keep(rows)
	if err != nil {
		return err
	}
	if cap(p.writer.pending) > 4*p.pageBytes {
		p.writer.pending = nil
	}
	p.full, p.ends, p.lastBytes = append(p.full, block), append(p.ends, p.Len), 0
	p.last.Clear()
	return nil
}

// Empty returns the columns without rows.
func (p *Pages) Empty() *vector.Batch { return p.last.Slice(0, 0) }

// Size returns the bytes that the rows take in memory.
func (p *Pages) Size() int { return p.full.Size() + p.lastBytes }

// Free lets go of the rows, which must not be read again.
func (p *Pages) Free() {
	if p.writer != nil {
		p.writer.store.Free(p.full)
		p.writer.Close()
		*p = Pages{}
	}
}

// Cursor reads Pages to which nothing more is added. It keeps the pages that it used last.
type Cursor struct {
	*Pages
	slots []pageSlot
	clock int
}

type pageSlot struct {
	reader     Reader
	page       *vector.Batch
	number     int
	start, end int // its rows
	lastUsed   int
}

// NewCursor returns a Cursor that keeps about some bytes of pages, and at least two.
func (p *Pages) NewCursor(bytes int) *Cursor {
	const mostSlots = 32
	return &Cursor{Pages: p, slots: make([]pageSlot, min(max(bytes/(2*max(p.pageBytes, p.Longest)), 2), mostSlots, len(p.full)))}
}

// slotOf returns the slot for a row of a full page. Its page is nil if that must be read.
func (c *Cursor) slotOf(row int) *pageSlot {
	c.clock++
	oldest := &c.slots[0]
	for i := range c.slots {
		if slot := &c.slots[i]; slot.start <= row && row < slot.end {
			slot.lastUsed = c.clock
			return slot
		} else if slot.lastUsed < oldest.lastUsed {
			oldest = slot
		}
	}
	number, _ := slices.BinarySearch(c.ends, row+1)
	oldest.page, oldest.number, oldest.lastUsed = nil, number, c.clock
	oldest.start, oldest.end = c.ends[number]-int(c.full[number].rows), c.ends[number]
	return oldest
}

// At returns the page that holds a row, valid until the next call, and the row's place in it.
func (c *Cursor) At(row int) (page *vector.Batch, place int, err error) {
	if place := row - (c.Len - c.last.Len); place >= 0 {
		return &c.last, place, nil
	}
	slot := c.slotOf(row)
	if slot.page == nil {
		slot.page, err = slot.reader.Read(c.full[slot.number])
	}
	return slot.page, row - slot.start, err
}

// Cost returns the bytes that At would read, had it been called in place of every Cost. A Cursor serves for only one of the two.
func (c *Cursor) Cost(row int) int {
	if row >= c.Len-c.last.Len {
		return 0
	}
	slot := c.slotOf(row)
	if slot.page != nil {
		return 0
	}
	slot.page = &c.last
	return c.full[slot.number].size
}
