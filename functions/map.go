package functions

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

func mapScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "map", Signature: "map([keys, values])", Help: "The map of two lists of one length. Also written `MAP {key: value, ...}`.",
			Example: "map(['a', 'b'], [1, 2])", Result: `{"a":1,"b":2}`,
		},
		Bind: bindMap,
	}, {
		Doc: Doc{
			Name: "map_extract_value", Signature: "map_extract_value(map, key)", Help: "The value for a key, or NULL. Also written `map[key]`.",
			Example: "map_extract_value(MAP {'a': 1}, 'a')", Result: "1",
		},
		Bind: searchesKeys(sameType, func(rows []int32, values, out *vector.Vector) { out.GatherOrNull(values, rows) }),
	}, {
		Doc: Doc{
			Name: "map_extract", Aliases: []string{"element_at"}, Signature: "map_extract(map, key)", Help: "A list of the value for a key, which is empty if there is none.",
			Example: "map_extract(MAP {'a': 1}, 'a')", Result: "[1]",
		},
		Bind: nullWithFirst(searchesKeys(vector.ListType, func(rows []int32, values, out *vector.Vector) {
			out.BorrowChildren(values)
			spansOfRows(out.Spans, rows)
		})),
	}, {
		Doc:  Doc{Name: "map_contains", Signature: "map_contains(map, key)", Help: "Whether the map has a key. Also written `key IN map`.", Example: "map_contains(MAP {'a': 1}, 'b')", Result: "false"},
		Bind: bindMapContains,
	}, {
		Doc:  Doc{Name: "map_contains_value", Signature: "map_contains_value(map, value)", Help: "Whether the map has a value.", Example: "map_contains_value(MAP {'a': 1}, 1)", Result: "true"},
		Bind: searchesEntries(false, true, always(vector.Boolean.Type()), setFound),
	}, {
		Doc: Doc{
			Name: "map_contains_entry", Signature: "map_contains_entry(map, key, value)", Help: "Whether the key has that value, which may be NULL.",
			Example: "map_contains_entry(MAP {'a': 1}, 'a', 2)", Result: "false",
		},
		Bind: nullWithFirst(searchesEntries(true, true, always(vector.Boolean.Type()), setFound)),
	}, {
		Doc:  Doc{Name: "cardinality", Signature: "cardinality(map)", Help: "The number of entries, or of a list's elements.", Example: "cardinality(MAP {'a': 1})", Result: "1"},
		Bind: overloads(bindCardinality, takesList(1, always(vector.BigInt.Type()), stateless(countElements))),
	}, {
		Doc:  Doc{Name: "map_keys", Signature: "map_keys(map)", Help: "The list of the keys.", Example: "map_keys(MAP {'a': 1, 'b': 2})", Result: `["a","b"]`},
		Bind: listsEntries(mapKey),
	}, {
		Doc:  Doc{Name: "map_values", Signature: "map_values(map)", Help: "The list of the values.", Example: "map_values(MAP {'a': 1, 'b': 2})", Result: "[1,2]"},
		Bind: listsEntries(mapValue),
	}, {
		Doc:  Doc{Name: "map_entries", Signature: "map_entries(map)", Help: "The list of the entries, as structs.", Example: "map_entries(MAP {'a': 1})", Result: `[{"key":"a","value":1}]`},
		Bind: listsEntries(wholeArgument),
	}, {
		Doc: Doc{
			Name: "map_from_entries", Signature: "map_from_entries(list)", Help: "The map of a list of structs of two fields: a key and its value.",
			Example: "map_from_entries([{k: 'a', v: 1}])", Result: `{"a":1}`,
		},
		Bind: bindMapFromEntries,
	}, {
		Doc: Doc{
			Name: "map_concat", Signature: "map_concat(map, ...)", Help: "The entries of all the maps that are not NULL. A key keeps its first place and takes its last value.",
			Example: "map_concat(MAP {'a': 1, 'b': 2}, MAP {'a': 3})", Result: `{"a":3,"b":2}`,
		},
		Bind: bindMapConcat,
	}}
}

var bindMapContains = searchesKeys(always(vector.Boolean.Type()), setFound)

