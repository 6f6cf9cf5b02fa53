// Package gunzip reads gzip data (RFC 1952), with the bytes and the kinds of error of compress/gzip.
// Like the gzip command, it also allows zeros after the last member. With klauspost/compress
// in its place, a scan of gzipped text takes two to three times the CPU time.
//
// A decoder that asks of each symbol whether it is a literal or a match spends
// most of its time on mispredicted branches. Here one table entry is a step of
// up to two literals and a match, any of which may be absent, and every step
// runs the same instructions. What no step covers is decoded a symbol at a time.
package gunzip

import (
	"compress/gzip"
	"hash/crc32"
	"io"
	"sync"
)

const (
	// The sizes are powers of two, so that a mask can stand in for a bounds check.
	inputSize  = 64 << 10
	outputSize = 256 << 10

	historySize  = 32 << 10 // how far back a match may reach
	longestMatch = 258
	wordSize     = 8       // bytes of input that are loaded at once
	copySize     = 16      // bytes of a match that are copied at once
	leastText    = 4 << 10 // is decoded for however small a read
	// outputLimit is where the last step may start.
	outputLimit = outputSize - longestMatch - 2*copySize
)

// Reader gives the text of gzip members that follow one another.
type Reader struct {
	input
	err    error         // what follows the text in out
	next   func(*Reader) // decodes some more
	header gzip.Reader   // only reads the members' headers
	raw    bool          // there are no members

	// out[:end] is text, of which out[given:end] is still to be returned.
	// The current member's share of it starts at first.
	first, given, end int
	limit             int // decoding stops once end is here
	summed            int // the member's text up to here is in checksum and size
	checksum, size    uint32

	lastBlock bool
	// Positions in the input: where the latest codes ended, and from where they get tables.
	codesAt, tablesAt int64
	stored            int  // the bytes left in a block without compression
	fixed             bool // the codes are the fixed ones
	codes

	out [outputSize + copySize]byte
}

// closed holds readers that are as good as new. A new one costs more than decoding a small file.
var closed = sync.Pool{New: func() any { return new(Reader) }}

// NewReader reads the first header from source. Its error is io.EOF if there are no bytes at all.
func NewReader(source io.Reader) (*Reader, error) {
	r := closed.Get().(*Reader)
	r.source, r.codesAt = source, -shortBlock // so that the first block gets tables at once
	if r.readHeader(); r.err != nil {
		return nil, r.err
	}
	return r, nil
}

// NewRawReader reads one stream of DEFLATE (RFC 1951) with no header or checksum, as zip, ORC and Avro hold it.
func NewRawReader(source io.Reader) *Reader {
	r := closed.Get().(*Reader)
	r.source, r.codesAt, r.raw, r.next = source, -shortBlock, true, (*Reader).readBlockHeader
	return r
}

// Close passes the reader on to another file, so it is the last call. It leaves the source open.
func (r *Reader) Close() error {
	*r = Reader{header: r.header}
	closed.Put(r)
	return nil
}

// Read waits for the source only when it has no text to return.
func (r *Reader) Read(p []byte) (int, error) {
	for r.given == r.end {
		if r.err != nil {
			return 0, r.err
		}
		if r.end >= outputLimit {
			r.slide()
		}
		r.limit = min(r.end+max(len(p), leastText), outputLimit)
		r.next(r)
	}
	n := copy(p, r.out[r.given:r.end])
	r.given += n
	return n, nil
}

// slide drops all text but what matches can still refer to.
func (r *Reader) slide() {
	r.sum()
	dropped := r.end - historySize
	copy(r.out[:], r.out[dropped:r.end])
	r.first = max(r.first-dropped, 0)
	r.given, r.summed, r.end = historySize, historySize, historySize
}

func (r *Reader) sum() {
	if r.raw {
		return
	}
	r.checksum = crc32.Update(r.checksum, crc32.IEEETable, r.out[r.summed:r.end])
	r.size += uint32(r.end - r.summed)
	r.summed = r.end
}

func (r *Reader) readHeader() {
	r.err = r.header.Reset(&r.input)
	r.first, r.checksum, r.size = r.end, 0, 0
	r.next = (*Reader).readBlockHeader
}

func (r *Reader) readTrailer() {
	if r.raw {
		r.err = io.EOF
		return
	}
	r.align()
	r.sum()
	if checksum, size := r.take(32), r.take(32); r.err == nil && (uint32(checksum) != r.checksum || uint32(size) != r.size) {
		r.err = gzip.ErrChecksum
	}
	r.next = (*Reader).readNextMember
}

func (r *Reader) readNextMember() {
	switch {
	case r.available() == 0:
		r.err = r.fill()
	case byte(r.peek()) == 0:
		r.next = (*Reader).skipPadding
	default:
		r.readHeader()
	}
}

// skipPadding passes over the zeros with which tapes and some writers fill a last block.
// Zeros that anything follows stand where data was lost.
func (r *Reader) skipPadding() {
	for ; r.available() > 0; r.at += 8 {
		if byte(r.peek()) != 0 {
			r.err = gzip.ErrHeader
			return
		}
	}
	r.err = r.fill()
}
