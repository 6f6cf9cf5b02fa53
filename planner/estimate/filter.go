package estimate

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

const (
	// unknownSelectivity is that of a condition of which neither statistics nor a sample tell anything.
	unknownSelectivity = 1.0 / 3
	// beyondComputedBounds is the share of rows taken to lie outside bounds that no table has stated.
	beyondComputedBounds = 0.02
	// fewestHits is how many rows of a sample must pass a condition for their share to be believed.
	fewestHits       = 8
	leastSelectivity = 1e-9
)

// A filter is the estimated effect of some conditions.
type filter struct {
	selectivity float64
	tests       map[int]test              // by column
	stretches   map[*logical.Node]float64 // for each scan, what the tests of its sorted columns leave
	implied     map[*logical.Node]float64 // and what other conditions imply for those
}

// A test is the effect of the conditions that read one column and no other.
type test struct {
	selectivity float64
	values      float64 // the most that pass
	bounds
}

func (e *Estimator) filterOf(n *logical.Node) *filter {
	return memoized(e.filters, n, func() *filter { return e.scopeOf(n.Inputs[0]).filter(n.Op.(logical.Filter).Conditions) })
}

// filter takes the conditions on different columns to be independent, unless a table is sorted by both.
func (s scope) filter(conditions []*expr.Expr) *filter {
	f := &filter{1, map[int]test{}, map[*logical.Node]float64{}, map[*logical.Node]float64{}}
	var tested logical.ExprIndex
	byColumn := map[int][]*expr.Expr{}
	for _, condition := range conditions {
		if columns := columnsIn(condition); len(columns) == 1 {
			tested.Add(columns[0])
			byColumn[columns[0].Column] = append(byColumn[columns[0].Column], condition)
		} else {
			f.selectivity *= s.checked(condition, s.selectivity(condition))
			s.noteImpliedStretch(f, condition, columns)
		}
	}
	for _, read := range tested.Exprs {
		c, own := s.column(read), byColumn[read.Column]
		t := s.test(c, own)
		t.selectivity = s.checked(conjunction(own), t.selectivity)
		share := t.selectivity
		if f.tests[read.Column] = t; c.base != nil && !s.unsampled && c.base.sample().sorted {
			before := cmp.Or(f.stretches[c.source], 1)
			share, f.stretches[c.source] = min(share/before, 1), min(share, before)
		}
		f.selectivity *= share
	}
	return f
}

// noteImpliedStretch notes what an OR of several columns leaves of a table that is sorted by one of them.
func (s scope) noteImpliedStretch(f *filter, condition *expr.Expr, columns []*expr.Expr) {
	if condition.Op != expr.Or || s.unsampled {
		return
	}
	for _, read := range columns {
		if c := s.column(read); c.base != nil && c.base.sample().sorted {
			share := s.test(c, logical.Implied([]*expr.Expr{condition}, logical.Referenced(read))).selectivity
			f.implied[c.source] = min(max(share, leastSelectivity), cmp.Or(f.implied[c.source], 1))
		}
	}
}

func conjunction(conditions []*expr.Expr) *expr.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &expr.Expr{Op: expr.And, Type: vector.Boolean.Type(), Args: conditions}
}

// apply returns a column after the filter, given the rows before it.
func (f *filter) apply(read *expr.Expr, c column, rows float64) column {
	t, tested := f.tests[read.Column]
	stretch := min(cmp.Or(f.stretches[c.source], 1), cmp.Or(f.implied[c.source], 1))
	own := 1.0 // the part of the selectivity that takes whole values away
	switch {
	case tested:
		own, c.stretch = t.selectivity, c.stretch*stretch
		sourceRows := c.sourceRows
		c = c.narrowed(min(own/max(1-c.nulls, own), t.values/c.domain))
		c.distinct, c.nulls, c.bounds, c.sourceRows = min(c.distinct, c.domain), 0, t.bounds, max(sourceRows*own, 1)
	case stretch < 1:
		before := c.domain
		c = c.within(c.stretch * stretch)
		own = c.domain / before
		c.sourceRows = max(c.sourceRows*own, 1)
	}
	return c.thinned(rows*own, f.selectivity/own)
}

// checked corrects the selectivity of a condition by the sample, which knows of skew, and of what functions give.
func (s scope) checked(condition *expr.Expr, selectivity float64) float64 {
	batch, placed, table := s.sampleFor(condition, (*tableColumn).isTypical)
	if batch == nil {
		return max(selectivity, leastSelectivity)
	}
	hits := memoized(s.sampled, sampledExpr{placed.String(), table, true}, func() float64 {
		passed, err := expr.CompileSelector(vector.WithMemory(s.ctx, 0), placed)(batch, nil)
		if err != nil {
			return selectivity * float64(batch.Len)
		}
		return float64(len(passed))
	})
	rows := float64(batch.Len)
	if hits >= fewestHits || rows >= table.rows {
		return max(hits, 0.5) / rows
	}
	return max(min(selectivity, (hits+1)/rows), hits/2/rows, leastSelectivity)
}

