package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/vector"
)

// A command is what may follow a dot.
type command struct {
	name, argument, help string
	choices              []string // if the argument is one of a few words
	prints               bool     // to where results go
	// check returns what runs the command, or nil if nothing is left to do.
	check func(c *checker, argument string) (func() error, error)
}

// commands is a function because .help and .read refer back to it.
func commands() []command {
	return []command{
		{name: "chart", argument: "KIND", help: "Draw the next result as " + either(chartKinds) + "; stacked, x=COL, y=COL,... and by=COL may follow", check: (*checker).chartCommand},
		{name: "edit", help: "Edit the last statement in $VISUAL or $EDITOR, and run it", check: (*checker).editCommand},
		{name: "exit", argument: "[N]", help: "Leave, with the status N; so do .quit and Ctrl-D", check: (*checker).exitCommand},
		{name: "functions", argument: "[WORD]", help: "List the functions, or those that have to do with WORD", check: (*checker).functionsCommand},
		{name: "headers", argument: "on|off", help: "Print the names of the columns in table, csv and tsv", choices: []string{"on", "off"}, check: (*checker).headersCommand},
		{name: "help", argument: "[TOPIC]", help: "Show this, or explain a command, topic or function", check: (*checker).helpCommand},
		{name: "maxrows", argument: "[N]", help: "Show only a table's first and last rows, N in all; 0 shows all", check: (*checker).maxRowsCommand},
		{name: "mode", argument: "[FORMAT]", help: "Print as " + either(Formats), choices: Formats, check: (*checker).modeCommand},
		{name: "number", argument: "COLUMN PATTERN", help: "Show a column's numbers as in $#,##0.00 or 0.0%, from here on", check: (*checker).numberCommand},
		{name: "open", argument: "[NAME=]FILE", help: "Name a file, glob or folder, as on the command line", check: (*checker).openCommand},
		{name: "output", argument: "[FILE]", help: "Write results to FILE, which appears at the next .output", check: (*checker).outputCommand},
		{name: "pager", argument: "[off|COMMAND]", help: "Show long output in $PAGER (on), in another or in none", check: (*checker).pagerCommand},
		{name: "print", argument: "[TEXT]", help: "Print a paragraph; $name stands for a parameter", prints: true, check: proseCommand((*Shell).printParagraph)},
		{name: "quit", help: "Leave", check: (*checker).exitCommand},
		{name: "read", argument: "FILE", help: "Run a script", check: (*checker).readCommand},
		{name: "schema", argument: "[TABLE]", help: "Show the columns of a table or file, or of every table", prints: true, check: (*checker).schemaCommand},
		{name: "table", argument: "[NAME FILE]", help: "Name a file, glob or folder", check: (*checker).tableCommand},
		{name: "tables", help: "List the named files and the views", prints: true, check: (*checker).tablesCommand},
		{name: "text", argument: "TEXT", help: "Print the lines up to .end as Markdown; $name stands for a parameter", prints: true, check: (*checker).textCommand},
		{name: "tiles", help: "Show the next result's one row as headline figures", check: (*checker).tilesCommand},
		{name: "timer", argument: "on|off", help: "Print how long each statement took", choices: []string{"on", "off"}, check: (*checker).timerCommand},
		{name: "title", argument: "TEXT", help: "Print a heading; $name stands for a parameter", prints: true, check: proseCommand((*Shell).printTitle)},
	}
}

func findCommand(name string) *command {
	if name = strings.ToLower(name); name == "q" {
		name = "quit"
	} else if name == "header" {
		name = "headers"
	}
	for _, c := range commands() {
		if c.name == name {
			return &c
		}
	}
	return nil
}

func commandNames() (names []string) {
	for _, c := range commands() {
		names = append(names, "."+c.name)
	}
	return names
}

