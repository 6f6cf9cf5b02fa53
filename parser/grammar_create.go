package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

func parseTableName(lex *lexer.PeekingLexer) *TableName {
	return &TableName{Pos: position(lex.Peek().Pos), Name: expectQualified(lex).String()}
}

func parseCreate(lex *lexer.PeekingLexer) Statement {
	pos := position(lex.Next().Pos)
	replace := acceptAll(lex, "OR", "REPLACE")
	_ = accept(lex, "TEMP") || accept(lex, "TEMPORARY")
	recursive := accept(lex, "RECURSIVE")
	if recursive && spelling(lex.Peek()) != "VIEW" {
		expect(lex, "VIEW")
	}
	kind := expectOne(lex, "TABLE", "VIEW", "MACRO", "FUNCTION")
	ifNotExists := acceptIf(lex, "NOT", "EXISTS")
	if replace && ifNotExists {
		panic(Errorf(pos, "OR REPLACE and IF NOT EXISTS contradict each other"))
	}
	name := parseTableName(lex)
	switch kind {
	case "TABLE":
		create := &CreateTable{Pos: pos, Target: Target{Table: name}, Replace: replace, IfNotExists: ifNotExists}
		create.parseBody(lex)
		return create
	case "VIEW":
		view := &CreateView{Pos: pos, Replace: replace, IfNotExists: ifNotExists, Name: name.Name}
		if spelling(lex.Peek()) == "(" {
			view.Columns = parseNames(lex)
		}
		expect(lex, "AS")
		if view.Query = match[queryRule](lex).node(); recursive {
			with := CTE{Pos: pos, Name: view.Name, Columns: view.Columns, Query: view.Query, Recursive: true}
			view.Query = &Query{Pos: pos, With: []CTE{with}, Body: selectAll(name)}
		}
		return view
	}
	create := &CreateMacro{Pos: pos, Replace: replace, IfNotExists: ifNotExists, Name: strings.ToLower(name.Name)}
	for more := true; more; more = accept(lex, ",") {
		create.Overloads = append(create.Overloads, parseMacro(lex))
	}
	return create
}

func (c *CreateTable) parseBody(lex *lexer.PeekingLexer) {
	if after := spelling(ahead(lex, 2)); spelling(lex.Peek()) == "(" && (after == "," || after == ")") {
		if c.Names = parseNames(lex); spelling(lex.Peek()) != "AS" {
			panic(Errorf(c.Table, "the column %s needs a type", QuoteName(c.Names[0])))
		}
	}
	if expectOne(lex, "AS", "(") == "AS" {
		if c.Query = match[queryRule](lex).node(); accept(lex, "WITH") {
			if accept(lex, "NO") {
				c.Query = &Query{Pos: c.Pos, Body: selectAll(&TableQuery{Pos: c.Pos, Query: c.Query}), Limit: &Literal{Pos: c.Pos, Kind: NumberLiteral, Text: "0"}}
			}
			expect(lex, "DATA")
		}
		return
	}
	commaList(lex, func() {
		if constraint, ok := parseConstraint(lex, ""); ok {
			c.Constraints = append(c.Constraints, constraint)
			return
		}
		column, constraints := parseColumn(lex)
		c.Columns, c.Constraints = append(c.Columns, column), append(c.Constraints, constraints...)
	})
}

func parseColumn(lex *lexer.PeekingLexer) (column ColumnDefinition, constraints []Constraint) {
	refuseGenerated := func() {
		if word := spelling(lex.Peek()); word == "AS" || word == "GENERATED" {
			fail(lex.Peek().Pos, "generated columns are not supported; compute the column in a view")
		}
	}
	column = ColumnDefinition{Pos: position(lex.Peek().Pos), Name: expectName(lex)}
	refuseGenerated()
	for column.Type = match[typeRule](lex).node(); ; {
		refuseGenerated()
		switch constraint, ok := parseConstraint(lex, column.Name); {
		case ok:
			constraints = append(constraints, constraint)
		case acceptAll(lex, "NOT", "NULL"):
			column.NotNull = true
		case accept(lex, "DEFAULT"):
			column.Default = requireOperators(lex, concatLevel, 0) // which ends before NOT NULL
		case !accept(lex, "NULL"):
			return column, constraints
		}
	}
}

// parseConstraint parses a constraint of a column, or without one of the table, if one comes next.
func parseConstraint(lex *lexer.PeekingLexer, column string) (c Constraint, ok bool) {
	if accept(lex, "CONSTRAINT") {
		expectName(lex)
	}
	c.Pos = position(lex.Peek().Pos)
	switch word := spelling(lex.Peek()); {
	case word == "FOREIGN" || word == "REFERENCES":
		panic(Errorf(c, "foreign keys are not supported; an ANTI JOIN finds the rows that have no match"))
	case acceptAll(lex, "CHECK", "("):
		c.Check = parseValue(lex)
		expect(lex, ")")
	case acceptAll(lex, "PRIMARY", "KEY"), accept(lex, "UNIQUE"):
		if c.Primary, c.Key = word == "PRIMARY", []string{column}; column == "" {
			c.Key = parseNames(lex)
		}
	default:
		return c, false
	}
	return c, true
}

