package sqldriver

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/parser"
)

type conn struct {
	session *mrql.Session
	close   func() error
}

func (c *conn) Close() error { return c.close() }

func (*conn) Begin() (driver.Tx, error) {
	return nil, errors.New("mrql has no transactions: each statement takes effect whole or not at all")
}

// Prepare only checks the grammar. A plan depends on the files and arguments, so each run makes its own.
func (c *conn) Prepare(query string) (driver.Stmt, error) {
	if _, err := parser.Parse(query); err != nil {
		return nil, &mrql.ScriptError{Script: query, Err: err}
	}
	return &stmt{c, query}, nil
}

// CheckNamedValue leaves every argument to the session, which knows more types than package sql.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	var out rowCounter
	err := c.session.Exec(ctx, &out, query, arguments(args)...)
	return out.affected, err
}

// A rowCounter drops results, and adds up the rows that statements store, change or delete.
type rowCounter struct {
	engine.Discard
	affected driver.RowsAffected
}

func (r *rowCounter) Affected(rows int64) { r.affected += driver.RowsAffected(rows) }

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	result, err := (*engine.Session)(c.session).Query(ctx, query, arguments(args)...)
	if err != nil {
		return nil, err
	}
	return newRows(result), nil
}

func arguments(values []driver.NamedValue) []any {
	args := make([]any, len(values))
	for i, value := range values {
		if args[i] = value.Value; value.Name != "" {
			args[i] = mrql.Named(value.Name, value.Value)
		}
	}
	return args
}

type stmt struct {
	conn  *conn
	query string
}

func (*stmt) Close() error  { return nil }
func (*stmt) NumInput() int { return -1 }

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (s *stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), unnamed(args))
}

func (s *stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), unnamed(args))
}

func unnamed(values []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(values))
	for i, value := range values {
		named[i].Value = value
	}
	return named
}
