package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/kernels/unsnappy"
)

// streamedPage is the size from which a page may be decompressed a part at a time.
const streamedPage = 256 << 10

// stream is a page that is decompressed as its values are taken.
type stream struct {
	file   source
	codec  meta.CompressionCodec
	snappy unsnappy.Reader

	// For the other codecs.
	text   io.ReadCloser
	left   int    // of text
	data   []byte // the end of buffer
	buffer []byte
}

// isTooLarge reports whether the page has more bytes than its column may hold at once.
func (p *pages) isTooLarge() bool { return int(p.header.UncompressedPageSize) > p.file.pageMemory() }

// shouldStream is true of a page that is too large, and of one that is quicker so. That is not one with
// a checksum, which is verified first, or one in a store that needs large reads.
func (p *pages) shouldStream(encoding meta.Encoding) bool {
	h, codec := &p.header, p.chunk.Codec
	if p.isTooLarge() {
		return slices.Contains([]meta.CompressionCodec{meta.Uncompressed, meta.Snappy, meta.Gzip, meta.Brotli, meta.Zstd}, codec) &&
			(encoding == meta.Plain || encoding == meta.DeltaLengthByteArray || encoding == meta.DeltaByteArray || isCoded(encoding))
	}
	return codec == meta.Snappy && unsnappy.IsFast() && h.Type == meta.DataPage && encoding == meta.Plain &&
		h.UncompressedPageSize >= streamedPage && h.CRC == 0 && p.file.leastRead() <= readAhead
}

// start passes over some first bytes of the page, which are not compressed.
func (s *stream) start(p *pages, codec meta.CompressionCodec, skipped int) (err error) {
	size, stored := int(p.header.UncompressedPageSize)-skipped, int64(p.header.CompressedPageSize)
	if p.header.CRC != 0 {
		sum := crc32.NewIEEE()
		if _, err := io.CopyBuffer(sum, io.NewSectionReader(p.file, p.body, stored), p.file.shared(streamedPage)); err != nil {
			return err
		} else if sum.Sum32() != uint32(p.header.CRC) {
			return errChecksum
		}
	}
	s.close()
	s.file, s.codec, s.left, s.data = p.file, codec, size, nil
	body := io.NewSectionReader(p.file, p.body+int64(skipped), stored-int64(skipped))
	if codec == meta.Snappy {
		return s.fault(s.snappy.Reset(body, size))
	}
	if codec == meta.Zstd {
		header := make([]byte, zstd.HeaderMaxSize)
		n, _ := body.ReadAt(header, 0) // a failure will come again
		if err := p.file.checkSize("the window of a page", int(min(input.WindowOf(header[:n]), int64(size)))); err != nil {
			return err
		}
	}
	s.text, err = newDecompressor(codec, body)
	return s.fault(err)
}

// close returns the decompressor to its pool.
func (s *stream) close() {
	if s.text != nil {
		_ = s.text.Close() // it cannot fail
	}
	s.text = nil
}

// peekSome returns at least the next n bytes, or all that are left. They last until the next peek.
func (s *stream) peekSome(n int) ([]byte, error) {
	if s.codec == meta.Snappy {
		data, err := s.snappy.Peek(n)
		return data, s.fault(err)
	}
	have := len(s.data)
	if have >= n || s.left == 0 {
		return s.data, nil
	}
	more := min(n-have+readAhead, s.left)
	if cap(s.data) < have+more+padding {
		s.buffer = padded(s.buffer, have+more+min(have+more, streamedPage))
		s.data = s.buffer[:copy(s.buffer, s.data)]
	}
	s.data, s.left = s.data[:have+more], s.left-more
	if s.left == 0 {
		return s.data, s.fault(readLast(s.text, s.data[have:]))
	}
	_, err := io.ReadFull(s.text, s.data[have:])
	return s.data, s.fault(err)
}

// peek returns at least the next n bytes.
func (s *stream) peek(n uint64) ([]byte, error) {
	if n > streamedPage {
		if err := s.file.checkSize("a value", int(min(n, math.MaxInt32))); err != nil {
			return nil, err
		}
	}
	data, err := s.peekSome(int(n))
	if err == nil && uint64(len(data)) < n {
		err = errShortPage
	}
	return data, err
}

// discard passes over n of the bytes that a peek returned.
func (s *stream) discard(n int) {
	if s.codec == meta.Snappy {
		s.snappy.Discard(n)
	} else {
		s.data = s.data[n:]
	}
}

// appendSized takes some bytes that follow their length, and appends both to dst.
func (s *stream) appendSized(dst []byte) ([]byte, error) {
	data, err := s.peek(4)
	if err != nil {
		return nil, err
	}
	size := 4 + uint64(binary.LittleEndian.Uint32(data))
	if data, err = s.peek(size); err != nil {
		return nil, err
	}
	s.discard(int(size))
	return slices.Grow(append(dst, data[:size]...), padding), nil
}

// fault tells damage from a failure to read.
func (s *stream) fault(err error) error {
	switch {
	case err == nil:
		return nil
	case s.file.failure() != nil:
		return s.file.failure()
	case s.codec == meta.Uncompressed:
		return errShortPage
	}
	return errCompression(s.codec)
}
