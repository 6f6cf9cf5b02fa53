package report

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/pattern"
)

// extent is the range of some finite numbers.
type extent struct {
	low, high float64
	known     bool
}

func (e *extent) include(x float64) {
	switch {
	case !e.known:
		*e = extent{x, x, true}
	case x < e.low:
		e.low = x
	case x > e.high:
		e.high = x
	}
}

// halfSpan is half the range, since the whole may overflow.
func (e extent) halfSpan() float64 { return e.high/2 - e.low/2 }

func (e extent) size() float64 { return max(math.Abs(e.low), math.Abs(e.high)) }

// isFlat reports whether the range is too small to have round numbers in it.
func (e extent) isFlat() bool { return e.halfSpan() <= max(e.size()*1e-14, 1e-300) }

// at returns where x lies, from 0 to 1. A lone value lies in the middle.
func (e extent) at(x float64) float64 {
	if e.halfSpan() == 0 {
		return 0.5
	}
	return min(max((x/2-e.low/2)/e.halfSpan(), 0), 1)
}

type axis struct {
	extent
	ticks []tick
	step  float64 // between ticks, if they are round numbers
}

type tick struct {
	value float64
	label string
}

// valueAxis returns an axis that holds some values and ends at round numbers.
func valueAxis(values extent, fractional bool) axis {
	if values.isFlat() {
		values.include(0)
	}
	if values.isFlat() {
		values = extent{0, 1, true}
	}
	step := roundStep(values.halfSpan()/2.5, fractional)
	values.low = max(math.Floor(values.low/step+slack)*step, -math.MaxFloat64)
	values.high = min(math.Ceil(values.high/step-slack)*step, math.MaxFloat64)
	return ticksEvery(step, values)
}

// numberAxis returns an axis that ends where its numbers do.
func numberAxis(xs extent, fractional bool) axis {
	if xs.isFlat() {
		return axis{extent: xs, ticks: []tick{{xs.low, strconv.FormatFloat(xs.low, 'g', 15, 64)}}}
	}
	return ticksEvery(roundStep(xs.halfSpan()/5, fractional), xs)
}

// slack keeps a rounding error, as in 0.3 / 0.1, from gaining or losing a tick.
const slack = 1e-9

// roundStep returns the first of 1, 2, 5, 10, 20 and so on, or such a fraction, that is least or more.
func roundStep(least float64, fractional bool) float64 {
	if !fractional {
		least = max(least, 1)
	}
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least*(1-slack) {
			return factor * power
		}
	}
	return 10 * power
}

func ticksEvery(step float64, e extent) axis {
	a := axis{extent: e, step: step}
	for i := int64(math.Ceil(e.low/step - slack)); i <= int64(math.Floor(e.high/step+slack)); i++ {
		a.ticks = append(a.ticks, tick{float64(i) * step, tickLabel(float64(i)*step, step, e.size())})
	}
	return a
}

// tickLabel writes a multiple of step on an axis that reaches size, with the digits that tell it from the next.
func tickLabel(value, step, size float64) string {
	digits := func(x float64) int { return int(math.Floor(math.Log10(x) + slack)) }
	switch {
	case value == 0:
		return "0"
	case size >= 1e15 || size < 1e-5:
		return strconv.FormatFloat(value, 'e', max(digits(math.Abs(value))-digits(step), 0), 64)
	}
	thousands := 0
	if size >= 1e4 { // which leaves years alone
		thousands = max(min(digits(size), digits(step)+1)/3, 0)
	}
	decimals := max(3*thousands-digits(step), 0)
	return strconv.FormatFloat(value/math.Pow10(3*thousands), 'f', decimals, 64) + []string{"", "k", "M", "B", "T"}[thousands]
}

// Lengths of time, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	year   = 365.25 * day
	month  = year / 12
)

// maxTimeTicks is about the most ticks on an axis of time.
const maxTimeTicks = 12

func timeAt(seconds float64) time.Time {
	whole := math.Floor(seconds)
	return time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e6))*1e3).UTC()
}

