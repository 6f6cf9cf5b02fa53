package vector

import (
	"math"
	"slices"

	"github.com/mrql/mrql/internal/kernels/primitive"
)

// Gather makes v the listed rows of source, borrowing its text and elements.
func (v *Vector) Gather(source *Vector, rows []int32) {
	v.Reset(source.Type, 0)
	v.Nulls = appendRows(v.Nulls, source.Nulls, rows)
	v.Ints = appendRows(v.Ints, source.Ints, rows)
	v.High = appendRows(v.High, source.High, rows)
	v.Floats = appendRows(v.Floats, source.Floats, rows)
	v.Spans = appendRows(v.Spans, source.Spans, rows)
	v.finishGather(source, len(rows), func(field, from *Vector) { field.Gather(from, rows) })
}

// GatherRanges is Gather for ranges of rows.
func (v *Vector) GatherRanges(source *Vector, ranges []Span) {
	v.Reset(source.Type, 0)
	v.Nulls, v.Ints, v.High = joined(v.Nulls, source.Nulls, ranges), joined(v.Ints, source.Ints, ranges), joined(v.High, source.High, ranges)
	v.Floats, v.Spans = joined(v.Floats, source.Floats, ranges), joined(v.Spans, source.Spans, ranges)
	n := 0
	for _, r := range ranges {
		n += r.Len()
	}
	v.finishGather(source, n, func(field, from *Vector) { field.GatherRanges(from, ranges) })
}

// joined appends some ranges of source, unless it is unused.
func joined[T any](dst, source []T, ranges []Span) []T {
	if len(source) > 0 {
		for _, r := range ranges {
			dst = append(dst, source[r.Start:r.End]...)
		}
	}
	return dst
}

// finishGather borrows what v's spans refer to, or fills the n rows of each field of a struct.
func (v *Vector) finishGather(source *Vector, n int, gather func(field, from *Vector)) {
	if v.Type.Kind != Struct {
		v.Borrow(source.Data)
		v.Children = source.Children
		return
	}
	v.Structs = n
	for i, field := range v.Children {
		gather(field, source.Children[i])
	}
}

// GatherOrNull is Gather, where a negative row stands for NULL.
func (v *Vector) GatherOrNull(source *Vector, rows []int32) {
	if !slices.ContainsFunc(rows, func(row int32) bool { return row < 0 }) {
		v.Gather(source, rows)
		return
	}
	if v.Reset(source.Type, len(rows)); source.Len() > 0 {
		gatherOrZero(v.Ints, source.Ints, rows)
		gatherOrZero(v.Floats, source.Floats, rows)
		gatherOrZero(v.Spans, source.Spans, rows)
	} else {
		clear(v.Ints)
		clear(v.High)
		clear(v.Floats)
		clear(v.Spans)
	}
	if source.IsWide() {
		v.High = Resize(v.High, len(rows))
		gatherOrZero(v.High, source.High, rows)
	}
	v.Nulls = Resize(v.Nulls, len(rows))
	for i, row := range rows {
		v.Nulls[i] = row < 0 || source.IsNull(int(row))
	}
	v.finishGather(source, len(rows), func(field, from *Vector) { field.GatherOrNull(from, rows) })
}

// gatherOrZero fills dst, unless it is unused. A negative row stands for zero.
func gatherOrZero[T any](dst, source []T, rows []int32) {
	var zero T
	for i, row := range rows[:len(dst)] {
		if dst[i] = source[max(row, 0)]; row < 0 {
			dst[i] = zero
		}
	}
}

// appendRows appends the listed elements of source, unless source is unused.
func appendRows[T any](dst, source []T, rows []int32) []T {
	if len(source) == 0 {
		return dst
	}
	start := len(dst)
	dst = Reserve(dst, len(rows))[:start+len(rows)]
	primitive.Gather(dst[start:], source, rows)
	return dst
}

// Scatter copies each row i of source into row rows[i] of v, which is not NULL yet.
func (v *Vector) Scatter(rows []int32, source *Vector) {
	switch {
	case source.Type.Kind != v.Type.Kind || source.IsWide() || v.IsWide() || len(v.Spans)+v.Structs != 0:
		for i, row := range rows {
			v.Set(int(row), source, i)
		}
		return
	case v.Type.Kind == Double:
		for i, row := range rows {
			v.Floats[row] = source.Floats[i]
		}
	default:
		for i, row := range rows {
			v.Ints[row] = source.Ints[i]
		}
	}
	if source.HasNulls() {
		v.Nulls = Extend(v.Nulls, v.Len())
		for i, row := range rows {
			v.Nulls[row] = source.Nulls[i]
		}
	}
}

