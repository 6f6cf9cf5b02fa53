package container

import (
	"bytes"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// Reading is how the values of a column become SQL's.
type Reading format.Reading

// Of returns the reading of a part of the column.
func (r Reading) Of(t vector.Type) Reading { return Reading(format.Reading(r).Of(t)) }

// Misfit is the text of a value that its column's type cannot hold exactly.
type Misfit string

func (m Misfit) Error() string { return format.Quote(string(m)) + " does not fit its column's type" }

// Convert makes dst a copy of some scalars in the reading's type, which is text or what format.CommonType made of theirs.
func (r Reading) Convert(dst, own *vector.Vector) error {
	dst.Reset(r.Type, own.Len())
	for i := range own.Len() {
		if own.IsNull(i) {
			dst.SetNull(i)
		} else if !r.convert(dst, own, i) {
			return Misfit(own.AppendText(nil, i))
		}
	}
	return nil
}

func (r Reading) convert(dst, own *vector.Vector, i int) (exact bool) {
	switch from, to := own.Type.Kind, r.Type.Kind; {
	case to == vector.JSON:
		dst.EndText(i, own.AppendJSON(dst.Data, i))
	// Bytes that are text stay as they are, unless they look like the escapes of others.
	case to == vector.Blob, from == vector.Blob && utf8.Valid(own.Text(i)) && !bytes.Contains(own.Text(i), []byte(`\x`)):
		dst.SetText(i, own.Text(i))
	case to == vector.Varchar:
		dst.EndText(i, own.AppendText(dst.Data, i))
	case to.IsTimestamp():
		micros, nanos := from.Micros(own.Ints[i])
		if to.IsInstant() && !from.IsInstant() {
			micros = r.Zone.Instant(micros)
		}
		dst.Ints[i], exact = to.FromMicros(micros, nanos)
		return exact && (nanos == 0 || to.HasNanos() || r.Declared)
	default:
		return format.Widen(dst, own, i)
	}
	return true
}
