package shapes

import (
	"bufio"
	"fmt"
)

// numbers has 300,000 rows of an id and an x, which is in no order and mostly in two rows.
func numbers() Input {
	return Input{Name: "numbers.csv", Write: func(w *bufio.Writer, scale Scale) {
		fmt.Fprintln(w, "id,x")
		n := int64(scale.Of(300_000))
		for id := range n {
			fmt.Fprintf(w, "%d,%d\n", id, id*1_000_003%n*7919%n/2)
		}
	}}
}

// windowJobs try windows, and aggregates that need all their rows.
func windowJobs() []Job {
	const query = "SELECT %s FROM (SELECT *, %s AS r FROM %s)"
	// over sums up the results, r, of a call. Without an oracle, DuckDB runs the same.
	over := func(name string, input Input, sum, call, oracle string) Job {
		return Job{Name: "window-" + name, Inputs: []Input{input}, SQL: fmt.Sprintf(query, sum, call, "'"+input.Name+"'"), Oracle: oracle}
	}
	// DuckDB is slow over long texts, so it compares their digits instead.
	compared := func(name string, input Input, rows, key, call string) Job {
		const sum = "count(r), count_if(r < s), count_if(r = s)"
		return over(name, input, sum, call, fmt.Sprintf(query, sum, call, "(SELECT id, "+key+" k, id * 387420489 % 1000000000 s FROM range("+rows+") t(id))"))
	}
	long := func(name, call string) Job { return compared("long-"+name, longRows(), "${2000}", "id % 10", call) }
	const (
		total   = "count(r), sum(id % 7 * r)::DECIMAL(38, 1)"
		running = " OVER (ORDER BY id ROWS UNBOUNDED PRECEDING)"
		others  = " OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW)"
	)
	skewed := []Input{skewedKeys()}
	return []Job{
		long("lag", "lag(s) OVER (ORDER BY id DESC)"),
		long("scattered", "lag(s, id * 7919 % (id + 1)) OVER (ORDER BY id)"),
		long("max", "max(s)"+running),
		long("sliding-min", "min(s) OVER (ORDER BY id ROWS ${300} PRECEDING)"),
		long("median", "quantile_disc(s, 0.5)"+running),
		over("long-list", longRows(), "sum(len(r)) + 6", "list(s) OVER (ORDER BY id ROWS 3 PRECEDING)", "SELECT 4 * ${2000}"),
		over("repeated", shortRows(), "count(r) + 1, min(strlen(r))", "lag(repeat(s, 2000)) OVER (ORDER BY id)", "SELECT ${10000}, 20000"),
		over("huge-max", hugeRows(), "count(r), max(strlen(r))", "max(s) OVER (ORDER BY id ROWS 3 PRECEDING)", "SELECT ${200000}, 2000000"),
		compared("skewed-first", skewedKeys(), "${200000}", "if(id % 10 = 0, id, 0)", "first_value(s) OVER (PARTITION BY k ORDER BY id)"),
		over("wide-median", wideRows(), "count(*), max(r), max(least(*COLUMNS('^c')))", "quantile_disc(id, 1)"+running, "SELECT ${10000}, ${10000} - 1, 0"),
		over("lists-max", largeLists(), "sum(r[7] * id)", "max(l)"+running, "SELECT sum((least(id, 999) + 6) % 1000 * id) FROM range(${1000}) t(id)"),

		over("median", numbers(), total, "median(x)"+running, ""),
		over("count-distinct", numbers(), total, "count(DISTINCT x) OVER (ORDER BY id ROWS ${100000} PRECEDING)", ""),
		over("own-order", numbers(), total, "rank(ORDER BY x)"+running, ""),
		over("string-agg", numbers(), "sum(strlen(r))", "string_agg(x, ',') OVER (ORDER BY id ROWS 100 PRECEDING)",
			"SELECT sum(r) FROM (SELECT sum(strlen(x::VARCHAR) + 1) OVER (ORDER BY id ROWS 100 PRECEDING) - 1 r FROM 'numbers.csv')"),
		over("list-distinct", numbers(), "sum(len(r))", "list(DISTINCT x % 5)"+others, "SELECT 5 * ${300000}"),
		over("mode", numbers(), "count_if(r = 0)", "mode(id // 3)"+others, "SELECT ${300000} - 3"),
		over("top-k", numbers(), "count_if(r = [0, 1])", "approx_top_k(id // 3, 2)"+others, "SELECT ${300000} - 6"),
		over("entropy", numbers(), "count_if(abs(r - log2(id + 1)) < 1e-9)", "entropy(id)"+running, "SELECT ${300000}"),
		over("mad", numbers(), "count_if(abs(r - id / 4) <= 0.5)", "mad(id)"+running, "SELECT ${300000}"),

		{
			Name: "collect-lists", Inputs: skewed, Want: "${200000},${200000000}",
			SQL: "SELECT sum(len(l)), sum(strlen(t)) FROM (SELECT list(s) l, string_agg(s, '') t FROM 'skewed.csv' GROUP BY id % ${200})",
		},
		{
			Name: "collect-histograms", Inputs: skewed, Want: "${200000}",
			SQL: "SELECT sum(cardinality(h)) FROM (SELECT histogram(s) h FROM 'skewed.csv' GROUP BY if(k = 0, id % ${200}, -id))",
		},
	}
}
