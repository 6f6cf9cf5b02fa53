//nolint:errcheck // the examples defer Close as programs do
package mrql_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/mrql/mrql"
)

func Example_service() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()

	type Total struct {
		Region string `json:"region"`
		Sold   int    `json:"sold"`
	}
	handler := func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
		defer cancel()
		const query = "SELECT region, sum(n) AS sold FROM 'examples/sales.csv' WHERE region IN (?) GROUP BY region"
		totals, err := mrql.Collect[Total](session.Query(ctx, query, r.URL.Query()["region"]))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		json.NewEncoder(w).Encode(totals)
	}

	response := httptest.NewRecorder()
	handler(response, httptest.NewRequestWithContext(context.Background(), http.MethodGet, "/?region=north&region=east", nil))
	fmt.Print(response.Body)
	// Output: [{"region":"east","sold":17},{"region":"north","sold":39}]
}

func ExampleRows_Scan() {
	ctx, session := context.Background(), mrql.Open(mrql.Options{})
	defer session.Close()
	check(func() error {
		rows, err := session.Query(ctx, "SELECT range AS trip_id, INTERVAL 90 MINUTES AS took FROM range(?)", 2)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var trip struct {
				TripID int
				Length time.Duration `db:"took"`
			}
			if err := rows.Scan(&trip); err != nil { // or Scan(&trip.TripID, &trip.Length)
				return err
			}
			fmt.Println(trip)
		}
		return rows.Err()
	}())
	// Output:
	// {0 1h30m0s}
	// {1 1h30m0s}
}

func ExampleSession_RemoveTable() {
	type Boat struct {
		Name   string   `json:"name"`
		Length *float64 `db:"metres"`
	}
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(mrql.AddSlice(session, "boats", []*Boat{{"Tern", new(7.5)}}))
	check(mrql.AddSlice(session, "boats", []*Boat{{"Auk", nil}})) // replaces it
	check(session.Exec(context.Background(), printed(), "FROM boats"))
	check(session.RemoveTable("boats"))
	// Output:
	// name,metres
	// Auk,
}

func ExampleTableFunc() {
	ctx, session := context.Background(), mrql.Open(mrql.Options{})
	defer session.Close()
	type Word struct {
		Word  string
		Place int
	}
	check(session.AddFunction("words", mrql.TableFunc(func(_ context.Context, text string) iter.Seq2[Word, error] {
		return func(yield func(Word, error) bool) {
			for i, word := range strings.Fields(text) {
				if !yield(Word{word, i + 1}, nil) {
					return
				}
			}
		}
	})))
	check(session.Exec(ctx, printed(), "FROM words('high tide')"))
	check(session.Exec(ctx, printed(), "SELECT id, word FROM (VALUES (1, 'ebb'), (2, 'neap tide')) t(id, note), words(note)"))
	// Output:
	// Word,Place
	// high,1
	// tide,2
	// id,Word
	// 1,ebb
	// 2,neap
	// 2,tide
}

func ExampleFuncContext() {
	type userKey struct{}
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddFunction("is_mine", mrql.FuncContext(func(ctx context.Context, owner string) (bool, error) {
		return owner == ctx.Value(userKey{}), nil
	})))
	ctx := context.WithValue(context.Background(), userKey{}, "bo")
	fmt.Println(mrql.Collect[string](session.Query(ctx, "SELECT boat FROM (VALUES ('Tern', 'ann'), ('Auk', 'bo')) t(boat, owner) WHERE is_mine(owner)")))
	// Output: [Auk] <nil>
}

func ExampleSession_Follow() {
	folder := must(os.MkdirTemp("", "logs"))
	defer os.RemoveAll(folder)
	path := folder + "/visits.csv"
	check(os.WriteFile(path, []byte("page\n/\n/tides\n/\n"), 0o600))
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	out := stopsAtResult{printed(), stop}
	err := session.Follow(ctx, out, 2*time.Second, "SELECT page, count(*) AS n FROM ? GROUP BY page", path)
	if ctx.Err() == nil {
		check(err)
	}
	// Output:
	// page,n
	// /,2
	// /tides,1
}

type stopsAtResult struct {
	mrql.Output
	stop func()
}

func (s stopsAtResult) Finish() error {
	defer s.stop()
	return s.Output.Finish()
}
