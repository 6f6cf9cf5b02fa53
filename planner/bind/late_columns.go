package bind

import (
	"errors"
	"slices"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/planner/logical"
)

// failIfColumnsMayBeMissing asks for schema inference over whole files, if an unknown name may be a key that their samples lack.
func (b *binder) failIfColumnsMayBeMissing() {
	m := &TypeMismatch{errors.New("a name is missing"), map[*logical.Table][]int{}}
	for _, t := range lists.Filter(b.Tables, func(t *logical.Table) bool { return t.MayGrow() }) {
		m.Columns[t] = []int{source.LateColumns}
	}
	if len(m.Columns) > 0 {
		logical.Check(m)
	}
}

// needAllColumns notes that the answer depends on which columns the fields' files have.
func (b *binder) needAllColumns(fields []field) {
	for _, f := range fields {
		if f.from != nil && f.from.MayGrow() {
			f.from.NeedsAllColumns = true
		}
	}
}

// wantAllFiles notes that the answer depends on the columns of files that the query may not scan.
func (b *binder) wantAllFiles(fields []field) {
	if !slices.ContainsFunc(b.Tables, (*logical.Table).DefersFiles) {
		return
	}
	for _, f := range fields {
		for t := range b.scannedColumns(f.column) {
			t.Want(nil)
		}
	}
}

// noteName notes that the query names a field. If that is a name of its file, the file's first row is a header.
func (b *binder) noteName(f field) {
	if !slices.ContainsFunc(b.Tables, (*logical.Table).HeaderInDoubt) {
		return
	}
	for t, columns := range b.scannedColumns(f.column) {
		t.NamesUsed = t.NamesUsed || slices.ContainsFunc(columns, func(i int) bool { return i < t.DatasetColumns && t.Columns[i].Name == f.name })
	}
}
