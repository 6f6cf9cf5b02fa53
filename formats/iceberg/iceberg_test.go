package iceberg

import (
	"bytes"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"github.com/twmb/murmur3"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/formats/parquet"
	"github.com/mrql/mrql/vector"
)

func parse(t *testing.T, typeName, text string) (*parquet.Field, vector.Value) {
	t.Helper()
	field := new(schemaReader).field("x", &dataType{Type: typeName})
	value, ok := lake.Parse(field, text)
	if !ok {
		t.Fatalf("%s is no %s", text, typeName)
	}
	return field, value
}

func TestHashesAreThoseOfTheSpecification(t *testing.T) {
	for value, want := range map[string]int32{
		"int 34": 2017239379, "decimal(9,2) 14.20": -500754589, "date 2017-11-16": -653330422, "time 22:31:08": -662762989,
		"timestamp 2017-11-16T22:31:08": -2047944441, "timestamptz_ns 2017-11-16T14:31:08.000001001-08:00": -1207196810, "string iceberg": 1210000089,
		"uuid f79c3e09-677c-4bbd-a479-3f349cb785e7": 1488055340, "fixed[4] \x00\x01\x02\x03": -188683207,
	} {
		typeName, text, _ := strings.Cut(value, " ")
		if _, v := parse(t, typeName, text); int32(murmur3.Sum32(hashed(v))) != want {
			t.Errorf("%s: got %d, want %d", value, int32(murmur3.Sum32(hashed(v))), want)
		}
	}
}

func TestPartitionsHoldJustTheirValues(t *testing.T) {
	for _, c := range []struct {
		transform, typeName string
		stored              any
		within, outside     string
	}{
		{"year", "date", int32(50), "2020-01-01 2020-12-31", "2019-12-31 2021-01-01"},
		{"month", "timestamp", int32(601), "2020-02-01 2020-02-29T23:59:59.999999", "2020-01-31T23:59:59.999999 2020-03-01"},
		{"day", "timestamptz", int32(1), "1970-01-02 1970-01-02T23:59:59Z", "1970-01-03 1970-01-02T00:00:00+01:00"},
		{"day", "timestamp", int32(0), "1969-12-31T12:00:00 1970-01-01", ""},
		{"hour", "timestamp_ns", int32(25), "1970-01-02T01:59:59.999999999", "1970-01-02T02:00:00"},
		{"truncate[10]", "long", int64(-10), "-10 -1", "-11 0"},
		{"truncate[2]", "string", "aé", "aé aé😀", "a b"},
		{"bucket[16]", "int", int32(3), "34", "35"},
		{"bucket[16]", "int", nil, "", "34"},
		{"void", "int", nil, "34", ""},
	} {
		for want, texts := range map[bool]string{false: c.within, true: c.outside} {
			for text := range strings.FieldsSeq(texts) {
				if field, v := parse(t, c.typeName, text); partitionRulesOut(c.transform, c.stored, field, format.Condition{Values: []vector.Value{v}}) != want {
					t.Errorf("%s = %v rules out %s: %t", c.transform, c.stored, text, !want)
				}
			}
		}
	}
}

const sampleMetadata = `{"format-version":1,"schema":{"type":"struct","fields":[{"id":1,"name":"n","type":"long","initial-default":5},
{"id":2,"name":"s","type":{"type":"struct","fields":[{"id":3,"name":"d","type":"decimal(9, 2)"},{"id":4,"name":"l","type":{"type":"list","element":"uuid"}}]}}]},
"partition-spec":[{"source-id":1,"transform":"truncate[4]"},{"source-id":3,"transform":"identity"}],"current-snapshot-id":1,"snapshots":[{"snapshot-id":1}],
"properties":{"schema.name-mapping.default":"[{\"field-id\":1,\"names\":[\"n\"],\"fields\":[]}]"}}`

func sampleManifest(t testing.TB, fileFormat string) []byte {
	var data bytes.Buffer
	w, err := ocf.NewWriter(&data, avro.MustParse(`{"type":"record","name":"e","fields":[{"name":"status","type":"int"},{"name":"data_file","type":{"type":"record","name":"f","fields":[
{"name":"file_path","type":"string"},{"name":"file_format","type":"string"},{"name":"record_count","type":"long"},
{"name":"partition","type":{"type":"record","name":"p","fields":[{"name":"n","type":["null","long"]},{"name":"d","type":"bytes"}]}},
{"name":"lower_bounds","type":{"type":"array","items":{"type":"record","name":"b","fields":[{"name":"key","type":"int"},{"name":"value","type":"bytes"}]}}}]}}]}`))
	if err == nil {
		err = w.Encode(map[string]any{"status": 1, "data_file": map[string]any{"file_path": "a", "file_format": fileFormat, "record_count": 1,
			"partition": map[string]any{"n": 4, "d": []byte{1}}, "lower_bounds": []any{map[string]any{"key": 1, "value": []byte{5, 0, 0, 0}}}}})
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestManifestThatIsCutOrListsOtherFormats(t *testing.T) {
	m, err := decodeMetadata(strings.NewReader(sampleMetadata))
	if err != nil {
		t.Fatal(err)
	}
	decode := func(data []byte) error {
		_, err := (&table{metadata: m, folder: new(lake.Folder)}).decodeManifest(bytes.NewReader(data), manifest{Added: 1})
		return err
	}
	whole := sampleManifest(t, "PARQUET")
	for size := range len(whole) + 1 {
		_, err := (&table{metadata: m, folder: new(lake.Folder)}).decodeManifest(bytes.NewReader(whole[:size]), manifest{Length: int64(len(whole))})
		if (err == nil) != (size == len(whole)) {
			t.Errorf("%d of %d bytes, without counts: got %v", size, len(whole), err)
		}
	}
	for size := range len(whole) + 1 {
		if err := decode(whole[:size]); (err == nil) != (size == len(whole)) {
			t.Errorf("%d of %d bytes: got %v", size, len(whole), err)
		}
	}
	for _, name := range []string{"ORC", "AVRO"} {
		if err := decode(sampleManifest(t, name)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add(sampleMetadata, sampleManifest(f, "PARQUET"))
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		m, err := decodeMetadata(strings.NewReader(text))
		if err != nil {
			return
		}
		_, schema, err := m.choose("")
		r := m.schemaReader()
		if err != nil || r.err != nil {
			return
		}
		fields := r.fieldsOf(schema)
		files, _ := (&table{metadata: m, folder: new(lake.Folder)}).decodeManifest(bytes.NewReader(data), manifest{SpecID: -1})
		for _, file := range files {
			if file.check() != nil || len(file.values) != len(file.spec) {
				t.Errorf("%v was accepted", file)
			}
			_, _ = file.constants(fields)
			for _, field := range fields {
				file.rulesOut(field, format.Condition{Values: []vector.Value{vector.IntValue(1)}})
			}
		}
	})
}
