package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mrql/mrql/shell"
)

// asCommand makes the test binary behave as mrql.
const asCommand = "MRQL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if limit, ok := os.LookupEnv(asCommand); ok {
		limitOpenFiles(limit)
		main()
	}
	os.Exit(m.Run())
}

// An outcome is what a run printed, and its exit status.
type outcome struct {
	out, err string
	status   int
}

var atATerminal = streams{out: shell.Stream{Kind: shell.Terminal}}

func invoke(ctx context.Context, std streams, args ...string) outcome {
	var out, err strings.Builder
	if std.err.Writer = &err; std.out.Writer == nil {
		std.out.Writer = &out
	}
	status := run(ctx, args, std)
	return outcome{out.String(), err.String(), status}
}

// inFolderWith moves to a new folder with some files, given as names and contents in turn.
func inFolderWith(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if folder, _, nested := strings.Cut(files[i], "/"); nested {
			noError(t, os.MkdirAll(folder, 0o777))
		}
		noError(t, os.WriteFile(files[i], []byte(files[i+1]), 0o666))
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const sales = "region,n\nsouth,1\nnorth,2\nsouth,3\n"

func TestCallsThatSucceed(t *testing.T) {
	inFolderWith(t, "sales.2026.csv", sales, "year=2026/a.csv", "n\n5\n", "year=2026/b.csv", "n\n6\n", "from here.csv", sales,
		"script.sql", "-- two results\nSELECT 1 AS a;\nSELECT MAX(n) AS b FROM stdin;\n")
	for _, c := range []struct {
		args        []string
		stdin, want string
	}{
		{[]string{"-e", "SELECT region, SUM(n) AS n FROM sales GROUP BY 1", "sales.2026.csv"}, "", "region,n\nnorth,2\nsouth,4\n"},
		{[]string{"sales.2026.csv", "--format=TSV", "--workers", "3", "--execute", "FROM SALES LIMIT 1", "--temp-dir", "."}, "", "region\tn\nsouth\t1\n"},
		{[]string{"-e", "CREATE VIEW v AS SELECT 1 AS a", "-e", "FROM v", "-e", "SELECT '' AS b, NULL AS c"}, "", "a\n1\nb,c\n\"\",\n"},
		{[]string{"-e", "SELECT SUM(n) AS n FROM t", "t=year=2026/*.csv"}, "", "n\n11\n"},
		{[]string{"-e", "SELECT n FROM a", "year=2026/a.csv"}, "", "n\n5\n"},
		{[]string{"-e", `SELECT MAX(n) AS n FROM "from here"`, "from here.csv"}, "", "n\n3\n"},
		{[]string{"-e", "SELECT 1 AS a", "never-opened.csv"}, "", "a\n1\n"},
		{[]string{"-e", "SELECT MIN(n) AS a FROM stdin", "-e", "SELECT MAX(n) AS b FROM t", "t=-"}, sales, "a\n1\nb\n3\n"},
		{[]string{"-f", "script.sql"}, sales, "a\n1\nb\n3\n"},
		{[]string{"sales.2026.csv"}, "SELECT COUNT(*) AS c FROM sales", "c\n3\n"},
		{[]string{"-f", "-"}, "SELECT 1 AS a", "a\n1\n"},
		{[]string{"-e", "SELECT 1 AS a INTO 'quiet.csv'"}, "", ""},
		{[]string{"-json", "-c", "SELECT 1 AS a"}, "", "[\n{\"a\":1}\n]\n"},
		{[]string{"-header", "-csv", "-c", "SELECT 1 AS a"}, "", "a\n1\n"},
		{[]string{"-csv", "-noheader", "-c", "SELECT 1", "-e", "SELECT 2", "-c", ".headers on", "-c", "SELECT 3 AS c"}, "", "1\n2\nc\n3\n"},
		{[]string{"-format", "line", "-c", "SELECT 1 AS a, 2 AS bc"}, "", " a = 1\nbc = 2\n"},
		{[]string{"-c", "--csv\nSELECT 1 AS a", "-o", "-csv", "--", "-json"}, "", ""},
		{[]string{"-c", "FROM './-csv'"}, "", "a\n1\n"},
		{[]string{"-c", ".open sales.2026.csv\n.open t='year=2026/*.csv'\n.table \"a b\" from here.csv\nSELECT COUNT(*) AS c FROM sales, t, \"a b\""}, "", "c\n18\n"},
		{[]string{"-c", ".open year=2026/a.csv\n.open year=2026/a.csv\n.table a year=2026/b.csv\nSELECT n FROM a"}, "", "n\n6\n"},
		{[]string{"--help"}, "", usage()},
		{[]string{"--version"}, "", "mrql " + version() + "\n"},
	} {
		if got := invoke(t.Context(), streams{in: strings.NewReader(c.stdin)}, c.args...); got != (outcome{out: c.want}) {
			t.Errorf("%q gives %+v, want %q", c.args, got, c.want)
		}
	}
}

func TestCallsThatFail(t *testing.T) {
	inFolderWith(t, "sales.csv", sales, "bad.sql", "SELECT 1,\n  2 +;")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--bogus"}, 2, "unknown flag: --bogus\n  mrql --help shows how to call it\n"},
		{[]string{"-e"}, 2, "needs an argument"},
		{[]string{"--csv", "-json"}, 2, "the format is already csv"},
		{[]string{"--csv=false"}, 2, "it takes no value"},
		{[]string{"-headers", "-c", "SELECT 1"}, 2, "unknown flag: --headers"},
		{[]string{"--json", "--no-header", "-c", "SELECT 1"}, 2, "--no-header is for table, csv and tsv, not json"},
		{[]string{"--no-header", "-c", "SELECT 1 INTO 'a.csv'"}, 2, "write INTO 'path' (header => false)"},
		{[]string{"-o", "a.csv", "-c", "SET threads = 2; LOAD json; CREATE TABLE t (a INT); MERGE INTO t USING t u ON false WHEN MATCHED THEN DELETE"}, 2, "there is no result to write"},
		{[]string{"-c", "SELECT 1;\n.edit"}, 1, ".edit is for the REPL"},
		{[]string{"-c", "SELECT 1;\n.exit 256"}, 1, `.exit takes a status from 0 to 255, not "256"`},
		{[]string{"-c", "FROM _"}, 1, "there is no table named _"},
		{[]string{"-c", ".open a/t.csv\n.open b/t.csv"}, 1, "would both be the table t"},
		{[]string{"-c", ".table t"}, 1, "write .table NAME FILE"},
		{[]string{"--format", "xml"}, 2, `--format takes table, line, csv, tsv, json, jsonl, markdown, html, not "xml"`},
		{[]string{"--workers", "0"}, 2, "a number from 1 to"},
		{[]string{"--workers", "many"}, 2, "a number from 1 to"},
		{[]string{"--every", "1s"}, 2, "--every needs --follow"},
		{[]string{"--follow", "--every", "2"}, 2, "such as 500ms"},
		{[]string{"--cache", "s3://bucket/cache"}, 2, "--cache takes the path of a folder on this machine"},
		{[]string{"--cache-size", "1GB"}, 2, "--cache-size needs --cache"},
		{[]string{"--temp-dir", "nowhere"}, 2, "--temp-dir takes a folder that exists"},
		{[]string{"-e", "SELECT 1", "-f", "bad.sql"}, 2, "either -e or -f"},
		{[]string{"-f", "missing.sql"}, 2, "missing.sql"},
		{[]string{"-f", ""}, 2, "-f needs the path"},
		{[]string{"bad.sql"}, 2, "a script goes after -f"},
		{[]string{"-p", "month"}, 2, "it takes name=value"},
		{[]string{"-p", "a b=1"}, 2, "it takes name=value"},
		{[]string{"-p", "a=1", "-p", "A=2"}, 2, "$a is given twice"},
		{[]string{"-f", "a.sql", "-f", "bad.sql"}, 2, "-f is given twice"},
		{[]string{"-o", "a.csv", "--output=b.csv"}, 2, "-o is given twice"},
		{[]string{"-p", "mnth=2", "-e", "SELECT 1; SET VARIABLE month = 1; SELECT $month"}, 2, "never uses $mnth; did you mean month?"},
		{[]string{"-p", "a=2", "-e", "SET VARIABLE a = 1; SELECT '$a' -- $a\n;\n.print $$a"}, 2, "never uses $a"},
		{[]string{"-p", "mnth=2", "-e", "SELECT $month"}, 1, "did you mean $mnth?"},
		{[]string{"-o", ""}, 2, "-o needs the path"},
		{[]string{"-e", "SELECT 1", "-o", "a.pdf"}, 2, "cannot write"},
		{[]string{"--completion", "csh"}, 2, "--completion takes bash, zsh, fish"},
		{[]string{"SELECT 1"}, 2, "SQL goes after -e"},
		{[]string{"-e", "SELECT 1", "SELECT 2"}, 2, "SQL goes after -e"},
		{[]string{"-e", "SELECT 1", "t="}, 2, "names no file"},
		{[]string{"-e", "SELECT 1", "a/t.csv", "b/T.tsv"}, 2, "T='GLOB'"},
		{[]string{"-e", "FROM gone", "gone.csv"}, 1, "no such file as 'gone.csv'"},
		{[]string{"-e", "SELECT SUM(region) FROM sales", "sales.csv"}, 1, `sales.csv, line 2, column region: "south"`},
		{[]string{"-e", "CREATE VIEW v AS SELECT 1", "-e", "SELECT nn FROM 'sales.csv'"}, 1,
			"mrql: line 1, column 8: there is no column named nn; did you mean n?\n  SELECT nn FROM 'sales.csv'\n         ^\n"},
		{[]string{"-f", "bad.sql"}, 1, "mrql: bad.sql, line 2, column 6: "},
		{nil, 1, "it holds the script"},
	} {
		got := invoke(t.Context(), streams{in: strings.NewReader("SELECT * FROM stdin")}, c.args...)
		if got.status != c.status || got.out != "" || !strings.Contains(got.err, c.want) {
			t.Errorf("%q gives %+v, want the status %d and %q", c.args, got, c.status, c.want)
		}
	}
}

