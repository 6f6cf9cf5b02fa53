package operators

import (
	"strings"
	"testing"

	"github.com/mrql/mrql/expr"
)

func mustParse(t *testing.T, text, separator string) *FieldSpec {
	t.Helper()
	spec, err := ParseFieldSpec(text, separator)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestFieldSelectionMapper(t *testing.T) {
	for _, test := range []struct{ spec, line, want string }{
		{"0:1", "a,b,c", "a|b"},
		{"2,0,0:-1", "a,b,c", "c,a,a|a,b"},
		{"0:2-,1", "a,b,c,d", "a|b,c,d"},    // an open range comes last
		{"0:1-,3-", "a,b,c,d", "a|d"},       // and only the last one counts
		{"0:-", "a,b", "a|a,b"},             // a dash alone is every field
		{"0,9:8,1", "a,b", "a,|,b"},         // a listed field beyond the row keeps its separator
		{"0:5-", "a,b", "a|"},               // an open range there adds nothing
		{"0:1-", "a,,b,,", "a|,b"},          // empty fields at the end vanish
		{"0,,3-1:1", "a,b,c,d", "a|b"},      // empty items and backward ranges select nothing
		{"1,0", "a,b", "b,a|"},              // without a colon all is key
		{":1,2", "a,b,c", "b,c|"},           // without a key the value takes its place
		{"0:1-", "", "|"}, {"", "a,b", "|"}, // nothing to select
	} {
		m := FieldSelectionMapper{[]*expr.Expr{textAt(0)}, mustParse(t, test.spec, ",")}
		expectMapped(t, m, batch(column(test.line)), test.line+"|"+test.want)
	}
}

func TestFieldSeparatorIsLiteralText(t *testing.T) {
	expectMapped(t, FieldSelectionMapper{[]*expr.Expr{textAt(0)}, mustParse(t, "1,0:2", "::")}, batch(column("a::b::c")), "a::b::c|b::a|c")
	expectMapped(t, FieldSelectionMapper{[]*expr.Expr{textAt(0)}, mustParse(t, "1:0", ".")}, batch(column("ab.c")), "ab.c|c|ab")
}

func TestFieldSelectionReducer(t *testing.T) {
	pairs := batch(column("a,b"), column("c,d"))
	both := []*expr.Expr{textAt(0), textAt(1)}
	expectReduced(t, FieldSelectionReducer{both, mustParse(t, "2:1,3-", ",")}, pairs, "a,b|c,d|c|b,d")
	expectReduced(t, FieldSelectionReducer{Columns: both[1:]}, pairs, "c,d")
}

func TestBadFieldSpecs(t *testing.T) {
	for spec, want := range map[string]string{
		"1-:0": "only on the value side", "0:1:2": "more than one colon", "0: 1": `" 1" is not a field number`,
		"a:1": `"a" is not a field number`, "1-2-3": "is not a field number", "0-999999999": "more than 100000 fields",
	} {
		if _, err := ParseFieldSpec(spec, "\t"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", spec, err, want)
		}
	}
}
