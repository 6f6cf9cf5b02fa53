package container_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/avro"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"

	"github.com/mrql/mrql/internal/testing/testenv"
)

const mark = "0123456789abcdef"

// raw is bytes without a length before them.
type raw string

// encode writes values as the specification says.
func encode(values ...any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			data = binary.AppendVarint(data, int64(v))
		case string:
			data = append(binary.AppendVarint(data, int64(len(v))), v...)
		case raw:
			data = append(data, v...)
		case float32:
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		case float64:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
	}
	return data
}

// avroFile has a block for each record. metadata is keys and values.
func avroFile(schema string, metadata []any, records ...[]byte) []byte {
	data := encode(raw("Obj\x01"), 1+len(metadata)/2, "avro.schema", schema, raw(encode(metadata...)), 0, raw(mark))
	for _, record := range records {
		data = append(data, encode(1, string(record), raw(mark))...)
	}
	return data
}

func recordOf(name string, fields ...string) string {
	var list []string
	for i := 0; i < len(fields); i += 2 {
		list = append(list, fmt.Sprintf(`{"name":%q,"type":%s}`, fields[i], fields[i+1]))
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(list, ","))
}

func logical(stored, name string) string {
	return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, stored, name)
}

type avroCase struct {
	schema   string
	values   [][]byte
	typ, are string
}

