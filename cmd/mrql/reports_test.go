package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// The figures were summed and counted from the data without mrql.
func TestExampleReports(t *testing.T) {
	t.Chdir("../..")
	for _, c := range []struct {
		args   []string
		charts int
		want   []string
	}{
		{[]string{"-f", "examples/sales.mrql"}, 4, []string{"Sales report, 2026-03", "€17,408", "€7,181"}},
		{[]string{"-f", "examples/sales.mrql", "-p", "month=2026-02"}, 4, []string{"Sales report, 2026-02", "€18,512", "€7,601"}},
		{[]string{"-f", "examples/access.mrql", "-p", "top=3"}, 3, []string{"The 3 most visited pages", "299", "/favicon.ico"}},
	} {
		for name, chart := range map[string]string{"report.html": "<figure ", "report.md": "```text"} {
			path := filepath.Join(t.TempDir(), name)
			if got := invoke(t.Context(), streams{}, append(c.args, "-o", path)...); got.status != 0 {
				t.Fatalf("%v gives %+v", c.args, got)
			}
			report := readText(t, path)
			if charts := strings.Count(report, chart); charts != c.charts {
				t.Errorf("%v: %s has %d charts, want %d", c.args, name, charts, c.charts)
			}
			for _, want := range c.want {
				if !strings.Contains(report, want) {
					t.Errorf("%v: %s lacks %q", c.args, name, want)
				}
			}
		}
	}
}

func TestReportLines(t *testing.T) {
	const query = `SELECT 'a' AS k, 1234.5 AS "net sales", 2 AS n`
	for _, c := range []struct{ format, script, want string }{
		{"markdown", ".number 'Net Sales' $#,##0.00;\n" + query + ";" + query + ";\n.number \"net sales\" general\n" + query, `\$1,234.50*\$1,234.50* 1234.5 `},
		{"csv", ".number n 0.0%\n.tiles\n" + query, "a,1234.5,2\n"},
		{"html", ".number n 0%\n.tiles\n" + query, ">200%</dd>"},
		{"html", ".chart COLUMN y=n, \"net sales\" Stacked x=k;\n" + query, "n</span>*net sales</span>*Total</span><data>1236.5<"},
		{"html", "SET VARIABLE v = '<i>_a_';\n.text\r\nIt's /* $$5;\r\n.print **$v**\r\n.end\r\nSELECT 'next'", "<p>It&#39;s /*.print <strong>&lt;i&gt;_a_</strong></p>*>next</td>"},
		{"table", ".text\n.end\n.text one line\n  .END;\n", "one line\n"},
	} {
		got := invoke(t.Context(), streams{}, "--format", c.format, "-e", c.script)
		rest, found := got.out, got.status == 0
		for part := range strings.SplitSeq(c.want, "*") {
			if _, after, has := strings.Cut(rest, part); has {
				rest = after
			} else {
				found = false
			}
		}
		if !found {
			t.Errorf("%s gives %+v, want %s", c.script, got, c.want)
		}
	}
}

func TestReportLinesThatCannotWork(t *testing.T) {
	for script, want := range map[string]string{
		".number n":                         "write .number COLUMN PATTERN",
		".number n 0 kg":                    "0 kg is not a number pattern",
		".number totl 0\nSELECT 1 AS total": "no result after it has a numeric column of that name; did you mean total?",
		".number k 0\nSELECT 'a' AS k":      ".number names k, but",
		"SELECT 1 AS n;\n.number n 0":       ".number names n, but",
		"SELECT 1 AS n;\n.tiles":            "no result follows .tiles",
		".chart line stacked":               "stacked is for bar, column and area, not line",
		".chart bar x=a x=b":                ".chart has x twice",
		".chart bar x=a,b":                  `not "x=a,b"`,
		".chart bar y=net sales":            "goes in double quotes",
		".text\nSELECT 1;":                  ".text needs a line with .end",
		".end":                              ".end has no .text",
		".text\n$nothing\n.end":             "nothing",
	} {
		for _, format := range []string{"html", "csv"} {
			if got := invoke(t.Context(), streams{}, "--format", format, "-e", script); got.status == 0 || !strings.Contains(got.err, want) {
				t.Errorf("%s as %s gives %q, want %s", script, format, got.err, want)
			}
		}
	}
}
