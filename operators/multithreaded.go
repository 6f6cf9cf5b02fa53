package operators

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/vector"
)

// MultithreadedMapper divides each batch among copies of Mapper on Threads goroutines, and
// keeps the order of its input. That suits a mapper that waits.
type MultithreadedMapper struct {
	Mapper  Mapper
	Threads int
}

func (m MultithreadedMapper) String() string { return "MultithreadedMapper" + indented(m.Mapper) }

// Several slices for each thread keep one slow row from holding up many.
const slicesPerThread = 8

// A mappedSlice is some rows of a batch, and what a thread made of them.
type mappedSlice struct {
	from   int
	output []*vector.Batch
	err    error
}

// A mapperThread is one goroutine's copy of the mapper.
type mapperThread struct {
	apply  Emit
	output []*vector.Batch
}

func (t *mapperThread) takeOutput() (output []*vector.Batch) {
	output, t.output = t.output, nil
	return output
}

// OpenMapper implements Mapper.
func (m MultithreadedMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	threads, inner := make([]mapperThread, max(m.Threads, 1)), ctx.Nested()
	inner.Pause = nil
	for i := range threads {
		t := &threads[i]
		inner.expressions = nil // a budget serves one goroutine
		t.apply = m.Mapper.OpenMapper(inner, Loaded(func(b *vector.Batch) error {
			t.output = append(t.output, b.Clone())
			return nil
		}))
	}
	ctx.OnFlush(func() error {
		err := inner.Flush()
		for i := 0; i < len(threads) && err == nil; i++ {
			err = emitEach(threads[i].takeOutput(), emit)
		}
		return err
	})
	return Loaded(func(b *vector.Batch) error {
		for _, s := range mapSlices(b, threads) {
			if e, ok := errors.AsType[*vector.RowError](s.err); ok {
				e.Row += s.from
			}
			if s.err != nil {
				return s.err
			}
			if err := emitEach(s.output, emit); err != nil {
				return err
			}
		}
		return nil
	})
}

// mapSlices maps the slices of a batch in parallel. It starts none after one has failed.
func mapSlices(b *vector.Batch, threads []mapperThread) []mappedSlice {
	mapped := make([]mappedSlice, min(b.Len, slicesPerThread*len(threads)))
	var claimed atomic.Int64
	var running sync.WaitGroup
	for i := range min(len(threads), len(mapped)) {
		running.Go(func() {
			for n := int(claimed.Add(1) - 1); n < len(mapped); n = int(claimed.Add(1) - 1) {
				from, to := n*b.Len/len(mapped), (n+1)*b.Len/len(mapped)
				err := threads[i].apply(b.Slice(from, to))
				if mapped[n] = (mappedSlice{from, threads[i].takeOutput(), err}); err != nil {
					claimed.Store(int64(len(mapped)))
				}
			}
		})
	}
	running.Wait()
	return mapped
}

func emitEach(batches []*vector.Batch, emit Emit) error {
	for _, b := range batches {
		if err := emit(b); err != nil {
			return vector.Unnumber(err)
		}
	}
	return nil
}
