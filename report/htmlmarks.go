package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/lists"
)

func (f frame) circle(colour int, at point, radius float64) {
	f.printf(`<circle class="s%d" cx="%.2f%%" cy="%.2f%%" r="%g"/>`, colour, f.left(at.x), f.down(at.top()), radius)
}

func (f frame) curves() {
	outline := func(path []byte, points []point, first byte) []byte {
		for i, at := range points {
			path = fmt.Appendf(path, "%c%.2f %.2f", []byte{first, 'L'}[min(i, 1)], f.left(at.x), f.down(at.y))
		}
		return path
	}
	edge := func(points []point, y func(point) float64) []point {
		return thin(lists.Map(points, func(at point) point { return point{x: at.x, y: y(at)} }), f.xs)
	}
	for _, s := range slices.Backward(f.series) {
		stretches, class := runs(thin(s.points, f.xs)), "fill"
		if f.Stacked {
			stretches, class = [][]point{s.points}, "fill solid"
		}
		var line, area []byte
		for _, run := range stretches {
			top := edge(run, point.top)
			if line = outline(line, top, 'M'); f.Kind == Area {
				base := edge(run, func(at point) float64 { return at.base })
				slices.Reverse(base)
				area = append(outline(outline(area, top, 'M'), base, 'L'), 'Z')
			}
		}
		// A path cannot be given in per cent, so it has a box that is 100 wide and high, and stretches.
		f.printf(`<svg class="s%d" viewBox="0 0 100 100" preserveAspectRatio="none">`, s.colour)
		if area != nil {
			f.printf(`<path class="%s" d="%s"/>`, class, area)
		}
		if !f.Stacked {
			f.printf(`<path d="%s"/>`, line)
		}
		f.printf("</svg>\n")
		for _, run := range stretches {
			for i := 0; i < len(run) && (len(run) == 1 || len(s.points)*max(len(f.series)/2, 1) <= maxMarked && !f.Stacked); i++ {
				f.circle(s.colour, run[i], 2.5)
			}
		}
	}
	f.printf("</svg>\n")
	f.strips()
}

func (f frame) columns() {
	// A few columns would be slabs if they filled their bands.
	width, share := min(78*f.bandWidth(), 9*float64(len(f.series))), 0.0
	if f.Stacked {
		width = min(width, 9)
	} else {
		width /= float64(len(f.series))
		share = 1
	}
	for i, s := range f.series {
		shift := share * (float64(i) - float64(len(f.series)-1)/2) * width
		for _, at := range s.points {
			if from, to := f.down(at.base), f.down(at.top()); from != to {
				f.printf(`<rect class="s%d" x="%.2f%%" y="%.2f%%" width="%.2f%%" height="%.2f%%"/>`+"\n",
					s.colour, f.left(at.x)+shift-width/2, min(from, to), max(width, 0.1), math.Abs(to-from))
			}
		}
	}
	f.printf("</svg>\n")
	if (f.Stacked || len(f.series) == 1) && len(f.places) <= fewBands {
		texts := lists.Map(f.places, func(at place) string { return f.plot.bars(at)[0].text })
		for i, sizes := 0, f.sizes(widestPixels(texts)); i < len(texts) && sizes != ""; i++ {
			x := f.places[i].x
			f.printf(`<data class="above sized%s" style="left:%.2f%%;top:%.2f%%">%s</data>`, sizes, f.left(x), f.down(f.reach(x).high), texts[i])
		}
	}
	f.strips()
}

func (f frame) scatter() {
	dots, radius := f.dots(maxDots, dotColumns, dotRows), 4.0
	if len(dots) > 500 {
		radius = 2
	}
	for _, at := range slices.Backward(dots) {
		f.circle(at.of.colour, at.point, radius)
	}
	f.printf("</svg>\n")
	for _, at := range slices.Backward(f.dots(maxHoveredDots, 60, 24)) {
		left, top := f.left(at.x), f.down(at.y)
		f.printf(`<div class="hit dot" tabindex="-1" style="left:%.2f%%;top:%.2f%%"></div>`, left, top)
		heading := ""
		if f.caption.Vector != nil {
			heading = f.caption.label(at.row)
		}
		f.openTip("tip", left, top, heading)
		f.tipLine(nil, f.x.name, f.x.value(at.row, hoverDigits))
		for _, by := range f.by {
			f.tipLine(nil, by.name, by.label(at.row))
		}
		f.tipLine(at.of, at.of.y.name, f.text(at.of, at.point, hoverDigits))
		f.printf("</div>\n")
	}
}

// heatLevels is the number of the style sheet's classes h0, h1 and so on.
const heatLevels = 9

