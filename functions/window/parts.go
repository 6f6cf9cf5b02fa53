package window

import (
	"cmp"
	"iter"
	"math"
	"slices"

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

// inTurn yields each frame's number, in an order in which few rows enter and leave. If their own order is
// costly it is Mo's: by the block of rows in which they start, and then by their ends.
func (l frameList) inTurn() iter.Seq[int] {
	const stepsPerFrame = 16
	var order []int32
	steps := stepsPerFrame
	if l.jumps {
		order, steps = l.moOrder(), steps*int(math.Sqrt(float64(l.len())))/4
	}
	return func(yield func(int) bool) {
		for f := range l.len() {
			if order != nil {
				f = int(order[f])
			}
			if l.meter.Spend(steps); !yield(f) {
				return
			}
		}
	}
}

func (l frameList) moOrder() []int32 {
	var moves, rows int
	for i := l.parts; i < len(l.ranges); i++ {
		starts, ends := l.ranges[i].start-l.ranges[i-l.parts].start, l.ranges[i].end-l.ranges[i-l.parts].end
		moves, rows = moves+int(max(starts, -starts))+int(max(ends, -ends)), max(rows, int(l.ranges[i].end))
	}
	block := moBlock(rows, l.len(), moves/l.parts)
	if block == 0 {
		return nil
	}
	order := vector.Sequence(nil, 0, l.len())
	slices.SortStableFunc(order, func(f, g int32) int {
		x, y := l.at(int(f)), l.at(int(g))
		return cmp.Or(cmp.Compare(int(x[0].start)/block, int(y[0].start)/block), cmp.Compare(x[l.parts-1].end, y[l.parts-1].end))
	})
	return order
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

// heldFrame is the frame whose rows a slider has.
type heldFrame [maxParts]rowRange

// moveTo is rowRange.moveTo for each part. A row that passes from one to another may enter before it leaves.
func (h *heldFrame) moveTo(frame frameParts, change func(row, by int32)) {
	for p, part := range frame {
		h[p].moveTo(part, change)
	}
}
