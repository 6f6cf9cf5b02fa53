package rowsort

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Sorter sorts rows by one word of their keys at a time: it radix-sorts the
// first word, and then each run of equal words by the next. Most rows are
// placed after a word or two, and no comparison goes through a function.
type Sorter struct {
	Meter *interrupt.Meter // may be nil

	columns  []*vector.Vector // for each key
	sortKeys []vector.Vector
	keys     []Key
	entries  []entry
	spare    []entry
	rows     []int32
	breakTie func(i, j int32) int
}

type entry struct {
	word uint64
	row  int32
}

// nullDepth is the depth of the word that says only whether a value is NULL.
const nullDepth = -1

// textStep is the bytes of text in a word. The last byte is their count, or 8 if more follow.
const textStep = 7

// Sort returns the rows of b in order, valid until the next call. Equal rows keep their order.
func (s *Sorter) Sort(b *vector.Batch, keys []Key) []int32 {
	s.rows = vector.Sequence(s.rows, 0, b.Len)
	s.SortRanges(b, keys, s.rows, []vector.Span{{End: uint32(b.Len)}}, nil)
	return s.rows
}

// SortRanges sorts some ranges of a list of b's rows, each by itself.
// Rows with equal keys go by breakTie, or keep their order if that is nil.
func (s *Sorter) SortRanges(b *vector.Batch, keys []Key, rows []int32, ranges []vector.Span, breakTie func(i, j int32) int) {
	s.breakTie = breakTie
	s.loadKeys(b, keys)
	for _, r := range ranges {
		some := rows[r.Start:r.End]
		s.entries, s.spare = vector.Resize(s.entries, len(some)), vector.Resize(s.spare, len(some))
		for i, row := range some {
			s.entries[i].row = row
		}
		s.refine(s.entries, 0, nullDepth)
		for i, e := range s.entries {
			some[i] = e.row
		}
	}
}

func (s *Sorter) loadKeys(b *vector.Batch, keys []Key) {
	s.keys, s.columns, s.sortKeys = keys, s.columns[:0], vector.Extend(s.sortKeys, len(keys))
	for i, key := range keys {
		s.columns = append(s.columns, b.Columns[key.Column].SortKeys(&s.sortKeys[i]))
	}
}

// allRows returns an entry for each of some rows.
func (s *Sorter) allRows(rows int) []entry {
	s.entries = vector.Resize(s.entries, rows)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	return s.entries
}

// Ends returns a row that no other comes before, and one that no other comes after. The batch must have rows.
func (s *Sorter) Ends(b *vector.Batch, keys []Key) (first, last int32) {
	s.loadKeys(b, keys)
	return s.least(b.Len, 0), s.least(b.Len, math.MaxUint64)
}

// least narrows the rows down to those with the least word, a word at a time. It flips some bits of each word.
func (s *Sorter) least(rows int, flip uint64) int32 {
	entries := s.allRows(rows)
	for key, depth := 0, nullDepth; len(entries) > 1 && key < len(s.keys); {
		v := s.columns[key]
		if depth == nullDepth && !v.HasNulls() {
			depth++
		}
		loadWords(entries, v, s.keys[key], depth)
		least, kept := uint64(math.MaxUint64), 0
		for _, e := range entries {
			least = min(least, e.word^flip)
		}
		for _, e := range entries {
			if e.word^flip == least {
				entries[kept] = e
				kept++
			}
		}
		entries = entries[:kept]
		key, depth = following(v, int(entries[0].row), key, depth)
	}
	return entries[0].row
}

// refine sorts entries that agree on everything before a depth of a key.
func (s *Sorter) refine(entries []entry, key, depth int) {
	for len(entries) > 1 && key < len(s.keys) {
		v := s.columns[key]
		if depth == nullDepth && !v.HasNulls() {
			depth++
		}
		s.Meter.Spend(len(entries))
		loadWords(entries, v, s.keys[key], depth)
		s.sortWords(entries)
		// The loop takes the last run, so that long equal texts cost no stack.
		start := 0
		for i := 1; i < len(entries); i++ {
			if entries[i].word == entries[start].word {
				continue
			}
			if i-start > 1 {
				nextKey, nextDepth := following(v, int(entries[start].row), key, depth)
				s.refine(entries[start:i], nextKey, nextDepth)
			}
			start = i
		}
		entries = entries[start:]
		key, depth = following(v, int(entries[0].row), key, depth)
	}
	if len(entries) > 1 && s.breakTie != nil {
		slices.SortFunc(entries, func(x, y entry) int {
			s.Meter.Spend(1)
			return s.breakTie(x.row, y.row)
		})
	}
}

