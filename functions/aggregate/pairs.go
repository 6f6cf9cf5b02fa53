package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/vector"
)

// pairAccumulator gives a statistic of pairs of numbers.
type pairAccumulator struct {
	groupStates[pairMoments]
	result pairStatistic
}

// A pairStatistic is of at least one pair. It reports whether it has a value.
type pairStatistic func(p *pairMoments) (float64, bool, error)

type pairMoments struct {
	x, y     moments // of the first argument and the second
	products precise // of the distances of x and y from their origins
}

var pairKinds = slices.Concat(momentsKinds, momentsKinds, []vector.Kind{vector.Double, vector.Double})

func (a *pairAccumulator) Update(groups []uint32, args []*vector.Vector) error {
	groups, args = a.present(groups, args, 2)
	states, xs, ys := a.states, args[0].Floats, args[1].Floats
	for i, g := range groups {
		states[g].add(xs[i], ys[i])
	}
	return nil
}

func (p *pairMoments) add(x, y float64) { p.products.add(p.x.add(x).looseTimes(p.y.add(y))) }

func (a *pairAccumulator) Width() int { return len(pairKinds) }

func (a *pairAccumulator) Export(from, to int) []*vector.Vector {
	state, width := a.exportAs(to-from, pairKinds...), len(momentsKinds)
	for i := range to - from {
		group := &a.states[from+i]
		group.x.store(state, i)
		group.y.store(state[width:], i)
		group.products.store(state[2*width:], i)
	}
	return state
}

func (a *pairAccumulator) Merge(groups []uint32, state []*vector.Vector) error {
	width := len(momentsKinds)
	for i, g := range groups {
		a.states[g].merge(&pairMoments{loadMoments(state, i), loadMoments(state[width:], i), loadPrecise(state[2*width:], i)})
	}
	return nil
}

func (p *pairMoments) merge(other *pairMoments) {
	switch {
	case p.x.count == 0:
		*p = *other
	case other.x.count == 1:
		p.add(other.x.origin, other.y.origin)
	case other.x.count != 0:
		xShift, yShift := preciseSum(other.x.origin, -p.x.origin), preciseSum(other.y.origin, -p.y.origin)
		ySum := other.y.sum.plus(yShift.times(precise{high: other.y.count}))
		p.products.add(other.products.plus(xShift.times(ySum)).plus(yShift.times(other.x.sum)))
		p.x.merge(&other.x)
		p.y.merge(&other.y)
	}
}

func (a *pairAccumulator) Finish(from, to int) (*vector.Vector, error) {
	a.out.Reset(vector.Double.Type(), to-from)
	for i := range to - from {
		var known bool
		var err error
		if group := &a.states[from+i]; group.x.count > 0 {
			a.out.Floats[i], known, err = a.result(group)
		}
		if err != nil {
			return nil, err
		}
		if !known {
			a.out.SetNull(i)
		}
	}
	return &a.out, nil
}

// centralProducts takes the spreads of x and y.
func (p *pairMoments) centralProducts(xSpread, ySpread float64) float64 {
	return centralProducts(p.products, &p.x, &p.y).rounded(xSpread * ySpread)
}

// covariance takes the degrees of freedom that are lost: 1 for a sample.
func covariance(lost float64) pairStatistic {
	return func(p *pairMoments) (float64, bool, error) {
		return p.centralProducts(p.x.spread(), p.y.spread()) / (p.x.count - lost), p.x.count > lost, nil
	}
}

func correlation(p *pairMoments) (float64, bool, error) {
	xSquares, xErr := p.x.centralSquares()
	ySquares, yErr := p.y.centralSquares()
	return p.correlation(xSquares, ySquares), true, cmp.Or(xErr, yErr)
}

// correlation takes the centralSquares of both. It gives exactly 1 or -1 for a result within rounding error of it.
func (p *pairMoments) correlation(xSquares, ySquares float64) float64 {
	if xSquares == 0 || ySquares == 0 {
		return math.NaN()
	}
	xSpread, ySpread := math.Sqrt(xSquares), math.Sqrt(ySquares)
	correlation := p.centralProducts(xSpread, ySpread) / xSpread / ySpread
	if math.Abs(correlation) > 1-0x1p-50 {
		return math.Copysign(1, correlation)
	}
	return correlation
}
