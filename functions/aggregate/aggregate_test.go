package aggregate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/internal/testing/functest"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// scattered feeds shuffled rows in uneven batches to several accumulators,
// merges those in a random order, and returns the one that is left.
func scattered(t *testing.T, r *rand.Rand, a functions.BoundAggregate, size int, groups []uint32, args []*vector.Vector) functions.Accumulator {
	t.Helper()
	if a.Ordered {
		order := functest.Positions(len(groups))
		if r.IntN(2) == 0 {
			order.Reset(vector.Varchar.Type(), len(groups))
			for i := range groups {
				order.SetText(i, fmt.Appendf(nil, "%07d%s", i, "xxx"[i%4:]))
			}
		}
		args = append(slices.Clip(args), order)
	}
	parts := []functions.Accumulator{a.New()}
	if _, ok := parts[0].(functions.Combinable); ok {
		parts = append(parts, a.New(), a.New(), a.New())
	}
	for _, part := range parts {
		part.Grow(size)
		functest.Must(t, part.Update(groups, args))
		part.Clear()
	}
	rows := vector.Sequence(nil, 0, len(groups))
	r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for len(rows) > 0 {
		some := rows[:r.IntN(min(len(rows), 20)+1)]
		rows = rows[len(some):]
		part, owners := functest.OneOf(r, parts...), []uint32{}
		for _, row := range some {
			owners = append(owners, groups[row])
			part.Grow(int(groups[row]) + 1)
		}
		// Setting row by row leaves a DECIMAL narrow where it can be.
		batch := reuseVectors(nil, len(args))
		for c, arg := range args {
			batch[c].GatherOrNull(arg, some)
			batch[c].Borrow(slices.Clone(arg.Data))
		}
		functest.Must(t, part.Update(owners, batch))
		for _, column := range batch {
			clear(column.Data)
		}
		if r.IntN(4) == 0 && len(owners) > 0 {
			_, _ = part.Finish(0, 1) // a result so far may fail, but must not disturb the state
		}
	}
	for _, part := range parts {
		part.Grow(size)
	}
	for ; len(parts) > 1; parts = parts[1:] {
		mergeAll(t, functest.OneOf(r, parts[1:]...).(functions.Combinable), parts[0].(functions.Combinable), a.New().(functions.Combinable), size)
	}
	return parts[0]
}

func mergeAll(t *testing.T, into, from, unused functions.Combinable, size int) {
	t.Helper()
	shape := unused.Export(0, 0)
	for start := 0; start < size; start += 2 {
		end := min(start+2, size)
		state := from.Export(start, end)
		if len(state) != from.Width() || !slices.EqualFunc(state, shape, func(x, y *vector.Vector) bool { return x.Type == y.Type }) {
			t.Fatalf("%T changes the columns of its state", from)
		}
		functest.Must(t, into.Merge([]uint32{uint32(start), uint32(start + 1)}[:end-start], state))
	}
}

func TestAggregatesIgnoreHowRowsArrive(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, call := range functest.EveryCall(t, Sections()) {
		for round := range testenv.Pick(12, 24) {
			size, n := 1+r.IntN(5), r.IntN(functest.OneOf(r, 8, 100))
			args, groups, members := functest.RandomArgs(r, call.Args, n, round%2 == 0), make([]uint32, n), make([][]int32, size)
			for i := range groups {
				groups[i] = r.Uint32N(uint32(size))
				members[groups[i]] = append(members[groups[i]], int32(i))
			}
			accumulator := scattered(t, r, call.BoundAggregate, size, groups, args)
			for g, rows := range members {
				want, wantErr := functest.OfRows(call.BoundAggregate, args, rows)
				from := g * int(vector.Bit(round%2 == 0)) // an earlier group can fail only with extreme values
				got, err := accumulator.Finish(from, g+1)
				if !errors.Is(err, wantErr) {
					t.Fatalf("%v: error %v, want %v", call, err, wantErr)
				}
				if err == nil && (got.Type != call.Result || !functest.Same(got.Value(g-from), want)) {
					t.Fatalf("%v: %v %v, want %v %v", call, got.Type, got.Value(g-from), call.Result, want)
				}
			}
		}
	}
}

