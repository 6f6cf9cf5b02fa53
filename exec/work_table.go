package exec

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// endlessReaders is the count of readers of rows that every iteration reads.
const endlessReaders = math.MaxInt

// A workTable keeps rows in the job's store. A few rows stay in a batch, until those of many iterations fill a block.
type workTable struct {
	*job
	stage    *plan.Stage
	distinct bool
	before   int // the shuffles that the job had before the loop

	mu       sync.Mutex
	seen     hashtable.Table // if distinct
	marks    []bool          // for each new group of a batch, that a row of it has been taken
	reserved int             // for seen
	writers  []*spill.Writer // that are idle. Each has a file, so they outlast an iteration.

	last, next, all storedRows
}

// storedRows is some blocks, and then rows that are too few for another.
type storedRows struct {
	blocks spill.List
	rest   *vector.Batch
}

func (r storedRows) len() int64 { return int64(r.blocks.Rows() + r.rest.Len) }

func (j *job) NewWorkTable(stage *plan.Stage, distinct bool) (WorkTable, error) {
	t := &workTable{job: j, stage: stage, distinct: distinct, before: len(j.shuffles)}
	t.last.rest, t.next.rest, t.all.rest = new(vector.Batch), new(vector.Batch), new(vector.Batch)
	return t, nil
}

func (t *workTable) Add(tasks []Task) (int64, error) {
	err := t.run(t.pipelines(tasks), consumer{open: func(*worker, func(*Chunk) error) (operators.Emit, func() error) { return t.open(), nil }})
	if t.endIteration(); err == nil {
		err = t.advance()
	}
	return t.last.len(), err
}

// open returns what takes one worker's rows for the next iteration.
func (t *workTable) open() operators.Emit {
	if t.distinct {
		return operators.Loaded(t.droppingSeen(t.keep))
	}
	return operators.Loaded(t.keep)
}

// advance makes the rows of the next iteration those of the last.
func (t *workTable) advance() (err error) {
	t.last, t.next = t.next, storedRows{rest: t.last.rest}
	t.next.rest.Clear()
	if len(t.last.blocks) > 0 || t.isBlock(t.all.rest) {
		err = t.pack(&t.all)
	}
	t.all.blocks = append(t.all.blocks, t.last.blocks...)
	if t.last.rest.Len > 0 {
		t.all.rest.Append(t.last.rest, nil)
	}
	return err
}

// mapWhileFew runs a step that only maps, for as long as an iteration has too few rows for a block. One worker keeps
// the operators open, which would otherwise cost far more than the rows. It returns the rows of the last iteration.
func (t *workTable) mapWhileFew(stage *plan.Stage, iteration *int64) (int64, error) {
	hasFew := func() bool { return len(t.last.blocks) == 0 && t.last.rest.Len > 0 }
	if !hasFew() {
		return t.last.len(), nil
	}
	next, stats := counter(1), t.statsOf(stage)
	source := &tasks{workers: 1, open: func(w *worker, emit operators.Emit) cursor {
		return cursor{next: next, run: func(int) (_ int64, err error) {
			for err == nil && hasFew() {
				*iteration++
				if err = emit(t.last.rest); err == nil {
					err = cmp.Or(w.Flush(), t.advance())
				}
			}
			return 0, err
		}}
	}}
	p := pipeline{stats: stats, steps: []step{{mapper: stage.Inputs[0].Mapper, stats: stats}}, start: func(context.Context, bool) (*tasks, error) { return source, nil }}
	err := t.runPipeline(p, consumer{open: func(w *worker, _ func(*Chunk) error) (operators.Emit, func() error) {
		return operators.IterationMapper{Number: iteration}.OpenMapper(&w.Context, t.open()), nil
	}})
	return t.last.len(), err
}

// isBlock reports whether some rows are worth a block of their own.
func (t *workTable) isBlock(rows *vector.Batch) bool {
	const blockBytes = 256 << 10
	return 2*rows.Len >= t.BatchSize || rows.Size() >= min(blockBytes, t.shares.blocks)
}

// keep adds rows to the next iteration. Workers call it concurrently.
func (t *workTable) keep(rows *vector.Batch) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isBlock(rows) {
		if t.next.rest.Append(rows, nil); t.isBlock(t.next.rest) {
			return t.pack(&t.next)
		}
		return nil
	}
	writer := t.takeWriter()
	block, err := func() (spill.Block, error) {
		t.mu.Unlock()
		defer t.mu.Lock()
		return writer.Keep(rows)
	}()
	t.next.blocks, t.writers = append(t.next.blocks, block), append(t.writers, writer)
	return err
}

func (t *workTable) takeWriter() (writer *spill.Writer) {
	if len(t.writers) == 0 {
		return t.store.NewWriter(&t.statsOf(t.stage).SpilledBytes)
	}
	writer, t.writers = t.writers[len(t.writers)-1], t.writers[:len(t.writers)-1]
	return writer
}

func (t *workTable) pack(rows *storedRows) error {
	if rows.rest.Len == 0 {
		return nil
	}
	writer := t.takeWriter()
	block, err := writer.Keep(rows.rest)
	rows.blocks, t.writers = append(rows.blocks, block), append(t.writers, writer)
	rows.rest.Clear()
	return err
}

// droppingSeen returns an Emit that passes on only the rows that no worker has seen. It ignores their last column.
func (t *workTable) droppingSeen(emit operators.Emit) operators.Emit {
	var (
		rows   []int32
		unseen vector.Batch
	)
	find := func(b *vector.Batch) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !spill.IsOneBatch(t.seen.Len(), t.seen.Size(), t.BatchSize) && (t.seen.Size() > t.broadcastRoom() || t.underPressure()) {
			return plan.ErrLargeRecursion
		}
		before := uint32(t.seen.Len())
		groups := t.seen.Insert(b.Columns[:len(b.Columns)-1], b.Len)
		t.marks = vector.Extend(t.marks[:0], t.seen.Len()-int(before))
		rows = rows[:0]
		for row, group := range groups {
			if group >= before && !t.marks[group-before] {
				t.marks[group-before], rows = true, append(rows, int32(row))
			}
		}
		t.reserve(t.seen.Size() - t.reserved)
		t.reserved = t.seen.Size()
		return nil
	}
	return func(b *vector.Batch) error {
		if err := find(b); err != nil || len(rows) == 0 {
			return err
		}
		if len(rows) < b.Len {
			unseen.Gather(b, rows)
			b = &unseen
		}
		return emit(b)
	}
}

// endIteration forgets the shuffles and broadcasts of the repeated stages.
func (t *workTable) endIteration() {
	for number := len(t.shuffles); number > t.before; number-- {
		delete(t.shuffles, number)
		delete(t.handoffs, number)
		delete(t.readers, number)
	}
	for _, stage := range t.stage.Loop.Body {
		t.dropBroadcast(stage.Number)
	}
}

func (t *workTable) Tasks(all bool) (tasks []Task) {
	rows := t.last
	if all {
		rows = t.all
	}
	if len(rows.blocks) > 0 {
		tasks = t.relayTasks(t.stage, slices.Clip(rows.blocks))
		t.readers[tasks[0].Shuffle] = endlessReaders
	}
	if rows.rest.Len > 0 {
		tasks = append(tasks, Task{Stage: t.stage, Input: &plan.Input{Rows: rows.rest}})
	}
	return tasks
}

func (t *workTable) Close() ([]Task, error) {
	err := t.pack(&t.all)
	for _, writer := range t.writers {
		writer.Close()
	}
	t.reserve(-t.reserved)
	t.seen = hashtable.Table{}
	return t.relayTasks(t.stage, t.all.blocks), err
}
