package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
)

// leastPlotRows is about the height of a plot in text.
const leastPlotRows = 12

// A textPlot is a grid of characters, with values on the left and an axis below.
type textPlot struct {
	*plot
	style       Style
	across, up  axis
	title       string
	margin      int // the columns on the left
	width, rows int // of the grid, whose rows count from 0 at the lowest tick
	notes       []string
}

func newTextPlot(p *plot, style Style) *textPlot {
	t := &textPlot{plot: p, style: style, up: p.valueAxis()}
	t.across, t.title = p.xAxis()
	// Every tick falls on a row.
	steps := max(len(t.up.ticks)-1, 1)
	t.rows = (leastPlotRows + steps - 1) / steps * steps
	t.setMargin(widest(t.up.labels()...) + 1)
	return t
}

func (t *textPlot) setMargin(margin int) {
	t.margin, t.width = margin, max(t.style.chartWidth()-margin-1, 2)
}

// column returns the one that holds an x.
func (t *textPlot) column(x float64) int {
	if t.hasBands() {
		return min(int(t.across.at(x)*float64(t.width)), t.width-1)
	}
	return nearest(t.across.at(x) * float64(t.width-1))
}

func (t *textPlot) valueLabel(row int) string {
	if i := slices.IndexFunc(t.up.ticks, func(at tick) bool { return nearest(t.up.at(at.value)*float64(t.rows)) == row }); i >= 0 {
		return t.up.ticks[i].label
	}
	return ""
}

// line draws a row of the grid. An empty cell is a space.
func (t *textPlot) line(label string, cell func(column int) string) string {
	line := spaces(t.margin) + t.style.paint(faint, "│")
	if label != "" {
		line = alignRight(label+" ", t.margin) + t.style.paint(faint, "┤")
	}
	for column := range t.width {
		line += cmp.Or(cell(column), " ")
	}
	return strings.TrimRight(line, " ")
}

// bottom draws the axis, with a label on its left.
func (t *textPlot) bottom(label string) []string {
	width, rule, labels := t.style.chartWidth(), slices.Repeat([]string{"─"}, t.width), ""
	room := widest(t.across.labels()...) + 2
	if t.namesBands() {
		room--
	}
	for _, at := range t.across.spaced(float64(t.width)+slack, float64(room)).ticks {
		column, size := t.column(at.value), widthOf(at.label)
		if from := min(t.margin+1+column-size/2, width-size); labels == "" || from > widthOf(labels) {
			rule[column], labels = "┬", alignLeft(labels, from)+at.label
		}
	}
	title := cut(t.title, width)
	return []string{alignRight(label+" ", t.margin) + t.style.paint(faint, "└"+strings.Join(rule, "")), labels,
		spaces(min((2*t.margin+t.width+1-widthOf(title))/2, width-widthOf(title))) + t.style.paint(bold, title)}
}

// The sides of a cell through which a line leaves it. A lone point has none.
const (
	north = 1 << iota
	south
	west
	east
)

// strokes has, for each series, a character for each set of sides, or one for all.
var strokes = [maxColours]string{"●│││─╯╮┤─╰╭├─┴┬┼", "■┃┃┃━┛┓┫━┗┏┣━┻┳╋", "○║║║═╝╗╣═╚╔╠═╩╦╬", "*", "+", "o", "x", "#"}

func stroke(series, sides int) string {
	characters := []rune(strokes[series])
	return string(characters[sides%len(characters)])
}

// A spot is a cell of the grid, counted from the bottom left.
type spot struct{ column, row int }

