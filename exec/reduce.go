package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/mrql/mrql/internal/rowsort"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// reduceFlow makes a task of each partition, and lets go of its rows as it runs.
func (j *job) reduceFlow(stage *plan.Stage, stats *Stats, partitions []partition) flow {
	rows := stats.measure(partitions)
	next := counter(len(partitions))
	open := func(w *worker, emit operators.Emit) cursor {
		reduce := stage.Reducer.OpenReducer(&w.Context, emit)
		reader := &partitionReader{worker: w, stage: stage, order: stage.Order()}
		return cursor{next: next, run: func(task int) (int64, error) {
			p := &partitions[task]
			if w.EmptyShuffle = rows == 0 && task == 0; len(p[0])+len(p[1]) == 0 && !w.EmptyShuffle {
				return 0, nil
			}
			return 0, reduce(reader.rows(p[0]), reader.rows(p[1]))
		}}
	}
	return flow{stats: stats, start: func(context.Context) (*tasks, error) {
		return &tasks{workers: min(len(partitions), 1+rows/j.BatchSize), open: open}, nil
	}}
}

// A partitionReader hands one worker's partitions to its reducer, sorted if the stage asks.
type partitionReader struct {
	*worker
	stage       *plan.Stage
	order       []operators.SortKey
	sorter      rowsort.Sorter
	all, sorted vector.Batch
}

func (r *partitionReader) rows(blocks []*vector.Batch) operators.Rows {
	return func(emit operators.Emit) error {
		if len(r.order) > 0 && len(blocks) > 0 {
			return r.emitSorted(blocks, emit)
		}
		for i, block := range blocks {
			blocks[i] = nil
			if err := cmp.Or(r.Err(), operators.Slices(block, r.BatchSize, emit)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *partitionReader) emitSorted(blocks []*vector.Batch, emit operators.Emit) error {
	r.all.Clear()
	for i, block := range blocks {
		r.all.Append(block, nil)
		blocks[i] = nil
	}
	order := r.sorter.Sort(&r.all, r.order)
	if r.stage.CountsSortKeys {
		r.stage.Counters.ReduceInputGroups.Add(r.distinctKeys(order))
	}
	for rows := range slices.Chunk(order, r.BatchSize) {
		r.sorted.Gather(&r.all, rows)
		if err := cmp.Or(r.Err(), emit(&r.sorted)); err != nil {
			return err
		}
	}
	return nil
}

func (r *partitionReader) distinctKeys(order []int32) int64 {
	distinct := int64(1)
	for i, row := range order[1:] {
		distinct += vector.Bit(rowsort.Compare(r.stage.Sort, &r.all, int(order[i]), &r.all, int(row)) != 0)
	}
	return distinct
}
