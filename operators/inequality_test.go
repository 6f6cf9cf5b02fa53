package operators

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

func TestSortedSearchFindsWhatTryingEveryPairDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	coin := func() bool { return random.IntN(2) == 0 }
	for round := range testenv.Pick(150, 400) {
		kind := []vector.Kind{vector.BigInt, vector.Double}[round%2]
		rows, spread := random.IntN(2<<random.IntN(10))+1, random.Int64N(300)+1
		batch := func(rows, columns int) *vector.Batch {
			b := &vector.Batch{Len: rows}
			for range columns {
				v := vector.New(kind.Type(), rows)
				for i := range v.Ints {
					v.Ints[i] = []int64{math.MinInt64, math.MaxInt64, random.Int64N(spread)}[min(random.IntN(20), 2)]
				}
				for i := range v.Floats {
					v.Floats[i] = []float64{math.NaN(), math.Copysign(0, -1), float64(random.Int64N(spread))}[min(random.IntN(20), 2)]
				}
				for range rows * random.IntN(3) / 2 {
					v.SetNull(random.IntN(rows))
				}
				b.Columns = append(b.Columns, v)
			}
			return b
		}
		inequality := func(left, right int, mayPassNull bool) Inequality {
			q := Inequality{Left: expr.NewColumn(left, "", kind.Type()), Right: expr.NewColumn(right, "", kind.Type()), Above: coin(), Strict: coin(), OrLeftNull: coin()}
			q.OrRightNull = mayPassNull && !q.OrLeftNull && coin()
			return q
		}
		join := Join{Inequalities: &Inequalities{Bounds: []Inequality{inequality(0, 0, true)}, KeepsOrder: true}}
		if coin() {
			join.Inequalities.Bounds = append(join.Inequalities.Bounds, inequality(1, 0, false))
		}
		if coin() {
			join.Inequalities.Second = new(inequality(2, 1, true))
		}
		left, right, all := batch(20, 3), batch(rows, 2), vector.Sequence(nil, 0, rows)
		if coin() { // both columns in one order
			right.Columns[1] = right.Columns[0]
		}
		starts := []int32{0, random.Int32N(int32(rows)), int32(rows)}
		index, search := newSortedIndex(nil, join, right, all, starts), newSortedSearch(t.Context(), join)
		if err := search.start(index, left, slices.Repeat([]uint32{0, 1}, left.Len/2)); err != nil {
			t.Fatal(err)
		}
		for row := range left.Len {
			group := row % 2
			want := slices.DeleteFunc(slices.Clone(all[starts[group]:starts[group+1]]), func(other int32) bool {
				return slices.ContainsFunc(join.Inequalities.All(), func(q Inequality) bool {
					return !q.holds(left.Columns[q.Left.Column], row, right.Columns[q.Right.Column], int(other))
				})
			})
			if got := search.matches(int32(row), math.MaxInt); !slices.Equal(got, want) {
				t.Fatalf("round %d, row %d, %v: got %v, want %v", round, row, join.Inequalities.All(), got, want)
			}
		}
	}
}
