package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/testenv"
)

// Each limit of SQL in docs/limits.md gives the right answer just below it, and names itself just above.
func TestEachLimitOfSQL(t *testing.T) {
	if !testenv.Long() {
		t.Skip("the statements are huge")
	}
	t.Chdir(t.TempDir())
	putFile(t, "t.csv", "v\n1\n")
	repeated := func(before, text, after string) func(int) string {
		return func(n int) string { return before + strings.Repeat(text, n) + after }
	}
	nested := func(before, opening, core, closing, after string) func(int) string {
		return func(n int) string {
			return before + strings.Repeat(opening, n) + core + strings.Repeat(closing, n) + after
		}
	}
	chained := func(first, link, last string) func(int) string {
		return func(n int) string {
			var script strings.Builder
			for i := range n {
				fmt.Fprintf(&script, link, i+1, i)
			}
			return first + script.String() + fmt.Sprintf(last, n)
		}
	}
	const deep, long, tooComplex = "the limit is 500 levels", "too long: the limit is 10000", "20,000 steps or 2,000,000 terms"
	for _, c := range []struct {
		name         string
		script       func(n int) string
		below, above int
		want         int
		refusal      string
	}{
		{"script", repeated("SELECT length('", "x", "') n"), 16<<20 - 19, 16<<20 - 18, 16<<20 - 19, "the limit is 16 MB"},
		{"tokens", repeated("SELECT v n FROM 't.csv' WHERE v IN (1", ",2", ")"), 499_994, 499_995, 1, "the limit is 1000000 words"},
		{"brackets", nested("SELECT ", "(1 + ", "v", ")", " n FROM 't.csv'"), 500, 501, 501, deep},
		{"cases", nested("SELECT ", "CASE WHEN v > 0 THEN ", "v", " END", " n FROM 't.csv'"), 500, 501, 1, deep},
		{"tables", nested("SELECT v n FROM ", "(SELECT v + 1 v FROM ", "'t.csv'", ")", ""), 500, 501, 501, deep},
		{"subqueries", nested("SELECT ", "(SELECT ", "v", ")", " n FROM 't.csv'"), 500, 501, 1, deep},
		{"sums", repeated("SELECT v", " + v", " n FROM 't.csv'"), 9990, 10_000, 9991, long},
		{"joins", chained("SELECT count(*) n FROM 't.csv' t0", " JOIN 't.csv' t%[1]d ON t%[1]d.v = t%d.v", " -- %d"), 6600, 10_000, 1, long},
		{"unions", repeated("SELECT count(*) n FROM (FROM 't.csv'", " UNION ALL FROM 't.csv'", ")"), 9990, 10_000, 9991, long},
		{"grouping sets", repeated("SELECT count(*) n FROM (SELECT 1 FROM 't.csv' GROUP BY GROUPING SETS (v", ", v", "))"), 4095, 4096, 4096, "4096 grouping sets"},
		{"cubes", repeated("SELECT count(*) n FROM (SELECT 1 FROM 't.csv' GROUP BY GROUPING SETS (CUBE (v)", ", CUBE (v, v, v, v, v, v, v, v, v, v, v)", "))"), 1, 3000, 2050, "4096 grouping sets"},
		{"rollup", repeated("SELECT count(*) n FROM (SELECT 1 FROM 't.csv' GROUP BY ROLLUP (v", ", v", "))"), 300, 40_000, 302, "4096 grouping sets"},
		{"nested macros", chained("CREATE MACRO m0(x) AS x;", "CREATE MACRO m%d(x) AS m%d(x) + 1;", "SELECT m%d(v) n FROM 't.csv'"), 199, 200, 200, "more than 200 deep"},
		{"calls of macros", repeated("CREATE MACRO m() AS 1; SELECT len([m()", ", m()", "]) n"), 99_999, 100_000, 100_000, "100,000 calls of macros"},
		{"steps", chained("WITH c0 AS (FROM 't.csv')", ", c%d AS (SELECT v + 1 v FROM c%d WHERE v > 0)", " SELECT v n FROM c%d"), 9990, 10_000, 9991, tooComplex},
		{"terms", nested("SELECT ", "(", "(v > 0)", " BETWEEN false AND true)", "::INT n FROM 't.csv'"), 14, 21, 1, tooComplex},
		{"types", nested("SELECT len(", "[", "v", "]", ") n FROM 't.csv'"), 100, 101, 1, "100"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantText(t, mustPrint(t, Tunings[1], c.script(c.below)), fmt.Sprintf("n\n%d\n", c.want))
			_, err := printCSV(t, mrql.Options{}, Tunings[1], c.script(c.above))
			wantError(t, err, c.refusal)
		})
	}
}
