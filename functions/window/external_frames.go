package window

import (
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// externalPeers walks through the runs of peers.
type externalPeers struct {
	externalRange
	number  int // of the run, from 1
	startOf func(run int) int
}

// runStarts returns a function that gives the first row of a run of peers, or the end of the last.
func (c *externalCall) runStarts(bytes int) func(int) int {
	at := c.peerStarts.reader(bytes)
	return func(run int) int {
		if run == c.peerStarts.len {
			return c.frameCount
		}
		return at(run)[0]
	}
}

func (c *externalCall) peers() *externalPeers { return &externalPeers{startOf: c.runStarts(0)} }

// moveTo moves forward to the run that holds a row.
func (p *externalPeers) moveTo(row int) {
	for row >= p.end {
		p.number++
		p.start, p.end = p.end, p.startOf(p.number)
	}
}

// partitionFrames finds the frame of each row in turn, as Input.frames does in memory.
func (c *externalCall) partitionFrames() func() externalFrame {
	frame, peers, targets, row := c.spec.Frame, c.peers(), c.keys.NewCursor(0), -1
	usesKeys, usesPeers := c.keys.Len > 0 && (frame.Range || frame.Varies), frame.Range || frame.Groups || frame.Exclude != ExcludeNoOthers
	start, end := c.newEdge(frame.Start, 0, peers), c.newEdge(frame.End, 1, peers)
	keys, place := &vector.Batch{Columns: make([]*vector.Vector, 3)}, 0
	var split [maxParts]externalRange
	return func() externalFrame {
		if row, place = row+1, place+1; usesKeys && place >= keys.Len {
			keys, place = c.pageAt(targets, row)
		}
		if usesPeers {
			peers.moveTo(row)
		}
		first := start.of(row, keys.Columns, place)
		if split[0] = (externalRange{first, max(first, end.of(row, keys.Columns, place))}); frame.Exclude != ExcludeNoOthers {
			split = frame.Exclude.split(split[0], peers.externalRange, row)
		}
		return split[:frame.parts()]
	}
}

// externalEdge follows one end of the frames.
type externalEdge struct {
	*externalCall
	bound   FrameBound
	past    int // 1 for the end
	current *externalPeers
	startOf func(run int) int
	others  *spill.Cursor // of keys
	at      int
}

func (c *externalCall) newEdge(bound FrameBound, past int, current *externalPeers) *externalEdge {
	return &externalEdge{externalCall: c, bound: bound, past: past, current: current, startOf: c.runStarts(c.Memory / 8), others: c.keys.NewCursor(c.Memory / 8)}
}

// of returns the edge of a row's frame, given the keys of which it is row i.
func (e *externalEdge) of(row int, keys []*vector.Vector, i int) int {
	switch frame, targets := &e.spec.Frame, keys[1+e.past]; {
	case e.bound.Kind == UnboundedPreceding:
		return 0
	case e.bound.Kind == UnboundedFollowing:
		return e.frameCount
	case frame.Groups:
		return e.startOf(e.bound.countFrom(e.current.number-1, e.peerStarts.len, e.past, targets, i))
	case !frame.Range:
		return e.bound.countFrom(row, e.frameCount, e.past, targets, i)
	case e.bound.Kind == CurrentRow || keys[0].IsNull(i):
		return e.current.start + e.past*e.current.len()
	}
	e.at = seek(e.at, 0, e.frameCount, func(other int) bool {
		page, place := e.pageAt(e.others, other)
		if page.Columns[0].IsNull(place) {
			return other < row
		}
		order := page.Columns[0].Compare(place, keys[1+e.past], i)
		if e.spec.Descending {
			order = -order
		}
		return order < e.past
	})
	return e.at
}

// frameRecords each have a number, and then the start and end of each part of a frame.
type frameRecords struct {
	*records
	fields []int
}

func (s *scratch) newFrames(parts int) *frameRecords {
	return &frameRecords{records: s.newRecords(1 + 2*parts)}
}

func (r *frameRecords) parts() int { return len(r.pending) / 2 }

func (r *frameRecords) addFrame(number int, frame externalFrame) {
	r.fields = append(r.fields[:0], number)
	for _, part := range frame {
		r.fields = append(r.fields, part.start, part.end)
	}
	r.add(r.fields...)
}

// moves returns how many rows the start and end of a part pass in all, on average.
func (r *frameRecords) moves() (rows int) {
	last := make([]int, 2*r.parts())
	for record := range r.all() {
		for e, edge := range record[1:] {
			rows, last[e] = rows+max(edge-last[e], last[e]-edge), edge
		}
	}
	return rows / r.parts()
}

// open returns a function that gives each frame in turn, valid until its next call.
func (r *frameRecords) open() func() externalFrame {
	frame, next := make(externalFrame, r.parts()), r.inTurn()
	return func() externalFrame { return frameOf(next(), frame) }
}

// frames yields each number and frame, valid until the next.
func (r *frameRecords) frames(yield func(int, externalFrame) bool) {
	frame := make(externalFrame, r.parts())
	for record := range r.all() {
		if !yield(record[0], frameOf(record, frame)) {
			return
		}
	}
}

func frameOf(record []int, dst externalFrame) externalFrame {
	for p := range dst {
		dst[p] = externalRange{record[1+2*p], record[2+2*p]}
	}
	return dst
}
