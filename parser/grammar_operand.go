package parser

import (
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// parseOperand parses what operators stand between. It returns nil if no operand comes next.
func parseOperand(lex *lexer.PeekingLexer) Expr {
	t := lex.Peek()
	pos := position(t.Pos)
	switch {
	case t.Type == numberToken:
		return &Literal{Pos: pos, Kind: NumberLiteral, Text: strings.ReplaceAll(lex.Next().Value, "_", "")}
	case t.Type == stringToken:
		return parseString(lex)
	case t.Type == parameterToken:
		return newParameter(lex.Next())
	case t.Type == queryOpenToken:
		return &Subquery{Pos: pos, Query: parseSubquery(lex)}
	case isName(t):
		return parseNamed(lex)
	}
	switch spelling(t) {
	case "NULL":
		lex.Next()
		return &Literal{Pos: pos, Kind: NullLiteral}
	case "TRUE", "FALSE":
		return &Literal{Pos: pos, Kind: BooleanLiteral, Text: strings.ToLower(lex.Next().Value)}
	case "(":
		return parseParenthesised(lex)
	case "CASE":
		return match[caseRule](lex).node()
	case "[":
		return parseList(lex)
	case "*":
		if startsUnpack(lex) {
			lex.Next()
			return &Call{Pos: pos, Name: "unpack", Args: []Expr{parseCall(lex)}}
		}
	case "#":
		return parseColumnNumber(lex)
	case "FILTER":
		return parseCall(lex)
	case "{":
		return &Struct{Pos: pos, Fields: convert(match[structRule](lex).Fields, (*fieldRule).node)}
	}
	return nil
}

func parseColumnNumber(lex *lexer.PeekingLexer) *ColumnNumber {
	mark := lex.Next()
	number, err := strconv.Atoi(lex.Next().Value)
	if err != nil || number == 0 {
		fail(mark.Pos, "# stands before the number of a column, as in #1; a comment starts with --")
	}
	return &ColumnNumber{Pos: position(mark.Pos), Number: number}
}

// parsePath parses any subscripts, keys and chained calls after an operand, which may be nil.
func parsePath(lex *lexer.PeekingLexer, e Expr) Expr {
	for e != nil {
		switch t := lex.Peek(); {
		case t.Value == "." && isName(ahead(lex, 1)) && spelling(ahead(lex, 2)) == "(":
			e = parseChainedCall(lex, e)
		case t.Value == "." && isName(ahead(lex, 1)):
			lex.Next()
			e = &Path{Pos: position(t.Pos), Operand: e, Key: unquote(lex.Next().Value)}
		case t.Value == "[":
			e = parseSubscript(lex, e)
		default:
			return e
		}
	}
	return nil
}

func parseParenthesised(lex *lexer.PeekingLexer) (inner Expr) {
	if open := lex.Next(); open.Type == listOpenToken {
		inner = &Row{Pos: position(open.Pos), Items: parseExprList(lex)}
	} else {
		inner = parseValue(lex)
	}
	expect(lex, ")")
	return inner
}

func parseSubquery(lex *lexer.PeekingLexer) *Query {
	expect(lex, "(")
	query := match[queryRule](lex).node()
	expect(lex, ")")
	return query
}

// parseNamed parses an operand that starts with a name.
func parseNamed(lex *lexer.PeekingLexer) Expr {
	first, next := lex.Peek(), ahead(lex, 1)
	switch word := spelling(first); {
	case word == "INTERVAL" && startsInterval(lex):
		return parseInterval(lex)
	case word == "ARRAY" && next.Type == queryOpenToken:
		return &Subquery{Pos: position(lex.Next().Pos), Array: true, Query: parseSubquery(lex)}
	case word == "ARRAY" && next.Value == "[":
		lex.Next()
		return parseList(lex)
	case word == "MAP" && next.Value == "{":
		return parseMap(lex)
	case word != "" && spelling(next) == "(":
		return parseCall(lex)
	case isBareCall(word) && next.Value != ".":
		return &Call{Pos: position(first.Pos), Name: strings.ToLower(lex.Next().Value)}
	case startsTypedLiteral(lex):
		cast := &Cast{Pos: position(first.Pos), Type: match[typeRule](lex).node()}
		if lex.Peek().Type != stringToken && lex.Peek().Type != parameterToken {
			panic(mismatch{found: lex.Peek().Pos, expected: []string{"a string"}})
		}
		cast.Operand = parseOperand(lex)
		return cast
	}
	return parseName(lex)
}

func parseName(lex *lexer.PeekingLexer) *Name {
	name := &Name{Pos: position(lex.Peek().Pos)}
	for more := true; more; more = ahead(lex, 2).Value != "(" && accept(lex, ".") {
		if !isName(lex.Peek()) {
			panic(mismatch{found: lex.Peek().Pos, expected: []string{aName}})
		}
		name.Parts = append(name.Parts, unquote(lex.Next().Value))
	}
	return name
}

// startsTypedLiteral recognises DATE '2026-01-31'. It knows the types by name,
// because any other word before a string is more likely a mistake.
func startsTypedLiteral(lex *lexer.PeekingLexer) bool {
	switch next := ahead(lex, 1); spelling(lex.Peek()) {
	case "TIMESTAMP", "TIME":
		return next.Type == stringToken || next.Type == parameterToken || strings.HasPrefix(spelling(next), "WITH") && spelling(ahead(lex, 2)) == "TIME"
	case "DATE", "DATETIME", "TIMESTAMPTZ", "TIMETZ", "BOOL", "BOOLEAN", "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "HUGEINT", "INT4", "INT8", "DECIMAL", "NUMERIC",
		"DOUBLE", "FLOAT", "REAL", "VARCHAR", "TEXT", "JSON", "BLOB", "BYTEA", "UUID", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_US", "TIMESTAMP_NS", "TIMESTAMPTZ_NS":
		return next.Type == stringToken || next.Type == parameterToken
	}
	return false
}

// startsInterval tells an interval from a column named interval.
func startsInterval(lex *lexer.PeekingLexer) bool {
	value := ahead(lex, 1)
	if value.Value == "-" {
		return ahead(lex, 2).Type == numberToken && intervalUnit(ahead(lex, 3)) != ""
	}
	if isName(value) && intervalUnit(ahead(lex, 2)) != "" {
		fail(value.Pos, "a column after INTERVAL needs parentheses, as in INTERVAL (n) DAY")
	}
	return value.Type == stringToken || value.Type == numberToken || value.Type == parameterToken || value.Value == "("
}

func parseInterval(lex *lexer.PeekingLexer) *Interval {
	interval := &Interval{Pos: position(lex.Next().Pos)}
	value := lex.Peek()
	if accept(lex, "-") {
		interval.Value = &Unary{Pos: position(value.Pos), Op: "-", Operand: parseOperand(lex)}
	} else {
		interval.Value = parseOperand(lex)
	}
	if interval.Unit = intervalUnit(lex.Peek()); interval.Unit != "" {
		lex.Next()
	} else if value.Type != stringToken && value.Type != parameterToken {
		panic(mismatch{found: lex.Peek().Pos, expected: []string{"a unit such as DAY"}})
	}
	return interval
}

func intervalUnit(t *lexer.Token) string {
	switch unit := strings.TrimSuffix(spelling(t), "S"); unit {
	case "MILLENNIUM", "CENTURY", "DECADE", "YEAR", "QUARTER", "MONTH", "WEEK", "DAY",
		"HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND":
		return strings.ToLower(unit)
	case "MILLENNIA":
		return "millennium"
	case "CENTURIE":
		return "century"
	}
	return ""
}

// star is * or t.*, which only a select list or a call may hold. Before LIKE or its kin, it is that operator's left side.
type star struct {
	node  Expr
	alias string
}

// startsUnpack recognises *COLUMNS(...), which is UNPACK(COLUMNS(...)).
func startsUnpack(lex *lexer.PeekingLexer) bool {
	return lex.Peek().Value == "*" && spelling(ahead(lex, 1)) == "COLUMNS" && ahead(lex, 2).Value == "("
}

func (s *star) Parse(lex *lexer.PeekingLexer) error {
	first, table := lex.Peek(), ""
	if isName(first) && ahead(lex, 1).Value == "." && ahead(lex, 2).Value == "*" {
		table = unquote(lex.Next().Value)
		lex.Next()
	}
	if startsUnpack(lex) || !accept(lex, "*") {
		return participle.NextMatch
	}
	all := &Star{Pos: position(first.Pos), Table: table}
	starClause(lex, "EXCLUDE", func() { all.Exclude = append(all.Exclude, parseExcluded(lex)) })
	starClause(lex, "REPLACE", func() { all.Replace = append(all.Replace, parseAlias(lex, parseValue(lex))) })
	starClause(lex, "RENAME", func() { all.Rename = append(all.Rename, parseAlias(lex, parseName(lex))) })
	s.node = all
	if op := nextInfix(lex); slices.Contains([]string{"LIKE", "ILIKE", "GLOB", "SIMILAR TO", "~"}, op.name) {
		op.skip(lex)
		if s.node = op.parse(lex, all, 0); accept(lex, "AS") {
			s.alias = parseLabel(lex)
		}
	}
	return nil
}

// parseExcluded parses a name, which may be in single quotes as a struct's keys are.
func parseExcluded(lex *lexer.PeekingLexer) *Name {
	if t := lex.Peek(); t.Type == stringToken {
		return &Name{Pos: position(t.Pos), Parts: []string{unquote(lex.Next().Value)}}
	}
	return parseName(lex)
}

// starClause parses a word, if it comes next, with one item or a list of them in parentheses.
func starClause(lex *lexer.PeekingLexer, word string, item func()) {
	if !accept(lex, word) {
		return
	}
	list := accept(lex, "(")
	for more := true; more; more = list && accept(lex, ",") {
		item()
	}
	if list {
		expect(lex, ")")
	}
}

func parseAlias(lex *lexer.PeekingLexer, e Expr) SelectItem {
	expect(lex, "AS")
	return SelectItem{Expr: e, Alias: parseLabel(lex)}
}

func parseLabel(lex *lexer.PeekingLexer) string {
	var name label
	if name.Parse(lex) != nil {
		panic(mismatch{found: lex.Peek().Pos, expected: []string{aName}})
	}
	return string(name)
}

// prefixAlias is the name: that may stand before an item of the select list, or a table.
type prefixAlias string

func (a *prefixAlias) Parse(lex *lexer.PeekingLexer) error {
	if !isName(lex.Peek()) || ahead(lex, 1).Value != ":" {
		return participle.NextMatch
	}
	*a = prefixAlias(unquote(lex.Next().Value))
	lex.Next()
	return nil
}

// or returns the alias, or else the one that follows what it names.
func (a prefixAlias) or(after string, at Node) string {
	if a != "" && after != "" {
		panic(Errorf(at, "this has two aliases, %s and %s", QuoteName(string(a)), QuoteName(after)))
	}
	return string(a) + after
}

type caseRule struct {
	Pos     lexer.Position
	Operand Expr       `parser:"'CASE' @@?"`
	Whens   []whenRule `parser:"@@ @@*"`
	Else    Expr       `parser:"('ELSE' @@)? 'END'"`
}

type whenRule struct {
	Condition Expr `parser:"'WHEN' @@"`
	Result    Expr `parser:"'THEN' @@"`
}

func (r *caseRule) node() *Case {
	whens := convert(r.Whens, func(when *whenRule) When { return When(*when) })
	return &Case{Pos: position(r.Pos), Operand: r.Operand, Whens: whens, Else: r.Else}
}
