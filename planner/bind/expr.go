package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// expr binds an expression in terms of the columns of FROM. An aggregate,
// window or subquery in it becomes a column that is computed later.
func (s *selectBinder) expr(syntax parser.Expr) *expr.Expr {
	switch e := withoutCollation(syntax).(type) {
	case *parser.Literal:
		return expr.NewConstant(literal(e))
	case *parser.Parameter:
		return s.parameter(e)
	case *parser.Name:
		return s.dottedName(e)
	case *parser.ColumnNumber:
		return s.refer(e, s.numberedField(e).column)
	case *parser.Collate:
		fail(e, "COLLATE stands on one side of a comparison, or on a key of ORDER BY; elsewhere write lower(x) or strip_accents(x)")
	case *parser.Path:
		return s.pathExpr(e)
	case *parser.Unary:
		if e.Op == "NOT" {
			return s.not(s.predicate(e.Operand))
		}
		return s.call(e, map[string]string{"-": "neg", "+": "pos", "~": "~"}[e.Op], s.expr(e.Operand))
	case *parser.Binary:
		if e.Op == "IN" {
			return s.inValue(e, s.expr(e.Left), s.expr(e.Right))
		}
		if call := operatorCall(e); call != nil {
			return s.callExpr(call)
		}
		if isRow(e.Left) && isRow(e.Right) && isComparison(strings.ToLower(e.Op)) {
			return s.compareRows(e, strings.ToLower(e.Op), s.row(e.Left), s.row(e.Right))
		}
		args := []*expr.Expr{s.expr(e.Left), s.expr(e.Right)}
		if e.Escape != nil {
			args = append(args, s.expr(e.Escape))
		}
		return s.call(e, strings.ToLower(e.Op), args...)
	case *parser.Logical:
		connective := logical.And
		if e.Op == "OR" {
			connective = logical.Or
		}
		return connective(lists.Map(e.Operands, s.predicate)...)
	case *parser.Is:
		return s.negatedIf(e.Not, s.is(e))
	case *parser.Between:
		operand := checkSize(s.expr(e.Operand))
		return s.negatedIf(e.Not, logical.And(s.call(e, ">=", operand, s.expr(e.Low)), s.call(e, "<=", operand, s.expr(e.High))))
	case *parser.In:
		if e.Query != nil {
			return s.negatedIf(e.Not, s.inSubquery(e, true))
		}
		if e.Array != nil {
			return s.negatedIf(e.Not, s.anyOfList(e))
		}
		return s.negatedIf(e.Not, s.inList(e))
	case *parser.Case:
		return s.caseExpr(e)
	case *parser.Cast:
		return s.castExpr(e)
	case *parser.Interval:
		if e.Unit == "" {
			return s.convert(e, s.asWritten(s.expr(e.Value)), vector.Interval.Type())
		}
		return s.call(e, "to_interval", s.expr(e.Value), logical.Text(e.Unit))
	case *parser.Argument:
		return e.Scope.(argumentScope)(s)
	case *parser.Call:
		if macro := s.catalog.Macros.Get(e.Name); macro != nil {
			return s.macroExpr(e, macro)
		}
		result := s.callExpr(e)
		if args, ok := s.goAggregates[result]; ok {
			return s.goResult(result, args)
		}
		return result
	case *parser.Subquery:
		return s.subqueryExpr(e)
	case *parser.Row:
		return s.callExpr(&parser.Call{Pos: e.Pos, Name: "row", Args: e.Items})
	case *parser.Struct:
		return s.callExpr(&parser.Call{Pos: e.Pos, Name: "struct_pack", Options: e.Fields})
	case *parser.List:
		return s.listExpr(e)
	case *parser.Slice:
		return s.sliceExpr(e)
	case *parser.Lambda:
		fail(e, "a lambda can only be the second argument of list_transform, list_filter or list_reduce")
	}
	fail(syntax, "* can stand only by itself in the select list, or in COUNT(*)")
	return nil
}

