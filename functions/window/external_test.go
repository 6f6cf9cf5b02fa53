package window

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/testing/functest"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// externalDisk makes spill files in memory, and counts their use.
type externalDisk struct {
	open, reads int
	untilFault  int // reads and writes, or 0 for no fault
}

var errLongDisk = errors.New("the disk failed")

func (d *externalDisk) fault() error {
	if d.untilFault--; d.untilFault == 0 {
		return errLongDisk
	}
	return nil
}

type externalFile struct {
	*externalDisk
	data []byte
}

func (f *externalFile) WriteAt(p []byte, _ int64) (int, error) {
	f.data = append(f.data, p...)
	return len(p), f.fault()
}

func (f *externalFile) ReadAt(p []byte, offset int64) (int, error) {
	f.reads++
	if err := f.fault(); err != nil {
		return 0, err
	}
	return io.ReadFull(bytes.NewReader(f.data[offset:]), p)
}

func (f *externalFile) Close() error { f.open--; return nil }

// sorter returns a sorter whose every block goes to the disk.
func (d *externalDisk) sorter(memory, batchSize int) *spill.Sorter {
	store := spill.NewStore(spill.NewBudget(0), func() (spill.File, error) { d.open++; return &externalFile{externalDisk: d}, nil })
	return &spill.Sorter{
		Workspace: spill.Workspace{Store: store, Memory: memory, BatchSize: batchSize, Spilled: new(atomic.Int64)}, Context: context.Background(),
	}
}

// externalPartitionInput returns one random partition, often with long runs of peers.
func externalPartitionInput(r *rand.Rand, n int, offsets ...int64) *Input {
	in := randomInput(r, n, math.MaxInt32, offsets...)
	coarse := functest.OneOf[int64](r, 1, 1, 4, int64(n)/2+1)
	in.Peers = in.Peers[:0]
	for row := range n {
		change := in.Key.Ints[row]/coarse - in.Key.Ints[row]
		for _, keys := range []*vector.Vector{in.Key, in.StartKey, in.EndKey} {
			if keys != nil {
				keys.Ints[row] += change
			}
		}
		if row == 0 || in.Key.Value(row) != in.Key.Value(row-1) {
			in.Peers = append(in.Peers, int32(row))
		}
	}
	in.Peers = append(in.Peers, int32(n))
	return in
}

// externalEvaluate feeds one partition to an ExternalPartition in pieces.
func externalEvaluate(window Bound, in *Input, sorter *spill.Sorter, pieceLen int) (*vector.Vector, error) {
	p := NewExternalPartition(sorter, []Bound{window})
	defer p.Free()
	newPeers := make([]bool, in.Len+1)
	for _, row := range in.Peers {
		newPeers[row] = true
	}
	for from := 0; from < in.Len; from += pieceLen {
		to, piece := min(from+pieceLen, in.Len), *in
		piece.Args = (&vector.Batch{Columns: in.Args}).Slice(from, to).Columns
		for _, column := range []**vector.Vector{&piece.Filter, &piece.Key, &piece.StartKey, &piece.EndKey} {
			if *column != nil {
				*column = (*column).Slice(from, to)
			}
		}
		if err := p.Add(&vector.Batch{Len: to - from}, newPeers[from:to], []Input{piece}); err != nil {
			return nil, err
		}
	}
	all := new(vector.Vector)
	return all, p.Evaluate(func(b *vector.Batch) error { all.Append(b.Columns[0], nil); return nil })
}

// evaluateWithin evaluates an input that is in memory, within the memory of a sorter.
func evaluateWithin(window Bound, in *Input, sorter *spill.Sorter, take func(*vector.Vector)) error {
	return Evaluate(sorter, &vector.Batch{Len: in.Len}, []Bound{window}, []Input{*in}, func(b *vector.Batch, _ bool) error { take(b.Columns[0]); return nil })
}

