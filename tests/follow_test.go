package tests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// A followed is a query that is being followed in lockstep: the files change only while it waits in a refresh.
type followed struct {
	t       *testing.T
	results chan string
	proceed chan struct{}
	done    chan error
	stats   mrql.Stats
	last    string
}

// follow starts a query whose every poll leads to a refresh, since it also asks for the time.
func follow(t *testing.T, sql string) *followed {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be renamed here")
	}
	f := &followed{t: t, results: make(chan string), proceed: make(chan struct{}), done: make(chan error, 1)}
	s := newSession(t, mrql.Options{Workers: 2})
	go func() {
		f.done <- s.Watch(t.Context(), time.Millisecond, func(ctx context.Context, s *mrql.Session) error {
			rows, err := s.Query(ctx, "SELECT now(); "+sql)
			text, err := rowsText(rows, err)
			if err != nil {
				text = err.Error()
			} else {
				f.stats = rows.Stats()
			}
			select {
			case f.results <- text:
				select {
				case <-f.proceed:
				case <-ctx.Done():
				}
			case <-ctx.Done():
			}
			return nil
		})
	}()
	f.receive()
	return f
}

func (f *followed) receive() {
	select {
	case f.last = <-f.results:
	case err := <-f.done:
		f.t.Fatalf("following ended with %v", err)
	}
}

// want checks the result after one poll, and after another, in which nothing must be lost or repeated.
func (f *followed) want(result string, polls ...int) {
	f.t.Helper()
	for poll := range 2 {
		f.proceed <- struct{}{}
		if f.receive(); f.last != result && (polls == nil || poll+1 >= polls[0]) {
			f.t.Fatalf("poll %d gave %s, want %s", poll+1, f.last, result)
		}
	}
}

// A rotatingLog has lines with the numbers from 1.
type rotatingLog struct {
	t            *testing.T
	path, header string
	row          string
	lines        int
	rest         string // of a line that is half written
}

func (l *rotatingLog) write(path string, count int) {
	text := []byte(l.rest)
	for range count {
		l.lines++
		text = fmt.Appendf(text, l.row, l.lines)
	}
	appendFile(l.t, path, string(text))
	l.rest = ""
}

func (l *rotatingLog) writeHalf() {
	l.write(l.path, 0)
	l.lines++
	line := fmt.Sprintf(l.row, l.lines)
	appendFile(l.t, l.path, line[:len(line)/2])
	l.rest = line[len(line)/2:]
}

func (l *rotatingLog) totals() string {
	n := l.lines - min(len(l.rest), 1)
	return fmt.Sprintf("%d,%d,%d", n, n, n*(n+1)/2)
}

// shift makes room for path.1, and compresses what had that name.
func (l *rotatingLog) shift() {
	_ = os.Rename(l.path+".2.gz", l.path+".3.gz") // if it exists
	if text, err := os.ReadFile(l.path + ".1"); err == nil {
		putFile(l.t, l.path+".2.gz", gzipped(string(text)))
		noError(l.t, os.Remove(l.path+".1"))
	}
}

func TestRotationLosesAndRepeatsNothing(t *testing.T) {
	kinds := []struct{ path, header, row, n string }{
		{"logs/a.log", "", "event %d of many\n", "split_part(line, ' ', 2)::BIGINT"},
		{"logs/a.jsonl", "", `{"n":%d,"pad":"` + strings.Repeat("x", 90) + "\"}\n", "n"},
		{"logs/a.csv", "k,n\n", "x,%d\n", "n"},
	}
	for seed := range testenv.Pick(6, 36) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			kind, random := kinds[seed%3], rand.New(rand.NewPCG(uint64(seed), 2))
			l := &rotatingLog{t: t, path: kind.path, header: kind.header, row: kind.row}
			from := []string{l.path, l.path + "*"}[seed/3%2]
			if from == l.path { // which is older than the query, and no part of it
				putFile(t, l.path+".1", l.header+fmt.Sprintf(l.row, 1_000_000))
			}
			putFile(t, l.path, l.header)
			l.write(l.path, 3)
			f := follow(t, fmt.Sprintf("SELECT count(*), count(DISTINCT n), sum(n) FROM (SELECT %s AS n FROM '%s')", kind.n, from))
			some := func() int { return 1 + random.IntN([]int{3, 400}[random.IntN(2)]) }
			changes := []func(){
				func() { l.write(l.path, some()) },
				l.writeHalf,
				func() { // by rename, and the writer is late to notice
					l.write(l.path, some())
					l.shift()
					noError(t, os.Rename(l.path, l.path+".1"))
					if random.IntN(2) == 0 {
						f.want(l.totals())
					}
					l.write(l.path+".1", some())
					putFile(t, l.path, l.header)
					l.write(l.path, some())
				},
				func() { // by copy and truncation, with lines that only the copy has
					l.write(l.path, some())
					if l.shift(); l.header == "" && random.IntN(2) == 0 {
						l.writeHalf()
					}
					putFile(t, l.path+".1", fileText(t, l.path))
					if random.IntN(2) == 0 {
						f.want(l.totals())
					}
					noError(t, os.Truncate(l.path, 0))
					l.write(l.path, some()-1)
				},
				func() { // by truncation alone
					l.write(l.path, 0)
					f.want(l.totals())
					noError(t, os.Truncate(l.path, 0))
					f.want(l.totals())
				},
			}
			var history []int
			defer func() { t.Log("changes:", history) }()
			for range testenv.Pick(8, 14) {
				history = append(history, random.IntN(len(changes)))
				changes[history[len(history)-1]]()
				f.want(l.totals())
			}
		})
	}
}

