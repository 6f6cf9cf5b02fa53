package operators

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// An Inequality compares an expression of a join's left side with a column of its right side, of the same type.
type Inequality struct {
	Left, Right *expr.Expr
	Above       bool // the right value must be the greater
	Strict      bool
	// It also holds where that side is NULL, as in "valid_to IS NULL OR day < valid_to".
	OrLeftNull, OrRightNull bool
}

func (q Inequality) String() string {
	operator := [2][2]string{{" >= ", " > "}, {" <= ", " < "}}[vector.Bit(q.Above)][vector.Bit(q.Strict)]
	switch text := q.Left.String() + operator + q.Right.String(); {
	case q.OrLeftNull:
		return "(" + text + " OR " + q.Left.String() + " IS NULL)"
	case q.OrRightNull:
		return "(" + text + " OR " + q.Right.String() + " IS NULL)"
	default:
		return text
	}
}

// holds reports whether row i of the left values and row j of the right ones pass.
func (q Inequality) holds(left *vector.Vector, i int, right *vector.Vector, j int) bool {
	if left.IsNull(i) || right.IsNull(j) {
		return q.OrLeftNull && left.IsNull(i) || q.OrRightNull && right.IsNull(j)
	}
	order := left.Compare(i, right, j)
	return order == 0 && !q.Strict || order != 0 && order < 0 == q.Above
}

// nullsFirst puts the right NULLs at the end that passes, if they do, and otherwise at the other.
func (q Inequality) nullsFirst() bool { return q.Above != q.OrRightNull }

// Inequalities are those that a join searches for, in place of trying every pair.
//
// The right rows of each key are sorted by one column, so those within its Bounds are
// neighbours. Among them, a tree of maximums finds the ones that pass the Second.
// A join with keys sorts only if they repeat often, so its Condition has these too.
type Inequalities struct {
	Bounds     []Inequality // one or two, of one column. Only the first may have OrRightNull.
	Second     *Inequality
	KeepsOrder bool // a left row's matches must come in the order of the right side
}

// All lists the inequalities.
func (q *Inequalities) All() []Inequality {
	if q.Second == nil {
		return q.Bounds
	}
	return append(slices.Clip(q.Bounds), *q.Second)
}

// A sortedColumn has the values of a column, in order within each group.
type sortedColumn struct {
	vector.Vector
	known []vector.Span // for each group, the values that are not NULL
}

// sortBy sorts the groups of a list of rows for an inequality.
func sortBy(meter *interrupt.Meter, q Inequality, table *vector.Batch, rows []int32, groups []vector.Span) (c sortedColumn) {
	nullsFirst := q.nullsFirst()
	(&rowsort.Sorter{Meter: meter}).SortRanges(table, []SortKey{{Column: q.Right.Column, NullsFirst: nullsFirst}}, rows, groups, nil)
	c.Gather(table.Columns[q.Right.Column], rows)
	if c.known = groups; c.HasNulls() {
		c.known = slices.Clone(groups)
		for i := range c.known {
			known := &c.known[i]
			for nullsFirst && known.Start < known.End && c.Nulls[known.Start] {
				known.Start++
			}
			for known.Start < known.End && c.Nulls[known.End-1] {
				known.End--
			}
		}
	}
	return c
}

// A sortedIndex finds the right rows of a join that pass its Inequalities. Workers may share it.
type sortedIndex struct {
	*Inequalities
	groups        []vector.Span
	rows          []int32 // group by group, in the order of first
	first, second sortedColumn

	// The rest is nil if both columns are in the same order, as the ends of intervals are that do not overlap.
	// A row's rank is its place in second, counted so that the rows which pass have the highest.
	// ranks[0] has that of each of rows, and each later level the maximum of 1<<fanBits of the level before.
	ranks [][]int32
	// reach has for each rank the part of rows that holds all of its group with at least that rank.
	reach []vector.Span
}

const (
	fanBits = 3
	// sortedRowBytes is about what a sortedIndex takes for each row, while it is built.
	sortedRowBytes = 64
)

// newSortedIndex takes the table's rows group by group, and where each group starts and the last ends.
func newSortedIndex(meter *interrupt.Meter, join Join, table *vector.Batch, byGroup, starts []int32) *sortedIndex {
	x := &sortedIndex{Inequalities: join.Inequalities, rows: slices.Clone(byGroup), groups: make([]vector.Span, len(starts)-1)}
	for i := range x.groups {
		x.groups[i] = vector.Span{Start: uint32(starts[i]), End: uint32(starts[i+1])}
	}
	if x.first = sortBy(meter, x.Bounds[0], table, x.rows, x.groups); x.Second != nil {
		x.rankSecond(meter, table)
	}
	return x
}

func (x *sortedIndex) rankSecond(meter *interrupt.Meter, table *vector.Batch) {
	n := len(x.rows)
	values := &vector.Batch{Columns: make([]*vector.Vector, x.Second.Right.Column+1), Len: n}
	values.Columns[x.Second.Right.Column] = new(vector.Vector)
	values.Columns[x.Second.Right.Column].Gather(table.Columns[x.Second.Right.Column], x.rows)
	places := vector.Sequence(nil, 0, n)
	x.second = sortBy(meter, *x.Second, values, places, x.groups)
	if slices.IsSorted(places) {
		return
	}
	level := make([]int32, n)
	x.reach = make([]vector.Span, n)
	for _, group := range x.groups {
		if !x.Second.Above {
			slices.Reverse(places[group.Start:group.End])
		}
		reach := vector.Span{Start: group.End, End: group.Start}
		for rank := int(group.End) - 1; rank >= int(group.Start); rank-- {
			place := uint32(places[rank])
			reach = vector.Span{Start: min(reach.Start, place), End: max(reach.End, place+1)}
			level[place], x.reach[rank] = int32(rank), reach
		}
	}
	for x.ranks = [][]int32{level}; len(level) > 1; x.ranks = append(x.ranks, level) {
		above := make([]int32, (len(level)-1)>>fanBits+1)
		for i, rank := range level {
			above[i>>fanBits] = max(above[i>>fanBits], rank)
		}
		level = above
	}
}

// appendRanked appends up to some number of the rows between two places that have at least a rank.
func (x *sortedIndex) appendRanked(dst []int32, from, to int, least int32, most int) []int32 {
	for ranks := x.ranks[0]; from < to && len(dst) < most; {
		skip := 1
		if ranks[from] >= least {
			dst = append(dst, x.rows[from])
		} else {
			for level := 1; level < len(x.ranks) && x.ranks[level][from>>(fanBits*level)] < least; level++ {
				skip = 1 << (fanBits * level)
			}
		}
		from = from&^(skip-1) + skip
	}
	return dst
}
