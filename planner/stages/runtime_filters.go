package stages

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A target is a node whose rows can be filtered by some keys of a join.
type target struct {
	node       *logical.Node
	keys       []*expr.Expr // its columns
	numbers    []int        // of the join's keys that those equal
	nullsMatch bool
	source     *plan.Stage // whose first columns are the join's keys
}

// Each of a chain of joins could filter all the others, so these keep the filters in step with the joins.
const (
	maxRun         = 32 // joins whose keys may filter each other
	maxFilterDepth = 48 // steps that a filter goes down
	maxFilters     = 16 // of one node
)

// sendFilters builds the right sides of the inner and semi joins in the run of joins that starts at
// top, the smallest first. The keys of each then filter the other inputs of the run that are built later.
func (s *splitter) sendFilters(top *logical.Node) {
	var required []*expr.Expr
	var sources []*logical.Node
	var equal []logical.Equality // in all rows of top
	joins := 0
	for n := top; !s.noFilters && joins < maxRun && !s.visited[n] && isPartOfRun(n); n = n.Inputs[0] {
		switch s.visited[n] = true; op := n.Op.(type) {
		case logical.Filter:
			required = append(required, op.Conditions...)
		case logical.Join:
			if joins++; op.Kind == operators.InnerJoin {
				equal = append(equal, s.joinOf(n).equalities...)
			}
			if dropsLeft := op.Kind == operators.InnerJoin || op.Kind == operators.MarkJoin && logical.IndexOf(required, op.Mark) >= 0; dropsLeft {
				if j := s.joinOf(n); len(j.equalities) > 0 && s.mayBroadcast(j) && (j.isRightFirst() || s.rightTargets(j) == nil && !s.prefersLeft(j)) {
					sources = append(sources, n)
				}
			}
		}
	}
	slices.Reverse(sources)
	slices.SortStableFunc(sources, func(a, b *logical.Node) int { return cmp.Compare(s.joinOf(a).RightRows, s.joinOf(b).RightRows) })
	for _, n := range sources {
		j := s.joinOf(n)
		s.buildRight(j)
		targets := findTargets(j, 0, equal, func(s search, classes [][]*expr.Expr) {
			for above := top; above != n; above = above.Inputs[0] {
				if op, ok := above.Op.(logical.Join); ok {
					s.descendRight(above, op, classes)
				}
			}
			s.descend(n.Inputs[0], classes)
		})
		s.attach(j.rightStage, lists.Filter(targets, func(t target) bool {
			scan, isScan := scanOf(t.node)
			return !j.Broadcast || !feeds(t.node, n) || isScan && skipsBy(scan, t) >= 0
		}))
	}
}

// isRightFirst reports whether the keys of the right side are expected to cut down the left side more than the reverse.
func (j *join) isRightFirst() bool {
	return j.RightRows <= j.LeftRows && (j.Kind == operators.InnerJoin || minRowsPerKey*j.RightRows <= j.LeftRows)
}

func (s *splitter) attach(source *plan.Stage, targets []target) {
	for _, t := range targets {
		if t.source = source; len(s.targets[t.node]) < maxFilters {
			s.targets[t.node] = append(s.targets[t.node], t)
		}
	}
}

// A left side is stored, and its keys sent ahead, to a table with this many rows, and this many for each of its own.
const minFilteredRows, minRowsPerKey = 1 << 17, 8

// rightTargets returns the places in a join's right side that the keys of its left side should filter, or nil if it does not pay.
func (s *splitter) rightTargets(j *join) []target {
	if s.noFilters || j.Kind == operators.FullJoin || !j.Broadcast && !s.mayFit(j, 0) || len(j.equalities) == 0 {
		return nil
	}
	targets := findTargets(j, 1, nil, func(s search, classes [][]*expr.Expr) { s.descend(j.node.Inputs[1], classes) })
	for _, t := range targets {
		if s.AnyCost || s.prefersLeft(j) || rowsOf(t.node) >= max(minFilteredRows, minRowsPerKey*j.LeftRows) {
			return targets
		}
	}
	return nil
}

// rowsOf returns about how many rows are read for a target.
func rowsOf(n *logical.Node) float64 {
	if scan, ok := scanOf(n); ok {
		return float64(scan.Table.EstimatedRows())
	}
	return 0
}

func isPartOfRun(n *logical.Node) bool {
	switch n.Op.(type) {
	case logical.Filter, logical.Extend, logical.Join:
		return passesFilters(n)
	}
	return false
}

