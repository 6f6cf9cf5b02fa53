package parser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TokenKind tells the pieces of a text apart.
type TokenKind uint8

// The kinds of Token. A semicolon, a bracket and any stray character are operators.
const (
	KeywordToken TokenKind = iota
	NameToken
	StringToken
	NumberToken
	ParameterToken
	CommentToken
	OperatorToken
)

// Token is a piece of a text, from byte Start up to End.
type Token struct {
	Kind       TokenKind
	Start, End int
	Open       bool // a string, name or comment that the text does not close
}

// highlighted are the keywords that are seldom names too, unlike KEY or YEAR.
const highlighted = `ALL ALTER ANALYZE AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BOTH BY CASE CAST COLLATE COLUMNS COPY CREATE CROSS CUBE CURRENT
	DEFAULT DELETE DESC DESCRIBE DISTINCT DROP ELSE END ESCAPE EXCEPT EXCLUDE EXISTS EXPLAIN FALSE FETCH FILTER FOLLOWING
	FOR FROM FULL GLOB GROUP GROUPING GROUPS HAVING ILIKE IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LATERAL LEADING LEFT LIKE
	LIMIT MACRO MERGE NATURAL NOT NULL NULLS OFFSET ON OR ORDER ORDINALITY OUTER OVER OVERWRITE PARTITION PARTITIONS PERCENT PIVOT
	POSITIONAL PRECEDING QUALIFY RANGE RECURSIVE RENAME REPEATABLE REPLACE RESET RIGHT ROLLUP ROW ROWS SAMPLE SELECT SEMI SET SETS SHOW SIMILAR
	SUMMARIZE TABLE TABLES TABLESAMPLE THEN TRAILING TRUE TRUNCATE TRY_CAST UNBOUNDED UNION UNPIVOT UPDATE USING VALUES
	VARIABLE VIEW WHEN WHERE WINDOW WITH WITHIN`

// Tokens cuts any text, however wrong or unfinished, into everything but its spaces.
func Tokens(text string) (tokens []Token) {
	words, afterDot := strings.Fields(highlighted), false
	for rest := strings.TrimPrefix(text, byteOrderMark); ; {
		if rest = strings.TrimLeftFunc(rest, unicode.IsSpace); rest == "" {
			return tokens
		}
		kind, length, open := measure(rest)
		if _, listed := slices.BinarySearch(words, upperASCII(rest[:length])); listed && !afterDot {
			kind = KeywordToken
		}
		start := len(text) - len(rest)
		tokens = append(tokens, Token{kind, start, start + length, open})
		afterDot, rest = rest[:length] == ".", rest[length:]
	}
}

func measure(text string) (kind TokenKind, length int, open bool) {
	if length := commentLength(text); length > 0 {
		return CommentToken, length, false
	}
	scanned, length, problem := scanToken(text)
	switch {
	case scanned == wordToken || scanned == quotedToken:
		return NameToken, length, false
	case scanned == stringToken:
		return StringToken, length, false
	case scanned == numberToken:
		return NumberToken, length, false
	case scanned == parameterToken:
		return ParameterToken, length, false
	case problem == "":
		return OperatorToken, length, false
	case strings.HasPrefix(text, `""`) && !strings.HasPrefix(text, `"""`):
		return NameToken, 2, false
	case text[0] == '"':
		return NameToken, len(text), true
	case problem == unclosedString:
		return StringToken, len(text), true
	case strings.HasPrefix(text, "/*"):
		return CommentToken, len(text), true
	case digitAt(text, 0):
		return NumberToken, skipDigits(text, 0), false
	}
	_, length = utf8.DecodeRuneInString(text)
	return OperatorToken, length, false
}
