//nolint:errcheck // the examples defer Close as programs do
package released_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/operators"
)

// compareWithHadoop counts the part files that Hadoop wrote for a job, and those of them that a folder has too.
func compareWithHadoop(job, folder string) {
	theirs, same := must(filepath.Glob("testdata/hadoop/"+job+"/expected/part-*")), 0
	for _, path := range theirs {
		if bytes.Equal(must(os.ReadFile(path)), must(os.ReadFile(filepath.Join(folder, filepath.Base(path))))) {
			same++
		}
	}
	fmt.Printf("%d of %d part files match Hadoop's\n", same, len(theirs))
}

// firstLetter sends the words of a to z to 1 to 26, and all others to 0.
func firstLetter(word string, _ int) int {
	first, _ := utf8.DecodeRuneInString(word)
	if letter := unicode.ToLower(first); 'a' <= letter && letter <= 'z' {
		return int(letter-'a') + 1
	}
	return 0
}

func ExampleJob_wordCount() {
	scratch := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(scratch)
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	must(session.RunJob(context.Background(), mrql.Job{
		Input:       "testdata/hadoop/firstletter-r27/input",
		Mapper:      operators.TokenCounterMapper{},
		Combiner:    operators.IntSumReducer{},
		Partitioner: mrql.Partition(firstLetter),
		Reducers:    27,
		Reducer:     operators.IntSumReducer{},
		Output:      scratch + "/counts",
	}))
	compareWithHadoop("firstletter-r27", scratch+"/counts")
	// Output: 27 of 27 part files match Hadoop's
}

func ExamplePartition() {
	scratch := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(scratch)
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddFunction("by_letter", mrql.Partition(firstLetter)))
	check(session.Exec(context.Background(), nil, `
		SELECT tokens(line) AS word, count(*) FROM read_lines(?) GROUP BY word
		PARTITION BY by_letter(word) PARTITIONS 27 INTO ? (format => 'hadoop')`,
		"testdata/hadoop/firstletter-r27/input", scratch+"/counts/"))
	compareWithHadoop("firstletter-r27", scratch+"/counts")
	// Output: 27 of 27 part files match Hadoop's
}

// maxPrice keeps a product's highest price, and passes over empty ones.
func maxPrice(product string, prices iter.Seq[string], emit func(string, int)) error {
	highest := math.MinInt32
	for text := range prices {
		if text == "" {
			continue
		}
		price, err := strconv.Atoi(text)
		if err != nil {
			return err
		}
		highest = max(highest, price)
	}
	emit(product, highest)
	return nil
}

func ExampleJob_maxPrice() {
	scratch := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(scratch)
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	must(session.RunJob(context.Background(), mrql.Job{
		Input:   "testdata/hadoop/fieldsel-max/input",
		Mapper:  operators.FieldSelectionMapper{Spec: must(operators.ParseFieldSpec("0:1", "\t"))},
		Reducer: mrql.Reduce(maxPrice),
		Output:  scratch + "/highest",
	}))
	compareWithHadoop("fieldsel-max", scratch+"/highest")
	// Output: 1 of 1 part files match Hadoop's
}

// A slow mapper runs on many threads. Without a reducer, the pairs come out sorted by key.
func ExampleMap() {
	session := mrql.Open(mrql.Options{})
	defer session.Close()
	check(session.AddReader("ports.txt", strings.NewReader("oban\nleith\nhull\n")))
	lookUp := mrql.Map(func(_ int64, port string, emit func(string, int)) error {
		time.Sleep(10 * time.Millisecond) // as a call to a server would
		emit(port, len(port))
		return nil
	})
	rows := must(session.QueryJob(context.Background(), mrql.Job{Input: "ports.txt", Mapper: operators.MultithreadedMapper{Mapper: lookUp, Threads: 16}}))
	defer rows.Close()
	for rows.Next() {
		var port string
		var length int
		check(rows.Scan(&port, &length))
		fmt.Println(port, length)
	}
	check(rows.Err())
	// Output:
	// hull 4
	// leith 5
	// oban 4
}
