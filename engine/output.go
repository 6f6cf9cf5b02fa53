package engine

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mrql/mrql/formats/sink"
	"github.com/mrql/mrql/vector"
)

// Output takes the results of statements. mrql.Output documents the methods.
type Output interface {
	Start(columns []vector.Column) error
	Partition(name string) error
	Rows(*vector.Batch) error
	Finish() error
	Plan(lines []string) error
}

// NewTextOutput returns an Output that writes csv, tsv, jsonl or json to w. Every worker shares in the formatting.
func NewTextOutput(w io.Writer, format string) (Output, error) {
	chosen, err := sink.Choose("", format, "")
	if err == nil && chosen.IsBinary() {
		return nil, fmt.Errorf("%s is not text: write it to a file with INTO 'name.%[1]s'", chosen.Name)
	}
	return &textOutput{w: w, format: chosen}, err
}

// OmitHeader has an Output of NewTextOutput leave out the names of the columns.
func OmitHeader(out Output) { out.(*textOutput).format.NoHeader = true }

// FormatOf returns the format that a file's name asks for, or "".
func FormatOf(path string) (string, error) {
	named, err := sink.NamedBy(path)
	if err != nil { // whose advice is for INTO
		return "", fmt.Errorf("cannot write the kind of file that the name '%s' promises", path)
	}
	return named.Name, nil
}

type textOutput struct {
	w       io.Writer
	format  sink.Format
	result  io.WriteCloser // for the rows of one result
	columns []vector.Column
	buffer  []byte
	goesOn  bool // the next result has more rows of the last, so it needs no header
}

func (t *textOutput) Start(columns []vector.Column) error {
	if t.result != nil && t.format.Name == "json" {
		return errors.New("a second result would not leave one JSON document; use the format jsonl, or give each result its own file with INTO")
	}
	stream, err := t.format.Compress(t.w)
	if err != nil {
		return err
	}
	t.columns, t.result = columns, t.format.Enclose(stream)
	if t.goesOn {
		t.goesOn = false
		return nil
	}
	return t.write(t.format.Header(nil, columns))
}

// Columns returns those of the latest result.
func (t *textOutput) Columns() []vector.Column { return t.columns }

func (t *textOutput) Partition(string) error { return nil }

func (t *textOutput) Rows(rows *vector.Batch) (err error) {
	if t.buffer, err = t.format.Rows(t.buffer[:0], t.columns, rows); err != nil {
		return err
	}
	return t.write(t.buffer)
}

func (t *textOutput) Finish() error { return t.result.Close() }

func (t *textOutput) Plan(lines []string) error {
	_, err := io.WriteString(t.w, strings.Join(lines, "\n")+"\n")
	return err
}

func (t *textOutput) write(text []byte) error {
	_, err := t.result.Write(text)
	return err
}

// Discard is an Output that drops everything. Others embed it for the methods that they have no use for.
type Discard struct{}

// Start implements Output.
func (Discard) Start([]vector.Column) error { return nil }

// Partition implements Output.
func (Discard) Partition(string) error { return nil }

// Rows implements Output.
func (Discard) Rows(*vector.Batch) error { return nil }

// Finish implements Output.
func (Discard) Finish() error { return nil }

// Plan implements Output.
func (Discard) Plan([]string) error { return nil }
