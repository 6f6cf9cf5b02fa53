package tests

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/exec/cluster"
	"github.com/mrql/mrql/internal/testing/clustertest"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// putClusterFiles writes files that outgrow their samples, so that only a task can find what is late in them.
func putClusterFiles(t *testing.T) {
	const rows = 6000
	var orders, notes, events strings.Builder
	for id := range rows {
		fmt.Fprintf(&orders, "%d,c%d,%d,%d.%02d,%s\n", id, id*id%97, id*7%1000, id%50, id%100, strings.Repeat("x", 20))
		// Most lines lie inside quotes, and look like rows.
		fmt.Fprintf(&notes, "%d,\"first\n%s\"\n", id, strings.Repeat("7,seven\n", id%5+3))
		fmt.Fprintf(&events, "{\"id\":%d,\"account\":{\"country\":\"k%d\"},\"ms\":%d}\n", id, id%5, id%300)
	}
	const header = "id,customer,part,price,padding\n"
	putFile(t, "orders.csv", header+orders.String())
	putFile(t, "late.csv", header+orders.String()+"6000,c1,0.5,1,x\n")
	putFile(t, "word.csv", header+orders.String()+"6000,c1,n/a!,1,x\n")
	putFile(t, "ragged.csv", header+strings.Repeat(orders.String()+"1,2,3,4,5,6,7\n", 2))
	putFile(t, "joined.csv", strings.Repeat(header+orders.String(), 2)+"Total,,5994000,,\n")
	putFile(t, "subtotal.csv", header+strings.Repeat(orders.String()+"Total,,2997000,,\n", 2))
	putFile(t, "notes.csv", "id,note\n"+notes.String())
	putFile(t, "unclosed.csv", "id,note\n"+notes.String()+"1,\"never closed\n")
	putFile(t, "events.jsonl", events.String()+`{"id":6000,"ms":0.25,"late":true}`+"\n")
	mustPrint(t, Tunings[0], `FROM 'orders.csv' INTO 'orders.csv.gz'; FROM 'orders.csv' INTO 'orders.xlsx';
		SELECT o.*, k FROM 'orders.csv' o, (FROM 'orders.csv' LIMIT 50) t(k) INTO 'orders.parquet'`)
}

var clusterQueries = []string{
	"SELECT COUNT(*), SUM(id), SUM(length(note)) FROM 'notes.csv'",
	"SELECT id, length(note) FROM 'notes.csv' WHERE id % 100 = 0",
	"SELECT COUNT(*), MAX(id) FROM read_csv('orders.csv', footer => 3)",
	"SELECT COUNT(*), SUM(part) FROM 'joined.csv'",
	"SELECT customer, SUM(part) FROM 'late.csv' GROUP BY customer",
	"SELECT account.country, SUM(ms), COUNT(late) FROM 'events.jsonl' GROUP BY ALL",
	"SELECT COUNT(*), SUM(k * price) FROM 'orders.parquet' WHERE k > 1",
	"SELECT (SELECT SUM(price) FROM 'orders.xlsx'), SUM(price) FROM 'orders.csv.gz'",
	"SELECT id FROM 'orders.csv' ORDER BY customer DESC",
	"SELECT id, SUM(price) OVER (PARTITION BY customer ORDER BY part) FROM 'orders.csv' ORDER BY id",
	"SELECT a.customer, COUNT(*) FROM 'orders.csv' a JOIN 'notes.csv' b ON a.part = b.id GROUP BY 1",
	"SELECT COUNT(a.id), COUNT(b.id) FROM 'orders.csv' a FULL JOIN 'late.csv' b ON a.id = b.id + 10",
	"SELECT SUM(id) FROM (FROM 'notes.csv' LIMIT 3000 OFFSET 2000)",
	"SELECT customer, COUNT(*) FROM 'orders.csv' WHERE id < 0 GROUP BY ROLLUP (customer)",
	"WITH c AS MATERIALIZED (SELECT id, part FROM 'late.csv') SELECT SUM(a.part), COUNT(*) FROM c a JOIN c b USING (id)",
	"WITH c AS MATERIALIZED (FROM 'notes.csv') SELECT id FROM c WHERE id % 999 = 0 UNION ALL (SELECT length(note) FROM c LIMIT 7 OFFSET 4000)",
	"SELECT id FROM 'ragged.csv' LIMIT 3",
	"SELECT id FROM 'ragged.csv' LIMIT 5 OFFSET 5990",
	"SELECT SUM(id) FROM (FROM 'ragged.csv' LIMIT 6001)",

	"SELECT SUM(id) FROM 'ragged.csv'",
	"SELECT SUM(id) FROM read_csv('ragged.csv', ignore_errors => true)",
	"SELECT COUNT(*) FROM 'subtotal.csv'",
	"SELECT SUM(part) FROM 'word.csv'",
	"SELECT COUNT(*) FROM 'unclosed.csv'",
	"SELECT SUM(id * 2000000000000000) FROM 'orders.csv'",

	"SELECT id, note FROM 'notes.csv' LIMIT 4000 OFFSET 5 INTO 'out.csv.gz'",
	"SELECT part FROM 'late.csv' INTO 'out/'",
	"SELECT part FROM 'orders.csv' INTO '" + os.DevNull + "'",
	"SELECT id, customer FROM 'orders.csv' PARTITION BY customer INTO 'out/'",
	"SELECT id, customer FROM 'orders.csv' WHERE id < 0 PARTITION BY customer INTO 'out/' (format => 'parquet')",
	"SELECT id, part FROM 'orders.csv' PARTITION BY RANGE(part) PARTITIONS 7 INTO 'out/'",
	"SELECT id, part FROM 'orders.csv' PARTITION BY HASH(part % 2) PARTITIONS 5 INTO 'out/' (format => 'jsonl')",
	"FROM 'events.jsonl' PARTITION BY id % 3 PARTITIONS 3 INTO 'out/' (format => 'parquet'); SELECT filename, account.country, COUNT(*) FROM 'out/' GROUP BY ALL",
	"SELECT id FROM 'ragged.csv' PARTITION BY HASH(id) PARTITIONS 2 INTO 'out/'",
}

