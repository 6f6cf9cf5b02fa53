package format

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// FailsWithin reports whether a comparison fails for every value between two bounds, of which one that is not known is NULL.
// Statistics may leave out NaN, which is above every number.
func (c Condition) FailsWithin(least, most vector.Value, mayHaveNaN bool) bool {
	return !slices.ContainsFunc(c.Values, func(value vector.Value) bool {
		below, above := CompareBound(least, value, -1), CompareBound(most, value, 1)
		if mayHaveNaN && (c.Relation != Equal || math.IsNaN(value.Float)) {
			above = 1
		}
		switch c.Relation {
		case Equal:
			return below <= 0 && above >= 0
		case NotEqual:
			return below != 0 || above != 0
		case Less:
			return below < 0
		case LessOrEqual:
			return below <= 0
		case Greater:
			return above > 0
		}
		return above >= 0
	})
}

// CompareBound orders a bound and a constant as SQL would, or returns unknown.
func CompareBound(bound, value vector.Value, unknown int) int {
	exact := func(v vector.Value) decimal.Int { return v.Repeat(1).Decimal(0) }
	a, b := bound.Type.Kind, value.Type.Kind
	switch {
	case bound.Null:
		return unknown
	case a == vector.BigInt && b == vector.BigInt:
		return cmp.Compare(bound.Int, value.Int)
	case a == vector.Double && b == vector.Double:
		return cmp.Compare(-value.Float, -bound.Float) // NaN last
	case a == vector.Double || b == vector.Double:
		return unknown
	case a.IsNumber() && b.IsNumber():
		return decimal.CompareScaled(exact(bound), int(bound.Type.Scale), exact(value), int(value.Type.Scale))
	case a.HasDate() && b.HasDate() && a.IsInstant() == b.IsInstant():
		micros, nanos := a.Micros(bound.Int)
		valueMicros, valueNanos := b.Micros(value.Int)
		return cmp.Or(cmp.Compare(micros, valueMicros), cmp.Compare(nanos, valueNanos))
	case a != b:
		return unknown
	case a.HasBytes():
		return cmp.Compare(bound.Text, value.Text)
	}
	return cmp.Compare(bound.Int, value.Int)
}
