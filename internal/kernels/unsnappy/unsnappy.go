// Package unsnappy decompresses a block of raw Snappy a part at a time, so that
// neither the block nor its result has to leave the cache, and a long page fits a small memory limit.
// klauspost/compress decodes only whole blocks, and with it a scan of texts in Parquet takes twice the CPU time.
package unsnappy

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	// history is the distance within which Snappy's own compressor finds its matches.
	history = 64 << 10
	// step is about how many bytes are read, and decompressed, at a time.
	step = 64 << 10
	// slack is the room that the fast loop needs after its input and its output. Half of it follows what Peek returns.
	slack = 128

	longestCopy = 64
)

// ErrCorrupt is the error for what is not Snappy of the expected size.
var ErrCorrupt = errors.New("corrupt Snappy data")

var errTooFar = errors.New("a copy starts before the bytes that were kept")

// Reader decompresses one block at a time. The zero Reader is ready for Reset.
type Reader struct {
	source   *io.SectionReader // nil if in has all of it
	in       []byte
	inBuffer []byte

	size    int
	out     []byte // the bytes from dropped on
	dropped int
	next    int // the first byte of out that is not discarded
	literal int // bytes of a literal that are yet to be copied
	keepAll bool
	list    list
}

// decodeWhole fills dst with all of a block.
func decodeWhole(dst, block []byte) error {
	r := Reader{in: block, size: len(dst), out: dst[:0]}
	if err := r.readSize(); err != nil {
		return err
	}
	return r.decode(len(dst))
}

// Reset starts on a block that should give size bytes.
func (r *Reader) Reset(block *io.SectionReader, size int) error {
	*r = Reader{source: block, inBuffer: r.inBuffer, size: size, out: r.out[:0]}
	if _, err := block.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return r.readSize()
}

func (r *Reader) readSize() error {
	if err := r.fill(); err != nil {
		return err
	}
	size, n := binary.Uvarint(r.in)
	if n <= 0 || size != uint64(r.size) {
		return ErrCorrupt
	}
	r.in = r.in[n:]
	return nil
}

// Peek returns at least the next n bytes, or all that are left. They last until the next Peek.
func (r *Reader) Peek(n int) ([]byte, error) {
	n = min(n, r.size-r.dropped-r.next)
	if r.next+n <= len(r.out) {
		return r.out[r.next:], nil
	}
	r.makeRoom(n + step)
	err := r.decode(min(r.next+n+step, r.size-r.dropped))
	if errors.Is(err, errTooFar) { // other compressors look further back
		next := r.dropped + r.next
		if err = r.Reset(r.source, r.size); err == nil {
			r.keepAll = true
			_, err = r.Peek(next + n)
			r.next = next
		}
	}
	if err != nil {
		return nil, err
	}
	return r.out[r.next:], nil
}

// Discard passes over n of the bytes that Peek returned.
func (r *Reader) Discard(n int) { r.next += n }

func (r *Reader) makeRoom(n int) {
	if r.next+n+slack <= cap(r.out) {
		return
	}
	drop := 0
	if !r.keepAll {
		drop = max(min(r.next, len(r.out)-history), 0)
	}
	kept := r.out[drop:]
	if r.next, r.dropped = r.next-drop, r.dropped+drop; r.next+n+slack > cap(r.out) {
		r.out = make([]byte, 0, 2*(r.next+n)+slack)
	}
	r.out = append(r.out[:0], kept...)
}

// fill reads more of the block if in may end within the header of an element.
func (r *Reader) fill() error {
	if r.source == nil || len(r.in) >= slack {
		return nil
	}
	if r.inBuffer == nil {
		r.inBuffer = make([]byte, step)
	}
	kept := copy(r.inBuffer, r.in)
	n, err := r.source.Read(r.inBuffer[kept:])
	if r.in = r.inBuffer[:kept+n]; errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// decode goes on until out has n bytes. It may add a few more.
func (r *Reader) decode(n int) error {
	end := r.size - r.dropped
	for len(r.out) < n {
		if err := r.fill(); err != nil {
			return err
		}
		at := len(r.out)
		if r.literal > 0 {
			copied := copy(r.out[at:min(at+r.literal, n)], r.in)
			if r.out, r.in, r.literal = r.out[:at+copied], r.in[copied:], r.literal-copied; copied == 0 {
				return ErrCorrupt
			}
			continue
		}
		if at >= longestCopy {
			written, read := r.list.decodeShort(r.out[:min(n+longestCopy, end, cap(r.out))], at, r.in)
			r.out, r.in = r.out[:written], r.in[read:]
		}
		if err := r.decodeOne(end); err != nil {
			return err
		}
	}
	if len(r.out) == end && len(r.in) > 0 {
		return ErrCorrupt
	}
	return nil
}

// decodeOne does a copy, or starts a literal. out must not grow beyond end.
func (r *Reader) decodeOne(end int) error {
	var header [8]byte
	copy(header[:], r.in)
	tag, rest := uint64(header[0]), binary.LittleEndian.Uint64(header[:])>>8
	length, offset, size := tag>>2+1, uint64(0), 1
	switch tag & 3 {
	case 0:
		if length > 60 {
			size += int(length - 60)
			length = rest&(1<<(8*(length-60))-1) + 1
		}
	case 1:
		length, offset, size = tag>>2&7+4, tag>>5<<8|rest&0xff, 2
	case 2:
		offset, size = rest&0xffff, 3
	case 3:
		offset, size = rest&0xffffffff, 5
	}
	at := len(r.out)
	switch {
	case size > len(r.in) || length > uint64(end-at) || tag&3 != 0 && (offset == 0 || offset > uint64(r.dropped+at)):
		return ErrCorrupt
	case offset > uint64(at):
		return errTooFar
	case tag&3 == 0:
		r.literal = int(length)
	default:
		r.out = r.out[:at+int(length)]
		for from := at - int(offset); at < len(r.out); {
			at += copy(r.out[at:], r.out[from:at])
		}
	}
	r.in = r.in[size:]
	return nil
}
