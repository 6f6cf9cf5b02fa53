package window

import (
	"cmp"
	"slices"
	"sort"

	"github.com/mrql/mrql/vector"
)

// span is the rows from start up to end. An empty one has end == start.
type span[T int32 | int] struct{ start, end T }

type (
	rowRange      = span[int32] // in memory
	externalRange = span[int]   // on disk
)

func (r span[T]) len() int { return int(r.end - r.start) }

func (r span[T]) has(row T) bool { return r.start <= row && row < r.end }

// from returns the range among the rows from some first one on.
func (r span[T]) from(first T) rowRange {
	return rowRange{int32(r.start - first), int32(r.end - first)}
}

// distance returns how many rows the start and the end pass on their way to those of another range.
func (r span[T]) distance(to span[T]) int {
	return int(max(r.start-to.start, to.start-r.start)) + int(max(r.end-to.end, to.end-r.end))
}

// moveTo makes r equal to frame, and calls change with 1 for each row that
// enters and -1 for each that leaves.
func (r *span[T]) moveTo(frame span[T], change func(row, by T)) {
	if frame.start >= r.end || frame.end <= r.start {
		for ; r.start < r.end; r.start++ {
			change(r.start, -1)
		}
		*r = span[T]{frame.start, frame.start}
	}
	for ; r.start < frame.start; r.start++ {
		change(r.start, -1)
	}
	for ; r.start > frame.start; r.start-- {
		change(r.start-1, 1)
	}
	for ; r.end < frame.end; r.end++ {
		change(r.end, 1)
	}
	for ; r.end > frame.end; r.end-- {
		change(r.end-1, -1)
	}
}

// onlyIf returns the range, or else an empty one in its place.
func (r span[T]) onlyIf(kept bool) span[T] {
	if !kept {
		r.end = r.start
	}
	return r
}

// frames returns each row's frame, in dst's memory. With EXCLUDE, that is several parts for each row.
func (in *Input) frames(dst []rowRange) []rowRange {
	dst = in.outerFrames(dst)
	if in.Frame.Exclude == ExcludeNoOthers {
		return dst
	}
	parts, peer := in.Frame.parts(), len(in.Peers)-2
	dst = vector.Extend(dst, parts*in.Len)
	for row := in.Len - 1; row >= 0; row-- {
		if in.meter.Spend(1); row < int(in.Peers[peer]) {
			peer--
		}
		frame, peers := externalRange{int(dst[row].start), int(dst[row].end)}, externalRange{int(in.Peers[peer]), int(in.Peers[peer+1])}
		split := in.Frame.Exclude.split(frame, peers, row)
		for p, part := range split[:parts] {
			dst[row*parts+p] = part.from(0)
		}
	}
	return dst
}

// outerFrames returns the rows between the bounds of each row's frame.
func (in *Input) outerFrames(dst []rowRange) []rowRange {
	dst = vector.Resize(dst, in.Len)
	if in.Frame.Groups || in.Frame.Varies && !in.Frame.Range {
		in.countedFrames(dst)
		return dst
	}
	if !in.Frame.Range {
		in.rowFrames(dst)
		return dst
	}
	if in.Key == nil {
		in.peerFrames(dst)
		return dst
	}
	start := frameEdge{Input: in, bound: in.Frame.Start, targets: in.StartKey}
	end := frameEdge{Input: in, bound: in.Frame.End, targets: in.EndKey, past: 1}
	peer := 0
	for p := 1; p < len(in.Partitions); p++ {
		partition := rowRange{in.Partitions[p-1], in.Partitions[p]}
		start.enter(partition)
		end.enter(partition)
		for row := partition.start; row < partition.end; row++ {
			if in.meter.Spend(1); row == in.Peers[peer+1] {
				peer++
			}
			first := start.at(row, peer)
			dst[row] = rowRange{first, max(first, end.at(row, peer))}
		}
	}
	return dst
}

// rowFrames is for ROWS.
func (in *Input) rowFrames(dst []rowRange) {
	offset := func(bound FrameBound) int {
		rows := int(min(bound.Rows, int64(in.Len)))
		return [...]int{-in.Len, -rows, 0, rows, in.Len}[bound.Kind]
	}
	toStart, toEnd := offset(in.Frame.Start), offset(in.Frame.End)+1
	for p := 1; p < len(in.Partitions); p++ {
		from, to := int(in.Partitions[p-1]), int(in.Partitions[p])
		for row := from; row < to; row++ {
			first := min(max(row+toStart, from), to)
			dst[row] = rowRange{int32(first), int32(min(max(row+toEnd, first), to))}
		}
	}
}