// The fields of a map's elements.
const (
	mapKey = iota
	mapValue
)

// mapTypes returns the types of the keys and values of an argument, and whether it may be taken as a MAP.
func mapTypes(arg Arg) (key, value vector.Type, ok bool) {
	if arg.Type.Kind != vector.Map {
		return key, value, arg.Type.Kind == vector.Null
	}
	fields := arg.Type.Element().Fields()
	return fields[mapKey].Type, fields[mapValue].Type, true
}

func bindCardinality(args []Arg) (Bound, error) {
	if len(args) != 1 || !args[0].Type.Kind.HasElements() {
		return Bound{}, ErrArguments
	}
	return Bound{Params: typesOf(args), Result: vector.BigInt.Type(), Kernel: countElements}, nil
}

func bindMap(args []Arg) (Bound, error) {
	if len(args) == 0 {
		return Bound{Result: vector.MapType(vector.Type{}, vector.Type{}), Kernel: func([]*vector.Vector, *vector.Vector) error { return nil }}, nil
	}
	params, ok := listTypesOf(args)
	if len(args) != 2 || !ok {
		return Bound{}, ErrArguments
	}
	var maps mapBuilder
	var values Flattener
	result := vector.MapType(params[0].Element(), params[1].Element())
	return Bound{Params: params, Result: result, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		for i, keys := range args[0].Spans {
			if n := args[1].Spans[i].Len(); n != keys.Len() {
				return errorAt(i, "a map needs one value for each key, but the lists have %d and %d elements", keys.Len(), n)
			}
		}
		flat, err := values.Flatten(args[1])
		if err != nil {
			return err
		}
		return maps.build(out, args[0], flat)
	}}, result.CheckLimits()
}

type mapBuilder struct {
	keys   elementSets
	fields [2]*vector.Vector
}

// build makes out the maps of some lists of keys, whose values lie end to end.
func (b *mapBuilder) build(out, keyLists, values *vector.Vector) error {
	b.keys.meter = out.Meter()
	keys, err := b.keys.fill(keyLists)
	if err != nil {
		return err
	}
	for at, first := range b.keys.first {
		if keys.IsNull(at) {
			return errorAt(int(b.keys.Lists[at]), "the key of a map cannot be NULL")
		} else if !first {
			return errorAt(int(b.keys.Lists[at]), "a map cannot have the key %s twice", showValue(keys, at))
		}
	}
	copy(out.Spans, b.keys.Spans)
	b.fields = [...]*vector.Vector{keys, values}
	out.Elements().Reset(out.Type.Element(), keys.Len())
	out.Elements().BorrowChildren(b.fields[:]...)
	return nil
}

// fieldOfEntries makes lists, which must only be read, the keys or the values of some maps or lists of entries.
func fieldOfEntries(lists, maps, field *vector.Vector) *vector.Vector {
	*lists = vector.Vector{Type: vector.ListType(field.Type), Nulls: maps.Nulls, Spans: maps.Spans, Children: append(lists.Children[:0], field)}
	return lists
}

func bindMapFromEntries(args []Arg) (Bound, error) {
	params, ok := listTypesOf(args)
	if len(args) != 1 || !ok {
		return Bound{}, ErrArguments
	}
	if params[0].Element().Kind == vector.Null {
		params[0] = vector.ListType(vector.StructType(vector.Column{}, vector.Column{}))
	}
	fields := params[0].Element().Fields()
	if params[0].Element().Kind != vector.Struct || len(fields) != 2 {
		return Bound{}, ErrArguments
	}
	var maps mapBuilder
	var values Flattener
	var lists, keys vector.Vector
	return Bound{Params: params, Result: vector.MapType(fields[mapKey].Type, fields[mapValue].Type), Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		entries := args[0].Elements()
		flat, err := values.Flatten(fieldOfEntries(&lists, args[0], entries.Children[mapValue]))
		if err != nil {
			return err
		}
		return maps.build(out, fieldOfEntries(&lists, args[0], entries.Field(mapKey, &keys)), flat)
	}}, nil
}

