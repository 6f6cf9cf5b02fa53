package parser

import (
	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// level is how tightly an operator binds. The order is DuckDB's, in which
// -2 ^ 2 is 4, and operators of one level group from the left.
type level int

const (
	notAnOperator level = iota
	orLevel
	andLevel
	notLevel
	isLevel
	comparisonLevel
	predicateLevel // BETWEEN, IN and LIKE
	concatLevel    // also the operators of lists, JSON, bits and patterns
	sumLevel
	productLevel
	powerLevel
	zoneLevel // AT TIME ZONE
	collateLevel
	signLevel
	castLevel
	operandLevel
)

// infixLevel returns the level of an operator that follows an operand.
func infixLevel(op string) level {
	switch op {
	case "OR":
		return orLevel
	case "AND":
		return andLevel
	case "IS", "ISNULL", "NOTNULL", "IS DISTINCT FROM":
		return isLevel
	case "=", "<>", "<", "<=", ">", ">=":
		return comparisonLevel
	case "BETWEEN", "IN", "LIKE", "ILIKE", "GLOB", "SIMILAR TO":
		return predicateLevel
	case "||", "->", "->>", "@>", "<@", "&&", "<->", "<=>", "&", "|", "<<", ">>", "~", "^@", "!":
		return concatLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "//", "%":
		return productLevel
	case "^":
		return powerLevel
	case "AT TIME ZONE":
		return zoneLevel
	case "COLLATE":
		return collateLevel
	case "::":
		return castLevel
	}
	return notAnOperator
}

// parseExpression is the production for Expr in the grammar.
func parseExpression(lex *lexer.PeekingLexer) (Expr, error) {
	if lambda := parseLambda(lex); lambda != nil {
		return lambda, nil
	}
	if e := parseOperators(lex, orLevel, 0); e != nil {
		return e, nil
	}
	return nil, participle.NextMatch
}

// tightExpr is an expression that ends before IN.
type tightExpr struct{ node Expr }

func (t *tightExpr) Parse(lex *lexer.PeekingLexer) error {
	t.node = requireOperators(lex, concatLevel, 0)
	return nil
}

func parseValue(lex *lexer.PeekingLexer) Expr { return requireOperators(lex, orLevel, 0) }

func requireOperators(lex *lexer.PeekingLexer, lowest level, nesting int) Expr {
	e := parseOperators(lex, lowest, nesting)
	if e == nil {
		panic(mismatch{found: lex.Peek().Pos, expected: []string{anExpression}})
	}
	return e
}

// parseOperators parses operands and the operators of level lowest and above,
// under nesting prefix operators. It returns nil if no expression comes next.
func parseOperators(lex *lexer.PeekingLexer, lowest level, nesting int) Expr {
	left := parsePrefix(lex, nesting)
	for last := notAnOperator; left != nil; {
		op := nextInfix(lex)
		if op.level < lowest {
			break
		}
		if op.level == comparisonLevel && last == comparisonLevel {
			fail(lex.Peek().Pos, "comparisons cannot be chained; join them with AND")
		}
		op.skip(lex)
		left, last = op.parse(lex, left, nesting), op.level
	}
	return left
}

func parsePrefix(lex *lexer.PeekingLexer, nesting int) Expr {
	t := lex.Peek()
	op, operands := spelling(t), signLevel
	switch op {
	case "NOT":
		operands = notLevel
	case "~", "@":
		operands = concatLevel + 1
	case "-", "+":
	default:
		return parsePath(lex, parseOperand(lex))
	}
	if nesting == maxNesting {
		fail(t.Pos, tooNested, maxNesting)
	}
	lex.Next()
	operand := requireOperators(lex, operands, nesting+1)
	if op == "@" {
		return &Call{Pos: position(t.Pos), Name: "abs", Args: []Expr{operand}}
	}
	return &Unary{Pos: position(t.Pos), Op: op, Operand: operand}
}

// infix is an operator that follows an operand.
type infix struct {
	Pos
	name   string
	not    bool // it is the negation of name
	level  level
	tokens int
}

func nextInfix(lex *lexer.PeekingLexer) infix {
	op := infix{Pos: position(lex.Peek().Pos), name: spelling(lex.Peek()), tokens: 1}
	if op.name == "NOT" {
		op.name, op.not, op.tokens = spelling(ahead(lex, 1)), true, 2
	}
	switch op.name {
	case "==":
		op.name = "="
	case "!=":
		op.name = "<>"
	case "**":
		op.name = "^"
	case "AT":
		if spelling(ahead(lex, 1)) == "TIME" && spelling(ahead(lex, 2)) == "ZONE" {
			op.name, op.tokens = "AT TIME ZONE", 3
		}
	case "SIMILAR":
		if spelling(ahead(lex, op.tokens)) == "TO" {
			op.name, op.tokens = "SIMILAR TO", op.tokens+1
		}
	case "GLOB", "%": // or an alias, or a percentage
		if next := ahead(lex, op.tokens); next.Value == "," || endsClause(next) {
			return infix{}
		}
	}
	switch op.level = infixLevel(op.name); {
	case op.not && op.name == "NULL":
		op.name, op.level = "ISNULL", isLevel
	case op.not && op.level != predicateLevel:
		return infix{}
	case patternOperator(op.name) != "":
		op.name, op.not, op.level = patternOperator(op.name), op.name[0] == '!', concatLevel
	}
	return op
}

func (op infix) skip(lex *lexer.PeekingLexer) {
	for range op.tokens {
		lex.Next()
	}
}

func endsClause(t *lexer.Token) bool {
	return t.EOF() || t.Value == ")" || t.Type == keywordToken && (clauseRank(spelling(t)) > 0 || spelling(t) == "USING")
}

// patternOperator returns the operator that a symbol stands for or, after !, negates.
func patternOperator(symbol string) string {
	switch symbol {
	case "!~":
		return "~"
	case "~~", "!~~":
		return "LIKE"
	case "~~*", "!~~*":
		return "ILIKE"
	case "~~~":
		return "GLOB"
	}
	return ""
}

// parse reads what follows the operator.
func (op infix) parse(lex *lexer.PeekingLexer, left Expr, nesting int) Expr {
	operand := func() Expr { return requireOperators(lex, op.level+1, nesting) }
	switch op.name {
	case "AND", "OR":
		run, ok := left.(*Logical)
		if !ok || run.Op != op.name {
			run = &Logical{Pos: op.Pos, Op: op.name, Operands: []Expr{left}}
		}
		run.Operands = append(run.Operands, operand())
		return run
	case "IS":
		return op.parseIs(lex, left, nesting)
	case "ISNULL", "NOTNULL":
		return &Is{Pos: op.Pos, Operand: left, Not: op.not || op.name == "NOTNULL", What: "NULL"}
	case "BETWEEN":
		low := operand()
		expect(lex, "AND")
		return &Between{Pos: op.Pos, Operand: left, Low: low, High: operand(), Not: op.not}
	case "IN":
		if lex.Peek().Type == queryOpenToken {
			return &In{Pos: op.Pos, Operand: left, Not: op.not, Query: parseSubquery(lex)}
		}
		if t := lex.Peek(); isName(t) || t.Type == parameterToken || t.Value == "[" {
			return op.negate(&Binary{Pos: op.Pos, Op: "IN", Left: left, Right: parsePrefix(lex, nesting)})
		}
		return &In{Pos: op.Pos, Operand: left, Not: op.not, List: match[rowRule](lex).List.items}
	case "AT TIME ZONE":
		return &Call{Pos: op.Pos, Name: "timezone", Args: []Expr{operand(), left}}
	case "->": // as in DuckDB, j -> '$.' || key joins the path first
		path := operand()
		for t := lex.Peek(); accept(lex, "||"); t = lex.Peek() {
			path = &Binary{Pos: position(t.Pos), Op: "||", Left: path, Right: operand()}
		}
		return &Binary{Pos: op.Pos, Op: op.name, Left: left, Right: path}
	case "!":
		return &Call{Pos: op.Pos, Name: "factorial", Args: []Expr{left}}
	case "COLLATE":
		return &Collate{Pos: op.Pos, Operand: left, Names: parseName(lex).Parts}
	case "::":
		return &Cast{Pos: op.Pos, Operand: left, Type: match[typeRule](lex).node()}
	}
	if quantifier := spelling(lex.Peek()); (quantifier == "ANY" || quantifier == "SOME" || quantifier == "ALL") && ahead(lex, 1).Value == "(" {
		return op.parseQuantified(lex, left, quantifier == "ALL")
	}
	binary := &Binary{Pos: op.Pos, Op: op.name, Left: left, Right: operand()}
	if (op.name == "LIKE" || op.name == "ILIKE") && accept(lex, "ESCAPE") {
		binary.Escape = operand()
	}
	return op.negate(binary)
}

func (op infix) negate(e Expr) Expr {
	if op.not {
		return &Unary{Pos: op.Pos, Op: "NOT", Operand: e}
	}
	return e
}

func (op infix) parseIs(lex *lexer.PeekingLexer, left Expr, nesting int) Expr {
	op.not = accept(lex, "NOT")
	t := lex.Next()
	switch what := spelling(t); what {
	case "NULL", "TRUE", "FALSE":
		return &Is{Pos: op.Pos, Operand: left, Not: op.not, What: what}
	case "UNKNOWN":
		return &Is{Pos: op.Pos, Operand: left, Not: op.not, What: "NULL"}
	case "DISTINCT":
		expect(lex, "FROM")
		return op.negate(&Binary{Pos: op.Pos, Op: "IS DISTINCT FROM", Left: left, Right: requireOperators(lex, isLevel+1, nesting)})
	}
	panic(mismatch{found: t.Pos, expected: []string{"NULL", "TRUE", "FALSE", "DISTINCT FROM"}})
}

const unsupportedQuantifier = "ANY, SOME and ALL need a comparison before them and a query or list after, as in x > ALL (SELECT ...)"

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

func (op infix) parseQuantified(lex *lexer.PeekingLexer, left Expr, all bool) *In {
	quantifier := lex.Next()
	if op.level != comparisonLevel {
		fail(quantifier.Pos, unsupportedQuantifier)
	}
	in := &In{Pos: op.Pos, Operand: left, Not: all, Op: op.name}
	if lex.Peek().Type == queryOpenToken {
		in.Query = parseSubquery(lex)
	} else {
		in.Array = parseParenthesised(lex)
	}
	if all {
		in.Op = opposites[op.name]
	}
	if in.Op == "=" {
		in.Op = ""
	}
	return in
}
