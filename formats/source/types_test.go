package source

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// column returns a file whose column v holds the cells, which are parted by bars.
func column(delimiter, cells string) string {
	text := "v" + delimiter + "k\n"
	for cell := range strings.SplitSeq(cells, "|") {
		if strings.Contains(cell, delimiter) {
			cell = `"` + cell + `"`
		}
		text += cell + delimiter + "k\n"
	}
	return text
}

func TestValues(t *testing.T) {
	declared := func(name string) []Field { return options("types", options("v", name)) }
	cases := []struct {
		delimiter, cells string
		options          []Field
		typeName, values string
	}{
		{",", "0|-7|9223372036854775807|-9223372036854775808|", nil, "BIGINT", "0|-7|9223372036854775807|-9223372036854775808|NULL"},
		{",", "1|73100482000915560001", nil, "DECIMAL(0)", "1|73100482000915560001"},
		{",", "1|-0.25|.5|+1.5|3.", nil, "DECIMAL(2)", "1.00|-0.25|0.50|1.50|3.00"},
		{",", "12345678901234567.5|0.001", nil, "DECIMAL(3)", "12345678901234567.500|0.001"},
		{",", "1.5|2e3|NaN|-Infinity|0.1", nil, "DOUBLE", "1.5|2000.0|nan|-inf|0.1"},
		{",", `1|NA|n/a|NULL|\N|""`, nil, "BIGINT", "1|NULL|NULL|NULL|NULL|NULL"},
		{",", `"1"|"NA"`, nil, "BIGINT", "1|NULL"},
		{",", `1|"NA"`, nil, "VARCHAR", "'1'|'NA'"},
		{",", `US|NA|""|`, nil, "VARCHAR", "'US'|'NA'|''|NULL"},
		{",", "NA|NA", nil, "VARCHAR", "'NA'|'NA'"},
		{",", "460|0460", nil, "VARCHAR", "'460'|'0460'"},
		{",", "1|+442079460000", nil, "VARCHAR", "'1'|'+442079460000'"},
		{",", "+3|0|-2", nil, "BIGINT", "3|0|-2"},
		{",", "+44|+1", nil, "VARCHAR", "'+44'|'+1'"},
		{",", "-1|+442079460000", nil, "VARCHAR", "'-1'|'+442079460000'"},
		{",", "23,288  | $1,200.50 | $(1,045.00)|#N/A", nil, "DECIMAL(2)", "23288.00|1200.50|-1045.00|NULL"},
		{",", "Sept 3, 2026|Jan. 5, 2026|March 3rd, 2026|1st May 2026|31JAN2026|2026.02.01|Monday, February 2, 2026", nil, "DATE",
			"2026-09-03|2026-01-05|2026-03-03|2026-05-01|2026-01-31|2026-02-01|2026-02-02"},
		{",", "Mon, 02 Feb 2026 10:00:00 GMT|Wed Oct 10 20:19:24 +0100 2018|Mon Feb  2 01:02:03 2026", nil, "TIMESTAMP WITH TIME ZONE",
			"2026-02-02 10:00:00+00|2018-10-10 19:19:24+00|2026-02-02 01:02:03+00"},
		{",", "2026.1.3|2026.2.1", nil, "VARCHAR", "'2026.1.3'|'2026.2.1'"},
		{",", "1e1|73100482000915560001", nil, "VARCHAR", "'1e1'|'73100482000915560001'"},
		{",", "2E3|1E5", nil, "VARCHAR", "'2E3'|'1E5'"},
		{",", "2e3|20e2", nil, "VARCHAR", "'2e3'|'20e2'"},
		{",", "2E3|417", nil, "VARCHAR", "'2E3'|'417'"},
		{",", "1e3|417", nil, "DOUBLE", "1000.0|417.0"},
		{",", "2E3|1E-2", nil, "DOUBLE", "2000.0|0.01"},
		{",", "2E+3|1E+5", nil, "DOUBLE", "2000.0|100000.0"},
		{",", "2E3", declared("DOUBLE"), "DOUBLE", "2000.0"},
		{",", "1/2/2026|14-Jan-26|2026-03-04", options("dateformat", []string{"%m/%d/%Y", "%d-%b-%y"}), "DATE", "2026-01-02|2026-01-14|2026-03-04"},
		{",", "12e345|1", nil, "VARCHAR", "'12e345'|'1'"},
		{",", "true|FALSE|NA", nil, "BOOLEAN", "true|false|NULL"},
		{",", "$1,234.50|-$5|(45.00)|($1)|−2|7 $", nil, "DECIMAL(2)", "1234.50|-5.00|-45.00|-1.00|-2.00|7.00"},
		{",", "1,234|5", nil, "BIGINT", "1234|5"},
		{",", "1,23|5", nil, "VARCHAR", "'1,23'|'5'"},
		{",", "$1|€1", nil, "VARCHAR", "'$1'|'€1'"},
		{";", "1,5|1.234,25|1\u00a0000|3 €", nil, "DECIMAL(2)", "1.50|1234.25|1000.00|3.00"},
		{";", "1.234|0.500", nil, "DECIMAL(3)", "1.234|0.500"},
		{";", "1.234|5", nil, "VARCHAR", "'1.234'|'5'"},
		{";", "1.5|1,5", nil, "VARCHAR", "'1.5'|'1,5'"},
		{";", "1.234|5", options("decimal_separator", ","), "BIGINT", "1234|5"},
		{";", "1,234|5", options("thousands", ","), "BIGINT", "1234|5"},
		{";", "1,234|5", nil, "DECIMAL(3)", "1.234|5.000"},
		{";", "$1,234|5", nil, "VARCHAR", "'$1,234'|'5'"},
		{";", "01.02.2026|03.04.2026", nil, "DATE", "2026-02-01|2026-04-03"},
		{",", "5.00-|1,23,456", nil, "DECIMAL(2)", "-5.00|123456.00"},
		{",", "1e-612|0.5", nil, "VARCHAR", "'1e-612'|'0.5'"},
		{",", "9:05|13:20:01|1:00 PM|NA", nil, "TIME", "09:05:00|13:20:01|13:00:00|NULL"},
		{",", "23:10|1:02:15", nil, "VARCHAR", "'23:10'|'1:02:15'"},
		{",", "2026-01-31 04:00-05:00", nil, "VARCHAR", "'2026-01-31 04:00-05:00'"},
		{",", `x|\N|"\N"|NULL`, nil, "VARCHAR", `'x'|NULL|'\N'|'NULL'`},
		{",", `"US"|NA|"NA"`, nil, "VARCHAR", "'US'|NULL|'NA'"},
		{"\t", "1.234|5", nil, "DECIMAL(3)", "1.234|5.000"},
		{"\t", "1,234|5", nil, "VARCHAR", "'1,234'|'5'"},
		{",", "2024-02-29|2026/1/5|0001-01-01|9999-12-31", nil, "DATE", "2024-02-29|2026-01-05|0001-01-01|9999-12-31"},
		{",", "2026-02-29|2026-01-01", nil, "VARCHAR", "'2026-02-29'|'2026-01-01'"},
		{",", "01/02/2026|31.01.2026", nil, "DATE", "2026-02-01|2026-01-31"},
		{",", "1/2/2026|1/31/2026", nil, "DATE", "2026-01-02|2026-01-31"},
		{",", "1/2/2026|3/4/2026", nil, "VARCHAR", "'1/2/2026'|'3/4/2026'"},
		{",", "5 Jan 2026|March 7, 2026|09-SEP-2026", nil, "DATE", "2026-01-05|2026-03-07|2026-09-09"},
		{",", "1/2/26|3/4/69", options("dateformat", "%d/%m/%y"), "DATE", "2026-02-01|1969-04-03"},
		{",", "20260131", options("dateformat", "%Y%m%d"), "DATE", "2026-01-31"},
		{",", "2026-01-31|2026-01-31T09:30:00.25Z|2026-01-31 00:30+01:00", nil, "TIMESTAMP WITH TIME ZONE", "2026-01-31 00:00:00+00|2026-01-31 09:30:00.25+00|2026-01-30 23:30:00+00"},
		{",", "1/31/2026 12:05 AM|2/1/2026 1:05:09 pm", nil, "TIMESTAMP", "2026-01-31 00:05:00|2026-02-01 13:05:09"},
		{",", "1.2.2026 3h04 PM", options("timestampformat", "%-d.%m.%Y %Ih%M %p"), "TIMESTAMP", "2026-02-01 15:04:00"},
		{",", "2026-01-31 09:30:00.1234567", nil, "TIMESTAMP_NS", "2026-01-31 09:30:00.1234567"},
		{",", `1|-|"?"`, options("nullstr", []string{"-", "?"}), "BIGINT", "1|NULL|NULL"},
		{",", `x|-|"-"`, options("nullstr", "-"), "VARCHAR", "'x'|NULL|'-'"},
		{",", "1|NA|", options("all_varchar", true), "VARCHAR", "'1'|'NA'|NULL"},
		{",", "007|+5|1.0|1e3", declared("integer"), "BIGINT", "7|5|1|1000"},
		{",", "1.005|2", declared("DECIMAL(10, 2)"), "DECIMAL(2)", "1.01|2.00"},
		{",", "1.005|02", declared("DECIMAL"), "DECIMAL(3)", "1.005|2.000"},
		{";", "1,5|2", declared("DOUBLE"), "DOUBLE", "1.5|2.0"},
		{",", "yes|0", declared("BOOLEAN"), "BOOLEAN", "true|false"},
	}
	var all []csvCase
	for _, c := range cases {
		want := result{columns: "v " + c.typeName + ", k VARCHAR", rows: strings.ReplaceAll(c.values+"|", "|", "|'k'\n")}
		all = append(all, csvCase{c.cells, column(c.delimiter, c.cells), append(options("header", true), c.options...), want})
	}
	runCSV(t, append(all, csvCase{"another column shows the style", "a;b\n1.200;0,5\n", nil, result{rows: "1200|0.5\n"}}))
}

