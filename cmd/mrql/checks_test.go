package main

import (
	"strings"
	"testing"
)

func TestScriptsThatCheckData(t *testing.T) {
	const count = "SET VARIABLE bad = (SELECT COUNT(*) FROM sales WHERE n > 1);\n"
	for _, c := range []struct {
		script, file string
		want         outcome
	}{
		{"SELECT 1 AS a;\n.exit 3\nSELECT 2;", "a\n1\n", outcome{status: 3}},
		{"SELECT 1 AS a;\n.exit\nSELECT error('late');", "a\n1\n", outcome{}},
		{count + "SELECT $bad AS a;\n.exit $bad", "a\n2\n", outcome{status: 2}},
		{count + "SELECT 1;\n.exit ${bad}", "old", outcome{err: "mrql: check.mrql, line 3: .exit takes a status from 0 to 255, not \"${bad}\"\n", status: 1}},
		{count + "SELECT 1;\n.exit 99$bad", "old", outcome{err: "mrql: check.mrql, line 3: .exit takes a status from 0 to 255, not \"990\"\n", status: 1}},
		{"SET VARIABLE a = 256; SELECT 1;\n.exit $a", "old", outcome{err: "mrql: check.mrql, line 2: .exit takes a status from 0 to 255, not \"256\"\n", status: 1}},
		{"SET VARIABLE a = ''; SELECT 1;\n.exit $a", "old", outcome{err: "mrql: check.mrql, line 2: .exit takes a status from 0 to 255, not \"\"\n", status: 1}},
		{"SELECT 1;\nSELECT error('n is ' || n) FROM sales WHERE n > 1;", "old", outcome{err: "mrql: check.mrql, line 2: sales.csv, line 3: n is 2\n", status: 1}},
	} {
		inFolderWith(t, "sales.csv", sales, "check.mrql", c.script, "out.csv", "old")
		got := invoke(t.Context(), streams{}, "-f", "check.mrql", "-o", "out.csv", "sales.csv")
		if file := readText(t, "out.csv"); got != c.want || file != c.file {
			t.Errorf("%q gives %+v and the file %q, want %+v and %q", c.script, got, file, c.want, c.file)
		}
	}
	if got := invoke(t.Context(), streams{}, "--html", "-e", "SELECT 1;\n.exit 4"); got.status != 4 || !strings.HasSuffix(got.out, "</html>\n") {
		t.Errorf("a page gives %+v", got)
	}
}

func TestLastResult(t *testing.T) {
	inFolderWith(t, "sales.csv", sales)
	for script, want := range map[string]string{
		"SELECT 1 AS a, 2 AS a, NULL AS n, [{b: 1.50}] AS l; FROM _":                                                     "a,a_1,n,l\n1,2,,\"[{\"\"b\"\":1.50}]\"\n",
		"FROM sales PARTITION BY region; FROM _ WHERE n > 1; SELECT SUM(n) AS s FROM _":                                  "s\n5\n",
		"FROM sales WHERE false; SELECT COUNT(region) AS c FROM _":                                                       "c\n0\n",
		"FROM sales; SELECT 1 INTO 'x.csv' OVERWRITE; EXPLAIN ANALYZE SELECT 2;\n.schema\nFROM _ LIMIT 1":                "region,n\nsouth,1\n",
		"SELECT random() AS r FROM range(3); CREATE TABLE a AS FROM _; FROM _; FROM a EXCEPT FROM _":                     "\nr\n",
		"SELECT 1 AS a; CREATE TABLE _ AS SELECT 2 AS b; SELECT 3; FROM _; SHOW TABLES":                                  "b\n2\nname\n_\nsales\n",
		"SELECT unnest(['10', '9']) AS t; FROM _ ORDER BY t":                                                             "t\n10\n9\nt\n10\n9\n",
		"FROM sales;\n.output x.parquet\nSELECT 7 AS p;\n.output\nFROM _":                                                "p\n7\n",
		".output spilled.csv\nSELECT range, md5(range::TEXT) FROM range(99999);\n.output\nSELECT SUM(range) AS s FROM _": "s\n4999850001\n",
	} {
		got := invoke(t.Context(), streams{}, "--memory", "32MB", "-e", script, "sales.csv")
		if got.status != statusOK || !strings.HasSuffix(got.out, want) {
			t.Errorf("%s gives %+v, want the end %q", script, got, want)
		}
	}
}
