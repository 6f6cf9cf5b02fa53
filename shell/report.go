package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/report"
	"github.com/mrql/mrql/vector"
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
	at := numberStep{c.step, rule}
	return func() error {
		if c.patterns.Add(rule); rule.Pattern != nil && !at.isInit {
			c.unused = append(c.unused, at)
		}
		return nil
	}, err
}

type numberStep struct {
	*step
	rule *pattern.Rule
}

// usePatterns matches them with a result in a format for programs, so that a script has the same faults in any format.
func (s *Shell) usePatterns(out mrql.Output) {
	if data, ok := out.(interface{ Columns() []vector.Column }); ok {
		s.patterns.For(data.Columns())
	} else if _, presents := out.(presenter); !presents {
		s.unused = nil // there is no telling
	}
}

// checkReport finds, after some steps have run, the lines that did nothing. At the prompt they may yet.
func (c *checker) checkReport() error {
	if c.chart.Kind != "" && !c.interactive {
		return c.chartStep.failure(fmt.Errorf("no result follows %s; it goes before its query", c.chartStep.text()))
	}
	if c.interactive && !c.prints {
		return nil
	}
	defer func() { c.unused = nil }()
	for _, at := range c.unused {
		if at.rule.Used {
			continue
		}
		message := fmt.Sprintf(".number names %s, but no result after it has a numeric column of that name", at.rule.Column)
		if nearest := suggest.Nearest(at.rule.Column, c.patterns.Seen()); nearest != "" && !strings.EqualFold(nearest, at.rule.Column) {
			message += "; did you mean " + nearest + "?"
		}
		if !c.interactive {
			return at.failure(errors.New(message))
		}
		c.console.Note([]string{escape.Printable(message)})
	}
	return nil
}

var chartKinds = []string{string(report.Bar), string(report.Column), string(report.Line), string(report.Area), string(report.Scatter), string(report.Heatmap)}

func (c *checker) chartCommand(argument string) (func() error, error) {
	kind, rest := cutWord(argument)
	if !slices.Contains(chartKinds, strings.ToLower(kind)) {
		return nil, fmt.Errorf(".chart takes %s, not %q", either(chartKinds), kind)
	}
	chart := report.Chart{Kind: report.Kind(strings.ToLower(kind))}
	for rest != "" {
		word, after := cutUnquoted(rest, " \t")
		for rest = strings.TrimSpace(after); strings.HasSuffix(word, ",") && rest != ""; rest = strings.TrimSpace(after) {
			var more string
			more, after = cutUnquoted(rest, " \t")
			word += more
		}
		if err := setChartOption(&chart, word); err != nil {
			return nil, err
		}
	}
	return c.draw(chart), nil
}

func setChartOption(chart *report.Chart, word string) error {
	option, list, _ := strings.Cut(word, "=")
	var names []string
	for list != "" {
		name, rest := cutUnquoted(list, ",")
		names, list = append(names, unquote(name)), rest
	}
	var repeated bool
	switch option = strings.ToLower(option); {
	case strings.EqualFold(word, "stacked"):
		if chart.Kind != report.Bar && chart.Kind != report.Column && chart.Kind != report.Area {
			return fmt.Errorf("stacked is for bar, column and area, not %s", chart.Kind)
		}
		repeated, chart.Stacked = chart.Stacked, true
	case option == "x" && len(names) == 1 && names[0] != "":
		repeated, chart.X = chart.X != "", names[0]
	case option == "by" && len(names) == 1 && names[0] != "":
		repeated, chart.By = chart.By != "", names[0]
	case option == "y" && names != nil:
		repeated, chart.Y = chart.Y != nil, names
	default:
		return fmt.Errorf(`after its kind, .chart takes stacked, x=COL, y=COL,... and by=COL, not %q; a name with spaces goes in double quotes`, word)
	}
	if repeated {
		return fmt.Errorf(".chart has %s twice", option)
	}
	return nil
}

func (c *checker) tilesCommand(string) (func() error, error) {
	return c.draw(report.Chart{Kind: report.Tiles}), nil
}

func (c *checker) draw(chart report.Chart) func() error {
	at := c.step
	return func() error { c.chart, c.chartStep = chart, at; return nil }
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
