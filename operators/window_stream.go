package operators

import (
	"slices"

	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// Reach is what a reducer must hold around each of its sorted rows.
type Reach window.Reach

// step returns the rows that are evaluated at once: few enough for the cache, and several times those that are read twice.
func (r Reach) step(batchSize int) int { return 4 * max(batchSize, r.Before+r.After) }

// stepBytes ends a step early, once it has its leastStep. Like that, it must not depend on the memory.
const stepBytes = vector.BatchBytes

// leastStep returns the fewest rows that are evaluated at once.
func (r Reach) leastStep() int { return 2 * max(1, r.Before+r.After) }

// inOnePass returns the Reach of a reducer that sees its rows only once.
func (r Reach) inOnePass() Reach {
	r.Partition = r.Partition || r.Totals
	return r
}

// Fits reports whether a reducer has the memory for rows of some size, of which at most some are peers.
// The longest rows may well be neighbours.
func (r Reach) Fits(space spill.Workspace, bytes, rows, peers, longRow int) bool {
	held := min(r.step(space.BatchSize), max(r.leastStep(), stepBytes/max(bytes/max(rows, 1), 1)))
	if r.Peers {
		held += 2 * peers
	}
	if held < rows && !r.Partition && !r.Keys {
		bytes = max(bytes/rows*held, min(bytes, r.leastStep()*longRow))
	}
	return (&Context{Workspace: space}).fits(bytes)
}

// windowStream is the rows that a windowEvaluator holds. They are evaluated when they reach a
// number that depends only on the rows before, so that the results do not depend on batches or ranges.
type windowStream struct {
	reach Reach
	step  int
	// They are evaluated at due rows, or at the row that takes them past dueBytes, if there are leastDue.
	due, leastDue, dueBytes int
	bytes                   int
	rows, taken             int // in all, and so far
	held, spare             vector.Batch
	// piece places the held rows in their partition. Its From is 0 unless that is partly evaluated.
	piece  window.Piece
	starts []bool // marks the held rows that start a partition

	surveys bool  // this is a first pass
	lengths []int // that it has found
}

// start comes before some number of rows, which are whole partitions.
func (w *windowEvaluator) start(rows int) {
	w.held.Clear()
	w.bytes, w.rows, w.taken, w.piece = 0, rows, 0, window.Piece{PartitionLen: rows}
	if w.setDue(false); w.reach.Partition && len(w.PartitionBy) == 0 {
		w.due, w.leastDue = rows+1, rows+1
	}
}

// setDue makes the next evaluation come after a step, or else once what is held has doubled, if that is later.
func (w *windowStream) setDue(doubles bool) {
	if w.due, w.leastDue, w.dueBytes = w.step, w.reach.leastStep(), stepBytes; doubles {
		w.due, w.leastDue, w.dueBytes = max(w.due, 2*w.held.Len), max(w.leastDue, 2*w.held.Len), max(w.dueBytes, 2*w.bytes)
	}
}

// valueSize returns about what some rows take. Unlike RangeSize, it does not depend on the other rows of their batch.
func valueSize(columns []*vector.Vector, from, to int) (size int) {
	for _, v := range columns {
		size += 8 * (to - from)
		if v.Type.Kind == vector.Struct {
			size += valueSize(v.Children, from, to)
		}
		for row := from; row < to && len(v.Spans) > 0; row++ {
			switch span := v.Spans[row]; {
			case v.IsNull(row):
			case len(v.Children) > 0:
				size += valueSize(v.Children, int(span.Start), int(span.End))
			default:
				size += span.Len()
			}
		}
	}
	return size
}

func (w *windowEvaluator) add(ctx *Context, b *vector.Batch, emit Emit) error {
	w.taken += b.Len
	for from := 0; from < b.Len; {
		n := min(b.Len-from, w.due-w.held.Len)
		size := func(i, j int) int { return valueSize(b.Columns, from+i, from+j) }
		bytes := size(0, n)
		if w.bytes+bytes > w.dueBytes {
			fitting := vector.Fit(n, w.dueBytes-w.bytes, size)
			if size(0, fitting) <= w.dueBytes-w.bytes {
				fitting++
			}
			n = min(n, max(fitting, w.leastDue-w.held.Len))
			bytes = size(0, n)
		}
		first := w.held.Len == 0
		if w.held.Append(b.Slice(from, from+n), nil); first {
			rows := min(w.due, w.rows, max(w.leastDue, w.dueBytes/max(bytes/n, 1)+1))
			for _, column := range w.held.Columns {
				column.Grow(rows-n, 0)
			}
		}
		if from, w.bytes = from+n, w.bytes+bytes; w.held.Len == w.due || w.held.Len >= w.leastDue && w.bytes > w.dueBytes {
			if err := w.evaluateHeld(ctx, false, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// evaluateHeld emits the rows whose results are certain, and keeps those that are still needed.
func (w *windowEvaluator) evaluateHeld(ctx *Context, last bool, emit Emit) (err error) {
	n := w.held.Len
	if n == 0 {
		return nil
	}
	w.changed = vector.Extend(w.changed[:0], n)
	w.markChanges(&w.held, w.PartitionBy)
	w.starts = append(w.starts[:0], w.changed...)
	ended := n // the rows of partitions that have ended
	if !last {
		for ended--; ended > 0 && !w.starts[ended]; ended-- {
		}
	}
	done := ended
	if ended > 0 {
		err = w.evaluateEnded(ctx, ended, emit)
	} else if !w.reach.Partition {
		done, err = w.evaluatePiece(ctx, emit)
	}
	w.keepFrom(done)
	// A partition's pieces should not depend on the one before it, since they decide how sums of doubles round.
	w.setDue(ended == 0 || w.held.Len >= w.step || w.bytes >= stepBytes)
	return vector.Unnumber(err)
}

// some returns held rows, and finds their partitions and peers.
func (w *windowEvaluator) some(from, to int) *vector.Batch {
	rows := w.held.Slice(from, to)
	w.changed = append(w.changed[:0], w.starts[from:to]...)
	w.partitions = rowsort.Starts(w.partitions, w.changed)
	if w.reach.Ranks || w.reach.Peers || w.reach.Partition {
		w.markChanges(rows, w.OrderBy)
	}
	w.peers = rowsort.Starts(w.peers, w.changed)
	return rows
}

func (w *windowEvaluator) evaluateEnded(ctx *Context, ended int, emit Emit) error {
	from, piece := 0, w.piece
	w.piece = window.Piece{PartitionLen: piece.PartitionLen, Number: piece.Number}
	if piece.From > 0 {
		if from = slices.Index(w.starts, true); from < 0 {
			from = ended
		}
		piece.To, piece.Dropped = from, 0
		w.piece.Number++
		if err := w.evaluate(ctx, w.some(0, from), &piece, emit); err != nil || from == ended {
			return err
		}
	}
	return w.evaluate(ctx, w.some(from, ended), nil, emit)
}

// evaluatePiece is for held rows of one partition, which may go on. It returns how many are no longer needed.
func (w *windowEvaluator) evaluatePiece(ctx *Context, emit Emit) (int, error) {
	rows, p := w.some(0, w.held.Len), &w.piece
	all := window.Input{Peers: w.peers}
	var keyed []*window.Input // of the calls with a RANGE offset
	// One row is left to the next piece, so that it is not empty.
	p.To = rows.Len - max(w.reach.After, 1)
	for i, call := range w.Calls {
		if input := &w.inputs[i]; call.Key != nil && w.windows[i].Reach(input.Frame, input.Distinct).Keys {
			if err := w.loaders[i](rows, input); err != nil {
				return 0, err
			}
			input.Len, input.Peers = rows.Len, w.peers
			p.To, keyed = input.Complete(p.To), append(keyed, input)
		}
	}
	if w.reach.Peers {
		p.To = int(w.peers[all.RunOf(p.To)])
	}
	if p.To <= p.From {
		return 0, nil
	}
	if p.Number < len(w.lengths) {
		p.PartitionLen = w.lengths[p.Number]
	}
	p.Dropped = max(p.To-max(w.reach.Before, 1), 0)
	for _, input := range keyed {
		p.Dropped = min(p.Dropped, input.FirstNeeded(p.To))
	}
	err := w.evaluate(ctx, rows, p, emit)
	if run := all.RunOf(p.Dropped); run > 0 {
		p.RunsBefore, p.FirstPeer = p.RunsBefore+run, p.Before+int(w.peers[run])
	}
	p.Before, p.From = p.Before+p.Dropped, p.To-p.Dropped
	return p.Dropped, err
}

func (w *windowStream) keepFrom(row int) {
	if row > 0 {
		w.spare.Clear()
		w.spare.Append(w.held.Slice(row, w.held.Len), nil)
		w.held, w.spare = w.spare, w.held
		w.bytes = valueSize(w.held.Columns, 0, w.held.Len)
	}
}
