package cluster

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
)

// A run is the exec.Executor of one plan on a cluster.
type run struct {
	*Engine
	ctx     context.Context
	channel Channel
	plan    *plan.Plan
	options exec.Options
	stats   []*exec.Stats
	renewal func() renewal // starts to offer it

	jobs       int          // so far
	shuffles   map[int]bool // the jobs whose output is still to be read
	taskMemory int64        // the least that a task has had
	scans      map[*plan.Input]*scan
	broadcasts map[int][][]byte
}

// Run is exec.Run on the cluster. The result passes through this process.
func (e *Engine) Run(ctx context.Context, p *plan.Plan, options exec.Options, sink exec.Sink) ([]*exec.Stats, error) {
	return e.withChannel(ctx, p, options, func(r *run) error {
		tasks, err := exec.Schedule(p, r)
		if err != nil {
			return err
		}
		return exec.Deliver(ctx, p, options, sink, func(d *exec.Delivery) error { return r.deliver(tasks, d) })
	})
}

// Check returns an error if something in a plan cannot be shipped to the workers.
func (e *Engine) Check(ctx context.Context, p *plan.Plan) error {
	w := &work{Plan: p}
	for _, stage := range p.Stages {
		for _, input := range stage.Inputs {
			w.Tasks = append(w.Tasks, exec.Task{Input: input})
		}
		if stage.Loop != nil {
			w.Tasks = append(w.Tasks, exec.Task{Input: stage.Loop.Counted})
		}
	}
	_, err := e.pack(ctx, w, func() renewal { return renewal{} })
	return err
}

func (e *Engine) withChannel(ctx context.Context, p *plan.Plan, options exec.Options, do func(*run) error) ([]*exec.Stats, error) {
	channel, err := e.Backend.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer channel.Close()
	r := &run{
		Engine: e, ctx: ctx, channel: channel, plan: p, options: options, stats: exec.NewStats(p),
		shuffles: map[int]bool{}, taskMemory: math.MaxInt64, scans: map[*plan.Input]*scan{}, broadcasts: map[int][][]byte{},
	}
	running, end := context.WithCancel(ctx)
	defer end()
	r.renewal = sync.OnceValue(func() renewal { return offerRenewal(running, channel.Host(), e.Stores) })
	err = do(r)
	if f, failed := errors.AsType[*failure](err); !failed || len(f.conflicts()) == 0 {
		r.reportWarnings()
	}
	return r.stats, err
}

func (r *run) RunStages(stages []*plan.Stage, run func(*plan.Stage) error) error {
	return exec.InOrder(stages, run)
}

func sizeOf(tasks []exec.Task) (size int64) {
	for _, t := range tasks {
		size += t.Size
	}
	return size
}

func (r *run) reportWarnings() {
	for _, stage := range r.plan.Stages {
		for _, input := range stage.Inputs {
			if s := r.scans[input]; s != nil {
				var all source.Warnings
				for _, warnings := range s.warnings {
					all.Add(warnings)
				}
				input.Scan.Table.Tell(all)
			}
		}
	}
}

// broadcastsFor returns the rows that the joins of some tasks look up.
func (r *run) broadcastsFor(tasks []exec.Task) map[int][][]byte {
	needed := map[int][][]byte{}
	add := func(operator any) {
		for _, number := range operators.BroadcastsOf(operator) {
			if records, sent := r.broadcasts[number]; sent {
				needed[number] = records
			}
		}
	}
	for _, t := range tasks {
		if t.Input == nil && t.Stage != nil && !t.Relays {
			add(t.Stage.Reducer)
		}
		for _, step := range t.Steps {
			if step.Input != nil {
				add(step.Mapper())
			}
			if step.Reduces {
				add(step.Stage.Reducer)
			}
		}
	}
	return needed
}