// externalCheckWindow compares the results in memory with those on disk, and with those that count as too large to hold.
func externalCheckWindow(t *testing.T, r *rand.Rand, name string, window Bound, in *Input) {
	t.Helper()
	varyFrame(r, in)
	disk, inParts := new(externalDisk), new(vector.Vector)
	onDisk, diskErr := externalEvaluate(window, in, disk.sorter(functest.OneOf(r, 0, 0, 1500), functest.OneOf(r, 1, 2, 3, 8)), 1+r.IntN(9))
	partsErr := evaluateWithin(window, in, disk.sorter(0, 1), func(v *vector.Vector) { inParts.Append(v, nil) })
	want, wantErr := window.Evaluate(in)
	about := fmt.Sprintf("%s over %+v, distinct %v, filter %v", name, in.Frame, in.Distinct, in.Filter != nil)
	if disk.open != 0 {
		t.Fatalf("%s leaves %d files open", about, disk.open)
	}
	if fmt.Sprint(diskErr) != fmt.Sprint(wantErr) || fmt.Sprint(partsErr) != fmt.Sprint(wantErr) {
		t.Fatalf("%s: %v and %v, want %v", about, diskErr, partsErr, wantErr)
	}
	for row := 0; row < in.Len && wantErr == nil; row++ {
		if !functest.Same(onDisk.Value(row), want.Value(row)) || !functest.Same(inParts.Value(row), want.Value(row)) {
			t.Fatalf("%s: row %d of %d is %v and %v, want %v", about, row, in.Len, onDisk.Value(row), inParts.Value(row), want.Value(row))
		}
	}
}

func TestExternalAggregateWindowsMatchMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, call := range functest.EveryCall(t, aggregate.Sections()) {
		for range testenv.Pick(1, 16) {
			round := r.IntN(12)
			in := externalPartitionInput(r, 1+r.IntN(60), 0, 1, 2, 5, 20, math.MaxInt64/2)
			in.Args, in.Distinct = functest.RandomArgs(r, call.Args, in.Len, round%3 == 0), r.IntN(3) == 0
			if r.IntN(3) == 0 {
				in.Filter = functest.RandomColumn(r, vector.Boolean.Type(), in.Len, false)
			}
			for _, targets := range []*vector.Vector{in.StartKey, in.EndKey} { // edges that step back
				for row := 0; targets != nil && round%4 == 0 && row < in.Len; row++ {
					targets.Ints[row] += r.Int64N(9) - 4
				}
			}
			bound := call.BoundAggregate
			if bound.Ordered && !in.Distinct && r.IntN(2) == 0 {
				keys := vector.New(vector.Varchar.Type(), in.Len)
				for row := range in.Len {
					keys.SetText(row, []byte{'a' + byte(r.IntN(5))})
				}
				bound, in.Args = aggregate.OrderedByLast(bound), append(in.Args, keys)
			}
			externalCheckWindow(t, r, call.String(), Over(bound), in)
		}
	}
}

func TestExternalWindowsOfAnAggregateThatCannotMerge(t *testing.T) {
	r := rand.New(rand.NewPCG(19, 20))
	sum, err := aggregate.Named("sum").Bind([]functions.Arg{{Type: vector.BigInt.Type()}})
	functest.Must(t, err)
	plain := sum
	plain.New = func() functions.Accumulator { return struct{ functions.Accumulator }{sum.New()} }
	for range testenv.Pick(20, 100) {
		in := externalPartitionInput(r, 1+r.IntN(60), 0, 1, 5, 20)
		in.Args, in.Distinct = []*vector.Vector{functest.Positions(in.Len)}, r.IntN(3) == 0
		externalCheckWindow(t, r, "sum", Over(plain), in)
	}
}

func TestExternalWindowFunctionsMatchMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for _, f := range slices.Concat(rankWindows, valueWindows, fillWindows) {
		tested := 0
		for round := 0; round < 300 && tested < testenv.Pick(6, 300); round++ {
			x, count := functions.Arg{Type: functest.OneOf(r, functest.Types...)}, functions.Arg{Type: vector.BigInt.Type()}
			args := functest.OneOf(r, nil, []functions.Arg{count}, []functions.Arg{x}, []functions.Arg{x, count}, []functions.Arg{x, count, x})
			window, err := f.Bind(args)
			if err != nil || !slices.EqualFunc(window.Params, args, func(p vector.Type, a functions.Arg) bool { return p == a.Type }) {
				continue
			}
			in := externalPartitionInput(r, 1+r.IntN(60), 0, 1, 2, 5, 20, math.MaxInt64/2)
			in.Args, tested = functest.RandomArgs(r, args, in.Len, true), tested+1
			for row := 0; f.Name == "ntile" && row < in.Len; row++ {
				in.Args[0].Ints[row] = r.Int64N(70)
			}
			externalCheckWindow(t, r, f.Name, window, in)
		}
		if tested == 0 {
			t.Errorf("no form of %s is tested", f.Name)
		}
	}
}

func TestExternalReorderedWindowsMatchMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(21, 22))
	for range testenv.Pick(20, 300) {
		in := externalPartitionInput(r, 1+r.IntN(60), 0, 1, 5, 20)
		name, window := reorderedCall(t, r, in)
		externalCheckWindow(t, r, name, window, in)
	}
}

func TestExternalAggregateMatchesMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for _, call := range functest.EveryCall(t, aggregate.Sections()) {
		accumulator := call.New()
		for round := 0; round < testenv.Pick(6, 30) && aggregate.KeepsRows(accumulator); round++ {
			n := r.IntN(functest.OneOf(r, 4, 200))
			all := &vector.Batch{Columns: functest.RandomArgs(r, call.Args, n, round%2 == 0), Len: n}
			want, wantErr := functest.OfRows(call.BoundAggregate, all.Columns, vector.Sequence(nil, 0, n))
			if call.Ordered {
				all.Columns = append(all.Columns, functest.Positions(n))
			}
			var shuffled []int32
			for _, row := range r.Perm(n) {
				shuffled = append(shuffled, int32(row))
			}
			sorter := new(externalDisk).sorter(functest.OneOf(r, 0, 1000), 1+r.IntN(9))
			got, err := aggregate.External(accumulator, sorter, func(emit func(*vector.Batch) error) (err error) {
				for rows := range slices.Chunk(shuffled, sorter.BatchSize) {
					var b vector.Batch
					if b.Gather(all, rows); err == nil {
						err = emit(&b)
					}
				}
				return err
			})
			if !errors.Is(err, wantErr) || err == nil && got.Value(0).String() != want.String() {
				t.Fatalf("%v of %d rows: %v, %v, want %v, %v", call, n, got, err, want, wantErr)
			}
		}
	}
}

func externalIntegerWindow(t *testing.T, name string) Bound {
	t.Helper()
	bound, err := aggregate.Named(name).Bind([]functions.Arg{{Type: vector.BigInt.Type()}})
	functest.Must(t, err)
	return Over(bound)
}

func TestExternalWindowsReadEachPageAFewTimes(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	const n, pageLen = 8000, 16
	for range testenv.Pick(4, 60) {
		name, offsets := "sum", []int64{1, 200, 3000}
		if r.IntN(3) == 0 {
			name, offsets = "median", []int64{1, 100}
		}
		in, disk := externalPartitionInput(r, n, offsets...), new(externalDisk)
		in.Args = []*vector.Vector{functest.Positions(n)}
		_, err := externalEvaluate(externalIntegerWindow(t, name), in, disk.sorter(1<<16, pageLen), n)
		functest.Must(t, err)
		if disk.reads > 40*n/pageLen {
			t.Errorf("%s over %+v reads %d pages of %d", name, in.Frame, disk.reads, n/pageLen)
		}
	}
}

