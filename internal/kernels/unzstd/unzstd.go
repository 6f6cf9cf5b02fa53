// Package unzstd decompresses Zstandard (RFC 8878), without dictionaries.
// With klauspost/compress in its place, a scan of CSV or Parquet in zstd takes about half as much CPU time again.
//
// Most matches lie beyond the cache, and a decoder that copies each as it finds it waits for every one.
// This decodes some hundreds and prefetches them, and then copies them.
package unzstd

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
)

const (
	maxBlock = 128 << 10
	// maxWindow is that of zstd --long=31.
	maxWindow = 1 << 31
	firstRing = 9 << 20
	// slack is how far beyond its end a copy may read and write.
	slack = 64
)

// The errors for bad data, other than io.ErrUnexpectedEOF.
var (
	ErrCorrupt    = errors.New("a block cannot be decoded")
	ErrNoFrame    = zstd.ErrMagicMismatch
	ErrChecksum   = zstd.ErrCRCMismatch
	ErrLongWindow = zstd.ErrWindowSizeExceeded // see LongestWindow
	ErrDictionary = zstd.ErrUnknownDictionary
)

// Reader gives the text of frames that follow one another. Zeros may follow the last, as tapes and block devices add.
type Reader struct {
	// LongestWindow is how much text the reader may remember. A frame that allows for more fails only once it has that much.
	LongestWindow int

	source io.Reader // nil if in has all of it, and out has room for all the text
	in     []byte
	err    error
	next   func(*Reader) error // decodes some more

	frame    zstd.Header
	size     uint64 // of the frame's text so far
	checksum xxhash.Digest
	given    int // out[given:at] is yet to be returned
	decoder

	inBuffer, ring []byte
	ringSize       int // that the frame's window needs; out grows to it
}

// idle holds readers for their memory.
var idle = sync.Pool{New: func() any { return new(Reader) }}

// NewReader reads nothing yet. A source without any bytes is cut short.
func NewReader(source io.Reader) *Reader {
	r := idle.Get().(*Reader)
	r.source, r.in, r.err, r.next, r.given, r.at = source, nil, nil, (*Reader).readFrameHeader, 0, 0
	r.LongestWindow = maxWindow
	return r
}

// Close passes the reader on to another file, so it is the last call. It leaves the source open.
func (r *Reader) Close() error {
	const longestKept = 16 << 20
	if r.source, r.in, r.out = nil, nil, nil; cap(r.ring) > longestKept {
		r.ring = nil
	}
	idle.Put(r)
	return nil
}

