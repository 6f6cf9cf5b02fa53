package exec

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

const testWorkers = 4

// runTasks runs n tasks, each of which emits batches whose lengths carry numbers, and delivers those.
func runTasks(n int, task func(number int, emit func(int) error) error, deliver func(int) error) error {
	next := counter(n)
	open := func(_ *worker, emit operators.Emit) cursor {
		return cursor{next: next, run: func(number int) (int64, error) {
			return 0, task(number, func(n int) error { return emit(&vector.Batch{Len: n}) })
		}}
	}
	p := pipeline{stats: &Stats{Counters: new(operators.Counters)}, start: func(context.Context, bool) (*tasks, error) { return &tasks{open: open}, nil }}
	j := &job{plan: new(plan.Plan), load: newLoad(testWorkers), Options: Options{Workers: testWorkers, WorkerPool: NewWorkerPool(testWorkers), Memory: NewMemory(16<<20, testWorkers, "")}, ctx: context.Background()}
	j.account = &account{pool: j.WorkerPool}
	return j.collect([]pipeline{p}, func(b *vector.Batch) error { return deliver(b.Len) })
}

func TestChunksArriveInTheOrderOfTheirTasks(t *testing.T) {
	const tasks, chunks = 20, 2 * chunksPerTask
	var got []int
	err := runTasks(tasks, func(number int, emit func(int) error) error {
		for i := range chunks {
			if (number+i)%3 == 0 {
				runtime.Gosched()
			}
			if err := emit(1 + number*chunks + i); err != nil {
				return err
			}
		}
		return nil
	}, func(n int) error {
		got = append(got, n)
		return nil
	})
	if err != nil || len(got) != tasks*chunks || !slices.IsSorted(got) {
		t.Errorf("%d chunks, in order: %v, error %v", len(got), slices.IsSorted(got), err)
	}
}

func TestTheLowestTasksErrorWins(t *testing.T) {
	laterFailed := make(chan struct{})
	err := runTasks(100, func(number int, _ func(int) error) error {
		switch number {
		case 1:
			<-laterFailed
		case 2:
			defer close(laterFailed)
		default:
			return nil
		}
		return fmt.Errorf("task %d", number)
	}, nil)
	if err == nil || err.Error() != "task 1" {
		t.Errorf("error %v, want that of task 1", err)
	}
}

func TestWorkersStayCloseToASlowConsumer(t *testing.T) {
	var started atomic.Int64
	stop := errors.New("stop")
	err := runTasks(10_000, func(_ int, emit func(int) error) error {
		started.Add(1)
		return emit(1)
	}, func(int) error {
		for range 10_000 {
			runtime.Gosched()
		}
		return stop
	})
	if bound := int64((tasksAheadPerWorker + 1) * testWorkers); !errors.Is(err, stop) || started.Load() > bound {
		t.Errorf("%d tasks started, want at most %d; error %v", started.Load(), bound, err)
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	emitOne := func(_ int, emit func(int) error) error { return emit(1) }
	for place, err := range map[string]error{
		"task":     runTasks(9, func(int, func(int) error) error { panic("boom") }, nil),
		"delivery": runTasks(9, emitOne, func(int) error { panic("boom") }),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "internal error: boom") {
			t.Errorf("in a %s: %v", place, err)
		}
	}
}

func TestATaskThatNobodyRanIsAnError(t *testing.T) {
	s := newSequencer(nil, 2, 0, func() {})
	s.finish(0, nil)
	if err := s.result(); err != nil {
		t.Errorf("got %v with no task missing", err)
	}
	s.finish(2, errors.New("a fault"))
	if err := s.result(); err == nil || !strings.Contains(err.Error(), "task 1 was never run") {
		t.Errorf("got %v, want an error about task 1", err)
	}
}
