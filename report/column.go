package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/internal/messages/escape"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

// A column is what a chart holds of a result's column. Its name and its labels are printable.
type column struct {
	*vector.Vector
	name     string
	pattern  *pattern.Pattern
	zeros    *int // that every DECIMAL so far ends in, and need not show
	dateOnly bool // its timestamps are all midnights, as date_trunc gives them
}

// maxLabel bounds the width of a label, and labelBytes what is held of its text.
const maxLabel, labelBytes = 200, 4 * maxLabel

func columnsOf(columns []vector.Column, patterns []*pattern.Pattern) []column {
	held := make([]column, len(columns))
	for i, c := range columns {
		held[i] = column{Vector: vector.New(c.Type, 0), name: cut(escape.Printable(c.Name), maxLabel), pattern: patterns[i],
			zeros: new(max(int(c.Type.Scale)-leastPlaces, 0))}
	}
	return held
}

// hold adds rows. Of a long text it keeps the start, and a hash that tells it from others.
func (c column) hold(v *vector.Vector) {
	if !v.Type.Kind.PrintsAnyText() {
		c.Append(v, nil)
		*c.zeros = sharedZeros(v, *c.zeros)
		return
	}
	texts := vector.New(vector.Varchar.Type(), v.Len())
	var text []byte
	for row := range v.Len() {
		if v.IsNull(row) {
			texts.SetNull(row)
			continue
		}
		if text = v.AppendText(text[:0], row); len(text) > labelBytes {
			text = fmt.Appendf(text[:labelBytes], "%s%x", cutMark, xxhash.Sum64(text))
		}
		texts.SetText(row, text)
	}
	c.Append(texts, nil)
}

// number returns a number, or a time in seconds. What has no place on a scale is NaN.
func (c column) number(row int) float64 {
	switch kind := c.Type.Kind; {
	case c.IsNull(row) || kind == vector.Double && math.IsInf(c.Floats[row], 0):
		return math.NaN()
	case kind == vector.Double:
		return c.Floats[row]
	case kind == vector.Decimal:
		return c.Decimal(row).Float(int(c.Type.Scale))
	case isTime(kind):
		micros, _ := kind.Micros(c.Ints[row])
		return float64(micros) / 1e6
	}
	return float64(c.Ints[row])
}

// offset returns the seconds by which the column's clocks are ahead of UTC at an instant.
func (c column) offset(at float64) float64 { return float64(c.Type.Zone.Offset(int64(at*1e6))) / 1e6 }

// grain returns the longest of a year, a month and a day that starts at each of the column's dates, or 0.
func (c column) grain() float64 {
	if !c.Type.Kind.HasDate() {
		return 0
	}
	grain := year
	for row := 0; row < c.Len() && grain > 0; row++ {
		if at := c.number(row); !math.IsNaN(at) {
			grain = min(grain, grainOf(at+c.offset(at)))
		}
	}
	return grain
}

// label returns a value as it names a row or a series.
func (c column) label(row int) string {
	switch {
	case c.IsNull(row):
		return "NULL"
	case c.pattern != nil:
		return cut(string(c.pattern.Append(nil, c.Vector, row)), maxLabel)
	}
	text := string(appendShown(nil, c.AppendText(nil, row)))
	if text = text[:len(text)-*c.zeros]; c.dateOnly {
		text, _, _ = strings.Cut(text, " 00:00:00")
	}
	return cut(text, maxLabel)
}

// The significant digits of a DOUBLE without a pattern: beside a mark, and on hover.
const shortDigits, hoverDigits = 6, 12

// value returns a number as it is read off a chart.
func (c column) value(row, digits int) string {
	if c.Type.Kind == vector.Double && c.pattern == nil && !math.IsNaN(c.number(row)) {
		return rounded(c.Floats[row], digits)
	}
	return c.label(row)
}

// rounded writes a number with some significant digits, or all of its whole part if that is not huge.
func rounded(value float64, digits int) string {
	if size := math.Abs(value); math.Pow10(digits-1) <= size && size < 1e15 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', digits, 64)
}

// A grouping numbers the distinct values of some columns, in the order of their first rows.
type grouping struct {
	of     []int // each row's group
	firsts []int // each group's first row
}

func groupRows(rows int, columns ...column) grouping {
	g := grouping{of: make([]int, rows)}
	var batch vector.Batch
	for _, c := range columns {
		batch.Columns = append(batch.Columns, c.Vector)
	}
	groups := map[string]int{}
	var key []byte
	for row := range rows {
		key = batch.AppendRow(key[:0], row)
		group, seen := groups[string(key)]
		if !seen {
			group = len(groups)
			groups[string(key)], g.firsts = group, append(g.firsts, row)
		}
		g.of[row] = group
	}
	return g
}
