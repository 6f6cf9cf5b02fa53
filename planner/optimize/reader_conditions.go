package optimize

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// relations gives the meaning of each comparison with its column on the left, and on the right.
var relations = map[string][2]format.Relation{
	"=": {format.Equal, format.Equal}, "<>": {format.NotEqual, format.NotEqual},
	"<": {format.Less, format.Greater}, "<=": {format.LessOrEqual, format.GreaterOrEqual},
	">": {format.Greater, format.Less}, ">=": {format.GreaterOrEqual, format.LessOrEqual},
}

// withReaderConditions gives a scan the conditions that a file's statistics can rule out. They remain filters too.
func withReaderConditions(op logical.Scan, conditions []*expr.Expr) logical.Scan {
	op.Conditions = slices.Clone(op.Conditions)
	for _, e := range conditions {
		if logical.Raises(e) {
			break
		}
		if condition, ok := scanColumns(op.Columns).simple(e); ok {
			op.Conditions = append(op.Conditions, condition)
		}
	}
	return op
}

// scanColumns translates conditions on the columns of a scan into those of its reader.
type scanColumns []*expr.Expr

func (columns scanColumns) simple(e *expr.Expr) (format.Condition, bool) {
	relation, compares := relations[e.Name]
	switch {
	case e.Op == expr.In:
		return columns.condition(format.Equal, e.Args[0], e.Args[1:]...)
	case e.Op == expr.Or:
		return columns.anyEqual(e.Args)
	case e.Op == expr.Call && compares && logical.IsConstant(e.Args[0]):
		return columns.condition(relation[1], e.Args[1], e.Args[0])
	case e.Op == expr.Call && compares:
		return columns.condition(relation[0], e.Args[0], e.Args[1])
	case logical.IsCall(e, "is null"):
		return columns.condition(format.IsNull, e.Args[0])
	case logical.IsCall(e, "not") && logical.IsCall(e.Args[0], "is null"):
		return columns.condition(format.IsNotNull, e.Args[0].Args[0])
	}
	return columns.condition(format.Equal, e, logical.True)
}

// anyEqual joins alternatives that each equate one column with constants.
func (columns scanColumns) anyEqual(alternatives []*expr.Expr) (all format.Condition, ok bool) {
	for i, e := range alternatives {
		one, ok := columns.simple(e)
		if !ok || one.Relation != format.Equal || i > 0 && one.Column != all.Column {
			return all, false
		}
		all.Column, all.Values = one.Column, append(all.Values, one.Values...)
	}
	return all, true
}

func (columns scanColumns) condition(relation format.Relation, operand *expr.Expr, constants ...*expr.Expr) (format.Condition, bool) {
	if operand.Op == expr.Cast && keepsValue(operand.Args[0].Type, operand.Type) {
		operand = operand.Args[0]
	}
	c := format.Condition{Column: logical.IndexOf(columns, operand), Relation: relation}
	for _, e := range constants {
		if !logical.IsConstant(e) || e.Value.Null {
			return c, false
		}
		c.Values = append(c.Values, e.Value)
	}
	return c, c.Column >= 0
}

// keepsValue reports whether a cast can neither round nor fail.
func keepsValue(from, to vector.Type) bool {
	const roomBesideBigInt = 19
	return from.Kind == vector.Date && to.Kind == vector.Timestamp || from.Kind == vector.BigInt && to.Kind == vector.Decimal && to.Scale <= roomBesideBigInt
}
