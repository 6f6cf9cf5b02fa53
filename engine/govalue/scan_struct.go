package govalue

import (
	"database/sql"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/mrql/mrql/vector"
)

// A StructScanner finds the field of a struct for each column of a result. The zero StructScanner is ready.
type StructScanner struct {
	pointer  reflect.Type
	fields   []structField // nil if the type takes one value
	last     unsafe.Pointer
	pointers []any // to the fields of last
}

// Fields returns pointers to the fields of a destination that the columns fill, or nil if it is no struct that takes a row.
func (s *StructScanner) Fields(columns []vector.Column, destination any) ([]any, error) {
	pointer := reflect.ValueOf(destination)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return nil, nil
	}
	if pointer.Type() != s.pointer {
		fields, err := fieldsFor(columns, pointer.Type().Elem())
		if err != nil {
			return nil, err
		}
		*s = StructScanner{pointer: pointer.Type(), fields: fields}
	}
	if base := pointer.UnsafePointer(); base != s.last {
		s.last, s.pointers = base, s.pointers[:0]
		for i := range s.fields {
			s.pointers = append(s.pointers, reflect.NewAt(s.fields[i].Type, unsafe.Add(base, s.fields[i].Offset)).Interface())
		}
	}
	return s.pointers, nil
}

// TakesRow reports whether a type is a struct whose fields Scan may fill, and not one that stands for a value.
func TakesRow(t reflect.Type) bool {
	return hasFields(t) && t != reflect.TypeFor[big.Rat]() && !reflect.PointerTo(t).Implements(reflect.TypeFor[sql.Scanner]())
}

func fieldsFor(columns []vector.Column, t reflect.Type) (chosen []structField, _ error) {
	if !TakesRow(t) {
		return nil, nil
	}
	fields := slices.Collect(fieldsOf(t))
	for _, c := range columns {
		i := fieldNamed(fields, c.Name)
		switch {
		case i < 0 && len(columns) == 1 && (c.Type.Kind == vector.Struct || c.Type.Kind == vector.JSON): // which fills the struct by itself
			return nil, nil
		case i < 0:
			return nil, fmt.Errorf("the Go type %s has no field for the column %q: rename the column with AS, or give a field the tag `db:%[2]q`", t, c.Name)
		case slices.ContainsFunc(chosen, func(f structField) bool { return f.Offset == fields[i].Offset }):
			return nil, fmt.Errorf("two columns would both fill the field %s of the Go type %s: rename one with AS", fields[i].Name, t)
		}
		chosen = append(chosen, fields[i])
	}
	return chosen, nil
}

// fieldNamed returns the field that a tag gives a name, or else that has it, or else that has it without its underscores.
func fieldNamed(fields []structField, name string) int {
	for _, matches := range []func(structField) bool{
		func(f structField) bool {
			return f.alias != "" && f.alias != leftOut && strings.EqualFold(f.alias, name)
		},
		func(f structField) bool { return strings.EqualFold(f.name, name) },
		func(f structField) bool { return strings.EqualFold(f.name, strings.ReplaceAll(name, "_", "")) },
	} {
		best := -1
		for i, f := range fields {
			if matches(f) && (best < 0 || f.depth < fields[best].depth) { // a field hides those of embedded structs
				best = i
			}
		}
		if best >= 0 {
			return best
		}
	}
	return -1
}
