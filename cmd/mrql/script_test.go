package main

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

const reportScript = `#!/usr/bin/env -S mrql -f
SET VARIABLE least = 1;
-- a comment; with a semicolon
.title Bob's sales of $Least or more, for $5 and $$x
SELECT SUM(n) AS n FROM 'sales.csv'
  WHERE n >= $least AND region <> ';
.print not a command';
.print "  done  "
`

func TestScripts(t *testing.T) {
	inFolderWith(t, "sales.csv", sales, "report.mrql", reportScript, "windows.mrql", "\uFEFF.mode tsv\r\nSELECT 1 AS a, 2 AS b;\r\n.print x\r\n",
		"view.sql", "CREATE VIEW v AS SELECT 7 AS a; SET VARIABLE x = 8;")
	for _, c := range []struct {
		args  []string
		stdin string
		want  outcome
	}{
		{[]string{"-f", "report.mrql"}, "", outcome{out: "Bob's sales of 1 or more, for $5 and $x\nn\n6\n  done  \n"}},
		{[]string{"-p", "LEAST=3", "--format", "jsonl"}, reportScript, outcome{out: "{\"n\":3}\n", err: "Bob's sales of 3 or more, for $5 and $x\n  done  \n"}},
		{[]string{"-f", "windows.mrql"}, "", outcome{out: "a\tb\n1\t2\n", err: "x\n"}},
		{[]string{"-e", "SELECT COUNT(*) AS c FROM $file WHERE region = $r", "-p", "file=sales.csv", "-p", "r=x' OR ''='"}, "", outcome{out: "c\n0\n"}},
		{nil, ".read view.sql\nSELECT a, $x AS x FROM v;\n.quit\nFROM gone;", outcome{out: "a,x\n7,8\n"}},
		{[]string{"sales.csv"}, ".read 'view.sql';\n.tables\n.mode\n", outcome{out: "name,path\nsales,sales.csv\nv,(a view)\ncsv\n"}},
		{[]string{"-e", "SELECT MIN(n) AS a FROM stdin;\n.chart bar\nSELECT MAX(n) AS b FROM stdin"}, sales, outcome{out: "a\n1\nb\n3\n"}},
		{[]string{"-e", "SELECT 1 AS a", "-o", os.DevNull}, "", outcome{}},
		{[]string{"-e", "SELECT 1 AS a", "-o", "-"}, "", outcome{out: "a\n1\n"}},
		{nil, "-- nothing\n;", outcome{}},
	} {
		if got := invoke(t.Context(), streams{in: strings.NewReader(c.stdin)}, c.args...); got != c.want {
			t.Errorf("%q with %q gives %+v, want %+v", c.args, c.stdin, got, c.want)
		}
	}
}

func TestCommandsThatExplain(t *testing.T) {
	inFolderWith(t, "sales.csv", sales)
	for command, want := range map[string]string{
		".help": ".maxrows [N]", ".help .mode": "markdown", ".help INTO": "OVERWRITE", ".help read_csv": "read_lines", ".help upper()": "upper(",
		".functions": "first_letter", ".functions letter": "first_letter(", ".maxrows": "40",
		".schema": "region,VARCHAR", ".schema SALES": "n,BIGINT", ".schema sales.csv": "n,BIGINT", ".schema read_lines('sales.csv')": "line,VARCHAR",
		".timer on\nSELECT 1": "Time: ",
	} {
		if got := invoke(t.Context(), streams{}, "-e", command, "sales.csv"); got.status != statusOK || !strings.Contains(got.out+got.err, want) {
			t.Errorf("%s gives %+v, want %q", command, got, want)
		}
	}
}

func TestFaultsAreFoundBeforeAnythingRuns(t *testing.T) {
	inFolderWith(t, "bad.sql", "\nSELECT (;", "loop.sql", ".read script")
	for fault, want := range map[string]string{
		"SELECT 1; SELECT 2 +;":          "script, line 3, column 21: expected an expression after +",
		"SELECT 'é';\tSELECT 2 +;":       "\n  SELECT 'é'; SELECT 2 +;\n                        ^\n",
		"SELECT $x; SET VARIABLE x = 1;": "script, line 3, column 8: ",
		".title For $month":              "script, line 3: ",
		"SELECT 1 FROM t\n.print a":      "script, line 3: this statement needs a ;",
		"SELECT 'open":                   "script, line 3, column 8: ",
		"/* open":                        "script, line 3, column 1: ",
		".titel x":                       "script, line 3: there is no command .titel; did you mean .title?",
		".chart pie":                     `script, line 3: .chart takes bar, column, line, area, scatter or heatmap, not "pie"`,
		".chart":                         "script, line 3: write .chart KIND",
		".mode xml":                      "script, line 3: .mode takes table, line, csv,",
		".maxrows many":                  "script, line 3: .maxrows takes a number",
		".tables x":                      "script, line 3: .tables takes no argument",
		".help uper":                     "did you mean upper?",
		".output x.pdf":                  "script, line 3: cannot write",
		".output script":                 "which is the script",
		".read gone.sql":                 "script, line 3: open gone.sql",
		".read bad.sql":                  "mrql: bad.sql, line 2, column 9: ",
		".read loop.sql":                 "loop.sql, line 1: script would read itself",
	} {
		noError(t, os.WriteFile("script", []byte(".print start\nSELECT 1 AS a INTO 'ran.csv';\n"+fault), 0o666))
		got := invoke(t.Context(), streams{}, "-f", "script")
		if _, err := os.Stat("ran.csv"); err == nil || got.status != statusFailed || got.out != "" || !strings.Contains(got.err, want) {
			t.Errorf("%q gives %+v, want %q", fault, got, want)
		}
	}
}