// test estimates conditions on one column from its statistics.
func (s scope) test(c column, conditions []*expr.Expr) test {
	t := test{1, math.Inf(1), c.bounds}
	limits, listed := bounds{least: math.Inf(-1), most: math.Inf(1)}, 1.0
	for _, condition := range conditions {
		operator, operand, constants := comparison(condition)
		limit, isPlain := math.NaN(), operand != nil && logical.IsColumn(withoutCasts(operand))
		if isPlain {
			limit = magnitude(constants[0].Value)
		}
		switch {
		case isPlain && operator == "=":
			t.values, listed = min(t.values, float64(len(constants))), min(listed, s.selectivity(condition))
		case condition.Op == expr.Or && lists.All(condition.Args, isEquality):
			listed = min(listed, s.selectivity(condition))
		case math.IsNaN(limit) || !c.isKnown():
			t.selectivity *= s.selectivity(condition)
		case operator == "<":
			limits.most = min(limits.most, limit-c.step)
		case operator == "<=":
			limits.most = min(limits.most, limit)
		case operator == ">":
			limits.least = max(limits.least, limit+c.step)
		default:
			limits.least = max(limits.least, limit)
		}
	}
	if part, share := c.clipped(limits); share < 1 {
		if c.base == nil || !c.base.stated {
			share = max(share, beyondComputedBounds)
		}
		t.bounds, listed = part, min(listed, max(share, 1/c.domain)*(1-c.nulls))
	}
	t.selectivity *= listed // a query seldom lists values that its other conditions rule out
	return t
}

func isEquality(e *expr.Expr) bool {
	operator, _, _ := comparison(e)
	return operator == "="
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// comparison takes apart a comparison with constants, as if they stood on the right. Of any other condition, the operand is nil.
func comparison(e *expr.Expr) (operator string, operand *expr.Expr, constants []*expr.Expr) {
	switch {
	case e.Op == expr.In && len(e.Args) > 1:
		return "=", e.Args[0], e.Args[1:]
	case e.Op != expr.Call || mirrored[e.Name] == "":
	case logical.IsConstant(e.Args[1]):
		return e.Name, e.Args[0], e.Args[1:]
	case logical.IsConstant(e.Args[0]):
		return mirrored[e.Name], e.Args[1], e.Args[:1]
	}
	return "", nil, nil
}

// selectivity estimates the share of rows that pass a condition, from statistics.
func (s scope) selectivity(e *expr.Expr) float64 {
	if operator, operand, constants := comparison(e); operator == "=" {
		c := s.describe(operand)
		return min(float64(len(constants))/c.domain, 1) * (1 - c.nulls)
	}
	switch {
	case e.Op == expr.And:
		return s.filter(e.Args).selectivity
	case e.Op == expr.Or:
		return s.anyOf(e.Args)
	case logical.IsColumn(e):
		return cmp.Or(s.column(e).truth, 0.5)
	case logical.IsCall(e, "not"):
		return 1 - s.selectivity(e.Args[0])
	case logical.IsCall(e, "is null") && logical.IsColumn(e.Args[0]):
		return s.column(e.Args[0]).nulls
	case logical.IsCall(e, "="):
		return s.equal(e.Args)
	case logical.IsCall(e, "<>"), logical.IsCall(e, "is distinct from"):
		return max(1-s.equal(e.Args), unknownSelectivity)
	}
	return unknownSelectivity
}

func (s scope) equal(sides []*expr.Expr) float64 {
	a, b := s.describe(sides[0]), s.describe(sides[1])
	if a.base != nil && a.base == b.base && a.source == b.source { // one column under two names
		return 1 - a.nulls
	}
	return 1 / max(a.domain, b.domain)
}

// anyOf adds up alternatives that each want other values of one column, and takes any others to be independent.
func (s scope) anyOf(alternatives []*expr.Expr) float64 {
	const mostEstimated = 16 // the rest are taken to be like these
	s.unsampled = true       // the whole is checked
	estimated := alternatives[:min(len(alternatives), mostEstimated)]
	sum, none, repeats := 0.0, 1.0, float64(len(alternatives))/float64(len(estimated))
	for _, e := range estimated {
		share := s.filter([]*expr.Expr{e}).selectivity
		sum, none = sum+share, none*(1-share)
	}
	first := columnsIn(estimated[0])
	if len(first) == 1 && !slices.ContainsFunc(estimated, func(e *expr.Expr) bool { return !logical.Referenced(first...).Covers(e) }) {
		return min(sum*repeats, 1)
	}
	return 1 - math.Pow(none, repeats)
}
