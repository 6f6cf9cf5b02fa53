package govalue

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// Record lays a T out in columns: one for each exported field of a struct, those
// of embedded structs included, and one for any other type. The tag `mrql:"name"`
// renames a field, and `mrql:"-"` leaves it out.
type Record[T any] struct{ layout }

type layout struct {
	Columns []vector.Column // a lone value's has no name
	fields  []field
}

type field struct {
	codec
	offset uintptr
	tagged bool
	alias  string // see structField
}

// RecordOf returns the Record of T.
func RecordOf[T any]() (r Record[T], err error) {
	t := reflect.TypeFor[T]()
	if !hasFields(t) {
		return ColumnOf[T]()
	}
	if t.NumField() > 0 {
		r.layout, err = layoutOf(t, []reflect.Type{t})
	}
	return r, err
}

// ColumnOf returns a Record of one column, in which a struct is a STRUCT.
func ColumnOf[T any]() (Record[T], error) {
	c, err := codecOf(reflect.TypeFor[T]())
	return Record[T]{layout{[]vector.Column{{Type: c.Type}}, []field{{codec: c}}}}, err
}

func layoutOf(t reflect.Type, path []reflect.Type) (l layout, _ error) {
	for f := range fieldsOf(t) {
		switch c, err := codecOf(f.Type, path...); {
		case f.alias == leftOut && (err != nil || l.has(f.name)):
		case l.has(f.name):
			return l, fmt.Errorf("two fields would both be the column %s: rename one with the tag `mrql:\"name\"`", f.name)
		case err != nil:
			return l, fmt.Errorf("the field %s: %w", f.Name, err)
		default:
			l.add(f.name, field{c, f.Offset, f.Tag.Get("mrql") != "", f.alias})
		}
	}
	if len(l.fields) == 0 {
		return l, fmt.Errorf("the Go type %s has no exported field", t)
	}
	return l, nil
}

// Reading returns the record with its fields in the order of as many columns.
func (r Record[T]) Reading(columns []vector.Column) (Record[T], error) {
	names := slices.Clone(r.Columns)
	for i, f := range r.fields {
		if f.alias != "" && indexOfName(columns, f.alias) >= 0 && indexOfName(columns, names[i].Name) < 0 && indexOfName(names, f.alias) < 0 {
			names[i].Name = f.alias
		}
	}
	places, err := Places(names, columns, func(i int) bool { return r.fields[i].tagged })
	if err != nil {
		return r, err
	}
	arranged := Record[T]{layout{slices.Clone(r.Columns), slices.Clone(r.fields)}}
	for i, place := range places {
		arranged.Columns[place], arranged.fields[place] = r.Columns[i], r.fields[i]
	}
	return arranged, nil
}

// Places returns which of as many columns each field takes. They go by name,
// or by position if neither a name nor a tag contradicts that.
func Places(fields, columns []vector.Column, tagged func(field int) bool) (places []int, _ error) {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	missing, byName := -1, false
	for i, f := range fields {
		place := slices.IndexFunc(names, func(name string) bool { return name != "" && strings.EqualFold(name, f.Name) })
		if place < 0 {
			if place = i; missing < 0 || tagged(i) {
				missing = i
			}
			byName = byName || tagged(i) && names[i] != ""
		}
		places, byName = append(places, place), byName || place != i
	}
	if byName && missing >= 0 {
		return nil, fmt.Errorf("the field %s has no column of its name among (%s): give the column that name, or the field the tag `mrql:\"name\"`",
			fields[missing].Name, strings.Join(names, ", "))
	}
	return places, nil
}

// Types returns the types of the columns.
func (r Record[T]) Types() []vector.Type {
	return lists.Map(r.Columns, func(c vector.Column) vector.Type { return c.Type })
}

// InZone returns the record with the types that its times have in a session's zone.
func (r Record[T]) InZone(zone calendar.Zone) Record[T] {
	r.Columns = lists.Map(r.Columns, func(c vector.Column) vector.Column { return vector.Column{Name: c.Name, Type: c.Type.FromUTC(zone)} })
	return r
}

// Takes reports whether a T can hold a row's NULLs.
func (r Record[T]) Takes(columns []*vector.Vector, row int) bool {
	for i := range r.fields {
		if columns[i].IsNull(row) && !r.fields[i].nullable {
			return false
		}
	}
	return true
}

// Set copies a T into a row that has not been set.
func (r Record[T]) Set(columns []*vector.Vector, row int, x *T) error {
	for i := range r.fields {
		if err := r.SetColumn(i, columns[i], row, x); err != nil {
			return err
		}
	}
	return nil
}

// SetColumn is Set for one column.
func (r Record[T]) SetColumn(column int, v *vector.Vector, row int, x *T) error {
	return r.setColumn(column, v, row, unsafe.Pointer(x))
}

func (l *layout) setColumn(column int, v *vector.Vector, row int, variable unsafe.Pointer) error {
	f := &l.fields[column]
	err := f.set(v, row, unsafe.Add(variable, f.offset))
	if err != nil && l.Columns[column].Name != "" {
		return fmt.Errorf("the field %s: %w", l.Columns[column].Name, err)
	}
	return err
}

// ReadsUncast reports whether a column is to be read from a type as it is, since a cast could round or shift its values.
func (r Record[T]) ReadsUncast(column int, t vector.Type) bool {
	f := &r.fields[column]
	if t.Kind.IsNested() && (f.Type.Kind == t.Kind || f.Type.Kind == vector.JSON) || t.Kind == vector.JSON && f.Type.Kind.IsNested() {
		return true
	}
	return f.alsoGets != nil && f.alsoGets(t.Kind) && (t.Kind.IsInstant() || !f.Type.Kind.IsInstant())
}

// A Reader copies rows into its Value, converting where nothing is lost. It serves one goroutine.
type Reader[T any] struct {
	Value  T
	fields []field
}

// NewReader returns a Reader.
func (r Record[T]) NewReader() *Reader[T] { return &Reader[T]{fields: r.fields} }

// Read sets Value. What an earlier Value refers to stays as it was.
func (r *Reader[T]) Read(columns []*vector.Vector, row int) error {
	for i := range r.fields {
		if err := r.fields[i].read(columns[i], row, unsafe.Add(unsafe.Pointer(&r.Value), r.fields[i].offset)); err != nil {
			return err
		}
	}
	return nil
}
