package parser

import (
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
	"github.com/mrql/mrql/internal/lists"
)

// parseCall parses a word and the parentheses that follow it.
func parseCall(lex *lexer.PeekingLexer) Expr {
	first := lex.Next()
	pos := position(first.Pos)
	switch word := spelling(first); word {
	case "CAST", "TRY_CAST":
		r := match[castRule](lex)
		return &Cast{Pos: pos, Operand: r.Operand, Type: r.Type.rule.node(), Try: word == "TRY_CAST"}
	case "EXISTS":
		return &Subquery{Pos: pos, Exists: true, Query: parseSubquery(lex)}
	case "ANY", "SOME":
		fail(first.Pos, unsupportedQuantifier)
	case "EXTRACT":
		r := match[extractRule](lex)
		part := &Literal{Pos: pos, Kind: StringLiteral, Text: strings.ToLower(string(r.Part))}
		return &Call{Pos: pos, Name: "date_part", Args: []Expr{part, r.From}}
	case "POSITION":
		r := match[positionRule](lex)
		return &Call{Pos: pos, Name: "strpos", Args: []Expr{r.Text, r.Sought.node}}
	case "SUBSTRING":
		return match[substringRule](lex).node(pos)
	case "TRIM":
		return match[trimRule](lex).node(pos)
	}
	return match[callRule](lex).node(pos, strings.ToLower(first.Value))
}

// parseChainedCall parses .f(y) after x, which is f(x, y).
func parseChainedCall(lex *lexer.PeekingLexer, first Expr) *Call {
	lex.Next()
	t := lex.Next()
	name := strings.ToLower(t.Value)
	if !IsCallable(name) {
		fail(t.Pos, "%s cannot be called after a dot", shorten(t.Value))
	}
	call := match[callRule](lex).node(position(t.Pos), name)
	call.Args = append([]Expr{first}, call.Args...)
	return call
}

type callRule struct {
	Distinct    bool                `parser:"'(' (@'DISTINCT':Keyword | 'ALL':Keyword)?"`
	Arguments   lazy[argumentsRule] `parser:"@@"`
	OrderBy     lazy[orderRule]     `parser:"('ORDER' 'BY' @@)?"`
	IgnoreNulls bool                `parser:"((@'IGNORE' | 'RESPECT') 'NULLS')? ')'"`
	Within      lazy[orderRule]     `parser:"('WITHIN':Keyword 'GROUP' '(' 'ORDER' 'BY' @@ ')')?"`
	Filter      Expr                `parser:"('FILTER':Keyword '(' 'WHERE'? @@ ')')?"`
	Over        lazy[overRule]      `parser:"('OVER' @@)?"`
}

func (r *callRule) node(pos Pos, name string) *Call {
	call := &Call{Pos: pos, Name: name, Distinct: r.Distinct, OrderBy: r.OrderBy.rule.items(), IgnoreNulls: r.IgnoreNulls, Filter: r.Filter, Over: r.Over.rule.node()}
	call.Args, call.Options = r.Arguments.rule.split()
	if call.Distinct && len(call.Args) == 0 {
		panic(Errorf(pos, "expected an expression after DISTINCT"))
	}
	if r.Within.rule != nil {
		orderWithin(call, r.Within.rule.items())
	}
	return call
}

// orderWithin writes a call that has WITHIN GROUP (ORDER BY ...) in its plain form.
func orderWithin(call *Call, order []OrderItem) {
	switch kind, isPercentile := strings.CutPrefix(call.Name, "percentile_"); {
	case len(call.OrderBy) > 0:
		panic(Errorf(call, "a call cannot have both ORDER BY and WITHIN GROUP"))
	case !isPercentile && call.Name != "mode":
		call.OrderBy = order
	case len(order) != 1 || isPercentile != (len(call.Args) == 1):
		panic(Errorf(call, "WITHIN GROUP takes one key, as in percentile_cont(0.5) WITHIN GROUP (ORDER BY x) or mode() WITHIN GROUP (ORDER BY x)"))
	case !isPercentile:
		call.Args, call.OrderBy = append(call.Args, order[0].Expr), order
	case order[0].Descending:
		call.Name, call.Args = "quantile_"+kind, []Expr{order[0].Expr, fromTop(call.Args[0])}
	default:
		call.Name, call.Args = "quantile_"+kind, []Expr{order[0].Expr, call.Args[0]}
	}
}

