package aggregate

import (
	"errors"
	"math"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

var errVarianceRange = errors.New("the variance is out of range: a value is infinite, NaN or too large to square")

var spreadAggregates = []functions.Aggregate{
	{
		Doc: functions.Doc{
			Name: "stddev_samp", Aliases: []string{"stddev"}, Signature: "stddev_samp(x)",
			Help:    "The sample standard deviation; NULL for fewer than two values.",
			Example: "round(stddev_samp(qty), 3)", Result: "2.449",
		},
		Bind: bindUniform(1, vector.Double, func() functions.Accumulator { return &spreadAccumulator{lost: 1, root: true} }),
	},
	{
		Doc: functions.Doc{
			Name: "stddev_pop", Signature: "stddev_pop(x)", Help: "The population standard deviation.",
			Example: "round(stddev_pop(qty), 3)", Result: "2.121",
		},
		Bind: bindUniform(1, vector.Double, func() functions.Accumulator { return &spreadAccumulator{root: true} }),
	},
	{
		Doc: functions.Doc{
			Name: "var_samp", Aliases: []string{"variance"}, Signature: "var_samp(x)",
			Help:    "The sample variance; NULL for fewer than two values.",
			Example: "var_samp(qty)", Result: "6.0",
		},
		Bind: bindUniform(1, vector.Double, func() functions.Accumulator { return &spreadAccumulator{lost: 1} }),
	},
	{
		Doc: functions.Doc{
			Name: "var_pop", Signature: "var_pop(x)", Help: "The population variance.",
			Example: "var_pop(qty)", Result: "4.5",
		},
		Bind: bindUniform(1, vector.Double, func() functions.Accumulator { return new(spreadAccumulator) }),
	},
	{
		Doc: functions.Doc{
			Name: "sem", Signature: "sem(x)", Help: "The standard error of the mean: stddev_pop over the square root of the count.",
			Example: "round(sem(qty), 3)", Result: "1.061",
		},
		Bind: bindUniform(1, vector.Double, func() functions.Accumulator { return &spreadAccumulator{root: true, ofMean: true} }),
	},
	{
		Doc: functions.Doc{
			Name: "covar_samp", Signature: "covar_samp(y, x)",
			Help:    "The sample covariance of the rows where neither is NULL; NULL for fewer than two.",
			Example: "covar_samp(qty, price)", Result: "-2.75",
		},
		Bind: bindUniform(2, vector.Double, func() functions.Accumulator { return &pairAccumulator{result: covariance(1)} }),
	},
	{
		Doc: functions.Doc{
			Name: "covar_pop", Signature: "covar_pop(y, x)", Help: "The population covariance of the rows where neither is NULL.",
			Example: "covar_pop(qty, price)", Result: "-2.0625",
		},
		Bind: bindUniform(2, vector.Double, func() functions.Accumulator { return &pairAccumulator{result: covariance(0)} }),
	},
	{
		Doc: functions.Doc{
			Name: "corr", Signature: "corr(y, x)",
			Help:    "Pearson's correlation of the rows where neither is NULL; NaN if one of them never varies.",
			Example: "round(corr(qty, price), 3)", Result: "-0.988",
		},
		Bind: bindUniform(2, vector.Double, func() functions.Accumulator { return &pairAccumulator{result: correlation} }),
	},
}

// moments sums the distances of values from an origin, and their squares.
//
// The origin is one of the values, so the subtraction in centralProducts
// cancels at most log10(count) of the 32 digits. Welford's method keeps its
// mean in 16 digits, and so loses most of a small spread of large values.
type moments struct {
	count, origin float64
	sum, squares  precise
}

var momentsKinds = slices.Repeat([]vector.Kind{vector.Double}, 6)

func (m *moments) store(state []*vector.Vector, i int) {
	state[0].Floats[i], state[1].Floats[i] = m.count, m.origin
	m.sum.store(state[2:], i)
	m.squares.store(state[4:], i)
}

func loadMoments(state []*vector.Vector, i int) moments {
	return moments{state[0].Floats[i], state[1].Floats[i], loadPrecise(state[2:], i), loadPrecise(state[4:], i)}
}

// add returns the value's distance from the origin.
func (m *moments) add(x float64) precise {
	if m.count == 0 {
		m.origin = x
	}
	distance := preciseSum(x, -m.origin)
	m.count++
	m.sum.add(distance)
	m.squares.add(distance.looseTimes(distance))
	return distance
}

func (m *moments) merge(other *moments) {
	switch {
	case m.count == 0:
		*m = *other
	case other.count == 1:
		m.add(other.origin)
	case other.count != 0:
		shift := preciseSum(other.origin, -m.origin)
		sum := other.sum.plus(shift.times(precise{high: other.count}))
		m.squares.add(other.squares.plus(shift.times(sum.plus(other.sum))))
		m.sum.add(sum)
		m.count += other.count
	}
}

// centralProducts turns a sum of products of distances from the origins of x
// and y into one of distances from their means.
func centralProducts(products precise, x, y *moments) precise {
	return products.minus(x.sum.times(y.sum.over(precise{high: y.count})))
}

func (m *moments) mean() precise {
	return m.sum.over(precise{high: m.count}).plus(precise{high: m.origin})
}

// spread returns the root of centralSquares, or 0 if that is out of range.
func (m *moments) spread() float64 {
	squares, _ := m.centralSquares()
	return math.Sqrt(squares)
}

// centralSquares returns the sum of squared distances from the mean.
func (m *moments) centralSquares() (float64, error) {
	if m.count == 1 {
		return 0, nil
	}
	squares := centralProducts(m.squares, m, m).rounded(0)
	if math.IsNaN(squares) || math.IsInf(squares, 0) {
		return 0, errVarianceRange
	}
	return max(squares, 0), nil
}

type spreadAccumulator struct {
	groupStates[spreadState]
	lost         float64 // degrees of freedom: 1 for a sample
	root, ofMean bool
}

type spreadState struct {
	moments
	_ [16]byte // fills the cache line, so that no group lies across two
}

func (a *spreadAccumulator) Update(groups []uint32, args []*vector.Vector) error {
	groups, args = a.present(groups, args, 1)
	states, values := a.states, args[0].Floats[:len(groups)]
	for i, g := range groups {
		states[g].add(values[i])
	}
	return nil
}

func (a *spreadAccumulator) Width() int { return len(momentsKinds) }

func (a *spreadAccumulator) Export(from, to int) []*vector.Vector {
	state := a.exportAs(to-from, momentsKinds...)
	for i := range to - from {
		a.states[from+i].store(state, i)
	}
	return state
}

func (a *spreadAccumulator) Merge(groups []uint32, state []*vector.Vector) error {
	for i, g := range groups {
		other := loadMoments(state, i)
		a.states[g].merge(&other)
	}
	return nil
}

func (a *spreadAccumulator) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(vector.Double.Type(), to-from)
	for i := range to - from {
		group := &a.states[from+i]
		if group.count <= a.lost {
			a.out.SetNull(i)
			continue
		}
		squares, err := group.centralSquares()
		if err != nil {
			return nil, err
		}
		a.out.Floats[i] = squares / (group.count - a.lost)
		if a.ofMean {
			a.out.Floats[i] /= group.count
		}
		if a.root {
			a.out.Floats[i] = math.Sqrt(a.out.Floats[i])
		}
	}
	return &a.out, nil
}
