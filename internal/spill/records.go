package spill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/mrql/mrql/vector"
)

// A record on disk follows its checksum and its length.
const recordHeader = checksumSize + 4

// Records is strings of bytes in a temporary file, for one goroutine.
type Records struct {
	NewFile func() (File, error) // is called when the file is first needed

	file    File
	end     int64 // of what is written
	pending []byte
}

// Append adds a record, which is some parts joined, and returns its place.
func (r *Records) Append(parts ...[]byte) (at int64, err error) {
	at, size, sum := r.end+int64(len(r.pending)), 0, uint32(0)
	for _, part := range parts {
		size, sum = size+len(part), crc32.Update(sum, castagnoli(), part)
	}
	r.pending = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(r.pending, sum), uint32(size))
	for i := 0; i < len(parts) && err == nil; i++ {
		if len(r.pending)+len(parts[i]) < writeSize {
			r.pending = append(r.pending, parts[i]...)
		} else if err = r.flush(); err == nil {
			err = r.write(parts[i])
		}
	}
	return at, err
}

func (r *Records) flush() error {
	pending := r.pending
	r.pending = pending[:0]
	return r.write(pending)
}

func (r *Records) write(data []byte) (err error) {
	if r.file == nil {
		file, err := r.NewFile()
		if err != nil {
			return cannotSpill(err)
		}
		r.file = file
	}
	if _, err = r.file.WriteAt(data, r.end); err != nil {
		return cannotSpill(err)
	}
	r.end += int64(len(data))
	return nil
}

// Read appends the record at a place to dst, and returns the place of the next.
func (r *Records) Read(dst []byte, at int64) (_ []byte, next int64, err error) {
	const usualSize = 1 << 10 // which one read serves
	if len(r.pending) > 0 {
		if err := r.flush(); err != nil {
			return nil, 0, err
		}
	}
	start := len(dst)
	if dst, err = r.appendBytes(dst, at, min(usualSize, r.end-at)); err != nil {
		return nil, 0, err
	}
	sum, size := binary.LittleEndian.Uint32(dst[start:]), int64(binary.LittleEndian.Uint32(dst[start+checksumSize:]))
	if next = at + recordHeader + size; next > r.end {
		return nil, 0, errDamaged
	}
	have := int64(copy(dst[start:], dst[start+recordHeader:]))
	if dst = dst[:start+int(min(have, size))]; have < size {
		dst, err = r.appendBytes(dst, at+recordHeader+have, size-have)
	}
	if err == nil && crc32.Checksum(dst[start:], castagnoli()) != sum {
		err = errDamaged
	}
	return dst, next, err
}

func (r *Records) appendBytes(dst []byte, at, n int64) ([]byte, error) {
	start := len(dst)
	dst = vector.Reserve(dst, int(n))[:start+int(n)]
	switch _, err := r.file.ReadAt(dst[start:], at); {
	case errors.Is(err, io.EOF):
		return nil, errDamaged
	case err != nil:
		return nil, fmt.Errorf("cannot read a spill file: %w", err)
	}
	return dst, nil
}

// Clear drops the records. Later ones take their room in the file.
func (r *Records) Clear() { r.end, r.pending = 0, r.pending[:0] }

// Close drops the records and the file. More may be appended.
func (r *Records) Close() {
	if r.Clear(); r.file != nil {
		_ = r.file.Close() // nothing in it is wanted
		r.file = nil
	}
}
