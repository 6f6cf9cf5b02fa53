package aggregate

import (
	"math"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

var shapeAggregates = []functions.Aggregate{{
	Doc: functions.Doc{
		Name: "skewness", Signature: "skewness(x)", Help: "The sample skewness; NULL for fewer than three values, and NaN if they are all equal.",
		Example: "round(skewness(price), 3)", Result: "0.639",
	},
	Bind: bindShape(3, func(n, variance, third, _ float64) (float64, bool) {
		return math.Sqrt(n*(n-1)) / (n - 2) * third / (variance * math.Sqrt(variance)), true
	}),
}, {
	Doc: functions.Doc{
		Name: "kurtosis", Signature: "kurtosis(x)", Help: "The sample excess kurtosis; NULL for fewer than four values, or if they are all equal.",
		Example: "round(kurtosis(qty), 3)", Result: "1.5",
	},
	Bind: bindShape(4, func(n, variance, _, fourth float64) (float64, bool) {
		return (n - 1) * ((n+1)*fourth/(variance*variance) - 3*(n-1)) / ((n - 2) * (n - 3)), variance > 0
	}),
}, {
	Doc: functions.Doc{
		Name: "kurtosis_pop", Signature: "kurtosis_pop(x)", Help: "The population excess kurtosis; NULL if the values are all equal.",
		Example: "kurtosis_pop(qty)", Result: "-1.0",
	},
	Bind: bindShape(2, func(_, variance, _, fourth float64) (float64, bool) {
		return fourth/(variance*variance) - 3, variance > 0
	}),
}}

// A shapeStatistic is of a count and the central moments. It reports whether it has a value.
type shapeStatistic func(n, variance, third, fourth float64) (float64, bool)

func bindShape(fewest float64, result shapeStatistic) func([]functions.Arg) (functions.BoundAggregate, error) {
	return bindUniform(1, vector.Double, func() functions.Accumulator { return &shapeAccumulator{fewest: fewest, result: result} })
}

// powerSums is moments up to the fourth power. The sum of the zeroth is the count.
type powerSums struct {
	origin float64
	sums   [5]precise
}

func (p *powerSums) add(x float64) {
	if p.sums[0].high == 0 {
		p.origin = x
	}
	distance := preciseSum(x, -p.origin)
	square := distance.times(distance)
	p.sums[0].high++
	p.sums[1].add(distance)
	p.sums[2].add(square)
	p.sums[3].add(square.times(distance))
	p.sums[4].add(square.times(square))
}

func (p *powerSums) merge(other *powerSums) {
	switch count := other.sums[0].high; {
	case p.sums[0].high == 0:
		*p = *other
	case count == 1:
		p.add(other.origin)
	case count != 0:
		for power, sum := range other.shifted(preciseSum(other.origin, -p.origin)) {
			p.sums[power].add(sum)
		}
	}
}

// shifted returns the sums of the distances, each made longer by some amount.
func (p *powerSums) shifted(by precise) [5]precise {
	sums := p.sums
	for round := 1; round < len(sums); round++ { // Pascal's triangle gives the binomial coefficients
		for power := len(sums) - 1; power >= round; power-- {
			sums[power] = sums[power].plus(by.times(sums[power-1]))
		}
	}
	return sums
}

type shapeAccumulator struct {
	groupStates[powerSums]
	fewest float64
	result shapeStatistic
}

func (a *shapeAccumulator) Update(groups []uint32, args []*vector.Vector) error {
	groups, args = a.present(groups, args, 1)
	for i, g := range groups {
		a.states[g].add(args[0].Floats[i])
	}
	return nil
}

func (a *shapeAccumulator) Width() int { return 1 + 2*len(powerSums{}.sums) }

func (a *shapeAccumulator) Export(from, to int) []*vector.Vector {
	state := a.exportAs(to-from, slices.Repeat([]vector.Kind{vector.Double}, a.Width())...)
	for i, group := range a.states[from:to] {
		state[0].Floats[i] = group.origin
		for power, sum := range group.sums {
			sum.store(state[1+2*power:], i)
		}
	}
	return state
}

func (a *shapeAccumulator) Merge(groups []uint32, state []*vector.Vector) error {
	for i, g := range groups {
		other := powerSums{origin: state[0].Floats[i]}
		for power := range other.sums {
			other.sums[power] = loadPrecise(state[1+2*power:], i)
		}
		a.states[g].merge(&other)
	}
	return nil
}

func (a *shapeAccumulator) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(vector.Double.Type(), to-from)
	for i, group := range a.states[from:to] {
		n, known := group.sums[0].high, false
		if n >= a.fewest {
			central := group.shifted(group.sums[1].over(precise{high: -n}))
			squares := central[2].rounded(0)
			variance, third, fourth := squares/n, central[3].rounded(squares*math.Sqrt(squares))/n, central[4].rounded(0)/n
			if math.IsNaN(fourth) || math.IsInf(fourth, 0) {
				return nil, errVarianceRange
			}
			a.out.Floats[i], known = a.result(n, variance, third, fourth)
		}
		if !known {
			a.out.SetNull(i)
		}
	}
	return &a.out, nil
}
