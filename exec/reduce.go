package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// reducePipeline makes a task of each partition, and frees its rows when it is done.
func (j *job) reducePipeline(stage *plan.Stage, first int, stats *Stats, partitions []partition, handoffs map[int]*handoff) pipeline {
	rows := stats.measure(partitions)
	next, bytes := counter(len(partitions)), 0
	for _, p := range partitions {
		bytes += p[0].Size() + p[1].Size()
	}
	open := func(w *worker, emit operators.Emit) cursor {
		r := newPartitionReducer(&w.Context, stage, j.workspace(j.shares.blocks, stats), emit)
		return cursor{next: next, run: func(task int) (int64, error) {
			w.Input.Number = first + task
			if w.EmptyShuffle = rows == 0 && task == 0; w.EmptyShuffle {
				return 0, r.reduce(r.sides[0].Unsorted(nil), r.sides[1].Unsorted(nil))
			}
			if h := handoffs[task]; h != nil {
				return 0, h.reduce(w, r)
			}
			return 0, r.run(partitions[task], 1)
		}}
	}
	return pipeline{stats: stats, start: func(context.Context, bool) (*tasks, error) {
		if j.plan.RunsPrograms { // which may take long over few rows
			return &tasks{workers: len(partitions), long: true, open: open}, nil
		}
		return &tasks{workers: min(len(partitions), 1+max(rows/j.BatchSize, bytes/vector.BatchBytes)), count: len(partitions), open: open}, nil
	}}
}

// maxReducersInTask is how many more reducers may follow a task's own. Together they get as much memory as it does.
const maxReducersInTask = 3

// reduceInTask returns what keeps the map output of a stage, and reduces it as one partition at the end of each task.
func (j *job) reduceInTask(w *worker, stage *plan.Stage, emit operators.Emit) operators.Emit {
	s, ctx := j.newShuffle(stage, stage.Partitioner), w.Context
	ctx.Workspace, ctx.CombinerMemory = j.workspace(w.Memory/maxReducersInTask, s.stats), w.CombinerMemory/maxReducersInTask
	r := newPartitionReducer(&ctx, stage, j.workspace(j.shares.blocks/maxReducersInTask, s.stats), emit)
	scatter, combining := r.blocks.NewScatter(1), ctx.Nested()
	w.OnClose(func() { _, _ = scatter.Close() }) // it is empty, unless the task has failed
	w.OnFlush(func() error {
		defer w.switchStage(w.switchStage(s.stats))
		flushErr := combining.Flush()
		lists, err := scatter.Flush()
		if ctx.Task = w.Task; flushErr != nil || err != nil {
			return cmp.Or(flushErr, err)
		}
		return r.run(partition{lists[0]}, 1)
	})
	return s.combineOnce(combining, func(b *vector.Batch) error { return scatter.Add(b, nil) })
}

// partitionReducer hands one worker's partitions to its reducer, in subpartitions that fit its memory.
type partitionReducer struct {
	*plan.Stage
	ctx      *operators.Context
	reduce   operators.Reduce
	order    []operators.SortKey
	sides    [2]spill.Sorter
	blocks   spill.Workspace
	scatters [2]*spill.Scatter
}

func newPartitionReducer(ctx *operators.Context, stage *plan.Stage, blocks spill.Workspace, emit operators.Emit) *partitionReducer {
	r := &partitionReducer{Stage: stage, reduce: stage.Reducer.OpenReducer(ctx, emit), order: stage.Order(), ctx: ctx, blocks: blocks}
	for side := range r.sides {
		r.sides[side] = spill.Sorter{Workspace: ctx.Workspace, Context: ctx}
	}
	return r
}

const (
	// A reducer's tables take about this many times the size of its rows.
	reducerGrowth = 3
	// With fewer subpartitions, several keys could too easily fall into one and pass for a single key.
	minSubpartitions, maxSubpartitions = 8, 64
)

