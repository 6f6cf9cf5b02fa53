package aggregate

import (
	"strconv"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// Partial returns the first of two steps of an aggregate that can be combined. Its result is the state, as a STRUCT.
func Partial(whole functions.BoundAggregate) functions.BoundAggregate {
	sample := whole.New().(functions.Combinable)
	sample.Grow(1)
	var fields []vector.Column
	for i, column := range sample.Export(0, 1) {
		fields = append(fields, vector.Column{Name: strconv.Itoa(i), Type: column.Type})
	}
	state := vector.StructType(fields...)
	return functions.BoundAggregate{Params: whole.Params, Result: state, New: func() functions.Accumulator {
		return &partial{step{whole.New().(functions.Combinable)}, vector.Vector{Type: state}}
	}}
}

// Final returns the second step, whose argument is a result of Partial, or NULL for no rows.
func Final(whole functions.BoundAggregate, state vector.Type) functions.BoundAggregate {
	return functions.BoundAggregate{Params: []vector.Type{state}, Result: whole.Result, New: func() functions.Accumulator {
		return &final{step: step{whole.New().(functions.Combinable)}}
	}}
}

type step struct{ functions.Combinable }

func (s step) unwrap() functions.Accumulator { return s.Combinable }

type partial struct {
	step
	out vector.Vector
}

func (p *partial) Finish(from, to int) (*vector.Vector, error) {
	p.out.Structs = to - from
	p.out.BorrowChildren(p.Export(from, to)...)
	return &p.out, nil
}

type final struct {
	step
	nullFilter
}

func (f *final) Update(groups []uint32, args []*vector.Vector) error {
	if groups, args = f.present(groups, args, 1); len(groups) == 0 {
		return nil
	}
	return f.Merge(groups, args[0].Children)
}
