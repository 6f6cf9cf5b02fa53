package shapes

import (
	"fmt"
	"slices"
	"strings"
)

// operatorJobs try shuffles, sorts, groups, joins and expressions.
func operatorJobs() []Job {
	return slices.Concat(expressionJobs(), longRowJobs(), hugeRowJobs(), skewJobs(), wideJobs(), listJobs())
}

// over gives each job the same inputs.
func over(inputs []Input, jobs ...Job) []Job {
	for i := range jobs {
		jobs[i].Inputs = inputs
	}
	return jobs
}

// numbered joins n copies of a format, in which %[1]d counts from 1 and %[2]d from 0.
func numbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1, i)
	}
	return strings.Join(parts, separator)
}

// tooLarge is the refusal of a value that has grown to a third of Memory.
const tooLarge = "a value would be too large"

// expressionJobs make long values of short rows.
func expressionJobs() []Job {
	constant := "'" + strings.Repeat("y", 100_000) + "'"
	longest := func(name, value, want string) Job {
		return Job{Name: "expr-" + name, SQL: "SELECT max(strlen(" + value + ")) FROM 'short.csv'", Want: want}
	}
	refused := func(name, value string) Job {
		return Job{Name: "refuse-" + name, SQL: "SELECT " + value + " FROM 'short.csv'", Refusal: tooLarge, Flags: []string{"--workers", "1"}}
	}
	return over([]Input{shortRows()},
		longest("repeat", "repeat(s, 100000)", "1000000"),
		longest("lpad", "lpad(s, 100000, 'ab')", "100000"),
		longest("replace", "replace(s, 'x', "+constant+")", "100009"),
		longest("regexp", "regexp_replace(s, 'x', "+constant+")", "100009"),
		longest("constant", "concat(s, "+constant+")", "100010"),
		longest("case", "CASE WHEN id % 2 = 0 THEN s ELSE repeat(s, 10000) END", "100000"),
		longest("coalesce", "coalesce(nullif(s, s), "+constant+")", "100000"),
		longest("try", "try(repeat(s, 10000))", "100000"),
		longest("sudden", "repeat(s, CASE WHEN id % 5000 > 4900 THEN 100000 ELSE 1 END)", "1000000"),
		longest("chain", "s"+strings.Repeat(" || s", 999), "10000"),
		longest("cast", "range(id % 2, 2000)::VARCHAR", "8891"),
		longest("lambda", "list_transform(range(100), x -> repeat(s, 100))[1]", "1000"),
		longest("reduce", "list_reduce([s, s, s, s, s, s, s, s, s, s, s, s, s, s], (a, b) -> a || a)", "81920"),
		Job{Name: "expr-range", SQL: "SELECT max(len(range(id % 2, 20000))) FROM 'short.csv'", Want: "20000"},
		Job{Name: "expr-filter", SQL: "SELECT count(*) FROM 'short.csv' WHERE contains(repeat(s, 5000), 'x')", Want: "${10000}"},
		Job{Name: "expr-key", SQL: "SELECT count(*) FROM (SELECT repeat(s, 2000) FROM 'short.csv' GROUP BY 1)", Want: "${10000}"},
		Job{Name: "expr-output", SQL: "SELECT rpad(s, 15000, 'y') FROM 'short.csv'"},
		Job{Name: "expr-aliases", SQL: "SELECT max(strlen(a300)), max(a1) < max(a150) FROM (SELECT repeat(s, 100) a0, " +
			numbered(300, "a%[2]d || 'y' a%[1]d", ", ") + " FROM 'short.csv')", Want: "1300,true"},
		Job{Name: "expr-many", SQL: "SELECT " + numbered(300, "repeat(s, 1 + %[1]d %% 9)", ", ") + " FROM 'short.csv'"},
		Job{Name: "unnest-range", SQL: "SELECT count(*) FROM (SELECT unnest(list_append(range(5000), id)) FROM 'short.csv')", Want: "${50010000}"},
		Job{Name: "tokens-repeat", SQL: "SELECT count(*) FROM (SELECT tokens(repeat(s || ' ', 2000)) FROM 'short.csv')", Want: "${20000000}"},
		refused("repeat", "repeat(s, 10000000)"),
		refused("constant", "repeat('x', 100000000)"),
		refused("range", "range(id + 10000000)"),
		refused("lambda", "list_transform(range(100000), x -> repeat(s, 1000))"),
		refused("doubling", "list_reduce(list_transform(range(40), x -> s), (a, b) -> a || a)"),
		refused("nested", "repeat([repeat(s, 10000)], 10000)"),
	)
}

