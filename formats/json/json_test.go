package json

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

func lines(texts ...string) string { return strings.Join(texts, "\n") + "\n" }

// valuesOfA returns a record for each value.
func valuesOfA(values string) string {
	return `{"a":` + strings.ReplaceAll(values, " ", "}\n{\"a\":") + "}\n"
}

type example struct {
	text    string
	options []format.Field
	want    string
}

func checkExamples(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			got := request{texts: []string{e.text}, options: e.options}.everyWay(t, testenv.Pick([]int{7, 16}, []int{1, 2, 7, 16})...).String()
			if start, cut := strings.CutSuffix(e.want, "..."); got != e.want && (!cut || !strings.HasPrefix(got, start)) {
				t.Errorf("got  %s\nwant %s", got, e.want)
			}
		})
	}
}

func TestLayouts(t *testing.T) {
	examples := map[string]example{
		"empty":           {want: "json NULL; a.json holds no values, so its columns are not known"},
		"empty array":     {text: " [ ]\n", want: "json NULL; a.json holds no values, so its columns are not known"},
		"no keys":         {text: "{}\n{}", want: "json JSON; {}; {}"},
		"numbers":         {text: "[1, 2.5, null]", want: "json DECIMAL(1); 1.0; 2.5; null"},
		"lines of arrays": {text: "[1, 2]\n[]\n", want: "json BIGINT[]; [1,2]; []"},
		"null row":        {text: `[{"a":1},null]`, want: "a BIGINT; 1; null"},
		"whole records":   {text: "{\"a\": 1}\n5", options: option("records", false), want: `json JSON; {"a":1}; 5`},
		"given format":    {text: "[1, 2]\n", options: option("format", "newline_delimited"), want: "json BIGINT[]; [1,2]"},
		"unknown format":  {options: option("format", "rows"), want: "read_json: the option format takes 'newline_delimited', 'array', 'unstructured', not 'rows'"},
		"latin-1":         {text: "{\"a\":\"caf\xe9\"}", options: option("encoding", "latin1"), want: `a VARCHAR; "café"`},
	}
	const first, second = `{"a":1,"b":{"c":"]},\"\\"}}`, `{"a":2,"b":[]}`
	for name, text := range map[string]string{
		"lines":            lines(first, second),
		"no last line end": first + "\n" + second,
		"as Windows saves": "\xef\xbb\xbf" + first + "\r\n\r\n \t\r\n" + second + "\r\n",
		"CR":               first + "\r" + second + "\r",
		"run together":     first + second,
		"array":            "[" + first + "," + second + "]",
		"array with a BOM": "\xef\xbb\xbf\r\n[" + first + ",\r\n" + second + "\r\n]\r\n",
		"arrays":           lines("["+first+"]", "[]", "["+second+"]"),
		"pretty":           lines("{", ` "a" : 1 ,`, ` "b": {`, `  "c": "]},\"\\"`, " }", "}", `{"a":`, `2, "b": [`, "]}"),
		"pretty later":     lines(first, `{"a":2,`, `"b":[]}`),
	} {
		examples[name] = example{text: text, want: `a BIGINT, b JSON; 1 {"c":"]},\"\\"}; 2 []`}
	}
	checkExamples(t, examples)
}

func TestKeys(t *testing.T) {
	checkExamples(t, map[string]example{
		"missing":     {text: lines(`{"a":1}`, `{"b":2}`, `{}`), want: "a BIGINT, b BIGINT; 1 null; null 2; null null"},
		"reordered":   {text: lines(`{"a":1,"b":2}`, `{"b":4,"a":3}`), want: "a BIGINT, b BIGINT; 1 2; 3 4"},
		"repeated":    {text: lines(`{"a":1,"a":2}`), want: "a BIGINT; 2"},
		"escaped":     {text: lines(`{"é":1}`, `{"\u00e9":2}`), want: "é BIGINT; 1; 2"},
		"either case": {text: lines(`{"Id":1}`, `{"ID":2.5}`), want: "Id DECIMAL(1); 1.0; 2.5"},
		"both cases":  {text: lines(`{"id":1,"ID":2}`, `{"ID":3}`), want: "id BIGINT, ID_1 BIGINT; 1 2; null 3"},
		"empty":       {text: lines(`{"":1}`), want: "column0 BIGINT; 1"},
		"long alike": {
			text: lines(`{"a rather long name, 1":1}`, `{"a rather long name, 2":2}`, `{"a rather long name, 1":3}`),
			want: "a rather long name, 1 BIGINT, a rather long name, 2 BIGINT; 1 null; null 2; 3 null",
		},
	})
}

