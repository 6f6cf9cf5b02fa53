package follow

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/system/tempfile"
	"github.com/mrql/mrql/storage"
)

// File is a file of a followed table, as it was at the last poll.
type File struct {
	Reader     storage.Reader
	Folders    []string
	AppendOnly *input.AppendOnly // nil if it is read whole
}

// A content is what a table has of one path: a copy of the whole lines that have reached it, or else an open file.
type content struct {
	Listed
	appendOnly *input.AppendOnly
	tempDir    string

	mu        sync.Mutex // since a pipe adds to it at any time
	data      io.ReaderAt
	copy      *os.File // nil until it has lines
	firstLine []byte
	lines     lineCounter
	// Once lines have been dropped, start has the first ones, and copy those from copyAt on.
	start  *os.File
	copyAt int64
}

func (f *Files) newCopy(l Listed) *content {
	l.Info = storage.Info{Path: l.Path, Time: l.Time, Immutable: true, Private: true}
	return &content{Listed: l, appendOnly: input.NewAppendOnly(f.Cache), tempDir: f.TempDir, data: bytes.NewReader(nil)}
}

func wholeContent(l Listed, file io.ReaderAt) *content {
	l.Info = storage.Info{Path: l.Path, Size: l.Size, Time: l.Time, Immutable: true, Private: true, Version: cmp.Or(input.Version(l.Info), rand.Text())}
	return &content{Listed: l, data: file}
}

// add appends the pieces of some lines.
func (c *content) add(at time.Time, start, rest []byte) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.copy == nil {
		if c.copy, err = tempfile.Create(c.tempDir); err == nil {
			c.data, c.firstLine = c.copy, firstLine(start, rest)
		}
	}
	size := c.Size
	for _, piece := range [][]byte{start, rest} {
		if err == nil {
			_, err = c.copy.WriteAt(piece, size-c.copyAt)
			_, _ = c.lines.Write(piece) // it cannot fail
			size += int64(len(piece))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot keep a copy of %s: %w\nname a folder with room in --temp-dir", c.Path, err)
	}
	if c.Size = size; at.After(c.Time) {
		c.Time = at
	}
	return nil
}

// firstLine returns that of some lines, with its end.
func firstLine(start, rest []byte) []byte {
	return append(bytes.Clone(start), rest[:bytes.IndexByte(rest, '\n')+1]...)
}

// file returns the content as it is now, and whether it has more than what may be a header.
func (c *content) file() (_ File, hasRows bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return File{reader{c.Info, io.NewSectionReader(c.data, 0, c.Size)}, c.Folders, c.appendOnly}, c.Size > int64(len(c.firstLine))
}

func (c *content) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, file := range []*os.File{c.start, c.copy} {
		if file != nil {
			_ = file.Close() // nothing more is read from it
		}
	}
}

// reader is a storage.Reader and its Handle, for bytes that do not change.
type reader struct {
	info storage.Info
	data *io.SectionReader
}

func (r reader) Info() storage.Info                            { return r.info }
func (r reader) Ranges(storage.Access) (storage.Handle, error) { return handle{r.data, r.info}, nil }
func (reader) Close()                                          {}

func (r reader) Stream() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(r.data, 0, r.info.Size)), nil
}

type handle struct {
	io.ReaderAt
	info storage.Info
}

func (h handle) Stat() (storage.Info, error) { return h.info, nil }
func (handle) Close() error                  { return nil }
