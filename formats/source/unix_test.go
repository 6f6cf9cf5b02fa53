//go:build unix

package source

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestNamedPipe(t *testing.T) {
	inFolder(t, nil)
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{"p*", ".", "{pipe,other}"} {
		check(t, selectAll(t, paths(pattern), "", ScanOptions{}, 2), result{err: "'pipe' is a pipe"})
	}
	go os.WriteFile("pipe", []byte(gzipped("n\n1\n")), 0) //nolint:errcheck // a failure shows as missing rows
	check(t, selectAll(t, paths("pipe"), "", ScanOptions{}, 2), result{rows: "1\n"})
}

func TestTablesShareAnInheritedPipe(t *testing.T) {
	source, sink, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	_, err = sink.WriteString("n\n1\n")
	env := Env{Pipes: new(Pipes)}
	if err := errors.Join(err, sink.Close()); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		table := open(t, paths(fmt.Sprintf("/dev/fd/%d", source.Fd())), env)
		if rows, err := scanRows(t.Context(), table, ScanOptions{}, 1); rows != "1\n" || errors.Join(err, table.Close()) != nil {
			t.Errorf("got %q, %v", rows, err)
		}
	}
	if err := errors.Join(env.Pipes.Close(), source.Close()); err != nil {
		t.Error(err)
	}
}

func TestLinkBackUp(t *testing.T) {
	inFolder(t, map[string]string{"d/e/f.csv": "n\n1\n"})
	if err := os.Symlink("..", "d/e/up"); err != nil {
		t.Fatal(err)
	}
	check(t, selectAll(t, paths("d"), "", ScanOptions{}, 1), result{rows: "1\n"})
}

func TestMoreFilesThanDescriptors(t *testing.T) {
	const files = 200
	inFolder(t, nil)
	for i := range files {
		write(t, fmt.Sprintf("d/%d.csv", i), []string{"n\n1\n", gzipped("n\n1\n")}[i%2])
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	defer syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual) //nolint:errcheck // it was the limit a moment ago
	check(t, selectAll(t, paths("d"), "", ScanOptions{}, 4), result{rows: strings.Repeat("1\n", files)})
}
