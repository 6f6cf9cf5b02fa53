package govalue

import (
	"cmp"
	"iter"
	"reflect"
	"strings"
)

// A structField is an exported field of a struct, or of one that it embeds. Its Offset is from the outermost.
type structField struct {
	reflect.StructField
	name string // by its mrql tag, or else its own
	// alias is the name in its db or json tag, if it has no mrql tag. Those were written for
	// other libraries, so the field keeps its own name too, and "-" only hides it.
	alias string
	depth int // of embedding
}

const leftOut = "-"

func fieldsOf(t reflect.Type) iter.Seq[structField] {
	return func(yield func(structField) bool) {
		for f := range t.Fields() {
			field := structField{StructField: f, name: cmp.Or(f.Tag.Get("mrql"), f.Name)}
			if f.Tag.Get("mrql") == "" {
				field.alias = cmp.Or(tagName(f, "db"), tagName(f, "json"))
			}
			switch {
			case field.name == leftOut:
			case f.Anonymous && hasFields(f.Type):
				for inner := range fieldsOf(f.Type) {
					inner.depth++
					if inner.Offset += f.Offset; field.alias == leftOut {
						inner.alias = leftOut
					}
					if !yield(inner) {
						return
					}
				}
			case f.IsExported() && !yield(field):
				return
			}
		}
	}
}

// tagName returns the name in a tag, without options such as omitempty.
func tagName(f reflect.StructField, key string) string {
	name, _, _ := strings.Cut(f.Tag.Get(key), ",")
	return name
}
