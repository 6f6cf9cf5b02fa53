package unsnappy

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/s2"
)

// ErrTooLong is the error for a block that gives more than its caller allows.
var ErrTooLong = errors.New("the Snappy data is too long")

// Decode fills dst with all of a block.
func Decode(dst, block []byte) error {
	if IsFast() {
		return decodeWhole(dst, block)
	}
	if size, err := s2.DecodedLen(block); err != nil || size != len(dst) {
		return ErrCorrupt
	}
	_, err := s2.Decode(dst, block)
	return err
}

// Append appends the text of a block whose size only the block tells, up to a limit.
func Append(dst, block []byte, limit int) ([]byte, error) {
	const highestRatio = 22 // three bytes copy 64
	size, n := binary.Uvarint(block)
	switch {
	case n <= 0 || size > highestRatio*uint64(len(block)):
		return dst, ErrCorrupt
	case size > uint64(limit):
		return dst, ErrTooLong
	}
	whole := slices.Grow(dst, int(size))[:len(dst)+int(size)]
	if Decode(whole[len(dst):len(whole):len(whole)], block) != nil {
		return dst, ErrCorrupt
	}
	return whole, nil
}
