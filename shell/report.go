package shell

import (
	"errors"
	"strings"

	"github.com/mrql/mrql/internal/values/pattern"
)

// A presenter is an output for people. Before each statement it is told the latest
// .title, which may be empty, and the patterns of .number, which it asks for when a result starts.
type presenter interface {
	Present(title string, patterns *pattern.Set)
}

func (c *checker) numberCommand(argument string) (func() error, error) {
	column, text := cutName(argument)
	if text == "" {
		return nil, errors.New("write .number COLUMN PATTERN, as in .number revenue $#,##0.00")
	}
	rule := &pattern.Rule{Column: column}
	var err error
	if text = unquote(text); !strings.EqualFold(text, "General") {
		rule.Pattern, err = pattern.Parse(text)
	}
	return func() error { c.patterns.Add(rule); return nil }, err
}

// cutName parts text after its first word, in which quotes may hold spaces.
func cutName(text string) (name, rest string) {
	word, rest := cutUnquoted(text, " \t")
	return unquote(word), strings.TrimSpace(rest)
}

// cutUnquoted parts text at the first of some separators that is outside quotes.
func cutUnquoted(text, separators string) (before, after string) {
	var quote rune
	for i, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case strings.ContainsRune(separators, r):
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}
