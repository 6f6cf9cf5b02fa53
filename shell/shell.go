// Package shell runs scripts and the REPL: SQL statements, and the dot commands between them.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/report"
	"github.com/mrql/mrql/shell/editor"
)

// Options are what the command line says about running and printing.
type Options struct {
	Format     string            // one of Formats, or empty for the destination's default
	Output     string            // a file to write in place of standard output
	NoHeader   bool              // for csv, tsv and table
	Memory     int64             // the session's limit, which charts keep to; 0 for none
	NoInit     bool              // the REPL does without its start-up file
	Parameters map[string]string // by name in lower case
}

// Shell runs steps in a session.
type Shell struct {
	session    *mrql.Session
	console    *Console
	parameters map[string]string

	main, redirected *destination // the second is that of .output, or nil
	mode             string
	chart            report.Chart // of the next result
	title            string       // the latest
	patterns         pattern.Set
	unused           []numberStep // whose patterns no column may have taken yet
	maxRows          int
	timer            bool
	interactive      bool
	running          context.Context // of the current step
	options          Options
	noHeader         bool
	out              io.Writer // standard output: the console, or the pager of a step

	// Of the REPL.
	life     context.Context // ends with it
	keys     *editor.Editor
	prompted bool   // the start-up file has run
	pager    string // a command, or empty
	draft    string // for .edit
}

const defaultMaxRows = 40

// mostKeptUnasked is the packed bytes of a result that the REPL keeps in case _ follows. The copy must cost little time.
const mostKeptUnasked = 64 << 20

// New returns a Shell. Unless it fails, either Run or Interact must follow, once.
func New(session *mrql.Session, console *Console, options Options) (s *Shell, err error) {
	s = &Shell{session: session, console: console, parameters: options.Parameters, mode: options.Format, maxRows: defaultMaxRows}
	s.options, s.noHeader, s.out = options, options.NoHeader, console
	s.main = &destination{shell: s}
	if !isStdout(options.Output) {
		s.main, err = s.createFile(options.Output, options.Format)
	}
	return s, err
}

func isStdout(path string) bool { return path == "" || path == "-" || path == "/dev/stdout" }

// Run runs scripts up to their first error. Files appear only if there is none.
func (s *Shell) Run(ctx context.Context, scripts ...Script) error {
	return s.end(ctx, s.run(ctx, scripts...))
}

// end completes the files, unless err is other than an Exit.
func (s *Shell) end(ctx context.Context, err error) error {
	s.running = ctx
	status, exits := errors.AsType[Exit](err)
	if exits {
		err = nil
	}
	for _, d := range []*destination{s.redirected, s.main} {
		// With no file left to publish, the work is done, and an interrupt comes too late to count.
		if d != nil && d.file != nil {
			err = cmp.Or(err, ctx.Err())
		}
		if d != nil && err == nil {
			err = d.commit()
		} else if d != nil {
			d.abort()
		}
	}
	if err == nil && status != 0 {
		return status
	}
	return err
}

// run runs nothing unless every step passes its check.
func (s *Shell) run(ctx context.Context, scripts ...Script) error {
	s.running = ctx
	c := checker{Shell: s, variables: map[string]string{}}
	for _, script := range scripts {
		if err := c.add(script); err != nil {
			return err
		}
	}
	for _, path := range append(c.outputs, s.main.path) {
		if slices.ContainsFunc(c.scripts, func(script os.FileInfo) bool { return isFileAt(path, script) }) {
			return fmt.Errorf("cannot write results over %s, which is the script", path)
		}
	}
	if !s.interactive { // at the prompt, more is to come
		if err := c.checkOptions(); err != nil {
			return err
		}
	}
	for i, action := range c.actions {
		s.running = ctx
		if i+1 < len(c.actions) {
			s.running = mrql.WithMoreToCome(ctx)
		}
		if err := cmp.Or(ctx.Err(), s.paged(action.run)); err != nil {
			return action.failure(err)
		}
	}
	return c.checkReport()
}

// An action is a step that has passed its check.
type action struct {
	*step
	run func() error
}

// A checker turns steps into actions, without running any.
type checker struct {
	*Shell
	actions    []action
	step       *step             // of the command that is being checked
	chartStep  *step             // the latest .chart or .tiles
	variables  map[string]string // that the steps so far set, without their values
	reading    []os.FileInfo     // the scripts that .read is within
	scripts    []os.FileInfo     // all that were read
	outputs    []string          // the paths that .output names
	folder     string            // from which .read takes a path, if not the working folder
	mentioned  []string          // the parameters that the steps use
	setsFormat bool              // a step is .mode or .output
	readsLast  bool              // a step may name the last result
	prints     bool              // a step has a result, or prose
	writes     bool              // a step has INTO
}

// A CallError is a fault in the command line, found after the flags were read.
type CallError struct{ Err error }

func (e CallError) Error() string { return e.Err.Error() }

// checkOptions refuses the options that would do nothing.
func (c *checker) checkOptions() error {
	for _, name := range slices.Sorted(maps.Keys(c.parameters)) {
		if !slices.Contains(c.mentioned, name) {
			hint := ""
			if nearest := suggest.Nearest(name, c.mentioned); nearest != "" {
				hint = "; did you mean " + nearest + "?"
			}
			return CallError{fmt.Errorf("-p gives the parameter %s, but the script never uses $%[1]s%s", name, hint)}
		}
	}
	if c.options.NoHeader && !c.setsFormat && !hasHeader(c.main.format()) {
		return CallError{fmt.Errorf("--no-header is for table, csv and tsv, not %s", c.main.format())}
	}
	if c.options.NoHeader && c.writes && !c.prints {
		return CallError{errors.New("--no-header is for printed results; write INTO 'path' (header => false)")}
	}
	if c.main.file != nil && !c.prints {
		return CallError{noResultFor(c.main.path)}
	}
	return nil
}

