package vector

import (
	"errors"
	"math"
)

// ErrTooManyElements is the value of the panic when a vector's elements outgrow a list of rows.
var ErrTooManyElements = errors.New("more than 2 billion list elements fall in one partition")

// nestedMemory is what a nested vector keeps from one Reset to the next.
type nestedMemory struct {
	children []*Vector // its own, which are Children unless those are borrowed
	rows     []int32
}

func (v *Vector) resetNested(n int) {
	if v.Type.Kind == Struct {
		v.Structs = n
	} else {
		v.Spans, n = Extend(v.Spans, n), 0
	}
	v.resetChildren(n)
}

func (v *Vector) resetChildren(n int) {
	if v.nested == nil {
		v.nested = new(nestedMemory)
	}
	for i, field := range v.Type.All() {
		if i == len(v.nested.children) {
			v.nested.children = append(v.nested.children, new(Vector))
		}
		v.Children = v.nested.children[: i+1 : i+1]
		v.Children[i].Reset(field.Type, n)
	}
}

// Elements returns the child that the spans of a LIST or MAP refer to.
func (v *Vector) Elements() *Vector { return v.Children[0] }

// Len returns the number of bytes or elements in the span.
func (s Span) Len() int { return int(s.End - s.Start) }

// BorrowChildren makes some vectors the fields or elements of v, which will not change them, until the next Reset.
// It borrows the slice too.
func (v *Vector) BorrowChildren(children ...*Vector) {
	v.Borrow(nil)
	v.Children = children
}

// Field returns a field of a STRUCT, which is NULL wherever the struct is. The result is a view, and must only be read.
func (v *Vector) Field(field int, scratch *Vector) *Vector {
	child := v.Children[field]
	if !v.HasNulls() {
		return child
	}
	scratch.Share(child)
	scratch.Nulls = Extend(scratch.Nulls, v.Len())
	for i, null := range v.Nulls {
		scratch.Nulls[i] = scratch.Nulls[i] || null
	}
	return scratch
}

// Share makes v all the rows of source, borrowing its text, elements and fields.
func (v *Vector) Share(source *Vector) {
	v.Reset(source.Type, 0)
	v.Nulls, v.Ints, v.High = append(v.Nulls, source.Nulls...), append(v.Ints, source.Ints...), append(v.High, source.High...)
	v.Floats, v.Spans = append(v.Floats, source.Floats...), append(v.Spans, source.Spans...)
	v.Borrow(source.Data)
	v.Children, v.Structs = source.Children, source.Structs
}

// ElementRows returns the rows of Elements that each list holds, one list after another, in dst's memory.
// NULL lists give none. The result is never nil.
func (v *Vector) ElementRows(dst []int32) []int32 { return elementRows(dst, v.Spans, v.Nulls) }

func elementRows(dst []int32, spans []Span, nulls []bool) []int32 {
	total := 0
	for i, span := range spans {
		if len(nulls) == 0 || !nulls[i] {
			total += span.Len()
		}
	}
	if total > math.MaxInt32 {
		panic(ErrTooManyElements)
	}
	dst, total = Resize(dst, total+1)[:total], 0
	for i, span := range spans {
		if len(nulls) == 0 || !nulls[i] {
			for row := span.Start; row < span.End; row++ {
				dst[total] = int32(row)
				total++
			}
		}
	}
	return dst
}

// appendChildren ends an Append of some rows, of which the first is now row start.
func (v *Vector) appendChildren(source *Vector, rows []int32, start int) {
	if v.Type.Kind != Struct {
		v.copyElements(source.Elements(), start)
		return
	}
	for i, field := range v.Children {
		field.Append(source.Children[i], rows)
	}
	if rows == nil {
		v.Structs += source.Structs
	}
	v.Structs += len(rows)
}

// copyElements copies what the spans from row start on refer to in source, and points them at the copies.
func (v *Vector) copyElements(source *Vector, start int) {
	spans, end := v.Spans[start:], v.Elements().Len()
	for i := start; i < len(v.Nulls); i++ {
		if v.Nulls[i] {
			v.Spans[i] = Span{}
		}
	}
	v.nested.rows = elementRows(v.nested.rows, spans, nil)
	if end+len(v.nested.rows) > math.MaxInt32 {
		panic(ErrTooManyElements)
	}
	if len(v.nested.rows) > 0 {
		v.Elements().Append(source, v.nested.rows)
	}
	for i, span := range spans {
		spans[i] = Span{uint32(end), uint32(end + span.Len())}
		end += span.Len()
	}
}

// copyChildren replaces borrowed children with copies.
func (v *Vector) copyChildren() {
	borrowed := v.Children
	v.resetChildren(0)
	if v.Type.Kind != Struct {
		v.copyElements(borrowed[0], 0)
		return
	}
	for i, field := range v.Children {
		field.Append(borrowed[i], nil)
	}
}

func (v *Vector) setNested(i int, source *Vector, j int) {
	v.own()
	if v.Type.Kind == Struct {
		for k, field := range v.Children {
			field.Set(i, source.Children[k], j)
		}
		return
	}
	start, span := v.Elements().Len(), source.Spans[j]
	if start+span.Len() > math.MaxInt32 {
		panic(ErrTooManyElements)
	}
	if v.nested.rows = Sequence(v.nested.rows, int(span.Start), int(span.End)); span.Len() > 0 {
		v.Elements().Append(source.Elements(), v.nested.rows)
	}
	v.Spans[i] = Span{uint32(start), uint32(start + span.Len())}
}