func TestErrorInAViewShowsNoWrongPlace(t *testing.T) {
	inFolderWith(t, "t.csv", "a\n1\n")
	got := invoke(t.Context(), streams{}, "-e", "CREATE VIEW v AS SELECT a FROM 't.csv'",
		"-e", "SELECT 1 AS b INTO 't.csv' OVERWRITE", "-e", "SELECT 'innocent text, long enough to hold the place' FROM v")
	if got.status != statusFailed || !strings.Contains(got.err, "no column named a") || strings.Contains(got.err, "column 25: there") {
		t.Errorf("got %+v", got)
	}
}

func TestAtATerminal(t *testing.T) {
	inFolderWith(t, "sales.csv", sales)
	const sections = `region = north
┌────────┐
│      n │
│ BIGINT │
├────────┤
│      2 │
└────────┘
1 row

region = south
┌────────┐
│      n │
│ BIGINT │
├────────┤
│      1 │
│      3 │
└────────┘
2 rows

3 rows in 2 partitions
`
	const one = "┌────────┐\n│      a │\n│ BIGINT │\n├────────┤\n│      1 │\n└────────┘\n1 row\n"
	for query, want := range map[string]outcome{
		"SELECT n FROM sales PARTITION BY region":    {out: sections},
		"SELECT 1 AS a; SELECT 1 AS a":               {out: one + "\n" + one},
		"FROM sales PARTITION BY region INTO 'out/'": {err: "mrql: wrote 3 rows to 2 files in out/\n"},
		"FROM sales LIMIT 1 INTO 'one.csv'":          {err: "mrql: wrote 1 row to one.csv\n"},
	} {
		if got := invoke(t.Context(), atATerminal, "-e", query, "sales.csv"); got != want {
			t.Errorf("%s gives %+v, want %+v", query, got, want)
		}
	}
	if got := invoke(t.Context(), atATerminal, "-e", "SELECT 'é' AS a, chr(7) AS b", "--format", "tsv"); got.out != "a\tb\né\t\"\\x07\"\n" {
		t.Errorf("tsv gives %+v", got)
	}
}

