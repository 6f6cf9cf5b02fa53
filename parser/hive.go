package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// lateralView is LATERAL VIEW [OUTER] f(...) [name] [[AS] columns]. It arrives as a cross join with f, or with f_outer.
type lateralView struct{ node *TableCall }

func (v *lateralView) Parse(lex *lexer.PeekingLexer) error {
	if spelling(lex.Peek()) != "LATERAL" {
		return participle.NextMatch
	}
	acceptAll(lex, "LATERAL", "VIEW")
	outer := accept(lex, "OUTER")
	call := &TableCall{Pos: position(lex.Peek().Pos), Name: strings.ToLower(expectName(lex))}
	if call.Alias.Name = call.Name; outer && !strings.HasSuffix(call.Name, "_outer") {
		if !strings.HasSuffix(call.Name, "explode") {
			panic(Errorf(call, "LATERAL VIEW OUTER takes explode or posexplode"))
		}
		call.Name += "_outer"
	}
	expect(lex, "(")
	commaList(lex, func() { call.Args = append(call.Args, parseValue(lex)) })
	isBareName := func() bool { return lex.Peek().Type == wordToken || lex.Peek().Type == quotedToken }
	if isBareName() {
		call.Alias.Name = expectName(lex)
	}
	for more := accept(lex, "AS") || isBareName(); more; more = accept(lex, ",") {
		call.Alias.Columns = append(call.Alias.Columns, expectName(lex))
	}
	v.node = call
	return nil
}

// storedFormats maps the names that Hive and Spark have for formats to those of INTO, where they differ.
var storedFormats = map[string]string{"textfile": "hive", "text": "hadoop", "sequencefile": "sequence", "jsonfile": "jsonl", "json": "jsonl"}

// parseDirectory parses what follows INSERT OVERWRITE, up to the query.
func parseDirectory(lex *lexer.PeekingLexer) *Into {
	if t := lex.Peek(); spelling(t) == "TABLE" {
		fail(t.Pos, "INSERT OVERWRITE takes only a DIRECTORY; replace a table with CREATE OR REPLACE TABLE")
	}
	accept(lex, "LOCAL")
	expect(lex, "DIRECTORY")
	into, path := &Into{Pos: position(lex.Peek().Pos), Directory: true, Overwrite: OverwriteAll}, new(pathRule)
	if path.Parse(lex) != nil {
		path.text = expectText(lex, "a path in single quotes")
	}
	into.Path, into.Parameter = path.text, path.parameter
	options, format := parseRowFormat(lex), "textfile"
	if acceptAll(lex, "STORED", "AS") || options == nil && accept(lex, "USING") {
		format = strings.ToLower(expectName(lex))
	}
	if format = cmp.Or(storedFormats[format], format); format == "sequence" && options != nil {
		panic(Errorf(options[0], "a SequenceFile is written as keys and values, without a ROW FORMAT"))
	} else if format != "hive" {
		options = nil // as in Hive, other formats have no use for delimiters
	}
	if acceptAll(lex, "OPTIONS", "(") {
		commaList(lex, func() { options = append(options, parseCopyOption(lex)) })
	}
	if format == "csv" && !slices.ContainsFunc(options, func(o Option) bool { return strings.EqualFold(o.Name, "header") }) {
		options = append(options, Option{Pos: into.Pos, Name: "header", Value: &Literal{Pos: into.Pos, Kind: BooleanLiteral, Text: "false"}})
	}
	into.Options = slices.Insert(options, 0, textOption(into.Pos, "format", format))
	return into
}

// parseInsertDirectory parses what follows INSERT OVERWRITE, as a query with INTO.
func parseInsertDirectory(lex *lexer.PeekingLexer, pos Pos, with []CTE) *QueryStatement {
	into := parseDirectory(lex)
	statement := match[queryRule](lex).statement()
	switch statement.writeTo(into); {
	case with != nil && statement.Query.With != nil:
		panic(Errorf(statement.Query, "WITH stands either before INSERT or before the query"))
	case with != nil:
		statement.Query.With = with
	}
	statement.Pos = pos
	return statement
}

// insertAfterFrom is the INSERT OVERWRITE DIRECTORY that Hive puts between FROM and SELECT.
type insertAfterFrom struct{ into *Into }

func (r *insertAfterFrom) Parse(lex *lexer.PeekingLexer) error {
	if lex.Peek().Type != keywordToken || !acceptAll(lex, "INSERT", "OVERWRITE") {
		return participle.NextMatch
	}
	r.into = parseDirectory(lex)
	return nil
}

func (s *QueryStatement) writeTo(directory *Into) {
	if s.Into != nil {
		panic(Errorf(s.Into, "INSERT OVERWRITE DIRECTORY takes the place of INTO"))
	}
	s.Into = directory
}

// hiveType is ARRAY<type>, MAP<type, type> or STRUCT<name: type, ...>.
type hiveType struct {
	node       TypeName
	halfClosed bool // the first half of the >> that comes next has closed a type
}

func (r *hiveType) Parse(lex *lexer.PeekingLexer) error {
	if !startsHiveType(lex) {
		return participle.NextMatch
	}
	if r.node = r.parse(lex, 1); r.halfClosed {
		fail(lex.Peek().Pos, "this type has one > too many")
	}
	return nil
}

func startsHiveType(lex *lexer.PeekingLexer) bool {
	word := spelling(lex.Peek())
	return (word == "ARRAY" || word == "MAP" || word == "STRUCT") && ahead(lex, 1).Value == "<"
}

func (r *hiveType) parse(lex *lexer.PeekingLexer, depth int) TypeName {
	if !startsHiveType(lex) {
		return match[typeRule](lex).node()
	}
	first := lex.Next()
	if depth > maxNesting {
		fail(first.Pos, tooNested, maxNesting)
	}
	t := TypeName{Pos: position(first.Pos), Name: spelling(first)}
	child := func() { t.Children = append(t.Children, r.parse(lex, depth+1)) }
	switch expect(lex, "<"); t.Name {
	case "ARRAY":
		t.Name = "LIST"
		child()
	case "MAP":
		child()
		expect(lex, ",")
		child()
	default:
		for more := true; more; more = accept(lex, ",") {
			t.Fields = append(t.Fields, expectName(lex))
			accept(lex, ":")
			child()
		}
	}
	if lex.Peek().Value != ">>" {
		expect(lex, ">")
	} else if r.halfClosed = !r.halfClosed; !r.halfClosed {
		lex.Next()
	}
	return t
}

func (p *printer) insertDirectory(s *QueryStatement) {
	p.text("INSERT OVERWRITE DIRECTORY ", formatPath(s.Into.Path, s.Into.Parameter), " USING ", QuoteName(s.Into.Options[0].Value.(*Literal).Text))
	list(p, " OPTIONS (", s.Into.Options[1:], func(o Option) { p.clause(QuoteName(o.Name)+" = ", o.Value) })
	p.textIf(len(s.Into.Options) > 1, ")")
	p.text(" ")
	p.query(s.Query, s.Partition)
}
