package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestDoublesPrintAsStrconvPrintsThem(t *testing.T) {
	check := func(f float64, places int) {
		want := strconv.FormatFloat(f, 'f', -1, 64)
		if f != 0 && (math.Abs(f) < 1e-4 || math.Abs(f) >= 1e16) {
			want = strconv.FormatFloat(f, 'e', -1, 64)
		} else if f == math.Trunc(f) {
			want += ".0"
		}
		if got := string(AppendFloat(nil, f)); got != want {
			t.Fatalf("%b prints as %s, want %s", f, got, want)
		}
		if got, want := string(AppendFixed(nil, f, places)), strconv.FormatFloat(f, 'f', places, 64); got != want {
			t.Fatalf("%b to %d places is %s, want %s", f, places, got, want)
		}
	}
	around := func(f float64, places int) {
		check(f, places)
		check(-math.Nextafter(f, 0), places)
		check(math.Nextafter(f, math.MaxFloat64), places)
	}
	for places := range 22 {
		around(0, places)
		for exponent := -70; exponent <= 70; exponent++ {
			around(math.Ldexp(1, exponent), places)
			around(math.Pow10(exponent), places)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range testenv.Pick(8_000, 40_000) {
		places := random.IntN(20)
		around(math.Ldexp(1+random.Float64(), random.IntN(75)-17), places)
		// Few bits give halves to round, and few digits give zeros to drop.
		around(math.Ldexp(float64(random.Uint64()>>(11+random.IntN(53))), -random.IntN(30)), places)
		around(float64(random.Uint64()>>(11+random.IntN(53)))/math.Pow10(random.IntN(20)), places)
	}
}