func TestTypes(t *testing.T) {
	examples := map[string]example{}
	for values, want := range map[string]string{
		`null`:                       `NULL; null`,
		`true false null`:            `BOOLEAN; true; false; null`,
		`0 -9223372036854775808`:     `BIGINT; 0; -9223372036854775808`,
		`1 12345678901234567891`:     `DECIMAL(0); 1; 12345678901234567891`,
		`0.1 -19.99 3`:               `DECIMAL(2); 0.10; -19.99; 3.00`,
		`1.5 2E3 -0.0 -7`:            `DOUBLE; 1.5; 2000.0; -0.0; -7.0`,
		`1 NaN -Infinity "Infinity"`: `DOUBLE; 1.0; "NaN"; "-Infinity"; "Infinity"`,
		`1e3 12345678901234567891`:   `VARCHAR; "1e3"; "12345678901234567891"`,
		`1e999`:                      `VARCHAR; "1e999"`,
		`"0460" "12" "" "NA"`:        `VARCHAR; "0460"; "12"; ""; "NA"`,
		`"2024-02-29"`:               `DATE; "2024-02-29"`,
		`"2026-02-29"`:               `VARCHAR; "2026-02-29"`,
		`"2026-01-31" "2026-01-31T09:30:00.5+01:00"`: `TIMESTAMP WITH TIME ZONE; "2026-01-31 00:00:00+00"; "2026-01-31 08:30:00.5+00"`,
		`"2026-01-31T09:30:00.123456789Z"`:           `TIMESTAMPTZ_NS; "2026-01-31 09:30:00.123456789+00"`,
		`1.50 "x" true`:                              `VARCHAR; "1.50"; "x"; "true"`,
		`1 "1" [NaN] {}`:                             `JSON; 1; "1"; ["NaN"]; {}`,
		`"\t\/\u0041\ud83d\ude00" "\udcff"`:          `VARCHAR; "\t/A😀"; "\udcff"`,
		strings.Repeat("9", 39):                      `VARCHAR; "` + strings.Repeat("9", 39) + `"`,
	} {
		examples[values] = example{text: valuesOfA(values), want: "a " + want}
	}
	checkExamples(t, examples)
}

