package sqldriver_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/sqldriver"
)

func TestSqlx(t *testing.T) {
	type Trip struct {
		ID    int           `db:"trip_id"`
		Boat  string        `db:"boat"`
		Fare  *float64      `db:"fare"`
		Start time.Time     `db:"start"`
		Took  time.Duration `db:"took"`
	}
	day := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	trips := []*Trip{{1, "Tern", new(2.5), day, time.Hour}, {2, "Auk", nil, day, 36 * time.Hour}, {3, "Skua", nil, day, -time.Microsecond}}
	session := mrql.Open(mrql.Options{})
	defer func() { noError(t, session.Close()) }()
	noError(t, mrql.AddSlice(session, "trips", trips))
	db := sqlx.NewDb(sqldriver.OpenDB(session), "mrql")
	defer func() { noError(t, db.Close()) }()
	want := func(want []*Trip, query string, args ...any) {
		t.Helper()
		var got []*Trip
		if err := db.SelectContext(t.Context(), &got, query, args...); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %v (error %v)", query, got, err)
		}
	}
	want(trips, "FROM trips")
	want(trips[1:], "FROM trips WHERE trip_id IN (?)", []int{2, 3})
	query, args, err := sqlx.In("FROM trips WHERE boat IN (?)", []string{"Tern", "Auk"})
	noError(t, err)
	want(trips[:2], db.Rebind(query), args...)

	db.MustExec("CREATE TABLE copies AS FROM trips LIMIT 0")
	result, err := db.NamedExec("INSERT INTO copies (trip_id, boat, fare, start, took) VALUES (:trip_id, :boat, :fare, :start, :took)", trips)
	noError(t, err)
	if n, _ := result.RowsAffected(); n != 3 {
		t.Errorf("%d rows were inserted", n)
	}
	want(trips, "FROM copies")
	var last Trip
	if err := db.Get(&last, "FROM trips ORDER BY trip_id DESC"); err != nil || last != *trips[2] {
		t.Errorf("got %v (error %v)", last, err)
	}
}
