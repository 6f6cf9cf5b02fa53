package operators

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

// FieldSelectionMapper picks fields.
//
// Without a Spec it emits Columns, and a reader before it never converts the
// others. With one, it joins Columns with the separator, cuts that text into
// fields, and adds two columns to the row: a key and a value. If the spec lists
// no key, the value takes its place, as in Hadoop.
type FieldSelectionMapper struct {
	Columns []*expr.Expr
	Spec    *FieldSpec
}

func (m FieldSelectionMapper) String() string {
	return "FieldSelectionMapper(" + describeSelection(m.Columns, m.Spec) + ")"
}

// OpenMapper implements Mapper.
func (m FieldSelectionMapper) OpenMapper(ctx *Context, emit Emit) Emit {
	if m.Spec == nil {
		return ExpressionMapper{m.Columns}.OpenMapper(ctx, emit)
	}
	var out view
	load, selector := expr.CompileList(ctx, m.Columns), fieldSelector{FieldSpec: m.Spec}
	key, value := &selector.key, &selector.value
	if !m.Spec.HasKey() {
		key, value = value, key
	}
	return func(b *vector.Batch) error {
		columns, err := load(b, nil)
		if err != nil {
			return err
		}
		selector.selectFrom(&vector.Batch{Columns: columns, Len: b.Len})
		out.reset(b, len(b.Columns), nil)
		out.Columns = append(out.Columns, key, value)
		return emit(&out.Batch)
	}
}

// FieldSelectionReducer picks fields after a shuffle, one row at a time, as a
// FieldSelectionMapper does before it.
type FieldSelectionReducer struct {
	Columns []*expr.Expr
	Spec    *FieldSpec
}

func (r FieldSelectionReducer) String() string {
	return "FieldSelectionReducer(" + describeSelection(r.Columns, r.Spec) + ")"
}

// OpenReducer implements Reducer.
func (r FieldSelectionReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	return IdentityReducer{}.OpenReducer(ctx, FieldSelectionMapper(r).OpenMapper(ctx, emit))
}

func describeSelection(columns []*expr.Expr, spec *FieldSpec) string {
	if spec != nil {
		return spec.String()
	}
	return expr.List(columns)
}
