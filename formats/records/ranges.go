package records

import (
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/system/interrupt"
)

const (
	longestLine = 128 << 20
	// longestDocument is for records that a Cutter finds, which may be whole files. It keeps
	// a window well within the reach of a vector.Span.
	longestDocument = 1 << 30
	// lookAhead is read beyond a range, in the hope that its last line ends there.
	lookAhead = 1 << 10
)

// longest returns the most bytes that a record may have, and the error for more.
func (p *Part) longest() (int, func() error) {
	if p.Cutters != nil {
		return p.Longest("a line or record", longestDocument)
	}
	return p.Longest("a line or record", longestLine)
}

// rangeReader reads ranges of files into one buffer, with one file open at a time.
type rangeReader struct {
	file   *input.File
	handle *input.Handle
	offset int64 // of the buffer
	buffer []byte
	starts func(line []byte) bool // of the file's events
	meter  *interrupt.Meter
}

func (r *rangeReader) close() {
	if r.handle != nil {
		r.handle.Close()
	}
	r.file, r.handle, r.starts = nil, nil, nil
}

// read makes the buffer the bytes from up to to, or to the end of the file.
func (r *rangeReader) read(file *input.File, from, to int64) (err error) {
	if r.file != file {
		r.close()
		if r.handle, err = file.OpenHandle(); err != nil {
			return file.WrapError(err)
		}
		r.file = file
	}
	r.offset, r.buffer = from, r.buffer[:0]
	return r.extend(to)
}

func (r *rangeReader) extend(to int64) error {
	have := len(r.buffer)
	want := int(min(to, r.file.Size) - r.offset)
	r.buffer = withRoom(r.buffer, want-have+1+infer.Spare)[:want]
	if _, err := r.handle.ReadAt(r.buffer[have:], r.offset+int64(have)); err != nil {
		return r.file.WrapError(err)
	}
	return nil
}

func (r *rangeReader) atEnd() bool { return r.offset+int64(len(r.buffer)) == r.file.Size }

// window returns the records of a part that start from up to to.
func (r *rangeReader) window(part *Part, from, to int64, of *format.InputSplit) (Window, error) {
	if gap := part.Gap(); gap.From <= from && from < gap.To { // only inference reads there, and does with the rest
		if from = gap.To; from >= to {
			return Window{Offset: to}, nil
		}
	}
	if part.Events != nil {
		return r.events(part, from, to, of)
	}
	return r.lines(part, from, to)
}

func (r *rangeReader) lines(part *Part, from, to int64) (Window, error) {
	// The byte before tells whether a line starts at from.
	if err := r.read(part.File, max(from-1, part.Start), to+lookAhead); err != nil {
		return Window{}, err
	}
	first, limit := 0, int(to-r.offset)
	if from > part.Start {
		if _, first = CutLine(r.buffer); first < 0 || first >= limit {
			return Window{Offset: to}, nil
		}
	}
	for searched := limit - 1; ; {
		_, next := CutLine(r.buffer[searched:])
		end := searched + next
		if next < 0 {
			end = len(r.buffer)
		}
		if end < len(r.buffer) || r.atEnd() {
			return Window{Data: r.buffer[first:end], Offset: r.offset + int64(first), Final: end == len(r.buffer)}, nil
		}
		searched = len(r.buffer) - 1
		reach, err := r.offset+2*int64(len(r.buffer)), error(nil)
		if len(r.buffer) > 2*DefaultSplitSize && next < 0 {
			reach, err = r.lineEnd(part, r.offset+int64(wholeLines(r.buffer[:limit])))
		}
		if err == nil {
			err = r.extend(reach)
		}
		if err != nil {
			return Window{}, err
		}
	}
}

// lineEnd returns a place just past the end of a line that runs off the buffer. It
// keeps nothing that it reads, so that a line that is too long takes no memory.
func (r *rangeReader) lineEnd(part *Part, start int64) (int64, error) {
	longest, tooLong := part.longest()
	chunk := make([]byte, DefaultSplitSize)
	for at := r.offset + int64(len(r.buffer)); ; {
		chunk = chunk[:min(int64(len(chunk)), part.Size-at)]
		if _, err := r.handle.ReadAt(chunk, at); err != nil {
			return 0, part.WrapError(err)
		}
		length, _ := CutLine(chunk)
		ends := length >= 0 || len(chunk) == 0
		if length < 0 {
			length = len(chunk)
		}
		if at += int64(length); at-start > int64(longest) {
			return 0, part.WrapError(tooLong())
		}
		if ends {
			return at + lookAhead, nil
		}
	}
}