func TestStatsAndNoticesGoToStandardError(t *testing.T) {
	inFolderWith(t, "titled.csv", "Sales report\n\n"+sales)
	got := invoke(t.Context(), streams{}, "--stats", "-e", "SELECT SUM(n) AS n FROM 'titled.csv'")
	for _, want := range []string{"Sales report", "WrappedReducer", "Map input records=3\n"} {
		if got.out != "n\n6\n" || got.status != statusOK || !strings.Contains(got.err, want) {
			t.Errorf("got %+v, want %q on standard error", got, want)
		}
	}
}

func TestNothingDrivesTheTerminal(t *testing.T) {
	const clear = "\x1b[2J\u202e"
	inFolderWith(t, "t.csv", "k,n"+clear+"\n"+clear+",1\n", "wide.csv", "a,b\n1,2\n3,4\n5,6,"+clear+"\n", "titled.csv", clear+"\n\n"+sales)
	for _, args := range [][]string{
		{"-e", "FROM 't.csv' PARTITION BY k"},
		{"-e", "FROM 't.csv'", "--format", "csv"},
		{"-e", "DESCRIBE 't.csv'"},
		{"-e", "EXPLAIN SELECT * FROM 't.csv' ORDER BY 2"},
		{"-e", "SELECT * FROM 't.csv' ORDER BY 2", "--stats"},
		{"-e", "SELECT k::BIGINT FROM 't.csv'"},
		{"-e", "FROM 'wide.csv'"},
		{"-e", "FROM 'titled.csv'"},
		{"-e", "FROM '" + clear + ".csv'"},
		{"-e", `SELECT "` + clear + `"`},
		{"--" + clear},
	} {
		got := invoke(t.Context(), atATerminal, args...)
		if printed := got.out + got.err; strings.ContainsAny(printed, "\x1b\u202e") || !strings.Contains(printed, "[2J") {
			t.Errorf("%q prints %q", args, printed)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestFailedWriteIsAnError(t *testing.T) {
	for _, format := range shell.Formats {
		for _, args := range [][]string{{"-e", "SELECT 1"}, {"-e", "SELECT 1 LIMIT 0"}, {"-e", "EXPLAIN SELECT 1"}, {"--help"}} {
			got := invoke(t.Context(), streams{out: shell.Stream{Writer: fullDisk{}}}, append(args, "--format", format)...)
			if got != (outcome{err: "mrql: no space left\n", status: statusFailed}) {
				t.Errorf("%q as %s gives %+v", args, format, got)
			}
		}
	}
}

func TestInterruptWhileWaitingForInput(t *testing.T) {
	for _, args := range [][]string{nil, {"-e", "FROM stdin"}} {
		ctx, cancel := context.WithCancel(t.Context())
		r, w := io.Pipe()
		go func() {
			_, _ = io.WriteString(w, "SELECT 1") // returns once it has been read
			cancel()
		}()
		if got := invoke(ctx, streams{in: r}, args...); got != (outcome{err: "mrql: interrupted\n", status: statusInterrupted}) {
			t.Errorf("%q gives %+v", args, got)
		}
		noError(t, w.Close())
	}
}
