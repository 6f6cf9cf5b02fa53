package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/plural"
	"github.com/mrql/mrql/vector"
)

const (
	// A chart holds heldBytes of rows, counting valueBytes for a value and its point. Then it
	// drops those that could not be seen, and does so again whenever it has thinnedBytes.
	heldBytes, thinnedBytes, valueBytes = 5 << 20, 1 << 20, 16
	// Its sorted copies and the growth of its slices make it take about plotGrowth times as much.
	plotGrowth = 3
	// maxBars is the most labels that a bar chart draws.
	maxBars = 500
)

// chartRows is the section of a chart. It holds rows until they can be drawn.
type chartRows struct {
	Chart
	roles
	document *Document
	columns  []column
	ordinals []int // of each held row in the result
	rows     int
	limit    int // on the held bytes

	settled  bool // the roles are final
	thinned  bool
	unjoined bool // it was to be a line, but x repeats
	repeats  bool // x repeats in a line that was already thinned, and so cannot become dots

	counted           int // the rows that the next two cover
	unplaced, missing int // rows without an x, and values without a y

	// Each plot takes over the memory of the last, since a long result has hundreds.
	places []place
	points []point
	zeros  []int // the group of each row, if there is only one
}

func (*chartRows) abandon() {}

func (c *chartRows) add(batch *vector.Batch) error {
	for from := 0; from < batch.Len; {
		step := c.step()
		to := min(from+step-c.rows%step, batch.Len)
		for i, held := range c.columns {
			if held.Vector != nil {
				held.hold(batch.Columns[i].Slice(from, to))
			}
		}
		for ; from < to; from++ {
			c.ordinals, c.rows = append(c.ordinals, c.rows), c.rows+1
		}
		if c.rows%step == 0 && c.size() > c.limit {
			if err := c.shrink(); err != nil {
				return err
			}
		}
	}
	return nil
}

// step returns after how many rows the chart looks at its size. It is a fixed number, so that what is drawn does not depend on the batches.
func (c *chartRows) step() int {
	widest := 0
	for _, held := range c.columns {
		if held.Vector != nil {
			widest += valueBytes + labelBytes*int(vector.Bit(held.Type.Kind.PrintsAnyText()))
		}
	}
	return max(min(thinnedBytes/widest, 1024), 1)
}

func (c *chartRows) size() (bytes int) {
	for _, held := range c.columns {
		if held.Vector != nil {
			bytes += len(c.ordinals)*valueBytes + len(held.Data)
		}
	}
	return bytes
}

// shrink drops the columns that are not drawn, and then the rows that could not be seen.
func (c *chartRows) shrink() error {
	c.settle()
	for i := range c.columns {
		if !c.has(i) {
			c.columns[i].Vector = nil
		}
	}
	if c.size() <= c.limit {
		return nil
	}
	p, err := c.plot()
	if err != nil {
		return err
	}
	if c.Kind != Bar && (c.Stacked || c.hasBands() || p.labelled && (c.by != nil || c.Kind == Scatter)) {
		return fmt.Errorf("this %s chart must hold all its rows, and %d are too many; aggregate them with GROUP BY", c.Kind, c.rows)
	}
	kept := p.visibleRows()
	for _, held := range c.columns {
		if held.Vector != nil {
			var visible vector.Vector
			visible.Append(held.Vector, kept)
			held.Reset(held.Type, 0)
			held.Append(&visible, nil)
		}
	}
	for i, row := range kept {
		c.ordinals[i] = c.ordinals[row]
	}
	c.ordinals = c.ordinals[:len(kept)]
	c.thinned, c.limit = true, max(thinnedBytes, 2*c.size())
	if memory := c.document.memory; memory > 0 && plotGrowth*int64(c.limit) > memory/2 {
		return fmt.Errorf("the %d series of this %s chart need over half of --memory; draw fewer, aggregate their rows, or raise it", len(p.series), c.Kind)
	}
	return nil
}

func (c *chartRows) pick(positions []int) []column {
	return lists.Map(positions, func(i int) column { return c.columns[i] })
}

func (c *chartRows) group(positions ...int) grouping {
	if len(positions) == 0 {
		c.zeros = slices.Grow(c.zeros[:0], len(c.ordinals))[:len(c.ordinals)]
		return grouping{of: c.zeros, firsts: []int{0}}
	}
	return groupRows(len(c.ordinals), c.pick(positions)...)
}

func (c *chartRows) count(positions ...int) int { return len(c.group(positions...).firsts) }

// settle looks for the columns that name series, as region does in (day, region, revenue).
func (c *chartRows) settle() {
	if c.settled {
		return
	}
	if c.settled = true; c.Y == nil && len(c.ys) > 1 {
		c.ys = slices.DeleteFunc(slices.Clone(c.ys), func(y int) bool { return y != c.ys[len(c.ys)-1] && isYear(c.columns[y].name) })
	}
	if c.by != nil {
		return
	}
	c.by = c.seriesColumns()
	c.ys = slices.DeleteFunc(slices.Clone(c.ys), func(y int) bool { return slices.Contains(c.by, y) })
	// In (region, day, revenue), it is still time that a line follows.
	if c.isCurve() && c.X == "" && len(c.by) == 1 && !hasScale(c.columns[c.x].Type.Kind) && hasScale(c.columns[c.by[0]].Type.Kind) {
		c.x, c.by[0] = c.by[0], c.x
	}
}

