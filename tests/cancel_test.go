package tests

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// endlessQueries would each take many minutes, or for ever. Each passes a value through begun just before its long part.
var endlessQueries = map[string]string{
	"levenshtein":    "SELECT levenshtein(repeat('ab', 500000), begun(repeat('ba', 500000) || range)) FROM range(9)",
	"of constants":   "SELECT levenshtein(repeat('ab', 500000), begun(repeat('ba', 500000)))",
	"in try":         "SELECT try(levenshtein(repeat('ab', 500000), begun(repeat('ba', 500000) || range))) FROM range(9)",
	"in LIMIT":       "FROM range(9) LIMIT levenshtein(repeat('ab', 500000), begun(repeat('ba', 500000)))",
	"in an estimate": "FROM range(999) a JOIN range(99) b USING (range) JOIN range(9) c USING (range) WHERE levenshtein($long, $long || a.range) > 1 AND begun('') = ''",
	"in a join":      "FROM range(9) a JOIN range(9) b ON levenshtein($long || a.range, begun($long || b.range)) = 0",
	"in a sum":       "SELECT sum(levenshtein($long, begun($long || range))) OVER (ORDER BY range) FROM range(9)",
	"damerau":        "SELECT damerau_levenshtein(repeat('ab', 500000), begun(repeat('ba', 500000) || range)) FROM range(9)",
	"jaro":           "SELECT jaro_winkler_similarity(repeat('a', 2000000), begun(repeat('b', 2000000) || range)) FROM range(9)",
	"like":           "SELECT begun($long || range) LIKE '%' || repeat('a_', 100000) || '_b%' OR begun($long || 'b' || range) LIKE '%' || repeat('a_', 100000) || 'bb%' FROM range(9)",
	"translate":      "SELECT translate(begun(repeat('é', 2000000) || range), repeat('ü', 2000000), '') FROM range(3)",
	"trim":           "SELECT length(trim(begun(repeat('a', 9000000) || range), repeat('b', 9000000) || 'a')) FROM range(1)",
	"one match":      "SELECT regexp_extract(begun(repeat('ab', 2000000) || range), repeat('(?:a|b|ab){1,999}', 9) || '\\d') FROM range(3)",
	"every match":    "SELECT length(regexp_replace(begun($long || range), 'a*b|a', '', 'g')) FROM range(9)",
	"a generator":    "SELECT count(*) FROM (SELECT matches(begun($long || range), 'a*b|a') FROM range(9))",
	"a long text":    "SELECT sum(instr(repeat($long, 4), 'aab' || begun(range::VARCHAR))) FROM range(9999999)",
	"lambdas":        "SELECT list_transform(l, x -> len(list_filter(l, y -> y > x + 999999))) FROM (SELECT range(300000 + begun(range::VARCHAR)::INT) l FROM range(3))",
	"list_reduce":    "SELECT list_reduce(range(300000), (a, x) -> a + levenshtein(t, t || x), 0) FROM (SELECT begun(repeat('a', 999) || range) t FROM range(2))",
	"range":          "SELECT count(*) FROM range(2) t(n), range(begun(n::VARCHAR)::INT, 999999999999999)",
	"one join key":   "SELECT sum(a.range * b.range % 7) FROM range(999999) a JOIN range(999999) b ON a.range // 999999 = b.range // 999999 WHERE begun('') = ''",
	"recursion":      "WITH RECURSIVE t(n) AS (SELECT begun('0')::INT UNION ALL SELECT n FROM t) SELECT count(*) FROM t",
	"with a shuffle": "WITH RECURSIVE t(n) AS (SELECT begun('0')::INT UNION ALL SELECT max(n) FROM t) SELECT count(*) FROM t",
}

func TestEveryLongComputationCanBeCancelled(t *testing.T) {
	for name, query := range endlessQueries {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s := mrql.Open(mrql.Options{Workers: 2})
			// The delay only makes it likely that the long part has begun.
			later := sync.OnceFunc(func() { time.AfterFunc(testenv.Pick(10*time.Millisecond, 200*time.Millisecond), cancel) })
			noError(t, s.AddFunction("begun", mrql.Func(func(text string) (string, error) { later(); return text, nil })))
			ended := make(chan error)
			go func() { ended <- s.Exec(ctx, nil, "SET VARIABLE long = repeat('a', 1000000); "+query) }()
			select {
			case err := <-ended:
				if !errors.Is(err, context.Canceled) {
					t.Errorf("it ended with %.300v", err)
				}
				noError(t, s.Close())
			case <-time.After(time.Minute):
				t.Fatal("it is still running")
			}
		})
	}
}

