package functions

import (
	"math"
	"math/bits"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func mathScalars() []Scalar {
	return []Scalar{{
		Doc:  Doc{Name: "abs", Signature: "abs(x)", Help: "x without its sign.", Example: "abs(-1.50)", Result: "1.50"},
		Bind: bindNumber(absoluteValue),
	}, {
		Doc:  Doc{Name: "sign", Signature: "sign(x)", Help: "-1, 0 or 1 as x is negative, zero or positive.", Example: "sign(-0.2)", Result: "-1"},
		Bind: takes(vector.BigInt, doubleToInt(func(x float64) int64 { return vector.Bit(x > 0) - vector.Bit(x < 0) }), vector.Double),
	}, {
		Doc:  Doc{Name: "mod", Signature: "mod(x, y)", Help: "The same as `x % y`.", Example: "mod(7.5, 2)", Result: "1.5"},
		Bind: bindRemainder,
	}, {
		Doc:  Doc{Name: "pow", Aliases: []string{"power"}, Signature: "pow(x, y)", Help: "x to the power of y.", Example: "pow(2, 10)", Result: "1024.0"},
		Bind: bindPower,
	}, {
		Doc:  Doc{Name: "sqrt", Signature: "sqrt(x)", Help: "The square root. A negative x is an error.", Example: "sqrt(2.25)", Result: "1.5"},
		Bind: bindPartial("sqrt", math.Sqrt, 0, math.Inf(1), "must not be negative"),
	}, {
		Doc:  Doc{Name: "cbrt", Signature: "cbrt(x)", Help: "The cube root.", Example: "cbrt(-8)", Result: "-2.0"},
		Bind: bindDouble(math.Cbrt),
	}, {
		Doc:  Doc{Name: "exp", Signature: "exp(x)", Help: "e to the power of x.", Example: "round(exp(1), 3)", Result: "2.718"},
		Bind: bindDouble(exponential),
	}, {
		Doc:  Doc{Name: "ln", Signature: "ln(x)", Help: "The natural logarithm. For every logarithm, x must be above zero.", Example: "ln(1)", Result: "0.0"},
		Bind: bindLogarithm("ln", naturalLogarithm),
	}, {
		Doc:  Doc{Name: "log", Signature: "log([base,] x)", Help: "The logarithm to a base, by default 10.", Example: "log(1000)", Result: "3.0"},
		Bind: overloads(bindLogarithm("log", commonLogarithm), takes(vector.Double, logarithmToBase, vector.Double, vector.Double)),
	}, {
		Doc:  Doc{Name: "log10", Signature: "log10(x)", Help: "The logarithm to base 10.", Example: "log10(0.01)", Result: "-2.0"},
		Bind: bindLogarithm("log10", commonLogarithm),
	}, {
		Doc:  Doc{Name: "log2", Signature: "log2(x)", Help: "The logarithm to base 2.", Example: "log2(1024)", Result: "10.0"},
		Bind: bindLogarithm("log2", binaryLogarithm),
	}, {
		Doc:  Doc{Name: "gcd", Aliases: []string{"greatest_common_divisor"}, Signature: "gcd(x, y)", Help: "The greatest common divisor of two integers.", Example: "gcd(12, 18)", Result: "6"},
		Bind: takes(vector.BigInt, commonDivisor, vector.BigInt, vector.BigInt),
	}, {
		Doc:  Doc{Name: "lcm", Aliases: []string{"least_common_multiple"}, Signature: "lcm(x, y)", Help: "The least common multiple of two integers.", Example: "lcm(4, 6)", Result: "12"},
		Bind: takes(vector.BigInt, commonMultiple, vector.BigInt, vector.BigInt),
	}, {
		Doc:  Doc{Name: "factorial", Signature: "factorial(n)", Help: "The product of the integers from 1 to n, which is at most 33.", Example: "factorial(5)", Result: "120"},
		Bind: takes(vector.Decimal, factorials, vector.BigInt),
	}, {
		Doc:  Doc{Name: "gamma", Signature: "gamma(x)", Help: "The gamma function. An x of zero is an error.", Example: "gamma(5)", Result: "24.0"},
		Bind: bindUnlessZero("gamma", math.Gamma),
	}, {
		Doc:  Doc{Name: "lgamma", Signature: "lgamma(x)", Help: "The natural logarithm of its absolute value.", Example: "round(lgamma(5), 4)", Result: "3.1781"},
		Bind: bindUnlessZero("lgamma", logarithmOfGamma),
	}, {
		Doc:  Doc{Name: "even", Signature: "even(x)", Help: "x rounded away from zero to an even number.", Example: "even(2.1)", Result: "4.0"},
		Bind: bindDouble(func(x float64) float64 { return math.Copysign(2*math.Ceil(math.Ceil(math.Abs(x))/2), x) }),
	}, {
		Doc:  Doc{Name: "nextafter", Signature: "nextafter(x, y)", Help: "The DOUBLE next to x on the side of y.", Example: "nextafter(1, 2)", Result: "1.0000000000000002"},
		Bind: takes(vector.Double, combineDoubles(math.Nextafter), vector.Double, vector.Double),
	}, {
		Doc:  Doc{Name: "fdiv", Signature: "fdiv(x, y)", Help: "The same as `floor(x / y)`.", Example: "fdiv(-7, 2)", Result: "-4.0"},
		Bind: bindFloorDivision(func(_, _, quotient float64) float64 { return quotient }),
	}, {
		Doc:  Doc{Name: "fmod", Signature: "fmod(x, y)", Help: "What fdiv leaves, which has the sign of y.", Example: "fmod(-7, 2)", Result: "1.0"},
		Bind: bindFloorDivision(func(x, y, quotient float64) float64 { return x - float64(y*quotient) }),
	}, {
		Doc:  Doc{Name: "bit_count", Signature: "bit_count(n)", Help: "How many of an integer's 64 bits are set.", Example: "bit_count(7)", Result: "3"},
		Bind: takes(vector.BigInt, mapIntegers(func(n int64) int64 { return int64(bits.OnesCount64(uint64(n))) }), vector.BigInt),
	}, {
		Doc:  Doc{Name: "xor", Signature: "xor(x, y)", Help: "The bits that only one of two integers has.", Example: "xor(6, 3)", Result: "5"},
		Bind: bindBitwise("xor", func(x, y int64) int64 { return x ^ y }),
	}, {
		Doc:  Doc{Name: "signbit", Signature: "signbit(x)", Help: "Whether x is negative, as -0.0 is.", Example: "signbit(-0.5)", Result: "true"},
		Bind: bindDoubleTest(func(x float64) bool { return math.Signbit(x) && !math.IsNaN(x) }), // the sign of NaN varies by machine
	}, {
		Doc:  Doc{Name: "isnan", Signature: "isnan(x)", Help: "Whether x is NaN.", Example: "isnan('nan'::DOUBLE)", Result: "true"},
		Bind: bindDoubleTest(math.IsNaN),
	}, {
		Doc:  Doc{Name: "isinf", Signature: "isinf(x)", Help: "Whether x is infinite.", Example: "isinf('-inf'::DOUBLE)", Result: "true"},
		Bind: orOfDates(false, bindDoubleTest(func(x float64) bool { return math.IsInf(x, 0) })),
	}, {
		Doc:  Doc{Name: "isfinite", Signature: "isfinite(x)", Help: "Whether x is neither infinite nor NaN. Every date and timestamp is.", Example: "isfinite(1e308)", Result: "true"},
		Bind: orOfDates(true, bindDoubleTest(func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 })),
	}}
}

