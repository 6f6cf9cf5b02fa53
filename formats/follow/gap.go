package follow

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/system/tempfile"
)

const (
	// keptStart is more than any sample takes, so that the table keeps its columns and types.
	keptStart = 33 << 20
	// leastDropped is worth a new file.
	leastDropped = 16 << 20
)

// DropBefore frees the room of the lines that a copy has before an offset, at which one starts, other than its first ones.
// No table of the files may be open. If it fails, the lines stay.
func (f *Files) DropBefore(offsets map[string]int64) {
	for _, c := range f.contents {
		if c.appendOnly != nil && c.dropBefore(offsets[c.appendOnly.ID]) {
			f.changed.Store(true)
		}
	}
}

// dropBefore moves the later lines to a new file.
func (c *content) dropBefore(offset int64) (dropped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if offset < max(c.copyAt, keptStart)+leastDropped {
		return false
	}
	at := offset - 1 // the byte before tells a reader that a line starts
	rest, err := tempfile.Create(c.tempDir)
	if err != nil {
		return false
	}
	var later lineCounter
	if _, err := io.Copy(io.MultiWriter(rest, &later), io.NewSectionReader(c.data, at, c.Size-at)); err != nil {
		_ = rest.Close() // nothing in it is wanted
		return false
	}
	if c.start == nil {
		c.start = c.copy
		_ = c.start.Truncate(keptStart) // or it keeps its room
	} else {
		_ = c.copy.Close() // nothing more is read from it
	}
	c.copy, c.copyAt, c.data = rest, at, gapped{c.start, rest, at}
	// The last record before the gap may reach far.
	c.appendOnly.Gap = input.Gap{From: keptStart / 2, To: offset, Line: int64(c.lines-later) + 2}
	return true
}

type lineCounter int64

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

// gapped is a copy without the bytes from keptStart up to restAt.
type gapped struct {
	start, rest *os.File
	restAt      int64
}

// ErrDropped is the error for a query that needs the lines that DropBefore has freed.
var ErrDropped = errors.New("its earlier lines were not kept, since only new ones had been needed; follow it anew")

func (g gapped) ReadAt(p []byte, offset int64) (int, error) {
	switch {
	case offset >= g.restAt:
		return g.rest.ReadAt(p, offset-g.restAt)
	case offset+int64(len(p)) <= keptStart:
		return g.start.ReadAt(p, offset)
	}
	return 0, ErrDropped
}