// compareWithLocal holds a cluster to all that the local engine prints, says and writes.
func compareWithLocal(t *testing.T, tunings []Tuning) {
	t.Chdir(t.TempDir())
	putClusterFiles(t)
	parquetBytes := regexp.MustCompile(`(?s)  PAR1.*PAR1`)
	observe := func(tuning Tuning, query string) string {
		seen := observeQuery(t, tuning, query, "")
		noError(t, errors.Join(os.RemoveAll("out"), os.RemoveAll("out.csv.gz")))
		return parquetBytes.ReplaceAllString(seen, "")
	}
	for i, query := range clusterQueries {
		if i%3 > 0 && !testenv.Long() && tunings[0].Name != "Spark" {
			continue
		}
		want := observe(Tunings[0], query)
		for _, tuning := range inTurn(tunings, i) {
			t.Run(tuning.Name+"/"+query, func(t *testing.T) { wantText(t, observe(tuning, query), want) })
		}
	}
}

func TestClusterAgreesWithLocalEngine(t *testing.T) {
	compareWithLocal(t, []Tuning{
		{Name: "many splits", Backend: &clustertest.Backend{Slots: 11}, MaxResultSize: 40_000},
		{Name: "in reducers", Backend: &clustertest.Backend{Slots: 3, Memory: 1 << 20, Again: true}, NoBroadcast: true},
	})
}

// checkCounters sorts its groups, so that the map tasks also run once to be sampled.
func checkCounters(t *testing.T, tuning Tuning) {
	t.Chdir(t.TempDir())
	putFile(t, "words.txt", strings.Repeat("a b c\n", 1000))
	plan := mustPrint(t, tuning, "EXPLAIN ANALYZE SELECT tokens(line) AS w, COUNT(*) FROM 'words.txt' GROUP BY w ORDER BY w")
	for _, want := range []string{
		"Bytes read=6000\n", "Map input records=1000\n", "Map output records=3000\n", "Combine input records=3000\n",
		"Reduce input groups=3\n", "Reduce output records=3\n", " s on Spark\n",
	} {
		if !strings.Contains(plan, want) {
			t.Errorf("the plan lacks %q:\n%s", want, plan)
		}
	}
}

func TestClusterCountsEachRowOnce(t *testing.T) {
	for _, tuning := range ClusterTunings[:2] {
		checkCounters(t, tuning)
	}
}

