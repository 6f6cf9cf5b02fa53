package report

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func TestBarsInText(t *testing.T) {
	// Ten cells are left for the bars, so a cell is 8.
	expect(t, draw(t, "table", Style{Width: 25}, Bar,
		sheetOf("region;note;n", row("north", "", 80.0), row("south", "", 20.0), row("tiny", "", 0.001), row("zero", "", 0.0), row(nil, "", nil), row("x", "", math.NaN()))), `
region      n
north      80 │██████████
south      20 │██▌
tiny    0.001 │▏
zero        0 │
NULL     NULL │
x         nan │
`)
	// One cell is held back for rounding, and each of the other ten is 1.
	expect(t, draw(t, "table", Style{Width: 22}, Bar, sheetOf("k;a;b", row("up", 7, 2), row("on", -3, 0))), `
k
up  a   7    │███████
    b   2    │░░
on  a  -3 ███│
    b   0    │
`)
}

func TestOtherKindsInText(t *testing.T) {
	s := sheetOf("k;a;b", row("x", 4, 2), row("y", 1, -2))
	// Three rows are 2.
	expect(t, draw(t, "table", Style{Width: 20}, Chart{Kind: Column, Stacked: true}, s), `
██ a   ░░ b
 6 ┤ ░░░░░░
   │ ░░░░░░
   │ ░░░░░░
 4 ┤ ██████
   │ ██████
   │ ██████
 2 ┤ ██████
   │ ██████  ██████
   │ ██████  ██████
 0 ┤         ░░░░░░
   │         ░░░░░░
   │         ░░░░░░
-2 └────┬───────┬───
        x       y
           k
Negative values
count against the
totals.
`)
	// A cell is 1.
	expect(t, draw(t, "table", Style{Width: 19}, Chart{Kind: Bar, Stacked: true}, s), `
██ a   ░░ b
k  Total
x      6   │████░░
y     -1 ░░│█
Negative values
count against the
totals.
`)
	expect(t, draw(t, "table", Style{Width: 20}, Heatmap, sheetOf("x;k;n", row("p", "a", 0), row("q", "a", 4), row("q", "b", 2))), `
n by k   0 ·░▒▓█ 4
a ┤······· ███████
b ┤        ▒▒▒▒▒▒▒
  └────┬───────┬───
       p       q
          x
`)
}

func TestLinesInText(t *testing.T) {
	// A row is 5 and a column is a day. The rows are out of order, and the 11th is a gap.
	s := sheetOf("day;n", row(date("2026-03-05"), 15), row(date("2026-03-02"), 0), row(date("2026-03-09"), 15),
		row(date("2026-03-11"), nil), row(date("2026-03-31"), 60), row(nil, 1))
	expect(t, draw(t, "table", Style{Width: 34}, Line, s), `
n
60 ┤                             ●
   │
   │
   │
40 ┤
   │
   │
   │
20 ┤
   │   ╭────
   │  ╭╯
   │ ╭╯
 0 ┤─╯
   └┬─────────────┬─────────────┬─
  Mar 2        Mar 16       Mar 30
   day (2026-03-02 to 2026-03-31)
Not drawn: 1 row where day is
NULL, NaN or infinite.
Not drawn: 1 NULL, NaN or infinite
value.
`)
}

func labelsOf(a axis) string { return strings.Join(a.labels(), "|") }