func avroCases() []avroCase {
	each := func(values ...[]byte) [][]byte { return values }
	point := recordOf("geo.Point", "x", `"int"`)
	return []avroCase{
		{`"long"`, each(encode(math.MinInt64), encode(math.MaxInt64), encode(1<<55), encode(-1), encode(raw("\x82\x00"))), "BIGINT", "-9223372036854775808 9223372036854775807 36028797018963968 -1 1"},
		{`["float","null"]`, each(encode(0, float32(0.1)), encode(1), encode(raw("\x80\x00"), float32(2))), "DOUBLE", "0.1 null 2.0"},
		{`["null","int","long"]`, each(encode(0), encode(1, 5), encode(2, 1<<40)), "BIGINT", "null 5 1099511627776"},
		{`["long","double"]`, each(encode(0, 3), encode(1, 0.5)), "DOUBLE", "3.0 0.5"},
		{`["long","double"]`, each(encode(0, 1<<53+1), encode(1, 0.5)), "VARCHAR", `"9007199254740993" "0.5"`},
		{`["string","boolean","long"]`, each(encode(0, "a"), encode(1, raw("\x01")), encode(2, 7)), "VARCHAR", `"a" "true" "7"`},
		{`["null","string",{"type":"array","items":"string"}]`, each(encode(0), encode(1, "a"), encode(2, 1, "b", 0)), "JSON", `null "a" ["b"]`},
		{`["null",` + recordOf("Made", "id", `"int"`) + "," + recordOf("Gone", "id", `"int"`) + `]`, each(encode(1, 4), encode(0), encode(2, 4)),
			"STRUCT(Made STRUCT(id BIGINT), Gone STRUCT(id BIGINT))", `{"Made":{"id":4},"Gone":null} null {"Made":null,"Gone":{"id":4}}`},
		{`[]`, nil, "NULL", ""},
		{`{"type":"array","items":["null","long"]}`, each(encode(0), encode(-2, 3, 1, 7, 0, 1, 1, 8, 0)), "BIGINT[]", "[] [7,null,8]"},
		{`{"type":"map","values":"long"}`, each(encode(3, "a", 1, "b", 2, "a", 3, 0), encode(0)), "MAP(VARCHAR, BIGINT)", `{"a":3,"b":2} {}`},
		{`{"type":"array","logicalType":"map","items":` + recordOf("kv", "k", `"int"`, "v", `"string"`) + `}`, each(encode(1, 5, "a", 0)), "MAP(BIGINT, VARCHAR)", `{"5":"a"}`},
		{recordOf("geo.Line", "a", point, "b", `["null","Point"]`, "A", `"geo.Point"`), each(encode(1, 0, 3), encode(1, 1, 2, 3)),
			"STRUCT(a STRUCT(x BIGINT), b STRUCT(x BIGINT), A_1 STRUCT(x BIGINT))", `{"a":{"x":1},"b":null,"A_1":{"x":3}} {"a":{"x":1},"b":{"x":2},"A_1":{"x":3}}`},
		{recordOf("Node", "n", `"int"`, "next", `["null","Node"]`), each(encode(1, 0), encode(1, 1, 2, 1, 3, 0)),
			"STRUCT(n BIGINT, next JSON)", `{"n":1,"next":null} {"n":1,"next":{"n":2,"next":{"n":3,"next":null}}}`},
		{`{"type":"enum","name":"E","symbols":["A","BC"]}`, each(encode(1), encode(0)), "VARCHAR", `"BC" "A"`},
		{`{"type":"fixed","name":"F","size":2}`, each([]byte("a\xff")), "BLOB", `"a\\xFF"`},
		{`{"type":"fixed","name":"F","size":16,"logicalType":"uuid"}`, each([]byte("0123456789abcdeg")), "UUID", `"30313233-3435-3637-3839-616263646567"`},
		{`{"type":"fixed","name":"F","size":12,"logicalType":"duration"}`, each([]byte("\x01\x00\x00\x00\x02\x00\x00\x00\x03\x00\x00\x00")), "INTERVAL", `"1 month 2 days 00:00:00.003"`},
		{`{"type":"int","spark.sql.catalyst.type":"interval year to month"}`, each(encode(-14)), "INTERVAL", `"-1 year -2 months"`},
		{`{"type":"bytes","logicalType":"decimal","precision":50,"scale":2}`, each(encode("\xff"), encode("\x00\x80")), "DECIMAL(38,2)", "-0.01 1.28"},
		{`{"type":"bytes","logicalType":"decimal","precision":50,"scale":2}`, each(encode("\xff"), encode("\x01"+strings.Repeat("\x00", 16))), "VARCHAR", `"-0.01" "3402823669209384634633746074317682114.56"`},
		{`{"type":"bytes","logicalType":"decimal","precision":1,"scale":2}`, each(encode("a")), "BLOB", `"a"`},
		{`{"type":"fixed","name":"F","size":1,"logicalType":"decimal","precision":3}`, each([]byte("a")), "BLOB", `"a"`},
		{logical("bytes", "big-decimal"), each(encode(string(encode("\x7b", 2))), encode(string(encode("\xfe", -3)))), "VARCHAR", `"1.23" "-2000"`},
		{logical("string", "uuid"), each(encode("none")), "VARCHAR", `"none"`},
		{logical("string", "date"), each(encode("soon")), "VARCHAR", `"soon"`},
		{logical("int", "time-millis"), each(encode(3_600_001)), "TIME", `"01:00:00.001"`},
		{logical("long", "local-timestamp-millis"), each(encode(-1)), "TIMESTAMP", `"1969-12-31 23:59:59.999"`},
		{logical("long", "timestamp-nanos"), each(encode(1)), vector.TimestampTZNS.String(), `"1970-01-01 00:00:00.000000001+00"`},
		{logical("long", "timestamp-millis"), each(encode(0), encode(math.MaxInt64)), "VARCHAR", `"1970-01-01 00:00:00+00" "292278994-08-17 07:12:55.807+00"`},
		{`{"type":"array","items":` + logical("int", "date") + `}`, each(encode(2, 0, 2932897, 0)), "JSON", `["1970-01-01","10000-01-01"]`},
		{`["string","null"],"default":5`, each(encode(1)), "VARCHAR", "null"},
	}
}

