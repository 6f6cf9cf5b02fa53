package window

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/testing/functest"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// randomInput returns partitions of up to longest rows, in order of a key, and a frame over them.
func randomInput(r *rand.Rand, n, longest int, offsets ...int64) *Input {
	integer := vector.BigInt.Type()
	in := &Input{Len: n, Descending: r.IntN(2) == 0, Key: vector.New(integer, n), Frame: Frame{Range: r.IntN(2) == 0}}
	direction, nullsFirst := 1-2*vector.Bit(in.Descending), r.IntN(2) == 0
	for start := 0; start < n; {
		end, key, nulls := min(start+1+r.IntN(longest), n), r.Int64N(5), functest.OneOf(r, 0, 0, 2)
		in.Partitions = append(in.Partitions, int32(start))
		for row := start; row < end; row++ {
			key += direction * functest.OneOf[int64](r, 0, 1, 1, 3)
			if in.Key.Ints[row] = key; nullsFirst && row < start+nulls || !nullsFirst && row >= end-nulls {
				in.Key.SetNull(row)
			}
			if row == start || in.Key.Value(row) != in.Key.Value(row-1) {
				in.Peers = append(in.Peers, int32(row))
			}
		}
		start = end
	}
	in.Partitions, in.Peers = append(in.Partitions, int32(n)), append(in.Peers, int32(n))
	first := BoundKind(r.IntN(int(UnboundedFollowing)))
	in.Frame.Start = FrameBound{first, functest.OneOf(r, offsets...)}
	in.Frame.End = FrameBound{max(first, Preceding, BoundKind(r.IntN(int(UnboundedFollowing)+1))), functest.OneOf(r, offsets...)}
	targets := func(bound FrameBound) *vector.Vector {
		if !in.Frame.Range || bound.Kind != Preceding && bound.Kind != Following {
			return nil
		}
		v := new(vector.Vector)
		v.Append(in.Key, nil)
		for row := range v.Ints {
			v.Ints[row] += direction * (int64(bound.Kind) - int64(CurrentRow)) * bound.Rows
		}
		return v
	}
	in.StartKey, in.EndKey = targets(in.Frame.Start), targets(in.Frame.End)
	return in
}

// varyFrame often makes the frame one of GROUPS, gives it offsets that vary, or has it exclude rows.
func varyFrame(r *rand.Rand, in *Input) {
	in.Frame.Groups, in.Frame.Varies = !in.Frame.Range && r.IntN(3) == 0, r.IntN(3) == 0
	in.Frame.Exclude = functest.OneOf(r, 0, 0, 0, ExcludeCurrentRow, ExcludeGroup, ExcludeTies)
	widest := functest.OneOf(r, 4, in.Len+1)
	for _, keys := range []**vector.Vector{&in.StartKey, &in.EndKey} {
		if in.Frame.Varies && !in.Frame.Range {
			*keys = vector.New(vector.BigInt.Type(), in.Len)
		}
		for row := 0; in.Frame.Varies && *keys != nil && row < in.Len; row++ {
			(*keys).Ints[row] += int64(r.IntN(widest))
		}
	}
}

func runOf(starts []int32, row int) (start, end int) {
	next, _ := slices.BinarySearch(starts, int32(row+1))
	return int(starts[next-1]), int(starts[next])
}

// naiveFrame tests each row of the partition against both bounds.
func naiveFrame(in *Input, row int) []int32 {
	side := func(other int, bound FrameBound, targets *vector.Vector) int64 {
		firstPeer, peersEnd := runOf(in.Peers, row)
		switch {
		case bound.Kind == UnboundedPreceding:
			return 1
		case bound.Kind == UnboundedFollowing:
			return -1
		case !in.Frame.Range:
			distance := other - row
			if in.Frame.Groups {
				distance = in.RunOf(other) - in.RunOf(row)
			}
			if in.Frame.Varies {
				bound.Rows = targets.Ints[row]
			}
			return int64(distance) - (int64(bound.Kind)-int64(CurrentRow))*bound.Rows
		case bound.Kind == CurrentRow || in.Key.IsNull(row) || in.Key.IsNull(other):
			return vector.Bit(other >= peersEnd) - vector.Bit(other < firstPeer)
		case in.Descending:
			return targets.Ints[row] - in.Key.Ints[other]
		}
		return in.Key.Ints[other] - targets.Ints[row]
	}
	var rows []int32
	for other, end := runOf(in.Partitions, row); other < end; other++ {
		peer := in.RunOf(other) == in.RunOf(row)
		excluded := []bool{false, other == row, peer, peer && other != row}[in.Frame.Exclude]
		if !excluded && side(other, in.Frame.Start, in.StartKey) >= 0 && side(other, in.Frame.End, in.EndKey) <= 0 {
			rows = append(rows, int32(other))
		}
	}
	return rows
}

