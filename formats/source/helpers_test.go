package source

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// inFolder makes the test run in a new folder that holds some files.
func inFolder(t testing.TB, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, text := range files {
		write(t, path, text)
	}
}

func write(t testing.TB, path, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func gzipped(text string) string {
	var buffer bytes.Buffer
	w, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	_, _ = w.Write([]byte(text)) // a buffer cannot fail
	_ = w.Close()
	return buffer.String()
}

// options makes options of names and values in turn.
func options(pairs ...any) (fields []Field) {
	for i := 0; i < len(pairs); i += 2 {
		var option Option
		switch value := pairs[i+1].(type) {
		case string:
			option.Value = vector.TextValue(value)
		case int:
			option.Value = vector.IntValue(int64(value))
		case bool:
			option.Value = vector.BoolValue(value)
		case []string:
			for _, item := range value {
				option.List = append(option.List, Option{Value: vector.TextValue(item)})
			}
		case []Field:
			option.Fields = value
		}
		fields = append(fields, Field{Name: pairs[i].(string), Value: option})
	}
	return fields
}

func datasetColumns(table *Table) (columns []int) {
	for i, column := range table.Columns {
		if !column.Hidden {
			columns = append(columns, i)
		}
	}
	return columns
}

// scanRows returns a line for each row, with its values as SQL writes them, or the first error in input order.
func scanRows(ctx context.Context, table *Table, how ScanOptions, workers int) (string, error) {
	scan, err := table.Scan(ctx, how)
	if err != nil {
		return "", err
	}
	var mu sync.Mutex
	var running sync.WaitGroup
	texts, errs := map[int]string{}, map[int]error{}
	for range workers {
		running.Go(func() {
			reader := scan.NewReader()
			defer reader.Close()
			for split, ok := reader.Next(); ok; split, ok = reader.Next() {
				var text strings.Builder
				_, err := reader.Read(func(b *vector.Batch) error { return printBatch(&text, b, datasetColumns(table)) })
				mu.Lock()
				texts[split], errs[split] = text.String(), err
				mu.Unlock()
			}
		})
	}
	running.Wait()
	var rows strings.Builder
	for i, split := range slices.Sorted(maps.Keys(texts)) {
		if errs[split] != nil {
			return "", errors.Join(errs[split], scan.Close())
		}
		if split != i || scan.Splits() >= 0 && split >= scan.Splits() {
			return "", errors.New("the splits are misnumbered")
		}
		rows.WriteString(texts[split])
	}
	return rows.String(), scan.Close()
}

func printBatch(text *strings.Builder, b *vector.Batch, columns []int) error {
	var loaded []*vector.Vector
	for _, column := range columns {
		v, err := b.Load(column, nil, new(vector.Vector))
		if err != nil {
			return err
		}
		loaded = append(loaded, v)
	}
	for row := range b.Len {
		for i, v := range loaded {
			if i > 0 {
				text.WriteByte('|')
			}
			switch {
			case v.IsNull(row):
				text.WriteString("NULL")
			case v.Type.Kind == vector.Varchar:
				text.WriteString("'" + string(v.Text(row)) + "'")
			default:
				text.Write(v.AppendText(nil, row))
			}
		}
		text.WriteByte('\n')
	}
	return nil
}

// result is all that a user would see of SELECT *.
type result struct {
	columns, rows, notices, err string
}

// selectAll reads a table as a query would, inferring its schema from all rows after a type conflict.
func selectAll(t testing.TB, request Request, stdin string, how ScanOptions, workers int) (r result) {
	stream := NewStream(strings.NewReader(stdin), ".")
	defer stream.Close() //nolint:errcheck // nothing is lost
	table, err := Open(t.Context(), request, Env{Stdin: stream, TempDir: ".", Notice: func(text string) { r.notices += text + "\n" }})
	if err != nil {
		return result{err: err.Error()}
	}
	defer table.Close() //nolint:errcheck // nothing is lost
	how.Replay = true
	r.rows, err = scanRows(t.Context(), table, how, workers)
	if _, conflicted := errors.AsType[*TypeError](err); conflicted {
		var changed bool
		if changed, err = table.InferSchema(t.Context(), datasetColumns(table), workers); err == nil {
			if r.rows, err = scanRows(t.Context(), table, how, workers); !changed {
				t.Error("inference after a TypeError changed nothing")
			}
		}
	}
	if err != nil {
		return result{err: err.Error()}
	}
	var columns []string
	for _, i := range datasetColumns(table) {
		columns = append(columns, table.Columns[i].Name+" "+table.Columns[i].Type.String())
	}
	r.columns = strings.ReplaceAll(strings.Join(columns, ", "), "(38,", "(")
	return r
}

// selectEveryWay reads a small table in several portions, which must all agree.
func selectEveryWay(t testing.TB, request Request, stdin string) result {
	t.Helper()
	want := selectAll(t, request, stdin, ScanOptions{}, 1)
	for _, size := range testenv.Pick([]int{7}, []int{1, 3, 16}) {
		if got := selectAll(t, request, stdin, ScanOptions{SplitSize: size, BatchSize: size}, 3); got != want {
			t.Fatalf("splits of %d bytes give\n%q\nbut one split gives\n%q", size, got, want)
		}
	}
	return want
}

// check compares a result with the fields of want that are set. Errors and notices need only contain theirs.
func check(t *testing.T, got, want result) {
	t.Helper()
	contains := func(text, parts string) bool {
		return (text == "") == (parts == "") && !slices.ContainsFunc(strings.Split(parts, " ... "), func(part string) bool {
			return !strings.Contains(filepath.ToSlash(text), part)
		})
	}
	if want.columns != "" && got.columns != want.columns || got.rows != want.rows || !contains(got.err, want.err) || !contains(got.notices, want.notices) {
		t.Errorf("got\n%.900q\nwant\n%.900q", got, want)
	}
}

func paths(paths ...string) Request { return Request{Paths: paths} }

func open(t *testing.T, request Request, env Env) *Table {
	t.Helper()
	table, err := Open(t.Context(), request, env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := table.Close(); err != nil {
			t.Error(err)
		}
	})
	return table
}
