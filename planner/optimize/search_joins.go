package optimize

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/estimate"
	"github.com/mrql/mrql/planner/logical"
)

// maxExhaustive is the most inputs and attachments for which every tree is tried. Of more, the smallest joins are made first until so many are left.
const maxExhaustive = 10

// Costs are in units of testing one row against a filter made at run time.
const (
	insertCost     = 8       // to put a row in a join's table
	lookupCost     = 2       // to look a key up in a table that fits the cache
	largeTableCost = 6       // and more in a larger one
	largeTableRows = 1 << 18 // from which that is paid in full
)

// A joinTree is one way to join some of a region: an input, a join of two trees, or a tree with an attachment.
type joinTree struct {
	probe, build *joinTree
	attached     *attachment
	input        int
	isGroup      bool // the input is the result of the joins that were ordered before

	inner             *estimate.Part
	factor            float64 // by which its attachments multiply the rows of its inner joins
	rows, width, cost float64
}

// inputs returns those of the region that the tree has, from the left.
func (t *joinTree) inputs() []int {
	switch {
	case t.build != nil:
		return append(t.probe.inputs(), t.build.inputs()...)
	case t.probe != nil:
		return t.probe.inputs()
	}
	return []int{t.input}
}

// fearedRows returns the rows to reckon with in choosing a build side. The estimate of a
// join is less sure than that of a table, and to build from it takes a stage of its own.
func (t *joinTree) fearedRows() float64 {
	const stageRows = 1000
	if t.build == nil && !t.isGroup {
		return t.rows
	}
	return 1.5*t.rows + stageRows
}

// A joinSearch looks for the cheapest tree of a region.
type joinSearch struct {
	*optimizer
	*region
	estimates *estimate.Graph
	carried   carried
}

func (o *optimizer) searchJoins(r *region, carried carried) *joinTree {
	s := joinSearch{o, r, o.estimator.Graph(r.graph), carried}
	var trees []*joinTree
	for i, input := range r.graph.Inputs {
		_, isGroup := r.inputs[i].Op.(logical.MultiJoin)
		trees = append(trees, &joinTree{input: i, isGroup: isGroup, inner: s.estimates.Leaf(i), factor: 1, rows: o.estimator.Rows(input), width: s.width(input)})
	}
	if !o.Enabled("order_joins") {
		return s.greedily(trees, 1, func(_, _ candidate) int { return 0 })[0]
	}
	return s.exhaustively(s.greedily(trees, maxExhaustive-len(r.attachments), func(a, b candidate) int { return cmp.Compare(a.rows, b.rows) }))
}

// carried has the columns that are read after the joins, and those of them that are long.
type carried struct{ all, long logical.ColumnSet }

func carriedBy(exprs []*expr.Expr) carried {
	var long []*expr.Expr
	for _, e := range exprs {
		e.Walk(func(e *expr.Expr) {
			if logical.IsColumn(e) && (e.Type.Kind.HasBytes() || e.Type.Kind.IsNested()) {
				long = append(long, e)
			}
		})
	}
	return carried{logical.Referenced(exprs...), logical.Referenced(long...)}
}

// width returns the cost of copying a row.
func (s joinSearch) width(n *logical.Node) float64 {
	return float64(s.carried.all.CountShared(n.ColumnSet()) + 2*s.carried.long.CountShared(n.ColumnSet()))
}

// joinCost returns the cost of a join, apart from its inputs'. Since the build side's keys
// filter the scans below the probe side, a row without a match costs only that test.
func joinCost(probe, build *joinTree, rows float64, hasKey bool) float64 {
	cost := build.rows*(insertCost+build.width) + rows*(1+(probe.width+build.width)/2)
	if !hasKey {
		return cost + probe.rows*build.rows
	}
	return cost + probe.rows + min(probe.rows, rows)*(lookupCost+largeTableCost*min(build.rows/largeTableRows, 1))
}

// join returns the join of two trees, with the smaller as its build side, but without its estimate.Part.
func (s joinSearch) join(a, b *joinTree) (_ joinTree, hasKey bool) {
	if a.fearedRows() < b.fearedRows() {
		a, b = b, a
	}
	rows, hasKey := s.estimates.Rows(a.inner, b.inner)
	t := joinTree{probe: a, build: b, factor: a.factor * b.factor, width: a.width + b.width}
	t.rows = max(rows*t.factor, 1)
	t.cost = a.cost + b.cost + joinCost(a, b, t.rows, hasKey)
	return t, hasKey
}

// A candidate is two trees that a key joins.
type candidate struct {
	a, b *joinTree
	rows float64
}

// Of a tree that keys join to more than maxPartners others, only the first pair is a candidate.
const maxPartners = 32