func TestTicks(t *testing.T) {
	between := func(low, high float64) extent { return extent{low, high, true} }
	times := func(low, high string) extent { return between(secondsAt(low), secondsAt(high)) }
	for want, got := range map[string]axis{
		"0|20|40|60|80|100":                valueAxis(between(0, 87), false),
		"0|1|2":                            valueAxis(between(0, 2), false),
		"0|1":                              valueAxis(between(0, 0), false),
		"0|0.1|0.2|0.3":                    valueAxis(between(0, 0.3), true),
		"-20k|-10k|0|10k|20k|30k|40k":      valueAxis(between(-12000, 31000), false),
		"0|0.5M|1.0M|1.5M":                 valueAxis(between(0, 1.3e6), false),
		"1000001|1000002|1000003":          valueAxis(between(1000001, 1000003), false),
		"0|1e+20|2e+20|3e+20":              valueAxis(between(0, 3e20), false),
		"2020|2021|2022":                   numberAxis(between(2020, 2022), false),
		"7.5":                              numberAxis(between(7.5, 7.5), true),
		"Mar 2|Mar 9|Mar 16|Mar 23|Mar 30": timeAxis(times("2026-03-01 00:00:00", "2026-03-31 00:00:00"), day, "Jan 2"),
		"Mar 1":                            timeAxis(times("2026-03-01 00:00:00", "2026-03-01 00:00:00"), day, "Jan 2"),
		"22:00|23:00|Mar 2|01:00|02:00|03:00|04:00":             timeAxis(times("2026-03-01 21:30:00", "2026-03-02 04:10:00"), 0, "Jan 2"),
		"Dec 2025|Jan 2026|Feb 2026|Mar 2026|Apr 2026|May 2026": timeAxis(times("2025-11-02 00:00:00", "2026-05-20 00:00:00"), day, "Jan 2"),
		"1940|1950|1960|1970|1980|1990|2000":                    timeAxis(times("1931-01-01 00:00:00", "2001-01-01 00:00:00"), day, "Jan 2"),
		"-4000|0|4000":                                          valueAxis(between(-6000, 4000), false).spaced(20, 7),
	} {
		expect(t, labelsOf(got), want)
	}
}

func xLabels(t *testing.T, steps ...any) string {
	x, _ := plotsOf(t, steps...)[0].xAxis()
	return labelsOf(x)
}

func TestTicksAreNoFinerThanTheDates(t *testing.T) {
	for last, want := range map[date]string{"2026-01-03": "Jan 1|Jan 2|Jan 3", "2026-03-01": "Jan 2026|Feb 2026|Mar 2026", "2027-01-01": "2026|2027"} {
		expect(t, xLabels(t, Line, sheetOf("x;y", row(date("2026-01-01"), 1), row(last, 2))), want)
	}
}

func TestTimesOfDayAreToScale(t *testing.T) {
	at := func(micros int64) vector.Value { return vector.Value{Type: vector.Time.Type(), Int: micros} }
	x, title := plotsOf(t, Line, sheetOf("at;n", row(at(0), 1), row(at(5*hour*1e6), 1), row(at(1), 1)))[0].xAxis()
	expect(t, title+" "+labelsOf(x.spaced(30, 7)), "at 00:00|01:30|03:00|04:30")
}

func TestAnHourThatTheClocksRepeatHasItsOwnPlace(t *testing.T) {
	berlin, _ := calendar.ZoneNamed([]byte("Europe/Berlin"))
	var rows [][]any
	for i := range int64(8) {
		rows = append(rows, row(vector.Value{Type: vector.Type{Kind: vector.TimestampTZ, Zone: berlin}, Int: (int64(secondsAt("2026-10-24 22:00:00")) + i*hour) * 1e6}, 1))
	}
	expect(t, xLabels(t, Line, sheetOf("at;n", rows...)), "Oct 25|01:00|02:00|02:00|03:00|04:00|05:00|06:00")
}

func TestAxesTakePatterns(t *testing.T) {
	s := sheetOf("k;a;b", row("x", 0.001, 0.02))
	expect(t, labelsOf(plotsOf(t, numbers{"a": "0%", "b": "0%"}, Column, s)[0].valueAxis()), "0.0%|0.5%|1.0%|1.5%|2.0%")
	expect(t, labelsOf(plotsOf(t, numbers{"a": "0%", "b": "$0"}, Column, s)[0].valueAxis()), "0|0.005|0.010|0.015|0.020")
}

