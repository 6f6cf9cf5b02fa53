//go:build !purego

package md5batch

import (
	"crypto/md5"
	"encoding/binary"
	"math"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

const (
	lanes = 16
	// longest is the most bytes that a lane takes. A longer text could leave the others idle.
	longest = 8 * md5.BlockSize
	// trailer is the least padding: a bit, and the length.
	trailer = 1 + 8
)

// A step is the constants of one of the 64 in RFC 1321.
type step struct {
	sine, word, left, right uint32
}

var steps = sync.OnceValue(func() *[64]step {
	var steps [64]step
	shifts := [4][4]uint32{{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}}
	for i := range uint32(len(steps)) {
		words, shift := [...]uint32{i, 5*i + 1, 3*i + 5, 7 * i}, shifts[i/16][i%4]
		steps[i] = step{uint32(math.Abs(math.Sin(float64(i+1))) * (1 << 32)), words[i/16] % 16 * 4 * lanes, shift, 32 - shift}
	}
	return &steps
})

// hasher holds each word of the state and of a block for all lanes side by side.
type hasher struct {
	state [4][lanes]uint32
	block [16][lanes]uint32
	texts [lanes]struct {
		row    int
		rest   []byte // nil if the lane is free
		padded [longest + md5.BlockSize]byte
	}
}

func sumsInLanes(dst [][md5.Size]byte, texts *vector.Vector, meter *interrupt.Meter) bool {
	if !cpu.X86.HasAVX2 || len(texts.Spans) < lanes {
		return false
	}
	h := new(hasher)
	for next, busy := 0, true; busy; {
		busy = false
		for lane := range h.texts {
			t := &h.texts[lane]
			if t.rest != nil && len(t.rest) == 0 {
				for i := range h.state {
					binary.LittleEndian.PutUint32(dst[t.row][4*i:], h.state[i][lane])
				}
				t.rest = nil
			}
			for ; t.rest == nil && next < len(texts.Spans); next++ {
				if text := texts.Text(next); len(text) > longest {
					dst[next] = sum(text, meter)
				} else {
					h.start(lane, next, text)
				}
			}
			if t.rest != nil {
				block := (*[md5.BlockSize]byte)(t.rest)
				for i := 0; i < len(h.block); i += 4 {
					low, high := binary.LittleEndian.Uint64(block[4*i:4*i+8]), binary.LittleEndian.Uint64(block[4*i+8:4*i+16])
					h.block[i][lane], h.block[i+1][lane], h.block[i+2][lane], h.block[i+3][lane] = uint32(low), uint32(low>>32), uint32(high), uint32(high>>32)
				}
				t.rest, busy = t.rest[md5.BlockSize:], true
			}
		}
		blockAVX2(&h.state, &h.block, steps())
	}
	return true
}

func (h *hasher) start(lane, row int, text []byte) {
	t := &h.texts[lane]
	size := (len(text) + trailer + md5.BlockSize - 1) &^ (md5.BlockSize - 1)
	t.row, t.rest = row, t.padded[:size]
	clear(t.rest[len(text)&^(md5.BlockSize-1):])
	t.rest[copy(t.rest, text)] = 0x80
	binary.LittleEndian.PutUint64(t.rest[size-8:], 8*uint64(len(text)))
	h.state[0][lane], h.state[1][lane], h.state[2][lane], h.state[3][lane] = 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476
}

//go:noescape
func blockAVX2(state *[4][lanes]uint32, block *[16][lanes]uint32, steps *[64]step)
