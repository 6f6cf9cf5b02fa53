package shapes

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
)

// A Chain is a script that repeats one construct over n.csv, whose column v has the numbers from 1 to 100.
type Chain struct {
	Name   string
	Links  int // at scale 1
	Script func(links int) string
	Answer func(links int) int // its one value
}

// each joins copies of a text, in which # is the number of the copy from 1, and @ the number before that.
func each(n int, text, separator string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i))
	}
	return strings.Join(copies, separator)
}

// repeating returns a script that has copies of a text between two others, in which # is their number.
func repeating(before, text, separator, after string) func(int) string {
	return func(n int) string {
		return before + each(n, text, separator) + strings.ReplaceAll(after, "#", strconv.Itoa(n))
	}
}

func nesting(open string) func(int) string {
	return func(n int) string {
		return "SELECT sum(v) FROM (" + strings.Repeat(open, n) + "FROM 'n.csv'" + strings.Repeat(")", n+1)
	}
}

// Chains returns the long scripts.
func Chains() []Chain {
	const total, ctes, first = 5050, "WITH c0 AS (FROM 'n.csv'), ", "SELECT sum(t0.v) FROM 'n.csv' t0 "
	const ofRow, sumOfRow = "SELECT list_sum([*COLUMNS(*)]) FROM (SELECT ", " FROM 'n.csv' t WHERE v = 1)"
	same, raised, triangle := always(total), func(n int) int { return total + 100*n }, func(n int) int { return n * (n + 1) / 2 }
	return []Chain{
		{"sums", 400, repeating("SELECT sum(v", " + 1", "", ") FROM 'n.csv'"), raised},
		{"aliases", 100, repeating("SELECT sum(a) FROM (SELECT v a0, ", "a@ + 1 a#", ", ", ", a# a FROM 'n.csv')"), raised},
		{"aliases-twice", 100, repeating("SELECT sum(a) FROM (SELECT v a0, ", "(a@ + a@) // 2 + 1 a#", ", ", ", a# a FROM 'n.csv')"), raised},
		{"aliases-in-cases", 100, repeating("SELECT sum(a) FROM (SELECT v a0, ", "CASE WHEN v > 0 THEN a@ + 1 ELSE a@ END a#", ", ", ", a# a FROM 'n.csv')"), raised},
		{"views", 100, repeating("CREATE VIEW c0 AS FROM 'n.csv'; ", "CREATE VIEW c# AS SELECT v + 1 v FROM c@ WHERE v > 0", ";\n", "; SELECT sum(v) FROM c#"), raised},
		{"views-twice", 50, repeating("CREATE VIEW c0 AS FROM 'n.csv'; ", "CREATE VIEW c# AS SELECT v FROM c@ a JOIN c@ b USING (v)", ";\n", "; SELECT sum(v) FROM c#"), same},
		{"ctes", 100, repeating(ctes, "c# AS (SELECT max(v) + 1 v FROM c@ GROUP BY v)", ", ", " SELECT sum(v) FROM c#"), raised},
		{"ctes-twice", 50, repeating(ctes, "c# AS (SELECT a.v + 1 v FROM c@ a JOIN c@ b USING (v))", ", ", " SELECT sum(v) FROM c#"), raised},
		{"ctes-in-subqueries", 50, repeating(ctes, "c# AS (FROM c@ WHERE v <= (SELECT max(v) FROM c@))", ", ", " SELECT sum(v) FROM c#"), same},
		{"macros", 18, repeating("CREATE MACRO m0(x) AS x; ", "CREATE MACRO m#(x) AS m@(x) + 1", "; ", "; SELECT sum(m#(v)) FROM 'n.csv'"), raised},
		{"joins", 100, repeating(first, "JOIN 'n.csv' t# ON t#.v = t@.v", " ", ""), same},
		{"joins-using", 100, repeating(first, "JOIN 'n.csv' t# USING (v)", " ", ""), same},
		{"joins-in-where", 100, func(n int) string {
			return first + each(n, ", 'n.csv' t#", "") + " WHERE " + each(n, "t#.v = t@.v", " AND ")
		}, same},
		{"joins-in-ctes", 100, repeating(ctes, "c# AS (SELECT t.v FROM c@ c JOIN 'n.csv' t ON c.v = t.v)", ", ", " SELECT sum(v) FROM c#"), same},
		{"left-joins", 100, repeating(first, "LEFT JOIN 'n.csv' t# ON t#.v = t@.v", " ", ""), same},
		{"scalar-subqueries", 100, repeating("SELECT ", "(SELECT min(v) + @ FROM 'n.csv')", " + ", " AS n"), triangle},
		{"correlated-subqueries", 100, repeating(ofRow, "(SELECT min(v) + @ FROM 'n.csv' WHERE v = t.v) c#", ", ", sumOfRow), triangle},
		{"in-subqueries", 100, repeating(first+"WHERE ", "v IN (FROM 'n.csv' WHERE v <> -#)", " AND ", ""), same},
		{"exists-subqueries", 100, repeating(first+"WHERE ", "EXISTS (FROM 'n.csv' WHERE v = t0.v AND v <> -#)", " AND ", ""), same},
		{"nested-tables", 48, nesting("SELECT v + 1 v FROM ("), raised},
		{"nested-subqueries", 48, nesting("FROM 'n.csv' WHERE v IN ("), same},
		{"unions", 100, repeating("SELECT sum(v) FROM (", "SELECT v + @ v FROM 'n.csv' WHERE v = 1", " UNION ALL ", ")"), triangle},
		{"distinct-counts", 100, repeating(ofRow, "count(DISTINCT v + #) * # c#", ", ", sumOfRow), triangle},
		{"windows", 500, repeating(ofRow, "sum(v + @) OVER (ORDER BY v) c#", ", ", sumOfRow), triangle},
		{"window-keys", 50, repeating(ofRow, "sum(v + @) OVER (PARTITION BY v + #) c#", ", ", sumOfRow), triangle},
		{"aggregates", 1000, repeating(ofRow, "sum(v + @) c#", ", ", sumOfRow), triangle},
		{"columns", 1000, repeating(ofRow, "v + @", ", ", sumOfRow), triangle},
		{"group-keys", 1000, repeating("SELECT count(*) FROM 'n.csv' WHERE v = 1 GROUP BY ", "v + #", ", ", ""), always(1)},
		{"sort-keys", 1000, repeating("SELECT v FROM 'n.csv' WHERE v < 9 ORDER BY ", "# - v", ", ", " LIMIT 1"), always(8)},
		{"case-arms", 1000, repeating("SELECT sum(CASE ", "WHEN v <= # THEN #", " ", " END) FROM 'n.csv'"), same},
		{"values", 1000, repeating("SELECT sum(v) FROM (VALUES ", "(#)", ", ", ") t(v)"), triangle},
		{"tables", 200, repeating("CREATE TABLE c0 AS FROM 'n.csv'; ", "CREATE TABLE c# AS SELECT v + 1 v FROM c@", ";\n", "; SELECT sum(v) FROM c#"), raised},
		{"variables", 500, repeating("SET VARIABLE v0 = 0; ", "SET VARIABLE v# = $v@ + #", ";\n", "; SELECT $v# AS n"), triangle},
		{"inserts", 1000, repeating("CREATE TABLE t (v BIGINT);\n", "INSERT INTO t VALUES (#)", ";\n", "; SELECT sum(v) FROM t"), triangle},
	}
}

