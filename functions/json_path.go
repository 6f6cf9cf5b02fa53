package functions

import (
	"errors"

	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

func jsonPathScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "json_extract", Aliases: []string{"json_extract_path"}, Signature: "json_extract(json, path)",
			Help:    "The JSON at a path, or NULL if there is none. Also written `json -> path`.",
			Example: `json_extract('{"a": [1, "x"]}', '$.a[#-1]')`, Result: `"x"`,
		},
		Bind: atPath(vector.JSONType(), setPartsWhere(func([]byte) bool { return true })),
	}, {
		Doc: Doc{
			Name: "json_extract_string", Aliases: []string{"json_extract_path_text"}, Signature: "json_extract_string(json, path)",
			Help:    "The same as text: a string has no quotes, and null is NULL. Also written `json ->> path`.",
			Example: `json_extract_string('{"a": [1, "x"]}', '/a/1')`, Result: "x",
		},
		Bind: atPath(vector.Varchar.Type(), unquote),
	}, {
		Doc: Doc{
			Name: "json_value", Signature: "json_value(json, path)", Help: "The JSON of the scalar at a path, as text. NULL for null, an object or an array.",
			Example: `json_value('{"a": "x"}', 'a')`, Result: `"x"`,
		},
		Bind: atPath(vector.Varchar.Type(), setPartsWhere(func(part []byte) bool { return isNotNull(part) && !jsontext.IsContainer(part[0]) })),
	}, {
		Doc: Doc{
			Name: "json_exists", Signature: "json_exists(json, path)", Help: "Whether there is a value at a path, even null.",
			Example: `json_exists('{"a": null}', 'a')`, Result: "true",
		},
		Bind: atPath(vector.Boolean.Type(), func(out *vector.Vector, _ []byte, parts []vector.Span) {
			for i, part := range parts {
				out.Ints[i] = vector.Bit(part.Len() > 0)
			}
		}),
	}, {
		Doc: Doc{
			Name: "json_type", Signature: "json_type(json [, path])", Help: "OBJECT, ARRAY, VARCHAR, BOOLEAN, UBIGINT, BIGINT (if negative), DOUBLE or NULL, as text.",
			Example: `json_type('{"a": [1]}', 'a')`, Result: "ARRAY",
		},
		Bind: atOptionalPath(vector.Varchar.Type(), func(out *vector.Vector, i int, part []byte) {
			out.EndText(i, append(out.Data, jsontext.TypeOf(part)...))
		}),
	}, {
		Doc: Doc{
			Name: "json_keys", Signature: "json_keys(json [, path])", Help: "The list of an object's keys, which is empty for another value.",
			Example: `json_keys('{"id": 7, "geo": {"lat": 1}}')`, Result: `["id","geo"]`,
		},
		Bind: atOptionalPath(vector.ListType(vector.Varchar.Type()), func(out *vector.Vector, i int, part []byte) {
			keys := out.Elements()
			out.Spans[i].Start = uint32(keys.Len())
			for key := range jsontext.Members(part) {
				appendUnquoted(keys, key)
			}
			out.Spans[i].End = uint32(keys.Len())
		}),
	}, {
		Doc: Doc{
			Name: "json_array_length", Signature: "json_array_length(json [, path])", Help: "The number of an array's elements, or 0 for another value.",
			Example: "json_array_length('[1, [2, 3]]')", Result: "2",
		},
		Bind: atOptionalPath(vector.BigInt.Type(), func(out *vector.Vector, i int, part []byte) { out.Ints[i] = jsontext.Length(part) }),
	}}
}

// A partsKernel sets each row of out from a part of data, which is empty where a path led nowhere.
type partsKernel func(out *vector.Vector, data []byte, parts []vector.Span)

func setPartsWhere(wanted func(part []byte) bool) partsKernel {
	return func(out *vector.Vector, data []byte, parts []vector.Span) {
		out.Borrow(data)
		for i, part := range parts {
			if out.Spans[i] = part; part.Len() == 0 || !wanted(data[part.Start:part.End]) {
				out.SetNull(i)
			}
		}
	}
}

// spanIn returns the place of a slice of data, which is empty for nil.
func spanIn(data, part []byte) vector.Span {
	if part == nil {
		return vector.Span{}
	}
	start := cap(data) - cap(part)
	return vector.Span{Start: uint32(start), End: uint32(start + len(part))}
}

func eachPart(set func(out *vector.Vector, i int, part []byte)) partsKernel {
	return func(out *vector.Vector, data []byte, parts []vector.Span) {
		for i, part := range parts {
			switch {
			case part.Len() == 0:
				out.SetNull(i)
			case out.Type.Kind == vector.BigInt && repeats(parts, i):
				out.Set(i, out, i-1)
			default:
				set(out, i, data[part.Start:part.End])
			}
		}
	}
}

func (k partsKernel) ofWholeValues(args []*vector.Vector, out *vector.Vector) error {
	k(out, args[0].Data, args[0].Spans)
	return nil
}

