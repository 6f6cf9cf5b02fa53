package tests

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mrql/mrql"
)

type audited struct{ At time.Time }

type parcel struct {
	audited
	ID     uint16 `mrql:"number"`
	Secret func() `mrql:"-"`
	Weight *float64
	Note   sql.NullString
	Extra  json.RawMessage
	hidden chan int
}

func TestSliceAndSeqTables(t *testing.T) {
	parcels := []parcel{
		{audited{time.Unix(60, 0)}, 1, nil, new(2.5), sql.NullString{String: "a", Valid: true}, json.RawMessage(`{"k": 1}`), nil},
		{ID: 2},
	}
	underEveryTuning(t, func(t *testing.T, tuning Tuning) {
		s := newTunedSession(t, tuning)
		noError(t, errors.Join(mrql.AddSlice(s, "a", parcels), mrql.AddSeq(s, "B", slices.Values(parcels)),
			mrql.AddSlice(s, "numbers", upTo(100)), mrql.AddSlice[parcel](s, "none", nil)))
		for _, table := range []string{"a", "b"} {
			wantRows(t, s, `1970-01-01 00:01:00,1,2.5,a,{"k":1};0001-01-01 00:00:00,2,NULL,NULL,NULL`, "FROM "+table)
			wantRows(t, s, "1,1", "SELECT number, extra.k FROM "+table+" WHERE weight > 1")
		}
		wantRows(t, s, "97;98;99", "FROM numbers WHERE value > 96")
		wantRows(t, s, "2,0", "SELECT count(*), (SELECT count(*) FROM none) FROM numbers JOIN b ON value = number JOIN a USING (number)")
	})
}

func TestAnIteratorRunsOnceInAStatement(t *testing.T) {
	s := newSession(t, mrql.Options{})
	const n = 700_000 // more than the copy holds in memory
	runs := 0
	noError(t, mrql.AddSeq(s, "t", func(yield func(int) bool) {
		runs++
		slices.Values(upTo(n))(yield)
	}))
	wantRows(t, s, "1400000,489999300000", "SELECT count(*), sum(value) FROM (FROM t UNION ALL FROM t)")
	wantRows(t, s, "0;1", "FROM t LIMIT 2")
	if runs != 2 {
		t.Errorf("two statements ranged over the iterator %d times", runs)
	}
}

func TestFaultsInGoTables(t *testing.T) {
	s := newSession(t, mrql.Options{})
	noError(t, errors.Join(
		mrql.AddSlice(s, "big", []struct{ N uint64 }{{1}, {math.MaxUint64}}),
		mrql.AddSeq(s, "panics", func(func(int) bool) { panic("no rows today") }),
		mrql.AddSeq2(s, "fails", func(yield func(int, error) bool) { _ = yield(1, nil) && yield(0, io.ErrNoProgress) })))
	wantError(t, queryError(t, s, "FROM big"), "big, row 2: the field N: 18446744073709551615 does not fit BIGINT")
	wantError(t, queryError(t, s, "FROM panics"), "the iterator of panics panicked: no rows today")
	noError(t, errors.Join(s.AddReader("no_reader.csv", nil), s.AddFS("no_files", struct{ fs.FS }{})))
	wantError(t, queryError(t, s, "FROM no_reader"), "the reader panicked")
	wantError(t, queryError(t, s, "FROM no_files"), "the query panicked")
	wantError(t, queryError(t, s, "FROM fail"), "did you mean fails?")
	if err := queryError(t, s, "SELECT count(*) FROM fails"); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v, want the iterator's error", err)
	}
	wantError(t, s.Exec(t.Context(), nil, "CREATE VIEW big AS SELECT 1"), "already the name of a table")
	wantError(t, mrql.AddSlice(s, "t", []struct{ Tags []func() }{}), "the field Tags", "has no SQL type")
	wantError(t, mrql.AddSlice(s, "t", []struct{ n int }{{n: 1}}), "no exported field")
	wantError(t, mrql.AddSlice(s, "t", []struct{ ID, Id int }{}), "both be the column")
	wantError(t, s.AddReader("a/b.csv", nil), "cannot name a table")
}

func TestReaderTable(t *testing.T) {
	s := newSession(t, mrql.Options{})
	noError(t, s.AddReader("orders.jsonl", strings.NewReader(strings.Repeat(`{"n": 1}`+"\n", 400_000)+`{"n": 0.5}`)))
	_, err := s.Describe(t.Context(), "orders")
	wantError(t, err, "not an ordinary file")
	wantRows(t, s, "400001", "SELECT count(*) FROM read_lines('orders.jsonl')")
	wantRows(t, s, "400000.5", "SELECT sum(n) FROM orders")
	wantError(t, s.Exec(t.Context(), nil, "SELECT 1 INTO 'orders.jsonl'"), "can only be read")
}

