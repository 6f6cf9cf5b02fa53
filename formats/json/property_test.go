package json

import (
	"bytes"
	standard "encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

// writer makes random JSON, in which a key's first letter says what it holds.
type writer struct {
	*rand.Rand
	spaces []string
}

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }
func (w writer) space() string                 { return w.pick(w.spaces...) }

func (w writer) list(open, shut string, n int, item func() string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = w.space() + item() + w.space()
	}
	return open + strings.Join(items, ",") + w.space() + shut
}

func (w writer) object(depth int) string {
	keys := []string{"int", "dec", "str", "obj", "arr", "bool", "s, a key that is longer than a turn", "s, a key that is longer than that"}
	next := 0
	return w.list("{", "}", w.IntN(len(keys)+1), func() string {
		if next++; w.IntN(6) == 0 {
			next = w.IntN(len(keys))
		}
		key := keys[next%len(keys)]
		written := w.pick(key, key, key, fmt.Sprintf(`\u%04x`, key[0])+key[1:])
		return `"` + written + `"` + w.space() + ":" + w.space() + w.value(key[0], depth)
	})
}

func (w writer) value(kind byte, depth int) string {
	switch {
	case w.IntN(10) == 0 || depth == 0 && (kind == 'o' || kind == 'a'):
		return "null"
	case kind == 'i':
		return fmt.Sprint(w.Int64() >> w.IntN(64) * int64(1-2*w.IntN(2)))
	case kind == 'd':
		return fmt.Sprintf("%s%d.%0*d", w.pick("", "-"), w.Uint64()>>w.IntN(64), 1+w.IntN(11), w.IntN(100))
	case kind == 'b':
		return w.pick("true", "false")
	case kind == 'o':
		return w.object(depth - 1)
	case kind == 'a':
		return w.list("[", "]", w.IntN(4), func() string { return w.value("idsoab"[w.IntN(6)], depth-1) })
	}
	text := "x"
	for range w.IntN(5) {
		text += w.pick(`\"`, `\\`, `\n`, `\u00e9`, `\ud83d\ude00`, "é", "日本", "},{", "],[", " ", `":`, strings.Repeat("y", w.IntN(140)))
	}
	return `"` + strings.ReplaceAll(text, `":`, `\":`) + `"`
}

func randomFile(seed uint64) (text string, records []string) {
	w := writer{rand.New(rand.NewPCG(seed, 1)), []string{""}}
	layout := layout(seed % 3)
	if w.IntN(2) == 0 {
		w.spaces = []string{"", "", " ", "\t "}
	}
	if layout != inLines && w.IntN(2) == 0 {
		w.spaces = append(w.spaces, "\n", "\r\n  ")
	}
	records = []string{`{"int":1}`}
	for range w.IntN(8) {
		records = append(records, w.object(2))
	}
	switch layout {
	case inArray:
		next := -1
		return w.list("[", "]", len(records), func() string { next++; return records[next] }), records
	case inStream:
		return strings.Join(records, w.space()), records
	}
	return strings.Join(records, w.pick("\n", "\r\n", "\n\n")), records
}

func decodeAll(text string) (values []any, err error) {
	decoder := standard.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

// same reports whether a text is the JSON of a value. Zeros at the end of a number do not count, nor do keys that are null.
func same(text string, want any) bool {
	got, err := decodeAll(text)
	return err == nil && len(got) == 1 && reflect.DeepEqual(normalized(got[0]), normalized(want))
}

func normalized(value any) any {
	switch value := value.(type) {
	case standard.Number:
		exact, _ := new(big.Rat).SetString(string(value))
		return standard.Number(exact.String())
	case []any:
		return lists.Map(value, normalized)
	case map[string]any:
		object := map[string]any{}
		for key, inner := range value {
			if inner != nil {
				object[key] = normalized(inner)
			}
		}
		return object
	}
	return value
}

// projected returns the parts of a value that a narrowed type has.
func projected(value any, t vector.Type) any {
	if elements, ok := value.([]any); ok && t.Kind == vector.List {
		return lists.Map(elements, func(e any) any { return projected(e, t.Element()) })
	}
	object, ok := value.(map[string]any)
	if !ok || t.Kind != vector.Struct {
		return value
	}
	kept := map[string]any{}
	for _, field := range t.All() {
		kept[field.Name] = projected(object[field.Name], field.Type)
	}
	return kept
}

func TestReaderEqualsEncodingJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	for seed := range testenv.Pick[uint64](15, 150) {
		text, records := randomFile(seed)
		want, err := decodeAll(strings.Join(records, " "))
		if err != nil {
			t.Fatal(err)
		}
		sizes := []int{5 + int(seed), 64, 200 + int(seed)}
		if seed < 6 {
			for size := range min(len(text), 130) {
				sizes = append(sizes, size+1)
			}
		}
		got := request{texts: []string{text}}.everyWay(t, sizes...)
		if len(got.rows) != len(want) {
			t.Fatalf("%q gives %s", text, got)
		}
		for i, row := range got.rows {
			object := want[i].(map[string]any)
			for column, c := range got.columns {
				if !same(row[column], object[c.Name]) {
					t.Fatalf("%q gives %s for %s in row %d", text, row[column], c.Name, i)
				}
				delete(object, c.Name)
			}
			if len(object) > 0 {
				t.Fatalf("%q loses %v", text, object)
			}
		}
	}
}

func TestProjectionsEqualEncodingJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	type fields = map[string]*format.Projection
	parts := &format.Projection{Fields: fields{"int": nil, "obj": {Fields: fields{"str": nil, "arr": nil}}, "arr": {Fields: fields{"int": nil}}}}
	for seed := range testenv.Pick[uint64](30, 200) {
		text, records := randomFile(seed)
		want, _ := decodeAll(strings.Join(records, " "))
		q := request{texts: []string{text}, how: format.ScanOptions{SplitSize: 100, Projections: map[int]*format.Projection{}}, workers: 2}
		d, err := q.open(t, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i := range d.Columns() {
			q.how.Projections[i] = parts
		}
		rows, err := q.scan(t, d)
		if err != nil || len(rows) != len(want) {
			t.Fatalf("%q gives %d rows and %v", text, len(rows), err)
		}
		for i, row := range rows {
			for column, c := range d.Columns() {
				if c.Name != wholeName && !same(row[column], projected(want[i].(map[string]any)[c.Name], parts.Narrow(c.Type))) {
					t.Fatalf("%q gives %s for %s in row %d", text, row[column], c.Name, i)
				}
			}
		}
	}
}

// lenient matches what encoding/json reads differently on purpose: NaN, Infinity, halves of surrogate pairs and a BOM.
var lenient = regexp.MustCompile(`NaN|Infinity|\\u[dD][89a-fA-F]|\x{FEFF}`)

// checkAnyText reads a text in every layout, and holds its lines against encoding/json.
func checkAnyText(t *testing.T, text string, size int) {
	request{texts: []string{text}}.everyWay(t, size, size+1)
	request{texts: []string{text}, options: option("ignore_errors", true)}.everyWay(t, size)
	if lenient.MatchString(text) || strings.Count(text, "[")+strings.Count(text, "{") > jsontext.MaxDepth || !utf8.ValidString(text) {
		return
	}
	// The brackets keep a line to one value, which is all that standard.Valid takes.
	var wrapped strings.Builder
	var want []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		var compact bytes.Buffer
		if line = `{"v":[` + line + "]}"; standard.Compact(&compact, []byte(line)) == nil {
			want = append(want, compact.String())
		} else if standard.NewDecoder(strings.NewReader(line)).Decode(new(standard.RawMessage)) == nil {
			continue // it starts with a whole value
		}
		wrapped.WriteString(line + "\n")
	}
	options := slices.Concat(option("ignore_errors", true), option("records", false), option("types", option(wholeName, "JSON")), option("format", "newline_delimited"))
	got := request{texts: []string{wrapped.String()}, options: options}.selectAll(t)
	if !slices.Equal(slices.Concat(got.rows...), want) {
		t.Fatalf("%q gives %s, want %q", wrapped.String(), got, want)
	}
}

func TestDamagedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for seed := range testenv.Pick[uint64](30, 300) {
		text, _ := randomFile(seed)
		random := rand.New(rand.NewPCG(seed, 2))
		const damage = "\"\\,:{}[]\n 0.e-\x00\xff"
		place := random.IntN(len(text))
		text = text[:place] + damage[random.IntN(len(damage)):][:random.IntN(2)] + text[place+random.IntN(2):]
		checkAnyText(t, text, 10+random.IntN(100))
	}
}

func FuzzReader(f *testing.F) {
	for seed := range testenv.Pick[uint64](3, 9) {
		text, _ := randomFile(seed)
		f.Add(text[:min(len(text), 120)], uint8(16*seed))
	}
	f.Add("{\"a\":1e5,\"A\":\"2026-01-31\"}\r\n{\"a\":NaN}\n[1]", uint8(1))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		t.Chdir(folder)
		checkAnyText(t, text, 1+int(size))
	})
}
