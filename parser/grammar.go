package parser

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar is the participle tags of the types named ...Rule, each with a
// method that turns it into a node of the tree. Operators are the exception:
// parseExpression orders them, and calls on the rules for their operands.

// parsers maps a rule's type to what gives its participle parser. Building them all takes
// longer than a small query runs, so each is built when a query first needs it.
var parsers sync.Map

func parserFor[R any]() *participle.Parser[R] {
	build, ok := parsers.Load(reflect.TypeFor[R]())
	if !ok {
		build, _ = parsers.LoadOrStore(reflect.TypeFor[R](), sync.OnceValue(func() *participle.Parser[R] {
			return participle.MustBuild[R](
				participle.Lexer(definition{}),
				participle.CaseInsensitive("Word", "Soft", "Keyword"),
				participle.UseLookahead(0),
				participle.ParseTypeWith(parseExpression),
			)
		}))
	}
	return build.(func() *participle.Parser[R])()
}

// match parses the rule R, which must come next.
func match[R any](lex *lexer.PeekingLexer) *R {
	start := lex.Cursor()
	rule, err := parserFor[R]().ParseFromLexer(lex, participle.AllowTrailing(true))
	if err == nil {
		return rule
	}
	failure := mismatch{found: lex.Peek().Pos, start: start, rule: reflect.TypeFor[R](), parse: func(lex *lexer.PeekingLexer) { match[R](lex) }}
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok && lex.Cursor() > start {
		failure.found = unexpected.Unexpected.Pos
	}
	panic(failure)
}

// lazy stands in a rule for the rule R, which is not built until it is reached and must then match.
type lazy[R any] struct{ rule *R }

func (l *lazy[R]) Parse(lex *lexer.PeekingLexer) error {
	l.rule = match[R](lex)
	return nil
}

// identifier is a name that is quoted or not reserved.
type identifier string

func (i *identifier) Parse(lex *lexer.PeekingLexer) error {
	if !isName(lex.Peek()) {
		return participle.NextMatch
	}
	*i = identifier(unquote(lex.Next().Value))
	return nil
}

// label is a name where nothing else could stand, as after AS: any word or string.
type label string

func (l *label) Parse(lex *lexer.PeekingLexer) error {
	t := lex.Peek()
	if !isWord(t) && t.Type != optionToken && t.Type != quotedToken && t.Type != stringToken {
		return participle.NextMatch
	}
	if *l = label(unquote(lex.Next().Value)); *l == "" {
		fail(t.Pos, "a name cannot be empty")
	}
	return nil
}

// columnsRule is a list of column names, after its (.
type columnsRule struct {
	Names []identifier `parser:"@@ (',' @@)* ')'"`
}

func columns(list lazy[columnsRule]) []string {
	if list.rule == nil {
		return nil
	}
	return convert(list.rule.Names, func(name *identifier) string { return string(*name) })
}

func convert[R, N any](rules []R, node func(*R) N) []N {
	var nodes []N
	for i := range rules {
		nodes = append(nodes, node(&rules[i]))
	}
	return nodes
}

// ahead returns the token that is n places after the next one.
func ahead(lex *lexer.PeekingLexer, n int) *lexer.Token {
	peeker := *lex
	for range n {
		peeker.Next()
	}
	return peeker.Peek()
}

// accept passes over the next token if it is the given keyword or symbol.
func accept(lex *lexer.PeekingLexer, word string) bool {
	if spelling(lex.Peek()) != word {
		return false
	}
	lex.Next()
	return true
}

func expect(lex *lexer.PeekingLexer, word string) {
	if !accept(lex, word) {
		panic(mismatch{found: lex.Peek().Pos, expected: []string{word}})
	}
}

// acceptAll passes over some words, which must all be there if the first is.
func acceptAll(lex *lexer.PeekingLexer, words ...string) bool {
	if !accept(lex, words[0]) {
		return false
	}
	for _, word := range words[1:] {
		expect(lex, word)
	}
	return true
}

// acceptIf passes over IF and the words after it, unless IF is a name.
func acceptIf(lex *lexer.PeekingLexer, words ...string) bool {
	return spelling(ahead(lex, 1)) == words[0] && acceptAll(lex, append([]string{"IF"}, words...)...)
}

// expectOne passes over one of some words, and returns it.
func expectOne(lex *lexer.PeekingLexer, words ...string) string {
	if !slices.Contains(words, spelling(lex.Peek())) {
		panic(mismatch{found: lex.Peek().Pos, expected: words})
	}
	return spelling(lex.Next())
}

func expectName(lex *lexer.PeekingLexer) string {
	if !isName(lex.Peek()) {
		panic(mismatch{found: lex.Peek().Pos, expected: []string{aName}})
	}
	return unquote(lex.Next().Value)
}

// commaList parses items up to a ).
func commaList(lex *lexer.PeekingLexer, item func()) {
	for item(); accept(lex, ","); {
		item()
	}
	expect(lex, ")")
}

func parseNames(lex *lexer.PeekingLexer) (names []string) {
	expect(lex, "(")
	commaList(lex, func() { names = append(names, expectName(lex)) })
	return names
}
