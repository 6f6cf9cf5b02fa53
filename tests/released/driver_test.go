//nolint:errcheck // the examples defer Close as programs do
package released_test

import (
	"database/sql"
	"fmt"
	"log"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/sqldriver"
)

func Example_driver() {
	db, err := sql.Open("mrql", "")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	var total string // a DECIMAL arrives as its exact text
	var note sql.NullString
	const query = "SELECT sum(price * $qty), max(note) FROM (VALUES (0.10, NULL), (0.20, NULL), (9.99, 'x')) t(price, note) WHERE price < $1"
	if err := db.QueryRow(query, 1, sql.Named("qty", 3)).Scan(&total, &note); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total, note.Valid)
	// Output: 0.90 false
}

func ExampleOpenDB() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	if err := mrql.AddSlice(session, "depths", []int{4, 9, 2}); err != nil {
		log.Fatal(err)
	}
	db := sqldriver.OpenDB(session)
	defer db.Close()
	var deepest int
	if err := db.QueryRow("SELECT max(value) FROM depths WHERE value < ?", 5).Scan(&deepest); err != nil {
		log.Fatal(err)
	}
	fmt.Println(deepest)
	// Output: 4
}
