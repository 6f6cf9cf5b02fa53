package tests

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
)

const parameterOrders = "zip,qty,day\n0460,2,2026-03-01\n460,3,2026-02-01\n1460,4,2026-03-02\n"

// typed returns arguments as a command line would: name=value.
func typed(assignments string) (args []any) {
	for assignment := range strings.SplitSeq(assignments, "&") {
		name, value, _ := strings.Cut(assignment, "=")
		args = append(args, mrql.Named(name, mrql.Untyped(value)))
	}
	return args
}

func TestUntypedTakesTheTypeOfItsPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "o.csv", parameterOrders)
	putFile(t, "5", "a1b\n-91x\n")
	s := newSession(t, mrql.Options{})
	for _, c := range []struct{ sql, args, want string }{
		{"SELECT qty * $n FROM 'o.csv' LIMIT $n", "n=2", "4;6"},
		{"SELECT qty FROM 'o.csv' LIMIT $n OFFSET $N", "n=01", "3"},
		{"SELECT qty FROM 'o.csv' WHERE zip = $z", "z=0460", "2"},
		{"SELECT qty FROM 'o.csv' WHERE zip = $z", "z=460", "3"},
		{"SELECT qty FROM 'o.csv' WHERE zip IN ($a, $b)", "a=460&b=1460", "3;4"},
		{"SELECT qty FROM 'o.csv' WHERE $z = 'all' OR zip = $z", "z=460", "3"},
		{"SELECT qty FROM 'o.csv' WHERE qty = $q", "q=04", "4"},
		{"SELECT qty FROM 'o.csv' WHERE qty > $q", "q=2.5", "3;4"},
		{"SELECT qty FROM 'o.csv' WHERE day >= $d", "d=2026-03-01", "2;4"},
		{"SELECT qty FROM 'o.csv' WHERE day::VARCHAR = $d", "d=2026-03-01", "2"},
		{"SELECT qty FROM 'o.csv' WHERE strftime(day, '%Y-%m') = $m", "m=2026-02", "3"},
		{"SELECT $d + 1, $d - INTERVAL $n DAY, year($d)", "d=2026-03-01&n=1", "2026-03-02,2026-02-28 00:00:00,2026"},
		{"SELECT DATE $d + INTERVAL $span", "d=2026-03-01&span=2 hours", "2026-03-01 02:00:00"},
		{"SELECT $a < $b, greatest($a, $b), $a || $b, $a + $b", "a=9&b=10", "true,10,910,19"},
		{"SELECT $p, $p * 2, length($p)", "p=1.50", "1.50,3.00,4"},
		{"SELECT coalesce(zip, $z), nullif(zip, $z), CASE WHEN $on THEN $z ELSE zip END FROM 'o.csv' WHERE qty = 3", "z=460&on=false", "460,NULL,460"},
		{"SELECT lag(zip, $n, $n) OVER (ORDER BY qty) FROM 'o.csv' ORDER BY qty", "n=1", "1;0460;460"},
		{"SELECT sum(qty) OVER (ORDER BY qty ROWS $n PRECEDING) FROM 'o.csv' ORDER BY qty", "n=1", "2;5;7"},
		{"SELECT quantile_disc(qty, $q), string_agg(zip, $n) FROM 'o.csv'", "q=0.5&n=9", "3,04609460" + "91460"},
		{"WITH p AS (SELECT $n AS n) SELECT sum(qty * n) FROM 'o.csv', p", "n=10", "90"},
		{"SELECT count(*) FROM $file", "file=o.csv", "3"},
		{"SELECT a, b FROM read_csv($file, delim => $d, header => $h, nullstr => $none)", "file=5&d=1&h=true&none=-9", "NULL,x"},
		{"SELECT qty FROM 'o.csv' ORDER BY $n, qty DESC", "n=7", "4;3;2"},
		{"SELECT $s, $e = ''", "s=x'; DROP VIEW v; --&e=", "x'; DROP VIEW v; --,true"},
	} {
		wantRows(t, s, c.want, c.sql, typed(c.args)...)
	}
	wantError(t, queryError(t, s, "SELECT qty FROM 'o.csv' WHERE qty = $q", typed("q=many")...), "many")
	wantError(t, queryError(t, s, "SELECT 1 LIMIT $n", typed("n=1 OR 1")...), "cannot cast '1 OR 1' to BIGINT")
}

func TestParametersInInto(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "o.csv", parameterOrders)
	s := newSession(t, mrql.Options{})
	noError(t, s.Exec(t.Context(), nil, "SELECT qty FROM 'o.csv' PARTITION BY qty % $n PARTITIONS $n INTO $out (format => $f)", typed("n=2&out=it's/&f=tsv")...))
	files := readTree(t, "it's")
	wantText(t, files["part-r-00000.tsv"]+files["part-r-00001.tsv"], "qty\n2\n4\nqty\n3\n")
	wantError(t, s.Exec(t.Context(), nil, "SELECT 1 INTO ?", 5), "a path must be text")
}

