package report

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/pattern"
	"github.com/mrql/mrql/vector"
)

const (
	// maxColours is how many series can be told apart.
	maxColours = 8
	// More columns or cells than these would be too small to see.
	maxColumns, maxCells = 1000, 20_000
)

// A plot is a chart that is ready for any format. Its texts are printable.
type plot struct {
	Chart
	x        column
	ys, by   []column
	caption  column  // names the dots of a scatter plot, unless it has no vector
	labelled bool    // x is not on a scale, and its values are evenly spaced
	places   []place // the distinct xs, ascending
	series   []series
	rows     int

	xs, values extent
	band       float64 // the stretch that each x takes, if the chart has bands
	fractional bool    // whether any value is
	notes      []string
}

// A place is an x, and a row that has it.
type place struct {
	x   float64
	row int
}

// A point reaches from base to base+y. Its y is NaN if the row has no number.
type point struct {
	x, y, base float64
	row        int // or noRow
}

const noRow = -1

func (p point) top() float64 {
	if math.IsNaN(p.y) {
		return p.base
	}
	return p.base + p.y
}

type series struct {
	name   string
	colour int
	y      column
	points []point  // by ascending x
	parts  []series // if it is their sum
}

func (s *series) at(x float64) (point, bool) {
	i, found := slices.BinarySearchFunc(s.points, x, func(p point, x float64) int { return cmp.Compare(p.x, x) })
	if !found {
		return point{}, false
	}
	return s.points[i], s.points[i].row != noRow
}

func names(columns []column) string {
	return strings.Join(lists.Map(columns, func(c column) string { return c.name }), ", ")
}

// addSeries makes a series of each y in each group. Their points go in the capacity of room.
func (p *plot) addSeries(placed []place, groups grouping, room []point) error {
	sizes := make([]int, len(groups.firsts))
	for _, at := range placed {
		sizes[groups.of[at.row]]++
	}
	var order []int
	for group, size := range sizes {
		if size > 0 {
			order = append(order, group)
		}
	}
	if n := len(order) * len(p.ys); n > p.maxSeries() {
		return fmt.Errorf("a %s chart can draw %d series, but %s gives %d; keep the largest, or draw a chart for each with PARTITION BY",
			p.Kind, p.maxSeries(), cut(cmp.Or(names(p.by), names(p.ys)), maxLabel), n)
	}
	if len(p.by) == 1 && hasScale(p.by[0].Type.Kind) {
		slices.SortStableFunc(order, func(a, b int) int { return p.by[0].compare(groups.firsts[a], groups.firsts[b]) })
	}
	starts := make([]int, len(sizes))
	for _, group := range order {
		starts[group] = len(p.series)
		for _, y := range p.ys {
			name := lists.Map(p.by, func(c column) string { return cmp.Or(c.label(groups.firsts[group]), "''") })
			if len(p.by) == 0 || len(p.ys) > 1 {
				name = append(name, y.name)
			}
			p.series = append(p.series, series{name: strings.Join(name, ", "), y: y, points: room[:0:sizes[group]]})
			room = room[sizes[group]:cap(room)]
		}
	}
	for _, at := range placed {
		for i := range p.ys {
			s := &p.series[starts[groups.of[at.row]]+i]
			s.points = append(s.points, point{x: at.x, y: s.y.number(at.row), row: at.row})
		}
	}
	return nil
}

// repeatedRow finds a row that has the x of another in its series.
func (p *plot) repeatedRow() (row int, found bool) {
	for _, s := range p.series {
		for i := 1; i < len(s.points); i++ {
			if s.points[i].x == s.points[i-1].x {
				return s.points[i].row, true
			}
		}
	}
	return 0, false
}

func (p *plot) measure() {
	p.xs, p.values = extent{}, extent{}
	for _, s := range p.series {
		for _, at := range s.points {
			if p.xs.include(at.x); !math.IsNaN(at.y) {
				p.values.include(at.top())
				p.fractional = p.fractional || at.y != math.Trunc(at.y)
			}
		}
	}
}

