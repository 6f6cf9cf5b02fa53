package gofunc

import (
	"context"
	"reflect"

	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// Aggregate returns, for each statement, an aggregate whose groups each have an S. It runs in
// combiners too, if there is a merge and an S can be packed.
func Aggregate[S, A, R any](name string, add func(*S, A) error, merge func(*S, S) error, result func(S) (R, error)) (func(context.Context) *functions.Aggregate, error) {
	s, err := signatureOf[A, R](name)
	if err != nil {
		return nil, err
	}
	packer, packs := govalue.PackerOf[S]()
	doc := s.doc()
	bind := func(ctx context.Context, args []functions.Arg) (functions.BoundAggregate, error) {
		s, params, err := s.bind(args)
		return functions.BoundAggregate{Params: params, Result: s.result.Types()[0], New: func() functions.Accumulator {
			a := &accumulator[S, A, R]{signature: s, ctx: ctx, add: add, finish: result, reader: s.args.NewReader()}
			if merge == nil || !packs {
				return a
			}
			return &combinable[S, A, R]{accumulator: a, merge: merge, packer: packer}
		}}, err
	}
	return func(ctx context.Context) *functions.Aggregate {
		return &functions.Aggregate{Doc: doc, Bind: func(args []functions.Arg) (functions.BoundAggregate, error) { return bind(ctx, args) }}
	}, nil
}

type accumulator[S, A, R any] struct {
	signature[A, R]
	ctx    context.Context
	add    func(*S, A) error
	finish func(S) (R, error)
	reader *govalue.Reader[A]
	states []S
	value  R
	out    vector.Vector
}

func (a *accumulator[S, A, R]) Grow(n int) {
	a.states = append(a.states, make([]S, max(n-len(a.states), 0))...)
}

// StateSize tells a reducer how many groups it can hold. What an S points to cannot be measured, and gets an allowance.
func (a *accumulator[S, A, R]) StateSize() int {
	const allowance = 128
	return int(reflect.TypeFor[S]().Size()) + allowance
}

func (a *accumulator[S, A, R]) Clear() {
	clear(a.states)
	a.states = a.states[:0]
}

func (a *accumulator[S, A, R]) Update(groups []uint32, args []*vector.Vector) error {
	return EachRow(a.ctx, a.name, len(groups), func(row int) error {
		if !a.args.Takes(args, row) {
			return nil
		}
		if err := a.reader.Read(args, row); err != nil {
			return err
		}
		return a.add(&a.states[groups[row]], a.reader.Value)
	})
}

func (a *accumulator[S, A, R]) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(a.result.Columns[0].Type, to-from)
	return &a.out, vector.Unnumber(EachRow(a.ctx, a.name, to-from, func(row int) (err error) {
		if a.value, err = a.finish(a.states[from+row]); err != nil {
			return err
		}
		return a.result.SetColumn(0, &a.out, row, &a.value)
	}))
}

type combinable[S, A, R any] struct {
	*accumulator[S, A, R]
	merge  func(*S, S) error
	packer govalue.Packer[S]
	other  S
	packed vector.Vector
}

func (c *combinable[S, A, R]) Width() int { return 1 }

func (c *combinable[S, A, R]) Export(from, to int) []*vector.Vector {
	c.packed.Reset(vector.Varchar.Type(), to-from)
	for row := range to - from {
		c.packed.EndText(row, c.packer.Pack(c.packed.Data, &c.states[from+row]))
	}
	return []*vector.Vector{&c.packed}
}

func (c *combinable[S, A, R]) Merge(groups []uint32, state []*vector.Vector) error {
	return vector.Unnumber(EachRow(c.ctx, c.name, len(groups), func(row int) error {
		c.packer.Unpack(state[0].Text(row), &c.other)
		return c.merge(&c.states[groups[row]], c.other)
	}))
}
