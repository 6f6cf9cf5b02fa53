package functions

import (
	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/vector"
)

// aggHashes returns a hash of each row that equal values share, on every machine.
func aggHashes(dst []uint64, values *vector.Vector) []uint64 {
	dst = vector.Resize(dst, values.Len())
	switch {
	case values.Type.Kind == vector.Varchar:
		for i := range dst {
			dst[i] = xxhash.Sum64(values.Text(i))
		}
	case values.Type.Kind == vector.Double:
		for i, x := range values.Floats {
			dst[i] = aggMix(uint64(aggDoubleKey(x + 0))) // adding 0 turns -0 into 0
		}
	case values.IsWide():
		for i := range dst {
			x := values.Decimal(i)
			if values.Type.Kind == vector.Interval {
				x = values.Interval(i).Length()
			}
			// A value that fits 64 bits must hash as it does in a narrow vector.
			dst[i] = aggMix(x.Lo ^ aggMix(uint64(x.Hi-int64(x.Lo)>>63)) ^ aggMix(0))
		}
	default:
		for i, x := range values.Ints {
			dst[i] = aggMix(uint64(x))
		}
	}
	return dst
}

// aggMix is the output function of SplitMix64.
func aggMix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// aggValueIndex numbers the distinct pairs of a group and a value from 0, as it meets them.
type aggValueIndex struct {
	values aggColumn
	groups []uint32
	hashes []uint64
	slots  []uint32 // a pair's number plus one, or 0
	batch  []uint64
}

const aggValueIndexSlots = 16

func (x *aggValueIndex) len() int { return len(x.groups) }

func (x *aggValueIndex) clear() {
	x.values.clear()
	x.groups, x.hashes, x.slots = x.groups[:0], x.hashes[:0], x.slots[:0]
}

// number returns the number of each row, in dst's memory, which may be groups'.
// NULL is a value like any other.
func (x *aggValueIndex) number(dst, groups []uint32, values *vector.Vector) []uint32 {
	dst, x.batch, x.values.Type = vector.Resize(dst, len(groups)), aggHashes(x.batch, values), values.Type
	for i, g := range groups {
		if 2*x.len() >= len(x.slots) {
			x.rehash()
		}
		hash := x.batch[i]
		if values.IsNull(i) {
			hash = 0
		}
		hash += aggMix(uint64(g))
		mask := uint64(len(x.slots) - 1)
		slot := hash & mask
		for x.slots[slot] != 0 && !x.holds(int(x.slots[slot]-1), hash, g, values, i) {
			slot = (slot + 1) & mask
		}
		if x.slots[slot] == 0 {
			x.groups, x.hashes = append(x.groups, g), append(x.hashes, hash)
			x.values.grow(x.len())
			x.values.replace(x.len()-1, values, i)
			x.slots[slot] = uint32(x.len())
		}
		dst[i] = x.slots[slot] - 1
	}
	return dst
}

func (x *aggValueIndex) holds(number int, hash uint64, g uint32, values *vector.Vector, i int) bool {
	if x.hashes[number] != hash || x.groups[number] != g || x.values.Nulls[number] != values.IsNull(i) {
		return false
	}
	return values.IsNull(i) || x.values.Compare(number, values, i) == 0
}

func (x *aggValueIndex) rehash() {
	x.slots = vector.Extend(x.slots[:0], max(2*len(x.slots), aggValueIndexSlots))
	mask := uint64(len(x.slots) - 1)
	for number, hash := range x.hashes {
		slot := hash & mask
		for x.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		x.slots[slot] = uint32(number + 1)
	}
}
