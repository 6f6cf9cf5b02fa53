package operators

import "slices"

// Lifecycle holds what one worker's operators do at the end of a task, and at their own end.
// An operator is opened, takes the batches of a task, is flushed, may take more tasks, and is closed.
//
//  1. An operator registers with OnFlush and OnClose while it is opened, before it opens those that emit to it.
//  2. Both run in the reverse order, so what an operator emits when flushed is flushed by the later ones.
//  3. A task that fails is not flushed. Close runs whatever happened, and emits nothing.
type Lifecycle struct {
	flushes []func() error
	closes  []func()
}

// OnFlush registers a function that emits the rows which an operator still holds.
func (l *Lifecycle) OnFlush(flush func() error) { l.flushes = append(l.flushes, flush) }

// OnClose registers a function that releases an operator's files, goroutines or processes.
func (l *Lifecycle) OnClose(release func()) { l.closes = append(l.closes, release) }

// Flush ends a task. It stops at the first error.
func (l *Lifecycle) Flush() error {
	for _, flush := range slices.Backward(l.flushes) {
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the operators.
func (l *Lifecycle) Close() {
	for _, release := range slices.Backward(l.closes) {
		release()
	}
}

// Nested returns a copy of the context for operators that the caller flushes when it
// chooses, such as a combiner, which outlasts a task. They are closed with the others.
func (ctx *Context) Nested() *Context {
	nested := *ctx
	nested.Lifecycle, nested.expressions = new(Lifecycle), nil
	ctx.OnClose(nested.Close)
	return &nested
}
