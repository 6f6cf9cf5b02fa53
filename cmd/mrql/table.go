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
	w     io.Writer
	begun bool
	*render.Table
}

func (t *tableOutput) Start(columns []vector.Column) error {
	t.Table = render.NewTable(t.w, columns)
	return t.separate()
}

func (t *tableOutput) Partition(name string) error { return t.Section(name) }
func (t *tableOutput) Finish() error               { return t.Close() }

func (t *tableOutput) Plan(lines []string) error {
	if err := t.separate(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(t.w, strings.Join(lines, "\n"))
	return err
}

// separate leaves a blank line between results.
func (t *tableOutput) separate() (err error) {
	if t.begun {
		_, err = fmt.Fprintln(t.w)
	}
	t.begun = true
	return err
}
