package source

import (
	"context"
	"slices"

	"github.com/mrql/mrql/formats/format"
)

// UserTable opens, for one statement, rows that the program holds.
type UserTable func(ctx context.Context, env Env) UserDataset

// UserDataset is a Dataset without files.
type UserDataset interface {
	format.Dataset
	Splittable() bool
	Close() error
}

// Open returns the table, under a name for messages.
func (u UserTable) Open(ctx context.Context, name string, env Env) *Table {
	dataset := u(ctx, env)
	return &Table{Name: name, Format: "Go values", Zone: env.Zone, Columns: dataset.Columns(), Dataset: dataset, DatasetColumns: len(dataset.Columns())}
}

// Waits reports whether reading may have to wait, for any time, on whatever produces the rows.
func (t *Table) Waits() bool {
	if own, ok := t.Dataset.(UserDataset); ok {
		return !own.Splittable()
	}
	return slices.ContainsFunc(t.Files, func(f File) bool { return f.Size < 0 })
}

// IsUserTable reports whether the rows are held by the program.
func (t *Table) IsUserTable() bool {
	_, ok := t.Dataset.(UserDataset)
	return ok
}