// operatorCall returns the call that an operator of patterns, lists or JSON stands for, and nil for any other.
func operatorCall(e *parser.Binary) *parser.Call {
	call := &parser.Call{Pos: e.Pos, Args: []parser.Expr{e.Left, e.Right}}
	switch e.Op {
	case "~", "SIMILAR TO":
		call.Name = "regexp_full_match"
	case "^@":
		call.Name = "starts_with"
	case "->":
		call.Name = "json_extract"
	case "->>":
		call.Name = "json_extract_string"
	case "&&":
		call.Name = "list_has_any"
	case "<->":
		call.Name = "list_distance"
	case "<=>":
		call.Name = "list_cosine_distance"
	case "@>":
		call.Name = "list_has_all"
	case "<@":
		call.Name, call.Args = "list_has_all", []parser.Expr{e.Right, e.Left}
	default:
		return nil
	}
	return call
}

func literal(e *parser.Literal) vector.Value {
	switch e.Kind {
	case parser.BooleanLiteral:
		return vector.BoolValue(e.Text == "true")
	case parser.StringLiteral:
		return vector.TextValue(e.Text)
	case parser.NumberLiteral:
		number, ok := functions.ParseNumber(e.Text)
		if !ok {
			fail(e, "this number is too large")
		}
		return number
	}
	return vector.NullValue(vector.Null.Type())
}

func (s *selectBinder) predicate(e parser.Expr) *expr.Expr { return s.condition(e, s.expr(e)) }

func (b *binder) negatedIf(negated bool, e *expr.Expr) *expr.Expr {
	if negated {
		return b.not(e)
	}
	return e
}

func (s *selectBinder) is(e *parser.Is) *expr.Expr {
	if e.What == "NULL" {
		operand := s.expr(e.Operand)
		s.noteNumberUses(e, operand)
		return s.isNull(operand)
	}
	return logical.Coalesce(s.negatedIf(e.What == "FALSE", s.predicate(e.Operand)), logical.False)
}

func (s *selectBinder) caseExpr(e *parser.Case) *expr.Expr {
	test := s.predicate
	if e.Operand != nil {
		operand := checkSize(s.expr(e.Operand))
		test = func(value parser.Expr) *expr.Expr { return s.call(value, "=", operand, s.expr(value)) }
	}
	var conditions, results []*expr.Expr
	for _, when := range e.Whens {
		conditions, results = append(conditions, test(when.Condition)), append(results, s.expr(when.Result))
	}
	otherwise := logical.Null(vector.Null.Type())
	if e.Else != nil {
		otherwise = s.expr(e.Else)
	}
	results = s.unify(e, "CASE", append(results, otherwise)...)
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i])
	}
	return logical.Case(append(args, results[len(conditions)])...)
}

