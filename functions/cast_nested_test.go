package functions

import (
	"errors"
	"testing"

	"github.com/mrql/mrql/vector"
)

// pairType returns a STRUCT with one field for each letter of names, in which a space stands for no name.
func pairType(names string, types ...vector.Type) vector.Type {
	fields := make([]vector.Column, len(types))
	for i, t := range types {
		if fields[i].Type = t; names[i] != ' ' {
			fields[i].Name = names[i : i+1]
		}
	}
	return vector.StructType(fields...)
}

func TestNestedCasts(t *testing.T) {
	text, integer, list := vector.Varchar.Type(), vector.BigInt.Type(), vector.ListType
	for _, c := range []struct {
		text        string
		via, to     vector.Type
		want, ifTry string // want is empty for an error
	}{
		{`[a, b c , "d,e", 'f', NULL, "null", [x,y], , it's]`, text, list(text), `["a","b c","d,e","f",null,"null","[x,y]","","it's"]`, ""},
		{`["a\n\u00e9", 'b\'c']`, text, list(text), `["a\né","b'c"]`, ""},
		{` [[1], [], null, [2, NULL]]`, text, list(list(integer)), `[[1],[],null,[2,null]]`, ""},
		{`[1, x]`, text, list(integer), "", `[1,null]`},
		{`[1`, text, list(integer), "", `null`},
		{`[1],[2]`, text, list(text), "", `null`},
		{`{'B': 12:30, a: 1}`, text, pairType("abc", integer, text, integer), `{"a":1,"b":"12:30","c":null}`, ""},
		{`(1, x)`, text, pairType("ab", integer, text), `{"a":1,"b":"x"}`, ""},
		{`{"":1,"":"x"}`, text, pairType("  ", integer, text), `[1,"x"]`, ""},
		{`{z: 1}`, text, pairType("a", integer), "", `null`},
		{`{k=v, 12:30 = "a=b"}`, text, vector.MapType(text, text), `{"k":"v","12:30":"a=b"}`, ""},
		{`{"[1]": [2]}`, text, vector.MapType(list(integer), list(integer)), `{"[1]":[2]}`, ""},
		{`{a=1, a=2}`, text, vector.MapType(text, integer), "", `null`},
		{`{1=1, 01=2}`, vector.MapType(text, text), vector.MapType(integer, text), "", `null`},
		{`{x=1}`, vector.MapType(text, text), vector.MapType(integer, text), "", `null`},
		{`{a: 1, c: 3}`, pairType("ac", integer, integer), pairType("ba", integer, text), `{"b":null,"a":"1"}`, ""},
		{`{a: 1, b: 2}`, pairType("ab", integer, text), vector.MapType(text, integer), `{"a":1,"b":2}`, ""},
		{`[{a: x}, NULL]`, list(pairType("a", text)), list(pairType("a", integer)), "", `[{"a":null},null]`},
	} {
		// The case comes after two NULLs, so that an error must be renumbered.
		in := vector.NullValue(text).Repeat(3)
		in.Set(2, vector.TextValue(c.text).Repeat(1), 0)
		in, err := newColumnCast(text, c.via, CastOptions{})(in, in)
		if err != nil {
			t.Fatal(err)
		}
		out, err := newColumnCast(c.via, c.to, CastOptions{})(in, in)
		if c.want == "" {
			if at, ok := errors.AsType[*vector.RowError](err); !ok || at.Row != 2 {
				t.Errorf("%s as %s: error %#v", c.text, c.to, err)
			}
			out, err = newColumnCast(c.via, c.to, CastOptions{Try: true})(in, in)
		}
		if err != nil {
			t.Errorf("%s as %s: %v", c.text, c.to, err)
		} else if got := string(out.AppendJSON(nil, 2)); got != c.want+c.ifTry || out.Type != c.to {
			t.Errorf("%s as %s = %s, want %s", c.text, c.to, got, c.want+c.ifTry)
		}
	}
}

func TestCastOfListsSeesOnlyTheirElements(t *testing.T) {
	lists := vector.New(vector.ListType(vector.Varchar.Type()), 3)
	for _, text := range []string{"unused", "1", "2", "bad"} {
		lists.Elements().Append(vector.TextValue(text).Repeat(1), nil)
	}
	cast := newColumnCast(lists.Type, vector.ListType(vector.BigInt.Type()), CastOptions{})
	copy(lists.Spans, []vector.Span{{Start: 1, End: 3}, {}, {Start: 2, End: 4}})
	if _, err := cast(lists.Slice(0, 2), lists); err != nil {
		t.Error(err)
	}
	_, err := cast(lists, lists)
	if at, ok := errors.AsType[*vector.RowError](err); !ok || at.Row != 2 {
		t.Errorf("error %#v", err)
	}
}

func TestUnifyNested(t *testing.T) {
	text, integer, double, list := vector.Varchar.Type(), vector.BigInt.Type(), vector.Double.Type(), vector.ListType
	days := vector.NestedValue(list(text), vector.TextValue("2024-03-05"))
	for _, c := range []struct {
		a    vector.Type
		b    Arg
		want string
	}{
		{list(integer), Arg{Type: list(double)}, "DOUBLE[]"},
		{list(list(integer)), Arg{Type: list(vector.Type{})}, "BIGINT[][]"},
		{list(integer), Arg{Type: list(text)}, ""},
		{list(integer), Arg{Type: integer}, ""},
		{list(vector.Date.Type()), Arg{Type: days.Type, Constant: &days}, "DATE[]"},
		{pairType("ab", integer, text), Arg{Type: pairType("cA", text, double)}, "STRUCT(a DOUBLE, b VARCHAR, c VARCHAR)"},
		{pairType("aA", integer, text), Arg{Type: pairType("A", text)}, "STRUCT(a BIGINT, A VARCHAR)"},
		{pairType("  ", double, text), Arg{Type: pairType("ab", integer, text)}, "STRUCT(a DOUBLE, b VARCHAR)"},
		{pairType(" ", double), Arg{Type: pairType("ab", integer, text)}, ""},
		{vector.MapType(text, integer), Arg{Type: vector.MapType(text, double)}, "MAP(VARCHAR, DOUBLE)"},
	} {
		if got, ok := Unify([]Arg{{Type: c.a}, c.b}); ok != (c.want != "") || ok && got.String() != c.want {
			t.Errorf("%s and %s meet in %s, %t", c.a, c.b.Type, got, ok)
		}
	}
}
