package window

import (
	"cmp"
	"slices"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// externalQuantile finds a quantile of each of any frames.
type externalQuantile struct {
	*scratch
	*aggregate.Quantile
	sorted *spill.Pages  // the values
	ranks  *records      // rows of sorted
	framed *frameRecords // of ranks
}

// quantiles is for frames of counted rows.
func (a *externalAggregate) quantiles(q *aggregate.Quantile, frames *frameRecords) batches {
	x := &externalQuantile{scratch: a.scratch, Quantile: q, framed: frames}
	if a.spec.Distinct {
		x.rankSpans(a.valueSpans(frames, false))
	} else {
		var places *records
		x.sorted, places = a.rankFully(a.inputs)
		x.ranks = places.field(placeSorted)
		places.free()
	}
	if q.Deviation {
		return x.deviations
	}
	return x.quantiles
}

// rankSpans lists the values as they enter frames, and then as they leave. A frame has a first part of the one list, less one of the other.
func (x *externalQuantile) rankSpans(v valueSpans) {
	frames := x.framed.len
	x.sorted, x.ranks, x.framed = v.values, x.newRecords(1), x.newFrames(2)
	var passed [2]*records // how far each list has come at each frame
	for side, field := range []int{spanFrom, spanTo} {
		passed[side] = x.newRecords(1)
		for span := range v.spans.sortedBy(field).all() {
			for passed[side].len < span[field] {
				passed[side].add(x.ranks.len)
			}
			x.ranks.add(span[spanValue])
		}
		for passed[side].len < frames {
			passed[side].add(x.ranks.len)
		}
	}
	left := passed[1].inTurn()
	for entered := range passed[0].all() {
		x.framed.addFrame(0, externalFrame{{0, entered[0]}, {left()[0], v.spans.len}})
	}
}

// slide visits each frame with the set of its ranks. That takes no more memory than the list of the pages does.
func (x *externalQuantile) slide(visit func(count int, held *rankSet)) {
	var held rankSet
	held.reset(x.sorted.Len)
	edges, rankAt := make([]int, 2*x.framed.parts()), make([]func(int) []int, 2*x.framed.parts())
	for e := range edges {
		rankAt[e] = x.ranks.reader(0)
	}
	count := 0
	for frame := range x.framed.all() {
		for e, edge := range frame[1:] {
			by := 2*(e&1) - 1 // as a start moves on rows leave, and as an end does they enter
			for count += by * (edge - edges[e]); edges[e] < edge; edges[e]++ {
				held.change(rankAt[e](edges[e])[0], by)
			}
			for ; edges[e] > edge; edges[e]-- {
				held.change(rankAt[e](edges[e] - 1)[0], -by)
			}
		}
		visit(count, &held)
	}
}

// chosenRows returns the rows of sorted at the Places of each frame, or none where it has no such place.
func (x *externalQuantile) chosenRows() *records {
	var places []int
	if x.framed.moves() > fewPasses*x.ranks.len {
		queries := x.newFrames(x.framed.parts())
		for _, frame := range x.framed.frames {
			places = x.Places(places[:0], frame.len())
			for _, place := range places {
				queries.addFrame(place, frame)
			}
		}
		return x.nth(x.ranks, x.sorted.Len, queries)
	}
	rows := x.newRecords(1)
	x.slide(func(count int, held *rankSet) {
		places = x.Places(places[:0], count)
		for _, place := range places {
			if place < count {
				rows.add(held.nth(place))
			} else {
				rows.add(-1)
			}
		}
	})
	return rows
}

func (x *externalQuantile) quantiles(take func(*vector.Batch)) {
	places := x.Places(nil, 0)
	each := len(places)
	nextFrame := x.framed.inTurn()
	var held, rest vector.Batch
	var counts []int
	x.lookUp(x.sorted, 1, x.chosenRows()).sliced(x.BatchSize)(func(b *vector.Batch) {
		if held.Append(b, nil); held.Len < each {
			return
		}
		for counts, places = counts[:0], places[:0]; len(places)+each <= held.Len; {
			count := 0
			for e, edge := range nextFrame()[1:] {
				count += edge * (2*(e&1) - 1)
			}
			counts, places = append(counts, count), x.Places(places, count)
		}
		values := held.Columns[0].Slice(0, len(places))
		keys := x.KeysOf(values)
		results, err := x.EachFraction(func() (*vector.Vector, error) {
			x.StartChoosing(len(counts))
			for f, count := range counts {
				x.ChooseSorted(f, count, func(n int) int64 { return keys[f*each+slices.Index(places[f*each:], n)] })
			}
			return x.Chosen(values)
		})
		check(err)
		take(batchOf(results))
		rest.Clear()
		rest.Append(held.Slice(len(places), held.Len), nil)
		held, rest = rest, held
	})
}

// deviations searches each frame, mostly within the pages that the last one needed.
func (x *externalQuantile) deviations(take func(*vector.Batch)) {
	keys := x.newRecords(1)
	x.each(x.sorted)(func(b *vector.Batch) {
		for _, key := range x.KeysOf(b.Columns[0]) {
			keys.add(int(key))
		}
	})
	slider, keyAt, left, f := &quantileSlider{Quantile: x.Quantile}, keys.reader(x.Memory/2), x.framed.len, 0
	x.slide(func(count int, held *rankSet) {
		if f == 0 {
			x.StartChoosing(min(left, x.BatchSize))
		}
		slider.chooseSorted(f, count, func(n int) int64 { return int64(keyAt(held.nth(n))[0]) })
		if f, left = f+1, left-1; f == x.BatchSize || left == 0 {
			results, err := x.Chosen(vector.New(x.Input, 1)) // which tells only that keys are not ranks
			check(cmp.Or(err, x.Context.Err()))
			take(batchOf(results))
			f = 0
		}
	})
}
