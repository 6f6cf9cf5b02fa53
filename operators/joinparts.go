package operators

import (
	"errors"

	"github.com/mrql/mrql/vector"
)

// reduce joins two sides. A right side that outgrows memory, as one huge key can, is taken a part at a time.
func (p *probe) reduce(left, right Rows) error {
	p.table.rows.Clear()
	err := right(func(b *vector.Batch) error {
		if p.tableIsFull() {
			return errSeenEnough
		}
		p.table.Add(b)
		return nil
	})
	if p.partial, p.remembers = false, false; err == nil {
		return p.joinTable(left, p.join)
	} else if !errors.Is(err, errSeenEnough) {
		return err
	}
	ranges, err := p.cutIntoRanges(right)
	if err != nil {
		return err
	}
	defer ranges.free()
	join := func() error {
		if ranges != nil {
			if err := ranges.join(left); !errors.Is(err, errNoOrder) {
				return err
			}
		}
		return p.joinInPasses(left, right)
	}
	if emit := p.emit; p.Kind == SingleJoin { // a second match may be in a later part, so a first run only checks for that
		p.emit = func(*vector.Batch) error { return nil }
		err = join()
		if p.emit = emit; err != nil {
			return err
		}
	}
	return join()
}

func (p *probe) tableIsFull() bool {
	return p.table.rows.Len > 0 && p.TableSize(p.table.rows.Len, p.table.rows.Size()) > p.ctx.Memory
}

// joinTable indexes the table, and passes the left rows to join.
func (p *probe) joinTable(left Rows, join Emit) error {
	if err := p.table.indexUnder(p.ctx); err != nil {
		return err
	}
	p.ctx.countGroups(p.table.index.Len())
	if err := left(join); err != nil || p.Kind != FullJoin {
		return err
	}
	return p.emitUnmatchedRight(0, p.table.rows.Len, p.emit)
}

// joinInPasses makes a pass over the left side for each part of the right.
func (p *probe) joinInPasses(left, right Rows) error {
	var marks []uint64 // a bit for each left row
	joinPart := func(partial bool) error {
		defer p.table.rows.Clear()
		if p.partial, p.remembers = partial, p.Kind != InnerJoin; p.remembers {
			return p.joinTable(left, p.rememberingMarks(&marks))
		}
		return p.joinTable(left, p.join)
	}
	p.table.rows.Clear()
	err := right(func(b *vector.Batch) (err error) {
		if p.tableIsFull() {
			err = joinPart(true)
		}
		p.table.Add(b)
		return err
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
