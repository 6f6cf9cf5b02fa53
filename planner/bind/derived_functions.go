package bind

import (
	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/parser"
)

// derivedCall returns what a function that is defined by others stands for, and nil for any other.
func (s *selectBinder) derivedCall(e *parser.Call) parser.Expr {
	doc, user := reference.Named(e.Name), s.catalog.Functions[e.Name]
	if doc == nil || len(e.Options) > 0 || user.Scalar != nil || user.Aggregate != nil {
		return nil
	}
	scalar := func(name string, args ...parser.Expr) parser.Expr {
		return &parser.Call{Pos: e.Pos, Name: name, Args: args}
	}
	operator := func(left parser.Expr, op string, right parser.Expr) parser.Expr {
		return &parser.Binary{Pos: e.Pos, Op: op, Left: left, Right: right}
	}
	aggregate := func(name string, arg parser.Expr) *parser.Call {
		call := *e
		call.Name, call.Args = name, []parser.Expr{arg}
		return &call
	}
	switch args := e.Args; {
	case doc.Name == "ago" && len(args) == 1 && e.Over == nil && e.Filter == nil && !e.Distinct && e.OrderBy == nil:
		return operator(scalar("now"), "-", &parser.Interval{Pos: e.Pos, Value: args[0]})
	case doc.Name == "geomean" && len(args) == 1:
		return scalar("exp", aggregate("avg", scalar("ln", args[0])))
	case (doc.Name == "collect_list" || doc.Name == "collect_set") && len(args) == 1:
		list := aggregate("list", args[0])
		list.Distinct, list.Filter = e.Distinct || doc.Name == "collect_set", &parser.Is{Pos: e.Pos, Operand: args[0], Not: true, What: "NULL"}
		if e.Filter != nil {
			list.Filter = &parser.Logical{Pos: e.Pos, Op: "AND", Operands: []parser.Expr{e.Filter, list.Filter}}
		}
		return scalar("coalesce", list, &parser.List{Pos: e.Pos})
	case doc.Name == "weighted_avg" && e.Distinct:
		fail(e, "%s takes no DISTINCT", e.Name)
	case doc.Name == "weighted_avg" && len(args) == 2:
		counted := scalar("if", &parser.Is{Pos: e.Pos, Operand: args[0], What: "NULL"}, &parser.Literal{Pos: e.Pos, Kind: parser.NumberLiteral, Text: "0"}, args[1])
		return operator(aggregate("sum", operator(args[0], "*", args[1])), "/", aggregate("sum", counted))
	}
	return nil
}
