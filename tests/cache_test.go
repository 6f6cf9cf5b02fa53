package tests

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/system/fileinfo"
	"github.com/mrql/mrql/internal/testing/clustertest"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// A cachedRun is all that a user sees of a query, and what the cache did.
type cachedRun struct {
	seen                  string
	reused, mapped, reads int64
}

// runCached runs a query in a session of its own. The folder of the cache may be empty, for none.
func runCached(t *testing.T, cache string, tuning Tuning, sql string, args ...any) (run cachedRun) {
	t.Helper()
	var mu sync.Mutex
	var notices []string
	s := openTuned(mrql.Options{Cache: cache, Notice: func(text string) { notices = append(notices, text) }}, tuning)
	defer func() { noError(t, s.Close()) }()
	(*engine.Session)(s).Settings().Env.BeforeRead = func() error {
		mu.Lock()
		defer mu.Unlock()
		run.reads++
		return nil
	}
	rows, err := s.Query(t.Context(), sql, args...)
	text, err := rowsText(rows, err)
	if run.seen = fmt.Sprintf("%s\nerror: %v\nnotices: %q", text, err, notices); err == nil {
		for _, stage := range rows.Stats().Stages {
			run.reused, run.mapped = run.reused+stage.SplitsReused, run.mapped+stage.SplitsMapped
		}
	}
	return run
}

// awaitStamps waits until any later change of the files in the current folder is sure to show in their times.
func awaitStamps(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("files have no time of change here")
	}
	noError(t, filepath.Walk(".", func(_ string, info fs.FileInfo, err error) error {
		for err == nil && fileinfo.Stamp(info, time.Now()) == "" {
			time.Sleep(10 * time.Millisecond)
		}
		return err
	}))
}

func appendFile(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o666)
	noError(t, err)
	_, err = file.WriteString(text)
	noError(t, errors.Join(err, file.Close()))
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	noError(t, err)
	return string(data)
}

// A logFormat writes rows of a key k, a number n and a text.
type logFormat struct{ name, header, row, from string }

var logFormats = []logFormat{
	{"a.csv", "k,n,note\n", "%s,%s,\"one\n%s\"\n", "read_csv('logs/*', ignore_errors => $lenient)"},
	{"a.jsonl", "", `{"k":"%s","n":%s,"note":"%s"}` + "\n", "read_json('logs/*', ignore_errors => $lenient)"},
	{"a.log", "", "%s %s %s\r\n", `read_regex('logs/*', '^(?P<k>\w) (?P<n>\S+) (?P<note>\w+)$', ignore_errors => $lenient)`},
	{"b.log", "", "%s %s\n %s\n", `read_regex('logs/*', '^(?P<k>\w) (?P<n>\S+)(?P<note>)$', multiline => true, ignore_errors => $lenient)`},
	{"c.log", "", "k=%s n=%s note=%s\n", "read_log('logs/*', ignore_errors => $lenient)"},
}

var cachedQueries = []string{
	"SELECT k, count(*), sum(n), avg(n) FROM % WHERE n > $p GROUP BY k ORDER BY k",
	"SELECT filename, first(note), last(note), max(n) FROM % WHERE n > $p GROUP BY ALL",
	"SELECT k, note FROM % WHERE n > $p ORDER BY k DESC LIMIT 4",
	"SELECT label, count(DISTINCT note), sum(n) FROM % JOIN 'keys.csv' USING (k) WHERE n > $p GROUP BY ROLLUP (label)",
	"SELECT k, note FROM % WHERE n > $p QUALIFY row_number() OVER (PARTITION BY k ORDER BY n DESC) = 1 ORDER BY k",
}

