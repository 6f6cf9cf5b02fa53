package functions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

func structScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "struct_pack", Signature: "struct_pack(name := x, ...)",
			Help:    "The struct of the arguments, NULL or not. A column needs no name. Also written `{name: x, ...}`.",
			Example: "struct_pack(a := 1, b := 'x')", Result: `{"a":1,"b":"x"}`,
		},
		Named: true,
		Bind: func(args []Arg) (Bound, error) {
			fields, err := namedFields(args, 0)
			if err != nil {
				return Bound{}, err
			}
			return packFields(args, fields)
		},
	}, {
		Doc: Doc{
			Name: "row", Signature: "row(x, ...)", Help: "A struct whose fields have no names. It prints as a JSON array. Also written `(x, y, ...)`.",
			Example: "struct_extract(row(1, 'x'), 2)", Result: "x",
		},
		Bind: func(args []Arg) (Bound, error) {
			fields := make([]field, len(args))
			for i, arg := range args {
				fields[i] = field{vector.Column{Type: arg.Type}, i, wholeArgument}
			}
			return packFields(args, fields)
		},
	}, {
		Doc: Doc{
			Name: "struct_extract", Aliases: []string{"struct_extract_at"}, Signature: "struct_extract(struct, field)",
			Help:    "The field with a constant name, in any letter case, or at a position from 1. Also written `struct.name`.",
			Example: "struct_extract({a: 1, b: 2}, 'B')", Result: "2",
		},
		Bind: bindStructExtract,
	}, {
		Doc: Doc{
			Name: "struct_insert", Signature: "struct_insert(struct, name := x, ...)", Help: "The struct with more fields. A NULL struct gives NULL fields.",
			Example: "struct_insert({a: 1}, b := 2)", Result: `{"a":1,"b":2}`,
		},
		Named: true, Positional: 1, Bind: addsFields(false),
	}, {
		Doc: Doc{
			Name: "struct_update", Signature: "struct_update(struct, name := x, ...)", Help: "Like struct_insert, but replaces a field that has the name.",
			Example: "struct_update({a: 1, b: 2}, a := 'x')", Result: `{"a":"x","b":2}`,
		},
		Named: true, Positional: 1, Bind: addsFields(true),
	}, {
		Doc: Doc{
			Name: "struct_concat", Signature: "struct_concat(struct, ...)", Help: "The fields of each struct in turn. A NULL struct gives NULL fields.",
			Example: "struct_concat({a: 1}, {b: 2})", Result: `{"a":1,"b":2}`,
		},
		Bind: func(args []Arg) (Bound, error) {
			var fields []field
			for i, arg := range args {
				if arg.Type.Kind != vector.Struct {
					return Bound{}, ErrArguments
				}
				fields = append(fields, fieldsOf(args, i)...)
			}
			return packFields(args, fields)
		},
	}, {
		Doc:  Doc{Name: "struct_keys", Signature: "struct_keys(struct)", Help: "The list of the fields' names.", Example: "struct_keys({a: 1, b: 2})", Result: `["a","b"]`},
		Bind: bindStructKeys,
	}, {
		Doc: Doc{Name: "struct_values", Signature: "struct_values(struct)", Help: "The struct without its names.", Example: "struct_values({a: 1})", Result: "[1]"},
		Bind: func(args []Arg) (Bound, error) {
			if len(args) != 1 || args[0].Type.Kind != vector.Struct {
				return Bound{}, ErrArguments
			}
			fields := fieldsOf(args, 0)
			for i := range fields {
				fields[i].Name = ""
			}
			bound, err := packFields(args, fields)
			bound.SeesNulls = false
			return bound, err
		},
	}, {
		Doc: Doc{
			Name: "struct_contains", Aliases: []string{"struct_has"}, Signature: "struct_contains(struct, x)",
			Help: "Whether a field of a struct without names equals x.", Example: "struct_contains(row(4, 5), 5)", Result: "true",
		},
		Bind: bindStructContains,
	}, {
		Doc: Doc{
			Name: "struct_position", Aliases: []string{"struct_indexof"}, Signature: "struct_position(struct, x)",
			Help: "Like list_position, for a struct without names.", Example: "struct_position(row(4, 5), 5)", Result: "2",
		},
		Bind: nullWithFirst(searchesFields(vector.BigInt)),
	}}
}

func typesOf(args []Arg) []vector.Type {
	return lists.Map(args, func(arg Arg) vector.Type { return arg.Type })
}

// A field of a result is an argument, or a child of one.
type field struct {
	vector.Column
	arg, child int
}

const wholeArgument = -1

func fieldsOf(args []Arg, arg int) (fields []field) {
	for child, column := range args[arg].Type.All() {
		fields = append(fields, field{column, arg, child})
	}
	return fields
}

// namedFields returns the named arguments, which follow some others.
func namedFields(args []Arg, positional int) (fields []field, err error) {
	if len(args) <= positional || (len(args)-positional)%2 != 0 {
		return nil, ErrArguments
	}
	for i := positional; i < len(args); i += 2 {
		name, ok := knownText(args[i])
		if !ok {
			return nil, ErrArguments
		}
		fields = append(fields, field{vector.Column{Name: name, Type: args[i+1].Type}, i + 1, wholeArgument})
	}
	return fields, nil
}

