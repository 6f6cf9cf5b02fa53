//nolint:errcheck // the examples defer Close as programs do
package released_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/mrql/mrql"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// printed is the Output that writes CSV to standard output.
func printed() mrql.Output { return must(mrql.NewTextOutput(os.Stdout, "csv")) }

func Example() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddReader("sales.csv", strings.NewReader("region,amount\nnorth,10.10\nsouth,5.25\nnorth,0.20\neast,1.00\n")))

	rows := must(session.Query(context.Background(), "SELECT region, sum(amount) AS total FROM sales GROUP BY region HAVING total > ?", 2))
	defer rows.Close()
	fmt.Println(rows.Columns())
	for rows.Next() {
		var region, total string
		check(rows.Scan(&region, &total))
		fmt.Println(region, total)
	}
	check(rows.Err())
	fmt.Println(rows.Stats().Stages[0].MapInputRecords, "rows read")
	// Output:
	// [{region VARCHAR} {total DECIMAL(38,2)}]
	// north 10.30
	// south 5.25
	// 4 rows read
}

func ExampleNamed() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	const report = "SET VARIABLE days = 7; SELECT $from + $days AS due"
	check(session.Exec(context.Background(), printed(), report, mrql.Named("from", mrql.Untyped("2026-03-01"))))
	check(session.Exec(context.Background(), printed(), report, mrql.Named("from", mrql.Untyped("2026-03-01")), mrql.Named("days", 31)))
	// Output:
	// due
	// 2026-03-08
	// due
	// 2026-04-01
}

func ExampleSyntaxError() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	_, err := session.Query(context.Background(), "SELECT 1,\n  uper('a')")
	if at, ok := errors.AsType[*mrql.SyntaxError](err); ok {
		fmt.Println(at.Line, at.Column, at.Message)
	}
	// Output: 2 3 there is no function named uper; did you mean upper?
}

func ExampleDataError() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddReader("stock.csv", strings.NewReader("count\n4\nplenty\n")))
	_, err := session.Query(context.Background(), "SELECT sum(count::BIGINT) FROM stock")
	if at, ok := errors.AsType[*mrql.DataError](err); ok {
		fmt.Println(at.File, at.Line)
	}
	// Output: stock.csv 3
}

func ExampleAddSlice() {
	type Boat struct {
		Name   string
		Length *float64 `mrql:"metres"`
	}
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(mrql.AddSlice(session, "boats", []Boat{{"Tern", new(7.5)}, {"Auk", nil}}))
	check(mrql.AddSeq(session, "berths", slices.Values([]int{6, 8, 10})))
	check(session.Exec(context.Background(), printed(), "SELECT name, min(value) AS berth FROM boats LEFT JOIN berths ON value > metres GROUP BY name"))
	// Output:
	// Name,berth
	// Auk,
	// Tern,8
}

func ExampleSession_AddFS() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddFS("visits", fstest.MapFS{
		"year=2025/a.jsonl": {Data: []byte(`{"page": "/"}`)},
		"year=2026/a.jsonl": {Data: []byte(`{"page": "/tides"}`)},
	}))
	check(session.Exec(context.Background(), printed(), "FROM visits; FROM 'visits/year=2026/*.jsonl'"))
	// Output:
	// page,year
	// /,2025
	// /tides,2026
	// page,year
	// /tides,2026
}

func ExampleFunc2() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddFunction("distance", mrql.Func2(func(x, y float64) (float64, error) { return math.Hypot(x, y), nil })))
	check(session.Exec(context.Background(), printed(), "SELECT distance(3, 4) AS d"))
	// Output:
	// d
	// 5.0
}

func ExampleAggregate() {
	type sums struct{ total, weight float64 }
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddFunction("weighted_mean", mrql.Aggregate(
		func(s *sums, row struct{ Value, Weight float64 }) error {
			s.total, s.weight = s.total+row.Value*row.Weight, s.weight+row.Weight
			return nil
		},
		func(s *sums, other sums) error {
			s.total, s.weight = s.total+other.total, s.weight+other.weight
			return nil
		},
		func(s sums) (float64, error) { return s.total / s.weight, nil },
	)))
	check(session.Exec(context.Background(), printed(), "SELECT weighted_mean(x, w) AS mean FROM (VALUES (1, 3), (7, 1), (NULL, 9)) t(x, w)"))
	// Output:
	// mean
	// 2.5
}

func ExamplePanicError() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddFunction("initial", mrql.Func(func(name string) (string, error) { return name[:1], nil })))
	_, err := session.Query(context.Background(), "SELECT initial('')")
	if p, ok := errors.AsType[*mrql.PanicError](err); ok {
		fmt.Println(p.Function, "panicked, and the program goes on")
	}
	// Output: initial panicked, and the program goes on
}

func ExampleOptions_confined() {
	root := must(os.OpenRoot("testdata/hadoop/fieldsel-max/input"))
	defer root.Close()
	session := mrql.Open(mrql.Options{Root: root, ReadOnly: true})
	defer session.Close()
	for _, query := range []string{"FROM read_pairs('*.tsv') LIMIT 1 OFFSET 1", "FROM '../expected'", "SELECT 1 INTO 'one.csv'"} {
		if err := session.Exec(context.Background(), printed(), query); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// key,value
	// BUOY,9
	// cannot read '../expected': it is outside the folder that this session is confined to
	// cannot write 'one.csv': this session is read-only
}
