package planner

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/nested"
	"github.com/mrql/mrql/internal/suggest"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// A binder makes one plan. It gives up by panicking with a failure.
type binder struct {
	*Planner
	columns, queries, joins int
	origins                 map[int]origin             // of the columns that scans give
	lineage                 map[int][]*expr.Expr       // what other columns are computed from
	places                  map[*expr.Expr]parser.Node // where a column was referred to
	shapes                  map[int]*nested.Shape      // of JSON columns, as far as they were needed
	allColumnsOf            map[*table]bool            // a key that the sample lacks would change the answer
	untyped                 map[*expr.Expr]string      // the constants that are Untypeds, as written
	openViews               []*parser.CreateView
	viewUse                 parser.Node // where the statement names the first of openViews
	castsExactly            bool
}

type origin struct {
	table  *table
	column int
}

func newBinder(p *Planner) *binder {
	return &binder{
		Planner: p, origins: map[int]origin{}, lineage: map[int][]*expr.Expr{}, places: map[*expr.Expr]parser.Node{},
		shapes: map[int]*nested.Shape{}, allColumnsOf: map[*table]bool{}, untyped: map[*expr.Expr]string{},
	}
}

// A relation is a bound query or table.
type relation struct {
	node   *node
	fields []field
	order  ordering
	keyed  bool // order comes from GROUP BY, or from an ORDER BY that a LIMIT has carried out
}

// A field is a column by the name that a query knows it under.
type field struct {
	table, name string
	column      *expr.Expr
	constant    *expr.Expr // what the select list wrote, if that is a constant
	from        *table     // if the column is a table's own
	hidden      bool       // left out of *
	merged      bool       // USING has put another in its place, so it needs its table's name
}

func (r relation) columns() []*expr.Expr {
	return each(r.fields, func(f field) *expr.Expr { return f.column })
}

func (b *binder) newColumn(name string, t vector.Type, from ...*expr.Expr) *expr.Expr {
	b.columns++
	if len(from) > 0 {
		b.lineage[b.columns] = from
	}
	return expr.NewColumn(b.columns, name, t)
}

// define returns a new column for a value. Without a name, plans show it as the value.
func (b *binder) define(name string, value *expr.Expr) definition {
	if name == "" {
		name = value.String()
	}
	return definition{b.newColumn(name, value.Type, value), value}
}

func (b *binder) defineEach(values []*expr.Expr) []definition {
	return each(values, func(value *expr.Expr) definition { return b.define("", value) })
}

// placeOf returns where the query referred to a column.
func (b *binder) placeOf(reference *expr.Expr) parser.Node {
	return cmp.Or[parser.Node](b.places[reference], nowhere)
}

// inStatement returns a node's place in the statement's own text, which lacks that of views.
func (b *binder) inStatement(at parser.Node) parser.Pos {
	return cmp.Or(b.viewUse, at).Position()
}

func fail(at parser.Node, format string, args ...any) {
	panic(failure{parser.Errorf(at, format, args...)})
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func didYouMean(name string, known []string) string {
	if nearest := suggest.Nearest(name, known); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}

// A typeMismatch is an error that other types of some columns might not give.
type typeMismatch struct {
	error
	columns map[*table][]int
}

func (m *typeMismatch) Unwrap() error { return m.error }

// mismatch fails because of the types of some expressions.
func (b *binder) mismatch(at parser.Node, exprs []*expr.Expr, format string, args ...any) {
	b.failOnTypes(parser.Errorf(at, "%s%s", fmt.Sprintf(format, args...), b.whyText(exprs)), exprs...)
}

func (b *binder) failOnTypes(err error, exprs ...*expr.Expr) {
	m := &typeMismatch{err, map[*table][]int{}}
	seen := columnSet{}
	var trace func(exprs []*expr.Expr)
	trace = func(exprs []*expr.Expr) {
		for column := range mentioned(exprs...) {
			if o, ok := b.origins[column]; ok {
				m.columns[o.table] = append(m.columns[o.table], o.column)
			} else if !seen[column] {
				seen[column] = true
				trace(b.lineage[column])
			}
		}
	}
	trace(exprs)
	panic(failure{m})
}

// A textColumn is a column of a file, or a path into one, that is text with a telling cell.
type textColumn struct {
	source.Column
	written string // as a query would
	reader  string // whose nullstr applies to it; empty for a path
}

// textSource returns the textColumn that e passes on unchanged, or nil.
func (b *binder) textSource(e *expr.Expr) *textColumn {
	if e.Type == varchar && isCall(e, functions.JSONScalar) {
		if shape := b.shapeOf(e.Args[0]); shape.Example != nil && shape.Example.Path != "" {
			return &textColumn{source.Column{Mostly: shape.Mostly, Example: format.CellOf(e.String(), shape.Example)}, e.String(), ""}
		}
	}
	if !isColumn(e) || e.Type != varchar {
		return nil
	}
	if o, ok := b.origins[e.Column]; ok && o.table.Columns[o.column].Example != nil {
		reader := "read_csv"
		switch o.table.Format {
		case "json", "xlsx":
			reader = "read_" + o.table.Format
		case "parquet":
			reader = ""
		}
		return &textColumn{o.table.Columns[o.column], parser.QuoteName(o.table.Columns[o.column].Name), reader}
	}
	for _, from := range b.lineage[e.Column] {
		if column := b.textSource(from); column != nil {
			return column
		}
	}
	return nil
}

// whyText shows the cell that made a column among exprs text.
func (b *binder) whyText(exprs []*expr.Expr) string {
	for _, e := range exprs {
		if column := b.textSource(e); column != nil {
			why := fmt.Sprintf("\n%s is text because of %s", column.written, column.Example)
			if column.Mostly == vector.Null || column.Example.Advice != "" { // the cell is no stray word, so making it NULL would lose data
				return why
			}
			why += fmt.Sprintf("\nTRY_CAST(%s AS %s) makes such cells NULL", column.written, column.Mostly)
			if column.reader != "" {
				why += "; so does naming them in " + column.reader + "'s nullstr"
			}
			return why
		}
	}
	return ""
}

// checkSortable refuses to go by the alphabet in a column that is text only because of a stray word.
func (b *binder) checkSortable(at parser.Node, what string, exprs ...*expr.Expr) {
	for _, e := range exprs {
		if column := b.textSource(e); column != nil && column.Mostly != vector.Null {
			fail(at, "%s would go by the alphabet, though most of %s is %s%s\nWrite %[2]s::VARCHAR, or set its type with types, if the alphabet is what you want",
				what, column.written, column.Mostly, b.whyText([]*expr.Expr{e}))
		}
	}
}

func typeNames(exprs []*expr.Expr) string {
	return strings.Join(each(exprs, func(e *expr.Expr) string { return typeName(e.Type) }), ", ")
}

// typeName leaves out a DECIMAL's digits.
func typeName(t vector.Type) string {
	if t.JSON {
		return t.String()
	}
	return t.Kind.String()
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
