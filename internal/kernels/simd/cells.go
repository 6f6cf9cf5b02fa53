package simd

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// Between sets dst[i] to the bytes strictly between the separators at
// ends[k] and ends[k+1], where k is rows[i]*stride. It reports whether any is empty.
func Between(dst []vector.Span, ends []uint32, stride int, rows []int32) (anyEmpty bool) {
	done, anyEmpty := between(dst[:len(rows)], ends, stride, rows)
	return betweenEach(dst[done:], ends, stride, rows[done:]) || anyEmpty
}

func betweenEach(dst []vector.Span, ends []uint32, stride int, rows []int32) (anyEmpty bool) {
	var signs uint32
	for i, row := range rows {
		k := int(row) * stride
		end, start := ends[k+1], ends[k]+1
		dst[i] = vector.Span{Start: start, End: end}
		signs |= end - start - 1
	}
	return int32(signs) < 0
}

// Longest returns the greatest distance from ends[k] to ends[k+1], where k is a multiple of stride.
func Longest(ends []uint32, stride int) uint32 {
	k, most := longest(ends, stride)
	for ; k+1 < len(ends); k += stride {
		most = max(most, ends[k+1]-ends[k])
	}
	return most
}

// HasLength reports whether some span has just so many bytes.
func HasLength(spans []vector.Span, length uint32) bool {
	done, found := hasLength(spans, length)
	return found || slices.ContainsFunc(spans[done:], func(s vector.Span) bool { return s.End-s.Start == length })
}

// Decimals converts the spans of data that are spelled like -123.45, with just
// scale digits after the point and no needless zero before it, to their digits.
// With scale 0 there is no point. It returns the rows that it left to the
// caller, in the memory of missed. Those may be any, and are all of them on a
// processor that would gain nothing here.
func Decimals(values []int64, missed []int32, data []byte, spans []vector.Span, scale int, point byte) []int32 {
	missed = resize(missed, len(spans))
	done, count := decimals(values[:len(spans)], missed, data, spans, scale, point)
	return withRest(missed, count, done)
}

// Doubles is Decimals for the nearest doubles to numbers of any scale below 1e15. With onlyPrinted,
// it also leaves those that no DOUBLE prints as: with other digits, or a needless zero at the end.
func Doubles(values []float64, missed []int32, data []byte, spans []vector.Span, onlyPrinted bool) []int32 {
	missed = resize(missed, len(spans))
	done, count := doubles(values[:len(spans)], missed, data, spans, onlyPrinted)
	return withRest(missed, count, done)
}

// Dates is Decimals for the days since 1970 of dates like 2026-01-31. It also leaves each 29 February.
func Dates(values []int64, missed []int32, data []byte, spans []vector.Span) []int32 {
	missed = resize(missed, len(spans))
	done, count := dates(values[:len(spans)], missed, data, spans)
	return withRest(missed, count, done)
}

// withRest adds the rows from done on to the first count that were missed.
func withRest(missed []int32, count, done int) []int32 {
	for row := done; row < len(missed); row++ {
		missed[count] = int32(row)
		count++
	}
	return missed[:count]
}
