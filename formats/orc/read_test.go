package orc

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func typesOf(d format.Dataset) []string {
	return lists.Map(d.Columns(), func(c format.Column) string { return c.Name + " " + c.Type.String() })
}

func TestSchemasThatDiffer(t *testing.T) {
	d := mustOpen(t, fixture(t, "narrow"), fixture(t, "no_rows"), fixture(t, "wide"))
	wantLines(t, typesOf(d), "n DOUBLE", "at TIMESTAMP", "s STRUCT(a BIGINT, b VARCHAR)", "e BIGINT")
	wantLines(t, rowsOf(t, d, format.ScanOptions{}),
		`1.0|"1970-01-01 00:00:00"|{"a":1,"b":null}|null`, `2.0|"1970-01-02 00:00:00"|null|null`, `0.5|"1970-01-01 00:00:00.000001"|{"a":null,"b":"x"}|7`)
	onlyB := map[int]*format.Projection{2: {Fields: map[string]*format.Projection{"b": nil}}}
	wantLines(t, rowsOf(t, d, format.ScanOptions{Projections: onlyB, InputSplit: format.InputSplit{Files: []int{0}}}),
		`1.0|"1970-01-01 00:00:00"|{"b":null}|null`, `2.0|"1970-01-02 00:00:00"|null|null`)
}

func TestTypesThatSparkStoresAsIntegers(t *testing.T) {
	wantLines(t, rowsOf(t, mustOpen(t, fixture(t, "marked")), format.ScanOptions{}), `"1969-12-31 23:59:59.999999"|"00:00:01.5"|"1 year 2 months"`)
}

func TestEventsOfTransactionsAreNoTable(t *testing.T) {
	_, err := Open(t.Context(), callOf(nil, fixture(t, "events"), fixture(t, "events")))
	wantError(t, err, "transactional Hive table")
}

func TestNoValueIsRounded(t *testing.T) {
	d := mustOpen(t, fixture(t, "misfits"), fixture(t, "wide"))
	_, err := scanRows(t.Context(), d, format.ScanOptions{}, func(row int) bool { return row != 1 })
	noError(t, err)
	_, err = scanRows(t.Context(), d, format.ScanOptions{}, nil)
	wantError(t, err, "1152921504606846977")
	_, err = d.InferSchema(t.Context(), []int{0, 1, 2, 3}, 1)
	noError(t, err)
	wantLines(t, typesOf(d)[:4], "n VARCHAR", "at TIMESTAMP_NS", "far VARCHAR", "days JSON[]")
	wantLines(t, rowsOf(t, d, format.ScanOptions{})[1:2],
		`"1152921504606846977"|"1970-01-01 00:00:00.000000001"|"10183-09-21"|["1970-01-01",null,"10183-09-21"]|null|null`)
}

func TestRebaseModeOverrulesTheFooter(t *testing.T) {
	mode := []format.Field{{Name: format.RebaseModeOption, Value: format.Option{Value: vector.TextValue(format.LegacyMode)}}}
	d, err := Open(t.Context(), callOf(mode, fixture(t, "arrow.none")))
	noError(t, err)
	asStored, rebased := rowsOf(t, mustOpen(t, fixture(t, "arrow.none")), format.ScanOptions{})[1], rowsOf(t, d, format.ScanOptions{})[1]
	if !strings.Contains(asStored, `"0003-09-25"`) || !strings.Contains(rebased, `"0003-09-27"`) {
		t.Errorf("the row is\n%s\nand rebased\n%s", asStored, rebased)
	}
}

