package operators

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// TaskInput says what a task reads, if that is the same however the work is shared: a fixed split, or a partition.
type TaskInput struct {
	// Later is how many tasks come after this one, for each so far. It is negative if that is not known.
	Later         float64
	Number        int    // among those of its table or shuffle
	File          string // of a split
	Start, Length int64  // in bytes
	Endless       bool   // it is a pipe, so the task should end once no more rows are wanted
	// Poll, if a mapper sets it, is called while an Endless input has no rows, to emit what has come from elsewhere.
	Poll func() error
}

// Report is what the mappers and reducers of a user have said of their work.
type Report struct {
	Counters map[string]map[string]int64 // by group and name
	Status   string                      // the latest
	Logs     map[string]Log              // by command
}

// Log is the end of what a program wrote to standard error, in the lowest task in which it wrote anything.
type Log struct {
	Task int
	Text string
}

// Lines lists the counters by group, as Hadoop does.
func (r Report) Lines() (lines []string) {
	for _, group := range slices.Sorted(maps.Keys(r.Counters)) {
		lines = append(lines, "Counters of "+group)
		for _, name := range slices.Sorted(maps.Keys(r.Counters[group])) {
			lines = append(lines, fmt.Sprintf("  %s=%d", name, r.Counters[group][name]))
		}
	}
	if r.Status != "" {
		lines = append(lines, "Status: "+r.Status)
	}
	return lines
}

// Reporter gathers the Report of a job. Workers share it.
type Reporter struct {
	mu     sync.Mutex
	report Report
}

// Count adds to a counter.
func (r *Reporter) Count(group, name string, amount int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report.Counters == nil {
		r.report.Counters = map[string]map[string]int64{}
	}
	if r.report.Counters[group] == nil {
		r.report.Counters[group] = map[string]int64{}
	}
	r.report.Counters[group][name] += amount
}

// SetStatus replaces the status.
func (r *Reporter) SetStatus(status string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Status = status
}

func (r *Reporter) keepLog(command string, log Log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report.Logs == nil {
		r.report.Logs = map[string]Log{}
	}
	if kept, ok := r.report.Logs[command]; !ok || log.Task < kept.Task {
		r.report.Logs[command] = log
	}
}

// Add adds the report of a task of a cluster, or with a sign of -1 takes its counts away again.
func (r *Reporter) Add(task Report, sign int) {
	for group, counters := range task.Counters {
		for name, amount := range counters {
			r.Count(group, name, int64(sign)*amount)
		}
	}
	if task.Status != "" {
		r.SetStatus(task.Status)
	}
	for command, log := range task.Logs {
		r.keepLog(command, log)
	}
}

// Report returns a copy of what has been reported so far.
func (r *Reporter) Report() Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	copied := Report{maps.Clone(r.report.Counters), r.report.Status, maps.Clone(r.report.Logs)}
	for group, counters := range copied.Counters {
		copied.Counters[group] = maps.Clone(counters)
	}
	return copied
}
