//go:build linux || darwin

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const (
	up, down, right, left = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	home, end, del        = "\x1b[1~", "\x1b[4~", "\x1b[3~"
	ctrlC, ctrlD, ctrlR   = "\x03", "\x04", "\x12"
	prompt                = "\nmrql> ‸"
)

func bracketed(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func numbers(n int) string {
	text := "n\n"
	for i := range n {
		text += fmt.Sprintln(1000 + i)
	}
	return text
}

func TestEditing(t *testing.T) {
	t.Parallel()
	term := startREPL(t, t.TempDir(), "--format", "csv")
	term.press(del+ctrlR+"\x07\x00\x14\x1b[15~ELECT 12"+home+"S", "mrql> S‸ELECT 12")
	term.press(end+left+del+" AS a,\r';' AS bad", "mrql> SELECT 1 AS a,\n  ... ';' AS bad‸")
	term.press("\x17b -- no end;\r", "  ... ';' AS b -- no end;\n  ... ‸")
	term.press(up+up+"\x0bSELECT '日本' AS c,"+strings.Repeat(left, 8), "mrql> SELECT '日‸本' AS c,\n  ... ';' AS b -- no end;\n  ...")
	term.press(down+down+"\x15, \x19 2 AS d"+home+"\x0b;\r", "  ... ;\nc,b\n日本,\";\""+prompt)
	term.press("SELECT 'never\rclosed;\r", "  ... closed;\n  ... ‸")
	term.press(ctrlC, "  ... ^C"+prompt)
	term.press("SELECT nope;\r", "  SELECT nope;\n         ^"+prompt)
	term.press(".nope\r", "Error: there is no command .nope; did you mean .mode?"+prompt)
	term.press("FROM stdin;\r", "or -f"+prompt)
	term.press("x"+left+ctrlD+"SELECT 3 AS e; SELECT 4 AS f;\r", "e\n3\nf\n4"+prompt)
	term.send(ctrlD)
	term.ends(statusOK)
}

func TestLongLinesWrap(t *testing.T) {
	t.Parallel()
	term := startREPL(t, t.TempDir())
	full := strings.Repeat("x", 74)
	term.press(full, "leaves.\nmrql> "+full+"\n‸")
	term.press("\x7f日", "leaves.\nmrql> "+full[1:]+"\n日‸")
	term.press("\ry"+up+home+del, "leaves.\nmrql> ‸"+full[2:]+"日\n\n  ... y")
	term.press("\x0b", "leaves.\nmrql> ‸\n  ... y")
}

func TestPaste(t *testing.T) {
	t.Parallel()
	const query = "SELECT\n\tre\t\tAS r,\n\t'a\tb' = 'a' || chr(9) || 'b' AS\tsame\nFROM (SELECT n AS re, region FROM\tsales)\t\nLIMIT 1;"
	const result = "LIMIT 1;\nr,same\n1,true" + prompt
	term := startREPL(t, folderWith(t, "sales.csv", sales), "--format", "csv", "sales.csv")
	for _, lineEnd := range []string{"\r", "\n", "\r\n"} {
		text := strings.ReplaceAll(query, "\n", lineEnd)
		term.press("\x0c"+text+lineEnd, result)
		term.press("\x0c"+bracketed(text), "  ... LIMIT 1;‸")
		term.press("\r", result)
	}
	term.press(bracketed("SELECT 1 AS a;\r.print it's two\rSELECT 2 AS b;\r")+"\r", "a\n1\nit's two\nb\n2"+prompt)
	term.press("SELECT 1 AS a;\r.mode jsonl\rSELECT\r\t2 AS b;\r", "{\"b\":2}"+prompt)
	term.press(bracketed("SELECT length('"+strings.Repeat("é", 9000)+"') AS n;")+"\r", "{\"n\":9000}"+prompt)
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	term := startREPL(t, folderWith(t, "sales.csv", sales, "data/it's here.csv", "unit price,units\n2,3\n"), "--format", "csv", "sales.csv")
	term.press("sel\t", "mrql> select ‸")
	term.press(" from sa\t", "mrql> select  from sales‸")
	term.press(strings.Repeat(left, 11)+"reg\t", "mrql> select region‸ from sales")
	term.press(end+" limit 1;\r", "region\nsouth"+prompt)
	term.press("FROM 'da\t", "FROM 'data/‸")
	term.press("\t", "FROM 'data/it''s here.csv'‸")
	term.press("' WHERE un\t", "WHERE un‸\nunit price  units")
	term.press("\t", "WHERE \"unit price\"‸\nunit price  units")
	term.press("\t", "WHERE units‸\nunit price  units")
	term.press("\x1b[Z = 2;\r", "= 2;\nunit price,units\n2,3"+prompt)
	term.press("SELECT\r\t", "  ...     ‸")
}

func TestHistory(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	first, second := startREPL(t, folder, "--format", "csv"), startREPL(t, folder, "--format", "csv")
	first.press("SELECT 1 AS a, -- one\r2 AS b;\r", "1,2"+prompt)
	second.press("SELECT 'needle' AS c;\r", "needle"+prompt)
	first.press("SELECT 4 AS d;\r", "4"+prompt)
	first.press("SELECT 4 AS d;\rdropped"+ctrlC, "dropped^C"+prompt)
	second.send(".quit\r")
	second.ends(statusOK)
	noError(t, first.Process.Signal(syscall.SIGKILL))

	if info, err := os.Stat(filepath.Join(folder, ".state", "mrql", "history")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history is %v (error %v)", info, err)
	}
	term := startREPL(t, folder, "--format", "csv")
	term.press("draft"+up+up, "mrql> SELECT 4 AS d;‸")
	term.press(up+up, "mrql> SELECT 1 AS a, -- one\n  ... 2 AS b;‸")
	term.press(down+down+down+down, "leaves.\nmrql> draft‸")
	term.press(ctrlR+"NEEDLES", "mrql> SELECT '‸needle' AS c;\nnot in the history: NEEDLES")
	term.press("\x07", "leaves.\nmrql> draft‸")
	term.press(ctrlR+bracketed("-- o")+"ne", "  ... 2 AS b;\nsearch the history: -- one")
	term.press("\r", "  ... 2 AS b;\na,b\n1,2"+prompt)
	term.press(up+left+up+end+"\x17two", "mrql> SELECT 1 AS a, -- two‸\n  ... 2 AS b;")
}

const endlessQuery = "SELECT COUNT(*) FROM t a, t b, t c, t d WHERE a.n + b.n + c.n + d.n < 0;"

func TestCtrlCStopsAQueryAndNotTheREPL(t *testing.T) {
	t.Parallel()
	term := startREPL(t, folderWith(t, "t.csv", numbers(1000)), "--workers", "1", "--format", "csv", "t.csv")
	term.send(endlessQuery + "\rSELECT 'pasted behind it';\r")
	term.shows(`stage \d+/\d+`)
	term.press(ctrlC, "< 0;\nInterrupted."+prompt)
	term.press("SELECT COUNT(*) AS c FROM t;\r", "c\n1000"+prompt)
	noError(t, term.Process.Signal(syscall.SIGTERM))
	term.ends(statusInterrupted)
}

func TestProgressGivesWayToTheResult(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"-e", "-f", "quiet"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			const query = "SELECT COUNT(*) AS c FROM read_lines('slow')"
			folder := folderWith(t, "script", query)
			noError(t, syscall.Mkfifo(filepath.Join(folder, "slow"), 0o600))
			slow, err := os.OpenFile(filepath.Join(folder, "slow"), os.O_RDWR, 0)
			noError(t, err)
			args := []string{"--format", "csv", "-e", query}
			if mode == "-f" {
				args = []string{"--format", "csv", "-f", "script"}
			}
			term := atTerminal(t, folder, args...).start()
			_, err = slow.WriteString(strings.Repeat("line\n", 1<<20))
			noError(t, err)
			term.shows(`stage 1/1`)
			if mode == "quiet" {
				term.send(ctrlC)
				term.ends(statusInterrupted)
				term.shows(`^mrql: interrupted\n‸$`)
				return
			}
			noError(t, slow.Close())
			term.ends(statusOK)
			term.shows(`^c\n1048576\n‸$`)
		})
	}
}

