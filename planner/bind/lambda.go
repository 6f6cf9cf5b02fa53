package bind

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

var lambdaFunctions = map[string]expr.Op{"list_transform": expr.Transform, "list_filter": expr.Filter, "list_reduce": expr.Reduce}

// A lambdaScope holds the parameters of a lambda. While its body is being bound they
// are columns, so that their values can be traced to a file like any others.
type lambdaScope struct {
	names   [expr.Parameters]string
	columns [expr.Parameters]*expr.Expr
}

// lambdaParameter returns the parameter with a name, of the innermost lambda that has one, or nil.
func (s *selectBinder) lambdaParameter(name string) *expr.Expr {
	for _, scope := range slices.Backward(s.lambdas) {
		for i, written := range scope.names {
			if strings.EqualFold(written, name) {
				return scope.columns[i]
			}
		}
	}
	return nil
}

// lambdaCall binds a call of the function that op stands for.
func (s *selectBinder) lambdaCall(e *parser.Call, op expr.Op) *expr.Expr {
	var lambda *parser.Lambda
	if len(e.Args) == 2 || len(e.Args) == 3 && op == expr.Reduce {
		lambda, _ = e.Args[1].(*parser.Lambda)
	}
	if lambda == nil {
		doc := reference.Named(e.Name)
		fail(e, "%s takes a list and a lambda, as in %s", e.Name, doc.Example)
	}
	names := parameterNames(e, lambda, op)
	list := s.asList(e.Args[0], e.Name, s.expr(e.Args[0]))
	if op == expr.Reduce {
		return s.reduce(e, lambda, names, list)
	}
	bind := s.expr
	if op == expr.Filter {
		bind = s.predicate
	}
	return s.applyLambda(e, op, list, names, nil, func(lambdaScope) *expr.Expr { return bind(lambda.Body) })
}

// parameterNames checks a lambda, and returns its names in the order of package expr.
func parameterNames(e *parser.Call, lambda *parser.Lambda, op expr.Op) (names [expr.Parameters]string) {
	order, forms := []int{expr.ElementParameter, expr.IndexParameter}, "x or x, index"
	if op == expr.Reduce {
		order, forms = slices.Insert(order, 0, expr.AccumulatorParameter), "total, x or total, x, index"
	}
	if n := len(lambda.Parameters); n > len(order) || n < len(order)-1 {
		fail(lambda, "the parameters of %s's lambda are %s", e.Name, forms)
	}
	for i, name := range lambda.Parameters {
		if slices.ContainsFunc(names[:], func(other string) bool { return strings.EqualFold(name, other) }) {
			fail(lambda, "this lambda has two parameters named %s", parser.QuoteName(name))
		}
		names[order[i]] = name
	}
	parser.Inspect(lambda.Body, func(inner parser.Expr) bool {
		in, _ := inner.(*parser.In)
		if _, ok := inner.(*parser.Subquery); ok || in != nil && in.Query != nil {
			fail(inner, "a lambda cannot hold a subquery: give it a name earlier in the select list, and use that")
		}
		return true
	})
	return names
}

