package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// valueAxis starts at zero, unless that would flatten lines or dots.
func (p *plot) valueAxis() axis {
	values := p.values
	if p.Kind != Line && p.Kind != Scatter || values.low > 0 && values.low < values.high/2 || values.high < 0 && values.high > values.low/2 {
		values.include(0)
	}
	return valueAxis(values, p.fractional).in(p.pattern())
}

// namesBands reports whether each band needs its own label, since it cannot be told from its neighbours'.
func (p *plot) namesBands() bool { return p.labelled && p.hasBands() }

const (
	// Text under a line chart is cut to maxTickLabel, or shorter if a few labels can then all be shown.
	maxTickLabel, fewLabels, axisCharacters = 16, 6, 60
	// Up to fewBands have ticks of their own, in place of round ones.
	fewBands = 31
)

// xAxis returns the axis along the bottom, and its title.
func (p *plot) xAxis() (axis, string) {
	if p.labelled {
		width := maxLabel
		if !p.hasBands() {
			if width = maxTickLabel; len(p.places) <= fewLabels {
				width = min(width, axisCharacters/len(p.places))
			}
		}
		return p.placeAxis(func(at place) string { return p.x.label(at.row) }).cut(width), p.x.name
	}
	if isTime(p.x.Type.Kind) {
		return p.timeAxis()
	}
	fractional := slices.ContainsFunc(p.places, func(at place) bool { return at.x != math.Trunc(at.x) })
	switch {
	case p.hasBands() && len(p.places) <= fewBands || len(p.places) == 1:
		return p.placeAxis(func(at place) string { return shortened(p.x.value(at.row, hoverDigits), at.x) }), p.x.name
	case p.Kind == Scatter && !p.xs.isFlat():
		return valueAxis(p.xs, fractional).in(p.x.pattern), p.x.name
	}
	return numberAxis(p.xs, fractional).in(p.x.pattern), p.x.name
}

// placeAxis returns an axis with ticks at the places, or at some of very many.
func (p *plot) placeAxis(label func(place) string) axis {
	a := axis{extent: p.xs}
	for i := 0; i < len(p.places); i += 1 + len(p.places)/(maxColumns+1) {
		a.ticks = append(a.ticks, tick{p.places[i].x, label(p.places[i])})
	}
	return a
}

// timeAxis is to the scale of the time that passes, and its ticks are round on the clocks of the session's zone.
func (p *plot) timeAxis() (axis, string) {
	local := func(at float64) float64 { return at + p.x.offset(at) }
	first, last := local(p.places[0].x), local(p.places[len(p.places)-1].x)
	grain, midnight, title := p.x.grain(), "Jan 2", p.x.name
	if p.x.Type.Kind == vector.Time {
		midnight = "15:04"
	} else if grain < month {
		title += " (" + period(extent{first, last, true}) + ")"
	}
	inMinutes := lists.All(p.places, func(at place) bool { return math.Mod(at.x, minute) == 0 })
	if p.hasBands() && len(p.places) <= fewBands && (inMinutes || grain > 0) || len(p.places) == 1 {
		layout := map[float64]string{year: "2006", month: "Jan 2006", day: "Jan 2", 0: "15:04"}[grain]
		switch {
		case grain == day && last-first > year:
			layout = "Jan 2 2006"
		case grain == 0 && !inMinutes:
			layout = "15:04:05.999999"
		case grain == 0 && last-first >= day:
			layout = "Jan 2 15:04"
		}
		return p.placeAxis(func(at place) string { return timeAt(local(at.x)).Format(layout) }), title
	}
	const samples = 50
	var offsets []float64
	for i := range samples + 1 {
		offsets = append(offsets, p.x.offset(p.xs.low+(p.xs.high-p.xs.low)*float64(i)/samples))
	}
	slices.Sort(offsets)
	a := axis{extent: p.xs}
	for _, offset := range slices.Compact(offsets) {
		for _, t := range timeAxis(extent{p.xs.low + offset, p.xs.high + offset, true}, grain, midnight).ticks {
			if t.value -= offset; p.x.offset(t.value) == offset {
				a.ticks = append(a.ticks, t)
			}
		}
	}
	slices.SortFunc(a.ticks, func(a, b tick) int { return cmp.Compare(a.value, b.value) })
	return a, title
}

// bandWidth returns the part of the axis that a band takes.
func (p *plot) bandWidth() float64 { return min(p.band/2/p.xs.halfSpan(), 1) }