// seriesColumns returns those that tell apart the rows of one x, or else one that has a few values that recur.
func (c *chartRows) seriesColumns() []int {
	var labels, integers []int
	for i, held := range c.columns {
		switch {
		case i == c.x || slices.Contains(c.ys, i) && (c.Y != nil || i == c.ys[len(c.ys)-1]):
		case !held.Type.Kind.IsNumber() || c.Kind == Heatmap && len(c.columns) == 3 && c.count(c.x) < len(c.ordinals) || isYear(held.name) && c.Kind != Scatter:
			labels = append(labels, i)
		case held.Type.IsInteger() && c.Kind != Scatter:
			integers = append(integers, i)
		}
	}
	if labels == nil && integers == nil {
		return nil
	}
	rows, xs := len(c.ordinals), c.count(c.x)
	scaled, needed := hasScale(c.columns[c.x].Type.Kind) && c.Kind != Bar, c.Kind == Heatmap || c.Stacked
	choices := lists.Map(slices.Concat(labels, integers), func(i int) []int { return []int{i} })
	if len(labels) > 1 {
		choices = slices.Insert(choices, len(labels), labels)
	}
	for i := 0; i < len(choices) && xs < rows && c.Kind != Scatter; i++ {
		// A column of notes or counts also tells rows apart, but its values do not recur.
		by, n := choices[i], c.count(choices[i]...)
		recurs := n <= rows/2 && (n <= c.maxSeries() || c.Kind != Bar)
		if slices.Contains(labels, by[0]) {
			recurs = recurs || n <= maxColours || needed
		} else {
			recurs = recurs && scaled || n < rows && 3*rows >= 2*xs*n // most xs have most of its values
		}
		if recurs && c.count(append([]int{c.x}, by...)...) == rows {
			return by
		}
	}
	for _, i := range labels {
		// Series need not share their xs, as the readings of several sensors do not.
		if needed && len(c.ys) == 1 || !c.hasBands() && scaled && c.count(i) <= min(maxColours, rows/2) {
			return []int{i}
		}
	}
	return nil
}

// mayHideSeries reports whether some column could name series that the first rows did not show.
func (c *chartRows) mayHideSeries() bool {
	return len(c.columns) > 1+len(c.by)+len(c.ys) && c.By == "" ||
		c.Y == nil && slices.ContainsFunc(c.pick(c.ys[:len(c.ys)-1]), func(y column) bool { return y.Type.IsInteger() })
}

// isYear reports whether a column's name says that its numbers are no quantities.
func isYear(name string) bool { return strings.EqualFold(name, "year") }

// plot turns the held rows into series of points.
func (c *chartRows) plot() (*plot, error) {
	for i, held := range c.columns {
		c.columns[i].dateOnly = held.Vector != nil && held.grain() > 0
	}
	p := &plot{Chart: c.Chart, x: c.columns[c.x], ys: c.pick(c.ys), by: c.pick(c.by)}
	for i, held := range slices.Backward(c.columns) {
		if held.Vector != nil && !c.has(i) && !held.Type.Kind.IsNumber() {
			p.caption = held
		}
	}
	groups := c.group(c.by...)
	placed := c.place(p, groups)
	slices.SortFunc(placed, func(a, b place) int {
		if a.x != b.x {
			return cmp.Compare(a.x, b.x)
		}
		return a.row - b.row
	})
	c.points = slices.Grow(c.points[:0], len(placed)*len(p.ys))
	if err := p.addSeries(placed, groups, c.points); err != nil {
		return nil, err
	}
	if row, found := p.repeatedRow(); found && p.Kind == Line && !c.thinned {
		c.Kind, p.Kind, c.unjoined = Scatter, Scatter, true
	} else if found && p.Kind == Line && !c.mayHideSeries() {
		c.repeats = true
	} else if found && p.Kind != Scatter {
		where := lists.Map(append([]column{p.x}, p.by...), func(c column) string { return c.name + " is " + c.label(row) })
		return nil, fmt.Errorf("a %s chart has one value at each place, but there are several rows where %s; aggregate them with GROUP BY, or name the series with by=",
			p.Kind, strings.Join(where, " and "))
	}
	for _, s := range p.series {
		for _, at := range s.points {
			if math.IsNaN(at.y) && c.ordinals[at.row] >= c.counted {
				c.missing++
			}
		}
	}
	c.counted, p.rows = c.rows, len(placed)
	p.places = slices.CompactFunc(placed, func(a, b place) bool { return a.x == b.x })
	p.measure()
	return p, nil
}

