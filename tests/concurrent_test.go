package tests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/operators"
)

// leftBehind returns a check that the process has no more goroutines or open files than it has now.
func leftBehind(t *testing.T) func() {
	count := func() (goroutines, files int) {
		open, _ := os.ReadDir("/dev/fd") // Windows has no such list
		return runtime.NumGoroutine(), len(open)
	}
	goroutines, files := count()
	return func() {
		t.Helper()
		if _, open := count(); open > files {
			t.Errorf("%d files are open, and %d were before", open, files)
		}
		for tries := 0; runtime.NumGoroutine() > goroutines; tries++ { // one that has finished may not be gone yet
			if time.Sleep(time.Millisecond); tries == 5000 {
				stacks := make([]byte, 1<<20)
				t.Fatalf("goroutines are left:\n%s", stacks[:runtime.Stack(stacks, true)])
			}
		}
	}
}

func TestConcurrentQueriesLeaveNothingBehind(t *testing.T) {
	const queries, workers, rows = 32, 3, 20_000
	t.Chdir(t.TempDir())
	var data strings.Builder
	for i := range rows {
		fmt.Fprintf(&data, "%d,w%d\n", i, i%100)
	}
	putFile(t, "t.csv", "n,word\n"+data.String())
	noError(t, os.Mkdir("spill", 0o777))
	check := leftBehind(t)
	s := mrql.Open(mrql.Options{Workers: workers, Memory: 1 << 17, TempDir: "spill"})
	var busy, spilled atomic.Int64
	noError(t, errors.Join(s.AddReader("piped.csv", strings.NewReader("n,word\n"+data.String())), mrql.AddSeq(s, "seq", slices.Values(upTo(rows))),
		s.AddFunction("watched", mrql.Func(func(n int) (int, error) {
			defer busy.Add(-1)
			if now := busy.Add(1); now > workers+1 { // one more for short queries
				return 0, fmt.Errorf("%d workers are busy", now)
			}
			if n%500 == 0 {
				time.Sleep(time.Millisecond)
			}
			return n, nil
		}))))
	stopEarly := func(stop func(*mrql.Rows, context.CancelFunc) error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r, err := s.Query(ctx, "FROM 't.csv' ORDER BY word, n")
		if err != nil || !r.Next() || stop(r, cancel) != nil {
			t.Errorf("a query to stop early: %v", err)
		}
	}
	kinds := []func(i int){
		func(i int) {
			wantRows(t, s, fmt.Sprint(rows*(rows-1)/2+rows*i), "SELECT sum(watched(n) + ?) FROM 't.csv'", i)
		},
		func(int) { wantRows(t, s, "199990000", "SELECT sum(watched(a.n)) FROM piped a JOIN seq ON n = value") },
		func(int) {
			r, err := s.Query(t.Context(), "SELECT count(*) FROM (SELECT row_number() OVER (ORDER BY word, -n) AS r, n FROM 't.csv') WHERE r = 1 AND n = 19900")
			if got, err := rowsText(r, err); got != "1" {
				t.Errorf("the sort gave %q (error %v)", got, err)
				return
			}
			spilled.Add(r.Stats().Stages[0].SpilledBytes)
		},
		func(i int) {
			wantRows(t, s, "200", fmt.Sprintf("CREATE VIEW v%d AS FROM 't.csv' WHERE word = $w; FROM v%[1]d INTO $out; SELECT count(*) FROM $out", i),
				mrql.Named("w", fmt.Sprint("w", i)), mrql.Named("out", fmt.Sprint("out/", i, ".csv")))
		},
		func(int) {
			job := mrql.Job{Query: "SELECT word, n FROM 't.csv' WHERE word = 'w1'", Reducers: 4, Reducer: operators.LongSumReducer{}}
			if got, err := rowsText(s.QueryJob(t.Context(), job)); got != "w1,1990200" {
				t.Errorf("the job gave %q (error %v)", got, err)
			}
		},
		func(int) { wantError(t, queryError(t, s, "SELECT word::INT FROM 't.csv' INTO 'failed/'"), "line 2") },
		func(int) { stopEarly(func(r *mrql.Rows, _ context.CancelFunc) error { return r.Close() }) },
		func(int) { stopEarly(func(_ *mrql.Rows, cancel context.CancelFunc) error { cancel(); return nil }) },
	}
	var all sync.WaitGroup
	for i := range queries {
		all.Go(func() { kinds[i%len(kinds)](i) })
	}
	all.Wait()
	noError(t, s.Close())
	check()
	if files := readTree(t, "."); len(files) != 2+queries/len(kinds) || spilled.Load() == 0 {
		t.Errorf("%d bytes were spilled, and %d files or empty folders are left", spilled.Load(), len(files))
	}
}

func TestStalledQueriesStarveNobody(t *testing.T) {
	for _, workers := range testenv.Pick([]int{1}, []int{1, 3}) {
		check := leftBehind(t)
		s := mrql.Open(mrql.Options{Workers: workers, Memory: 8 << 20})
		pipe, feed := io.Pipe()
		noError(t, errors.Join(mrql.AddSlice(s, "t", upTo(100_000)), s.AddReader("stuck.txt", pipe)))
		endless(t, s)
		var stalled []*mrql.Rows
		for _, query := range []string{"FROM endless", "FROM t ORDER BY -value", "SELECT value, count(*) FROM t GROUP BY 1", "FROM t JOIN t u USING (value)"} {
			rows, err := s.Query(t.Context(), query)
			noError(t, err)
			stalled = append(stalled, rows)
		}
		var forever sync.WaitGroup
		for _, query := range []string{"SELECT count(*) FROM stuck", "SELECT count(*) FROM endless, (FROM t LIMIT 2000) u WHERE endless.value + u.value < 0"} {
			forever.Go(func() {
				if err := s.Exec(t.Context(), nil, query); !errors.Is(err, mrql.ErrClosed) {
					t.Errorf("%s ended with %v", query, err)
				}
			})
		}
		_, err := io.WriteString(feed, "one\ntwo\n")
		noError(t, err)
		wantRows(t, s, "100000,4999950000", "SELECT count(DISTINCT value), sum(value) FROM t")
		for _, rows := range stalled[1:] {
			count := 0
			for rows.Next() {
				count++
			}
			if count != 100_000 {
				t.Errorf("a result that had waited has %d rows (error %v)", count, rows.Err())
			}
		}
		noError(t, errors.Join(s.Close(), feed.Close()))
		forever.Wait()
		check()
	}
}