func TestTextColumnsShowWhyTheyAreText(t *testing.T) {
	for _, c := range []struct {
		delimiter, cells string
		mostly           vector.Kind
		example          string
	}{
		{",", "1|2|ten|NA|4", vector.BigInt, `f.csv, line 4, column v: "ten"`},
		{",", "2026-01-01|2026-01-02|soon", vector.Date, `line 4, column v: "soon"`},
		{",", "1/1/2026|1/2/2026", vector.Date, `line 3, column v: "1/2/2026" ... dateformat`},
		{",", "13/1/2026|1/13/2026", vector.Date, `line 3, column v: "1/13/2026" ... dateformat`},
		{",", "1/13/26", vector.Date, "%y"},
		{";", "5|1.234", vector.Decimal, `line 3, column v: "1.234" ... decimal_separator`},
		{",", "12%|5.5%|100%", vector.Decimal, `line 2, column v: "12%" ... rtrim`},
		{",", "7|1,5|12,25", vector.Decimal, `line 3, column v: "1,5" ... decimal_separator`},
		{",", "2E3|1E5", vector.Double, `line 2, column v: "2E3" ... types`},
		{",", "1|a|b", vector.Null, `line 3, column v: "a"`},
		{",", "1|2|03", vector.BigInt, `line 4, column v: "03" ... types`},
	} {
		inFolder(t, map[string]string{"f.csv": column(c.delimiter, c.cells)})
		v := open(t, paths("f.csv"), Env{}).Columns[0]
		if v.Profile = v.Ordering(); v.Type.Kind != vector.Varchar || v.Mostly != c.mostly || v.Inferred {
			t.Errorf("%s gives %+v", c.cells, v)
		}
		check(t, result{err: format.CellOf("v", v.Example).String()}, result{err: c.example})
	}
}