// contents gives each series' points as label=value, and where they stand in a stack.
func contents(panels []*plot) string {
	var lines []string
	for _, p := range panels {
		for _, s := range p.series {
			line := s.name + ":"
			for _, at := range s.points {
				if at.row != noRow {
					line += " " + p.x.label(at.row) + "=" + p.text(&s, at, shortDigits)
				}
				if at.row != noRow && p.Stacked {
					line += fmt.Sprintf("@%.3g", at.base)
				}
			}
			lines = append(lines, line)
		}
		lines = append(lines, p.notes...)
	}
	return strings.Join(lines, "; ")
}

func TestSeries(t *testing.T) {
	long := sheetOf("day;region;n", row(2, "N", 20), row(1, "S", 1), row(1, "N", 10), row(3, "S", 3), row(2, nil, 7))
	for want, steps := range map[string][]any{
		"N: 1=10 2=20; S: 1=1 3=3; NULL: 2=7":             {Line, long},
		"N: 1=10@0 2=20@0; S: 1=1@10 3=3@0; NULL: 2=7@20": {Chart{Kind: Area, Stacked: true}, long},
		"1: N=10 S=1; 2: N=20 NULL=7; 3: S=3":             {Chart{Kind: Bar, X: "REGION", By: "day"}, long},
		"a: 1=1 2=2; b: 1=3 2=4":                          {Line, sheetOf("k;day;n", row("a", 1, 1), row("a", 2, 2), row("b", 1, 3), row("b", 2, 4))},
		"2025: 1=2 2=4; 2026: 1=1 2=3":                    {Line, sheetOf("month;year;n", row(1, 2026, 1), row(1, 2025, 2), row(2, 2026, 3), row(2, 2025, 4))},
		"a: 1=1 3=3; b: 2=20 4=40":                        {Line, sheetOf("at;sensor;n", row(1, "a", 1), row(2, "b", 20), row(3, "a", 3), row(4, "b", 40))},
		"n: 1=1 2=2":                                      {Line, sheetOf("day;note;n", row(1, "a", 1), row(2, "b", 2))},
		"a: x=1 y=3; b: x=2 y=4":                          {Column, sheetOf("k;a;b", row("x", 1, 2), row("y", 3, 4))},
		"b: x=2":                                          {Chart{Kind: Column, Y: []string{"b"}}, sheetOf("k;a;b", row("x", 1, 2))},
		"n: x=1 x=2":                                      {Bar, sheetOf("k;n", row("x", 1), row("x", 2))},
		"N, a: 1=1; N, b: 1=2; S, a: 1=3; S, b: 1=4":      {Line, sheetOf("day;region;a;b", row(1, "N", 1, 2), row(1, "S", 3, 4))},
		"N, web: 1=1; N, shop: 1=2; S, web: 1=3":          {Line, sheetOf("day;region;channel;n", row(1, "N", "web", 1), row(1, "N", "shop", 2), row(1, "S", "web", 3))},
		"200: 1=5 2=7; 404: 1=6":                          {Line, sheetOf("day;status;n", row(1, 200, 5), row(1, 404, 6), row(2, 200, 7))},
		"n: x=5 y=6":                                      {Bar, sheetOf("k;year;n", row("x", 2026, 5), row("y", 2026, 6))},
		"a: x=1 x=2 y=1 z=1 w=2; b: x=5 x=6 y=7 z=8 w=9":  {Bar, sheetOf("k;a;b", row("x", 1, 5), row("x", 2, 6), row("y", 1, 7), row("z", 1, 8), row("w", 2, 9))},
		"weight: 170=60 180=80":                           {Scatter, sheetOf("name;height;weight", row("a", 180, 80), row("b", 170, 60))},
		"9: Mon=1; 10: Mon=2":                             {Chart{Kind: Heatmap, X: "day", Y: []string{"hour"}}, sheetOf("day;hour;n", row("Mon", 9, 1), row("Mon", 10, 2))},
		"a: x=5@0; b: x=-2@0; c: x=3@5; d: x=-1@-2; Negative values count against the totals.": {Chart{Kind: Column, Stacked: true}, sheetOf("k;a;b;c;d", row("x", 5, -2, 3, -1))},
		"a: Feb=2 Mar=3; b: Jan=1 Feb=2":                                               {Line, sheetOf("month;k;n", row("Feb", "a", 2), row("Mar", "a", 3), row("Jan", "b", 1), row("Feb", "b", 2))},
		"n: 1=1 1=2; The points are not joined, since several rows have the same day.": {Line, sheetOf("day;n", row(1, 1), row(1, 2))},
	} {
		expect(t, contents(plotsOf(t, steps...)), want)
	}
}