func TestARefreshMapsOnlyNewLines(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := func(count int) string { return strings.Repeat(`{"k":"a","n":1}`+"\n"+`{"k":"b","n":2}`+"\n", count) }
	for sql, want := range map[string]string{
		"SELECT k, count(*) // 10000, min(n) FROM 'a.jsonl' GROUP BY k ORDER BY k":              "a,1,1.0;b,1,2.0;c,0,0.5",
		"SELECT k, max(n) FROM 'a.jsonl' GROUP BY ROLLUP (k) ORDER BY k":                        "a,1.0;b,2.0;c,0.5;NULL,2.0",
		"SELECT k, n FROM 'a.jsonl' ORDER BY n LIMIT 2":                                         "c,0.5;a,1.0",
		"SELECT k, last(n), approx_count_distinct(n) FROM 'a.jsonl' GROUP BY k ORDER BY k DESC": "c,0.5,1;b,2.0,1;a,1.0,1",
	} {
		t.Run(sql, func(t *testing.T) {
			putFile(t, "a.jsonl", lines(10_000)+`{"k":"c","n":0.5}`+"\n")
			f := follow(t, sql)
			for range 5 {
				appendFile(t, "a.jsonl", lines(5))
				f.proceed <- struct{}{}
				f.receive()
				if first := f.stats.Stages[0]; f.last != want || first.MapInputRecords != 10 || first.SplitsReused != 1 || first.ReduceInputRecords > 20 {
					t.Fatalf("got %s, want %s, with %+v", f.last, want, first)
				}
			}
		})
	}
}

func TestALookupTableIsReplacedAndFilesComeAndGo(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "names.csv", "k,name\n1,one\n")
	putFile(t, "in/day=1/a.csv", "k,n\n1,10\n")
	f := follow(t, "SELECT name, sum(n), max(day) FROM 'in/' JOIN 'names.csv' USING (k) GROUP BY name")
	f.want("one,10,1")
	putFile(t, "names.csv", "k,name\n1,uno\n")
	f.want("uno,10,1")
	putFile(t, "new", "k,name\n1,eins\n")
	noError(t, os.Rename("new", "names.csv"))
	f.want("eins,10,1")
	putFile(t, "in/day=2/a.csv", "k,n\n1,10\n")
	f.want("eins,20,2")
	putFile(t, "in/day=3/a.csv.gz", gzipped("k,n\n1,5\n"))
	f.want("eins,25,3", 2)
	putFile(t, "in/day=2/a.csv.gz", gzipped("k,n\n1,10\n"))
	f.want("eins,25,3")
	noError(t, errors.Join(os.Remove("in/day=2/a.csv"), os.RemoveAll("in/day=1")))
	f.want("eins,15,3", 2)
}

func TestANewPartIsNoCopyOfAShortOne(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "in/part", "n\n1\n")
	past := time.Now().Add(-time.Hour)
	noError(t, os.Chtimes("in/part", past, past))
	f := follow(t, "SELECT count(*), sum(n) FROM read_csv('in/')")
	f.want("1,1")
	putFile(t, "in/part-1", "n\n1\n")
	f.want("2,2")
	putFile(t, "in/part.2", "n\n1\n5\n")
	f.want("4,8")
}

