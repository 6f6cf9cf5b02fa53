package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestFloatsAreReadAsTheyPrint(t *testing.T) {
	for f, want := range map[float32]float64{0.1: 0.1, -19.99: -19.99, 16777216: 16777216, 1.5e10: 1.5e10, 1e-30: 1e-30} {
		if got := AsPrinted(f); got != want {
			t.Errorf("%v gives %v", f, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range testenv.Pick(40_000, 200_000) {
		f := math.Float32frombits(random.Uint32())
		want, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'g', -1, 32), 64)
		if got := AsPrinted(f); got != want && !math.IsNaN(want) {
			t.Fatalf("%v gives %v", f, got)
		}
	}
}
