package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parquet-go/bitpack"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/vector"
)

// padding is the room after a page's bytes, which lets unpacking and the users of texts read whole words.
const padding = max(2*bitpack.PaddingInt64, primitive.Padding)

var errShortPage = damaged("a page has fewer values than it should")

// runs decodes Parquet's mix of repeated and bit-packed numbers, a batch at a
// time so that they stay in the cache.
type runs struct {
	data  []byte // followed by padding
	width uint

	value   int32
	repeats int     // of value, yet to be given
	packed  []byte  // the rest of a bit-packed run
	groups  int     // of eight numbers in packed
	pending []int32 // the rest of a group that was only partly wanted
	group   [8]int32

	stream *stream // if set, data is the end of the peeked bytes that it gave last
	peeked int
	ahead  []int32 // the memory of peek
}

func (r *runs) start(data []byte, width uint) {
	if *r = (runs{data: data, width: width, ahead: r.ahead}); width == 0 {
		r.repeats = math.MaxInt
	}
}

func levelWidth(maxLevel int32) uint { return uint(bits.Len32(uint32(maxLevel))) }

// read fills dst with the next numbers.
func (r *runs) read(dst []int32) error {
	for len(dst) > 0 {
		var n int
		switch {
		case len(r.pending) > 0:
			n = copy(dst, r.pending)
			r.pending = r.pending[n:]
		case r.repeats > 0:
			n = len(filled(dst, min(r.repeats, len(dst)), r.value))
			r.repeats -= n
		case r.groups > 0 && len(dst) >= len(r.group):
			n = min(r.groups, len(dst)/len(r.group)) * len(r.group)
			r.unpack(dst[:n])
		case r.groups > 0:
			r.pending = r.group[:]
			r.unpack(r.pending)
		default:
			if r.stream != nil {
				if err := r.refill(); err != nil {
					return err
				}
			}
			var size int
			if n, size = primitive.DecodeRuns(dst, r.data, r.width); size > 0 {
				r.data = r.data[size:]
			} else if err := r.nextRun(); err != nil {
				return err
			}
		}
		dst = dst[n:]
	}
	return nil
}

// refill makes data hold all of the next run.
func (r *runs) refill() (err error) {
	const longestHeader = 2 * binary.MaxVarintLen64 // with the value that is repeated
	for need := uint64(longestHeader); ; {
		if need > uint64(len(r.data)) {
			r.stream.discard(r.peeked - len(r.data))
			r.data, err = r.stream.peekSome(int(need))
			r.peeked = len(r.data)
		}
		header, _ := binary.Uvarint(r.data)
		whole := longestHeader + header&1*(min(header, math.MaxUint32)>>1)*uint64(r.width)
		if err != nil || whole <= need {
			return err
		}
		if need = whole; need > streamedPage {
			if err := r.stream.file.checkSize("a run of indices", int(need)); err != nil {
				return err
			}
		}
	}
}

// peek returns the next n numbers, or those before an error, and leaves them to be read.
func (r *runs) peek(n int) (_ []int32, err error) {
	if len(r.pending) < n {
		ahead := vector.Reserve(append(r.ahead[:0], r.pending...), n+len(r.group))
		// A run is taken at a time, so that an error loses no numbers.
		for r.pending = nil; len(ahead) < n && err == nil; ahead, r.pending = append(ahead, r.pending...), nil {
			have, size := len(ahead), max(min(n-len(ahead), r.repeats+r.groups*len(r.group)), 1)
			if err = r.read(ahead[have : have+size]); err == nil {
				ahead = ahead[:have+size]
			}
		}
		r.ahead, r.pending = ahead, ahead
	}
	return r.pending[:min(n, len(r.pending))], err
}

func (r *runs) unpack(dst []int32) {
	groups := len(dst) / len(r.group)
	size := min(groups*int(r.width), len(r.packed))
	if done := primitive.Unpack(dst, r.packed, r.width); done < len(dst) {
		// The library's portable code reads the padding by index.
		bitpack.Unpack(dst[done:], r.packed[done/len(r.group)*int(r.width):cap(r.packed)], r.width)
	}
	r.packed, r.groups = r.packed[size:], r.groups-groups
}

func (r *runs) nextRun() error {
	header, size := binary.Uvarint(r.data)
	if size <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	data, count, width := r.data[size:], int(header>>1), int(r.width)
	if header&1 == 1 {
		// A writer may leave out the unused end of the last group.
		r.groups = min(count, (len(data)+width-1)/width)
		size = min(r.groups*width, len(data))
		r.packed, r.data = data[:size], data[size:]
		return nil
	}
	if size = (width + 7) / 8; size > len(data) {
		return errShortPage
	}
	var word [4]byte
	copy(word[:], data[:size])
	r.value, r.repeats, r.data = int32(binary.LittleEndian.Uint32(word[:])), count, data[size:]
	return nil
}

// skipEqual passes over the next n numbers if one run shows that they all equal value.
func (r *runs) skipEqual(n int, value int32) bool {
	if r.repeats == 0 && r.groups == 0 && len(r.pending) == 0 && r.nextRun() != nil {
		return false
	}
	if r.repeats < n || r.value != value {
		return false
	}
	r.repeats -= n
	return true
}

// padded returns n bytes with padding after them, in buffer's memory if it is large enough.
// A column's pages are of much the same size, so new memory has only a little to spare.
func padded(buffer []byte, n int) []byte {
	if cap(buffer) < n+padding {
		buffer = vector.Resize([]byte(nil), n+n/8+padding)
	}
	return buffer[:n]
}
