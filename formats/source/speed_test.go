package source

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/mrql/mrql/vector"
)

// BenchmarkScan converts columns of a file on one core:
//
//	MRQL_FILE=groups.csv MRQL_COLUMNS=0,6 go test -bench Scan ./formats/source
func BenchmarkScan(b *testing.B) {
	table := benchmarkTable(b)
	var columns []int
	for text := range strings.SplitSeq(os.Getenv("MRQL_COLUMNS"), ",") {
		if column, err := strconv.Atoi(text); err == nil {
			columns = append(columns, column)
		}
	}
	scratch := make([]vector.Vector, len(columns))
	convert := func(batch *vector.Batch) (err error) {
		for i := 0; i < len(columns) && err == nil; i++ {
			_, err = batch.Load(columns[i], nil, &scratch[i])
		}
		return err
	}
	b.SetBytes(table.Files[0].Size)
	for b.Loop() {
		scan, err := table.Scan(b.Context(), ScanOptions{})
		if err != nil {
			b.Fatal(err)
		}
		reader := scan.NewReader()
		for _, ok := reader.Next(); ok; _, ok = reader.Next() {
			if _, err := reader.Read(convert); err != nil {
				b.Fatal(err)
			}
		}
		reader.Close()
		if err := scan.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		benchmarkTable(b)
	}
}

func benchmarkTable(b *testing.B) *Table {
	path := os.Getenv("MRQL_FILE")
	if path == "" {
		b.Skip("MRQL_FILE names no file")
	}
	table, err := Open(b.Context(), Request{Reader: os.Getenv("MRQL_READER"), Paths: []string{path}}, Env{})
	if err != nil {
		b.Fatal(err)
	}
	return table
}
