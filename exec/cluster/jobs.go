package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/operators"
)

// A jobSpec describes a job to submit.
type jobSpec struct {
	tasks    []exec.Task
	action   action // nil to fetch their inputs as they are
	reducers int    // 0 to get the records back
	// uncounted says that the tasks will run again, or already have, and are counted then.
	uncounted bool
	// allOrNothing stops the job at the first error, where the tasks before it are of no use alone.
	allOrNothing bool
}

// A jobResult is the reports and the records of a job.
type jobResult struct {
	job       int
	reports   []*report // nil for a task that was stopped
	records   [][]byte
	succeeded int   // the tasks before this one succeeded
	taskErr   error // of that task, or nil if there is none
}

// errMisaligned says that a split ends inside a record, so the next split started at a wrong offset.
var errMisaligned = errors.New("a file changed while the query ran; run it again")

var errOtherTask = errors.New("a worker ran another task than it was sent; name a binary that was built from the same source")

// submit runs a job. An error is one of the cluster, and not of a task.
func (r *run) submit(spec jobSpec) (*jobResult, error) {
	if err := r.alignFixedSplits(spec.tasks); err != nil {
		return nil, err
	}
	r.jobs++
	out := &jobResult{job: r.jobs, reports: make([]*report, len(spec.tasks))}
	if len(spec.tasks) == 0 {
		return out, nil
	}
	job, expected, err := r.describe(spec)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(r.ctx)
	defer stop(nil)
	planCodec := newCodec()
	var fatal error // a bad report, or the failure of a task that had succeeded before
	out.records, err = r.channel.Run(ctx, job, func(packed []byte) {
		received := new(report)
		switch err := planCodec.Unpack(packed, received); {
		case err != nil:
			fatal = err
		case received.Job == job.Number && received.Fingerprint != expected[received.Task]:
			fatal = errOtherTask
		case received.Job == job.Number && out.reports[received.Task] == nil:
			out.reports[received.Task], r.taskMemory = received, min(r.taskMemory, received.Memory)
			r.advance(spec, out)
		case received.Failure == nil:
		case r.shuffles[received.Job], received.Job == job.Number && out.reports[received.Task].Failure == nil:
			fatal = cmp.Or(fatal, error(received.Failure))
		}
		if fatal != nil || spec.allOrNothing && out.taskErr != nil {
			stop(nil)
		}
	})
	switch {
	case r.ctx.Err() != nil || fatal != nil:
		return nil, cmp.Or(r.ctx.Err(), fatal)
	case ctx.Err() != nil: // for out.taskErr
	case err != nil:
		return nil, err
	case spec.action != nil && slices.Contains(out.reports, nil):
		return nil, errors.New("a task of the cluster ended without a report")
	}
	if spec.uncounted || spec.allOrNothing && out.taskErr != nil {
		for _, report := range out.reports[:out.succeeded] {
			r.count(report, -1)
		}
	}
	r.shuffles[job.Number] = spec.reducers > 0 && out.taskErr == nil
	return out, nil
}

// describe returns a job for the Backend, and the fingerprint that each of its tasks must report.
func (r *run) describe(spec jobSpec) (job Job, expected []exec.Fingerprint, err error) {
	job = Job{Number: r.jobs, Reducers: spec.reducers}
	w := &work{Job: r.jobs, Broadcasts: r.broadcastsFor(spec.tasks), BatchSize: r.options.BatchSize, SplitSize: r.options.SplitSize, Action: spec.action}
	for _, t := range spec.tasks {
		if s := r.scans[t.Input]; s != nil {
			t.InputSplit = s.splits[t.SplitNumber]
		}
		w.Tasks, job.Inputs = append(w.Tasks, t), append(job.Inputs, Input{t.Shuffle, t.Bucket})
	}
	if spec.action == nil {
		return job, nil, nil
	}
	w.Plan = r.fragment(w.Tasks, w.Action, w.Broadcasts)
	job.Work, err = r.pack(r.ctx, w, r.renewal)
	fingerprinter, expected := exec.NewFingerprinter(), make([]exec.Fingerprint, len(w.Tasks))
	for i := 0; err == nil && i < len(w.Tasks); i++ {
		expected[i], err = fingerprinter.Task(w.Tasks[i])
	}
	return job, expected, err
}

// advance takes in the reports that are next in order, up to the first error.
func (r *run) advance(spec jobSpec, out *jobResult) {
	for out.taskErr == nil && out.succeeded < len(spec.tasks) && out.reports[out.succeeded] != nil {
		t, report := spec.tasks[out.succeeded], out.reports[out.succeeded]
		switch s := r.scans[t.Input]; {
		case report.Failure != nil:
			out.taskErr = report.Failure
			return
		case s == nil:
		case !report.Stopped && !s.meetsNext(t.SplitNumber, report.Warnings):
			out.taskErr = errMisaligned
			return
		case !spec.uncounted:
			s.warnings[t.SplitNumber] = report.Warnings
		}
		r.count(report, 1) // at once, as progress
		out.succeeded++
	}
}

func (r *run) count(report *report, sign int) {
	for number, stats := range report.Stats {
		r.stats[number-1].Add(stats, sign)
	}
	r.plan.Reporter.Add(report.Reported, sign)
}

// submitAll runs a job that is of use only if every task succeeds.
func (r *run) submitAll(spec jobSpec) (*jobResult, error) {
	for spec.allOrNothing = true; ; {
		out, err := r.submit(spec)
		if err != nil || out.taskErr == nil {
			return out, err
		}
		if err := r.realign(spec.tasks[out.succeeded], out.taskErr); err != nil {
			return nil, err
		}
	}
}

// inWaves runs tasks a few at a time until they have given some number of rows, and passes each job's
// successful tasks to take. Their results are outputSizes. An error beyond those rows is ignored.
func (r *run) inWaves(tasks []exec.Task, wanted int64, specOf func([]exec.Task) jobSpec, take func([]exec.Task, *jobResult) error) error {
	limited, size := wanted < operators.Unlimited, 1
	if !limited {
		size = r.channel.Slots()
	}
	for ; len(tasks) > 0; size = min(4*size, 4*r.channel.Slots()) {
		wave := slices.Clone(tasks[:min(size, len(tasks))])
		for i := 0; limited && i < len(wave); i++ {
			wave[i] = wave[i].Then(exec.Step{Limit: operators.LimitMapper{Count: wanted}})
		}
		out, err := r.submit(specOf(wave))
		if err != nil {
			return err
		}
		taken, before := 0, wanted
		for ; taken < out.succeeded && wanted > 0; taken++ {
			wanted -= int64(out.reports[taken].Result.(outputSize).Rows)
		}
		if err := take(wave[:taken], out); err != nil || wanted <= 0 {
			return err
		}
		// A task whose limit was higher than needed may not reach its error when it runs again.
		if tasks = tasks[taken:]; out.taskErr != nil && (!limited || wanted == before) {
			if err := r.realign(tasks[0], out.taskErr); err != nil {
				return err
			}
		}
	}
	return nil
}

// An outputSize is some rows and their bytes.
type outputSize struct {
	Rows  int
	Bytes int64
}

func (s *outputSize) add(more outputSize) { s.Rows, s.Bytes = s.Rows+more.Rows, s.Bytes+more.Bytes }
