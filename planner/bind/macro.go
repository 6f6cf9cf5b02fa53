package bind

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/logical"
	"github.com/mrql/mrql/vector"
)

// A macro is expanded as syntax: its arguments take the place of its parameters. No name is captured, because an argument
// that lands inside a query or lambda of the body is bound where it was written, and the body's queries see nothing around them.

// Limits on the macros of one statement, which may call each other.
const (
	maxMacroDepth = 200
	maxExpansions = 100_000
)

// An argumentScope binds the value of a parser.Argument, for the SELECT in which that stands.
type argumentScope func(*selectBinder) *expr.Expr

// bound returns syntax that stands for an expression of s.
func (s *selectBinder) bound(written parser.Expr, e *expr.Expr) parser.Expr {
	return s.argument(written, func() *expr.Expr { return e })
}

func (s *selectBinder) argument(written parser.Expr, bind func() *expr.Expr) parser.Expr {
	return &parser.Argument{Pos: written.Position(), Value: written, Scope: argumentScope(func(inner *selectBinder) *expr.Expr {
		value := bind()
		if inner != s {
			s.outerValues = append(s.outerValues, value)
		}
		return value
	})}
}

// withoutLambdas binds e as if the lambdas from some depth on had no parameters.
func (s *selectBinder) withoutLambdas(depth int, e parser.Expr) *expr.Expr {
	defer func(lambdas []lambdaScope) { s.lambdas = lambdas }(s.lambdas)
	s.lambdas = slices.Clone(s.lambdas)
	for i := depth; i < len(s.lambdas); i++ {
		clear(s.lambdas[i].names[:])
	}
	return s.expr(e)
}

func (s *selectBinder) macroExpr(call *parser.Call, macro *parser.CreateMacro) (value *expr.Expr) {
	if call.Distinct || call.Filter != nil || call.IgnoreNulls || len(call.OrderBy) > 0 {
		fail(call, "%s is a macro, so it takes no DISTINCT, ORDER BY or FILTER: write them in its body", call.Name)
	}
	overload, args := s.chooseOverload(call, macro, call.Args, call.Options, func(arg parser.Expr) (parser.Expr, *expr.Expr) {
		value := s.expr(arg)
		return s.bound(arg, value), value
	})
	depth := len(s.lambdas)
	body := parser.Substitute(overload.Value, call.Pos, s.substitute(args, func(arg parser.Expr) parser.Expr {
		return s.argument(arg, func() *expr.Expr { return s.withoutLambdas(depth, arg) })
	}))
	if call.Over != nil {
		s.overWindow(call, body, args)
	}
	if it := s.wholeItem(call); it != nil {
		it.syntax = body
		defer func() { it.syntax = call }()
	}
	s.expand(call, macro, func() { value = checkSize(s.expr(body)) })
	return value
}

// overWindow gives the window of a call to the aggregates in its expansion, other than those of its arguments.
func (b *binder) overWindow(call *parser.Call, body parser.Expr, args map[string]parser.Expr) {
	found, given := false, slices.Collect(maps.Values(args))
	parser.Inspect(body, func(e parser.Expr) bool {
		if slices.Contains(given, e) {
			return false
		}
		inner, ok := e.(*parser.Call)
		if ok && b.catalog.Macros.Get(inner.Name) != nil {
			fail(call, "%s calls another macro, so it takes no OVER: write that in the body", call.Name)
		}
		if ok = ok && inner.Over == nil && b.aggregateNamed(inner.Name) != nil; ok {
			inner.Over, found = call.Over, true
		}
		return !ok
	})
	if !found {
		fail(call, "the macro %s has no aggregate, so it takes no OVER", call.Name)
	}
}

