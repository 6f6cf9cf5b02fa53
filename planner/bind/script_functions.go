package bind

import (
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// variable binds getvariable(name), which is NULL if there is no such variable.
func (b *binder) variable(name parser.Expr) *expr.Expr {
	value := b.catalog.Variables.Get(strings.ToLower(b.constantText(name, "the name of a variable")))
	if value == nil {
		return logical.Null(vector.Null.Type())
	}
	return b.parameter(&parser.Parameter{Value: *value})
}

// try binds try(x).
func (s *selectBinder) try(call *parser.Call) *expr.Expr {
	defer func(outer bool) { s.trying = outer }(s.trying)
	s.trying = true
	before, e := len(s.deferred), s.expr(call.Args[0])
	for _, d := range s.deferred[before:] {
		if d.subquery.draw == nil {
			fail(d.at, "try cannot catch the errors of %s: put try inside it, or compute it in a subquery", d.phase)
		}
	}
	switch {
	case len(e.Args) == 0:
		return e
	case e.Op == expr.Cast && len(e.Args[0].Args) == 0 && !e.Type.Kind.IsNested():
		quiet := *e
		quiet.Cast.Try = true
		return logical.Fold(&quiet)
	}
	return s.foldLambda(&expr.Expr{Op: expr.Try, Type: e.Type, Args: []*expr.Expr{e}})
}
