package exec

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// Options say how work is divided. They never change an answer.
type Options struct {
	Memory     *Memory
	WorkerPool *WorkerPool
	Workers    int
	BatchSize  int   // rows
	SplitSize  int   // bytes; 0 lets each reader choose
	HoldBack   int64 // the bytes to verify before a plan with inferred types writes anything

	ShippedFiles string // see operators.Context
}

// A job is the Executor of this machine. It leaves a scan or a shuffle's partitions
// as one Task, which becomes a pipeline whose splits or partitions all workers claim.
// Blocks stay in its store, and their last reader frees them as it goes.
type job struct {
	Options
	ctx       context.Context
	plan      *plan.Plan
	shares    shares
	reserved  atomic.Int64 // its part of Memory.reserved
	fileLists int64        // see fileListsOf
	store     *spill.Store
	stats     []*Stats // by stage
	cancel    context.CancelFunc
	load      *load
	account   *account

	// A broadcast is set before its users start, and dropped after they end, so these need no lock.
	broadcasts     []operators.Broadcast // by the number of their stage
	broadcastSizes []int
	isCached       bool     // some scan is
	digests        []digest // of those that a cached task may use
	broadcastBytes atomic.Int64

	mu       sync.Mutex                       // for the rest, since stages overlap
	shuffles map[int][]partition              // by Task.Shuffle
	handoffs map[int]map[int]*handoff         // by Task.Shuffle, and then by partition
	readers  map[int]int                      // that have yet to finish a shuffle, if it has several
	warnings map[*plan.Input]*source.Warnings // of the scans, until they are told
}

func newJob(ctx context.Context, p *plan.Plan, options Options) *job {
	j := &job{Options: options, ctx: vector.WithMemory(ctx, options.Memory.limit), plan: p, digests: make([]digest, len(p.Stages)+1), stats: NewStats(p), load: newLoad(options.Workers), shuffles: map[int][]partition{}, readers: map[int]int{}}
	j.account, j.fileLists = &account{pool: options.WorkerPool}, fileListsOf(p)
	j.isCached = slices.ContainsFunc(p.Scans(), func(scan *plan.Scan) bool { return scan.Table.IsCached() })
	j.handoffs, j.warnings = map[int]map[int]*handoff{}, map[*plan.Input]*source.Warnings{}
	j.broadcasts, j.broadcastSizes = make([]operators.Broadcast, len(p.Stages)+1), make([]int, len(p.Stages)+1)
	j.shares, j.store = j.sharesNow(), spill.NewStore(options.Memory.stored, options.Memory.NewFile)
	return j
}

// Run runs a plan on this machine, and passes its result to sink. It returns each stage's statistics.
func Run(ctx context.Context, p *plan.Plan, options Options, sink Sink) ([]*Stats, error) {
	return runJob(ctx, p, options, sink, func(j *job, sink Sink) error {
		tasks, err := Schedule(p, j)
		if j.tellWarnings(p); err == nil {
			err = j.write(j.pipelines(tasks), p, sink)
			j.tellWarnings(p)
		}
		return err
	})
}

func runJob(ctx context.Context, p *plan.Plan, options Options, sink Sink, run func(*job, Sink) error) ([]*Stats, error) {
	j := newJob(ctx, p, options)
	j.ctx, j.cancel = context.WithCancel(j.ctx)
	defer j.cancel()
	defer j.store.Close()
	defer func() { j.reserve(int(-j.reserved.Load())) }()
	if sink.Waits {
		sink.Write = j.withoutSlot(sink.Write)
	}
	return j.stats, run(j, sink)
}

// tellWarnings follows the plan's order, whichever scan ended first.
func (j *job) tellWarnings(p *plan.Plan) {
	for _, stage := range p.Stages {
		for _, input := range stage.Inputs {
			if warnings := j.warnings[input]; warnings != nil {
				input.Scan.Table.Tell(*warnings)
			}
		}
	}
	clear(j.warnings)
}

func (j *job) statsOf(stage *plan.Stage) *Stats { return j.stats[stage.Number-1] }

func (j *job) Split(scan Task) []Task { return []Task{scan} }

// reduceTasks keeps some partitions, and returns the task that reduces them.
func (j *job) reduceTasks(stage *plan.Stage, partitions []partition) []Task {
	j.mu.Lock()
	defer j.mu.Unlock()
	number := len(j.shuffles) + 1
	j.shuffles[number] = partitions
	return []Task{{Stage: stage, Shuffle: number, End: len(partitions)}}
}

// relayTasks keeps some blocks, and returns the task that passes their rows on.
func (j *job) relayTasks(stage *plan.Stage, blocks spill.List) []Task {
	tasks := j.reduceTasks(stage, []partition{{blocks}})
	if tasks[0].Relays = true; stage.Kept {
		j.readers[tasks[0].Shuffle] = endlessReaders
	}
	return tasks
}

// Limit stores the rows that it keeps, since an input such as a pipe cannot be read again.
func (j *job) Limit(stage *plan.Stage, limit operators.LimitMapper, tasks []Task) ([]Task, error) {
	scatter := j.workspace(j.shares.blocks, j.statsOf(stage)).NewScatter(1)
	keep := withLimit(&limit, func(b *vector.Batch) error { return scatter.Add(b, nil) })
	if err := j.collect(j.pipelines(tasks), keep); err != nil && !errors.Is(err, errLimitReached) {
		return nil, err
	}
	lists, err := scatter.Close()
	return j.relayTasks(stage, lists[0]), err
}

// collect passes the rows of pipelines to emit in order, one batch at a time.
func (j *job) collect(pipelines []pipeline, emit operators.Emit) error {
	return j.run(pipelines, consumer{
		open: func(_ *worker, put func(*Chunk) error) (operators.Emit, func() error) {
			return operators.Loaded(func(b *vector.Batch) error { return put(&Chunk{Rows: b.Clone(), Len: b.Len}) }), nil
		},
		deliver: func(c *Chunk) error {
			if c.Len == 0 {
				return nil
			}
			return emit(c.Rows)
		},
	})
}
