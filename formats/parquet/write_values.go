package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// appendPlain appends values, none of them NULL, in the encoding PLAIN.
func appendPlain(dst []byte, v *vector.Vector) []byte {
	little := binary.LittleEndian
	switch dst = vector.Reserve(dst, v.Size()); v.Type.Kind {
	case vector.Boolean:
		start := len(dst)
		dst = vector.Extend(dst, start+(v.Len()+7)/8)
		for i, bit := range v.Ints {
			dst[start+i/8] |= byte(bit) << (i % 8)
		}
	case vector.Double:
		for _, x := range v.Floats {
			dst = little.AppendUint64(dst, math.Float64bits(x))
		}
	case vector.Date:
		for _, x := range v.Ints {
			dst = little.AppendUint32(dst, uint32(x))
		}
	case vector.Decimal:
		for i := range v.Ints {
			x := v.Decimal(i)
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(x.Hi)), x.Lo)
		}
	case vector.Interval:
		for i := range v.Ints {
			x := v.Interval(i)
			dst = little.AppendUint32(little.AppendUint32(little.AppendUint32(dst, uint32(x.Months)), uint32(x.Days)), uint32(x.Micros/1000))
		}
	case vector.UUID:
		for i := range v.Spans {
			dst = vector.AppendUUIDBytes(dst, v.Text(i))
		}
	case vector.Varchar, vector.Blob, vector.JSON:
		for i, span := range v.Spans {
			dst = append(little.AppendUint32(dst, uint32(span.Len())), v.Text(i)...)
		}
	default:
		for _, x := range v.Ints {
			dst = little.AppendUint64(dst, uint64(x))
		}
	}
	return dst
}

// firstInvalid returns the first text that is not UTF-8, or nil.
func firstInvalid(v *vector.Vector) []byte {
	isEdge := func(at uint32) bool { return int(at) == len(v.Data) || utf8.RuneStart(v.Data[at]) }
	allValid := len(v.Data) <= 2*v.Size() && simd.ValidUTF8(v.Data)
	for i, span := range v.Spans {
		if (!allValid || !isEdge(span.Start) || !isEdge(span.End)) && !utf8.Valid(v.Text(i)) {
			return v.Text(i)
		}
	}
	return nil
}

// isStorable reports whether an interval is unsigned months, days and milliseconds.
func isStorable(x calendar.Interval) bool {
	return x.Months >= 0 && x.Days >= 0 && x.Micros >= 0 && x.Micros%1000 == 0 && x.Micros/1000 <= math.MaxUint32
}

// longestBound keeps long texts out of the footer.
const longestBound = 1 << 10

// bounds keeps the least and the greatest value of a chunk. A long text is cut, but stays too long for the footer.
type bounds struct{ extremes vector.Vector }

func (b *bounds) include(v *vector.Vector, scratch *[2]vector.Vector) {
	if v.Len() > 0 && v.Type.Kind != vector.Interval && v.Type.Kind != vector.JSON {
		kept := &scratch[0]
		kept.Gather(v, extremeRows(v))
		for i, span := range kept.Spans {
			kept.Spans[i].End = span.Start + uint32(min(span.Len(), longestBound+1))
		}
		both := &scratch[1]
		both.Reset(v.Type, 0)
		both.Append(kept, nil)
		if b.extremes.Len() > 0 {
			both.Append(&b.extremes, nil)
		}
		b.extremes.Reset(v.Type, 0)
		b.extremes.Append(both, extremeRows(both))
	}
}

// extremeRows returns the rows of the least and the greatest of some values.
func extremeRows(v *vector.Vector) []int32 {
	var least, most int
	switch {
	case v.Type.Kind == vector.Double:
		if least, most = extremesOf(v.Floats); slices.ContainsFunc(v.Floats, math.IsNaN) {
			most = slices.IndexFunc(v.Floats, math.IsNaN)
		}
	case len(v.Ints) > 0 && !v.IsWide():
		least, most = extremesOf(v.Ints)
	case v.Type.Kind.HasBytes():
		least, most = extremeTexts(v)
	default:
		for i := range v.Len() {
			if v.Compare(i, v, least) < 0 {
				least = i
			} else if v.Compare(i, v, most) > 0 {
				most = i
			}
		}
	}
	return []int32{int32(least), int32(most)}
}

// extremeTexts passes over most texts by the word that follows the start which both extremes have.
func extremeTexts(v *vector.Vector) (least, most int) {
	var start []byte
	var low, high uint64
	for i := range v.Spans {
		text := v.Text(i)
		if len(text) >= len(start)+8 {
			if next := binary.BigEndian.Uint64(text[len(start):]); low < next && next < high && bytes.HasPrefix(text, start) {
				continue
			}
		}
		if bytes.Compare(text, v.Text(least)) < 0 {
			least = i
		} else if bytes.Compare(text, v.Text(most)) > 0 {
			most = i
		} else {
			continue
		}
		a, b, same := v.Text(least), v.Text(most), 0
		for same < len(a) && same < len(b) && a[same] == b[same] {
			same++
		}
		start, low, high = a[:same], firstWord(a[same:]), firstWord(b[same:])
	}
	return least, most
}

func firstWord(text []byte) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.BigEndian.Uint64(word[:])
}

func extremesOf[T int64 | float64](values []T) (least, most int) {
	low, high := values[0], values[0]
	for i, x := range values {
		if x < low {
			least, low = i, x
		} else if x > high {
			most, high = i, x
		}
	}
	return least, most
}

func (b *bounds) statistics(nulls int64) meta.Statistics {
	s, v := meta.Statistics{NullCount: nulls}, new(vector.Vector)
	if b.extremes.Len() == 0 {
		return s
	}
	// Bounds must leave out NaN, and with them DuckDB would miss it in x > 0 and x = 'NaN'.
	if v.Gather(&b.extremes, extremeRows(&b.extremes)); slices.ContainsFunc(v.Floats, math.IsNaN) {
		return s
	}
	for i, x := range v.Floats {
		if x == 0 { // the bounds must enclose both zeros
			v.Floats[i] = math.Copysign(0, float64(i)-0.5)
		}
	}
	bound := func(i int) []byte {
		if v.Type.Kind == vector.Varchar || v.Type.Kind == vector.Blob {
			return append([]byte{}, v.Text(i)...)
		}
		return appendPlain(nil, v.Slice(i, i+1))
	}
	if least, most := bound(0), bound(1); max(len(least), len(most)) <= longestBound {
		s.MinValue, s.MaxValue = least, most
	}
	return s
}
