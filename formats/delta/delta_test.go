package delta

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/lake"
	"github.com/mrql/mrql/vector"
)

// padded gives the short numbers in some names the widths of a log's.
func padded(names string) []string {
	names = regexp.MustCompile(`\bv(\d)\b`).ReplaceAllString(names, strings.Repeat("0", 19)+"$1")
	return strings.Fields(regexp.MustCompile(`\bp(\d)\b`).ReplaceAllString(names, strings.Repeat("0", 9)+"$1"))
}

func TestChoiceOfCheckpointAndCommits(t *testing.T) {
	const parts = "v1.checkpoint.p1.p2.parquet v1.checkpoint.p2.p2.parquet"
	for _, c := range []struct {
		names   string
		version int64
		want    string
	}{
		{"v1.json v0.json _last_checkpoint .v2.json.tmp", -1, "v0.json v1.json"},
		{"v0.json v1.json v1.checkpoint.parquet v2.json", -1, "v1.checkpoint.parquet v2.json"},
		{"v0.json v1.json v1.checkpoint.parquet v2.json", 0, "v0.json"},
		{parts + " v2.json v2.checkpoint.p1.p2.parquet", -1, parts + " v2.json"},
		{"v1.checkpoint.ab-1.json", -1, "v1.checkpoint.ab-1.json"},
		{"v0.json v1.json v1.v3.compacted.json v4.json", -1, "v0.json v1.v3.compacted.json v4.json"},
		{"v0.json v1.json v1.v3.compacted.json v4.json", 1, "v0.json v1.json"},
		{"v0.json v1.json v1.v3.compacted.json v4.json", 2, "02.json, which is missing"},
		{"v0.json v2.json", -1, "01.json, which is missing"},
		{"v0.json v1.crc", -1, "01.json, which is missing"},
		{"v1.json v1.checkpoint.parquet", 0, "00.json, which is missing"},
		{"v0.json", 1, "no version 1; its latest is 0"},
		{"a.json", -1, "not a Delta Lake table"},
	} {
		s, err := findSegment("t", padded(c.names), c.version)
		got := append(s.checkpoint, s.commits...)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && fmt.Sprint(got) != fmt.Sprint(padded(c.want)) {
			t.Errorf("%s at %d: got %s, %v; want %s", c.names, c.version, got, err, c.want)
		}
	}
}

const sampleLog = `{"protocol":{"minReaderVersion":3,"readerFeatures":["columnMapping"]}}
{"metaData":{"configuration":{"delta.columnMapping.mode":"none"},"schemaString":"{\"fields\":[{\"name\":\"s\",\"type\":\"string\"},{\"name\":\"t\",\"type\":\"timestamp\"},{\"name\":\"d\",\"type\":\"decimal(30,1)\"},{\"name\":\"f\",\"type\":\"double\"},{\"name\":\"m\",\"type\":{\"type\":\"map\",\"keyType\":\"date\",\"valueType\":{\"type\":\"array\",\"elementType\":\"binary\"}}}]}"}}
{"add":{"path":"a%20b","partitionValues":{"d":"1.5"},"deletionVector":{"storageType":"u","pathOrInlineDv":"ab^-aqEH.-t@S}K{vb[*k^","offset":4},"stats":"{\"numRecords\":2,\"minValues\":{\"s\":\"b\",\"t\":\"2020-01-01T00:00:00.000Z\",\"d\":1,\"f\":1},\"maxValues\":{\"s\":\"c\ufffd\",\"t\":\"2020-01-01T01:00:00.000+01:00\",\"d\":2,\"f\":2},\"nullCount\":{\"s\":0}}"}}
{"remove":{"path":"a b"}}`

func snapshotOf(log string) (*snapshot, *schema, error) {
	s := &snapshot{files: map[string]*dataFile{}}
	actions, err := decodeActions(strings.NewReader(log), nil)
	if s.apply(actions); err != nil || s.metaData == nil || s.protocol == nil {
		return nil, nil, fmt.Errorf("no table: %w", err)
	}
	columns, err := s.schema()
	return s, columns, err
}

