package govalue

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/mrql/mrql/vector"
)

// readChild is read for a part of a nested value. There a JSON scalar is its value, and not its JSON.
func (c *codec) readChild(v *vector.Vector, row int, variable unsafe.Pointer) error {
	if v.Type.Kind == vector.JSON && !v.IsNull(row) {
		return c.readJSON(v.Text(row), variable)
	}
	return c.read(v, row, variable)
}

// addElements gives a row of a LIST or MAP n elements to set, and returns the first.
func addElements(v *vector.Vector, row, n int) int {
	first := v.Elements().Len()
	v.Elements().Lengthen(first+n, false)
	v.Spans[row] = vector.Span{Start: uint32(first), End: uint32(first + n)}
	return first
}

// listCodec serves slices, of which nil is NULL, and arrays.
func listCodec(t reflect.Type, path []reflect.Type) (codec, error) {
	element, err := codecOf(t.Elem(), path...)
	size, isSlice := int(t.Elem().Size()), t.Kind() == reflect.Slice
	c := codec{Type: vector.ListType(element.Type), nullable: isSlice}
	c.get = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		variable := reflect.NewAt(t, p).Elem()
		if v.IsNull(row) {
			variable.SetZero()
			return nil
		}
		span := v.Spans[row]
		if isSlice {
			variable.Set(reflect.MakeSlice(t, span.Len(), span.Len()))
			p = variable.UnsafePointer()
		} else if span.Len() != t.Len() {
			return fmt.Errorf("a Go %s cannot hold a list of length %d", t, span.Len())
		}
		for i := range span.Len() {
			if err := element.readChild(v.Elements(), int(span.Start)+i, unsafe.Add(p, i*size)); err != nil {
				return fmt.Errorf("element %d: %w", i+1, err)
			}
		}
		return nil
	}
	c.set = func(v *vector.Vector, row int, p unsafe.Pointer) error {
		variable := reflect.NewAt(t, p).Elem()
		if isSlice {
			if p = variable.UnsafePointer(); p == nil {
				v.SetNull(row)
				return nil
			}
		}
		first := addElements(v, row, variable.Len())
		for i := range variable.Len() {
			if err := element.set(v.Elements(), first+i, unsafe.Add(p, i*size)); err != nil {
				return fmt.Errorf("element %d: %w", i+1, err)
			}
		}
		return nil
	}
	return c, err
}

// mapping is the codec of a map, of which nil is NULL.
type mapping struct {
	t          reflect.Type
	key, value codec
}

func mapCodec(t reflect.Type, path []reflect.Type) (_ codec, err error) {
	m := &mapping{t: t}
	if m.key, err = codecOf(t.Key(), path...); err != nil {
		return codec{}, err
	}
	if m.key.nullable {
		return codec{}, fmt.Errorf("the keys of the Go type %s could be NULL, and those of a MAP cannot", t)
	}
	m.value, err = codecOf(t.Elem(), path...)
	return codec{
		Type: vector.MapType(m.key.Type, m.value.Type), nullable: true, get: m.get, set: m.set,
		alsoGets: func(kind vector.Kind) bool { return kind == vector.Struct && m.key.Type.Kind == vector.Varchar },
	}, err
}

// get also takes a STRUCT, whose fields' names are the keys.
func (m *mapping) get(v *vector.Vector, row int, p unsafe.Pointer) error {
	variable := reflect.NewAt(m.t, p).Elem()
	if variable.SetZero(); v.IsNull(row) {
		return nil
	}
	variable.Set(reflect.MakeMap(m.t))
	key, value := reflect.New(m.t.Key()), reflect.New(m.t.Elem())
	add := func(values *vector.Vector, row int) error {
		if err := m.value.readChild(values, row, value.UnsafePointer()); err != nil {
			return fmt.Errorf("the key %v: %w", key.Elem(), err)
		}
		before := variable.Len()
		if variable.SetMapIndex(key.Elem(), value.Elem()); variable.Len() == before {
			return fmt.Errorf("a Go %s cannot hold the key %q twice", m.t, fmt.Sprint(key.Elem()))
		}
		return nil
	}
	if v.Type.Kind == vector.Struct {
		for i, field := range v.Type.All() {
			key.Elem().SetString(field.Name)
			if err := add(v.Children[i], row); err != nil {
				return err
			}
		}
		return nil
	}
	entries := v.Elements().Children
	for at := int(v.Spans[row].Start); at < int(v.Spans[row].End); at++ {
		if err := m.key.readChild(entries[0], at, key.UnsafePointer()); err != nil {
			return err
		}
		if err := add(entries[1], at); err != nil {
			return err
		}
	}
	return nil
}