// countedFrames is for GROUPS, and for ROWS with offsets that vary.
func (in *Input) countedFrames(dst []rowRange) {
	starts := in.Peers // of what the offsets count
	if !in.Frame.Groups {
		starts = vector.Sequence(nil, 0, in.Len+1)
	}
	first := 0
	for _, partitionEnd := range in.Partitions[1:] {
		n, _ := slices.BinarySearch(starts[first:], partitionEnd)
		own := starts[first:]
		for unit := range n {
			for row := own[unit]; row < own[unit+1]; row++ {
				in.meter.Spend(1)
				start := in.Frame.Start.countFrom(unit, n, 0, in.StartKey, int(row))
				dst[row] = rowRange{own[start], own[max(start, in.Frame.End.countFrom(unit, n, 1, in.EndKey, int(row)))]}
			}
		}
		first += n
	}
}

// countFrom returns where a bound lies among n rows or runs of peers, given the current one. past is 1 for the
// end of a frame. The offset is row i of offsets, if there are any.
func (b FrameBound) countFrom(current, n, past int, offsets *vector.Vector, i int) int {
	if offsets != nil {
		b.Rows = offsets.Ints[i]
	}
	offset := int(min(b.Rows, int64(n)))
	return min(max(current+past+[...]int{-n, -offset, 0, offset, n}[b.Kind], 0), n)
}

// peerFrames is for RANGE without an offset.
func (in *Input) peerFrames(dst []rowRange) {
	peers, fromFirst, toLast := in.Peers, in.Frame.Start.Kind == UnboundedPreceding, in.Frame.End.Kind == UnboundedFollowing
	for p := 1; p < len(in.Partitions); p++ {
		for start, end := in.Partitions[p-1], in.Partitions[p]; peers[0] < end; peers = peers[1:] {
			run := rowRange{peers[0], peers[1]}
			frame := run
			if fromFirst {
				frame.start = start
			}
			if toLast {
				frame.end = end
			}
			fillRowRange(dst, run, frame)
		}
	}
}

// frameEdge finds one end of each row's frame, for RANGE with an offset.
type frameEdge struct {
	*Input
	bound   FrameBound
	targets *vector.Vector
	past    int // 1 for the end, which lies past the row that it names

	partition rowRange
	keyed     rowRange // the partition's rows whose Key is not NULL
	cursor    int32
}

func (e *frameEdge) enter(partition rowRange) {
	e.partition, e.keyed = partition, partition
	for e.keyed.len() > 0 && e.Key.IsNull(int(e.keyed.start)) {
		e.keyed.start++
	}
	for e.keyed.len() > 0 && e.Key.IsNull(int(e.keyed.end-1)) {
		e.keyed.end--
	}
	e.cursor = e.keyed.start
}

func (e *frameEdge) at(row int32, peer int) int32 {
	switch kind := e.bound.Kind; {
	case kind == UnboundedPreceding:
		return e.partition.start
	case kind == UnboundedFollowing:
		return e.partition.end
	case kind == CurrentRow || e.Key.IsNull(int(row)):
		return e.Peers[peer+e.past]
	}
	if e.Frame.Varies {
		e.cursor = int32(seek(int(e.cursor), int(e.keyed.start), int(e.keyed.end), func(other int) bool { return e.precedes(int32(other), row) }))
		return e.cursor
	}
	// Targets mostly move forwards, but adding months to the last days of a month can step back.
	for e.cursor > e.keyed.start && !e.precedes(e.cursor-1, row) {
		e.cursor--
	}
	for e.cursor < e.keyed.end && e.precedes(e.cursor, row) {
		e.cursor++
	}
	return e.cursor
}

// precedes reports whether a row comes before the edge of another's frame.
func (e *frameEdge) precedes(other, row int32) bool {
	var order int
	if len(e.Key.Ints) > 0 && !e.Key.IsWide() && !e.targets.IsWide() {
		order = cmp.Compare(e.Key.Ints[other], e.targets.Ints[row])
	} else {
		order = e.Key.Compare(int(other), e.targets, int(row))
	}
	if e.Descending {
		order = -order
	}
	return order < e.past
}

// seek returns the first number from low up to high that does not precede, or high. It looks outwards
// from one nearby in growing steps, and so takes the logarithm of the distance.
func seek(near, low, high int, precedes func(int) bool) int {
	for step := 1; near-step >= low; step *= 2 {
		if precedes(near - step) {
			low = near - step + 1
			break
		}
		high = near - step
	}
	for step := 0; near+step < high; step = 2*step + 1 {
		if !precedes(near + step) {
			high = near + step
			break
		}
		low = near + step + 1
	}
	return low + sort.Search(high-low, func(i int) bool { return !precedes(low + i) })
}
