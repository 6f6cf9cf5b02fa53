package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func toBig(x Int) *big.Int {
	n := big.NewInt(x.Hi)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(x.Lo))
}

func bigPower(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// scaled returns x / 10^scale, for a scale of either sign.
func scaled(x Int, scale int) *big.Rat {
	return new(big.Rat).SetFrac(new(big.Int).Mul(toBig(x), bigPower(max(-scale, 0))), bigPower(max(scale, 0)))
}

// rounded relies on FloatString, which rounds halves away from zero.
func rounded(x *big.Rat) *big.Int {
	n, _ := new(big.Int).SetString(x.FloatString(0), 10)
	return n
}

// randomInt favours the edges: numbers at and beside the powers of two and of ten.
func randomInt(random *rand.Rand) Int {
	for {
		var x Int
		switch bits := random.IntN(127); random.IntN(4) {
		case 0:
			x = Power(random.IntN(MaxDigits + 1))
		case 1:
			x = Int{uint64(1) << bits, int64(uint64(1) << uint(bits-64))}
		default:
			x = Int{random.Uint64() >> max(64-bits, 0), int64(random.Uint64() >> (128 - bits))}
		}
		if x, ok := x.Add(From(random.Int64N(3) - 1)); ok {
			return x.negatedIf(random.IntN(2) == 0)
		}
	}
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	random, limit := rand.New(rand.NewPCG(1, 2)), bigPower(MaxDigits)
	for range testenv.Pick(4_000, 20_000) {
		x, y, places := randomInt(random), randomInt(random), random.IntN(2*MaxDigits+5)-MaxDigits-2
		a, b := toBig(x), toBig(y)
		check := func(name string, want *big.Int) func(Int, bool) {
			return func(got Int, ok bool) {
				if fits := want.CmpAbs(limit) < 0; ok != fits || fits && toBig(got).Cmp(want) != 0 {
					t.Fatalf("%s with %v, %v, %d: got %v, %t, want %v", name, a, b, places, toBig(got), ok, want)
				}
			}
		}
		check("Add", new(big.Int).Add(a, b))(x.Add(y))
		check("Sub", new(big.Int).Sub(a, b))(x.Sub(y))
		check("Mul", new(big.Int).Mul(a, b))(x.Mul(y))
		check("Shift", rounded(scaled(x, -places)))(x.Shift(places))
		if b.Sign() != 0 {
			quotient, remainder := x.QuoRem(y)
			check("Quo", new(big.Int).Quo(a, b))(quotient, true)
			check("Rem", new(big.Int).Rem(a, b))(remainder, true)
		}
		if _, small := x.Small(); small != a.IsInt64() || x.Compare(y) != a.Cmp(b) || x.Sign() != a.Sign() {
			t.Fatalf("Small, Compare or Sign is wrong for %v and %v", a, b)
		}
		xScale, yScale := random.IntN(MaxDigits+1), random.IntN(MaxDigits+1)
		if got := CompareScaled(x, xScale, y, yScale); got != scaled(x, xScale).Cmp(scaled(y, yScale)) {
			t.Fatalf("CompareScaled(%v, %d, %v, %d) = %d", a, xScale, b, yScale, got)
		}
	}
}

func TestTextAgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range testenv.Pick(2_000, 10_000) {
		x, scale := randomInt(random), random.IntN(MaxDigits+1)
		exact := scaled(x, scale)
		text := x.Append(nil, scale)
		if want := exact.FloatString(scale); string(text) != want {
			t.Fatalf("wrote %s, want %s", text, want)
		}
		if got, gotScale, ok := Parse(text); !ok || got != x || gotScale != scale {
			t.Fatalf("Parse(%s) = %v, %d, %t", text, toBig(got), gotScale, ok)
		}
		fewer := random.IntN(scale + 1)
		if got, ok := ParseRounded(text, fewer); !ok || toBig(got).Cmp(rounded(scaled(x, scale-fewer))) != 0 {
			t.Fatalf("ParseRounded(%s, %d) = %v, %t", text, fewer, toBig(got), ok)
		}
		if want, _ := exact.Float64(); x.Float(scale) != want {
			t.Fatalf("%s as a double is %v, want %v", text, x.Float(scale), want)
		}
	}
}

func TestParse(t *testing.T) {
	nines := strings.Repeat("9", MaxDigits)
	for text, want := range map[string]string{
		"+.5": "0.5", "5.": "5", "-0.0": "0.0", "1e3": "1000", "1.50E+1": "15.0", "12e-3": "0.012", "0e999": "0",
		"000" + nines: nines, "1" + nines: "", "0.0" + nines: "", "1e38": "", "1e99999": "",
		"": "", "-": "", ".": "", "e5": "", "1e": "", "1.2.3": "", " 1": "", "1_000": "", "--1": "",
	} {
		x, scale, ok := Parse([]byte(text))
		if ok != (want != "") || ok && string(x.Append(nil, scale)) != want {
			t.Errorf("Parse(%q) = %v, %d, %t, want %q", text, toBig(x), scale, ok, want)
		}
	}
	if _, ok := ParseRounded([]byte(nines+".5"), 0); ok {
		t.Error("rounding up to 39 digits succeeded")
	}
}

func TestFloatText(t *testing.T) {
	for want, f := range map[string]float64{
		"0.0": 0, "100.0": 100, "-0.1": -0.1, "0.0001": 1e-4, "1e-05": 1e-5, "1000000000000000.0": 1e15, "1e+16": 1e16,
		"5e-324": math.SmallestNonzeroFloat64, "inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN(),
	} {
		back, ok := ParseFloat([]byte(want))
		if got := string(AppendFloat(nil, f)); got != want || !ok || back != f && !math.IsNaN(f) {
			t.Errorf("%v is written %s, and %s reads as %v, %t", f, got, want, back, ok)
		}
	}
	for _, text := range []string{"", "0x10", "0x1p2", "1_0", "1e999", "1,5"} {
		if f, ok := ParseFloat([]byte(text)); ok {
			t.Errorf("ParseFloat(%q) = %v", text, f)
		}
	}
}
