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

// A Graph estimates the inner join of any of some inputs.
//
// Each equivalence class of keys divides the product of the inputs' rows by the domains
// of all its keys but the smallest. So the estimate hardly depends on the order of the joins.
type Graph struct {
	*logical.JoinGraph
	estimator *Estimator
	stretches map[*logical.Node]float64 // for each scan, the share that the bounds of other inputs' keys leave
	keys      [][]column                // for each member of each class
	leaves    []*Part
	effects   []effect
	whole     *Part
}

// An effect multiplies the rows of any join that has all of some inputs.
type effect struct {
	inputs int // how many
	factor float64
	// corrects says that it is for a key that is skewed, or whose columns are not independent. A join takes only the largest of those.
	corrects bool
	// second is, for an equality of which each side reads other inputs, how many the second reads. Their tallies have the value 1.
	second int
}

// A Part is the join of some of a Graph's inputs.
type Part struct {
	Rows    float64
	domains []tally // for each class with keys inside and outside it, the smallest domain inside
	effects []tally // for each effect with inputs inside and outside it, how many are inside
}

// HasOpenKeys reports whether a class of keys connects the part with other inputs.
func (p *Part) HasOpenKeys() bool { return len(p.domains) > 0 }

// A tally is a value for one class or effect, and the number of inputs that it comes from.
type tally struct {
	id, inputs int
	value      float64
}

func (e *Estimator) graphOf(n *logical.Node) *Graph {
	return memoized(e.graphs, n, func() *Graph { return e.Graph(logical.NewJoinGraph(n.Inputs, logical.Reads(n.Op))) })
}

// Graph returns the estimates for a graph of joins.
func (e *Estimator) Graph(joins *logical.JoinGraph) *Graph {
	g := &Graph{JoinGraph: joins, estimator: e, stretches: map[*logical.Node]float64{}}
	g.leaves = lists.Map(g.Inputs, func(n *logical.Node) *Part { return &Part{Rows: e.Rows(n)} })
	for _, class := range g.Classes {
		g.findStretches(class)
	}
	for id, class := range g.Classes {
		keys := lists.Map(class.Keys, func(key logical.Key) column { return g.scope().describe(key.Value) })
		for i, key := range class.Keys {
			leaf := g.leaves[key.Input]
			leaf.domains = append(leaf.domains, tally{id, 1, domainAmong(keys[i], keys)})
			if !class.NullsMatch {
				leaf.Rows *= max(1-keys[i].nulls, 0.01)
			}
		}
		g.keys = append(g.keys, keys)
	}
	for _, condition := range g.Others {
		inputs, second := g.InputsOf(condition), []int(nil)
		if key, ok := logical.AsEquality(condition); ok && len(g.InputsOf(key.Sides[0]))+len(g.InputsOf(key.Sides[1])) == len(inputs) {
			second = g.InputsOf(key.Sides[1])
		}
		g.addEffect(effect{factor: g.selectivity(condition, inputs)}, inputs, second)
	}
	g.correctCompositeKeys()
	g.correctSkewedKeys()
	return g
}

// domainAmong returns the domain of one of the keys of a class. If another is a stretch of consecutive
// integers, such as a year of a calendar, that matches its share of the key's range, whatever gaps the key has.
func domainAmong(key column, class []column) float64 {
	for _, other := range class {
		if key.stretch == 1 && other.stretch < 1 && key.step == 1 && key.isKnown() && other.base != nil && other.base.distinct == other.base.capacity() {
			return max(key.domain, min(key.capacity(), other.base.distinct))
		}
	}
	return key.domain
}

// selectivity returns that of a condition, less what an OR implies of single inputs, which are filtered by that already.
func (g *Graph) selectivity(condition *expr.Expr, inputs []int) float64 {
	own, s := []*expr.Expr{condition}, g.scope()
	s.unsampled = true
	share := s.filter(own).selectivity
	for i := 0; condition.Op == expr.Or && len(inputs) > 1 && i < len(inputs); i++ {
		share /= s.filter(logical.Implied(own, g.Inputs[inputs[i]].ColumnSet())).selectivity
	}
	return min(share, 1)
}