// passesFilters reports whether a node may get fewer rows without losing an error.
func passesFilters(n *logical.Node) bool {
	if op, ok := n.Op.(logical.Join); ok {
		switch op.Kind {
		case operators.InnerJoin, operators.LeftJoin, operators.MarkJoin:
		case operators.SingleJoin:
			right := n.Inputs[1]
			for isRowByRow(right) {
				right = right.Inputs[0]
			}
			keys, _ := logical.JoinKeys(op.Conditions, n.Inputs[0], n.Inputs[1])
			if groups, ok := right.Op.(logical.Aggregate); len(op.Conditions) > 0 && (!ok || len(groups.Keys) > len(keys)) {
				return false
			}
		default:
			return false
		}
	}
	return !slices.ContainsFunc(logical.Reads(n.Op), logical.MayFail)
}

func isRowByRow(n *logical.Node) bool {
	switch n.Op.(type) {
	case logical.Filter, logical.Extend:
		return true
	}
	return false
}

// feeds reports whether the rows of n go straight to the left side of a join.
func feeds(n, join *logical.Node) bool {
	left := join.Inputs[0]
	for left != n && isRowByRow(left) {
		left = left.Inputs[0]
	}
	return left == n
}

// scanOf returns the scan that n is, or that it only filters.
func scanOf(n *logical.Node) (logical.Scan, bool) {
	if _, filters := n.Op.(logical.Filter); filters {
		n = n.Inputs[0]
	}
	scan, ok := n.Op.(logical.Scan)
	return scan, ok
}

// skipsBy returns the column by which a target's scan may skip files or row groups, or -1.
func skipsBy(scan logical.Scan, t target) int {
	column, kind := logical.IndexOf(scan.Columns, t.keys[0]), t.keys[0].Type.Kind
	if column < 0 || len(t.keys) > 1 || t.nullsMatch || kind.NeedsSortKeys() || kind == vector.Interval || !passesFilters(t.node) {
		return -1
	}
	if _, grouped := scan.Table.Dataset.(format.Grouped); grouped || scan.Table.Columns[column].PerFile {
		return column
	}
	return -1
}

// findTargets starts searches for one side's keys of a join, and the columns that equal them: for each key alone, and then for all together.
func findTargets(j *join, side int, equal []logical.Equality, start func(s search, classes [][]*expr.Expr)) (targets []target) {
	classes := lists.Map(j.keys[side], func(key *expr.Expr) []*expr.Expr { return withEquals([]*expr.Expr{key}, equal) })
	var all target
	for i, key := range j.equalities {
		start(search{target{numbers: []int{i}, nullsMatch: key.NullsMatch}, &targets, 0}, classes[i:i+1])
		all.numbers, all.nullsMatch = append(all.numbers, i), all.nullsMatch || key.NullsMatch
	}
	if len(classes) > 1 {
		start(search{all, &targets, 0}, classes)
	}
	return targets
}

// withEquals returns a class of columns, with all others of their type that some equalities connect to them.
func withEquals(class []*expr.Expr, equal []logical.Equality) []*expr.Expr {
	class = slices.Clip(class)
	for i := 0; i < len(class); i++ {
		for _, e := range equal {
			for side, column := range e.Sides {
				other := e.Sides[1-side]
				if expr.Equal(column, class[i]) && logical.IsColumn(other) && other.Type == column.Type && logical.IndexOf(class, other) < 0 {
					class = append(class, other)
				}
			}
		}
	}
	return class
}

// A search collects the targets of one filter.
type search struct {
	target
	found *[]target
	depth int
}

// descend takes for each key the columns that equal it. It reports whether the rows of n will be filtered.
func (s search) descend(n *logical.Node, classes [][]*expr.Expr) bool {
	classes, s.depth = within(n, classes), s.depth+1
	if slices.ContainsFunc(classes, func(class []*expr.Expr) bool { return len(class) == 0 }) {
		return false
	}
	if _, isScan := scanOf(n); isScan || s.depth > maxFilterDepth || !passesFilters(n) || !s.descendToInputs(n, classes) {
		s.node, s.keys = n, lists.Map(classes, func(class []*expr.Expr) *expr.Expr { return class[0] })
		*s.found = append(*s.found, s.target)
	}
	return true
}

func within(n *logical.Node, classes [][]*expr.Expr) [][]*expr.Expr {
	has := n.ColumnSet().Has
	return lists.Map(classes, func(class []*expr.Expr) []*expr.Expr { return lists.Filter(class, has) })
}

