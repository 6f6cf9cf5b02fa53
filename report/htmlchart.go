package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mrql/mrql/internal/lists"
)

// On a page, a chart's marks are SVG and its labels are HTML, all placed in per cent. So it
// stretches with the page, while its text keeps its size and is laid out in the reader's font.

// figureWidths are the least widths, in pixels, of the style sheet's classes w0 to w3. Labels are chosen for each.
var figureWidths = [...]float64{288, 328, 560, 700}

const (
	labelGap, lineHeight      = 10, 15 // in pixels
	rowHeight, denseRowHeight = 30, 20 // of a heatmap
	maxUpright                = 20     // the characters of a label that is turned
	maxMarked                 = 62     // a line with more points marks only the lone ones
	maxStrips                 = 400    // that show values on hover
	maxHoveredDots            = 1500   // beyond which neighbours share one
)

// pixels returns a generous width for a label: that of a wide font, such as Verdana.
func pixels(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'|!ijlft()-/", r):
			width += 5
		case r > unicode.MaxLatin1 && r != '€' || strings.ContainsRune("MWmw%@#&+=<>~^", r):
			width += 13
		case unicode.IsUpper(r):
			width += 9.5
		default:
			width += 7.7
		}
	}
	return math.Ceil(width)
}

func widestPixels(texts []string) float64 { return slices.Max(append(lists.Map(texts, pixels), 0)) }

func (p *webPage) chart(c *plot) {
	p.printf(`<figure class="%s">`+"\n<figcaption>", string(c.Kind))
	if len(c.ys) == 1 && c.Kind != Bar && c.Kind != Heatmap {
		p.printf("<b>%s</b>", c.ys[0].name)
	}
	switch {
	case c.Kind == Heatmap:
		p.heatLegend(c)
	case c.hasLegend():
		if title := c.legendTitle(); title != "" {
			p.printf("<span>%s:</span>", title)
		}
		for _, s := range c.series {
			p.printf(`<span><i class="s%d"></i>%s</span>`, s.colour, s.name)
		}
	}
	if p.printf("</figcaption>\n"); c.Kind == Bar {
		p.bars(c)
	} else {
		p.plot(c)
	}
	for _, note := range c.notes {
		p.note(note)
	}
	p.printf("</figure>\n")
}

// A frame places a plot's numbers, in per cent from the left and from the top.
type frame struct {
	*webPage
	*plot
	across, up axis
	room       func(figure float64) float64 // the least width of the plot in a figure
}

// sizes returns the classes of the figures in which a label fits a band.
func (f frame) sizes(label float64) (classes string) {
	for i, figure := range figureWidths {
		if label+4 <= f.room(figure)*f.bandWidth() {
			classes += fmt.Sprintf(" w%d", i)
		}
	}
	return classes
}

func (f frame) left(x float64) float64 { return 100 * f.across.at(x) }
func (f frame) down(y float64) float64 { return 100 - 100*f.up.at(y) }

func (p *webPage) plot(c *plot) {
	f, class, height := frame{webPage: p, plot: c, up: c.valueAxis()}, "chart", 260
	var title string
	f.across, title = c.xAxis()
	if c.Kind == Heatmap {
		f.up, height = axis{extent: extent{0, float64(len(c.series)), true}}, len(c.series)*rowHeight
		if len(c.series) > 12 {
			class, height = "chart dense", len(c.series)*denseRowHeight
		}
		for i, s := range c.series {
			f.up.ticks = append(f.up.ticks, tick{float64(len(c.series)-i) - 0.5, s.name})
		}
	}
	overhang := widestPixels(f.across.labels()) / 2
	if c.namesBands() {
		overhang = lineHeight / 2
	}
	side := widestPixels(f.up.labels())
	f.room = func(figure float64) float64 {
		if c.Kind == Heatmap { // the style sheet cuts its labels
			return figure - max(min(side, 0.3*figure)+labelGap, overhang) - overhang
		}
		return figure - max(side+labelGap, overhang) - overhang
	}
	p.printf(`<div class="%s" style="--overhang:%.0fpx;--height:%dpx"><div class="side">`, class, math.Ceil(overhang), height)
	for _, t := range f.up.ticks {
		p.printf(`<span style="top:%.2f%%">%s</span>`, f.down(t.value), t.label)
	}
	p.printf("</div>\n"+`<div class="plot"><svg role="img" aria-label="%s chart of %s by %s">`+"\n", string(c.Kind), names(c.ys), names(append([]column{c.x}, c.by...)))
	for i := 0; i < len(f.up.ticks) && c.Kind != Heatmap; i++ {
		p.printf(`<line class="%s" x2="100%%" y1="%.2f%%" y2="%.2[2]f%%"/>`, ruleClass(f.up.ticks[i]), f.down(f.up.ticks[i].value))
	}
	switch c.Kind { // each ends the SVG
	case Heatmap:
		f.cells()
	case Scatter:
		f.scatter()
	case Column:
		f.columns()
	default:
		f.curves()
	}
	p.printf("</div>\n")
	p.bottomAxis(f.across, c.namesBands(), f.room)
	p.printf(`<p class="name">%s</p></div>`+"\n", title)
}