// Decode fills dst with all the text of some frames.
func Decode(dst, frames []byte) error {
	n, err := DecodeUpTo(dst, frames)
	if err == nil && n < len(dst) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// DecodeUpTo puts all the text of some frames at the start of dst, and returns its length.
func DecodeUpTo(dst, frames []byte) (n int, err error) {
	r := NewReader(nil)
	defer r.Close() //nolint:errcheck // it cannot fail
	for r.in, r.out = frames, dst; err == nil; {
		err = r.next(r)
	}
	if !errors.Is(err, io.EOF) {
		return 0, err
	}
	return len(dst) - len(r.out) + r.at, nil
}

// Read waits for the source only when it has no text to return.
func (r *Reader) Read(p []byte) (int, error) {
	for r.given == r.at {
		if r.err != nil {
			return 0, r.err
		}
		if r.err = r.next(r); r.err != nil {
			r.given = r.at
		}
	}
	n := copy(p, r.out[r.given:r.at])
	r.given += n
	return n, nil
}

// need makes in at least n bytes long, which is at most maxBlock. Its error is atEnd if the source has ended.
func (r *Reader) need(n int, atEnd error) (err error) {
	if len(r.in) < n && r.source != nil {
		if r.inBuffer == nil {
			r.inBuffer = make([]byte, maxBlock)
		}
		for r.in = r.inBuffer[:copy(r.inBuffer, r.in)]; len(r.in) < n && err == nil; {
			var read int
			read, err = r.source.Read(r.inBuffer[len(r.in):])
			r.in = r.inBuffer[:len(r.in)+read]
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(r.in) < n:
		return atEnd
	}
	return nil
}

func (r *Reader) take(n int) (taken []byte, err error) {
	if err = r.need(n, io.ErrUnexpectedEOF); err == nil {
		taken, r.in = r.in[:n], r.in[n:]
	}
	return taken, err
}

func (r *Reader) readFrameHeader() error {
	err := r.frame.Decode(r.in)
	for ; errors.Is(err, io.ErrUnexpectedEOF); err = r.frame.Decode(r.in) {
		if err := r.need(len(r.in)+1, err); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	r.in, r.next = r.in[r.frame.HeaderSize:], (*Reader).readNextFrame
	if !r.frame.Skippable {
		return r.startFrame()
	}
	for left := r.frame.SkippableSize; left > 0; left -= min(left, maxBlock) {
		if _, err := r.take(int(min(left, maxBlock))); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) startFrame() error {
	window := r.frame.WindowSize
	if r.frame.SingleSegment || r.frame.HasFCS && r.frame.FrameContentSize < window {
		window = r.frame.FrameContentSize
	}
	r.ringSize = int(min(window, maxWindow)) + 2*maxBlock + 2*slack
	switch size := min(r.ringSize, firstRing); {
	case r.frame.DictionaryID != 0:
		return ErrDictionary
	case r.source == nil:
		r.out = r.out[r.at:]
	case window > maxWindow:
		return ErrLongWindow
	case size > cap(r.ring):
		r.ring = make([]byte, size)
		fallthrough
	default:
		r.out = r.ring[:size]
	}
	r.reset(int(min(window, 1<<31-1)))
	r.checksum.Reset()
	r.given, r.size, r.next = 0, 0, (*Reader).readBlock
	return nil
}

// The kinds of block, and of literals.
const (
	raw = iota
	repeated
	compressed
)

func (r *Reader) readBlock() error {
	header, err := r.take(3)
	if err != nil {
		return err
	}
	isLast, kind, size := header[0]&1 != 0, header[0]>>1&3, int(header[0]>>3)|int(binary.LittleEndian.Uint16(header[1:]))<<5
	stored := size
	if kind == repeated {
		stored = 1
	}
	if kind > compressed || size > maxBlock {
		return ErrCorrupt
	}
	block, err := r.take(stored)
	if err != nil {
		return err
	}
	if r.source != nil && r.at+maxBlock+2*slack > len(r.out) {
		if err := r.makeRoom(); err != nil {
			return err
		}
	}
	start := r.at
	switch r.end = min(start+maxBlock, len(r.out)); {
	case kind == compressed:
		if !r.decodeBlock(block) {
			return ErrCorrupt
		}
	case size > r.end-start:
		return ErrCorrupt
	case kind == raw:
		r.at += copy(r.out[start:], block)
	default:
		r.at += len(fill(r.out[start:start+size], block[0]))
	}
	if r.size += uint64(r.at - start); r.frame.HasCheckSum {
		_, _ = r.checksum.Write(r.out[start:r.at]) // it cannot fail
	}
	if r.frame.HasFCS && (r.size > r.frame.FrameContentSize || isLast && r.size < r.frame.FrameContentSize) {
		return ErrCorrupt
	}
	if isLast {
		return r.readChecksum()
	}
	return nil
}

// makeRoom lengthens the ring, or if it holds the whole window starts it over.
func (r *Reader) makeRoom() error {
	size := min(16*len(r.out), r.ringSize, min(r.LongestWindow, maxWindow)+2*maxBlock+2*slack)
	switch {
	case len(r.out) == r.ringSize:
		r.wrap, r.at, r.given = r.at, 0, 0
	case size <= len(r.out):
		return ErrLongWindow
	case size <= cap(r.ring):
		r.out = r.ring[:size]
	default:
		r.ring = make([]byte, size)
		copy(r.ring, r.out[:r.at])
		r.out = r.ring
	}
	return nil
}

func (r *Reader) readChecksum() error {
	if r.next = (*Reader).readNextFrame; !r.frame.HasCheckSum {
		return nil
	}
	sum, err := r.take(4)
	if err == nil && binary.LittleEndian.Uint32(sum) != uint32(r.checksum.Sum64()) {
		return ErrChecksum
	}
	return err
}

// readNextFrame passes over zeros only at the end. Those that anything follows stand where data was lost.
func (r *Reader) readNextFrame() error {
	for zeros := false; ; zeros, r.in = true, r.in[1:] {
		switch err := r.need(1, io.EOF); {
		case err != nil:
			return err
		case r.in[0] != 0 && zeros:
			return ErrNoFrame
		case r.in[0] != 0:
			return r.readFrameHeader()
		}
	}
}

func fill(dst []byte, b byte) []byte {
	if len(dst) > 0 {
		dst[0] = b
	}
	for done := 1; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
	return dst
}
