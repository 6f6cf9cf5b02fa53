package shell

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/planner/bind"
)

type topic struct{ name, text string }

func topics() []topic {
	return []topic{
		{"select", `[WITH ...] SELECT [DISTINCT] ... [FROM ...] [WHERE ...] [GROUP BY ...]
  [HAVING ...] [QUALIFY ...] [PARTITION BY ...] [ORDER BY ...]
  [LIMIT n [OFFSET m]] [INTO 'path' [OVERWRITE]];

FROM sales LIMIT 5;                 is short for SELECT * FROM sales LIMIT 5
DESCRIBE sales;                     columns and types
FROM _;                             the rows of the last result
SUMMARIZE sales;                    counts, ranges and means of each column
EXPLAIN [ANALYZE] query;            the MapReduce stages [and their counters]
CREATE VIEW name AS query;          names a query for this session
CREATE TABLE name AS query;         keeps its rows for this session
CREATE MACRO f(x) AS expression;    names an expression
SET VARIABLE name = value;          gives $name a value, unless -p did
`},
		{"from", `FROM 'sales.csv'                    a file, read by its extension
FROM 'logs/'   FROM 'logs/**/*.gz'  a folder, or a glob
FROM sales                          a file named on the command line, or a view
FROM read_csv('a.txt', header => false)
                                    a reader, with options
` + tableFunctionHelp() + `
Every source has a column filename, which * leaves out.
`},
		{"partition", `PARTITION BY region, year              a partition for each value
PARTITION BY HASH(word) PARTITIONS 4   by Hadoop's HashPartitioner
PARTITION BY RANGE(word) PARTITIONS 4  ranges of about equal size, in key order
PARTITION BY id % 4 PARTITIONS 4       the integer is the partition

It stands before ORDER BY. With INTO 'out/', each partition is a file.
`},
		{"into", `... INTO 'top.csv';                    one file, in the format of its extension
... INTO 'out/' (format => 'parquet'); a folder of part files
... INTO 'top.csv' OVERWRITE;          replace what is there
... INTO 'out/' OVERWRITE PARTITIONS;  replace only the partitions written

Output appears whole or not at all.
`},
		{"keys", `Enter            run the statement if it ends with ;, else start a line
Alt-Enter        break the line at the cursor
Tab, Shift-Tab   complete a word or a path in quotes; step through the choices
Up, Down         move through the history, or between the lines being edited
Ctrl-R           search the history; again for an older match; Ctrl-G gives up
Ctrl-A, Ctrl-E   go to the line's start or end; Alt-B, Alt-F move by words
Ctrl-U, Ctrl-K   cut to the line's start or end; Ctrl-W, Alt-D cut a word
Ctrl-Y           put back what was cut
Ctrl-L           clear the screen
Ctrl-C           stop the query, or drop the statement
Ctrl-D           leave
`},
	}
}

func tableFunctionHelp() (text string) {
	for _, f := range bind.TableFunctions() {
		if f.Help != "" {
			text += fmt.Sprintf("%-35s %s\n", "FROM "+f.Name+"("+f.Arguments+")", f.Help)
		}
	}
	return text
}

func topicNames() (names []string) {
	for _, topic := range topics() {
		names = append(names, topic.name)
	}
	return names
}

// show prints the shell's own text, which .output does not take.
func (s *Shell) show(text string) error {
	_, err := io.WriteString(s.out, text)
	return err
}

func (c *checker) helpCommand(argument string) (func() error, error) {
	text, err := c.help(strings.TrimSuffix(strings.ToLower(argument), "()"))
	return func() error { return c.show(text) }, err
}

func (s *Shell) help(word string) (text string, err error) {
	describe := func(c command) string { return s.hanging(fmt.Sprintf("%-22s ", "."+c.name+" "+c.argument), c.help) }
	if word == "" {
		for _, c := range commands() {
			text += describe(c)
		}
		return text + "\nEnd SQL with a semicolon:  SELECT region, SUM(n) FROM 'sales.csv' GROUP BY 1;\n" +
			"Topics for .help:  " + strings.Join(topicNames(), ", ") + ", or a function\n", nil
	}
	if c := findCommand(strings.TrimPrefix(word, ".")); c != nil {
		text += describe(*c)
	}
	for _, topic := range topics() {
		if topic.name == word || topic.name == "from" && slices.Contains(bind.TableFunctionNames(), word) || topic.name == "select" && slices.Contains(parser.FirstWords(), strings.ToUpper(word)) && word != "from" {
			text += topic.text
		}
	}
	known := append(topicNames(), commandNames()...)
	for _, f := range mrql.Functions() {
		if known = append(known, f.Name); f.Name == word || slices.Contains(f.Aliases, word) {
			text += s.functionHelp(f)
		}
	}
	if text != "" {
		return text, nil
	}
	if nearest := suggest.Nearest(word, known); nearest != "" {
		return "", fmt.Errorf("there is no help on %s; did you mean %s?", word, nearest)
	}
	return "", fmt.Errorf("there is no help on %s; .functions %[1]s looks for it among the functions", word)
}

func (s *Shell) functionHelp(f mrql.FunctionDoc) string {
	text := s.console.paint(s.console.Out, "1", f.Signature) + "\n" + s.hanging("  ", f.Help)
	if len(f.Aliases) > 0 {
		text += s.hanging("  ", "Also called "+strings.Join(f.Aliases, ", ")+".")
	}
	if f.Example != "" {
		text += "  " + f.Example + "  →  " + f.Result + "\n"
	}
	return text
}

func (c *checker) functionsCommand(word string) (func() error, error) {
	word = strings.ToLower(unquote(word))
	return func() error {
		var sections []string
		names, text := map[string][]string{}, ""
		for _, f := range mrql.Functions() {
			if names[f.Section] == nil {
				sections = append(sections, f.Section)
			}
			names[f.Section] = append(names[f.Section], f.Name)
			if word != "" && strings.Contains(strings.ToLower(fmt.Sprint(f.Name, f.Aliases, f.Section, " ", f.Help)), word) {
				text += c.console.paint(c.console.Out, "1", f.Signature) + "\n" + c.hanging("  ", f.Help)
			}
		}
		if word != "" && text == "" {
			return fmt.Errorf("no function has to do with %s", word)
		}
		if word == "" {
			for _, section := range sections {
				text += c.console.paint(c.console.Out, "1", section) + "\n" + c.hanging("  ", strings.Join(slices.Compact(names[section]), ", "))
			}
			text += "\n.help NAME explains one.\n"
		}
		return c.show(text)
	}, nil
}

// hanging wraps text to the terminal, to the right of a head.
func (s *Shell) hanging(head, text string) string {
	width, _ := s.console.Out.size()
	width = min(cmp.Or(width, 80), 100)
	lines, line := "", head
	for i, word := range strings.Fields(text) {
		if i > 0 && displaywidth.String(line+" "+word) > width {
			lines, line = lines+line+"\n", strings.Repeat(" ", len(head))
		} else if i > 0 {
			line += " "
		}
		line += word
	}
	return lines + line + "\n"
}
