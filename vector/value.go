package vector

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// Value is one value as plain data, for constants in a plan. Its fields mean
// what a Vector's do, except that Text also holds the children of a nested value.
type Value struct {
	Type  Type
	Null  bool
	Int   int64
	High  int64
	Float float64
	Text  string
}

// NullValue returns the NULL of a type.
func NullValue(t Type) Value { return Value{Type: t, Null: true} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value { return Value{Type: Boolean.Type(), Int: Bit(b)} }

// IntValue returns a BIGINT.
func IntValue(n int64) Value { return Value{Type: BigInt.Type(), Int: n} }

// TextValue returns a VARCHAR.
func TextValue(text string) Value { return Value{Type: Varchar.Type(), Text: text} }

// NestedValue returns the LIST or MAP of some elements, or the STRUCT of some fields.
func NestedValue(t Type, children ...Value) Value {
	var packed []byte
	for _, c := range children {
		packed = appendPacked(packed, c)
	}
	return Value{Type: t, Text: string(packed)}
}

func appendPacked(packed []byte, c Value) []byte {
	for _, word := range [...]int64{Bit(c.Null), c.Int, c.High, int64(math.Float64bits(c.Float)), int64(len(c.Text))} {
		packed = binary.AppendVarint(packed, word)
	}
	return append(packed, c.Text...)
}

// Children returns what NestedValue was given. A NULL has none.
func (value Value) Children() []Value { return slices.Collect(value.eachChild) }

func (value Value) eachChild(yield func(Value) bool) {
	packed, types := value.Text, value.Type.Fields()
	next := func() int64 {
		if packed[0] == 0 { // as most words are
			packed = packed[1:]
			return 0
		}
		word, size := binary.Varint([]byte(packed[:min(len(packed), binary.MaxVarintLen64)]))
		packed = packed[size:]
		return word
	}
	for n := 0; len(packed) > 0; n++ {
		c := Value{Type: types[min(n, len(types)-1)].Type, Null: next() != 0, Int: next(), High: next()}
		c.Float = math.Float64frombits(uint64(next()))
		length := next()
		if c.Text, packed = packed[:length], packed[length:]; !yield(c) {
			return
		}
	}
}

// Value returns row i.
func (v *Vector) Value(i int) Value { return v.MeteredValue(i, nil) }

// MeteredValue is Value for a row that may have very many elements.
func (v *Vector) MeteredValue(i int, meter *interrupt.Meter) Value {
	if v.IsNull(i) {
		return NullValue(v.Type)
	}
	value := Value{Type: v.Type}
	switch v.Type.Kind {
	case Double:
		value.Float = v.Floats[i]
	case Varchar, Blob, UUID, JSON:
		value.Text = string(v.Text(i))
	case List, Map:
		var packed strings.Builder
		var one [64]byte
		packed.Grow(8 * v.Spans[i].Len())
		for at := v.Spans[i].Start; at < v.Spans[i].End; at++ {
			meter.Spend(1)
			packed.Write(appendPacked(one[:0], v.Elements().MeteredValue(int(at), meter)))
		}
		value.Text = packed.String()
	case Struct:
		var fields []Value
		for _, field := range v.Children {
			fields = append(fields, field.MeteredValue(i, meter))
		}
		return NestedValue(v.Type, fields...)
	case Decimal, Interval:
		value.Int, value.High = v.Ints[i], v.Decimal(i).Hi
	default:
		value.Int = v.Ints[i]
	}
	return value
}

// Repeat returns a vector of n rows, each this value.
func (value Value) Repeat(n int) *Vector {
	v := new(Vector)
	v.Fill(value, n)
	return v
}

// Fill makes v hold n rows, each the given value.
func (v *Vector) Fill(value Value, n int) { v.MeteredFill(value, n, nil) }

// MeteredFill is Fill for a value that may have very many elements.
func (v *Vector) MeteredFill(value Value, n int, meter *interrupt.Meter) {
	v.Reset(value.Type, n)
	if value.Null {
		v.Nulls = Resize(v.Nulls, n)
		fill(v.Nulls, true)
	}
	if value.Type.Kind.IsNested() {
		v.fillNested(value, n, meter)
		return
	}
	v.Data = append(Reserve(v.Data, len(value.Text)+shortText), value.Text...)
	if value.Type.Kind == Decimal && value.High != value.Int>>63 {
		v.High = Resize(v.High, n)
	}
	fill(v.Ints, value.Int)
	fill(v.High, value.High)
	fill(v.Floats, value.Float)
	fill(v.Spans, Span{End: uint32(len(value.Text))})
}

func (v *Vector) fillNested(value Value, n int, meter *interrupt.Meter) {
	if v.Type.Kind.HasElements() {
		var element Vector
		v.Elements().Grow(len(value.Text)/8, 0)
		for child := range value.eachChild {
			meter.Spend(1)
			if elements := v.Elements(); child.Type.Kind == BigInt && !child.Null && !elements.HasNulls() { // as most long lists are
				elements.Ints = append(Reserve(elements.Ints, 1), child.Int)
				continue
			}
			element.MeteredFill(child, 1, meter)
			v.Elements().Append(&element, nil)
		}
		fill(v.Spans, Span{End: uint32(v.Elements().Len())})
		return
	}
	children := value.Children()
	for i, field := range v.Children {
		if value.Null {
			children = append(children, NullValue(field.Type))
		}
		field.MeteredFill(children[i], n, meter)
	}
}

func fill[T any](s []T, x T) {
	for i := range s {
		s[i] = x
	}
}