// queryJobs try long chains, and joins without a plain key.
func queryJobs() (jobs []Job) {
	numbers := Input{Name: "n.csv", Write: func(w *bufio.Writer, _ Scale) { fmt.Fprintln(w, "v\n"+each(100, "#", "\n")) }}
	for _, c := range Chains() {
		jobs = append(jobs, Job{
			Name: "chain-" + c.Name, Inputs: []Input{numbers},
			Script: func(s Scale) string { return c.Script(s.Of(c.Links)) },
			Answer: func(s Scale) string { return strconv.Itoa(c.Answer(s.Of(c.Links))) },
		})
	}
	return append(jobs, pairJobs()...)
}

// pairJobs would try 400 million pairs of rows.
func pairJobs() []Job {
	const rows = "CREATE VIEW t AS SELECT range AS i, nullif(i, i // 4 * 4) AS n FROM range(${20000}); SELECT count(*) FROM t a "
	return []Job{
		{Name: "pairs-or", SQL: rows + "JOIN t b ON a.i = b.i OR a.i = -1 - b.i", Want: "${20000}"},
		{Name: "pairs-or-full", SQL: rows + "FULL JOIN t b ON a.n = b.i OR a.i BETWEEN -9 - b.i AND -1 - b.i", Want: "${25000}"},
		{Name: "pairs-or-exists", SQL: rows + "WHERE NOT EXISTS (FROM t b WHERE a.n IN (b.i, -b.i))", Want: "${5000}"},
		{Name: "pairs-exists-above", SQL: rows + "WHERE NOT EXISTS (FROM t b WHERE b.i > a.i)", Want: "1"},
		{Name: "pairs-not-in", SQL: rows + "WHERE (n, i) NOT IN (SELECT n, -1 - i FROM t)", Want: "${20000}"},
		{Name: "pairs-not-in-long", SQL: rows + "WHERE (n, n + 1, n + 2, n + 3, i) NOT IN (SELECT n, n + 1, n + 2, n + 3, -1 - i FROM t)", Want: "${20000}"},
		{Name: "pairs-difference", SQL: rows + "JOIN t b ON abs(a.i - b.i) < 1", Want: "${20000}"},
		{Name: "pairs-list", SQL: rows + "JOIN t b ON list_contains([a.i, a.n, -1], b.i)", Want: "${20000}"},
		{Name: "pairs-running-count", SQL: rows + "WHERE i = (SELECT count(*) FROM t b WHERE b.i < a.i)", Want: "${20000}"},
	}
}
