package exec

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// A pipeline is a Task as it runs here: a source of numbered tasks for the workers, one for each
// split, block or partition, and the mappers that their rows pass through.
type pipeline struct {
	start func(ctx context.Context, inOrder bool) (*tasks, error)
	stats *Stats // of the stage that the tasks belong to
	steps []step
	scan  *Task // if it starts with one
	// stopped, in a pipeline of one worker, makes errLimitReached a normal end, and is then set.
	stopped *bool
}

type step struct {
	mapper  operators.Mapper
	stats   *Stats
	reduces *plan.Stage // if set, its combiner and reducer follow the mapper
}

type tasks struct {
	waits   bool // claiming one may block for any time
	count   int  // 0 if it is not known
	long    bool // each gives many batches
	workers int  // the most that can be of use; 0 for any number
	open    func(w *worker, emit operators.Emit) cursor
	close   func() error // may be nil
}

// A cursor is how one worker claims and runs tasks.
type cursor struct {
	next func() (task int, ok bool)             // claims the lowest task that is left
	run  func(task int) (read int64, err error) // also returns the bytes of input that it took
}

func (j *job) pipelines(tasks []Task) (all []pipeline) {
	for _, t := range tasks {
		all = append(all, j.pipeline(t))
	}
	return all
}

func (j *job) pipeline(t Task) (p pipeline) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch stats := j.statsOf(t.Stage); {
	case t.Input != nil && t.Input.Scan != nil:
		j.warnings[t.Input] = cmp.Or(j.warnings[t.Input], new(source.Warnings))
		if t.Input.Scan.FixedSplits {
			p = j.fixedSplitPipeline(t, stats, j.warnings[t.Input])
		} else {
			p = j.scanPipeline(t.Input, stats, source.ScanOptions{InputSplit: t.InputSplit, Warnings: j.warnings[t.Input]})
			p.scan = &t
		}
	case t.Input != nil:
		p = j.constantPipeline(t.Input.Rows, stats)
	case t.Relays:
		p = j.blockPipeline(j.shuffles[t.Shuffle][0][0], stats, t.Shuffle)
	default:
		p = j.reducePipeline(t.Stage, t.First, stats, j.shuffles[t.Shuffle], j.handoffs[t.Shuffle])
	}
	for _, s := range t.Steps {
		if s.Input == nil {
			p.steps = append(p.steps, step{mapper: stoppingLimit{s.Limit}, stats: &Stats{Counters: new(operators.Counters)}})
			continue
		}
		next := step{mapper: s.Mapper(), stats: j.statsOf(s.Stage)}
		if s.Reduces {
			next.reduces = s.Stage
		}
		p.steps = append(p.steps, next)
	}
	return p
}

// counter returns a cursor's next for n tasks.
func counter(n int) func() (int, bool) {
	var claimed atomic.Int64
	return func() (int, bool) {
		task := int(claimed.Add(1) - 1)
		return task, task < n
	}
}

// numberedPipeline returns a pipeline of n tasks, which each worker runs with a function from open.
func numberedPipeline(n int, stats *Stats, open func(emit operators.Emit) func(task int) error) pipeline {
	next := counter(n)
	t := &tasks{workers: max(n, 1), count: n, open: func(_ *worker, emit operators.Emit) cursor {
		run := open(emit)
		return cursor{next: next, run: func(task int) (int64, error) { return 0, run(task) }}
	}}
	return pipeline{stats: stats, start: func(context.Context, bool) (*tasks, error) { return t, nil }}
}

func (j *job) constantPipeline(rows *vector.Batch, stats *Stats) pipeline {
	return numberedPipeline((rows.Len+j.BatchSize-1)/j.BatchSize, stats, func(emit operators.Emit) func(int) error {
		return func(task int) error { return emit(rows.Slice(task*j.BatchSize, min((task+1)*j.BatchSize, rows.Len))) }
	})
}

// blockPipeline makes a task of each block, and frees each when it is done, unless their shuffle has other readers to finish.
func (j *job) blockPipeline(blocks spill.List, stats *Stats, shuffle int) pipeline {
	var alone bool
	p := numberedPipeline(len(blocks), stats, func(emit operators.Emit) func(int) error {
		var reader spill.Reader
		return func(task int) error {
			if alone {
				defer j.store.Free(blocks[task : task+1])
			}
			return reader.Each(blocks[task:task+1], func(b *vector.Batch) error { return b.Slices(j.BatchSize, emit) })
		}
	})
	start := p.start
	p.start = func(ctx context.Context, inOrder bool) (*tasks, error) {
		j.mu.Lock()
		defer j.mu.Unlock()
		alone = j.readers[shuffle] <= 1
		t, err := start(ctx, inOrder)
		t.close = func() error {
			j.mu.Lock()
			defer j.mu.Unlock()
			if j.readers[shuffle]--; j.readers[shuffle] <= 0 {
				j.store.Free(blocks)
			}
			return nil
		}
		return t, err
	}
	return p
}

func (j *job) scanPipeline(input *plan.Input, stats *Stats, options source.ScanOptions) pipeline {
	return pipeline{stats: stats, start: func(ctx context.Context, inOrder bool) (*tasks, error) {
		options.InOrder = inOrder
		t, err := j.startScan(ctx, input.Scan, stats, j.scanOptions(input.Scan, options))
		if err != nil {
			return nil, err
		}
		if t.waits = input.Scan.Table.Waits(); !input.Scan.Table.Splittable() { // one reader feeds them all
			t.workers = 0
		}
		return t, nil
	}}
}

// scanOptions adds what a scan reads, once the stages before it have run.
func (j *job) scanOptions(scan *plan.Scan, options source.ScanOptions) source.ScanOptions {
	options.Replay, options.Used, options.Texts, options.Projections = scan.Replay, scan.Used, scan.Texts, scan.Projections
	options.SplitSize, options.BatchSize, options.Workers = j.SplitSize, j.BatchSize, j.Workers
	applyFilters(scan, j.broadcasts, &options)
	return options
}

func (j *job) startScan(ctx context.Context, input *plan.Scan, stats *Stats, options source.ScanOptions) (*tasks, error) {
	table := input.Table
	scan, err := table.Scan(ctx, options)
	if err != nil {
		return nil, err
	}
	offered := make([]*expr.Expr, len(input.Columns))
	for i, column := range input.Columns {
		offered[i] = expr.NewColumn(column, table.Columns[column].Name, options.Projections[column].Narrow(table.Columns[column].Type))
	}
	for i, text := range input.Texts {
		offered = append(offered, expr.NewColumn(len(table.Columns)+i, text.Name, text.Type))
	}
	return &tasks{workers: max(scan.Splits(), 0), count: max(scan.Splits(), 0), close: scan.Close, open: func(w *worker, emit operators.Emit) cursor {
		emit = operators.FieldSelectionMapper{Columns: offered}.OpenMapper(&w.Context, emit)
		reader := scan.NewReader()
		w.OnClose(reader.Close)
		return cursor{next: reader.Next, run: func(int) (int64, error) {
			read, err := reader.Read(emit)
			stats.BytesRead.Add(read)
			return read, err
		}}
	}}, nil
}