// findStretches notes where a sorted key, such as a calendar's, runs far beyond the keys that it
// is to match. The table's other sorted columns then have fewer values too.
func (g *Graph) findStretches(class logical.KeyClass) {
	keys := lists.Map(class.Keys, func(key logical.Key) column { return g.estimator.scopeOf(g.Inputs[key.Input]).describe(key.Value) })
	common := bounds{least: math.Inf(-1), most: math.Inf(1)}
	for _, c := range keys {
		if c.isKnown() {
			common.least, common.most = max(common.least, c.least), min(common.most, c.most)
		}
	}
	for i, c := range keys {
		if c.base == nil {
			continue
		}
		before := cmp.Or(g.stretches[c.source], c.stretch)
		if _, share := c.base.clipped(common); share > 0 && share < before/2 && c.base.sample().sorted {
			g.stretches[c.source] = share
			g.leaves[class.Keys[i].Input].Rows *= share / before
		}
	}
}

func (g *Graph) scope() scope {
	return scope{Estimator: g.estimator, column: func(read *expr.Expr) column {
		c := g.estimator.columnOf(g.Inputs[g.InputOf(read)], read)
		return c.within(cmp.Or(g.stretches[c.source], 1))
	}}
}

func (g *Graph) addEffect(e effect, inputs, second []int) {
	if e.inputs, e.second = len(inputs), len(second); e.inputs == 1 {
		g.leaves[inputs[0]].Rows *= e.factor
	} else {
		for _, input := range inputs {
			g.leaves[input].effects = append(g.leaves[input].effects, tally{len(g.effects), 1, float64(vector.Bit(slices.Contains(second, input)))})
		}
	}
	g.effects = append(g.effects, e)
}

// correctCompositeKeys limits the domain of a key of several columns by the rows of its tables. If the smaller
// table is the one that the other refers to, its rows are the domain; if it holds some of the other's keys,
// the other's are. Statistics cannot tell these apart, so it takes their geometric mean.
func (g *Graph) correctCompositeKeys() {
	for i, a := range g.leaves {
		if len(a.domains) < 2 {
			continue
		}
		for j, b := range g.leaves[:i] {
			var classes []int
			independent, largest := 1.0, 1.0
			eachShared(a.domains, b.domains, func(x, y tally) {
				domain := max(x.value, y.value)
				classes, independent, largest = append(classes, x.id), min(independent*domain, maxRows), max(largest, domain)
			})
			if len(classes) > 1 {
				domain := math.Sqrt(min(g.population(i, classes), independent) * min(g.population(j, classes), independent))
				g.addEffect(effect{factor: independent / max(domain, largest), corrects: true}, []int{j, i}, nil)
			}
		}
	}
}

// correctSkewedKeys raises the estimate where two keys both repeat some values far more than others. Those are taken to be the same values.
func (g *Graph) correctSkewedKeys() {
	const leastSkew = 2
	for id, class := range g.Classes {
		repeats := func(c column) bool { return c.base != nil && c.base.rows > 2*c.base.distinct }
		if len(lists.Filter(g.keys[id], repeats)) < 2 {
			continue
		}
		even := lists.Map(g.keys[id], func(c column) float64 {
			if !repeats(c) {
				return c.domain
			}
			return min(c.base.evenValues(), c.domain)
		})
		for i, a := range g.keys[id] {
			for j, b := range g.keys[id][:i] {
				if a.domain > leastSkew*even[i] && b.domain > leastSkew*even[j] {
					factor := max(a.domain, b.domain) / max(even[i], even[j])
					g.addEffect(effect{factor: factor, corrects: true}, []int{class.Keys[j].Input, class.Keys[i].Input}, nil)
				}
			}
		}
	}
}

// population returns how many combinations an input's keys in some classes could have.
func (g *Graph) population(input int, classes []int) float64 {
	var sources []column
	for _, id := range classes {
		c := g.keys[id][slices.IndexFunc(g.Classes[id].Keys, func(key logical.Key) bool { return key.Input == input })]
		if i := slices.IndexFunc(sources, func(s column) bool { return s.source == c.source }); i >= 0 {
			sources[i].domain = min(sources[i].domain*c.domain, sources[i].population, c.population)
		} else {
			sources = append(sources, c)
		}
	}
	all := 1.0
	for _, s := range sources {
		all *= s.domain
	}
	return all
}