func structOf(fields []vector.Column) (vector.Type, error) {
	seen := map[string]bool{}
	for _, f := range fields {
		name := strings.ToLower(f.Name)
		switch {
		case (name == "") != (fields[0].Name == ""):
			return vector.Type{}, errors.New("either all fields of a struct have names, or none")
		case name != "" && seen[name]:
			return vector.Type{}, fmt.Errorf("a struct cannot have two fields named %s", showText(f.Name))
		}
		seen[name] = true
	}
	t := vector.StructType(fields...)
	return t, t.CheckLimits()
}

// packFields binds a function whose result is never NULL, and borrows its fields from the arguments.
func packFields(args []Arg, fields []field) (Bound, error) {
	if len(fields) == 0 {
		return Bound{}, ErrArguments
	}
	result, err := structOf(lists.Map(fields, func(f field) vector.Column { return f.Column }))
	children, scratch := make([]*vector.Vector, len(fields)), make([]vector.Vector, len(fields))
	return Bound{Params: typesOf(args), Result: result, SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		for k, f := range fields {
			if children[k] = args[f.arg]; f.child != wholeArgument {
				children[k] = children[k].Field(f.child, &scratch[k])
			}
		}
		out.BorrowChildren(children...)
		return nil
	}}, err
}

func bindStructExtract(args []Arg) (Bound, error) {
	if len(args) == 2 && args[0].Type.Kind == vector.Null {
		return Bound{Params: typesOf(args), Kernel: setAllNull}, nil
	}
	if len(args) != 2 || args[0].Type.Kind != vector.Struct {
		return Bound{}, ErrArguments
	}
	fields := args[0].Type.Fields()
	at, err := findField(fields, args[1])
	if err != nil {
		return Bound{}, err
	}
	var scratch vector.Vector
	return Bound{Params: typesOf(args), Result: fields[at].Type, SeesNulls: true, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		field := args[0].Field(at, &scratch)
		out.Share(field)
		out.DictionaryEncoding = field.DictionaryEncoding
		return nil
	}}, nil
}

func findField(fields []vector.Column, key Arg) (int, error) {
	name, isName := knownText(key)
	switch {
	case isName:
	case key.Constant == nil || key.Constant.Null || key.Type.Kind != vector.BigInt:
		return 0, errors.New("a field of a struct is chosen by a constant name or position")
	case key.Constant.Int < 1 || key.Constant.Int > int64(len(fields)):
		return 0, fmt.Errorf("the struct has no field number %d: they count from 1 to %d", key.Constant.Int, len(fields))
	default:
		return int(key.Constant.Int - 1), nil
	}
	at := fieldNamed(fields, name)
	if at < 0 {
		return 0, fmt.Errorf("%s has no field named %s", vector.StructType(fields...), showText(name))
	}
	return at, nil
}

func addsFields(replace bool) binder {
	return func(args []Arg) (Bound, error) {
		added, err := namedFields(args, 1)
		if err != nil || args[0].Type.Kind != vector.Struct {
			return Bound{}, ErrArguments
		}
		fields, own := fieldsOf(args, 0), args[0].Type.Fields()
		for _, f := range added {
			if at := fieldNamed(own, f.Name); replace && at >= 0 && fields[at].arg == 0 {
				fields[at] = f
			} else {
				fields = append(fields, f)
			}
		}
		return packFields(args, fields)
	}
}

func bindStructKeys(args []Arg) (Bound, error) {
	if len(args) != 1 || args[0].Type.Kind != vector.Struct {
		return Bound{}, ErrArguments
	}
	fields := args[0].Type.Fields()
	if unnamedFields(fields) {
		return Bound{}, errors.New("the fields of this struct have no names")
	}
	names := vector.NestedValue(textList(), lists.Map(fields, func(f vector.Column) vector.Value { return vector.TextValue(f.Name) })...)
	return Bound{Params: typesOf(args), Result: names.Type, Kernel: fillWith(names)}, nil
}

var bindStructContains = searchesFields(vector.Boolean)

// searchesFields binds a search for a value among the fields that it can be compared with. The result tells whether or where it is.
func searchesFields(result vector.Kind) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 2 || args[0].Type.Kind != vector.Struct {
			return Bound{}, ErrArguments
		}
		fields, wanted := args[0].Type.Fields(), args[1].Type
		if !unnamedFields(fields) {
			return Bound{}, errors.New("only a struct without names can be searched: struct_values drops them, and struct_keys lists them")
		}
		var comparable []int
		for k, f := range fields {
			if common, ok := widerType(f.Type, wanted); ok {
				wanted, comparable = common, append(comparable, k)
			}
		}
		for _, k := range comparable {
			fields[k].Type = wanted
		}
		var s searcher
		var rows []vector.Span
		return Bound{Params: []vector.Type{vector.StructType(fields...), wanted}, Result: result.Type(), Kernel: func(args []*vector.Vector, out *vector.Vector) error {
			clear(out.Ints)
			s.rows = vector.Sequence(s.rows, 0, out.Len())
			rows = spansOfRows(vector.Resize(rows, out.Len()), s.rows)
			for _, k := range slices.Backward(comparable) {
				for i, row := range s.find(rows, args[0].Children[k], args[1]) {
					if row >= 0 {
						out.Ints[i] = int64(k) + 1
					}
				}
			}
			for i, position := range out.Ints {
				if result == vector.Boolean {
					out.Ints[i] = min(position, 1)
				} else if position == 0 {
					out.SetNull(i)
				}
			}
			return nil
		}}, nil
	}
}
