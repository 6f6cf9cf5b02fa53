package sqldriver_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/sqldriver"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, name string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mrql", name)
	noError(t, err)
	t.Cleanup(func() { noError(t, db.Close()) })
	return db
}

func TestTypesAndNulls(t *testing.T) {
	const exact = "123456789012345678901234567890.12345678"
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	db := open(t, "")
	for _, c := range []struct {
		value, name string
		want        any
	}{
		{"true", "BOOLEAN", true}, {"-7", "BIGINT", int64(-7)}, {exact, "DECIMAL(38,8)", exact}, {"1/2", "DOUBLE", 0.5}, {"''", "VARCHAR", ""},
		{"DATE '2026-03-01'", "DATE", day}, {"TIMESTAMP '2026-03-01 00:00:00.000001'", "TIMESTAMP", day.Add(time.Microsecond)},
		{"INTERVAL 1 MONTH", "INTERVAL", "1 month"}, {"'[1]'::JSON", "JSON", "[1]"},
	} {
		rows, err := db.Query("SELECT " + c.value + " AS x UNION ALL SELECT NULL")
		noError(t, err)
		types, err := rows.ColumnTypes()
		noError(t, err)
		name := types[0].DatabaseTypeName()
		if precision, scale, ok := types[0].DecimalSize(); ok {
			name += fmt.Sprintf("(%d,%d)", precision, scale)
		}
		var got []any
		for rows.Next() {
			var value any
			noError(t, errors.Join(rows.Scan(&value), rows.Scan(reflect.New(types[0].ScanType()).Interface())))
			got = append(got, value)
		}
		if want := []any{c.want, nil}; name != c.name || types[0].Name() != "x" || !reflect.DeepEqual(got, want) || rows.Err() != nil {
			t.Errorf("%s is a %s with %#v (error %v), want a %s with %#v", c.value, name, got, rows.Err(), c.name, want)
		}
	}
}

func TestConnectionsShareASession(t *testing.T) {
	db := open(t, "workers=1&memory=64MB")
	db.SetMaxIdleConns(0)
	_, err := db.Exec("CREATE VIEW v AS FROM (VALUES (1), (2), (3)) t(n) WHERE n > ?", 1)
	noError(t, err)
	inner, err := db.Prepare("SELECT sum(n) * $by FROM v WHERE n <= $1")
	noError(t, err)
	outer, err := db.Query("FROM v")
	noError(t, err)
	var got []int
	for outer.Next() {
		var n int
		noError(t, outer.Scan(&n))
		noError(t, inner.QueryRow(sql.Named("by", mrql.Untyped("10")), n).Scan(&n))
		got = append(got, n)
	}
	if !reflect.DeepEqual(got, []int{20, 50}) || outer.Err() != nil {
		t.Errorf("got %v (error %v)", got, outer.Err())
	}
}

func TestErrors(t *testing.T) {
	db := open(t, "readonly=true&root="+url.QueryEscape(t.TempDir()))
	_, err := db.Prepare("SELECT 1 +")
	if at, ok := errors.AsType[*mrql.SyntaxError](err); !ok || at.Line != 1 {
		t.Errorf("got %v, want a SyntaxError", err)
	}
	for query, want := range map[string]error{"SELECT 1 INTO 'a.csv'": mrql.ErrReadOnly, "FROM '../a.csv'": mrql.ErrOutside} {
		if _, err := db.Exec(query); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", query, err, want)
		}
	}
	if _, err := db.Begin(); err == nil || !strings.Contains(err.Error(), "no transactions") {
		t.Errorf("Begin gave the error %v", err)
	}
	for _, name := range []string{"sales.csv", "workers=many", "read_only=true", "readonly", "root=", "root=missing", "readonly=true&readonly=false"} {
		if _, err := sql.Open("mrql", name); err == nil {
			t.Errorf("the name %q was accepted", name)
		}
	}
}

