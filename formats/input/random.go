package input

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mrql/mrql/internal/s3"
)

// Random is a file's bytes as they lie, to be read in any order by one goroutine.
type Random struct {
	*io.SectionReader
	disk *Disk // nil for a pipe
}

// OpenRandom opens a file of a binary format, which takes care of its own
// compression. A pipe is first read to its end, and kept.
func (f *File) OpenRandom(ctx context.Context) (*Random, error) {
	if !f.IsPipe() {
		disk, err := f.openDisk(s3.Scattered)
		if err != nil {
			return nil, f.Fault(err)
		}
		return &Random{io.NewSectionReader(disk, 0, f.Size), disk}, nil
	}
	rest := &cursor{ctx: ctx, stream: f.stream, offset: f.stream.keptSize(), keep: true}
	if _, err := io.Copy(io.Discard, rest); err != nil {
		return nil, f.Fault(err)
	}
	return &Random{SectionReader: io.NewSectionReader(keptBytes{ctx, f.stream}, 0, rest.offset)}, nil
}

// Close releases the file.
func (r *Random) Close() {
	if r.disk != nil {
		r.disk.Close()
	}
}

// RefuseArchive returns an error if the whole file is compressed.
func (r *Random) RefuseArchive() error {
	var magic [longestMagic]byte
	n, err := r.ReadAt(magic[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if c := codecOf("", magic[:n]); c != nil {
		return fmt.Errorf("it is compressed with %s; decompress it first", c.name)
	}
	return nil
}

func (s *Stream) keptSize() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept
}

type keptBytes struct {
	ctx    context.Context
	stream *Stream
}

func (k keptBytes) ReadAt(p []byte, offset int64) (int, error) {
	return io.ReadFull(&cursor{ctx: k.ctx, stream: k.stream, offset: offset}, p)
}
