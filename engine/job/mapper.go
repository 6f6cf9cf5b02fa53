package job

import (
	"cmp"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

type mapper[K, V, K2, V2 any] struct {
	signature[K, V, K2, V2]
	f func(K, V, func(K2, V2)) error
}

// NewMapper returns a function as a mapper.
func NewMapper[K, V, K2, V2 any](f func(K, V, func(K2, V2)) error) operators.Mapper {
	return mapper[K, V, K2, V2]{signatureOf[K, V, K2, V2](f), f}
}

func (m mapper[K, V, K2, V2]) String() string { return "Mapper(" + m.name + ")" }

func (m mapper[K, V, K2, V2]) fitMapper(in pairs) (operators.Mapper, pairs, error) {
	out, err := m.fit(in)
	return m, out, err
}

// OpenMapper implements operators.Mapper.
func (m mapper[K, V, K2, V2]) OpenMapper(ctx *operators.Context, emit operators.Emit) operators.Emit {
	out, key, value := m.newCollector(ctx, emit), m.key.NewReader(), m.value.NewReader()
	add := out.add
	return operators.Loaded(func(b *vector.Batch) error {
		keys, values := b.Columns[:len(m.key.Columns)], b.Columns[len(m.key.Columns):]
		return out.finish(gofunc.EachRow(ctx, m.name, b.Len, func(row int) error {
			if err := cmp.Or(out.err, key.Read(keys, row), value.Read(values, row)); err != nil {
				return err
			}
			out.row = int32(row)
			return m.f(key.Value, value.Value, add)
		}))
	})
}

// defaultThreads is Hadoop's number for a MultithreadedMapper.
const defaultThreads = 10

// throttled is the mapper inside a job's MultithreadedMapper. It makes Threads a limit
// for all workers together, and catches panics, since it runs outside a worker's goroutine.
type throttled struct {
	operators.Mapper
	running chan struct{}
}

// OpenMapper implements operators.Mapper.
func (m throttled) OpenMapper(ctx *operators.Context, emit operators.Emit) operators.Emit {
	apply := m.Mapper.OpenMapper(ctx, emit)
	return func(b *vector.Batch) error {
		m.running <- struct{}{}
		defer func() { <-m.running }()
		return gofunc.Guard("the mapper", func() error { return apply(b) })
	}
}
