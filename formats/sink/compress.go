package sink

import (
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compressor holds megabytes of tables, and a job may write thousands of files.
var idleGzip, idleZstd sync.Pool

type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

// Compress returns a writer that compresses into w, if the format does.
// Closing it ends the stream and leaves w open.
func (f Format) Compress(w io.Writer) (io.WriteCloser, error) {
	if f.Compression == "" {
		return plainStream{w}, nil
	}
	idle := &idleGzip
	if f.Compression == zstandard {
		idle = &idleZstd
	}
	if c, ok := idle.Get().(compressor); ok {
		c.Reset(w)
		return &compressedStream{c, idle}, nil
	}
	if f.Compression == gzipped {
		return &compressedStream{gzip.NewWriter(w), idle}, nil
	}
	// With more concurrency, w would be written to after Write has returned.
	// The window is that of the zstd command. With the library's, the encoder would hold 16 MB.
	c, err := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(2<<20))
	if err != nil {
		return nil, err
	}
	return &compressedStream{c, idle}, nil
}

type plainStream struct{ io.Writer }

func (plainStream) Close() error { return nil }

type compressedStream struct {
	compressor compressor // nil once it is back in idle
	idle       *sync.Pool
}

func (s *compressedStream) Write(p []byte) (int, error) {
	if s.compressor == nil {
		return 0, os.ErrClosed
	}
	return s.compressor.Write(p)
}

func (s *compressedStream) Close() error {
	if s.compressor == nil {
		return nil
	}
	err := s.compressor.Close()
	s.idle.Put(s.compressor)
	s.compressor = nil
	return err
}
