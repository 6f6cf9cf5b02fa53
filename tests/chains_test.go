package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/testing/shapes"
	"github.com/mrql/mrql/internal/testing/testenv"
)

func TestChainsCostInStepWithTheirLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "n.csv", "v"+oracleRepeat(101, "%d", "\n")[1:]+"\n")
	for nth, c := range shapes.Chains() {
		if !testenv.Long() && nth%16 != 2 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			cost := func(links int) float64 {
				return megabytesAllocated(func() {
					_, value, _ := strings.Cut(mustPrint(t, Tuning{Workers: 1}, c.Script(links)), "\n")
					wantText(t, value, fmt.Sprintln(c.Answer(links)))
				})
			}
			if small, large := cost(c.Links), cost(4*c.Links); large > 7*small {
				t.Errorf("four times the links take %.1f times the memory", large/small)
			}
		})
	}
}

// The later links of these chains are bound once, and must give what they would if written out.
func TestCTEsThatAreEachUsedTwice(t *testing.T) {
	chain := func(file, link string) string {
		text := "WITH c0 AS (FROM '" + file + "')"
		for i := range 9 {
			text += fmt.Sprintf(", c%d AS (%s)", i+1, strings.ReplaceAll(link, "@", fmt.Sprint("c", i)))
		}
		return text + " "
	}
	const second = "SELECT b.* FROM @ a JOIN @ b USING (v)"
	underTunings(t, testenv.Pick(Tunings[:1], []Tuning{Tunings[0], Tunings[4], Tunings[6], Tunings[7]}), func(t *testing.T, tuning Tuning) {
		putFile(t, "t.csv", "v,code\n3,1.50\n1,2.0\n2,3\n")
		putFile(t, "t.jsonl", `{"v":1,"s":{"a":1,"b":"x"}}`+"\n"+`{"v":2,"s":{"a":2,"b":"y"}}`+"\n")
		for _, c := range [][2]string{
			{chain("t.csv", second) + "SELECT v, code || '!' AS text FROM c9 ORDER BY v", "v,text\n1,2.0!\n2,3!\n3,1.50!\n"},
			{chain("t.csv", second) + "SELECT string_agg(v, '') AS vs FROM c9", "vs\n312\n"},
			{chain("t.jsonl", second) + "SELECT s.b FROM c9 WHERE v = 2", "b\ny\n"},
			{chain("t.csv", "SELECT v FROM @ WHERE v IN (SELECT v FROM @)") + "FROM c9", "v\n3\n1\n2\n"},
			{chain("t.csv", "SELECT v FROM @ UNION SELECT v + 1 FROM @ ORDER BY v DESC LIMIT 3") + "FROM c9", "v\n12\n11\n10\n"},
			{chain("t.csv", second) + "PIVOT (SELECT v FROM c9) ON v USING sum(v)", `"1","2","3"` + "\n1,2,3\n"},
			{chain("t.csv", second) + "SELECT (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r JOIN c9 ON n = v) SELECT max(n) FROM r) AS n FROM c9 LIMIT 1", "n\n4\n"},
			{chain("t.csv", second) + ", z AS (SELECT random() r FROM c9) SELECT count(*) AS n FROM z a JOIN z b USING (r) JOIN z c USING (r)", "n\n3\n"},
			{chain("t.csv", second) + ", z AS (SELECT v, 9223372036854775805 + v AS big FROM c7) SELECT (SELECT big % 10 FROM z WHERE v = 1) a, (SELECT big % 10 FROM z WHERE v = 2) b", "a,b\n6,7\n"},
			{chain("t.csv", second) + "SELECT (WITH z AS (SELECT random() + t.v r FROM c6) SELECT count(*) FROM z a JOIN z b USING (r)) AS n FROM 't.csv' t", "n\n3\n3\n3\n"},
		} {
			wantText(t, mustPrint(t, tuning, c[0]), c[1])
		}
	})
}