func parseMacro(lex *lexer.PeekingLexer) (macro Macro) {
	if expect(lex, "("); !accept(lex, ")") {
		commaList(lex, func() {
			at, p := lex.Peek().Pos, parseMacroParameter(lex)
			for _, earlier := range macro.Parameters {
				if strings.EqualFold(earlier.Name, p.Name) {
					fail(at, "this macro has two parameters named %s", QuoteName(p.Name))
				} else if earlier.Default != nil && p.Default == nil {
					fail(at, "a parameter without a default must come before those that have one")
				}
			}
			macro.Parameters = append(macro.Parameters, p)
		})
	}
	if expect(lex, "AS"); accept(lex, "TABLE") {
		macro.Query = match[queryRule](lex).node()
	} else {
		macro.Value = parseValue(lex)
	}
	return macro
}

func parseMacroParameter(lex *lexer.PeekingLexer) (p MacroParameter) {
	if lex.Peek().Type == optionToken {
		p.Name = unquote(lex.Next().Value)
	} else if p.Name = expectName(lex); lex.Peek().Type == optionToken {
		t := lex.Next()
		p.Type = &TypeName{Pos: position(t.Pos), Name: upperASCII(t.Value)}
	} else if isWord(lex.Peek()) {
		p.Type = new(match[typeRule](lex).node())
	}
	if accept(lex, ":=") || accept(lex, "=>") {
		p.Default = parseValue(lex)
	}
	return p
}

func parseDrop(lex *lexer.PeekingLexer) *Drop {
	drop := &Drop{Pos: position(lex.Next().Pos), Kind: expectOne(lex, "TABLE", "VIEW", "MACRO", "FUNCTION")}
	if drop.Kind == "MACRO" || drop.Kind == "FUNCTION" {
		if drop.Kind = "MACRO"; accept(lex, "TABLE") {
			drop.Kind = "MACRO TABLE"
		}
	}
	drop.IfExists, drop.Name = acceptIf(lex, "EXISTS"), parseTableName(lex).Name
	_ = accept(lex, "CASCADE") || accept(lex, "RESTRICT") // nothing depends on anything: a view finds its tables at each use
	return drop
}

func parseAlter(lex *lexer.PeekingLexer) *AlterTable {
	a := &AlterTable{Pos: position(lex.Next().Pos)}
	expect(lex, "TABLE")
	a.IfExists, a.Table = acceptIf(lex, "EXISTS"), &TableName{Pos: position(lex.Peek().Pos)}
	name := expectQualified(lex)
	a.Table.Name = name.String()
	verb := expectOne(lex, "ADD", "DROP", "RENAME", "ALTER")
	if verb == "RENAME" && accept(lex, "TO") {
		a.NewName = name.prefix + expectName(lex)
		return a
	}
	const lateConstraint = "ALTER TABLE does not support constraints other than NOT NULL; give them in CREATE TABLE"
	if _, ok := parseConstraint(lex, ""); ok {
		panic(Errorf(a, lateConstraint))
	}
	if accept(lex, "COLUMN"); verb == "ADD" {
		var constraints []Constraint
		a.Action, a.Optional = AddColumn, acceptIf(lex, "NOT", "EXISTS")
		if a.Column, constraints = parseColumn(lex); constraints != nil {
			panic(Errorf(constraints[0], lateConstraint))
		}
		return a
	}
	a.Optional = verb == "DROP" && acceptIf(lex, "EXISTS")
	a.Column = ColumnDefinition{Pos: position(lex.Peek().Pos), Name: expectName(lex)}
	switch verb {
	case "DROP":
		a.Action = DropColumn
	case "RENAME":
		expect(lex, "TO")
		a.Action, a.NewName = RenameColumn, expectName(lex)
	default:
		a.parseColumnChange(lex)
	}
	return a
}

func (a *AlterTable) parseColumnChange(lex *lexer.PeekingLexer) {
	switch verb := expectOne(lex, "TYPE", "SET", "DROP"); {
	case verb == "TYPE", verb == "SET" && (acceptAll(lex, "DATA", "TYPE") || accept(lex, "TYPE")):
		if a.Action, a.Column.Type = SetType, match[typeRule](lex).node(); accept(lex, "USING") {
			a.Using = parseValue(lex)
		}
	case expectOne(lex, "DEFAULT", "NOT") == "NOT":
		expect(lex, "NULL")
		a.Action, a.Column.NotNull = SetNotNull, verb == "SET"
	default:
		if a.Action = SetDefault; verb == "SET" {
			a.Column.Default = parseValue(lex)
		}
	}
}
