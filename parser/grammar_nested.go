package parser

import "github.com/alecthomas/participle/v2/lexer"

// parseItems parses the rest of a list up to its closing bracket, before which a comma may stand.
func parseItems(lex *lexer.PeekingLexer, closing string, item func()) {
	for !accept(lex, closing) {
		if item(); !accept(lex, ",") {
			expect(lex, closing)
			return
		}
	}
}

// parseList parses [a, b] or a list comprehension.
func parseList(lex *lexer.PeekingLexer) Expr {
	list := &List{Pos: position(lex.Next().Pos)}
	var result Expr = list
	parseItems(lex, "]", func() {
		list.Items = append(list.Items, parseValue(lex))
		if len(list.Items) == 1 && accept(lex, "FOR") {
			if result = match[comprehensionRule](lex).node(list.Pos, list.Items[0]); lex.Peek().Value == "," {
				expect(lex, "]")
			}
		}
	})
	return result
}

type comprehensionRule struct {
	Names     []identifier `parser:"@@ (',' @@)?"`
	List      Expr         `parser:"'IN' @@"`
	Condition Expr         `parser:"('IF' @@)?"`
}

func (r *comprehensionRule) node(pos Pos, value Expr) Expr {
	names := convert(r.Names, func(name *identifier) string { return string(*name) })
	apply := func(function string, list Expr, names []string, body Expr) Expr {
		return &Call{Pos: pos, Name: function, Args: []Expr{list, &Lambda{Pos: pos, Parameters: names, Body: body}}}
	}
	switch {
	case r.Condition == nil:
		return apply("list_transform", r.List, names, value)
	case len(names) == 1:
		return apply("list_transform", apply("list_filter", r.List, names, r.Condition), names, value)
	}
	// The index is that in the whole list, so the value is computed before the filter.
	both := &Struct{Pos: pos, Fields: []Option{{pos, "keep", r.Condition}, {pos, "value", value}}}
	field := func(name string) Expr { return &Name{Pos: pos, Parts: []string{names[0], name}} }
	kept := apply("list_filter", apply("list_transform", r.List, names, both), names[:1], field("keep"))
	return apply("list_transform", kept, names[:1], field("value"))
}

type structRule struct {
	Fields []fieldRule `parser:"'{' (@@ (',' (?! ',') @@?)*)? '}'"`
}

type fieldRule struct {
	Pos   lexer.Position
	Name  label `parser:"@@"`
	Value Expr  `parser:"':' @@"`
}

func (r *fieldRule) node() Option {
	return Option{Pos: position(r.Pos), Name: string(r.Name), Value: r.Value}
}

// parseMap parses MAP {key: value, ...}.
func parseMap(lex *lexer.PeekingLexer) *Call {
	pos := position(lex.Next().Pos)
	keys, values := &List{Pos: pos}, &List{Pos: pos}
	expect(lex, "{")
	parseItems(lex, "}", func() {
		keys.Items = append(keys.Items, parseValue(lex))
		expect(lex, ":")
		values.Items = append(values.Items, parseValue(lex))
	})
	return &Call{Pos: pos, Name: "map", Args: []Expr{keys, values}}
}

// parseSubscript parses [index] or [start:end:step] after an operand.
func parseSubscript(lex *lexer.PeekingLexer, operand Expr) Expr {
	slice := &Slice{Pos: position(lex.Next().Pos), Operand: operand, Start: parseOperators(lex, orLevel, 0)}
	stepped := accept(lex, "::")
	switch {
	case stepped:
	case accept(lex, ":"):
		if lex.Peek().Value == "-" && ahead(lex, 1).Value == ":" { // DuckDB's way to leave out the end before a step
			lex.Next()
		}
		slice.End = parseOperators(lex, orLevel, 0)
		stepped = accept(lex, ":")
	case slice.Start == nil:
		panic(mismatch{found: lex.Peek().Pos, expected: []string{anExpression}})
	default:
		expect(lex, "]")
		return &Path{Pos: slice.Pos, Operand: operand, Index: slice.Start}
	}
	if stepped {
		slice.Step = parseOperators(lex, orLevel, 0)
	}
	expect(lex, "]")
	return slice
}

// takesLambda reports whether the second argument of a function, named in upper case, is a lambda.
// Only there does x -> y define x; elsewhere it is a step into JSON, which binds more tightly.
func takesLambda(function string) bool {
	switch function {
	case "LIST_TRANSFORM", "ARRAY_TRANSFORM", "LIST_APPLY", "ARRAY_APPLY", "APPLY",
		"LIST_FILTER", "ARRAY_FILTER", "FILTER", "LIST_REDUCE", "ARRAY_REDUCE", "REDUCE":
		return true
	}
	return false
}

// parseLambda parses a lambda in either spelling. It returns nil if none comes next.
func parseLambda(lex *lexer.PeekingLexer) *Lambda {
	rest := *lex
	keyword := spelling(rest.Peek()) == "LAMBDA" && isName(ahead(&rest, 1)) && accept(&rest, "LAMBDA")
	parenthesised := !keyword && accept(&rest, "(")
	var names []string
	for more := true; more; more = (keyword || parenthesised) && accept(&rest, ",") {
		if !isName(rest.Peek()) {
			return nil
		}
		names = append(names, unquote(rest.Next().Value))
	}
	if parenthesised && !accept(&rest, ")") {
		return nil
	}
	if end := rest.Next(); keyword && end.Value != ":" || !keyword && end.Type != lambdaArrowToken {
		return nil
	}
	pos := position(lex.Peek().Pos)
	*lex = rest
	return &Lambda{Pos: pos, Parameters: names, Body: parseValue(lex)}
}