// greedily joins the first pair by an order until some trees are left. It forms a cross product only where no key is left.
func (s joinSearch) greedily(trees []*joinTree, left int, order func(a, b candidate) int) []*joinTree {
	if len(trees) <= left {
		return trees
	}
	var candidates []candidate
	addCandidates := func(t *joinTree, others []*joinTree) {
		before := len(candidates)
		for _, other := range others {
			if rows, hasKey := s.estimates.Rows(other.inner, t.inner); hasKey {
				candidates = append(candidates, candidate{other, t, rows})
			}
		}
		if added := candidates[before:]; len(added) > maxPartners {
			candidates = append(candidates[:before], slices.MinFunc(added, order))
		}
	}
	for i, t := range trees {
		addCandidates(t, trees[:i])
	}
	for len(trees) > left {
		if len(candidates) == 0 {
			slices.SortStableFunc(trees, func(a, b *joinTree) int { return cmp.Compare(a.rows, b.rows) })
			candidates = []candidate{{a: trees[0], b: trees[1]}}
		}
		best := slices.MinFunc(candidates, order)
		isJoined := func(t *joinTree) bool { return t == best.a || t == best.b }
		trees, candidates = slices.DeleteFunc(trees, isJoined), slices.DeleteFunc(candidates, func(c candidate) bool { return isJoined(c.a) || isJoined(c.b) })
		t, _ := s.join(best.a, best.b)
		t.inner = s.estimates.Join(best.a.inner, best.b.inner)
		addCandidates(&t, trees)
		trees = append(trees, &t)
	}
	return trees
}

// exhaustively finds the cheapest tree for each subset of the trees and attachments, smaller sets first.
// Only a tree that no key joins to any other may be in a cross product.
func (s joinSearch) exhaustively(trees []*joinTree) *joinTree {
	steps := lists.Map(s.attachments, func(a *attachment) attachmentStep { return s.stepOf(a, trees) })
	best := make([]*joinTree, 1<<(len(trees)+len(steps)))
	for i, t := range trees {
		best[1<<i] = t
	}
	for set := 1; set < len(best); set++ {
		var cheapest joinTree
		consider := func(t joinTree) {
			if cheapest.probe == nil || t.cost < cheapest.cost {
				cheapest = t
			}
		}
		for i, step := range slices.Backward(steps) { // among equals, as it was written
			if bit := 1 << (len(trees) + i); set&bit != 0 && step.needs&^set == 0 && best[set^bit] != nil {
				consider(step.onto(best[set^bit]))
			}
		}
		others := set &^ (1 << bits.TrailingZeros(uint(set)))
		for part := others & -others; part != 0; part = (part - others) & others {
			if a, b := best[set^part], best[part]; a != nil && b != nil {
				if t, hasKey := s.join(a, b); hasKey || !a.inner.HasOpenKeys() || !b.inner.HasOpenKeys() {
					consider(t)
				}
			}
		}
		if cheapest.build != nil {
			cheapest.inner = s.estimates.Join(cheapest.probe.inner, cheapest.build.inner)
		}
		if cheapest.probe != nil {
			best[set] = new(cheapest)
		}
	}
	return best[len(best)-1]
}

// An attachmentStep is what the search knows of an attachment.
type attachmentStep struct {
	*attachment
	needs  int // the set of trees and attachments whose columns it reads
	factor float64
	side   joinTree
	hasKey bool
}

func (s joinSearch) stepOf(a *attachment, trees []*joinTree) attachmentStep {
	left, reads := a.join.Inputs[0], a.reads()
	keys, _ := logical.JoinKeys(logical.Reads(a.join.Op), left, a.right)
	step := attachmentStep{
		attachment: a, factor: s.estimator.Rows(a.top) / s.estimator.Rows(left), hasKey: len(keys) > 0,
		side: joinTree{rows: s.estimator.Rows(a.right), width: s.width(a.right)},
	}
	for i, t := range trees {
		if slices.ContainsFunc(t.inputs(), func(input int) bool { return slices.ContainsFunc(reads, s.graph.Inputs[input].ColumnSet().Overlaps) }) {
			step.needs |= 1 << i
		}
	}
	for i, other := range s.attachments {
		if other != a && slices.ContainsFunc(reads, other.gives().Overlaps) {
			step.needs |= 1 << (len(trees) + i)
		}
	}
	return step
}

func (step *attachmentStep) onto(left *joinTree) joinTree {
	t := joinTree{probe: left, attached: step.attachment, inner: left.inner, factor: left.factor * step.factor, width: left.width + step.side.width}
	t.rows = max(left.rows*step.factor, 1)
	t.cost = left.cost + joinCost(left, &step.side, max(t.rows, left.rows), step.hasKey)
	return t
}
