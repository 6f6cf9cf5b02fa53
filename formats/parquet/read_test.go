package parquet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"

	"github.com/mrql/mrql/internal/testing/testenv"
)

var decimalColumns = []string{
	"d9 DECIMAL(38,2)|-9999999.99|NULL|0.05",
	"d18 DECIMAL(38,4)|-99999999999999.9999|NULL|1.5000",
	"d38 DECIMAL(38,10)|-9999999999999999999999999999.9999999999|NULL|12345678901234567890.5000000000",
}

func TestEveryType(t *testing.T) {
	const timestamps = "|1969-12-31 23:59:59.999|NULL|2026-01-31 09:30:00"
	wantLines(t, columnsOf(t, mustOpen(t, fixture(t, "types"))), slices.Concat([]string{
		"flag BOOLEAN|false|NULL|true",
		"i8 BIGINT|-128|NULL|127", "i16 BIGINT|-32768|NULL|32767", "i32 BIGINT|-2147483648|NULL|2147483647",
		"i64 BIGINT|-9223372036854775808|NULL|9223372036854775807",
		"u8 BIGINT|1|NULL|255", "u16 BIGINT|1|NULL|65535", "u32 BIGINT|1|NULL|4294967295",
		"u64 DECIMAL(38,0)|1|NULL|18446744073709551615",
		"f16 DOUBLE|-6.103515625e-05|NULL|65504.0", "f32 DOUBLE|-0.25|NULL|0.1", "f64 DOUBLE|-inf|NULL|nan",
	}, decimalColumns, []string{
		"d50 DECIMAL(38,1)|-1.5|NULL|2.0",
		"day DATE|0001-01-01|NULL|9999-12-31",
		"time_ms TIME|00:00:00.001|NULL|23:59:59", "time_ns VARCHAR|00:00:00.000000001|NULL|23:59:59",
		"ts_ms TIMESTAMP" + timestamps, "ts_us TIMESTAMP" + timestamps, "ts_ns TIMESTAMP_NS" + timestamps,
		"ts_zone TIMESTAMP WITH TIME ZONE|1969-12-31 23:59:59.999+00|NULL|2026-01-31 09:30:00+00",
		"text VARCHAR||NULL|Zürich", "category VARCHAR|a|NULL|b",
		`bytes BLOB|plain|NULL|\xFF\x00\x5C`, `fixed BLOB|ab|NULL|\x01\x02`,
		"uuid UUID|00000000-0000-0000-0000-000000000000|NULL|123e4567-e89b-12d3-a456-426614174000",
		`json JSON|{"a":1}|NULL|{"a":2.5}`, "nothing NULL|NULL|NULL|NULL",
	})...)
	wantLines(t, columnsOf(t, mustOpen(t, fixture(t, "integer_decimals"))), decimalColumns...)
}

func TestNestedValues(t *testing.T) {
	want := []string{
		`tags VARCHAR[]|["a",null]|NULL|[]|["say \"hi\""]`,
		`grid BIGINT[][]|[[1,2],[],null,[3]]|[]|NULL|[[null]]`,
		`who STRUCT(id BIGINT, born DATE, pets STRUCT(kg DECIMAL(38,2))[])|{"id":1,"born":"2000-02-29","pets":[{"kg":1.50},null]}|NULL|{"id":null,"born":null,"pets":null}|{"id":4,"born":null,"pets":[]}`,
		`scores MAP(BIGINT, DOUBLE)|{"1":0.5,"2":"NaN"}|{}|NULL|{"3":null}`,
	}
	wantLines(t, columnsOf(t, mustOpen(t, fixture(t, "nested"))), want...)
	wantLines(t, columnsOf(t, mustOpen(t, fixture(t, "spark"))),
		append(want, "at TIMESTAMP|1969-12-31 23:59:59.999|NULL|2026-01-31 09:30:00|0001-01-01 00:00:00")...)
}