func TestALastLineWithoutAnEnd(t *testing.T) {
	for name, steps := range map[string][][2]string{ // what is appended, and the count and sum after that
		"resumed.csv": {{"n\n1\n2", "2,3"}, {"0\n3", "2,21"}, {"0\n", "3,51"}},
		"unended.csv": {{"n\n1\n2", "2,3"}, {"\n3", "3,6"}, {"\r\n4", "4,10"}},
		"empty.csv":   {{"", ""}, {"n\n1\n2", "1,1"}, {"0\n", "2,21"}},
		"half.jsonl":  {{`{"n":1}` + "\n" + `{"n":2`, "1,1"}, {"0}\n", "2,21"}},
		"whole.jsonl": {{`{"n":1}` + "\n" + `{"n":2}`, "2,3"}, {"\n" + `{"n":3}` + "\n", "3,6"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var f *followed
			for _, step := range steps {
				appendFile(t, name, step[0])
				noError(t, os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)))
				if f == nil {
					f = follow(t, "SELECT count(*), sum(n) FROM '"+name+"'")
				}
				if step[1] != "" {
					f.want(step[1], 2)
				}
			}
		})
	}
}

// A growingText is what a follower has printed.
type growingText struct {
	mu   sync.Mutex
	text []byte
}

func (g *growingText) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.text = append(g.text, p...)
	return len(p), nil
}

func (g *growingText) String() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return string(g.text)
}

func (g *growingText) await(t *testing.T, suffix string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.HasSuffix(g.String(), suffix); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("printed %q, want it to end with %q", g.String()[max(len(g.String())-300, 0):], suffix)
		}
	}
}

// followCSV prints a query until the test ends.
func followCSV(t *testing.T, options mrql.Options, sql string) (*growingText, <-chan error) {
	printed, done, s := new(growingText), make(chan error, 1), newSession(t, options)
	out, err := mrql.NewTextOutput(printed, "csv")
	noError(t, err)
	go func() { done <- s.Follow(t.Context(), out, 2*time.Millisecond, sql) }()
	return printed, done
}

func TestAFilterPrintsEachNewRowOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "a.csv", "")
	printed, _ := followCSV(t, mrql.Options{}, "SELECT n, note FROM 'a.csv' WHERE n > 1")
	appendFile(t, "a.csv", "n,note\n1,a\n2,a\n")
	printed.await(t, "2,a\n")
	appendFile(t, "a.csv", "2,b\n3,\"half")
	printed.await(t, "2,b\n")
	appendFile(t, "a.csv", "\nof")
	appendFile(t, "a.csv", " it\"\n"+strings.Repeat("0,filler\n", 20_000)+"4,\"again\n")
	printed.await(t, "of it\"\n")
	appendFile(t, "a.csv", "so\"\n5.5,wider\n")
	printed.await(t, "wider\n")
	appendFile(t, "a.csv", "6,still\n")
	printed.await(t, "still\n")
	wantText(t, strings.Replace(printed.String(), "4.0,", "4,", 1), "n,note\n2,a\n2,b\n3,\"half\nof it\"\n4,\"again\nso\"\n5.5,wider\n6.0,still\n")
}

func TestAFollowedPipeEndsWithItsInput(t *testing.T) {
	r, w := io.Pipe()
	printed, done := followCSV(t, mrql.Options{Stdin: r}, "CREATE VIEW v AS FROM stdin; SELECT max(n) AS most FROM v")
	for _, step := range [][2]string{{`{"n":1}` + "\n" + `{"n":`, "most\n1\n"}, {"2}\n", "most\n2\n"}, {`{"n":0}` + "\n" + `{"n":3}`, ""}} {
		_, err := io.WriteString(w, step[0])
		noError(t, err)
		printed.await(t, step[1])
	}
	noError(t, errors.Join(w.Close(), <-done))
	wantText(t, printed.String(), "most\n1\nmost\n2\nmost\n3\n")

	_, done = followCSV(t, mrql.Options{Stdin: strings.NewReader("a,b\n" + strings.Repeat("1,x\n", 50_000) + "2,\"open\n")}, "FROM stdin WHERE a > 1")
	wantError(t, <-done, "never closed")
	_, done = followCSV(t, mrql.Options{}, "FROM 'nowhere.log'")
	wantError(t, <-done, "no such file")
}

