//nolint:errcheck // the pages leave out what any program would add
package main

import "github.com/mrql/mrql"

// The Go blocks of the pages that no example of the library runs, for the compiler to check.
func _() {
	spark := mrql.NewSpark(mrql.SparkOptions{Master: "spark://host:7077", Binary: "/usr/local/bin/mrql"})
	defer spark.Close()
	session := mrql.Open(mrql.Options{Spark: spark})
	session.Close()
}
