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
		{[]string{"-f", "examples/sales.mrql"}, 3, []string{"Sales report, 2026-03", "17408.05", "7180.65"}},
		{[]string{"-f", "examples/sales.mrql", "-p", "month=2026-02"}, 3, []string{"Sales report, 2026-02", "18512.40", "7600.60"}},
		{[]string{"-f", "examples/access.mrql", "-p", "top=3"}, 2, []string{"The 3 most visited pages", "299", "/favicon.ico"}},
	} {
		for name, chart := range map[string]string{"report.html": "<figure>", "report.md": "```text"} {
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
