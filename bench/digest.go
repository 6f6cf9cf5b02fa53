package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A digest stands for an answer that is too large to compare row by row.
type digest struct {
	Columns []string
	Exact   string // the count of rows, and sums of hashes of their keys and of their order
	// Each number is weighted by a hash of its row's keys, from -1 to 1, so that it must be in the right row.
	Sums  []float64
	Norms []float64 // how far each sum would move if every number were off by itself, up or down at random
}

func (want digest) check(got digest) error {
	switch {
	case !slices.Equal(got.Columns, want.Columns):
		return fmt.Errorf("the columns are %q, want %q", got.Columns, want.Columns)
	case got.Exact != want.Exact:
		return fmt.Errorf("the rows, keys and order digest to %s, want %s", got.Exact, want.Exact)
	}
	for i, sum := range want.Sums {
		if math.Abs(got.Sums[i]-sum) > relativeTolerance*want.Norms[i]+absoluteTolerance {
			return fmt.Errorf("%s digests to %v, want %v", want.Columns[len(want.Columns)-len(want.Sums)+i], got.Sums[i], sum)
		}
	}
	return nil
}

// digest has DuckDB digest a CSV file.
func (s shape) digest(ctx context.Context, duckdbProgram, path string) (d digest, err error) {
	if d.Columns, err = readHeader(path); err != nil {
		return d, err
	}
	var keys, ordered, sums, norms []string
	for i, name := range d.Columns {
		column := fmt.Sprint("c", i)
		if i < s.keys {
			keys = append(keys, column)
		} else {
			sums = append(sums, fmt.Sprintf("fsum(%s * (key / 2 ** 63 - 1))", column))
			norms = append(norms, fmt.Sprintf("sqrt(sum(%[1]s * %[1]s))", column))
		}
		if slices.Contains(s.orderedBy, name) {
			ordered = append(ordered, column)
		}
	}
	place := "0"
	if ordered != nil {
		place = fmt.Sprintf("hash(row_number() OVER (), %s)", strings.Join(ordered, ", "))
	}
	script := fmt.Sprintf(`SELECT format('{{"Exact": "{} {} {}", "Sums": {}, "Norms": {}}}', count(*), sum(key)::VARCHAR, sum(place)::VARCHAR,
		[%s]::VARCHAR, [%s]::VARCHAR) FROM (SELECT *, hash(%s) AS key, %s AS place FROM %s)`,
		strings.Join(sums, ", "), strings.Join(norms, ", "), strings.Join(keys, ", "), place, s.source(path, d.Columns))
	text, err := output(exec.CommandContext(ctx, duckdbProgram, duckdbArgs(script)...))
	if err != nil {
		return d, err
	}
	return d, json.Unmarshal([]byte(text), &d)
}

// oracleMemory lets DuckDB answer at any scale without crowding the machine.
const oracleMemory = "8GB"

// wantedDigest returns the digest of DuckDB's answer, which is worked out once and kept beside the data.
func (r runner) wantedDigest(ctx context.Context, w workload) (d digest, _ error) {
	oracle := r.engines[duckdb]
	// Another version of DuckDB may hash otherwise.
	path := filepath.Join(r.data, fmt.Sprintf("%s-%.4x.digest", w.name, sha256.Sum256([]byte(oracle.version+w.sql))))
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return d, errors.Join(err, json.Unmarshal(text, &d))
	}
	log.Printf("working out %s", path)
	if _, err := r.once(ctx, oracle, r.limitDuckDB(oracle.forms(w, r.result())[0], oracleMemory), r.result()); err != nil {
		return d, err
	}
	if d, err = w.answer.digest(ctx, oracle.program, r.result()); err != nil {
		return d, err
	}
	if text, err = json.Marshal(d); err != nil {
		return d, err
	}
	return d, os.WriteFile(path, text, 0o666)
}