func longRowJobs() []Job {
	// Each of 3,000 rows that are made of one is told apart by n, and all are copied.
	const few, sorted = "(FROM 'long.csv' WHERE id % 2000 = 0)", "SELECT strlen(max(s)), count(*) FROM (SELECT DISTINCT s, n FROM "
	const repeated = "100000,${3000}"
	total := func(query string) string { return "SELECT count(*), max(strlen(s)) FROM (" + query + ")" }
	const all = "${2000},100000"
	ids := func(order string) string {
		return "SELECT i FROM range(${2000}) t(i) ORDER BY i * 387420489 % 1000000000 " + order
	}
	return over([]Input{longRows(), shortRows()},
		Job{Name: "long-copy", SQL: "FROM 'long.csv'"},
		Job{Name: "long-sort", SQL: "SELECT id FROM 'long.csv' ORDER BY s", Oracle: ids("")},
		Job{Name: "long-sort-workers", SQL: "SELECT id FROM 'long.csv' ORDER BY s", Oracle: ids(""), Flags: []string{"--workers", "64"}},
		Job{Name: "long-top", SQL: "SELECT id FROM 'long.csv' ORDER BY s DESC LIMIT ${1900}", Oracle: ids("DESC LIMIT ${1900}")},
		Job{Name: "long-top-values", SQL: total("FROM 'long.csv' ORDER BY k, id LIMIT ${1900}"), Want: "${1900},100000"},
		Job{Name: "long-rank", SQL: total("FROM 'long.csv' QUALIFY row_number() OVER (PARTITION BY id // 2 ORDER BY id) = 1"), Want: "${1000},100000"},
		Job{Name: "long-limit", SQL: total("FROM 'long.csv' LIMIT ${1900}"), Want: "${1900},100000"},
		Job{Name: "long-distinct", SQL: total("SELECT DISTINCT s FROM 'long.csv'"), Want: all, Flags: []string{"--stats"}},
		Job{Name: "long-group-output", SQL: "SELECT id, max(s) FROM 'long.csv' WHERE id < 2000 GROUP BY id", Oracle: "SELECT id, s FROM 'long.csv' WHERE id < 2000"},
		Job{Name: "long-by-count", SQL: "SELECT n FROM (SELECT s, count(*) n FROM 'long.csv' GROUP BY s ORDER BY n) WHERE n > 1 UNION ALL SELECT 0", Want: "0"},
		Job{Name: "long-extremes", SQL: total("SELECT min(s) || arg_max(s, k)[:0] s FROM 'long.csv' GROUP BY id"), Want: all},
		Job{Name: "long-distincts", SQL: "SELECT count(DISTINCT s), count(DISTINCT k) FROM 'long.csv'", Want: "${2000},10"},
		Job{Name: "long-cube", SQL: total("SELECT s FROM 'long.csv' WHERE id % 5 = 0 GROUP BY CUBE (s, k, id % 3, id % 4) HAVING s NOT NULL"), Want: "${3200},100000"},
		Job{Name: "long-many-sets", SQL: total("SELECT s FROM 'long.csv' WHERE id % 500 = 0 GROUP BY s, CUBE (" + numbered(9, "id %% %[1]d", ", ") + ")"), Want: "${2048},100000"},
		Job{Name: "long-pivot", SQL: total(`SELECT "0" s FROM (PIVOT (SELECT id // 20 g, id % 20 c, s FROM 'long.csv') ON c USING max(s))`), Want: "${100},100000"},
		Job{Name: "long-except", SQL: total("SELECT s FROM 'long.csv' EXCEPT SELECT s FROM 'long.csv' WHERE k = 0"), Want: "${1800},100000"},
		Job{Name: "long-join-key", SQL: "SELECT count(*) FROM 'long.csv' a JOIN 'long.csv' b USING (s)", Want: "${2000}"},
		Job{Name: "long-join-full", SQL: total("SELECT greatest(a.s, b.s) s FROM 'long.csv' a FULL JOIN 'long.csv' b USING (id)"), Want: all},
		Job{Name: "long-join-left", SQL: "SELECT count(*), max(strlen(b.s)) FROM 'short.csv' a LEFT JOIN (FROM 'long.csv' WHERE id < 20) b ON a.id % 20 = b.id", Want: "${10000},100000"},
		Job{Name: "long-join-repeats", SQL: sorted + few + " a JOIN range(3000) r(n) ON a.k = n % 1)", Want: repeated},
		Job{Name: "long-cross", SQL: "SELECT count(*), max(strlen(upper(s) || n)) FROM " + few + ", range(3000) r(n)", Want: "${3000},100004"},
		Job{Name: "long-cross-sort", SQL: total("FROM " + few + ", range(3000) r(n) ORDER BY n DESC LIMIT 1000000"), Want: "${3000},100000"},
		Job{Name: "long-unnest", SQL: sorted + few + ", unnest(list_append(range(1, 3000), k)) u(n))", Want: repeated},
		Job{Name: "long-series", SQL: sorted + few + ", range(k, 3000) u(n))", Want: repeated},
		Job{Name: "long-matches", SQL: total("SELECT DISTINCT s, matches(range(k, 3000)::VARCHAR, '\\d+') FROM " + few), Want: "${3000},100000"},
		Job{Name: "long-pieces", SQL: total("SELECT DISTINCT s, pieces(range(k, 3000)::VARCHAR, ',') FROM " + few), Want: "${3000},100000"},
		Job{Name: "long-recursion", SQL: "WITH RECURSIVE r AS (SELECT s, 0 n FROM 'long.csv' WHERE k < 5 UNION SELECT s, 1 FROM r) " + total("FROM r"), Want: all},
		Job{Name: "long-temporary", SQL: "CREATE TABLE t AS FROM 'long.csv'; UPDATE t SET s = upper(s) WHERE k = 1; " + total("FROM t"), Want: all},
		Job{Name: "long-shared", SQL: "WITH c AS (SELECT id, max(s) s FROM 'long.csv' GROUP BY id) " + total("FROM c WHERE id % 2 = 0 UNION ALL FROM c WHERE id % 2 = 1"), Want: all},
		Job{Name: "long-transform", SQL: total("SELECT TRANSFORM(id, s) USING 'cat' AS (id, s) FROM 'long.csv'"), Want: all},
		Job{Name: "long-transform-reduce", SQL: total("SELECT TRANSFORM(k, s) USING 'cat' AS (k, s) FROM (FROM 'long.csv' CLUSTER BY k)"), Want: all},
		Job{Name: "long-partition-values", SQL: "FROM 'long.csv' PARTITION BY k INTO 'out/p/'; " + total("FROM 'out/p/'"), Want: all},
		Job{Name: "long-partition-keys", SQL: "SELECT k, s FROM 'long.csv' PARTITION BY s INTO 'out/p/'", Refusal: "too long"},
		Job{Name: "long-partition-number", SQL: "FROM 'long.csv' PARTITION BY id % 500 PARTITIONS 500 INTO 'out/p/'; " + total("FROM 'out/p/'"), Want: all},
	)
}