func TestStatistics(t *testing.T) {
	d := mustOpen(t, fixture(t, "arrow.zstd")).(*dataset) // its stripes have 36 and 24 rows, in groups of 10
	for _, c := range []struct {
		column        string
		relation      format.Relation
		value         vector.Value
		stripes, rows int
	}{
		{"id", format.Equal, vector.IntValue(47), 1, 10},
		{"id", format.Less, vector.IntValue(0), 0, 0},
		{"id", format.IsNull, vector.IntValue(0), 0, 0},
		{"word", format.Less, vector.TextValue("w000001"), 1, 10},
		{"price", format.Less, vector.IntValue(-2), 1, 10},
		{"d", format.Greater, vector.Value{Type: vector.Double.Type(), Float: 57}, 1, 4},
		{"instant", format.Greater, vector.Value{Type: vector.TimestampTZ.Type(), Int: 56 * calendar.Hour}, 1, 4},
	} {
		options := format.ScanOptions{Conditions: []format.Condition{{Column: slices.IndexFunc(d.Schema, func(of format.Column) bool { return of.Name == c.column }), Relation: c.relation, Values: []vector.Value{c.value}}}}
		if stripes, _ := d.RowGroups(options); stripes != c.stripes || len(rowsOf(t, d, options)) != c.rows {
			t.Errorf("%v reads %d stripes and %d rows", c, stripes, len(rowsOf(t, d, options)))
		}
	}
	if least, most, known := d.Extremes(nil, 0); !known || least.Int != 0 || most.Int != 59 || d.Rows(nil) != 60 {
		t.Errorf("the %d ids go from %s to %s", d.Rows(nil), least, most)
	}
	if cutoff, known := d.Cutoff(nil, 0, 5, true); !known || cutoff.Values[0].Int != 36 {
		t.Errorf("the last 5 ids pass %v", cutoff)
	}
	if s := d.Statistics(t.Context(), slices.IndexFunc(d.Schema, func(of format.Column) bool { return of.Name == "word" })); s.Most.Text != "w000006" || s.Nulls == 0 || s.Distinct != 4 {
		t.Errorf("the words have %+v", s)
	}
}

func TestRangesOfAFileShareOutItsStripes(t *testing.T) {
	data := fixture(t, "all.zlib")
	d := mustOpen(t, data)
	var got []string
	for from := int64(0); from < int64(len(data)); from += 500 {
		got = append(got, rowsOf(t, d, format.ScanOptions{InputSplit: format.InputSplit{From: from, To: from + 500}})...)
	}
	wantLines(t, got, rowsOf(t, d, format.ScanOptions{})...)
}

// The runs are the examples of the specification.
func TestRunsOfVersion2(t *testing.T) {
	for encoded, want := range map[string][]int64{
		"\x0a\x27\x10": {10000, 10000, 10000, 10000, 10000},
		"\x5e\x03\x5c\xa1\xab\x1e\xde\xad\xbe\xef":                                 {23713, 43806, 57005, 48879},
		"\x8e\x09\x2b\x21\x07\xd0\x1e\x00\x14\x70\x28\x32\x3c\x46\x50\x5a\xfc\xe8": {2030, 2000, 2020, 1000000, 2040, 2050, 2060, 2070, 2080, 2090},
		"\xc6\x09\x02\x02\x22\x42\x42\x46":                                         {2, 3, 5, 7, 11, 13, 17, 19, 23, 29},
	} {
		var out run
		data := slices.Grow([]byte(encoded), padding)
		if n, size := out.decodeV2(data, 0); !slices.Equal(out[:n], want) || size != len(data) {
			t.Errorf("%x gives %v", encoded, out[:n])
		}
		if n, _ := out.decodeV2(data[:len(data)-1], 0); n != 0 {
			t.Errorf("%x is decoded without its last byte", encoded)
		}
	}
}

// No writer here has Brotli.
func TestBrotliChunk(t *testing.T) {
	var chunk bytes.Buffer
	w, text, out := brotli.NewWriter(&chunk), strings.Repeat("stripe", 50), make([]byte, 400)
	_, _ = w.Write([]byte(text)) // a buffer cannot fail
	noError(t, w.Close())
	if n, err := brotliCodec.decompress(out, chunk.Bytes()); err != nil || string(out[:n]) != text {
		t.Errorf("it gives %q, %v", out[:n], err)
	}
	_, err := brotliCodec.decompress(out, chunk.Bytes()[:chunk.Len()-2])
	wantError(t, err, "Brotli")
}

func TestTheDeepestTypeIsRead(t *testing.T) {
	wantLines(t, rowsOf(t, mustOpen(t, fixture(t, "deep")), format.ScanOptions{}), strings.Repeat("[", vector.MaxTypeDepth)+"1"+strings.Repeat("]", vector.MaxTypeDepth))
}

func TestStatisticsThatOutgrowMemoryAreLeftOut(t *testing.T) {
	rows := rowsOf(t, mustOpen(t, fixture(t, "long_bounds")), format.ScanOptions{})
	wantLines(t, lists.Map(rows, func(row string) string { return row[:4] }), `0|"a`, `1|"b`, `2|"c`, `3|"d`, `4|"e`)
}