func trigonometricScalars() []Scalar {
	angle := func(name, help string, bind binder, example, result string) Scalar {
		return Scalar{Doc: Doc{Name: name, Signature: name + "(x)", Help: help, Example: example, Result: result}, Bind: bind}
	}
	const unitRange = "must be between -1 and 1"
	return []Scalar{
		{
			Doc:  Doc{Name: "pi", Signature: "pi()", Help: "The number π.", Example: "pi()", Result: "3.141592653589793"},
			Bind: takes(vector.Double, fillWith(vector.Value{Type: vector.Double.Type(), Float: math.Pi})),
		},
		angle("degrees", "Radians as degrees.", bindDouble(func(x float64) float64 { return x * (180 / math.Pi) }), "degrees(pi())", "180.0"),
		angle("radians", "Degrees as radians.", bindDouble(func(x float64) float64 { return x * (math.Pi / 180) }), "round(radians(90), 4)", "1.5708"),
		angle("sin", "The sine of x radians.", bindDouble(math.Sin), "sin(pi() / 2)", "1.0"),
		angle("cos", "The cosine.", bindDouble(math.Cos), "cos(pi())", "-1.0"),
		angle("tan", "The tangent.", bindDouble(math.Tan), "round(tan(1), 4)", "1.5574"),
		angle("cot", "The cotangent.", bindDouble(func(x float64) float64 { return 1 / math.Tan(x) }), "round(cot(1), 4)", "0.6421"),
		angle("asin", "The inverse sine, in radians.", bindPartial("asin", math.Asin, -1, 1, unitRange), "degrees(asin(1))", "90.0"),
		angle("acos", "The inverse cosine.", bindPartial("acos", arcCosine, -1, 1, unitRange), "acos(1)", "0.0"),
		angle("atan", "The inverse tangent.", bindDouble(math.Atan), "degrees(atan(1))", "45.0"),
		{
			Doc:  Doc{Name: "atan2", Signature: "atan2(y, x)", Help: "The angle of the point (x, y).", Example: "degrees(atan2(1, 0))", Result: "90.0"},
			Bind: takes(vector.Double, combineDoubles(math.Atan2), vector.Double, vector.Double),
		},
		angle("sinh", "The hyperbolic sine.", bindDouble(hyperbolic(math.Sinh)), "round(sinh(1), 4)", "1.1752"),
		angle("cosh", "The hyperbolic cosine.", bindDouble(hyperbolic(math.Cosh)), "cosh(0)", "1.0"),
		angle("tanh", "The hyperbolic tangent.", bindDouble(math.Tanh), "round(tanh(1), 4)", "0.7616"),
		angle("asinh", "The inverse hyperbolic sine.", bindDouble(math.Asinh), "round(asinh(1), 4)", "0.8814"),
		angle("acosh", "The inverse hyperbolic cosine; NaN below 1.", bindDouble(math.Acosh), "acosh(1)", "0.0"),
		angle("atanh", "The inverse hyperbolic tangent.", bindPartial("atanh", math.Atanh, -1, 1, unitRange), "round(atanh(0.5), 4)", "0.5493"),
	}
}