func hugeRowJobs() []Job {
	const all = "${200000},2000000"
	return over([]Input{hugeRows()},
		Job{Name: "huge-sort", SQL: "SELECT count(*), max(strlen(s)) FROM (FROM 'huge.csv' ORDER BY s LIMIT 100000000)", Want: all},
		Job{Name: "huge-distinct", SQL: "SELECT count(*), max(strlen(s)) FROM (SELECT DISTINCT s FROM 'huge.csv')", Want: all},
		Job{Name: "huge-extremes", SQL: "SELECT count(*), max(strlen(s)) FROM (SELECT max(s) s FROM 'huge.csv' GROUP BY id % 200 + id // 50000 * 200)", Want: "${800},2000000"},
		Job{Name: "huge-join", SQL: "SELECT count(*), max(strlen(greatest(a.s, b.s))) FROM 'huge.csv' a JOIN 'huge.csv' b USING (id)", Want: all},
	)
}

func skewJobs() []Job {
	return over([]Input{skewedKeys(), shortRows()},
		Job{Name: "skew-group", SQL: "SELECT max(n) - 1 FROM (SELECT count(DISTINCT s) n FROM 'skewed.csv' GROUP BY k)", Want: "${180000}"},
		Job{Name: "skew-results", SQL: "SELECT count(*), max(strlen(s)) FROM (SELECT string_agg(s, '') s FROM 'skewed.csv' GROUP BY id // 2500)", Want: "${80},2500000"},
		Job{Name: "skew-sort", SQL: "SELECT count(*), max(strlen(s)) FROM (FROM 'skewed.csv' ORDER BY k LIMIT 100000000)", Want: "${200000},1000"},
		Job{
			Name: "skew-join", SQL: "SELECT count(*), max(strlen(greatest(a.s, b.s))) FROM 'skewed.csv' a JOIN 'skewed.csv' b ON a.id = b.k",
			Want: "${200000},1000",
		},
		Job{Name: "skew-semi", SQL: "SELECT count(*) FROM (FROM 'short.csv' LIMIT 10) a WHERE EXISTS (FROM 'skewed.csv' b WHERE b.k = a.id AND b.s > a.s)", Want: "1"},
		Job{Name: "skew-outer", SQL: "SELECT count(*), max(strlen(b.s)) FROM range(10) a(k) LEFT JOIN 'skewed.csv' b USING (k) WHERE a.k > 0 OR b.id = 0", Want: "10,1000"},
		Job{Name: "skew-filtered", SQL: "SELECT count(*) FROM 'skewed.csv' a JOIN 'skewed.csv' b USING (id) JOIN (FROM 'short.csv' WHERE id < 5) c ON c.id = a.id", Want: "5"},
	)
}

