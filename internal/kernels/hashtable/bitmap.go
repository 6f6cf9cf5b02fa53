package hashtable

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// A span is the range of some integers, each of which has its offset in it as its position in a bitmap.
type span struct {
	least, most int64
	plain       bool // all values were 64-bit integers
}

func emptySpan() span { return span{math.MaxInt64, math.MinInt64, true} }

func (s *span) add(v *vector.Vector) {
	if s.plain = s.plain && len(v.Ints) == v.Len() && !v.IsWide(); !s.plain {
		return
	}
	least, most := s.least, s.most
	for i, x := range v.Ints {
		if !v.IsNull(i) {
			least, most = min(least, x), max(most, x)
		}
	}
	s.least, s.most = least, most
}

// isDense reports whether a bitmap of the span is small enough beside some rows. One that is larger
// than a hashed one is still quicker, since it needs no comparison and keys often come in order.
func (s span) isDense(rows int) bool {
	n := uint64(rows)
	return s.plain && (s.most < s.least || uint64(s.most-s.least) < min(max(64*n, min(512*n, 1<<26), 1<<17), 1<<31))
}

// size returns the number of positions in a dense span.
func (s span) size() uint32 {
	if s.most < s.least {
		return 0
	}
	return uint32(s.most-s.least) + 1
}

// offsets sets the position of each value. That is size for one outside the span, and null for NULL.
func (s span) offsets(positions []uint32, v *vector.Vector, null uint32) {
	size := s.size()
	primitive.Offsets(positions, v.Ints, s.least, size)
	for i, high := range v.High {
		if high != v.Ints[i]>>63 {
			positions[i] = size
		}
	}
	positions = positions[:len(v.Nulls)]
	for i, isNull := range v.Nulls {
		positions[i] ^= (positions[i] ^ null) & -uint32(vector.Bit(isNull))
	}
}

// A rankedBitmap numbers the bits that are set. Each word has 32 of them, below the count of those in earlier words.
type rankedBitmap []uint64

// cachedBytes is the size up to which an array is read without prefetching.
const cachedBytes = 1 << 20

// set may be called by several goroutines at once.
func (b rankedBitmap) set(positions []uint32) {
	var pending uint64
	for i, position := range positions {
		if pending |= 1 << (position % 32); i+1 == len(positions) || positions[i+1]/32 != position/32 {
			if word := &b[position/32]; atomic.LoadUint64(word)&pending != pending {
				atomic.OrUint64(word, pending)
			}
			pending = 0
		}
	}
}

// count follows the last set, and returns the number of bits.
func (b rankedBitmap) count() (total int) {
	for i, word := range b {
		b[i] = word | uint64(total)<<32
		total += bits.OnesCount64(word)
	}
	return total
}

// prefetch uses scratch, which is as long as positions.
func (b rankedBitmap) prefetch(scratch, positions []uint32) {
	if 8*len(b) > cachedBytes {
		for i, position := range positions {
			scratch[i] = position / 32
		}
		simd.Prefetch(b, 1, scratch, math.MaxUint32)
	}
}

// ranks gives the number of the bit at each position, from 0, or Missing if it is not set.
//
//go:noinline
func (b rankedBitmap) ranks(ranks, positions []uint32) {
	ranks = ranks[:len(positions)]
	for i, position := range positions {
		word := b[position/32]
		upTo := uint32(word) << (^position % 32)
		ranks[i] = (uint32(word>>32)+uint32(bits.OnesCount32(upTo)))&uint32(int32(upTo)>>31) - 1
	}
}

const (
	chunkRows     = 2048
	rowsPerWorker = 16 * chunkRows // fewer are not worth a goroutine
)

// inChunks has some workers share n rows, and passes each a chunk at a time with memory of its own.
// Only the caller's goroutine uses the meter, and stops the others when it is interrupted.
func inChunks(meter *interrupt.Meter, n, workers int, do func(p *Lookup, from, to int)) {
	workers = max(min(workers, n/rowsPerWorker), 1)
	var stopped atomic.Bool
	work := func(worker int, meter *interrupt.Meter) {
		p, _ := lookups.Get().(*Lookup)
		if p == nil {
			p = new(Lookup)
		}
		share := (n + workers - 1) / workers
		for from, end := share*worker, min(share*(worker+1), n); from < end && !stopped.Load(); from += chunkRows {
			meter.Spend(min(chunkRows, end-from))
			do(p, from, min(from+chunkRows, end))
		}
		clear(p.keys)
		lookups.Put(p)
	}
	var others sync.WaitGroup
	defer others.Wait()
	defer stopped.Store(true)
	for worker := 1; worker < workers; worker++ {
		others.Go(func() { work(worker, nil) })
	}
	work(0, meter)
	others.Wait()
}

var lookups sync.Pool
