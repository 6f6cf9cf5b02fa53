package window

import (
	"slices"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// modeSlider finds the most frequent value of each frame.
type modeSlider struct {
	distinct distinctCounter
	leaders  []int32
	out      vector.Vector
}

// slide keeps the frame's values in a heap, most frequent first.
func (a *modeSlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	distinct := &a.distinct
	count := distinct.number(args, frames.meter)
	heap := frequencyHeap{values: make([]valueFrequency, count)}
	next := make([]int32, len(distinct.numbers)) // each row's next equal, if it has one
	for row, number := range slices.Backward(distinct.numbers) {
		frames.meter.Spend(1)
		next[row], heap.values[number].first = heap.values[number].first, int32(row)
	}
	var byValue rowsByValue
	if frames.parts > 1 {
		byValue = distinct.rowsByValue(count, frames.meter)
	}
	a.leaders = vector.Resize(a.leaders, frames.len())
	frames.slide(func(row, by int32, frame frameParts) {
		value := &heap.values[distinct.numbers[row]]
		switch {
		case len(frame) > 1: // the next equal may be excluded
			value.first = byValue.first(distinct.numbers[row], frame)
		case by > 0 && (value.count == 0 || row < value.first):
			value.first = row
		case by < 0 && row == value.first:
			value.first = next[row]
		}
		heap.change(distinct.numbers[row], int64(by))
	}, func(f int) {
		if a.leaders[f] = -1; len(heap.order) > 0 {
			a.leaders[f] = heap.values[heap.order[0]].first
		}
	})
	a.out.GatherOrNull(args[0], a.leaders)
	return &a.out, nil
}

// topSlider lists the k most frequent values of each frame.
type topSlider struct {
	k             int
	distinct      distinctCounter
	out, elements vector.Vector
}

func (a *topSlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	distinct, values := &a.distinct, args[0]
	heap := frequencyHeap{values: make([]valueFrequency, distinct.number(args[:1], frames.meter))}
	// Ties go by value, so the first of a value is its place in this order.
	sorted := (&rowsort.Sorter{Meter: frames.meter}).Sort(batchOf(values), []rowsort.Key{{}})
	for place, row := range slices.Backward(sorted) {
		frames.meter.Spend(1)
		heap.values[distinct.numbers[row]].first = int32(place)
	}
	a.out.Reset(vector.ListType(values.Type), frames.len())
	var listed []int32
	var counts []int64
	frames.slide(func(row, by int32, _ frameParts) { heap.change(distinct.numbers[row], int64(by)) }, func(f int) {
		start := len(listed)
		for counts = counts[:0]; len(counts) < a.k && len(heap.order) > 0; {
			best := heap.values[heap.order[0]]
			listed, counts = append(listed, sorted[best.first]), append(counts, best.count)
			heap.change(heap.order[0], -best.count)
		}
		for i, count := range counts {
			heap.change(distinct.numbers[listed[start+i]], count)
		}
		if a.out.Spans[f] = (vector.Span{Start: uint32(start), End: uint32(len(listed))}); len(counts) == 0 {
			a.out.SetNull(f)
		}
		frames.meter.Spend(len(counts))
	})
	a.elements.Gather(values, listed)
	a.out.BorrowChildren(&a.elements)
	return &a.out, nil
}

// entropySlider finds the entropy of each frame.
type entropySlider struct{ distinctCounter }

func (e *entropySlider) slide(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	e.tallies = vector.Extend(e.tallies[:0], e.number(args, frames.meter))
	e.out.Reset(vector.Double.Type(), frames.len())
	var sum aggregate.EntropySum
	frames.slide(func(row, by int32, _ frameParts) {
		tally := &e.tallies[e.numbers[row]]
		sum.Replace(int64(*tally), int64(*tally+by))
		*tally += by
	}, func(f int) { e.out.Floats[f] = sum.Bits() })
	return &e.out, nil
}

// frequencyHeap orders the values that a frame holds by falling count, then by first row.
type frequencyHeap struct {
	values []valueFrequency
	order  []uint32
}

type valueFrequency struct {
	count        int64
	first, place int32
}

func (h *frequencyHeap) change(number uint32, by int64) {
	value := &h.values[number]
	if value.count == 0 {
		value.place, h.order = int32(len(h.order)), append(h.order, number)
	}
	value.count += by
	place := value.place
	if value.count == 0 {
		last := int32(len(h.order) - 1)
		h.swap(place, last)
		if h.order = h.order[:last]; place == last {
			return
		}
	}
	for ; place > 0 && h.beats(place, (place-1)/2); place = (place - 1) / 2 {
		h.swap(place, (place-1)/2)
	}
	for child := 2*place + 1; int(child) < len(h.order); place, child = child, 2*child+1 {
		if int(child)+1 < len(h.order) && h.beats(child+1, child) {
			child++
		}
		if !h.beats(child, place) {
			return
		}
		h.swap(place, child)
	}
}

func (h *frequencyHeap) beats(i, j int32) bool {
	x, y := &h.values[h.order[i]], &h.values[h.order[j]]
	return x.count > y.count || x.count == y.count && x.first < y.first
}

func (h *frequencyHeap) swap(i, j int32) {
	h.order[i], h.order[j] = h.order[j], h.order[i]
	h.values[h.order[i]].place, h.values[h.order[j]].place = i, j
}