func TestOrderedAggregatesSettleTiesInTheirOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const n = 30
	for _, call := range functest.EveryCall(t, Sections()) {
		if !call.Ordered {
			continue
		}
		call.Ordered = false // the order is given here, the same for every row
		for range 10 {
			args := append(functest.RandomArgs(r, call.Args, n, true), vector.IntValue(7).Repeat(n))
			want, err := functest.OfRows(call.BoundAggregate, args, vector.Sequence(nil, 0, n))
			functest.Must(t, err)
			got, err := scattered(t, r, call.BoundAggregate, 1, make([]uint32, n), args).Finish(0, 1)
			functest.Must(t, err)
			if got.Value(0).String() != want.String() {
				t.Fatalf("%v: %v, but %v in another order", call, want, got.Value(0))
			}
		}
	}
}

func TestAggregateResults(t *testing.T) {
	integer, whole, money, double := vector.BigInt.Type(), vector.DecimalType(0), vector.DecimalType(2), vector.Double.Type()
	nines := strings.Repeat("9", 38)
	for _, c := range []struct {
		name   string
		of     vector.Type
		values string
		want   string
	}{
		{"sum", integer, "9223372036854775807 9223372036854775807 2", "18446744073709551616"},
		{"sum", integer, "-9223372036854775808 -1 NULL", "-9223372036854775809"},
		{"sum", integer, "NULL", "NULL"},
		{"sum", whole, strings.Repeat(nines+" ", 40) + strings.Repeat("-"+nines+" ", 39), nines},
		{"sum", whole, nines + " 1", errSumTooLong.Error()},
		{"sum", whole, "-" + nines + " -1", errSumTooLong.Error()},
		{"sum", whole, strings.Repeat("85070591730234615865843651857942052864 ", 4), errSumTooLong.Error()}, // 2^128
		{"sum", double, "1e16 1 -1e16 1", "2.0"},
		{"sum", double, "1.5e308 1.5e308 -1.5e308", "1.5e+308"},
		{"sum", double, "1.5e308 1.5e308", "inf"},
		{"sum", double, "inf 1", "inf"},
		{"sum", double, "inf -inf", "nan"},
		{"sum", vector.Interval.Type(), "1month 2days 3h 1month", "INTERVAL '2 months 2 days 03:00:00'"},
		{"sum", vector.Interval.Type(), "2000000000days 2000000000days", errIntervalSumTooLong.Error()},
		{"avg", money, "0.10 0.20 0.30", "0.2"},
		{"avg", whole, strings.Repeat("-9e37 ", 30), "-9e+37"},
		{"avg", double, "1.5e308 1.5e308", "1.5e+308"},
		{"avg", vector.Interval.Type(), "1day 1month", "INTERVAL '15 days 12:00:00'"},
		{"avg", vector.Interval.Type(), "0s 0s 11s", "INTERVAL '00:00:03.666667'"},
		{"product", double, "0.5e308 1024 0.0009765625", "5e+307"},
		{"min", double, "0 -0 nan", "-0.0"},
		{"max", double, "inf nan", "nan"},
		{"min", integer, "9223372036854775807", "9223372036854775807"},
		{"max", integer, "-9223372036854775808", "-9223372036854775808"},
		{"max", whole, "5 -" + nines + " 7", "7"},
		{"median", money, "1.25 2.50", "1.875"},
		{"median", integer, "9223372036854775807 9223372036854775806", "9223372036854775806.5"},
		{"median", double, "-1.5e308 1.5e308", "0.0"},
		{"median", whole, nines, errQuantileTooLong.Error()},
		{"var_samp", double, "1000000000000001 1000000000000002 1000000000000003", "1.0"},
		{"var_pop", double, "0.1 0.1 0.1", "0.0"},
		{"var_pop", double, "inf 1", errVarianceRange.Error()},
		{"mode", integer, "3 1 1 3 2", "3"},
		{"mode", double, "1 -0 0", "-0.0"},
		{"approx_count_distinct", vector.Interval.Type(), "1month 30days NULL", "1"},
	} {
		r := rand.New(rand.NewPCG(3, 4))
		bound, err := Named(c.name).Bind([]functions.Arg{{Type: c.of}})
		functest.Must(t, err)
		column := functest.ColumnOf(t, c.of, c.values)
		for range 20 {
			result, err := scattered(t, r, bound, 1, make([]uint32, column.Len()), []*vector.Vector{column}).Finish(0, 1)
			got := fmt.Sprint(err)
			if err == nil {
				got = result.Value(0).String()
			}
			if got != c.want {
				t.Errorf("%s of %.60s = %s, want %s", c.name, c.values, got, c.want)
				break
			}
		}
	}
}

