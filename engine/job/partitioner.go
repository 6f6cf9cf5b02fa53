package job

import (
	"context"
	"fmt"
	"reflect"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

type keyPartitioner interface {
	fitKeys(in pairs, count int) (operators.Partitioner, error)
}

// Partitioner is a function as a partitioner.
type Partitioner[K any] struct {
	Func  func(key K, partitions int) int
	key   govalue.Record[K]
	count int
}

// NewPartitioner returns a function as a partitioner.
func NewPartitioner[K any](f func(K, int) int) Partitioner[K] { return Partitioner[K]{Func: f} }

func (p Partitioner[K]) fitKeys(in pairs, count int) (_ operators.Partitioner, err error) {
	if p.key, err = govalue.RecordOf[K](); err == nil && len(p.key.Columns) != len(in.key) {
		err = fmt.Errorf("it takes a key of the Go type %s, but gets pairs of %s", reflect.TypeFor[K](), in)
	}
	if err == nil {
		p.key, err = p.key.Reading(in.key)
	}
	if p.count = count; err != nil {
		return nil, fmt.Errorf("%s: %w", nameOf(p.Func), err)
	}
	return p, nil
}

func (p Partitioner[K]) String() string {
	return fmt.Sprintf("Partitioner(%s) into %d", nameOf(p.Func), p.count)
}

// Partitions implements operators.Partitioner.
func (p Partitioner[K]) Partitions() int { return p.count }

// OpenPartitioner implements operators.Partitioner.
func (p Partitioner[K]) OpenPartitioner(ctx context.Context) operators.Assign {
	name, key := nameOf(p.Func), p.key.NewReader()
	return func(b *vector.Batch, partitions []uint32) error {
		return gofunc.EachRow(ctx, name, b.Len, func(row int) error {
			if err := key.Read(b.Columns, row); err != nil {
				return err
			}
			n := p.Func(key.Value, p.count)
			if partitions[row] = uint32(n); n < 0 || n >= p.count {
				return fmt.Errorf("the key %v goes to %d, but the partitions are 0 to %d", key.Value, n, p.count-1)
			}
			return nil
		})
	}
}
