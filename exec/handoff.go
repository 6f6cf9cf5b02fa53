package exec

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
)

// A handoff links the task of a range to those of its neighbours, in a stage that has a Reach.
//
//  1. Tasks are claimed in order, so the one that is waited for is already running.
//  2. A worker waits without its slot.
//  3. A task closes its channel however it ends, so no wait outlasts it.
type handoff struct {
	operators.Handoff
	input    partition
	from, to chan any // nil in the first range, and in the last
}

// errEarlierRange is never seen, since the error of the lowest task is reported.
var errEarlierRange = errors.New("an earlier range has failed")

// reduce runs a range's task.
func (h *handoff) reduce(w *worker, r *partitionReducer) error {
	w.Handoff = h.Handoff
	defer func() { w.Handoff = operators.Handoff{} }()
	if h.from != nil {
		w.Handoff.Take = func() (state any, err error) {
			if w.withoutSlot(func() { state = <-h.from }); state == nil {
				err = errEarlierRange
			}
			return state, err
		}
	}
	if h.to != nil {
		defer close(h.to)
		w.Handoff.Give = func(state any) { h.to <- state }
	}
	err := r.reduceWhole(h.input)
	if err == nil && !h.FirstPass { // after an error, the first pass may still be reading them
		r.free(h.input)
	}
	return err
}

// consecutiveTasks is reduceTasks for partitions that are each in ranges. It puts
// a partition together again if what its reducer would carry over may not fit in memory.
func (j *job) consecutiveTasks(stage *plan.Stage, partitions [][]partition) []Task {
	var all []partition
	handoffs := map[int]*handoff{}
	for _, ranges := range partitions {
		whole, largest := joined(ranges), 0
		ranges = slices.DeleteFunc(ranges, func(p partition) bool { return p.rows() == 0 })
		for _, p := range ranges {
			largest = max(largest, p.rows())
		}
		rows := whole.rows()
		if len(ranges) < 2 || !stage.Reach.Fits(j.workspace(j.shares.reducer, j.statsOf(stage)), whole[0].Size(), rows, largest, longRow(whole[0])) {
			all = append(all, whole)
			continue
		}
		for _, h := range chain(*stage.Reach, ranges, rows) {
			handoffs[len(all)] = h
			if all = append(all, partition{}); !h.FirstPass { // its rows are counted once
				all[len(all)-1] = h.input
			}
		}
	}
	tasks := j.reduceTasks(stage, all)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.handoffs[tasks[0].Shuffle], tasks[0].Ranges = handoffs, len(handoffs) > 0
	return tasks
}

// chain returns the linked tasks of one partition.
func chain(reach operators.Reach, ranges []partition, rows int) (tasks []*handoff) {
	firstPass := 0
	if reach.Totals {
		firstPass, ranges = len(ranges), slices.Concat(ranges, ranges)
	} else if reach.Partition { // its results come only after the last row, and more tasks share them out
		ranges = append(ranges, make([]partition, len(ranges)-1)...)
	}
	var from chan any
	for i, p := range ranges {
		h := &handoff{Handoff: operators.Handoff{Rows: rows, Left: len(ranges) - 1 - i, FirstPass: i < firstPass}, input: p, from: from}
		if h.Left > 0 {
			h.to = make(chan any, 1)
		}
		tasks, from = append(tasks, h), h.to
	}
	return tasks
}

// skewedShare is how many times its fair share of the rows makes a partition skewed.
const skewedShare = 4

// divideSkewed returns the reduce tasks of a hash shuffle, with each skewed partition in ranges.
func (j *job) divideSkewed(stage *plan.Stage, partitions []partition) ([]Task, error) {
	stats, keys, perRange := j.statsOf(stage), stage.RangeKeys(), batchesPerRange*j.BatchSize
	most := skewedShare * max(joined(partitions).rows()/len(partitions), perRange)
	divided := make([][]partition, len(partitions))
	for i, p := range partitions {
		if divided[i] = []partition{p}; p.rows() <= most {
			continue
		}
		ranges := operators.RangePartitioner{Keys: keys, Count: min(p.rows()/perRange, maxRanges)}
		err := j.withSlot(func() (err error) {
			sorter := spill.Sorter{Context: j.ctx}
			ranges.Bounds, err = sorter.Quantiles(p[0], keys, ranges.Count)
			return err
		})
		if err == nil {
			divided[i], err = j.reshuffle(p[0], ranges, stats)
		}
		if err != nil {
			return nil, err
		}
	}
	return j.consecutiveTasks(stage, divided), nil
}