// set puts the entries in the order of their keys, since Go's own order is random.
func (m *mapping) set(v *vector.Vector, row int, p unsafe.Pointer) error {
	variable := reflect.NewAt(m.t, p).Elem()
	if variable.IsNil() {
		v.SetNull(row)
		return nil
	}
	entries := converted.Get().(*vector.Vector)
	defer converted.Put(entries)
	entries.Reset(v.Type.Element(), variable.Len())
	keys, key, value := entries.Children[0], reflect.New(m.t.Key()), reflect.New(m.t.Elem())
	for i, entry := 0, variable.MapRange(); entry.Next(); i++ {
		key.Elem().SetIterKey(entry)
		value.Elem().SetIterValue(entry)
		if err := m.key.set(keys, i, key.UnsafePointer()); err != nil {
			return err
		}
		if err := m.value.set(entries.Children[1], i, value.UnsafePointer()); err != nil {
			return fmt.Errorf("the key %v: %w", key.Elem(), err)
		}
	}
	order := vector.Sequence([]int32{}, 0, entries.Len())
	slices.SortFunc(order, func(i, j int32) int { return keys.Compare(int(i), keys, int(j)) })
	for i := 1; i < len(order); i++ {
		if keys.Compare(int(order[i-1]), keys, int(order[i])) == 0 {
			return fmt.Errorf("two keys of a Go %s are both %s", m.t, keys.Value(int(order[i])))
		}
	}
	first := v.Elements().Len()
	v.Elements().Append(entries, order)
	v.Spans[row] = vector.Span{Start: uint32(first), End: uint32(first + len(order))}
	return nil
}

// structure is the codec of a struct.
type structure struct {
	layout
	t    reflect.Type
	last atomic.Pointer[fieldPlaces]
}

// fieldPlaces says which field of a STRUCT fills each field of a Go struct.
type fieldPlaces struct {
	source vector.Type
	places []int
}

func structCodec(t reflect.Type, path []reflect.Type) (codec, error) {
	l, err := layoutOf(t, path)
	if l = l.aliased(); err == nil && len(l.fields) == 0 {
		err = fmt.Errorf("the tags of the Go type %s leave out all its fields", t)
	}
	s := &structure{layout: l, t: t}
	return codec{Type: vector.StructType(l.Columns...), get: s.get, set: s.set}, err
}

// placesIn goes by name, and leaves the STRUCT's other fields unread. One without names goes by position.
func (s *structure) placesIn(source vector.Type) ([]int, error) {
	if last := s.last.Load(); last != nil && last.source == source {
		return last.places, nil
	}
	fields, places := source.Fields(), make([]int, len(s.fields))
	for i, wanted := range s.Columns {
		if places[i] = i; len(fields) == len(places) && fields[i].Name == "" {
			continue
		}
		if places[i] = slices.IndexFunc(fields, func(f vector.Column) bool { return f.Name == wanted.Name }); places[i] < 0 {
			places[i] = slices.IndexFunc(fields, func(f vector.Column) bool { return strings.EqualFold(f.Name, wanted.Name) })
		}
		if places[i] < 0 {
			return nil, fmt.Errorf("the field %s of the Go type %s is not in %.200s: give it the tag `mrql:\"name\"` or `mrql:\"-\"`", wanted.Name, s.t, source)
		}
	}
	s.last.Store(&fieldPlaces{source, places})
	return places, nil
}

func (s *structure) get(v *vector.Vector, row int, p unsafe.Pointer) error {
	places, err := s.placesIn(v.Type)
	for i, place := range places {
		if err := s.fields[i].readChild(v.Children[place], row, unsafe.Add(p, s.fields[i].offset)); err != nil {
			return fmt.Errorf("the field %s: %w", s.Columns[i].Name, err)
		}
	}
	return err
}

func (s *structure) set(v *vector.Vector, row int, p unsafe.Pointer) error {
	for i, child := range v.Children {
		if err := s.setColumn(i, child, row, p); err != nil {
			return err
		}
	}
	return nil
}
