package operators

import (
	"sync"

	"github.com/mrql/mrql/vector"
)

// windowTask is one worker's WindowReducer.
type windowTask struct {
	WindowReducer
	reach     Reach
	ctx       *Context
	emit      Emit
	evaluator *windowEvaluator // of whole partitions; those of ranges pass from worker to worker
	early     vector.Batch     // results that wait until the next range can start
}

func (t *windowTask) reduce(sides ...Rows) (err error) {
	ctx := t.ctx
	if ctx.Handoff.Rows > 0 {
		return vector.Unnumber(t.reduceRange(ctx.Handoff, sides[0]))
	}
	if t.evaluator == nil {
		if t.evaluator, err = t.newEvaluator(ctx, t.reach.inOnePass()); err != nil {
			return err
		}
	}
	w := t.evaluator
	if !w.reach.Fits(ctx.Workspace, ctx.InputBytes, ctx.InputRows, ctx.InputRows, ctx.LongRow) {
		return w.reduceExternal(ctx, sides[0], t.emit)
	}
	w.start(ctx.InputRows)
	if err := sides[0](func(b *vector.Batch) error { return w.add(ctx, b, t.emit) }); err != nil {
		return err
	}
	return w.evaluateHeld(ctx, true, t.emit)
}

// reduceRange sorts before its turn and emits after it, so that only the evaluation waits for other ranges.
func (t *windowTask) reduceRange(h Handoff, rows Rows) error {
	var w *windowEvaluator
	take := sync.OnceValue(func() (err error) {
		if h.Take != nil {
			taken, err := h.Take()
			if w, _ = taken.(*windowEvaluator); w != nil {
				w.worker.Context = t.ctx
			}
			return err
		}
		if w, err = t.newEvaluator(t.ctx, t.reach); err == nil {
			w.start(h.Rows)
			w.surveys = h.FirstPass
		}
		return err
	})
	t.early.Clear()
	err := rows(func(b *vector.Batch) error {
		if err := take(); err != nil {
			return err
		}
		return w.add(t.ctx, b, t.emitLater)
	})
	if err == nil {
		err = take()
	}
	if err == nil && t.ctx.InputRows > 0 && w.taken == h.Rows {
		last := t.emitLater
		if t.reach.Partition { // its last results are many
			last = func(b *vector.Batch) error {
				if !w.resultsLast {
					return t.emitLater(b)
				}
				w.unsent = append(w.unsent, b)
				return nil
			}
		}
		if err = w.evaluateHeld(t.ctx, true, last); w.surveys {
			w.start(h.Rows)
			w.surveys = false
		}
	}
	if err != nil {
		return err
	}
	share := w.unsent[:len(w.unsent)/(h.Left+1)]
	if w.unsent = w.unsent[len(share):]; h.Give != nil {
		h.Give(w)
	}
	err = t.emitEarly()
	for i := 0; i < len(share) && err == nil; i++ {
		err = t.emit(share[i])
	}
	return err
}

func (t *windowTask) emitLater(b *vector.Batch) error {
	if t.early.Append(b, nil); t.ctx.fits(t.early.Size()) {
		return nil
	}
	return t.emitEarly()
}

func (t *windowTask) emitEarly() error {
	defer t.early.Clear()
	return t.early.Slices(t.ctx.BatchSize, t.emit)
}
