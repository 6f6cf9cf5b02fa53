package functions

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

func jsonValueScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "json", Signature: "json(text)", Help: "Parses a text, as a cast to JSON does. The result has no white space.",
			Example: "json('[1, 2]')", Result: "[1,2]",
		},
		Bind: takesJSON(vector.JSONType(), copyFirstArgument),
	}, {
		Doc:  Doc{Name: "json_valid", Signature: "json_valid(text)", Help: "Whether a text is one JSON value.", Example: `json_valid('{"a":')`, Result: "false"},
		Bind: bindJSONValid,
	}, {
		Doc: Doc{
			Name: "json_contains", Signature: "json_contains(json, needle)",
			Help:    "Whether the JSON, or a value at any depth in it, has all the members and elements of the needle.",
			Example: `json_contains('[{"a": 1, "b": 2}]', '{"b": 2}')`, Result: "true",
		},
		Bind: takesJSON(vector.Boolean.Type(), func(args []*vector.Vector, out *vector.Vector) error {
			matcher := jsontext.Matcher{Meter: out.Meter()}
			for i := range out.Ints {
				out.Ints[i] = vector.Bit(matcher.Contains(args[0].Text(i), args[1].Text(i)))
			}
			return nil
		}, vector.JSON),
	}, {
		Doc: Doc{
			Name: "json_structure", Signature: "json_structure(json)", Help: "The JSON with a type in place of each scalar, and one element in each array.",
			Example: `json_structure('{"a": [1, 2.5]}')`, Result: `{"a":["DOUBLE"]}`,
		},
		Bind: func(args []Arg) (Bound, error) {
			var matcher jsontext.Matcher
			return takesJSON(vector.JSONType(), buildLongTexts(func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
				matcher.Meter = out.Meter()
				return matcher.AppendStructure(dst, args[0].Text(i)), nil
			}))(args)
		},
	}, {
		Doc: Doc{
			Name: "json_pretty", Signature: "json_pretty(json)", Help: "The JSON as text with line breaks and indentation.",
			Example: "length(json_pretty('[1]'))", Result: "9",
		},
		Bind: takesJSON(vector.Varchar.Type(), buildLongTexts(func(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
			return jsontext.AppendPretty(dst, args[0].Text(i), out.Exceeds), nil
		})),
	}, {
		Doc: Doc{
			Name: "json_merge_patch", Signature: "json_merge_patch(json, patch, ...)", Help: "Applies each patch as RFC 7396 says: its keys replace the others, and null removes one.",
			Example: `json_merge_patch('{"a": 1, "b": 2}', '{"a": null, "c": 3}')`, Result: `{"b":2,"c":3}`,
		},
		Bind: bindMergePatch,
	}, {
		Doc: Doc{
			Name: "to_json", Aliases: []string{"json_quote", "array_to_json", "row_to_json"}, Signature: "to_json(x)",
			Help:    "x as JSON. Text becomes a string, where a cast would parse it.",
			Example: "to_json('[1]')", Result: `"[1]"`,
		},
		Bind: func(args []Arg) (Bound, error) {
			if len(args) != 1 {
				return Bound{}, ErrArguments
			}
			return Bound{Params: typesOf(args), Result: vector.JSONType(), Kernel: buildLongTexts(appendAsJSON)}, nil
		},
	}, {
		Doc: Doc{Name: "json_array", Signature: "json_array(x, ...)", Help: "The array of values of any types.", Example: "json_array(1, 'a', NULL)", Result: `[1,"a",null]`},
		Bind: func(args []Arg) (Bound, error) {
			return Bound{Params: typesOf(args), Result: vector.JSONType(), SeesNulls: true, Kernel: buildLongTexts(appendArray)}, nil
		},
	}, {
		Doc: Doc{
			Name: "json_object", Signature: "json_object(key, value, ...)", Help: "The object of some keys, which are text, and values of any types.",
			Example: "json_object('a', 1, 'b', [2])", Result: `{"a":1,"b":[2]}`,
		},
		Bind: bindJSONObject,
	}}
}

