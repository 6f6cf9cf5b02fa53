package planner

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

// relations gives the meaning of each comparison with its column on the left, and on the right.
var relations = map[string][2]format.Relation{
	"=": {format.Equal, format.Equal}, "<>": {format.NotEqual, format.NotEqual},
	"<": {format.Less, format.Greater}, "<=": {format.LessOrEqual, format.GreaterOrEqual},
	">": {format.Greater, format.Less}, ">=": {format.GreaterOrEqual, format.LessOrEqual},
}

// tellReader gives a scan the conditions that a file's statistics can rule out. They remain filters too.
func tellReader(op scan, conditions []*expr.Expr) scan {
	op.conditions = slices.Clone(op.conditions)
	for _, e := range conditions {
		if condition, ok := op.simple(e); ok {
			op.conditions = append(op.conditions, condition)
		}
	}
	return op
}

func (op scan) simple(e *expr.Expr) (format.Condition, bool) {
	relation, compares := relations[e.Name]
	switch {
	case e.Op == expr.In:
		return op.condition(format.Equal, e.Args[0], e.Args[1:]...)
	case e.Op == expr.Or:
		return op.anyEqual(e.Args)
	case e.Op == expr.Call && compares && isConstant(e.Args[0]):
		return op.condition(relation[1], e.Args[1], e.Args[0])
	case e.Op == expr.Call && compares:
		return op.condition(relation[0], e.Args[0], e.Args[1])
	case isCall(e, "is null"):
		return op.condition(format.IsNull, e.Args[0])
	case isCall(e, "not") && isCall(e.Args[0], "is null"):
		return op.condition(format.IsNotNull, e.Args[0].Args[0])
	}
	return op.condition(format.Equal, e, trueExpr)
}

// anyEqual joins alternatives that each equate one column with constants.
func (op scan) anyEqual(alternatives []*expr.Expr) (all format.Condition, ok bool) {
	for i, e := range alternatives {
		one, ok := op.simple(e)
		if !ok || one.Relation != format.Equal || i > 0 && one.Column != all.Column {
			return all, false
		}
		all.Column, all.Values = one.Column, append(all.Values, one.Values...)
	}
	return all, true
}

func (op scan) condition(relation format.Relation, operand *expr.Expr, constants ...*expr.Expr) (format.Condition, bool) {
	if operand.Op == expr.Cast && keepsValue(operand.Args[0].Type, operand.Type) {
		operand = operand.Args[0]
	}
	c := format.Condition{Column: indexOf(op.columns, operand), Relation: relation}
	for _, e := range constants {
		if !isConstant(e) || e.Value.Null {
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
