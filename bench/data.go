package main

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const seed = 1

// A dataset is a generated input file. A name that ends in .gz is compressed.
type dataset struct {
	name   string
	header string
	rows   int
	fixed  bool // the row count ignores the scale
	shape  func(*rand.Rand) appendRow
	copyOf string // instead of a shape: the file that has the same rows, in another format
}

// appendRow appends row i, with its line ending, to buf.
type appendRow func(buf []byte, i int) []byte

const (
	groupsHeader = "id1,id2,id3,id4,id5,id6,v1,v2,v3\n"
	ordersHeader = "id,day,customer,note,qty,price\r\n"
)

var (
	groupsCSV  = dataset{name: "groups.csv", header: groupsHeader, rows: 10_000_000, shape: groupRows}
	smallCSV   = dataset{name: "small.csv", header: groupsHeader, rows: 100, fixed: true, shape: groupRows}
	dimCSV     = dataset{name: "dim.csv", header: "id6,region,weight\n", rows: manyKeys, fixed: true, shape: dimRows}
	weatherCSV = dataset{name: "weather.csv", header: "station;temp\n", rows: 40_000_000, shape: weatherRows}
	wordsTXT   = dataset{name: "words.txt", rows: 4_000_000, shape: wordRows}
	accessLog  = dataset{name: "access.log", rows: 2_000_000, shape: accessRows}
	eventsJSON = dataset{name: "events.jsonl", rows: 2_000_000, shape: eventRows}
	ordersCSV  = dataset{name: "orders.csv", header: ordersHeader, rows: 4_000_000, shape: orderRows}
	ordersGzip = dataset{name: "orders.csv.gz", header: ordersHeader, rows: 4_000_000, shape: orderRows}

	groupsParquet = dataset{name: "groups.parquet", copyOf: groupsCSV.name}
)

// ensure has generate make a file or folder under another path, unless it is
// there. It appears whole or not at all, so one that exists can be trusted.
func ensure(path string, generate func(staged string) error) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	log.Printf("generating %s", path)
	staging, err := os.MkdirTemp(filepath.Dir(path), ".staging-")
	if err != nil {
		return err
	}
	defer discard(staging)
	staged := filepath.Join(staging, filepath.Base(path))
	if err := generate(staged); err != nil {
		return fmt.Errorf("generating %s: %w", path, err)
	}
	return os.Rename(staged, path)
}

func (d dataset) ensure(ctx context.Context, dir string, scale float64) error {
	return ensure(filepath.Join(dir, d.name), func(staged string) error {
		file, err := os.Create(staged)
		if err != nil {
			return err
		}
		// Sync also keeps write-back from running during the timings.
		return errors.Join(d.write(ctx, file, scale), file.Sync(), file.Close())
	})
}

// convert has DuckDB write d from the file that it is a copy of, unless it is
// there. mrql then reads a peer's layout, and none that was made to suit it.
func (d dataset) convert(ctx context.Context, dir, duckdb string) error {
	return ensure(filepath.Join(dir, d.name), func(staged string) error {
		copying := fmt.Sprintf("COPY (FROM %s) TO %s", sqlString(filepath.Join(dir, d.copyOf)), sqlString(staged))
		program, err := locate(ctx, engine{}, duckdb, "--version")
		if err != nil {
			return fmt.Errorf("%w\nname DuckDB's shell with -duckdb", err)
		}
		_, err = output(exec.CommandContext(ctx, program.program, "-c", copying))
		return err
	})
}

func (d dataset) write(ctx context.Context, w io.Writer, scale float64) error {
	if !strings.HasSuffix(d.name, ".gz") {
		return d.writeRows(ctx, w, scale)
	}
	compressed := gzip.NewWriter(w)
	return errors.Join(d.writeRows(ctx, compressed, scale), compressed.Close())
}

func (d dataset) writeRows(ctx context.Context, w io.Writer, scale float64) error {
	rows := d.rows
	if !d.fixed {
		rows = max(1, int(float64(rows)*scale))
	}
	out := bufio.NewWriterSize(w, 1<<20)
	if _, err := out.WriteString(d.header); err != nil {
		return err
	}
	next := d.shape(rand.New(rand.NewPCG(seed, seed)))
	var row []byte
	for i := range rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		row = next(row[:0], i)
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

// discard removes a temporary folder.
func discard(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		log.Print(err)
	}
}
