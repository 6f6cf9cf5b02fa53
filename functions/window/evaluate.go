package window

import (
	"errors"
	"iter"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Evaluate passes rows to emit, with one more column for each window. Of a Piece, it passes only those whose results
// mean anything. Results that are too large to hold come a part at a time; any others last until the next call.
// Values may be shared between rows, so a copy of a batch can be far larger than the batch.
func Evaluate(sorter *spill.Sorter, rows *vector.Batch, windows []Bound, inputs []Input, emit func(b *vector.Batch, lasts bool) error) error {
	s, from, to := &scratch{Sorter: sorter}, 0, rows.Len
	defer s.Free()
	if piece := inputs[0].Piece; piece != nil {
		from, to = piece.From, piece.To
	}
	return guard(func() {
		results, lasts := make([]column, len(windows)), true
		for i, window := range windows {
			if inputs[i].meter = interrupt.NewMeter(s.Context); window.oversized != nil {
				if results[i].source = window.oversized(&inputs[i], s); results[i].source != nil {
					lasts = false
					continue
				}
			}
			all, err := window.Evaluate(&inputs[i])
			check(err)
			inputs[i].meter.Spend(rows.Len)
			results[i].head = all.Slice(from, to)
		}
		zip(func(take func(*vector.Batch)) { take(rows.Slice(from, to)) }, results, func(b *vector.Batch) { check(emit(b, lasts)) })
	})
}

// A column is one call's results: its head, and then the first column of any source.
type column struct {
	head   *vector.Vector
	source batches
	next   func() (*vector.Vector, bool)
}

var errNotWanted = errors.New("no more results are wanted")

func (c *column) parts(yield func(*vector.Vector) bool) {
	err := guard(func() {
		c.source(func(b *vector.Batch) {
			if !yield(b.Columns[0]) {
				check(errNotWanted)
			}
		})
	})
	if !errors.Is(err, errNotWanted) {
		check(err)
	}
}

// zip passes rows on with their results, however each of those is cut into batches.
func zip(rows batches, results []column, take func(*vector.Batch)) {
	for i := range results {
		if c := &results[i]; c.source != nil {
			next, stop := iter.Pull(c.parts)
			defer stop()
			c.head, c.next = new(vector.Vector), next
		}
	}
	rows(func(b *vector.Batch) {
		var n int
		for from := 0; from < b.Len; from += n {
			n = b.Len - from
			for i := range results {
				c := &results[i]
				for c.head.Len() == 0 {
					c.head, _ = c.next()
				}
				n = min(n, c.head.Len())
			}
			out := b.Slice(from, from+n)
			for i := range results {
				c := &results[i]
				out.Columns, c.head = append(out.Columns, c.head.Slice(0, n)), c.head.Slice(n, c.head.Len())
			}
			take(out)
		}
	})
}
