// Package exec runs a plan as MapReduce tasks. It knows no SQL.
//
// Schedule walks the stages and has an Executor run their tasks. Run does so on
// the cores of this machine, and package cluster on other machines, where each
// task is an Attempt.
package exec

import (
	"slices"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// Executor runs tasks and moves their blocks. Each method but Split runs the tasks that it is given,
// and any that it returns have yet to run.
type Executor interface {
	// RunStages calls run for each stage after those that it reads, and returns the error of the first that fails.
	RunStages(stages []*plan.Stage, run func(*plan.Stage) error) error
	// Split divides the scan of a table into tasks, in the order of its rows.
	Split(scan Task) []Task
	// Shuffle sends the rows of a stage's map tasks through its combiner to partitions, and returns the reduce tasks.
	Shuffle(stage *plan.Stage, partitioner operators.Partitioner, mappers []Task) ([]Task, error)
	// ShuffleBySample is Shuffle into any number of ranges of keys, with bounds from a Sample.
	ShuffleBySample(stage *plan.Stage, keys []operators.SortKey, mappers []Task) ([]Task, error)
	// ExactBounds returns the rows at BoundRanks of the sorted map output, or nil if that
	// is empty, and tasks that give the output again.
	ExactBounds(stage *plan.Stage, ranges operators.RangePartitioner, mappers []Task) (*vector.Batch, []Task, error)
	// Limit returns tasks that give only the rows within a limit. An error beyond those rows is ignored.
	Limit(stage *plan.Stage, limit operators.LimitMapper, tasks []Task) ([]Task, error)
	// Store keeps the rows of a stage that has Readers, and returns tasks that give them in order, once to each.
	Store(stage *plan.Stage, tasks []Task) ([]Task, error)
	// Broadcast makes a stage's keys known to the filters of all later tasks, if they fit, and reports whether
	// it has sent its rows to their joins. If it has not, it returns tasks that give those rows once.
	// For a left side that it has sent, it returns those for the RightJoinMapper that Finishes.
	Broadcast(stage *plan.Stage, tasks []Task) (stored []Task, sent bool, err error)
	// NewWorkTable returns an empty table for a stage with a Loop. If distinct, it drops the rows that it has had.
	NewWorkTable(stage *plan.Stage, distinct bool) (WorkTable, error)
}

// Schedule is the scheduler. It runs a plan up to its last shuffle, and returns the
// tasks that give the last stage's rows. Whoever takes those applies that stage's limit.
//
//  1. Stages start in the plan's order, each after all that it reads. A Loop runs those that it repeats.
//  2. A stage's output is a list of tasks that have yet to run. Its rows are theirs, in that order.
//  3. A reader adds its mapper to copies of those tasks, and leaves the list as it is. So a
//     stage's reducers run as the first step of the next stage's map tasks.
//  4. Tasks run only where rows must meet or wait: at a shuffle, a limit, a broadcast, or
//     a stage with several readers. Nothing else holds rows, so a plain scan streams.
//  5. A join that was planned for reducers is done in its mappers, if the side that it would hold has proved small enough to broadcast.
//  6. A stage whose input is partitioned by its keys already is reduced in the tasks of that input.
func Schedule(p *plan.Plan, e Executor) ([]Task, error) {
	s := &scheduler{e, p, make([][]Task, len(p.Stages)+1), make([]bool, len(p.Stages)+1), map[int]WorkTable{}}
	err := e.RunStages(lists.Filter(p.Stages, func(stage *plan.Stage) bool { return !stage.Repeated }), func(stage *plan.Stage) error {
		_, err := s.run(stage)
		return err
	})
	if err != nil && p.Speculative {
		err = &plan.SpeculationError{Err: err}
	}
	return s.outputs[p.Last().Number], err
}

// A scheduler keeps what it knows of each stage by its number.
type scheduler struct {
	Executor
	plan       *plan.Plan
	outputs    [][]Task
	sent       []bool // the broadcasts that joins have got
	workTables map[int]WorkTable
}

// run runs a stage as far as it must, and returns its output.
func (s *scheduler) run(stage *plan.Stage) (tasks []Task, err error) {
	joins := stage.MapJoin != nil && s.sent[stage.HeldInput().Stage.Number]
	inputs := stage.Inputs
	if joins && stage.HeldInput() == inputs[0] { // its tasks finish the join, so they come last
		inputs = append(slices.Clone(inputs[1:]), inputs[0])
	}
	inTasks := s.reducesInTasks(stage)
	for _, input := range inputs {
		tasks = append(tasks, then(s.inputTasks(stage, input), Step{Stage: stage, Input: input, Joins: joins, Reduces: inTasks})...)
	}
	if stage.Loop != nil {
		tasks, err = s.repeat(stage, tasks)
	}
	if stage.Partitioner != nil && !joins && !inTasks {
		tasks, err = shuffleStage(s.Executor, stage, tasks)
	}
	if err == nil && stage.Limit != nil && stage != s.plan.Last() {
		tasks, err = s.Limit(stage, *stage.Limit, tasks)
	}
	if err == nil && (stage.Readers > 0 || stage.Kept && stage.Broadcast == nil) {
		tasks, err = s.Store(stage, tasks)
	}
	if err == nil && stage.Broadcast != nil {
		tasks, s.sent[stage.Number], err = s.Broadcast(stage, tasks)
	}
	s.outputs[stage.Number] = tasks
	return tasks, err
}

// reducesInTasks reports whether a stage needs no shuffle of its own.
func (s *scheduler) reducesInTasks(stage *plan.Stage) bool {
	if !stage.Partitioned || !stage.HashesRows() {
		return false
	}
	before := stage.Inputs[0].Stage
	return before.HashesRows() && before.Limit == nil && lists.All(s.outputs[before.Number], func(t Task) bool {
		isOwn := t.Stage == before && t.Input == nil && !t.Relays && !t.Ranges
		earlier := lists.Filter(t.Steps, func(step Step) bool { return step.Reduces })
		return isOwn || len(earlier) > 0 && len(earlier) < maxReducersInTask && earlier[len(earlier)-1].Stage == before
	})
}

func (s *scheduler) inputTasks(stage *plan.Stage, input *plan.Input) []Task {
	switch {
	case input.Stage != nil:
		return s.outputs[input.Stage.Number]
	case input.WorkTable != nil:
		return s.workTables[input.WorkTable.Stage].Tasks(input.WorkTable.All)
	case input.Rows != nil:
		return []Task{{Stage: stage, Input: input}}
	}
	return s.Split(Task{Stage: stage, Input: input, InputSplit: source.InputSplit{Files: input.Scan.Files}})
}

// shuffleStage runs a stage's map tasks. Ranges whose number the query states are visible
// in its result, so their bounds depend only on the data. For any others a sample will do.
func shuffleStage(e Executor, stage *plan.Stage, mappers []Task) (_ []Task, err error) {
	ranged, ok := stage.Partitioner.(interface {
		Ranges() operators.RangePartitioner
	})
	if !ok {
		return e.Shuffle(stage, stage.Partitioner, mappers)
	}
	ranges := ranged.Ranges()
	if ranges.Count == 0 {
		return e.ShuffleBySample(stage, ranges.Keys, mappers)
	}
	if ranges.Count > 1 {
		if ranges.Bounds, mappers, err = e.ExactBounds(stage, ranges, mappers); err != nil {
			return nil, err
		}
	}
	if ranges.Bounds == nil {
		return e.Shuffle(stage, operators.SinglePartitioner{}, mappers)
	}
	return e.Shuffle(stage, ranges, mappers)
}
