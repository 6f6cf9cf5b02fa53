package bind

import (
	"fmt"
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

func isRow(syntax parser.Expr) bool {
	_, ok := syntax.(*parser.Row)
	return ok
}

// row binds the items of (a, b), or a lone value as a row of one.
func (s *selectBinder) row(syntax parser.Expr) []*expr.Expr {
	if row, ok := syntax.(*parser.Row); ok {
		return lists.Map(row.Items, s.expr)
	}
	return []*expr.Expr{s.expr(syntax)}
}

// compareRows compares rows item by item, and for an order by the first items that differ.
func (b *binder) compareRows(at parser.Node, op string, left, right []*expr.Expr) *expr.Expr {
	if len(left) != len(right) {
		fail(at, "cannot compare %s with %s", plural.Count(len(left), "value"), plural.Count(len(right), "value"))
	}
	if len(left) == 1 {
		return b.call(at, op, left[0], right[0])
	}
	first, rest := func(op string) *expr.Expr { return b.call(at, op, left[0], right[0]) }, b.compareRows(at, op, left[1:], right[1:])
	switch op {
	case "=":
		return logical.And(first(op), rest)
	case "<>", "is distinct from":
		return logical.Or(first(op), rest)
	}
	return logical.Or(first(op[:1]), logical.And(first("="), rest))
}

// sliceParameter returns the list of a parameter that is a Go slice. A nil one is empty, and not NULL, or NOT IN would pass no row.
func sliceParameter(syntax parser.Expr) (list parser.Parameter, ok bool) {
	p, ok := syntax.(*parser.Parameter)
	if !ok {
		return list, false
	}
	given, ok := p.Value.(GoValue)
	if !ok || given.Type.Kind != vector.List {
		return list, false
	}
	if list = *p; given.Null || given.Text == "" { // and has no type that could differ from the operand's
		list.Value = GoValue{Value: vector.NestedValue(vector.ListType(vector.Null.Type()))}
	}
	return list, true
}

// itemParameters returns a parameter for each element of a Go slice whose elements have types of their own, or nil.
func itemParameters(syntax parser.Expr) (items []parser.Expr) {
	list, _ := sliceParameter(syntax)
	given, _ := list.Value.(GoValue)
	for _, value := range given.Items {
		item := list
		item.Value = value
		items = append(items, &item)
	}
	return items
}

func (s *selectBinder) inList(e *parser.In) *expr.Expr {
	items := s.row
	if !isRow(e.Operand) || !lists.All(e.List, isRow) { // a row meets a struct as one
		items = func(syntax parser.Expr) []*expr.Expr { return []*expr.Expr{s.expr(syntax)} }
	}
	operands := lists.Map(items(e.Operand), checkSize)
	if list, ok := sliceParameter(e.List[0]); ok && len(e.List) == 1 && len(operands) == 1 && operands[0].Type.Kind != vector.List {
		return s.anyOfList(&parser.In{Pos: e.Pos, Operand: e.Operand, Array: &list}) // x IN (?)
	}
	var constants, alternatives []*expr.Expr
	for _, syntax := range e.List {
		if row := items(syntax); len(e.List) > 1 && len(operands) == 1 && len(row) == 1 && logical.IsConstant(row[0]) {
			constants = append(constants, row[0])
		} else {
			alternatives = append(alternatives, s.compareRows(e, "=", operands, row))
		}
	}
	if len(constants) > 0 {
		alternatives = slices.Insert(alternatives, 0, s.inConstants(e, operands[0], constants))
	}
	return logical.Or(alternatives...)
}

func (s *selectBinder) inConstants(at parser.Node, operand *expr.Expr, constants []*expr.Expr) *expr.Expr {
	args := s.resolveUntyped(slices.Insert(constants, 0, operand), true, func(args []*expr.Expr) { s.unify(at, "IN", args...) })
	_, args, _ = bindUsing(s.binder, at, "in", args, func(args []functions.Arg) (vector.Type, error) {
		if common, ok := functions.Unify(args); ok {
			return common, nil
		}
		return vector.Type{}, functions.ErrArguments
	})
	s.checkEquality(at, args)
	return logical.Fold(&expr.Expr{Op: expr.In, Type: boolean, Args: s.unify(at, "IN", args...)})
}

// inConstantList returns x IN (the elements), which needs one lookup and can skip files.
// It returns nil unless the list is a constant with some scalars and no NULL.
func (s *selectBinder) inConstantList(at parser.Node, x, list *expr.Expr) *expr.Expr {
	if !logical.IsConstant(list) || list.Type.Kind != vector.List || list.Type.Element().Kind.IsNested() {
		return nil
	}
	elements := s.beside(list, x.Type).Value.Children()
	if len(elements) == 0 || slices.ContainsFunc(elements, func(v vector.Value) bool { return v.Null }) {
		return nil
	}
	return s.inConstants(at, x, lists.Map(elements, expr.NewConstant))
}

// inSubquery binds x IN (query) or x op ANY (query). Unless tellsNull, it may give false for NULL, which is all that WHERE needs.
func (s *selectBinder) inSubquery(e *parser.In, tellsNull bool) *expr.Expr {
	operands := lists.Map(s.row(e.Operand), checkSize)
	if len(operands) > 1 && e.Op != "" {
		fail(e, "ANY and ALL cannot compare rows: use IN or EXISTS")
	}
	return s.memoize(fmt.Sprint(e.Op, tellsNull, parser.Format(e.Query)), operands, func() *expr.Expr {
		q, values := s.innerQuery(e.Query)
		if len(operands) > 1 && len(values) == 1 && values[0].Type.Kind == vector.Struct {
			values = lists.Map(s.fieldsOf(e, values[0], "", unnestOptions{}), func(f field) *expr.Expr { return f.column })
		}
		checkWidth(e.Query, len(values), len(operands))
		q.operands = append(q.operands, operands...)
		if e.Op != "" {
			return s.anyByExtremes(e, q, operands[0], values[0])
		}
		found := s.exists(e, q, s.compareRows(e, "=", operands, values))
		if !tellsNull {
			return found
		}
		return logical.Case(found, logical.True, s.mightMatch(e, q, operands, values), logical.Null(boolean), logical.False)
	})
}

func (s *selectBinder) exists(at parser.Expr, q subquery, conditions ...*expr.Expr) *expr.Expr {
	q.node = q.node.Filtered(logical.SplitConditions(conditions...)...)
	return s.deferSubquery(at, q)
}

// mightMatch returns the condition under which an IN that found no match is NULL and not false.
func (s *selectBinder) mightMatch(e *parser.In, q subquery, operands, values []*expr.Expr) *expr.Expr {
	operandIsNull, valueIsNull := logical.Or(lists.Map(operands, s.isNull)...), logical.Or(lists.Map(values, s.isNull)...)
	if len(operands) == 1 {
		call := s.newAggregate(nil, "max", valueIsNull) // NULL without rows
		q.node, q.value = logical.NewNode(wholeTable(call), q.node), call.Column
		hasNull := s.deferSubquery(e, q)
		return logical.And(s.not(s.isNull(hasNull)), logical.Or(hasNull, operandIsNull))
	}
	// Only pairs with a NULL on one side are tried. The always true test makes the operands' part a join key.
	withNulls, without := []*expr.Expr{valueIsNull}, []*expr.Expr{s.not(valueIsNull), s.equals(logical.OnlyWhere(operandIsNull, logical.True), s.notDistinct(values[0], values[0]))}
	for i, operand := range operands {
		equal := s.call(e, "=", operand, values[i])
		withNulls, without = append(withNulls, logical.Or(equal, s.isNull(operand), s.isNull(values[i]))), append(without, logical.Or(equal, s.isNull(operand)))
	}
	return logical.Or(s.exists(e, q, withNulls...), s.exists(e, q, without...))
}

// anyByExtremes compares with the least and greatest values, which decide for all the others.
func (s *selectBinder) anyByExtremes(e *parser.In, q subquery, operand, value *expr.Expr) *expr.Expr {
	if e.Op != "<>" {
		ordered := s.inValueOrder(e, e.Op, operand, value)
		operand, value = ordered[0], ordered[1]
	}
	if operand.Type.Kind.IsInstant() && value.Type.Kind.IsTimestamp() { // a skipped 02:30 comes after 03:00
		value = s.convert(e, value, vector.WiderTimestamp(operand.Type.Kind, value.Type.Kind).Type())
	}
	calls := []logical.AggregateCall{s.newAggregate(nil, "max", s.isNull(value))}
	hasNull := calls[0].Column // NULL without rows
	var tests []*expr.Expr
	for _, extreme := range map[string][]string{"<": {"max"}, "<=": {"max"}, ">": {"min"}, ">=": {"min"}, "<>": {"min", "max"}}[e.Op] {
		calls = append(calls, s.newAggregate(nil, extreme, value))
		tests = append(tests, s.call(e, e.Op, operand, calls[len(calls)-1].Column))
	}
	result := s.Define("any", logical.Case(s.isNull(hasNull), logical.False, logical.Or(append(tests, logical.Case(hasNull, logical.Null(boolean), logical.False))...)))
	q.node, q.value = logical.NewNode(wholeTable(calls...), q.node).Extended(result), result.Column
	return s.deferSubquery(e, q)
}

// inValue binds x IN y, where y is a list, a JSON array, a map or a text.
func (s *selectBinder) inValue(e *parser.Binary, x, y *expr.Expr) *expr.Expr {
	if list, ok := sliceParameter(e.Right); ok {
		if itemParameters(&list) != nil {
			return s.anyOfList(&parser.In{Pos: e.Pos, Operand: e.Left, Array: &list})
		}
		y = s.expr(&list)
	}
	if in := s.inConstantList(e, x, y); in != nil {
		return in
	}
	if y.Type.Kind == vector.JSON { // contains would search its text
		return s.call(e, "list_contains", y, x)
	}
	return s.call(e, "contains", y, x)
}
