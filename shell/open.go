package shell

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/planner/bind"
)

// SplitTable reads FILE or name=FILE. A path that exists, such as year=2026/a.csv, is only a path.
func SplitTable(argument string) (name, path string, err error) {
	name, path, named := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !named || name == "" || strings.ContainsAny(name, `/\*`) {
		name, path = "", argument
	}
	if path == "" {
		return "", "", fmt.Errorf("%q names no file: write FILE or name=FILE", argument)
	}
	return name, path, nil
}

func (c *checker) openCommand(argument string) (func() error, error) {
	name, path, err := SplitTable(unquote(argument))
	return func() error { return c.open(unquote(name), unquote(path)) }, err
}

func (c *checker) tableCommand(argument string) (func() error, error) {
	name, path := cutName(argument)
	if argument == "" { // DuckDB's users mean .tables
		c.prints = true
		return c.tablesCommand("")
	} else if name == "" || unquote(path) == "" {
		return nil, errors.New("write .table NAME FILE; .open FILE takes the name from the file's")
	}
	return func() error { return c.open(name, unquote(path)) }, nil
}

// open names a file. At the prompt it reads a sample first, so that a mistake shows at once.
func (s *Shell) open(name, path string) error {
	path = expandHome(path)
	table := cmp.Or(name, bind.TableName(path))
	if slices.Contains(s.session.Tables(), mrql.TableInfo{Name: strings.ToLower(table), Path: path}) {
		name = table // only a name that is given replaces a table, but this is the same one
	}
	info, err := os.Stat(path)
	if isPipe := err == nil && !info.IsDir() && !info.Mode().IsRegular(); isPipe || !s.prompted {
		return s.session.AddTable(name, path)
	}
	columns, err := s.session.Describe(s.running, quoteText(path))
	if err == nil {
		err = s.session.AddTable(name, path)
	}
	if err == nil {
		s.console.Note([]string{"The table " + mrql.QuoteName(table) + " has " + plural.Count(len(columns), "column") + "."})
	}
	return err
}