// grainOf returns the longest of a year, a month and a day that starts at a time, or 0.
func grainOf(seconds float64) float64 {
	switch at := timeAt(seconds); {
	case math.Mod(seconds, day) != 0:
		return 0
	case at.Day() > 1:
		return day
	case at.Month() > time.January:
		return month
	}
	return year
}

// timeAxis returns an axis with ticks where the clock or the calendar is round,
// and no closer than the grain of its times. midnight is the layout of a tick that starts a day.
func timeAxis(xs extent, grain float64, midnight string) axis {
	least := max((xs.high-xs.low)/maxTimeTicks, grain)
	if grain == 0 && xs.high-xs.low < 2 {
		const layout = "15:04:05.999999"
		return axis{extent: xs, ticks: []tick{{xs.low, timeAt(xs.low).Format(layout)}, {xs.high, timeAt(xs.high).Format(layout)}}}
	}
	for _, step := range []float64{1, 2, 5, 15, 30, minute, 2 * minute, 5 * minute, 15 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, week} {
		if step >= least {
			return clockAxis(xs, step, midnight)
		}
	}
	for _, months := range []int{1, 2, 3, 6} {
		if float64(months)*month >= least {
			return monthAxis(xs, months, "Jan 2006")
		}
	}
	return monthAxis(xs, 12*int(roundStep(least/year, false)), "2006")
}

func clockAxis(xs extent, step float64, midnight string) axis {
	const monday = 4 * day // 5 January 1970
	a := axis{extent: xs}
	for i := int64(math.Ceil((xs.low - monday) / step)); float64(i)*step+monday <= xs.high; i++ {
		at, layout := float64(i)*step+monday, "15:04"
		switch {
		case step < minute:
			layout = time.TimeOnly
		case math.Mod(at, day) == 0:
			layout = midnight
		}
		a.ticks = append(a.ticks, tick{at, timeAt(at).Format(layout)})
	}
	return a
}

func monthAxis(xs extent, months int, layout string) axis {
	a := axis{extent: xs}
	years := max(months/12, 1)
	for at := time.Date(timeAt(xs.low).Year()/years*years, 1, 1, 0, 0, 0, 0, time.UTC); float64(at.Unix()) <= xs.high; at = at.AddDate(0, months, 0) {
		if seconds := float64(at.Unix()); seconds >= xs.low {
			a.ticks = append(a.ticks, tick{seconds, at.Format(layout)})
		}
	}
	return a
}

// period gives the dates that ticks leave out.
func period(xs extent) string {
	text := timeAt(xs.low).Format(time.DateOnly)
	if last := timeAt(xs.high).Format(time.DateOnly); last != text {
		text += " to " + last
	}
	return text
}

// spaced returns evenly spaced ticks that are at least some room apart on an axis of a length.
// Zero is always among them, if it has a tick.
func (a axis) spaced(length, room float64) axis {
	zero := max(slices.IndexFunc(a.ticks, func(t tick) bool { return t.value == 0 }), 0)
	for stride := 1; ; stride++ {
		kept, i := axis{extent: a.extent}, zero%stride
		for ; i < len(a.ticks) && (i < stride || (a.at(a.ticks[i].value)-a.at(a.ticks[i-stride].value))*length >= room); i += stride {
			kept.ticks = append(kept.ticks, a.ticks[i])
		}
		if i >= len(a.ticks) {
			return kept
		}
	}
}

func (a axis) labels() []string { return lists.Map(a.ticks, func(t tick) string { return t.label }) }

// cut returns the axis with labels that fit a width.
func (a axis) cut(width int) axis {
	a.ticks = slices.Clone(a.ticks)
	for i, label := range cutEach(a.labels(), width) {
		a.ticks[i].label = label
	}
	return a
}

// in returns an axis of numbers with its labels in a pattern, if there is one and they are then short and distinct.
func (a axis) in(p *pattern.Pattern) axis {
	if p == nil || a.step == 0 {
		return a
	}
	patterned := a
	patterned.ticks = lists.Map(a.ticks, func(t tick) tick { return tick{t.value, p.Tick(t.value, a.step)} })
	if labels := patterned.labels(); widest(labels...) > maxTickLabel || len(slices.Compact(labels)) < len(a.ticks) {
		return a
	}
	return patterned
}