// Leaf returns the part that is one input.
func (g *Graph) Leaf(input int) *Part { return g.leaves[input] }

// Rows returns the rows of the join of two parts, and whether that has a key.
func (g *Graph) Rows(a, b *Part) (rows float64, hasKey bool) {
	rows, correction := a.Rows*b.Rows, 1.0
	eachShared(a.domains, b.domains, func(x, y tally) { rows, hasKey = rows/max(x.value, y.value), true })
	eachShared(a.effects, b.effects, func(x, y tally) {
		if e := g.effects[x.id]; e.corrects {
			correction = max(correction, e.factor)
		} else if x.inputs+y.inputs == e.inputs {
			rows *= e.factor
			hasKey = hasKey || x.value == 1 && x.inputs == e.second || y.value == 1 && y.inputs == e.second
		}
	})
	return min(max(rows*correction, 1/maxRows), maxRows), hasKey
}

// Join returns the join of two parts.
func (g *Graph) Join(a, b *Part) *Part {
	rows, _ := g.Rows(a, b)
	return &Part{
		Rows:    rows,
		domains: mergeTallies(a.domains, b.domains, func(id int) int { return len(g.Classes[id].Keys) }),
		effects: mergeTallies(a.effects, b.effects, func(id int) int { return g.effects[id].inputs }),
	}
}

// eachShared visits the pairs with one id in two lists that are sorted by it.
func eachShared(a, b []tally, visit func(x, y tally)) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].id < b[0].id:
			a = from(a, b[0].id)
		case a[0].id > b[0].id:
			b = from(b, a[0].id)
		default:
			visit(a[0], b[0])
			a, b = a[1:], b[1:]
		}
	}
}

// from drops at least the first tally of a list, and none from an id on.
func from(list []tally, id int) []tally {
	skip := 1
	for 2*skip < len(list) && list[2*skip-1].id < id {
		skip *= 2
	}
	return list[skip:]
}

// mergeTallies merges two lists, and leaves out what has come from all its inputs.
func mergeTallies(a, b []tally, inputsOf func(id int) int) []tally {
	all := make([]tally, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch x, y := a[0], b[0]; {
		case x.id < y.id:
			all, a = append(all, x), a[1:]
		case x.id > y.id:
			all, b = append(all, y), b[1:]
		default:
			if a, b = a[1:], b[1:]; x.inputs+y.inputs < inputsOf(x.id) {
				all = append(all, tally{x.id, x.inputs + y.inputs, min(x.value, y.value)})
			}
		}
	}
	return append(append(all, a...), b...)
}

// all returns the join of every input.
func (g *Graph) all() *Part {
	if g.whole == nil {
		g.whole = g.leaves[0]
		for _, leaf := range g.leaves[1:] {
			g.whole = g.Join(g.whole, leaf)
		}
	}
	return g.whole
}

// keysOf returns the keys of one input.
func (g *Graph) keysOf(input int) (keys []*expr.Expr) {
	for _, class := range g.Classes {
		for _, key := range class.Keys {
			if key.Input == input {
				keys = append(keys, key.Value)
			}
		}
	}
	return keys
}

// otherSelectivity returns that of the conditions that are not keys.
func (g *Graph) otherSelectivity() float64 {
	share := 1.0
	for _, e := range g.effects[:len(g.Others)] {
		share *= e.factor
	}
	return max(share, 1/maxRows)
}

// joinedColumn describes a column in the join of all inputs, which has some rows.
func (g *Graph) joinedColumn(read *expr.Expr, rows float64) column {
	before := g.leaves[g.InputOf(read)].Rows
	c := g.scope().column(read).thinned(before, rows/before)
	for id, class := range g.Classes {
		if !slices.ContainsFunc(class.Keys, func(key logical.Key) bool { return expr.Equal(key.Value, read) }) {
			continue
		}
		c.nulls = 0
		for _, other := range g.keys[id] {
			c.distinct, c.domain = min(c.distinct, other.distinct), min(c.domain, other.domain)
			c.bounds, _ = c.clipped(other.bounds)
		}
	}
	return c
}
