package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/bind"
	"github.com/mrql/mrql/shell/editor"
)

// describeTimeout is how long a Tab may wait for the columns of a source.
const describeTimeout = 3 * time.Second

// clauseWords are offered after a value before other keywords are, so that FR gives FROM and WH gives WHERE.
var clauseWords = []string{"AND", "AS", "FROM", "GROUP BY", "HAVING", "INTO", "JOIN", "LIMIT", "ORDER BY", "PARTITION BY", "QUALIFY", "WHERE"}

// complete returns what may replace text[start:cursor].
func (s *Shell) complete(ctx context.Context, text string, cursor int) (start int, choices []editor.Choice) {
	after := text[cursor:]
	if tokens := mrql.Tokens(text[:cursor]); len(tokens) > 0 && text[0] != '.' {
		last := tokens[len(tokens)-1]
		if last.Kind == mrql.CommentToken && last.End == cursor {
			return cursor, nil
		}
		if last.Open && text[last.Start] == '"' && !strings.HasPrefix(after, `"`) {
			text = text[:cursor] + `"` + after // or the name would swallow the FROM that follows
		}
	}
	for _, step := range (&Script{Text: text}).steps() {
		if step.start > cursor || cursor > step.end && !step.open {
			continue
		}
		if step.isCommand() {
			typed, choices := s.completeCommand(text[step.start:cursor])
			return cursor - len(typed), choices
		}
		if cursor < step.end || step.open {
			ctx, cancel := context.WithTimeout(ctx, describeTimeout)
			defer cancel()
			c := completion{Shell: s, ctx: ctx, step: step, cursor: cursor - step.start, after: after}
			choices := c.choices()
			return cursor - len(c.typed), choices
		}
	}
	return cursor, keywords("", "", parser.FirstWords())
}

func (s *Shell) completeCommand(line string) (typed string, choices []editor.Choice) {
	name, rest, spaced := strings.Cut(line, " ")
	if !spaced {
		return line, matching(line, commandNames(), func(name string) (string, string) { return name + " ", name })
	}
	typed = strings.TrimLeft(rest, " ")
	var words []string
	switch c := findCommand(name[1:]); {
	case c == nil:
	case c.name == "chart" && !strings.Contains(typed, " "):
		words = chartKinds
	case c.name == "help" || c.name == "functions":
		words = slices.Concat(topicNames(), functionNames())
	case c.name == "schema" || strings.Contains(c.argument, "FILE"):
		if c.name == "schema" {
			choices = names(typed, s.tableNames())
		}
		if _, path, named := strings.Cut(typed, map[string]string{"open": "=", "table": " "}[c.name]); named && !strings.HasPrefix(typed, "'") && len(paths(typed)) == 0 {
			typed = path
		}
		if path, quoted := strings.CutPrefix(typed, "'"); quoted {
			return typed, quotedPaths(path, "")
		} else if choices == nil {
			choices = paths(typed)
		}
		return typed, choices
	default:
		words = c.choices
	}
	return typed, matching(typed, words, func(word string) (string, string) { return word, word })
}

// A completion is that of the word before the cursor in a statement.
type completion struct {
	*Shell
	*step
	ctx          context.Context
	cursor       int    // from the statement's start
	typed, after string // the word up to the cursor, and all that follows
	at           int    // the word's token, or the next
}

func (c *completion) choices() []editor.Choice {
	for c.at < len(c.tokens) && c.tokens[c.at].End < c.cursor {
		c.at++
	}
	if c.at < len(c.tokens) && c.tokens[c.at].Start < c.cursor {
		token := c.tokens[c.at]
		typed := c.text()[token.Start:c.cursor]
		within := token.Open || c.cursor < token.End
		switch last, _ := utf8.DecodeLastRuneInString(typed); {
		case token.Kind == mrql.StringToken && within && typed[0] == '\'':
			if c.typed = typed; slices.Contains([]string{"=", "<>", "!=", "LIKE", "ILIKE", "||"}, c.word(c.at-1)) && c.word(0) != "SET" {
				return nil
			}
			return quotedPaths(typed[1:], c.after)
		case typed[0] == '"' && within, c.isWord(c.at) && isNameRune(last):
			c.typed = typed
		case token.Kind == mrql.OperatorToken:
			c.at++
		default:
			return nil
		}
	}
	for _, group := range c.groups() {
		if choices := group(); len(choices) > 0 {
			for i := 0; i < len(choices) && strings.HasPrefix(c.typed, `"`) && strings.HasPrefix(c.after, `"`); i++ {
				choices[i].Text = strings.TrimSuffix(choices[i].Text, `"`)
			}
			return choices
		}
	}
	return nil
}

