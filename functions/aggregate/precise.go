package aggregate

import (
	"math"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// precise is a number of about 32 digits, held as the sum of two doubles. It
// keeps rounding errors, which vary with the order of rows, out of results.
type precise struct{ high, low float64 }

// preciseSum returns a+b without error, by Knuth's two-sum.
func preciseSum(a, b float64) precise {
	sum := a + b
	part := sum - a
	return precise{sum, (a - (sum - part)) + (b - part)}
}

func preciseOf(x decimal.Int) precise {
	const half = 1<<32 - 1
	sum := preciseSum(float64(x.Hi>>32)*0x1p96, float64(x.Hi&half)*0x1p64)
	return sum.plus(preciseSum(float64(x.Lo>>32)*0x1p32, float64(x.Lo&half)))
}

// add is plus for hot loops: it lets low grow rather than pass it on to high.
func (x *precise) add(y precise) {
	sum := preciseSum(x.high, y.high)
	x.high = sum.high
	x.low += sum.low + y.low
}

func (x precise) plus(y precise) precise {
	x.add(y)
	return x.normal()
}

func (x precise) minus(y precise) precise { return x.plus(precise{-y.high, -y.low}) }

func (x precise) times(y precise) precise { return x.looseTimes(y).normal() }

// looseTimes is times for hot loops, as add is plus.
func (x precise) looseTimes(y precise) precise {
	// The conversions stop the compiler from fusing a product into a later sum.
	high := float64(x.high * y.high)
	return precise{high, math.FMA(x.high, y.high, -high) + float64(x.high*y.low) + float64(x.low*(y.high+y.low))}
}

func (x precise) over(y precise) precise {
	guess := x.float() / y.float()
	return preciseSum(guess, x.minus(y.times(precise{high: guess})).float()/y.float())
}

func (x precise) normal() precise { return preciseSum(x.high, x.low) }
func (x precise) float() float64  { return x.high + x.low }

// rounded returns x to 72 bits of the size of the numbers that it was computed from. The bits beyond
// hold rounding errors, which a difference near zero would show. It rounds up not from one half
// but from a point that no short binary fraction lies near, so that no error decides a tie.
func (x precise) rounded(size float64) float64 {
	_, exponent := math.Frexp(max(size, math.Abs(x.float())))
	high, low := scaled(x.high, 72-exponent), scaled(x.low, 72-exponent)
	whole := math.Floor(high)
	return scaled(whole+math.Floor(high-whole+low+math.Sqrt2-1), exponent-72)
}

// scaled is math.Ldexp, which takes several times as long as a product.
func scaled(x float64, exponent int) float64 {
	if exponent < -1022 || exponent > 1023 {
		return math.Ldexp(x, exponent)
	}
	return float64(x * math.Float64frombits(uint64(exponent+1023)<<52))
}

func (x precise) store(state []*vector.Vector, i int) {
	state[0].Floats[i], state[1].Floats[i] = x.high, x.low
}

func loadPrecise(state []*vector.Vector, i int) precise {
	return precise{state[0].Floats[i], state[1].Floats[i]}
}