func TestLabelsThatAreCutStayDistinct(t *testing.T) {
	expect(t, fmt.Sprint(cutEach([]string{"department 10", "other labels"}, 6), cutEach([]string{"department 10", "department 11", "a"}, 6)), "[depar… other…] [de… 10 de… 11 a]")
}

func TestLabelsKeepTheOrderOfEverySeries(t *testing.T) {
	expect(t, xLabels(t, Line, sheetOf("m;k;n", row("Feb", "a", 2), row("Mar", "a", 3), row("Jan", "b", 1), row("Feb", "b", 2))), "Jan|Feb|Mar")
	expect(t, xLabels(t, Line, sheetOf("m;k;n", row("Q2", "a", 2), row("Q3", "a", 3), row("Q1", "b", 1), row("Q3", "b", 2))), "Q1|Q2|Q3")
}

func TestColumnsLeaveRoomForWhatIsMissing(t *testing.T) {
	for want, xs := range map[float64][]any{0.25: {2020, 2021, 2023}, 1.0 / 3: {200, 201, 500}, 0.1: {date("2026-03-01"), date("2026-03-02"), date("2026-03-10")}} {
		if got := plotsOf(t, Column, sheetOf("x;n", row(xs[0], 1), row(xs[1], 1), row(xs[2], 1)))[0].bandWidth(); got != want {
			t.Errorf("a band of %v takes %v of the axis", xs, got)
		}
	}
}

// manySeries has two rows of each series. The value of series i is i+1.
func manySeries(n int) sheet {
	var rows [][]any
	for i := range 2 * n {
		rows = append(rows, row(i/n, fmt.Sprint("s", i%n), i%n+1))
	}
	return sheetOf("x;k;n", rows...)
}

func TestNoTwoSeriesOfAChartShareAColour(t *testing.T) {
	panels, series := plotsOf(t, Line, manySeries(50)), 0
	for _, p := range panels {
		colours := map[int]bool{}
		for _, s := range p.series {
			colours[s.colour] = true
		}
		if series += len(colours); p.values != (extent{1, 50, true}) {
			t.Errorf("a panel has the scale %v", p.values)
		}
	}
	expect(t, fmt.Sprint(len(panels), series), "7 50")
	stacked := plotsOf(t, Chart{Kind: Column, Stacked: true}, manySeries(50))
	expectParts(t, contents(stacked), "s43: 0=44@0 1=44@0;", "; 43 others: 0=946@329 1=946@329")
	expect(t, stacked[0].total(0), "1275")
}

func TestASeriesKeepsItsColour(t *testing.T) {
	charts := plotsOf(t, Bar, sheetOf("k;a;b", row("x", 1, 2)), Bar, sheetOf("k;c;b;a", row("x", 1, 2, 3)))
	expect(t, fmt.Sprint(lists.Map(charts[1].series, func(s series) int { return s.colour })), "[2 1 0]")
}