func atOptionalPath(result vector.Type, set func(out *vector.Vector, i int, part []byte)) binder {
	return overloads(atPath(result, eachPart(set)), takesJSON(result, eachPart(set).ofWholeValues))
}

var errComputedWildcard = errors.New("a JSON path with a wildcard must be a constant, and not in a list")

// pathReader reads the paths of a function's rows, each text once while it repeats.
type pathReader struct {
	text string
	path jsontext.Path
}

func (r *pathReader) at(paths *vector.Vector, i int) (_ jsontext.Path, err error) {
	switch {
	case paths.Type.Kind == vector.BigInt:
		r.path = append(r.path[:0], jsontext.Step{Index: paths.Ints[i], OfArray: true})
	case string(paths.Text(i)) != r.text:
		path, err := jsontext.ParsePath(string(paths.Text(i)))
		if err != nil {
			return nil, err
		}
		if path.SelectsMany() {
			return nil, errComputedWildcard
		}
		r.text, r.path = string(paths.Text(i)), path
	}
	return r.path, nil
}

// atPath binds a function of JSON and a path. With a wildcard, or a list of paths, it gives a list of results.
func atPath(result vector.Type, kernel partsKernel) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 2 {
			return Bound{}, ErrArguments
		}
		bound, err := takesJSON(vector.ListType(result), nil)(args[:1])
		paths := vector.Varchar.Type()
		switch text, isConstant := knownText(args[1]); {
		case err != nil:
		case args[1].Type.Kind == vector.List && !args[1].Type.Element().Kind.IsNumber():
			paths, bound.Kernel = vector.ListType(paths), atEachPath(kernel)
		case args[1].Type.IsInteger():
			paths, bound.Result, bound.Kernel = vector.BigInt.Type(), result, atOnePath(kernel)
		case args[1].Type != paths && args[1].Type.Kind != vector.Null:
			err = ErrArguments
		default:
			var path jsontext.Path
			if isConstant {
				path, err = jsontext.ParsePath(text)
			}
			if bound.Kernel = atWildcard(path, kernel); !path.SelectsMany() {
				bound.Result, bound.Kernel = result, atOnePath(kernel)
			}
		}
		bound.Params = append(bound.Params, paths)
		return bound, err
	}
}

func atOnePath(kernel partsKernel) Kernel {
	var paths pathReader
	var parts []vector.Span
	return func(args []*vector.Vector, out *vector.Vector) error {
		in := args[0]
		parts = vector.Resize(parts, in.Len())
		for i := range parts {
			if repeatsCall(args, i) {
				parts[i] = parts[i-1]
				continue
			}
			path, err := paths.at(args[1], i)
			if err != nil {
				return &vector.RowError{Row: i, Err: err}
			}
			parts[i] = spanIn(in.Data, path.Find(in.Text(i)))
		}
		kernel(out, in.Data, parts)
		return nil
	}
}

// intoLists makes each row a list of the results for the parts that find appends.
func intoLists(kernel partsKernel, find func(dst [][]byte, args []*vector.Vector, i int, out *vector.Vector) ([][]byte, error)) Kernel {
	var found [][]byte
	var parts []vector.Span
	return func(args []*vector.Vector, out *vector.Vector) (err error) {
		parts = parts[:0]
		for i, size := 0, 0; i < len(out.Spans); i++ {
			if found, err = find(found[:0], args, i, out); err != nil {
				return &vector.RowError{Row: i, Err: err}
			}
			out.Spans[i] = vector.Span{Start: uint32(len(parts)), End: uint32(len(parts) + len(found))}
			for _, part := range found {
				// Parts may hold each other, and so be far larger than the value.
				if size += len(part); out.Exceeds(size) {
					return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
				}
				parts = append(parts, spanIn(args[0].Data, part))
			}
		}
		out.Elements().Reset(out.Type.Element(), len(parts))
		kernel(out.Elements(), args[0].Data, parts)
		return nil
	}
}

func atWildcard(path jsontext.Path, kernel partsKernel) Kernel {
	return intoLists(kernel, func(dst [][]byte, args []*vector.Vector, i int, out *vector.Vector) ([][]byte, error) {
		if dst, fits := path.AppendAll(dst, args[0].Text(i), maxElements(out), out.Meter()); fits {
			return dst, nil
		}
		return nil, vector.ErrTooLarge
	})
}

func atEachPath(kernel partsKernel) Kernel {
	var readers []pathReader
	return intoLists(kernel, func(dst [][]byte, args []*vector.Vector, i int, out *vector.Vector) ([][]byte, error) {
		list, paths := args[1].Spans[i], args[1].Elements()
		readers = vector.Extend(readers, list.Len())
		for k := range list.Len() {
			if paths.IsNull(int(list.Start) + k) {
				return nil, errors.New("a list of JSON paths cannot hold NULL")
			}
			path, err := readers[k].at(paths, int(list.Start)+k)
			if err != nil {
				return nil, err
			}
			out.Meter().Spend(args[0].Spans[i].Len())
			dst = append(dst, path.Find(args[0].Text(i)))
		}
		return dst, nil
	})
}