func TestCancellation(t *testing.T) {
	session := mrql.Open(mrql.Options{})
	defer func() { noError(t, session.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	noError(t, mrql.AddSeq(session, "endless", func(yield func(int) bool) {
		for n := 0; yield(n); n++ {
			if n == 100_000 {
				cancel()
			}
		}
	}))
	db := sqldriver.OpenDB(session)
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM endless").Scan(new(int)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	noError(t, db.Close())
	noError(t, session.Exec(t.Context(), nil, "SELECT 1"))
}

func TestRowsAffected(t *testing.T) {
	db := open(t, "")
	for _, c := range []struct {
		sql  string
		want int64
	}{
		{"CREATE TABLE t AS FROM range(5) AS r(n)", 5}, {"INSERT INTO t VALUES (5), (6)", 2}, {"UPDATE t SET n = n WHERE n < 3", 3},
		{"DELETE FROM t WHERE n > 2", 4}, {"FROM t", 0}, {"INSERT INTO t FROM t; TRUNCATE t", 9},
		{"INSERT INTO t FROM range(4); MERGE INTO t USING range(1, 7) s(n) USING (n) WHEN MATCHED AND s.n = 1 THEN DELETE WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT", 4 + 6},
	} {
		result, err := db.ExecContext(t.Context(), c.sql)
		noError(t, err)
		if got, err := result.RowsAffected(); got != c.want || err != nil {
			t.Errorf("%s affected %d rows (error %v), want %d", c.sql, got, err, c.want)
		}
	}
}

func TestRowsAffectedFollowsInto(t *testing.T) {
	t.Chdir(t.TempDir())
	db := open(t, "")
	for _, query := range []string{"FROM range(5) INTO 'a.csv'", "COPY (FROM range(5)) TO 'a.parquet'", "SELECT range, range % 2 AS odd FROM range(5) PARTITION BY odd INTO 'parts/'"} {
		result, err := db.ExecContext(t.Context(), query)
		noError(t, err)
		if got, err := result.RowsAffected(); got != 5 || err != nil {
			t.Errorf("%s affected %d rows (error %v)", query, got, err)
		}
	}
	var count int
	if err := db.QueryRow("SELECT count(*) FROM ?", []string{"a.csv", "parts/odd=1/*"}).Scan(&count); count != 7 {
		t.Errorf("a list of paths has %d rows (error %v)", count, err)
	}
}

func TestAWholeDecimalScansIntoAnInteger(t *testing.T) {
	db := open(t, "")
	var whole, zero, hundred int
	var part, kept string
	noError(t, db.QueryRow("SELECT -3.00, 0.0, 100.0, 10.50, 3.00::VARCHAR").Scan(&whole, &zero, &hundred, &part, &kept))
	if got := fmt.Sprintln(whole, zero, hundred, part, kept); got != "-3 0 100 10.50 3.00\n" {
		t.Error("got", got)
	}
	if db.QueryRow("SELECT 3.50").Scan(&whole) == nil {
		t.Error("an integer took 3.50")
	}
}

func TestAnIntervalIsADurationOrItsText(t *testing.T) {
	db := open(t, "")
	for text, want := range map[string]time.Duration{"01:30:00": 90 * time.Minute, "2 days -00:00:00.5": 48*time.Hour - time.Second/2, "00:00:00": 0} {
		var (
			length   time.Duration
			maybe    sql.Null[time.Duration]
			written  string
			anything any
		)
		noError(t, db.QueryRow("SELECT i, i, i, i FROM (SELECT ?::INTERVAL AS i)", text).Scan(&length, &maybe, &written, &anything))
		if length != want || maybe.V != want || written != text || fmt.Sprint(anything) != text {
			t.Errorf("%s gave %v, %v, %q and %v", text, length, maybe, written, anything)
		}
	}
	for _, text := range []string{"1 month", "999999 days"} {
		if err := db.QueryRow("SELECT ?::INTERVAL", text).Scan(new(time.Duration)); err == nil {
			t.Errorf("a time.Duration took %s", text)
		}
	}
}
