// Package interrupt lets long computations notice that their query has been cancelled.
//
// Asking a worker's context for its error also lets the worker yield to other
// queries, so a context from there is asked only on that worker's goroutine.
package interrupt

import "context"

// interval is the steps between two looks at the context. A step takes some nanoseconds.
const interval = 1 << 16

// A Meter counts the steps of one goroutine's work. A nil Meter interrupts nothing.
type Meter struct {
	context.Context
	steps int
}

// NewMeter returns a Meter of the work that is done under ctx.
func NewMeter(ctx context.Context) *Meter { return &Meter{Context: ctx} }

// Spend counts steps. Soon after the context has ended it panics, so that
// an inner loop needs no path for errors. Some caller must defer Recover.
func (m *Meter) Spend(steps int) {
	if m != nil {
		if m.steps += steps; m.steps >= interval {
			m.look()
		}
	}
}

type interruption struct{ err error }

//go:noinline
func (m *Meter) look() {
	if err := m.Err(); err != nil {
		panic(interruption{err})
	}
	m.steps = 0
}

// Recover turns the panic of Spend into the context's error. It must be deferred.
func Recover(err *error) {
	switch value := recover().(type) {
	case nil:
	case interruption:
		*err = value.err
	default:
		panic(value)
	}
}

// Catch calls work, and returns the context's error if Spend ends it.
func Catch(work func()) (err error) {
	defer Recover(&err)
	work()
	return nil
}

// AtRow returns the context's error before one of many calls of a program's function, of which nothing tells the steps.
func AtRow(ctx context.Context, row int) error {
	const rowsBetweenYields = 32
	select {
	case <-ctx.Done():
	default:
		if row%rowsBetweenYields != 0 {
			return nil
		}
	}
	return ctx.Err()
}
