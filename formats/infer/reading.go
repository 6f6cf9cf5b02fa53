package infer

import (
	"bytes"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// Reading is one way to turn a column's cells into values.
type Reading struct {
	Type     vector.Type
	Declared bool // the user gave the type, so codes are numbers and extra digits are rounded

	Rules         *Rules
	Seen          traitSet // a cell that shows more may call for another reading
	NumberStyle   *decimal.Style
	Currency      rune
	Orders        calendar.Order // of day and month; with both, only dates that read the same are taken
	QuotedMarkers bool           // "NA" is NULL, as every cell is quoted
	BareMarkers   bool           // NA is NULL among text, as every value is quoted
	OpenScale     bool
	Unsettled     bool // no value is taken
}

// mayBeDoubles reports whether the column's numbers have a fraction, and are all as a program prints a DOUBLE without an exponent.
func (r *Reading) mayBeDoubles() bool {
	return (r.Type.Kind == vector.Decimal || r.Type.Kind == vector.Double) && !r.Declared && !r.Seen.has(isFloat) && !r.Seen.has(isFromDecimal)
}

// FitsOrigin reports whether a number leaves the type of a column that may be doubles as it is.
// Such a column is DOUBLE if a number has all the digits of one, unless that would change another.
func FitsOrigin(text []byte, kind vector.Kind) bool {
	_, origin, _ := decimal.ParsePlainFloat(text)
	if kind == vector.Double {
		return origin != decimal.FromDecimal || bytes.ContainsAny(text, "eEnN") // an exponent or a name makes any column DOUBLE
	}
	return origin != decimal.FromDouble
}

// Advice names the option that may make a refused cell readable.
func (r *Reading) Advice() string {
	if r.Type.Kind.HasDate() {
		return formatAdvice(r.Type.Kind)
	}
	return strayAdvice
}

// Convert makes dst the values of some cells. For VARCHAR, dst must be the
// cells' own vector. Each cell that does not fit is passed to refuse, which
// says whether to go on.
func (r *Reading) Convert(dst *vector.Vector, t *Texts, refuse func(row int) (goOn bool)) {
	t.setNulls(r.Rules.Nulls, r.Type.Kind != vector.Varchar)
	if r.Type.Kind == vector.Varchar {
		r.setTextNulls(t)
		return
	}
	dst.Reset(r.Type, len(t.Spans))
	for _, row := range r.convertPlain(dst, t) {
		i := int(row)
		switch text := t.Text(i); {
		case t.IsNull(i), r.isNull(text, t.isQuoted(i)):
			dst.SetNull(i)
		case !r.convert(dst, i, text, t):
			if dst.SetNull(i); !refuse(i) {
				return
			}
		}
	}
}

// setTextNulls makes NULL of the markers that are no text: \N, and others where the table shows it.
func (r *Reading) setTextNulls(t *Texts) {
	words := r.Rules.WritesNull && !r.Declared
	if !r.Rules.Delimited || !words && !r.BareMarkers && !simd.HasLength(t.Spans, 2) {
		return
	}
	for i, span := range t.Spans {
		if size := span.End - span.Start; size != 2 && !words && !r.BareMarkers {
			continue
		}
		if text := t.Text(i); (string(text) == `\N` || words && string(text) == "NULL" || r.BareMarkers && spellsNull(text)) && !t.isQuoted(i) {
			t.SetNull(i)
		}
	}
}

func (r *Reading) isNull(text []byte, quoted bool) bool {
	return r.Type.Kind != vector.Null && r.Type.Kind != vector.Blob && (len(text) == 0 || spellsNull(text) && (!quoted || r.QuotedMarkers))
}

// convertPlain converts the cells that have the plainest spelling of the type, and returns the others.
func (r *Reading) convertPlain(dst *vector.Vector, t *Texts) []int32 {
	kind, scale, data := r.Type.Kind, int(r.Type.Scale), t.Data[:cap(t.Data)]
	if !r.Unsettled && (kind == vector.BigInt || kind == vector.Decimal) {
		if scale > decimal.AmountScale && r.mayBeDoubles() && t.hasDouble() {
			return vector.Sequence(t.rows, 0, len(t.Spans))
		}
		t.rows = simd.Decimals(dst.Ints, t.rows, data, t.Spans, scale, r.NumberStyle.Point)
		missed := t.rows
		if scale == 0 {
			missed = longIntegers(dst.Ints, data, t.Spans, missed)
		}
		if scale <= mostlySmallScale {
			missed = decimals(dst.Ints, data, t.Spans, missed, uint32(scale), r.NumberStyle.Point)
		}
		if kind == vector.Decimal {
			missed = longDecimals(dst, data, t.Spans, missed, r.NumberStyle.Point)
		}
		return missed
	}
	if !r.Unsettled && kind == vector.Double && r.NumberStyle.Point == '.' {
		t.rows = simd.Doubles(dst.Floats, t.rows, data, t.Spans, r.mayBeDoubles())
		return doubles(dst.Floats, data, t.Spans, t.rows, r.mayBeDoubles())
	}
	t.rows = vector.Sequence(t.rows, 0, len(t.Spans))
	switch {
	case r.Unsettled:
	case kind == vector.Boolean:
		return booleans(dst.Ints, data, t.Spans, t.rows)
	case kind == vector.Time:
		return times(dst.Ints, data, t.Spans, t.rows)
	case r.Rules.formatted():
	case kind == vector.Date:
		return PlainDates(dst, data, t.Spans, t.rows, r.Declared)
	case kind == vector.TimestampTZ:
		return logTimes(dst.Ints, data, t.Spans, timestamps(dst.Ints, data, t.Spans, t.rows, r.Type, r.Declared))
	case kind.IsTimestamp():
		return timestamps(dst.Ints, data, t.Spans, t.rows, r.Type, r.Declared)
	}
	return t.rows
}

func (r *Reading) convert(dst *vector.Vector, i int, text []byte, t *Texts) bool {
	switch kind, n := r.Type.Kind, &t.number; {
	case r.Unsettled || kind == vector.Null:
		return false
	case kind.IsNumber():
		return (r.Declared || !r.isCodeInAnyStyle(text, n)) && (!r.mayBeDoubles() || FitsOrigin(text, kind)) && n.Scan(text, *r.NumberStyle) && r.setNumber(dst, i, n)
	case kind == vector.Blob || kind == vector.UUID:
		return dst.ParseBinary(i, text)
	case kind == vector.Boolean:
		value, ok := parseBool(text)
		if !ok && r.Declared {
			value = isWord(text, "t") || isWord(text, "yes") || isWord(text, "y") || isWord(text, "1")
			ok = value || isWord(text, "f") || isWord(text, "no") || isWord(text, "n") || isWord(text, "0")
		}
		dst.Ints[i] = vector.Bit(value)
		return ok
	}
	return r.setDateTime(dst, i, text, t.dates.scan(text, r.Rules).DateTime)
}

// isCodeInAnyStyle reports whether Observe would take a cell for a code, as it does +1.000 where that may be a thousand.
func (r *Reading) isCodeInAnyStyle(text []byte, n *decimal.Number) bool {
	return bytes.IndexByte(text, '+') >= 0 &&
		slices.ContainsFunc(r.Rules.styles(), func(s *decimal.Style) bool { return n.Scan(text, *s) && (n.Code || n.Plus && !r.Seen.has(hasPlus)) })
}

func (r *Reading) setNumber(dst *vector.Vector, i int, n *decimal.Number) (ok bool) {
	if !r.Declared && (n.Code || n.Currency != 0 && n.Currency != r.Currency) {
		return false
	}
	if plain := !r.Seen.has(isFormatted) && !r.Seen.has(isMarked); plain && !r.Declared && r.Type.Kind == vector.BigInt && (n.Formatted || n.Marked) {
		return false
	}
	if r.Type.Kind == vector.Double {
		if r.Declared {
			dst.Floats[i], ok = decimal.ParseFloat(n.Plain)
			return ok
		}
		dst.Floats[i], ok = n.Double()
		return ok && !n.IsLongInteger() && (r.Seen.has(isNaN) || !math.IsNaN(dst.Floats[i]))
	}
	scale := int(r.Type.Scale)
	if !r.Declared && (n.Float || n.Scale > scale) {
		return false
	}
	x, ok := decimal.ParseRounded(n.Plain, scale)
	if r.Declared && (r.OpenScale || r.Type.Kind == vector.BigInt) {
		// Only a scale that the user chose may round: 12.0 is a BIGINT, and 12.5 is not.
		exact, written, parsed := decimal.Parse(n.Plain)
		padded, _ := x.Shift(max(written-scale, 0))
		ok = ok && parsed && (written <= scale || padded == exact)
	}
	if r.Type.Kind == vector.BigInt {
		var fits bool
		dst.Ints[i], fits = x.Small()
		return ok && fits
	}
	dst.SetDecimal(i, x)
	return ok
}

func (r *Reading) setDateTime(dst *vector.Vector, i int, text []byte, d calendar.DateTime) (ok bool) {
	dst.Ints[i], ok = DateTimeValue(&d, r.Orders, r.Type, r.Declared)
	// Either may come later than the sample, so neither is taken unless it was seen.
	const telling = 1<<mayBeMinutes | 1<<mayBeHours
	return ok && (r.Type.Kind != vector.Time || r.Declared || clockTraits(text)&telling&^r.Seen == 0)
}

// DateTimeValue returns a cell as a value of a type. Only a type that was declared may drop its time, offset or last digits.
func DateTimeValue(d *calendar.DateTime, order calendar.Order, t vector.Type, declared bool) (int64, bool) {
	micros, ok := d.In(order)
	drops := d.Inexact || d.Nanos != 0 && !t.Kind.HasNanos() || d.IsInstant && !t.Kind.IsInstant() || d.HasClock && t.Kind == vector.Date
	if !ok || drops && !declared || d.HasDate == (t.Kind == vector.Time) {
		return 0, false
	}
	return t.FromDateTime(d, micros)
}
