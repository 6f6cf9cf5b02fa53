package functions

import (
	"math"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

func arithmeticOperators() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "+", Signature: "x + y",
			Help:    "Adds numbers, days or a TIME to a date, or an interval to a date, TIME, timestamp or interval. Adding months keeps the day, or takes the last of a shorter month. A TIME goes round at midnight.",
			Example: "DATE '2024-01-31' + INTERVAL 1 MONTH", Result: "2024-02-29 00:00:00",
		},
		Bind: listsOrText(seeingNulls(bindListConcat), overloads(bindNumbers(addExact, addDoubles), bindTimeAddition())),
	}, {
		Doc: Doc{
			Name: "-", Signature: "x - y",
			Help:    "Subtracts. Two dates give a number of days, and two timestamps or two TIMEs an interval.",
			Example: "DATE '2024-03-01' - DATE '2024-02-01'", Result: "29",
		},
		Bind: overloads(bindNumbers(subtractExact, subtractDoubles), bindTimeSubtraction()),
	}, {
		Doc: Doc{
			Name: "*", Signature: "x * y",
			Help:    "Multiplies numbers, or an interval by a number. Decimals stay exact, unless the product would have over 24 digits after the point and more than either factor: then it is a DOUBLE.",
			Example: "19.99 * 3", Result: "59.97",
		},
		Bind: overloads(bindProduct, bindIntervalProduct()),
	}, {
		Doc: Doc{
			Name: "/", Signature: "x / y",
			Help:    "Divides, giving a DOUBLE, or an interval if x is one. Division by zero gives NULL.",
			Example: "7 / 2", Result: "3.5",
		},
		Bind: overloads(bindQuotient, takes(vector.Interval, divideInterval, vector.Interval, vector.Double)),
	}, {
		Doc: Doc{
			Name: "//", Signature: "x // y",
			Help:    "Divides integers, dropping the fraction. For other numbers it is the same as `/`.",
			Example: "7 // 2", Result: "3",
		},
		Bind: bindIntegerQuotient,
	}, {
		Doc: Doc{
			Name: "%", Signature: "x % y",
			Help:    "The remainder, with the sign of x; NULL if y is zero.",
			Example: "-7 % 3", Result: "-1",
		},
		Bind: bindRemainder,
	}, {
		Doc:  Doc{Name: "^", Signature: "x ^ y", Help: "x to the power of y, as a DOUBLE.", Example: "2 ^ 10", Result: "1024.0"},
		Bind: bindPower,
	}, {
		Doc:  Doc{Name: "neg", Signature: "-x", Help: "Negates a number or interval.", Example: "-(1 + 2)", Result: "-3"},
		Bind: overloads(bindNumber(negateNumber), takes(vector.Interval, negateInterval, vector.Interval)),
	}, {
		Doc:  Doc{Name: "pos", Signature: "+x", Help: "The number itself.", Example: "+(1 + 2)", Result: "3"},
		Bind: bindNumber(copyFirstArgument),
	}}
}

var (
	bindQuotient  = takes(vector.Double, divideDoubles, vector.Double, vector.Double)
	bindRemainder = bindNumbers(remainderExact, remainderDoubles)
	bindPower     = takes(vector.Double, combineDoubles(power), vector.Double, vector.Double)
)

// bindNumber binds a function whose result has the type of its one number.
func bindNumber(kernel Kernel) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) == 1 {
			if t, ok := numberType(args[0]); ok {
				return Bound{Params: []vector.Type{t}, Result: t, Kernel: kernel}, nil
			}
		}
		return Bound{}, ErrArguments
	}
}

// bindNumbers binds a function of two numbers whose result has their common type.
func bindNumbers(exact, doubles Kernel) binder {
	return func(args []Arg) (Bound, error) {
		a, b, ok := numberPair(args)
		if !ok {
			return Bound{}, ErrArguments
		}
		t, _ := widerType(a, b)
		bound := Bound{Params: []vector.Type{t, t}, Result: t, Kernel: exact}
		if t.Kind == vector.Double {
			bound.Kernel = doubles
		}
		return bound, nil
	}
}

func numberPair(args []Arg) (a, b vector.Type, ok bool) {
	if len(args) != 2 {
		return a, b, false
	}
	a, first := numberType(args[0])
	b, second := numberType(args[1])
	return a, b, first && second
}

// maxProductScale leaves a product of decimals 14 digits before the point.
const maxProductScale = 24

func bindProduct(args []Arg) (Bound, error) {
	a, b, ok := numberPair(args)
	if !ok {
		return Bound{}, ErrArguments
	}
	result, _ := widerType(a, b)
	scale := a.Scale + b.Scale
	if result.Kind == vector.Double || scale > max(maxProductScale, a.Scale, b.Scale) {
		return takes(vector.Double, multiplyDoubles, vector.Double, vector.Double)(args)
	}
	result.Scale = scale
	return Bound{Params: []vector.Type{a, b}, Result: result, Kernel: multiplyExact}, nil
}

func bindIntegerQuotient(args []Arg) (Bound, error) {
	if a, b, ok := numberPair(args); ok && a.IsInteger() && b.IsInteger() {
		return bindNumbers(divideIntegers, nil)(args)
	}
	return bindQuotient(args)
}

// magnitudeBound returns a number that no magnitude in xs exceeds, and at most twice the largest.
func magnitudeBound(xs []int64) uint64 {
	var bound int64
	for _, x := range xs {
		sign := x >> 63
		bound |= (x ^ sign) - sign
	}
	return uint64(bound)
}

