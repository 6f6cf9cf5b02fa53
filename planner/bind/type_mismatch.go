package bind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A TypeMismatch is an error of binding that schema inference over whole tables might cure.
type TypeMismatch struct {
	error
	Columns map[*logical.Table][]int // those that the values at fault come from
}

func (m *TypeMismatch) Unwrap() error { return m.error }

// failOnMismatch fails because of the types of some expressions.
func (b *binder) failOnMismatch(at parser.Node, exprs []*expr.Expr, format string, args ...any) {
	b.failOnTypes(parser.Errorf(at, "%s%s", fmt.Sprintf(format, args...), b.whyText(exprs)), exprs...)
}

func (b *binder) failOnTypes(err error, exprs ...*expr.Expr) {
	logical.Check(&TypeMismatch{err, b.scannedColumns(exprs...)})
}

// scannedColumns returns the columns of tables that some expressions are computed from.
func (b *binder) scannedColumns(exprs ...*expr.Expr) map[*logical.Table][]int {
	columns, seen := map[*logical.Table][]int{}, map[int]bool{}
	var trace func(exprs []*expr.Expr)
	trace = func(exprs []*expr.Expr) {
		for _, column := range logical.Referenced(exprs...).Numbers() {
			if o, ok := b.Origins[column]; ok {
				columns[o.Table] = append(columns[o.Table], o.Column)
			} else if !seen[column] {
				seen[column] = true
				trace(b.Lineage[column])
			}
		}
	}
	trace(exprs)
	return columns
}

// whyText shows the cell that made a column among exprs text.
func (b *binder) whyText(exprs []*expr.Expr) string {
	for _, e := range exprs {
		for _, c := range b.textSources(e) {
			if c.Example != nil && c.Example.Path != "" {
				return c.whyText()
			}
		}
	}
	return ""
}

func (c cellSource) whyText() string {
	if c.Example == nil {
		return ""
	}
	why := fmt.Sprintf("\n%s is text because of %s", c.written, format.CellOf(c.name, c.Example))
	if c.Mostly == vector.Null || c.Example.Advice != "" { // the cell is a value in another format, so making it NULL would lose data
		return why
	}
	why += fmt.Sprintf("\nTRY_CAST(%s AS %s) makes such cells NULL", c.written, c.Mostly)
	if reader := c.reader(); reader != "" {
		why += "; so does naming them in " + reader + "'s nullstr"
	}
	return why
}

func typeNames(exprs []*expr.Expr) string {
	return strings.Join(lists.Map(exprs, func(e *expr.Expr) string { return typeName(e.Type) }), ", ")
}

// typeName leaves out a DECIMAL's digits.
func typeName(t vector.Type) string {
	if t.Kind != vector.Decimal {
		return t.String()
	}
	return t.Kind.String()
}

// IsConflict reports whether an error from reading rows contradicts what binding inferred: a type, a scale, or that a file is complete.
func IsConflict(err error) bool {
	_, wrongType := errors.AsType[*source.TypeError](err)
	_, wrongScale := errors.AsType[*expr.ScaleError](err)
	_, inJSON := errors.AsType[*format.TypeConflict](err)
	return wrongType || inJSON || wrongScale || errors.Is(err, source.ErrStartedGrowing)
}