func TestTablesFitTheTerminal(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "t.csv", numbers(100))
	term := startREPL(t, folder, "t.csv")
	term.press("FROM t;\r", prompt)
	term.shows(`(?s)1000.*1099.*100 rows.*‸`)
	if strings.Contains(term.screen(), "1050") {
		t.Errorf("every row is shown:\n%s", term.screen())
	}
	term.send(".maxrows 0\rFROM t;\r")
	term.shows(`(?s)1050.*100 rows.*‸`)
	for _, width := range []int{80, 40} {
		term.resize(width)
		term.send("\x0cSELECT repeat('x', 200) AS x;\r")
		term.shows(fmt.Sprintf(`\n│ x{%d,%d}… │\n`, width-8, width-5))
	}
	once := atTerminal(t, folder, "-e", ".maxrows 4\nFROM t", "t.csv").start()
	once.ends(statusOK)
	once.shows("1050")
}

func TestColour(t *testing.T) {
	t.Parallel()
	colour := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	for setting, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		term := atTerminal(t, t.TempDir())
		term.Env = append(term.Env, setting)
		term.start().endsWith(prompt)
		term.send("SELECT 'a', NULL; SELECT nope;\r.help abs\r.quit\r")
		term.ends(statusOK)
		if got := term.received(); colour.MatchString(got) != want || strings.Contains(got, "\x1b[32m'a'") != want {
			t.Errorf("with %s, the terminal gets %q", setting, got)
		}
	}
}

func TestNamesAndHistoryDoNotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	const title = "\x1b]0;x\a"
	folder := folderWith(t, "a"+title+".csv", "c"+title+",c2\n1,2\n", "ab.csv", sales, ".state/mrql/history", `"old \x1b]0;x\a"`+"\n"+title+"\n")
	term := startREPL(t, folder, "a"+title+".csv")
	term.press(up, `mrql> old \x1b]0;x\x07‸`)
	term.press("\x15FROM 'a\t", "‸\n"+`a\x1b]0;x\x07.csv  ab.csv`)
	term.press("\t", "ab.csv")
	term.shows(`csv'‸`)
	term.press(" WHERE c\t", "‸\n"+`c\x1b]0;x\x07  c2`)
	term.send("2 = 2;\r.tables\r.schema\r.mode html\r.schema\r" + bracketed(".print "+title) + "\r" + bracketed(".read "+title) + "\r.quit\r")
	term.ends(statusOK)
	if got := term.received(); strings.Contains(got, "\x1b]") || strings.Contains(got, "\a") {
		t.Errorf("the terminal gets %q", got)
	}
}

func TestOutputFromTheREPL(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "old.csv", "old\n")
	term := startREPL(t, folder)
	term.send(".output a.csv\rSELECT nope;\rSELECT 1 AS a;\r.output\r")
	term.send(".output old.csv\rSELECT 2 AS b; SELECT 'x'::DATE;\r")
	term.shows("stays as it was")
	term.endsWith(prompt)
	term.press(".output c.jsonl\rSELECT 3 AS c;\r", "AS c;"+prompt)
	term.send(ctrlD)
	term.ends(statusOK)
	for name, want := range map[string]string{"a.csv": "a\n1\n", "old.csv": "old\n", "c.jsonl": "{\"c\":3}\n"} {
		if got := readText(t, filepath.Join(folder, name)); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestReportLinesAtThePrompt(t *testing.T) {
	t.Parallel()
	term := startREPL(t, folderWith(t))
	term.send(".text\rIt's **bold**;\r.end\r")
	term.shows(`\nIt's bold;\n`)
	term.send(".number n $0.00\r.number m 0\r.tiles\rSELECT 2 AS n;\r")
	term.shows(`(?s)│ \$2\.00 │.*\.number names m, but`)
}
