package parquet

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// fixture returns the bytes of a file that testdata/make.py, make_spark.py or a release of mrql wrote.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	noError(t, err)
	return data
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open opens some files, each of which comes through a pipe.
func open(t testing.TB, files ...[]byte) (format.Dataset, error) {
	return openWith(t, nil, files...)
}

func openWith(t testing.TB, options []format.Field, files ...[]byte) (format.Dataset, error) {
	call := format.Call{Options: format.NewOptions("read_parquet", options)}
	for _, data := range files {
		call.Files = append(call.Files, input.Stdin(input.NewStream(bytes.NewReader(data), "")))
	}
	return Open(t.Context(), call)
}

func mustOpen(t testing.TB, files ...[]byte) format.Dataset {
	t.Helper()
	d, err := open(t, files...)
	noError(t, err)
	return d
}

func newReader(t testing.TB, d format.Dataset, options format.ScanOptions) *reader {
	s, err := d.(*dataset).newScan(t.Context(), options)
	noError(t, err)
	return s.newReader()
}

// scanAll reads every column, with three readers that take turns.
func scanAll(t testing.TB, d format.Dataset, options format.ScanOptions, take func(*vector.Batch) error) error {
	s, err := d.Scan(t.Context(), options)
	noError(t, err)
	readers, width := []format.Reader{s.NewReader(), s.NewReader(), s.NewReader()}, len(d.Columns())
	for turn := 0; err == nil; turn++ {
		r := readers[turn%len(readers)]
		if _, _, ok := r.Next(); !ok {
			break
		}
		_, err = r.Read(func(n int, loader vector.Loader) error {
			b := &vector.Batch{Columns: make([]*vector.Vector, width), Len: n, Loader: loader}
			for column := range width {
				if _, err := b.Load(column, nil, new(vector.Vector)); err != nil {
					return err
				}
			}
			return take(b)
		})
	}
	for _, r := range readers {
		r.Close()
	}
	return err
}

// rowsOf settles a dataset's types, and returns each row as its values between bars.
func rowsOf(t testing.TB, d format.Dataset, options format.ScanOptions) (rows []string) {
	t.Helper()
	for column := range d.Columns() {
		_, err := d.InferSchema(t.Context(), []int{column}, 1)
		noError(t, err)
	}
	noError(t, scanAll(t, d, options, func(b *vector.Batch) error {
		rows = append(rows, vectortest.Rows(b)...)
		return nil
	}))
	return rows
}

// columnsOf returns each column as its name, type and values.
func columnsOf(t testing.TB, d format.Dataset) (columns []string) {
	t.Helper()
	rows := rowsOf(t, d, format.ScanOptions{})
	for i, column := range d.Columns() {
		parts := []string{column.Name + " " + column.Type.String()}
		for _, row := range rows {
			parts = append(parts, strings.Split(row, "|")[i])
		}
		columns = append(columns, strings.Join(parts, "|"))
	}
	return columns
}

func wantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d is\n%q, want\n%q", i+1, got[i], want[i])
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
}

// written returns a file with some rows, whose columns are named a, b and so on.
func written(t testing.TB, compression string, rows *vector.Batch) []byte {
	t.Helper()
	return writtenWith(t, format.TableOptions{Compression: compression, Workers: 2}, rows)
}

func writtenWith(t testing.TB, options format.TableOptions, rows *vector.Batch) []byte {
	t.Helper()
	var columns []vector.Column
	for i, v := range rows.Columns {
		columns = append(columns, vector.Column{Name: string(rune('a' + i)), Type: v.Type})
	}
	var file bytes.Buffer
	w, err := NewTable(&file, columns, options)
	noError(t, err)
	noError(t, w.Write(rows))
	noError(t, w.Close())
	return file.Bytes()
}