func naiveAggregate(call functest.Call, in *Input, row int) (vector.Value, error) {
	var rows []int32
	for _, other := range naiveFrame(in, row) {
		equal := func(earlier int32) bool {
			return !slices.ContainsFunc(in.Args, func(arg *vector.Vector) bool {
				i, j := int(earlier), int(other)
				return arg.IsNull(i) != arg.IsNull(j) || !arg.IsNull(i) && arg.Compare(i, arg, j) != 0
			})
		}
		passes := in.Filter == nil || in.Filter.Value(int(other)) == vector.BoolValue(true)
		if passes && (!in.Distinct || !slices.ContainsFunc(rows, equal)) {
			rows = append(rows, other)
		}
	}
	return functest.OfRows(call.BoundAggregate, in.Args, rows)
}

func checkAggregate(t *testing.T, call functest.Call, window Bound, in *Input, rows []int32) {
	t.Helper()
	got, err := window.Evaluate(in)
	about := fmt.Sprintf("%v over %+v, distinct %v, filter %v", call, in.Frame, in.Distinct, in.Filter != nil)
	if err == nil && (got.Len() != in.Len || got.Type != call.Result) {
		t.Fatalf("%s: %d rows of %v", about, got.Len(), got.Type)
	}
	for _, row := range rows {
		want, wantErr := naiveAggregate(call, in, int(row))
		switch {
		case wantErr != nil && errors.Is(err, wantErr):
			return
		case err == nil && (wantErr != nil || !functest.Same(got.Value(int(row)), want)):
			t.Fatalf("%s: row %d is %v, want %v, %v", about, row, got.Value(int(row)), want, wantErr)
		}
	}
	if err != nil {
		t.Fatalf("%s: %v", about, err)
	}
}

func TestAggregateWindowsMatchEachFrameAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, call := range functest.EveryCall(t, aggregate.Sections()) {
		window := Over(call.BoundAggregate)
		for round := range testenv.Pick(10, 30) {
			in := randomInput(r, r.IntN(40), functest.OneOf(r, 3, 60), 0, 1, 2, 5, math.MaxInt64/2)
			in.Args, in.Distinct = functest.RandomArgs(r, call.Args, in.Len, round%3 == 0), len(call.Args) > 0 && r.IntN(4) == 0
			if r.IntN(3) == 0 {
				in.Filter = functest.RandomColumn(r, vector.Boolean.Type(), in.Len, false)
			}
			// Edges that step back, as adding months can make them.
			for _, targets := range []*vector.Vector{in.StartKey, in.EndKey} {
				for row := 0; targets != nil && round%2 == 0 && row < in.Len; row++ {
					targets.Ints[row] += r.Int64N(9) - 4
				}
			}
			varyFrame(r, in)
			checkAggregate(t, call, window, in, vector.Sequence(nil, 0, in.Len))
		}
	}
}

func TestAggregateWindowsAcrossBatches(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	const n = 3*batchRows + 100
	for _, name := range []string{"sum", "avg", "max", "last", "median", "mode", "mad", "entropy", "kurtosis"} {
		args := []functions.Arg{{Type: vector.BigInt.Type()}}
		bound, err := aggregate.Named(name).Bind(args)
		functest.Must(t, err)
		args[0].Type = bound.Params[0]
		window := Over(bound)
		for range testenv.Pick(1, 16) {
			in := randomInput(r, n, functest.OneOf(r, 5, 700, 10*n, 10*n), 0, 7, 300, 2500)
			in.Args = functest.RandomArgs(r, args, n, false)
			varyFrame(r, in)
			rows := []int32{0, scanSteps - 1, scanSteps, 2 * scanSteps, n - scanSteps - 1, n - scanSteps, n - 1}
			for range 12 {
				rows = append(rows, r.Int32N(n))
			}
			checkAggregate(t, functest.Call{BoundAggregate: bound, Name: name, Args: args}, window, in, rows)
		}
	}
}

// workCounter counts the rows and states that an accumulator is given.
type workCounter struct {
	functions.Combinable
	work *int
}

func (c workCounter) Update(groups []uint32, args []*vector.Vector) error {
	*c.work += len(groups)
	return c.Combinable.Update(groups, args)
}

func (c workCounter) Merge(groups []uint32, state []*vector.Vector) error {
	*c.work += len(groups)
	return c.Combinable.Merge(groups, state)
}

