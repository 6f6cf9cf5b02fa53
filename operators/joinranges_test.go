package operators

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// joinWithin returns the sorted rows of a join in some memory, and its passes over the left side.
func joinWithin(t *testing.T, memory int, join Join, left, right *vector.Batch) (rows []string, passes int, err error) {
	ctx := newContext(4)
	ctx.Store, ctx.Spilled = spill.NewStore(spill.NewBudget(1<<30), nil), new(atomic.Int64)
	ctx.Memory, ctx.InputRows, ctx.InputBytes = memory, left.Len, left.Size()
	err = JoinReducer{join}.OpenReducer(ctx, Loaded(func(b *vector.Batch) error {
		rows = append(rows, vectortest.Rows(b)...)
		return nil
	}))(func(emit Emit) error { passes++; return left.Slices(4, emit) }, rowsOf(right, 4))
	if err != nil && !errors.Is(err, ErrManyRows) {
		t.Fatal(err)
	}
	slices.Sort(rows)
	return rows, passes, err
}

func TestAJoinInRangesGivesWhatOneInMemoryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	coin := func() bool { return random.IntN(2) == 0 }
	for round := range testenv.Pick(100, 1000) {
		// A key, two values that are near each other or not, and one more.
		side := func(spread, width int64) *vector.Batch {
			b := vector.NewBatch([]vector.Type{bigint, bigint, bigint, bigint})
			for nulls := 3 + random.IntN(40); b.Len < 40; b.Len++ {
				at := random.Int64N(spread)
				for i, n := range []int64{random.Int64N(3) * random.Int64N(2), at, at + random.Int64N(width), random.Int64N(9)} {
					value := vector.IntValue(n)
					value.Null = random.IntN(nulls) == 0
					b.Columns[i].Append(value.Repeat(1), nil)
				}
			}
			return b
		}
		inequality := func(left, right int, mayPassNull bool) Inequality {
			q := Inequality{Left: numberAt(left), Right: numberAt(right), Above: coin(), Strict: coin(), OrLeftNull: random.IntN(4) == 0}
			q.OrRightNull = mayPassNull && !q.OrLeftNull && coin()
			return q
		}
		spread := 1 + random.Int64N(1<<random.IntN(10))
		left, right := side(spread, 1+random.Int64N(9)), side(spread, 1+random.Int64N(spread))
		types := []vector.Type{bigint, bigint, bigint, bigint}
		join := Join{Kind: JoinKind(round % 5), Left: types, Right: types}
		if coin() {
			join.Keys = []JoinKey{{numberAt(0), numberAt(0), coin()}}
		}
		if join.Keys == nil || coin() {
			join.Inequalities = &Inequalities{Bounds: []Inequality{inequality(1, 1, true)}}
			if coin() {
				join.Inequalities.Bounds = append(join.Inequalities.Bounds, inequality(2, 1, false))
			}
			if coin() {
				join.Inequalities.Second = new(inequality(1, 2, true))
			}
		}
		if coin() {
			join.Condition = less(numberAt(3), numberAt(7))
		}
		if join.Keys != nil && join.Inequalities != nil {
			join.Condition = conditionOf(join.Inequalities.All(), len(types))
		}
		want, _, wantErr := joinWithin(t, 1<<30, join, left, right)
		got, passes, err := joinWithin(t, random.IntN(500), join, left, right)
		if wantErr != nil {
			want = nil
		}
		if !errors.Is(err, wantErr) || !slices.Equal(got, want) || passes > 1+int(vector.Bit(join.Kind == SingleJoin)) {
			t.Fatalf("round %d, %v: in %d passes %q, %v\nwant %q, %v", round, join, passes, got, err, want, wantErr)
		}
	}
}

// conditionOf returns what tests inequalities for pairs whose left side has some columns.
func conditionOf(all []Inequality, width int) *expr.Expr {
	boolean := vector.Boolean.Type()
	condition := &expr.Expr{Op: expr.And, Type: boolean}
	for _, q := range all {
		sides := []*expr.Expr{q.Left, numberAt(width + q.Right.Column)}
		test := less(sides[vector.Bit(!q.Above)], sides[vector.Bit(q.Above)])
		if !q.Strict {
			test.Name = "<="
		}
		if q.OrLeftNull || q.OrRightNull {
			isNull := &expr.Expr{Op: expr.Call, Name: "is null", Type: boolean, Args: []*expr.Expr{sides[vector.Bit(q.OrRightNull)]}}
			test = &expr.Expr{Op: expr.Or, Type: boolean, Args: []*expr.Expr{test, isNull}}
		}
		condition.Args = append(condition.Args, test)
	}
	return condition
}

func TestAJoinInRangesMeetsEachLeftRowOnlyWhereItMayMatch(t *testing.T) {
	const n = 400
	rows := vector.NewBatch([]vector.Type{bigint, bigint})
	for ; rows.Len < n; rows.Len++ {
		start := int64(rows.Len * 7 % n)
		rows.Columns[0].Append(vector.IntValue(start).Repeat(1), nil)
		rows.Columns[1].Append(vector.IntValue(start+1+n*vector.Bit(start == 0)).Repeat(1), nil) // one interval holds all the others
	}
	atLeast := Inequality{Left: numberAt(0), Right: numberAt(0)}
	within := &Inequalities{Bounds: []Inequality{atLeast}, Second: &Inequality{Left: numberAt(0), Right: numberAt(1), Above: true, Strict: true}}
	for _, join := range []Join{{Inequalities: within}, {Kind: MarkJoin, Inequalities: &Inequalities{Bounds: []Inequality{atLeast}}}} {
		join.Left, join.Right = []vector.Type{bigint, bigint}, []vector.Type{bigint, bigint}
		ctx := newContext(8)
		// Without a budget, all that is stored counts as spilled.
		dir := t.TempDir()
		ctx.Store, ctx.Spilled = spill.NewStore(spill.NewBudget(0), func() (spill.File, error) { return tempfile.Create(dir) }), new(atomic.Int64)
		ctx.Memory, ctx.InputRows, ctx.InputBytes = 1000, n, rows.Size()
		ranges, err := newProbe(ctx, join, NewJoinTable(join), func(*vector.Batch) error { return nil }).cutIntoRanges(rowsOf(rows, 8))
		if err != nil || len(ranges.ranges) < 50 {
			t.Fatalf("%v: too few ranges, or %v", join, err)
		}
		ctx.Spilled.Store(0)
		const bytesPerRow = 120 // to wait for every range would take several times that
		if err := ranges.join(rowsOf(rows, 8)); err != nil || ctx.Spilled.Load() > n*bytesPerRow {
			t.Errorf("%v stored %d bytes of left rows, error %v", join, ctx.Spilled.Load(), err)
		}
		ctx.Store.Close()
	}
}