func TestBoundsAllowForWhatWritersCutOff(t *testing.T) {
	s, columns, err := snapshotOf(sampleLog)
	if err != nil {
		t.Fatal(err)
	}
	if _, path, _ := s.files["a b"].DeletionVector.locate(); path != "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin" {
		t.Errorf("got %s", path)
	}
	for _, c := range []struct {
		column   int
		relation format.Relation
		value    string
		want     bool
	}{
		{0, format.Equal, "c😀", false}, {0, format.Equal, "d", true}, {0, format.Less, "b", true},
		{1, format.Equal, "2020-01-01 00:00:00.000999", false}, {1, format.Greater, "2020-01-01 00:00:01", true}, {1, format.IsNull, "", false},
		{2, format.Equal, "5", false}, {3, format.Equal, "5", true}, {3, format.Greater, "5", false},
	} {
		field := columns.fields[c.column]
		value, _ := lake.Parse(field, c.value)
		if got := newStatistics(s.files["a b"].Stats).rulesOut(columns, field, format.Condition{Relation: c.relation, Values: []vector.Value{value}}); got != c.want {
			t.Errorf("%v: got %t", c, got)
		}
	}
}

func TestBoundsAllowForOffsetsThatLostTheirSeconds(t *testing.T) {
	_, columns, err := snapshotOf(sampleLog)
	if err != nil {
		t.Fatal(err)
	}
	field := columns.fields[1]
	for _, c := range []struct {
		bound, value string
		want         bool
	}{
		{"1850-01-01T01:01:01.000+00:53", "1850-01-01 00:07:33", false}, // Berlin was at +00:53:28
		{"1971-06-01T00:00:00.000-00:44", "1971-06-01 00:44:30", false}, // Monrovia was at -00:44:30
		{"1971-06-01T00:00:00.000-00:44", "1971-06-01 00:46:00", true},
	} {
		stats := newStatistics(fmt.Sprintf(`{"minValues":{"t":%q},"maxValues":{"t":%[1]q}}`, c.bound))
		value, _ := lake.Parse(field, c.value)
		if got := stats.rulesOut(columns, field, format.Condition{Values: []vector.Value{value}}); got != c.want {
			t.Errorf("%v: got %t", c, got)
		}
	}
}

func TestNullCountsAreIgnoredBesideArraysAndMaps(t *testing.T) {
	for other, want := range map[string]bool{
		`"long"`:                                true,
		`{"type":"array","elementType":"long"}`: false,
		`{"type":"map","keyType":"string","valueType":"long"}`: false,
	} {
		s := snapshot{protocol: &protocol{}, metaData: &metaData{SchemaString: `{"fields":[{"name":"item","type":"long"},{"name":"other","type":` + other + `}]}`}}
		columns, err := s.schema()
		if err != nil {
			t.Fatal(err)
		}
		for nulls, relation := range map[int]format.Relation{0: format.IsNull, 2: format.IsNotNull} {
			stats := newStatistics(fmt.Sprintf(`{"numRecords":2,"nullCount":{"item":%d}}`, nulls))
			if got := stats.rulesOut(columns, columns.fields[0], format.Condition{Relation: relation}); got != want {
				t.Errorf("%d NULLs beside %s: got %t", nulls, other, got)
			}
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(sampleLog, strings.Join(padded("v0.json v1.v2.compacted.json v3.checkpoint.p1.p1.parquet v3.crc"), " "))
	f.Fuzz(func(t *testing.T, log, names string) {
		if s, err := findSegment("t", strings.Fields(names), -1); err == nil && len(s.checkpoint)+len(s.commits) == 0 {
			t.Error("a version is made of no files")
		}
		s, columns, err := snapshotOf(log)
		if err != nil {
			return
		}
		for _, file := range s.files {
			_, _, _ = file.DeletionVector.locate()
			_, _ = columns.partitionValues(columns.fields, file.PartitionValues)
			for _, field := range columns.fields {
				newStatistics(file.Stats).rulesOut(columns, field, format.Condition{Values: []vector.Value{vector.IntValue(1)}})
			}
		}
	})
}