func TestGoArguments(t *testing.T) {
	type celsius float32
	s := newSession(t, mrql.Options{})
	noon := time.Date(2026, 3, 1, 13, 0, 0, 0, time.FixedZone("", 3600))
	wantRows(t, s, "-3,255,1.5,true,x,y,NULL,NULL,NULL,7", "SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?",
		int8(-3), uint8(255), celsius(1.5), true, "x", []byte("y"), nil, (*int)(nil), sql.NullString{}, sql.Null[int]{V: 7, Valid: true})
	wantRows(t, s, "2026-03-01 12:00:00,2026-03-01 13:30:00", "SELECT $1, $1 + $2", noon, 90*time.Minute)
	wantRows(t, s, `{"a":[1,2]}`, "SELECT ?", json.RawMessage(`{"a": [1, 2]}`))
	wantRows(t, s, "2,x", "SELECT ?; SELECT ?, $name", 1, mrql.Named("NAME", "x"), 2)
	wantRows(t, s, "?,$a", "SELECT '?', '$a' -- ?")
	for _, c := range []struct {
		sql, want string
		args      []any
	}{
		{"SELECT ?, ?", "line 1, column 11: the parameter $2 has no value", []any{1}},
		{"SELECT ?", "takes 1 argument", []any{1, 2}},
		{"SELECT ?, $1", "cannot be mixed", []any{1}},
		{"SELECT $0", "numbered from $1", nil},
		{"SELECT $mnth", "did you mean $month?", typed("month=1")},
		{"SELECT $a", "an argument for $b, which the SQL never uses", typed("a=1&b=2")},
		{"SET VARIABLE month = 1; SELECT $month", "never uses; did you mean $month?", typed("mnth=2")},
		{"SELECT $2", "an argument for $1, which the SQL never uses", []any{1, 2}},
		{"SELECT $a", "given twice", typed("a=1&A=2")},
		{"SELECT ?", "has no SQL type", []any{[]complex128{1}}},
		{"SELECT ?", "does not fit BIGINT", []any{uint64(math.MaxUint64)}},
		{"SELECT ?", "JSON", []any{json.RawMessage("{")}},
	} {
		wantError(t, queryError(t, s, c.sql, c.args...), c.want)
	}
}

func TestVariables(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "o.csv", parameterOrders)
	s := newSession(t, mrql.Options{})
	wantRows(t, s, "6", "SET VARIABLE n = 2; SET VARIABLE m TO $n * 3; SELECT $m")
	wantRows(t, s, "2,6", "SELECT $N, $m")
	wantRows(t, s, "5,15", "SET VARIABLE n = 2; SET VARIABLE m = $n * 3; SELECT $n, $m", typed("n=5")...)
	wantRows(t, s, "2", "SELECT $n")
	wantRows(t, s, "2026-03-03", "SET VARIABLE f = 'o.csv'; SET VARIABLE last = (SELECT max(day) FROM $f); SELECT $last + 1")
	wantRows(t, s, "2", "CREATE VIEW v AS SELECT $n; SET VARIABLE n = 9; FROM v")
	wantError(t, s.Exec(t.Context(), nil, "SET VARIABLE w = tokens('a b')"), "holds one value")

	noError(t, s.Check("SET VARIABLE fresh = 1; SELECT $fresh, $n FROM 'missing.csv'"))
	err := s.Exec(t.Context(), nil, "SELECT 1 INTO 'early.csv';\nSELECT $fresh; SET VARIABLE fresh = 1")
	if at, ok := errors.AsType[*mrql.SyntaxError](err); !ok || at.Line != 2 || at.Column != 8 {
		t.Errorf("got %v, want an error at line 2, column 8", err)
	}
	if files := readTree(t, "."); len(files) != 1 {
		t.Errorf("a script with a missing parameter began to run, and left %q", files)
	}
}

func TestASliceServesInAndPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "a.csv", "n\n1\n")
	putFile(t, "b.csv", "n\n2\n")
	s := newSession(t, mrql.Options{})
	for _, list := range []string{"?", "(?)"} {
		for want, ids := range map[string]any{"1;3": []int{3, 1, 9}, "2": []*int{nil, new(2)}, "": []int{}} {
			wantRows(t, s, want, "FROM range(4) WHERE range IN "+list, ids)
		}
		wantRows(t, s, "0;2", "FROM range(4) WHERE range NOT IN "+list, []int{3, 1})
		wantRows(t, s, "0;1", "FROM range(2) WHERE range NOT IN "+list, []int(nil))
		wantRows(t, s, "1;3", "FROM range(4) WHERE range IN "+list, []any{1, nil, 3.0})
		wantRows(t, s, "0;2", "FROM range(3) WHERE range NOT IN "+list, []any{1})
		wantRows(t, s, "0;1", "FROM range(2) WHERE range NOT IN "+list, []any{})
		wantRows(t, s, "0;1", "FROM range(2) WHERE range NOT IN "+list, []mrql.Untyped(nil))
		wantRows(t, s, "", "FROM range(2) WHERE range NOT IN "+list, []any{1, nil})
		wantRows(t, s, "1;2", "FROM range(4) WHERE range IN "+list, []mrql.Untyped{"1", "2"})
		wantRows(t, s, "true,false", "SELECT 'it''s' IN "+list+", 'a' IN "+list, []string{"it's"}, []string{"ab"})
		wantRows(t, s, "5000", "SELECT count(*) FROM range(0, 20000, 2) WHERE range IN "+list, upTo(10_000))
	}
	wantRows(t, s, "true", "SELECT [1, 2] IN (?)", []int{1, 2})
	for _, from := range []string{"?", "read_csv(?)"} {
		wantRows(t, s, "2;1", "FROM "+from, []string{"b.csv", "a*.csv"})
		wantError(t, queryError(t, s, "FROM "+from, []string(nil)), "the list of paths is empty")
	}
}