func TestAvroTypes(t *testing.T) {
	for _, c := range avroCases() {
		var records [][]byte
		for _, value := range c.values {
			records = append(records, encode(raw(value), 9))
		}
		types, lines := readEveryWay(t, avro.Open, nil, avroFile(recordOf("", "x", c.schema, "y", `"int"`), nil, records...))
		got := strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(" "+strings.Join(lines, " "), " [", " "), ",9]", ""))
		if strings.ReplaceAll(types, `"`, "") != "x "+c.typ+", y BIGINT" || got != c.are {
			t.Errorf("%s gives %s: %s", c.schema, types, got)
		}
	}
}

func TestAvroSchemasThatDiffer(t *testing.T) {
	older := avroFile(recordOf("R", "id", `"int"`, "at", logical("int", "date"), "who", recordOf("W", "name", `"string"`, "fax", `"int"`)), nil, encode(1, 1, "ann", 5))
	newer := avroFile(recordOf("R", "who", recordOf("W", "mail", `"string"`, "Name", `"bytes"`), "ID", `"double"`, "at", logical("long", "timestamp-millis"), "new", `"boolean"`), nil,
		encode("b@c", "bob", 2.5, 1, raw("\x01")))
	types, lines := readEveryWay(t, avro.Open, nil, older, newer)
	if want := "id DOUBLE, at TIMESTAMP WITH TIME ZONE, who STRUCT(name BLOB, fax BIGINT, mail VARCHAR), new BOOLEAN"; strings.ReplaceAll(types, `"`, "") != want {
		t.Errorf("the columns are %s", types)
	}
	wantLines(t, lines, `[1.0,"1970-01-02 00:00:00+00",{"name":"ann","fax":5,"mail":null},null]`, `[2.5,"1970-01-01 00:00:00.001+00",{"name":"bob","fax":null,"mail":"b@c"},true]`)
	d, _ := open(t, avro.Open, nil, older, newer)
	lines, _ = scan(t, d, format.ScanOptions{Used: []int{2}, Projections: map[int]*format.Projection{2: {Fields: map[string]*format.Projection{"fax": nil}}}}, false)
	wantLines(t, lines, `[{"fax":5}]`, `[{"fax":null}]`)
}

func TestAvroInSparksOldCalendar(t *testing.T) {
	const year1000 = -354280 // its first day, in the Julian calendar
	file := func(metadata ...any) []byte {
		return avroFile(recordOf("R", "d", logical("int", "date"), "t", logical("long", "timestamp-millis")), metadata, encode(year1000, year1000*86_400_000+1000))
	}
	_, lines := readEveryWay(t, avro.Open, nil, file("org.apache.spark.legacyDateTime", "", "org.apache.spark.timeZone", "UTC"), file())
	wantLines(t, lines, `["1000-01-01","1000-01-01 00:00:01+00"]`, `["1000-01-06","1000-01-06 00:00:01+00"]`)
	_, _, err := read(t, avro.Open, nil, file("org.apache.spark.version", "2.4.8"))
	wantError(t, err, `"a"`, "datetime_rebase_mode", "column t")
}

