package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

func parseStatement(lex *lexer.PeekingLexer) Statement {
	if ignored := parseIgnored(lex); ignored != nil {
		return ignored
	}
	first := lex.Peek()
	switch spelling(first) {
	case "EXPLAIN":
		lex.Next()
		analyze := accept(lex, "ANALYZE") || accept(lex, "ANALYSE")
		explain := &Explain{Pos: position(first.Pos), Analyze: analyze}
		if spelling(lex.Peek()) == "EXPLAIN" {
			panic(mismatch{found: lex.Peek().Pos, expected: []string{aQuery}})
		}
		switch explain.Statement = parseStatement(lex); explain.Statement.(type) {
		case *QueryStatement, TableChange:
			return explain
		}
		panic(Errorf(explain.Statement, "this statement has no plan to explain"))
	case "CREATE":
		return parseCreate(lex)
	case "DROP":
		return parseDrop(lex)
	case "ALTER":
		return parseAlter(lex)
	case "COPY":
		return parseCopy(lex)
	case "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE":
		return parseChange(lex)
	case "WITH":
		if withChanges(lex) {
			return parseChange(lex)
		}
	case "PRAGMA":
		if query := parsePragma(lex); query != nil {
			return query
		}
	case "SET":
		if spelling(ahead(lex, 1)) == "VARIABLE" {
			return match[setVariableRule](lex).node()
		}
		fallthrough
	case "RESET":
		if set := parseTimeZone(lex); set != nil {
			return set
		}
		if spelling(ahead(lex, 1)) == "VARIABLE" && acceptAll(lex, "RESET", "VARIABLE") {
			return &SetVariable{Pos: position(first.Pos), Name: expectName(lex)}
		}
	}
	return match[queryRule](lex).statement()
}

// parseTimeZone parses the SET or RESET that comes next if it is of the time zone, and otherwise returns nil.
func parseTimeZone(lex *lexer.PeekingLexer) *SetTimeZone {
	rest := *lex
	first := rest.Next()
	_ = accept(&rest, "SESSION") || accept(&rest, "GLOBAL")
	name := rest.Next()
	standard := spelling(name) == "TIME" && accept(&rest, "ZONE")
	if !standard && (!isName(name) || !strings.EqualFold(unquote(name.Value), "TimeZone")) {
		return nil
	}
	*lex = rest
	set := &SetTimeZone{Pos: position(first.Pos)}
	if spelling(first) == "RESET" {
		return set
	}
	if !standard && !accept(lex, "TO") {
		expect(lex, "=")
	}
	if !accept(lex, "DEFAULT") && !accept(lex, "LOCAL") {
		set.Value = parseValue(lex)
	}
	if bare, ok := set.Value.(*Name); ok && len(bare.Parts) == 1 {
		set.Value = &Literal{Pos: bare.Pos, Kind: StringLiteral, Text: bare.Parts[0]}
	}
	return set
}

// describeRule is DESCRIBE, SUMMARIZE or SHOW, any of which is a query.
type describeRule struct{ node *Describe }

func (r *describeRule) Parse(lex *lexer.PeekingLexer) error {
	if !isDescribe(lex.Peek()) {
		return participle.NextMatch
	}
	first := lex.Next()
	r.node = &Describe{Pos: position(first.Pos), Summarize: spelling(first) == "SUMMARIZE"}
	if spelling(first) != "SHOW" || !acceptAll(lex, "ALL", "TABLES") && !accept(lex, "TABLES") {
		r.node.Query = parseDescribed(lex)
	}
	return nil
}

func isDescribe(t *lexer.Token) bool {
	word := spelling(t)
	return word == "DESCRIBE" || word == "DESC" || word == "SUMMARIZE" || word == "SHOW"
}

// startsDescribe tells DESCRIBE t from a column or a function of that name.
func startsDescribe(t, next *lexer.Token) bool {
	return isDescribe(t) && (next.Type == wordToken || next.Type == quotedToken || next.Type == stringToken || next.Type == parameterToken || startsQuery(next))
}

func parseDescribed(lex *lexer.PeekingLexer) *Query {
	if startsQuery(lex.Peek()) {
		return match[queryRule](lex).node()
	}
	if next := ahead(lex, 1); !next.EOF() && next.Value != ")" {
		accept(lex, "TABLE")
	}
	return &Query{Pos: position(lex.Peek().Pos), Body: selectAll(match[tableRule](lex).node())}
}

type setVariableRule struct {
	Pos   lexer.Position
	Name  label `parser:"'SET' 'VARIABLE' @@"`
	Value Expr  `parser:"('=' | 'TO') @@"`
}

func (r *setVariableRule) node() *SetVariable {
	if name := string(r.Name); wordLength(name) < len(name) {
		fail(r.Pos, "a variable's name is one word, so that a query can write it as $name")
	}
	return &SetVariable{Pos: position(r.Pos), Name: string(r.Name), Value: r.Value}
}

type partitionRule struct {
	Pos   lexer.Position
	Keys  []keyRule `parser:"'PARTITION' 'BY' @@ (',' @@)*"`
	Count Expr      `parser:"('PARTITIONS' @@)?"`
}

type keyRule struct {
	Expr  Expr  `parser:"@@"`
	Alias label `parser:"('AS' @@)?"`
}

func (r *partitionRule) node() *PartitionBy {
	if r == nil {
		return nil
	}
	keys := convert(r.Keys, func(key *keyRule) SelectItem { return SelectItem{Expr: key.Expr, Alias: string(key.Alias)} })
	return &PartitionBy{Pos: position(r.Pos), Keys: keys, Count: r.Count}
}

type intoRule struct {
	Pos       lexer.Position
	Path      pathRule      `parser:"'INTO' @@"`
	Options   []optionRule  `parser:"('(' @@ (',' @@)* ')')?"`
	Overwrite overwriteRule `parser:"@@?"`
}

type overwriteRule struct {
	Given      bool `parser:"@'OVERWRITE'"`
	Partitions bool `parser:"(@'PARTITIONS'"`
	All        bool `parser:"| @'ALL')?"`
}

func (r *overwriteRule) node() Overwrite {
	switch {
	case r.All:
		return OverwriteAll
	case r.Partitions:
		return OverwritePartitions
	case r.Given:
		return OverwritePlain
	}
	return NoOverwrite
}

type optionRule struct {
	Pos   lexer.Position
	Name  label `parser:"@@"`
	Value Expr  `parser:"('=>' | '=' | ':=') @@"`
}

func (r *intoRule) node() *Into {
	if r == nil {
		return nil
	}
	into := &Into{Pos: position(r.Pos), Path: r.Path.text, Parameter: r.Path.parameter, Overwrite: r.Overwrite.node()}
	into.Options = convert(r.Options, func(o *optionRule) Option {
		return Option{Pos: position(o.Pos), Name: string(o.Name), Value: o.Value}
	})
	return into
}
