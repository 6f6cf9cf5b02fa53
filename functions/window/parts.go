package window

import (
	"math"
	"slices"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

const maxParts = 3

// parts returns the number of ranges of rows that a frame is made of. Any of them may be empty.
func (f Frame) parts() int { return [...]int{1, 2, 2, maxParts}[f.Exclude] }

// advances reports whether each frame is one range, which lies about where the last one did.
func (f Frame) advances() bool { return f.Exclude == ExcludeNoOthers && !f.Varies }

// isRunning reports whether each frame has all rows up to its end.
func (f Frame) isRunning() bool {
	return f.Start.Kind == UnboundedPreceding && f.Exclude == ExcludeNoOthers
}

// split returns the parts of a row's frame that are left, in order.
func (e Exclusion) split(frame, peers externalRange, row int) [maxParts]externalRange {
	within := func(row int) int { return min(max(row, frame.start), frame.end) }
	own := externalRange{within(row), within(row + 1)}
	before, after := externalRange{frame.start, within(peers.start)}, externalRange{within(peers.end), frame.end}
	switch e {
	case ExcludeCurrentRow:
		return [maxParts]externalRange{{frame.start, own.start}, {own.end, frame.end}}
	case ExcludeGroup:
		return [maxParts]externalRange{before, after}
	case ExcludeTies:
		return [maxParts]externalRange{before, own, after}
	}
	return [maxParts]externalRange{frame}
}

// frameList is some frames, each of the same number of parts.
type frameList struct {
	ranges []rowRange
	parts  int
	jumps  bool // the frames are not those of a Frame that advances
	meter  *interrupt.Meter
}

func (f Frame) list(ranges []rowRange) frameList {
	return frameList{ranges: ranges, parts: f.parts(), jumps: !f.advances()}
}

func (l frameList) len() int { return len(l.ranges) / l.parts }

func (l frameList) at(f int) frameParts { return l.ranges[f*l.parts:][:l.parts] }

// moves returns how many rows the start and end of a part pass in all, on average, and where the last row lies.
func (l frameList) moves() (moves, rows int) {
	for i := l.parts; i < len(l.ranges); i++ {
		moves, rows = moves+l.ranges[i].distance(l.ranges[i-l.parts]), max(rows, int(l.ranges[i].end))
	}
	return moves / l.parts, rows
}

// scattered reports whether the frames are single ranges, so far apart that an index is quicker than to slide from each to the next.
func (l frameList) scattered() bool {
	const movesPerSearch = 64
	if !l.jumps || l.parts > 1 {
		return false
	}
	moves, rows := l.moves()
	return moves > movesPerSearch*(rows+l.len())
}

// sortedBy returns the frames' numbers in the order of a key.
func (l frameList) sortedBy(key func(frameParts) int64) []int32 {
	keys := make([]int64, l.len())
	for f := range keys {
		keys[f] = key(l.at(f))
	}
	return (&rowsort.Sorter{Meter: l.meter}).Sort(batchOf(aggregate.IntegerColumn(keys)), []rowsort.Key{{}})
}

// slide visits every frame, after it has called change for the rows that enter and leave, as span.moveTo does. A row that passes from one part to another
// may enter before it leaves. If the frames' own order is costly it takes Mo's: by the block of rows in which they start, and then by their ends.
func (l frameList) slide(change func(row, by int32, frame frameParts), visit func(f int)) {
	var order []int32
	if l.jumps {
		moves, rows := l.moves()
		if block := moBlock(rows, l.len(), moves); block > 0 {
			order = l.sortedBy(func(frame frameParts) int64 { return int64(int(frame[0].start)/block)<<32 | int64(frame.outer().end) })
		}
	}
	var held [maxParts]rowRange
	var frame frameParts
	changeRow := func(row, by int32) {
		l.meter.Spend(1)
		change(row, by, frame)
	}
	for f := range l.len() {
		if order != nil {
			f = int(order[f])
		}
		frame = l.at(f)
		for p, part := range frame {
			held[p].moveTo(part, changeRow)
		}
		l.meter.Spend(1)
		visit(f)
	}
}

// moBlock returns the rows of a block of Mo's order, or 0 if the edges of some frames move little enough in their own.
func moBlock(rows, frames, moves int) int {
	block := 1 + rows/(1+int(math.Sqrt(float64(frames))))
	return block * int(vector.Bit(moves > 4*(rows+block*frames)))
}

// parts is one frame.
type parts[T int32 | int] []span[T]

type (
	frameParts    = parts[int32]
	externalFrame = parts[int]
)

func (p parts[T]) len() (rows int) {
	for _, part := range p {
		rows += part.len()
	}
	return rows
}

func (p parts[T]) has(row T) bool {
	return slices.ContainsFunc(p, func(part span[T]) bool { return part.has(row) })
}

// row returns the frame's nth row, from 0, or -1 if it has none.
func (p parts[T]) row(n int) T {
	for _, part := range p {
		if uint(n) < uint(part.len()) {
			return part.start + T(n)
		}
		n -= part.len()
	}
	return -1
}

// outer returns the rows from the frame's start to its end.
func (p parts[T]) outer() span[T] { return span[T]{p[0].start, p[len(p)-1].end} }