// Append adds copies of the listed rows of source, or of all if rows is nil.
// An empty v takes source's type.
func (v *Vector) Append(source *Vector, rows []int32) {
	start := v.Len()
	if v.DictionaryEncoding = nil; start == 0 {
		v.Reset(source.Type, 0)
	}
	v.own()
	if source.HasNulls() {
		v.Nulls = appendSome(Extend(v.Nulls, start), source.Nulls, rows)
	}
	if source.IsWide() {
		v.widen()
		v.High = appendSome(v.High, source.High, rows)
	}
	v.Ints = appendSome(v.Ints, source.Ints, rows)
	v.Floats = appendSome(v.Floats, source.Floats, rows)
	v.Spans = appendSome(v.Spans, source.Spans, rows)
	if v.Type.Kind.IsNested() {
		v.appendChildren(source, rows, start)
	}
	if v.HasNulls() {
		v.Nulls = Extend(v.Nulls, v.Len())
	}
	if v.IsWide() {
		v.widen()
	}
	if v.Type.Kind.HasBytes() {
		v.Data = copyTexts(v.Data, source.Data, v.Spans[start:])
	}
}

func appendSome[T any](dst, source []T, rows []int32) []T {
	if rows == nil {
		return append(Reserve(dst, len(source)), source...)
	}
	return appendRows(dst, source, rows)
}

// shortText is the size that one move copies. Spare room of this size after
// the last text lets copying, hashing and sorting read whole words.
const shortText = 16

// copyTexts appends the spans of source to dst, and points them at the copies.
func copyTexts(dst, source []byte, spans []Span) []byte {
	size := 0
	for _, span := range spans {
		size += int(span.End - span.Start)
	}
	if uint64(len(dst)+size) > math.MaxUint32 {
		panic(ErrTooMuchText)
	}
	dst = Reserve(dst, size+shortText)
	at := len(dst)
	for i, span := range spans {
		start, length := int(span.Start), int(span.End-span.Start)
		if length <= shortText && start+shortText <= cap(source) {
			*(*[shortText]byte)(dst[at : at+shortText]) = [shortText]byte(source[start : start+shortText])
		} else {
			copy(dst[at:at+length], source[start:start+length])
		}
		spans[i] = Span{uint32(at), uint32(at + length)}
		at += length
	}
	return dst[:at]
}

// Grow makes room to Append this many more rows and bytes of text.
func (v *Vector) Grow(rows, text int) {
	switch v.Type.Kind {
	case Double:
		v.Floats = Reserve(v.Floats, rows)
	case List, Map, Struct:
	case Varchar, Blob, UUID, JSON:
		v.own()
		v.Spans, v.Data = Reserve(v.Spans, rows), Reserve(v.Data, text+shortText)
	default:
		v.Ints = Reserve(v.Ints, rows)
	}
}

// Lengthen adds rows until there are n, all NULL or all for the caller to set.
func (v *Vector) Lengthen(n int, null bool) {
	old := v.Len()
	switch kind := v.Type.Kind; {
	case kind == Double:
		v.Floats = Extend(v.Floats, n)
	case kind.HasBytes() || kind.HasElements():
		v.Spans = Extend(v.Spans, n)
	case kind == Struct:
		v.own()
		v.Structs = max(old, n)
		for _, field := range v.Children {
			field.Lengthen(n, null)
		}
	default:
		v.Ints = Extend(v.Ints, n)
	}
	if v.IsWide() || v.Type.Kind == Interval {
		v.High = Extend(v.High, n)
	}
	if null || v.HasNulls() {
		v.Nulls = Extend(v.Nulls, n)
		fill(v.Nulls[old:], null)
	}
}

// Slice returns a view of rows from up to to, which must only be read.
func (v *Vector) Slice(from, to int) *Vector {
	view := v.View(from, to)
	if v.DictionaryEncoding != nil {
		view.DictionaryEncoding = new(*v.DictionaryEncoding)
		view.DictionaryEncoding.Codes = v.DictionaryEncoding.Codes[from:to]
	}
	return &view
}

// View is Slice without an allocation, and so without the DictionaryEncoding.
func (v *Vector) View(from, to int) Vector {
	view := Vector{
		Type: v.Type, Data: v.Data, Children: v.Children, borrowed: true,
		Nulls: slice(v.Nulls, from, to), Ints: slice(v.Ints, from, to), High: slice(v.High, from, to),
		Floats: slice(v.Floats, from, to), Spans: slice(v.Spans, from, to),
	}
	if v.Type.Kind == Struct {
		view.Structs, view.Children = to-from, make([]*Vector, len(v.Children))
		for i, field := range v.Children {
			view.Children[i] = field.Slice(from, to)
		}
	}
	return view
}

func slice[T any](s []T, from, to int) []T {
	if len(s) == 0 {
		return nil
	}
	return s[from:to:to]
}