func (s *selectBinder) callExpr(e *parser.Call) *expr.Expr {
	if e.Name == "json_group_structure" && s.catalog.Functions[e.Name].Scalar == nil && s.aggregateNamed(e.Name) == nil {
		return s.groupStructure(*e)
	}
	if derived := s.derivedCall(e); derived != nil {
		return s.expr(derived)
	}
	isAggregate := s.aggregateNamed(e.Name) != nil
	known := reference.IsCallable(e.Name)
	switch {
	case e.Name == "columns" || e.Name == "unpack":
		fail(e, "%s stands in the select list, WHERE, HAVING, QUALIFY, DISTINCT ON or ORDER BY", strings.ToUpper(e.Name))
	case !known && !isAggregate && s.catalog.Functions[e.Name].Scalar == nil && window.Named(e.Name) == nil:
		s.failOnFunction(e)
	case e.IgnoreNulls && (e.Over == nil || isAggregate):
		fail(e, ignoreNullsUse)
	case len(e.Options) > 0 && !isUnnest(e) && !s.takesNames(e.Name):
		fail(e.Options[0], "%s takes no named arguments", e.Name)
	case window.Named(e.Name) != nil && (e.Distinct || e.Filter != nil):
		fail(e, "%s is not an aggregate, so it takes no DISTINCT or FILTER", e.Name)
	case !isAggregate && window.Named(e.Name) == nil && (e.Distinct || e.Filter != nil || len(e.OrderBy) > 0):
		fail(e, "%s is not an aggregate, so it takes no DISTINCT, ORDER BY or FILTER", e.Name)
	case e.Over != nil:
		return s.windowExpr(e)
	case isAggregate:
		return s.aggregateExpr(e)
	case window.Named(e.Name) != nil:
		fail(e, "%s is a window function and needs OVER (...)", e.Name)
	case e.Name == "try" && len(e.Args) == 1:
		return s.try(e)
	case e.Name == "getvariable" && len(e.Args) == 1:
		return s.variable(e.Args[0])
	case isGenerator(e):
		return s.generatorExpr(e)
	case known && strings.HasPrefix(reference.Named(e.Name).Name, "from_json"):
		return s.fromJSON(e)
	case s.takesNames(e.Name):
		return s.call(e, e.Name, s.namedArguments(e)...)
	case known && lambdaFunctions[reference.Named(e.Name).Name] != 0:
		return s.lambdaCall(e, lambdaFunctions[reference.Named(e.Name).Name])
	}
	if known {
		if value := s.randomCall(e, reference.Named(e.Name).Name); value != nil {
			return value
		}
	}
	args := lists.Map(e.Args, s.expr)
	switch {
	case (e.Name == "grouping" || e.Name == "grouping_id") && len(args) > 0:
		return s.deferColumn(e, &deferred{phase: groupingPhase, grouping: args}, bigint)
	case e.Name == "coalesce" && len(args) > 0, e.Name == "ifnull" && len(args) == 2:
		s.noteNumberUses(e, args[0])
		return logical.Coalesce(s.unify(e, strings.ToUpper(e.Name), args...)...)
	case e.Name == "if" && len(args) == 3:
		results := s.unify(e, "IF", args[1:]...)
		return logical.Case(s.condition(e.Args[0], args[0]), results[0], results[1])
	case known && len(args) == 2 && slices.Contains([]string{"contains", "list_contains"}, reference.Named(e.Name).Name):
		if in := s.inConstantList(e, args[1], args[0]); in != nil {
			return in
		}
	case known && reference.Named(e.Name).Name == "json_extract_string" && len(args) == 2:
		return s.extractString(e, args[0], args[1])
	case e.Name == "json_type" && len(args) == 1:
		args[0] = untypedPart(e.Args[0], args[0])
	case known && reference.Named(e.Name).Name == "date_part" && len(args) == 2 && args[0].Type.Kind == vector.List:
		return s.dateParts(e, args[0], args[1])
	case e.Name == "make_date" && len(args) == 1 && args[0].Type.Kind == vector.Struct:
		return s.dateOfStruct(e, args[0])
	case s.scalarNamed(e.Name) == nil:
		fail(e, "%s cannot take %s", reference.Named(e.Name).Signature, plural.Count(len(args), "argument"))
	}
	return s.call(e, e.Name, args...)
}

// constant binds an expression that must be known before any row is read.
func (b *binder) constant(syntax parser.Expr, what string) vector.Value {
	parser.Inspect(syntax, func(e parser.Expr) bool {
		if name, ok := e.(*parser.Name); ok {
			fail(name, "%s must be a constant; text goes in single quotes", what)
		}
		return true
	})
	e := b.newSelection(env{}, oneRow()).expr(syntax)
	if e.Contains(logical.IsColumn) {
		fail(syntax, "%s must be a constant", what)
	}
	value, err := expr.EvaluateContext(b.ctx, e)
	if err != nil {
		fail(syntax, "%v", err)
	}
	return value
}

// count binds a constant that is a whole number, at least 0.
func (b *binder) count(syntax parser.Expr, what string) int64 {
	value := b.constant(syntax, what)
	if written, ok := untypedText(syntax); ok {
		if number, ok := functions.ParseNumber(written); ok {
			value = number
		}
	}
	if value.Null || value.Type != bigint || value.Int < 0 {
		fail(syntax, "%s must be a whole number, 0 or more, but is %s", what, value)
	}
	return value.Int
}
