package vector

import (
	"errors"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/system/hugepage"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
)

// Span is the place of one text in a vector's Data, or of one list among its Elements.
type Span struct{ Start, End uint32 }

// Vector is one column of a batch. Its kind decides which fields hold values:
//
//	NULL, BOOLEAN (0 or 1), BIGINT   Ints
//	DATE and the timestamps          Ints: days, microseconds or nanoseconds since 1970
//	DECIMAL                          Ints, and High if a value needs over 64 bits
//	INTERVAL                         Ints: microseconds; High: months and days
//	DOUBLE                           Floats
//	VARCHAR, BLOB, UUID, JSON        Spans of Data
//	LIST                             Spans of the rows of Children[0]
//	MAP                              as a LIST of STRUCT(key, value)
//	STRUCT                           Children, one for each field, each as long as the vector
//
// Nulls is empty if no row is NULL, though it may also be all false. A NULL
// row holds some valid value, which means nothing; so do the fields of a NULL
// struct. Spans may overlap, leave gaps and come in any order. No value is a
// pointer, so the collector has little to trace.
//
// The zero Vector is empty. Reset and Gather reuse a vector's memory.
type Vector struct {
	Type               Type
	Nulls              []bool
	Ints               []int64
	High               []int64
	Floats             []float64
	Spans              []Span
	Data               []byte
	Children           []*Vector
	Structs            int                 // the length of a STRUCT
	DictionaryEncoding *DictionaryEncoding // usually nil

	borrowed bool                `codec:"-"` // Data and Children belong to someone else
	spare    []byte              `codec:"-"` // the vector's own buffer while Data is borrowed
	limit    int                 `codec:"-"`
	meter    *interrupt.Meter    `codec:"-"`
	nested   *nestedMemory       `codec:"-"`
	selected *DictionaryEncoding `codec:"-"` // the memory of SelectCodes
}

// ErrTooMuchText is the value of the panic when a vector's text outgrows a Span.
var ErrTooMuchText = errors.New("more than 4 GB of text falls in one partition")

// New returns a vector of n rows, each the zero of its type.
func New(t Type, n int) *Vector {
	v := new(Vector)
	v.Reset(t, n)
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Ints) + len(v.Floats) + len(v.Spans) + v.Structs }

// Reset gives v a type and n rows, each of which the caller must then set.
// None is NULL, unless the kind is Null. Lists start out empty.
func (v *Vector) Reset(t Type, n int) {
	if v.borrowed {
		v.Data, v.spare, v.borrowed = v.spare, nil, false
	}
	v.Type, v.DictionaryEncoding, v.Children, v.Structs = t, nil, nil, 0
	v.Nulls, v.Ints, v.High, v.Floats, v.Spans, v.Data = v.Nulls[:0], v.Ints[:0], v.High[:0], v.Floats[:0], v.Spans[:0], v.Data[:0]
	switch t.Kind {
	case Double:
		v.Floats = Resize(v.Floats, n)
	case Varchar, Blob, UUID, JSON:
		v.Spans = Resize(v.Spans, n)
	case List, Map, Struct:
		v.resetNested(n)
	case Interval:
		v.Ints, v.High = Resize(v.Ints, n), Resize(v.High, n)
	default:
		v.Ints = Resize(v.Ints, n)
	}
	if t.Kind == Null {
		for i := range n {
			v.SetNull(i)
		}
	}
}

// Resize returns a slice of n elements, in s's memory if it is large enough.
// The elements may hold anything.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return hugepage.Make[T](n, max(n, 2*cap(s)))
}

// Extend returns s lengthened to n elements with zeros. It doubles the
// capacity, since append's smaller steps copy large slices too often.
func Extend[T any](s []T, n int) []T {
	old := len(s)
	if n <= old {
		return s
	}
	s = Reserve(s, n-old)[:n]
	clear(s[old:])
	return s
}

// Reserve returns s with room for more elements.
func Reserve[T any](s []T, more int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	return append(hugepage.Make[T](0, max(len(s)+more, 2*cap(s))), s...)
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) != 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) != 0 && v.Nulls[i] }