func ruleClass(t tick) string {
	if t.value == 0 {
		return "zero"
	}
	return "rule"
}

// bottomAxis writes the labels that fit each width of figure, of which room gives the axis's part.
// Labels that name bands are wrapped or turned upright before any is left out.
func (p *webPage) bottomAxis(x axis, namesBands bool, room func(figure float64) float64) {
	type version struct {
		class, width string
		ticks        []tick
	}
	var versions []version
	var classes []string
	labels := x.labels()
	whole, word := widestPixels(labels), widestPixels(strings.Fields(strings.Join(labels, " ")))
	for i, figure := range figureWidths {
		v := version{"level", fmt.Sprintf("%.0fpx", whole), x.spaced(room(figure), whole+labelGap).ticks}
		if band := room(figure)/float64(max(len(labels), 1)) - 4; namesBands && word <= band && whole <= 3*band {
			v = version{"wrapped", fmt.Sprintf("%.2f%%", 100/float64(len(labels))), x.ticks}
		} else if namesBands {
			v = version{"upright", "auto", x.cut(maxUpright).spaced(room(figure), lineHeight).ticks}
		}
		if last := len(versions) - 1; last < 0 || versions[last].class != v.class || !slices.Equal(versions[last].ticks, v.ticks) {
			versions, classes = append(versions, v), append(classes, "")
		}
		classes[len(classes)-1] += fmt.Sprintf(" w%d", i)
	}
	for i, v := range versions {
		p.printf(`<div class="axis %s sized%s" style="--width:%s">`, v.class, classes[i], v.width)
		for _, t := range v.ticks {
			p.printf(`<span style="left:%.2f%%">%s</span>`, 100*x.at(t.value), t.label)
		}
		p.printf("</div>\n")
	}
}

// openTip starts the values that show while the pointer is on the element before. They hang from a place in the plot.
func (p *webPage) openTip(class string, left, top float64, heading string) {
	p.printf(`<div class="%s" style="--x:%.2f%%;--y:%.2f%%"><b>%s</b>`, class, left, top, heading)
}

func (p *webPage) tipLine(s *series, name, value string) {
	if p.printf("<span>"); s != nil {
		p.printf(`<i class="s%d"></i>`, s.colour)
	}
	p.printf("%s</span><data>%s</data>", name, value)
}

// tip lists the values at a place.
func (p *webPage) tip(c *plot, at place, class string, left float64) {
	p.openTip(class, left, 100, c.x.label(at.row))
	for i := range c.series {
		s := &c.series[i]
		if point, found := s.at(at.x); found {
			p.tipLine(s, s.name, c.text(s, point, hoverDigits))
		}
	}
	if c.Stacked {
		p.tipLine(nil, "Total", c.sum(c.series, at.x, hoverDigits))
	}
	p.printf("</div>\n")
}

// strips covers the plot with an upright strip for each place. Where they are
// too many, a strip shows the place that stands out most, so that a spike can be read.
func (f frame) strips() {
	shown := slices.DeleteFunc(slices.Clone(f.places), func(at place) bool {
		return !slices.ContainsFunc(f.series, func(s series) bool { _, found := s.at(at.x); return found })
	})
	if len(shown) > maxStrips {
		shown = f.outstanding(shown)
	}
	for i, at := range shown {
		middle, from, to := f.left(at.x), 0.0, 100.0
		if i > 0 {
			from = (f.left(shown[i-1].x) + middle) / 2
		}
		if i+1 < len(shown) {
			to = (f.left(shown[i+1].x) + middle) / 2
		}
		aside := 0.0
		if half := max(50*f.bandWidth(), 0.5); f.hasBands() {
			from, to, aside = max(from, middle-half), min(to, middle+half), min(half, 4)
		}
		f.printf(`<div class="hit" tabindex="-1" style="left:%.2f%%;width:%.2f%%;--at:%.0f%%"></div>`, from, to-from, 100*extent{from, to, true}.at(middle))
		if middle < 50 {
			f.tip(f.plot, at, "tip after", middle+aside)
		} else {
			f.tip(f.plot, at, "tip before", middle-aside)
		}
	}
}

// outstanding returns, of each strip's places, the one whose value is farthest from its series' last value before the strip.
func (f frame) outstanding(places []place) (chosen []place) {
	levels := make([]float64, len(f.series))
	strip, farthest := -1, 0.0
	for i, at := range places {
		if next := int(f.across.at(at.x) * (maxStrips - 1)); next > strip {
			chosen, strip, farthest = append(chosen, at), next, 0
			for j, s := range f.series {
				if point, found := s.at(places[max(i-1, 0)].x); found && !math.IsNaN(point.y) {
					levels[j] = point.y
				}
			}
		}
		for j, s := range f.series {
			if point, found := s.at(at.x); found && math.Abs(point.y-levels[j]) > farthest {
				chosen[len(chosen)-1], farthest = at, math.Abs(point.y-levels[j])
			}
		}
	}
	return chosen
}