func TestWhatAnEarlierReleaseWrote(t *testing.T) {
	keys := make([]string, 201)
	for i := range keys {
		keys[i] = fmt.Sprintf(`"k%d":%[1]d`, i)
	}
	wantLines(t, columnsOf(t, mustOpen(t, fixture(t, "mrql_0.1.0"))),
		"id BIGINT|1|2",
		`who STRUCT(name VARCHAR, born DATE, pets STRUCT(kg DECIMAL(38,2))[])|{"name":"Ann","born":"2000-02-29","pets":[{"kg":1.50},null]}|NULL`,
		"grid BIGINT[][]|[[1,2],[],null]|[]", `any JSON|1|{"z":[1]}`, `some STRUCT(x JSON[], none JSON)|{"x":[1,"1"],"none":{}}|{"x":null,"none":{}}`,
		"nulls NULL[]|[null]|[]", "many MAP(VARCHAR, BIGINT)|{"+strings.Join(keys, ",")+`}|{"a":1}`, "ok BOOLEAN|true|false",
		"wide DECIMAL(38,2)|12345678901234567890.25|24691357802469135780.50", "x DOUBLE|0.25|0.5", "word VARCHAR|é1|é2", "day DATE|2026-02-01|2026-02-02",
		"moment TIMESTAMP|1969-12-31 23:59:59.5|1969-12-31 23:59:59.5", "span INTERVAL|1 month 2 days 00:00:03|1 month 2 days 00:00:03",
		"back INTERVAL|-00:00:00.000001|-00:00:00.000001", "nothing NULL|NULL|NULL")
}

func TestSparksLayouts(t *testing.T) {
	for _, name := range []string{"spark_default", "spark_legacy", "spark_v2"} {
		wantLines(t, columnsOf(t, mustOpen(t, fixture(t, name))),
			"id BIGINT|1|2", "at TIMESTAMP|1969-12-31 23:59:59.999999|NULL", "small DECIMAL(38,2)|-1.50|NULL", "large DECIMAL(38,3)|7.000|NULL",
			`tags VARCHAR[]|["a",null]|NULL`, "grid BIGINT[][]|[[1,2],[]]|[]", `items STRUCT(k BIGINT)[]|[{"k":1}]|[{"k":2},{"k":3}]`, `lookup MAP(VARCHAR, BIGINT[])|{"x":[1]}|{}`)
	}
}

var encodedFixtures = []string{"none", "snappy", "gzip", "brotli", "zstd", "lz4", "v2", "plain", "delta", "split"}

func TestEveryEncodingAtEverySplit(t *testing.T) {
	var want []string
	for i := range 300 {
		unless := func(null bool, value any) string {
			if null {
				return "NULL"
			}
			return fmt.Sprint(value)
		}
		want = append(want, strings.Join([]string{
			unless(i%7 == 3, i*i*(1-i%2*2)), fmt.Sprint(int64(uint64(i) * 0x9E3779B97F4A7C15)),
			unless(i/100 == 1, string(decimal.AppendFloat(nil, float64(i)/4))), unless(i%11 == 0, fmt.Sprint("word", i/3)),
			fmt.Sprintf("%.2f", float64(i-150)/100), unless(i%5 == 0, i%2 == 0), []string{"[]", "[0]", "[0,1]", "[0,1,2]"}[i%4],
		}, "|"))
	}
	for _, name := range encodedFixtures {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, fixture(t, "rows_"+name))
			for _, split := range testenv.Pick([]int{0, 71}, []int{0, 1, 7, 35, 70, 71, 169}) {
				for _, batch := range testenv.Pick([]int{0, 13}, []int{0, 1, 13, 64}) {
					wantLines(t, rowsOf(t, d, format.ScanOptions{SplitSize: split, BatchSize: batch}), want...)
				}
			}
		})
	}
}

func TestOnlyTheColumnsInUseAreRead(t *testing.T) {
	data := fixture(t, "rows_plain")
	s, err := mustOpen(t, data).Scan(t.Context(), format.ScanOptions{BatchSize: 10})
	noError(t, err)
	r, batch := s.NewReader(), 0
	r.Next()
	read, err := r.Read(func(_ int, loader vector.Loader) error {
		if batch++; batch != 16 {
			return nil
		}
		v, err := loader.Load(0, []int32{1, 4}, new(vector.Vector))
		if err == nil {
			wantLines(t, vectortest.Rows(vectortest.Batch(v)), "-22801", "23716")
		}
		return err
	})
	if noError(t, err); read == 0 || read > int64(len(data))/10 {
		t.Errorf("read %d of %d bytes", read, len(data))
	}
}

func TestValuesThatDoNotFitBecomeExactText(t *testing.T) {
	d := mustOpen(t, fixture(t, "misfits"))
	s, err := d.Scan(t.Context(), format.ScanOptions{})
	noError(t, err)
	r := s.NewReader()
	r.Next()
	_, err = r.Read(func(_ int, loader vector.Loader) error {
		_, err := loader.Load(2, []int32{0, 1}, new(vector.Vector))
		noError(t, err)
		_, err = loader.Load(2, []int32{2}, new(vector.Vector))
		return err
	})
	if e, ok := errors.AsType[*format.TypeError](err); !ok || e.Cell.Text != "10183-09-21" {
		t.Errorf("got the error %v", err)
	}
	wantLines(t, columnsOf(t, d)[1:4],
		"nanos TIMESTAMP_NS|1970-01-01 00:00:00|1970-01-01 00:00:00.000001|1970-01-01 00:00:01.000000001",
		"far VARCHAR|1970-01-01|1970-01-02|10183-09-21",
		"long VARCHAR|1.00|2.00|-"+strings.Repeat("1", 45)+".00")
	if c := d.Columns(); c[2].Mostly != vector.Date {
		t.Errorf("got the columns %+v", c)
	}
}

