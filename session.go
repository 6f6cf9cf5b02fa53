// Package mrql answers SQL questions about files, by compiling each query to
// MapReduce stages and running them on every core.
package mrql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/planner"
)

// Options configure a Session. The zero value is ready to use.
type Options struct {
	Workers int       // by default, the CPUs that the process may use
	Memory  int64     // the bytes that queries may hold before they spill to TempDir; by default, DefaultMemory
	TempDir string    // by default, the system's
	Stdin   io.Reader // what the table stdin reads
	// Notice, if set, is told of what a reader passed over, such as a title above a header.
	Notice func(message string)
	// Stats, if set, gets each query's plan with its counters and times.
	Stats func(lines []string)
	// Wrote, if set, is told of the output of each INTO, once it is in place.
	Wrote func(path string, rows, files int)
}

const (
	batchSize = 2048     // rows: a few columns of them fit the first-level cache
	holdBack  = 64 << 20 // bytes
)

// Session holds named tables and views. It runs one statement at a time.
type Session struct {
	catalog  planner.Catalog
	planning planner.Options
	running  exec.Options
	options  Options

	outputFault func(operation, path string) error // nil outside tests
}

// SyntaxError is a fault at a place in the SQL: in its grammar, names or types.
type SyntaxError = parser.Error

// Open returns a new session, which the caller must Close.
func Open(options Options) *Session {
	if options.Memory <= 0 {
		options.Memory = DefaultMemory()
	}
	workers := cmp.Or(max(options.Workers, 0), int(min(int64(runtime.GOMAXPROCS(0)), 1+options.Memory/memoryPerWorker)))
	s := &Session{
		catalog:  planner.Catalog{Paths: map[string]string{}, Views: map[string]*parser.CreateView{}},
		planning: planner.Options{Workers: workers, Counted: options.Stats != nil},
		running:  exec.Options{Memory: exec.NewMemory(options.Memory, options.TempDir), Workers: workers, BatchSize: batchSize, HoldBack: holdBack},
		options:  options,
	}
	s.catalog.Env = source.Env{Pipes: new(source.Pipes), Memory: options.Memory, TempDir: options.TempDir, Notice: options.Notice}
	if options.Stdin != nil {
		s.catalog.Env.Stdin = source.NewStream(options.Stdin, options.TempDir)
	}
	return s
}

// Close frees the session's copies of standard input and other pipes.
func (s *Session) Close() error {
	err := s.catalog.Env.Pipes.Close()
	if s.catalog.Env.Stdin != nil {
		err = errors.Join(err, s.catalog.Env.Stdin.Close())
	}
	return err
}

// AddTable names a file, glob or folder, which is opened only if a query uses
// it. An empty name stands for the path's base name up to its first dot.
func (s *Session) AddTable(name, path string) error {
	name = cmp.Or(name, planner.TableName(path))
	if other, taken := s.catalog.Paths[strings.ToLower(name)]; taken {
		return fmt.Errorf("%s and %s would both be the table %s: name them as a=FILE b=FILE, or read them as one table with %[3]s='GLOB'", other, path, name)
	}
	s.catalog.Paths[strings.ToLower(name)] = path
	return nil
}

// ScriptError says which of the scripts given to Run failed.
type ScriptError struct {
	Script string
	Err    error
}

func (e *ScriptError) Error() string { return e.Err.Error() }
func (e *ScriptError) Unwrap() error { return e.Err }

// Report returns the message and, if the fault is in the SQL, its line with a caret under the place.
func (e *ScriptError) Report() string {
	at, ok := errors.AsType[*SyntaxError](e.Err)
	if !ok || at.Excerpt(e.Script) == "" {
		return e.Error()
	}
	lines := strings.Split(e.Error(), "\n")
	return strings.Join(slices.Insert(lines, 1, at.Excerpt(e.Script)), "\n")
}

// Run runs the statements of scripts in order, and passes their results to out.
// It runs none unless all can be parsed, and stops at the first error, which is a *ScriptError.
func (s *Session) Run(ctx context.Context, out Output, scripts ...string) error {
	var statements []parser.Statement
	var texts []string
	for _, script := range scripts {
		parsed, err := parser.Parse(script)
		if err != nil {
			return &ScriptError{script, err}
		}
		statements, texts = append(statements, parsed...), append(texts, slices.Repeat([]string{script}, len(parsed))...)
	}
	for i, statement := range statements {
		options := s.planning
		options.KeepInput = i+1 < len(statements)
		if err := s.runStatement(ctx, statement, options, out); err != nil {
			return &ScriptError{texts[i], err}
		}
	}
	return nil
}

func (s *Session) runStatement(ctx context.Context, statement parser.Statement, options planner.Options, out Output) (err error) {
	if explain, ok := statement.(*parser.Explain); ok && explain.Analyze {
		options.Counted = true
	}
	q := &query{Session: s, ctx: ctx, planner: planner.New(ctx, s.catalog, options)}
	defer func() { err = cmp.Or(err, q.planner.Close()) }()
	switch statement := statement.(type) {
	case *parser.CreateView:
		return s.createView(q.planner, statement)
	case *parser.DropView:
		return s.dropView(statement)
	case *parser.Explain:
		return q.explain(statement, out)
	case *parser.Describe:
		q.plan = func() (*plan.Plan, error) { return q.planner.Describe(statement) }
		err = q.show(out)
	case *parser.QueryStatement:
		err = q.run(statement, out)
	}
	if err == nil && s.options.Stats != nil {
		s.options.Stats(q.analysis)
	}
	return err
}

func (s *Session) createView(p *planner.Planner, view *parser.CreateView) error {
	name := strings.ToLower(view.Name)
	if s.catalog.Views[name] != nil && !view.Replace {
		return parser.Errorf(view, "the view %s exists: write CREATE OR REPLACE VIEW to change it", parser.QuoteName(view.Name))
	}
	if path, taken := s.catalog.Paths[name]; taken {
		return parser.Errorf(view, "%s is already the name of the file %s", parser.QuoteName(view.Name), path)
	}
	if err := p.CheckView(view); err != nil {
		return err
	}
	s.catalog.Views[name] = view
	return nil
}

func (s *Session) dropView(drop *parser.DropView) error {
	name := strings.ToLower(drop.Name)
	if s.catalog.Views[name] == nil && !drop.IfExists {
		return parser.Errorf(drop, "there is no view named %s", parser.QuoteName(drop.Name))
	}
	delete(s.catalog.Views, name)
	return nil
}
