package engine

import (
	"cmp"
	"context"
	"sync"

	"github.com/mrql/mrql/parser"
)

// Exec runs the statements of sql in order, and passes their results to out, which may be nil.
func (s *Session) Exec(ctx context.Context, out Output, sql string, args ...any) error {
	parsed, err := s.parse(sql, args)
	if out == nil {
		out = Discard{}
	}
	for i := 0; err == nil && i < len(parsed.statements); i++ {
		err = s.runStatement(ctx, parsed, i, out)
	}
	return inScript(sql, err)
}

// Check parses sql and matches its parameters with args. The caller must not change the statements.
func (s *Session) Check(sql string, args ...any) ([]parser.Statement, error) {
	parsed, err := s.parse(sql, args)
	if err == nil {
		s.checked.keep(sql, parsed.statements)
	}
	return parsed.statements, inScript(sql, err)
}

// HasResult reports whether a statement gives its Output rows or a plan.
func HasResult(statement parser.Statement) bool {
	query, isQuery := statement.(*parser.QueryStatement)
	_, explains := statement.(*parser.Explain)
	return explains || isQuery && query.Into == nil
}

type moreToComeKey struct{}

// WithMoreToCome returns a context under which statements keep a copy of any pipe that they read.
func WithMoreToCome(ctx context.Context) context.Context {
	return context.WithValue(ctx, moreToComeKey{}, true)
}

// A script is statements whose parameters all have values, or get them from an earlier SET VARIABLE.
type script struct {
	statements []parser.Statement
	arguments  arguments
}

func (s *Session) parse(sql string, args []any) (parsed script, err error) {
	if parsed.statements, err = s.checked.parse(sql); err == nil {
		parsed.arguments, err = s.argumentsFor(parsed.statements, args)
	}
	return parsed, err
}

// maxChecked is the bytes of SQL whose trees a session keeps from Check until they are run.
const maxChecked = 64 << 10

// checkedTexts saves parsing a text twice. Each tree is given out once, since running it binds its parameters.
type checkedTexts struct {
	mutex sync.Mutex
	trees map[string][]parser.Statement
	size  int
}

func (c *checkedTexts) keep(sql string, statements []parser.Statement) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.trees == nil {
		c.trees = map[string][]parser.Statement{}
	}
	if _, kept := c.trees[sql]; !kept && c.size+len(sql) <= maxChecked {
		c.trees[sql], c.size = statements, c.size+len(sql)
	}
}

func (c *checkedTexts) parse(sql string) ([]parser.Statement, error) {
	c.mutex.Lock()
	statements, kept := c.trees[sql]
	if delete(c.trees, sql); kept {
		c.size -= len(sql)
	}
	c.mutex.Unlock()
	if kept {
		return statements, nil
	}
	return parser.Parse(sql)
}

func (s *Session) runStatement(ctx context.Context, parsed script, i int, out Output) error {
	statement, options := parsed.statements[i], s.planning
	options.KeepInput = i+1 < len(parsed.statements) || ctx.Value(moreToComeKey{}) != nil
	if explain, ok := statement.(*parser.Explain); ok {
		options.Counted, options.Explained = options.Counted || explain.Analyze, true
	} else if _, ok := out.(*cursor); ok {
		options.Counted = true
	}
	parsed.arguments.bind(statement)
	if name := changedTable(statement); name != "" {
		unlock, err := s.lockTable(ctx, name)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return s.perform(ctx, options, func(q *query) (err error) {
		defer func() { err = cmp.Or(err, q.protectNamed(statement)) }()
		if counter, ok := out.(interface{ Affected(rows int64) }); ok {
			defer func() { counter.Affected(q.affected) }()
		}
		if c, ok := out.(*cursor); ok {
			defer func() { c.stats = q.stats }()
		}
		switch statement := statement.(type) {
		case *parser.CreateView:
			return q.createView(statement)
		case *parser.CreateMacro:
			return q.createMacro(statement)
		case *parser.Drop:
			return s.drop(statement)
		case *parser.SetVariable:
			return q.setVariable(statement, parsed.arguments)
		case *parser.SetTimeZone:
			return q.setTimeZone(statement)
		case *parser.Ignored:
			if notice := s.options.Notice; notice != nil && statement.Notice != "" {
				notice(statement.Notice)
			}
			return nil
		case *parser.Explain:
			defer func() { q.analysis = nil }() // out has it
			return q.explain(statement, out)
		}
		return q.run(statement, out)
	})
}