func TestFirstErrorStopsAScript(t *testing.T) {
	inFolderWith(t, "script", "SELECT 1 AS a;\n\n-- why\nSELECT *\nFROM 'gone.csv' WHERE 1 = 1;\nSELECT 3;", "cast", "SELECT 1 AS a;\nSELECT region::DATE\nFROM 'sales.csv';", "sales.csv", sales)
	for script, want := range map[string]string{"script": "mrql: script, line 4", "cast": "mrql: cast, line 2"} {
		if got := invoke(t.Context(), streams{}, "-f", script); got.status != statusFailed || got.out != "a\n1\n" || !strings.HasPrefix(got.err, want) {
			t.Errorf("%s gives %+v", script, got)
		}
	}
}

func TestOutputTakesTheFormatOfItsExtension(t *testing.T) {
	inFolderWith(t, "a.csv", "old")
	for _, c := range [][]string{
		{"a,b\n1,x\n", "a.csv"}, {"a\tb\n1\tx\n", "new/a.TSV"}, {"a,b\n1,x\n", "a.txt"}, {"{\"a\":1,\"b\":\"x\"}\n", "a.ndjson"}, {"[", "a.json"},
		{"|", "a.md"}, {"<!doctype html>", "a.html"}, {"┌", "a.txt", "--format", "table"}, {"a\tb\n", "a.csv", "--format", "tsv"},
		{"a\tb\n1\tx\n", "a.tsv.gz"}, {"┌", "a.gz", "--format", "table"},
	} {
		got := invoke(t.Context(), atATerminal, append([]string{"-e", "SELECT 1 AS a, 'x' AS b", "-o"}, c[1:]...)...)
		text := readText(t, c[1])
		if strings.HasSuffix(c[1], ".gz") {
			r, err := gzip.NewReader(strings.NewReader(text))
			noError(t, err)
			plain, err := io.ReadAll(r)
			noError(t, err)
			text = string(plain)
		}
		if got != (outcome{}) || !strings.HasPrefix(strings.ToLower(text), c[0]) {
			t.Errorf("-o %q gives %+v and writes %q", c[1:], got, text)
		}
	}
}

func TestOutputIsWholeOrNotAtAll(t *testing.T) {
	inFolderWith(t, "sales.csv", sales, "query.txt", "SELECT 1")
	for _, args := range [][]string{
		{"-e", "SELECT 1; FROM gone", "-o", "sales.csv"},
		{"-e", "SELECT 1; FROM gone", "-o", "new/report.html"},
		{"-e", "SELECT 1; SELECT (", "-o", "new.csv.gz"},
		{"-e", ".output sales.csv\nSELECT 1; FROM gone"},
		{"-e", "FROM 'sales.csv' LIMIT 1", "-o", "./sales.csv"},
		{"-e", "SELECT 1; FROM 's*.csv'", "-o", "sales.csv"},
		{"-e", "SELECT 1", "sales.csv", "-o", "sales.csv"},
		{"-f", "query.txt", "-o", "query.txt"},
		{"-e", "SELECT 1", "-o", "."},
	} {
		got := invoke(t.Context(), streams{}, args...)
		entries, err := os.ReadDir(".")
		if noError(t, err); got.status != statusFailed || len(entries) != 2 || readText(t, "sales.csv") != sales || readText(t, "query.txt") != "SELECT 1" {
			t.Errorf("%q gives %+v and leaves %v", args, got, entries)
		}
	}
}

func TestShebang(t *testing.T) {
	if exec.Command("/usr/bin/env", "-S", "true").Run() != nil {
		t.Skip("there is no /usr/bin/env -S")
	}
	inFolderWith(t, "sales.csv", sales, "report", reportScript)
	self, err := os.Executable()
	noError(t, err)
	noError(t, os.Symlink(self, "mrql"))
	noError(t, os.Chmod("report", 0o755))
	folder, err := filepath.Abs(".")
	noError(t, err)
	script := exec.Command("./report", "-p", "least=2")
	script.Env = append(os.Environ(), "PATH="+folder, asCommand+"=")
	if out, err := script.CombinedOutput(); err != nil || !strings.Contains(string(out), "\nn\n5\n") {
		t.Errorf("got %q (error %v)", out, err)
	}
}