func (s search) descendToInputs(n *logical.Node, classes [][]*expr.Expr) bool {
	rewritten := func(f logical.ExprRewrite) [][]*expr.Expr { return lists.Map(classes, f.List) }
	switch op := n.Op.(type) {
	case logical.Filter, logical.Sort, logical.Expand:
		return s.descend(n.Inputs[0], classes)
	case logical.Extend:
		return s.descend(n.Inputs[0], rewritten(logical.Inlining(op.Definitions)))
	case logical.Aggregate:
		return len(op.EmptyGroups) == 0 && s.descend(n.Inputs[0], lists.Map(classes, func(class []*expr.Expr) []*expr.Expr {
			return logical.ValuesOf(lists.Filter(op.Keys, func(key logical.Definition) bool { return logical.IndexOf(class, key.Column) >= 0 }))
		}))
	case logical.Window:
		return s.descend(n.Inputs[0], lists.Map(classes, func(class []*expr.Expr) []*expr.Expr {
			return lists.Filter(class, func(e *expr.Expr) bool { return logical.IndexOf(op.Partition, e) >= 0 })
		}))
	case logical.Union:
		all := true
		for i, branch := range op.Branches {
			all = s.descend(n.Inputs[i], lists.Map(classes, func(class []*expr.Expr) []*expr.Expr {
				return lists.Map(class, func(e *expr.Expr) *expr.Expr { return branch[logical.IndexOf(op.Columns, e)] })
			})) && all
		}
		return all
	case logical.Join:
		right := s.descendRight(n, op, classes)
		if op.Kind == operators.InnerJoin {
			classes = acrossJoin(n, op, classes)
		}
		return s.descend(n.Inputs[0], classes) || right
	}
	return false
}

// descendRight filters the right side of a join, and reports whether that filters the join's rows.
// Where left rows without a match are kept, only their keys count: a right row matters to no others.
func (s search) descendRight(n *logical.Node, op logical.Join, classes [][]*expr.Expr) bool {
	if op.Kind != operators.InnerJoin {
		classes = within(n.Inputs[0], classes)
	}
	return s.descend(n.Inputs[1], acrossJoin(n, op, classes)) && op.Kind == operators.InnerJoin
}

func acrossJoin(n *logical.Node, op logical.Join, classes [][]*expr.Expr) [][]*expr.Expr {
	keys, _ := logical.JoinKeys(op.Conditions, n.Inputs[0], n.Inputs[1])
	return lists.Map(classes, func(class []*expr.Expr) []*expr.Expr { return withEquals(class, keys) })
}

// applyFilters adds the filters that have been sent to n.
func (s *splitter) applyFilters(b *stageBuilder, n *logical.Node) {
	var mapper operators.RuntimeFilterMapper
	for _, t := range s.targets[n] {
		sets := &t.source.Broadcast.KeySets
		id := operators.KeySetID{Stage: t.source.Number, Number: slices.IndexFunc(*sets, func(set []int) bool { return slices.Equal(set, t.numbers) })}
		if id.Number < 0 {
			id.Number, *sets = len(*sets), append(*sets, t.numbers)
		}
		mapper.Filters = append(mapper.Filters, operators.RuntimeFilter{Set: id, Keys: logical.ByPosition(b.layout).List(t.keys), NullsMatch: t.nullsMatch})
		if scan, ok := scanOf(n); ok && skipsBy(scan, t) >= 0 {
			b.Inputs[0].Scan.Filters = append(b.Inputs[0].Scan.Filters, plan.ScanFilter{Set: id, Column: skipsBy(scan, t)})
		}
	}
	if delete(s.targets, n); mapper.Filters != nil {
		mapper.Steady = s.readsInferred(n)
		s.add(b, mapper, b.layout)
	}
}

// readsInferred reports whether the rows of n may still have cells that are yet to be checked against an inferred type.
func (s *splitter) readsInferred(n *logical.Node) bool {
	switch op := n.Op.(type) {
	case logical.Scan:
		return slices.ContainsFunc(op.Table.Used, op.Table.IsInferred)
	case logical.Aggregate, logical.Window, logical.Sort, logical.Distribute, logical.Transform:
		return false
	}
	if _, known := s.inferred[n]; !known {
		s.inferred[n] = slices.ContainsFunc(n.Inputs, s.readsInferred)
	}
	return s.inferred[n]
}
