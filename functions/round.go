package functions

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func roundingScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "round", Signature: "round(x [, digits])",
			Help:    "Rounds to so many digits after the point, or before it if negative. Halves go away from zero.",
			Example: "round(2.345, 2)", Result: "2.35",
		},
		Bind: halfAway.bind,
	}, {
		Doc: Doc{
			Name: "round_even", Aliases: []string{"roundbankers"}, Signature: "round_even(x [, digits])",
			Help: "Like round, but halves go to the even digit.", Example: "round_even(2.345, 2)", Result: "2.34",
		},
		Bind: rounding{"round_even", math.RoundToEven, func(half int, odd, _ bool) bool { return half > 0 || half == 0 && odd }}.bind,
	}, {
		Doc:  Doc{Name: "trunc", Signature: "trunc(x [, digits])", Help: "Rounds towards zero.", Example: "trunc(-2.78, 1)", Result: "-2.7"},
		Bind: rounding{"trunc", math.Trunc, func(int, bool, bool) bool { return false }}.bind,
	}, {
		Doc:  Doc{Name: "floor", Signature: "floor(x [, digits])", Help: "Rounds down. An integer stays an integer.", Example: "floor(-2.5)", Result: "-3"},
		Bind: rounding{"floor", math.Floor, func(_ int, _, negative bool) bool { return negative }}.bind,
	}, {
		Doc: Doc{
			Name: "ceil", Aliases: []string{"ceiling"}, Signature: "ceil(x [, digits])",
			Help: "Rounds up. An integer stays an integer.", Example: "ceil(2.1)", Result: "3",
		},
		Bind: rounding{"ceil", math.Ceil, func(_ int, _, negative bool) bool { return !negative }}.bind,
	}}
}

// rounding is one rule for dropping digits.
type rounding struct {
	name   string
	double func(float64) float64
	// away says whether a number that loses digits moves away from zero. half
	// compares what it loses with half a unit, and odd describes what it keeps.
	away func(half int, odd, negative bool) bool
}

var halfAway = rounding{"round", math.Round, func(half int, _, _ bool) bool { return half >= 0 }}

func (r rounding) bind(args []Arg) (Bound, error) {
	if len(args) == 0 || len(args) > 2 || len(args) == 2 && !Accepts(vector.BigInt, args[1]) {
		return Bound{}, ErrArguments
	}
	t, ok := numberType(args[0])
	if !ok {
		return Bound{}, ErrArguments
	}
	bound := Bound{Params: []vector.Type{t, vector.BigInt.Type()}[:len(args)], Result: t, Kernel: r.ofExact}
	switch {
	case t.Kind == vector.Double:
		bound.Kernel = r.ofDoubles
	case len(args) == 1:
		bound.Result.Scale = 0
	case args[1].Constant != nil:
		digits, err := CastArg(args[1], vector.BigInt.Type())
		if err != nil {
			return Bound{}, fmt.Errorf("the digits of %s: %w", r.name, err)
		}
		bound.Result.Scale = uint8(min(max(digits.Constant.Int, 0), int64(t.Scale)))
	}
	return bound, nil
}

// roundingDigits returns row i's digits, limited to where every number keeps all or none.
func roundingDigits(args []*vector.Vector, i int) int {
	if len(args) == 1 {
		return 0
	}
	return int(min(max(args[1].Ints[i], -400), 400))
}

func (r rounding) ofDoubles(args []*vector.Vector, out *vector.Vector) error {
	for i, x := range args[0].Floats {
		digits := roundingDigits(args, i)
		var rounded float64
		if digits >= 0 {
			factor := math.Pow10(digits)
			rounded = r.double(x*factor) / factor
		} else if unit := math.Pow10(-digits); !math.IsInf(unit, 0) {
			rounded = r.double(x/unit) * unit
		}
		if math.IsInf(rounded, 0) || math.IsNaN(rounded) {
			rounded = x
		}
		out.Floats[i] = rounded
	}
	return nil
}

func (r rounding) ofExact(args []*vector.Vector, out *vector.Vector) error {
	scale, narrow := int(args[0].Type.Scale), !args[0].IsWide()
	if narrow && len(out.Ints) > 0 && (len(args) == 1 || slices.Min(args[1].Ints) == slices.Max(args[1].Ints)) {
		digits := min(roundingDigits(args, 0), scale)
		dropped, added := scale-digits, int(out.Type.Scale)-digits
		if dropped <= decimal.MaxSmallPower && added >= 0 && (added == 0 || magnitudeBound(args[0].Ints) < 1<<62) {
			r.divide(out.Ints, args[0].Ints, decimal.SmallPowers[dropped])
			for i := 0; added > 0 && i < len(out.Ints); i++ {
				out.Ints[i] *= decimal.SmallPowers[added]
			}
			return nil
		}
	}
	for i := range out.Ints {
		digits := min(roundingDigits(args, i), scale)
		x, ok := r.drop(args[0].Decimal(i), scale-digits).Shift(int(out.Type.Scale) - digits)
		if !ok || !setExact(out, i, x) {
			return callOverflow(r.name, args, out, i)
		}
	}
	return nil
}

// divide divides by a power of ten. No branch depends on the numbers.
func (r rounding) divide(dst, xs []int64, unit int64) {
	// The most that a number can lose without moving away from zero, by its sign and by whether what it keeps is odd.
	var most [4]uint64
	for k := range most {
		for half, lost := range [...]int64{0, unit/2 - 1, unit / 2} {
			if most[k] = uint64(unit); r.away(half-1, k&1 != 0, k&2 != 0) && unit > 1 {
				most[k] = uint64(lost)
				break
			}
		}
	}
	divisor := uint64(unit)
	reciprocal := math.MaxUint64 / divisor
	for i, x := range xs {
		sign := x >> 63
		magnitude := uint64(x ^ sign - sign)
		kept, _ := bits.Mul64(magnitude, reciprocal) // which may be one too few
		kept += uint64(vector.Bit(magnitude-kept*divisor >= divisor))
		kept += uint64(vector.Bit(magnitude-kept*divisor > most[kept&1|uint64(sign&2)]))
		dst[i] = int64(kept) ^ sign - sign
	}
}

// drop divides x by 10^places.
func (r rounding) drop(x decimal.Int, places int) decimal.Int {
	if places == 0 {
		return x
	}
	kept, lost, half := decimal.Int{}, x, -1
	if places <= decimal.MaxDigits {
		kept, lost = x.QuoRem(decimal.Power(places))
		rest, _ := decimal.Power(places).Sub(lost.Abs())
		half = lost.Abs().Compare(rest)
	}
	if lost != (decimal.Int{}) && r.away(half, kept.Lo&1 != 0, x.Hi < 0) {
		kept, _ = kept.Add(decimal.From(int64(x.Sign())))
	}
	return kept
}