func (b *binder) macroTable(call *parser.TableCall, macro *parser.CreateMacro, e env) (r relation) {
	if call.Ordinality {
		fail(call, "%s cannot stand before WITH ORDINALITY", call.Name)
	}
	overload, args := b.chooseOverload(call, macro, call.Args, call.Options, func(arg parser.Expr) (parser.Expr, *expr.Expr) {
		return arg, b.newSelection(e, oneRow()).expr(arg)
	})
	body := parser.Substitute(overload.Query, call.Pos, b.substitute(args, func(arg parser.Expr) parser.Expr {
		if logical.Catch(func() { b.newSelection(e, oneRow()).expr(arg) }) != nil {
			return arg // it means nothing at the call, so it may name a column of the body
		}
		// The SELECT that uses the argument runs any subquery in it, but with the names of the call's place.
		return &parser.Argument{Pos: arg.Position(), Value: arg, Scope: argumentScope(func(s *selectBinder) *expr.Expr {
			defer func(e env, fields *scope, items map[string][]*item) { s.env, s.scope, s.itemsByName = e, fields, items }(s.env, s.scope, s.itemsByName)
			s.env, s.scope, s.itemsByName = e, newScope(nil), nil
			return s.withoutLambdas(0, arg)
		})}
	}))
	b.expand(call, macro, func() { r = b.query(body, env{}) })
	return r
}

// substitute returns what gives parser.Substitute the arguments, and encloses those that are not constants.
func (b *binder) substitute(args map[string]parser.Expr, enclose func(parser.Expr) parser.Expr) func(string, bool) parser.Expr {
	return func(name string, enclosed bool) parser.Expr {
		arg := args[strings.ToLower(name)]
		if arg != nil && enclosed && b.dependsOnPlace(arg) {
			return enclose(arg)
		}
		return arg
	}
}

func (b *binder) dependsOnPlace(arg parser.Expr) (depends bool) {
	parser.Inspect(arg, func(e parser.Expr) bool {
		switch e := e.(type) {
		case *parser.Name, *parser.Subquery, *parser.Argument:
			depends = true
		case *parser.In:
			depends = depends || e.Query != nil
		case *parser.Call:
			depends = depends || b.scalarNamed(e.Name) == nil && e.Name != "getvariable"
		}
		return !depends
	})
	return depends
}

func (b *binder) expand(at parser.Node, macro *parser.CreateMacro, bind func()) {
	if b.expansions++; b.expansions > maxExpansions {
		logical.Check(errors.New("the query is too complex: it has over 100,000 calls of macros"))
	}
	if b.macroDepth++; b.macroDepth > maxMacroDepth {
		fail(at, "%s calls itself, or macros are nested more than %d deep", parser.QuoteName(macro.Name), maxMacroDepth)
	}
	err := logical.Catch(bind)
	if b.macroDepth--; b.macroDepth == 0 {
		if inner, ok := errors.AsType[*parser.Error](err); ok {
			*inner = *parser.Errorf(at, "in the macro %s: %s", parser.QuoteName(macro.Name), inner.Message)
		}
	}
	logical.Check(err)
}

// chooseOverload returns the overload that fits a call best, and its arguments by their names in lower case.
// If it needs the type of an argument, it calls bind once, which also gives syntax to use in the argument's place.
func (b *binder) chooseOverload(at parser.Node, macro *parser.CreateMacro, plain []parser.Expr, named []parser.Option,
	bind func(parser.Expr) (parser.Expr, *expr.Expr),
) (best parser.Macro, bestArgs map[string]parser.Expr) {
	type typed struct {
		syntax parser.Expr
		value  *expr.Expr
	}
	known, least, tied := map[parser.Expr]typed{}, 0, false
	for _, overload := range macro.Overloads {
		args, cost := matchArguments(at.Position(), overload, plain, named), 0
		for _, p := range overload.Parameters {
			name := strings.ToLower(p.Name)
			if cost += untypedCost; p.Type == nil || args == nil {
				continue
			}
			arg, ok := known[args[name]]
			if !ok {
				arg.syntax, arg.value = bind(args[name])
				known[args[name]] = arg
			}
			cast := &parser.Cast{Pos: at.Position(), Operand: arg.syntax, Type: *p.Type}
			to, _ := castTarget(cast)
			if more, fits := conversionCost(arg.value, b.zoned(to)); fits {
				args[name], cost = cast, cost+more-untypedCost
			} else {
				args = nil
			}
		}
		if args != nil && (bestArgs == nil || cost <= least) {
			best, bestArgs, least, tied = overload, args, cost, bestArgs != nil && cost == least
		}
	}
	forms := strings.Join(lists.Map(macro.Overloads, func(m parser.Macro) string { return parser.QuoteName(macro.Name) + m.Signature() }), " or ")
	if bestArgs == nil {
		fail(at, "these arguments do not fit the macro %s", forms)
	} else if tied {
		fail(at, "these arguments fit more than one form of the macro %s: cast or name them", forms)
	}
	for name, arg := range bestArgs {
		if other, ok := known[arg]; ok {
			bestArgs[name] = other.syntax
		}
	}
	return best, bestArgs
}

