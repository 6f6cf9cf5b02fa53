package operators

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// JoinTable holds the right side of a join, by key. Once indexed, workers may share it.
type JoinTable struct {
	Meter *interrupt.Meter // of Index; may be nil

	join         Join
	rows         *vector.Batch
	index        hashtable.Index
	sorted       *sortedIndex         // may be nil
	alternatives []alternativeTable   // nil unless they are worth their indexes
	encodings    []func() codedColumn // of each column, in a table that is shared

	keepsMatches  bool            // its join gives the rows that nothing has matched
	matched       []atomic.Uint32 // then a bit for each row
	triesAllPairs bool            // see IsSlow
}

// NewJoinTable returns an empty table for the right side of a join.
func NewJoinTable(join Join) *JoinTable {
	return &JoinTable{join: join, rows: vector.NewBatch(join.Right), keepsMatches: join.Kind == FullJoin}
}

// indexBytesPerRow is the most that an index of hashed keys takes while it is built.
const indexBytesPerRow = 24

// TableSize returns about the bytes that a table of some right rows takes while it is built.
func (j Join) TableSize(rows, bytes int) int {
	return bytes + (indexBytesPerRow+sortedRowBytes*int(vector.Bit(j.Inequalities != nil)))*rows + j.alternativesSize(rows, bytes)
}

// Size returns the bytes that an indexed table takes.
func (t *JoinTable) Size() int {
	size := t.rows.Size()
	if t.alternatives != nil {
		size += t.join.alternativesSize(t.rows.Len, size)
	}
	return size + t.index.Size() + sortedRowBytes*int(vector.Bit(t.sorted != nil))*t.rows.Len
}

// Add copies rows that are not lazy into the table.
func (t *JoinTable) Add(b *vector.Batch) { t.rows.Append(b, nil) }

// Fill makes a table that workers share from a number of rows of a known size, and indexes it.
func (t *JoinTable) Fill(each Rows, rows, bytes, workers int) error {
	err := each(func(b *vector.Batch) error {
		if t.Add(b); t.rows.Len == b.Len {
			t.rows.Expect(rows, bytes+bytes/8)
		}
		return nil
	})
	if err == nil {
		err = interrupt.Catch(func() { t.Index(workers) })
	}
	if err != nil {
		return err
	}
	t.index.Trim()
	for _, column := range t.rows.Columns {
		t.encodings = append(t.encodings, sync.OnceValue(func() codedColumn { return encode(column) }))
	}
	return nil
}

// Rows returns the table's rows, in batches of a size.
func (t *JoinTable) Rows(size int) Rows {
	return func(emit Emit) error { return t.rows.Slices(size, emit) }
}

// indexUnder is Index on one worker, until its context ends.
func (t *JoinTable) indexUnder(ctx context.Context) error {
	t.Meter = interrupt.NewMeter(ctx)
	return interrupt.Catch(func() { t.Index(1) })
}

// Index lists the rows by key, on some workers. It follows the last Add.
func (t *JoinTable) Index(workers int) {
	var keys []*vector.Vector
	var nullsMatch []bool
	for _, key := range t.join.Keys {
		keys, nullsMatch = append(keys, t.rows.Columns[key.Right.Column]), append(nullsMatch, key.NullsMatch)
	}
	if t.keepsMatches {
		t.matched = make([]atomic.Uint32, t.rows.Len/32+1)
	}
	t.index.Meter = t.Meter
	t.index.Build(keys, t.rows.Len, nullsMatch, workers)
	if t.sorted = nil; t.join.onlyNeedsKeys() {
		return
	}
	byKey, starts := t.index.ListRows()
	if len(keys) == 0 && t.rows.Len == 1 { // without keys, only a search tests the inequalities
		byKey, starts = []int32{0}, []int32{0, 1}
	}
	switch t.alternatives = nil; {
	case t.join.Inequalities == nil && t.join.Alternatives == nil, len(byKey) == 0, len(keys) > 0 && !repeatOften(starts):
	case t.join.Inequalities != nil:
		t.sorted = newSortedIndex(t.Meter, t.join, t.rows, byKey, starts)
	case t.rows.Len > 1:
		t.alternatives = make([]alternativeTable, len(t.join.Alternatives))
	}
}

// minSearchedGroup is the number of rows of one key from which a search beats trying each.
const minSearchedGroup = 16

// repeatOften takes where the rows of each key start, and the last end.
func repeatOften(starts []int32) bool {
	pairs := 0.0
	for i, end := range starts[1:] {
		pairs += float64(end-starts[i]) * float64(end-starts[i])
	}
	return pairs >= minSearchedGroup*float64(starts[len(starts)-1])
}

// noteMatch reports whether this is a row's first match. Workers call it concurrently.
func (t *JoinTable) noteMatch(row int32) bool {
	word, bit := &t.matched[uint32(row)/32], uint32(1)<<(uint32(row)%32)
	if word.Load()&bit != 0 {
		return false
	}
	word.Or(bit)
	return true
}

func (t *JoinTable) noteMatches(rows []int32) {
	for _, row := range rows {
		if row != noRow {
			t.noteMatch(row)
		}
	}
}

func (t *JoinTable) hasMatched(row int) bool { return t.matched[row/32].Load()>>(row%32)&1 != 0 }

// onlyNeedsKeys reports whether the join only asks which keys the right side has.
func (j Join) onlyNeedsKeys() bool {
	return j.Kind == MarkJoin && j.Condition == nil && j.Inequalities == nil
}

// isUnique reports whether the first row with a key is its only candidate.
func (t *JoinTable) isUnique() bool { return t.sorted == nil && t.index.IsUnique() }
