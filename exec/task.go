package exec

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
)

// Task is a fragment of a plan with its input, as plain data. Given the same
// input it makes the same rows in the same order, so a cluster can run it again.
type Task struct {
	Stage *plan.Stage // where its rows start
	// Input, if set, gives the rows: all of its constants, or a split of its table.
	Input       *plan.Input
	InputSplit  source.InputSplit
	SplitNumber int // among its table's
	// Otherwise the task reduces the partitions from First up to End, which are one Bucket
	// of a Shuffle. The Executor numbers its shuffles from 1; 0 is one without rows.
	Shuffle, Bucket int
	First, End      int
	Ranges          bool // some of the partitions are ranges, which may divide the rows of one key
	Relays          bool // it passes the rows on as they came, and does not reduce them

	Size  int64 // the bytes of its input, roughly, if the Executor has use for that
	Idle  bool  // it will give no rows
	Empty bool  // the whole shuffle has no rows, and this task tells the reducer so

	Steps []Step
}

// Step is the mapper of an input, or else a limit.
type Step struct {
	Stage *plan.Stage
	Input *plan.Input
	Joins bool // the stage's MapJoin follows the mapper
	// Reduces says that the stage's combiner and reducer follow, with the rows of each partition of the task as one of their own.
	Reduces bool
	Limit   operators.LimitMapper
}

// Mapper returns what a step with an Input does.
func (s Step) Mapper() operators.Mapper {
	if !s.Joins {
		return s.Input.Mapper
	}
	if reversed, ok := s.Stage.MapJoin.(operators.RightJoinMapper); ok && s.Input.Side == 0 {
		reversed.Finishes = true
		return reversed
	}
	return operators.Chain(s.Input.Mapper, s.Stage.MapJoin)
}

// WithoutIdle returns the tasks that may give rows.
func WithoutIdle(tasks []Task) []Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Idle })
}

// Then returns the task with one more step.
func (t Task) Then(step Step) Task {
	t.Steps = append(slices.Clip(t.Steps), step)
	return t
}

// RunsProgram reports whether the task starts processes, so that it may give other rows if it runs again.
func (t Task) RunsProgram() bool {
	return t.Input == nil && !t.Relays && t.Stage != nil && operators.RunsProgram(t.Stage.Reducer) ||
		slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Input != nil && operators.RunsProgram(s.Input.Mapper) })
}

// Side returns the side of a join that the task's rows are bound for.
func (t Task) Side() int {
	if last := len(t.Steps) - 1; last >= 0 && t.Steps[last].Input != nil {
		return t.Steps[last].Input.Side
	}
	return 0
}

// Origin says where some received rows belong.
type Origin struct {
	Partition, Side int
	Task, Block     int // order the rows of a partition
}

// Compare orders blocks as their tasks made them.
func (o Origin) Compare(other Origin) int {
	return cmp.Or(cmp.Compare(o.Task, other.Task), cmp.Compare(o.Block, other.Block))
}