// traced draws lines, or the dots of a scatter plot. Where series meet, the first is shown.
func (t *textPlot) traced() []string {
	scale := func(p point) point {
		return point{x: t.across.at(p.x) * float64(t.width-1), y: t.up.at(p.y) * float64(t.rows)}
	}
	cells, sample := map[spot]string{}, west|east
	mark := func(colour, sides int) string { return t.style.paint(seriesColours[colour], stroke(colour, sides)) }
	if t.Kind == Scatter {
		sample = 0
		for _, at := range slices.Backward(t.dots(maxDots, dotColumns, dotRows)) {
			cells[spot{nearest(scale(at.point).x), nearest(scale(at.point).y)}] = mark(at.of.colour, 0)
		}
	} else {
		for _, s := range slices.Backward(t.series) {
			for at, sides := range trace(thin(s.points, t.xs), scale) {
				cells[at] = mark(s.colour, sides)
			}
		}
	}
	lines := textLegend(t.plot, t.style, func(colour int) string { return strings.Repeat(mark(colour, sample), 1+min(sample, 1)) })
	for row := t.rows; row >= 0; row-- {
		lines = append(lines, t.line(t.valueLabel(row), func(column int) string { return cells[spot{column, row}] }))
	}
	return append(lines, t.bottom("")...)
}

// trace returns the cells that a line passes through, and by which sides.
func trace(line []point, scale func(point) point) map[spot]int {
	cells := map[spot]int{}
	for _, run := range runs(line) {
		from := scale(run[0])
		pen := spot{nearest(from.x), nearest(from.y)}
		cells[pen] |= 0
		move := func(columns, rows, leaves, enters int) {
			cells[pen] |= leaves
			pen = spot{pen.column + columns, pen.row + rows}
			cells[pen] |= enters
		}
		climb := func(y float64) {
			for pen.row < nearest(y) {
				move(0, 1, north, south)
			}
			for pen.row > nearest(y) {
				move(0, -1, south, north)
			}
		}
		for _, p := range run[1:] {
			to := scale(p)
			for pen.column < nearest(to.x) {
				if move(1, 0, east, west); pen.column < nearest(to.x) {
					climb(from.y + (to.y-from.y)*(float64(pen.column)-from.x)/(to.x-from.x))
				}
			}
			climb(to.y)
			from = to
		}
	}
	return cells
}

// bandColumns returns how many columns of the grid a band takes, which may be 0.
func (t *textPlot) bandColumns() int { return int(t.bandWidth()*float64(t.width) + slack) }

// abreast returns how many columns stand side by side at each place.
func (t *textPlot) abreast() int {
	if t.Stacked {
		return 1
	}
	return len(t.series)
}

// fitsColumns reports whether no label or series would be lost. If one would, bars are drawn.
func (t *textPlot) fitsColumns() bool {
	return (t.abreast() == 1 || t.bandColumns() > t.abreast()) && (!t.labelled || t.bandColumns() > widest(t.across.labels()...))
}

// spread gives each x some columns of the grid, and returns the x of each column, or NaN. Of those that share one, the heaviest has it.
func (t *textPlot) spread(xs []float64, each, shift int, weight func(x float64) float64, note string) []float64 {
	owners := slices.Repeat([]float64{math.NaN()}, t.width)
	for _, x := range xs {
		from := t.column(x) + shift
		for column := max(from, 0); column < min(from+each, t.width); column++ {
			if taken := !math.IsNaN(owners[column]); taken && note != "" {
				t.notes = []string{note}
			}
			if math.IsNaN(owners[column]) || weight(x) > weight(owners[column]) {
				owners[column] = x
			}
		}
	}
	return owners
}

// filled draws columns or areas. Row r of the grid holds the values between r-1 and r.
func (t *textPlot) filled() []string {
	xs, height := lists.Map(t.places, func(at place) float64 { return at.x }), func(x float64) float64 { return t.reach(x).halfSpan() }
	cells := map[spot]string{}
	for i := range t.series {
		s := &t.series[i]
		if t.Kind == Area {
			for column, x := range t.spread(xs, 1, 0, height, "") {
				t.fillColumn(cells, column, s.colour, t.between(s, column, x))
			}
			continue
		}
		each := min(max(t.bandColumns()*3/4/t.abreast(), 1), 8)
		for column, x := range t.spread(xs, each, i%t.abreast()*each-each*t.abreast()/2, height, "Where columns share a character, the tallest is drawn.") {
			if at, found := s.at(x); found {
				t.fillColumn(cells, column, s.colour, at)
			}
		}
	}
	lines := textLegend(t.plot, t.style, func(colour int) string { return t.style.fill(colour, 2) })
	for row := t.rows; row > 0; row-- {
		lines = append(lines, t.line(t.valueLabel(row), func(column int) string { return cells[spot{column, row}] }))
	}
	return append(lines, t.bottom(t.valueLabel(0))...)
}

