package operators

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// A rangeJoin joins two sides of which neither fits in memory, in time that follows their rows and their matches.
//
// The right side is sorted by its keys and its bounded column, and cut into ranges that fit. These are joined in turn.
// A left row waits for the first range in which it may match, and after that for the next, so it is stored only once
// at any time. It takes its mark along. A last range without rows gives the results that had to wait for all others.
type rangeJoin struct {
	*probe
	keys    []JoinKey
	bounds  []Inequality
	second  *Inequality
	exprs   [2][]*expr.Expr // of each side: the keys, the bounds and the second
	byKeys  []SortKey       // of those values
	space   spill.Workspace
	ranges  []spill.List
	edges   vector.Batch // the keys and the bounded value of the first and the last row of each range
	extrema vector.Batch // the value of each range that passes the second most easily
}

// errNoOrder says that a value to sort or search by has failed, which the join's condition
// may guard against, or that the values are so long that those of the edges do not fit.
var errNoOrder = errors.New("the join's sides cannot be cut into ranges")

// maxPasses is the number of parts of either side up to which passes cost less than a sort.
const maxPasses = 4

// cutIntoRanges returns nil if the join has nothing to sort by, or would gain nothing.
func (p *probe) cutIntoRanges(right Rows) (*rangeJoin, error) {
	r := newRangeJoin(p)
	if len(r.exprs[0]) == 0 || p.TableSize(p.ctx.InputRows, p.ctx.InputBytes)/maxPasses <= p.ctx.Memory {
		return nil, nil
	}
	size := 0
	err := right(func(b *vector.Batch) error {
		if size += p.TableSize(b.Len, b.Size()); size/maxPasses > p.ctx.Memory {
			return errSeenEnough
		}
		return nil
	})
	if !errors.Is(err, errSeenEnough) {
		return nil, err
	}
	p.table = NewJoinTable(p.Join) // the sort needs its memory
	if err = r.cut(right); errors.Is(err, errNoOrder) {
		r.free()
		return nil, nil
	}
	return r, err
}

func newRangeJoin(p *probe) *rangeJoin {
	r := &rangeJoin{probe: p, space: p.ctx.Workspace}
	r.space.Memory /= 2
	search, add := p.Join, func(left, right *expr.Expr) {
		r.exprs[0], r.exprs[1] = append(r.exprs[0], left), append(r.exprs[1], right)
	}
	if len(p.Alternatives) == 1 && p.Alternatives[0].Lists == [2]bool{} {
		a, addValues := p.Alternatives[0], add
		search, add = a.Search, func(left, right *expr.Expr) { addValues(a.Values[0][left.Column], a.Values[1][right.Column]) }
	}
	r.keys = search.Keys
	for i, key := range r.keys {
		add(key.Left, key.Right)
		r.byKeys = append(r.byKeys, SortKey{Column: i})
	}
	if search.Inequalities != nil {
		r.bounds, r.second = search.Inequalities.Bounds, search.Inequalities.Second
		for _, q := range search.Inequalities.All() {
			add(q.Left, q.Right)
		}
	}
	return r
}

func (r *rangeJoin) free() {
	for i := 0; r != nil && i < len(r.ranges); i++ {
		r.space.Free(r.ranges[i])
	}
}

// withValues returns the right rows with a column for each value that is computed, and the columns of all the values.
func (r *rangeJoin) withValues(right Rows) (_ Rows, columns []int) {
	var computed []*expr.Expr
	for _, e := range r.exprs[1] {
		if e.Op == expr.Column {
			columns = append(columns, e.Column)
		} else {
			columns, computed = append(columns, len(r.Right)+len(computed)), append(computed, e)
		}
	}
	compute := expr.CompileList(r.ctx, computed)
	return func(emit Emit) error {
		return right(func(b *vector.Batch) error {
			values, err := compute(b, nil)
			if err != nil {
				return errNoOrder
			}
			return emit(&vector.Batch{Columns: slices.Concat(b.Columns, values), Len: b.Len})
		})
	}, columns
}

