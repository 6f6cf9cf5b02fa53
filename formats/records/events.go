package records

import (
	"bytes"
	"time"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
)

// Events describes a part whose records are the events of a log: a line that starts one, as
// the line alone tells, and those that follow it. Every window but the first then starts with an event.
type Events interface {
	NewStarts(*interrupt.Meter) func(line []byte) bool
}

// eventPause is how long a slow pipe must be idle for its last event to count as complete.
const eventPause = 500 * time.Millisecond

// eventCutter returns a Cutter that keeps back the last event, since more of it may follow.
func eventCutter(starts func(line []byte) bool) Cutter {
	searched := 0 // no line before it starts an event, but for the first
	return func(text []byte) (whole int) {
		lines := searched + wholeLines(text[searched:])
		for end := lines; end > searched && whole == 0; {
			for end > searched && IsLineEnd(text[end-1]) {
				end--
			}
			start := end
			for start > searched && !IsLineEnd(text[start-1]) {
				start--
			}
			if start < end && starts(text[start:end]) {
				whole = start
			}
			end = start
		}
		searched = lines - whole
		return whole
	}
}

// events returns the events of a part that start from up to to, within an input split. If that is Growing, a last line without its end starts none yet.
func (r *rangeReader) events(part *Part, from, to int64, of *format.InputSplit) (Window, error) {
	w, err := r.lines(part, from, to)
	if err != nil || len(w.Data) == 0 {
		return w, err
	}
	if r.starts == nil {
		r.starts = part.Events.NewStarts(r.meter)
	}
	first := int(w.Offset - r.offset)
	end := first + len(w.Data)
	if from > part.Start && (!of.Resumes || from > of.From) {
		if first, _ = r.nextEvent(first, end, true); first == end {
			return Window{Offset: to}, nil
		}
	}
	last := end // near the start of the last event
	for longest, tooLong := part.longest(); ; {
		var found bool
		if end, found = r.nextEvent(end, len(r.buffer), r.atEnd() && !of.Growing); end-last > longest {
			return Window{}, part.WrapError(tooLong())
		}
		if found || r.atEnd() {
			return Window{Data: r.buffer[first:end], Offset: r.offset + int64(first), Final: !found}, nil
		}
		if err := r.extend(r.offset + int64(len(r.buffer)+min(len(r.buffer)-last+4*lookAhead, longest/4))); err != nil {
			return Window{}, err
		}
	}
}

// nextEvent returns where the first event starts in some lines of the buffer, or else how
// far they are sure to have none. Unless they are whole, the last may go on.
func (r *rangeReader) nextEvent(at, end int, whole bool) (_ int, found bool) {
	for at < end {
		length, next := CutLine(r.buffer[at:end])
		if !whole && (next < 0 || at+next == end) {
			break
		}
		if next < 0 {
			length, next = end-at, end-at
		}
		if r.starts(r.buffer[at : at+length]) {
			return at, true
		}
		at += next
	}
	return at, false
}

// sendWhenIdle sends a window, which has the last event so far, if a slow pipe gives no more before stop.
func (s *scan) sendWhenIdle(part *Part, w Window, send func(chunk) bool) (stop func() (sent bool)) {
	if part.Events == nil || !part.IsPipe() || !s.options.InOrder || !bytes.HasSuffix(w.Data, []byte{'\n'}) {
		return func() bool { return false }
	}
	stopped, sent := make(chan struct{}), make(chan bool, 1)
	go func() {
		defer close(sent)
		select {
		case <-part.Slow():
		case <-stopped:
			return
		}
		select {
		case <-time.After(eventPause):
			w.Data = append(s.takeBuffer(), w.Data...)
			sent <- send(chunk{window: w})
		case <-stopped:
		}
	}()
	return func() bool {
		close(stopped)
		return <-sent
	}
}

// directiveAfter returns the last line of a window that starts with the part's Directive, or else the one before the window.
func (p *Part) directiveAfter(w *Window) string {
	last := w.Directive
	for at := 0; p.Directive != ""; at++ {
		skip := simd.Index(w.Data[at:], []byte(p.Directive))
		if at += skip; skip < 0 {
			break
		}
		if before := bytes.TrimRight(bytes.TrimSuffix(w.Data[:at], []byte(BOM)), "\x00"); len(before) == 0 || IsLineEnd(before[len(before)-1]) {
			length, _ := CutLine(w.Data[at:])
			last = string(w.Data[at : at+length])
		}
	}
	return last
}
