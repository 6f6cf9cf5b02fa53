package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// Attempt is one run of a Task. It first takes its input, and then gives its rows once.
type Attempt struct {
	Stats    []*Stats
	Warnings source.Warnings
	Stopped  bool // a limit was reached before the input ended

	task     Task
	job      *job
	writer   *spill.Writer
	received []receivedBlock
}

type receivedBlock struct {
	Origin
	block spill.Block
}

// NewAttempt returns an attempt, which the caller must Close.
func NewAttempt(ctx context.Context, p *plan.Plan, task Task, options Options) *Attempt {
	options.Workers, options.WorkerPool = 1, NewWorkerPool(1)
	a := &Attempt{task: task, job: newJob(ctx, p, options)}
	a.Stats, a.job.warnings[task.Input] = a.job.stats, &a.Warnings
	spilled := new(atomic.Int64)
	if task.Stage != nil {
		spilled = &a.job.statsOf(task.Stage).SpilledBytes
	}
	a.writer = a.job.store.NewWriter(spilled)
	return a
}

// Close frees the attempt's rows.
func (a *Attempt) Close() { a.job.store.Close() }

// Broadcast takes the rows of a stage that the task's joins look up.
func (a *Attempt) Broadcast(stage *plan.Stage, rows operators.Rows) error {
	return catchPanic(func() error {
		count, bytes, withTable := 0, 0, stage.Broadcast.Need.IsRightTable()
		err := rows(func(b *vector.Batch) error {
			if count, bytes = count+b.Len, bytes+b.Size(); withTable && !a.job.fits(stage.Broadcast, count, bytes) {
				return &plan.BroadcastError{Site: stage.Broadcast.Site}
			}
			return nil
		})
		if err != nil {
			return err
		}
		_, err = a.job.publish(stage, rows, count, bytes, withTable, 1)
		return err
	})
}

// Receive takes a copy of some shuffled rows, which may come in any order.
func (a *Attempt) Receive(origin Origin, rows *vector.Batch) error {
	block, err := a.writer.Keep(rows)
	a.received = append(a.received, receivedBlock{origin, block})
	return err
}

// Each passes the task's rows to emit, through a combiner unless that is nil.
func (a *Attempt) Each(combiner operators.Combiner, emit func(partition int, rows *vector.Batch) error) error {
	return a.job.run(a.pipelines(), consumer{open: func(w *worker, _ func(*Chunk) error) (operators.Emit, func() error) {
		add := operators.Loaded(func(b *vector.Batch) error { return emit(a.task.First+w.Task, b) })
		if combiner == nil {
			return add, nil
		}
		combining := w.Nested()
		return combiner.OpenCombiner(combining, add), combining.Flush
	}})
}

// Shuffle passes the task's rows, through a stage's combiner and a partitioner, to send.
func (a *Attempt) Shuffle(stage *plan.Stage, partitioner operators.Partitioner, send func(partition int, rows *vector.Batch) error) error {
	partitions, err := a.job.runShuffle(a.job.newShuffle(stage, partitioner), [2][]pipeline{a.pipelines()})
	var reader spill.Reader
	for number := 0; err == nil && number < len(partitions); number++ {
		err = reader.Each(partitions[number][0], func(b *vector.Batch) error { return send(number, b) })
	}
	return err
}

func (a *Attempt) pipelines() []pipeline {
	t := a.task
	if t.Input == nil && !t.Relays && !t.Empty && len(a.received) == 0 {
		return nil
	}
	a.writer.Close()
	slices.SortStableFunc(a.received, func(x, y receivedBlock) int { return x.Compare(y.Origin) })
	partitions := make([]partition, t.End-t.First)
	for _, r := range a.received {
		partitions[r.Partition-t.First][r.Side] = append(partitions[r.Partition-t.First][r.Side], r.block)
	}
	a.job.shuffles[t.Shuffle] = partitions
	p := a.job.pipeline(t)
	if t.Input != nil && t.Input.Scan != nil {
		p.steps[0].mapper = positionMapper{p.steps[0].mapper, t.SplitNumber}
	}
	p.stopped = &a.Stopped
	return []pipeline{p}
}

// positionMapper numbers the rows of a scan by their input split among the whole table's.
// The reader divides that into smaller splits, which each attempt counts from 0.
type positionMapper struct {
	operators.Mapper
	split int
}

// readerSplitsPerTask leaves room for 2^40 rows, since a position has 32 bits for each of the reader's splits.
const readerSplitsPerTask = 256

func (p positionMapper) OpenMapper(outer *operators.Context, emit operators.Emit) operators.Emit {
	ctx := *outer
	ctx.Task, ctx.SpareTasks = p.split*readerSplitsPerTask, readerSplitsPerTask-1
	return p.Mapper.OpenMapper(&ctx, emit)
}
