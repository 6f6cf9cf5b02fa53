package cluster

import (
	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

// limit returns the tasks whose rows a limit keeps, each cut to its share.
// It counts their rows first, so that none has to pass through one place.
func (r *run) limit(tasks []task, limit operators.LimitMapper) (kept []task, err error) {
	start, end := limit.Offset, limit.Offset+limit.Count // among the rows of the tasks that are left
	orderOf := func(tasks []task) order { return order{tasks: cutAt(tasks, end), goal: toCount{}, uncounted: true} }
	err = r.inWaves(busy(tasks), 1, orderOf, func(tasks []task, out *outcome) (bool, error) {
		for i, t := range tasks {
			rows := int64(out.reports[i].Findings.(amount).rows)
			if from := max(start, 0); from > 0 || rows >= end {
				t.Task = t.Then(exec.Step{Cut: operators.LimitMapper{Offset: from, Count: end - from}})
			}
			if kept, start, end = append(kept, t), start-rows, end-rows; end <= 0 {
				return true, nil
			}
		}
		return false, nil
	})
	return kept, err
}

// cutAt returns tasks that stop after some rows each.
func cutAt(tasks []task, rows int64) []task {
	cut := make([]task, len(tasks))
	for i, t := range tasks {
		t.Task = t.Then(exec.Step{Cut: operators.LimitMapper{Count: rows}})
		cut[i] = t
	}
	return cut
}

// toCount is the goal of counting a task's rows.
type toCount struct{}

func (toCount) reach(t *serving) (any, error) {
	var all amount
	err := t.Each(nil, func(_ int, rows *vector.Batch) error {
		all.rows += rows.Len
		return nil
	})
	return all, err
}