// bothNarrow returns the digits of two exact numbers and of their result, if 64 bits hold every argument.
func bothNarrow(args []*vector.Vector, out *vector.Vector) (a, b, result []int64, ok bool) {
	a = args[0].Ints
	return a, args[1].Ints[:len(a)], out.Ints[:len(a)], !args[0].IsWide() && !args[1].IsWide()
}

// setExact sets a row of a BIGINT or DECIMAL, and reports whether it fits.
func setExact(out *vector.Vector, i int, x decimal.Int) (fits bool) {
	if out.Type.Kind == vector.BigInt {
		out.Ints[i], fits = x.Small()
		return fits
	}
	out.SetDecimal(i, x)
	return true
}

// combineWide is the 128-bit way of an operator, for a batch that may overflow 64 bits.
func combineWide(symbol string, operate func(x, y decimal.Int) (decimal.Int, bool), args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		if x, ok := operate(args[0].Decimal(i), args[1].Decimal(i)); !ok || !setExact(out, i, x) {
			return operatorOverflow(symbol, args, out, i)
		}
	}
	return nil
}

func addExact(args []*vector.Vector, out *vector.Vector) error {
	if a, b, result, ok := bothNarrow(args, out); ok && primitive.Add(result, a, b) {
		return nil
	}
	return combineWide("+", decimal.Int.Add, args, out)
}

func subtractExact(args []*vector.Vector, out *vector.Vector) error {
	if a, b, result, ok := bothNarrow(args, out); ok && primitive.Subtract(result, a, b) {
		return nil
	}
	return combineWide("-", decimal.Int.Sub, args, out)
}

func multiplyExact(args []*vector.Vector, out *vector.Vector) error {
	if a, b, result, ok := bothNarrow(args, out); ok && primitive.Multiply(result, a, b) {
		return nil
	}
	return combineWide("*", decimal.Int.Mul, args, out)
}

func divideIntegers(args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Ints {
		y := args[1].Decimal(i)
		if y == (decimal.Int{}) {
			out.SetNull(i)
		} else if quotient, _ := args[0].Decimal(i).QuoRem(y); !setExact(out, i, quotient) {
			return operatorOverflow("//", args, out, i)
		}
	}
	return nil
}

func remainderExact(args []*vector.Vector, out *vector.Vector) error {
	a, b, result, narrow := bothNarrow(args, out)
	for i := range a {
		switch y := args[1].Decimal(i); {
		case y == decimal.Int{}:
			out.SetNull(i)
		case narrow:
			result[i] = a[i] % b[i]
		case y.Hi == 0 && args[0].Decimal(i).Hi == 0: // as for a hash
			out.SetDecimal(i, decimal.Int{Lo: uint64(a[i]) % y.Lo})
		default:
			_, remainder := args[0].Decimal(i).QuoRem(y)
			out.SetDecimal(i, remainder)
		}
	}
	return nil
}

func negateNumber(args []*vector.Vector, out *vector.Vector) error {
	for i, f := range args[0].Floats {
		out.Floats[i] = -f
	}
	if !args[0].IsWide() && magnitudeBound(args[0].Ints) < 1<<63 {
		for i, x := range args[0].Ints {
			out.Ints[i] = -x
		}
		return nil
	}
	for i := range out.Ints {
		if !setExact(out, i, args[0].Decimal(i).Neg()) {
			return callOverflow("-", args, out, i)
		}
	}
	return nil
}

func bothDoubles(args []*vector.Vector, out *vector.Vector) (a, b, result []float64) {
	a = args[0].Floats
	return a, args[1].Floats[:len(a)], out.Floats[:len(a)]
}

func addDoubles(args []*vector.Vector, out *vector.Vector) error {
	a, b, result := bothDoubles(args, out)
	for i, x := range a {
		result[i] = x + b[i]
	}
	return nil
}

func subtractDoubles(args []*vector.Vector, out *vector.Vector) error {
	a, b, result := bothDoubles(args, out)
	for i, x := range a {
		result[i] = x - b[i]
	}
	return nil
}

func multiplyDoubles(args []*vector.Vector, out *vector.Vector) error {
	a, b, result := bothDoubles(args, out)
	for i, x := range a {
		result[i] = x * b[i]
	}
	return nil
}

func divideDoubles(args []*vector.Vector, out *vector.Vector) error {
	a, b, result := bothDoubles(args, out)
	for i, x := range a {
		result[i] = x / b[i]
		if b[i] == 0 {
			out.SetNull(i)
		}
	}
	return nil
}

func remainderDoubles(args []*vector.Vector, out *vector.Vector) error {
	a, b, result := bothDoubles(args, out)
	for i, x := range a {
		result[i] = remainder(x, b[i])
		if b[i] == 0 {
			out.SetNull(i)
		}
	}
	return nil
}

// remainder is math.Mod, which takes a step for each bit of the quotient.
func remainder(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	if quotient := math.Trunc(a / b); quotient < 1<<52 {
		// The result is exact, and negative only if the quotient was rounded up to a whole number.
		if rest := math.FMA(-quotient, b, a); rest >= 0 {
			return math.Copysign(rest, x)
		}
	}
	return math.Mod(x, y)
}

func combineDoubles(f func(x, y float64) float64) Kernel {
	return func(args []*vector.Vector, out *vector.Vector) error {
		a, b, result := bothDoubles(args, out)
		for i, x := range a {
			result[i] = f(x, b[i])
		}
		return nil
	}
}