func TestExternalWindowsReportEveryDiskFault(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 16))
	windows := map[string]Bound{"sum": externalIntegerWindow(t, "sum"), "median": externalIntegerWindow(t, "median"), "mode": externalIntegerWindow(t, "mode")}
	for name, args := range map[string][]functions.Arg{"rank": nil, "lag": {{Type: vector.BigInt.Type()}}, "last_value": {{Type: vector.BigInt.Type()}}} {
		window, err := Named(name).Bind(args)
		functest.Must(t, err)
		windows[name] = window
	}
	for _, name := range slices.Sorted(maps.Keys(windows)) {
		for range testenv.Pick(1, 10) {
			in := externalPartitionInput(r, testenv.Pick(8, 14), 1, 5)
			in.Args, in.Distinct = []*vector.Vector{functest.Positions(in.Len)}, r.IntN(2) == 0
			for step := 1; ; step++ {
				disk := &externalDisk{untilFault: step}
				_, err := externalEvaluate(windows[name], in, disk.sorter(0, 3), 4)
				if disk.untilFault > 0 {
					break
				}
				if !errors.Is(err, errLongDisk) {
					t.Fatalf("%s over %+v, with a fault at step %d: %v", name, in.Frame, step, err)
				}
			}
		}
	}
}

func TestManyLongFramesTakeFewPasses(t *testing.T) {
	r := rand.New(rand.NewPCG(17, 18))
	const pageLen, memory = 16, 4000
	integer := functions.Arg{Type: vector.BigInt.Type()}
	rank, err := Named("rank").Bind(nil)
	functest.Must(t, err)
	top, err := aggregate.Named("approx_top_k").Bind([]functions.Arg{integer, functest.Number("3")})
	functest.Must(t, err)
	windows := map[string]Bound{"rank": Reordered(rank, true), "approx_top_k": Over(top)}
	for _, name := range []string{"median", "mode", "entropy", "mad", "distinct count", "distinct sum", "distinct median"} {
		windows[name] = externalIntegerWindow(t, strings.TrimPrefix(name, "distinct "))
	}
	for _, name := range slices.Sorted(maps.Keys(windows)) {
		for kind := range testenv.Pick(1, 3) {
			var reads [2]int
			for i, n := range testenv.Pick([]int{150, 600}, []int{300, 1200}) {
				in := &Input{Len: n, Partitions: []int32{0, int32(n)}, Peers: vector.Sequence(nil, 0, n+1), Distinct: strings.HasPrefix(name, "distinct")}
				in.Args, in.Frame = []*vector.Vector{functest.Positions(n)}, []Frame{
					{Start: FrameBound{Kind: Preceding, Rows: int64(n / 4)}, End: FrameBound{Kind: Following, Rows: int64(n / 8)}, Exclude: ExcludeCurrentRow},
					{End: FrameBound{Kind: CurrentRow}},
					{Start: FrameBound{Kind: CurrentRow}, End: FrameBound{Kind: UnboundedFollowing}},
				}[kind]
				for row := range n {
					in.Args[0].Ints[row] = r.Int64N(1 + r.Int64N(int64(n)))
				}
				if name == "mad" {
					in.Args[0] = &vector.Vector{Type: vector.Double.Type(), Floats: lists.Map(in.Args[0].Ints, func(x int64) float64 { return float64(x) })}
				}
				disk := new(externalDisk)
				got, err := externalEvaluate(windows[name], in, disk.sorter(memory, pageLen), n)
				functest.Must(t, err)
				want, err := windows[name].Evaluate(in)
				functest.Must(t, err)
				for row := range n {
					if !functest.Same(got.Value(row), want.Value(row)) {
						t.Fatalf("%s over %+v: row %d is %v, want %v", name, in.Frame, row, got.Value(row), want.Value(row))
					}
				}
				reads[i] = disk.reads
			}
			if reads[1] > 10*reads[0] { // the square would be 16
				t.Errorf("%s over frames of kind %d reads %d pages, and %d for four times the rows", name, kind, reads[0], reads[1])
			}
		}
	}
}

