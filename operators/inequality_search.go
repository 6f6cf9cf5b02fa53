package operators

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// A sortedSearch is one worker's use of a sortedIndex. It takes each step for a whole batch, so that cache misses overlap.
type sortedSearch struct {
	mask primitive.Mask
	*sortedIndex
	loadValues expr.ListEvaluator

	open    []int32       // the left rows that may still have matches
	places  []vector.Span // for each left row, the part of the index's rows that has them
	least   []int32       // and the rank that they need
	passing []vector.Span // for each of open, what passes one inequality
	probes  []binarySearch
	found   []int32
}

// A binarySearch is for the first of n+1 places whose value is not below a value.
type binarySearch struct {
	value   int64
	from, n uint32
}

func newSortedSearch(ctx context.Context, join Join) *sortedSearch {
	if join.Inequalities == nil {
		return nil
	}
	var values []*expr.Expr
	for _, q := range join.Inequalities.All() {
		values = append(values, q.Left)
	}
	return &sortedSearch{loadValues: expr.CompileList(ctx, values)}
}

// start searches for some left rows, whose groups may be Missing.
func (s *sortedSearch) start(x *sortedIndex, left *vector.Batch, groups []uint32) error {
	values, err := s.loadValues(left, nil)
	if err != nil {
		return err
	}
	s.sortedIndex, s.places, s.least = x, vector.Resize(s.places, left.Len), vector.Resize(s.least, left.Len)
	s.open = hashtable.ListFound(&s.mask, s.open, groups)
	for _, row := range s.open {
		s.places[row] = x.groups[groups[row]]
	}
	for i, q := range x.Bounds {
		s.findPassing(&x.first, q, values[i], groups)
		s.narrow()
	}
	if x.Second == nil {
		return nil
	}
	s.findPassing(&x.second, *x.Second, values[len(x.Bounds)], groups)
	for i := 0; x.ranks != nil && i < len(s.open); i++ {
		row, passing := s.open[i], s.passing[i]
		if passing.Len() == 0 {
			continue
		}
		if whole := x.groups[groups[row]]; !x.Second.Above {
			passing.Start = whole.Start + whole.End - passing.End
		}
		s.least[row], s.passing[i] = int32(passing.Start), x.reach[passing.Start]
	}
	s.narrow()
	return nil
}

// narrow cuts the places of the open rows to those in passing.
func (s *sortedSearch) narrow() {
	kept := 0
	for i, row := range s.open {
		start := max(s.places[row].Start, s.passing[i].Start)
		end := max(min(s.places[row].End, s.passing[i].End), start)
		s.places[row], s.open[kept] = vector.Span{Start: start, End: end}, row
		kept += int(vector.Bit(start < end))
	}
	s.open = s.open[:kept]
}

// findPassing sets passing to the places of a column whose values pass an inequality.
func (s *sortedSearch) findPassing(c *sortedColumn, q Inequality, left *vector.Vector, groups []uint32) {
	s.passing, s.probes = vector.Resize(s.passing, len(s.open)), vector.Resize(s.probes, len(s.open))
	for i, row := range s.open {
		known := c.known[groups[row]]
		s.passing[i], s.probes[i] = known, binarySearch{from: known.Start, n: known.End - known.Start}
	}
	if c == &s.second && s.ranks == nil {
		s.tryEdges(q, left)
	}
	c.search(s.probes, left, s.open, q.Above == q.Strict)
	for i, row := range s.open {
		passing, whole := &s.passing[i], s.groups[groups[row]]
		switch null := left.IsNull(int(row)); {
		case null && q.OrLeftNull:
			*passing = whole
		case null && q.Above:
			passing.Start = passing.End
		case null:
			passing.End = passing.Start
		case q.Above:
			passing.Start = s.probes[i].from
		default:
			passing.End = s.probes[i].from
		}
		if q.OrRightNull && q.Above {
			passing.End = whole.End
		} else if q.OrRightNull {
			passing.Start = whole.Start
		}
	}
}

// tryEdges spares the search of a second column in the order of the first, for the rows that can have only the match at one edge of their places.
func (s *sortedSearch) tryEdges(q Inequality, left *vector.Vector) {
	values := s.second.Ints
	if len(values) == 0 || s.second.IsWide() || left.IsWide() {
		return
	}
	for i, row := range s.open {
		p, places, value := &s.probes[i], s.places[row], left.Ints[row]
		switch end := p.from + p.n; {
		case q.Above && places.End >= p.from+2 && places.End <= end+1 && (values[places.End-2] < value || q.Strict && values[places.End-2] == value):
			p.from, p.n = places.End-1, min(end, places.End)-(places.End-1)
		case !q.Above && places.Start >= p.from && places.Start+1 < end && (values[places.Start+1] > value || q.Strict && values[places.Start+1] == value):
			p.from, p.n = places.Start, 1
		}
	}
}

// search moves each probe to the first place whose value is not below that of its left row, or if past is set, above it.
func (c *sortedColumn) search(probes []binarySearch, left *vector.Vector, rows []int32, past bool) {
	if len(c.Ints) == 0 || c.IsWide() || left.IsWide() {
		for i, p := range probes {
			probes[i].from += uint32(sort.Search(int(p.n), func(at int) bool {
				return c.Compare(int(p.from)+at, left, int(rows[i])) >= int(vector.Bit(past))
			}))
		}
		return
	}
	values, longest := c.Ints, uint32(0)
	for i, row := range rows {
		p := &probes[i]
		if p.value = left.Ints[row] + vector.Bit(past); past && left.Ints[row] == math.MaxInt64 {
			p.from, p.n = p.from+p.n, 0
		}
		longest = max(longest, p.n)
	}
	for last := uint32(len(values) - 1); longest > 0; longest /= 2 {
		for i := range probes { // without a branch, which could not be predicted
			p := &probes[i]
			half := p.n / 2
			below := uint32(vector.Bit(values[min(p.from+half, last)] < p.value))
			p.from, p.n = p.from+(p.n-half)&-below, half
		}
	}
}

// matches returns the right rows that pass the inequalities with a left row, until the next call.
// It may leave out any after the first few that are wanted.
func (s *sortedSearch) matches(row int32, wanted int) []int32 {
	switch places := s.places[row]; {
	case s.ranks != nil:
		s.found = s.appendRanked(s.found[:0], int(places.Start), int(places.End), s.least[row], wanted)
	case s.KeepsOrder:
		s.found = append(s.found[:0], s.rows[places.Start:places.End]...)
	default:
		return s.rows[places.Start:places.End]
	}
	if s.KeepsOrder {
		slices.Sort(s.found)
	}
	return s.found
}
