package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// everything returns the steps of a report with each of its parts.
func everything() []any {
	var rows [][]any
	for i := range 36 {
		rows = append(rows, row(date(fmt.Sprintf("2026-%02d-01", i/3+1)), []string{"North", "South", "West"}[i%3], 1000.5*float64(i%18-6)))
	}
	long, word := sheetOf("month;region;revenue", rows...), strings.Repeat("W", 300)
	steps := []any{title("Report"), numbers{"revenue": "$#,##0.00"}, prosed("A [link](#section-1), `code` and " + word + "\n\n> quoted\n\n    " + word)}
	for _, kind := range kinds {
		steps = append(steps, title(kind), kind, long)
	}
	return append(steps, title(word), Chart{Kind: Column, Stacked: true}, long, Line, manySeries(50), Heatmap, sheetOf("k;a;b;c;d;e;f;g;h;i", row("x", 0, 1, 2, 3, 4, 5, 6, 7, 8), row("y", 0, -1, -2, -3, -4, -5, -6, -7, -8)),
		Tiles, sheetOf("revenue;b;c;"+word, row(1e30, strings.Repeat("W", 14), word, -123456789012345)), sheetOf("a;"+word, row(word, nil)))
}

func TestPageInABrowser(t *testing.T) {
	b := startBrowser(t)
	checks, err := os.ReadFile("testdata/page.js")
	noError(t, err)
	open := func(steps []any) {
		b.open(draw(t, "html", Style{}, steps...))
		b.evaluate(string(checks) + "; 0")
	}
	expectNone := func(where, script string) {
		t.Helper()
		if faults := b.evaluate(script).([]any); len(faults) > 0 {
			t.Errorf("%s: %d faults, such as %q", where, len(faults), faults[:min(len(faults), 8)])
		}
	}
	hover := func(figure int, hit string) string {
		at := b.evaluate(fmt.Sprintf(`centreOf([...document.querySelectorAll("figure")[%d].querySelectorAll(".hit")].at(%s))`, figure, hit)).([]any)
		b.call("Input.dispatchMouseEvent", object{"type": "mouseMoved", "x": at[0], "y": at[1]})
		defer b.call("Input.dispatchMouseEvent", object{"type": "mouseMoved", "x": 0, "y": 0})
		return b.evaluate("shownTip()").(string)
	}
	// Each of the first four is the narrowest window with a class of figure.
	widths := []int{320, 360, 592, 732, 1400}

	open(everything())
	for _, width := range widths {
		b.resize(width)
		expectNone(fmt.Sprint("at ", width), "layoutFaults()")
	}
	for _, width := range []int{320, 1400} {
		b.resize(width)
		const december = "2026-12-01|North|$9,004.50|South|$10,005.00|West|$11,005.50"
		for figure, want := range []string{december, december, december, december, "month|2026-01-01|region|North|revenue|-$6,003.00",
			"2026-12-01 · West|revenue|$11,005.50", december + "|Total|$30,015.00"} {
			expect(t, hover(figure, "-1"), want)
		}
		expect(t, fmt.Sprint(b.evaluate(`scrollTo(0, 0); ((nav, section) => nav.top < section.top && nav.height > 0)(...["nav", "h2"].map(name => document.querySelector(name).getBoundingClientRect()))`)), "true")
	}
	for _, c := range []struct{ media, scheme, paper string }{{"screen", "light", "255, 255, 255"}, {"screen", "dark", "18, 22, 29"}, {"print", "dark", "255, 255, 255"}} {
		b.emulate(c.media, c.scheme)
		expectNone(c.media+" "+c.scheme, "contrastFaults()")
		expect(t, b.evaluate("getComputedStyle(document.body).backgroundColor").(string), "rgb("+c.paper+")")
	}
	b.resize(718) // A4
	expectNone("on paper", "layoutFaults()")

	b.emulate("screen", "light")
	const charts = 60
	var steps []any
	for random := rand.New(rand.NewPCG(7, 8)); len(steps) < 3*charts; {
		steps = append(steps, randomChart(random)...)
	}
	open(steps)
	for _, width := range widths {
		b.resize(width)
		expectNone(fmt.Sprint("random charts at ", width), "layoutFaults()")
		for figure := width % 7; figure < charts/2; figure += 7 {
			if tip := hover(figure, strconv.Itoa(-figure%2)); strings.HasPrefix(tip, "fault") {
				t.Errorf("figure %d at %d: %s", figure, width, tip)
			}
		}
	}
}

// The matrices simulate normal vision, and full protanopia, deuteranopia and tritanopia.
func TestColoursDifferForColourBlindReaders(t *testing.T) {
	visions := [][9]float64{{1, 0, 0, 0, 1, 0, 0, 0, 1},
		{0.152, 1.053, -0.205, 0.115, 0.786, 0.099, -0.004, -0.048, 1.052},
		{0.367, 0.861, -0.228, 0.280, 0.673, 0.047, -0.012, 0.043, 0.969},
		{1.256, -0.077, -0.179, -0.078, 0.931, 0.148, 0.005, 0.691, 0.304}}
	apply := func(m [9]float64, c [3]float64, each func(float64) float64) (out [3]float64) {
		for i := range out {
			out[i] = each(max(m[3*i]*c[0]+m[3*i+1]*c[1]+m[3*i+2]*c[2], 0))
		}
		return out
	}
	inLab := func(hex string, vision [9]float64) [3]float64 {
		var linear [3]float64
		for i := range linear {
			value, _ := strconv.ParseUint(hex[2*i:2*i+2], 16, 8)
			linear[i] = math.Pow(float64(value)/255, 2.2)
		}
		xyz := apply([9]float64{0.434, 0.376, 0.190, 0.213, 0.715, 0.072, 0.018, 0.109, 0.873}, apply(vision, linear, math.Abs), math.Cbrt)
		return [3]float64{116 * xyz[1], 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])}
	}
	colours := regexp.MustCompile(`--s\d: #(\w{6})`).FindAllStringSubmatch(styleSheet, -1)
	expect(t, fmt.Sprint(len(colours)), "16") // light and dark
	for i, a := range colours {
		for _, b := range colours[i/maxColours*maxColours : i] {
			for v, vision := range visions {
				p, q := inLab(a[1], vision), inLab(b[1], vision)
				if distance := math.Hypot(math.Hypot(p[0]-q[0], p[1]-q[1]), p[2]-q[2]); distance < 15 {
					t.Errorf("%s and %s are %.0f apart in vision %d", a[0], b[0], distance, v)
				}
			}
		}
	}
}
