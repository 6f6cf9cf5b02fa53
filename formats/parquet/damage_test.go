package parquet

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func damageSeeds(t testing.TB) (seeds [][]byte) {
	for _, name := range []string{"types", "nested", "spark", "spark_legacy", "spark_v2", "misfits", "groups"} {
		seeds = append(seeds, fixture(t, name))
	}
	for _, name := range encodedFixtures {
		seeds = append(seeds, fixture(t, "rows_"+name))
	}
	return seeds
}

// readDamaged requires any bytes to give an error, or else batches that the engine can trust.
func readDamaged(t testing.TB, data []byte) (err error) {
	d, err := open(t, data)
	if err != nil {
		return err
	}
	if d.EstimatedRows() <= 10 {
		for column := range d.Columns() {
			if _, err := d.InferSchema(t.Context(), []int{column}, 1); err != nil {
				return err
			}
		}
	}
	columns, rows := d.Columns(), 0
	for i := range columns {
		d.(format.Grouped).RowGroups(format.ScanOptions{Conditions: []format.Condition{{Column: i, Values: []vector.Value{vector.IntValue(1)}}}})
	}
	return scanAll(t, d, format.ScanOptions{SplitSize: 100, BatchSize: 64}, func(b *vector.Batch) error {
		for i, v := range b.Columns {
			if v.Len() != b.Len || v.Type != columns[i].Type {
				t.Fatalf("column %d has %d values of %s, want %d of %s", i, v.Len(), v.Type, b.Len, columns[i].Type)
			}
			for row := 0; v.Type.Kind == vector.JSON && row < b.Len; row++ {
				if !v.IsNull(row) && jsontext.Check(v.Text(row)) != nil {
					t.Fatalf("column %d has %q, which is not JSON", i, v.Text(row))
				}
			}
		}
		if rows += len(vectortest.Rows(b)); rows > 1000 {
			return errors.ErrUnsupported // a few bytes can hold billions of rows
		}
		return nil
	})
}

func TestDamageIsAnErrorAndNoPanic(t *testing.T) {
	r, refused := rand.New(rand.NewPCG(1, 1)), 0
	for _, seed := range damageSeeds(t) {
		noError(t, readDamaged(t, seed))
		for range testenv.Pick(6, 60) {
			data := slices.Clone(seed)
			for range 1 + r.IntN(3) {
				data[r.IntN(len(data))] = byte(r.Uint32())
			}
			if readDamaged(t, data) != nil {
				refused++
			}
		}
	}
	if refused < testenv.Pick(15, 200) {
		t.Errorf("only %d damaged files were refused", refused)
	}
}

func FuzzFile(f *testing.F) {
	for _, seed := range damageSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = readDamaged(t, data) })
}

// FuzzPage reaches the decoders without first having to get past a footer.
func FuzzPage(f *testing.F) {
	for encoding := range byte(10) {
		f.Add(encoding, encoding, []byte("\x80\x01\x04\x03\x02\x02\x01\x00\x00\x00\x02\x00\x00\x00abcdefghijklmnop"))
	}
	leaves := []leaf{
		{Physical: meta.Boolean, Width: 1, Meaning: isBoolean}, {Physical: meta.Int32, Width: 4, Meaning: isDate},
		{Physical: meta.Int64, Width: 8, Meaning: isUnsigned}, {Physical: meta.Int96, Width: 12, Meaning: isTimestamp, Tick: 1},
		{Physical: meta.ByteArray, Meaning: isDecimal, Scale: 3}, {Physical: meta.ByteArray, Meaning: isText},
		{Physical: meta.FixedLenByteArray, Width: 2, Meaning: isFloat}, {Physical: meta.FixedLenByteArray, Width: 20, Meaning: isDecimal},
	}
	f.Fuzz(func(t *testing.T, kind, encoding byte, data []byte) {
		page := padded(nil, len(data))
		copy(page, data)
		var r runs
		r.start(page, uint(kind%33))
		_ = r.read(make([]int32, encoding))
		c := converter{leaf: &leaves[int(kind)%len(leaves)], reading: reading{Type: vector.JSONType()}}
		v, err := new(decoder).decode(c.leaf, meta.Encoding(encoding%10), values{data: page}, 1000)
		if err == nil {
			v, err = v.take(cmp.Or(v.len(), int(encoding/10)))
		}
		if err != nil {
			return
		}
		var out vector.Vector
		c.convert(&out, v)
		for i := range v.len() {
			if jsontext.Check(out.Text(i)) != nil {
				t.Fatalf("%q is not JSON", out.Text(i))
			}
		}
	})
}

func FuzzGroups(f *testing.F) {
	entry := meta.ColumnChunk{MetaData: meta.ColumnMetaData{
		Type: meta.Int64, PathInSchema: []string{"a"}, NumValues: 5, DataPageOffset: 4, TotalCompressedSize: 9,
		Statistics: meta.Statistics{MinValue: []byte{1}}, EncodingStats: []meta.PageEncodingStats{{Count: 1}},
	}}
	footer, _ := thrift.Marshal(new(thrift.CompactProtocol), &meta.FileMetaData{RowGroups: []meta.RowGroup{{NumRows: 5, Columns: []meta.ColumnChunk{entry}}}})
	f.Add(footer)
	f.Fuzz(func(t *testing.T, data []byte) {
		list, _ := cutList(data, groupsField)
		groups, rows, err := readGroups(list, []*leaf{{Physical: meta.Int64}}, 100)
		if bytes.Equal(data, footer) && (rows != 5 || groups[0].Chunks[0].End != 13) {
			t.Fatalf("got %+v and %v", groups, err)
		}
		for _, g := range groups {
			if c := g.Chunks[0]; c.Start < 0 || c.End < c.Start || c.End > 100 || c.Values != g.Rows {
				t.Fatalf("accepted %+v", g)
			}
		}
	})
}