func TestNestedTypes(t *testing.T) {
	examples := map[string]example{}
	for values, want := range map[string]string{
		`[1,null] [] null [2.5]`:               `DECIMAL(1)[]; [1.0,null]; []; null; [2.5]`,
		`[[1],[]] [null,[2,3]]`:                `BIGINT[][]; [[1],[]]; [null,[2,3]]`,
		`[] []`:                                `NULL[]; []; []`,
		`{} {}`:                                `MAP(VARCHAR, NULL); {}; {}`,
		`{"x":1} {} {"y":["2026-01-31"]}`:      `STRUCT(x BIGINT, y DATE[]); {"x":1,"y":null}; {"x":null,"y":null}; {"x":null,"y":["2026-01-31"]}`,
		`{"x":1} {"X":2}`:                      `STRUCT(x BIGINT); {"x":1}; {"x":2}`,
		`{"x":1,"X":2} {"X":3}`:                `STRUCT(x BIGINT, X BIGINT); {"x":1,"X":2}; {"x":null,"X":3}`,
		`{"x":[1],"y":2,"x":[3,4]}`:            `STRUCT(x BIGINT[], y BIGINT); {"x":[3,4],"y":2}`,
		`{"x":[1]},"a":{"y":2}`:                `STRUCT(x BIGINT[], y BIGINT); {"x":null,"y":2}`,
		`{"":1,"k":2,"\u006b":3} null {"k":4}`: `MAP(VARCHAR, BIGINT); {"":1,"k":3}; null; {"k":4}`,
		`[1,"1",true]`:                         `JSON[]; [1,"1",true]`,
		`{"x":[1]} {"x":{"y":2}}`:              `STRUCT(x JSON); {"x":[1]}; {"x":{"y":2}}`,
	} {
		examples[values] = example{text: valuesOfA(values), want: "a " + want}
	}
	var rare, wide []string
	for i := range manyKeys + 1 {
		rare, wide = append(rare, fmt.Sprintf(`{"k%d":%[1]d}`, i)), append(wide, fmt.Sprintf(`"k%d":%[1]d`, i))
	}
	many := "{" + strings.Join(wide, ",")
	examples["rare keys"] = example{text: valuesOfA(strings.Join(rare[:rareKey+1], " ")), want: `a MAP(VARCHAR, BIGINT); {"k0":0}; {"k1":1}...`}
	examples["many keys"] = example{text: valuesOfA(many + `,"k0":7}`), want: `a MAP(VARCHAR, BIGINT); {"k1":1,...`}
	examples["many unlike keys"] = example{text: valuesOfA(many + `,"name":"x"}`), want: `a STRUCT(k0 BIGINT, ...`}
	checkExamples(t, examples)
}

func TestOptions(t *testing.T) {
	typed := func(name string) []format.Field { return option("types", option("A", name)) }
	checkExamples(t, map[string]example{
		"number":      {valuesOfA(`"0460" 7 null`), typed("BIGINT"), "a BIGINT; 460; 7; null"},
		"open scale":  {valuesOfA(`"1.25" 2`), typed("DECIMAL"), "a DECIMAL(2); 1.25; 2.00"},
		"text":        {valuesOfA(`1.0 [1] "\n"`), typed("VARCHAR"), `a VARCHAR; "1.0"; "[1]"; "\n"`},
		"JSON":        {valuesOfA(`1 "1"`), typed("json"), `a JSON; 1; "1"`},
		"misfit":      {valuesOfA(`1 "x"`), typed("BIGINT"), `a.json, line 2, column a: "x" is not a BIGINT...`},
		"skipped":     {valuesOfA(`1 "x"`), append(typed("BIGINT"), option("ignore_errors", true)...), "a BIGINT; 1; skipped 1 malformed row; the first is a.json, line 2..."},
		"no such key": {`{"aa":1}`, option("types", option("aab", "DATE")), `the option types names "aab", which is not a column of a.json; did you mean "aa"?`},
		"all_varchar": {`{"a":1.0,"b":[2]}`, option("all_varchar", true), `a VARCHAR, b BIGINT[]; "1.0" [2]`},
		"nullstr":     {valuesOfA(`1 "-"`), option("nullstr", "-"), "a BIGINT; 1; null"},
		"dateformat":  {valuesOfA(`"03/04/2026"`), option("dateformat", "%d/%m/%Y"), `a DATE; "2026-04-03"`},
	})
}

