// Package hadoopcodec reads and writes the streams of Hadoop's Snappy, LZ4 and default codecs.
// They are the same in a text file and inside a SequenceFile. It has only their framing, and no codec of its own.
package hadoopcodec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"

	"github.com/mrql/mrql/internal/kernels/unsnappy"
)

// Algorithm is how the chunks of a BlockCompressorStream are compressed. Such a stream is a series of blocks.
// Each is its length, and then as many chunks as give that length, each after its own compressed length.
type Algorithm uint8

// The algorithms.
const (
	Snappy Algorithm = iota
	LZ4
)

const (
	// A chunk fits Hadoop's buffer, which is 256 KB unless a job sets another size.
	writtenChunk = 128 << 10
	longestChunk = 64 << 20
	// HighestRatio bounds the text for each byte of LZ4, and so of Snappy.
	HighestRatio = 255
)

var errChunk = errors.New("a chunk cannot be decoded")

// BlockReader gives the text of a BlockCompressorStream.
type BlockReader struct {
	algorithm Algorithm
	source    io.LimitedReader
	left      int64 // of the block's text, after this chunk
	chunk     bytes.Buffer
	text      []byte
	given     int
}

// NewBlockReader reads nothing yet.
func NewBlockReader(source io.Reader, algorithm Algorithm) *BlockReader {
	r := new(BlockReader)
	r.Reset(source, algorithm)
	return r
}

// Reset starts on another stream, and keeps the buffers.
func (r *BlockReader) Reset(source io.Reader, algorithm Algorithm) {
	r.source.R, r.algorithm, r.left, r.text, r.given = source, algorithm, 0, r.text[:0], 0
}

func (r *BlockReader) Read(p []byte) (n int, err error) {
	for r.given == len(r.text) {
		for r.left == 0 {
			if r.left, err = r.readLength(); err != nil {
				return 0, err
			}
		}
		if err = r.readChunk(); errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if r.given = 0; err != nil {
			r.text = r.text[:0]
			return 0, err
		}
		r.left -= int64(len(r.text))
	}
	n = copy(p, r.text[r.given:])
	r.given += n
	return n, nil
}

// take reads n bytes into a buffer that grows only as they arrive. Its error is io.EOF if there are none.
func (r *BlockReader) take(n int64) ([]byte, error) {
	r.chunk.Reset()
	r.source.N = n
	switch read, err := r.chunk.ReadFrom(&r.source); {
	case err != nil || read == n:
		return r.chunk.Bytes(), err
	case read == 0:
		return nil, io.EOF
	}
	return nil, io.ErrUnexpectedEOF
}

func (r *BlockReader) readLength() (int64, error) {
	word, err := r.take(4)
	if err != nil {
		return 0, err
	}
	return int64(binary.BigEndian.Uint32(word)), nil
}

func (r *BlockReader) readChunk() error {
	stored, err := r.readLength()
	if err != nil {
		return err
	}
	if stored == 0 || stored > longestChunk {
		return errChunk
	}
	chunk, err := r.take(stored)
	if err != nil {
		return err
	}
	most := int(min(r.left, stored*HighestRatio, longestChunk))
	if r.algorithm == LZ4 {
		r.text = slices.Grow(r.text[:0], most)
		n, err := lz4.UncompressBlock(chunk, r.text[:most])
		if err != nil {
			return errChunk
		}
		r.text = r.text[:n]
		return nil
	}
	if r.text, err = unsnappy.Append(r.text[:0], chunk, most); err != nil {
		return errChunk
	}
	return nil
}

// BlockWriter makes BlockCompressorStreams. The zero BlockWriter is ready.
type BlockWriter struct {
	lz4 *lz4.Compressor
}

// Append appends a stream that gives some text.
func (w *BlockWriter) Append(dst, text []byte, algorithm Algorithm) []byte {
	if len(text) == 0 {
		return append(dst, 0, 0, 0, 0)
	}
	for part := range slices.Chunk(text, writtenChunk) {
		bound := max(s2.MaxEncodedLen(len(part)), lz4.CompressBlockBound(len(part)))
		dst = slices.Grow(binary.BigEndian.AppendUint32(dst, uint32(len(part))), 4+bound)
		var n int
		room := dst[len(dst)+4 : len(dst)+4+bound]
		if algorithm == Snappy {
			n = len(s2.EncodeSnappy(room, part))
		} else {
			if w.lz4 == nil {
				w.lz4 = new(lz4.Compressor)
			}
			n, _ = w.lz4.CompressBlock(part, room) // it cannot fail with this much room
		}
		dst = binary.BigEndian.AppendUint32(dst, uint32(n))
		dst = dst[:len(dst)+n]
	}
	return dst
}
