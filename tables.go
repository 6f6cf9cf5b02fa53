package mrql

import (
	"context"
	"io"
	"io/fs"
	"iter"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/engine/gotable"
	"github.com/mrql/mrql/vector"
)

// AddTable names a file, glob or folder, which is opened only if a query uses
// it. An empty name stands for the path's base name up to its first dot, which must be free.
//
// Like AddSlice, AddSeq, AddReader and AddFS, it replaces any table that one of them has
// added under that name. A statement that has begun goes on with the old table.
func (s *Session) AddTable(name, path string) error { return s.engine().AddTable(name, path) }

// RemoveTable removes a table that the program has added. A statement that has begun goes on with it.
func (s *Session) RemoveTable(name string) error { return s.engine().RemoveTable(name) }

// AddSlice makes rows a table, which is read in place: they must not change while a query runs.
//
// Each exported field of a struct, or of a pointer to one, is a column. Its first tag among mrql,
// db and json renames it, or with "-" leaves it out. A T such as int is one column, named value.
func AddSlice[T any](s *Session, name string, rows []T) error {
	table, err := gotable.Slice(name, rows)
	return s.engine().AddUserTable(name, table, err)
}

// AddSeq is AddSlice for an iterator. Each statement that uses the table ranges
// over it once, and only as far as it needs; concurrent ones do so at the same time.
func AddSeq[T any](s *Session, name string, rows iter.Seq[T]) error {
	return AddSeq2(s, name, func(yield func(T, error) bool) {
		for row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	})
}

// AddSeq2 is AddSeq for an iterator that can fail. Its first error becomes the query's.
func AddSeq2[T any](s *Session, name string, rows iter.Seq2[T, error]) error {
	table, err := gotable.Seq(name, rows)
	return s.engine().AddUserTable(name, table, err)
}

// AddReader makes r stand in for the file of a name such as "orders.csv", whose
// extension gives the format, and makes that the table orders. It is read once,
// as far as queries need, and the session keeps a copy for later ones.
func (s *Session) AddReader(name string, r io.Reader) error { return s.engine().AddReader(name, r) }

// AddFS makes files stand in for the folder of a name, so that a query can read
// 'name/2026/*.csv'. The whole of it becomes the table of that name.
func (s *Session) AddFS(name string, files fs.FS) error { return s.engine().AddFS(name, files) }

// TableInfo describes a name that FROM can use.
type TableInfo struct {
	Name string
	Path string // of a named file, glob or folder
	View bool
}

// Tables returns the session's tables and views, in name order.
func (s *Session) Tables() []TableInfo {
	return convert(s.engine().Tables(), func(t engine.TableInfo) TableInfo { return TableInfo(t) })
}

// Describe returns the columns of a FROM item, given as SQL. It reads only a sample, gives no notices, and refuses a pipe.
func (s *Session) Describe(ctx context.Context, from string, args ...any) (columns []vector.Column, err error) {
	return s.engine().Describe(ctx, from, args...)
}

// Macros returns the names of the session's macros that give a value, and of those that give a table.
func (s *Session) Macros() (scalars, tables []string) { return s.engine().Macros() }