func TestFaults(t *testing.T) {
	const good = `{"a":1,"b":"x"}`
	examples := map[string]example{
		"unclosed array": {text: "[" + good + ",\n" + good + "\n\n", want: "a.json, line 2: the JSON ends where a comma or ] should be"},
		"cut array":      {text: "[" + good + ",\n" + good + ",", want: "a.json, line 2: the JSON ends where a value should be"},
		"last comma":     {text: "[" + good + ",\n]", want: `a.json, line 2: the JSON has "]" where a value should be`},
		"no comma":       {text: "[" + good + "\n" + good + "]", want: `a.json, line 2: the JSON has "{\"a\":1," where a comma or ] should be`},
		"after array":    {text: "[" + good + "]\n,1", want: `a.json, line 2: the JSON has "," where an array should be`},
		"in pretty":      {text: lines("{", `"a": 1,`, `"b": "x`, "}"), options: option("ignore_errors", true), want: "a.json, line 3: the line ends inside a JSON string"},
		"cut pretty":     {text: lines("{", `"a": 1}`, "{", `"a": [`), want: "a.json, line 4: the JSON ends where a value should be"},
		"two words":      {text: "1\ntruefalse\n", want: `a.json, line 2: the JSON has "false" where the end of the value should be...`},
		"deep enough":    {text: `{"a":` + strings.Repeat("[", jsontext.MaxDepth-1) + strings.Repeat("]", jsontext.MaxDepth-1) + "}", want: "a JSON[][]..."},
	}
	for _, bad := range []string{
		`{"a":01}`, `{"a":1.}`, `{"a":-}`, `{"a":1e}`, `{"a":1.5.2}`, `{"a":123456789x}`, `{"a":+1}`, `{"a":tru}`, `{"a":}`, `{"a" 1}`, `{a:1}`, `{"a":1,}`, `{,"a":1}`,
		`{"a":1"b":"x"}`, `{"a":1,"b":"x"`, `{"a":1,"b":"x}`, `{"a":1,"b":"\q"}`, `{"a":1,"b":"\u12g4"}`, "{\"a\":1,\"b\":\"\t\"}", "{\"a\":1,\"b\":\"\xff\"}",
		"{\"\xc3\":1}", `{"b":[1,]}`, `{"b":[1 2]}`, `{"b":[,]}`, `{"b":[1}}`, `{"b":{]}`, `}`, `"text"`, "\x00",
		`{"b":` + strings.Repeat("[", jsontext.MaxDepth) + strings.Repeat("]", jsontext.MaxDepth) + "}",
		strings.Repeat(`{"b":`, jsontext.MaxDepth+1) + "1" + strings.Repeat("}", jsontext.MaxDepth+1),
	} {
		text, name := lines(good, good, bad, good), fmt.Sprintf("%.30q", bad)
		examples[name] = example{text: text, want: "a.json, line 3: ..."}
		examples[name+" ignored"] = example{
			text, option("ignore_errors", true),
			`a BIGINT, b VARCHAR; 1 "x"; 1 "x"; 1 "x"; skipped 1 malformed row; the first is a.json, line 3: ...`,
		}
	}
	checkExamples(t, examples)
}

// sampled is more rows than a sample holds.
const sampled = records.SampleSize/100 + 1

func pastTheSample(row string) string {
	return strings.Repeat(row+strings.Repeat(" ", 100-len(row))+"\r\n", sampled)
}

