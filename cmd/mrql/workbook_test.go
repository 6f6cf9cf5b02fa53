package main

import (
	_ "embed"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

const workbookScript = `.title Sales: Q1/Q2 & more
.print =1+1 is **prose**.
.text
One
paragraph.

Another.
.end
.number revenue $#,##0.00;($#,##0.00)
.number share 0.0%
.number kg 0 "k<g>"
.title Revenue [net]
.chart bar
FROM (VALUES ('north', 1234567.891, 0.25, 3), ('=A1', -5, NULL, 12)) t(region, revenue, share, kg);
.title History
.tiles
SELECT 9007199254740993 AS id, 1.000000000000000001 AS exact, DATE '2026-01-31' AS day, TIMESTAMP '2026-01-31 09:30' AS "=at",
	INTERVAL 1000 HOUR AS took, 'WHOLESALE CUSTOMERS' AS name;
SELECT 1 AS n WHERE false;
`

func writeWorkbook(t *testing.T) {
	t.Helper()
	inFolderWith(t, "report.sql", workbookScript)
	if got := invoke(t.Context(), streams{}, "-f", "report.sql", "-o", "in.xlsx"); got.status != 0 || strings.Count(got.err, "\n") != 1 || !strings.Contains(got.err, "but not the chart") {
		t.Fatalf("got %+v", got)
	}
}

func wantSheets(t *testing.T, path string, sheets map[string]string) {
	t.Helper()
	for sheet, want := range sheets {
		if got := invoke(t.Context(), streams{}, "-e", "FROM read_xlsx('"+path+"', sheet => '"+sheet+"')"); got != (outcome{out: want}) {
			t.Errorf("the sheet %s of %s gives %+v, want %q", sheet, path, got, want)
		}
	}
}

func workbookSheets() map[string]string {
	return map[string]string{
		"Revenue (net)": "region,revenue,share,kg\nnorth,1234567.891,0.25,3\n=A1,-5.000,,12\n",
		"History (2)":   "id,exact,day,\"=at\",took,name\n9007199254740993,1.000000000000000001,2026-01-31,2026-01-31 09:30:00,1000:00:00,WHOLESALE CUSTOMERS\n",
		"History (3)":   "n\n",
	}
}

func TestEachResultIsASheet(t *testing.T) {
	writeWorkbook(t)
	wantSheets(t, "in.xlsx", workbookSheets())
}

func TestATypeThatWidensStartsOnlyItsSheetAgain(t *testing.T) {
	inFolderWith(t, "t.csv", "n\n"+strings.Repeat("1\n", 60000)+"0.5\n")
	if got := invoke(t.Context(), streams{}, "-o", "a.xlsx", "-e", "SELECT 7 AS a; SELECT sum(n) AS b FROM 't.csv'; FROM 't.csv' OFFSET 59999"); got != (outcome{}) {
		t.Fatalf("got %+v", got)
	}
	wantSheets(t, "a.xlsx", map[string]string{"Sheet1": "a\n7\n", "Sheet2": "b\n60000.5\n", "Sheet3": "n\n1.0\n0.5\n"})
}

//go:embed testdata/describe.bas
var describeMacro string

// A macro looks at the workbook, since a conversion without a window drops its panes.
func TestLibreOfficeShowsTheWorkbook(t *testing.T) {
	if !testenv.Long() {
		t.Skip("only a long run starts LibreOffice")
	}
	soffice := testenv.Program(t, "soffice")
	writeWorkbook(t)
	folder, err := os.Getwd()
	noError(t, err)
	start := func(argument string) {
		cmd := exec.CommandContext(t.Context(), soffice, "-env:UserInstallation=file://"+filepath.ToSlash(folder)+"/profile", "--headless", "--norestore", argument)
		cmd.Env = append(cmd.Environ(), "MRQL_FOLDER="+folder, "LC_ALL=C.UTF-8")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("soffice %s: %v: %s", argument, err, output)
		}
	}
	start("--terminate_after_init")
	module := `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">` + html.EscapeString(describeMacro) + "</script:module>"
	noError(t, os.WriteFile("profile/user/basic/Standard/Module1.xba", []byte(module), 0o666))
	start("macro:///Standard.Module1.Describe")
	const want = `# Revenue (net), frozen below row 1
'region|'revenue|'share|'kg
'north|$1,234,567.89|25.0%|3 k<g>
'=A1|($5.00)||12 k<g>
# History (2), frozen below row 1
'id|'exact|'day|'=at|'took|'name
'9007199254740993|'1.000000000000000001|2026-01-31|2026-01-31 09:30:00|1000:00:00|'WHOLESALE CUSTOMERS
# History (3), frozen below row 1
'n
# Notes
'Sales: Q1/Q2 & more
'=1+1 is **prose**.
'One
paragraph.
'Another.
'Revenue [net]
'History
`
	if got := readText(t, "out.txt"); got != want {
		t.Errorf("LibreOffice shows\n%s\nwant\n%s", got, want)
	}
	wantSheets(t, "again.xlsx", workbookSheets())
}
