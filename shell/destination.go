package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/formats"
	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/report"
	"github.com/mrql/mrql/vector"
)

// Formats lists the ways to print results.
var Formats = slices.Concat([]string{"table", "line"}, formats.Printable(), []string{"markdown", "html"})

func isDocument(format string) bool {
	return isForTerminal(format) || format == "markdown" || format == "html"
}

func isForTerminal(format string) bool { return format == "table" || format == "line" }

// hasHeader reports whether a format has names of columns that it can do without.
func hasHeader(format string) bool { return format == "table" || format == "csv" || format == "tsv" }

// A destination is standard output or a file, and the output that is being written to it.
type destination struct {
	shell    *Shell
	file     *mrql.File // nil for standard output
	path     string
	follower *follower // nil without --follow
	fixed    string    // the format of a file that has one of its own
	current  mrql.Output
	touched  bool // by the input that the REPL is running
	used     bool // it has had a result, even an empty one, or prose
}

func (s *Shell) createFile(path, format string) (*destination, error) {
	named, err := formatNamedBy(path)
	if err != nil {
		return nil, err
	}
	file, err := s.session.CreateFile(path)
	if err != nil {
		return nil, err
	}
	return &destination{shell: s, file: file, path: path, fixed: cmp.Or(format, named), current: file.Table()}, nil
}

func isFileAt(path string, file os.FileInfo) bool {
	info, err := os.Stat(expandHome(path))
	return err == nil && info.Mode().IsRegular() && os.SameFile(info, file)
}

func formatNamedBy(path string) (string, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".md", ".markdown":
		return "markdown", nil
	case ".html", ".htm":
		return "html", nil
	}
	return mrql.FormatOf(path)
}

// chosenFormat is empty if nobody chose one.
func (d *destination) chosenFormat() string { return cmp.Or(d.fixed, d.shell.mode) }

func (d *destination) format() string {
	if d.file == nil && d.shell.console.Out.Kind == Terminal {
		return cmp.Or(d.chosenFormat(), "table")
	}
	return cmp.Or(d.chosenFormat(), "csv")
}

func (d *destination) Write(p []byte) (int, error) {
	if d.touched, d.used = true, true; d.follower != nil {
		return d.follower.write(d, p)
	} else if d.file != nil {
		return d.file.Write(p)
	}
	return d.shell.out.Write(p)
}

func (d *destination) isTerminal() bool {
	if d.file == nil {
		return d.shell.console.Out.Kind == Terminal
	}
	info, err := os.Stat(d.path)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && d.path != os.DevNull
}

func (d *destination) output() (_ mrql.Output, err error) {
	if d.current != nil {
		return d.current, nil
	}
	s, format := d.shell, d.format()
	var w io.Writer = d
	if !isForTerminal(format) && d.isTerminal() { // a table escapes its own cells
		w = escapingWriter{d, func() context.Context { return s.running }}
	}
	if !isDocument(format) {
		if d.current, err = mrql.NewTextOutput(w, format); err == nil && s.noHeader {
			engine.OmitHeader(d.current)
		}
		return d.current, err
	}
	style := report.Style{NoHeader: s.noHeader, Memory: s.options.Memory}
	if d.follower != nil && d.file != nil {
		style.Reload = d.follower.every
	}
	if isForTerminal(format) && d.file == nil && d.isTerminal() {
		style.Width, _ = s.console.Out.size()
		if style.Colour = s.console.Colour; s.interactive && format == "table" {
			style.MaxRows = s.maxRows
		}
	}
	d.current = document{report.NewDocument(w, format, style), d}
	return d.current, nil
}

// close ends the output. The next starts with the settings of its time.
func (d *destination) close() error {
	doc, ok := d.current.(document)
	if d.current = nil; ok {
		return doc.Close()
	}
	return nil
}

func (d *destination) commit() error {
	if d.file == nil {
		return d.close()
	}
	if !d.used {
		d.abort()
		return noResultFor(d.path)
	}
	if err := d.close(); err != nil {
		d.abort()
		return err
	}
	if d.follower != nil && !d.follower.isNew(d) {
		d.abort()
		return nil
	}
	return d.file.Commit()
}

func noResultFor(path string) error {
	return fmt.Errorf("there is no result to write to '%s', so it stays as it was; a query with INTO writes only its own path", path)
}

func (d *destination) abort() {
	if d.current = nil; d.file != nil {
		d.file.Abort()
	}
}

// A workbook is the output of an .xlsx file.
type workbook interface {
	AddTitle(text string)
	AddProse(text string)
}

// prose adds a title or a paragraph. Data that was asked for in a format for programs is kept free of it.
func (d *destination) prose(text string, add func(*report.Document, string) error) error {
	out, err := d.output()
	if doc, ok := out.(document); ok {
		d.touched, d.used = true, true
		return add(doc.Document, text)
	}
	if book, ok := out.(workbook); ok {
		book.AddProse(text)
	} else if err == nil && d.chosenFormat() == "" {
		_, err = io.WriteString(d, escape.Printable(text)+"\n")
	} else if err == nil {
		d.shell.console.Note([]string{escape.Printable(text)})
	}
	return err
}

// A document takes the chart that was asked for when a result starts, which may be several inputs later.
type document struct {
	*report.Document
	at *destination
}

func (d document) Start(columns []vector.Column) error {
	d.Chart(d.at.shell.chart)
	d.at.shell.chart, d.at.touched = report.Chart{}, true
	return d.Document.Start(columns)
}

// CheckOutput returns an error if results cannot be written to a file of that name, in a format that may be empty.
func CheckOutput(path, format string) error {
	named, err := formatNamedBy(path)
	if named != "" && format != "" && !slices.Contains(Formats, named) {
		return fmt.Errorf("--format %s contradicts the name '%s'; leave it out", format, path)
	}
	return err
}
