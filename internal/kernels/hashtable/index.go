package hashtable

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Index finds the rows that have a key, among rows that are all known. It copies no key.
//
// A key has a position in a bitmap: its offset if the keys are dense integers, and otherwise its hash. The rank of
// that bit leads to the first row with the position. Rows that have the position of another key
// go to a further level, with another hash. This is the concise hash table of Barber and others (2014).
type Index struct {
	Meter *interrupt.Meter // of Build; may be nil

	keys   []*vector.Vector
	span   span
	direct bool
	null   uint32 // the position of NULL, if direct
	salt   uint64 // random, so that no file can be made to collide
	levels []level
	count  int // of distinct keys

	codes  []uint32 // each row's offset or hash
	firsts []uint32 // the first row with each row's key, or Missing; empty if no key repeats
	starts []int32  // where the rows of each first row begin in byKey
	byKey  []int32
}

type level struct {
	bitmap       rankedBitmap
	size, factor uint32   // make a hash a position; 0 where codes are positions
	rows         []uint32 // after a 0, the first row plus one for each rank; empty if the rank is the row
}

// Lookup is the memory of a search. Goroutines that share an Index or a Set need one each.
type Lookup struct {
	marked                         primitive.Mask
	hasher                         Hasher
	keys                           []*vector.Vector
	sortKeys                       []vector.Vector
	codes, positions, found, again []uint32
	rows                           []int32
	mask                           primitive.Mask
	marks                          []uint8
}

// bitsPerRow leaves one key in 32 to the next level.
const bitsPerRow = 16

// Len returns the number of distinct keys.
func (x *Index) Len() int { return x.count }

// IsUnique reports whether no two rows have one key.
func (x *Index) IsUnique() bool { return len(x.firsts) == 0 && len(x.starts) == 0 }

// Size returns the bytes that the index takes.
func (x *Index) Size() int {
	size := 4 * (len(x.codes) + len(x.firsts) + len(x.starts) + len(x.byKey))
	for _, l := range x.levels {
		size += 8*len(l.bitmap) + 4*len(l.rows)
	}
	return size
}

// Build indexes n rows on some workers, in the memory of the last Build. The keys must not change while it is used.
// A row is left out if it has NULL in a column for which nullsMatch is false.
func (x *Index) Build(keys []*vector.Vector, n int, nullsMatch []bool, workers int) {
	x.keys, x.span, x.salt = x.keys[:0], emptySpan(), rand.Uint64()
	x.levels, x.firsts, x.starts, x.count = x.levels[:0], x.firsts[:0], x.starts[:0], 0
	for _, key := range keys {
		x.keys = append(x.keys, key.SortKeys(new(vector.Vector)))
	}
	if x.direct = len(keys) == 1 && keys[0].Type.Kind != vector.Interval && n > 0; x.direct {
		x.span.add(x.keys[0])
		x.direct = x.span.isDense(n)
		x.null = x.span.size() + uint32(vector.Bit(nullsMatch[0]))
	}
	x.codes = vector.Resize(x.codes, n)
	inChunks(x.Meter, n, workers, func(p *Lookup, from, to int) {
		p.keys = p.keys[:0]
		for _, key := range x.keys {
			p.keys = append(p.keys, key.Slice(from, to))
		}
		x.encode(p, x.codes[from:to])
	})
	for rows := matchable(keys, n, nullsMatch); n > 0 && (rows == nil || len(rows) > 0); {
		rows = x.addLevel(rows, workers)
	}
}

// matchable lists the rows without a NULL that matches nothing, or returns nil if those are all.
func matchable(keys []*vector.Vector, n int, nullsMatch []bool) (rows []int32) {
	for i, key := range keys {
		if !nullsMatch[i] && slices.Contains(key.Nulls, true) {
			if rows == nil {
				rows = vector.Sequence(nil, 0, n)
			}
			rows = slices.DeleteFunc(rows, func(row int32) bool { return key.Nulls[row] })
		}
	}
	return rows
}

// encode gives the code of each of p's keys.
func (x *Index) encode(p *Lookup, codes []uint32) {
	if x.direct {
		x.span.offsets(codes, p.keys[0], x.null)
		return
	}
	for i, hash := range p.hasher.Hash(p.keys, len(codes), x.salt) {
		codes[i] = uint32(hash)
	}
}

