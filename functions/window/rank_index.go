package window

import (
	"math/bits"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// rankIndex has a rank for each row, and counts and selects among those of any frame in the logarithm of the
// largest. It is a wavelet matrix: a level has one bit of every rank, highest first, and puts its zeros first for the next.
type rankIndex []rankLevel

type rankLevel struct {
	words []rankWord
	zeros int32
}

type rankWord struct {
	bits   uint64
	before int32 // the ones in earlier words
}

// rankBits returns the levels of an index of ranks up to a number.
func rankBits(largest int) int { return bits.Len(uint(largest + 1)) }

// newRankIndex overwrites the ranks, which have some bits.
func newRankIndex(ranks []int32, levels int, meter *interrupt.Meter) rankIndex {
	index, ones := make(rankIndex, levels), make([]int32, len(ranks)+1)
	for l := range index {
		meter.Spend(len(ranks))
		words, shift := make([]rankWord, len(ranks)/64+1), len(index)-1-l
		var zeros, set int32
		for i, rank := range ranks {
			bit := rank >> shift & 1
			words[i/64].bits |= uint64(bit) << (i % 64)
			ranks[zeros], ones[set] = rank, rank
			zeros, set = zeros+1-bit, set+bit
		}
		copy(ranks[zeros:], ones)
		for w := 1; w < len(words); w++ {
			words[w].before = words[w-1].before + int32(bits.OnesCount64(words[w-1].bits))
		}
		index[l] = rankLevel{words, zeros}
	}
	return index
}

func (l *rankLevel) onesBefore(row int32) int32 {
	word := &l.words[uint32(row)/64]
	return word.before + int32(bits.OnesCount64(word.bits&(1<<(uint32(row)%64)-1)))
}

// split returns where the rows of a range that have a zero, and those that have a one, lie in the next level.
func (l *rankLevel) split(rows rowRange) [2]rowRange {
	start, end := l.onesBefore(rows.start), l.onesBefore(rows.end)
	return [2]rowRange{{rows.start - start, rows.end - end}, {l.zeros + start, l.zeros + end}}
}

// below returns how many ranks of a frame are less than one.
func (x rankIndex) below(frame frameParts, rank int32) (count int) {
	for _, rows := range frame {
		for l := 0; l < len(x) && rows.len() > 0; l++ {
			bit, sides := rank>>(len(x)-1-l)&1, x[l].split(rows)
			count, rows = count+sides[0].len()*int(bit), sides[bit]
		}
	}
	return count
}

// nth returns the nth smallest rank of a frame, from 0.
func (x rankIndex) nth(frame frameParts, n int) (rank int32) {
	var rows [maxParts]rowRange
	var sides [maxParts][2]rowRange
	copy(rows[:], frame)
	for l := range x {
		zeros := 0
		for p := range frame {
			sides[p] = x[l].split(rows[p])
			zeros += sides[p][0].len()
		}
		bit := int32(vector.Bit(n >= zeros))
		for p := range frame {
			rows[p] = sides[p][bit&1]
		}
		rank, n = 2*rank+bit, n-zeros*int(bit)
	}
	return rank
}
