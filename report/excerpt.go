package report

import (
	"fmt"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/vector"
)

// A table writes rows in one format.
type table interface {
	row(columns []*vector.Vector, row int) error
	// gap marks the place of rows that are left out.
	gap()
	// flush writes the rows that it holds.
	flush() error
	finish(tally) error
	abandon()
}

// tally counts the rows of a table.
type tally struct{ shown, total int }

func (t tally) String() string {
	if t.shown < t.total {
		return fmt.Sprintf("%s (%d shown)", plural.Count(t.total, "row"), t.shown)
	}
	return plural.Count(t.total, "row")
}

// needsCaption reports whether a report's reader cannot see the count from the table.
func (t tally) needsCaption() bool { return t.total == 0 || t.shown < t.total }

// incomplete follows the rows of a report's query that failed.
const incomplete = "The query stopped here, so these rows are incomplete."

// excerpt passes a table its first rows at once, and its last rows at the end.
type excerpt struct {
	table
	first, last int           // how many of each; first is 0 when every row is shown
	tail, spare *vector.Batch // the latest rows after the first
	total       int
	picked      []int32
}

func newExcerpt(t table, columns []vector.Column, maxRows int) *excerpt {
	types := lists.Map(columns, func(c vector.Column) vector.Type { return c.Type })
	return &excerpt{table: t, first: maxRows - maxRows/2, last: maxRows / 2, tail: vector.NewBatch(types), spare: vector.NewBatch(types)}
}

func (e *excerpt) add(batch *vector.Batch) error {
	head := batch.Len
	if e.first > 0 {
		head = min(head, max(e.first-e.total, 0))
	}
	e.total += batch.Len
	if from := max(head, batch.Len-e.last); from < batch.Len {
		e.keep(batch, from)
	}
	return e.pass(batch, 0, head)
}

func (e *excerpt) keep(batch *vector.Batch, from int) {
	if e.tail.Len > e.last*2 {
		e.picked = vector.Sequence(e.picked, e.tail.Len-e.last, e.tail.Len)
		e.spare.Clear()
		e.spare.Append(e.tail, e.picked)
		e.tail, e.spare = e.spare, e.tail
	}
	e.picked = vector.Sequence(e.picked, from, batch.Len)
	e.tail.Append(batch, e.picked)
}

func (e *excerpt) pass(batch *vector.Batch, from, to int) error {
	for row := from; row < to; row++ {
		if err := e.row(batch.Columns, row); err != nil {
			return err
		}
	}
	return nil
}

func (e *excerpt) finish() error {
	rows := tally{shown: e.total, total: e.total}
	if e.first > 0 && e.total > e.first+e.last {
		rows.shown = e.first + e.last
		e.gap()
	}
	if err := e.pass(e.tail, max(e.tail.Len-e.last, 0), e.tail.Len); err != nil {
		return err
	}
	return e.table.finish(rows)
}
