package parser

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// A string is written 'text', E'text with \n escapes', or $tag$text$tag$, where the tag may be empty.

const unclosedString = "this string is never closed"

func isEscapeString(text string) bool {
	return len(text) > 1 && text[1] == '\'' && (text[0] == 'E' || text[0] == 'e')
}

// dollarTag returns the $tag$ that text starts with, if it does.
func dollarTag(text string) string {
	if !strings.HasPrefix(text, "$") {
		return ""
	}
	tag, _, _ := strings.Cut(text[1:1+wordLength(text[1:])], "$")
	if !strings.HasPrefix(text[1+len(tag):], "$") {
		return ""
	}
	return text[:len(tag)+2]
}

func scanDollarString(text, tag string) (kind lexer.TokenType, length int, problem string) {
	end := strings.Index(text[len(tag):], tag)
	if end < 0 {
		return invalidToken, 0, unclosedString
	}
	return stringToken, end + 2*len(tag), ""
}

func scanEscapeString(text string) (kind lexer.TokenType, length int, problem string) {
	for i := 2; i < len(text); i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == '\'' {
			return stringToken, i + 1, ""
		}
	}
	return invalidToken, 0, unclosedString
}

// unescape returns the value of what stands between the quotes of an E string.
func unescape(text string) string {
	var value []byte
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			var length int
			value, length = appendEscaped(value, text[i+1:])
			i += length
		case '\'':
			value, i = append(value, '\''), i+1
		default:
			value = append(value, text[i])
		}
	}
	return string(value)
}

// appendEscaped appends what follows a backslash, and returns how much of text that took. A character that starts no escape is itself.
func appendEscaped(value []byte, text string) (_ []byte, length int) {
	number := func(from, most, base int) (n uint64, end int) {
		for end = min(from+most, len(text)); end > from; end-- {
			if n, err := strconv.ParseUint(text[from:end], base, 31); err == nil {
				return n, end
			}
		}
		return 0, 0
	}
	switch c := text[0]; c {
	case 'b', 'f', 'n', 'r', 't':
		return append(value, "\b\f\n\r\t"[strings.IndexByte("bfnrt", c)]), 1
	case 'x':
		if n, end := number(1, 2, 16); end > 0 {
			return append(value, byte(n)), end
		}
	case 'u', 'U':
		digits := map[byte]int{'u': 4, 'U': 8}[c]
		if n, end := number(1, digits, 16); end == 1+digits {
			if pair, err := strconv.ParseUint(strings.TrimPrefix(text[end:min(end+6, len(text))], `\u`), 16, 16); err == nil && utf16.IsSurrogate(rune(n)) && text[end] == '\\' {
				n, end = uint64(utf16.DecodeRune(rune(n), rune(pair))), min(end+6, len(text))
			}
			return utf8.AppendRune(value, rune(n)), end
		}
	default:
		if n, end := number(0, 3, 8); end > 0 {
			return append(value, byte(n)), end
		}
	}
	return append(value, text[0]), 1
}

// parseString parses a string, and those that go on with it on later lines.
func parseString(lex *lexer.PeekingLexer) *Literal {
	t := lex.Next()
	pos, parts := position(t.Pos), []string{unquote(t.Value)}
	for lex.Peek().Type == stringToken && lex.Peek().Pos.Line > t.Pos.Line+strings.Count(t.Value, "\n") {
		t = lex.Next()
		parts = append(parts, unquote(t.Value))
	}
	return &Literal{Pos: pos, Kind: StringLiteral, Text: strings.Join(parts, "")}
}
