package cells

import (
	"bytes"
	"slices"

	"github.com/mrql/mrql/internal/calendar"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/internal/simd"
	"github.com/mrql/mrql/vector"
)

// Reading is one way to turn a column's cells into values. Readings can be compared with ==.
type Reading struct {
	Type     vector.Type
	Declared bool // the user gave the type, so codes are numbers and extra digits are rounded
	Dressed  bool // some cell is spelled as SQL would not, such as $1,200

	rules         *Rules
	style         *style
	currency      rune
	orders        uint8 // of day and month; with both, only dates that read the same are taken
	quotedMarkers bool  // "NA" is NULL, as every cell is quoted
	signed        bool  // +3 is a number
	openScale     bool
	unsettled     bool // no value is taken
}

// Advice names the option that may make a refused cell readable.
func (r *Reading) Advice() string {
	if r.Type.Kind == vector.Date || r.Type.Kind == vector.Timestamp {
		return formatAdvice(r.Type.Kind)
	}
	return strayAdvice
}

// Convert makes dst the values of some cells. For VARCHAR, dst must be the
// cells' own vector. Each cell that does not fit is passed to refuse, which
// says whether to go on.
func (r *Reading) Convert(dst *vector.Vector, t *Texts, refuse func(row int) (goOn bool)) {
	t.setNulls(r.rules.nulls, r.Type.Kind != vector.Varchar)
	if r.Type.Kind == vector.Varchar {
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

func (r *Reading) isNull(text []byte, quoted bool) bool {
	return r.Type.Kind != vector.Null && (len(text) == 0 || isMarker(text) && (!quoted || r.quotedMarkers))
}

// convertPlain converts the cells that have the plainest spelling of the type, and returns the others.
func (r *Reading) convertPlain(dst *vector.Vector, t *Texts) []int32 {
	kind, scale, data := r.Type.Kind, int(r.Type.Scale), t.Data[:cap(t.Data)]
	if !r.unsettled && (kind == vector.BigInt || kind == vector.Decimal) {
		t.rows = simd.Decimals(dst.Ints, t.rows, data, t.Spans, scale, r.style.point)
		missed := t.rows
		if scale <= mostlySmallScale {
			missed = decimals(dst.Ints, data, t.Spans, missed, uint32(scale), r.style.point)
		}
		if kind == vector.Decimal {
			missed = longDecimals(dst, data, t.Spans, missed, r.style.point)
		}
		return missed
	}
	t.rows = vector.Sequence(t.rows, 0, len(t.Spans))
	switch {
	case r.unsettled:
	case kind == vector.Double && r.style.point == '.':
		return doubles(dst.Floats, data, t.Spans, t.rows)
	case kind == vector.Boolean:
		return booleans(dst.Ints, data, t.Spans, t.rows)
	case r.rules.formatted():
	case kind == vector.Date:
		return dates(dst.Ints, data, t.Spans, t.rows)
	case kind == vector.Timestamp:
		return timestamps(dst.Ints, data, t.Spans, t.rows)
	}
	return t.rows
}

func (r *Reading) convert(dst *vector.Vector, i int, text []byte, t *Texts) bool {
	switch kind, n := r.Type.Kind, &t.numeral; {
	case r.unsettled || kind == vector.Null:
		return false
	case kind.IsNumber():
		return (r.Declared || !r.isCodeInAnyStyle(text, n)) && n.parse(text, *r.style) && r.setNumber(dst, i, n)
	case kind == vector.Boolean:
		value, ok := parseBool(text)
		if !ok && r.Declared {
			value = isWord(text, "t") || isWord(text, "yes") || isWord(text, "y") || isWord(text, "1")
			ok = value || isWord(text, "f") || isWord(text, "no") || isWord(text, "n") || isWord(text, "0")
		}
		dst.Ints[i] = vector.Bit(value)
		return ok
	}
	return r.setMoment(dst, i, t.moments.of(text, r.rules))
}

// isCodeInAnyStyle reports whether Observe would take a cell for a code, as it does +1.000 where that may be a thousand.
func (r *Reading) isCodeInAnyStyle(text []byte, n *numeral) bool {
	return bytes.IndexByte(text, '+') >= 0 &&
		slices.ContainsFunc(r.rules.styles(), func(s *style) bool { return n.parse(text, *s) && (n.code || n.plus && !r.signed) })
}

func (r *Reading) setNumber(dst *vector.Vector, i int, n *numeral) (ok bool) {
	if !r.Declared && (n.code || n.currency != 0 && n.currency != r.currency) {
		return false
	}
	if r.Type.Kind == vector.Double {
		dst.Floats[i], ok = decimal.ParseFloat(n.plain)
		return ok && (r.Declared || !n.isLongInteger())
	}
	scale := int(r.Type.Scale)
	if !r.Declared && (n.float || n.scale > scale) {
		return false
	}
	x, ok := decimal.ParseRounded(n.plain, scale)
	if r.Declared && (r.openScale || r.Type.Kind == vector.BigInt) {
		// Only a scale that the user chose may round: 12.0 is a BIGINT, and 12.5 is not.
		exact, written, parsed := decimal.Parse(n.plain)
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

func (r *Reading) setMoment(dst *vector.Vector, i int, m moment) bool {
	if m.fits&r.orders != r.orders || m.vague || m.inexact && !r.Declared ||
		r.orders == bothOrders && m.micros[dayFirst] != m.micros[monthFirst] {
		return false
	}
	dst.Ints[i] = m.micros[dayFirst]
	if r.orders == 1<<monthFirst {
		dst.Ints[i] = m.micros[monthFirst]
	}
	if r.Type.Kind == vector.Date {
		dst.Ints[i], _ = calendar.Split(dst.Ints[i])
		return r.Declared || !m.clock
	}
	return true
}