func TestWrittenRowsDoNotPassThroughTheClient(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 1000))
	backend := &clustertest.Backend{Slots: 4}
	mustPrint(t, Tuning{Backend: backend}, `FROM 'n.csv' INTO 'a.csv'; FROM 'n.csv' LIMIT 900 INTO 'b/';
		FROM 'n.csv' ORDER BY n DESC INTO 'c.parquet'; FROM 'n.csv' PARTITION BY n % 4 AS m INTO 'd/'`)
	if tasks, returned := backend.Tasks.Load(), backend.Returned.Load(); tasks == 0 || returned > 0 {
		t.Errorf("%d tasks returned %d bytes, want some tasks and no bytes", tasks, returned)
	}
}

func TestFileThatChangesBeforeATaskRunsAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 1000))
	backend := &clustertest.Backend{Slots: 2, Again: true, Before: func(job cluster.Job) {
		if job.Inputs[0].Job > 0 {
			putFile(t, "n.csv", "n\n1\n")
		}
	}}
	before := readTree(t, ".")
	printed, err := printCSV(t, mrql.Options{}, Tuning{Backend: backend}, "SELECT SUM(n) FROM 'n.csv' INTO 'out/'")
	wantError(t, err, "n.csv", "while the query ran")
	if before["n.csv"] = "n\n1\n"; printed != "" || !maps.Equal(readTree(t, "."), before) {
		t.Errorf("it printed %q and left %q", printed, readTree(t, "."))
	}
}

func TestClusterFaultBeyondALimitIsNoError(t *testing.T) {
	t.Chdir(t.TempDir())
	rows := numberLines("%d,"+strings.Repeat("x", 200), 1000)
	putFile(t, "n.csv", "n,padding\n"+rows+"1,2,3\n"+rows)
	for slots := 2; slots <= 9; slots++ {
		got := mustPrint(t, Tuning{Backend: &clustertest.Backend{Slots: slots}},
			"SELECT SUM(n) AS n FROM (FROM 'n.csv' LIMIT 1000); SELECT n FROM 'n.csv' LIMIT 1 OFFSET 999")
		wantText(t, got, "n\n500500\nn\n1000\n")
	}
}

func TestClusterErrorsKeepTheirTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "n\n"+numberLines("%d", 1000)+"x\n")
	_, err := printCSV(t, mrql.Options{}, ClusterTunings[0], "SELECT SUM(n) FROM read_csv('n.csv', types => {n: 'BIGINT'})")
	if at, ok := errors.AsType[*mrql.DataError](err); !ok || at.File != "n.csv" || at.Line != 1002 {
		t.Errorf("got %v, want a DataError at line 1002 of n.csv", err)
	}
}

func TestWhatCannotBeShippedIsRefusedBeforeSparkStarts(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("SPARK_HOME", t.TempDir())
	putFile(t, "n.csv", "n\n1\n")
	spark := mrql.NewSpark(mrql.SparkOptions{})
	defer spark.Close() //nolint:errcheck // it never starts
	s := newSession(t, mrql.Options{Spark: spark, Stdin: strings.NewReader("n\n1\n")})
	add := func(sum *int, n int) error { *sum += n; return nil }
	same := func(n int) (int, error) { return n, nil }
	noError(t, errors.Join(s.AddFunction("same", mrql.Func(same)), s.AddFunction("tally", mrql.Aggregate(add, add, same)), mrql.AddSlice(s, "mine", upTo(3))))
	for query, want := range map[string]string{
		"FROM stdin":                               "stdin is not an ordinary file, so it cannot be read on Spark",
		"SELECT same(n) FROM 'n.csv'":              "the function same is registered in Go",
		"SELECT tally(n) FROM 'n.csv' INTO 'out/'": "the function tally is registered in Go",
		"FROM mine":                                "a table of Go values",
		"FROM 'n.csv'":                             "has no bin/spark-submit",
	} {
		_, err := s.Query(t.Context(), query)
		wantError(t, err, want)
	}
	_, err := s.RunJob(t.Context(), mrql.Job{Input: "n.csv", Output: "out"})
	wantError(t, err, "written in Go cannot run on Spark")
	wantRows(t, s, "3", "SELECT 1 + 2")

	root, err := os.OpenRoot(".")
	noError(t, err)
	defer root.Close() //nolint:errcheck // it is only read
	wantError(t, queryError(t, newSession(t, mrql.Options{Spark: spark, Root: root}), "FROM 'n.csv'"), "confined")
}
