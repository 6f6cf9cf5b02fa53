package report

import (
	"math"
	"slices"
)

const (
	// lineStrips is how many upright strips a line is thinned in: more than any chart has pixels across.
	lineStrips = 1000
	// A scatter plot with more than maxDots points keeps one in each cell of a grid, whose cells are no larger than a dot.
	maxDots, dotColumns, dotRows = 5000, 260, 100
)

// thin keeps, of each strip of a line, the first, lowest, highest and last points.
// They cover the same pixels as all would, so no spike is lost.
func thin(line []point, xs extent) (kept []point) {
	if len(line) <= 4*lineStrips {
		return line
	}
	kept = make([]point, 0, 4*(lineStrips+1))
	strip := func(p point) int { return int(xs.at(p.x) * lineStrips) }
	for first := 0; first < len(line); {
		low, high, last, current := first, first, first, strip(line[first])
		for i := first; i < len(line) && strip(line[i]) == current; i++ {
			if last = i; line[i].y < line[low].y || math.IsNaN(line[low].y) {
				low = i
			}
			if line[i].y > line[high].y || math.IsNaN(line[high].y) {
				high = i
			}
		}
		for _, i := range slices.Compact([]int{first, min(low, high), max(low, high), last}) {
			kept = append(kept, line[i])
		}
		first = last + 1
	}
	return kept
}

// runs returns the unbroken stretches of a line.
func runs(line []point) (stretches [][]point) {
	for len(line) > 0 {
		end := slices.IndexFunc(line, func(p point) bool { return math.IsNaN(p.y) })
		if end < 0 {
			return append(stretches, line)
		}
		if end > 0 {
			stretches = append(stretches, line[:end])
		}
		line = line[end+1:]
	}
	return stretches
}

// A dot is a point of a scatter plot.
type dot struct {
	point
	of *series
}

// dots returns the points from the top down. They are in the order of their rows, so that no series covers the others.
// If there are more than most, it keeps the first in each cell of a grid, under all the points of any small series.
func (p *plot) dots(most, columns, rows int) []dot {
	count := 0
	for _, s := range p.series {
		count += len(s.points)
	}
	var all, firsts []dot
	cells := map[[2]int]int{}
	for i := range p.series {
		s := &p.series[i]
		for _, at := range s.points {
			if math.IsNaN(at.y) {
				continue
			}
			cell := [2]int{int(p.xs.at(at.x) * float64(columns)), int(p.values.at(at.y) * float64(rows))}
			if count <= most || len(s.points) <= most/maxColours {
				all = append(all, dot{at, s})
			} else if j, taken := cells[cell]; !taken {
				cells[cell], firsts = len(firsts), append(firsts, dot{at, s})
			} else if at.row < firsts[j].row {
				firsts[j] = dot{at, s}
			}
		}
	}
	byRow := func(a, b dot) int { return a.row - b.row }
	slices.SortStableFunc(all, byRow)
	slices.SortStableFunc(firsts, byRow)
	return append(all, firsts...)
}

// visibleRows returns, in order, the rows without which the plot would look different.
func (p *plot) visibleRows() []int32 {
	rows := []int32{}
	for _, s := range p.series { // its first row keeps a series in its place in the legend
		rows = append(rows, int32(slices.MinFunc(s.points, func(a, b point) int { return a.row - b.row }).row))
	}
	for _, panel := range p.panels() {
		if p.Kind == Scatter {
			for _, at := range panel.dots(maxDots, dotColumns, dotRows) {
				rows = append(rows, int32(at.row))
			}
			continue
		}
		for _, s := range panel.series {
			for _, at := range thin(s.points, p.xs) {
				rows = append(rows, int32(at.row))
			}
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