func TestLateRows(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ early, late, columns, last string }{
		{`{"a":1}`, `{"a":2,"b":"x"}`, "a BIGINT, b VARCHAR", `2 "x"`},
		{`{}`, `{"b":1}`, "b BIGINT", `1`},
		{`{"a":1}`, `{"A":2}`, "a BIGINT", `2`},
		{`{"a":1}`, `{"a":2,"A":3}`, "a BIGINT, A_1 BIGINT", `2 3`},
		{`{"a":1}`, `{"A":3,"a":2}`, "a BIGINT, A_1 BIGINT", `2 3`},
		{`{"a":null}`, `{"a":true}`, "a BOOLEAN", `true`},
		{`{"a":true}`, `{"a":0}`, "a VARCHAR", `"0"`},
		{`{"a":1}`, `{"a":0.25}`, "a DECIMAL(2)", `0.25`},
		{`{"a":1}`, `{"a":9223372036854775808}`, "a DECIMAL(0)", `9223372036854775808`},
		{`{"a":1}`, `{"a":"1"}`, "a VARCHAR", `"1"`},
		{`{"a":0.5}`, `{"a":1e-3}`, "a DOUBLE", `0.001`},
		{`{"a":1e3}`, `{"a":9007199254740993}`, "a VARCHAR", `"9007199254740993"`},
		{`{"a":"2026-01-31"}`, `{"a":"2026-01-31 09:30:00"}`, "a TIMESTAMP", `"2026-01-31 09:30:00"`},
		{`{"a":"2026-01-31 09:30"}`, `{"a":"2026-01-31 09:30:00.0000001"}`, "a TIMESTAMP_NS", `"2026-01-31 09:30:00.0000001"`},
		{`{"a":"2026-01-31 09:30:00"}`, `{"a":"2026-01-31 09:30:00Z"}`, "a TIMESTAMP WITH TIME ZONE", `"2026-01-31 09:30:00+00"`},
		{`{"a":"x"}`, `{"a":["x"]}`, "a JSON", `["x"]`},
		{`{"a":[]}`, `{"a":[1]}`, "a BIGINT[]", `[1]`},
		{`{"a":{}}`, `{"a":{"b":1}}`, "a STRUCT(b BIGINT)", `{"b":1}`},
		{`{"a":[{"b":1}]}`, `{"a":[{"b":0.5}]}`, "a STRUCT(b DECIMAL(1))[]", `[{"b":0.5}]`},
		{`{"a":[{"b":1}]}`, `{"a":[{"c":2}]}`, "a STRUCT(b BIGINT, c BIGINT)[]", `[{"b":null,"c":2}]`},
		{`{"a":{"b":1}}`, `{"a":{"b":2,"B":3}}`, "a STRUCT(b BIGINT, B BIGINT)", `{"b":2,"B":3}`},
		{`{"a":["x"]}`, `{"a":[1]}`, "a JSON[]", `[1]`},
		{`{"a":[1]}`, `{"a":{"b":1}}`, "a JSON", `{"b":1}`},
		{`{"a":{"b":1}}`, `{"a":2}`, "a JSON", `2`},
	} {
		got := request{texts: []string{pastTheSample(c.early) + c.late}}.everyWay(t, 5000, 9000)
		if text := got.String(); len(got.rows) != sampled+1 || !strings.HasPrefix(text, c.columns+";") || !strings.HasSuffix(text, "; "+c.last) {
			t.Errorf("%s and then %s give %d rows: %.60s ... %s", c.early, c.late, len(got.rows), text, text[max(len(text)-60, 0):])
		}
	}
}

func TestStrayValueIsLocated(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, piped := range []bool{false, true} {
		got := request{texts: []string{`{"a":1}`, pastTheSample(`{"a":1}`) + `{"a":"n/a"}`}, piped: piped}.selectAll(t)
		want := format.Cell{File: "b.json", Line: sampled + 1, Column: "a", Text: "n/a"}
		if c := got.columns[0]; c.Mostly != vector.BigInt || format.CellOf("a", c.Example) != want {
			t.Errorf("got %v, mostly %s; want %v", c.Example, c.Mostly, want)
		}
	}
}

func TestFaultInAnUnusedValue(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, bad := range []string{`[1,,2]`, "\"\xff\"", `1.e3`} {
		d, err := request{texts: []string{pastTheSample(`{"a":1}`) + `{"a":1,"b":` + bad + "}"}}.open(t, nil)
		if err != nil {
			t.Fatal(err)
		}
		scan, _ := d.Scan(t.Context(), format.ScanOptions{Used: []int{}})
		reader := scan.NewReader()
		for _, _, ok := reader.Next(); ok; _, _, ok = reader.Next() {
			_, err = reader.Read(func(int, vector.Loader) error { return nil })
		}
		reader.Close()
		if want := fmt.Sprintf("a.json, line %d: ", sampled+1); err == nil || !strings.HasPrefix(err.Error(), want) || scan.Close() != nil {
			t.Errorf("%q gives %v", bad, err)
		}
	}
}

