package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

// A consumer takes the rows of pipelines.
type consumer struct {
	// open returns what one worker does with its batches, and what it does
	// after its last task, which may be nil. It may put chunks for deliver.
	open func(w *worker, put func(*Chunk) error) (emit operators.Emit, finish func() error)
	// deliver, unless it is nil, gets the chunks in the order of their tasks, one at a time.
	deliver func(*Chunk) error
}

// A worker is one goroutine that runs tasks.
type worker struct {
	operators.Context
	stage *Stats // whose work it is doing
	since time.Time

	reserved int // bytes, of job.reserved
	// withoutSlot waits for another worker.
	withoutSlot func(wait func())
}

// switchStage charges the time so far to the stage that the worker was in, and returns that stage.
func (w *worker) switchStage(stage *Stats) *Stats {
	previous, now := w.stage, time.Now()
	if previous != nil {
		previous.busy.Add(int64(now.Sub(w.since)))
	}
	w.stage, w.since = stage, now
	return previous
}

// run runs pipelines one after another, each on every worker.
func (j *job) run(pipelines []pipeline, c consumer) error {
	for _, p := range pipelines {
		if err := j.runPipeline(p, c); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) runPipeline(p pipeline, c consumer) error {
	ctx, cancel := context.WithCancel(j.ctx)
	defer cancel()
	t, err := p.start(ctx, c.deliver != nil)
	if err != nil {
		return err
	}
	workers := min(j.Workers, cmp.Or(t.workers, j.Workers))
	order := newSequencer(j.releasingChunks(c).deliver, workers, j.sharesNow().output, cancel)
	order.changed.L, order.underPressure = slotReleasingLock{ctx, j.account, &order.mu}, j.underPressure
	if t.long { // or each task would wait for the one before it
		order.chunksPerTask = math.MaxInt
	}
	wanted, drained := context.WithCancel(ctx)
	defer drained()
	runTimeSlices := func() {
		for s := (slot{account: j.account}); wanted.Err() == nil; s.release() {
			if s.begin(wanted); wanted.Err() == nil && !j.runTimeSlice(ctx, &s, p, t, c, order) {
				drained()
			}
		}
	}
	j.share(wanted, workers, runTimeSlices)
	cancel()
	if t.close != nil {
		err = t.close()
	}
	return cmp.Or(j.ctx.Err(), order.result(), err)
}

// runTimeSlice is the worker loop. It opens a pipeline's operators, claims and runs tasks until none
// is left or its time slice ends, and finishes the consumer. It reports whether tasks may be left.
//
//  1. Operators belong to one worker for one time slice, so they need no locks.
//  2. They run only while the worker has its slot. Before it may lose that, it reserves what they hold.
//  3. A batch is borrowed until emit returns. What is put for delivery is a copy.
//  4. Tasks are claimed in ascending order, and each is reported to the sequencer,
//     which keeps their output in that order and lets the lowest task's error win.
//  5. After an error no task is claimed and nothing is flushed. A panic is an error.
//  6. Operators are flushed after each task, and closed at the end whatever happened.
func (j *job) runTimeSlice(ctx context.Context, s *slot, p pipeline, t *tasks, c consumer, order *sequencer) (more bool) {
	shares := j.sharesNow()
	w := &worker{Context: operators.Context{
		Context: ctx, Workspace: j.workspace(shares.reducer, p.stats), CombinerMemory: shares.combiner, Broadcasts: j.broadcasts,
		Lifecycle: new(operators.Lifecycle), Input: new(operators.TaskInput), Reporter: &j.plan.Reporter, ShippedFiles: j.ShippedFiles,
	}}
	defer func() { j.reserve(-w.reserved) }()
	w.Pause = func() {
		s.shareThread()
		expired := s.expired(2) || j.account.overstays()
		if !s.acquired || !expired && !s.blocksResuming() {
			return
		}
		j.reserveForWorker(w, c)
		if s.release(); expired {
			s.begin(ctx)
		}
		s.resume(ctx)
		more = more || expired
	}
	w.withoutSlot = func(wait func()) {
		j.reserveForWorker(w, c)
		defer w.switchStage(w.switchStage(nil))
		s.release()
		wait()
		s.resume(ctx)
	}
	put := func(chunk *Chunk) error {
		j.reserveForWorker(w, c)
		j.reserve(chunk.size())
		return order.put(w.Task, chunk)
	}
	order.fail(catchPanic(func() error {
		defer w.Close()
		emit, finish := c.open(w, put)
		last := p.stats
		for i, s := range slices.Backward(p.steps) {
			if s.reduces != nil {
				emit = j.reduceInTask(w, s.reduces, emit)
			}
			if emit = w.openStep(s, emit); i == len(p.steps)-1 {
				last = s.stats
			}
		}
		tasks := t.open(w, func(b *vector.Batch) error {
			s.resume(ctx)
			w.Pause()
			return emit(b)
		})
		for (p.stopped == nil || !*p.stopped) && order.admit() && ctx.Err() == nil {
			var ok bool
			if t.waits { // the slot is acquired again once there are rows, since a split may wait for the one before it
				j.reserveForWorker(w, c)
				s.release()
			}
			if w.Task, ok = tasks.next(); !ok {
				break
			}
			w.Input.Later = float64(t.count-w.Task-1) / float64(w.Task+1)
			w.switchStage(p.stats)
			err := catchPanic(func() error {
				read, err := tasks.run(w.Task)
				if s.resume(ctx); err == nil {
					err = w.Flush()
				}
				if p.stopped != nil && errors.Is(err, errLimitReached) {
					*p.stopped, err = true, nil
				}
				if err != nil || c.deliver == nil {
					return err
				}
				return put(&Chunk{read: read})
			})
			w.switchStage(nil)
			s.resume(ctx)
			if order.finish(w.Task, err); more || s.expired(1) {
				more = true
				break
			}
		}
		if s.resume(ctx); finish == nil || !order.admit() {
			return nil
		}
		w.switchStage(last)
		defer w.switchStage(nil)
		return finish()
	}))
	return more
}

func (w *worker) openStep(s step, emit operators.Emit) operators.Emit {
	apply := s.mapper.OpenMapper(&w.Context, operators.Count(&s.stats.MapOutputRecords, emit))
	return func(b *vector.Batch) error {
		if err := w.Err(); err != nil {
			return err
		}
		s.stats.MapInputRecords.Add(int64(b.Len))
		defer w.switchStage(w.switchStage(s.stats))
		return apply(b)
	}
}

// catchPanic turns a panic into an error, and drops a row number that no reader has made a line number.
func catchPanic(do func() error) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case error:
			if err = failure; !errors.Is(failure, vector.ErrTooMuchText) && !errors.Is(failure, vector.ErrTooManyElements) {
				err = fmt.Errorf("internal error: %w\n%s", failure, debug.Stack())
			}
		default:
			err = fmt.Errorf("internal error: %v\n%s", failure, debug.Stack())
		}
	}()
	return vector.Unnumber(do())
}
