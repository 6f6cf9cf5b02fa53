package format

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// Reading is how the values of a column become SQL's.
type Reading struct {
	Type vector.Type
	// Declared says that the user asked for the type: a time drops its nanoseconds, and text spells any value.
	Declared bool
	Zone     calendar.Zone // the session's, in which a date or a timestamp without a zone becomes an instant
}

// Of returns the reading of a part of the column.
func (r Reading) Of(t vector.Type) Reading {
	r.Type = t
	return r
}

// TypedColumns is the columns of a dataset whose files state their types. A type may be widened while scans run.
type TypedColumns struct {
	mu       sync.Mutex `codec:"-"`
	Schema   []Column
	Readings []Reading // replaced, and never changed, since scans share them
}

// AddType gives a column the narrowest type that also holds what one more file has. mayMisfit says that even its own may not.
func (c *Column) AddType(t vector.Type, mayMisfit bool) error {
	// A wider type may lack the range or the digits for some value.
	c.Inferred = c.Inferred || mayMisfit || t != c.Type && t.Kind != vector.Null && c.Type.Kind != vector.Null
	if c.Type = CommonType(c.Type, t); c.Type.CheckLimits() != nil {
		return InColumn(c.Type.CheckLimits(), c.Name)
	}
	return nil
}

// InColumn adds a column's name to an error.
func InColumn(err error, name string) error {
	return fmt.Errorf("%w, in column %s", err, Printable(name))
}

// SetColumns takes the columns of the files at a path, and the types that DeclaredTypes returned.
func (t *TypedColumns) SetColumns(columns []Column, types []vector.Column, zone calendar.Zone, path string) error {
	declared, err := applyTypes(columns, types, path)
	t.Schema, t.Readings = columns, lists.Map(columns, func(c Column) Reading { return Reading{Type: c.Type, Zone: zone} })
	for _, column := range declared {
		t.Readings[column].Declared = true
	}
	return err
}

// Columns implements Dataset.
func (t *TypedColumns) Columns() []Column {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.Schema)
}

// Column returns one of the Columns.
func (t *TypedColumns) Column(column int) Column {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Schema[column]
}

// CurrentReadings returns those of every column, which must only be read.
func (t *TypedColumns) CurrentReadings() []Reading {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.Readings
}

// ScanReadings is CurrentReadings, narrowed to what a scan uses.
func (t *TypedColumns) ScanReadings(options ScanOptions) []Reading {
	readings := t.CurrentReadings()
	if len(options.Projections) > 0 {
		readings = slices.Clone(readings)
	}
	for column, p := range options.Projections {
		if column < len(readings) {
			readings[column].Type = p.Narrow(readings[column].Type)
		}
	}
	return readings
}

// ForKey returns what a PerFile dataset holds of the columns.
func (t *TypedColumns) ForKey() TypedColumns {
	return TypedColumns{Schema: ForKey(t.Columns()), Readings: t.CurrentReadings()}
}

// Settle gives each listed column the first type that holds all its values. try reads a column with some readings.
// If that fails with a *TypeError, it returns the next type to try, of which JSON is the last.
func (t *TypedColumns) Settle(columns []int, try func(column int, readings []Reading) (wider vector.Type, _ error)) (changed bool, _ error) {
	for _, column := range columns {
		if column == LateColumns || !t.Column(column).Inferred {
			continue
		}
		before, readings := t.Column(column), slices.Clone(t.CurrentReadings())
		after, err := settle(before, func(as vector.Type) (vector.Type, error) {
			readings[column].Type = as
			return try(column, readings)
		})
		if err != nil {
			return false, err
		}
		t.mu.Lock()
		t.Readings = slices.Clone(t.Readings)
		t.Schema[column], t.Readings[column].Type = after, after.Type
		t.mu.Unlock()
		changed = changed || after.Type != before.Type
	}
	return changed, nil
}

// MayGrow is false, since the files list every column.
func (*TypedColumns) MayGrow() bool { return false }

// Splittable is true even of a pipe, which has been copied.
func (*TypedColumns) Splittable() bool { return true }

// InferredOptions implements Dataset.
func (*TypedColumns) InferredOptions() []Field { return nil }

// SpellNested makes dst the JSON of some nested values, as a type of text.
func SpellNested(dst *vector.Vector, t vector.Type, nested *vector.Vector) {
	dst.Reset(t, nested.Len())
	for i := range dst.Spans {
		if nested.IsNull(i) {
			dst.SetNull(i)
		} else {
			dst.EndText(i, nested.AppendJSON(dst.Data, i))
		}
	}
}