func listOf(element vector.Value) vector.Value {
	return vector.NestedValue(vector.ListType(element.Type), element)
}

// structOf takes a name and a value for each field.
func structOf(pairs ...any) vector.Value {
	var fields []vector.Column
	var values []vector.Value
	for pair := range slices.Chunk(pairs, 2) {
		value := pair[1].(vector.Value)
		fields, values = append(fields, vector.Column{Name: pair[0].(string), Type: value.Type}), append(values, value)
	}
	return vector.NestedValue(vector.StructType(fields...), values...)
}

func TestOnlyTheFieldsInUseAreRead(t *testing.T) {
	long := vector.TextValue(strings.Repeat("x", 100_000))
	d := mustOpen(t,
		written(t, "none", vectortest.Batch(listOf(structOf("long", long, "n", vector.IntValue(7))).Repeat(1))),
		written(t, "none", vectortest.Batch(listOf(structOf("other", vector.IntValue(1))).Repeat(1))))
	options := format.ScanOptions{Projections: map[int]*format.Projection{0: {Fields: map[string]*format.Projection{"n": nil}}}}
	wantLines(t, rowsOf(t, d, options), `[{"n":7}]`, `[{"n":null}]`)
	r := newReader(t, d, options)
	r.Next()
	read, err := r.Read(func(_ int, loader vector.Loader) error {
		_, err := loader.Load(0, nil, nil)
		return err
	})
	if noError(t, err); read > 1000 {
		t.Errorf("read %d bytes", read)
	}
}

func TestWhatNestsPastTheLimitIsJSON(t *testing.T) {
	value := vector.IntValue(1)
	for range vector.MaxTypeDepth {
		value = listOf(value)
	}
	rows := vectortest.Batch(value.Repeat(1))
	wantLines(t, rowsOf(t, mustOpen(t, written(t, "", rows)), format.ScanOptions{}), vectortest.Rows(rows)...)
	structs := vector.IntValue(1)
	for range vector.MaxTypeDepth + 1 {
		structs = structOf("x", structs)
	}
	for _, value := range []vector.Value{listOf(value), structs} {
		rows := vectortest.Batch(value.Repeat(1))
		d := mustOpen(t, written(t, "", rows))
		wantLines(t, rowsOf(t, d, format.ScanOptions{}), vectortest.Rows(rows)...)
		if noError(t, d.Columns()[0].Type.CheckLimits()); !strings.Contains(d.Columns()[0].Type.String(), "JSON") {
			t.Errorf("got the type %s", d.Columns()[0].Type)
		}
	}
}

func TestBytesAreTextOnlyIfTheWriterMarksNone(t *testing.T) {
	for _, c := range []struct {
		bytes, writer string
		options       []format.Field
		want          string
	}{
		{"é", createdBy, nil, `BLOB|\xC3\xA9`},
		{"é", "impala version", nil, "VARCHAR|é"},
		{"\xff", "impala version", nil, `BLOB|\xFF`},
		{"é", createdBy, []format.Field{{Name: "binary_as_string", Value: format.Option{Value: vector.BoolValue(true)}}}, "VARCHAR|é"},
	} {
		file := written(t, "", vectortest.Batch(vector.Value{Type: vector.Blob.Type(), Text: c.bytes}.Repeat(1)))
		file = bytes.Replace(file, []byte(checksumKey), bytes.ToUpper([]byte(checksumKey)), 1)
		d, err := openWith(t, c.options, bytes.Replace(file, []byte(createdBy), []byte(c.writer), 1))
		noError(t, err)
		wantLines(t, columnsOf(t, d), "a "+c.want)
	}
}