func TestARerunIsAFreshRun(t *testing.T) {
	var reused int64
	for seed := range testenv.Pick(2, 6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			cache, random, f := t.TempDir(), rand.New(rand.NewPCG(uint64(seed), 1)), logFormats[seed%len(logFormats)]
			t.Chdir(t.TempDir())
			tuning := Tuning{Workers: 1 + random.IntN(3), SplitSize: 2000 + random.IntN(9000), CacheRangeSize: 30_000 + random.Int64N(50_000)}
			row := func(n string) string {
				return fmt.Sprintf(f.row, string(rune('a'+random.IntN(5))), n, strings.Repeat("w", 150)+fmt.Sprint(random.IntN(40)))
			}
			rows := func(count int) string {
				var text strings.Builder
				for range count {
					text.WriteString(row(fmt.Sprint(100 + random.IntN(900))))
				}
				return text.String()
			}
			live, rotated, p, lenient, rest := "logs/"+f.name, 0, 0, seed%2 == 0, ""
			add := func(text string) { appendFile(t, live, rest+text); rest = "" }
			putFile(t, live, f.header+rows(1000))
			putFile(t, "keys.csv", "k,label\na,x\nb,y\nc,x\n")
			changes := map[string]func(){
				"nothing":       func() {},
				"wait":          func() { awaitStamps(t) },
				"append":        func() { add(rows(1 + random.IntN(400))) },
				"append a half": func() { whole := row("555"); add(whole[:len(whole)-9]); rest = whole[len(whole)-9:] },
				"widen":         func() { add(row([]string{"500.25", "1e3", "99999999999999999999"}[random.IntN(3)]) + rows(20)) },
				"junk":          func() { add("junk\n" + rows(20)) },
				"parameter":     func() { p = 200 * random.IntN(3) },
				"lenient":       func() { lenient = !lenient },
				"lookup":        func() { putFile(t, "keys.csv", fmt.Sprintf("k,label\na,x\nb,y\n%c,x\n", 'c'+random.IntN(3))) },
				"edit": func() {
					text := []byte(fileText(t, live))
					from := random.IntN(len(text) + 1)
					if i := bytes.IndexAny(text[from:], "12345678"); i >= 0 {
						text[from+i]++
					}
					info, err := os.Stat(live)
					noError(t, errors.Join(err, os.WriteFile(live, text, 0o666), os.Chtimes(live, info.ModTime(), info.ModTime())))
				},
				"truncate": func() {
					text := fileText(t, live)
					end := len(f.header)
					if i := strings.LastIndex(text[:len(text)*3/4], f.row[strings.LastIndex(f.row, "%s")+2:]); i >= 0 {
						end = i + strings.IndexByte(text[i:], '\n') + 1
					}
					noError(t, os.Truncate(live, int64(end)))
					rest = ""
				},
				"rotate": func() {
					add("")
					rotated++
					noError(t, os.Rename(live, fmt.Sprint(live, ".", 9-rotated%9)))
					putFile(t, live, f.header+rows(random.IntN(1000)))
				},
				"compress": func() {
					if plain, _ := filepath.Glob(live + ".?"); plain != nil {
						putFile(t, plain[0]+".gz", gzipped(fileText(t, plain[0])))
						noError(t, os.Remove(plain[0]))
					}
				},
			}
			names := slices.Sorted(maps.Keys(changes))
			var history []string
			for range testenv.Pick(1, 2) {
				for _, i := range random.Perm(len(names)) {
					history = append(history, names[i])
					changes[names[i]]()
					for _, query := range testenv.Pick(cachedQueries[seed%4:][:2], cachedQueries) {
						sql, args := strings.Replace(query, "%", f.from, 1), []any{mrql.Named("p", p), mrql.Named("lenient", lenient)}
						fresh, rerun := runCached(t, "", tuning, sql, args...), runCached(t, cache, tuning, sql, args...)
						if reused += rerun.reused; rerun.seen != fresh.seen {
							t.Fatalf("after %q\n%s\ngave %s\nwant %s", history, sql, rerun.seen, fresh.seen)
						}
					}
				}
			}
		})
	}
	if reused < 30 {
		t.Errorf("only %d splits were reused", reused)
	}
}