func either(words []string) string {
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func (c *checker) command(step *step) (func() error, error) {
	name, argument := cutWord(step.text()[1:])
	name = strings.TrimSuffix(name, ";")
	found := findCommand(name)
	if strings.EqualFold(name, "end") {
		return nil, errors.New(".end has no .text before it")
	} else if found == nil {
		if nearest := suggest.Nearest("."+name, commandNames()); nearest != "" {
			return nil, fmt.Errorf("there is no command .%s; did you mean %s?", name, nearest)
		}
		return nil, fmt.Errorf("there is no command .%s; .help lists them", name)
	}
	if !strings.Contains(found.argument, "TEXT") { // users end commands with a semicolon out of habit
		argument = strings.TrimSpace(strings.TrimSuffix(argument, ";"))
	}
	if found.choices != nil {
		argument = strings.ToLower(argument)
	}
	switch {
	case argument != "" && found.argument == "":
		return nil, fmt.Errorf(".%s takes no argument", found.name)
	case argument == "" && found.argument != "" && found.argument[0] != '[':
		return nil, fmt.Errorf("write .%s %s", found.name, found.argument)
	case argument != "" && found.choices != nil && !slices.Contains(found.choices, argument):
		return nil, fmt.Errorf(".%s takes %s, not %q", found.name, either(found.choices), argument)
	}
	c.prints, c.step = c.prints || found.prints, step
	return found.check(c, argument)
}

func (c *checker) headersCommand(state string) (func() error, error) {
	return func() (err error) {
		c.noHeader = state == "off"
		for _, d := range []*destination{c.main, c.redirected} {
			if d != nil && hasHeader(d.format()) {
				err = cmp.Or(err, d.close())
			}
		}
		return err
	}, nil
}

func (c *checker) timerCommand(state string) (func() error, error) {
	return func() error { c.timer = state == "on"; return nil }, nil
}

func (c *checker) modeCommand(format string) (func() error, error) {
	c.setsFormat = true
	return func() error {
		if format == "" {
			return c.show(c.destination().format() + "\n")
		}
		for _, d := range []*destination{c.main, c.redirected} {
			if d != nil && d.fixed == "" && d.format() != format {
				if err := d.close(); err != nil {
					return err
				}
			}
		}
		c.mode = format
		return nil
	}, nil
}

func (c *checker) maxRowsCommand(argument string) (func() error, error) {
	if argument == "" {
		return func() error { return c.show(strconv.Itoa(c.maxRows) + "\n") }, nil
	}
	n, err := strconv.Atoi(argument)
	if err != nil || n < -1 { // DuckDB's users write -1 for all
		return nil, fmt.Errorf(".maxrows takes a number of rows, or 0 for all, not %q", argument)
	}
	return func() error {
		if c.maxRows = max(n, 0); c.interactive && c.main.file == nil {
			return c.main.close()
		}
		return nil
	}, nil
}

func (c *checker) outputCommand(argument string) (func() error, error) {
	path := expandHome(unquote(argument))
	if err := CheckOutput(path, ""); err != nil {
		return nil, err
	}
	c.outputs, c.setsFormat = append(c.outputs, path), true
	return func() error {
		if err := c.endRedirection(); err != nil || isStdout(path) || path == "stdout" {
			return err
		}
		d, err := c.createFile(path, "")
		if err != nil {
			return err
		}
		if c.redirected = d; c.interactive {
			c.console.Note([]string{fmt.Sprintf("Results go to %s as %s; .output alone completes the file.", path, d.format())})
		}
		return nil
	}, nil
}

func (s *Shell) endRedirection() error {
	d := s.redirected
	if s.redirected = nil; d == nil {
		return nil
	}
	return d.commit()
}

// readCommand adds a script's steps in its own place, so that they are checked with the others.
func (c *checker) readCommand(argument string) (func() error, error) {
	path := expandHome(unquote(argument))
	if c.folder != "" && !filepath.IsAbs(path) {
		path = filepath.Join(c.folder, path)
	}
	script, err := ReadScript(c.running, path)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.reading, func(outer os.FileInfo) bool { return os.SameFile(outer, script.file) }) {
		return nil, fmt.Errorf("%s would read itself without end", path)
	}
	return nil, c.add(script)
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func (c *checker) tablesCommand(string) (func() error, error) {
	return func() error {
		tables := c.session.Tables()
		if len(tables) == 0 && c.interactive {
			c.console.Note([]string{"No file has a name yet. Query one as FROM 'sales.csv', or name it with: .open sales.csv"})
			return nil
		}
		text := vector.TextValue("").Type
		rows := &vector.Batch{Len: len(tables), Columns: []*vector.Vector{vector.New(text, len(tables)), vector.New(text, len(tables))}}
		for i, table := range tables {
			if table.View {
				table.Path = "(a view)"
			} else if table.Path == "" {
				table.Path = "(a temporary table)"
			}
			rows.Columns[0].SetText(i, []byte(table.Name))
			rows.Columns[1].SetText(i, []byte(table.Path))
		}
		out, err := c.destination().output()
		if c.destination().used = true; err == nil {
			err = out.Start([]vector.Column{{Name: "name", Type: text}, {Name: "path", Type: text}})
		}
		if err == nil {
			err = out.Rows(rows)
		}
		if err != nil {
			return err
		}
		return out.Finish()
	}, nil
}

func (c *checker) schemaCommand(argument string) (func() error, error) {
	c.noteParameters(sourceNamed(argument, nil))
	c.readsLast = c.readsLast || argument == "_"
	return func() error {
		tables := c.session.Tables()
		if argument != "" {
			return c.exec("DESCRIBE "+sourceNamed(argument, tables), true)
		}
		if len(tables) == 0 {
			return errors.New("no file has a name yet; write .schema FILE")
		}
		for _, table := range tables {
			if err := c.printTitle(table.Name); err != nil {
				return err
			}
			if err := c.exec("DESCRIBE "+mrql.QuoteName(table.Name), true); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// sourceNamed returns the SQL for a table's name, a path, or a call of a reader.
func sourceNamed(argument string, tables []mrql.TableInfo) string {
	name := unquote(argument)
	_, err := os.Stat(name)
	switch {
	case argument == "":
		return ""
	case argument[0] != '\'' && slices.ContainsFunc(tables, func(t mrql.TableInfo) bool { return strings.EqualFold(t.Name, name) }):
		return mrql.QuoteName(name)
	case strings.HasPrefix(strings.ToLower(name), "read_") && strings.HasSuffix(name, ")"):
		return name
	case err == nil || argument[0] == '\'' || strings.ContainsAny(name, `./\*`):
		return quoteText(name)
	}
	return mrql.QuoteName(name)
}