// groups returns what may stand at the cursor, the likeliest first. Only the first group that fits is offered.
func (c *completion) groups() []func() []editor.Choice {
	type group = func() []editor.Choice
	words := func(list []string) group { return func() []editor.Choice { return keywords(c.typed, c.after, list) } }
	sources, isTable := c.sources()
	columns := func() []editor.Choice { return names(c.typed, c.namesInScope(sources)) }
	macros, tableMacros := c.session.Macros()
	functions := func() []editor.Choice { return calls(c.typed, append(macros, functionNames()...)) }
	switch {
	case c.at == 0:
		return []group{words(parser.FirstWords())}
	case c.word(c.at-1) == ".":
		return []group{func() []editor.Choice { return names(c.typed, c.members(sources)) }}
	case isTable:
		return []group{
			func() []editor.Choice { return names(c.typed, slices.Concat(c.tableNames(), c.withNames())) },
			func() []editor.Choice {
				return append(quotedPaths(c.typed, ""), calls(c.typed, append(tableMacros, bind.TableFunctionNames()...))...)
			},
			words(parser.FirstWords()),
		}
	case c.followsValue():
		return []group{words(clauseWords), words(mrql.Keywords()), columns, functions}
	}
	return []group{columns, func() []editor.Choice { return append(functions(), keywords(c.typed, c.after, mrql.Keywords())...) }}
}

func (c *completion) followsValue() bool {
	switch before := c.word(c.at - 1); c.tokens[c.at-1].Kind {
	case mrql.KeywordToken:
		return slices.Contains([]string{"END", "NULL", "TRUE", "FALSE", "ASC", "DESC", "GROUP", "ORDER", "PARTITION"}, before)
	case mrql.OperatorToken:
		return before == ")" || before == "]" || before == "*" && slices.Contains([]string{"SELECT", ",", "."}, c.word(c.at-2))
	}
	return true
}

func (s *Shell) tableNames() (names []string) {
	for _, table := range s.session.Tables() {
		names = append(names, table.Name)
	}
	return names
}

func functionNames() (names []string) {
	for _, f := range mrql.Functions() {
		if !f.Syntax {
			names = append(append(names, f.Name), f.Aliases...)
		}
	}
	slices.Sort(names)
	return names
}

// matching returns a choice for each distinct word that starts with typed, in any case.
func matching(typed string, words []string, choice func(word string) (text, label string)) (choices []editor.Choice) {
	seen := map[string]bool{}
	for _, word := range words {
		if lower := strings.ToLower(word); strings.HasPrefix(lower, strings.ToLower(typed)) && !seen[lower] {
			seen[lower] = true
			text, label := choice(word)
			choices = append(choices, editor.Choice{Text: text, Label: label})
		}
	}
	return choices
}

// keywords are in lower case for one who types them so.
func keywords(typed, after string, words []string) []editor.Choice {
	return matching(typed, words, func(word string) (string, string) {
		if word = strings.ToUpper(word); typed != strings.ToUpper(typed) {
			word = strings.ToLower(word)
		}
		if after != "" && after[0] != '\n' {
			return word, word
		}
		return word + " ", word
	})
}

func calls(typed string, functions []string) []editor.Choice {
	return matching(typed, functions, func(name string) (string, string) {
		if typed != strings.ToLower(typed) {
			name = strings.ToUpper(name)
		}
		return name, name + "()"
	})
}

func names(typed string, words []string) []editor.Choice {
	bare, quoted := strings.CutPrefix(typed, `"`)
	return matching(strings.ReplaceAll(bare, `""`, `"`), words, func(name string) (string, string) {
		if quoted {
			return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`, name
		}
		return mrql.QuoteName(name), name
	})
}

// paths returns the files and folders that start with typed; hidden ones only for a dot.
func paths(typed string) (choices []editor.Choice) {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(expandHome(folder) + ".") // what cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || name[0] == '.' && start == "" {
			continue
		}
		if entry.IsDir() || entry.Type()&os.ModeSymlink != 0 && isFolder(expandHome(folder)+name) {
			name += "/"
		}
		choices = append(choices, editor.Choice{Text: folder + name, Label: name})
	}
	return choices
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// quotedPaths completes what follows an opening quote. A file gets its closing quote, unless that follows.
func quotedPaths(typed, after string) []editor.Choice {
	choices := paths(strings.ReplaceAll(typed, "''", "'"))
	for i, choice := range choices {
		if choices[i].Text = quoteText(choice.Text); strings.HasSuffix(choice.Text, "/") || strings.HasPrefix(after, "'") {
			choices[i].Text = strings.TrimSuffix(choices[i].Text, "'")
		}
	}
	return choices
}
