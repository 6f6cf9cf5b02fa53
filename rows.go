package mrql

import (
	"context"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/vector"
)

// Query runs the statements of sql, as Exec does, and returns the rows of the last.
// It returns once the first rows are ready. The caller must read them all, or Close.
func (s *Session) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	return newRows(s.engine().Query(ctx, sql, args...))
}

// Rows is a result that is made as it is read, for one goroutine.
type Rows struct{ rows *engine.Rows }

func newRows(rows *engine.Rows, err error) (*Rows, error) {
	if err != nil {
		return nil, err
	}
	return &Rows{rows}, nil
}

// Next moves to the next row, and reports whether there is one. If not, the rows are closed, and Err tells why.
func (r *Rows) Next() bool { return r.rows.Next() }

// Scan copies the row's columns to where the pointers point: a bool, a number,
// a string, []byte, time.Time, time.Duration, json.RawMessage, big.Rat, any or
// an sql.Scanner. NULL needs a pointer to a pointer, or sql.Null. A value that
// does not fit is an error; only floats round.
//
// A lone pointer to a struct takes the whole row. Each column fills the field whose tag (mrql, db or json)
// or name is the column's, in any letter case, as user_id fills UserID. A column without a field is an error.
func (r *Rows) Scan(destinations ...any) error { return r.rows.Scan(destinations...) }

// Collect reads all the rows of a query, each as Scan would into a new T, and closes them:
//
//	boats, err := mrql.Collect[Boat](session.Query(ctx, "FROM 'boats.csv'"))
func Collect[T any](rows *Rows, err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	return engine.Collect[T](rows.rows)
}

// Columns returns the names and types of the columns. A statement without a result has none.
func (r *Rows) Columns() []vector.Column { return r.rows.Columns() }

// Err returns the error that ended the rows early, if one did.
func (r *Rows) Err() error { return r.rows.Err() }

// Stats returns the plan and its counters, once every row has been read.
func (r *Rows) Stats() Stats { return newStats(r.rows.Stats()) }

// Close stops the query and frees all that it holds. It may be called again, and its error is always nil.
func (r *Rows) Close() error { return r.rows.Close() }
