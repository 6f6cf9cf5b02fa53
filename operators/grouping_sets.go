package operators

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

// GroupingSetsReducer groups the same rows in several ways, in one shuffle. It must also be
// the combiner, which shuffles only the columns of each set, and then the set's number. It needs
// a HashPartitioner with SetKeys, so that a partition has the rows of one set.
type GroupingSetsReducer struct{ Sets []GroupingSet }

// GroupingSet is one way to group rows.
type GroupingSet struct {
	AggregateReducer
	// Finer, unless it is -1, is a set with the same aggregates and at least the same
	// keys, whose partial states this one combines in place of the input.
	Finer int
	// Columns are those of the input that are the keys and arguments, or those of Finer that are the keys.
	Columns []int
	Output  []*expr.Expr // makes its keys and results the columns that all sets have
}

func (s GroupingSet) String() string {
	if s.Finer < 0 {
		return s.AggregateReducer.String()
	}
	return fmt.Sprintf("%s from set %d", s.AggregateReducer, s.Finer)
}

func (r GroupingSetsReducer) String() string {
	var text strings.Builder
	for number, set := range r.Sets {
		fmt.Fprintf(&text, "\n  %d: %s", number, set)
	}
	return "GroupingSetsReducer" + text.String()
}

// OpenCombiner implements Combiner.
func (r GroupingSetsReducer) OpenCombiner(ctx *Context, emit Emit) Emit {
	each := *ctx
	each.CombinerMemory /= len(r.Sets)
	return Loaded(toEach(r.openCombiners(&each, -1, emit)))
}

// openCombiners opens the sets that read the input, or the partial states of a finer set.
func (r GroupingSetsReducer) openCombiners(ctx *Context, finer int, emit Emit) (combiners []Emit) {
	for number, set := range r.Sets {
		if set.Finer != finer {
			continue
		}
		add := toEach(append(r.openCombiners(ctx, number, emit), withSetNumber(number, emit)))
		if set.Combined {
			add = set.openCombiner(ctx, finer >= 0, Loaded(add))
		}
		var picked vector.Batch
		combiners = append(combiners, func(b *vector.Batch) error {
			picked.Columns, picked.Len = b.Pick(picked.Columns[:0], set.Columns), b.Len
			if finer >= 0 {
				picked.Columns = append(picked.Columns, b.Columns[len(r.Sets[finer].Keys):]...)
			}
			return add(&picked)
		})
	}
	return combiners
}

// toEach returns an Emit that passes a batch that is not lazy to several.
func toEach(emits []Emit) Emit {
	return func(b *vector.Batch) error {
		for _, emit := range emits {
			if err := emit(b); err != nil {
				return err
			}
		}
		return nil
	}
}

func withSetNumber(number int, emit Emit) Emit {
	var out vector.Batch
	numbers := vector.New(vector.BigInt.Type(), 0)
	return func(b *vector.Batch) error {
		numbers.Ints = vector.Resize(numbers.Ints, b.Len)
		for i := range numbers.Ints {
			numbers.Ints[i] = int64(number)
		}
		out.Columns, out.Len = append(append(out.Columns[:0], b.Columns...), numbers), b.Len
		return emit(&out)
	}
}

func setNumberOf(b *vector.Batch) int { return int(b.Columns[len(b.Columns)-1].Ints[0]) }

var errSeenEnough = errors.New("no more rows are wanted")

// OpenReducer implements Reducer.
func (r GroupingSetsReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	reducers := make([]Reduce, len(r.Sets))
	reduceSet := func(number int, rows Rows) error {
		reduce, set := reducers[number], r.Sets[number]
		if reduce == nil {
			reduce = set.OpenReducer(ctx, ExpressionMapper{set.Output}.open(expr.NewBudget(ctx), emit))
		}
		// Its table is kept for the set's next partition, if there is room for every set's.
		if reducers[number] = nil; ctx.fits(ctx.InputBytes * len(r.Sets)) {
			reducers[number] = reduce
		}
		return reduce(func(emit Emit) error {
			return rows(func(b *vector.Batch) error {
				return emit(&vector.Batch{Columns: slices.Clip(b.Columns[:len(b.Columns)-1]), Len: b.Len})
			})
		})
	}
	return func(sides ...Rows) (err error) {
		if ctx.EmptyShuffle {
			for number := 0; number < len(r.Sets) && err == nil; number++ {
				err = reduceSet(number, sides[0])
			}
			return err
		}
		var number int
		err = sides[0](func(b *vector.Batch) error {
			number = setNumberOf(b)
			return errSeenEnough
		})
		if !errors.Is(err, errSeenEnough) {
			return err
		}
		return reduceSet(number, sides[0])
	}
}
