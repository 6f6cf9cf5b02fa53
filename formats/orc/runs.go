package orc

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// layout is how a stream holds its values.
type layout uint8

const (
	unused layout = iota
	rawBytes
	byteRuns
	bitRuns // byteRuns of 8 booleans each, the first in the highest bit
	runsV1
	runsV2
)

const (
	longestRun = 512
	// longestEncodedRun has a header, a base, the values and 31 patches.
	longestEncodedRun = 4 + 8 + longestRun*8 + 31*8
)

var errBadRun = damaged("a run of integers cannot be decoded")

// runs decodes the integers of a stream.
type runs struct {
	stream
	layout  layout
	signed  uint    // 1 if the values are in zigzag form
	decoded []int64 // of which those from taken on are still to come
	taken   int
	bit     int // how much of the next byte of booleans is taken
}

// peek returns the next n values, which last until the next peek. Its memory grows only with what the stream really holds.
func (r *runs) peek(n int) ([]int64, error) {
	if len(r.decoded)-r.taken >= n {
		return r.decoded[r.taken:][:n], nil
	}
	r.decoded, r.taken = r.decoded[:copy(r.decoded, r.decoded[r.taken:])], 0
	for len(r.decoded) < n {
		if len(r.data) < longestEncodedRun {
			if err := r.want(longestEncodedRun); err != nil || len(r.data) == 0 {
				return nil, cmp.Or(err, errShortStream)
			}
		}
		have := len(r.decoded)
		if cap(r.decoded)-have < len(run{}) {
			r.decoded = vector.Reserve(r.decoded, len(run{}))
		}
		var count, size int
		switch out := (*run)(r.decoded[have : have+len(run{})]); r.layout {
		case runsV2:
			count, size = out.decodeV2(r.data, r.signed)
		case runsV1:
			count, size = out.decodeV1(r.data, r.signed)
		default:
			count, size = out.decodeBytes(r.data)
		}
		if count == 0 {
			return nil, errBadRun
		}
		r.decoded, r.data = r.decoded[:have+count], r.data[size:]
	}
	return r.decoded[:n], nil
}

func (r *runs) integers(n int) ([]int64, error) {
	values, err := r.peek(n)
	r.taken += len(values)
	return values, err
}

// booleans makes m the next n values.
func (r *runs) booleans(m *primitive.Mask, n int) error {
	err := r.peekBooleans(m, n)
	if end := r.bit + n; err == nil {
		r.taken, r.bit = r.taken+end/8, end%8
	}
	return err
}

// peekBooleans is booleans, which leaves them to be read.
func (r *runs) peekBooleans(m *primitive.Mask, n int) error {
	end := r.bit + n
	packed, err := r.peek((end + 7) / 8)
	if err != nil {
		return err
	}
	words := vector.Extend((*m)[:0], end/64+2)
	for i, b := range packed {
		words[i/8] |= uint64(bits.Reverse8(byte(b))) << (i % 8 * 8)
	}
	for i := range len(words) - 1 {
		words[i] = words[i]>>r.bit | words[i+1]<<(64-r.bit)
	}
	words[n/64] &= 1<<(n%64) - 1
	*m = words[:(n+63)/64]
	return nil
}

// positions returns how many numbers a row index has for the stream.
func (r *runs) positions() int {
	if r.layout == unused {
		return 0
	}
	return 1 + int(vector.Bit(r.source.file.Codec != uncompressed)+vector.Bit(r.layout != rawBytes)+vector.Bit(r.layout == bitRuns))
}

// seekRun moves to a position of that many numbers.
func (r *runs) seekRun(position []int64) (err error) {
	if r.source.file.Codec == uncompressed {
		position = slices.Insert(slices.Clip(position), 1, 0)
	}
	if err = r.seek(position[0], position[1]); err != nil || r.layout == rawBytes {
		return err
	}
	r.decoded, r.taken = r.decoded[:0], 0
	if position[2] > 2*longestRun || r.layout == bitRuns && position[3] > 8 {
		return errBadPosition
	}
	if _, err = r.integers(int(position[2])); r.layout == bitRuns {
		r.bit = int(position[3])
	}
	return err
}

// hasMore reports whether values are left. Booleans are padded, so nothing can be said of them.
func (r *runs) hasMore() bool {
	return r.layout != unused && r.layout != bitRuns && (r.taken < len(r.decoded) || len(r.data) > 0)
}

// run has room for the values of one run, and for eight more that a decoder may spoil.
// Each decoder is given at least a byte, and returns the number of values and of bytes, or no values for damage.
type run [longestRun + 8]int64

func (out *run) fill(n int, first, step int64) {
	for i := range out[:n] {
		out[i], first = first, first+step
	}
}

func unzigzag(x uint64, signed uint) int64 { return int64(x>>(signed&1)) ^ -int64(x&uint64(signed)) }

// leastRepeats is the length of the shortest run of equal values.
const leastRepeats = 3

func (out *run) decodeBytes(data []byte) (n, size int) {
	if n = -int(int8(data[0])); n <= 0 && len(data) >= 2 {
		out.fill(leastRepeats-n, int64(int8(data[1])), 0)
		return leastRepeats - n, 2
	}
	if n <= 0 || n >= len(data) {
		return 0, 0
	}
	for i, b := range data[1:][:n] {
		out[i] = int64(int8(b))
	}
	return n, 1 + n
}

