package logical

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/lists"
)

// An ExprRewrite returns an expression in place of another, and nil for nil.
type ExprRewrite func(*expr.Expr) *expr.Expr

// MapExprs returns an operator with f applied to each expression that it reads.
func MapExprs[Op Operator](op Op, f ExprRewrite) Op { return op.mapped(f).(Op) }

func (op Scan) mapped(ExprRewrite) Operator        { return op }
func (op Values) mapped(ExprRewrite) Operator      { return op }
func (op Materialize) mapped(ExprRewrite) Operator { return op }
func (op SharedScan) mapped(ExprRewrite) Operator  { return op }
func (op Filter) mapped(f ExprRewrite) Operator    { return Filter{f.List(op.Conditions)} }
func (op Extend) mapped(f ExprRewrite) Operator    { return Extend{f.definitions(op.Definitions)} }
func (op Generate) mapped(f ExprRewrite) Operator {
	return Generate{f.List(op.Args), op.Columns, op.Mapper}
}
func (op Expand) mapped(f ExprRewrite) Operator {
	return Expand{op.Columns, lists.Map(op.Sets, f.List)}
}
func (op Union) mapped(f ExprRewrite) Operator {
	return Union{op.Columns, lists.Map(op.Branches, f.List), op.Narrows}
}
func (op Sort) mapped(f ExprRewrite) Operator  { return Sort{f.Ordering(op.Order)} }
func (op Limit) mapped(f ExprRewrite) Operator { return Limit{op.LimitMapper, f.Ordering(op.Order)} }

func (op MultiJoin) mapped(f ExprRewrite) Operator { return MultiJoin{f.List(op.Conditions)} }

func (op Aggregate) mapped(f ExprRewrite) Operator {
	return Aggregate{f.definitions(op.Keys), lists.Map(op.Calls, f.AggregateCall), op.EmptyGroups}
}

func (op Window) mapped(f ExprRewrite) Operator {
	return Window{f.List(op.Partition), f.Ordering(op.Order), lists.Map(op.Calls, f.WindowCall)}
}

func (op Join) mapped(f ExprRewrite) Operator {
	op.Conditions = f.List(op.Conditions)
	return op
}

// List rewrites each expression.
func (f ExprRewrite) List(exprs []*expr.Expr) []*expr.Expr { return lists.Map(exprs, f) }

func (f ExprRewrite) definitions(definitions []Definition) []Definition {
	return lists.Map(definitions, func(d Definition) Definition { return Definition{d.Column, f(d.Value)} })
}

// Ordering rewrites each key.
func (f ExprRewrite) Ordering(o Ordering) Ordering {
	o.Keys = lists.Map(o.Keys, func(key SortKey) SortKey {
		key.Value = f(key.Value)
		return key
	})
	return o
}

// AggregateCall rewrites the expressions of a call.
func (f ExprRewrite) AggregateCall(c AggregateCall) AggregateCall {
	c.Args, c.Order, c.Filter = f.List(c.Args), f(c.Order), f(c.Filter)
	return c
}

// WindowCall rewrites the expressions of a call.
func (f ExprRewrite) WindowCall(c WindowCall) WindowCall {
	c.Args, c.Filter, c.Key, c.StartKey, c.EndKey = f.List(c.Args), f(c.Filter), f(c.Key), f(c.StartKey), f(c.EndKey)
	return c
}

// Tree applies f to every expression in a tree.
func (f ExprRewrite) Tree(n *Node) *Node {
	return NewNode(n.Op.mapped(f), lists.Map(n.Inputs, f.Tree)...)
}

// Reads returns the expressions of an operator.
func Reads(op Operator) (exprs []*expr.Expr) {
	op.mapped(func(e *expr.Expr) *expr.Expr {
		if e != nil {
			exprs = append(exprs, e)
		}
		return e
	})
	return exprs
}

// Substitution replaces columns by their numbers.
func Substitution(replacements map[int]*expr.Expr) ExprRewrite {
	return func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Op != expr.Column {
				return nil
			}
			return replacements[e.Column]
		})
	}
}

// Replacing replaces each of some columns by the value in the same place.
func Replacing(columns, values []*expr.Expr) ExprRewrite {
	replacements := make(map[int]*expr.Expr, len(columns))
	for i, column := range columns {
		replacements[column.Column] = values[i]
	}
	return Substitution(replacements)
}

// Inlining replaces defined columns by their values.
func Inlining(definitions []Definition) ExprRewrite {
	return Replacing(ColumnsOf(definitions), ValuesOf(definitions))
}

// ByPosition rewrites expressions to refer to columns by their places in a layout.
func ByPosition(layout []*expr.Expr) ExprRewrite {
	const lookupsPerIndex = 8
	var places map[int]int // made once many columns have been looked up
	lookups := 0
	placeOf := func(column *expr.Expr) int {
		if lookups++; lookups < lookupsPerIndex {
			return IndexOf(layout, column)
		}
		if places == nil {
			places = make(map[int]int, len(layout))
			for i, column := range slices.Backward(layout) {
				places[column.Column] = i + 1
			}
		}
		return places[column.Column] - 1
	}
	return func(e *expr.Expr) *expr.Expr {
		return e.Replace(func(e *expr.Expr) *expr.Expr {
			if IsColumn(e) {
				if i := placeOf(e); i >= 0 {
					return expr.NewColumn(i, layout[i].Name, layout[i].Type)
				}
			}
			return nil
		})
	}
}
