// Command mrql answers SQL questions about files.
package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/shell"
)

// The exit statuses.
const (
	statusOK          = 0
	statusFailed      = 1
	statusWrongCall   = 2
	statusInterrupted = 130
	statusClosedPipe  = 141 // as a shell reports SIGPIPE
)

func main() {
	if len(os.Args) == 2 && os.Args[1] == taskFlag {
		os.Exit(serveTask(context.Background()))
	}
	go warmUp()
	os.Exit(run(context.Background(), os.Args[1:], standardStreams()))
}

// warmUp builds the rules and functions that nearly every query needs, while the flags and the machine's limits are read.
func warmUp() {
	_, _ = parser.Parse("SELECT f(x) FROM t") // it is valid
	reference.Named("")
}

func run(ctx context.Context, args []string, std streams) int {
	c, err := parseCall(args)
	interactive := std.inIsTerminal && len(c.statements) == 0 && c.script == ""
	ending := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ending = append(ending, syscall.SIGHUP)
	}
	if !interactive { // the REPL answers Ctrl-C itself
		ending = append(ending, os.Interrupt)
	}
	ctx, stop := signal.NotifyContext(ctx, ending...)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	console := std.console(ctx)
	switch {
	case err != nil:
		return wrongCall(console, err)
	case c.help:
		_, err = io.WriteString(console, usage())
	case c.version:
		_, err = io.WriteString(console, "mrql "+version()+"\n")
	case c.completion != "":
		_, err = io.WriteString(console, completionScript(c.completion))
	default:
		err = c.run(ctx, interactive, std.in, console)
	}
	if status, exits := errors.AsType[shell.Exit](err); exits {
		return int(status)
	}
	switch wrong, isWrong := errors.AsType[shell.CallError](err); {
	case err == nil:
		return statusOK
	case ctx.Err() != nil:
		if !c.follow { // of which that is the usual end
			console.Tell("interrupted")
		}
		return statusInterrupted
	case isClosedPipe(err):
		return statusClosedPipe
	case isWrong:
		return wrongCall(console, wrong)
	}
	console.Tell(err.Error())
	return statusFailed
}

func wrongCall(console *shell.Console, err error) int {
	console.Tell(err.Error() + "\nmrql --help shows how to call it")
	return statusWrongCall
}

func (c call) run(ctx context.Context, interactive bool, in io.Reader, console *shell.Console) (err error) {
	if c.Memory == 0 {
		c.Memory = mrql.DefaultMemory()
	}
	limitGarbage(c.Memory)
	options := c.sessionOptions(in, console)
	if !interactive && !c.follow {
		options.Notice = onceEach(options.Notice)
	}
	var scripts []shell.Script
	switch {
	case interactive && c.follow:
		err = errors.New("--follow needs a query, after -e or -f")
	case interactive:
		options.Stdin = unavailableStdin("it is the REPL's keyboard, so it cannot be a table too; give piped data's SQL with -e or -f")
	case len(c.statements) > 0:
		for _, text := range c.statements {
			scripts = append(scripts, shell.Script{Text: text})
		}
	case c.script == "" || c.script == "-":
		options.Stdin = unavailableStdin("it holds the script, so it cannot be a table too; give the SQL with -e or -f")
		scripts = make([]shell.Script, 1)
		scripts[0], err = shell.ReadStdin(ctx, in)
	default:
		scripts = make([]shell.Script, 1)
		scripts[0], err = shell.ReadScript(ctx, c.script)
	}
	if err != nil {
		return shell.CallError{Err: err}
	}
	spark, endSpark, err := c.spark.open(console.Tell)
	if err != nil {
		return shell.CallError{Err: err}
	}
	defer endSpark()
	if options.Spark = spark; interactive && spark == nil {
		options.Cache = cmp.Or(options.Cache, mrql.InMemory)
	}
	session := mrql.Open(options)
	defer func() { _ = session.Close() }()
	if err := c.addTables(session); err != nil {
		return shell.CallError{Err: err}
	}
	if err := shell.CheckOutput(c.Output, c.Format); err != nil {
		return shell.CallError{Err: err}
	}
	if c.follow {
		return shell.Follow(ctx, session, console, c.Options, c.every, scripts...)
	}
	sh, err := shell.New(session, console, c.Options)
	if err != nil {
		return err
	}
	if interactive {
		return sh.Interact(ctx, version())
	}
	return sh.Run(ctx, scripts...)
}

// onceEach drops repeated notices, since each query of a report may read the same file.
func onceEach(tell func(string)) func(string) {
	var told sync.Map
	return func(notice string) {
		if _, again := told.LoadOrStore(notice, true); !again {
			tell(notice)
		}
	}
}

func (c call) sessionOptions(in io.Reader, console *shell.Console) mrql.Options {
	options := mrql.Options{Workers: c.workers, Memory: c.Memory, TempDir: c.tempDir, Stdin: in, Notice: console.Tell, AllowCommands: true}
	options.Cache, options.CacheSize = c.cache, c.cacheSize
	if c.stats {
		options.Stats = console.Note
	}
	if console.Out.Kind == shell.Terminal {
		options.Wrote = func(path string, rows, files int) {
			if os.IsPathSeparator(path[len(path)-1]) {
				path = plural.Count(files, "file") + " in " + path
			}
			console.Tell("wrote " + plural.Count(rows, "row") + " to " + path)
		}
	}
	return options
}