func TestFilesOfEveryLayout(t *testing.T) {
	t.Chdir(t.TempDir())
	texts := []string{"{\n\"a\":\n1}", "", `[{"b":2,"a":3}]`, lines(`{"a":4}`), "{\n\"a\":\n5}"}
	if got, want := (request{texts: texts}).everyWay(t, 1, 3).String(), "a BIGINT, b BIGINT; 1 null; 3 2; 4 null; 5 null"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongRecords(t *testing.T) {
	t.Chdir(t.TempDir())
	long := `"` + strings.Repeat(`0123456789,]}\"`, 200_000) + `"`
	for _, text := range []string{valuesOfA(long + ` "x" ` + long), `[{"a":` + long + `},{"a":"x"},{"a":` + long + `}]`} {
		got := request{texts: []string{text}, workers: 3}.selectAll(t)
		if !slices.EqualFunc(got.rows, [][]string{{long}, {`"x"`}, {long}}, slices.Equal) {
			t.Errorf("got %.200s", got)
		}
	}
}

func TestKeysThatAreData(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for i := range maxLearned + 10 {
		fmt.Fprintf(&text, `{"m":{"k%d":%[1]d}}`+"\n", i)
	}
	got := request{texts: []string{text.String() + `{"m":{"k":1},"late":1}`}, workers: 2}.selectAll(t)
	if len(got.columns) != 2 || got.columns[0].Type.String() != "MAP(VARCHAR, BIGINT)" {
		t.Errorf("got %.200s", got)
	}
}

// endless is an array that never closes.
type endless struct{ given int }

func (e *endless) Read(p []byte) (int, error) {
	const element = `{"a":1},`
	for i := range p {
		p[i] = element[(e.given+i)%len(element)]
	}
	e.given += len(p)
	return len(p), nil
}

func TestArrayIsStreamed(t *testing.T) {
	stream := input.NewStream(io.MultiReader(strings.NewReader("["), new(endless)), t.TempDir())
	defer stream.Close() //nolint:errcheck // nothing is lost
	d, err := Open(t.Context(), format.Call{Files: []*input.File{input.Stdin(stream)}, Options: format.NewOptions("read_json", nil)})
	if err != nil {
		t.Fatal(err)
	}
	scan, _ := d.Scan(t.Context(), format.ScanOptions{SplitSize: 1 << 16})
	defer scan.Close() //nolint:errcheck // it cannot fail
	reader := scan.NewReader()
	for range 50 {
		reader.Next()
		if size, err := reader.Read(func(int, vector.Loader) error { return nil }); err != nil || size == 0 || size > 1<<17 {
			t.Fatalf("a split has %d bytes and the error %v", size, err)
		}
	}
}

func TestFaultEndsAnEndlessArray(t *testing.T) {
	start := "[" + strings.Repeat(`{"a":1},`+"\n", records.SampleSize) + `{"a":1,`
	stream := input.NewStream(io.MultiReader(strings.NewReader(start), new(endless)), t.TempDir())
	defer stream.Close() //nolint:errcheck // nothing is lost
	d, err := Open(t.Context(), format.Call{Files: []*input.File{input.Stdin(stream)}, Options: format.NewOptions("read_json", nil)})
	if err == nil {
		_, err = request{}.scan(t, d)
	}
	if want := fmt.Sprintf("stdin, line %d: ", records.SampleSize+1); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestRecognize(t *testing.T) {
	for text, want := range map[string]bool{
		`{"a":1}`: true, "\xef\xbb\xbf\n\n\n\n  {\n \"a\": oops": true, `[{"a":1}]`: true, "[1,2]\n[3]": true, "{}\n": true, "[\n1\n]": true,
		"": false, "a,b\n1,2\n": false, "[id],[name]\n1,x\n": false, "{x},{y}\n": false, "[1],[2]\n": false, "1\n2\n": false, "\"a\"\n": false,
	} {
		if got, err := Recognize(t.Context(), input.Stdin(input.NewStream(strings.NewReader(text), ""))); got != want || err != nil {
			t.Errorf("%q gives %t and %v", text, got, err)
		}
	}
}