// applyLambda returns a Transform, Filter or Reduce of the body that bind gives. The accumulator is nil but for a Reduce.
func (s *selectBinder) applyLambda(at parser.Node, op expr.Op, list *expr.Expr, names [expr.Parameters]string, accumulator *vector.Type, bind func(lambdaScope) *expr.Expr) *expr.Expr {
	scope := lambdaScope{names: names}
	for i, t := range []*vector.Type{expr.IndexParameter: &bigint, expr.AccumulatorParameter: accumulator} {
		if t != nil {
			scope.columns[i] = s.NewColumn(parser.QuoteName(names[i]), *t, list)
			s.passedThrough[scope.columns[i].Column] = nil
		}
	}
	scope.columns[expr.ElementParameter] = s.elementColumn(parser.QuoteName(names[expr.ElementParameter]), list.Type.Element(), list)
	first, before := expr.Parameters*len(s.lambdas), len(s.deferred)
	s.lambdas = append(s.lambdas, scope)
	body := bind(scope)
	s.lambdas = s.lambdas[:len(s.lambdas)-1]
	for _, d := range s.deferred[before:] {
		if slices.ContainsFunc(d.reads(), logical.Referenced(scope.columns[:]...).Overlaps) {
			fail(d.at, "%s cannot use the parameter of a lambda", d.phase)
		}
	}
	variables := map[int]*expr.Expr{}
	var written []string
	for _, i := range []int{expr.AccumulatorParameter, expr.ElementParameter, expr.IndexParameter} {
		if column := scope.columns[i]; names[i] != "" || i == expr.IndexParameter && logical.Referenced(body).Has(column) { // as a random value does
			variables[column.Column], written = &expr.Expr{Op: expr.Variable, Column: first + i, Name: column.Name, Type: column.Type}, append(written, column.Name)
			s.parameters[variables[column.Column]] = column
		}
	}
	e := &expr.Expr{Op: op, Type: list.Type, Column: first, Name: strings.Join(written, ", "), Args: []*expr.Expr{list, logical.Substitution(variables)(body)}}
	switch op {
	case expr.Transform:
		e.Type = checkType(at, vector.ListType(body.Type))
	case expr.Reduce:
		e.Type = body.Type
		return e // it is folded once it has its initial value
	}
	return s.foldLambda(e)
}

// foldLambda works out a lambda function that reads no column.
func (b *binder) foldLambda(e *expr.Expr) *expr.Expr {
	if !e.Contains(logical.IsColumn) {
		if value, err := expr.EvaluateContext(b.ctx, e); err == nil {
			return expr.NewConstant(value)
		}
	}
	return e
}

// reduce binds list_reduce. Its accumulator widens until it holds what the body gives, so that no step is rounded.
func (s *selectBinder) reduce(e *parser.Call, lambda *parser.Lambda, names [expr.Parameters]string, list *expr.Expr) *expr.Expr {
	const exactAttempts, attempts = 2, 4
	initial, total := lists.Map(e.Args[2:], s.expr), list.Type.Element()
	if len(initial) > 0 {
		total = initial[0].Type
	}
	for attempt := 1; attempt <= attempts; attempt++ {
		if s.queries++; s.queries > logical.MaxNodes {
			logical.Check(logical.ErrTooComplex)
		}
		elements, wider := list, total
		if len(initial) == 0 {
			elements = s.convert(e, list, vector.ListType(total))
		}
		result := s.applyLambda(e, expr.Reduce, elements, names, &total, func(lambdaScope) *expr.Expr {
			body := s.expr(lambda.Body)
			var ok bool
			if wider, ok = functions.Unify([]functions.Arg{{Type: total}, {Type: body.Type}}); !ok {
				wider = body.Type
			}
			return s.convert(e, body, wider)
		})
		if wider == total {
			result.Args = append(result.Args, s.convertEach(e, initial, []vector.Type{total})...)
			return s.foldLambda(result)
		}
		if total = wider; attempt >= exactAttempts && total.Kind == vector.Decimal { // as a product, whose digits grow with each step
			total = vector.Double.Type()
		}
	}
	fail(lambda, "the result of this lambda has another type at each step: cast it")
	return nil
}

// anyOfList binds x op ANY (list): true if some element compares so, and otherwise NULL if some comparison is.
func (s *selectBinder) anyOfList(e *parser.In) *expr.Expr {
	if items := itemParameters(e.Array); items != nil && e.Op == "" {
		return s.inList(&parser.In{Pos: e.Pos, Operand: e.Operand, List: items})
	}
	operand, list := s.expr(e.Operand), s.asList(e.Array, "ANY", s.expr(e.Array))
	list = s.beside(list, operand.Type)
	op, names := e.Op, [expr.Parameters]string{expr.ElementParameter: "element", expr.AccumulatorParameter: "found"}
	if op == "" {
		op = "="
		if in := s.inConstantList(e, operand, list); in != nil {
			return in
		}
	}
	found := s.applyLambda(e, expr.Reduce, list, names, &boolean, func(scope lambdaScope) *expr.Expr {
		return logical.Or(scope.columns[expr.AccumulatorParameter], s.call(e, op, operand, scope.columns[expr.ElementParameter]))
	})
	found.Args = append(found.Args, logical.False)
	return logical.Case(s.isNull(checkSize(list)), logical.False, s.foldLambda(found))
}
