package engine

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mrql/mrql/engine/gofunc"
	"github.com/mrql/mrql/engine/govalue"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// Query runs the statements of sql, and returns once the first rows of the last one are ready.
func (s *Session) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	parsed, err := s.parse(sql, args)
	if err != nil {
		return nil, inScript(sql, err)
	}
	return s.stream(ctx, func(ctx context.Context, c *cursor) (err error) {
		for i := 0; err == nil && i < len(parsed.statements); i++ {
			var out Output = Discard{}
			if i+1 == len(parsed.statements) {
				out = c
			}
			err = s.runStatement(ctx, parsed, i, out)
		}
		return inScript(sql, err)
	})
}

// Rows is a result that is made as it is read, for one goroutine.
type Rows struct {
	cursor   *cursor
	stop     func()
	batch    *vector.Batch // nil once the rows have ended
	row      int
	scanners []govalue.Scanner
	structs  govalue.StructScanner
	err      error
}

// A cursor is the Output that feeds a Rows. Its fields are set before the first batch is sent, or the channel closed.
type cursor struct {
	Discard
	ctx     context.Context
	batches chan *vector.Batch
	spare   chan *vector.Batch // those that have been read, for their memory
	columns []vector.Column
	stats   Stats
	err     error
}

func (s *Session) stream(ctx context.Context, run func(context.Context, *cursor) error) (*Rows, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(s.life, func() { cancel(ErrClosed) })
	c := &cursor{ctx: ctx, batches: make(chan *vector.Batch), spare: make(chan *vector.Batch, 2)}
	go func() {
		defer close(c.batches)
		// The caller could not recover from a panic here, as one in its fs.FS.
		c.err = gofunc.Guard("the query", func() error { return run(ctx, c) })
	}()
	r := &Rows{cursor: c, stop: func() { unhook(); cancel(nil) }}
	if r.fetch(); r.err != nil {
		return nil, r.err
	}
	r.row, r.scanners = -1, make([]govalue.Scanner, len(c.columns))
	return r, nil
}

func (r *Rows) fetch() {
	if r.batch != nil {
		r.cursor.spare <- r.batch // there are never more than two
	}
	if r.row, r.batch = 0, <-r.cursor.batches; r.batch == nil {
		r.end(r.cursor.err)
	}
}

// end stops the work, and waits until it has let go of everything.
func (r *Rows) end(err error) {
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(r.cursor.ctx), ErrClosed) {
		err = ErrClosed
	}
	r.stop()
	for range r.cursor.batches {
	}
	r.batch, r.err = nil, cmp.Or(r.err, err)
}

// Next moves to the next row, and closes the rows if there is none.
func (r *Rows) Next() bool {
	if r.batch == nil {
		return false
	}
	if err := r.cursor.ctx.Err(); err != nil {
		r.end(err)
	} else if r.row++; r.row == r.batch.Len {
		r.fetch()
	}
	return r.batch != nil
}

// Scan copies the row's columns to the destinations, or to the fields of the only one.
func (r *Rows) Scan(destinations ...any) error {
	if r.batch == nil || r.row < 0 {
		return errors.New("there is no row to scan: call Next first")
	}
	if len(destinations) == 1 {
		if fields, err := r.structs.Fields(r.cursor.columns, destinations[0]); err != nil {
			return err
		} else if fields != nil {
			return r.scan(fields)
		}
	}
	return r.scan(destinations)
}

func (r *Rows) scan(destinations []any) error {
	if len(destinations) != len(r.scanners) {
		return fmt.Errorf("the result has %s, but Scan was given %s", plural.Count(len(r.scanners), "column"), plural.Count(len(destinations), "destination"))
	}
	for i, destination := range destinations {
		if err := r.scanners[i].Scan(r.batch.Columns[i], r.row, destination); err != nil {
			return fmt.Errorf("column %s: %w", parser.QuoteName(r.cursor.columns[i].Name), err)
		}
	}
	return nil
}

// Values sets a value for each column of the row, as Scan would an any.
func (r *Rows) Values(values []driver.Value) {
	for i, column := range r.batch.Columns[:len(values)] {
		values[i] = r.scanners[i].Value(column, r.row)
	}
}

// Collect reads all the rows, each as Scan would into a new T, and closes them.
func Collect[T any](r *Rows) ([]T, error) {
	defer r.end(nil)
	all, row, t := []T{}, new(T), reflect.TypeFor[T]()
	isPointer := t.Kind() == reflect.Pointer && govalue.TakesRow(t.Elem())
	var destination any = row
	for r.Next() {
		if *row = *new(T); isPointer {
			destination = reflect.New(t.Elem()).Convert(t).Interface()
			*row, _ = destination.(T)
		}
		if err := r.Scan(destination); err != nil {
			return nil, err
		}
		if len(all) == cap(all) { // append's smaller steps would copy a long result five times
			all = slices.Grow(all, max(len(all), r.batch.Len))
		}
		all = append(all, *row)
	}
	if r.err != nil {
		return nil, r.err
	}
	return all, nil
}

// Columns returns the names and types of the columns. A statement without a result has none.
func (r *Rows) Columns() []vector.Column { return slices.Clone(r.cursor.columns) }

// Err returns the error that ended the rows early, if one did.
func (r *Rows) Err() error { return r.err }

// Stats returns the plan and its counters, once every row has been read.
func (r *Rows) Stats() Stats {
	if r.batch != nil {
		return Stats{}
	}
	return r.cursor.stats
}

// Close stops the query and frees all that it holds. It may be called again, and its error is always nil.
func (r *Rows) Close() error {
	r.end(nil)
	return nil
}

func (c *cursor) Start(columns []vector.Column) error {
	c.columns = columns
	return nil
}

// Rows sends a copy, since a cancelled query does not wait for its reader to finish with a batch.
func (c *cursor) Rows(rows *vector.Batch) error {
	copied := new(vector.Batch)
	select {
	case copied = <-c.spare:
		copied.Clear()
	default:
	}
	copied.Append(rows, nil)
	select {
	case c.batches <- copied:
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func (c *cursor) Plan(lines []string) error {
	text := vector.New(vector.Varchar.Type(), len(lines))
	for i, line := range lines {
		text.SetText(i, []byte(line))
	}
	c.columns = []vector.Column{{Name: "plan", Type: text.Type}}
	return c.Rows(&vector.Batch{Columns: []*vector.Vector{text}, Len: len(lines)})
}
