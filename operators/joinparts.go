package operators

import (
	"github.com/mrql/mrql/vector"
)

// joinInParts joins two sides. A right side that outgrows memory, as one huge
// key can, is taken a part at a time, with a pass over the left side for each.
func (p *probe) joinInParts(left, right Rows) error {
	// A SingleJoin's second match may be in a later part, so a first pass only checks for that.
	emit, rehearsed := p.emit, false
	err := p.joinEachPart(left, right, func() {
		if rehearsed = p.Kind == SingleJoin; rehearsed {
			p.emit = func(*vector.Batch) error { return nil }
		}
	})
	if p.emit = emit; err != nil || !rehearsed {
		return err
	}
	return p.joinEachPart(left, right, func() {})
}

// joinEachPart calls outgrown before each part that is not the last.
func (p *probe) joinEachPart(left, right Rows, outgrown func()) error {
	var matchedLeft []uint64 // a bit for each left row, once there is more than one part
	joinPart := func(partial bool) error {
		if err := p.table.indexUnder(p.ctx); err != nil {
			return err
		}
		p.ctx.countGroups(p.table.index.Len())
		p.partial = partial
		join := p.join
		if p.remembers = p.Kind != InnerJoin && (partial || matchedLeft != nil); p.remembers {
			join = p.rememberingMarks(&matchedLeft)
		}
		if err := left(join); err != nil || p.Kind != FullJoin {
			return err
		}
		return p.emitUnmatchedRight(0, p.table.rows.Len, p.emit)
	}
	p.table.rows.Clear()
	err := right(func(b *vector.Batch) error {
		if rows := p.table.rows; p.TableSize(rows.Len, rows.Size()) > p.ctx.Memory {
			outgrown()
			if err := joinPart(true); err != nil {
				return err
			}
			p.table.rows.Clear()
		}
		p.table.Add(b)
		return nil
	})
	if err != nil {
		return err
	}
	return joinPart(false)
}

// rememberingMarks returns a join for one pass over the left rows, which keeps their marks for the next.
func (p *probe) rememberingMarks(bits *[]uint64) Emit {
	seen := 0
	return func(left *vector.Batch) error {
		*bits = vector.Extend(*bits, (seen+left.Len)/64+1)
		p.marks.Reset(vector.Boolean.Type(), left.Len)
		for row := range left.Len {
			p.marks.Ints[row] = int64((*bits)[(seen+row)/64] >> ((seen + row) % 64) & 1)
		}
		err := p.joinMarked(left)
		for row, mark := range p.marks.Ints {
			(*bits)[(seen+row)/64] |= uint64(mark) << ((seen + row) % 64)
		}
		seen += left.Len
		return err
	}
}

// emitUnmatchedRight pairs those of some right rows that nothing matched with a left row of NULLs.
func (p *probe) emitUnmatchedRight(from, to int, emit Emit) error {
	nulls := &vector.Batch{Len: 1}
	for _, t := range p.Left {
		nulls.Columns = append(nulls.Columns, vector.NullValue(t).Repeat(1))
	}
	p.pairs.start(nulls, p.table.rows)
	for right := from; right < to; right++ {
		if !p.table.hasMatched(right) {
			p.pairs.add(0, int32(right))
		}
		if n := len(p.pairs.left); n >= p.ctx.BatchSize || n > 0 && right == to-1 {
			if err := emit(p.pairs.batch()); err != nil {
				return vector.Unnumber(err)
			}
			p.pairs.start(nulls, p.table.rows)
		}
	}
	return nil
}
