package govalue

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/mrql/mrql/vector"
)

// TableOf returns the Record that makes a table's row of a T, which may be a pointer to a struct. It is only for Set.
// The first columns are named by any tag. The others are the fields that a db or json tag has renamed or hidden, under their own names.
func TableOf[T any]() (_ Record[T], shown int, err error) {
	t := reflect.TypeFor[T]()
	var own Record[T]
	if t.Kind() == reflect.Pointer && hasFields(t.Elem()) {
		own.layout, err = layoutOf(t.Elem(), []reflect.Type{t.Elem()})
		for i, f := range own.fields {
			own.fields[i] = behindPointer(f)
		}
	} else {
		own, err = RecordOf[T]()
	}
	all := own.aliased()
	shown = len(all.fields)
	for i, c := range own.Columns {
		if !all.has(c.Name) {
			all.add(c.Name, own.fields[i])
		}
	}
	return Record[T]{all}, shown, err
}

// behindPointer returns a field of the struct that a variable points to. With a nil pointer it is NULL.
func behindPointer(f field) field {
	set, offset := f.set, f.offset
	f.offset, f.plain = 0, reflect.Invalid
	f.set = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		if p = *(*unsafe.Pointer)(p); p == nil {
			v.SetNull(row)
			return nil
		}
		return set(v, row, unsafe.Add(p, offset))
	}
	return f
}

// aliased returns the layout by its db and json tags, except for those that would take another field's name.
func (l *layout) aliased() (renamed layout) {
	for i, f := range l.fields {
		switch name := l.Columns[i].Name; {
		case f.alias == leftOut:
		case f.alias != "" && (strings.EqualFold(f.alias, name) || !l.has(f.alias) && !renamed.has(f.alias)):
			renamed.add(f.alias, f)
		default:
			renamed.add(name, f)
		}
	}
	return renamed
}

func (l *layout) has(name string) bool { return indexOfName(l.Columns, name) >= 0 }

func (l *layout) add(name string, f field) {
	l.Columns, l.fields = append(l.Columns, vector.Column{Name: name, Type: f.Type}), append(l.fields, f)
}

func indexOfName(columns []vector.Column, name string) int {
	return slices.IndexFunc(columns, func(c vector.Column) bool { return strings.EqualFold(c.Name, name) })
}

// Gather makes v one column of the listed values, or of all if rows is nil. Its error is a *vector.RowError.
func (r Record[T]) Gather(column int, v *vector.Vector, values []T, rows []int32) error {
	source := strided{unsafe.Pointer(unsafe.SliceData(values)), int(unsafe.Sizeof(values[0])), rows}
	n := len(rows)
	if rows == nil {
		n = len(values)
	}
	v.Reset(r.Columns[column].Type, n)
	return r.gather(column, v, source)
}

// strided is some elements of a slice.
type strided struct {
	first unsafe.Pointer
	size  int
	rows  []int32 // nil for all
}

func (s strided) row(i int) int {
	if s.rows != nil {
		return int(s.rows[i])
	}
	return i
}

func (s strided) at(i int, offset uintptr) unsafe.Pointer {
	return unsafe.Add(s.first, s.row(i)*s.size+int(offset))
}

func (l *layout) gather(column int, v *vector.Vector, source strided) error {
	switch f := &l.fields[column]; f.plain {
	case reflect.Int64:
		for i := range v.Ints {
			v.Ints[i] = *(*int64)(source.at(i, f.offset))
		}
	case reflect.Int:
		for i := range v.Ints {
			v.Ints[i] = int64(*(*int)(source.at(i, f.offset)))
		}
	case reflect.Float64:
		for i := range v.Floats {
			v.Floats[i] = *(*float64)(source.at(i, f.offset))
		}
	case reflect.String:
		for i := range v.Spans {
			v.EndText(i, append(v.Data, *(*string)(source.at(i, f.offset))...))
		}
	default:
		for i := range v.Len() {
			if err := l.setColumn(column, v, i, source.at(i, 0)); err != nil {
				return &vector.RowError{Row: source.row(i), Err: err}
			}
		}
	}
	return nil
}
