//go:build linux || darwin

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func startREPLWith(t *testing.T, folder string, settings ...string) *terminal {
	term := atTerminal(t, folder, "--csv")
	term.Env = append(term.Env, settings...)
	term.start().endsWith(prompt)
	return term
}

const endlessRows = "SELECT range AS n FROM range(1000000000000);\r"

func TestPager(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	term := startREPLWith(t, folder, "PAGER=cat >'paged text'; echo closed")
	term.press("SELECT 1 AS a;\r", "a\n1"+prompt)
	term.press(".headers off\r", "off"+prompt) // on a busy machine, a header may be shown before its rows come
	term.press("SELECT chr(27) || '[1m' AS e FROM range(60);\r", ";\nclosed"+prompt)
	if got := readText(t, filepath.Join(folder, "paged text")); got != strings.Repeat(`"\x1b[1m"`+"\n", 60) {
		t.Errorf("the pager gets %q", got)
	}
	term.press(".mode line\r.timer on\rSELECT NULL AS a FROM range(30);\r", " s"+prompt)
	term.shows(`30\);\nclosed\nTime`)
	if got := readText(t, filepath.Join(folder, "paged text")); got != strings.Repeat("\na = NULL\n", 30)[1:] {
		t.Errorf("the pager gets %q", got)
	}
	term.press(".timer off\r.mode csv\r.pager head -n 2\r"+endlessRows, ";\n0\n1\nStopped before the last row, so _ is as it was."+prompt)
	term.press("SELECT COUNT(*) AS c FROM _;\r", ";\n30"+prompt)
	term.press(".pager false\rFROM range(70);\r", "one"+prompt)
	term.shows("Error: the pager false failed: exit status 1")
	term.press(".pager no-such-pager\rFROM range(80);\r", "78\n79"+prompt)
	term.shows("the pager no-such-pager failed")
	term.press(".pager off\rFROM range(90);\r", "88\n89"+prompt)

	once := atTerminal(t, folder, "--csv", "-c", "FROM range(100)")
	once.Env = append(once.Env, "PAGER=false")
	once.start().ends(statusOK)
}

func TestSignalsWhileAPagerWaits(t *testing.T) {
	t.Parallel()
	term := startREPLWith(t, folderWith(t, "pager", "echo $1; exec sleep 600"), "PAGER=sh pager first")
	term.press(endlessRows, "first\n‸")
	term.press(ctrlC, "Interrupted."+prompt)
	// This one takes Ctrl-C as a key, as less does, and has the keyboard until it ends.
	term.press(`.pager trap '' INT; echo second; read key </dev/tty; echo "got $key"`+"\r"+endlessRows, "second\n‸")
	term.press(ctrlC, "^C‸")
	term.press("q\r", "got q\nInterrupted."+prompt)
	term.press(".pager sh pager third\r"+endlessRows, "third\n‸")
	noError(t, term.Process.Signal(syscall.SIGTERM))
	term.ends(statusInterrupted)
}

func TestEdit(t *testing.T) {
	t.Parallel()
	const editor = `ls -ld "$2" "${2%/*}" | cut -c1-10 >modes; echo "$2" >path; cp "$2" before
read action; case $action in fail) echo 'SELECT 9;' >"$2"; exit 3;; keep) ;; *) printf "$action $1" >"$2";; esac`
	folder := folderWith(t, "my editor", "echo editing; "+editor)
	term := startREPLWith(t, folder, "VISUAL=sh 'my editor' 'AS b;'", "EDITOR=false")
	edit := func(keys, action, before, want string) {
		t.Helper()
		term.press(keys+".edit\r", ".edit\nediting\n‸")
		term.press(action+"\r", want)
		if got := readText(t, filepath.Join(folder, "before")); got != before {
			t.Errorf("the editor gets %q, want %q", got, before)
		}
	}
	edit("", `SELECT\\n2`, "", "mrql> SELECT\n  ... 2 AS b;\nb\n2"+prompt)
	edit(".mode csv\r", "keep", "SELECT\n2 AS b;\n", "keep\nmrql> SELECT\n  ... 2 AS b;‸")
	term.press(ctrlC, "^C"+prompt)
	edit("SELECT 3,\r", "fail", "SELECT 3,\n", "3"+prompt)
	term.shows("fail\nError: the editor .* failed, so nothing was run")
	if got := readText(t, filepath.Join(folder, "modes")); got != "drwx------\n-rw-------\n" {
		t.Errorf("the modes are %q", got)
	}
	if _, err := os.Stat(filepath.Dir(readText(t, filepath.Join(folder, "path")))); !os.IsNotExist(err) {
		t.Errorf("the folder is left (%v)", err)
	}
}

func TestStartUpFile(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, ".config/mrql/init.mrql", ".mode line\n.read macros.sql\nSELECT nope;\n.mode json\n",
		".config/mrql/macros.sql", "CREATE MACRO two() AS 2;", "macros.sql", ".exit 9", "mrql/init.mrql", ".exit 9")
	term := startREPL(t, folder)
	if screen := strings.ReplaceAll(term.screen(), "\n", ""); !strings.Contains(screen, "init.mrql, line 3") {
		t.Errorf("the screen shows %s", screen)
	}
	term.press("SELECT two() AS a;\r", "a = 2"+prompt)
	term.send(".exit 7\r")
	term.ends(7)
	startREPL(t, folder, "--csv").press("SELECT two() AS a;\r", "a\n2"+prompt)
	startREPL(t, folder, "--no-init").press(".mode\r", "table"+prompt)
	startREPLWith(t, folder, "XDG_CONFIG_HOME=.", "HOME=.").press(".mode\r", "csv"+prompt)
	atTerminal(t, folder, "-c", "SELECT two()").start().ends(statusFailed)
}

func TestOpenAndTheLastResult(t *testing.T) {
	t.Parallel()
	term := startREPL(t, folderWith(t, "t.csv", numbers(100), "e.jsonl", `{"who":{"name":"ann"}}`))
	term.press(".open gone.csv\r", "'gone.csv'"+prompt)
	term.press(".open t.\t", "t.csv‸")
	term.press("\r", "The table t has 1 column."+prompt)
	term.press("FROM t;\r", "100 rows (40 shown)"+prompt)
	term.press("SELECT if(n = 1050, error('stop'), n) FROM _;\r", "stop"+prompt)
	term.press(".mode line\r.table t2 e.jsonl\rSELECT SUM(n) AS total FROM _;\r", "total = 104950"+prompt)
	term.press("FROM t2 SELECT who.\t", "who.name‸")
	term.press(" AS a;\r", "a = ann"+prompt)
	term.press(".mode csv\r.headers off\r.table\r", ".table\nt,t.csv\nt2,e.jsonl"+prompt)
}
