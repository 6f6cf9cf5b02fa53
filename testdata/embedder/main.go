// This program is built as a module of its own, and uses only the public packages.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/operators"
	_ "github.com/mrql/mrql/sqldriver"
	"github.com/mrql/mrql/vector"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	fmt.Println("goroutines:", runtime.NumGoroutine())

	session := mrql.Open(mrql.Options{})
	check(session.AddReader("text.txt", strings.NewReader("b a b")))
	job := mrql.Job{Input: "text.txt", Mapper: operators.TokenCounterMapper{}, Reducer: operators.IntSumReducer{}}
	rows, err := session.QueryJob(context.Background(), job)
	check(err)
	for rows.Next() {
		var word string
		var count int
		check(rows.Scan(&word, &count))
		fmt.Println(word, count, rows.Columns()[1].Type.Kind == vector.BigInt)
	}
	check(rows.Err())
	check(session.Close())

	db, err := sql.Open("mrql", "")
	check(err)
	var sum string
	check(db.QueryRow("SELECT 0.1 + ?", "0.2").Scan(&sum))
	check(db.Close())
	fmt.Println(sum)

	fmt.Println("collector:", debug.SetGCPercent(100), debug.SetMemoryLimit(-1))
}