// addLevel indexes some rows, or all if that is nil, and returns those that are left for the next level.
func (x *Index) addLevel(rows []int32, workers int) (left []int32) {
	n := len(rows)
	if rows == nil {
		n = len(x.codes)
	}
	x.levels = slices.Grow(x.levels, 1)[:len(x.levels)+1]
	l, size := &x.levels[len(x.levels)-1], x.span.size()+2
	if l.size, l.factor = 0, 0; !x.direct {
		size = uint32(min(max(bitsPerRow*uint64(n), 1<<12), math.MaxUint32))
		l.size, l.factor = size, rand.Uint32()|1
	}
	eachChunk := func(do func(p *Lookup, chunk []int32, positions []uint32)) {
		inChunks(x.Meter, n, workers, func(p *Lookup, from, to int) {
			if rows == nil {
				p.rows = vector.Sequence(p.rows, from, to)
			} else {
				p.rows = append(p.rows[:0], rows[from:to]...)
			}
			p.found = vector.Resize(p.found, to-from)
			do(p, p.rows, l.place(p, x.codes, p.rows))
		})
	}
	l.bitmap, l.rows = vector.Extend(l.bitmap[:0], int(size/32)+1), l.rows[:0]
	eachChunk(func(p *Lookup, _ []int32, positions []uint32) {
		l.bitmap.prefetch(p.found, positions)
		l.bitmap.set(positions)
	})
	count := l.bitmap.count()
	x.count += count
	if count == len(x.codes) && slices.IsSorted(x.codes) && x.direct {
		return []int32{}
	}
	l.rows = vector.Extend(l.rows, count+1)
	eachChunk(func(p *Lookup, chunk []int32, positions []uint32) {
		l.bitmap.prefetch(p.found, positions)
		l.bitmap.ranks(p.found, positions)
		simd.Prefetch(l.rows[1:], 1, p.found, math.MaxUint32)
		keepLowest(l.rows[1:], p.found, chunk, count == n)
	})
	if count == n && len(x.firsts) == 0 {
		return []int32{}
	}
	if len(x.firsts) == 0 {
		x.firsts = vector.Resize(x.firsts, len(x.codes))
		for i := range x.firsts {
			x.firsts[i] = Missing
		}
	}
	eachChunk(func(p *Lookup, chunk []int32, positions []uint32) {
		l.find(p.found, positions)
		later := 0
		for i, row := range chunk {
			x.firsts[row], chunk[later] = p.found[i], row
			later += int(vector.Bit(p.found[i] != uint32(row)))
		}
		if !x.direct {
			x.reject(p, x.keys, chunk[:later], x.firsts)
		}
	})
	return x.unplaced(rows)
}

// unplaced returns those of some rows that no level has. If there are none, it notes whether any key repeats.
func (x *Index) unplaced(rows []int32) []int32 {
	left := []int32{}
	for row := 0; rows == nil && row < len(x.firsts); row++ {
		if x.firsts[row] == Missing {
			left = append(left, int32(row))
		}
	}
	for _, row := range rows {
		if x.firsts[row] == Missing {
			left = append(left, row)
		}
	}
	if len(left) > 0 {
		return left
	}
	for row, first := range x.firsts {
		if first != uint32(row) && first != Missing {
			return left
		}
	}
	x.firsts = x.firsts[:0]
	return left
}

// keepLowest stores each row plus one at its rank, unless a lower one is there.
func keepLowest(byRank, ranks []uint32, rows []int32, unique bool) {
	for i, row := range rows {
		at, next := &byRank[ranks[i]], uint32(row)+1
		if unique {
			*at = next
			continue
		}
		for old := atomic.LoadUint32(at); old-1 >= next && !atomic.CompareAndSwapUint32(at, old, next); {
			old = atomic.LoadUint32(at)
		}
	}
}

// place returns the positions of the listed codes, or of all if rows is nil.
func (l *level) place(p *Lookup, codes []uint32, rows []int32) []uint32 {
	if rows != nil {
		p.positions = vector.Resize(p.positions, len(rows))
		for i, row := range rows {
			p.positions[i] = codes[row]
		}
		codes = p.positions
	}
	if l.size == 0 {
		return codes
	}
	p.positions = vector.Resize(p.positions, len(codes))
	positions, factor, size := p.positions[:len(codes)], l.factor, uint64(l.size)
	for i, code := range codes {
		positions[i] = uint32(uint64(code*factor) * size >> 32)
	}
	return positions
}

// find gives the first row with each position, or Missing.
func (l *level) find(found, positions []uint32) {
	if l.size != 0 {
		l.bitmap.prefetch(found, positions)
	}
	if l.bitmap.ranks(found, positions); len(l.rows) == 0 {
		return
	}
	rows := l.rows
	if 4*len(rows) > cachedBytes {
		simd.Prefetch(rows[1:], 1, found, math.MaxUint32)
	}
	for i, rank := range found {
		found[i] = rows[rank+1] - 1
	}
}

// Find returns the first row with each of n keys, or Missing. The result is valid until p is used again.
func (x *Index) Find(p *Lookup, keys []*vector.Vector, n int) []uint32 {
	p.codes, p.found, p.rows = vector.Resize(p.codes, n), vector.Resize(p.found, n), vector.Resize(p.rows, n)
	if len(x.levels) == 0 {
		for i := range p.found {
			p.found[i] = Missing
		}
		return p.found
	}
	if len(keys) == 0 {
		clear(p.found)
		return p.found
	}
	p.keys, p.sortKeys = p.keys[:0], vector.Extend(p.sortKeys, len(keys))
	for i, key := range keys {
		p.keys = append(p.keys, key.SortKeys(&p.sortKeys[i]))
	}
	x.encode(p, p.codes)
	if x.levels[0].find(p.found, x.levels[0].place(p, p.codes, nil)); x.direct {
		return p.found
	}
	rows := ListFound(&p.mask, p.rows, p.found)
	for next := 1; ; next++ {
		if rows = x.reject(p, p.keys, rows, p.found); len(rows) == 0 || next == len(x.levels) {
			return p.found
		}
		p.again = vector.Resize(p.again, len(rows))
		x.levels[next].find(p.again, x.levels[next].place(p, p.codes, rows))
		kept := 0
		for i, row := range rows {
			p.found[row], rows[kept] = p.again[i], row
			kept += int(vector.Bit(p.again[i] != Missing))
		}
		rows = rows[:kept]
	}
}

