package functions

import "math"

// These stand in for the functions of package math that lose digits, or overflow too soon, for some arguments.

const smallestNormal = 0x1p-1022

func naturalLogarithm(x float64) float64 {
	if x < smallestNormal { // on amd64, math.Log takes no account of these
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// commonLogarithm is exact for powers of ten, as floor(log10(x)) needs.
func commonLogarithm(x float64) float64 {
	logarithm := naturalLogarithm(x) * (1 / math.Ln10)
	if whole := math.RoundToEven(logarithm); math.Abs(logarithm-whole) < 1e-9 && math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return logarithm
}

func binaryLogarithm(x float64) float64 {
	if 1 < x && x < 2 { // math.Log2 subtracts nearly 1 from 1
		return math.Log(x) * (1 / math.Ln2)
	}
	return math.Log2(x)
}

func logarithmOfGamma(x float64) float64 {
	switch {
	case math.IsInf(x, 0):
		return math.Inf(1)
	case math.Abs(x) < smallestNormal:
		return -naturalLogarithm(math.Abs(x))
	}
	logarithm, _ := math.Lgamma(x)
	return logarithm
}

// nearOverflow is an exponent above which math.Exp may overflow although the result fits.
const nearOverflow = 709

func exponential(x float64) float64 {
	if x > nearOverflow {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func hyperbolic(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if math.Abs(x) > nearOverflow {
			return f(x/2) * (2 * math.Cosh(x/2))
		}
		return f(x)
	}
}

func arcCosine(x float64) float64 {
	if x > 0.5 {
		return 2 * math.Asin(math.Sqrt((1-x)/2))
	}
	return math.Acos(x)
}

// A doubleDouble is a number as the sum of two doubles, which has twice the digits of one.
type doubleDouble struct{ high, low float64 }

func (a doubleDouble) times(b doubleDouble) doubleDouble {
	high := float64(a.high * b.high)
	low := math.FMA(a.high, b.low, math.FMA(a.low, b.high, math.FMA(a.high, b.high, -high)))
	sum := high + low
	return doubleDouble{sum, low - (sum - high)}
}

// power is math.Pow, whose error grows with y: by hundreds of last places for 1.005 to the power of 360.
func power(x, y float64) float64 {
	whole := math.Trunc(y)
	fraction := y - whole
	if !(math.Abs(y) < 1<<53 && math.Abs(x) <= math.MaxFloat64) || x == 0 || x < 0 && fraction != 0 || math.Abs(y) == 0.5 {
		return math.Pow(x, y)
	}
	base, result := doubleDouble{high: x}, doubleDouble{high: 1}
	if y < 0 {
		base.high = 1 / x
		base.low = math.FMA(-base.high, x, 1) / x
	}
	for n := uint64(math.Abs(whole)); n > 0; n >>= 1 {
		if n&1 != 0 {
			result = result.times(base)
		}
		if n > 1 {
			base = base.times(base)
		}
	}
	if fraction != 0 {
		// With the powers of two taken out, the argument of Exp is small, and so is its error.
		mantissa, exponent := math.Frexp(x)
		if mantissa < math.Sqrt2/2 {
			mantissa, exponent = 2*mantissa, exponent-1
		}
		twos := math.RoundToEven(fraction * float64(exponent))
		rest := math.FMA(math.FMA(fraction, float64(exponent), -twos), math.Ln2, float64(fraction*math.Log(mantissa)))
		result = result.times(doubleDouble{high: math.Ldexp(math.Exp(rest), int(twos))})
	}
	if magnitude := math.Abs(result.high); !(smallestNormal <= magnitude && magnitude <= math.MaxFloat64) {
		return math.Pow(x, y)
	}
	return result.high
}