// fromTop returns the fraction of a quantile that counts from the greatest value: its negative, which 0 lacks.
func fromTop(fraction Expr) Expr {
	at := fraction.Position()
	negative := &Unary{Pos: at, Op: "-", Operand: fraction}
	switch e := fraction.(type) {
	case *List:
		return &List{Pos: at, Items: lists.Map(e.Items, fromTop)}
	case *Literal:
		if value, _ := strconv.ParseFloat(e.Text, 64); value != 0 {
			return negative
		}
	}
	isZero := &Binary{Pos: at, Op: "=", Left: fraction, Right: &Literal{Pos: at, Kind: NumberLiteral, Text: "0"}}
	return &Call{Pos: at, Name: "if", Args: []Expr{isZero, &Literal{Pos: at, Kind: NumberLiteral, Text: "1"}, negative}}
}

type argumentsRule struct {
	List []argumentRule `parser:"(@@ (',' @@)*)?"`
}

type argumentRule struct {
	Pos   lexer.Position
	Name  string `parser:"@Option ('=>' | ':=')"`
	Named Expr   `parser:"  @@"`
	Star  star   `parser:"| @@"`
	Value Expr   `parser:"| @@"`
}

// equalsAsOptions reads name = value as name => value, as the readers do.
func (r *argumentsRule) equalsAsOptions() {
	for i := range r.List {
		argument := &r.List[i]
		if equal, ok := argument.Value.(*Binary); ok && equal.Op == "=" {
			if name, ok := equal.Left.(*Name); ok && len(name.Parts) == 1 {
				argument.Name, argument.Named = QuoteName(name.Parts[0]), equal.Right
			}
		}
	}
}

func (r *argumentsRule) split() (args []Expr, options []Option) {
	for _, argument := range r.List {
		switch {
		case argument.Named != nil:
			options = append(options, Option{Pos: position(argument.Pos), Name: unquote(argument.Name), Value: argument.Named})
		case len(options) > 0:
			fail(argument.Pos, "an argument without a name must come before those written name => value")
		case argument.Star.node != nil:
			args = append(args, argument.Star.node)
		default:
			args = append(args, argument.Value)
		}
	}
	return args, options
}

type castRule struct {
	Operand Expr           `parser:"'(' @@"`
	Type    lazy[typeRule] `parser:"'AS' @@ ')'"`
}

type extractRule struct {
	Part label `parser:"'(' @@"`
	From Expr  `parser:"'FROM' @@ ')'"`
}

type positionRule struct {
	Sought tightExpr `parser:"'(' @@"`
	Text   Expr      `parser:"'IN' @@ ')'"`
}

type substringRule struct {
	Text   Expr   `parser:"'(' @@"`
	Rest   []Expr `parser:"( ',' @@ (',' @@)* | 'FROM' @@ ('FOR' @@)?"`
	Length Expr   `parser:"| 'FOR' @@"`
	Start  Expr   `parser:"  ('FROM' @@)? )? ')'"`
}

func (r *substringRule) node(pos Pos) *Call {
	if r.Length != nil {
		if r.Start == nil {
			r.Start = &Literal{Pos: pos, Kind: NumberLiteral, Text: "1"}
		}
		r.Rest = []Expr{r.Start, r.Length}
	}
	return &Call{Pos: pos, Name: "substring", Args: append([]Expr{r.Text}, r.Rest...)}
}

type trimRule struct {
	Side  string `parser:"'(' @('BOTH' | 'LEADING' | 'TRAILING')?"`
	First Expr   `parser:"( @@"`
	From  Expr   `parser:"  ( 'FROM' @@"`
	Rest  []Expr `parser:"  | ',' @@ (',' @@)* )? | 'FROM' @@ ) ')'"`
}

func (r *trimRule) node(pos Pos) *Call {
	call := &Call{Pos: pos, Name: "trim"}
	switch strings.ToUpper(r.Side) {
	case "LEADING":
		call.Name = "ltrim"
	case "TRAILING":
		call.Name = "rtrim"
	}
	for _, arg := range append([]Expr{r.From, r.First}, r.Rest...) {
		if arg != nil {
			call.Args = append(call.Args, arg)
		}
	}
	return call
}
