package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

var integerShapes = []string{"dense", "sparse", "highest", "ends"}

// keyColumn makes the same value of a shape for the same number, and NULL for a negative one.
func keyColumn(shape string, numbers []int) *vector.Vector {
	kind := map[string]vector.Kind{"text": vector.Varchar, "double": vector.Double, "wide": vector.Decimal}[shape]
	if kind == vector.Null {
		kind = vector.BigInt
	}
	v := vector.New(kind.Type(), len(numbers))
	for i, n := range numbers {
		switch x := int64(n); {
		case n < 0:
			v.SetNull(i)
		case shape == "text":
			v.SetText(i, fmt.Appendf(nil, "%0*d", n%30, n))
		case shape == "double":
			v.Floats[i] = math.Copysign(float64(n), float64(min(n, 1)+i%2)-0.5) // both zeros
		case shape == "wide":
			v.SetDecimal(i, decimal.Int{Lo: uint64(n % 50), Hi: x / 50})
		default:
			v.Ints[i] = [...]int64{x - 7, x << 40, math.MaxInt64 - x, math.MinInt64 + x/2 - x%2*(x+1)}[slices.Index(integerShapes, shape)]
		}
	}
	return v
}

func TestIndexAndSetAgreeWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var index Index // which is reused
	var lookup Lookup
	for round := range testenv.Pick(60, 300) {
		shapes := append([]string{"text", "double", "wide"}, integerShapes...)
		random.Shuffle(len(shapes), func(i, j int) { shapes[i], shapes[j] = shapes[j], shapes[i] })
		shapes = shapes[:1+random.IntN(3)/2]
		rows, nulls, nullsMatch := random.IntN([]int{3, 40, 3000}[round%3]), random.IntN(2), random.IntN(2) == 0
		if round%100 == 0 {
			rows = 3 * rowsPerWorker
		}
		values := 1 + random.IntN(2*rows+1)
		draw := func(n, values int, order int) (keys []*vector.Vector, drawn [][2]int) {
			drawn = make([][2]int, n)
			for column, shape := range shapes {
				numbers := random.Perm(n)
				for i := range numbers {
					numbers[i] = [...]int{random.IntN(values>>(column*20)+2) - nulls, numbers[i], i}[order]
					drawn[i][column] = numbers[i]
				}
				keys = append(keys, keyColumn(shape, numbers))
			}
			return keys, drawn
		}
		keys, built := draw(rows, values, random.IntN(5)%3)
		want := map[[2]int][]int32{}
		for row, key := range built {
			if nullsMatch || min(key[0], key[1]) >= 0 {
				want[key] = append(want[key], int32(row))
			}
		}
		index.Build(keys, rows, []bool{nullsMatch, nullsMatch}, 3)
		index.ListRows()
		set := NewSet()
		set.Measure(keys)
		set.Allocate(math.MaxInt)
		set.Add(&lookup, keys)
		probes, sought := draw(2000, 2*values, 0)
		selected, strays := slices.Clone(set.Select(&lookup, probes, nullsMatch)), 0
		for row, first := range index.Find(&lookup, probes, len(sought)) {
			var got []int32
			if first != Missing && index.IsUnique() {
				got = []int32{int32(first)}
			} else if first != Missing {
				got = index.Rows(first)
			}
			_, passed := slices.BinarySearch(selected, int32(row))
			if !slices.Equal(got, want[sought[row]]) || got != nil && !passed || index.Len() != len(want) {
				t.Fatalf("round %d, %v: key %v has rows %v, not %v; passed %v; %d keys of %d", round, shapes, sought[row], got, want[sought[row]], passed, index.Len(), len(want))
			}
			strays += int(vector.Bit(passed && got == nil && min(sought[row][0], sought[row][1]) >= 0))
		}
		if values > 500 && strays > len(sought)/20 {
			t.Errorf("round %d, %v: the set passes %d keys that it lacks", round, shapes, strays)
		}
	}
}
