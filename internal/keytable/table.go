// Package keytable numbers the distinct keys of rows, for grouping, joins and IN.
package keytable

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/mrql/mrql/vector"
)

// Missing is the group that Find gives a key that the table lacks.
const Missing = math.MaxUint32

const (
	minSlots = 256
	// Below this many slots the table stays sparse, since it fits the cache
	// anyway and nearly every key is then found at the first try.
	sparseSlots = 1 << 15
)

// Table maps keys to groups, numbered from 0 in the order of their first row.
// NULLs equal each other. The zero Table is empty.
//
// A batch is looked up in two passes. The first tries each key's home slot
// without branching, so that cache misses overlap, and lists the keys that were
// not there. The second probes for those one by one.
type Table struct {
	types     []vector.Type
	cells     []cell   // a vacant key, then each group's key
	slots     []uint32 // a group plus one, or 0 for the vacant key
	groups    int
	seed      cell // random, so that no file can be made to collide
	long      texts
	intervals map[int]*vector.Vector // as first written, since a cell keeps only the length
	probe     Probe
}

// Probe is the memory of a lookup. Goroutines that share a Table need one each.
type Probe struct {
	cells  []cell
	groups []uint32
	misses []int32
}

// Len returns the number of groups.
func (t *Table) Len() int { return t.groups }

// Clear forgets every key and keeps the memory.
func (t *Table) Clear() {
	t.cells, t.groups = t.cells[:len(t.types)], 0
	clear(t.slots)
	clear(t.intervals)
	t.long.clear()
}

// Insert returns the group of each of n rows, adding the keys that are new.
// The result is valid until the next Insert.
func (t *Table) Insert(keys []*vector.Vector, n int) []uint32 {
	if t.slots == nil {
		t.start(keys)
	}
	p, width := &t.probe, len(keys)
	for _, row := range t.tryHomes(p, keys, n, t.long.insert) {
		key := p.cells[int(row)*width:][:width]
		slot := t.slot(key)
		if *slot != 0 {
			p.groups[row] = *slot - 1
			continue
		}
		p.groups[row] = uint32(t.groups)
		t.groups++
		*slot = uint32(t.groups)
		t.cells = vector.Extend(t.cells, len(t.cells)+width)
		copy(t.cells[t.groups*width:], key)
		if t.intervals != nil {
			t.keepIntervals(keys, row)
		}
		if t.groups*2 > len(t.slots) || t.groups*8 > len(t.slots) && len(t.slots) < sparseSlots {
			t.grow()
		}
	}
	if width == 0 && n > 0 {
		t.groups = 1
	}
	return p.groups
}

// Find returns the group of each of n rows, or Missing. It does not change the
// table. The result is valid until p is used again.
func (t *Table) Find(p *Probe, keys []*vector.Vector, n int) []uint32 {
	if t.groups == 0 {
		p.groups = vector.Resize(p.groups, n)
		for i := range p.groups {
			p.groups[i] = Missing
		}
		return p.groups
	}
	width := len(keys)
	for _, row := range t.tryHomes(p, keys, n, t.long.find) {
		if p.groups[row] != Missing {
			p.groups[row] = *t.slot(p.cells[int(row)*width:][:width]) - 1
		}
	}
	return p.groups
}

// Key sets out to one column of the keys of groups from up to to.
func (t *Table) Key(out *vector.Vector, column, from, to int) {
	if kept := t.intervals[column]; kept != nil {
		out.Gather(kept, vector.Sequence(nil, from, to))
		return
	}
	width := len(t.types)
	out.Reset(t.types[column], to-from)
	unpack(out, t.cells[(from+1)*width+column:], width, &t.long)
}

func (t *Table) start(keys []*vector.Vector) {
	t.slots, t.seed = make([]uint32, minSlots), cell{rand.Uint64(), rand.Uint64()}
	for _, key := range keys {
		t.types, t.cells = append(t.types, key.Type), append(t.cells, cell{hi: vacantTag})
		if key.Type.Kind == vector.Interval {
			t.intervals = map[int]*vector.Vector{}
		}
	}
}

func (t *Table) keepIntervals(keys []*vector.Vector, row int32) {
	for column, key := range keys {
		if key.Type.Kind != vector.Interval {
			continue
		}
		if t.intervals[column] == nil {
			t.intervals[column] = new(vector.Vector)
		}
		t.intervals[column].Append(key, []int32{row})
	}
}

// tryHomes gives each row the group in its key's home slot, and returns the rows for which that is wrong.
func (t *Table) tryHomes(p *Probe, keys []*vector.Vector, n int, long func([]byte) uint64) []int32 {
	width := len(keys)
	p.cells, p.groups, p.misses = vector.Resize(p.cells, n*width), vector.Resize(p.groups, n), vector.Resize(p.misses, n)
	if width == 0 || n == 0 {
		clear(p.groups)
		return nil
	}
	for i, key := range keys {
		pack(p.cells[i:], width, key, long)
	}
	if width == 1 {
		readHomes(p.groups, p.cells, t.slots, t.seed)
		return compareSingles(p.misses, p.groups, p.cells, t.cells)
	}
	for row := range p.groups {
		p.groups[row] = t.slots[t.hash(p.cells[row*width:][:width])&uint64(len(t.slots)-1)] - 1
	}
	missed := 0
	for row, group := range p.groups {
		var differs uint64
		home := t.cells[int(group+1)*width:][:width]
		for i, c := range p.cells[row*width:][:width] {
			differs |= (c.lo ^ home[i].lo) | (c.hi ^ home[i].hi)
		}
		p.misses[missed] = int32(row)
		missed += int(vector.Bit(differs != 0))
	}
	return p.misses[:missed]
}

func readHomes(groups []uint32, keys []cell, slots []uint32, seed cell) {
	mask := uint64(len(slots) - 1)
	groups = groups[:len(keys)]
	for i, key := range keys {
		groups[i] = slots[mix(0, key, seed)&mask] - 1
	}
}

func compareSingles(misses []int32, groups []uint32, keys, known []cell) []int32 {
	missed := 0
	groups = groups[:len(keys)]
	for i, key := range keys {
		home := known[groups[i]+1]
		misses[missed] = int32(i)
		missed += int(vector.Bit((key.lo^home.lo)|(key.hi^home.hi) != 0))
	}
	return misses[:missed]
}

// slot returns the slot that holds key, or the empty one where it belongs.
func (t *Table) slot(key []cell) *uint32 {
	for i := t.hash(key); ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 || slices.Equal(key, t.cells[int(*slot)*len(key):][:len(key)]) {
			return slot
		}
	}
}

func (t *Table) grow() {
	t.slots = make([]uint32, 2*len(t.slots))
	width, mask := len(t.types), uint64(len(t.slots)-1)
	for group := 1; group <= t.groups; group++ {
		i := t.hash(t.cells[group*width:][:width])
		for t.slots[i&mask] != 0 {
			i++
		}
		t.slots[i&mask] = uint32(group)
	}
}

func (t *Table) hash(key []cell) (hash uint64) {
	for _, c := range key {
		hash = mix(hash, c, t.seed)
	}
	return hash
}

// mix adds a cell to a hash. One folded product leaves runs of integers in a
// lattice, which for some seeds crowds a few slots; the second breaks that up.
func mix(hash uint64, c, seed cell) uint64 {
	hi, lo := bits.Mul64(c.lo^seed.lo^hash, c.hi^seed.hi)
	hi, lo = bits.Mul64(hi^lo, 0x9e3779b97f4a7c15)
	return hi ^ lo
}
