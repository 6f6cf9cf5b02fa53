//go:build !amd64 || purego

package simd

import (
	"unicode/utf8"
	"unsafe"

	"github.com/mrql/mrql/vector"
)

func anyOf(masks []uint64, data []byte, set *Set) { anyOfWords(masks, data, set) }

func classify(blocks []Block, data []byte, delimiter, quote byte) bool {
	return classifyWords(blocks, data, delimiter, quote)
}

func stringStops(masks []uint64, data []byte) bool { return stringStopsWords(masks, data) }

func positions(dst []uint32, masks []uint64, base uint32) { positionsWords(dst, masks, base) }

// ValidUTF8 reports whether data is UTF-8.
func ValidUTF8(data []byte) bool { return utf8.Valid(data) }

func between([]vector.Span, []uint32, int, []int32) (done int, anyEmpty bool) { return 0, false }

func decimals([]int64, []int32, []byte, []vector.Span, int, byte) (done, missed int) { return 0, 0 }

func candidate(_, _ []byte, _ byte) (at int, ok bool) { return 0, false }

func screen([]int64, []byte, []vector.Span, []byte, byte) (done int) { return 0 }

func longest([]uint32, int) (done int, most uint32) { return 0, 0 }

func hasLength([]vector.Span, uint32) (done int, found bool) { return 0, false }

// prefetch makes plain loads, which its result keeps the compiler from dropping.
//
//go:noinline
func prefetch(base unsafe.Pointer, size uintptr, indexes []uint32, mask, last uint32) (sum byte) {
	for _, index := range indexes {
		sum += *(*byte)(unsafe.Add(base, uintptr(min(index&mask, last))*size))
	}
	return sum
}

func doubles([]float64, []int32, []byte, []vector.Span, bool) (done, count int) { return 0, 0 }

func dates([]int64, []int32, []byte, []vector.Span) (done, count int) { return 0, 0 }

func int32s([]int64, []byte) (done int) { return 0 }

func copyWords[T int64 | float64]([]T, []byte) (done int) { return 0 }

func translate([]int32, []uint16) (done int) { return 0 }
