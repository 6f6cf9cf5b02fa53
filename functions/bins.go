package functions

import (
	"cmp"
	"math"

	"github.com/mrql/mrql/vector"
)

func binScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "equi_width_bins", Signature: "equi_width_bins(min, max, count, nice)",
			Help:    "The upper bounds of equal bins of numbers, as histogram takes them. If nice is true they are round numbers, and their count is only near.",
			Example: "equi_width_bins(0, 97, 5, true)", Result: "[20,40,60,80,100]",
		},
		Bind: givesList(overloads(
			takes(vector.BigInt, equalBins, vector.BigInt, vector.BigInt, vector.BigInt, vector.Boolean),
			takes(vector.Double, equalBins, vector.Double, vector.Double, vector.BigInt, vector.Boolean),
		)),
	}}
}

const (
	maxBins = 1_000_000
	// maxBinBound keeps an integer bound exact as a DOUBLE, also in thousandths.
	maxBinBound = 4e12
)

func equalBins(args []*vector.Vector, out *vector.Vector) error {
	bounds, whole := out.Elements(), args[0].Type.Kind == vector.BigInt
	number := func(arg *vector.Vector, i int) float64 {
		if whole {
			return float64(arg.Ints[i])
		}
		return arg.Floats[i]
	}
	var found []float64
	for i := range out.Spans {
		low, high, count, start := number(args[0], i), number(args[1], i), args[2].Ints[i], bounds.Len()
		switch {
		case !(low <= high && high-low <= math.MaxFloat64) || count < 1 || count > maxBins:
			return errorAt(i, "%s needs a finite range that does not fall, and from 1 to %d bins", showCall("equi_width_bins", args, i), maxBins)
		case whole && max(-low, high) > maxBinBound:
			return errorAt(i, "%s: cast bounds this large to DOUBLE", showCall("equi_width_bins", args, i))
		}
		if err := checkBuiltLength(2*uint64(count), start, maxElements(out)); err != nil {
			return &vector.RowError{Row: i, Err: err}
		}
		found = appendBounds(found[:0], low, high, count, args[3].Ints[i] != 0, whole)
		bounds.Lengthen(start+len(found), false)
		for n, bound := range found {
			if at := bounds.Len() - 1 - n; whole {
				bounds.Ints[at] = int64(bound)
			} else {
				bounds.Floats[at] = bound
			}
		}
		out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(bounds.Len())}
	}
	return nil
}

// appendBounds appends the bounds from the highest down. Whole ones are worked out in thousandths, and then cut.
func appendBounds(dst []float64, low, high float64, count int64, nice, whole bool) []float64 {
	unit, shown := 1.0, func(bound float64) float64 { return bound }
	step := (high - low) / float64(count)
	if whole {
		unit, step = 1000, math.Trunc((high-low)*1000/float64(count))
		shown = func(bound float64) float64 { return math.Trunc(bound / 1000) }
	}
	top := high * unit
	if top-step == top {
		return append(dst, high)
	}
	if nice {
		power := powerBelow(step)
		step, count = niceStep(step, power), 2*count
		if top = math.Ceil(top/step) * step; !whole {
			shown = func(bound float64) float64 { return math.Round(bound*(10/power)) / (10 / power) }
		}
	}
	for bound := top; bound > low*unit && int64(len(dst)) < count && (whole || shown(bound) > low); bound -= step {
		if len(dst) == 0 || shown(bound) != dst[len(dst)-1] {
			dst = append(dst, shown(bound))
		}
	}
	if len(dst) == 0 {
		return append(dst, high)
	}
	return dst
}

// powerBelow returns the largest power of ten that is less than x, or below 1 no greater.
func powerBelow(x float64) float64 {
	if x < 1 {
		return math.Pow10(int(math.Floor(commonLogarithm(x))))
	}
	return math.Pow10(int(math.Ceil(commonLogarithm(x))) - 1)
}

// niceStep rounds a step to a multiple of two or of five times a power of ten, whichever is nearer.
func niceStep(step, power float64) float64 {
	even, odd := 2*power, power
	if step >= 3*power {
		even *= 5
	}
	if step >= 2*power {
		odd *= 5
	}
	even, odd = math.Round(step/even)*even, math.Round(step/odd)*odd
	if even > 0 && math.Abs(step-even) < math.Abs(step-odd) || odd == 0 {
		return cmp.Or(even, step)
	}
	return odd
}
