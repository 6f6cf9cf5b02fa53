// Command mrql answers SQL questions about files.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/render"
)

// The exit statuses.
const (
	statusOK          = 0
	statusFailed      = 1
	statusWrongCall   = 2
	statusInterrupted = 130
	statusClosedPipe  = 141 // as a shell reports SIGPIPE
)

// streams are the standard streams, and whether a person is at them.
type streams struct {
	in                          io.Reader
	out, err                    io.Writer
	inIsTerminal, outIsTerminal bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], streams{
		in: os.Stdin, out: interruptible{ctx, os.Stdout}, err: os.Stderr,
		inIsTerminal: term.IsTerminal(int(os.Stdin.Fd())), outIsTerminal: term.IsTerminal(int(os.Stdout.Fd())),
	}))
}

func run(ctx context.Context, args []string, std streams) int {
	c, err := parseCall(args, std)
	switch {
	case err != nil:
		return std.wrongCall(err)
	case c.help:
		return std.print(usage)
	case c.version:
		return std.print("mrql " + version() + "\n")
	}
	if c.memory == 0 {
		c.memory = mrql.DefaultMemory()
	}
	limitGarbage(c.memory)
	session := mrql.Open(c.options(std))
	defer func() { _ = session.Close() }()
	if err := c.addTables(session); err != nil {
		return std.wrongCall(err)
	}
	out, err := c.output(std)
	if err != nil {
		return std.wrongCall(err)
	}
	scripts, err := c.scripts(ctx, std)
	for i := 0; i < len(scripts) && err == nil; i++ {
		err = session.Check(scripts[i])
	}
	for i := 0; i < len(scripts) && err == nil; i++ {
		running := ctx
		if i+1 < len(scripts) {
			running = mrql.WithMoreToCome(ctx)
		}
		err = session.Exec(running, out, scripts[i])
	}
	failure, ran := errors.AsType[*mrql.ScriptError](err)
	switch {
	case err == nil:
		return statusOK
	case ctx.Err() != nil:
		std.tell("interrupted")
		return statusInterrupted
	case isClosedPipe(err):
		return statusClosedPipe
	case !ran:
		return std.wrongCall(err)
	}
	if _, inSQL := errors.AsType[*mrql.SyntaxError](err); inSQL && c.script != "" && !c.scriptIsStdin() {
		std.tell(c.script + ", " + failure.Report())
	} else {
		std.tell(failure.Report())
	}
	return statusFailed
}

func (c call) output(std streams) (mrql.Output, error) {
	switch {
	case c.format == "table":
		return &tableOutput{w: std.out}, nil
	case std.outIsTerminal:
		return mrql.NewTextOutput(terminal{std.out}, c.format)
	}
	return mrql.NewTextOutput(std.out, c.format)
}

func (c call) options(std streams) mrql.Options {
	options := mrql.Options{Workers: c.workers, Memory: c.memory, TempDir: c.tempDir, Stdin: std.in, Notice: std.tell}
	if c.scriptIsStdin() {
		options.Stdin = takenStdin{}
	}
	if c.stats {
		options.Stats = func(lines []string) { _, _ = fmt.Fprintln(std.err, strings.Join(lines, "\n")) }
	}
	if std.outIsTerminal {
		options.Wrote = func(path string, rows, files int) {
			if os.IsPathSeparator(path[len(path)-1]) {
				path = render.Count(files, "file") + " in " + path
			}
			std.tell("wrote " + render.Count(rows, "row") + " to " + path)
		}
	}
	return options
}

func (std streams) print(text string) int {
	if _, err := io.WriteString(std.out, text); err != nil {
		std.tell(err.Error())
		return statusFailed
	}
	return statusOK
}

// tell prints a message, which may quote a file's contents, on standard error.
func (std streams) tell(message string) {
	prefix := "mrql: "
	for line := range strings.SplitSeq(message, "\n") {
		_, _ = fmt.Fprintln(std.err, prefix+render.Printable(line))
		prefix = "  "
	}
}

func (std streams) wrongCall(err error) int {
	std.tell(err.Error() + "\nmrql --help shows how to call it")
	return statusWrongCall
}
