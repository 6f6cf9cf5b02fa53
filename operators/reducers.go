package operators

import "github.com/mrql/mrql/vector"

// IdentityReducer passes every row on.
type IdentityReducer struct{}

func (IdentityReducer) String() string { return "IdentityReducer" }

// OpenReducer implements Reducer.
func (IdentityReducer) OpenReducer(_ *Context, emit Emit) Reduce {
	return func(sides ...Rows) error { return sides[0](emit) }
}

// ChainReducer runs mappers on a reducer's output, with no new shuffle.
type ChainReducer struct {
	Reducer Reducer
	Mappers []Mapper
}

func (r ChainReducer) String() string {
	return "ChainReducer" + indented(r.Reducer) + indented(r.Mappers...)
}

// OpenReducer implements Reducer.
func (r ChainReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	return r.Reducer.OpenReducer(ctx, ChainMapper(r.Mappers).OpenMapper(ctx, emit))
}

// WrappedReducer runs a reducer in another context, whose Counters follow its
// progress: the groups and records that it has taken, and the records it has emitted.
type WrappedReducer struct {
	Reducer  Reducer
	Counters *Counters `codec:"-"`
}

func (r WrappedReducer) String() string { return "WrappedReducer" + indented(r.Reducer) }

// OpenReducer implements Reducer.
func (r WrappedReducer) OpenReducer(outer *Context, emit Emit) Reduce {
	ctx := *outer
	ctx.Counters = r.Counters
	reduce := r.Reducer.OpenReducer(&ctx, Count(&r.Counters.ReduceOutputRecords, emit))
	return func(sides ...Rows) error {
		ctx.Task, ctx.EmptyShuffle, ctx.InputBytes, ctx.InputRows = outer.Task, outer.EmptyShuffle, outer.InputBytes, outer.InputRows
		ctx.Handoff, ctx.HoldsLeft, ctx.LongRow = outer.Handoff, outer.HoldsLeft, outer.LongRow
		counted := make([]Rows, len(sides))
		for i, side := range sides {
			furthest := 0 // a later pass has new records only beyond it
			counted[i] = func(emit Emit) error {
				if ctx.Handoff.FirstPass {
					return side(emit)
				}
				read := 0
				return side(func(b *vector.Batch) error {
					read += b.Len
					r.Counters.ReduceInputRecords.Add(int64(max(read-furthest, 0)))
					furthest = max(furthest, read)
					return emit(b)
				})
			}
		}
		return reduce(counted...)
	}
}

// countGroups adds to ReduceInputGroups, if the context has counters.
func (ctx *Context) countGroups(n int) {
	if ctx.Counters != nil {
		ctx.Counters.ReduceInputGroups.Add(int64(n))
	}
}
