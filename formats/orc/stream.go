package orc

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

const (
	chunkHeaderSize = 3
	// leastUncompressed is how much of a stream without compression is read at once.
	leastUncompressed = 64 << 10
	// padding is the room after a stream's bytes, so that decoders can load whole words.
	padding = 64
)

var errShortStream = damaged("a stream ends before its rows do")

// source is an open file, with the buffers that all its streams share.
type source struct {
	file             *file
	open             *input.Random
	bytes            int64 // that were read
	stored, expanded []byte
}

func readAt(r io.ReaderAt, p []byte, at int64) error {
	n, err := r.ReadAt(p, at)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file has shrunk since it was opened")
	}
	return err
}

func (s *source) read(p []byte, at int64) error {
	s.bytes += int64(len(p))
	return readAt(s.open, p, at)
}

// allowance returns how many bytes one thing that is held whole may take, and the error for more.
func (s *source) allowance(thing string) (int, func() error) { return s.file.Longest(thing, 1<<30) }

// message returns a footer, or else statistics or an index. Those are left out if they are too long,
// as they may be since Arrow's writer keeps whole texts as bounds.
func (s *source) message(start, end int64, isFooter bool) (message, error) {
	var whole stream
	whole.reset(s, start, end)
	limit, tooLong := s.file.Longest("a footer", 256<<20)
	switch err := whole.want(limit + 1); {
	case err != nil:
		return nil, err
	case len(whole.data) > limit && isFooter:
		return nil, tooLong()
	case len(whole.data) > limit:
		return nil, nil
	case !message(whole.data).valid():
		return nil, errBadFooter
	}
	return whole.data, nil
}

// stream gives some bytes of a file, decompressed a chunk at a time.
type stream struct {
	source         *source
	start, at, end int64  // in the file; at is where the next chunk starts
	data           []byte // what has not been taken, which is the end of buffer
	buffer         []byte
	chunk          []byte // the latest, which is also at the end of buffer
	chunkAt        int64
	window         []byte // what was read ahead from a remote file
	windowAt       int64
}

func (s *stream) reset(from *source, start, end int64) {
	*s = stream{source: from, start: start, at: start, end: end, chunkAt: -1, buffer: s.buffer[:0], window: s.window[:0]}
}

// want makes data at least n bytes long, or all that is left.
func (s *stream) want(n int) (err error) {
	for len(s.data) < n && s.at < s.end && err == nil {
		kept := copy(s.buffer, s.data)
		s.buffer, s.chunkAt = s.buffer[:kept], s.at
		if s.source.file.Codec == uncompressed {
			size := int(min(int64(max(n-kept, leastUncompressed, s.source.file.LeastRead())), s.end-s.at))
			s.buffer = vector.Reserve(s.buffer, size+padding)[:kept+size]
			err, s.at = s.source.read(s.buffer[kept:], s.at), s.at+int64(size)
		} else {
			err = s.appendChunk()
		}
		s.data, s.chunk = s.buffer, s.buffer[kept:]
	}
	return err
}

// take returns the next n bytes, which last until the stream is used again.
func (s *stream) take(n int) (taken []byte, _ error) {
	if err := s.want(n); err != nil || len(s.data) < n {
		return nil, cmp.Or(err, errShortStream)
	}
	taken, s.data = s.data[:n], s.data[n:]
	return taken, nil
}

func (s *stream) appendChunk() error {
	header, err := s.takeStored(chunkHeaderSize)
	if err != nil {
		return err
	}
	size, isPlain := int(header[0])>>1|int(header[1])<<7|int(header[2])<<15, header[0]&1 != 0
	chunk, err := s.takeStored(size)
	if err != nil {
		return err
	}
	if f, kept := s.source.file, len(s.buffer); !isPlain {
		// Only a stream that has had a full chunk gets the memory for one.
		room := f.ChunkSize + padding
		if cap(s.buffer)-kept >= room+padding {
			n, err := f.Codec.decompress(s.buffer[kept:kept+room], chunk)
			s.buffer = s.buffer[:kept+n]
			return err
		}
		s.source.expanded = vector.Resize(s.source.expanded, room)
		n, err := f.Codec.decompress(s.source.expanded, chunk)
		if chunk = s.source.expanded[:n]; err != nil {
			return err
		}
	}
	s.buffer = append(slices.Grow(s.buffer, len(chunk)+min(len(chunk)/8, 32<<10)+2*padding), chunk...)
	return nil
}

// takeStored returns the next n bytes of the file, which last until any stream reads again.
func (s *stream) takeStored(n int) (_ []byte, err error) {
	at, ahead := s.at, s.source.file.LeastRead()
	switch s.at += int64(n); {
	case s.at > s.end:
		return nil, damaged("a chunk is longer than its stream")
	case ahead == 0:
		s.source.stored = vector.Resize(s.source.stored, n+padding)[:n]
		return s.source.stored, s.source.read(s.source.stored, at)
	case at < s.windowAt || s.at > s.windowAt+int64(len(s.window)):
		s.window, s.windowAt = vector.Resize(s.window, int(min(int64(max(n+chunkHeaderSize, ahead)), s.end-at))), at
		err = s.source.read(s.window, at)
	}
	return s.window[at-s.windowAt:][:n], err
}

var errBadPosition = damaged("a row index points beyond its stream")

// seek moves to a position from a row index: where a chunk starts, and how far into what that gives.
func (s *stream) seek(chunkAt, within int64) error {
	if chunkAt += s.start; chunkAt > s.end {
		return errBadPosition
	}
	if s.source.file.Codec == uncompressed && s.chunkAt >= 0 && s.chunkAt <= chunkAt && chunkAt < s.at {
		chunkAt, within = s.chunkAt, chunkAt-s.chunkAt
	}
	if chunkAt == s.chunkAt {
		s.data = s.chunk
	} else {
		s.at, s.data, s.chunkAt = chunkAt, nil, -1
	}
	if within > maxChunkSize && within > int64(len(s.data)) {
		return errBadPosition
	}
	_, err := s.take(int(within))
	return err
}
