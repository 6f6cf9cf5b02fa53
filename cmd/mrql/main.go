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
		in: os.Stdin, out: os.Stdout, err: os.Stderr,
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
	options := mrql.Options{Workers: c.workers, TempDir: c.tempDir, Stdin: std.in, Notice: std.tell}
	if c.stats {
		options.Stats = func(lines []string) { _, _ = fmt.Fprintln(std.err, strings.Join(lines, "\n")) }
	}
	scripts, err := c.scripts(std)
	if err != nil {
		return std.wrongCall(err)
	}
	session := mrql.Open(options)
	defer func() { _ = session.Close() }()
	for _, file := range c.files {
		if err := session.AddTable(splitTable(file)); err != nil {
			return std.wrongCall(err)
		}
	}
	var out mrql.Output = &tableOutput{w: std.out}
	if c.format != "table" {
		if out, err = mrql.NewTextOutput(std.out, c.format); err != nil {
			return std.wrongCall(err)
		}
	}
	switch err := session.Run(ctx, out, scripts...); {
	case err == nil:
		return statusOK
	case ctx.Err() != nil:
		std.tell("interrupted")
		return statusInterrupted
	default:
		std.report(err)
		return statusFailed
	}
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

// report prints an error, and the place in the SQL if it has one.
func (std streams) report(err error) {
	message := err.Error()
	script, inScript := errors.AsType[*mrql.ScriptError](err)
	if at, ok := errors.AsType[*mrql.SyntaxError](err); ok && inScript {
		if excerpt := at.Excerpt(script.Script); excerpt != "" {
			first, rest, _ := strings.Cut(message, "\n")
			message = strings.TrimSuffix(first+"\n"+excerpt+"\n"+rest, "\n")
		}
	}
	std.tell(message)
}