func TestADateOutsideTheGivenFormatsIsNoStrayWord(t *testing.T) {
	inFolder(t, map[string]string{"f.csv": column(",", "1/2/2026|14-Jan-26")})
	v := open(t, Request{Paths: []string{"f.csv"}, Options: options("dateformat", "%m/%d/%Y")}, Env{}).Columns[0]
	check(t, result{err: format.CellOf("v", v.Example).String()}, result{err: `"14-Jan-26" ... give several as a list`})
}

func TestFoldersThatDifferStayApart(t *testing.T) {
	inFolder(t, map[string]string{"d/s=1.1/f.csv": "n\n1\n", "d/s=1.10/f.csv": "n\n2\n"})
	if s := open(t, paths("d"), Env{}).Columns[1]; s.Name != "s" || s.Type.Kind != vector.Varchar {
		t.Errorf("the folders give %+v", s)
	}
}

func TestLateValues(t *testing.T) {
	const early = 1500 // rows of 100 bytes, which is more than the sample
	for _, c := range []struct{ usual, late, before, after, first, last string }{
		{"1", "2.5", "BIGINT", "DECIMAL(38,1)", "1.0", "2.5"},
		{"1.5", "2.25", "DECIMAL(38,1)", "DECIMAL(38,2)", "1.50", "2.25"},
		{"1", "73100482000915560001", "BIGINT", "DECIMAL(38,0)", "1", "73100482000915560001"},
		{"1", "1e3", "BIGINT", "DOUBLE", "1.0", "1000.0"},
		{"1", "2E3", "BIGINT", "VARCHAR", "'1'", "'2E3'"},
		{"2E3", "0.5", "DOUBLE", "DOUBLE", "2000.0", "0.5"},
		{"1", "01", "BIGINT", "VARCHAR", "'1'", "'01'"},
		{"1", "+2", "BIGINT", "VARCHAR", "'1'", "'+2'"},
		{"-1", "+2", "BIGINT", "BIGINT", "-1", "2"},
		{"1", "$2", "BIGINT", "BIGINT", "1", "2"},
		{"", "7", "NULL", "BIGINT", "NULL", "7"},
		{"NA", "7", "NULL", "BIGINT", "NULL", "7"},
		{"2026-01-31", "2026-01-31 09:00", "DATE", "TIMESTAMP", "2026-01-31 00:00:00", "2026-01-31 09:00:00"},
		{"1/2/2026", "1/13/2026", "DATE", "DATE", "2026-01-02", "2026-01-13"},
		{"true", "maybe", "BOOLEAN", "VARCHAR", "'true'", "'maybe'"},
	} {
		padding := strings.Repeat("k", 98)
		text := "v,k\n" + strings.Repeat(c.usual+","+padding+"\n", early) + c.late + ",k\n"
		inFolder(t, map[string]string{"f.csv": text})
		for _, path := range []string{"f.csv", "-"} {
			table := open(t, paths(path), Env{Stdin: NewStream(strings.NewReader(text), ".")})
			if v := table.Columns[0]; v.Type.String() != c.before || !v.Inferred {
				t.Fatalf("%q gives %+v", c.usual, v)
			}
			_, err := scanRows(t.Context(), table, ScanOptions{SplitSize: 5000, Replay: true}, 2)
			e, ok := errors.AsType[*TypeError](err)
			if !ok || e.Cell.Column != "v" || e.Cell.Text == c.late && e.Cell.Line != early+2 {
				t.Fatalf("%q after %q gives %v", c.late, c.usual, err)
			}
			changed, err := table.InferSchema(t.Context(), []int{0}, 2)
			if v := table.Columns[0]; err != nil || !changed || v.Type.String() != c.after || v.Inferred {
				t.Fatalf("%q after %q gives %+v, %t, %v", c.late, c.usual, v, changed, err)
			}
			rows, err := scanRows(t.Context(), table, ScanOptions{}, 2)
			want := strings.Repeat(fmt.Sprintf("%s|'%s'\n", c.first, padding), early) + c.last + "|'k'\n"
			if err != nil || rows != want {
				t.Errorf("%q after %q gives %.40q, %v", c.late, c.usual, rows, err)
			}
		}
	}
}