// arrange stacks the series, and gives each x its band.
func (p *plot) arrange() error {
	switch cells := len(p.places) * len(p.series); {
	case p.Kind == Column && len(p.places) > maxColumns:
		return fmt.Errorf("a column chart can draw %d values of %s, but there are %d; group them, or use .chart line", maxColumns, p.x.name, len(p.places))
	case p.Kind == Heatmap && (cells > maxCells || len(p.places) > maxColumns):
		return fmt.Errorf("a heatmap can have %d columns and %d cells, but this one has %d and %d; group its rows", maxColumns, maxCells, len(p.places), cells)
	}
	if p.Stacked && p.values.known {
		if err := p.stack(); err != nil {
			return err
		}
	}
	if p.hasBands() {
		if p.band = leastGap(lists.Map(p.places, func(at place) float64 { return at.x })); math.IsInf(p.band, 0) {
			p.band = max(p.xs.size(), 1)
		}
		p.xs.low, p.xs.high = max(p.xs.low-p.band/2, -math.MaxFloat64), min(p.xs.high+p.band/2, math.MaxFloat64)
	}
	return nil
}

// stack puts positive values on each other from zero up, and negative ones from zero down.
func (p *plot) stack() error {
	if len(p.series) > maxColours {
		p.addUpSmallest()
	}
	ends := map[bool][]float64{false: make([]float64, len(p.places)), true: make([]float64, len(p.places))}
	for i, s := range p.series {
		negative := slices.ContainsFunc(s.points, func(at point) bool { return at.y < 0 })
		if p.Kind == Area && negative && slices.ContainsFunc(s.points, func(at point) bool { return at.y > 0 }) {
			return fmt.Errorf("%s is both above and below zero, so its area would cross the others; use .chart column stacked, or .chart line", s.name)
		}
		var stacked []point
		for j, place := range p.places {
			at, found := s.at(place.x)
			if !found && p.Kind != Area {
				continue
			} else if !found {
				at = point{x: place.x, row: noRow}
			}
			end := &ends[at.y < 0 || negative && p.Kind == Area][j]
			at.base = *end
			if *end = at.top(); math.IsInf(*end, 0) {
				return fmt.Errorf("the stack where %s is %s is too large for a DOUBLE", p.x.name, p.x.label(place.row))
			}
			stacked = append(stacked, at)
		}
		p.series[i].points = stacked
	}
	p.measure()
	return nil
}