func TestFilesWidenTheirTypes(t *testing.T) {
	value := func(t vector.Type, x int64) vector.Value { return vector.Value{Type: t, Int: x, High: x >> 63} }
	const last = calendar.MaxDate * calendar.Day
	one := vector.IntValue(1)
	double := vector.Value{Type: vector.Double.Type(), Float: 0.5}
	for _, c := range []struct {
		a, b vector.Value
		want string
	}{
		{vector.IntValue(7), value(vector.DecimalType(2), -150), "DECIMAL(38,2)|7.00|-1.50"},
		{vector.IntValue(math.MaxInt64), value(vector.DecimalType(30), 0), "VARCHAR|9223372036854775807|0." + strings.Repeat("0", 30)},
		{vector.IntValue(1e15 + 1), double, "DOUBLE|1000000000000001.0|0.5"},
		{vector.IntValue(1<<53 + 1), double, "VARCHAR|9007199254740993|0.5"},
		{value(vector.DecimalType(1), 1), double, "DOUBLE|0.1|0.5"},
		{value(vector.Date.Type(), 1), value(vector.Timestamp.Type(), calendar.Hour), "TIMESTAMP|1970-01-02 00:00:00|1970-01-01 01:00:00"},
		{value(vector.Date.Type(), 1), value(vector.TimestampNS.Type(), 1), "TIMESTAMP_NS|1970-01-02 00:00:00|1970-01-01 00:00:00.000000001"},
		{value(vector.Timestamp.Type(), last), value(vector.TimestampNS.Type(), 1000), "TIMESTAMP|9999-12-31 00:00:00|1970-01-01 00:00:00.000001"},
		{value(vector.TimestampTZ.Type(), 0), value(vector.TimestampNS.Type(), 1), "TIMESTAMPTZ_NS|1970-01-01 00:00:00+00|1970-01-01 00:00:00.000000001+00"},
		{value(vector.Timestamp.Type(), last), value(vector.TimestampNS.Type(), 1), "VARCHAR|9999-12-31 00:00:00|1970-01-01 00:00:00.000000001"},
		{vector.TextValue("é"), vector.Value{Type: vector.Blob.Type(), Text: "\xff"}, `BLOB|\xC3\xA9|\xFF`},
		{
			listOf(structOf("x", one, "y", one)), listOf(structOf("z", double, "X", double)),
			`STRUCT(x DOUBLE, y BIGINT, z DOUBLE)[]|[{"x":1.0,"y":1,"z":null}]|[{"x":0.5,"y":null,"z":0.5}]`,
		},
		{listOf(vector.NullValue(vector.Null.Type())), listOf(listOf(one)), "BIGINT[][]|[null]|[[1]]"},
		{structOf("x", listOf(one)), structOf("x", structOf("y", one)), `STRUCT(x JSON)|{"x":[1]}|{"x":{"y":1}}`},
		{listOf(one), one, "JSON|[1]|1"},
		{listOf(vector.IntValue(1<<53 + 1)), listOf(double), "JSON[]|[9007199254740993]|[0.5]"},
		{vector.NullValue(vector.Null.Type()), vector.BoolValue(true), "BOOLEAN|NULL|true"},
		{vector.IntValue(7), vector.TextValue("007"), "VARCHAR|7|007"},
		{vector.TextValue("x"), vector.Value{Type: vector.JSONType(), Text: "[1]"}, `JSON|"x"|[1]`},
	} {
		d := mustOpen(t, written(t, "", vectortest.Batch(c.a.Repeat(1))), written(t, "", vectortest.Batch(c.b.Repeat(1))))
		wantLines(t, columnsOf(t, d), "a "+c.want)
	}
}

func TestFilesThatAreNotParquet(t *testing.T) {
	good := fixture(t, "groups")
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	_, err := zipper.Write(good)
	noError(t, errors.Join(err, zipper.Close()))
	for want, data := range map[string][]byte{
		"it is empty":           {},
		"not a Parquet file":    []byte("a,b\n1,2\n"),
		"compressed with gzip":  archive.Bytes(),
		"encrypted":             []byte("PARE....PARE"),
		"longer than the file":  []byte("PAR1\xff\xff\xff\x7fPAR1"),
		"footer cannot be deco": []byte("PAR1\x29\xfc\xff\xff\xff\xff\x07\x07\x00\x00\x00PAR1"), // a list of two billion
		"makes no sense":        append([]byte("PAR1"), fixture(t, "rows_plain")[12_000:]...),
	} {
		if _, err := open(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
	for size := len(magic); size < len(good); size += 1 + (len(good)-size)/20 {
		if _, err := open(t, good[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("the first %d bytes give the error %v", size, err)
		}
	}
}

func TestChecksumsFindDamage(t *testing.T) {
	data := fixture(t, "rows_v2")
	data[60] ^= 1
	err := scanAll(t, mustOpen(t, data), format.ScanOptions{}, func(*vector.Batch) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "does not match its checksum, in column n") {
		t.Errorf("got the error %v", err)
	}
}