func TestFollowingLogrotate(t *testing.T) {
	if !testenv.Long() {
		t.Skip("only a long run uses logrotate")
	}
	logrotate := testenv.Program(t, "logrotate")
	for _, method := range []string{"create", "create\ncompress", "create\ncompress\ndelaycompress", "copytruncate", "copytruncate\ncompress"} {
		for _, from := range []string{"a.log", "a.log*"} {
			t.Run(strings.ReplaceAll(method, "\n", " ")+" "+from, func(t *testing.T) {
				dir := t.TempDir()
				l := &rotatingLog{t: t, path: filepath.Join(dir, "a.log"), row: "%d\n"}
				settings := filepath.Join(dir, "settings")
				noError(t, os.WriteFile(settings, fmt.Appendf(nil, "%q {\nrotate 3\n%s\n}\n", l.path, method), 0o600))
				l.write(l.path, 10)
				table := fmt.Sprintf("(SELECT line::BIGINT AS n FROM '%s')", filepath.Join(dir, from))
				totals, _ := followCSV(t, mrql.Options{}, "SELECT count(*), count(DISTINCT n), sum(n) FROM "+table)
				rows, _ := followCSV(t, mrql.Options{}, "FROM "+table)
				for round := range 6 {
					totals.await(t, "\n"+l.totals()+"\n")
					rows.await(t, fmt.Sprintf("\n%d\n", l.lines))
					l.write(l.path, 1+round*700)
					if out, err := exec.Command(logrotate, "--force", "--state", filepath.Join(dir, "state"), settings).CombinedOutput(); err != nil {
						t.Fatalf("%v: %s", err, out)
					}
					l.write(l.path, 5)
				}
				l.write(l.path, 1)
				totals.await(t, "\n"+l.totals()+"\n")
				rows.await(t, fmt.Sprintf("\n%d\n", l.lines))
				if printed := strings.Fields(rows.String()); len(printed) != l.lines+1 || len(slices.Compact(slices.Sorted(slices.Values(printed)))) != l.lines+1 {
					t.Errorf("printed %d lines for %d", len(printed), l.lines)
				}
			})
		}
	}
}

func TestNewEventsAndRowsThatCannotBeReadInRanges(t *testing.T) {
	t.Chdir(t.TempDir())
	event := func(n int) string {
		return fmt.Sprintf("2026-01-05 10:00:0%d,000 ERROR app: failed %[1]d\n\tat a.B(B.java:1)\n", n)
	}
	putFile(t, "app.log", event(1)+event(2))
	putFile(t, "old.csv", "name,n\ncaf\xe9,1\n")
	events, _ := followCSV(t, mrql.Options{}, "SELECT second(time) AS s, message LIKE '%B.java%' AS traced FROM 'app.log'")
	encoded, _ := followCSV(t, mrql.Options{}, "FROM read_csv('old.csv', encoding => 'latin1')")
	events.await(t, "2,true\n")
	encoded.await(t, ",1\n")
	appendFile(t, "app.log", event(3))
	appendFile(t, "old.csv", "th\xe9,2\n")
	events.await(t, "3,true\n")
	encoded.await(t, ",2\n")
	wantText(t, events.String()+encoded.String(), "s,traced\n1,true\n2,true\n3,true\nname,n\ncafé,1\nthé,2\n")
}

func TestAFilterDropsTheLinesThatItHasRead(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it copies 90 MB")
	}
	const rounds, lines = 3, 30_000
	folder := t.TempDir()
	r, w := io.Pipe()
	printed, done := followCSV(t, mrql.Options{Stdin: r, TempDir: folder}, "SELECT n FROM read_json('-') WHERE n > 0")
	write := func(text string) {
		_, err := io.WriteString(w, text)
		noError(t, err)
	}
	for round := range rounds {
		write(strings.Repeat(`{"n":0,"s":"`+strings.Repeat("x", 1000)+"\"}\n", lines) + fmt.Sprintf("{\"n\":%d}\n", round+1))
		printed.await(t, fmt.Sprintln(round+1))
	}
	if runtime.GOOS == "linux" {
		for deadline := time.Now().Add(time.Minute); largestOpenFile(t, folder) > 60<<20; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("all the lines are kept")
			}
		}
	}
	write(`{"n":4.5}` + "\n")
	printed.await(t, "4.5\n")
	write(`{"n":1e300}` + "\n")
	printed.await(t, "300\n")
	write("{,}\n")
	wantError(t, <-done, fmt.Sprint("line ", rounds*(lines+1)+3))
	noError(t, w.Close())
	wantText(t, printed.String(), "n\n1\n2\n3\n4.5\n1e+300\n")
}

// largestOpenFile returns the size of the largest file that the process has open in a folder.
func largestOpenFile(t *testing.T, folder string) (size int64) {
	open, err := filepath.Glob("/proc/self/fd/*")
	noError(t, err)
	for _, link := range open {
		path, _ := os.Readlink(link)
		if info, err := os.Stat(link); err == nil && strings.HasPrefix(path, folder) {
			size = max(size, info.Size())
		}
	}
	return size
}
