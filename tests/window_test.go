package tests

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mrql/mrql"
)

// With usual batches these rows are evaluated at once. With tiny ones they come in many ranges and pieces.
func TestWindowsInPiecesMatchWholePartitions(t *testing.T) {
	const rows = 1000
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(3, 4))
	var table strings.Builder
	table.WriteString("id,near,part,tie,n,x,word\n")
	for id := range rows {
		n := fmt.Sprint(random.IntN(300) - 150)
		if random.IntN(5) == 0 {
			n = ""
		}
		part := max(random.IntN(100)-90, random.IntN(2))
		fmt.Fprintf(&table, "%d,%d,%d,%d,%s,%e,w%d\n", id, id+random.IntN(6), part, random.IntN(90), n, random.NormFloat64(), random.IntN(500))
	}
	putFile(t, "t.csv", table.String())
	for i, calls := range []string{
		"row_number() OVER (@), rank() OVER (@), dense_rank() OVER (@)",
		"ntile(7) OVER (@), percent_rank() OVER (@), cume_dist() OVER (@)",
		"lag(word) OVER (@), lead(n, 3, 0) OVER (@), lag(n, -2) OVER (@), first_value(word) OVER (@ ROWS 2 PRECEDING)",
		"first_value(n) OVER (@), last_value(word) OVER (@ ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING)",
		"sum(n) OVER (@), sum(x) OVER (@), count(n) OVER (@), min(word) OVER (@), max(x) OVER (@), count(*) OVER (@ RANGE CURRENT ROW)",
		"avg(n) FILTER (tie > 30) OVER (@ ROWS UNBOUNDED PRECEDING), arg_max(word, tie) OVER (@ ROWS BETWEEN UNBOUNDED PRECEDING AND 3 PRECEDING)",
		"avg(x) OVER (@ ROWS 9 PRECEDING), min(n) OVER (@ ROWS BETWEEN 2 FOLLOWING AND 5 FOLLOWING), median(n) OVER (@ ROWS BETWEEN 4 PRECEDING AND 1 FOLLOWING)",
		"sum(x) OVER (@ ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), lag(n, 2) OVER (@), " +
			"last(word) FILTER (n > 0) OVER (@ RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), count(*) OVER (PARTITION BY part)",
		"sum(n) OVER (@ RANGE 3 PRECEDING), max(word) OVER (@ RANGE BETWEEN 2 FOLLOWING AND 4 FOLLOWING), first_value(n) OVER (@ RANGE BETWEEN 5 PRECEDING AND 1 PRECEDING)",
		"sum(n) OVER (@ RANGE BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING), last_value(n) OVER (@ RANGE BETWEEN UNBOUNDED PRECEDING AND 9 PRECEDING), " +
			"first_value(id) OVER (@ RANGE BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING)",
		"sum(n) OVER (@ ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING EXCLUDE TIES), mode(n % 3) OVER (@ ROWS 6 PRECEDING EXCLUDE GROUP), rank(ORDER BY word) OVER (@ ROWS 5 PRECEDING)",
		"mad(n) OVER (@ RANGE 3 PRECEDING EXCLUDE CURRENT ROW), last_value(word) OVER (@ RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING EXCLUDE GROUP), sum(DISTINCT tie) OVER (@ ROWS 9 PRECEDING)",
		"sum(n) OVER (@ GROUPS 2 PRECEDING), min(word) OVER (@ ROWS tie PRECEDING), fill(x + n) OVER (@), first_value(n) OVER (@ ROWS UNBOUNDED PRECEDING EXCLUDE GROUP)",
		"count(DISTINCT word) OVER (@), lag(n, tie) OVER (@), nth_value(n, 40) OVER (@)",
	} {
		for _, window := range inTurn([]string{"ORDER BY id", "ORDER BY near DESC", "ORDER BY n", "ORDER BY n DESC NULLS FIRST", "PARTITION BY part ORDER BY tie"}, i) {
			query := "SELECT id, " + strings.ReplaceAll(calls, "@", window) + " FROM 't.csv' ORDER BY id"
			want := mustPrint(t, Tuning{Workers: 1}, query)
			for _, tuning := range []Tuning{{Workers: 3, BatchSize: 2, SplitSize: 900}, {Workers: 2, BatchSize: 5, Memory: 400_000}} {
				if got := mustPrint(t, tuning, query); got != want {
					t.Errorf("%s\ngives other rows under %+v", query, tuning)
				}
			}
		}
	}
}

// The tasks of later ranges wait for a state that never comes.
func TestWindowsInRangesStopAtAnErrorOrALimit(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "t.csv", "id\n"+strings.ReplaceAll(strings.Trim(fmt.Sprint(upTo(2000)), "[]"), " ", "\n"))
	tuning := Tuning{Workers: 4, BatchSize: 2}
	for _, call := range []string{"sum(id)", "sum(id) OVER () + ntile(2)"} {
		query := "SELECT count(x) AS n FROM (SELECT " + call + " OVER (ORDER BY id) AS x FROM 't.csv' LIMIT 3)"
		wantText(t, mustPrint(t, tuning, query), "n\n3\n")
	}
	out, _ := mrql.NewTextOutput(io.Discard, "csv")
	err := runInto(t.Context(), out, mrql.Options{}, tuning, "SELECT ntile(900 - id) OVER (ORDER BY id) FROM 't.csv'")
	if err == nil || !strings.Contains(err.Error(), "at least one bucket, not 0") {
		t.Errorf("got the error %v", err)
	}
}