func TestTheCheckOfAViewIsNotMisledByOldColumns(t *testing.T) {
	script := "CREATE VIEW v0 AS SELECT 1 AS a;"
	for i := range 20 {
		script += fmt.Sprintf("CREATE VIEW v%d AS FROM v%d;", i+1, i)
	}
	wantText(t, mustPrint(t, Tunings[0], script+"CREATE OR REPLACE VIEW v0 AS SELECT 2 AS b; CREATE VIEW top AS SELECT b FROM v20; FROM top"), "b\n2\n")
}

func TestALargeCTEIsNotComputedForRowsThatItsUsesExclude(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "t.csv", "v\n1\n3\n")
	query := func(branches, uses int) string {
		return "WITH z AS (SELECT v, 9223372036854775805 + v AS big FROM (FROM 't.csv'" + strings.Repeat(" UNION ALL FROM 't.csv'", branches) + ")) SELECT " +
			oracleRepeat(uses, "(SELECT max(big) - %d FROM z WHERE v = 1) %% 100", " + ") + " AS n"
	}
	wantText(t, mustPrint(t, Tunings[1], query(testenv.Pick(210, 4100), 2)), "n\n11\n")
	if testenv.Long() {
		_, err := printCSV(t, mrql.Options{}, Tunings[1], query(1000, 25))
		wantError(t, err, "too large to write out for each use")
	}
}

// Beyond some numbers of joins, windows and subqueries, they are planned in groups.
func TestGroupsOfStepsGiveWhatOneChainWould(t *testing.T) {
	var tables, keys []string
	for i := range 140 {
		tables, keys = append(tables, fmt.Sprintf("'t.csv' t%d", i*37%140)), append(keys, fmt.Sprintf("t%d.v = t%d.v", i, i/2))
	}
	joins := "SELECT t0.v, t139.s FROM " + strings.Join(tables, ", ") + " WHERE " + strings.Join(keys[1:], " AND ")
	windows := oracleRepeat(50, "sum(v) OVER (PARTITION BY v + %d > 2)", " + ")
	subqueries := oracleRepeat(201, "(SELECT count(*) FROM 't.csv' WHERE v < u.v AND v > -%d)", " + ")
	cases := [][2]string{
		{joins + " AND (t139.v < 3 OR t1.s = 'no') AND t0.s::INT > 0 ORDER BY 1", "v,s\n1,7\n2,8\n"},
		{"SELECT v, " + windows + " AS n FROM 't.csv' ORDER BY v", "v,n\n1,292\n2,296\n3,296\n"},
	}
	if testenv.Long() {
		cases = append(cases, [][2]string{
			{"SELECT v, " + subqueries + " AS n FROM 't.csv' u", "v,n\n3,402\n1,0\n2,201\n"},
			{"SELECT v, " + subqueries + " AS n FROM (SELECT v // 2 AS v FROM 't.csv') u", "v,n\n1,0\n0,0\n1,0\n"},
			{"FROM (SELECT v, s::INT + " + subqueries + " AS n FROM 't.csv' u) WHERE v < 3", "v,n\n1,7\n2,209\n"},
			{"SELECT v, (SELECT max(n) FROM (SELECT " + windows + " AS n FROM 't.csv' WHERE v <= u.v)) AS n FROM 't.csv' u ORDER BY v", "v,n\n1,50\n2,149\n3,296\n"},
			{"WITH RECURSIVE r(v) AS (SELECT 1 UNION ALL SELECT (" + windows + ")::BIGINT FROM r WHERE v < 100) FROM r ORDER BY v", "v\n1\n50\n2500\n"},
			{"WITH w AS MATERIALIZED (SELECT random() r, " + windows + " AS n FROM 't.csv') SELECT sum(a.n + b.n) AS n FROM w a JOIN w b USING (r)", "n\n1768\n"},
		}...)
	}
	underTunings(t, testenv.Pick(Tunings[:1], []Tuning{Tunings[0], Tunings[6]}), func(t *testing.T, tuning Tuning) {
		putFile(t, "t.csv", "v,s\n3,x\n1,7\n2,8\n")
		for _, c := range cases {
			wantText(t, mustPrint(t, tuning, c[0]), c[1])
		}
	})
}