func TestNoFunctionIsCalledOnceTheContextHasEnded(t *testing.T) {
	var calls atomic.Int64
	var cancel func()
	count := func() {
		if calls.Add(1) == 5000 {
			cancel()
		}
	}
	s := newSession(t, mrql.Options{Workers: 1})
	noError(t, errors.Join(
		s.AddFunction("scalar", mrql.Func(func(n int) (int, error) { count(); return n, nil })),
		s.AddFunction("total", mrql.Aggregate(func(*int, int) error { count(); return nil }, nil, func(n int) (int, error) { return n, nil }))))
	query := func(sql string) func(context.Context) error {
		return func(ctx context.Context) error { return s.Exec(ctx, nil, sql+" FROM range(99999)") }
	}
	job := func(j mrql.Job) func(context.Context) error {
		j.Query = "SELECT 1, range FROM range(99999)"
		return func(ctx context.Context) error {
			_, err := rowsText(s.QueryJob(ctx, j))
			return err
		}
	}
	for name, run := range map[string]func(context.Context) error{
		"scalar":      query("SELECT scalar(range)"),
		"aggregate":   query("SELECT total(range)"),
		"window":      query("SELECT total(range) OVER (ORDER BY range)"),
		"mapper":      job(mrql.Job{Mapper: mrql.Map(func(int, int, func(int, int)) error { count(); return nil })}),
		"partitioner": job(mrql.Job{Reducers: 2, Partitioner: mrql.Partition(func(int, int) int { count(); return 0 })}),
		"reducer": job(mrql.Job{Reducer: mrql.Reduce(func(_ int, values iter.Seq[int], _ func(int, int)) error {
			for range values {
				count()
			}
			return nil
		})}),
	} {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		calls.Store(0)
		if err := run(ctx); !errors.Is(err, context.Canceled) || calls.Load() != 5000 {
			t.Errorf("the %s was called %d times after the end, and the error is %v", name, calls.Load()-5000, err)
		}
		cancel()
	}
}

func TestASmallQueryDoesNotWaitForBusyWorkers(t *testing.T) {
	const workers = 2
	s, busy := newSession(t, mrql.Options{Workers: workers}), make(chan struct{}, workers)
	noError(t, s.AddFunction("stuck", mrql.FuncContext(func(ctx context.Context, n int) (int, error) {
		busy <- struct{}{}
		<-ctx.Done()
		return 0, ctx.Err()
	})))
	ctx, cancel := context.WithCancel(t.Context())
	var heavy sync.WaitGroup
	heavy.Go(func() { wantError(t, s.Exec(ctx, nil, "SELECT stuck(range) FROM range(99999999)"), "canceled") })
	for range workers {
		<-busy
	}
	// On a slow machine even this query can pass for a long one, so it has several tries.
	for got := ""; got != "45"; {
		short, stop := context.WithTimeout(t.Context(), 2*time.Second)
		got, _ = rowsText(s.Query(short, "SELECT sum(range) FROM range(10)"))
		stop()
	}
	cancel()
	heavy.Wait()
}

func TestThePatternOfAReaderCanBeCancelled(t *testing.T) {
	pattern, long := "(?<x>"+strings.Repeat("(?:a|b|ab){1,999}", 9)+`\d)`, strings.Repeat("ab", 2_000_000)+"\n"
	first := strings.Repeat("a", 9) + "1\n"
	for name, text := range map[string]string{"in the sample": long, "after it": first + long} {
		for _, multiline := range []bool{false, true} {
			path := filepath.Join(t.TempDir(), "long.txt")
			noError(t, os.WriteFile(path, []byte(text+first), 0o600))
			ctx, cancel := context.WithTimeout(t.Context(), testenv.Pick(100*time.Millisecond, time.Second))
			err := newSession(t, mrql.Options{}).Exec(ctx, nil, "FROM read_regex(?, ?, multiline => ?)", path, pattern, multiline)
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s, multiline %t: it ended with %.300v", name, multiline, err)
			}
		}
	}
}
