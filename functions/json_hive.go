package functions

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

func hiveJSONScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "get_json_object", Signature: "get_json_object(text, path)",
			Help:    "Hive's `->>`, which gives NULL for malformed JSON or a malformed path. The path has `$`, `.key`, `['key']`, `[0]` and `[*]`.",
			Example: `get_json_object('{"a": [{"b": 1}, {"b": 2}]}', '$.a[*].b')`, Result: "[1,2]",
		},
		Bind: prepares(vector.Varchar, newGetJSONObject, vector.Varchar, vector.Varchar),
	}}
}

func newGetJSONObject([]Arg) (Kernel, error) {
	var (
		written string
		path    jsontext.Path
		valid   bool
		parts   [][]byte
	)
	return func(args []*vector.Vector, out *vector.Vector) error {
		for i := range out.Len() {
			if string(args[1].Text(i)) != written {
				written = string(args[1].Text(i))
				path, valid = parseHivePath(written)
			}
			parts = parts[:0]
			if isJSON, _ := jsontext.Inspect(args[0].Text(i), out.Meter()); valid && isJSON {
				var fits bool
				if parts, fits = path.AppendAll(parts, bytes.TrimSpace(args[0].Text(i)), maxElements(out), out.Meter()); !fits {
					return &vector.RowError{Row: i, Err: vector.ErrTooLarge}
				}
			}
			switch many := path.SelectsMany(); {
			case len(parts) == 0 || !many && jsontext.IsNull(parts[0]):
				out.SetNull(i)
			case !many:
				out.EndText(i, jsontext.AppendUnquoted(out.Data, parts[0]))
			case len(parts) == 1:
				out.EndText(i, jsontext.AppendCompact(out.Data, parts[0]))
			default:
				array := append(out.Data, '[')
				for _, part := range parts {
					array = append(jsontext.AppendCompact(array, part), ',')
				}
				out.EndText(i, append(array[:len(array)-1], ']'))
			}
		}
		return nil
	}, nil
}

func parseHivePath(text string) (path jsontext.Path, valid bool) {
	for text, valid = strings.CutPrefix(text, "$"); valid && text != ""; {
		var step jsontext.Step
		switch {
		case strings.HasPrefix(text, "['"):
			step.OfObject = true
			step.Key, text, valid = strings.Cut(text[2:], "']")
		case text[0] == '[':
			var inside string
			inside, text, valid = strings.Cut(text[1:], "]")
			index, err := strconv.ParseUint(inside, 10, 31)
			step = jsontext.Step{OfArray: true, Index: int64(index), Wildcard: inside == "*"}
			valid = valid && (err == nil || step.Wildcard)
		default:
			end := 1 + strings.IndexAny(text[1:]+".", ".[")
			step, valid, text = jsontext.Step{OfObject: true, Key: text[1:end]}, text[0] == '.' && end > 1, text[end:]
		}
		path = append(path, step)
	}
	return path, valid
}
