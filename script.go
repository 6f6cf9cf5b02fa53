package mrql

import (
	"context"
	"database/sql"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/parser"
)

// MaxSQL is the most bytes that a script may have.
const MaxSQL = parser.MaxText

// Exec runs the statements of sql in order, and passes their results to out, or
// drops them if out is nil. It runs none unless Check passes, and stops at the
// first error, which is a *ScriptError.
//
// Plain arguments serve ? and $1, and Named ones $name. They are bound as values, and never become SQL.
func (s *Session) Exec(ctx context.Context, out Output, sql string, args ...any) error {
	return s.engine().Exec(ctx, out, sql, args...)
}

// Check reports whether sql can be parsed, whether each of its parameters has
// an argument or an earlier SET VARIABLE, and each argument a parameter. It runs nothing and opens no file.
func (s *Session) Check(sql string, args ...any) error {
	_, err := s.engine().Check(sql, args...)
	return err
}

// WithMoreToCome returns a context for statements that others will follow, so
// that they keep a copy of any pipe that they read. Within one Exec that goes without saying.
func WithMoreToCome(ctx context.Context) context.Context { return engine.WithMoreToCome(ctx) }

// NamedArg is an argument for $name.
type NamedArg = sql.NamedArg

// Named returns the argument for $name, in any case. It overrides SET VARIABLE. One that the SQL never uses is an error.
func Named(name string, value any) NamedArg { return sql.Named(name, value) }

// Untyped is a string argument that a person typed. It takes the type that its place
// needs: a number, a date, text or a path. Where any would do it is what it
// spells exactly, so 5 is a number and 0460 is text.
type Untyped = engine.Untyped

// Blob is bytes that SQL takes as a BLOB, where it takes a []byte as text.
type Blob = govalue.Blob

// Instant is a time that is always a TIMESTAMPTZ. A time.Time is a TIMESTAMP while the session's zone is UTC.
type Instant = govalue.Instant