// untypedCost ranks a parameter without a type after one of the argument's own type, and before one that needs a conversion.
const untypedCost = 1

func conversionCost(arg *expr.Expr, to vector.Type) (cost int, fits bool) {
	common, ok := functions.Unify([]functions.Arg{{Type: arg.Type}, {Type: to}})
	switch {
	case arg.Type.Kind == to.Kind && ok:
		return 0, true
	case arg.Type == varchar && logical.IsConstant(arg), ok && common.Kind == to.Kind:
		return untypedCost + 1, true
	}
	return 0, false
}

// matchArguments returns the argument for each parameter, or nil unless they fit.
func matchArguments(at parser.Pos, macro parser.Macro, plain []parser.Expr, named []parser.Option) map[string]parser.Expr {
	args, used := map[string]parser.Expr{}, 0
	for i, p := range macro.Parameters {
		name := strings.ToLower(p.Name)
		switch option := slices.IndexFunc(named, func(o parser.Option) bool { return strings.EqualFold(o.Name, name) }); {
		case i < len(plain):
			args[name], used = plain[i], used+1
		case option >= 0:
			args[name], used = named[option].Value, used+1
		case p.Default != nil:
			args[name] = parser.Substitute(p.Default, at, nil)
		default:
			return nil
		}
	}
	if used < len(plain)+len(named) {
		return nil
	}
	return args
}

// CheckMacro refuses the faults of a macro that show without its arguments.
func (c *Context) CheckMacro(macro *parser.CreateMacro) error {
	return logical.Catch(func() {
		for _, overload := range macro.Overloads {
			if (overload.Query == nil) != (macro.Overloads[0].Query == nil) {
				fail(macro, "the overloads of a macro must all give a value, or all a table")
			}
			var names []string
			for _, p := range overload.Parameters {
				if names = append(names, p.Name); p.Default != nil {
					newBinder(c).constant(p.Default, "the default of "+p.Name)
				}
				if p.Type != nil {
					castTarget(&parser.Cast{Type: *p.Type})
				}
			}
			if overload.Value != nil {
				checkNames(overload.Value, names)
			}
		}
	})
}

// checkNames refuses a name outside any subquery that is not known, since it would be taken for a column of the caller's.
func checkNames(body parser.Expr, known []string) {
	parser.Inspect(body, func(e parser.Expr) bool {
		switch e := e.(type) {
		case *parser.Lambda:
			checkNames(e.Body, slices.Concat(known, e.Parameters))
			return false
		case *parser.Name:
			if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, e.Parts[0]) }) {
				fail(e, "%s is not a parameter of this macro%s", parser.QuoteName(e.Parts[0]), didYouMean(e.Parts[0], known))
			}
		}
		return true
	})
}

// queryTable binds query_table(name), by which a macro takes a table as an argument.
func (b *binder) queryTable(call *parser.TableCall, e env) relation {
	if len(call.Args) != 1 {
		fail(call, "query_table takes the name of a table")
	}
	arg := call.Args[0]
	for {
		enclosed, ok := arg.(*parser.Argument)
		if !ok {
			break
		}
		arg = enclosed.Value
	}
	if name, ok := arg.(*parser.Name); ok {
		return b.namedTable(&parser.TableName{Pos: call.Pos, Name: strings.Join(name.Parts, ".")}, e)
	}
	return b.namedTable(&parser.TableName{Pos: call.Pos, Name: b.constantText(arg, "the name of a table")}, e)
}