func TestAggregateWindowsDoLinearWork(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	const n = 20000
	bound, err := aggregate.Named("max").Bind([]functions.Arg{{Type: vector.BigInt.Type()}})
	functest.Must(t, err)
	work, create := 0, bound.New
	bound.New = func() functions.Accumulator { return workCounter{create().(functions.Combinable), &work} }
	for range testenv.Pick(6, 60) {
		in := randomInput(r, n, functest.OneOf(r, 100, 10*n), 1, 200, 5000)
		in.Args, work = []*vector.Vector{functest.Positions(n)}, 0
		_, err := Over(bound).Evaluate(in)
		functest.Must(t, err)
		if work > 8*n {
			t.Errorf("%+v takes %d steps for %d rows", in.Frame, work, n)
		}
	}
}

// scatteredInput returns one partition whose frames start and end anywhere.
func scatteredInput(r *rand.Rand, n int) *Input {
	in := &Input{Len: n, Partitions: []int32{0, int32(n)}, Peers: vector.Sequence(nil, 0, n+1), StartKey: functest.Positions(n), EndKey: functest.Positions(n)}
	in.Frame = Frame{Start: FrameBound{Kind: Preceding}, End: FrameBound{Kind: Following}, Varies: true}
	for row := range n {
		in.StartKey.Ints[row], in.EndKey.Ints[row] = r.Int64N(int64(n)), r.Int64N(int64(n))
		if r.IntN(4) == 0 {
			in.StartKey.Ints[row], in.EndKey.Ints[row] = r.Int64N(20), r.Int64N(20)
		}
	}
	return in
}

func TestDistinctOverScatteredFramesMatchesEachAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	const n = 600
	for _, call := range functest.EveryCall(t, aggregate.Sections()) {
		if _, combines := call.New().(functions.Combinable); len(call.Args) == 0 || !combines || call.Name == "approx_count_distinct" || r.IntN(testenv.Pick(6, 2)) > 0 && call.Name != "count" {
			continue
		}
		in := scatteredInput(r, n)
		if in.Args, in.Distinct = functest.RandomArgs(r, call.Args, n, false), true; !in.Frame.list(in.frames(nil)).scattered() {
			t.Fatal("the frames lie too close together")
		}
		checkAggregate(t, call, Over(call.BoundAggregate), in, []int32{0, n - 1, r.Int32N(n), r.Int32N(n), r.Int32N(n), r.Int32N(n)})
	}
}

func TestDistinctOverScatteredFramesTakesLogarithmicWork(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	const n, logarithm = 1 << 13, 13
	bound, err := aggregate.Named("sum").Bind([]functions.Arg{{Type: vector.BigInt.Type()}})
	functest.Must(t, err)
	work, create := 0, bound.New
	bound.New = func() functions.Accumulator { return workCounter{create().(functions.Combinable), &work} }
	in := scatteredInput(r, n)
	in.Args, in.Distinct = []*vector.Vector{functest.Positions(n)}, true
	_, err = Over(bound).Evaluate(in)
	if functest.Must(t, err); work > 4*n*logarithm {
		t.Errorf("%d rows take %d steps", n, work)
	}
}

func TestAnyFrameTakesLogarithmicWork(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	const n, logarithm = 1 << 13, 13
	bound, err := aggregate.Named("max").Bind([]functions.Arg{{Type: vector.BigInt.Type()}})
	functest.Must(t, err)
	work, create := 0, bound.New
	bound.New = func() functions.Accumulator { return workCounter{create().(functions.Combinable), &work} }
	for range testenv.Pick(8, 40) {
		in := randomInput(r, n, 10*n, 1, 200, 5000)
		varyFrame(r, in)
		in.Args, in.Distinct, work = []*vector.Vector{functest.Positions(n)}, !in.Frame.Varies && r.IntN(2) == 0, 0
		_, err := Over(bound).Evaluate(in)
		functest.Must(t, err)
		if work > 4*n*logarithm {
			t.Errorf("%+v takes %d steps for %d rows", in.Frame, work, n)
		}
	}
}

// reorderedCall returns a random call of a window function that has its own order, ignores NULLs, or both.
func reorderedCall(t *testing.T, r *rand.Rand, in *Input) (name string, _ Bound) {
	integer := functions.Arg{Type: vector.BigInt.Type()}
	name = functest.OneOf(r, "row_number", "rank", "cume_dist", "nth_value", "last_value", "lead")
	args := slices.Repeat([]functions.Arg{integer}, map[string]int{"nth_value": 2, "last_value": 1, "lead": 3}[name])
	bound, err := Named(name).Bind(args)
	functest.Must(t, err)
	keyed := len(args) == 0 || r.IntN(3) > 0
	if in.Args = functest.RandomArgs(r, args, in.Len, false); keyed {
		in.Args = append(in.Args, functest.RandomColumn(r, integer.Type, in.Len, false))
		in.Args[len(args)].Nulls = nil
	}
	if len(args) > 0 && r.IntN(2) == 0 {
		in.Filter = functest.RandomColumn(r, vector.Boolean.Type(), in.Len, false)
	}
	return name, Reordered(bound, keyed)
}

