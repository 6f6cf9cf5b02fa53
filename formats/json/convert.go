package json

import (
	"bytes"
	"math"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// converter gives JSON values an SQL type.
type converter struct {
	Type vector.Type
	// Inferred also refuses values that the type could hold, if inference from all rows would pick another for them.
	Inferred bool
	// MayBeDoubles is that of an inferred column's profile.
	MayBeDoubles bool

	rows    []int32
	inner   []vector.Span
	scratch []byte
	number  decimal.Number
}

// convert makes dst the values at some spans of data, which it may borrow. It
// returns the first row that does not fit, or -1. An empty span is NULL.
func (c *converter) convert(dst *vector.Vector, data []byte, spans []vector.Span) (conflict int) {
	dst.Reset(c.Type, len(spans))
	switch kind, scale := c.Type.Kind, int(c.Type.Scale); {
	case kind == vector.Varchar && borrowTexts(dst, data, spans):
		return -1
	case (kind == vector.BigInt || kind == vector.Decimal) && scale <= decimal.MaxSmallPower && (scale <= decimal.AmountScale || !c.MayBeDoubles):
		c.rows = simd.Decimals(dst.Ints, c.rows, data, spans, scale, '.')
	case kind == vector.Double:
		c.rows = simd.Doubles(dst.Floats, c.rows, data, spans, c.MayBeDoubles)
	case kind.HasDate() && cap(data)-len(data) >= infer.Spare:
		c.rows = infer.PlainDates(dst, data[:cap(data)], c.withinQuotes(spans), c.rows, !c.Inferred)
	default:
		dst.Reset(c.Type, len(spans))
		c.rows = vector.Sequence(c.rows, 0, len(spans))
	}
	for _, row := range c.rows {
		if value := spans[row]; jsontext.IsNull(data[value.Start:value.End]) {
			dst.SetNull(int(row))
		} else if !c.set(dst, int(row), data[value.Start:value.End]) {
			return int(row)
		}
	}
	return -1
}

// withinQuotes returns values without their first and last bytes. Only of a string can that leave a date.
func (c *converter) withinQuotes(spans []vector.Span) []vector.Span {
	c.inner = vector.Resize(c.inner, len(spans))
	for i, value := range spans {
		c.inner[i] = vector.Span{Start: value.Start + 1, End: max(value.End, value.Start+2) - 1}
	}
	return c.inner
}

// borrowTexts points dst at the texts of scalars, and reports whether they all stand in data as they are.
func borrowTexts(dst *vector.Vector, data []byte, spans []vector.Span) bool {
	for i, value := range spans {
		switch {
		case jsontext.IsNull(data[value.Start:value.End]):
			dst.SetNull(i)
		case data[value.Start] == '"':
			if dst.Spans[i] = (vector.Span{Start: value.Start + 1, End: value.End - 1}); bytes.IndexByte(data[value.Start:value.End], '\\') >= 0 {
				return false
			}
		case jsontext.IsContainer(data[value.Start]):
			return false
		default:
			dst.Spans[i] = value
		}
	}
	dst.Borrow(data)
	return true
}

func (c *converter) set(dst *vector.Vector, row int, value []byte) bool {
	quoted := value[0] == '"'
	switch c.Type.Kind {
	case vector.Varchar, vector.JSON:
		switch {
		case c.Type.Kind == vector.JSON || jsontext.IsContainer(value[0]):
			dst.EndText(row, jsontext.AppendCompact(dst.Data, value))
			return c.Type.Kind == vector.JSON || !c.Inferred
		case quoted:
			dst.EndText(row, jsontext.AppendText(dst.Data, value[1:len(value)-1]))
		default:
			dst.SetText(row, value)
		}
		return true
	case vector.Boolean:
		dst.Ints[row] = vector.Bit(value[0] == 't')
		return value[0] == 't' || value[0] == 'f'
	case vector.BigInt, vector.Decimal:
		return c.setExact(dst, row, value) && (!c.MayBeDoubles || len(value) <= decimal.ExactDigits || infer.FitsOrigin(value, vector.Decimal))
	case vector.Double:
		return c.setDouble(dst, row, value)
	case vector.Date, vector.Time, vector.Timestamp, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS:
		return quoted && c.setDateTime(dst, row, jsontext.TextOf(value, &c.scratch))
	}
	return false
}

func (c *converter) setExact(dst *vector.Vector, row int, value []byte) bool {
	if value[0] != '-' && !jsontext.IsDigit(value[0]) {
		return false
	}
	x, ok := decimal.ParsePlain(value, '.', int(c.Type.Scale))
	if !ok {
		if n := &c.number; !n.Scan(value, decimal.PointStyle) || n.Float || n.Scale > int(c.Type.Scale) {
			return false
		}
		x, ok = decimal.ParseRounded(value, int(c.Type.Scale))
	}
	if c.Type.Kind == vector.Decimal {
		dst.SetDecimal(row, x)
		return ok
	}
	small, fits := x.Small()
	dst.Ints[row] = small
	return ok && fits
}

func (c *converter) setDouble(dst *vector.Vector, row int, value []byte) (ok bool) {
	if f, origin, plain := decimal.ParsePlainFloat(value); plain && origin != decimal.FromDecimal {
		dst.Floats[row] = f
		return true
	}
	if c.MayBeDoubles && !infer.FitsOrigin(value, vector.Double) {
		return false
	}
	if value[0] == '"' {
		if value = jsontext.TextOf(value, &c.scratch); !infer.IsNamedNumber(value) {
			return false
		}
	}
	f, ok := decimal.ParseFloat(value)
	if dst.Floats[row] = f; !c.Inferred {
		return ok
	}
	long := len(value) > decimal.ExactDigits && !bytes.ContainsAny(value, ".eE") && c.number.Scan(value, decimal.PointStyle) && c.number.IsLongInteger()
	return ok && !long && !math.IsNaN(f) && (f != 0 || !decimal.Underflows(value))
}

func (c *converter) setDateTime(dst *vector.Vector, row int, text []byte) (ok bool) {
	d := calendar.Scan(text)
	dst.Ints[row], ok = infer.DateTimeValue(&d, calendar.BothOrders, c.Type, !c.Inferred)
	return ok && (c.Type.Kind == vector.Time || infer.IsISO(text)) && (c.Type.Kind != vector.Date || !d.HasClock)
}
