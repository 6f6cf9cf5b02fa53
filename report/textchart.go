package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
)

// The width of a chart in text: when the terminal's is unknown, and at most.
const usualChartWidth, maxChartWidth = 80, 120

func (s Style) chartWidth() int { return min(cmp.Or(s.Width, usualChartWidth), maxChartWidth) }

// Each series has a colour, and characters that tell it from the others without one.
var (
	seriesColours = [maxColours]string{"\x1b[36m", "\x1b[33m", "\x1b[32m", "\x1b[35m", "\x1b[34m", "\x1b[31m", "\x1b[96m", "\x1b[93m"}
	fills         = [maxColours]string{"█", "░", "▓", "▒", "#", "=", "+", "x"}
)

func (s Style) fill(colour, cells int) string {
	return s.paint(seriesColours[colour], strings.Repeat(fills[colour], cells))
}

// textChart draws a plot in lines of characters.
func textChart(p *plot, style Style) (lines []string) {
	t := newTextPlot(p, style)
	switch {
	case p.Kind == Bar || p.Kind == Column && !t.fitsColumns():
		lines = textBars(p, style)
	case p.Kind == Heatmap:
		lines = t.heatmap()
	case p.Kind == Column || p.Kind == Area && (p.Stacked || len(p.series) == 1):
		lines = t.filled()
	default:
		lines = t.traced()
	}
	for _, note := range slices.Concat(p.notes, t.notes) {
		lines = append(lines, wrap(note, style.chartWidth())...)
	}
	return lines
}

// textLegend names the values, and each series after a sample of its marks.
func textLegend(p *plot, style Style, sample func(colour int) string) (lines []string) {
	width := style.chartWidth()
	var entries []string
	if len(p.ys) == 1 {
		entries = append(entries, style.paint(bold, cut(p.ys[0].name, width)))
	}
	if p.hasLegend() {
		if title := p.legendTitle(); title != "" {
			entries = append(entries, cut(title, width-1)+":")
		}
		for _, s := range p.series {
			entries = append(entries, sample(s.colour)+" "+cut(s.name, width-3))
		}
	}
	return flow(entries, width)
}

// flow puts as many entries on a line as fit.
func flow(entries []string, width int) (lines []string) {
	for _, entry := range entries {
		if last := len(lines) - 1; last >= 0 && widthOf(lines[last])+3+widthOf(entry) <= width {
			lines[last] += "   " + entry
		} else {
			lines = append(lines, entry)
		}
	}
	return lines
}

// textBars draws a line for each bar: its label, its series if there are several, its value and the bar.
func textBars(p *plot, style Style) (lines []string) {
	labels, rows := lists.Map(p.places, func(at place) string { return p.x.label(at.row) }), lists.Map(p.places, p.bars)
	width, named := style.chartWidth(), p.hasLegend() && !p.Stacked
	valueName, valueWidth, nameWidth := "", widest(lists.Map(slices.Concat(rows...), func(b bar) string { return b.text })...), 0
	seriesName := ""
	if named {
		seriesName = p.legendTitle()
		nameWidth = min(widest(append(lists.Map(p.series, func(s series) string { return s.name }), seriesName)...), width/5) + 2
	}
	if p.Stacked {
		valueName, lines = "Total", textLegend(p, style, func(colour int) string { return style.fill(colour, 2) })
	} else if len(p.ys) == 1 {
		valueName = cut(p.ys[0].name, max(valueWidth, width/4))
	}
	valueWidth = max(valueWidth, widthOf(valueName))
	rest := width - valueWidth - nameWidth - len("   |")
	labelWidth := min(widest(append(labels, p.x.name)...), max(rest/2, 2))
	length := max(rest-labelWidth, 2)
	labels = cutEach(labels, labelWidth)
	start := func(label, name, value string) string {
		return alignLeft(cut(label, labelWidth), labelWidth+2) + alignLeft(cut(name, nameWidth-2), nameWidth) + alignRight(value, valueWidth)
	}
	// Both sides of zero share one scale, and each has at least a cell if it has bars.
	scale, left := p.values, 0
	if scale.include(0); scale.low < 0 {
		length--
		left = int(math.Ceil(scale.at(0) * float64(length)))
	}
	cells := func(value float64) float64 { return math.Abs(scale.at(value)-scale.at(0)) * float64(length) }
	lines = append(lines, style.paint(bold, strings.TrimRight(start(p.x.name, seriesName, valueName), " ")))
	for row, bars := range rows {
		for i, b := range bars {
			label, name, below, above := "", "", "", ""
			for _, at := range b.dots {
				colour := at.of.colour
				switch whole := style.fill(colour, nearest(cells(at.top()))-nearest(cells(at.base))); {
				case at.y < 0:
					below = whole + below
				case at.y > 0 && !p.hasLegend() && left == 0:
					above = style.paint(seriesColours[colour], fineBar(cells(at.y)))
				case at.y > 0:
					above += whole
				}
			}
			// A bar that is too short for a cell must not look like zero.
			for _, at := range b.dots {
				if below+above == "" && at.y < 0 {
					below = style.paint(seriesColours[at.of.colour], "▕")
				} else if below+above == "" && at.y > 0 {
					above = style.paint(seriesColours[at.of.colour], "▏")
				}
			}
			if i == 0 {
				label = labels[row]
			}
			if named {
				name = b.dots[0].of.name
			}
			lines = append(lines, start(label, name, b.text)+" "+spaces(left-widthOf(below))+below+style.paint(faint, "│")+above)
		}
	}
	return lines
}

// fineBar returns a bar to an eighth of a cell. Only solid bars that grow to the right have such characters.
func fineBar(cells float64) string {
	eighths := max(int(math.Round(cells*8)), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func nearest(x float64) int { return int(math.Round(x)) }
