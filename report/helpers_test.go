package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

var formats = []string{"table", "markdown", "html"}

// A sheet is a result. Its values are nil, string, int, float64, date or time.Time.
type sheet struct {
	columns []vector.Column
	rows    [][]any
}

type (
	date      string
	title     string
	paragraph string
	numbers   map[string]string // patterns by column
)

// sheetOf takes a column's type from its first value that is not nil.
func sheetOf(names string, rows ...[]any) sheet {
	s := sheet{rows: rows}
	for i, name := range strings.Split(names, ";") {
		column := vector.Column{Name: name, Type: vector.BigInt.Type()}
		for _, row := range rows {
			if row[i] != nil {
				column.Type = valueOf(row[i]).Type
				break
			}
		}
		s.columns = append(s.columns, column)
	}
	return s
}

func row(values ...any) []any { return values }

func valueOf(value any) vector.Value {
	switch v := value.(type) {
	case vector.Value:
		return v
	case int:
		return vector.IntValue(int64(v))
	case float64:
		return vector.Value{Type: vector.Double.Type(), Float: v}
	case date:
		return vector.Value{Type: vector.Date.Type(), Int: int64(secondsAt(string(v)+" 00:00:00") / day)}
	case time.Time:
		return vector.Value{Type: vector.Timestamp.Type(), Int: v.UnixMicro()}
	}
	return vector.TextValue(value.(string))
}

func secondsAt(text string) float64 {
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		panic(err)
	}
	return float64(at.Unix())
}

func (s sheet) batch(rows [][]any) *vector.Batch {
	batch := &vector.Batch{Len: len(rows)}
	for i, column := range s.columns {
		v := vector.New(column.Type, len(rows))
		for at, row := range rows {
			if row[i] == nil {
				v.SetNull(at)
			} else {
				v.Set(at, valueOf(row[i]).Repeat(1), 0)
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch
}

// send passes the rows in small batches, and spoils each since it was only borrowed.
func (s sheet) send(d *Document) (err error) {
	for from := 0; from < len(s.rows) && err == nil; from += 7 {
		batch := s.batch(s.rows[from:min(from+7, len(s.rows))])
		err = d.Rows(batch)
		for _, v := range batch.Columns {
			clear(v.Data)
			clear(v.Ints)
		}
	}
	return err
}

// draw returns the document of some sheets, titles, paragraphs, charts, patterns, plans and functions.
func draw(t *testing.T, format string, style Style, steps ...any) string {
	t.Helper()
	var out strings.Builder
	d := NewDocument(&out, format, style)
	for _, step := range steps {
		switch s := step.(type) {
		case sheet:
			noError(t, errors.Join(d.Start(s.columns), s.send(d), d.Finish()))
		case title:
			noError(t, d.Title(string(s)))
		case paragraph:
			noError(t, d.Print(string(s)))
		case Kind:
			d.Chart(Chart{Kind: s})
		case Chart:
			d.Chart(s)
		case numbers:
			var set pattern.Set
			for name, text := range s {
				parsed, err := pattern.Parse(text)
				noError(t, err)
				set.Add(&pattern.Rule{Column: name, Pattern: parsed})
			}
			d.Present("", &set)
		case []string:
			noError(t, d.Plan(s))
		default:
			noError(t, s.(func(*Document) error)(d))
		}
	}
	noError(t, d.Close())
	return out.String()
}

// failure returns the error of drawing a sheet.
func failure(chart Chart, s sheet) string {
	d := NewDocument(io.Discard, "html", Style{})
	d.Chart(chart)
	err := d.Start(s.columns)
	if err == nil {
		err = s.send(d)
	}
	if err == nil {
		err = d.Finish()
	}
	return fmt.Sprint(err)
}

// plots is a format that keeps its charts.
type plots struct {
	format
	drawn []*plot
}

func (p *plots) chart(c *plot) { p.drawn = append(p.drawn, c) }

func plotsOf(t *testing.T, steps ...any) []*plot {
	t.Helper()
	var p plots
	draw(t, "table", Style{}, append([]any{func(d *Document) error { p.format, d.format = d.format, &p; return nil }}, steps...)...)
	return p.drawn
}

func prosed(markdown string, values ...string) func(*Document) error {
	return func(d *Document) error { return d.Text(markdown, values) }
}

// partitioned is a step that gives the same rows in each partition.
func partitioned(s sheet, names ...string) func(*Document) error {
	return func(d *Document) error {
		err := d.Start(s.columns)
		for _, name := range names {
			err = errors.Join(err, d.Partition(name), s.send(d))
		}
		return errors.Join(err, d.Finish())
	}
}

func counting(n int) sheet {
	var rows [][]any
	for i := range n {
		rows = append(rows, row(i+1))
	}
	return sheetOf("n", rows...)
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got\n%.3000s\nwant\n%.3000s", got, want)
	}
}

func expectParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in\n%.3000s", part, got[max(strings.Index(got, "<main>"), 0):])
		}
	}
}

func expectWithin(t *testing.T, got string, width int) {
	t.Helper()
	if widest(strings.Split(got, "\n")...) > width {
		t.Fatalf("wider than %d:\n%s", width, got)
	}
}
