package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
)

// RunStages starts stages in order, each as soon as those that it reads have ended and a worker is idle.
// So small stages run side by side, and the next begins during the last tasks of a large one.
// The error is that of the first stage to fail in that order.
func (j *job) RunStages(stages []*plan.Stage, run func(*plan.Stage) error) (first error) {
	if slices.ContainsFunc(stages, func(s *plan.Stage) bool { return s.Loop != nil }) { // it reads broadcasts again and again
		return InOrder(stages, run)
	}
	finished, users := lastUses(stages)
	runAndFree := func(stage *plan.Stage) error {
		err := run(stage)
		for _, number := range finished[stage] {
			j.mu.Lock()
			users[number]--
			unused := users[number] == 0
			j.mu.Unlock()
			if unused {
				j.dropBroadcast(number)
			}
		}
		return err
	}
	if j.Workers == 1 || len(stages) < 3 || slices.ContainsFunc(stages, readsInTurn) {
		return InOrder(stages, runAndFree)
	}
	ended, errs, failed := make([]bool, len(stages)), make([]error, len(stages)), false
	started := 0
	for ; started < len(stages); started++ {
		i, needed := started, stagesRead(stages[started])
		j.load.await(func() bool {
			return failed || j.load.workers < j.Workers && !slices.ContainsFunc(needed, func(number int) bool { return !ended[number-1] })
		})
		stop := false
		if j.load.change(j.Workers, func() { stop = failed }); stop {
			break
		}
		go func() {
			err := catchPanic(func() error { return runAndFree(stages[i]) })
			j.load.change(-j.Workers, func() { ended[i], errs[i], failed = true, err, failed || err != nil })
		}()
	}
	for i := range started {
		if j.load.await(func() bool { return ended[i] }); first == nil && errs[i] != nil {
			first = errs[i]
			j.cancel()
		}
	}
	return first
}

// InOrder runs stages one after another.
func InOrder(stages []*plan.Stage, run func(*plan.Stage) error) error {
	for _, stage := range stages {
		if err := run(stage); err != nil {
			return err
		}
	}
	return nil
}

// readsInTurn reports whether a stage reads a pipe or a program's table, which may not bear two scans at once.
func readsInTurn(stage *plan.Stage) bool {
	return slices.ContainsFunc(stage.Inputs, func(in *plan.Input) bool {
		return in.Scan != nil && (in.Scan.Table.Waits() || in.Scan.Table.IsUserTable())
	})
}

// stagesRead returns the numbers of a stage's inputs and of the broadcasts that it uses.
func stagesRead(stage *plan.Stage) []int {
	numbers := operators.BroadcastsOf(stage.Reducer)
	for _, input := range stage.Inputs {
		if numbers = append(numbers, operators.BroadcastsOf(input.Mapper)...); input.Stage != nil {
			numbers = append(numbers, input.Stage.Number)
		}
	}
	return numbers
}

// lastUses lists for each stage the uses of broadcasts that are over when it has run, and counts all uses of each broadcast.
func lastUses(stages []*plan.Stage) (finished map[*plan.Stage][]int, users map[int]int) {
	finished, users = map[*plan.Stage][]int{}, map[int]int{}
	waiting := map[*plan.Stage][]int{} // in the tasks of its output
	for _, stage := range stages {
		var uses []int
		add := func(operator any) {
			for _, number := range operators.BroadcastsOf(operator) {
				uses = append(uses, number)
				users[number]++
			}
		}
		for _, input := range stage.Inputs {
			uses = append(uses, waiting[input.Stage]...)
			add(input.Mapper)
		}
		if add(stage.MapJoin); stage.Partitioner != nil && stage.MapJoin == nil && !stage.Partitioned {
			finished[stage], uses = uses, nil
		}
		if add(stage.Reducer); stage.Readers > 0 || stage.Broadcast != nil {
			finished[stage], uses = append(finished[stage], uses...), nil
		}
		waiting[stage] = uses
	}
	return finished, users
}

// A load is the workers that a job's running stages want. A stage wants all until it has counted its tasks.
type load struct {
	mu      sync.Mutex
	changed sync.Cond
	workers int
	// admitted has an element for each worker that is let into the WorkerPool. The others
	// wait here, so that the stages of one job do not end each other's time slices.
	admitted chan struct{}
}

func newLoad(workers int) *load {
	l := &load{admitted: make(chan struct{}, workers)}
	l.changed.L = &l.mu
	return l
}

// change adds workers. If also is set, it is called under the lock.
func (l *load) change(workers int, also func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.workers += workers; also != nil {
		also()
	}
	l.changed.Broadcast()
}

func (l *load) await(ready func() bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !ready() {
		l.changed.Wait()
	}
}

// share has some of the job's workers call work, unless ctx ends while they wait for their turn.
func (j *job) share(ctx context.Context, workers int, work func()) {
	j.load.change(workers-j.Workers, nil)
	defer j.load.change(j.Workers, nil)
	inTurn := func() {
		defer j.load.change(-1, nil)
		select {
		case j.load.admitted <- struct{}{}:
			defer func() { <-j.load.admitted }()
			work()
		case <-ctx.Done():
		}
	}
	var others sync.WaitGroup
	for range workers - 1 {
		others.Go(inTurn)
	}
	inTurn()
	others.Wait()
}