func TestRepeatedLongValuesComeInParts(t *testing.T) {
	const n, memory = 400, 1 << 20
	text := functions.Arg{Type: vector.Varchar.Type()}
	values := vector.New(text.Type, n)
	for row := range n {
		values.SetText(row, fmt.Append(nil, row))
	}
	values.SetText(0, bytes.Repeat([]byte("z"), 20_000))
	for _, name := range []string{"max", "first", "json_group_array", "histogram"} {
		bound, err := aggregate.Named(name).Bind([]functions.Arg{text})
		functest.Must(t, err)
		in := &Input{Len: n, Partitions: []int32{0, n}, Peers: []int32{0, n}, Args: []*vector.Vector{values}, Frame: Frame{End: FrameBound{Kind: CurrentRow}}}
		rows, largest := 0, 0
		functest.Must(t, evaluateWithin(Over(bound), in, new(externalDisk).sorter(memory, 64), func(v *vector.Vector) {
			rows, largest = rows+v.Len(), max(largest, v.Size())
		}))
		if rows != n || largest > memory {
			t.Errorf("%s gives %d rows, and %d bytes at once", name, rows, largest)
		}
	}
}

func TestScatteredFramesTakeFewPasses(t *testing.T) {
	r := rand.New(rand.NewPCG(23, 24))
	const n, pageLen = 4000, 16
	for name, distinct := range map[string]bool{"sum": false, "count": true} {
		in, window, disk := scatteredInput(r, n), externalIntegerWindow(t, name), new(externalDisk)
		in.Args, in.Distinct = []*vector.Vector{functest.Positions(n)}, distinct
		for row := range n {
			in.Args[0].Ints[row] = r.Int64N(n / 4)
		}
		got, err := externalEvaluate(window, in, disk.sorter(1<<15, pageLen), n)
		functest.Must(t, err)
		want, err := window.Evaluate(in)
		functest.Must(t, err)
		if !slices.Equal(got.Ints, want.Ints) || disk.reads > 60*n/pageLen {
			t.Errorf("%s differs from that in memory, or reads %d pages of %d", name, disk.reads, n/pageLen)
		}
	}
}

func TestOnlyResultsThatAreTooLargeAreRefused(t *testing.T) {
	const n, valueBytes, memory = 90, 100_000, 1 << 20 // the limit on a value is 8 MB at least
	text := functions.Arg{Type: vector.Varchar.Type()}
	long, short := vector.New(text.Type, n), vector.New(text.Type, n)
	for row := range n {
		short.SetText(row, fmt.Appendf(nil, "%03d", row))
		long.SetText(row, append(bytes.Repeat([]byte("z"), valueBytes), short.Text(row)...))
	}
	many, separator := functest.Number("1000"), functest.Constant(long.Value(0))
	cases := []struct {
		name          string
		constant      *functions.Arg
		values, key   *vector.Vector
		distinct, fit bool
	}{
		{name: "max", constant: &many, values: long},
		{name: "list", values: long, key: short},
		{name: "list", values: long, distinct: true},
		{name: "approx_top_k", constant: &many, values: long},
		{name: "string_agg", constant: &separator, values: short},
		{name: "histogram", values: long, distinct: true},
		{name: "list", values: short, key: long, fit: true},
	}
	for _, c := range cases[:testenv.Pick(2, len(cases))] {
		in := &Input{Len: n, Peers: []int32{0, n}, Args: []*vector.Vector{c.values}, Distinct: c.distinct, Frame: Frame{End: FrameBound{Kind: UnboundedFollowing}}}
		args := []functions.Arg{text}
		if c.constant != nil {
			args, in.Args = append(args, *c.constant), append(in.Args, c.constant.Constant.Repeat(n))
		}
		bound, err := aggregate.Named(c.name).Bind(args)
		if functest.Must(t, err); c.key != nil {
			bound, in.Args = aggregate.OrderedByLast(bound), append(in.Args, c.key)
		}
		got, err := externalEvaluate(Over(bound), in, new(externalDisk).sorter(memory, 64), n)
		if c.fit && (err != nil || got.Spans[0].Len() != n) || !c.fit && !errors.Is(err, vector.ErrValueTooLarge) {
			t.Errorf("%s, distinct %v, with its own order %v: %v", c.name, c.distinct, c.key != nil, err)
		}
	}
}
