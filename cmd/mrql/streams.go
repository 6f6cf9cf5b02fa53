package main

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"github.com/mrql/mrql/internal/render"
)

func (c call) scriptIsStdin() bool {
	return len(c.statements) == 0 && (c.script == "" || c.script == "-")
}

// scripts returns the SQL to run.
func (c call) scripts(ctx context.Context, std streams) ([]string, error) {
	read := func() ([]byte, error) { return os.ReadFile(c.script) }
	switch {
	case len(c.statements) > 0:
		return c.statements, nil
	case c.script == "" && std.inIsTerminal:
		return nil, errors.New("there is nothing to run: give SQL with -e, or a script with -f")
	case c.scriptIsStdin():
		read = func() ([]byte, error) { return io.ReadAll(std.in) }
	}
	var text []byte
	done := make(chan error, 1)
	go func() { // a read from a pipe cannot be cancelled
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return []string{string(text)}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// takenStdin is the table stdin when standard input holds the script.
type takenStdin struct{}

func (takenStdin) Read([]byte) (int, error) {
	return 0, errors.New("it holds the script, so it cannot be a table too; give the SQL with -e or -f")
}

// interruptible is standard output, for which an interrupted run does not wait.
// No file is staged while a result is printed, so there is nothing to clean up.
type interruptible struct {
	ctx context.Context
	w   io.Writer
}

// writePatience is how long a write may go on after an interrupt.
const writePatience = 200 * time.Millisecond

func (i interruptible) Write(p []byte) (int, error) {
	written := make(chan struct{})
	defer close(written)
	defer context.AfterFunc(i.ctx, func() {
		select {
		case <-written:
		case <-time.After(writePatience):
			os.Exit(statusInterrupted)
		}
	})()
	return i.w.Write(p)
}

// terminal escapes the control characters in whole rows, other than the tabs and line ends that part them.
type terminal struct{ w io.Writer }

func (t terminal) Write(p []byte) (int, error) {
	field := regexp.MustCompile(`[^\t\n]+`)
	_, err := io.WriteString(t.w, field.ReplaceAllStringFunc(string(p), render.Printable))
	return len(p), err
}

// isClosedPipe reports whether an error says that the reader of the output has gone.
func isClosedPipe(err error) bool {
	const windowsBrokenPipe, windowsNoData syscall.Errno = 109, 232
	return errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}
