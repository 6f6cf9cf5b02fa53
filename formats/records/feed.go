package records

import (
	"errors"
	"io"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/system/interrupt"
)

// feedDepth is how many chunks the one reader of a pipe or archive may be ahead of the workers.
const feedDepth = 8

// chunk is a window of text that cannot be read out of order, or why there is no more.
type chunk struct {
	window Window
	err    error
	last   bool // none follows, though the window may not be final
}

// feed reads a part from start to end and sends it in chunks, the last of which says so or is an error.
func (s *scan) feed(part *Part, chunks chan<- chunk) {
	send := func(c chunk) bool {
		select {
		case chunks <- c:
			return true
		case <-s.ctx.Done():
			return false
		}
	}
	if err := s.cutChunks(part, send); errors.Is(err, input.ErrStalled) {
		send(chunk{last: true})
	} else if err != nil {
		send(chunk{err: err})
	}
}

func (s *scan) open(part *Part) (io.ReadCloser, error) {
	if s.options.SoFar {
		return part.OpenSoFar(s.ctx)
	}
	return part.Open(s.ctx, s.options.Replay)
}

func (s *scan) cutChunks(part *Part, send func(chunk) bool) (err error) {
	defer interrupt.Recover(&err)
	meter := interrupt.NewMeter(s.ctx)
	text, err := s.open(part)
	if err != nil {
		return err
	}
	defer text.Close() //nolint:errcheck // it is only read
	if _, err := io.CopyN(io.Discard, text, part.Start); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	size := s.options.SplitSize
	w := Window{Data: s.takeBuffer(), Offset: part.Start, line: part.Lines + 1}
	longest, tooLong := part.longest()
	start := part.NewOverflow() // of a very long line
	defer start.Close()
	for cut := part.Cutter(meter); start.Len()+len(w.Data) <= longest; {
		have, want := len(w.Data), size-len(w.Data)%size
		w.Data = withRoom(w.Data, want+1+infer.Spare)
		stop := s.sendWhenIdle(part, w, send)
		n, err := text.Read(w.Data[have : have+want])
		if stop() {
			w.Offset, w.line = w.Offset+int64(have), w.line+CountLines(w.Data)
			copy(w.Data[:n], w.Data[have:have+n])
			have, cut = 0, part.Cutter(meter)
		}
		w.Data, w.Final = w.Data[:have+n], err == io.EOF
		// What a pipe has given goes out at once, since more may be long in coming.
		if n < want && err == nil && !part.IsPipe() && start.Len()+len(w.Data) <= longest {
			continue
		}
		if part.Cutters == nil && part.Events == nil && (start.Len() > 0 || have >= HeldRecord) {
			if err == nil && wholeLines(w.Data) == 0 {
				kept := len(w.Data) - 1 // which may be a CR
				start.Add(w.Data[:kept])
				w.Data, cut = append(w.Data[:0], w.Data[kept]), part.Cutter(meter)
				continue
			}
			line, err := start.MoveTo(withRoom(nil, start.Len()+len(w.Data)+1+infer.Spare))
			if err != nil {
				return err
			}
			w.Data = append(line, w.Data...)
		}
		if w.Final {
			send(chunk{window: w, last: true})
			return nil
		}
		whole := cut(w.Data)
		if part.Events != nil && errors.Is(err, input.ErrStalled) {
			whole = wholeLines(w.Data)
		}
		if whole > 0 {
			rest := Window{
				Data:   append(s.takeBuffer(), w.Data[whole:]...),
				Offset: w.Offset + int64(whole), line: w.line + CountLines(w.Data[:whole]),
			}
			w.Data = w.Data[:whole]
			if rest.Directive = part.directiveAfter(&w); !send(chunk{window: w}) {
				return nil
			}
			w = rest
		}
		if err != nil {
			return err
		}
	}
	return part.WrapError(tooLong())
}

func (s *scan) takeBuffer() []byte {
	select {
	case buffer := <-s.buffers:
		return buffer[:0]
	default:
		return nil
	}
}

func (s *scan) returnBuffer(buffer []byte) {
	if cap(buffer) <= 4*DefaultSplitSize {
		select {
		case s.buffers <- buffer:
		default:
		}
	}
}