func TestTotalsAreExact(t *testing.T) {
	s := sheetOf("k;a;b", row("x", 1<<60, 1))
	expect(t, plotsOf(t, Chart{Kind: Bar, Stacked: true}, s)[0].total(0), "1152921504606846977")
	expectParts(t, draw(t, "html", Style{}, numbers{"a": "#,##0", "b": "#,##0"}, Chart{Kind: Column, Stacked: true}, s), "<data>1,152,921,504,606,846,977</data>")
}

func TestChartErrors(t *testing.T) {
	repeated, stacked := sheetOf("day;k;n", row(1, "a", 1), row(1, "a", 2)), func(kind Kind) Chart { return Chart{Kind: kind, Stacked: true} }
	wide := sheetOf("x;n", lists.Map(counting(maxColumns+1).rows, func(r []any) []any { return row(r[0], 1) })...)
	for want, got := range map[string]string{
		"the result has only n (BIGINT), name (VARCHAR)":              failure(Chart{Kind: Line}, sheetOf("n;name", row(1, "a"))),
		"x=dya, but the result has no such column; did you mean day?": failure(Chart{Kind: Line, X: "dya"}, repeated),
		"by=q, but the result has only day":                           failure(Chart{Kind: Line, By: "q"}, repeated),
		"names the column n twice":                                    failure(Chart{Kind: Line, X: "n", Y: []string{"n"}}, repeated),
		"y is a number, but k is VARCHAR":                             failure(Chart{Kind: Line, Y: []string{"k"}}, repeated),
		"one more column, for x":                                      failure(Chart{Kind: Line, Y: []string{"n"}}, counting(1)),
		"several rows where day is 1 and k is a":                      failure(stacked(Column), repeated),
		"stacked chart needs several series":                          failure(stacked(Bar), wide),
		"b is both above and below zero":                              failure(stacked(Area), sheetOf("x;a;b", row(1, 1, 1), row(2, 1, -1))),
		"too large for a DOUBLE":                                      failure(stacked(Bar), sheetOf("x;a;b", row(1, 1e308, 1e308))),
		"can draw 64 series, but k gives 65":                          failure(Chart{Kind: Line}, manySeries(65)),
		"can draw 1000 values of x, but there are 1001":               failure(Chart{Kind: Column}, wide),
		"can have 1000 columns":                                       failure(Chart{Kind: Heatmap}, wide),
	} {
		expectParts(t, got, want)
	}
}

func TestChartsSayWhatTheyLeaveOut(t *testing.T) {
	many := sheetOf("k;n", slices.Repeat([][]any{row("a", 1)}, maxBars+1)...)
	for _, format := range formats {
		expectParts(t, draw(t, format, Style{}, Bar, many), "The first 500 of 501 rows.")
		expectParts(t, draw(t, format, Style{MaxRows: 3}, Bar, many), "The first 3 of 501 rows.")
		expectParts(t, draw(t, format, Style{MaxRows: 1}, Bar, manySeries(3)), "The first 1 of the values of x, in 3 of 6 rows.")
		for _, kind := range kinds {
			expectParts(t, draw(t, format, Style{}, kind, sheetOf("k;n")), "No rows to draw.")
		}
		expectParts(t, draw(t, format, Style{}, Line, sheetOf("k;n", row(1, math.Inf(1)))), "Nothing to draw. Not drawn: 1 NULL")
	}
}

func TestSVGIsToScale(t *testing.T) {
	expectParts(t, draw(t, "html", Style{}, Bar, sheetOf("k;n", row("a", 30), row("b", -10), row("c", nil))),
		`x="25.00%" width="75.00%"`, `x="0.00%" width="25.00%"`, ">NULL</data>")
	s := sheetOf("x;a;b", row(10, 40, 0), row(0, 0, 10), row(1, 20, nil))
	expectParts(t, draw(t, "html", Style{}, Line, s), `d="M0.00 100.00L10.00 50.00L100.00 0.00"`, `d="M0.00 75.00M100.00 100.00"`, `<i class="s1"></i>b</span>`)
	expectParts(t, draw(t, "html", Style{}, Chart{Kind: Area, Stacked: true}, s), `d="M0.00 75.00L10.00 50.00L100.00 0.00L100.00 0.00L10.00 50.00L0.00 100.00Z"`)
	expectParts(t, draw(t, "html", Style{}, Chart{Kind: Column, Stacked: true}, sheetOf("k;a;b;c", row("x", 10, -10, 20))),
		`y="50.00%" width="9.00%" height="25.00%"`, `y="75.00%" width="9.00%" height="25.00%"`, `y="0.00%" width="9.00%" height="50.00%"`)
}

