package job

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

// Task is what a function knows of its task. mrql.Task documents it.
type Task struct {
	context.Context
	Number   int
	File     string
	reporter *operators.Reporter
}

func newTask(ctx *operators.Context) (*Task, context.CancelFunc) {
	life, cancel := context.WithCancel(ctx.Context)
	return &Task{life, ctx.Input.Number, ctx.Input.File, ctx.Reporter}, cancel
}

// Count adds to a counter of the job.
func (t *Task) Count(group, name string, amount int64) { t.reporter.Count(group, name, amount) }

// SetStatus sets the status that progress shows.
func (t *Task) SetStatus(status string) { t.reporter.SetStatus(status) }

type taskMapper[K, V, K2, V2 any] struct {
	signature[K, V, K2, V2]
	f func(*Task, iter.Seq2[K, V], func(K2, V2)) error
}

// NewTaskMapper returns a function of all the pairs of a task as a mapper.
func NewTaskMapper[K, V, K2, V2 any](f func(*Task, iter.Seq2[K, V], func(K2, V2)) error) operators.Mapper {
	return taskMapper[K, V, K2, V2]{signatureOf[K, V, K2, V2](f), f}
}

func (m taskMapper[K, V, K2, V2]) String() string { return "Mapper(" + m.name + ")" }

func (taskMapper[K, V, K2, V2]) seesTasks() {}

func (m taskMapper[K, V, K2, V2]) fitMapper(in pairs) (operators.Mapper, pairs, error) {
	out, err := m.fit(in)
	return m, out, err
}

// seesTasks reports whether a mapper can tell which pairs share a task.
func seesTasks(m operators.Mapper) bool {
	switch m := m.(type) {
	case operators.ChainMapper:
		return slices.ContainsFunc(m, seesTasks)
	case operators.MultithreadedMapper:
		return seesTasks(m.Mapper)
	}
	_, sees := m.(interface{ seesTasks() })
	return sees
}

// OpenMapper implements operators.Mapper. The function runs as a coroutine, which is resumed for each batch and at the task's end.
func (m taskMapper[K, V, K2, V2]) OpenMapper(ctx *operators.Context, emit operators.Emit) operators.Emit {
	var (
		out, key, value = m.newCollector(ctx, emit), m.key.NewReader(), m.value.NewReader()
		batch           *vector.Batch // nil at the end of the task
		resume          func() (struct{}, bool)
		stop            = func() {}
	)
	start := func() {
		task, cancel := newTask(ctx)
		next, end := iter.Pull(func(wait func(struct{}) bool) {
			ranged := false
			pairs := func(yield func(K, V) bool) {
				if ranged {
					out.err = cmp.Or(out.err, fmt.Errorf("%s: a task's pairs can be ranged over only once", m.name))
				}
				for ranged = true; batch != nil && out.err == nil; wait(struct{}{}) {
					keys, values := batch.Columns[:len(m.key.Columns)], batch.Columns[len(m.key.Columns):]
					for row := 0; row < batch.Len && out.err == nil; row++ {
						out.row = int32(row)
						if err := cmp.Or(interrupt.AtRow(ctx, row), key.Read(keys, row), value.Read(values, row)); err != nil {
							out.err = &vector.RowError{Row: row, Err: fmt.Errorf("%s: %w", m.name, err)}
						} else if !yield(key.Value, value.Value) {
							return
						}
					}
					out.flush()
				}
				if out.err != nil {
					cancel()
				}
			}
			err := gofunc.Guard(m.name, func() error {
				if err := m.f(task, pairs, out.add); err != nil {
					return fmt.Errorf("%s: %w", m.name, err)
				}
				return nil
			})
			if err != nil && ranged {
				err = &vector.RowError{Row: int(out.row), Err: err}
			}
			out.err = out.finish(err)
		})
		out.row, resume, stop = 0, next, func() { cancel(); end() }
	}
	ctx.OnFlush(func() error {
		if batch = nil; resume != nil {
			resume()
			stop()
		}
		resume = nil
		return vector.Unnumber(out.err)
	})
	ctx.OnClose(func() {
		out.err = errStopped // so that the function of a task that has failed emits no more
		stop()
	})
	return operators.Loaded(func(b *vector.Batch) error {
		if batch = b; resume == nil {
			start()
		}
		resume()
		return out.err
	})
}