func TestAvroReadsBack(t *testing.T) {
	of := func(kind vector.Kind, x int64) vector.Value { return vector.Value{Type: kind.Type(), Int: x} }
	bytesOf := func(kind vector.Kind, text string) vector.Value { return vector.Value{Type: kind.Type(), Text: text} }
	day, half := of(vector.Date, -3), vector.Value{Type: vector.Double.Type(), Float: 0.5}
	list := vector.NestedValue(vector.ListType(half.Type), half, vector.NullValue(half.Type))
	pair := vector.NestedValue(vector.StructType(vector.Column{Name: "a b", Type: day.Type}, vector.Column{Name: "a_b", Type: list.Type}), day, list)
	mapOf := func(key, value vector.Value) vector.Value {
		t := vector.MapType(key.Type, value.Type)
		return vector.NestedValue(t, vector.NestedValue(t.Element(), key, value))
	}
	values := []vector.Value{
		{Null: true}, vector.BoolValue(true), of(vector.BigInt, math.MinInt64), half, day, of(vector.Time, 1), of(vector.Interval, -1),
		of(vector.Timestamp, -1), of(vector.TimestampTZ, 1), of(vector.TimestampNS, 1), of(vector.TimestampTZNS, -1),
		bytesOf(vector.Varchar, "é"), bytesOf(vector.Blob, "\xff"), bytesOf(vector.JSON, `{"a":[1]}`), bytesOf(vector.UUID, "0f8fad5b-d9cb-469f-a165-70867728950e"),
		list, pair, vector.NestedValue(list.Type), mapOf(vector.TextValue("k"), pair), mapOf(day, vector.Value{Null: true}),
	}
	for _, digits := range [][2]int64{{0, 0}, {0, 127}, {0, 128}, {-1, -128}, {-1, -129}, {-1, -1}, {0, -1}, {-1, 0}, {1 << 61, 5}} {
		values = append(values, vector.Value{Type: vector.DecimalType(3), High: digits[0], Int: digits[1]})
	}
	for _, value := range values {
		v, typ := value.Repeat(3), value.Type
		v.SetNull(1)
		columns, lines := readEveryWay(t, avro.Open, nil, written(t, avro.NewTable, format.TableOptions{}, "1 sum(é)", v))
		if columns != "1 sum(é) "+typ.String() {
			t.Errorf("%s reads back as %s", typ, columns)
		}
		wantLines(t, lines, linesOf(v)...)
	}
	words, numbers := numbered(testenv.Pick(300, 3000))
	for _, compression := range avro.Compressions {
		_, lines := readEveryWay(t, avro.Open, nil, written(t, avro.NewTable, format.TableOptions{Compression: compression, Workers: 2}, "w,n", words, numbers))
		wantLines(t, lines, linesOf(words, numbers)...)
	}
	_, err := write(avro.NewTable, format.TableOptions{}, "w", vectortest.Column("\xff"))
	wantError(t, err, "column w", "not UTF-8")
}

// Polars writes all its rows in one block.
func TestAvroBlockLargerThanMemory(t *testing.T) {
	const rows = 200
	var block []byte
	for i := range rows {
		block = append(block, encode(strings.Repeat("x", i*i*memory/rows/rows/50), i)...)
	}
	t.Chdir(t.TempDir()) // for the copy of the pipe
	d, err := open(t, avro.Open, nil, append(avroFile(recordOf("R", "s", `"string"`, "n", `"int"`), nil), encode(rows, string(block), raw(mark))...))
	if err != nil {
		t.Fatal(err)
	}
	if lines, err := scan(t, d, format.ScanOptions{Used: []int{1}}, false); err != nil || len(lines) != rows || lines[rows-1] != "[199]" {
		t.Errorf("got %d rows, %v", len(lines), err)
	}
}

func TestAvroFaults(t *testing.T) {
	doubling := recordOf("T0")
	for i := range 40 {
		doubling = recordOf(fmt.Sprint("T", i+1), "a", doubling, "b", fmt.Sprintf(`"T%d"`, i))
	}
	for _, c := range []struct {
		want string
		data []byte
	}{
		{"not an Avro", []byte("a,b\n1,2\n")},
		{"codec", avroFile(`"int"`, []any{"avro.codec", "lzo"})},
		{"schema cannot be read", avroFile(`{"type":`, nil)},
		{"100000", avroFile(doubling, nil)},
		{"schema of 9001 columns needs --memory", avroFile(recordOf("R", slices.Repeat([]string{"a", `"int"`}, 9000)...), nil)},
		{"goes on after", avroFile(`"int"`, nil, encode(1, 2))},
		{"ends before", avroFile(`"string"`, nil, encode(math.MaxInt64))},
		{"negative", avroFile(`"string"`, nil, encode(-1))},
		{"schema lacks", avroFile(`["null","int"]`, nil, encode(2))},
		{"too long", avroFile(`"long"`, nil, bytes.Repeat([]byte{0xff}, 11))},
		{"longer than the limit", avroFile(`{"type":"array","items":"null"}`, nil, encode(math.MaxInt64, 0))},
		{"too deep", avroFile(recordOf("R", "r", `"R"`), nil, nil)},
		{"without any bytes", append(avroFile(`"null"`, nil), encode(math.MaxInt64, 0, raw(mark))...)},
		{"decompressed", avroFile(`"int"`, []any{"avro.codec", "snappy"}, []byte("\xff\xff\xff\xff\x0f\x00\x00\x00\x00"))},
	} {
		_, _, err := read(t, avro.Open, nil, c.data)
		wantError(t, errors.New(strings.ReplaceAll(fmt.Sprint(err), ",000", "000")), `"a"`, c.want)
	}
}