// addUpSmallest leaves as many series as there are colours.
func (p *plot) addUpSmallest() {
	sizes := lists.Map(p.series, func(s series) (size float64) {
		for _, at := range s.points {
			size += math.Abs(at.top())
		}
		return size
	})
	bySize := vector.Sequence(nil, 0, len(sizes))
	slices.SortStableFunc(bySize, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	pick := func(some []int32) []series {
		slices.Sort(some)
		return lists.Map(some, func(i int32) series { return p.series[i] })
	}
	others := series{parts: pick(bySize[maxColours-1:])}
	others.name = fmt.Sprintf("%d others", len(others.parts))
	sums := map[float64]float64{}
	for _, s := range others.parts {
		for _, at := range s.points {
			sums[at.x] += at.top()
		}
	}
	for _, place := range p.places {
		if sum, found := sums[place.x]; found {
			others.points = append(others.points, point{x: place.x, y: sum, row: place.row})
		}
	}
	p.series = append(pick(bySize[:maxColours-1]), others)
}

// panels returns the plot in as many parts as it needs to give each series a colour.
func (p *plot) panels() (panels []*plot) {
	if p.Kind == Heatmap || len(p.series) <= maxColours {
		return []*plot{p}
	}
	n := (len(p.series) + maxColours - 1) / maxColours
	for i := range n {
		panel := *p
		panel.series = p.series[i*len(p.series)/n : (i+1)*len(p.series)/n]
		panels = append(panels, &panel)
	}
	return panels
}

// heatTitle names a heatmap's values and its rows.
func (p *plot) heatTitle() string {
	if len(p.by) == 0 {
		return names(p.ys)
	}
	return names(p.ys) + " by " + names(p.by)
}

// hasLegend reports whether the series need their names beside their colours.
func (p *plot) hasLegend() bool { return p.Kind != Heatmap && len(p.ys)+len(p.by) > 1 }

// legendTitle names the column of the series if they are bare numbers.
func (p *plot) legendTitle() string {
	if len(p.by) > 0 && p.by[0].Type.Kind.IsNumber() {
		return names(p.by)
	}
	return ""
}

// colour gives each series the colour that its name has had in the document, if that is free.
func (d *Document) colour(p *plot) {
	if !p.hasLegend() {
		return
	}
	if d.colours == nil || len(d.colours) > 1000 {
		d.colours = map[string]int{}
	}
	var taken [maxColours]bool
	var others []*series
	for i := range p.series {
		s := &p.series[i]
		if colour, known := d.colours[s.name]; known && !taken[colour] {
			s.colour, taken[colour] = colour, true
		} else {
			others = append(others, s)
		}
	}
	for _, s := range others {
		s.colour = slices.Index(taken[:], false)
		taken[s.colour], d.colours[s.name] = true, s.colour
	}
}

// pattern returns the one that every y has, or nil.
func (p *plot) pattern() *pattern.Pattern {
	first := p.ys[0].pattern
	if first != nil && lists.All(p.ys, func(y column) bool { return y.pattern != nil && y.pattern.String() == first.String() }) {
		return first
	}
	return nil
}

// text returns the value of one of a series' points.
func (p *plot) text(s *series, at point, digits int) string {
	if s.parts != nil {
		return p.sum(s.parts, at.x, digits)
	}
	return s.y.value(at.row, digits)
}

// maxValueWidth is the width of the longest number that is written out beside a mark.
const maxValueWidth = 20

// shortened returns a value's text, or the value rounded if that is too long.
func shortened(text string, value float64) string {
	if widthOf(text) > maxValueWidth {
		return rounded(value, shortDigits)
	}
	return text
}

// sum returns the total of some series at an x, which is exact unless it is of doubles.
func (p *plot) sum(of []series, x float64, digits int) string {
	var total big.Rat
	places, exact, known := 0, true, false
	var add func([]series)
	add = func(some []series) {
		for _, s := range some {
			add(s.parts)
			if at, found := s.at(x); found && s.parts == nil && !math.IsNaN(at.y) {
				value, _ := new(big.Rat).SetString(string(s.y.AppendText(nil, at.row)))
				total.Add(&total, value)
				places, exact, known = max(places, int(s.y.Type.Scale)-*s.y.zeros), exact && s.y.Type.Kind != vector.Double, true
			}
		}
	}
	add(of)
	text := total.FloatString(places)
	approximate, _ := total.Float64()
	switch {
	case !known:
		return "NULL"
	case !exact && (p.pattern() == nil || math.IsInf(approximate, 0)):
		return rounded(approximate, digits)
	case !exact:
		text = strconv.FormatFloat(approximate, 'e', -1, 64)
	}
	if p.pattern() != nil {
		return cut(p.pattern().Format(text), maxLabel)
	}
	return text
}

// reach returns the stretch of values that the marks at an x cover, with zero.
func (p *plot) reach(x float64) (e extent) {
	e.include(0)
	for _, s := range p.series {
		if at, found := s.at(x); found {
			e.include(at.top())
		}
	}
	return e
}

// total returns the label of the stack at an x.
func (p *plot) total(x float64) string {
	e := p.reach(x)
	return shortened(p.sum(p.series, x, shortDigits), e.low+e.high)
}

// extremes returns the texts of the least and the greatest value.
func (p *plot) extremes() (low, high string) {
	for _, s := range p.series {
		for _, at := range s.points {
			if at.y == p.values.low && low == "" {
				low = shortened(p.text(&s, at, shortDigits), at.y)
			}
			if at.y == p.values.high && high == "" {
				high = shortened(p.text(&s, at, shortDigits), at.y)
			}
		}
	}
	return low, high
}

// A bar is what has one line in a bar chart: a point, or a stack of them.
type bar struct {
	dots []dot
	text string
}

// bars returns those at a place.
func (p *plot) bars(at place) (bars []bar) {
	var stack bar
	for i := range p.series {
		s := &p.series[i]
		if point, found := s.at(at.x); found && p.Stacked {
			stack.dots = append(stack.dots, dot{point, s})
		} else if found {
			bars = append(bars, bar{[]dot{{point, s}}, shortened(p.text(s, point, shortDigits), point.y)})
		}
	}
	if p.Stacked {
		stack.text = p.total(at.x)
		return []bar{stack}
	}
	return bars
}