// place gives an x to each row that can have one.
func (c *chartRows) place(p *plot, groups grouping) []place {
	c.places = slices.Grow(c.places[:0], len(c.ordinals))
	placed := c.places
	if c.Kind != Bar && hasScale(p.x.Type.Kind) {
		for row := range c.ordinals {
			if x := p.x.number(row); !math.IsNaN(x) {
				placed = append(placed, place{x, row})
			}
		}
		if !c.hasBands() || isTime(p.x.Type.Kind) || !areCodes(placed) {
			c.unplaced += len(c.ordinals) - len(placed) // shrink drops them, so each counts once
			return placed
		}
	}
	p.labelled, placed = true, placed[:0]
	shown := math.MaxInt
	if c.Kind == Bar {
		shown = min(cmp.Or(c.document.maxRows, maxBars), maxBars)
	}
	if c.by == nil && c.Kind != Scatter {
		for row, ordinal := range c.ordinals[:min(shown, len(c.ordinals))] {
			placed = append(placed, place{float64(ordinal), row})
		}
		return placed
	}
	labels := c.group(c.x)
	ranks := rankLabels(p.x, labels, groups, shown)
	for row, label := range labels.of {
		if label < shown {
			placed = append(placed, place{float64(ranks[label]), row})
		}
	}
	return placed
}

// areCodes reports whether some numbers are a few that lie far apart, such as HTTP's statuses, and so are only labels.
func areCodes(placed []place) bool {
	xs := lists.Map(placed, func(at place) float64 { return at.x })
	slices.Sort(xs)
	xs = slices.Compact(xs)
	return len(xs) > 1 && len(xs) <= 24 && (xs[len(xs)-1]/4-xs[0]/4)/leastGap(xs) > float64(len(xs))
}

func leastGap(ascending []float64) float64 {
	gap := math.Inf(1)
	for i := 1; i < len(ascending); i++ {
		gap = min(gap, ascending[i]-ascending[i-1])
	}
	return gap
}

// rankLabels orders the first labels as the rows do. Where the rows come series by series, a label
// that the first series lacks belongs before those that follow it in another series, and not at the end.
func rankLabels(x column, labels, groups grouping, most int) []int {
	n := min(len(labels.firsts), most)
	before, ascending := make([][]int, n), true
	if slices.IsSorted(groups.of) {
		for row := 1; row < len(labels.of); row++ {
			if a, b := labels.of[row-1], labels.of[row]; groups.of[row-1] == groups.of[row] && max(a, b) < n {
				before[b], ascending = append(before[b], a), ascending && x.compare(row-1, row) < 0
			}
		}
	}
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	if ascending && slices.ContainsFunc(before, func(labels []int) bool { return labels != nil }) {
		slices.SortFunc(order, func(a, b int) int { return x.compare(labels.firsts[a], labels.firsts[b]) })
	}
	ranks, visited, next := make([]int, n), make([]bool, n), 0
	var visit func(label int)
	visit = func(label int) {
		if visited[label] {
			return
		}
		visited[label] = true
		for _, earlier := range before[label] {
			visit(earlier)
		}
		ranks[label], next = next, next+1
	}
	for _, label := range order {
		visit(label)
	}
	return ranks
}

// compare orders two rows by value, or else by label.
func (c column) compare(a, b int) int {
	if hasScale(c.Type.Kind) {
		return cmp.Compare(c.number(a), c.number(b))
	}
	return strings.Compare(c.label(a), c.label(b))
}

func (c *chartRows) finish() error {
	format := c.document.format
	if c.rows == 0 {
		format.paragraph("No rows to draw.")
		return nil
	}
	c.settle()
	p, err := c.plot()
	if err == nil {
		err = p.arrange()
	}
	if err != nil {
		return err
	}
	notes := c.notes(p)
	if !p.values.known && p.Kind != Bar {
		format.paragraph("Nothing to draw. " + strings.Join(notes, " "))
		return nil
	}
	panels := p.panels()
	panels[len(panels)-1].notes = notes
	for _, panel := range panels {
		c.document.colour(panel)
		format.chart(panel)
	}
	return nil
}

// notes says what a chart leaves out, or draws otherwise than was asked.
func (c *chartRows) notes(p *plot) (notes []string) {
	x := cut(p.x.name, 30)
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	note(c.unjoined, "The points are not joined, since several rows have the same %s.", x)
	note(c.repeats, "Several rows have the same %s, and the line passes through each.", x)
	note(c.Kind == Bar && c.by == nil && p.rows < c.rows, "The first %d of %d rows.", p.rows, c.rows)
	note(c.Kind == Bar && c.by != nil && p.rows < c.rows, "The first %d of the values of %s, in %d of %d rows.", len(p.places), x, p.rows, c.rows)
	note(c.unplaced > 0, "Not drawn: %s where %s is NULL, NaN or infinite.", plural.Count(c.unplaced, "row"), x)
	note(c.missing > 0 && (c.Kind != Bar || c.Stacked), "Not drawn: %s.", plural.Count(c.missing, "NULL, NaN or infinite value"))
	note(c.Kind == Scatter && c.rows*len(c.ys) > maxDots, "%d rows. Points that would cover each other are drawn once.", c.rows)
	note(c.Stacked && p.hasBands() && p.values.low < 0 && p.values.high > 0, "Negative values count against the totals.")
	note(len(p.panels()) > 1, "The %d series are in %d charts, which share their scales.", len(p.series), len(p.panels()))
	return notes
}