// between returns an area's point in a column: the one at x, or if that is NaN, one on the way between its neighbours.
func (t *textPlot) between(s *series, column int, x float64) point {
	share := float64(column) / float64(t.width-1)
	i, exact := slices.BinarySearchFunc(s.points, x, func(p point, x float64) int {
		if math.IsNaN(x) {
			return cmp.Compare(t.across.at(p.x), share)
		}
		return cmp.Compare(p.x, x)
	})
	if exact {
		return s.points[i]
	} else if i == 0 || i == len(s.points) {
		return point{}
	}
	a, b := s.points[i-1], s.points[i]
	if t.Stacked { // where a stack has no value, it only gets thinner
		a.y, b.y = a.top()-a.base, b.top()-b.base
	}
	way := extent{t.across.at(a.x), t.across.at(b.x), true}.at(share)
	return point{y: a.y*(1-way) + b.y*way, base: a.base*(1-way) + b.base*way}
}

func (t *textPlot) fillColumn(cells map[spot]string, column, colour int, at point) {
	if math.IsNaN(at.y) || at.y == 0 {
		return
	}
	from, to := t.up.at(at.base)*float64(t.rows), t.up.at(at.top())*float64(t.rows)
	low, high := nearest(min(from, to)), nearest(max(from, to))
	switch eighths := max(nearest((to-from)*8), 1); {
	case !t.hasLegend() && at.y > 0:
		if high = low + eighths/8; eighths%8 > 0 {
			cells[spot{column, high + 1}] = t.style.paint(seriesColours[colour], string([]rune(" ▁▂▃▄▅▆▇")[eighths%8]))
		}
	case low == high && at.base == 0 && at.y > 0:
		cells[spot{column, low + 1}] = t.style.paint(seriesColours[colour], "▁")
	case low == high && at.base == 0:
		cells[spot{column, low}] = t.style.paint(seriesColours[colour], "▔")
	}
	for row := low + 1; row <= high; row++ {
		cells[spot{column, row}] = t.style.fill(colour, 1)
	}
}

// heatmap has a row for each series, in shades from the least value to the greatest.
func (t *textPlot) heatmap() []string {
	const shades = "·░▒▓█"
	width := t.style.chartWidth()
	labels := cutEach(lists.Map(t.series, func(s series) string { return s.name }), max(width/4, 1))
	t.setMargin(widest(labels...) + 1)
	each := min(t.bandColumns(), 12)
	if each > 0 {
		t.width = min(nearest(float64(each)/t.bandWidth()), t.width)
	}
	if t.labelled {
		t.across = t.across.cut(max(each-1, 8))
	}
	low, high := t.extremes()
	lines := flow([]string{t.style.paint(bold, cut(t.heatTitle(), width)), low + " " + t.style.paint(seriesColours[0], shades) + " " + high}, width)
	for i, s := range t.series {
		xs := lists.Map(slices.Concat(runs(s.points)...), func(at point) float64 { return at.x })
		value := func(x float64) float64 { at, _ := s.at(x); return at.y }
		owners := t.spread(xs, max(each-min(each/3, 1), 1), -each/2, value, "Where cells share a character, the greatest is drawn.")
		lines = append(lines, t.line(labels[i], func(column int) string {
			if math.IsNaN(owners[column]) {
				return ""
			}
			return t.style.paint(seriesColours[0], string([]rune(shades)[nearest(4*t.values.at(value(owners[column])))]))
		}))
	}
	return append(lines, t.bottom("")...)
}