func jsonForms() []Doc {
	return []Doc{{
		Name: "from_json", Aliases: []string{"json_transform"}, Signature: "from_json(json, structure)",
		Help:    "Converts JSON to the type that a constant structure describes, as `json_structure` writes one. What is missing or does not fit is NULL.",
		Example: `from_json('{"a": "5", "z": 0}', '{"a": "BIGINT", "b": ["DATE"]}')`, Result: `{"a":5,"b":null}`,
	}, {
		Name: "from_json_strict", Aliases: []string{"json_transform_strict"}, Signature: "from_json_strict(json, structure)",
		Help:    "The same, but what is missing or does not fit is an error.",
		Example: `from_json_strict('[1, 2]', '["DOUBLE"]')`, Result: "[1.0,2.0]",
	}, {
		Name: "json_group_structure", Signature: "json_group_structure(json)",
		Help:    "An aggregate: the `json_structure` that fits all the values of a group.",
		Example: `json_group_structure('{"a": 1.5}'::JSON)`, Result: `{"a":"DOUBLE"}`,
	}}
}

func bindJSONValid(args []Arg) (Bound, error) {
	if len(args) != 1 {
		return Bound{}, ErrArguments
	}
	param := vector.Varchar.Type()
	if args[0].Type.Kind == vector.JSON {
		param = args[0].Type
	}
	return Bound{Params: []vector.Type{param}, Result: vector.Boolean.Type(), Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Ints {
			isValid, _ := jsontext.Inspect(args[0].Text(i), out.Meter())
			out.Ints[i] = vector.Bit(isValid)
		}
		return nil
	}}, nil
}

// bindMergePatch takes NULL for a missing target, and gives NULL after a NULL patch.
func bindMergePatch(args []Arg) (Bound, error) {
	var merged, spare []byte
	var matcher jsontext.Matcher
	bound, err := takesJSON(vector.JSONType(), func(args []*vector.Vector, out *vector.Vector) error {
		matcher.Meter = out.Meter()
		for i := range out.Spans {
			merged = merged[:0]
			for _, patch := range args {
				switch {
				case patch.IsNull(i):
					merged = merged[:0]
				case len(merged) == 0 || merged[0] != '{': // as in DuckDB, the patch then keeps its nulls
					merged = append(merged[:0], patch.Text(i)...)
				default:
					merged, spare = matcher.AppendPatched(spare[:0], merged, patch.Text(i)), merged
				}
			}
			if out.Exceeds(len(merged)) {
				return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
			} else if out.SetText(i, merged); len(merged) == 0 {
				out.SetNull(i)
			}
		}
		return nil
	}, slices.Repeat([]vector.Kind{vector.JSON}, max(len(args)-1, 1))...)(args)
	bound.SeesNulls = true
	return bound, err
}

func appendAsJSON(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	return args[0].AppendJSONFor(out, dst, i), nil
}

func appendArray(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	start := len(dst)
	for k := 0; k < len(args) && !out.Exceeds(len(dst)); k++ {
		dst = args[k].AppendJSONFor(out, append(dst, ','), i)
	}
	return jsontext.Close(dst, start, "[]"), nil
}

func appendObject(dst []byte, args []*vector.Vector, i int, out *vector.Vector) ([]byte, error) {
	start := len(dst)
	for k := 0; k < len(args) && !out.Exceeds(len(dst)); k += 2 {
		if args[k].IsNull(i) {
			return nil, errors.New("a key of json_object is NULL")
		}
		dst = args[k+1].AppendJSONFor(out, append(args[k].AppendJSON(append(dst, ','), i), ':'), i)
	}
	return jsontext.Close(dst, start, "{}"), nil
}

func bindJSONObject(args []Arg) (Bound, error) {
	if len(args)%2 != 0 {
		return Bound{}, errors.New("json_object takes a value after each key")
	}
	for i := 0; i < len(args); i += 2 {
		if args[i].Type.Kind != vector.Varchar {
			return Bound{}, errors.New("the keys of json_object must be VARCHAR; cast them")
		}
	}
	return Bound{Params: typesOf(args), Result: vector.JSONType(), SeesNulls: true, Kernel: buildLongTexts(appendObject)}, nil
}