func (c *checker) add(script Script) error {
	if script.file != nil {
		c.scripts, c.reading = append(c.scripts, script.file), append(c.reading, script.file)
		defer func() { c.reading = c.reading[:len(c.reading)-1] }()
	}
	if script.isInit {
		defer func(outer string) { c.folder = outer }(c.folder)
		c.folder = filepath.Dir(script.Name)
	}
	for _, step := range script.steps() {
		check := c.statement
		if step.isCommand() {
			check = c.command
		}
		if step.err != nil {
			return step.failure(step.err)
		}
		run, err := check(step)
		if err != nil {
			return step.failure(err)
		}
		if run != nil {
			c.actions = append(c.actions, action{step, run})
		}
	}
	return nil
}

func (c *checker) statement(step *step) (func() error, error) {
	statements, err := c.check(step.text())
	if err != nil {
		_, err = c.check(step.padded())
		return nil, err
	}
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *parser.SetVariable:
			if statement.Value != nil {
				c.variables[strings.ToLower(statement.Name)] = ""
			}
		case *parser.QueryStatement:
			c.writes = c.writes || statement.Into != nil
		}
	}
	hasResult := slices.ContainsFunc(statements, engine.HasResult)
	c.prints = c.prints || hasResult
	for i := range step.tokens {
		c.readsLast = c.readsLast || step.token(i) == "_" || step.token(i) == `"_"`
	}
	return func() error {
		if c.readsLast {
			c.running = engine.WithResultKept(c.running, math.MaxInt64)
		} else if c.interactive {
			c.running = engine.WithResultKept(c.running, mostKeptUnasked)
		}
		return step.asIfPadded(c.timed(step.text(), hasResult))
	}, nil
}

func (c *checker) check(sql string) ([]parser.Statement, error) {
	session, names, values := (*engine.Session)(c.session), c.noteParameters(sql), map[string]string{}
	for _, name := range names {
		if _, isSet := c.variables[name]; isSet {
			values[name] = ""
		}
	}
	maps.Copy(values, c.parameters)
	if statements, err := session.Check(sql, arguments(values, names)...); err == nil {
		return statements, nil
	}
	// With every name, the error can suggest the nearest.
	values = maps.Clone(c.variables)
	maps.Copy(values, c.parameters)
	return session.Check(sql, arguments(values, slices.Collect(maps.Keys(values)))...)
}

// checkParameter is a value for fillIn that only checks that there will be one.
func (c *checker) checkParameter(name string) (string, error) {
	_, err := c.check("SELECT $" + name)
	return "0", err
}

func (c *checker) noteParameters(sql string) []string {
	names := parametersIn(sql)
	c.mentioned = append(c.mentioned, names...)
	return names
}

// parametersIn returns names in lower case, each once.
func parametersIn(sql string) (names []string) {
	if !strings.Contains(sql, "$") {
		return nil
	}
	for _, token := range mrql.Tokens(sql) {
		if token.Kind == mrql.ParameterToken {
			names = append(names, strings.ToLower(sql[token.Start+1:token.End]))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func arguments(values map[string]string, names []string) (arguments []any) {
	for _, name := range names {
		if value, given := values[name]; given {
			arguments = append(arguments, mrql.Named(name, mrql.Untyped(value)))
		}
	}
	return arguments
}

func (s *Shell) timed(sql string, hasResult bool) error {
	start := time.Now()
	err := s.exec(sql, hasResult)
	if err == nil && s.timer {
		took := time.Since(start)
		if p, holds := s.out.(*pager); holds {
			err = p.release()
		}
		s.console.Note([]string{fmt.Sprintf("Time: %.3f s", took.Seconds())})
	}
	return err
}

// exec runs one statement.
func (s *Shell) exec(sql string, hasResult bool) error {
	out, err := s.destination().output()
	if err != nil {
		return err
	}
	if p, ok := out.(presenter); ok {
		p.Present(s.title, &s.patterns)
	}
	if _, isBook := out.(workbook); isBook && s.chart.Kind != "" && s.chart.Kind != report.Tiles {
		s.console.Note([]string{"the workbook has the rows of the " + string(s.chart.Kind) + " chart, but not the chart; -o name.html draws it"})
	}
	if _, draws := out.(document); !draws {
		if s.chart = (report.Chart{}); s.interactive && s.destination().file == nil {
			s.destination().current = nil // at the prompt, each result stands alone
		}
	}
	ctx := s.running
	if d := s.destination(); d.file == nil || !d.isTerminal() { // else the console cannot make way for results
		watched, stop := s.console.watch(ctx)
		defer stop()
		ctx = watched
	}
	if err = s.session.Exec(ctx, out, sql, arguments(s.parameters, parametersIn(sql))...); err == nil && hasResult {
		s.destination().used = true
		s.usePatterns(out)
	}
	return err
}

func (s *Shell) destination() *destination { return cmp.Or(s.redirected, s.main) }

// unquote returns what stands between a pair of quotes, and any other text as it is.
func unquote(text string) string {
	for _, quote := range []string{`'`, `"`} {
		if len(text) >= 2 && text[:1] == quote && text[len(text)-1:] == quote {
			if inner := text[1 : len(text)-1]; !strings.Contains(strings.ReplaceAll(inner, quote+quote, ""), quote) {
				return strings.ReplaceAll(inner, quote+quote, quote)
			}
		}
	}
	return text
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