// SetNull makes row i NULL. The other setters do not undo it.
func (v *Vector) SetNull(i int) {
	if len(v.Nulls) < v.Len() {
		v.Nulls = Extend(v.Nulls, v.Len())
	}
	v.Nulls[i] = true
	switch v.Type.Kind {
	case Double:
		v.Floats[i] = 0
	case Varchar, Blob, UUID, JSON, List, Map:
		v.Spans[i] = Span{}
	case Struct:
		v.own()
		for _, field := range v.Children {
			field.SetNull(i)
		}
	default:
		v.Ints[i] = 0
		if len(v.High) != 0 {
			v.High[i] = 0
		}
	}
}

// Text returns the text of row i, which the caller must not change.
func (v *Vector) Text(i int) []byte {
	span := v.Spans[i]
	return v.Data[span.Start:span.End]
}

// SetText copies text into row i.
func (v *Vector) SetText(i int, text []byte) {
	v.own()
	v.EndText(i, append(v.Data, text...))
}

// EndText makes row i the bytes that were appended to Data to give extended:
// v.EndText(i, strconv.AppendInt(v.Data, n, 10)). Data must not be borrowed.
func (v *Vector) EndText(i int, extended []byte) {
	if uint64(len(extended)) > math.MaxUint32 {
		panic(ErrTooMuchText)
	}
	v.Spans[i] = Span{uint32(len(v.Data)), uint32(len(extended))}
	v.Data = extended
}

// Borrow makes the spans refer to data, which v will not change, until the next Reset.
func (v *Vector) Borrow(data []byte) {
	if !v.borrowed {
		v.spare, v.borrowed = v.Data, true
	}
	v.Data = data
}

func (v *Vector) own() {
	if v.borrowed {
		v.copyBorrowed()
	}
}

func (v *Vector) copyBorrowed() {
	v.Data, v.spare, v.borrowed = append(v.spare[:0], v.Data...), nil, false
	if v.Type.Kind.IsNested() {
		v.copyChildren()
	}
}

// IsWide reports whether High is in use.
func (v *Vector) IsWide() bool { return len(v.High) != 0 }

// Decimal returns the digits of row i of a DECIMAL or BIGINT.
func (v *Vector) Decimal(i int) decimal.Int {
	if len(v.High) == 0 {
		return decimal.From(v.Ints[i])
	}
	return decimal.Int{Lo: uint64(v.Ints[i]), Hi: v.High[i]}
}

// SetDecimal sets the digits of row i of a DECIMAL. Once it has made v wide,
// writing to Ints alone no longer sets a row.
func (v *Vector) SetDecimal(i int, x decimal.Int) {
	small, fits := x.Small()
	v.Ints[i] = small
	if !fits {
		v.widen()
	}
	if len(v.High) != 0 {
		v.High[i] = x.Hi
	}
}

// widen gives High a word for every row that lacks one.
func (v *Vector) widen() {
	if len(v.High) == len(v.Ints) {
		return
	}
	missing := v.Ints[len(v.High):]
	v.High = slices.Grow(v.High, len(missing))
	for _, x := range missing {
		v.High = append(v.High, x>>63)
	}
}

// Interval returns row i of an INTERVAL.
func (v *Vector) Interval(i int) calendar.Interval {
	return calendar.Interval{Months: int32(v.High[i] >> 32), Days: int32(v.High[i]), Micros: v.Ints[i]}
}

// SetInterval sets row i of an INTERVAL.
func (v *Vector) SetInterval(i int, x calendar.Interval) {
	v.Ints[i], v.High[i] = x.Micros, int64(x.Months)<<32|int64(uint32(x.Days))
}

// Set copies row j of source, which has the same type, into row i, NULL or not.
func (v *Vector) Set(i int, source *Vector, j int) {
	if source.IsNull(j) {
		v.SetNull(i)
		return
	}
	if len(v.Nulls) != 0 {
		v.Nulls[i] = false
	}
	switch v.Type.Kind {
	case Double:
		v.Floats[i] = source.Floats[j]
	case Varchar, Blob, UUID, JSON:
		v.SetText(i, source.Text(j))
	case List, Map, Struct:
		v.setNested(i, source, j)
	case Decimal, Interval:
		v.SetDecimal(i, source.Decimal(j))
	default:
		v.Ints[i] = source.Ints[j]
	}
}

// Bit returns a BOOLEAN as Ints holds it. It compiles without a branch.
func Bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