func TestAggregatesRefuseWrongArguments(t *testing.T) {
	text, number := functions.Arg{Type: vector.Varchar.Type()}, functions.Arg{Type: vector.BigInt.Type()}
	for _, c := range []struct {
		name string
		args []functions.Arg
		want string
	}{
		{"sum", []functions.Arg{text}, "wrong arguments"},
		{"avg", nil, "wrong arguments"},
		{"count", []functions.Arg{text, text}, "wrong arguments"},
		{"bool_or", []functions.Arg{number}, "wrong arguments"},
		{"corr", []functions.Arg{number, text}, "wrong arguments"},
		{"quantile_cont", []functions.Arg{text, functest.Number("0.5")}, "wrong arguments"},
		{"quantile_cont", []functions.Arg{number, number}, "must be a constant"},
		{"quantile_disc", []functions.Arg{number, functest.Number("1.01")}, "from 0 to 1"},
		{"quantile_disc", []functions.Arg{number, functest.Constant(vector.Value{Type: vector.Double.Type(), Float: math.NaN()})}, "from 0 to 1"},
		{"string_agg", []functions.Arg{text, text}, "must be a constant"},
	} {
		if _, err := Named(c.name).Bind(c.args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: error %v, want one with %q", c.name, err, c.want)
		}
	}
}

func TestAggregatesBindAgainAfterCasts(t *testing.T) {
	for _, section := range Sections() {
		for _, f := range section.Aggregates {
			for _, kind := range functest.Types {
				x := functions.Arg{Type: kind}
				for _, args := range [][]functions.Arg{{x}, {x, x}, {x, functest.Number("0.5")}} {
					first, err := f.Bind(args)
					if err != nil {
						continue
					}
					for i := range args {
						args[i], err = functions.CastArg(args[i], first.Params[i])
						functest.Must(t, err)
					}
					if again, err := f.Bind(args); err != nil || again.Result != first.Result || !slices.Equal(again.Params, first.Params) {
						t.Errorf("%s of %v binds to %v, and then to %v, %v", f.Name, kind, first.Result, again.Result, err)
					}
				}
			}
		}
	}
}

// Prices in a small group are the hard case: their distances round, and their covariance is often near zero.
func TestStatisticsAgreeToTheLastBit(t *testing.T) {
	r, double := rand.New(rand.NewPCG(3, 4)), vector.Double.Type()
	for _, call := range functest.EveryCall(t, Sections()) {
		if call.Result != double || len(call.Args) == 0 || slices.ContainsFunc(call.Args, func(a functions.Arg) bool { return a.Type != double || a.Constant != nil }) {
			continue
		}
		for range testenv.Pick(40, 400) {
			n, args := 2+r.IntN(9), []*vector.Vector{}
			for range call.Args {
				arg, most := vector.New(double, n), functest.OneOf(r, 4, 500)
				for i := range n {
					arg.Floats[i] = float64(r.IntN(most)-1) / 10
				}
				args = append(args, arg)
			}
			want, err := functest.OfRows(call.BoundAggregate, args, vector.Sequence(nil, 0, n))
			functest.Must(t, err)
			got, err := scattered(t, r, call.BoundAggregate, 1, make([]uint32, n), args).Finish(0, 1)
			functest.Must(t, err)
			if fmt.Sprint(got.Value(0)) != fmt.Sprint(want) {
				t.Errorf("%v of %v and %v = %v, and in another order %v", call, args[0].Floats, args[len(args)-1].Floats, want, got.Value(0))
				break
			}
		}
	}
}

func exactCovariance(xs, ys []float64) float64 {
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(1000) }
	xSum, ySum, products, n := number(0), number(0), number(0), number(float64(len(xs)))
	for i := range xs {
		x, y := number(xs[i]), number(ys[i])
		xSum.Add(xSum, x)
		ySum.Add(ySum, y)
		products.Add(products, x.Mul(x, y))
	}
	products.Sub(products, xSum.Quo(xSum.Mul(xSum, ySum), n))
	result, _ := products.Quo(products, n).Float64()
	return result
}