func (out *run) decodeV1(data []byte, signed uint) (n, size int) {
	if n = -int(int8(data[0])); n <= 0 {
		first, used := binary.Uvarint(data[min(2, len(data)):])
		if used <= 0 {
			return 0, 0
		}
		out.fill(leastRepeats-n, unzigzag(first, signed), int64(int8(data[1])))
		return leastRepeats - n, 2 + used
	}
	size = 1
	for i := range n {
		x, used := binary.Uvarint(data[size:])
		if used <= 0 {
			return 0, 0
		}
		out[i], size = unzigzag(x, signed), size+used
	}
	return n, size
}

// widths has the bits that each code of five bits stands for.
var widths = [32]uint8{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

// The kinds of run in version 2.
const (
	shortRepeat = iota
	direct
	patchedBase
	delta
)

// word returns the 8 bytes at an offset, which may reach into the padding.
func word(data []byte, at int) uint64 { return binary.BigEndian.Uint64(data[at : at+8]) }

func (out *run) decodeV2(data []byte, signed uint) (n, size int) {
	if len(data) < 2 {
		return 0, 0
	}
	header := data[0]
	n, width := (int(header&1)<<8|int(data[1]))+1, uint(widths[header>>1&31])
	switch header >> 6 {
	case shortRepeat:
		n, size = int(header&7)+leastRepeats, int(header>>3)+2
		x := unzigzag(word(data, 1)>>(uint(72-8*size)&63), signed)
		out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7], out[8], out[9] = x, x, x, x, x, x, x, x, x, x
	case direct:
		size = unpack(out[:], n, data, 2, width, signed)
	case patchedBase:
		size = out.decodePatched(n, data, width)
	case delta:
		size = out.decodeDeltas(n, data, width, signed)
	}
	if size > len(data) {
		return 0, 0
	}
	return n, size
}

// beyond is the size of a run that is damaged.
const beyond = math.MaxInt32

// unpack reads n numbers of a width, highest bits first, from an offset of data. It returns where they end.
func unpack(out []int64, n int, data []byte, at int, width, signed uint) (end int) {
	if end = at + (n*int(width)+7)/8; at > len(data) || end > len(data) {
		return beyond
	}
	drop := (64 - width) & 63
	switch turn := int(width); {
	case width <= 8:
		for mask := uint64(1)<<width - 1; n > 0; n, out, at = n-8, out[8:], at+turn {
			w, eight := word(data, at), (*[8]int64)(out)
			next := func() int64 {
				w = bits.RotateLeft64(w, turn)
				return unzigzag(w&mask, signed)
			}
			eight[0], eight[1], eight[2], eight[3] = next(), next(), next(), next()
			eight[4], eight[5], eight[6], eight[7] = next(), next(), next(), next()
		}
	default: // a number of over 32 bits starts at a byte
		for i, bit := 0, uint(8*at); i < n; i, bit = i+1, bit+width {
			out[i] = unzigzag(word(data, int(bit/8))<<(bit%8)>>drop, signed)
		}
	}
	return end
}

// decodePatched reads offsets from a base, a few of which get their high bits from a list of patches.
func (out *run) decodePatched(n int, data []byte, width uint) (size int) {
	if len(data) < 4 {
		return beyond
	}
	baseSize, patchWidth, gapWidth, count := int(data[2]>>5)+1, widths[data[2]&31], data[3]>>5+1, int(data[3]&31)
	code, _ := slices.BinarySearch(widths[:], patchWidth+gapWidth)
	if code == len(widths) {
		return beyond
	}
	signAndSize := word(data, 4)
	base := int64(signAndSize << 1 >> (65 - 8*baseSize))
	if int64(signAndSize) < 0 {
		base = -base
	}
	var patches [32]int64
	if size = unpack(out[:], n, data, 4+baseSize, width, 0); size != beyond {
		size = unpack(patches[:], count, data, size, uint(widths[code]), 0)
	}
	at := 0
	for _, patch := range patches[:count] {
		if at += int(uint64(patch) >> patchWidth); at >= n {
			return beyond
		}
		out[at] |= patch & (1<<patchWidth - 1) << width
	}
	for i := range out[:n] {
		out[i] += base
	}
	return size
}

// decodeDeltas reads a first value, a first step, and unless all steps are equal the sizes of the others.
func (out *run) decodeDeltas(n int, data []byte, width, signed uint) (size int) {
	first, firstSize := binary.Uvarint(data[2:])
	step, stepSize := binary.Varint(data[2+max(firstSize, 0):])
	x := unzigzag(first, signed)
	switch size = 2 + firstSize + stepSize; {
	case firstSize <= 0 || stepSize <= 0 || n < 2 && width > 1:
		return beyond
	case width == 1: // here its code stands for no bits
		out.fill(n, x, step)
		return size
	}
	size, out[0], out[1] = unpack(out[2:], n-2, data, size, width, 0), x, x+step
	x, sign := x+step, step>>63|1
	for i := 2; i < n; i++ {
		x += sign * out[i]
		out[i] = x
	}
	return size
}
