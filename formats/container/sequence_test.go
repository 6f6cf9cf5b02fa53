package container_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/sequence"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// sequenceFile has NullWritables for keys, and a sync mark before every other value.
func sequenceFile(class string, values ...string) []byte {
	const null = "org.apache.hadoop.io.NullWritable"
	if !strings.Contains(class, ".") {
		class = "org.apache.hadoop.io." + class
	}
	data := []byte("SEQ\x06" + string(rune(len(null))) + null + string(rune(len(class))) + class + "\x00\x00\x00\x00\x00\x01\x01k\x01v" + mark)
	for i, value := range values {
		if i%2 == 1 {
			data = append(data, "\xff\xff\xff\xff"+mark...)
		}
		data = append(binary.BigEndian.AppendUint64(data, uint64(len(value))<<32), value...)
	}
	return data
}

var writables = []struct {
	class    string
	values   []string
	typ, are string
}{
	{"Text", []string{"\x00", "\x02é", "\x8f\x01a"}, "VARCHAR", `"" "é" "a"`},
	{"UTF8", []string{"\x00\x08\xc0\x80\xed\xa0\xbd\xed\xb8\x80"}, "VARCHAR", `"\u0000😀"`},
	{"BytesWritable", []string{"\x00\x00\x00\x01\xff"}, "BLOB", `"\\xFF"`},
	{"BooleanWritable", []string{"\x01", "\x00"}, "BOOLEAN", "true false"},
	{"ByteWritable", []string{"\x80"}, "BIGINT", "-128"},
	{"ShortWritable", []string{"\xff\xfe"}, "BIGINT", "-2"},
	{"IntWritable", []string{"\xff\xff\xff\xff", "\x00\x00\x01\x00"}, "BIGINT", "-1 256"},
	{"VLongWritable", []string{"\x90", "\x8e\x01\x00", "\x87\x70", "\x80\x7f\xff\xff\xff\xff\xff\xff\xff"}, "BIGINT", "-112 256 -113 -9223372036854775808"},
	{"FloatWritable", []string{"\x3d\xcc\xcc\xcd"}, "DOUBLE", "0.1"},
	{"MD5Hash", []string{"0123456789abcdeg"}, "VARCHAR", `"30313233343536373839616263646567"`},
	{"MapWritable", []string{"\x00\x00\x00\x00\x02\x8c\x01a\x85\x00\x00\x00\x07\x8e\x03\x87\x00\x00\x00\x00\x00"}, "JSON", `{"a":7,"3":{}}`},
}

func TestWritables(t *testing.T) {
	for _, c := range writables {
		types, lines := readEveryWay(t, sequence.Open, nil, sequenceFile(c.class, c.values...))
		if got := strings.NewReplacer("[null,", "", "]", "").Replace(strings.Join(lines, " ")); !strings.HasSuffix(types, "value "+c.typ) || got != c.are {
			t.Errorf("%s gives %s: %s", c.class, types, got)
		}
	}
	_, lines := readEveryWay(t, sequence.Open, nil, sequenceFile("ByteWritable", "\x05"), sequenceFile("FloatWritable", "\x3f\x00\x00\x00"))
	wantLines(t, lines, "[null,5.0]", "[null,0.5]")
}

func TestUnknownClassIsRefusedIfItIsUsed(t *testing.T) {
	data := sequenceFile("com.example.Point", "xy")
	d, _, err := read(t, sequence.Open, nil, data)
	wantError(t, err, `"a"`, "com.example.Point", "raw => true")
	lines, _ := scan(t, d, format.ScanOptions{Used: []int{0}}, false)
	wantLines(t, lines, "[null]")
	_, lines = readEveryWay(t, sequence.Open, []format.Field{{Name: "raw", Value: format.Option{Value: vector.BoolValue(true)}}}, data)
	wantLines(t, lines, `[null,"xy"]`)
}

// sequenceOptions lists each way to write a file.
func sequenceOptions() (all []format.TableOptions) {
	for _, compression := range sequence.Compressions {
		if all = append(all, format.TableOptions{Compression: compression, Workers: 2}); compression != "none" {
			all = append(all, format.TableOptions{Compression: compression, ByRecord: true})
		}
	}
	return all
}

func TestSequenceFileReadsBack(t *testing.T) {
	for _, options := range sequenceOptions() {
		words, numbers := numbered(map[bool]int{true: testenv.Pick(10, 50), false: testenv.Pick(300, 3000)}[options.ByRecord])
		data := written(t, sequence.NewTable, options, "n,w", numbers, words)
		_, lines := readEveryWay(t, sequence.Open, nil, data)
		wantLines(t, lines, linesOf(numbers, words)...)
		if d, _ := open(t, sequence.Open, nil, data); d.EstimatedRows() < int64(len(lines)/2) || d.EstimatedRows() > int64(2*len(lines)) {
			t.Errorf("%+v: %d rows are estimated as %d", options, len(lines), d.EstimatedRows())
		}
		_, lines = readEveryWay(t, sequence.Open, nil, written(t, sequence.NewTable, options, "w,nothing", words.Slice(0, 2), vector.New(vector.Null.Type(), 2)))
		wantLines(t, lines, linesOf(words.Slice(0, 2), vector.New(vector.Null.Type(), 2))...)
	}
	_, lines := readEveryWay(t, sequence.Open, nil, written(t, sequence.NewTable, format.TableOptions{}, "x", vectortest.Column(true)))
	wantLines(t, lines, "[null,true]")
	_, err := write(sequence.NewTable, format.TableOptions{}, "x", vectortest.Column("a", nil))
	wantError(t, err, "column x has a NULL")
	_, err = write(sequence.NewTable, format.TableOptions{}, "a,b,c", vectortest.Column(1), vectortest.Column(1), vectortest.Column(1))
	wantError(t, err, "not 3 columns")
}

func TestDamagedSequenceFile(t *testing.T) {
	keys, values := vectortest.Column(1, 2, 3), vectortest.Column("a", "", "bc")
	for _, options := range []format.TableOptions{{}, {Compression: "snappy"}, {Compression: "deflate"}, {Compression: "lz4", ByRecord: true}} {
		first := func(n int) []byte {
			return written(t, sequence.NewTable, options, "k,v", keys.Slice(0, n), values.Slice(0, n))
		}
		ends := []int{len(first(0))}
		if options.Compression == "" || options.ByRecord {
			ends = append(ends, ends[0]+4+len(mark), len(first(1)), len(first(2)))
		}
		checkDamage(t, sequence.Open, first(3), func(cut int) bool { return slices.Contains(ends, cut) })
	}
}

func FuzzSequenceFile(f *testing.F) {
	for _, c := range writables {
		f.Add(sequenceFile(c.class, c.values...))
	}
	for _, options := range sequenceOptions() {
		f.Add(written(f, sequence.NewTable, options, "k,v", vectortest.Column(1, 2, 3), vectortest.Column("a", "", "bc")))
	}
	fuzz(f, sequence.Open)
}