// cut sorts the right rows into ranges.
func (r *rangeJoin) cut(right Rows) error {
	right, columns := r.withValues(right)
	var order []SortKey
	for _, column := range columns[:len(r.keys)] {
		order = append(order, SortKey{Column: column})
	}
	if r.bounds != nil {
		order = append(order, SortKey{Column: columns[len(r.keys)], NullsFirst: r.bounds[0].nullsFirst()})
	}
	var (
		size          int
		last, extreme vector.Batch // of the range so far
		ends          rowsort.Sorter
	)
	scatter := r.space.NewScatter(1)
	endRange := func() error {
		lists, err := scatter.Flush()
		r.edges.Append(&last, nil)
		r.extrema.Append(&extreme, nil)
		if r.ranges, size = append(r.ranges, lists[0]), 0; r.edges.Size()+r.extrema.Size() > max(r.ctx.Memory, vector.BatchBytes) {
			return cmp.Or(err, errNoOrder)
		}
		return err
	}
	err := (&spill.Sorter{Workspace: r.space, Context: r.ctx}).SortRows(right, order, func(b *vector.Batch) (err error) {
		if size > r.space.Memory {
			err = endRange()
		}
		sorted := &vector.Batch{Columns: b.Pick(nil, columns[:len(order)]), Len: b.Len}
		if size == 0 {
			r.edges.Append(sorted, []int32{0})
		}
		last.Clear()
		last.Append(sorted, []int32{int32(b.Len - 1)})
		if r.second != nil {
			values := &vector.Batch{Columns: b.Pick(nil, columns[len(columns)-1:]), Len: b.Len}
			easiestFirst := []SortKey{{Descending: r.second.Above, NullsFirst: r.second.OrRightNull}}
			if row, _ := ends.Ends(values, easiestFirst); size == 0 || rowsort.Compare(easiestFirst, values, int(row), &extreme, 0) < 0 {
				extreme.Clear()
				extreme.Append(values, []int32{row})
			}
		}
		rows := &vector.Batch{Columns: b.Columns[:len(r.Right)], Len: b.Len}
		size += r.TableSize(rows.Len, rows.Size())
		return cmp.Or(err, scatter.Add(rows, nil))
	})
	if err == nil {
		err = endRange()
	}
	_, closeErr := scatter.Close()
	return cmp.Or(err, closeErr)
}

// isBeyond reports whether an edge comes before all the right rows that pass the keys and bounds with a left row, or after them.
func (r *rangeJoin) isBeyond(edge int, values *vector.Batch, row int, before bool) bool {
	if order := rowsort.Compare(r.byKeys, &r.edges, edge, values, row); order != 0 {
		return order < 0 == before
	}
	for i := range r.bounds {
		q, left, right := &r.bounds[i], values.Columns[len(r.keys)+i], r.edges.Columns[len(r.keys)]
		if q.Above == before && !q.holds(left, row, right, edge) && (!right.IsNull(edge) || r.bounds[0].nullsFirst() == before) {
			return true
		}
	}
	return false
}

// rangesOf returns the ranges that the keys and bounds leave for a left row.
func (r *rangeJoin) rangesOf(values *vector.Batch, row int) (from, end int) {
	for i, key := range r.keys {
		if !key.NullsMatch && values.Columns[i].IsNull(row) {
			return 0, 0
		}
	}
	from = r.firstRange(0, func(i int) bool { return !r.isBeyond(2*i+1, values, row, true) })
	return from, r.firstRange(min(from+1, len(r.ranges)), func(i int) bool { return r.isBeyond(2*i, values, row, false) })
}

// firstRange is a binary search that starts with its usual result, the first.
func (r *rangeJoin) firstRange(from int, passes func(int) bool) int {
	if from == len(r.ranges) || passes(from) {
		return from
	}
	return from + sort.Search(len(r.ranges)-from, func(i int) bool { return passes(from + i) })
}

// join may return errNoOrder, and has then emitted nothing.
func (r *rangeJoin) join(left Rows) error {
	q := r.newQueues()
	defer q.free()
	var values vector.Batch
	err := left(func(b *vector.Batch) (err error) {
		if values.Columns, err = q.loadValues(b, nil); err != nil {
			return errNoOrder
		}
		q.from.Reset(vector.BigInt.Type(), b.Len)
		q.end.Reset(vector.BigInt.Type(), b.Len)
		for row := range b.Len {
			from, end := r.rangesOf(&values, row)
			q.from.Ints[row], q.end.Ints[row] = int64(from), int64(end)
		}
		r.marks.Fill(vector.BoolValue(false), b.Len)
		return q.add(b, values.Columns, &q.end)
	})
	reader := r.ctx.newSorter()
	for number := 0; err == nil && number <= len(r.ranges); number++ {
		if err = q.flush(); err != nil || len(q.waiting[number]) == 0 && r.Kind != FullJoin {
			continue
		}
		r.table.rows.Clear()
		if r.partial, r.remembers = number < len(r.ranges), r.Kind != InnerJoin; r.partial {
			err = reader.Unsorted(r.ranges[number])(func(b *vector.Batch) error { r.table.Add(b); return nil })
		}
		if err == nil {
			err = r.joinTable(reader.Unsorted(q.waiting[number]), func(b *vector.Batch) error { return q.joinAndPassOn(b, number) })
		}
		r.space.Free(q.waiting[number])
	}
	return err
}

