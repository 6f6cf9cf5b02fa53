package aggregate

import (
	"math"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// The first argument of these is y, so it is the x of their pairMoments.
func regressionAggregates() []functions.Aggregate {
	doc := func(name, help, result string) functions.Doc {
		return functions.Doc{Name: name, Signature: name + "(y, x)", Help: help, Example: "round(" + name + "(price, qty), 3)", Result: result}
	}
	entry := func(name, help, result string, statistic pairStatistic) functions.Aggregate {
		return functions.Aggregate{
			Doc: doc(name, help, result), Bind: bindUniform(2, vector.Double, func() functions.Accumulator { return &pairAccumulator{result: statistic} }),
		}
	}
	squares := func(m *moments) (float64, bool, error) {
		sum, err := m.centralSquares()
		return sum, true, err
	}
	return []functions.Aggregate{
		entry("regr_slope", "The slope; NaN if x never varies.", "-0.458", regressionSlope),
		entry("regr_intercept", "The line's y where x is 0; NULL if x never varies.", "4.333", regressionIntercept),
		entry("regr_r2", "The share of y's variance that the line explains; NULL if x never varies.", "0.976", regressionFit),
		{Doc: doc("regr_count", "The number of rows.", "4"), Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
			bound, err := bindUniform(2, vector.Double, func() functions.Accumulator { return new(pairCount) })(args)
			bound.Result = vector.BigInt.Type()
			return bound, err
		}},
		entry("regr_avgx", "The mean of x.", "4.0", func(p *pairMoments) (float64, bool, error) { return finiteMean(&p.y) }),
		entry("regr_avgy", "The mean of y.", "2.5", func(p *pairMoments) (float64, bool, error) { return finiteMean(&p.x) }),
		entry("regr_sxx", "The sum of the squared distances of x from its mean.", "18.0", func(p *pairMoments) (float64, bool, error) { return squares(&p.y) }),
		entry("regr_syy", "The same of y.", "3.875", func(p *pairMoments) (float64, bool, error) { return squares(&p.x) }),
		entry("regr_sxy", "The sum of the products of both distances.", "-8.25", func(p *pairMoments) (float64, bool, error) {
			return p.centralProducts(p.x.spread(), p.y.spread()), true, nil
		}),
	}
}

// finiteMean fails as a variance does, since distances from an infinite origin say nothing.
func finiteMean(m *moments) (float64, bool, error) {
	if m.count == 1 {
		return m.origin, true, nil
	}
	squares, err := m.centralSquares()
	return m.mean().rounded(math.Sqrt(squares)), true, err
}

func regressionSlope(p *pairMoments) (float64, bool, error) {
	squares, err := p.y.centralSquares()
	if squares == 0 {
		return math.NaN(), true, err
	}
	return p.centralProducts(p.x.spread(), math.Sqrt(squares)) / squares, true, err
}

func regressionIntercept(p *pairMoments) (float64, bool, error) {
	squares, err := p.y.centralSquares()
	slope := centralProducts(p.products, &p.x, &p.y).over(centralProducts(p.y.squares, &p.y, &p.y))
	size := p.x.spread() * (1 + math.Abs(p.y.mean().float())/math.Sqrt(squares))
	return p.x.mean().minus(slope.times(p.y.mean())).rounded(size), squares != 0, err
}

func regressionFit(p *pairMoments) (float64, bool, error) {
	xSquares, xErr := p.y.centralSquares()
	if xSquares == 0 {
		return 0, false, xErr
	}
	ySquares, yErr := p.x.centralSquares()
	if ySquares == 0 {
		return 1, true, yErr
	}
	r := p.correlation(xSquares, ySquares)
	return r * r, true, yErr
}

// pairCount counts the rows in which neither argument is NULL.
type pairCount struct{ Count }

func (c *pairCount) Update(groups []uint32, args []*vector.Vector) error {
	groups, _ = c.present(groups, args, 2)
	return c.Count.Update(groups, nil)
}