func TestVarianceIsStable(t *testing.T) {
	r, double := rand.New(rand.NewPCG(5, 6)), vector.Double.Type()
	for _, offset := range []float64{0, 1e9, -1e13} {
		for _, outlier := range []float64{0, 1e7} {
			xs, ys := vector.New(double, 5000), vector.New(double, 5000)
			for i := range xs.Floats {
				noise := r.NormFloat64()
				xs.Floats[i], ys.Floats[i] = offset+noise, 3*offset+noise+r.Float64()
			}
			xs.Floats[0] += outlier
			for name, args := range map[string][]*vector.Vector{"var_pop": {xs}, "covar_pop": {xs, ys}} {
				bound, err := Named(name).Bind([]functions.Arg{{Type: double}, {Type: double}}[:len(args)])
				functest.Must(t, err)
				want := vector.Value{Type: double, Float: exactCovariance(xs.Floats, args[len(args)-1].Floats)}
				inOrder, err := functest.OfRows(bound, args, vector.Sequence(nil, 0, xs.Len()))
				functest.Must(t, err)
				scattered, err := scattered(t, rand.New(rand.NewPCG(7, 8)), bound, 1, make([]uint32, xs.Len()), args).Finish(0, 1)
				functest.Must(t, err)
				if !functest.Same(inOrder, want) || !functest.Same(scattered.Value(0), want) {
					t.Errorf("%s around %g with outlier %g = %v and %v, want %v", name, offset, outlier, inOrder, scattered.Value(0), want)
				}
			}
		}
	}
}

func TestApproxCountDistinctIsClose(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	bound, err := Named("approx_count_distinct").Bind([]functions.Arg{{Type: vector.BigInt.Type()}})
	functest.Must(t, err)
	for _, n := range []int{0, 1, 256, 257, 700, 3000, 12000, testenv.Pick(20000, 100000)} {
		values := functest.Positions(n)
		values.Append(functest.Positions(n), nil)
		args := []*vector.Vector{values}
		want, err := functest.OfRows(bound, args, vector.Sequence(nil, 0, 2*n))
		functest.Must(t, err)
		if off := math.Abs(float64(want.Int - int64(n))); off > 0.05*float64(n) || n <= 256 && off != 0 {
			t.Errorf("%d values are counted as %d", n, want.Int)
		}
		got, err := scattered(t, r, bound, 1, make([]uint32, 2*n), args).Finish(0, 1)
		functest.Must(t, err)
		if got.Ints[0] != want.Int {
			t.Errorf("%d values are counted as %d, but as %d when merged", n, want.Int, got.Ints[0])
		}
	}
}

func TestSelectNthKey(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for range 500 {
		keys, spread := make([]int64, 1+r.IntN(400)), functest.OneOf[uint64](r, 1, 3, 100, math.MaxUint64)
		for i := range keys {
			keys[i] = math.MaxInt64 - int64(r.Uint64N(spread))
		}
		sorted, n := slices.Sorted(slices.Values(keys)), r.IntN(len(keys))
		selectNthKey(keys, n)
		slices.Sort(keys[:n])
		slices.Sort(keys[n+1:])
		if !slices.Equal(keys, sorted) {
			t.Fatalf("key %d of %d is out of place", n, len(keys))
		}
	}
}

func TestMaxOfGrowingTextStaysSmall(t *testing.T) {
	picker := newRowPicker([]vector.Type{vector.Varchar.Type()}, true)
	picker.Grow(2)
	const longest = 3000
	for length := 1; length <= longest; length++ {
		functest.Must(t, picker.Update([]uint32{1}, []*vector.Vector{vector.TextValue(strings.Repeat("a", length)).Repeat(1)}))
	}
	result, err := picker.Finish(0, 2)
	functest.Must(t, err)
	if !result.IsNull(0) || string(result.Text(1)) != strings.Repeat("a", longest) || len(result.Data) > 10*longest {
		t.Errorf("a text of %d bytes is held in %d", len(result.Text(1)), len(result.Data))
	}
}

func TestAggregatesOfLongListsStopWhenCancelled(t *testing.T) {
	const n = 1 << 17
	list := vector.New(vector.ListType(vector.BigInt.Type()), 1)
	list.Spans[0] = spanOf(0, n)
	list.BorrowChildren(functest.Positions(n))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"mode", "histogram", "median", "sum"} {
		bound, err := bindOverLists(Named(name), []functions.Arg{{Type: list.Type}})
		functest.Must(t, err)
		out := vector.New(bound.Result, 1)
		out.SetMeter(interrupt.NewMeter(ctx))
		if err := interrupt.Catch(func() { _ = bound.Kernel([]*vector.Vector{list}, out) }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s ends with %v", name, err)
		}
	}
}
