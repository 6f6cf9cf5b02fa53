package records

import (
	"errors"
	"io"
	"os"

	"github.com/mrql/mrql/formats/cells"
	"github.com/mrql/mrql/formats/input"
)

const (
	// longestLine keeps a window well within the reach of a vector.Span.
	longestLine = 1 << 30
	// lookAhead is read beyond a range, in the hope that its last line ends there.
	lookAhead = 1 << 10
)

var (
	errShrunk   = errors.New("it got shorter while it was being read")
	errLongLine = errors.New("it has a line or record of over 1 GB")
)

// rangeReader reads ranges of files into one buffer, with one file open at a time.
type rangeReader struct {
	file   *input.File
	disk   *os.File
	offset int64 // of the buffer
	buffer []byte
}

func (r *rangeReader) close() {
	if r.disk != nil {
		_ = r.disk.Close() // it was only read
	}
	r.file, r.disk = nil, nil
}

// read makes the buffer the bytes from up to to, or to the end of the file.
func (r *rangeReader) read(file *input.File, from, to int64) (err error) {
	if r.file != file {
		r.close()
		if r.disk, err = os.Open(file.Path); err != nil {
			return file.Fault(err)
		}
		r.file = file
	}
	r.offset, r.buffer = from, r.buffer[:0]
	return r.extend(to)
}

func (r *rangeReader) extend(to int64) error {
	have := len(r.buffer)
	want := int(min(to, r.file.Size) - r.offset)
	r.buffer = withRoom(r.buffer, want-have+1+cells.Spare)[:want]
	_, err := r.disk.ReadAt(r.buffer[have:], r.offset+int64(have))
	if errors.Is(err, io.EOF) {
		err = errShrunk
	}
	if err != nil {
		return r.file.Fault(err)
	}
	return nil
}

func (r *rangeReader) atEnd() bool { return r.offset+int64(len(r.buffer)) == r.file.Size }

// window returns the lines of a part that start from up to to.
func (r *rangeReader) window(part *Part, from, to int64) (Window, error) {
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
		if searched = len(r.buffer) - 1; searched > longestLine {
			return Window{}, part.Fault(errLongLine)
		}
		if err := r.extend(r.offset + 2*int64(len(r.buffer))); err != nil {
			return Window{}, err
		}
	}
}