func TestLateFaultsNameTheirLine(t *testing.T) {
	const early = 8000
	start := "a,b,\r\n" + strings.Repeat("1,\"two\r\nlines of text\",\r", early)
	for late, want := range map[string]string{
		"1,2,3,4\n":                            "expected 3 fields but found 4",
		"1,2,3\n":                              "field 3 ... names",
		"1,\xff,\n":                            "the byte 0xFF",
		"Total,8000,\n":                        `"Total,8000," may be a total`,
		"1,\"x" + strings.Repeat("3,4\n", 2e5): "the quote ... never closed",
	} {
		inFolder(t, map[string]string{"f.csv": start + late})
		for _, size := range testenv.Pick([]int{0}, []int{0, 1001}) {
			for _, path := range []string{"f.csv", "-"} {
				got := selectAll(t, paths(path), start+late, ScanOptions{SplitSize: size}, 3)
				check(t, got, result{err: fmt.Sprintf("line %d: %s", 2*early+2, want)})
			}
		}
	}
}

func TestHeaderBeyondTheSample(t *testing.T) {
	inFolder(t, map[string]string{"f.csv": strings.Repeat("# a remark\n\n", 20000) + "a,b\n1,2\n"})
	got := selectAll(t, Request{Paths: []string{"f.csv"}, Options: options("comment", "#")}, "", ScanOptions{}, 2)
	check(t, got, result{columns: "a BIGINT, b BIGINT", rows: "1|2\n"})
}

func TestGuesses(t *testing.T) {
	inFolder(t, map[string]string{"f.csv": "Title\n\na;b\nx;1,5\n"})
	table := open(t, Request{Paths: []string{"f.csv"}, Options: options("quote", "'")}, Env{})
	want := `{'delim': ';', 'escape': '''', 'header': true, 'skip': 2, 'decimal_separator': ','}`
	if got := (Option{Fields: table.InferredOptions()}).String(); got != want || table.EstimatedRows() != 1 {
		t.Errorf("guessed %s and %d rows", got, table.EstimatedRows())
	}
}
