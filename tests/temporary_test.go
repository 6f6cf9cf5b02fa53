package tests

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/internal/spill"
)

func TestAFailedChangeLeavesTheTable(t *testing.T) {
	s := newSession(t, mrql.Options{})
	noError(t, s.Exec(t.Context(), nil, "CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t FROM range(5000)"))
	for _, sql := range []string{
		"INSERT INTO t SELECT if(range < 20000, range, error('late')) FROM range(5000, 30000)",
		"INSERT INTO t VALUES (-1), (4999)",
		"INSERT INTO t FROM range(4999, 50000)",
		"INSERT INTO t VALUES (0)",
		"UPDATE t SET n = nullif(n, 4000)",
		"DELETE FROM t WHERE if(n < 4000, true, error('late'))",
		"ALTER TABLE t ALTER n TYPE DECIMAL(3,0)",
		"CREATE OR REPLACE TABLE t AS SELECT error('at once')",
	} {
		if s.Exec(t.Context(), nil, sql) == nil {
			t.Errorf("%s gave no error", sql)
		}
		wantRows(t, s, "12497500", "SELECT sum(n) FROM t")
	}
	ctx, cancel := context.WithCancel(t.Context())
	noError(t, mrql.AddSeq(s, "endless", func(yield func(int) bool) {
		for n := 5000; yield(n); n++ {
			if n == 50_000 {
				cancel()
			}
		}
	}))
	if err := s.Exec(ctx, nil, "INSERT INTO t FROM endless"); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
	wantRows(t, s, "12497500", "SELECT sum(n) FROM t")
}

func TestSingleRowsKeepTheirOrder(t *testing.T) {
	for _, memory := range []int64{0, 1} {
		s := newSession(t, mrql.Options{Memory: memory, TempDir: t.TempDir()})
		noError(t, s.Exec(t.Context(), nil, "CREATE TABLE t (n INT, s TEXT, l INT[])"))
		for n := range 2500 {
			noError(t, s.Exec(t.Context(), nil, "INSERT INTO t VALUES (?, ?, ?)", n, fmt.Sprint(n), []int{n}))
		}
		wantRows(t, s, "2500", "SELECT count(*) FROM t WHERE n = rowid AND s = n::TEXT AND l = [n]")
	}
}

func TestConcurrentChangesAreNotLost(t *testing.T) {
	const writers, rounds = 4, 50
	s := newSession(t, mrql.Options{})
	noError(t, s.Exec(t.Context(), nil, "CREATE TABLE t AS SELECT 0 AS a, 0 AS b; CREATE TABLE log (n INT)"))
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for range rounds {
				if err := s.Exec(t.Context(), nil, "UPDATE t SET a = a + 1, b = b - 1; INSERT INTO log SELECT a + b FROM t"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	wantRows(t, s, fmt.Sprint(writers*rounds), "SELECT a FROM t")
	wantRows(t, s, fmt.Sprint(writers*rounds), "SELECT count(*) FROM log WHERE n = 0")
}

type countedSpillFile struct {
	spill.File
	open *atomic.Int64
}

func (f countedSpillFile) Close() error {
	f.open.Add(-1)
	return f.File.Close()
}

func TestAReaderKeepsTheRowsThatItBeganWith(t *testing.T) {
	s := newSession(t, mrql.Options{Memory: 64 << 10, TempDir: t.TempDir()})
	var open atomic.Int64
	memory := (*engine.Session)(s).Settings().Exec.Memory
	create := memory.NewFile
	memory.NewFile = func() (spill.File, error) {
		file, err := create()
		open.Add(1)
		return countedSpillFile{file, &open}, err
	}
	noError(t, s.Exec(t.Context(), nil, "CREATE TABLE t AS SELECT range AS n, md5(range::TEXT) AS s FROM range(100000)"))
	if open.Load() == 0 {
		t.Error("the table did not spill")
	}
	rows, err := s.Query(t.Context(), "SELECT n FROM t WHERE s <> ''")
	noError(t, err)
	noError(t, s.Exec(t.Context(), nil, "UPDATE t SET n = 0; DROP TABLE t"))
	count := 0
	for n := 0; rows.Next(); count++ {
		if noError(t, rows.Scan(&n)); n != count {
			t.Fatalf("row %d is %d", count, n)
		}
	}
	noError(t, errors.Join(rows.Err(), s.Close()))
	if count != 100_000 || open.Load() != 0 {
		t.Errorf("read %d rows, and %d files are still open", count, open.Load())
	}
}

func TestConfinedCopyAndWholeFiles(t *testing.T) {
	s, _, outside := confinedSession(t)
	before := readTree(t, outside)
	noError(t, s.Exec(t.Context(), nil, "CREATE TABLE t (n INT); COPY t FROM 'alias/a.csv'; COPY t TO 'copy.csv'"))
	wantRows(t, s, "4", "SELECT size FROM read_text('copy.csv')")
	for _, path := range []string{"../outside/secret.csv", outside + "/secret.csv", "~/secret.csv", "leak.csv", "door/secret.csv", "../*/*.csv"} {
		for _, sql := range []string{"FROM glob(?)", "FROM read_text(?)", "FROM read_blob(?)", "FROM read_ndjson(?)", "FROM query_table(?)", "COPY t FROM ?", "COPY t TO ?"} {
			if err := s.Exec(t.Context(), nil, sql, path); !errors.Is(err, mrql.ErrOutside) {
				t.Errorf("%s with %s gave the error %v", sql, path, err)
			}
		}
	}
	if !maps.Equal(before, readTree(t, outside)) {
		t.Error("a file outside has changed")
	}
	readOnly := newSession(t, mrql.Options{ReadOnly: true})
	if err := readOnly.Exec(t.Context(), nil, "CREATE TABLE t AS SELECT 1; COPY t TO 'x.csv'"); !errors.Is(err, mrql.ErrReadOnly) {
		t.Errorf("got the error %v", err)
	}
}

func TestSkippedSegmentsLoseNoRow(t *testing.T) {
	s := newSession(t, mrql.Options{})
	noError(t, s.Exec(t.Context(), nil, `CREATE TABLE t AS SELECT range AS id, if(range >= 9000, range, NULL) AS late,
		DATE '2000-01-01' + range::INT AS day FROM range(20000)`))
	for range 2 { // the second time, the bounds are known
		for condition, want := range map[string]string{
			"id = 2048": "1", "id IN (0, 19999, 20000)": "2", "id < 2048": "2048", "id >= 2047.5": "17952", "id <> 5": "19999",
			"late <= 9000": "1", "late IS NULL": "9000", "day < TIMESTAMP '2000-01-02 00:00:01'": "2", "id IN (SELECT 7000 * range FROM range(4))": "3",
		} {
			wantRows(t, s, want, "SELECT count(*) FROM t WHERE "+condition)
		}
	}
	noError(t, s.Exec(t.Context(), nil, "UPDATE t SET id = -1 WHERE id = 15000; DELETE FROM t WHERE id = 3; INSERT INTO t (id, late) VALUES (-1, 1)"))
	wantRows(t, s, "15000;1", "SELECT late FROM t WHERE id = -1")
	wantRows(t, s, "20000,0", "SELECT count(*), count(*) FILTER (id = 3) FROM t")
	noError(t, s.Exec(t.Context(), nil, "ALTER TABLE t DROP COLUMN id"))
	wantRows(t, s, "15000", "SELECT late FROM t WHERE late = 15000")
}
