package bind

import (
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/temporary"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// LastResult is the key in Catalog.Temporaries of the table _, which any other table of that name hides. No statement can name the key.
const LastResult = ""

// noteResult keeps what the types of a result's columns do not say.
func (b *binder) noteResult(r result) result {
	if b.KeepsResult {
		b.resultColumns = lists.Map(r.fields, func(f field) storedColumn { return b.columnLike(f.name, f.column) })
	}
	return r
}

// ResultTable returns the table _ for the rows of the latest plan. If lost is set, to read it is an error.
func (c *Context) ResultTable(columns []vector.Column, rows *temporary.Rows, lost error) *Temporary {
	t := &Temporary{Name: "_", Rows: rows, columns: make([]storedColumn, len(columns)), lost: lost}
	copy(t.columns, c.resultColumns)
	for i, column := range format.DistinctColumns(columns) {
		t.columns[i].Name, t.columns[i].stored = column.Name, column.Type
	}
	return t
}

func (b *binder) lastResult(at parser.Node) relation {
	t := b.catalog.Temporaries.Get(LastResult)
	if t == nil {
		fail(at, "there is no table named _; in the REPL and in scripts, it is the last result once there is one")
	} else if t.lost != nil {
		fail(at, "the last result was not kept: %v; CREATE TABLE name AS ... keeps all the rows of a query", t.lost)
	}
	return b.temporaryTable(t)
}