func TestFSTable(t *testing.T) {
	t.Chdir(t.TempDir())
	s := newSession(t, mrql.Options{})
	noError(t, s.Exec(t.Context(), nil, "SELECT 7 AS n INTO 'n.parquet'; SELECT 8 AS n INTO 'n.csv.gz'"))
	written := readTree(t, ".")
	inMemory := fstest.MapFS{
		"year=2025/a.csv": {Data: []byte("n\n1\n2\n")}, "year=2026/b.csv": {Data: []byte("n\n3\n")}, "_other/empty.txt": {},
		"_other/n.parquet": {Data: []byte(written["n.parquet"])}, "_other/n.csv.gz": {Data: []byte(written["n.csv.gz"])},
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	noError(t, errors.Join(w.AddFS(inMemory), w.Close(), os.CopyFS("copy", inMemory)))
	zipped, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	noError(t, err)
	for name, files := range map[string]fs.FS{"memory": inMemory, "zipped": zipped, "disk": os.DirFS("copy")} {
		noError(t, s.AddFS(name, files))
		wantRows(t, s, "1,2025;2,2025;3,2026", "FROM "+name)
		wantRows(t, s, "3", "SELECT n FROM ?", name+"/*6/*.csv")
		wantRows(t, s, "7,8,0", "SELECT *, (SELECT count(*) FROM ?) FROM ? a, ? b", name+"/_other/empty.txt", name+"/_other/n.parquet", name+"/_other/n.csv.gz")
		wantError(t, queryError(t, s, "FROM ?", name+"/year=2025/aa.csv"), "did you mean")
		wantError(t, s.Exec(t.Context(), nil, "SELECT 1 INTO ?", name+"/x.csv"), "can only be read")
	}
}

func TestTablesAreReplacedAndRemoved(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "file.csv", "value\n5\n")
	s := newSession(t, mrql.Options{Cache: mrql.InMemory})
	folder := func(value string) fs.FS { return fstest.MapFS{"a.csv": {Data: []byte("value\n" + value + "\n")}} }
	noError(t, errors.Join(mrql.AddSlice(s, "t", []int{0}), s.Exec(t.Context(), nil, "CREATE VIEW v AS SELECT sum(value) FROM t; CREATE TABLE made (n INT)")))
	for i, replace := range []func() error{
		func() error { return mrql.AddSlice(s, "T", []int{1}) },
		func() error { return s.AddReader("t.csv", strings.NewReader("value\n2\n")) },
		func() error { return s.AddFS("t", folder("3")) },
		func() error { return s.AddFS("t", folder("4")) },
		func() error { return s.AddTable("t", "file.csv") },
		func() error { return mrql.AddSeq(s, "t", slices.Values([]int{6})) },
		func() error { return s.AddReader("t.jsonl", strings.NewReader(`{"value": 7}`)) },
	} {
		noError(t, replace())
		wantRows(t, s, fmt.Sprint(i+1), "FROM v")
	}
	noError(t, s.RemoveTable("T"))
	wantError(t, queryError(t, s, "FROM v"), "no table named t")
	for _, path := range []string{"t.csv", "t.jsonl", "t/a.csv"} {
		wantError(t, queryError(t, s, "FROM ?", path), "no such file")
	}
	wantError(t, s.RemoveTable("t"), "no table named t")
	wantError(t, s.RemoveTable("made"), "remove it with DROP")
	wantError(t, mrql.AddSlice(s, "v", upTo(1)), "already a table or view")
}

func TestARunningQueryKeepsItsTable(t *testing.T) {
	const count = 600_000 // of lines, so that the reader's copy is in a file
	check, s := leftBehind(t), mrql.Open(mrql.Options{Workers: 1})
	noError(t, s.AddReader("t.txt", strings.NewReader(strings.Repeat("a line\n", count))))
	wantRows(t, s, fmt.Sprint(count), "SELECT count(*) FROM t")
	rows, err := s.Query(t.Context(), "SELECT line FROM t")
	noError(t, errors.Join(err, s.RemoveTable("t")))
	if lines, err := mrql.Collect[string](rows, nil); len(lines) != count {
		t.Errorf("got %d rows (error %v)", len(lines), err)
	}
	check() // the copy has gone with the last query

	noError(t, mrql.AddSlice(s, "t", []int{0, 0}))
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 20 {
				wantRows(t, s, "4", "SELECT count(*) FROM t a JOIN t b USING (value)")
			}
		})
	}
	for n := range 50 {
		noError(t, errors.Join(mrql.AddSlice(s, "t", []int{n, n}), s.AddReader("t.csv", strings.NewReader(fmt.Sprintf("value\n%d\n%[1]d\n", -n)))))
		runtime.Gosched()
	}
	readers.Wait()
	noError(t, s.Close())
}