func TestMarkInsideAValueGivesNoFalseRows(t *testing.T) {
	inner := string(encode(raw(mark), 1, string(encode("false")), raw(mark)))
	data := avroFile(`"string"`, nil, encode("a"), encode(inner), encode("z"))
	d, want, _ := read(t, avro.Open, nil, data)
	for size := 1; size < len(data); size++ {
		if got, err := scan(t, d, format.ScanOptions{SplitSize: size}, false); err != nil {
			wantError(t, err, "own sync mark")
		} else if wantLines(t, got, want...); len(got) != 3 {
			t.Errorf("splits of %d give %q", size, got)
		}
	}
}

func TestMarkThatIsNotRandom(t *testing.T) {
	polars := strings.Repeat("\x01\x02\x03\x04", 4)
	data := bytes.ReplaceAll(avroFile(`"bytes"`, nil, encode("a"), encode(polars), encode("z")), []byte(mark), []byte(polars))
	_, lines := readEveryWay(t, avro.Open, nil, data)
	wantLines(t, lines, `["a"]`, `["`+strings.Repeat(`\\x01\\x02\\x03\\x04`, 4)+`"]`, `["z"]`)
}

func TestErrorNamesItsRowInAnySplit(t *testing.T) {
	d, _ := open(t, avro.Open, nil, avroFile(`"int"`, nil, encode(1), encode(2), encode(3), encode(4)))
	for _, size := range []int{0, 1, 30} {
		s, _ := d.Scan(t.Context(), format.ScanOptions{SplitSize: size, BatchSize: 1})
		r := s.NewReader()
		var err error
		for _, _, ok := r.Next(); ok; _, _, ok = r.Next() {
			_, err = r.Read(func(_ int, loader vector.Loader) error {
				if v, _ := loader.Load(0, nil, new(vector.Vector)); v.Ints[0] == 3 {
					return &vector.RowError{Err: errors.New("three")}
				}
				return nil
			})
		}
		wantError(t, err, "a, row 3: three")
	}
}

func TestDamagedAvro(t *testing.T) {
	files := [][]byte{avroFile(`{"type":"array","items":"string"}`, nil, encode(1, "a", 0), encode(0), encode(2, "b", "c", 0))}
	for _, compression := range []string{"deflate", "snappy", "zstd"} {
		files = append(files, written(t, avro.NewTable, format.TableOptions{Compression: compression}, "w", vectortest.Column("a", nil, "bc")))
	}
	for _, data := range files {
		checkDamage(t, avro.Open, data, func(cut int) bool { return bytes.HasSuffix(data[:cut], data[len(data)-len(mark):]) })
	}
}

func FuzzAvro(f *testing.F) {
	for _, c := range avroCases() {
		f.Add(avroFile(recordOf("R", "x", c.schema), nil, c.values...))
	}
	for _, compression := range avro.Compressions {
		f.Add(written(f, avro.NewTable, format.TableOptions{Compression: compression}, "w", vectortest.Column("a", nil, "bc")))
	}
	fuzz(f, avro.Open)
}
