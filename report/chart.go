package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/vector"
)

// Kind is a way to draw a result.
type Kind string

// The kinds of chart, and Tiles, which shows one row as headline figures.
const (
	Bar     Kind = "bar"
	Column  Kind = "column"
	Line    Kind = "line"
	Area    Kind = "area"
	Scatter Kind = "scatter"
	Heatmap Kind = "heatmap"
	Tiles   Kind = "tiles"
)

// Chart says how to draw a result. Columns that it does not name are chosen from the result.
type Chart struct {
	Kind    Kind
	Stacked bool // for Bar, Column and Area
	X       string
	Y       []string
	By      string // each of its values is a series
}

// isCurve reports whether the chart joins its points.
func (c Chart) isCurve() bool { return c.Kind == Line || c.Kind == Area }

// hasBands reports whether each x takes up a stretch of its axis.
func (c Chart) hasBands() bool { return !c.isCurve() && c.Kind != Scatter }

// maxSeries is how many a chart can have. Beyond maxColours, they are drawn in several panels or added up.
func (c Chart) maxSeries() int {
	switch {
	case c.Stacked:
		return 1000
	case c.Kind == Heatmap:
		return 200
	}
	return 8 * maxColours
}

// roles are the columns of a result that a chart draws, by their positions.
type roles struct {
	x      int
	ys, by []int
}

func (r roles) has(column int) bool {
	return column == r.x || slices.Contains(r.ys, column) || slices.Contains(r.by, column)
}

// roles gives the columns their parts as far as names and types tell. The rows may then show that there are series.
func (c Chart) roles(columns []vector.Column) (r roles, err error) {
	r.x = -1
	names := lists.Map(columns, func(c vector.Column) string { return c.Name })
	find := func(option, name string) int {
		i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
		switch nearest := suggest.Nearest(name, names); {
		case err != nil:
		case i < 0 && nearest != "":
			err = fmt.Errorf("the chart has %s=%s, but the result has no such column; did you mean %s?", option, name, nearest)
		case i < 0:
			err = fmt.Errorf("the chart has %s=%s, but the result has only %s", option, name, described(columns))
		case r.has(i):
			err = fmt.Errorf("the chart names the column %s twice", name)
		}
		return i
	}
	if c.X != "" {
		r.x = find("x", c.X)
	}
	if c.By != "" {
		r.by = []int{find("by", c.By)}
	}
	for _, name := range c.Y {
		r.ys = append(r.ys, find("y", name))
	}
	if err != nil {
		return r, err
	}
	free := func(test func(vector.Kind) bool) (found []int) {
		for i, column := range columns {
			if !r.has(i) && test(column.Type.Kind) {
				found = append(found, i)
			}
		}
		return found
	}
	if r.x < 0 {
		choices := free(func(vector.Kind) bool { return true })
		if scaled := free(hasScale); c.Kind == Scatter && len(scaled)+len(r.ys) > 1 && scaled != nil {
			choices = scaled
		}
		if choices == nil {
			return r, fmt.Errorf("the chart needs one more column, for x, but the result has only %s", described(columns))
		}
		r.x = choices[0]
	}
	// To the eye, a heatmap's y is the column that names its rows.
	if numbers := free(vector.Kind.IsNumber); c.Kind == Heatmap && r.by == nil && len(r.ys) == 1 && len(columns) == 3 && len(numbers) == 1 &&
		(numbers[0] > r.ys[0] || !columns[r.ys[0]].Type.Kind.IsNumber()) {
		r.by, r.ys = r.ys, numbers
	}
	if r.ys == nil {
		r.ys = free(vector.Kind.IsNumber)
	}
	if r.ys == nil { // a file without rows gives its columns no type
		r.ys = free(func(k vector.Kind) bool { return k == vector.Null })
	}
	return r, c.checkRoles(r, columns)
}

func (c Chart) checkRoles(r roles, columns []vector.Column) error {
	for _, y := range r.ys {
		if kind := columns[y].Type.Kind; !kind.IsNumber() && kind != vector.Null {
			return fmt.Errorf("a chart's y is a number, but %s is %s", columns[y].Name, columns[y].Type)
		}
	}
	switch {
	case r.ys == nil:
		return fmt.Errorf("a chart needs a column of labels and then a numeric column, but the result has only %s", described(columns))
	case c.Stacked && len(columns) == 2:
		return fmt.Errorf("a stacked chart needs several series, from more numeric columns or a column that names them, but the result has only %s", described(columns))
	}
	return nil
}

func described(columns []vector.Column) string {
	return strings.Join(lists.Map(columns, func(c vector.Column) string { return fmt.Sprintf("%s (%s)", c.Name, c.Type) }), ", ")
}

func isTime(k vector.Kind) bool   { return k.HasDate() || k == vector.Time }
func hasScale(k vector.Kind) bool { return k.IsNumber() || isTime(k) }
