package aggregate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// doubleKey returns an integer that sorts as x does, with NaN last and -0 before 0.
func doubleKey(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(x))
	return bits ^ bits>>63&math.MaxInt64
}

// keyToDouble undoes doubleKey.
func keyToDouble(key int64) float64 {
	return math.Float64frombits(uint64(key ^ key>>63&math.MaxInt64))
}

func doubleKeys(dst []int64, values []float64) []int64 {
	dst = vector.Resize(dst, len(values))
	for i, x := range values {
		dst[i] = doubleKey(x)
	}
	return dst
}

// compareFully is Vector.Compare, but puts NULL last and also orders equal
// values that print differently, so that no choice falls to the order of rows.
func compareFully(a *vector.Vector, i int, b *vector.Vector, j int) int {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return int(vector.Bit(a.IsNull(i)) - vector.Bit(b.IsNull(j)))
	case a.Type.Kind == vector.Double:
		return cmp.Compare(doubleKey(a.Floats[i]), doubleKey(b.Floats[j]))
	case a.Type.Kind == vector.Interval:
		return cmp.Or(a.Compare(i, b, j), cmp.Compare(a.High[i], b.High[j]))
	}
	order := a.Compare(i, b, j)
	if order == 0 && a.Type.Kind.NeedsSortKeys() && PrintsSeveralWays(a.Type) {
		var x, y [128]byte
		return bytes.Compare(a.AppendText(x[:0], i), b.AppendText(y[:0], j))
	}
	return order
}

// PrintsSeveralWays reports whether equal values of a type may print differently, as 0 and -0, or 1 month and 30 days, do.
func PrintsSeveralWays(t vector.Type) bool {
	for _, child := range t.All() {
		if PrintsSeveralWays(child.Type) {
			return true
		}
	}
	return t.Kind == vector.Double || t.Kind == vector.Interval || t.Kind == vector.JSON
}

// FullOrder returns some values, and any further column that a sort needs to order them as compareFully does.
func FullOrder(values *vector.Vector) []*vector.Vector {
	switch {
	case !PrintsSeveralWays(values.Type):
		return []*vector.Vector{values}
	case values.Type.Kind == vector.Double:
		return []*vector.Vector{values, IntegerColumn(doubleKeys(nil, values.Floats))}
	case values.Type.Kind == vector.Interval:
		return []*vector.Vector{values, IntegerColumn(values.High)}
	}
	texts := *values.Printed()
	texts.Type = vector.Varchar.Type()
	return []*vector.Vector{values, &texts}
}

// FullOrderKeys returns the keys that sort by the columns of FullOrder, the first of which has the given number.
func FullOrderKeys(t vector.Type, first int) []rowsort.Key {
	return []rowsort.Key{{Column: first}, {Column: first + 1}}[:1+vector.Bit(PrintsSeveralWays(t))]
}

// orderAsText returns an Ordered aggregate's last argument as a VARCHAR that
// sorts the same way, so that state has one type whichever it is given. The
// result may live in scratch.
func orderAsText(order, scratch *vector.Vector) *vector.Vector {
	if order.Type.Kind == vector.Varchar {
		return order
	}
	const size = 8
	scratch.Reset(vector.Varchar.Type(), len(order.Ints))
	scratch.Data = vector.Resize(scratch.Data, size*len(order.Ints))
	for i, position := range order.Ints {
		binary.BigEndian.PutUint64(scratch.Data[size*i:], uint64(position)^1<<63)
		scratch.Spans[i] = vector.Span{Start: uint32(size * i), End: uint32(size * (i + 1))}
	}
	return scratch
}

// OrderedByLast returns an Ordered aggregate with one more parameter: a text that orders
// the rows before their own order does. It is how a window passes on an aggregate's ORDER BY.
func OrderedByLast(a functions.BoundAggregate) functions.BoundAggregate {
	create := a.New
	a.Params = append(slices.Clip(a.Params), vector.Varchar.Type())
	a.New = func() functions.Accumulator {
		keyed := &keyedOrder{Accumulator: create()}
		if combinable, ok := keyed.Accumulator.(functions.Combinable); ok {
			return combinableKeyedOrder{combinable, keyed}
		}
		return keyed
	}
	return a
}

// keyedOrder joins the last two arguments into one order.
type keyedOrder struct {
	functions.Accumulator
	positions, order vector.Vector
	args             []*vector.Vector
}

func (k *keyedOrder) unwrap() functions.Accumulator { return k.Accumulator }

func (k *keyedOrder) Update(groups []uint32, args []*vector.Vector) error {
	return k.Accumulator.Update(groups, k.joined(args))
}

func (k *keyedOrder) joined(args []*vector.Vector) []*vector.Vector {
	last := len(args) - 2
	positions := orderAsText(args[last+1], &k.positions)
	k.order.Reset(vector.Varchar.Type(), positions.Len())
	for i := range k.order.Spans {
		k.order.EndText(i, append(append(k.order.Data, args[last].Text(i)...), positions.Text(i)...))
	}
	k.args = append(append(k.args[:0], args[:last]...), &k.order)
	return k.args
}

type combinableKeyedOrder struct {
	functions.Combinable
	keyed *keyedOrder
}

func (k combinableKeyedOrder) unwrap() functions.Accumulator { return k.Combinable }

func (k combinableKeyedOrder) Update(groups []uint32, args []*vector.Vector) error {
	return k.keyed.Update(groups, args)
}
