package cluster

import (
	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// shuffle runs a stage's map tasks, and returns at most some number of tasks that reduce its partitions.
func (r *run) shuffle(stage *plan.Stage, mappers []task, reducers int) (_ []task, err error) {
	partitioner := stage.Partitioner
	switch p := partitioner.(type) {
	case operators.HashPartitioner:
		if p.Internal {
			p.Count = max(p.Count, reducers)
			partitioner = p
		}
	case operators.RangePartitioner:
		partitioner, err = r.findRanges(stage, p, mappers, reducers)
	case operators.ValuePartitioner:
		// One task writes all of a value, so that its folder has one file.
		partitioner, err = r.findRanges(stage, operators.RangePartitioner{Keys: p.Keys[:p.Values]}, mappers, reducers)
	}
	if err != nil {
		return nil, err
	}
	goal := toShuffle{stage, partitioner, min(reducers, partitioner.Partitions())}
	tasks, rows, err := r.send(goal, mappers, false)
	r.stats[stage.Number-1].Shuffled(rows)
	return tasks, err
}

// send runs a shuffle, and returns its reduce tasks and the rows of each partition.
func (r *run) send(g toShuffle, mappers []task, uncounted bool) (tasks []task, rows []int, _ error) {
	out, err := r.complete(order{tasks: mappers, goal: g, reducers: g.Reducers, uncounted: uncounted})
	if err != nil {
		return nil, nil, err
	}
	rows, tasks = make([]int, g.Partitioner.Partitions()), make([]task, g.Reducers)
	for slot := range tasks {
		tasks[slot] = task{Task: exec.Task{Stage: g.Stage, First: g.firstOf(slot), End: g.firstOf(slot + 1)}, idle: true}
	}
	empty := true
	for _, report := range out.reports {
		for partition, sent := range report.Findings.(map[int]amount) {
			t := &tasks[g.slotOf(partition)]
			t.feed, t.size, t.idle, empty = Feed{out.job, g.slotOf(partition)}, t.size+sent.bytes, false, false
			rows[partition] += sent.rows
		}
	}
	if empty {
		tasks[0].Empty, tasks[0].idle = true, false
	}
	return tasks, rows, nil
}

// toShuffle is the goal of a map task. Each reducer takes a run of the partitions.
type toShuffle struct {
	Stage       *plan.Stage
	Partitioner operators.Partitioner
	Reducers    int
}

func (g toShuffle) slotOf(partition int) int {
	return partition * g.Reducers / g.Partitioner.Partitions()
}

func (g toShuffle) firstOf(slot int) int {
	return (slot*g.Partitioner.Partitions() + g.Reducers - 1) / g.Reducers
}

func (g toShuffle) reach(t *serving) (any, error) {
	sent := map[int]amount{}
	return sent, t.Shuffle(g.Stage, g.Partitioner, func(partition int, rows *vector.Batch) error {
		record, total := t.encode(partition, rows), sent[partition]
		total.add(amount{rows.Len, int64(len(record))})
		sent[partition] = total
		return WriteFrame(t.out, g.slotOf(partition), record)
	})
}