// listsEntries binds a function that gives one field of a map's entries, or the whole of them.
func listsEntries(field int) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 1 {
			return Bound{}, ErrArguments
		}
		key, value, ok := mapTypes(args[0])
		if !ok {
			return Bound{}, ErrArguments
		}
		param := vector.MapType(key, value)
		element := param.Element()
		if field != wholeArgument {
			element = element.Fields()[field].Type
		}
		return Bound{Params: []vector.Type{param}, Result: vector.ListType(element), Kernel: func(args []*vector.Vector, out *vector.Vector) error {
			copy(out.Spans, args[0].Spans)
			if out.BorrowChildren(args[0].Children...); field != wholeArgument {
				out.BorrowChildren(args[0].Elements().Children[field : field+1]...)
			}
			return nil
		}}, nil
	}
}

func bindMapConcat(args []Arg) (Bound, error) {
	if len(args) == 0 || slices.ContainsFunc(args, func(arg Arg) bool { return arg.Type.Kind != vector.Map && arg.Type.Kind != vector.Null }) {
		return Bound{}, ErrArguments
	}
	common, err := commonType("map_concat", append([]Arg{{Type: vector.MapType(vector.Type{}, vector.Type{})}}, args...)...)
	var joined, lists vector.Vector
	var keys elementSets
	var s selection
	var last []int32 // for each key
	join := newConcatenation()
	return Bound{Params: slices.Repeat([]vector.Type{common}, len(args)), Result: common, SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		joined.Reset(common, out.Len())
		joined.InheritLimits(out)
		keys.meter = out.Meter()
		if err := join(args, &joined); err != nil {
			return err
		}
		entries := joined.Elements()
		if _, err := keys.fill(fieldOfEntries(&lists, &joined, entries.Children[mapKey])); err != nil {
			return err
		}
		last = vector.Resize(last, keys.table.Len())
		for at, group := range keys.groups {
			last[group] = int32(at)
		}
		err := s.build(out, entries, func(i int) error {
			if !slices.ContainsFunc(args, func(arg *vector.Vector) bool { return !arg.IsNull(i) }) {
				out.SetNull(i)
			}
			s.addMarked(keys.Spans[i], keys.first)
			return nil
		})
		out.Elements().Children[mapValue].Gather(entries.Children[mapValue], last)
		return err
	}}, err
}

// An entryFinisher makes a result from the rows at which some entries are, or -1.
type entryFinisher = func(rows []int32, values, out *vector.Vector)

func searchesKeys(result func(value vector.Type) vector.Type, finish entryFinisher) binder {
	return searchesEntries(true, false, result, finish)
}

// searchesEntries binds a function of a map and then of a key, a value or both.
func searchesEntries(byKey, byValue bool, result func(value vector.Type) vector.Type, finish entryFinisher) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 1+int(vector.Bit(byKey)+vector.Bit(byValue)) {
			return Bound{}, ErrArguments
		}
		key, value, ok := mapTypes(args[0])
		if !ok {
			return Bound{}, ErrArguments
		}
		params := make([]vector.Type, len(args))
		var err error
		if byKey {
			key, err = commonType("the keys of a map", Arg{Type: key}, args[1])
			params[1] = key
		}
		if last := len(args) - 1; byValue && err == nil {
			value, err = commonType("the values of a map", Arg{Type: value}, args[last])
			params[last] = value
		}
		params[0] = vector.MapType(key, value)
		var s searcher
		var found []vector.Span
		return Bound{Params: params, Result: result(value), Kernel: func(args []*vector.Vector, out *vector.Vector) error {
			entries, spans := args[0].Elements().Children, args[0].Spans
			if byKey {
				s.find(spans, entries[mapKey], args[1])
			}
			if byKey && byValue {
				found = vector.Resize(found, len(spans))
				spans = spansOfRows(found, s.rows)
			}
			if byValue {
				s.find(spans, entries[mapValue], args[len(args)-1])
			}
			finish(s.rows, entries[mapValue], out)
			return nil
		}}, err
	}
}

// spansOfRows sets each span to hold one row, or none for -1.
func spansOfRows(spans []vector.Span, rows []int32) []vector.Span {
	for i, row := range rows {
		spans[i] = vector.Span{Start: uint32(max(row, 0)), End: uint32(row + 1)}
	}
	return spans
}