func TestARerunMapsOnlyNewData(t *testing.T) {
	cache := t.TempDir()
	t.Chdir(t.TempDir())
	const sql = "SELECT k, sum(n) FROM 'logs/*' GROUP BY k ORDER BY k"
	day := func(last string) string { return "k,n\n" + strings.Repeat("a,1\nb,2\n", 25_000) + "b," + last + "\n" }
	want := func(step string, reused, mapped int64, result string) cachedRun {
		t.Helper()
		run := runCached(t, cache, Tuning{CacheRangeSize: 120_000}, sql)
		if run.reused != reused || run.mapped != mapped || !strings.HasPrefix(run.seen, result+"\nerror: <nil>") {
			t.Fatalf("%s: got %+v, want %s with %d reused and %d mapped", step, run, result, reused, mapped)
		}
		return run
	}
	putFile(t, "logs/1.csv.gz", gzipped(day("0")))
	putFile(t, "logs/2.csv", day("0"))
	awaitStamps(t)
	want("first", 0, 3, "a,50000;b,100000")
	if run := want("again", 3, 0, "a,50000;b,100000"); run.reads > 0 {
		t.Errorf("files that had not changed were read %d times", run.reads)
	}
	appendFile(t, "logs/2.csv", "a,7\n")
	want("appended", 3, 1, "a,50007;b,100000")
	noError(t, os.Rename("logs/1.csv.gz", "logs/0.csv.gz"))
	want("renamed", 4, 0, "a,50007;b,100000")
	putFile(t, "logs/3.csv.gz", gzipped(day("0.5")))
	awaitStamps(t)
	want("widened", 0, 4, "a,75007.0;b,150000.5")
	if run := want("widened again", 4, 0, "a,75007.0;b,150000.5"); run.reads > 0 {
		t.Errorf("the wider type took %d reads to infer again", run.reads)
	}
}

func TestTheCacheServesParquetWithoutOpeningIt(t *testing.T) {
	cache := t.TempDir()
	t.Chdir(t.TempDir())
	const sql = "SELECT day, sum(n), first(n) FROM 'days/' WHERE day > 0 GROUP BY day"
	write := func(day int) {
		mustPrint(t, Tuning{}, fmt.Sprintf("SELECT range AS n FROM range(%d, 100) INTO 'days/day=%[1]d/a.parquet'", day))
		awaitStamps(t)
	}
	write(1)
	runCached(t, cache, Tuning{}, sql)
	write(2)
	for _, mapped := range []int64{1, 0} {
		run := runCached(t, cache, Tuning{}, sql)
		if !strings.HasPrefix(run.seen, "1,4950,1;2,4949,2\n") || run.mapped != mapped || run.reused != 2-mapped || mapped == 0 && run.reads > 0 {
			t.Errorf("got %+v, want %d mapped", run, mapped)
		}
	}
}

func TestWhatTheSessionHoldsIsInTheKey(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "a.csv", "k,at\n1,2026-01-01 23:30:00+00\n2,2026-01-02 00:30:00+00\n2,2026-01-02 01:30:00+00\n")
	s := newSession(t, mrql.Options{Cache: mrql.InMemory})
	for _, c := range [][2]string{
		{"CREATE TABLE t AS SELECT 1 AS k; SELECT count(*) FROM 'a.csv' JOIN t USING (k)", "1"},
		{"UPDATE t SET k = 2; SELECT count(*) FROM 'a.csv' JOIN t USING (k)", "2"},
		{"SELECT count(DISTINCT day(at)) FROM 'a.csv'", "2"},
		{"SET TimeZone = 'Europe/Berlin'; SELECT count(DISTINCT day(at)) FROM 'a.csv'", "1"},
		{"SET VARIABLE v = 1; CREATE MACRO m(x) AS x; SELECT sum(m(k) + $v) FROM 'a.csv'", "8"},
		{"SET VARIABLE v = 2; SELECT sum(m(k) + $v) FROM 'a.csv'", "11"},
		{"CREATE OR REPLACE MACRO m(x) AS -x; SELECT sum(m(k) + $v) FROM 'a.csv'", "1"},
		{"WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT count(*) + 1 FROM 'a.csv' JOIN r ON k = n) SELECT sum(n) FROM r", "6"},
		{"SELECT count(*) FROM t LEFT JOIN 'a.csv' USING (k)", "2"},
	} {
		wantRows(t, s, c[1], c[0])
		wantRows(t, s, c[1], c[0][strings.LastIndex(c[0], ";")+1:])
	}
	calls := int64(0)
	noError(t, s.AddFunction("calls", mrql.Func(func(int64) (int64, error) { calls++; return calls, nil })))
	wantRows(t, s, "1", "SELECT sum(calls(k)) FROM 'a.csv' WHERE k = 1")
	wantRows(t, s, "2", "SELECT sum(calls(k)) FROM 'a.csv' WHERE k = 1")
}