func wideJobs() []Job {
	const total, third = "SELECT count(*), max(greatest(*COLUMNS('^c'))) FROM ", "(FROM 'wide.csv' WHERE id % 10 < 3)"
	return over([]Input{wideRows()},
		Job{Name: "wide-sort", SQL: total + "(FROM 'wide.csv' ORDER BY c7, id LIMIT 100000000)", Want: "${10000},999"},
		Job{Name: "wide-top", SQL: total + "(FROM 'wide.csv' ORDER BY c7, id LIMIT ${9000})", Want: "${9000},999"},
		Job{Name: "wide-distinct", SQL: total + "(SELECT DISTINCT * FROM " + third + ")", Want: "${3000},999"},
		Job{Name: "wide-group", SQL: total + "(SELECT max(COLUMNS('^c')) FROM " + third + " GROUP BY id)", Want: "${3000},999"},
		Job{
			Name: "wide-states", Want: "${20000},0",
			SQL: "SELECT count(*), count(coalesce(*COLUMNS('^c'))) FROM (SELECT " + numbered(100, "covar_samp(i, i + %[1]d) c%[1]d", ", ") + " FROM range(${20000}) t(i) GROUP BY i)",
		},
		Job{Name: "wide-cross", SQL: total + "(SELECT DISTINCT * FROM (FROM 'wide.csv' LIMIT 2), range(${1500}))", Want: "${3000},999"},
		Job{Name: "wide-partitions", SQL: "FROM " + third + " PARTITION BY HASH(id) PARTITIONS 200 INTO 'out/p/'; SELECT count(*) FROM 'out/p/'", Want: "${3000}"},
	)
}

func listJobs() []Job {
	return over([]Input{largeLists()},
		Job{Name: "lists-sort", SQL: "SELECT count(*), sum(len(l)) FROM (FROM 'lists.jsonl' ORDER BY l LIMIT 100000000)", Want: "${1000},${20000000}"},
		Job{Name: "lists-distinct", SQL: "SELECT count(*), sum(len(l)) FROM (SELECT DISTINCT id, l FROM 'lists.jsonl')", Want: "${1000},${20000000}"},
		Job{Name: "lists-extremes", SQL: "SELECT sum(len(l)) FROM (SELECT max(l) l FROM 'lists.jsonl' GROUP BY id)", Want: "${20000000}"},
		Job{Name: "lists-unnest", SQL: "SELECT count(*), max(x + len(l)) FROM 'lists.jsonl', unnest(l) u(x)", Want: "${20000000},20999"},
		Job{Name: "lists-lambda", SQL: "SELECT sum(len(list_sort(list_transform(l, x -> x + id) || l))) FROM 'lists.jsonl'", Want: "${40000000}"},
	)
}
