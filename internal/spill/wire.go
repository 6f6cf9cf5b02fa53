package spill

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/mrql/mrql/vector"
)

// A block between machines is its checksum, its number of rows, and then its form on disk.
const (
	checksumSize = 4
	wireHeader   = checksumSize + 4
)

// errGarbled says that a block has changed on its way from another machine.
var errGarbled = errors.New("rows were damaged on their way between machines")

// AppendBlock appends a batch that is not lazy, for another machine.
func AppendBlock(dst []byte, b *vector.Batch) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(append(dst, make([]byte, checksumSize)...), uint32(b.Len))
	var p packer
	for _, column := range b.Columns {
		dst, _ = p.pack(dst, column)
	}
	binary.LittleEndian.PutUint32(dst[start:], crc32.Checksum(dst[start+checksumSize:], castagnoli()))
	return dst
}

// Decode returns the rows that AppendBlock wrote, on the terms of Read.
func (r *Reader) Decode(block []byte) (*vector.Batch, error) {
	if len(block) < wireHeader || binary.LittleEndian.Uint32(block) != crc32.Checksum(block[checksumSize:], castagnoli()) {
		return nil, errGarbled
	}
	r.packed, _ = room(r.packed[:0], len(block)-wireHeader)
	copy(r.packed, block[wireHeader:])
	return r.unpackAll(int(binary.LittleEndian.Uint32(block[checksumSize:])), r.packed), nil
}
