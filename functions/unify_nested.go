package functions

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/vector"
)

// unifyNested returns the type of a nested kind in which some values meet, by unifying their children. The text in a
// constant therefore adopts a type as a constant string does. NULL and constant strings take no part.
func unifyNested(kind vector.Kind, args []Arg) (vector.Type, bool) {
	var fields []vector.Column
	args = slices.DeleteFunc(slices.Clone(args), func(arg Arg) bool { return arg.Type.Kind == vector.Null || isStringLiteral(arg) })
	if !slices.ContainsFunc(args, func(arg Arg) bool { return arg.Type != args[0].Type }) {
		return args[0].Type, true
	}
	if slices.ContainsFunc(args, func(arg Arg) bool { return arg.Type.Kind == vector.JSON }) { // which can hold any of them
		return vector.JSONType(), !slices.ContainsFunc(args, func(arg Arg) bool { return arg.Type.Kind != vector.JSON && !arg.Type.Kind.IsNested() })
	}
	for _, arg := range args {
		if arg.Type.Kind != kind {
			return vector.Type{}, false
		}
		if own := arg.Type.Fields(); !unnamedFields(own) {
			places, _ := matchFields(own, fields)
			for i, field := range own {
				if !slices.Contains(places, i) {
					fields = append(fields, field)
				}
			}
		}
	}
	if fields == nil {
		fields = args[0].Type.Fields()
	}
	children := make([][]Arg, len(fields))
	for _, arg := range args {
		own := arg.Type.Fields()
		places, ok := matchFields(own, fields)
		if !ok {
			return vector.Type{}, false
		}
		var values []vector.Value
		if arg.Constant != nil && holdsText(arg.Type) {
			values = arg.Constant.Children()
		}
		for i, place := range places {
			switch {
			case place < 0:
			case values == nil:
				children[i] = append(children[i], Arg{Type: own[place].Type})
			case kind == vector.Struct:
				children[i] = append(children[i], Arg{Type: own[place].Type, Constant: &values[place]})
			default:
				for k := range values {
					children[i] = append(children[i], Arg{Type: own[place].Type, Constant: &values[k]})
				}
			}
		}
	}
	for i := range fields {
		var ok bool
		if fields[i].Type, ok = Unify(children[i]); !ok {
			return vector.Type{}, false
		}
	}
	common := vector.StructType(fields...)
	switch kind {
	case vector.List:
		common = vector.ListType(fields[0].Type)
	case vector.Map:
		entry := fields[0].Type.Fields()
		common = vector.MapType(entry[0].Type, entry[1].Type)
	}
	return common, common.CheckLimits() == nil
}

func holdsText(t vector.Type) bool {
	return t.Kind == vector.Varchar || slices.ContainsFunc(t.Fields(), func(field vector.Column) bool { return holdsText(field.Type) })
}

// matchFields returns the place in from of each field of to, or -1. Fields match by name, or by position if either
// side has no names. It reports whether any match.
func matchFields(from, to []vector.Column) ([]int, bool) {
	byPosition := unnamedFields(from) || unnamedFields(to)
	places, matches := make([]int, len(to)), false
	for i, field := range to {
		if places[i] = i; !byPosition && (i >= len(from) || from[i].Name != field.Name) {
			places[i] = fieldNamed(from, field.Name)
			// A field that another matches to the letter is taken.
			if at := places[i]; at >= 0 && from[at].Name != field.Name && to[fieldNamed(to, from[at].Name)].Name == from[at].Name {
				places[i] = -1
			}
		}
		matches = matches || places[i] >= 0
	}
	if byPosition {
		return places, len(from) == len(to)
	}
	return places, matches
}

func unnamedFields(fields []vector.Column) bool {
	return !slices.ContainsFunc(fields, func(field vector.Column) bool { return field.Name != "" })
}

// fieldNamed returns the place of the field with a name, or else with that name in another letter case, or -1.
func fieldNamed(fields []vector.Column, name string) int {
	if at := slices.IndexFunc(fields, func(field vector.Column) bool { return field.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(fields, func(field vector.Column) bool { return strings.EqualFold(field.Name, name) })
}