func TestTheClockAndRandomValuesAreNotCached(t *testing.T) {
	cache := t.TempDir()
	t.Chdir(t.TempDir())
	putFile(t, "a.csv", "n\n1\n2\n")
	for _, sql := range []string{"SELECT sum(random()) FROM 'a.csv'", "SELECT max(n + epoch_us(now())) FROM 'a.csv'"} {
		first, second := runCached(t, cache, Tuning{}, sql), runCached(t, cache, Tuning{}, sql)
		if first.seen == second.seen || second.reused+second.mapped > 0 {
			t.Errorf("%s gave %+v and then %+v", sql, first, second)
		}
	}
}

func TestADamagedOrSharedCacheGivesTheAnswer(t *testing.T) {
	cache := t.TempDir()
	t.Chdir(t.TempDir())
	for i := range 4 {
		putFile(t, fmt.Sprintf("logs/%d.csv", i), fmt.Sprintf("k,n\na,%d\nb,10\n", i))
	}
	awaitStamps(t)
	check := func() cachedRun {
		run := runCached(t, cache, Tuning{}, "SELECT k, sum(n) FROM 'logs/' GROUP BY k")
		if !strings.HasPrefix(run.seen, "a,6;b,40\nerror: <nil>\nnotices: []") {
			t.Errorf("got %s", run.seen)
		}
		return run
	}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { check() })
	}
	all.Wait()
	entries, err := filepath.Glob(cache + "/*/*")
	noError(t, err)
	for name, damage := range map[string]func(text, other string) string{
		"emptied":   func(_, _ string) string { return "" },
		"cut":       func(text, _ string) string { return text[:len(text)-1] },
		"flipped":   func(text, _ string) string { return text[:9] + string([]byte{text[9] ^ 1}) + text[10:] },
		"misplaced": func(_, other string) string { return other },
	} {
		texts := lists.Map(entries, func(path string) string { return fileText(t, path) })
		for i, path := range entries {
			putFile(t, path, damage(texts[i], texts[(i+1)%len(texts)]))
		}
		if damaged, mended := check(), check(); damaged.reused != 0 || mended.reused != 4 {
			t.Errorf("%s: reused %d, and then %d", name, damaged.reused, mended.reused)
		}
	}
}

func TestACacheIsRefusedOnACluster(t *testing.T) {
	_, err := printCSV(t, mrql.Options{Cache: t.TempDir()}, Tuning{Backend: &clustertest.Backend{Slots: 1}}, "SELECT 1")
	wantError(t, err, "a cache cannot be used on Spark")
}

func TestARangeMayEndAnywhereInAnEvent(t *testing.T) {
	t.Chdir(t.TempDir())
	const event, trace = "2026-01-05 10:00:00,000 ERROR app: failed\n", "\tat a.B(B.java:1)\n"
	const text, sql = event + event + trace + trace + event + trace + event, "SELECT count(*), sum(length(message)), last(pos) FROM 'a.log'"
	for size := int64(20); size < 120; size += testenv.Pick[int64](53, 3) {
		cache, tuning := t.TempDir(), Tuning{Workers: 2, SplitSize: 16, CacheRangeSize: size}
		for _, end := range []int{len(text) - len(event), len(text) - 2, len(text), len(text) + len(trace)} {
			putFile(t, "a.log", (strings.Repeat(event, 100) + text + trace)[:100*len(event)+end])
			wantText(t, runCached(t, cache, tuning, sql).seen, runCached(t, "", tuning, sql).seen)
		}
	}
}
