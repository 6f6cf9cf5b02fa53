package container_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

type (
	opener   = func(context.Context, format.Call) (format.Dataset, error)
	newTable = func(io.Writer, []vector.Column, format.TableOptions) (format.Table, error)
)

const memory = 16 << 20

// open returns a dataset of files that are named a, b and so on.
func open(t testing.TB, reader opener, options []format.Field, files ...[]byte) (format.Dataset, error) {
	call := format.Call{Options: format.NewOptions("reader", options), Notice: func(string) {}}
	for i, data := range files {
		file := input.Named(string(rune('a'+i)), input.NewStream(bytes.NewReader(data), "."))
		file.Memory, call.Files = memory, append(call.Files, file)
	}
	return reader(t.Context(), call)
}

// scan returns each row as a JSON array. With some, it loads the rows of a batch one at a time.
func scan(t testing.TB, d format.Dataset, options format.ScanOptions, some bool) (lines []string, err error) {
	s, err := d.Scan(t.Context(), options)
	if err != nil {
		return nil, err
	}
	r := s.NewReader()
	defer r.Close()
	columns := options.Used
	if columns == nil {
		columns = allColumns(d)
	}
	var scratch vector.Vector
	for _, _, ok := r.Next(); ok && err == nil; _, _, ok = r.Next() {
		_, err = r.Read(func(rows int, loader vector.Loader) (err error) {
			texts := make([][]byte, rows)
			for _, column := range columns {
				var v *vector.Vector
				for row := range rows {
					i := row
					if some {
						v, err = loader.Load(column, []int32{int32(row)}, &scratch)
						i = 0
					} else if row == 0 {
						v, err = loader.Load(column, nil, &scratch)
					}
					if err != nil {
						return err
					}
					if want := options.Projections[column].Narrow(d.Columns()[column].Type); v.Type != want {
						t.Fatalf("a column of %s gives %s", want, v.Type)
					}
					texts[row] = v.AppendJSON(append(texts[row], ','), i)
				}
			}
			for _, text := range texts {
				lines = append(lines, "["+strings.TrimPrefix(string(text), ",")+"]")
			}
			if len(lines) > 50_000 {
				return errors.New("too many rows")
			}
			return nil
		})
	}
	return lines, err
}

func allColumns(d format.Dataset) []int {
	return lists.Map(vector.Sequence(nil, 0, len(d.Columns())), func(i int32) int { return int(i) })
}

// read settles the types as a query does, and returns the rows.
func read(t testing.TB, reader opener, options []format.Field, files ...[]byte) (d format.Dataset, lines []string, err error) {
	if d, err = open(t, reader, options, files...); err != nil {
		return nil, nil, err
	}
	lines, err = scan(t, d, format.ScanOptions{}, false)
	if _, conflict := errors.AsType[*format.TypeError](err); conflict {
		if _, err = d.InferSchema(t.Context(), allColumns(d), 1); err == nil {
			lines, err = scan(t, d, format.ScanOptions{}, false)
		}
	}
	return d, lines, err
}

// readEveryWay requires the same rows of any splits and batches.
func readEveryWay(t *testing.T, reader opener, options []format.Field, files ...[]byte) (types string, lines []string) {
	t.Helper()
	d, want, err := read(t, reader, options, files...)
	if err != nil {
		t.Fatal(err)
	}
	least := len(files[0])/500 + 1
	for i, how := range []format.ScanOptions{{SplitSize: least, BatchSize: 7}, {SplitSize: 61 * least, BatchSize: 1}, {SplitSize: 1000 * least}} {
		if got, err := scan(t, d, how, i == 0); err != nil || !slices.Equal(got, want) {
			t.Fatalf("splits of %d give %d rows, not the same %d; %v", how.SplitSize, len(got), len(want), err)
		}
	}
	var got []string
	for _, split := range format.InputSplits(d.(format.Splittable).Extents(), nil, int64(150*least)) {
		lines, err := scan(t, d, format.ScanOptions{InputSplit: split}, false)
		if got = append(got, lines...); err != nil {
			t.Fatal(err)
		}
	}
	if counted, err := scan(t, d, format.ScanOptions{Used: []int{}}, false); !slices.Equal(got, want) || err != nil || len(counted) != len(want) {
		t.Fatalf("of %d rows, tasks give %d, and a scan of no columns %d; %v", len(want), len(got), len(counted), err)
	}
	return strings.Join(lists.Map(d.Columns(), func(c format.Column) string { return c.Name + " " + c.Type.String() }), ", "), want
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d is\n%.600s, not\n%.600s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("there are %d rows, not %d", len(got), len(want))
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got the error %v, want %q", err, parts)
	}
}