// large draws rows that it makes a batch at a time. It returns the chart, and the most rows that were held.
func large(t *testing.T, kind Kind, rows int, values func(i int) []any) (_ *plot, held int, err error) {
	s := sheetOf([]string{2: "x;y", 3: "x;k;y"}[len(values(0))], values(0))
	panels := plotsOf(t, kind, func(d *Document) error {
		noError(t, errors.Join(d.Start(s.columns), d.Partition("")))
		c := d.result.section.(*chartRows)
		for from := 0; from < rows && err == nil; from += 1000 {
			c.limit = 512 << 10
			err = d.Rows(s.batch(lists.Map(vector.Sequence(nil, from, from+1000), func(i int32) []any { return values(int(i)) })))
			held = max(held, len(c.ordinals))
		}
		if err == nil {
			err = d.Finish()
		}
		return nil
	})
	return append(panels, nil)[0], held, err
}

func TestLongLinesAreThinnedWithoutLosingSpikes(t *testing.T) {
	const rows = 60_000
	y := func(i int) int { return i%3 + map[int]int{1233: 1000, 39_999: -1000}[i] }
	for _, values := range []func(int) []any{
		func(i int) []any { return row(i*7919%rows, y(i)) }, // in no order
		func(i int) []any { return row(fmt.Sprint("row ", i), y(i)) },
		func(i int) []any { return row(i/2, "ab"[i%2:][:1], y(i)) },
	} {
		p, held, err := large(t, Line, rows, values)
		if noError(t, err); held > rows/3 || p.values != (extent{-1000, 1000, true}) || p.Kind != Line {
			t.Errorf("held %d rows, for a %s over %v", held, p.Kind, p.values)
		}
		expectParts(t, draw(t, "html", Style{}, func(d *Document) error { d.format.chart(p); return nil }), "<data>1000</data>", "<data>-1000</data>")
	}
}

func TestLargeChartsAreBoundedOrRefused(t *testing.T) {
	values := func(i int) []any { return row(i, i%7) }
	for kind, want := range map[Kind]string{Bar: "The first 500 of 40000 rows.", Scatter: "40000 rows. Points that would cover"} {
		p, held, err := large(t, kind, 40_000, values)
		if noError(t, err); held > 20_000 {
			t.Errorf("%s held %d rows", kind, held)
		}
		expectParts(t, p.notes[0], want)
	}
	_, _, err := large(t, Heatmap, 40_000, values)
	expectParts(t, fmt.Sprint(err), "this heatmap chart must hold all its rows")
}

func TestASmallSeriesIsNotLostAmongManyDots(t *testing.T) {
	p, _, err := large(t, Scatter, 40_000, func(i int) []any {
		return row(i%50, map[bool]string{false: "usual", true: "rare"}[i%10_000 == 7000], i/50%50)
	})
	noError(t, err)
	top := lists.Map(p.dots(1000, dotColumns, dotRows)[:5], func(at dot) string { return at.of.name })
	expect(t, strings.Join(top, " "), "rare rare rare rare usual")
}

func TestALongLineMayRepeatAnXLate(t *testing.T) {
	p, _, err := large(t, Line, 40_000, func(i int) []any { return row(min(i, 39_998), i%7) })
	noError(t, err)
	expect(t, strings.Join(p.notes, " "), "Several rows have the same x, and the line passes through each.")
	_, _, err = large(t, Line, 40_000, func(i int) []any { return row(i%20_000, i/20_000, i%7) })
	expectParts(t, fmt.Sprint(err), "name the series with by=")
}

