package expr

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// A longCall is a function, or else a cast, of values that make its result far larger than longLimit, or take it many steps.
type longCall struct {
	name  string
	args  []any // texts, integers or Values; for a cast, one and then the Type
	grows bool
}

const longLimit = 1 << 18

func longCalls() []longCall {
	const n = 1 << 17
	repeat := strings.Repeat
	asJSON := func(text string) vector.Value { return vector.Value{Type: vector.JSONType(), Text: text} }
	text, array := repeat("é, ", n), "["+repeat("1,", n)+"1]"
	deep := asJSON(repeat("[", 300) + repeat("1,", 2000) + "1" + repeat("]", 300))
	numbers := vector.New(vector.ListType(bigint), 1)
	numbers.Elements().Reset(bigint, n)
	numbers.Spans[0].End = n
	list := numbers.Value(0)
	return []longCall{
		{"upper", []any{text}, true}, {"bin", []any{text}, true}, {"url_encode", []any{text}, true}, {"translate", []any{text, ",", "€"}, true},
		{"replace", []any{text, ",", "--"}, true}, {"string_split", []any{text, ","}, true}, {"regexp_extract_all", []any{text, ","}, true},
		{"parse_path", []any{repeat("a/", n)}, true}, {"url_parameters", []any{"?" + repeat("a&", n)}, true},
		{"to_json", []any{list}, true}, {"json_array", []any{list, 1}, true}, {"printf", []any{"%s", list}, true},
		{"json_pretty", []any{asJSON(array)}, true}, {"array_to_string", []any{asJSON(array), "---"}, true},
		{"json_extract", []any{deep, "$..*"}, true}, {"json_type", []any{deep, "$..*..*..*"}, true}, {"get_json_object", []any{array, "$[*]"}, true},
		{functions.JSONNodes, []any{deep, "$", vector.BoolValue(true)}, true},
		{"", []any{list, varchar}, true}, {"", []any{list, vector.ListType(varchar)}, false},
		{"", []any{array, list.Type}, true}, {"", []any{asJSON(array), list.Type}, true}, {"", []any{array, vector.JSONType()}, false},
		{"md5", []any{text}, false}, {"sha256", []any{text}, false}, {"initcap", []any{text}, true}, {"length_grapheme", []any{text}, false},
		{"ilike", []any{text, "%éé%"}, false}, {"regexp_matches", []any{text, `^[^x]*\d$|\d\d`}, false}, {"jaccard", []any{text, "a"}, false},
		{"json_contains", []any{asJSON(array), asJSON("[2]")}, false}, {"json_structure", []any{asJSON(array)}, false},
	}
}

func (c longCall) run(t *testing.T, out *vector.Vector) (err error) {
	t.Helper()
	defer interrupt.Recover(&err)
	e := &Expr{Op: Call, Name: c.name}
	var columns []*vector.Vector
	for _, arg := range c.args {
		value, _ := arg.(vector.Value)
		switch arg := arg.(type) {
		case string:
			value = vector.TextValue(arg)
		case int:
			value = vector.IntValue(int64(arg))
		case vector.Type:
			e.Op, e.Type = Cast, arg
			continue
		}
		e.Args, columns = append(e.Args, NewConstant(value)), append(columns, value.Repeat(1))
	}
	bound, err := bind(e)
	if err != nil {
		t.Fatalf("%s: %v", c.name, err)
	}
	out.Reset(bound.Result, 1)
	return bound.Kernel(columns, out)
}

func TestKernelsStopWithinOneLongValue(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for n, c := range longCalls() {
		var interrupted, limited vector.Vector
		interrupted.SetMeter(interrupt.NewMeter(ended))
		if err := c.run(t, &interrupted); !errors.Is(err, context.Canceled) {
			t.Errorf("call %d, %s, is not interrupted: %.200v", n, c.name, err)
		}
		if limited.SetLimit(longLimit); c.grows {
			if err := c.run(t, &limited); !errors.Is(err, vector.ErrTooLarge) {
				t.Errorf("call %d, %s, passes the limit: %.200v", n, c.name, err)
			}
		}
	}
}

func TestALongTextChangesAsItsPartsDo(t *testing.T) {
	const part, times = "aé€😀\xff\x80\x80\x80\x80 ", 20_000
	for _, name := range []string{"upper", "hex", "url_encode"} {
		var short, long vector.Vector
		err := errors.Join(longCall{name: name, args: []any{part}}.run(t, &short), longCall{name: name, args: []any{strings.Repeat(part, times)}}.run(t, &long))
		if err != nil || string(long.Text(0)) != strings.Repeat(string(short.Text(0)), times) {
			t.Errorf("%s differs, or fails with %v", name, err)
		}
	}
}
