package operators

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// skewedRows returns rows of a key that is often the same, two numbers, and their position.
func skewedRows(r *rand.Rand) *vector.Batch {
	rows, keys := vector.NewBatch([]vector.Type{varchar, bigint, bigint, bigint}), 1+r.IntN(9)
	for ; rows.Len == 0 || r.IntN(60) > 0; rows.Len++ {
		key := vector.TextValue(strconv.Itoa(r.IntN(keys) * r.IntN(2)))
		for i, value := range []vector.Value{key, vector.IntValue(r.Int64N(9)), vector.IntValue(r.Int64N(20)), vector.IntValue(int64(rows.Len))} {
			value.Null = i < 3 && r.IntN(10) == 0
			rows.Columns[i].Append(value.Repeat(1), nil)
		}
	}
	return rows
}

// expectSameInLittleMemory compares what a reducer emits with and without room for its input.
func expectSameInLittleMemory(t *testing.T, r *rand.Rand, reducer Reducer, rows *vector.Batch) {
	t.Helper()
	dir, spilled := t.TempDir(), new(atomic.Int64)
	run := func(memory int) (got []string, groups int64) {
		ctx := newContext(1 + r.IntN(8))
		ctx.Store = spill.NewStore(spill.NewBudget(500), func() (spill.File, error) { return tempfile.Create(dir) })
		defer ctx.Close()
		ctx.Memory, ctx.InputBytes, ctx.Spilled, ctx.Counters = memory, rows.Size(), spilled, new(Counters)
		reduce := reducer.OpenReducer(ctx, func(b *vector.Batch) error { got = append(got, vectortest.Rows(b)...); return nil })
		for range 2 { // a worker reduces many partitions
			if err := reduce(rowsOf(rows, ctx.BatchSize)); err != nil {
				t.Fatal(err)
			}
		}
		return got, ctx.Counters.ReduceInputGroups.Load()
	}
	want, wantGroups := run(1 << 30)
	if got, groups := run(r.IntN(2 * rows.Size())); !slices.Equal(got, want) || groups != wantGroups {
		t.Fatalf("%v: %d groups, %q\nwant %d, %q", reducer, groups, got, wantGroups, want)
	}
}

func TestAggregatesInLittleMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x, position, some := []*expr.Expr{numberAt(2)}, numberAt(3), less(numberAt(1), constant(3))
	calls := []Aggregate{
		{Function: "median", Args: x}, {Function: "sum", Args: x, Filter: some}, {Function: "median", Args: x, Filter: some},
		{Function: "mode", Args: x, Order: position}, {Function: "string_agg", Args: []*expr.Expr{textAt(0)}, Order: position, Filter: some},
	}
	for range testenv.Pick(12, 60) {
		expectSameInLittleMemory(t, r, AggregateReducer{Grouping{Keys: []string{"a", "b"}[:r.IntN(3)]}, calls}, skewedRows(r))
	}
}

func TestWindowsInLittleMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	x, running := []*expr.Expr{numberAt(2)}, window.Frame{Range: true, End: window.FrameBound{Kind: window.CurrentRow}}
	calls := []WindowCall{
		{Function: "dense_rank"}, {Function: "cume_dist"}, {Function: "lead", Args: x},
		{Function: "sum", Args: x, Frame: running, Filter: less(numberAt(1), constant(6))}, {Function: "count", Args: x, Frame: running, Distinct: true},
	}
	for range testenv.Pick(12, 60) {
		reducer := WindowReducer{[]SortKey{{Column: 0}}[:r.IntN(2)], []SortKey{{Column: 1, Descending: true}}[:r.IntN(2)], calls}
		rows, sorted := skewedRows(r), new(vector.Batch)
		sorted.Append(rows, new(rowsort.Sorter).Sort(rows, slices.Concat(reducer.PartitionBy, reducer.OrderBy)))
		expectSameInLittleMemory(t, r, reducer, sorted)
	}
}

// largeStates says that its states are large, and notes the most that it has had.
type largeStates struct {
	functions.Accumulator
	most *int
}

func (largeStates) StateSize() int { return 1000 }

func (a largeStates) Grow(n int) {
	*a.most = max(*a.most, n)
	a.Accumulator.Grow(n)
}

func TestLargeStatesAreHeldAFewAtATime(t *testing.T) {
	const groups = 100
	rows, most := vector.NewBatch([]vector.Type{bigint}), 0
	var got, want []string
	for ; rows.Len < 3*groups; rows.Len++ {
		rows.Columns[0].Append(vector.IntValue(int64(rows.Len%groups)).Repeat(1), nil)
	}
	count := &functions.Aggregate{Bind: func([]functions.Arg) (functions.BoundAggregate, error) {
		return functions.BoundAggregate{Result: bigint, New: func() functions.Accumulator { return largeStates{new(aggregate.Count), &most} }}, nil
	}}
	ctx := newContext(8)
	ctx.Store, ctx.Counters = spill.NewStore(spill.NewBudget(1<<20), nil), new(Counters)
	ctx.Memory, ctx.InputBytes, ctx.InputRows = 30_000, rows.Size(), rows.Len
	reducer := AggregateReducer{Grouping{Keys: []string{"a"}}, []Aggregate{{UDF: count}}}
	err := reducer.OpenReducer(ctx, func(b *vector.Batch) error { got = append(got, vectortest.Rows(b)...); return nil })(rowsOf(rows, ctx.BatchSize))
	want = vectortest.Rows(&vector.Batch{Columns: []*vector.Vector{rows.Columns[0].Slice(0, groups), vector.IntValue(3).Repeat(groups)}, Len: groups})
	if err != nil || !slices.Equal(got, want) || most != 10 {
		t.Errorf("%q, %v, with %d states at once", got, err, most)
	}
}

func TestAResultTooLargeIsRefusedInMemoryAndOnDisk(t *testing.T) {
	const values = 9 // of a MB each, where one result may take 8
	rows, dir := vector.NewBatch([]vector.Type{bigint, varchar, bigint}), t.TempDir()
	for ; rows.Len < values; rows.Len++ {
		text := strconv.Itoa(rows.Len) + strings.Repeat("x", 1<<20)
		for i, value := range []vector.Value{vector.IntValue(int64(rows.Len % 2)), vector.TextValue(text), vector.IntValue(int64(rows.Len))} {
			rows.Columns[i].Append(value.Repeat(1), nil)
		}
	}
	text, position := []*expr.Expr{textAt(1)}, numberAt(2)
	for _, call := range []Aggregate{
		{Function: "list", Args: text, Order: position}, {Function: "string_agg", Args: text, Order: position},
		{Function: "json_group_array", Args: text, Order: position}, {Function: "histogram", Args: text},
	} {
		for _, memory := range []int{4 << 20, 1 << 30} {
			for keys, want := range []error{vector.ErrValueTooLarge, nil} {
				ctx, results := newContext(1), 0
				ctx.Store = spill.NewStore(spill.NewBudget(1<<30), func() (spill.File, error) { return tempfile.Create(dir) })
				ctx.Memory, ctx.InputBytes, ctx.Spilled, ctx.Counters = memory, rows.Size(), new(atomic.Int64), new(Counters)
				reducer := AggregateReducer{Grouping{Keys: []string{"a"}[:keys]}, []Aggregate{call}}
				err := reducer.OpenReducer(ctx, func(b *vector.Batch) error { results += b.Len; return nil })(rowsOf(rows, 1))
				if ctx.Close(); !errors.Is(err, want) || results != 2*keys {
					t.Errorf("%v in %d bytes: %d results, %v", reducer, memory, results, err)
				}
			}
		}
	}
}
