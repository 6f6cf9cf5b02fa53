package window

import (
	"cmp"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// valueSpans serves the aggregates that take each distinct value of a frame once. A span is some neighbouring frames in which
// a value has the same count and the same first row. There are no more spans than times that a row enters or leaves
// a frame, and sorting those events by value finds them. A frame's result is then that of the spans which cover it.
type valueSpans struct {
	values *spill.Pages // sorted
	spans  *records
	byRank bool // ties go by the place among the values, and not by the row's number, which is their last column
}

// The fields of a span.
const (
	spanValue = iota // the row of values that stands for the value
	spanCount
	spanFrom
	spanTo
	spanFields
)

// valueSpans is for frames of counted rows. Under DISTINCT every count is 1.
func (a *externalAggregate) valueSpans(frames *frameRecords, tallies bool) valueSpans {
	keys := make([]rowsort.Key, a.arity)
	for i := range keys {
		keys[i].Column = i
	}
	if !a.spec.Distinct {
		keys = keys[:1]
	}
	sorted, places := a.rank(a.each(a.inputs), keys)
	events := a.events(frames, places).sortedBy(0)
	defer events.free()
	places.free()

	// A mode with its own ORDER BY needs a value's least row by that, and a list of values their least spelling.
	keyed := tallies && a.arity > 1 && a.Ordered
	respells := tallies && !a.Ordered && !a.spec.Distinct && a.Lists > 0 && aggregate.PrintsSeveralWays(sorted.Empty().Columns[0].Type)
	v, least := valueSpans{sorted, a.newRecords(spanFields), !a.Ordered || keyed}, a.newFrames(frames.parts())
	var open [spanFields]int
	eachChange(events, frames.parts(), func(f int, rows externalFrame) {
		first, count := rows.row(0), rows.len()
		if a.spec.Distinct {
			count = min(count, 1)
		}
		if first == open[spanValue] && count == open[spanCount] && !keyed && !respells {
			return
		}
		if open[spanTo] = min(f, frames.len); open[spanCount] > 0 {
			v.spans.add(open[:]...)
		}
		if open = [spanFields]int{first, count, f}; count > 0 && (keyed || respells) {
			least.addFrame(0, rows)
		}
	})
	switch {
	case keyed:
		v.values, places = a.rank(a.each(sorted), []rowsort.Key{{Column: a.arity - 1}, {Column: a.arity}})
	case respells:
		v.values, places = a.rankFully(sorted)
	default:
		return v
	}
	spans, next := v.spans, a.nth(places.field(placeSorted), sorted.Len, least).inTurn()
	v.spans = a.newRecords(spanFields)
	for span := range spans.all() {
		span[spanValue] = next()[0]
		v.spans.add(span...)
	}
	return v
}

// countDistinct counts the rows of each frame whose previous equal lies before it. The frames are single ranges of counted rows.
func (a *externalAggregate) countDistinct(frames *frameRecords) batches {
	sorted, places := a.rank(a.each(a.inputs), []rowsort.Key{{}})
	previous, queries := places.field(placeAfterPrevious), a.newFrames(1)
	defer previous.free()
	sorted.Free()
	places.free()
	for _, frame := range frames.frames {
		queries.addFrame(frame[0].start+1, frame)
	}
	return a.each(a.below(previous, a.inputs.Len, queries).flush())
}

// events records each time that a row enters or leaves a part of a frame: the first place of its value,
// the frame, its own place, and the part, doubled, plus one if it enters.
func (a *externalAggregate) events(frames *frameRecords, places *records) *records {
	events, f := a.newRecords(4), 0
	var held [maxParts]externalRange
	var placeOf [2 * maxParts]func(int) []int
	for kind := range placeOf {
		placeOf[kind] = places.reader(0)
	}
	for _, frame := range frames.frames {
		for p, part := range frame {
			held[p].moveTo(part, func(row, by int) {
				kind := 2*p + (by+1)/2
				place := placeOf[kind](row)
				events.add(place[placeFirstEqual], f, place[placeSorted], kind)
			})
		}
		f++
	}
	return events
}

// eachChange takes events in the order of values. For each frame in which a value's rows change, it passes their places,
// which are a range for each part. After a value's last, it passes no rows for a frame beyond all.
func eachChange(events *records, parts int, take func(f int, rows externalFrame)) {
	const beyond = int(^uint(0) >> 1)
	rows, value, f := make(externalFrame, parts), -1, 0
	for event := range events.all() {
		if value >= 0 && (event[0] != value || event[1] != f) {
			if take(f, rows); event[0] != value {
				clear(rows)
				take(beyond, rows)
			}
		}
		value, f = event[0], event[1]
		switch part, place, enters := &rows[event[3]/2], event[2], event[3]%2 == 1; {
		case enters && part.len() == 0:
			*part = externalRange{place, place + 1}
		case enters:
			*part = externalRange{min(part.start, place), max(part.end, place+1)}
		case place == part.start:
			part.start++
		default:
			part.end--
		}
	}
	take(f, rows)
	clear(rows)
	take(beyond, rows)
}

// overValues evaluates an aggregate that has DISTINCT or only counts values.
func (a *externalAggregate) overValues(frames *frameRecords) batches {
	create, tallies := a.New, a.tallies
	width := a.arity + 1
	if tallies {
		create = func() functions.Accumulator {
			tallied := aggregate.Tallied(a.accumulator)
			setLimits(tallied, interrupt.NewMeter(a.Context))
			return tallied
		}
	}
	v := a.valueSpans(frames, tallies)
	if tallies && v.byRank {
		width = 1
	}
	// An item is a span, as the arguments of Update followed by its order, its first frame and its end.
	items := func(take func(*vector.Batch)) {
		spans, first := v.spans.flush().NewCursor(0), 0
		var fields vector.Batch
		a.lookUp(v.values, width, v.spans).sliced(a.BatchSize)(func(b *vector.Batch) {
			a.load(&fields, spans, externalRange{first, first + b.Len})
			first += b.Len
			args, order := a.forUpdate(b.Columns), b.Columns[width-1]
			if tallies && v.byRank {
				order = fields.Columns[spanValue]
			}
			if tallies {
				args = []*vector.Vector{fields.Columns[spanCount], order, b.Columns[0]}
			}
			take(with(&vector.Batch{Columns: args, Len: b.Len}, order, fields.Columns[spanFrom], fields.Columns[spanTo]))
		})
	}
	return func(take func(*vector.Batch)) {
		if accumulator, ok := create().(functions.Combinable); ok && a.Lists != functions.EveryValue {
			a.combineItems(accumulator, items, externalRange{0, frames.len}, nil, take)
		} else {
			a.listItems(create(), items, frames.len, take)
		}
	}
}

func itemColumns(items *vector.Batch) (args []*vector.Vector, order, from, to []int64) {
	n := len(items.Columns) - 3
	return items.Columns[:n], items.Columns[n].Ints, items.Columns[n+1].Ints, items.Columns[n+2].Ints
}

// combineItems gives some frames the state of the items that cover them, and one that they all have, which may be nil. If the
// frames are too many for a leaf each, a leaf is a range of them, and is evaluated in turn with the items that cover a part of it.
func (a *externalAggregate) combineItems(accumulator functions.Combinable, items batches, frames externalRange, shared *vector.Batch, take func(*vector.Batch)) {
	const bytesPerState, mostLeaves, mostRanges = 64, 1 << 14, 64
	leaves, width := min(max(2*a.stepBytes()/(bytesPerState+a.stateBytes(a.inputs.Len)), 2), mostLeaves), 1
	for frames.len() > width*leaves {
		width, leaves = width*leaves, min(leaves, mostRanges)
	}
	leaves = (frames.len() + width - 1) / width
	tree, space := newSpanTree(accumulator, leaves), a.Workspace
	if space.Memory /= 2; shared != nil {
		check(tree.Merge([]uint32{1}, shared.Columns))
	}
	scatter := space.NewScatter(min(leaves, mostRanges))
	var partial vector.Batch
	var rows []int32
	var numbers []uint32
	err := guard(func() {
		items(func(b *vector.Batch) {
			args, _, froms, tos := itemColumns(b)
			tree.feeder.start(accumulator, args)
			rows, numbers = rows[:0], numbers[:0]
			for row := range b.Len {
				from, to := max(int(froms[row]), frames.start)-frames.start, int(tos[row])-frames.start
				if to >= frames.len() {
					to = leaves * width
				}
				first, past := (from+width-1)/width, to/width
				if tree.add(int32(row), first, past); from < first*width {
					rows, numbers = append(rows, int32(row)), append(numbers, uint32(first-1))
				}
				if to > past*width && past >= first {
					rows, numbers = append(rows, int32(row)), append(numbers, uint32(past))
				}
			}
			check(tree.feeder.flush())
			partial.Gather(b, rows)
			check(scatter.Add(&partial, numbers))
		})
	})
	lists, closeErr := scatter.Close()
	defer func() {
		for _, list := range lists {
			a.Sorter.Free(list)
		}
	}()
	check(cmp.Or(err, closeErr, tree.passDown()))
	if width == 1 {
		results, err := tree.Finish(leaves, 2*leaves)
		check(err)
		take(batchOf(results))
		return
	}
	states := (&vector.Batch{Columns: tree.Export(leaves, 2*leaves), Len: leaves}).Clone()
	for leaf, list := range lists {
		start := frames.start + leaf*width
		a.combineItems(accumulator, func(take func(*vector.Batch)) {
			check(a.Unsorted(list)(func(b *vector.Batch) error { take(b); return nil }))
			a.Sorter.Free(list)
		}, externalRange{start, min(start+width, frames.end)}, states.Slice(leaf, leaf+1), take)
	}
}
