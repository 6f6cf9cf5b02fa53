package shapes

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// An Input is a file or folder that jobs read. It is made once for each site.
type Input struct {
	Name string
	From []Input // what it is made of

	// One of these makes it.
	Write  func(w *bufio.Writer, scale Scale)
	DuckDB string // a script
	Mrql   string // a script
	Make   func(ctx context.Context, s Site, path string) error
}

func (s Site) provide(ctx context.Context, in Input) (err error) {
	path := filepath.Join(s.Dir, in.Name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	for _, source := range in.From {
		if err := s.provide(ctx, source); err != nil {
			return err
		}
	}
	switch {
	case in.DuckDB != "":
		return s.run(ctx, io.Discard, s.Scale.Expand(in.DuckDB), s.DuckDB, "-bail")
	case in.Mrql != "":
		return s.run(ctx, io.Discard, s.Scale.Expand(in.Mrql), s.Mrql)
	case in.Make != nil:
		return in.Make(ctx, s, path)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	in.Write(w, s.Scale)
	return errors.Join(w.Flush(), file.Close())
}

// texts is a CSV file of id, k and s. Ids count from 0, and k is id % 10 unless key says otherwise.
// Each s has the given length, and is nine digits that no other row has, in no order, between letters.
// Half of its letters come first, so that texts must be compared far to be told apart.
func texts(name string, rows int, length, key func(id int) int) Input {
	return Input{Name: name, Write: func(w *bufio.Writer, scale Scale) {
		fmt.Fprintln(w, "id,k,s")
		letters := ""
		for id := range scale.Of(rows) {
			n, k := length(id)-9, id%10
			if key != nil {
				k = key(id)
			}
			if len(letters) < n {
				letters = strings.Repeat("x", n)
			}
			fmt.Fprintf(w, "%d,%d,%s%09d%s\n", id, k, letters[:n/2], int64(id)*387_420_489%1_000_000_000, letters[n/2:n])
		}
	}}
}

func always(n int) func(int) int { return func(int) int { return n } }

// shortRows has 10,000 rows whose s has 10 bytes.
func shortRows() Input { return texts("short.csv", 10_000, always(10), nil) }

// longRows has 2,000 rows whose s has 100,000 bytes.
func longRows() Input { return texts("long.csv", 2000, always(100_000), nil) }

// hugeRows has 200,000 rows whose s has 10 bytes, or 2,000,000 if id % 50000 is from 30000 to 30019.
func hugeRows() Input {
	return texts("huge.csv", 200_000, func(id int) int {
		if id%50_000/20 == 1500 {
			return 2_000_000
		}
		return 10
	}, nil)
}

// skewedKeys has 200,000 rows whose s has 1,000 bytes. Their k is the id if that ends in 0, and otherwise 0.
func skewedKeys() Input {
	return texts("skewed.csv", 200_000, always(1000), func(id int) int {
		if id%10 == 0 {
			return id
		}
		return 0
	})
}

// wideRows has 10,000 rows of an id and the columns c1 to c2000, of which the nth is id * n % 1000.
func wideRows() Input {
	return Input{Name: "wide.csv", Write: func(w *bufio.Writer, scale Scale) {
		const columns = 2000
		line := []byte("id")
		for c := 1; c <= columns; c++ {
			line = fmt.Appendf(line, ",c%d", c)
		}
		fmt.Fprintf(w, "%s\n", line)
		for id := range scale.Of(10_000) {
			line = strconv.AppendInt(line[:0], int64(id), 10)
			for c := 1; c <= columns; c++ {
				line = strconv.AppendInt(append(line, ','), int64(id*c%1000), 10)
			}
			fmt.Fprintf(w, "%s\n", line)
		}
	}}
}

// largeLists has 1,000 rows of an id and a list l of 20,000 integers, of which the nth is (id + n) % 1000, from n = 0.
func largeLists() Input {
	return Input{Name: "lists.jsonl", Write: func(w *bufio.Writer, scale Scale) {
		var line []byte
		for id := range scale.Of(1000) {
			line = line[:0]
			for n := range 20_000 {
				line = strconv.AppendInt(append(line, ','), int64((id+n)%1000), 10)
			}
			fmt.Fprintf(w, "{\"id\":%d,\"l\":[%s]}\n", id, line[1:])
		}
	}}
}
