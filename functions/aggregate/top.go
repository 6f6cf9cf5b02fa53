package aggregate

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// resultLength returns the argument that says how many values an aggregate lists.
func resultLength(arg functions.Arg) (int, error) {
	const most = 999_999
	if arg.Type.Kind != vector.BigInt && arg.Type.Kind != vector.Null {
		return 0, functions.ErrArguments
	}
	if n := arg.Constant; n == nil || n.Null || n.Int < 1 || n.Int > most {
		return 0, errors.New("the number of values to list must be a constant from 1 to 999999")
	}
	return int(arg.Constant.Int), nil
}

// topRows keeps the n rows of each group that a rowPicker would prefer. Its
// state is a list for each column, and its result the last of those.
type topRows struct {
	groupStates[rowHeap]
	n        int
	rows     *rowPicker // holds the rows of all groups, and some spare ones
	words    []int64    // for each row held, and each of a batch: see wordsOf
	incoming []int64
	heaps    []int32 // each with its worst row first, in a block whose size is a power of two
	listed   []int32
	spans    []vector.Span
	elements []*vector.Vector
	owners   []uint32
}

type rowHeap struct {
	at, len int32
	bytes   int
}

func newTopRows(types []vector.Type, largest bool, n int) *topRows {
	a := &topRows{n: n, rows: newRowPicker(types, largest)}
	a.rows.Clear()
	for _, t := range types {
		a.exported = append(a.exported, vector.New(vector.ListType(t), 0))
	}
	return a
}

func (a *topRows) Clear() {
	a.states, a.heaps, a.words = a.states[:0], a.heaps[:0], a.words[:0]
	a.rows.Clear()
}

// compare is negative if one held row beats another.
func (a *topRows) compare(row, other int32) int {
	if x, y := a.words[row], a.words[other]; x != y {
		return cmp.Compare(x, y)
	}
	return a.rows.compare(a.rows.held, int(row), a.rows.held, int(other))
}

// wordsOf returns an integer for each key. Where two differ, the smaller is that of the better row.
func (a *topRows) wordsOf(keys *vector.Vector) []int64 {
	a.incoming = vector.Extend(a.incoming[:0], keys.Len())
	flip := int64(a.rows.sign >> 1)
	switch kind := keys.Type.Kind; {
	case kind == vector.Double:
		for i, x := range keys.Floats {
			a.incoming[i] = doubleKey(x+0) ^ flip // adding 0 turns -0 into 0
		}
	case kind == vector.Interval:
	case keys.IsWide():
		for i, high := range keys.High {
			if a.incoming[i] = keys.Ints[i] ^ flip; high != keys.Ints[i]>>63 {
				a.incoming[i] = high>>63 ^ math.MaxInt64 ^ flip
			}
		}
	default:
		for i, x := range keys.Ints {
			a.incoming[i] = x ^ flip
		}
	}
	return a.incoming
}

func (a *topRows) Update(groups []uint32, args []*vector.Vector) error {
	groups, args = a.present(groups, args[:len(a.rows.held)], 1)
	for i, word := range a.wordsOf(args[0]) {
		h := &a.states[groups[i]]
		if int(h.len) < a.n {
			a.push(h, args, i, word)
		} else if worst := int(a.heaps[h.at]); word < a.words[worst] || word == a.words[worst] && a.rows.compare(args, i, a.rows.held, worst) < 0 {
			h.bytes -= a.rowBytes(a.rows.held, worst)
			a.words[worst] = word
			a.rows.keep(worst, args, i)
			a.siftDown(a.heaps[h.at:][:h.len])
		} else {
			continue
		}
		if h.bytes += a.rowBytes(args, i); h.bytes > a.out.Limit() {
			return vector.ErrValueTooLarge
		}
	}
	return nil
}

// rowBytes returns the size of a row's longest text or nested value.
func (a *topRows) rowBytes(columns []*vector.Vector, row int) (bytes int) {
	for _, column := range columns {
		if column.Type.Kind.HasAnySize() && !column.IsNull(row) {
			bytes = max(bytes, column.RangeSize(row, row+1))
		}
	}
	return bytes
}

func (a *topRows) push(h *rowHeap, columns []*vector.Vector, i int, word int64) {
	if old := a.heaps[h.at:][:h.len]; h.len&(h.len-1) == 0 {
		h.at = int32(len(a.heaps))
		a.heaps = vector.Extend(a.heaps, int(h.at+max(2*h.len, 1)))
		copy(a.heaps[h.at:], old)
	}
	row := len(a.words)
	if a.words = append(a.words, word); row == a.rows.held[0].Len() {
		a.rows.Grow(row + 1 + min(row, 256))
	}
	a.rows.keep(row, columns, i)
	heap, place := a.heaps[h.at:], h.len
	for h.len++; place > 0 && a.compare(heap[(place-1)/2], int32(row)) < 0; place = (place - 1) / 2 {
		heap[place] = heap[(place-1)/2]
	}
	heap[place] = int32(row)
}

func (a *topRows) siftDown(heap []int32) {
	for place, child := 0, 1; child < len(heap); place, child = child, 2*child+1 {
		if child+1 < len(heap) && a.compare(heap[child], heap[child+1]) < 0 {
			child++
		}
		if a.compare(heap[place], heap[child]) >= 0 {
			return
		}
		heap[place], heap[child] = heap[child], heap[place]
	}
}

func (a *topRows) Width() int { return len(a.rows.held) }

func (a *topRows) Merge(groups []uint32, state []*vector.Vector) error {
	a.elements, a.owners = reuseVectors(a.elements, len(state)), elementOwners(a.owners, groups, state[0])
	for c, lists := range state {
		a.listed = lists.ElementRows(a.listed)
		a.elements[c].Gather(lists.Elements(), a.listed)
	}
	return a.Update(a.owners, a.elements)
}

// elementOwners returns the group of each of ElementRows, in dst's memory.
func elementOwners(dst, groups []uint32, lists *vector.Vector) []uint32 {
	dst = dst[:0]
	for i, g := range groups {
		for n := lists.Spans[i].Len(); n > 0 && !lists.IsNull(i); n-- {
			dst = append(dst, g)
		}
	}
	return dst
}

func (a *topRows) Export(from, to int) []*vector.Vector { return a.lists(from, to, false) }

func (a *topRows) Finish(from, to int) (*vector.Vector, error) {
	return a.lists(from, to, true)[len(a.rows.held)-1], nil
}

func (a *topRows) lists(from, to int, sorted bool) []*vector.Vector {
	a.listed, a.spans = a.listed[:0], a.spans[:0]
	for _, h := range a.states[from:to] {
		start := len(a.listed)
		if a.listed = append(a.listed, a.heaps[h.at:][:h.len]...); sorted {
			slices.SortFunc(a.listed[start:], func(x, y int32) int { a.meter.Spend(1); return a.compare(x, y) })
		}
		a.spans = append(a.spans, spanOf(start, len(a.listed)))
	}
	for c, lists := range a.exported {
		resetLists(lists, lists.Type, a.spans)
		lists.Elements().Gather(a.rows.held[c], a.listed)
	}
	return a.exported
}

// resetLists gives a LIST or MAP some spans, of which the empty ones are NULL. The caller adds the elements.
func resetLists(lists *vector.Vector, t vector.Type, spans []vector.Span) {
	lists.Reset(t, len(spans))
	for i, span := range spans {
		if lists.Spans[i] = span; span.Len() == 0 {
			lists.SetNull(i)
		}
	}
}