func bindDouble(f func(float64) float64) binder {
	return bindPartial("", f, math.Inf(-1), math.Inf(1), "")
}

// bindPartial binds a function that is defined from lowest to highest.
func bindPartial(name string, f func(float64) float64, lowest, highest float64, rule string) binder {
	return takes(vector.Double, func(args []*vector.Vector, out *vector.Vector) error {
		for i, x := range args[0].Floats {
			if x < lowest || x > highest {
				return errorAt(i, "%s is undefined: the argument %s", showCall(name, args, i), rule)
			}
			out.Floats[i] = f(x)
		}
		return nil
	}, vector.Double)
}

func bindUnlessZero(name string, f func(float64) float64) binder {
	return takes(vector.Double, func(args []*vector.Vector, out *vector.Vector) error {
		for i, x := range args[0].Floats {
			if x == 0 {
				return errorAt(i, "%s is undefined", showCall(name, args, i))
			}
			out.Floats[i] = f(x)
		}
		return nil
	}, vector.Double)
}

func bindFloorDivision(result func(x, y, quotient float64) float64) binder {
	return takes(vector.Double, func(args []*vector.Vector, out *vector.Vector) error {
		err := divideDoubles(args, out)
		for i, quotient := range out.Floats {
			out.Floats[i] = result(args[0].Floats[i], args[1].Floats[i], math.Floor(quotient))
		}
		return err
	}, vector.Double, vector.Double)
}

func bindLogarithm(name string, f func(float64) float64) binder {
	return bindPartial(name, f, math.SmallestNonzeroFloat64, math.Inf(1), "must be above zero")
}

func bindDoubleTest(test func(float64) bool) binder {
	return takes(vector.Boolean, doubleToInt(func(x float64) int64 { return vector.Bit(test(x)) }), vector.Double)
}

// orOfDates lets a test take dates and timestamps, for all of which it has one result.
func orOfDates(result bool, test binder) binder {
	return overloads(test, takes(vector.Boolean, fillWith(vector.BoolValue(result)), vector.Timestamp))
}

func doubleToInt(f func(float64) int64) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i, x := range args[0].Floats {
			out.Ints[i] = f(x)
		}
		return nil
	}
}

func logarithmToBase(args []*vector.Vector, out *vector.Vector) error {
	bases, xs, result := bothDoubles(args, out)
	for i, base := range bases {
		switch {
		case base <= 0 || base == 1 || xs[i] <= 0:
			return errorAt(i, "%s is undefined: both must be above zero, and the base not 1", showCall("log", args, i))
		case base == 2:
			result[i] = binaryLogarithm(xs[i])
		default:
			result[i] = commonLogarithm(xs[i]) / commonLogarithm(base)
		}
	}
	return nil
}

func absoluteValue(args []*vector.Vector, out *vector.Vector) error {
	for i, f := range args[0].Floats {
		out.Floats[i] = math.Abs(f)
	}
	if !args[0].IsWide() && magnitudeBound(args[0].Ints) < 1<<63 {
		for i, x := range args[0].Ints {
			out.Ints[i] = max(x, -x)
		}
		return nil
	}
	for i := range out.Ints {
		if !setExact(out, i, args[0].Decimal(i).Abs()) {
			return callOverflow("abs", args, out, i)
		}
	}
	return nil
}

func commonDivisor(args []*vector.Vector, out *vector.Vector) error {
	for i, x := range args[0].Ints {
		if x = signedDivisor(x, args[1].Ints[i]); x == math.MinInt64 {
			return callOverflow("gcd", args, out, i)
		}
		out.Ints[i] = max(x, -x)
	}
	return nil
}

// signedDivisor returns the greatest common divisor, or its negative.
func signedDivisor(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

func commonMultiple(args []*vector.Vector, out *vector.Vector) error {
	for i, x := range args[0].Ints {
		y := args[1].Ints[i]
		if x != 0 {
			x /= signedDivisor(x, y)
		}
		if product, _ := decimal.From(x).Mul(decimal.From(y)); !setExact(out, i, product.Abs()) {
			return callOverflow("lcm", args, out, i)
		}
	}
	return nil
}

func factorials(args []*vector.Vector, out *vector.Vector) error {
	const largest = 33
	for i, n := range args[0].Ints {
		if n > largest {
			return errorAt(i, "%s has more than 38 digits; gamma(n + 1) gives a DOUBLE", showCall("factorial", args, i))
		}
		product := decimal.From(1)
		for ; n > 1; n-- {
			product, _ = product.Mul(decimal.From(n))
		}
		out.SetDecimal(i, product)
	}
	return nil
}
