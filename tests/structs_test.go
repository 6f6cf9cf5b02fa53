package tests

import (
	"database/sql"
	"fmt"
	"math/big"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql"
)

type customer struct {
	UserID   int     `json:"id,omitempty"`
	FullName string  `db:"name" json:"fullName"`
	City     *string `db:"town" json:"place" mrql:"city"`
	Password string  `json:"-"`
	OnSave   func()  `db:"-"`
	Age      int     `json:",omitempty"`
	Label    string  `json:"age"`
}

func TestTagsNameTheColumnsOfTables(t *testing.T) {
	s, ann := newSession(t, mrql.Options{}), customer{7, "Ann", new("Oban"), "secret", nil, 40, "x"}
	noError(t, mrql.AddSlice(s, "plain", []customer{ann}))
	noError(t, mrql.AddSlice(s, "pointers", []*customer{&ann}))
	noError(t, mrql.AddSeq(s, "seq", func(yield func(*customer) bool) { yield(&ann) }))
	for _, table := range []string{"plain", "pointers", "seq"} {
		wantRows(t, s, "id;name;city;Age;Label", "SELECT column_name FROM (DESCRIBE "+table+")")
		wantRows(t, s, "7,Ann,Oban,40,x", "FROM "+table)
		wantRows(t, s, "7,Ann,secret", "SELECT UserID, fullname, password FROM "+table)
	}
	wantRows(t, s, `{"id":7,"name":"Ann","city":"Oban","Age":40,"Label":"x"}`, "SELECT ?", ann)
	noError(t, mrql.AddSlice(s, "gaps", []*customer{nil, &ann}))
	wantRows(t, s, "NULL,NULL;7,Ann", "SELECT id, name FROM gaps")
	job := mrql.Job{Query: "SELECT 1, 'Ann' AS name, 7 AS id", Reducers: mrql.MapOnly, Mapper: mrql.Map(func(_ int, c struct {
		UserID   int    `json:"id"`
		FullName string `db:"name"`
	}, emit func(string, int),
	) error {
		emit(c.FullName, c.UserID)
		return nil
	})}
	if got, err := rowsText(s.QueryJob(t.Context(), job)); got != "Ann,7" {
		t.Errorf("the job gave %q (error %v)", got, err)
	}
}

type exclaimed string

func (s *exclaimed) Scan(value any) error {
	*s = exclaimed(fmt.Sprint(value, "!"))
	return nil
}

func wantCollected[T any](t *testing.T, s *mrql.Session, query string, want ...T) {
	t.Helper()
	if got, err := mrql.Collect[T](s.Query(t.Context(), query)); err != nil || !reflect.DeepEqual(got, append([]T{}, want...)) {
		t.Errorf("%s gave %+v (error %v), want %+v", query, got, err, want)
	}
}

func TestRowsScanIntoStructs(t *testing.T) {
	s := newSession(t, mrql.Options{})
	const two = "FROM (VALUES ('Ann', 7, 'Oban'), ('Bo', 8, NULL)) t(NAME, id, city)"
	ann, bo := customer{UserID: 7, FullName: "Ann", City: new("Oban")}, customer{UserID: 8, FullName: "Bo"}
	wantCollected(t, s, two, ann, bo)
	wantCollected(t, s, two, &ann, &bo)
	wantCollected[customer](t, s, two+" LIMIT 0")
	wantCollected(t, s, "SELECT 7 AS user_id, 'Ann' AS full_name, 'x' AS age", customer{UserID: 7, FullName: "Ann", Label: "x"})
	wantCollected(t, s, "FROM range(2)", 0, 1)
	wantCollected(t, s, "VALUES (1), (NULL)", new(1), nil)
	wantCollected(t, s, "SELECT 1", sql.NullInt64{Int64: 1, Valid: true})

	type point struct{ X, Y int }
	type kinds struct {
		point
		Y        string
		Exact    big.Rat
		Maybe    *big.Rat
		Loud     exclaimed
		Quiet    *exclaimed
		Anything any
		Wait     time.Duration
		At       point
	}
	wantCollected(t, s, "SELECT 1 AS x, 'outer' AS y, 0.5 AS exact, NULL AS maybe, 'a' AS loud, 'b' AS quiet, 2.5::DOUBLE AS anything, INTERVAL 1 HOUR AS wait, {x: 3, y: 4} AS \"at\"",
		kinds{point{X: 1}, "outer", *big.NewRat(1, 2), nil, "a!", new(exclaimed("b!")), 2.5, time.Hour, point{3, 4}})
	wantCollected(t, s, "SELECT {x: 3, y: 4} AS p", point{3, 4})
	wantCollected(t, s, `SELECT {x: 3, y: 4} AS "at"`, kinds{At: point{3, 4}})

	for query, want := range map[string]string{
		"SELECT 1 AS x, 2 AS z":   `no field for the column "z"`,
		"SELECT 1 AS x, 2 AS x_":  "both fill the field X",
		"SELECT 1.5 AS y":         "column y: a Go int cannot hold 1.5",
		"SELECT NULL AS y":        "cannot hold NULL",
		"FROM 'no such file.csv'": "no such file",
	} {
		_, err := mrql.Collect[point](s.Query(t.Context(), query))
		wantError(t, err, want)
	}
}

// Values are cut from blocks, which later rows and the collector must leave as they are.
func TestScannedValuesLast(t *testing.T) {
	type row struct {
		Text                     string
		N, Half, Word, Day, Cost any
	}
	const count = 5000
	rows, err := mrql.Collect[row](newSession(t, mrql.Options{}).Query(t.Context(), `SELECT repeat('x', n % 200) || n AS text, n, n / 2 AS half, 'w' || n AS word,
		DATE '1970-01-01' + n::INT AS day, n * 1.0 AS cost FROM range(?) t(n)`, count))
	if runtime.GC(); err != nil || len(rows) != count {
		t.Fatalf("got %d rows (error %v)", len(rows), err)
	}
	for n, got := range rows {
		if want := (row{fmt.Sprint(strings.Repeat("x", n%200), n), int64(n), float64(n) / 2, fmt.Sprint("w", n), time.Unix(int64(n)*86400, 0).UTC(), fmt.Sprint(n, ".0")}); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
