package window

import (
	"context"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Over returns an aggregate as a window function, for one worker's use.
func Over(a functions.BoundAggregate) Bound {
	w := newAggregateWindow(a)
	return Bound{
		Params: a.Params, Result: a.Result, Evaluate: w.evaluate, Reach: w.reach, Survey: w.survey,
		external: w.external, oversized: w.oversized,
	}
}

// aggregateWindow reduces a window to ranges over the rows that count, finds
// the result of each range once, and hands it to the rows that share it.
type aggregateWindow struct {
	functions.BoundAggregate
	accumulator    functions.Accumulator
	slider         frameSlider // may be nil
	alwaysDistinct bool
	tallies        bool // it only counts values
	rows           int
	before         int // the rows of the partition that come before the input
	// carried has the state of those rows, if the frames start with them.
	carried    functions.Combinable
	totals     vector.Vector // for each partition that was surveyed
	spans      []vector.Span
	frames     []rowRange
	frameOf    []int32 // for each row
	skipped    []bool
	kept       []int32
	keptBefore []int32
	gathered   []*vector.Vector
	order      vector.Vector
	feeder     batchFeeder
	scanner    frameScanner
	tree       segmentTree
	distinct   distinctCounter
	results    vector.Vector
	out        vector.Vector
}

func newAggregateWindow(a functions.BoundAggregate) *aggregateWindow {
	w := &aggregateWindow{BoundAggregate: a, accumulator: a.New()}
	if _, w.alwaysDistinct = w.accumulator.(*aggregate.ApproxDistinct); w.alwaysDistinct { // over a window it is exact
		w.New = func() functions.Accumulator { return new(aggregate.Count) }
		w.accumulator = w.New()
	}
	w.slider, w.tallies = sliderFor(w.accumulator, a.Result), aggregate.Tallied(w.accumulator) != nil
	return w
}

func (w *aggregateWindow) reach(frame Frame, distinct bool) Reach {
	_, combines := w.accumulator.(functions.Combinable)
	_, counts := w.accumulator.(*aggregate.Count)
	carries := combines && (counts || w.slider == nil) && !distinct && !w.alwaysDistinct
	if carries && frame.isWhole() {
		return Reach{Totals: true}
	}
	return frame.reach(carries && w.Lists != functions.EveryValue)
}

// carryPiece carries the Dropped rows of a piece that overFrames does not get.
func (w *aggregateWindow) carryPiece(in *Input) error {
	w.rows, w.before, w.frames, w.skipped = in.Len, in.Piece.Before, w.frames[:0], w.skipped[:0]
	w.skipFiltered(in, false)
	return w.carry(in, w.withOrder(w.dropSkipped(in.Args)))
}

func (w *aggregateWindow) survey(ctx context.Context, in *Input) (err error) {
	defer interrupt.Recover(&err)
	in.meter = interrupt.NewMeter(ctx)
	if err := w.carryPiece(in); err != nil || in.Piece.Dropped < in.Len {
		return err
	}
	total, err := w.carried.Finish(0, 1)
	if err == nil {
		w.totals.Append(total, nil)
	}
	return err
}

func (w *aggregateWindow) evaluate(in *Input) (*vector.Vector, error) {
	if in.Len == 0 {
		w.out.Reset(w.Result, 0)
		return &w.out, nil
	}
	if in.Piece != nil && in.Frame.isWhole() {
		w.frameOf = vector.Resize(w.frameOf, in.Len)
		fillRowRange(w.frameOf, rowRange{0, int32(in.Len)}, int32(in.Piece.Number))
		w.out.Gather(&w.totals, w.frameOf)
		return &w.out, nil
	}
	w.frames, w.before = in.frames(w.frames), 0
	if p := in.Piece; p != nil { // the frames of other rows may be cut short, and could then overflow
		w.before = p.Before
		from, to := p.From*in.Frame.parts(), p.To*in.Frame.parts()
		fillRowRange(w.frames, rowRange{0, int32(from)}, w.frames[from].onlyIf(in.Frame.advances()))
		fillRowRange(w.frames, rowRange{int32(to), int32(len(w.frames))}, w.frames[to-1].onlyIf(in.Frame.advances()))
	}
	return w.overFrames(in, in.Frame.isRunning())
}

// overFrames returns a result for each of w.frames. If running is set, those
// are the rows' own, and start where their partitions do.
func (w *aggregateWindow) overFrames(in *Input, running bool) (*vector.Vector, error) {
	carries := running && in.Piece != nil
	framer, _ := w.accumulator.(aggregate.Framer)
	if !in.Frame.advances() || running && in.Frame.isWhole() { // the rows of a whole one are added in order, as in a survey
		framer = nil
	}
	distinct := in.Distinct && len(in.Args) > 0 || w.alwaysDistinct
	_, counts := w.accumulator.(*aggregate.Count)
	in.meter.Spend(in.Len)
	w.rows, w.skipped = in.Len, w.skipped[:0]
	w.skipFiltered(in, framer != nil || !carries && aggregate.IgnoresNulls(w.accumulator))
	if distinct && running {
		w.skipRepeats(in)
		distinct = false
	}
	args := w.dropSkipped(in.Args)
	in.meter.Spend(in.Len)
	if w.frameOf = w.frameOf[:0]; in.Frame.Exclude == ExcludeNoOthers {
		w.mergeEqualFrames()
	}
	frames := in.Frame.list(w.frames)
	frames.meter, w.feeder.meter, w.scanner.feeder.meter, w.tree.feeder.meter = in.meter, in.meter, in.meter, in.meter
	setLimits(w.accumulator, in.meter)
	quantiles, _ := w.slider.(*quantileSlider)

	var results *vector.Vector
	var err error
	switch combinable, combines := w.accumulator.(functions.Combinable); {
	case distinct && combines && frames.scattered():
		results, err = w.combineScattered(combinable, frames, args)
	case distinct && counts:
		results, err = w.distinct.slide(frames, args)
	case distinct && combines:
		results, err = w.combineDistinct(combinable, frames, args)
	case distinct && quantiles != nil:
		results, err = quantiles.slideDistinct(frames, args)
	case distinct:
		results, err = w.eachDistinctFrame(frames, args)
	case w.slider != nil && !carries:
		results, err = w.slider.slide(frames, args)
	case combines && frames.jumps:
		results, err = &w.results, w.tree.scan(&w.results, w.Result, combinable, frames, w.withOrder(args))
	case combines:
		args = w.withOrder(args)
		if results, err = w.combine(combinable, framer, args, running); err == nil && carries {
			err = w.carry(in, args)
		}
	default:
		results, err = w.eachFrame(frames, args)
	}
	if err != nil || len(w.frames) >= len(w.frameOf) {
		return results, vector.Unnumber(err)
	}
	w.out.Gather(results, w.frameOf)
	return &w.out, nil
}

// setLimits gives an accumulator those of a meter's query, if there is one.
func setLimits(accumulator functions.Accumulator, meter *interrupt.Meter) {
	if meter != nil {
		aggregate.SetLimits(accumulator, meter, vector.ValueLimit(meter))
	}
}

// combine evaluates an aggregate whose states can be merged. The framer may be nil.
func (w *aggregateWindow) combine(accumulator functions.Combinable, framer aggregate.Framer, args []*vector.Vector, running bool) (*vector.Vector, error) {
	if w.scanner.before = nil; running && w.before > 0 {
		w.scanner.before = &vector.Batch{Columns: w.carried.Export(0, 1), Len: 1}
	}
	if framer != nil && w.advancingSpans() && framer.SetFrames(w.spans, args) {
		if err := w.scanner.mergeBefore(accumulator, len(w.spans)); err != nil {
			return nil, err
		}
		return accumulator.Finish(0, len(w.spans))
	}
	return &w.results, w.scanner.scan(&w.results, w.BoundAggregate, accumulator, w.frames, args, running)
}

// advancingSpans copies the frames to spans, and reports whether neither of their ends ever moves back.
func (w *aggregateWindow) advancingSpans() bool {
	w.spans = vector.Resize(w.spans, len(w.frames))
	var last rowRange
	var back int32
	for f, frame := range w.frames {
		w.spans[f] = vector.Span{Start: uint32(frame.start), End: uint32(frame.end)}
		back, last = back|(frame.start-last.start)|(frame.end-last.end), frame
	}
	return back >= 0
}

// carry adds the first rows of a piece to the state that is carried to the next.
func (w *aggregateWindow) carry(in *Input, args []*vector.Vector) error {
	rows := in.Piece.Dropped
	if w.before == 0 {
		w.carried = w.New().(functions.Combinable)
		w.carried.Grow(1)
	}
	setLimits(w.carried, in.meter)
	if slices.Contains(w.skipped, true) {
		rows = int(w.keptBefore[rows])
	}
	groups := make([]uint32, min(rows, batchRows))
	return (&vector.Batch{Columns: args}).Slice(0, rows).Slices(batchRows, func(b *vector.Batch) error {
		return w.carried.Update(groups[:b.Len], b.Columns)
	})
}

// skipFiltered marks the rows that fail the FILTER, and those whose first argument is NULL if nulls is set.
func (w *aggregateWindow) skipFiltered(in *Input, nulls bool) {
	if nulls && len(in.Args) > 0 {
		w.skipped = append(w.skipped, in.Args[0].Nulls...)
	}
	if in.Filter != nil {
		w.skipped = vector.Extend(w.skipped, in.Len)
		for row, passes := range in.Filter.Ints {
			w.skipped[row] = w.skipped[row] || passes == 0 || in.Filter.IsNull(row)
		}
	}
}

// skipRepeats marks the rows that repeat an earlier one of their partition.
// That is all DISTINCT asks of frames that start where the partition does.
func (w *aggregateWindow) skipRepeats(in *Input) {
	w.skipped = vector.Extend(w.skipped, in.Len)
	for row, previous := range w.distinct.previousEquals(in.Args, w.skipped, in.meter) {
		w.skipped[row] = w.skipped[row] || previous >= w.frames[row].start
	}
}

// dropSkipped returns args without the skipped rows, and renumbers the frames to match.
func (w *aggregateWindow) dropSkipped(args []*vector.Vector) []*vector.Vector {
	if !slices.Contains(w.skipped, true) {
		return args
	}
	w.kept = aggregate.DropMarked(vector.Sequence(w.kept, 0, len(w.skipped)), w.skipped)
	w.keptBefore = vector.Extend(w.keptBefore[:0], len(w.skipped)+1)
	for row, skipped := range w.skipped {
		w.keptBefore[row+1] = w.keptBefore[row] + int32(vector.Bit(!skipped))
	}
	for row, frame := range w.frames {
		w.frames[row] = rowRange{w.keptBefore[frame.start], w.keptBefore[frame.end]}
	}
	w.gathered = aggregate.Gather(w.gathered, args, w.kept)
	return w.gathered
}

func (w *aggregateWindow) mergeEqualFrames() {
	w.frameOf = vector.Resize(w.frameOf, len(w.frames))
	last := 0
	for row, frame := range w.frames {
		if frame != w.frames[last] {
			last++
			w.frames[last] = frame
		}
		w.frameOf[row] = int32(last)
	}
	w.frames = w.frames[:last+1]
}

// withOrder adds the argument that an Ordered aggregate needs.
func (w *aggregateWindow) withOrder(args []*vector.Vector) []*vector.Vector {
	if !w.Ordered {
		return args
	}
	w.order.Reset(vector.BigInt.Type(), w.rows)
	for row := range w.order.Ints {
		w.order.Ints[row] = int64(w.before + row)
	}
	return append(slices.Clip(args), &w.order)
}

// eachFrame serves any accumulator. It adds to the last frame's state where a
// frame only grows, and otherwise starts again.
func (w *aggregateWindow) eachFrame(frames frameList, args []*vector.Vector) (*vector.Vector, error) {
	w.results.Reset(w.Result, 0)
	w.feeder.start(w.accumulator, w.withOrder(args))
	held := rowRange{start: -1}
	for f := range frames.len() {
		parts := frames.at(f)
		if len(parts) > 1 || parts[0].start != held.start || parts[0].end < held.end {
			w.accumulator.Clear()
			w.accumulator.Grow(1)
			held = rowRange{parts[0].start, parts[0].start}
		}
		for _, part := range parts {
			w.feeder.addRange(0, rowRange{max(part.start, held.end), part.end})
		}
		held = parts[0]
		if err := w.feeder.appendResult(&w.results); err != nil {
			return nil, err
		}
	}
	return &w.results, nil
}