// following returns the key and depth of a row's next word.
func following(v *vector.Vector, row, key, depth int) (int, int) {
	var more bool
	switch {
	case depth == nullDepth:
		more = !v.IsNull(row)
	case v.Type.Kind.HasBytes():
		more = int(v.Spans[row].End-v.Spans[row].Start) > (depth+1)*textStep
	default:
		more = v.IsWide() && depth == 0
	}
	if more {
		return key, depth + 1
	}
	return key + 1, nullDepth
}

func loadWords(entries []entry, v *vector.Vector, key Key, depth int) {
	flip := -uint64(vector.Bit(key.Descending))
	switch {
	case depth == nullDepth:
		for i, e := range entries {
			entries[i].word = uint64(vector.Bit(v.IsNull(int(e.row)) != key.NullsFirst))
		}
	case v.Type.Kind.HasBytes():
		data, spans, offset := v.Data, v.Spans, depth*textStep
		for i, e := range entries {
			word, length := textWord(data, spans[e.row], offset)
			entries[i].word = (word&^0xff | uint64(length)) ^ flip
		}
	case v.Type.Kind == vector.Double:
		for i, e := range entries {
			entries[i].word = vector.FloatWord(v.Floats[e.row]) ^ flip
		}
	case v.IsWide():
		for i, e := range entries {
			entries[i].word = wideWords(v, int(e.row))[depth] ^ flip
		}
	default:
		for i, e := range entries {
			entries[i].word = uint64(v.Ints[e.row]) ^ signBit ^ flip
		}
	}
}

func wideWords(v *vector.Vector, row int) [2]uint64 {
	x := v.Decimal(row)
	if v.Type.Kind == vector.Interval {
		x = v.Interval(row).Length()
	}
	return [2]uint64{uint64(x.Hi) ^ signBit, x.Lo}
}

const (
	maxInsertion = 24
	radixBits    = 8
	// Input that is in order reaches a reducer as one run from each worker.
	maxMergedRuns = 4
)

// sortWords is a stable radix sort on the highest bits in which the words differ.
func (s *Sorter) sortWords(entries []entry) {
	if len(entries) <= maxInsertion {
		insertionSort(entries)
		return
	}
	s.Meter.Spend(len(entries))
	spare := s.spare
	least, most, last, descents := uint64(math.MaxUint64), uint64(0), uint64(0), int64(0)
	for _, e := range entries {
		descents += vector.Bit(e.word < last)
		least, most, last = min(least, e.word), max(most, e.word), e.word
	}
	if descents < maxMergedRuns {
		mergeRuns(entries, spare, int(descents))
		return
	}
	shift := uint(max(bits.Len64(most-least)-min(radixBits, bits.Len(uint(len(entries)))), 0)) % 64
	var ends [1 << radixBits]int32
	for _, e := range entries {
		ends[uint8((e.word-least)>>shift)]++
	}
	buckets := ends[:(most-least)>>shift+1]
	var total, largest int32
	for i, count := range buckets {
		buckets[i], total, largest = total, total+count, max(largest, count)
	}
	for _, e := range entries {
		end := &ends[uint8((e.word-least)>>shift)]
		spare[*end] = e
		*end++
	}
	copy(entries, spare)
	switch {
	case shift == 0:
	case largest <= maxInsertion:
		insertionSort(entries)
	default:
		var start int32
		for _, end := range buckets {
			s.sortWords(entries[start:end])
			start = end
		}
	}
}

// mergeRuns sorts entries that have few descents.
func mergeRuns(entries, spare []entry, descents int) {
	for next := 1; descents > 0; descents-- {
		for entries[next-1].word <= entries[next].word {
			next++
		}
		left, last := spare[:copy(spare, entries[:next])], entries[next].word
		for at := 0; len(left) > 0; at++ {
			if next < len(entries) && last <= entries[next].word && entries[next].word < left[0].word {
				entries[at], last = entries[next], entries[next].word
				next++
			} else {
				entries[at], left = left[0], left[1:]
			}
		}
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