func TestReorderedWindowsMatchEachFrameSorted(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range testenv.Pick(100, 600) {
		in := randomInput(r, 1+r.IntN(150), functest.OneOf(r, 5, 200), 0, 1, 5, 70)
		varyFrame(r, in)
		name, window := reorderedCall(t, r, in)
		got, err := window.Evaluate(in)
		functest.Must(t, err)
		key := func(int32) int64 { return 0 }
		if len(in.Args) > len(window.Params) {
			key = func(row int32) int64 { return in.Args[len(window.Params)].Ints[row] }
		}
		for row := range int32(in.Len) {
			rows := slices.DeleteFunc(naiveFrame(in, int(row)), func(other int32) bool { return !passes(in.Filter, int(other)) })
			if name != "nth_value" && name != "last_value" && !slices.Contains(rows, row) {
				rows = append(rows, row)
			}
			slices.SortFunc(rows, func(i, j int32) int { return cmp.Or(cmp.Compare(key(i), key(j)), cmp.Compare(i, j)) })
			if want := naiveReordered(name, in.Args, rows, row, key); !functest.Same(got.Value(int(row)), want) {
				t.Fatalf("%s over %+v: row %d is %v, want %v", name, in.Frame, row, got.Value(int(row)), want)
			}
		}
	}
}

func naiveReordered(name string, args []*vector.Vector, sorted []int32, row int32, key func(int32) int64) vector.Value {
	null, own := vector.NullValue(vector.BigInt.Type()), int64(slices.Index(sorted, row))
	at := func(n int64, otherwise vector.Value) vector.Value {
		if n < 0 || n >= int64(len(sorted)) {
			return otherwise
		}
		return args[0].Value(int(sorted[n]))
	}
	below := func(limit int64) int {
		return sort.Search(len(sorted), func(i int) bool { return key(sorted[i]) >= limit })
	}
	switch {
	case name == "row_number":
		return vector.IntValue(own + 1)
	case name == "rank":
		return vector.IntValue(int64(below(key(row)) + 1))
	case name == "cume_dist":
		return vector.Value{Type: vector.Double.Type(), Float: float64(below(key(row)+1)) / float64(len(sorted))}
	case name == "last_value":
		return at(int64(len(sorted)-1), null)
	case args[1].IsNull(int(row)):
		return null
	case name == "nth_value":
		return at(args[1].Ints[row]-1, null)
	}
	return at(own+args[1].Ints[row], args[2].Value(int(row)))
}

func TestWindowOffsetsDoNotOverflow(t *testing.T) {
	values, huge := functest.ColumnOf(t, vector.BigInt.Type(), "1 2"), functest.ColumnOf(t, vector.BigInt.Type(), "-9223372036854775808 9223372036854775807")
	in := &Input{Len: 2, Partitions: []int32{0, 2}, Peers: []int32{0, 1, 2}, Args: []*vector.Vector{values, huge}}
	in.Frame = Frame{Start: FrameBound{Preceding, math.MaxInt64}, End: FrameBound{Following, math.MaxInt64}}
	if frames := in.frames(nil); !slices.Equal(frames, []rowRange{{0, 2}, {0, 2}}) {
		t.Errorf("the frames are %v", frames)
	}
	for _, name := range []string{"lag", "lead", "nth_value"} {
		bound, err := Named(name).Bind([]functions.Arg{{Type: values.Type}, {Type: huge.Type}})
		functest.Must(t, err)
		if got, err := bound.Evaluate(in); err != nil || !got.IsNull(0) || !got.IsNull(1) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func TestNtileRefusesNoBuckets(t *testing.T) {
	buckets := functest.ColumnOf(t, vector.BigInt.Type(), "1 0")
	bound, err := Named("ntile").Bind([]functions.Arg{{Type: buckets.Type}})
	functest.Must(t, err)
	_, err = bound.Evaluate(&Input{Len: 2, Partitions: []int32{0, 2}, Peers: []int32{0, 2}, Args: []*vector.Vector{buckets}})
	if rowErr, ok := errors.AsType[*vector.RowError](err); !ok || rowErr.Row != 1 {
		t.Errorf("the error is %v, want one about row 1", err)
	}
}