// rangeQueues has the left rows that wait for each range. Each has two more columns: its mark, and the end of its ranges.
type rangeQueues struct {
	*rangeJoin
	waiting    []spill.List
	scatter    *spill.Scatter
	written    int // rows, to the scatter's file
	loadValues expr.ListEvaluator

	// A row's next range is its first match in a join with the ranges' numbers and extrema.
	index     *sortedIndex
	next      *sortedSearch
	from, end vector.Vector
	groups    []uint32

	rows    []int32
	numbers []uint32
	kept    vector.Batch
}

func (r *rangeJoin) newQueues() *rangeQueues {
	n := len(r.ranges)
	numbers := vector.New(vector.BigInt.Type(), n)
	for i := range numbers.Ints {
		numbers.Ints[i] = int64(i)
	}
	integer := func(column int) *expr.Expr { return expr.NewColumn(column, "", numbers.Type) }
	join := Join{Inequalities: &Inequalities{Bounds: []Inequality{
		{Left: integer(0), Right: integer(0), Above: true}, {Left: integer(1), Right: integer(0), Strict: true},
	}}}
	if r.second != nil {
		second := *r.second
		second.Left, second.Right = expr.NewColumn(2, "", second.Left.Type), expr.NewColumn(1, "", second.Right.Type)
		join.Inequalities.Second = &second
	}
	table := &vector.Batch{Columns: append([]*vector.Vector{numbers}, r.extrema.Columns...), Len: n}
	return &rangeQueues{
		rangeJoin: r, waiting: make([]spill.List, n+1), scatter: r.space.NewScatter(n + 1), loadValues: expr.CompileList(r.ctx, r.exprs[0]),
		index: newSortedIndex(nil, join, table, vector.Sequence(nil, 0, n), []int32{0, int32(n)}), next: newSortedSearch(r.ctx, join),
	}
}

// joinAndPassOn joins rows that have waited for a range.
func (q *rangeQueues) joinAndPassOn(b *vector.Batch, number int) error {
	width := len(b.Columns) - 2
	left := &vector.Batch{Columns: b.Columns[:width:width], Len: b.Len}
	q.marks.Reset(vector.Boolean.Type(), b.Len)
	copy(q.marks.Ints, b.Columns[width].Ints)
	if err := q.joinMarked(left); err != nil || !q.partial {
		return err
	}
	values, err := q.loadValues(left, nil)
	if err != nil {
		return err
	}
	q.from.Fill(vector.IntValue(int64(number+1)), b.Len)
	return q.add(left, values, b.Columns[width+1])
}

// add makes each row wait for its next range, unless it has given all its results.
func (q *rangeQueues) add(left *vector.Batch, values []*vector.Vector, end *vector.Vector) error {
	q.groups = vector.Resize(q.groups, left.Len)
	for row, mark := range q.marks.Ints {
		if q.groups[row] = 0; q.from.Ints[row] >= end.Ints[row] || mark != 0 && q.Kind == MarkJoin {
			q.groups[row] = hashtable.Missing
		}
	}
	if err := q.next.start(q.index, &vector.Batch{Columns: []*vector.Vector{&q.from, end, values[len(values)-1]}, Len: left.Len}, q.groups); err != nil {
		return err
	}
	q.rows, q.numbers = q.rows[:0], q.numbers[:0]
	for row, group := range q.groups {
		var next []int32
		if group != hashtable.Missing {
			next = q.next.matches(int32(row), 1)
		}
		if len(next) > 0 {
			q.rows, q.numbers = append(q.rows, int32(row)), append(q.numbers, uint32(next[0]))
		} else if q.Kind == MarkJoin || q.Kind != InnerJoin && q.marks.Ints[row] == 0 {
			q.rows, q.numbers = append(q.rows, int32(row)), append(q.numbers, uint32(len(q.ranges)))
		}
	}
	if q.written += len(q.rows); len(q.rows) == 0 {
		return nil
	}
	kept := &vector.Batch{Columns: append(slices.Clip(left.Columns), &q.marks, end), Len: left.Len}
	if len(q.rows) < left.Len {
		q.kept.Gather(kept, q.rows)
		kept = &q.kept
	}
	return q.scatter.Add(kept, q.numbers)
}

func (q *rangeQueues) flush() error {
	flush := q.scatter.Flush
	if q.written >= q.ctx.InputRows { // a file's space is freed only as a whole
		flush, q.written = q.scatter.Close, 0
	}
	lists, err := flush()
	for number, list := range lists {
		q.waiting[number] = append(q.waiting[number], list...)
	}
	return err
}

func (q *rangeQueues) free() {
	lists, _ := q.scatter.Close() // it is empty, unless the join has failed
	for _, list := range slices.Concat(lists, q.waiting) {
		q.space.Free(list)
	}
}
