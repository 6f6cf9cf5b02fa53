package main

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"
)

// ratio is the fastest peer's time over mrql's: above 1, mrql wins.
func (o outcome) ratio() float64 {
	return float64(min(o.costs[duckdb].elapsed, o.costs[polars].elapsed)) / float64(o.costs[mrql].elapsed)
}

// table renders the outcomes in Markdown.
func table(outcomes []outcome) string {
	var b strings.Builder
	b.WriteString("| Workload | mrql | DuckDB | Polars | Fastest peer / mrql | mrql memory | DuckDB memory | Polars memory |\n")
	b.WriteString("|---|--:|--:|--:|--:|--:|--:|--:|\n")
	var logSum float64
	for _, o := range outcomes {
		cells := []string{o.workload}
		for _, cost := range o.costs {
			cells = append(cells, formatTime(cost.elapsed))
		}
		cells = append(cells, fmt.Sprintf("%.2f", o.ratio()))
		for _, cost := range o.costs {
			cells = append(cells, formatMemory(cost.peak))
		}
		fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | "))
		logSum += math.Log(o.ratio())
	}
	fmt.Fprintf(&b, "| Geometric mean | | | | %.2f | | | |\n", math.Exp(logSum/float64(len(outcomes))))
	return b.String()
}

// conditions says what was measured, and on what.
func conditions(opts options, engines []engine) string {
	var versions []string
	for _, e := range engines {
		versions = append(versions, e.name+" "+e.version)
	}
	return fmt.Sprintf("- Method: median time and highest peak resident memory of %d runs, at scale %g\n"+
		"- Versions: %s, %s\n- Hardware: %s, %d CPUs, %s/%s\n",
		opts.runs, opts.scale, strings.Join(versions, ", "), runtime.Version(),
		hardware(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
}

func formatTime(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3f s", d.Seconds())
}

func formatMemory(bytes int64) string {
	if bytes == 0 {
		return "n/a"
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}
