package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/internal/spill"
)

const (
	// readAhead makes one read serve several small pages.
	readAhead = 64 << 10
	// Until pages prove to be small, little is read beyond a header, since a large page is read anew or passed over.
	firstReadAhead  = 2 << 10
	usualHeaderSize = 256
)

var (
	errShortChunk = damaged("a column ends before its rows do")
	errChecksum   = damaged("a page does not match its checksum")
)

// source is a file as the pages of all its columns read it.
type source interface {
	io.ReaderAt
	leastRead() int // that is worth a request
	// shared returns n bytes that last until any column asks for them again.
	shared(n int) []byte
	failure() error  // of a read
	pageMemory() int // the most that one leaf should hold of a page
	checkSize(thing string, size int) error
	newSpillFile() (spill.File, error)
}

// pages walks the pages of a chunk, and holds only one at a time.
type pages struct {
	file   source
	chunk  *chunk
	header meta.PageHeader
	body   int64 // where the page of that header starts
	next   int64 // where the next header starts

	window   []byte // some of the file
	windowAt int64
	small    int // how many small pages have come in a row
}

func (p *pages) start(file source, c *chunk) {
	p.file, p.chunk, p.next, p.window, p.small = file, c, c.Start, p.window[:0], 0
}

// bytes returns n bytes of the chunk, which last until the next call. If they are needed
// only for a moment, many are read into memory that all columns share.
func (p *pages) bytes(at int64, n int, briefly bool) ([]byte, error) {
	if at >= p.windowAt && at+int64(n) <= p.windowAt+int64(len(p.window)) {
		return p.window[at-p.windowAt:][:n], nil
	}
	ahead := max(firstReadAhead, p.file.leastRead())
	if p.small >= 2 || p.chunk.End-at <= readAhead {
		ahead = max(ahead, readAhead)
	}
	size, data := int(min(int64(max(n+usualHeaderSize, ahead)), p.chunk.End-at)), p.window
	if briefly = briefly && n > max(ahead, readAhead); briefly {
		data = p.file.shared(size)
	} else {
		data = padded(data, size)
	}
	p.window = p.window[:0]
	if got, err := p.file.ReadAt(data, at); got < size {
		if errors.Is(err, io.EOF) {
			err = errors.New("the file has shrunk since it was opened")
		}
		return nil, err
	}
	if briefly { // only the next header is kept
		p.window, p.windowAt = append(padded(p.window, usualHeaderSize)[:0], data[n:]...), at+int64(n)
	} else {
		p.window, p.windowAt = data, at
	}
	return data[:n], nil
}

// readHeader moves to the next page.
func (p *pages) readHeader() error {
	left := p.chunk.End - p.next
	if left == 0 {
		return errShortChunk
	}
	// A header has no stated length, and its statistics may be long.
	for size := min(usualHeaderSize, left); ; size = min(16*size, left) {
		data, err := p.bytes(p.next, int(size), false)
		if err != nil {
			return err
		}
		p.header = meta.PageHeader{}
		used, err := decodeThrift(data, &p.header)
		switch h := &p.header; {
		case err != nil && size < left && size < 1<<24:
			continue
		case err != nil || h.UncompressedPageSize < 0 || h.CompressedPageSize < 0 || int64(h.CompressedPageSize) > left-int64(used):
			return damaged("a page's header cannot be decoded")
		}
		if p.small++; p.header.CompressedPageSize > readAhead/2 {
			p.small = 0
		}
		p.body = p.next + int64(used)
		p.next = p.body + int64(p.header.CompressedPageSize)
		return nil
	}
}

// readBody returns the page as it is stored.
func (p *pages) readBody() ([]byte, error) {
	if p.isTooLarge() {
		if err := p.file.checkSize("a page", int(p.header.UncompressedPageSize)); err != nil {
			return nil, err
		}
	}
	wholeCompressed := p.chunk.Codec != meta.Uncompressed && p.header.Type != meta.DataPageV2
	data, err := p.bytes(p.body, int(p.header.CompressedPageSize), wholeCompressed)
	if err == nil && p.header.CRC != 0 && crc32.ChecksumIEEE(data) != uint32(p.header.CRC) {
		err = errChecksum
	}
	return data, err
}

// expand decompresses some of a page to the size that it should have, in the memory of buffer.
func (p *pages) expand(buffer *[]byte, data []byte, size int) (_ []byte, err error) {
	if p.chunk.Codec == meta.Uncompressed || len(data) == 0 && size == 0 {
		return data, nil
	}
	if !slices.Contains([]meta.CompressionCodec{meta.Snappy, meta.Gzip, meta.Brotli, meta.Zstd, meta.Lz4, meta.Lz4Raw}, p.chunk.Codec) {
		return nil, fmt.Errorf("mrql cannot read the Parquet compression %s", p.chunk.Codec)
	}
	if size >= 0 {
		*buffer = padded(*buffer, size)
		err = decompress(p.chunk.Codec, *buffer, data)
	}
	if err != nil || size < 0 {
		return nil, errCompression(p.chunk.Codec)
	}
	return *buffer, nil
}
