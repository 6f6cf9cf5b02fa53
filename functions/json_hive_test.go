package functions

import (
	"testing"

	"github.com/mrql/mrql/vector"
)

// The results are Spark SQL's, except that a number keeps its text.
func TestGetJSONObject(t *testing.T) {
	const document = ` {"a":{"b":[1, 2.50,"x"]},"s":"t\u00e9","n":null,"l":[{"k":1},{"k":"v"},{"z":2}],"one":[{"k":"v"}],"d.e":3,"x y":4} `
	kernel, _ := newGetJSONObject(nil)
	for path, want := range map[string]string{
		"$.a": `{"b":[1,2.50,"x"]}`, "$.a.b[1]": "2.50", "$.s": "té", "$.l[*].k": `[1,"v"]`, "$.one[*].k": `"v"`,
		"$['d.e']": "3", "$.x y": "4", "$.a['b'][0]": "1",
		"$.a.b[9]": "", "$.a.b[-1]": "", "$.S": "", "$.n": "", "$.l[*].q": "", "$.l.k": "", "a": "", "$.": "", "$.*": "", "$..k": "", "$[": "", "": "",
	} {
		out := vector.New(vector.Varchar.Type(), 1)
		err := kernel([]*vector.Vector{vector.TextValue(document).Repeat(1), vector.TextValue(path).Repeat(1)}, out)
		if got := string(out.Text(0)); err != nil || got != want || out.IsNull(0) != (want == "") {
			t.Errorf("%s gave %q (error %v), want %q", path, got, err, want)
		}
	}
}
