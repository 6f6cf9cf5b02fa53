package shell

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/report"
	"github.com/mrql/mrql/vector"
)

// proseCommand returns the check of .title or .print.
func proseCommand(add func(*Shell, string) error) func(*checker, string) (func() error, error) {
	return func(c *checker, argument string) (func() error, error) {
		text := unquote(argument)
		return func() error {
			filled, err := fillIn(text, c.parameter)
			if err != nil {
				return err
			}
			return add(c.Shell, filled)
		}, c.checkParameters(text)
	}
}

func (c *checker) checkParameters(text string) error {
	_, err := fillIn(text, c.checkParameter)
	return err
}

func (c *checker) textCommand(string) (func() error, error) {
	block := c.step.text() // as it is indented
	text := strings.TrimLeft(block[len(".text"):strings.LastIndexAny(block, "\r\n")], " \t")
	return func() error {
		var values []string
		markdown, err := fillIn(text, func(name string) (string, error) {
			value, err := c.parameter(name)
			values = append(values, value)
			return report.Placeholder(len(values) - 1), err
		})
		if err != nil {
			return err
		}
		if d := c.destination(); isDocument(d.format()) {
			return d.prose(markdown, func(doc *report.Document, markdown string) error { return doc.Text(markdown, values) })
		}
		parts := strings.Lines(strings.TrimSpace(text))
		if _, isBook := c.destination().current.(workbook); isBook { // a paragraph is one cell
			parts = slices.Values([]string{strings.TrimSpace(text)})
		}
		for line := range parts {
			if line, err = fillIn(strings.TrimRight(line, "\r\n"), c.parameter); err == nil {
				err = c.printParagraph(line)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, c.checkParameters(text)
}

func (s *Shell) printParagraph(text string) error {
	return s.destination().prose(text, (*report.Document).Print)
}

func (s *Shell) printTitle(text string) error {
	s.title = text
	if book, ok := s.destination().current.(workbook); ok {
		book.AddTitle(text)
		return nil
	}
	return s.destination().prose(text, (*report.Document).Title)
}

// fillIn replaces each $name by its value, and $$ by $. Any other $, as in $5, stays.
func fillIn(text string, value func(name string) (string, error)) (filled string, err error) {
	for {
		before, after, found := strings.Cut(text, "$")
		if filled += before; !found {
			return filled, nil
		}
		text = strings.TrimLeftFunc(after, isNameRune)
		name := after[:len(after)-len(text)]
		if name == "" || unicode.IsDigit([]rune(name)[0]) {
			filled, text = filled+"$", strings.TrimPrefix(after, "$")
			continue
		}
		shown, err := value(name)
		if err != nil {
			return "", err
		}
		filled += shown
	}
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// parameter returns the text of what -p or SET VARIABLE gave.
func (s *Shell) parameter(name string) (string, error) {
	if value, given := s.parameters[strings.ToLower(name)]; given {
		return value, nil
	}
	var value firstValue
	err := s.session.Exec(s.running, &value, "SELECT $"+name)
	return value.text, err
}

// firstValue is an Output for a result of one cell.
type firstValue struct {
	engine.Discard
	text string
}

func (v *firstValue) Rows(rows *vector.Batch) error {
	column, err := rows.Load(0, nil, new(vector.Vector))
	if v.text = "NULL"; err == nil && !column.IsNull(0) {
		v.text = string(column.AppendText(nil, 0))
	}
	return err
}
