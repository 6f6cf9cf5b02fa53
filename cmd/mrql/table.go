package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/mrql/mrql/internal/render"
	"github.com/mrql/mrql/vector"
)

// tableOutput prints each result as a table.
type tableOutput struct {
	w io.Writer
	*render.Table
}

func (t *tableOutput) Start(columns []vector.Column) error {
	t.Table = render.NewTable(t.w, columns)
	return nil
}

func (t *tableOutput) Partition(name string) error { return t.Section(name) }
func (t *tableOutput) Finish() error               { return t.Close() }

func (t *tableOutput) Plan(lines []string) error {
	_, err := fmt.Fprintln(t.w, strings.Join(lines, "\n"))
	return err
}