func TestCompletionScripts(t *testing.T) {
	inFolderWith(t)
	for name, try := range map[string]string{
		"bash": `source ./bash; COMP_WORDS=(mrql --format ma); COMP_CWORD=2; _mrql; echo $COMPREPLY; COMP_WORDS=(mrql --te); COMP_CWORD=1; _mrql; echo $COMPREPLY`,
		"zsh":  `compdef() { :; }; _arguments() { print -l -- "$@"; }; source ./zsh; _mrql`,
		"fish": `source ./fish; complete -C 'mrql --format ma'; complete -C 'mrql --te'`,
	} {
		t.Run(name, func(t *testing.T) {
			script := invoke(t.Context(), streams{}, "--completion", name).out
			new(call).flags().VisitAll(func(flag *pflag.Flag) {
				if !flag.Hidden && !strings.Contains(script, flag.Name) {
					t.Errorf("--%s is missing", flag.Name)
				}
			})
			if _, err := exec.LookPath(name); err != nil || runtime.GOOS == "windows" {
				t.Skip(name, "is not installed")
			}
			noError(t, os.WriteFile(name, []byte(script), 0o666))
			out, err := exec.Command(name, "-c", try).CombinedOutput()
			if err != nil || !strings.Contains(string(out), "markdown") || !strings.Contains(string(out), "--temp-dir") {
				t.Errorf("got %q (error %v)", out, err)
			}
		})
	}
}

func TestErrorsArePlacedWithAnyLineEnd(t *testing.T) {
	for script, want := range map[string]string{
		"SELECT 1; -- one\n.print two\nSELECT 3; SELECT nope;": "line 3, column 18: there is no column",
		"SELECT 1;\n\nSELECT\n 4 +;":                           "line 4, column 5: expected an expression",
		"SELECT 1;\nSELECT 2\n.print three":                    "line 2: this statement needs a ;",
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll(script, "\n", end)
			if got := invoke(t.Context(), streams{in: strings.NewReader(text)}); !strings.Contains(got.err, want) {
				t.Errorf("%q gives %+v, want %q", text, got, want)
			}
		}
	}
}

func TestEachStepMayUseOtherParameters(t *testing.T) {
	inFolderWith(t, "sales.csv", sales, "inner.sql", "SELECT $C AS c;")
	got := invoke(t.Context(), streams{}, "-p", "a=1", "-p", "b=2", "-p", "c=3", "-p", "f=sales.csv",
		"-e", "SELECT $a AS a;\n.print $b\n.read inner.sql\n.schema read_csv($f)")
	if got.status != statusOK || !strings.HasPrefix(got.out, "a\n1\n2\nc\n3\n") || !strings.Contains(got.out, "region,VARCHAR") {
		t.Errorf("got %+v", got)
	}
}

func TestOutputReplacesNothingThatIsNamed(t *testing.T) {
	for _, c := range [][]string{
		{"reads", "EXPLAIN FROM 'd/a.csv'"},
		{"reads", "EXPLAIN FROM 'd/' WHERE false"},
		{"reads", "CREATE VIEW v AS FROM 'd/../d/*.csv'; SELECT 1"},
		{"names", "WITH w AS (FROM 'd/a.csv') SELECT 1"},
		{"names", "WITH w AS (SELECT (FROM read_csv(['x', 'd' || '/']))) SELECT 1"},
		{"names", "CREATE VIEW v AS WITH w AS (FROM $p) SELECT 1; SELECT 2", "-p", "p=d/*"},
		{"names", "EXPLAIN SELECT 1 INTO 'd/a.csv'"},
		{"the table t", "SELECT 1", "t=d/*.csv"},
		{"the table d", "SELECT 1", "d"},
		{"no result", "SELECT 1 INTO 'ran.csv'"},
		{"no result", "CREATE VIEW v AS SELECT 1; SET VARIABLE a = 1;\n.timer on"},
		{"no result", ".output other.csv\nSELECT 1"},
		{"no result", ".print a note", "--format", "csv"},
	} {
		inFolderWith(t, "d/a.csv", sales)
		got := invoke(t.Context(), streams{}, append([]string{"-o", "d/a.csv", "-e"}, c[1:]...)...)
		kept, _ := os.ReadFile("d/a.csv")
		if _, err := os.Stat("ran.csv"); err == nil || got.status == statusOK || !strings.Contains(got.err, c[0]) || string(kept) != sales {
			t.Errorf("%q gives %+v, and leaves %q", c, got, kept)
		}
	}
}

func TestEmptyResultReplacesTheOutput(t *testing.T) {
	inFolderWith(t, "a.jsonl", "old")
	got := invoke(t.Context(), streams{}, "-o", "a.jsonl", "-e", "SELECT 1 INTO 'b.csv'; SELECT 1 WHERE false")
	if left, err := os.ReadFile("a.jsonl"); err != nil || got.status != statusOK || len(left) > 0 {
		t.Errorf("got %+v, and %q", got, left)
	}
}
