package planner

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/operators"
)

// One core builds the table of a broadcast, so it must be small, or small beside the side that it saves from a shuffle.
const (
	fewBroadcastRows = 1 << 17
	maxBroadcastRows = 1_000_000
	leftPerBroadcast = 16 // rows of the left side for each one, between those sizes
)

// An equality is a condition that can be a join's key.
type equality struct {
	sides      [2]*expr.Expr
	nullsMatch bool
}

func asEquality(e *expr.Expr) (equality, bool) {
	switch {
	case e.Op != expr.Call:
	case e.Name == "=":
		return equality{sides: [2]*expr.Expr(e.Args)}, true
	case e.Name == "not" && e.Args[0].Op == expr.Call && e.Args[0].Name == "is distinct from":
		return equality{[2]*expr.Expr(e.Args[0].Args), true}, true
	}
	return equality{}, false
}

// joinKeys divides a join's conditions into equalities between its sides, left first, and the rest.
func joinKeys(conditions []*expr.Expr, left, right *node) (keys []equality, rest []*expr.Expr) {
	inLeft, inRight := mentioned(left.columns...), mentioned(right.columns...)
	for _, condition := range conditions {
		if key, ok := asJoinKey(condition, inLeft, inRight); ok {
			keys = append(keys, key)
		} else {
			rest = append(rest, condition)
		}
	}
	return keys, rest
}

func asJoinKey(condition *expr.Expr, inLeft, inRight columnSet) (equality, bool) {
	key, ok := asEquality(condition)
	if ok && !inLeft.touches(key.sides[0]) {
		slices.Reverse(key.sides[:])
	}
	l, r := key.sides[0], key.sides[1]
	return key, ok && inLeft.touches(l) && inLeft.covers(l) && inRight.touches(r) && inRight.covers(r)
}

// newJoin returns a join, having chosen whether its right side is broadcast.
func (b *binder) newJoin(op join, left, right *node) *node {
	keys, _ := joinKeys(op.conditions, left, right)
	op.site, b.joins = b.joins, b.joins+1
	small := len(keys) == 0 || right.rows <= min(max(left.rows/leftPerBroadcast, fewBroadcastRows), maxBroadcastRows) && !b.NoBroadcast
	op.broadcast = small && op.kind != operators.FullJoin && !slices.Contains(b.largeJoins, op.site)
	return newNode(op, left, right)
}

// orderJoins rebuilds a run of inner joins. It keeps joining the two parts
// that an equality connects and whose result looks smallest, so it forms a
// cross product only where the query asks for one.
func (b *binder) orderJoins(n *node, above []*expr.Expr) *node {
	parts, conditions := innerJoinParts(n)
	conditions = append(conditions, above...)
	if slices.ContainsFunc(conditions, isConstant) {
		return n.emptied()
	}
	distinctValues := b.distinctEstimator(parts)
	for i, part := range parts {
		var own []*expr.Expr
		columns := mentioned(part.columns...)
		own, conditions = movable(conditions, columns.covers)
		parts[i] = b.pushDown(part, append(own, implied(conditions, columns)...))
	}
	for len(parts) > 1 {
		first, second, rows := cheapestPair(parts, conditions, distinctValues)
		left, right := parts[first], parts[second]
		if left.rows < right.rows {
			left, right = right, left
		}
		var own []*expr.Expr
		own, conditions = joinConditions(conditions, left, right)
		joined := *b.newJoin(join{conditions: own}, left, right)
		joined.rows = max(rows, 1)
		parts[first] = &joined
		parts = slices.Delete(parts, second, second+1)
	}
	return parts[0].filtered(conditions...)
}

// joinConditions takes the conditions that a join can test. Keys go even if they may fail, since nothing else can do their work.
func joinConditions(conditions []*expr.Expr, left, right *node) (own, kept []*expr.Expr) {
	inLeft, inRight := mentioned(left.columns...), mentioned(right.columns...)
	keys, others := divide(conditions, func(e *expr.Expr) bool {
		_, ok := asJoinKey(e, inLeft, inRight)
		return ok
	})
	own, kept = movable(others, mentioned(slices.Concat(left.columns, right.columns)...).covers)
	return append(keys, own...), kept
}

func innerJoinParts(n *node) (parts []*node, conditions []*expr.Expr) {
	var own []*expr.Expr
	switch op := n.op.(type) {
	case filter:
		own = op.conditions
	case join:
		if own = op.conditions; op.kind != operators.InnerJoin {
			return []*node{n}, nil
		}
	default:
		return []*node{n}, nil
	}
	for _, input := range n.inputs {
		inputParts, inputConditions := innerJoinParts(input)
		parts, conditions = append(parts, inputParts...), append(conditions, inputConditions...)
	}
	return parts, append(conditions, splitConditions(own...)...)
}

// cheapestPair returns the next two parts to join, the earlier first, and the rows that they should give.
func cheapestPair(parts []*node, conditions []*expr.Expr, distinctValues func(*expr.Expr) float64) (first, second int, rows float64) {
	partOf := map[int]int{}
	for i, part := range parts {
		for _, column := range part.columns {
			partOf[column.Column] = i
		}
	}
	rows = math.Inf(1)
	for _, condition := range conditions {
		key, ok := asEquality(condition)
		if !ok {
			continue
		}
		i, j := onlyPart(key.sides[0], partOf), onlyPart(key.sides[1], partOf)
		if i < 0 || j < 0 || i == j {
			continue
		}
		if estimate := parts[i].rows * parts[j].rows / min(distinctValues(key.sides[0]), distinctValues(key.sides[1])); estimate < rows {
			first, second, rows = min(i, j), max(i, j), estimate
		}
	}
	if first != second {
		return first, second, rows
	}
	bySize := make([]int, len(parts))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(i, j int) int { return cmp.Compare(parts[i].rows, parts[j].rows) })
	first, second = min(bySize[0], bySize[1]), max(bySize[0], bySize[1])
	return first, second, min(parts[first].rows*parts[second].rows, mostRows)
}

// onlyPart returns the part that has all the columns of e, or -1.
func onlyPart(e *expr.Expr, partOf map[int]int) int {
	part := -1
	for column := range mentioned(e) {
		if part >= 0 && partOf[column] != part {
			return -1
		}
		part = partOf[column]
	}
	return part
}
