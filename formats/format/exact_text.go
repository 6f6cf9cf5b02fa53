package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// DeclaredTypes reads the option types of a format whose files have types. It settles a column whose values may not fit.
func DeclaredTypes(options *Options) (columns []vector.Column) {
	if on, given := options.Bool("union_by_name"); given && !on {
		options.Reject("union_by_name", "is always true")
	}
	types, given := options.Get("types")
	sound := !given || types.Fields != nil
	for _, field := range types.Fields {
		name, _ := field.Value.Text()
		kind, _ := vector.KindNamed(strings.ToUpper(name))
		sound = sound && (kind == vector.Varchar || hasNanoseconds(kind))
		columns = append(columns, vector.Column{Name: field.Name, Type: kind.Type()})
	}
	if !sound {
		options.Reject("types", "takes {name: 'VARCHAR'}, or 'TIMESTAMP', 'TIMESTAMPTZ', 'TIME' or 'INTERVAL' to drop nanoseconds, not %s; cast a column to give it another type", types)
	}
	return columns
}

// hasNanoseconds reports whether a file can store a kind more finely than SQL does.
func hasNanoseconds(kind vector.Kind) bool {
	return kind == vector.Timestamp || kind == vector.TimestampTZ || kind == vector.Time || kind == vector.Interval
}

// applyTypes gives some columns of a file the types that DeclaredTypes returned, and lists those columns.
func applyTypes(columns []Column, types []vector.Column, path string) (declared []int, _ error) {
	for _, to := range types {
		column := slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, to.Name) })
		if column < 0 {
			return nil, UnknownColumn(to.Name, lists.Map(columns, func(c Column) string { return c.Name }), path)
		}
		c := &columns[column]
		isTime := c.Type.Kind.HasDate() && to.Type.Kind.HasDate()
		if to.Type.Kind != vector.Varchar && !isTime && CommonType(c.Type, to.Type) != to.Type {
			return nil, OptionErrorf("types", "the option types cannot make the %s column %s a %s; cast it instead", c.Type, Quote(c.Name), to.Type)
		}
		*c, declared = Column{Name: c.Name, Type: to.Type}, append(declared, column)
	}
	return declared, nil
}

// ExactText returns a column as exact text, which is not to be ordered by the alphabet.
func ExactText(c Column, conflict *TypeError) Column {
	conflict.Cell.Advice = fmt.Sprintf("a %s cannot hold it exactly", c.Type)
	if hasNanoseconds(c.Type.Kind) {
		conflict.Cell.Advice += "; a cast or types drops nanoseconds"
	}
	example := &infer.Example{Path: conflict.Cell.File, Text: conflict.Cell.Text, Advice: conflict.Cell.Advice}
	return Column{Name: c.Name, Type: vector.Varchar.Type(), Profile: infer.Profile{Known: true, Mostly: c.Type.Kind, Example: example}}
}

// Misfit is the error for a value that a settled type cannot hold.
func Misfit(cell Cell, place string, t vector.Type) error {
	return cell.Errorf("%s is not a %s; types => {%s: 'VARCHAR'} reads it as text", place, t, Literal(cell.Column))
}

func settle(c Column, try func(vector.Type) (wider vector.Type, _ error)) (Column, error) {
	for c.Inferred = false; ; {
		wider, err := try(c.Type)
		switch conflict, ok := errors.AsType[*TypeError](err); {
		case !ok:
			return c, err
		case wider == c.Type: // JSON with a fault in its syntax
			return c, Misfit(conflict.Cell, "", c.Type)
		case wider.Kind == vector.JSON && !c.Type.Kind.IsNested():
			return ExactText(c, conflict), nil
		}
		c.Type = wider
	}
}

// EachBatch passes one column of the rows that a reader has left to visit, until there is an error.
func EachBatch(r Reader, column int, visit func(*vector.Vector) error) error {
	for _, _, ok := r.Next(); ok; _, _, ok = r.Next() {
		_, err := r.Read(func(_ int, loader vector.Loader) error {
			v, err := loader.Load(column, nil, new(vector.Vector))
			if err != nil {
				return err
			}
			return visit(v)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