func write(writer newTable, options format.TableOptions, names string, columns ...*vector.Vector) ([]byte, error) {
	var out bytes.Buffer
	var header []vector.Column
	for i, name := range strings.Split(names, ",") {
		header = append(header, vector.Column{Name: name, Type: columns[i].Type})
	}
	table, err := writer(&out, header, options)
	if err == nil {
		err = (&vector.Batch{Columns: columns, Len: columns[0].Len()}).Slices(1000, table.Write)
	}
	if err == nil {
		err = table.Close()
	}
	return out.Bytes(), err
}

func written(t testing.TB, writer newTable, options format.TableOptions, names string, columns ...*vector.Vector) []byte {
	t.Helper()
	data, err := write(writer, options, names, columns...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func linesOf(columns ...*vector.Vector) (lines []string) {
	for row := range columns[0].Len() {
		lines = append(lines, "["+strings.Join(lists.Map(columns, func(v *vector.Vector) string { return string(v.AppendJSON(nil, row)) }), ",")+"]")
	}
	return lines
}

// numbered returns words and numbers that fill several blocks.
func numbered(n int) (words, numbers *vector.Vector) {
	random := rand.New(rand.NewPCG(1, 2))
	words, numbers = vector.New(vector.Varchar.Type(), n), vector.New(vector.BigInt.Type(), n)
	for i := range n {
		words.SetText(i, bytes.Repeat([]byte("wörd"), random.IntN(50)))
		numbers.Ints[i] = int64(random.Uint64()) >> random.IntN(64)
	}
	return words, numbers
}

// checkDamage cuts a file at each byte and changes each. Only a cut at which mayEnd says that a whole file could end may lose rows.
func checkDamage(t *testing.T, reader opener, data []byte, mayEnd func(cut int) bool) {
	t.Helper()
	_, whole, err := read(t, reader, nil, data)
	if err != nil {
		t.Fatal(err)
	}
	rowsOf := func(data []byte, splitSize int) (int, error) {
		d, err := open(t, reader, nil, data)
		if err != nil {
			return 0, err
		}
		lines, err := scan(t, d, format.ScanOptions{SplitSize: splitSize}, false)
		return len(lines), err
	}
	for at := 0; at < len(data); at += testenv.Pick(17, 1) {
		changed := slices.Clone(data)
		changed[at] ^= 1 << (at % 8)
		for _, splitSize := range []int{0, 23} {
			if rows, err := rowsOf(data[:at], splitSize); err == nil && !mayEnd(at) || err != nil && !strings.Contains(err.Error(), `"a"`) {
				t.Fatalf("a cut at byte %d of %d gives %d rows, %v", at, len(data), rows, err)
			}
			if rows, err := rowsOf(changed, splitSize); err == nil && rows != len(whole) {
				t.Fatalf("a change of byte %d gives %d rows of %d", at, rows, len(whole))
			}
		}
	}
}

// fuzz requires that a file fails or gives the same rows, however it is split.
func fuzz(f *testing.F, reader opener) {
	f.Fuzz(func(t *testing.T, data []byte) {
		d, want, err := read(t, reader, nil, data)
		if d == nil {
			return
		}
		got, splitErr := scan(t, d, format.ScanOptions{SplitSize: 40, BatchSize: 3}, false)
		if splitErr == nil && (err != nil || !slices.Equal(got, want)) {
			t.Errorf("whole, it gives %q, %v; split, %q", want, err, got)
		}
	})
}
