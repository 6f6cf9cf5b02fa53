package window

import (
	"math/bits"

	"github.com/mrql/mrql/vector"
)

// rankQueries does a rankIndex's work for more rows than fit in memory, and for all frames together. It divides the
// ranks by their highest bit, and passes each query on to the half that has its answer, until a half fits.
// Every step reads and writes in order, however the frames lie, except that it looks into a bitmap of the halves.
type rankQueries struct {
	*scratch
	selects bool
}

// below answers each query with how many ranks of its frame are less than its number. No rank exceeds largest. It frees the queries.
func (s *scratch) below(ranks *records, largest int, queries *frameRecords) *records {
	return rankQueries{s, false}.answer(ranks, rankBits(largest), queries)
}

// nth is as below, but answers with the frame's nth smallest rank, or more than largest if it has too few.
// A part that ends before it starts takes the ranks between away from those of the others.
func (s *scratch) nth(ranks *records, largest int, queries *frameRecords) *records {
	return rankQueries{s, true}.answer(ranks, rankBits(largest), queries)
}

const (
	bytesPerIndexedRank = 16
	mostIndexedRanks    = 1 << 20 // beyond which cache misses cost more than dividing
)

func (q rankQueries) answer(ranks *records, levels int, queries *frameRecords) *records {
	answers := q.newRecords(1)
	defer queries.free()
	switch {
	case levels == 0 || queries.len == 0:
		for range queries.len {
			answers.add(0)
		}
	case levels < 31 && ranks.len <= min(max(q.Memory/bytesPerIndexedRank, 4*q.BatchSize), mostIndexedRanks):
		q.answerInMemory(answers, ranks, levels, queries)
	default:
		halves, bitmap := q.divideRanks(ranks, levels-1)
		routes, asked := q.divideQueries(queries, levels-1, bitmap)
		bitmap.free()
		queries.free()
		var next [2]func() []int
		for bit, half := range halves {
			found := q.answer(half, levels-1, asked[bit])
			defer found.free()
			half.free()
			next[bit] = found.inTurn()
		}
		for route := range routes.all() {
			answers.add(route[0]>>1 + next[route[0]&1]()[0])
		}
		routes.free()
	}
	return answers
}

func (q rankQueries) answerInMemory(answers, ranks *records, levels int, queries *frameRecords) {
	held := make([]int32, 0, ranks.len)
	for rank := range ranks.all() {
		held = append(held, int32(rank[0]))
	}
	index := newRankIndex(held, levels, nil)
	var local frameParts
	for number, frame := range queries.frames {
		if local = appendFrom(local[:0], frame, 0); q.selects {
			answers.add(int(index.nth(local, number)))
		} else {
			answers.add(index.below(local, int32(number)))
		}
	}
}

func appendFrom(dst []rowRange, ranges []externalRange, first int) []rowRange {
	for _, r := range ranges {
		dst = append(dst, r.from(first))
	}
	return dst
}

// divideRanks parts the ranks by a bit, which they then lack. The bitmap has 64 of those bits in a record, and the ones before them.
func (q rankQueries) divideRanks(ranks *records, shift int) (halves [2]*records, bitmap *records) {
	halves, bitmap = [2]*records{q.newRecords(1), q.newRecords(1)}, q.newRecords(2)
	word, filled, before := 0, 0, 0
	for rank := range ranks.all() {
		bit := rank[0] >> shift
		halves[bit].add(rank[0] &^ (1 << shift))
		if word, filled = word|bit<<filled, filled+1; filled == 64 {
			bitmap.add(word, before)
			word, filled, before = 0, 0, halves[1].len
		}
	}
	bitmap.add(word, before)
	return halves, bitmap
}

// divideQueries restates each query within one half. Its route is twice what must be added to its answer there, plus the half's bit.
func (q rankQueries) divideQueries(queries *frameRecords, shift int, bitmap *records) (routes *records, asked [2]*frameRecords) {
	routes, asked = q.newRecords(1), [2]*frameRecords{q.newFrames(queries.parts()), q.newFrames(queries.parts())}
	edges := 2 * queries.parts()
	words, sides := make([]func(int) []int, edges), [2][]int{make([]int, 1+edges), make([]int, 1+edges)}
	for e := range words {
		words[e] = bitmap.reader(2 * q.Memory / edges)
	}
	for query := range queries.all() {
		zeros := 0
		for e, edge := range query[1:] {
			word := words[e](edge / 64)
			ones := word[1] + bits.OnesCount64(uint64(word[0])&(1<<(edge%64)-1))
			sides[0][1+e], sides[1][1+e], zeros = edge-ones, ones, zeros+(edge-ones)*(2*(e&1)-1)
		}
		bit, added, taken := query[0]>>shift, zeros, 1<<shift
		if q.selects {
			bit, added, taken = int(vector.Bit(query[0] >= zeros)), taken, added
		}
		sides[bit][0] = query[0] - bit*taken
		asked[bit].add(sides[bit]...)
		routes.add(bit * (2*added + 1))
	}
	return routes, asked
}