func TestBarsInTextNameSeriesThatAreNumbers(t *testing.T) {
	got := draw(t, "table", Style{}, Bar, sheetOf("k;status;n", row("a", 200, 1), row("a", 404, 2), row("b", 200, 3), row("b", 404, 4)))
	expectParts(t, got, "k  status  n\na  200     1")
}

var kinds = []Kind{Bar, Column, Line, Area, Scatter, Heatmap}

// randomChart returns the steps of a chart of awkward values, which can be drawn.
func randomChart(random *rand.Rand) []any {
	pick := func(of ...any) any { return of[random.IntN(len(of))] }
	label := func() any {
		return strings.Repeat(pick("語x", "W", "il", "Жш ", "مرحبا ", "word ", "🙂", "2026-01").(string), 1+random.IntN(1+random.IntN(40))) + fmt.Sprint(random.IntN(99))
	}
	scale := math.Pow10(random.IntN(30) - 10)
	number := pick(
		func() any {
			return pick(0.0, 1.0, -1.0, 0.1, 1e-7, 5e-324, 1e-299, 1e18, 1e18+128, 1e18+1e6, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(-1), nil)
		},
		func() any { return random.NormFloat64() * scale }, func() any { return 1e9 + random.Float64() }, func() any { return random.IntN(5000) }).(func() any)
	for {
		span := 1 << random.IntN(56)
		x := pick(number, label, func() any { return time.UnixMicro(1.7e15 + int64(random.IntN(span))) }).(func() any)
		names := lists.Map(make([]any, 1+random.IntN(2)*random.IntN(10)), func(any) any { return label() })
		var rows [][]any
		for range 1 + random.IntN(pick(3, 12, 40).(int)) {
			at := x()
			for _, name := range names {
				rows = append(rows, row(at, name, number()))
			}
		}
		s, chart := sheetOf(fmt.Sprint(label(), ";k;", "y"), rows...), Chart{Kind: kinds[random.IntN(len(kinds))], By: "k"}
		chart.Stacked = slices.Contains([]Kind{Bar, Column, Area}, chart.Kind) && random.IntN(2) == 0
		if failure(chart, s) == "<nil>" {
			return []any{pick(numbers{}, numbers{"y": "$#,##0.00;($#,##0.00)"}, numbers{"y": `0.0 "WWW"`}), chart, s}
		}
	}
}

func TestAnyValuesCanBeDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	badNumber := regexp.MustCompile(`[":ML](NaN|[+-]Inf)[%"p \d]|%!|(width|height)(="|:)-`)
	for range testenv.Pick(25, 800) {
		steps, width := randomChart(random), 50+random.IntN(50)
		expectWithin(t, draw(t, "table", Style{Width: width, Colour: width%2 == 0}, steps...), width)
		draw(t, "table", Style{Width: 1 + random.IntN(10)}, steps...)
		if page := draw(t, "html", Style{}, steps...); badNumber.MatchString(page) {
			t.Fatalf("%v gives %s", steps, badNumber.FindString(page))
		}
	}
}

func TestAChartOfManySeriesKeepsToTheMemory(t *testing.T) {
	var rows [][]any
	for i := range 3000 {
		rows = append(rows, row(i, i%7))
	}
	s := sheetOf("x;y", rows...)
	for memory, want := range map[int64]string{32 << 20: "<nil>", 4 << 20: "need over half of --memory"} {
		d := NewDocument(io.Discard, "html", Style{Memory: memory})
		d.Chart(Chart{Kind: Line})
		noError(t, errors.Join(d.Start(s.columns), d.Partition("")))
		d.result.section.(*chartRows).limit = 1 << 10
		expectParts(t, fmt.Sprint(s.send(d)), want)
	}
}