// run reduces a partition, which is first hashed into subpartitions if it is too
// large. What no hash can divide is one huge key, which the reducer must deal with.
func (r *partitionReducer) run(p partition, depth int) error {
	defer r.free(p)
	built := p[0]
	if r.HoldsRight && !r.prefersLeft(p) {
		built = p[1]
	}
	size := max(built.Size(), built.Rows()*r.StateBytes)
	if !r.HashesRows() || r.fits(built.Rows(), size) {
		return r.reduceWhole(p)
	}
	hash, need := r.Partitioner.(operators.HashPartitioner), size*reducerGrowth
	// Subpartitions that also fit the cache save much of what dividing costs.
	cached := built.Rows() / (spill.CachedBatches * r.ctx.BatchSize)
	hash.Salt, hash.Count = uint64(depth), min(max(2*need/max(r.ctx.Memory, 1), cached, minSubpartitions), maxSubpartitions)
	rows := p.rows()
	subpartitions, err := r.divide(p, hash)
	for _, subpartition := range subpartitions {
		switch {
		case err != nil:
		case subpartition.rows() == rows:
			err = r.reduceWhole(subpartition)
		default:
			err = r.run(subpartition, depth+1)
		}
		r.free(subpartition)
	}
	return err
}

// fits reports whether the reducer can hold some rows in its tables.
func (r *partitionReducer) fits(rows, bytes int) bool {
	return bytes*reducerGrowth <= r.ctx.Memory || spill.IsOneBatch(rows, bytes, r.ctx.BatchSize)
}

// prefersLeft reports whether a join's left side is so much the smaller that its table should be of that.
func (r *partitionReducer) prefersLeft(p partition) bool {
	return r.MayHoldLeft && 3*p[0].Size() < 2*p[1].Size()
}

func (r *partitionReducer) free(p partition) {
	for _, blocks := range p {
		r.blocks.Free(blocks)
	}
}

func (r *partitionReducer) divide(p partition, hash operators.HashPartitioner) ([]partition, error) {
	subpartitions := make([]partition, hash.Partitions())
	for side, blocks := range p {
		if r.scatters[side] == nil {
			r.scatters[side] = r.blocks.NewScatter(0)
		}
		scatter := r.scatters[side]
		scatter.Reopen(hash.Partitions())
		if err := r.sides[side].Unsorted(blocks)(sendTo(r.ctx, scatter, hash)); err != nil {
			return nil, err
		}
		r.blocks.Free(blocks)
		lists, err := scatter.Close()
		if err != nil {
			return nil, err
		}
		for i, list := range lists {
			subpartitions[i][side] = list
		}
	}
	return subpartitions, nil
}

func (r *partitionReducer) reduceWhole(p partition) error {
	sorter, right := &r.sides[0], r.sides[1].Unsorted(p[1])
	r.ctx.HoldsLeft = r.prefersLeft(p) && r.fits(p[0].Rows(), p[0].Size())
	switch r.ctx.InputBytes, r.ctx.InputRows, r.ctx.LongRow = p[0].Size(), p[0].Rows(), longRow(p[0]); {
	case p.rows() == 0 && r.ctx.Handoff.Take == nil:
		return nil
	case len(r.order) == 0:
		return r.reduce(sorter.Unsorted(p[0]), right)
	case r.SortsGroups:
		return sorter.SortRanges(p[0], r.order, func(groups spill.Rows) error { return r.reduce(groups, right) })
	}
	return r.reduce(func(emit operators.Emit) error {
		if r.CountsSortKeys {
			emit = r.countingKeys(emit)
		}
		return sorter.Sort(p[0], r.order, emit)
	}, right)
}

// longRow returns the bytes of an average row, in the block in which that is longest.
func longRow(blocks spill.List) (bytes int) {
	for block := range slices.Chunk(blocks, 1) {
		bytes = max(bytes, block.Size()/max(block.Rows(), 1))
	}
	return bytes
}

// countingKeys counts the distinct sort keys of one partition's rows as groups.
func (r *partitionReducer) countingKeys(emit operators.Emit) operators.Emit {
	var last *vector.Batch
	return func(b *vector.Batch) error {
		groups := vector.Bit(last == nil || rowsort.Compare(r.Sort, last, 0, b, 0) != 0)
		for row := 1; row < b.Len; row++ {
			groups += vector.Bit(rowsort.Compare(r.Sort, b, row-1, b, row) != 0)
		}
		last = b.Slice(b.Len-1, b.Len).Clone()
		r.Counters.ReduceInputGroups.Add(groups)
		return emit(b)
	}
}