// heat returns the classes of a value's colour. Where values have both signs, the negative ones have a hue of their own.
func (p *plot) heat(value float64) string {
	share, hue := p.values.at(value), ""
	if p.values.low < 0 && p.values.high > 0 {
		if share = math.Abs(value) / p.values.size(); value < 0 {
			hue = " below"
		}
	}
	return fmt.Sprintf("heat h%d%s", nearest(share*(heatLevels-1)), hue)
}

func (p *webPage) heatLegend(c *plot) {
	low, high := c.extremes()
	p.printf(`<b>%s</b><span class="ramp"><data>%s</data>`, c.heatTitle(), low)
	for i := range heatLevels {
		share := float64(i) / (heatLevels - 1)
		p.printf(`<i class="%s"></i>`, c.heat(c.values.low*(1-share)+c.values.high*share))
	}
	p.printf("<data>%s</data></span>", high)
}

// cells draws a heatmap, with its values in the cells at those widths of figure where all fit.
func (f frame) cells() {
	width, height, widest := max(100*f.bandWidth(), 0.1), 100/float64(len(f.series)), 0.0
	for i, s := range f.series {
		for _, at := range s.points {
			if widest = max(widest, pixels(f.text(&s, at, shortDigits))); !math.IsNaN(at.y) {
				f.printf(`<rect class="%s" x="%.2f%%" y="%.2f%%" width="%.2f%%" height="%.2f%%"/>`+"\n", f.heat(at.y), f.left(at.x)-width/2, float64(i)*height, width, height)
			}
		}
	}
	f.printf("</svg>\n")
	sizes := f.sizes(widest)
	for i, s := range f.series {
		for _, at := range s.points {
			f.printf(`<div class="hit cell" tabindex="-1" style="left:%.2f%%;top:%.2f%%;width:%.2f%%">`, f.left(at.x)-width/2, float64(i)*height, width)
			if sizes != "" && !math.IsNaN(at.y) {
				f.printf(`<span class="%s sized%s">%s</span>`, f.heat(at.y), sizes, f.text(&s, at, shortDigits))
			}
			f.printf("</div>")
			f.openTip("tip", f.left(at.x), float64(i+1)*height, f.x.label(at.row)+" · "+s.name)
			f.tipLine(nil, s.y.name, f.text(&s, at, hoverDigits))
			f.printf("</div>\n")
		}
	}
}

func (p *webPage) bars(c *plot) {
	x, labels, rows := c.valueAxis(), lists.Map(c.places, func(at place) string { return c.x.label(at.row) }), lists.Map(c.places, c.bars)
	overhang := math.Ceil(widestPixels(x.labels()) / 2)
	side, margin := widestPixels(append(labels, c.x.name)), max(overhang, 6+widestPixels(lists.Map(slices.Concat(rows...), func(b bar) string { return b.text })))
	class := "bars"
	if side+margin > 190 || side > 140 { // on a phone, the labels go above their bars
		class = "bars long"
	}
	p.printf(`<div class="%s" style="--overhang:%.0fpx;--margin:%.0fpx"><b>%s</b>`+"\n", class, overhang, margin, c.x.name)
	for i, bars := range rows {
		if bars == nil {
			continue
		}
		p.printf(`<span class="label">%s</span><div class="track"><svg>`, labels[i])
		for _, t := range x.ticks {
			p.printf(`<line class="%s" x1="%.2f%%" x2="%.2[2]f%%" y2="100%%"/>`, ruleClass(t), 100*x.at(t.value))
		}
		p.printf("</svg>")
		for _, b := range bars {
			end := 100 * x.at(0)
			p.printf(`<div class="stack"><svg>`)
			for _, at := range b.dots {
				if from, to := 100*x.at(at.base), 100*x.at(at.top()); from != to {
					p.printf(`<rect class="s%d" x="%.2f%%" width="%.2f%%" height="100%%"/>`, at.of.colour, min(from, to), math.Abs(to-from))
					end = max(end, to)
				}
			}
			p.printf(`</svg><data style="left:%.2f%%">%s</data></div>`, end, b.text)
		}
		p.printf(`<div class="hit" tabindex="-1"></div>`)
		p.tip(c, c.places[i], "tip", 100*x.at(c.reach(c.places[i].x).high))
		p.printf("</div>")
	}
	p.bottomAxis(x, false, func(figure float64) float64 {
		if class != "bars" && figure < figureWidths[2] {
			return figure - margin - overhang
		}
		return figure - margin - max(min(side, 0.4*figure)+labelGap, overhang)
	})
	if len(c.ys) == 1 {
		p.printf(`<p class="name">%s</p>`, c.ys[0].name)
	}
	p.printf("</div>\n")
}
