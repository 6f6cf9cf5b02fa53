package operators

import (
	"math"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// Merger is a Combiner whose output can be combined again. A cache keeps the output of no other.
type Merger interface {
	Combiner
	// OpenMerger returns a function that takes the combiner's output, and makes it as few rows as memory allows.
	OpenMerger(ctx *Context, emit Emit) Emit
}

func (g *groups) merger() Emit {
	return (&groupCombiner{groups: g, takesStates: true, limit: math.MaxInt}).open()
}

// OpenMerger implements Merger.
func (r AggregateReducer) OpenMerger(ctx *Context, emit Emit) Emit {
	accumulations, err := r.open(ctx)
	if err != nil {
		return func(*vector.Batch) error { return err }
	}
	return newGroups(ctx, len(r.Keys), accumulations, emit).merger()
}

// OpenMerger implements Merger.
func (r LongSumReducer) OpenMerger(ctx *Context, emit Emit) Emit { return r.open(ctx, emit).merger() }

// OpenMerger implements Merger.
func (r GroupingSetsReducer) OpenMerger(ctx *Context, emit Emit) Emit {
	mergers := make([]Emit, len(r.Sets))
	for number, set := range r.Sets {
		if mergers[number] = withSetNumber(number, emit); set.Combined {
			mergers[number] = set.OpenMerger(ctx, mergers[number])
		}
	}
	return func(b *vector.Batch) error {
		return mergers[setNumberOf(b)](&vector.Batch{Columns: b.Columns[:len(b.Columns)-1], Len: b.Len})
	}
}

// OpenMerger implements Merger.
func (c TopNCombiner) OpenMerger(ctx *Context, emit Emit) Emit { return c.OpenCombiner(ctx, emit) }

// OpenMerger implements Merger.
func (c RankCombiner) OpenMerger(ctx *Context, emit Emit) Emit { return c.OpenCombiner(ctx, emit) }

// IsPure reports whether a mapper's output depends only on each row, its position and the broadcasts,
// and the mapper does nothing else. One that is not listed here is never cached.
func IsPure(m Mapper) bool {
	switch m := m.(type) {
	case ChainMapper:
		return lists.All(m, IsPure)
	case IdentityMapper, InverseMapper, FilterMapper, ExpressionMapper, ExpandMapper, PositionMapper, FieldSelectionMapper,
		TokenCounterMapper, RegexMapper, SplitMapper, UnnestMapper, SeriesMapper, JoinMapper, RuntimeFilterMapper:
		return true
	}
	return false
}