// ListFound returns the places in found that are not Missing, in the memory of rows and m.
func ListFound(m *primitive.Mask, rows []int32, found []uint32) []int32 {
	primitive.MarkEqual(m, found, Missing)
	m.Invert(len(found))
	return m.Rows(rows, nil, len(found))
}

// reject keeps the rows of keys that differ from the row that was found for them, and makes that Missing.
func (x *Index) reject(p *Lookup, keys []*vector.Vector, rows []int32, found []uint32) []int32 {
	if len(rows) == 0 {
		return rows
	}
	p.marks, p.again = vector.Extend(p.marks[:0], len(rows)), vector.Resize(p.again, len(rows))
	for i, row := range rows {
		p.again[i] = found[row]
	}
	for i, key := range keys {
		markDifferent(p.marks, key, rows, x.keys[i], p.again)
	}
	rows = keepMarked(rows, p.marks)
	for _, row := range rows {
		found[row] = Missing
	}
	return rows
}

// markDifferent marks the pairs of a row of a and one of b whose values GROUP BY would tell apart.
func markDifferent(marks []uint8, a *vector.Vector, rows []int32, b *vector.Vector, others []uint32) {
	marks, others = marks[:len(rows)], others[:len(rows)]
	if 8*b.Len() > cachedBytes {
		simd.Prefetch(b.Ints, 1, others, math.MaxUint32)
		simd.Prefetch(b.Spans, 1, others, math.MaxUint32)
	}
	hasNulls := a.HasNulls() || b.HasNulls()
	if len(a.Ints) > 0 && !hasNulls && !a.IsWide() && !b.IsWide() {
		mine, theirs := a.Ints, b.Ints
		for i, row := range rows {
			marks[i] |= uint8(vector.Bit(mine[row] != theirs[others[i]]))
		}
		return
	}
	kind := a.Type.Kind
	for i, row := range rows {
		var same bool
		switch row, other := int(row), int(others[i]); {
		case hasNulls && (a.IsNull(row) || b.IsNull(other)):
			same = a.IsNull(row) == b.IsNull(other)
		case len(a.Spans) > 0:
			same = bytes.Equal(a.Text(row), b.Text(other))
		case kind == vector.Double:
			same = floatBits(a.Floats[row]) == floatBits(b.Floats[other])
		case kind == vector.Interval:
			same = a.Interval(row).Length() == b.Interval(other).Length()
		default:
			same = a.Decimal(row) == b.Decimal(other)
		}
		marks[i] |= uint8(vector.Bit(!same))
	}
}

// ListRows prepares for Rows, if keys repeat. It then returns the rows key by key,
// and where those of each row begin, which only a first row has, and the last end.
func (x *Index) ListRows() (byKey, starts []int32) {
	if len(x.firsts) == 0 {
		return nil, nil
	}
	starts = vector.Extend(x.starts[:0], len(x.firsts)+2)
	for _, first := range x.firsts {
		if first != Missing {
			starts[first+2]++
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	// Each key's count sits one place late, so filling it leaves the next key's start.
	byKey = vector.Resize(x.byKey, int(starts[len(starts)-1]))
	for row, first := range x.firsts {
		if first != Missing {
			byKey[starts[first+1]] = int32(row)
			starts[first+1]++
		}
	}
	x.starts, x.byKey = starts, byKey
	return byKey, starts[:len(starts)-1]
}

// Rows returns all the rows with the key of a first row, in order, in an index that is not unique.
func (x *Index) Rows(first uint32) []int32 { return x.byKey[x.starts[first]:x.starts[first+1]] }

// PrefetchRows starts to bring the lists of some first rows into the cache. Any may be Missing.
func (x *Index) PrefetchRows(p *Lookup, firsts []uint32) {
	if 4*len(x.starts) <= cachedBytes {
		return
	}
	simd.Prefetch(x.starts, 1, firsts, math.MaxUint32)
	last := uint32(len(x.starts) - 1)
	p.again = vector.Resize(p.again, len(firsts))
	for i, first := range firsts {
		p.again[i] = uint32(x.starts[min(first, last)])
	}
	simd.Prefetch(x.byKey, 1, p.again, math.MaxUint32)
}

// Trim frees what only another Build would use.
func (x *Index) Trim() {
	if x.codes = nil; len(x.starts) > 0 {
		x.firsts = nil
	}
}
