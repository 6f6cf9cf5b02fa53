package rowsort

import (
	"math/bits"
	"sort"

	"github.com/mrql/mrql/vector"
)

// Bounds places rows among some sorted rows. Like a Sorter it goes by one
// word of the keys at a time, and on to the next only with the rows that tie.
type Bounds struct {
	bounds, rows Sorter // for their keys and entries
	boundRows    *vector.Batch
	runEnds      []uint32 // for each bound, the next one with another word
	below        []uint32

	batch *vector.Batch
	dst   []uint32
}

// NewBounds returns the Bounds of rows, which are sorted by at least one key.
func NewBounds(rows *vector.Batch, keys []Key) *Bounds {
	b := &Bounds{boundRows: rows, runEnds: make([]uint32, rows.Len)}
	if rows.Len > 0 {
		b.bounds.loadKeys(rows, keys)
		b.bounds.allRows(rows.Len)
	}
	return b
}

// Place sets dst[i] to the number of bounds that do not come after row i.
func (b *Bounds) Place(dst []uint32, rows *vector.Batch) {
	b.PlaceApart(dst, rows)
	for i, place := range dst {
		dst[i] = (place + 1) / 2
	}
}

// PlaceApart sets dst[i] to twice what Place does, less one if row i equals the last of those bounds.
func (b *Bounds) PlaceApart(dst []uint32, rows *vector.Batch) {
	if b.boundRows.Len == 0 {
		clear(dst)
		return
	}
	b.batch, b.dst = rows, dst
	b.rows.loadKeys(rows, b.bounds.keys)
	b.rows.spare = vector.Resize(b.rows.spare, rows.Len)
	b.refine(b.rows.allRows(rows.Len), 0, b.boundRows.Len, 0, nullDepth)
}

// It is quicker to compare whole keys for a few rows, or for long texts that tie.
const (
	maxCompared   = 4
	maxBoundDepth = 16
)

// refine places entries among the bounds from up to to, with which they agree on everything before a depth of a key.
func (b *Bounds) refine(entries []entry, from, to, key, depth int) {
	if key == len(b.bounds.keys) {
		for _, e := range entries {
			b.dst[e.row] = uint32(2*to - 1)
		}
		return
	}
	v, boundValues, bounds := b.rows.columns[key], b.bounds.columns[key], b.bounds.entries[from:to]
	if len(entries) <= maxCompared || depth > maxBoundDepth || depth > 0 && len(bounds) == 1 || v.IsWide() != boundValues.IsWide() {
		b.compare(entries, from, to)
		return
	}
	if depth == nullDepth && !v.HasNulls() && !boundValues.HasNulls() {
		depth++
	}
	loadWords(entries, v, b.bounds.keys[key], depth)
	loadWords(bounds, boundValues, b.bounds.keys[key], depth)
	if word := bounds[0].word; word == bounds[len(bounds)-1].word {
		if ties := b.split(entries, word, from, to); len(ties) > 0 {
			key, depth = following(v, int(ties[0].row), key, depth)
			b.refine(ties, from, to, key, depth)
		}
		return
	}
	ties := b.search(entries, bounds, uint32(from))
	b.rows.sortWords(ties)
	for len(ties) > 0 {
		n, run := 1, ties[0].word
		for n < len(ties) && ties[n].word == run {
			n++
		}
		nextKey, nextDepth := following(v, int(ties[0].row), key, depth)
		b.refine(ties[:n], int(run>>32), int(uint32(run)), nextKey, nextDepth)
		ties = ties[n:]
	}
}

// split is search for bounds that all have one word, as a common prefix does.
func (b *Bounds) split(entries []entry, word uint64, from, to int) (ties []entry) {
	tied, dst, places := 0, b.dst, [2]uint32{uint32(2 * from), uint32(2 * to)}
	for _, e := range entries {
		if e.word == word {
			entries[tied].row = e.row
			tied++
		} else {
			dst[e.row] = places[vector.Bit(e.word > word)]
		}
	}
	return entries[:tied]
}

// search places the entries whose words no bound has. It returns the
// others, in their memory, each with the start and the end of its bounds as its word.
func (b *Bounds) search(entries, bounds []entry, first uint32) (ties []entry) {
	last := len(bounds) - 1
	b.runEnds[last] = uint32(len(bounds))
	for i := last - 1; i >= 0; i-- {
		if b.runEnds[i] = b.runEnds[i+1]; bounds[i].word != bounds[i+1].word {
			b.runEnds[i] = uint32(i + 1)
		}
	}
	b.below = vector.Resize(b.below, len(entries))
	countBelow(b.below, entries, bounds)
	tied, dst := 0, b.dst
	for i, below := range b.below {
		e := entries[i]
		if dst[e.row] = 2 * (first + below); int(below) <= last && bounds[below].word == e.word {
			entries[tied] = entry{uint64(first+below)<<32 | uint64(first+b.runEnds[below]), e.row}
			tied++
		}
	}
	return entries[:tied]
}

func (b *Bounds) compare(entries []entry, from, to int) {
	for _, e := range entries {
		equal := false
		passed := from + sort.Search(to-from, func(i int) bool {
			order := Compare(b.bounds.keys, b.boundRows, from+i, b.batch, int(e.row))
			equal = equal || order == 0
			return order > 0
		})
		b.dst[e.row] = uint32(2*passed) - uint32(vector.Bit(equal))
	}
}

// countBelow does a binary search without branches, a step at a time for all
// rows, so that no load waits for the one before it.
func countBelow(dst []uint32, rows, bounds []entry) {
	clear(dst)
	dst = dst[:len(rows)]
	for size := uint32(len(bounds)); size > 0; size /= 2 {
		step := (size + 1) / 2
		for i := range rows {
			_, before := bits.Sub64(bounds[dst[i]+step-1].word, rows[i].word, 0)
			dst[i] += step & -uint32(before)
		}
	}
}
