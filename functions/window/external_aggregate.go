package window

import (
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// externalAggregate is a call of an aggregate over rows in pages.
type externalAggregate struct {
	*externalCall
	*aggregateWindow // one of its own
}

func (w *aggregateWindow) external(c *externalCall) batches {
	return w.externalFrom(c, 0, nil)
}

// externalFrom is for a partition that has some rows before the inputs. Every frame has their state, unless that is nil.
func (w *aggregateWindow) externalFrom(c *externalCall, rowsBefore int, state *vector.Batch) batches {
	bound, create, meter := w.BoundAggregate, w.New, interrupt.NewMeter(c.Context)
	c.spec.Distinct = c.spec.Distinct || w.alwaysDistinct
	bound.New = func() functions.Accumulator {
		accumulator := create()
		setLimits(accumulator, meter)
		return accumulator
	}
	a := &externalAggregate{c, newAggregateWindow(bound)}
	if _, combines := a.accumulator.(functions.Combinable); combines && !c.spec.Distinct && a.Lists != functions.EveryValue {
		return a.combining(rowsBefore, state)
	}
	frames := a.distinctFrames()
	results := a.overDistinctFrames(frames)
	if a.Lists != functions.EveryValue { // so that the calls of a window do not all need their memory at once
		results = a.each(a.store(results))
	}
	return a.repeated(results, frames)
}

// oversized takes the frames whose results would not fit in memory, and long ones for which only the external algorithm is quick.
func (w *aggregateWindow) oversized(in *Input, s *scratch) batches {
	if in.Len == 0 || in.Piece != nil && in.Frame.isWhole() {
		return nil
	}
	const shortFrame = 64
	value, rereads := 0, w.rereads(in.Distinct)
	if w.copies(in.Frame, in.Distinct) {
		value = (&vector.Batch{Columns: in.Args}).Longest()
	}
	if !rereads && w.resultSize(value, in.Len) <= s.resultBytes()/in.Len {
		return nil
	}
	w.frames = in.frames(w.frames)
	parts, frames := in.Frame.parts(), in.Frame.list(w.frames)
	if in.Piece != nil {
		frames.ranges = frames.ranges[in.Piece.From*parts : in.Piece.To*parts]
	}
	bytes, rows := 0, 0
	for f := 0; f < frames.len() && bytes <= s.resultBytes(); f++ {
		if frame := frames.at(f); f == 0 || parts > 1 || frame[0] != frames.at(f - 1)[0] {
			bytes, rows = bytes+w.resultSize(value, frame.len()), rows+frame.len()
		}
	}
	if bytes <= s.resultBytes() && (!rereads || rows <= shortFrame*in.Len) {
		return nil
	}
	c := &externalCall{scratch: s, inputs: s.newPages(), frameCount: frames.len(), openFrames: func() func() externalFrame {
		f, frame := -1, make(externalFrame, parts)
		return func() externalFrame {
			f++
			for p, part := range frames.at(f) {
				frame[p] = externalRange{int(part.start), int(part.end)}
			}
			return frame
		}
	}}
	c.add(in, in.Len)
	if in.Piece == nil || !in.Frame.isRunning() {
		return w.external(c)
	}
	var state *vector.Batch
	if in.Piece.Before > 0 {
		state = (&vector.Batch{Columns: w.carried.Export(0, 1), Len: 1}).Clone()
	}
	check(w.carryPiece(in))
	return w.externalFrom(c, in.Piece.Before, state)
}

// copies reports whether overFrames gives each result or state a copy of its values.
func (w *aggregateWindow) copies(frame Frame, distinct bool) bool {
	switch slider := w.slider.(type) {
	case *collectSlider:
		return distinct || frame.parts() > 1 || !slider.Overlaps()
	case *modeSlider:
		return distinct
	case nil:
		return w.Result.Kind.HasBytes() || w.Result.Kind.IsNested() || w.Ordered
	}
	return w.Lists > 0
}

// rereads reports whether overFrames goes through all of each frame for a result that is short, where overValues does not.
func (w *aggregateWindow) rereads(distinct bool) bool {
	return (distinct || w.slider == nil) && w.Lists != functions.EveryValue && w.tallies
}

// resultSize returns the most bytes of a result or state over some rows, given the most of a value.
func (w *aggregateWindow) resultSize(value, rows int) int {
	return value * max(min(w.Lists, rows), 1)
}

func (a *externalAggregate) stateBytes(rows int) int {
	if _, counts := a.accumulator.(*aggregate.Count); counts {
		return 1
	}
	return max(a.resultSize(a.inputs.Longest, rows), 1)
}

// forUpdate drops the row's number from the columns of arguments and that number, unless the aggregate needs it as the order.
func (a *externalAggregate) forUpdate(columns []*vector.Vector) []*vector.Vector {
	return columns[:min(a.arity+int(vector.Bit(a.Ordered)), len(columns))]
}

// distinctFrames keeps only the inputs that count, which makes frames shorter and more of them equal. It returns the
// frames among those, each with the number of neighbouring rows that have it.
func (a *externalAggregate) distinctFrames() *frameRecords {
	parts, next := a.spec.Frame.parts(), a.openFrames()
	if countedBefore := a.dropUncounted(); countedBefore != nil {
		edges, restated := a.newRecords(1), a.newRecords(1)
		defer edges.free()
		defer restated.free()
		for range a.frameCount {
			for _, part := range next() {
				edges.add(part.start)
				edges.add(part.end)
			}
		}
		a.lookUp(countedBefore.flush(), 1, edges)(func(b *vector.Batch) {
			for _, edge := range b.Columns[0].Ints {
				restated.add(int(edge))
			}
		})
		frame, nextEdge := make(externalFrame, parts), restated.inTurn()
		next = func() externalFrame {
			for p := range frame {
				frame[p].start = nextEdge()[0]
				frame[p].end = nextEdge()[0]
			}
			return frame
		}
	}
	frames, last, repeats := a.newFrames(parts), slices.Clone(next()), 1
	for range a.frameCount - 1 {
		if frame := next(); !slices.Equal(frame, last) {
			frames.addFrame(repeats, last)
			last, repeats = append(last[:0], frame...), 0
		}
		repeats++
	}
	frames.addFrame(repeats, last)
	return frames
}

// dropUncounted returns how many inputs it has kept before each, and before the end, or nil if all count.
func (a *externalAggregate) dropUncounted() (countedBefore *records) {
	dropsNulls, drops := a.arity > 0 && aggregate.IgnoresNulls(a.accumulator), a.filters()
	if dropsNulls && !drops {
		a.each(a.inputs)(func(b *vector.Batch) { drops = drops || slices.Contains(b.Columns[0].Nulls, true) })
	}
	if !drops {
		return nil
	}
	kept, countedBefore := a.newPages(), a.newRecords(1)
	var rows []int32
	var counted vector.Batch
	a.each(a.inputs)(func(b *vector.Batch) {
		rows = rows[:0]
		for row := range b.Len {
			if countedBefore.add(kept.Len + len(rows)); passes(a.filter(b), row) && (!dropsNulls || !b.Columns[0].IsNull(row)) {
				rows = append(rows, int32(row))
			}
		}
		counted.Gather(&vector.Batch{Columns: b.Columns[:a.arity]}, rows)
		check(kept.Add(&counted))
	})
	countedBefore.add(kept.Len)
	a.inputs.Free()
	a.inputs = kept
	return countedBefore
}

// repeated hands the result of each distinct frame to the rows that have it.
func (a *externalAggregate) repeated(results batches, frames *frameRecords) batches {
	if frames.len == a.frameCount {
		return results
	}
	return func(take func(*vector.Batch)) {
		next := frames.inTurn()
		var rows []int32
		var out vector.Batch
		results(func(b *vector.Batch) {
			for f := range b.Len {
				for left := next()[0]; left > 0; left-- {
					if rows = append(rows, int32(f)); len(rows) == a.BatchSize || left == 1 && f == b.Len-1 {
						out.Gather(b, rows)
						take(&out)
						rows = rows[:0]
					}
				}
			}
		})
	}
}

const (
	bytesPerFramedRow = 64 // that evaluating in memory takes, besides the arguments
	fewPasses         = 3  // over the rows and frames, which cost less than sorting
)

// overDistinctFrames evaluates frames in memory, some at a time, if that reads each row only a few times. Otherwise it sorts.
func (a *externalAggregate) overDistinctFrames(frames *frameRecords) batches {
	const rereadsPerLoad = 16 // rows that an accumulator takes in the time that one is loaded and indexed
	quantile, _ := a.accumulator.(*aggregate.Quantile)
	_, counts := a.accumulator.(*aggregate.Count)
	sorts := quantile != nil || a.tallies || a.spec.Distinct
	standsAlone := !a.spec.Distinct && (aggregate.KeepsRows(a.accumulator) || a.Lists == functions.EveryValue)
	// A chunk of frames covers twice the longest, so that no row is loaded often.
	held := max(a.Memory/(2*a.inputs.Size()/max(a.inputs.Len, 1)+bytesPerFramedRow)/2, 1)
	var cost, longest, rows int
	for chunk := range a.chunks(frames, held) {
		cost, longest, rows = cost+chunk.cover.len(), max(longest, chunk.longest), rows+chunk.rows
	}
	if a.rereads(a.spec.Distinct) {
		cost += rows / rereadsPerLoad
	}
	switch cheap := cost <= fewPasses*(a.inputs.Len+frames.len); {
	case rows == 0, cheap && (longest <= held || standsAlone):
	case !sorts && a.slider != nil: // a result is as long as its frame, and lies where the rows do
		a.checkLongest(frames, held)
		held = longest
	case counts && frames.parts() == 1:
		return a.countDistinct(frames)
	case quantile != nil && !a.spec.Distinct && !quantile.Deviation:
		return a.quantiles(quantile, frames)
	case quantile != nil:
		return a.inMoOrder(frames, 1, func(frames *frameRecords) batches { return a.quantiles(quantile, frames) })
	case sorts:
		return a.inMoOrder(frames, 1, a.overValues)
	}
	return a.overChunks(frames, held)
}

// checkLongest evaluates the longest frame on disk if it has over held rows, so that a result that is too large is refused before it is loaded.
func (a *externalAggregate) checkLongest(frames *frameRecords, held int) {
	var longest externalFrame
	for _, frame := range frames.frames {
		if frame.len() > held {
			longest, held = append(longest[:0], frame...), frame.len()
		}
	}
	if longest != nil {
		_, err := aggregate.External(a.New(), a.Sorter, a.arguments(a.inputs.NewCursor(a.Memory/8), longest...).asRows())
		check(err)
	}
}

// arguments returns the rows of some parts of a frame, as Update takes them.
func (a *externalAggregate) arguments(inputs *spill.Cursor, parts ...externalRange) batches {
	return func(take func(*vector.Batch)) {
		for _, part := range parts {
			a.between(inputs, part)(func(b *vector.Batch) {
				take(&vector.Batch{Columns: a.forUpdate(with(b, rowNumbers(part.start, b.Len)).Columns), Len: b.Len})
				part.start += b.Len
			})
		}
	}
}

// inMoOrder evaluates frames in an order in which few rows enter and leave, as frameList.slide does, given how many are evaluated together.
func (a *externalAggregate) inMoOrder(frames *frameRecords, together int, evaluate func(*frameRecords) batches) batches {
	block := moBlock(a.inputs.Len, frames.len/together, frames.moves()/together)
	if block == 0 {
		return evaluate(frames)
	}
	// Each has its block, its edges and its number.
	fields := make([]int, 2+2*frames.parts())
	sorted, turns, ordered := a.newRecords(len(fields)), a.newRecords(2), a.newFrames(frames.parts())
	for record := range frames.all() {
		fields = append(append(append(fields[:0], record[1]/block), record[1:]...), sorted.len)
		sorted.add(fields...)
	}
	for record := range sorted.sortedBy(0, len(fields)-2).all() {
		turns.add(ordered.len, record[len(record)-1])
		ordered.add(record[:len(record)-1]...)
	}
	return a.lookUp(a.store(evaluate(ordered)), 1, turns.sortedBy(1))
}

// A frameChunk is neighbouring frames that are evaluated together.
type frameChunk struct {
	frames        []externalRange // their parts
	cover         externalRange
	longest, rows int // of any frame from its start to its end, and in all their parts
}

// chunks yields chunks that cover at most twice some rows, and whose results fit. A frame of more rows is a chunk by itself.
func (a *externalAggregate) chunks(frames *frameRecords, held int) func(func(*frameChunk) bool) {
	return func(yield func(*frameChunk) bool) {
		var c frameChunk
		value, bytes := a.inputs.Longest*int(vector.Bit(a.copies(a.spec.Frame, a.spec.Distinct))), 0
		for _, frame := range frames.frames {
			outer, size := frame.outer(), a.resultSize(value, frame.len())+bytesPerFramedRow/4
			wider := externalRange{min(c.cover.start, outer.start), max(c.cover.end, outer.end)}
			if len(c.frames) > 0 && (max(c.longest, outer.len()) > held || wider.len() > 2*held || bytes+size > a.resultBytes()) {
				if !yield(&c) {
					return
				}
				c, bytes = frameChunk{frames: c.frames[:0]}, 0
			}
			if len(c.frames) == 0 {
				wider = outer
			}
			c, bytes = frameChunk{append(c.frames, frame...), wider, max(c.longest, outer.len()), c.rows + frame.len()}, bytes+size
		}
		yield(&c)
	}
}

// overChunks evaluates each chunk in memory, and a frame of more than held rows as a group on disk.
func (a *externalAggregate) overChunks(frames *frameRecords, held int) batches {
	return func(take func(*vector.Batch)) {
		inputs, w, alone, given := a.inputs.NewCursor(a.Memory/8), newAggregateWindow(a.BoundAggregate), a.New(), externalRange{start: -1}
		var rows vector.Batch
		var group aggregate.SingleGroup
		for c := range a.chunks(frames, held) {
			var results *vector.Vector
			var err error
			switch {
			case c.longest <= held:
				a.load(&rows, inputs, c.cover)
				w.frames = appendFrom(w.frames[:0], c.frames, c.cover.start)
				results, err = w.overFrames(&Input{Len: rows.Len, Args: rows.Columns, Distinct: a.spec.Distinct, Frame: a.spec.Frame, meter: interrupt.NewMeter(a.Context)}, false)
			case len(c.frames) == 1 && c.cover.start == given.start && c.cover.end >= given.end && !aggregate.KeepsRows(alone): // it has only grown
				a.arguments(inputs, externalRange{given.end, c.cover.end})(func(b *vector.Batch) { check(alone.Update(group.Of(b), b.Columns)) })
				results, err = alone.Finish(0, 1)
				given = c.cover
			default:
				results, err = aggregate.External(alone, a.Sorter, a.arguments(inputs, c.frames...).asRows())
				given = c.cover
			}
			check(err)
			take(batchOf(results))
		}
	}
}
