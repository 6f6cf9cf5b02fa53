package main

import (
	"os"
	"strings"
	"testing"
)

func TestOutputInBinaryFormats(t *testing.T) {
	// The last row widens n, after rows have been written.
	inFolderWith(t, "t.csv", "k,n\n"+strings.Repeat("=1+1,1\n", 30000)+"b,0.5\n")
	for name, note := range map[string]string{"x.parquet": "Sums\n", "x.xlsx": ""} {
		for _, query := range []string{"FROM t", "SELECT k, SUM(n) AS n FROM t GROUP BY k PARTITION BY k"} {
			if got := invoke(t.Context(), streams{}, "t.csv", "-o", name, "-e", ".title Sums", "-e", query); got != (outcome{err: note}) {
				t.Fatalf("%s into %s gives %+v", query, name, got)
			}
			got := invoke(t.Context(), streams{}, name, "-e", "SELECT k, SUM(n) AS n FROM x GROUP BY k")
			if got != (outcome{out: "k,n\n=1+1,30000.0\nb,0.5\n"}) {
				t.Errorf("%s into %s reads back as %+v", query, name, got)
			}
		}
	}
}

func TestFilesThatHoldOneResult(t *testing.T) {
	for _, c := range []struct{ name, sql, format, want string }{
		{"x.parquet", "SELECT 1; SELECT 2", "", "holds one result"},
		{"x.xlsx", "SELECT 1; SELECT 'a'::INT", "", "cannot cast"},
		{"x.xlsx", "SELECT 1; SELECT repeat('x', 32768)", "", "an Excel cell holds 32767"},
		{"x.xlsx", ".print Only prose", "", "no result"},
		{"x.xlsx", "SELECT 1; EXPLAIN SELECT 1", "", "a plan is text"},
		{"x.xlsx", "CREATE VIEW v AS SELECT 1", "", "no result"},
		{"x.parquet", "EXPLAIN SELECT 1", "", "a plan is text"},
		{"x.parquet", "SELECT 1", "csv", "contradicts"},
		{"x.parquet.gz", "SELECT 1", "", "compresses itself"},
		{"x.json", "SELECT 1; SELECT 2", "", "use the format jsonl"},
	} {
		inFolderWith(t, c.name, "old")
		args := []string{"-o", c.name, "-e", c.sql}
		if c.format != "" {
			args = append(args, "--format", c.format)
		}
		got := invoke(t.Context(), streams{}, args...)
		left, err := os.ReadDir(".")
		noError(t, err)
		if got.status == 0 || !strings.Contains(got.err, c.want) || readText(t, c.name) != "old" || len(left) != 1 {
			t.Errorf("%q gives %+v and leaves %v", args, got, left)
		}
	}
}

func TestAScriptGivesEachNoticeOnce(t *testing.T) {
	inFolderWith(t, "t.csv", "Title\nk,n\nx,1\n")
	if got := invoke(t.Context(), streams{}, "t.csv", "-e", "FROM t; FROM t"); strings.Count(got.err, "skipped 1 line") != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestBarsAreLabelledWithoutMidnights(t *testing.T) {
	for unit, want := range map[string]string{"month": "2026-03-01  1 ", "hour": "2026-03-05 09:00:00  1 "} {
		got := invoke(t.Context(), atATerminal, "-e", ".chart bar", "-e", "SELECT date_trunc('"+unit+"', TIMESTAMP '2026-03-05 09:30') AS t, 1 AS n")
		if !strings.Contains(got.out, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestParquetWithoutNestedValuesAgreesWithOthers(t *testing.T) {
	inFolderWith(t, "t.jsonl", `{"n":1}`+"\n"+`{"n":2,"items":[{"price":5}]}`+"\n")
	got := invoke(t.Context(), streams{}, "t.jsonl", "-e", `FROM t WHERE n = 1 INTO 'a.parquet'; FROM t WHERE n = 2 INTO 'b.parquet';
		SELECT n, items[1].price AS price FROM '*.parquet'`)
	if got != (outcome{out: "n,price\n1,\n2,5\n"}) {
		t.Errorf("got %+v", got)
	}
}
