package input

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// keptInMemory is how much of its start a stream always keeps, so that a
	// sample or a small input needs no temporary file.
	keptInMemory = 2 << 20
	pipeReadSize = 256 << 10
)

var errConsumed = errors.New("it is a pipe that has been read already; save it to a file to query it twice")

// Stream is input that arrives once, such as a pipe. It can be read again, and
// by several readers at a time, as far as they asked for a copy to be kept.
type Stream struct {
	// KeepAll, set before the first read, keeps a copy whether or not readers ask.
	KeepAll bool

	tempDir  string
	source   io.Reader     // only the one running fetch touches it
	waited   time.Duration // by fetches, since the first byte
	slow     chan struct{} // see patience
	markSlow func()
	holders  atomic.Int64

	mu       sync.Mutex
	head     []byte        // the first bytes
	spool    spool         // the bytes after head, up to kept
	kept     int64         // the length of head and spool
	latest   []byte        // the last bytes that arrived
	spare    []byte        // where the next will land
	arrived  int64         // the number of bytes taken from source
	fetching chan struct{} // closed when the running fetch ends
	err      error         // what follows the last byte
	closed   bool
}

// NewStream returns a stream of r's bytes that keeps its copy in tempDir.
func NewStream(r io.Reader, tempDir string) *Stream {
	slow := make(chan struct{})
	return &Stream{source: r, tempDir: tempDir, slow: slow, markSlow: sync.OnceFunc(func() { close(slow) })}
}

// Hold keeps the copy until Release.
func (s *Stream) Hold() { s.holders.Add(1) }

// Release closes the stream if nothing else holds it.
func (s *Stream) Release() {
	if s.holders.Add(-1) == 0 {
		_ = s.Close() // of a file without a name, whose content nobody needs
	}
}

// Close discards the copy. It leaves the reader open.
func (s *Stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed, s.head = true, nil
	return s.spool.close()
}

// fetch reads once from the source. It runs on its own goroutine because a
// read from a pipe cannot be cancelled.
func (s *Stream) fetch(buffer []byte) {
	done := s.timeWait()
	n, err := s.source.Read(buffer)
	done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latest, s.spare, s.err = buffer[:n], s.latest, err
	if s.arrived < keptInMemory && !s.closed {
		s.head, s.kept = append(s.head, s.latest...), s.kept+int64(n)
	}
	s.arrived += int64(n)
	close(s.fetching)
	s.fetching = nil
}

// keepLatest adds the latest bytes to the copy, unless it has them or has a gap.
func (s *Stream) keepLatest() error {
	if s.kept == s.arrived || s.kept+int64(len(s.latest)) != s.arrived {
		return nil
	}
	if err := s.spool.add(s.latest, s.tempDir); err != nil {
		return err
	}
	s.kept = s.arrived
	return nil
}

// read copies the bytes at an offset to p. If they have not arrived, it
// returns a channel to wait on before trying again.
func (s *Stream) read(p []byte, offset int64, keep bool) (n int, wait <-chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, nil, os.ErrClosed
	}
	if keep || s.KeepAll {
		if err := s.keepLatest(); err != nil {
			return 0, nil, err
		}
	}
	switch latestAt := s.arrived - int64(len(s.latest)); {
	case offset < int64(len(s.head)):
		return copy(p, s.head[offset:]), nil, nil
	case offset >= latestAt && offset < s.arrived:
		return copy(p, s.latest[offset-latestAt:]), nil, nil
	case offset < s.kept:
		n, err = s.spool.read(p, offset-int64(len(s.head)))
		return n, nil, err
	case offset < s.arrived:
		return 0, nil, errConsumed
	case s.err != nil:
		return 0, nil, s.err
	}
	if s.fetching == nil {
		if s.spare == nil {
			s.spare = make([]byte, pipeReadSize)
		}
		s.fetching = make(chan struct{})
		go s.fetch(s.spare[:pipeReadSize])
	}
	return 0, s.fetching, nil
}

// cursor reads a stream from its start.
type cursor struct {
	ctx    context.Context
	stream *Stream
	offset int64
	keep   bool
	// If stalls is set, reads do not wait for a slow stream once they have had the least bytes.
	stalls, stalled bool
	least           int64
}

func (c *cursor) Read(p []byte) (int, error) {
	for {
		n, wait, err := c.stream.read(p, c.offset, c.keep)
		if wait == nil {
			c.offset += int64(n)
			return n, err
		}
		var slow <-chan struct{}
		if c.stalls && c.offset >= c.least {
			slow = c.stream.slow
		}
		select {
		case <-wait:
		case <-slow:
			c.stalled = true
			return 0, ErrStalled
		case <-c.ctx.Done():
			return 0, c.ctx.Err()
		}
	}
}
