package operators

import (
	"fmt"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/vector"
)

// MayHoldLeft reports whether a join can make its table of the left side, when that is the smaller.
func (j Join) MayHoldLeft() bool {
	return len(j.Keys) > 0 && j.Inequalities == nil && j.Alternatives == nil && (j.Kind == InnerJoin || j.Kind == LeftJoin || j.Kind == FullJoin || j.Kind == MarkJoin)
}

// NewLeftTable returns an empty table for the left side of a join, whose keys are columns.
func NewLeftTable(join Join) *JoinTable {
	reversed := Join{Condition: join.Condition, Left: join.Right, Right: join.Left}
	for _, key := range join.Keys {
		reversed.Keys = append(reversed.Keys, JoinKey{key.Right, key.Left, key.NullsMatch})
	}
	if join.Kind == FullJoin {
		reversed.Kind = FullJoin
	}
	t := NewJoinTable(reversed)
	t.keepsMatches, t.triesAllPairs = join.Kind != InnerJoin, join.Kind == MarkJoin && join.Condition != nil
	return t
}

// maxRowsPerKey bounds the pairs that a mark join tries for a right row, since reversed it cannot stop at a first match.
const maxRowsPerKey = 32

// IsSlow reports whether an indexed table of a left side may take far longer than one of the right side would.
func (t *JoinTable) IsSlow() bool {
	for row := 0; t.triesAllPairs && !t.isUnique() && row < t.rows.Len; row++ {
		if len(t.index.Rows(uint32(row))) > maxRowsPerKey {
			return true
		}
	}
	return false
}

// RightJoinMapper joins right rows to a left side that the stage numbered Broadcast has
// sent to every worker of this machine, and notes which left rows have matched.
type RightJoinMapper struct {
	Join
	Broadcast int
	// Finishes makes it give the rows that had to wait for all right rows. It takes as many rows, without columns, as the left side has.
	Finishes bool
}

func (m RightJoinMapper) String() string {
	return fmt.Sprintf("RightJoinMapper(stage %d, %s)", m.Broadcast, m.Join)
}

// OpenMapper implements Mapper.
func (m RightJoinMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	r := newReversedJoin(ctx, m.Join, ctx.Broadcasts[m.Broadcast].Table, emit)
	if m.Finishes {
		return func(b *vector.Batch) error { return r.finish(ctx.Task*ctx.BatchSize, ctx.Task*ctx.BatchSize+b.Len) }
	}
	return r.joinRight
}

// A reversedJoin looks right rows up in a table of the left side. To its probe, the sides have changed places.
type reversedJoin struct {
	*probe
	original Join
	out      Emit
}

func newReversedJoin(ctx *Context, join Join, table *JoinTable, emit Emit) *reversedJoin {
	r := &reversedJoin{newProbe(ctx, table.join, table, emit), join, emit}
	if r.pairs.reversed = true; join.Kind == LeftJoin || join.Kind == MarkJoin {
		r.emit = r.notePairs
	}
	return r
}

func (r *reversedJoin) notePairs(b *vector.Batch) error {
	if r.table.noteMatches(r.pairs.right); r.original.Kind == MarkJoin {
		return nil
	}
	return r.out(b)
}

func (r *reversedJoin) joinRight(b *vector.Batch) error {
	if !r.original.onlyNeedsKeys() {
		return r.join(b)
	}
	found, err := r.find(b)
	if err != nil {
		return err
	}
	r.open = hashtable.ListFound(&r.pairs.mask, r.open, found)
	for _, row := range r.open { // the rows of a key are passed over only once
		if first := found[row]; r.table.noteMatch(int32(first)) && !r.table.isUnique() {
			r.table.noteMatches(r.table.index.Rows(first))
		}
	}
	return r.ctx.Err()
}

// finish emits what some left rows give once all right rows have been joined.
func (r *reversedJoin) finish(from, to int) error {
	switch r.original.Kind {
	case InnerJoin:
		return nil
	case MarkJoin:
		b := r.table.rows.Slice(from, to)
		r.marks.Reset(vector.Boolean.Type(), b.Len)
		for row := range b.Len {
			r.marks.Ints[row] = vector.Bit(r.table.hasMatched(from + row))
		}
		b.Columns = append(b.Columns, &r.marks)
		return vector.Unnumber(r.out(b))
	}
	return r.emitUnmatchedRight(from, to, r.out)
}

// reduce reports false, and emits nothing, if the join is better done the usual way.
func (r *reversedJoin) reduce(left, right Rows) (done bool, err error) {
	r.table.rows.Clear()
	if err := left(func(b *vector.Batch) error { r.table.Add(b); return nil }); err != nil {
		return true, err
	}
	if err := r.table.indexUnder(r.ctx); err != nil || r.table.IsSlow() {
		return err != nil, err
	}
	r.ctx.countGroups(r.table.index.Len())
	err = right(r.joinRight)
	for from, n := 0, r.table.rows.Len; err == nil && from < n; from += r.ctx.BatchSize {
		err = r.finish(from, min(from+r.ctx.BatchSize, n))
	}
	return true, err
}
