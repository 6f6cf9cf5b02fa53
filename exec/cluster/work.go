package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/codec"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/storage/stores"
	"github.com/mrql/mrql/vector"
)

// work is what the tasks of a job share.
type work struct {
	Job                  int
	Plan                 *plan.Plan
	Tasks                []exec.Task
	Broadcasts           map[int][][]byte // records, by stage
	BatchSize, SplitSize int
	Action               action
}

// An action is what a task does with its rows.
type action interface {
	run(t *taskRun) (result any, err error)
}

// An envelope holds work, and what it takes to open its files.
type envelope struct {
	Folder  string          // that relative paths start from
	Stores  stores.Settings // of those that the work reaches
	Renewal renewal         // of their credentials; zero if there is none
	Work    []byte
}

// A report is the outcome of an attempt at a task.
type report struct {
	Job, Task   int
	Fingerprint exec.Fingerprint // of the task as the worker understood it
	Failure     *failure
	Memory      int64               // that it was given
	Stats       map[int]exec.Counts // by the number of their stage
	Reported    operators.Report
	Warnings    source.Warnings
	Stopped     bool // a limit was reached before the input ended
	Result      any  // of its action
}

var (
	actions = []any{shuffleAction{}, sampleAction{}, pickAction{}, countAction{}, returnAction{}, writeAction{}, checkAction{}, inferAction{}}
	results = []any{map[int]outputSize{}, outputSize{}, exec.Sample{}, (*vector.Batch)(nil), writeResult{}}
)

func newCodec() *codec.Codec { return exec.NewCodec(slices.Concat(actions, results)...) }

// fragment returns what some tasks need of the plan. Any other stage is nil, so that a job does not grow with its query.
func (r *run) fragment(tasks []exec.Task, a action, broadcasts map[int][][]byte) *plan.Plan {
	switch a.(type) {
	case writeAction, checkAction:
		return r.plan
	}
	p := &plan.Plan{Stages: make([]*plan.Stage, len(r.plan.Stages)), RunsPrograms: r.plan.RunsPrograms}
	add := func(stage *plan.Stage) {
		if stage != nil {
			p.Stages[stage.Number-1] = r.plan.Stages[stage.Number-1]
		}
	}
	for _, t := range tasks {
		add(t.Stage)
		for _, step := range t.Steps {
			add(step.Stage)
		}
	}
	for number := range broadcasts {
		add(r.plan.Stages[number-1])
	}
	return p
}

// pack returns the version of mrql, a line break, and an envelope.
func (e *Engine) pack(ctx context.Context, w *work, offer func() renewal) (_ []byte, err error) {
	planCodec := newCodec()
	writing, _ := w.Action.(writeAction)
	paths := []string{writing.Scratch}
	codec.Via(planCodec, func(f *input.File) (input.Portable, error) {
		paths = append(paths, f.Path)
		return f.Portable()
	}, nil)
	var packed envelope
	if packed.Work, err = planCodec.Pack(w); err != nil {
		return nil, err
	}
	if packed.Folder, err = os.Getwd(); err != nil {
		return nil, err
	}
	if packed.Stores, err = e.Stores.SettingsFor(ctx, paths); err != nil {
		return nil, err
	}
	if packed.Stores.Expire() {
		packed.Renewal = offer()
	}
	data, err := planCodec.Pack(&packed)
	return append([]byte(version()+"\n"), data...), err
}

func unpack(data []byte, memory int64) (w *work, reachable stores.Set, _ error) {
	theirs, data, _ := bytes.Cut(data, []byte("\n"))
	if !versionsAgree(string(theirs), version()) {
		return nil, reachable, fmt.Errorf("the workers' mrql is %s, but the query was planned by %s; name a binary of the same version", version(), theirs)
	}
	planCodec := newCodec()
	var packed envelope
	if err := planCodec.Unpack(data, &packed); err != nil {
		return nil, reachable, errors.Join(errOtherBuild, err)
	}
	reachable = packed.Stores.Open(memory, packed.Renewal.fetch)
	codec.Via(planCodec, nil, func(p input.Portable) *input.File { return p.File(reachable.For(p.Path), packed.Folder) })
	w = new(work)
	if err := planCodec.Unpack(packed.Work, w); err != nil {
		return nil, reachable, errors.Join(errOtherBuild, err)
	}
	absent := new(plan.Stage)
	for i, stage := range w.Plan.Stages {
		if stage == nil {
			w.Plan.Stages[i] = absent
		} else if wrapped, ok := stage.Reducer.(operators.WrappedReducer); ok {
			wrapped.Counters = &stage.Counters
			stage.Reducer = wrapped
		}
	}
	return w, reachable, nil
}

var errOtherBuild = errors.New("the workers' mrql cannot read the plan; name a binary that was built from the same source")

const unversioned = "(devel)"

// version names this module's version, and the word size, on which blocks of rows depend.
func version() string {
	const module = "github.com/mrql/mrql"
	name := unversioned
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" {
				name = m.Version
			}
		}
	}
	return name + " for " + strconv.Itoa(strconv.IntSize) + " bits"
}

// versionsAgree trusts a build that has no version.
func versionsAgree(a, b string) bool {
	aName, aBits, _ := strings.Cut(a, " ")
	bName, bBits, _ := strings.Cut(b, " ")
	return aBits == bBits && (aName == bName || aName == unversioned || bName == unversioned)
}
