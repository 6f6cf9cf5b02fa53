package cluster

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/storage/stores"
	"github.com/mrql/mrql/vector"
)

// Setup is what the Backend tells a task.
type Setup struct {
	Task         int   // its number in its job
	Memory       int64 // bytes
	TempDir      string
	ShippedFiles string // the folder of the files that were sent for programs, if there are any
}

// A taskRun is a task that is being run.
type taskRun struct {
	*work
	*exec.Attempt
	ctx         context.Context
	options     exec.Options
	stores      stores.Set
	number      int
	task        exec.Task
	fingerprint exec.Fingerprint

	out    *bufio.Writer
	record []byte
	blocks int // sent so far
}

const pipeBuffer = 64 << 10

var errTruncatedInput = errors.New("the task's input ended early")

// Serve runs one task. It reads frames from in, which stays open for as long as the
// task is wanted, and writes frames to out. It tells limit how much memory it may use.
// An error means that there is no report, and that the task is worth another attempt.
func Serve(ctx context.Context, in io.Reader, out io.Writer, limit func(memory int64)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	input := bufio.NewReaderSize(in, pipeBuffer)
	var setup Setup
	_, text, setupErr := ReadFrame(input, nil)
	_, packed, workErr := ReadFrame(input, nil)
	if cmp.Or(setupErr, workErr) != nil || json.Unmarshal(text, &setup) != nil {
		return errTruncatedInput
	}
	limit(setup.Memory)
	w, reachable, err := unpack(packed, setup.Memory)
	if err != nil {
		return err
	}
	defer reachable.Close()
	t := &taskRun{work: w, ctx: ctx, stores: reachable, number: setup.Task, task: w.Tasks[setup.Task], out: bufio.NewWriterSize(out, pipeBuffer)}
	if t.fingerprint, err = exec.NewFingerprinter().Task(t.task); err != nil {
		return err
	}
	t.options = exec.Options{Memory: exec.NewMemory(setup.Memory, 1, setup.TempDir), Workers: 1, BatchSize: w.BatchSize, SplitSize: w.SplitSize}
	t.options.ShippedFiles = setup.ShippedFiles
	t.Attempt = exec.NewAttempt(ctx, w.Plan, t.task, t.options)
	defer t.Close()
	if err := t.receive(input); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, input) // whatever ends it, nobody is waiting any more
		cancel()
	}()
	r := report{Job: w.Job, Task: t.number, Fingerprint: t.fingerprint, Memory: setup.Memory, Stats: map[int]exec.Counts{}}
	if err = t.takeBroadcasts(); err == nil {
		r.Result, err = w.Action.run(t)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if mayPass(err) {
		return err
	}
	r.Failure, r.Warnings, r.Stopped, r.Reported = failureOf(err), t.Warnings, t.Stopped, w.Plan.Reporter.Report()
	for i, stage := range w.Plan.Stages {
		if stage.Number > 0 {
			r.Stats[stage.Number] = t.Stats[i].Counts()
		}
	}
	if packed, err = newCodec().Pack(&r); err != nil {
		return err
	}
	return cmp.Or(WriteFrame(t.out, ReportFrame, packed), t.out.Flush())
}

func (t *taskRun) receive(input io.Reader) error {
	var blocks decoder
	for {
		key, record, err := ReadFrame(input, t.record)
		if t.record = record; err != nil {
			return fmt.Errorf("%w: %w", errTruncatedInput, err)
		}
		if key == EndFrame {
			return nil
		}
		err = blocks.each(record, math.MaxInt32, func(rows *vector.Batch) error { return t.Receive(originOf(record), rows) })
		if err != nil {
			return err
		}
	}
}

func (t *taskRun) takeBroadcasts() error {
	var blocks decoder
	for _, number := range slices.Sorted(maps.Keys(t.Broadcasts)) {
		err := t.Broadcast(t.Plan.Stages[number-1], func(emit operators.Emit) error {
			return takeEach(t.Broadcasts[number], func(record []byte) error { return blocks.each(record, t.BatchSize, emit) })
		})
		if err != nil {
			return err
		}
		delete(t.Broadcasts, number)
	}
	return nil
}

// encode returns the task's next record, until the next call.
func (t *taskRun) encode(partition int, rows *vector.Batch) []byte {
	t.record = appendRecord(t.record[:0], exec.Origin{Partition: partition, Side: t.task.Side(), Task: t.number, Block: t.blocks}, rows)
	t.blocks++
	return t.record
}
