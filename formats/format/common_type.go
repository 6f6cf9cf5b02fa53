package format

import (
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// NestedType reverses Type.Fields.
func NestedType(kind vector.Kind, fields []vector.Column) vector.Type {
	switch kind {
	case vector.List:
		return vector.ListType(fields[0].Type)
	case vector.Map:
		entry := fields[0].Type.Fields()
		return vector.MapType(entry[0].Type, entry[1].Type)
	}
	return vector.StructType(fields...)
}

// CommonType returns the narrowest type for the values of two files. The fields of structs are matched by name.
func CommonType(a, b vector.Type) vector.Type {
	either := func(kind vector.Kind) bool { return a.Kind == kind || b.Kind == kind }
	switch {
	case a == b || b.Kind == vector.Null:
		return a
	case a.Kind == vector.Null:
		return b
	case a.Kind == b.Kind && a.Kind.IsNested():
		return NestedType(a.Kind, commonFields(a.Fields(), b.Fields()))
	case a.Kind.IsNested() || b.Kind.IsNested() || either(vector.JSON):
		return vector.JSONType()
	case a.Kind.IsNumber() && b.Kind.IsNumber() && either(vector.Double):
		return vector.Double.Type()
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		return vector.DecimalType(int(max(a.Scale, b.Scale)))
	case a.Kind.HasDate() && b.Kind.HasDate():
		// Nanoseconds span few years, so beside microseconds they are tried only when a value needs them.
		nanos := !either(vector.Timestamp) && !either(vector.TimestampTZ)
		return vector.TimestampKind(a.Kind.IsInstant() || b.Kind.IsInstant(), nanos).Type()
	case either(vector.Blob) && either(vector.Varchar):
		return vector.Blob.Type()
	}
	return vector.Varchar.Type()
}

func commonFields(a, b []vector.Column) []vector.Column {
	var set ColumnSet
	name := func(c vector.Column) string { return c.Name }
	set.Match(lists.Map(a, name))
	for i, field := range set.Match(lists.Map(b, name)).All() {
		if i == len(a) {
			a = append(a, b[field])
		} else {
			a[i].Type = CommonType(a[i].Type, b[field].Type)
		}
	}
	return a
}

// Widen copies row i to a vector of a wider type, and reports whether that holds it exactly.
func Widen(dst, source *vector.Vector, i int) (exact bool) {
	switch scale := int(source.Type.Scale); dst.Type.Kind {
	case vector.Timestamp, vector.TimestampTZ, vector.TimestampNS, vector.TimestampTZNS:
		dst.Ints[i], exact = dst.Type.Kind.FromMicros(source.Ints[i]*calendar.Day, 0)
		return exact
	case vector.Double:
		const exactDigits = 15
		x := source.Decimal(i)
		if dst.Floats[i] = x.Float(scale); x.Fits(exactDigits) {
			return true
		}
		var text [32]byte
		back, backScale, ok := decimal.Parse(decimal.AppendFloat(text[:0], dst.Floats[i]))
		return ok && decimal.CompareScaled(x, scale, back, backScale) == 0
	default:
		x, fits := source.Decimal(i).Shift(int(dst.Type.Scale) - scale)
		dst.SetDecimal(i, x)
		return fits
	}
}

// ToInstants reads the values of a vector of instants as what a zone's clocks show. One that leaves the type's range becomes NULL.
func ToInstants(v *vector.Vector, zone calendar.Zone) {
	for i, local := range v.Ints {
		if v.IsNull(i) {
			continue
		}
		micros, nanos := v.Type.Kind.Micros(local)
		instant, fits := v.Type.Kind.FromMicros(zone.Instant(micros), nanos)
		if v.Ints[i] = instant; !fits {
			v.SetNull(i)
		}
	}
}
