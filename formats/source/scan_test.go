package source

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/mrql/mrql/vector"
)

// readAll runs one reader until it fails or the input ends.
func readAll(ctx context.Context, table *Table, how ScanOptions, emit func(*vector.Batch) error) error {
	scan, err := table.Scan(ctx, how)
	if err != nil {
		return err
	}
	defer scan.Close() //nolint:errcheck // it only gives notices
	reader := scan.NewReader()
	defer reader.Close()
	for _, ok := reader.Next(); ok; _, ok = reader.Next() {
		if _, err := reader.Read(emit); err != nil {
			return err
		}
	}
	return nil
}

func TestOnlyWantedRowsAreConverted(t *testing.T) {
	inFolder(t, map[string]string{"f.csv": "a,b\n1,p\nbad,q\n3,r\n"})
	table := open(t, Request{Paths: []string{"f.csv"}, Options: options("types", []string{"INT"})}, Env{})
	var got []string
	err := readAll(t.Context(), table, ScanOptions{}, func(b *vector.Batch) error {
		for column := range b.Columns {
			v, err := b.Load(column, []int32{2, 0, 2}, new(vector.Vector))
			if err != nil {
				return err
			}
			if v.Type.Kind == vector.Varchar && cap(v.Data) < int(v.Spans[0].End)+16 {
				t.Errorf("column %d has no room after its text", column)
			}
			for row := range v.Len() {
				got = append(got, string(v.AppendText(nil, row)))
			}
		}
		return nil
	})
	if want := "3 1 3 r p r f.csv f.csv f.csv"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestErrorsFromEmit(t *testing.T) {
	const text = "a,b\n\"x\ny\",1\n\nz,2\n"
	inFolder(t, map[string]string{"f.csv": text})
	cause := errors.New("overflow")
	for _, path := range []string{"f.csv", "-"} {
		table := open(t, paths(path), Env{Stdin: NewStream(strings.NewReader(text), ".")})
		for size := 1; size < len(text); size++ {
			seen := 0
			err := readAll(t.Context(), table, ScanOptions{SplitSize: size}, func(b *vector.Batch) error {
				if seen += b.Len; seen < 2 {
					return nil
				}
				return &vector.RowError{Row: b.Len - 1, Err: cause}
			})
			if _, numbered := errors.AsType[*vector.RowError](err); numbered || !errors.Is(err, cause) || !strings.HasSuffix(err.Error(), ", line 5: overflow") {
				t.Errorf("splits of %d give %v", size, err)
			}
		}
		if err := readAll(t.Context(), table, ScanOptions{}, func(*vector.Batch) error { return cause }); err != cause { //nolint:errorlint // it must be unchanged
			t.Errorf("got %v", err)
		}
	}
}

// A pipe that stays open gives its rows, and neither a failure nor cancelling waits for it.
func TestSilentPipe(t *testing.T) {
	stop := errors.New("enough")
	for reader, endings := range map[string][]error{"read_csv": {stop}, "read_lines": {stop, context.Canceled}} {
		for _, ending := range endings {
			source, sink := io.Pipe()
			go sink.Write([]byte("a,b\n1,2\n")) //nolint:errcheck // a failure shows as missing rows
			table := open(t, Request{Reader: reader, Paths: []string{"-"}}, Env{Stdin: NewStream(source, "")})
			ctx, cancel := context.WithCancel(t.Context())
			scan, _ := table.Scan(ctx, ScanOptions{})
			errs := make([]error, 3)
			var running sync.WaitGroup
			for i := range errs {
				running.Go(func() {
					r := scan.NewReader()
					for _, ok := r.Next(); ok; _, ok = r.Next() {
						_, err := r.Read(func(*vector.Batch) error {
							if errors.Is(ending, stop) {
								return stop
							}
							cancel()
							return nil
						})
						errs[i] = errors.Join(errs[i], err)
					}
				})
			}
			running.Wait()
			if err := errors.Join(errs...); !errors.Is(err, ending) {
				t.Errorf("%s ended with %v, want %v", reader, err, ending)
			}
			cancel()
			if err := errors.Join(scan.Close(), sink.Close()); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestOpenIsCancelled(t *testing.T) {
	source, sink := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = sink.Write([]byte("a")) // returns once Open is reading
		cancel()
	}()
	if _, err := Open(ctx, paths("-"), Env{Stdin: NewStream(source, "")}); !errors.Is(errors.Join(err, sink.Close()), context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestReplay(t *testing.T) {
	const lines = 5000
	line := strings.Repeat("x", 999)
	for _, replay := range []bool{true, false} {
		dir := t.TempDir()
		stream := NewStream(strings.NewReader(strings.Repeat(line+"\n", lines)), dir)
		table := open(t, Request{Reader: "read_pairs", Paths: []string{"-"}}, Env{Stdin: stream})
		scan := func() {
			if rows, err := scanRows(t.Context(), table, ScanOptions{Replay: replay}, 2); err != nil || rows != strings.Repeat("'"+line+"'|''\n", lines) {
				t.Errorf("got %d bytes, %v", len(rows), err)
			}
		}
		var running sync.WaitGroup
		if running.Go(scan); replay {
			running.Go(scan)
		}
		running.Wait()
		if replay {
			scan()
		} else if _, err := scanRows(t.Context(), table, ScanOptions{}, 1); err == nil || !strings.Contains(err.Error(), "read already") {
			t.Errorf("a second scan without a copy gives %v", err)
		}
		err := stream.Close()
		if left, _ := os.ReadDir(dir); err != nil || len(left) > 0 || table.Splittable() {
			t.Errorf("closing gives %v and leaves %v", err, left)
		}
	}
}

func TestShrunkenFile(t *testing.T) {
	inFolder(t, map[string]string{"f.txt": "one\ntwo\n"})
	table := open(t, paths("f.txt"), Env{})
	write(t, "f.txt", "one\n")
	if _, err := scanRows(t.Context(), table, ScanOptions{}, 1); err == nil || !strings.Contains(err.Error(), "got shorter") {
		t.Errorf("got %v", err)
	}
}
