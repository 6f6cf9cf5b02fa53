package aggregate

import (
	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// hashValues returns a hash of each row that equal values share, on every machine.
func hashValues(dst []uint64, values *vector.Vector) []uint64 {
	dst = vector.Resize(dst, values.Len())
	if values.Type.Kind.NeedsSortKeys() {
		values = values.SortKeys(new(vector.Vector))
	}
	switch {
	case values.Type.Kind.HasBytes():
		for i := range dst {
			dst[i] = xxhash.Sum64(values.Text(i))
		}
	case values.Type.Kind == vector.Double:
		for i, x := range values.Floats {
			dst[i] = mix64(uint64(doubleKey(x + 0))) // adding 0 turns -0 into 0
		}
	case values.IsWide():
		for i := range dst {
			x := values.Decimal(i)
			if values.Type.Kind == vector.Interval {
				x = values.Interval(i).Length()
			}
			// A value that fits 64 bits must hash as it does in a narrow vector.
			dst[i] = mix64(x.Lo ^ mix64(uint64(x.Hi-int64(x.Lo)>>63)) ^ mix64(0))
		}
	default:
		for i, x := range values.Ints {
			dst[i] = mix64(uint64(x))
		}
	}
	return dst
}

// mix64 is the output function of SplitMix64.
func mix64(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// valueIndex numbers the distinct pairs of a group and a value from 0, as it meets them.
type valueIndex struct {
	values valueColumn
	groups []uint32
	hashes []uint64
	slots  []uint32 // a pair's number plus one, or 0
	batch  []uint64
}

const valueIndexSlots = 16

// Len returns how many pairs have a number.
func (x *valueIndex) Len() int { return len(x.groups) }

// Clear forgets every pair and keeps the memory.
func (x *valueIndex) Clear() {
	x.values.clear()
	x.groups, x.hashes, x.slots = x.groups[:0], x.hashes[:0], x.slots[:0]
}

// Number returns the number of each row, in dst's memory, which may be groups'.
// NULL is a value like any other.
func (x *valueIndex) Number(dst, groups []uint32, values *vector.Vector, meter *interrupt.Meter) []uint32 {
	dst, x.batch, x.values.Type = vector.Resize(dst, len(groups)), hashValues(x.batch, values), values.Type
	for i, g := range groups {
		if 2*x.Len() >= len(x.slots) {
			x.rehash(meter)
		}
		hash := x.batch[i]
		if values.IsNull(i) {
			hash = 0
		}
		hash += mix64(uint64(g))
		mask := uint64(len(x.slots) - 1)
		slot := hash & mask
		for x.slots[slot] != 0 && !x.holds(int(x.slots[slot]-1), hash, g, values, i) {
			slot = (slot + 1) & mask
		}
		if x.slots[slot] == 0 {
			x.groups, x.hashes = append(x.groups, g), append(x.hashes, hash)
			x.values.grow(x.Len())
			x.values.replace(x.Len()-1, values, i)
			x.slots[slot] = uint32(x.Len())
		}
		dst[i] = x.slots[slot] - 1
	}
	return dst
}

func (x *valueIndex) holds(number int, hash uint64, g uint32, values *vector.Vector, i int) bool {
	if x.hashes[number] != hash || x.groups[number] != g || x.values.Nulls[number] != values.IsNull(i) {
		return false
	}
	return values.IsNull(i) || x.values.Compare(number, values, i) == 0
}

func (x *valueIndex) rehash(meter *interrupt.Meter) {
	x.slots = vector.Extend(x.slots[:0], max(2*len(x.slots), valueIndexSlots))
	mask := uint64(len(x.slots) - 1)
	for number, hash := range x.hashes {
		meter.Spend(1)
		slot := hash & mask
		for x.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		x.slots[slot] = uint32(number + 1)
	}
}
