package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
)

func skipped(what string) result { return result{notices: "skipped ... " + what} }

func refused(what string) result { return result{err: what} }

func TestExtraRows(t *testing.T) {
	const header, body = "k,n\n", "x,10\ny,20\nz,34\n"
	skip := options("extra_rows", "skip")
	const subtotals = header + "x,10\ny,20\nEast Total,30\nz,34\nWest Total,34\nGrand Total,64\n"
	cases := []csvCase{
		{"total", header + body + "Total,64\n", nil, skipped(`the total "Total,64"`)},
		{"total in German", header + body + "Summe:,64\n", nil, skipped("total")},
		{"total in Japanese", header + body + "合計,64\n", nil, skipped("total")},
		{"total among gaps and notes", header + body + ",\nTOTAL,64\n\nSource: us,\nAll rights reserved\n", nil, skipped("total ... note")},
		{"statistics", header + body + "Total,64\nAverage,21.3\nCount,3\nMedian,20\n", nil, skipped(`"Average,21.3" ... "Median,20"`)},
		{"total below a rule", header + body + ",-----\nTotal,64\n", nil, skipped("total ... dashes")},
		{"total of a rollup", header + body + "NULL,64\n", nil, refused("line 5 ... may be a total")},
		{"total above a footer", header + body + "Total,64\nthe,end\n", options("footer", 1), skipped("total")},
		{"total of other rows", header + body + "Total,500\n", nil, refused(`line 5: "Total,500" may be a total ... extra_rows`)},
		{"total of other rows, settled", header + body + "Total,500\n", skip, skipped("total")},
		{"total without a label", header + body + ",64\n", nil, refused("line 5 ... may be a total")},
		{"total under any name", "k,n\nx,10.25\ny,22.10\nz,3.99\nWorld,36.34\n", nil, refused("line 5 ... may be a total")},
		{"total on top", header + "Total,64\n" + body, nil, refused("line 2 ... may be a total")},
		{"total of durations", "k,n\nx,1:00\ny,25:30\nTotal,26:30\n", nil, refused("line 4 ... may be a total")},
		{"total of groups that have theirs", header + "East,30\nx,10\ny,20\nWest,34\nz,34\nTotal,64\n", nil, refused("line 7 ... may be a total")},
		{"closing balance", "day,k,n\n2026-01-01,x,5\n2026-01-02,y,3\nClosing,,102\n", nil, refused("line 4")},
		{"subtotals", subtotals, nil, refused(`line 4: "East Total,30" may be a subtotal`)},
		{"subtotals, settled", subtotals, skip, skipped("subtotal ... Grand Total")},
		{"repeated header", header + "x,10\n" + header + "y,20\n\ufeff\"k\",\"n\"\r\nz,34\n", nil, skipped("repeated header")},
		{"repeated title", "Sales,\n" + header + "x,10\nCosts,\n" + header + "y,20\nz,34\n", nil, refused("line 4 ... repeated header")},
		{"repeated title, settled", "Sales,\n" + header + "x,10\nCosts,\n" + header + "y,20\nz,34\n", skip, skipped("repeated header")},
		{"header in another order", header + "x,10\nn,k\n20,y\n", nil, refused("line 3 ... second table")},
		{"second table", header + body + "\nOwners,\nwho,phone\nann,12\n", skip, refused("line 7 ... second table ... footer")},
		{"second table, settled", header + body + "\nwho,phone\nann,12\n", options("footer", 2), result{}},
		{"units", header + ",kg\n" + body, nil, refused("line 2 ... second row of the header")},
		{"types", "k,n\nstring,string\nx,y\n", nil, refused("line 2 ... second row of the header")},
		{"units, settled", header + "name,[g]\n" + body, skip, skipped("second row of the header")},
		{"units of each file", header + ",kg\nx,10\n" + header + ",kg\ny,20\nz,34\n", skip, skipped("repeated header ... second row")},
		{"psql", " k | n \n---+----\n x | 10\n y | 20\n z | 34\n(3 rows)\n\n", nil, skipped("count of the rows ... dashes")},
		{"sqlplus", "\nk,n\n-,---\nx,10\ny,20\n\nk,n\n-,---\nz,34\n\n3 rows selected.\n", nil, skipped("repeated header ... dashes ... count")},
		{"comments", "#!by us, today, here\n" + header + "x,10\n###\ny,20\n# so, far\nz,34\n#end\n", nil, skipped("1 line above ... comment")},
		{"commented row", "# by us\n" + header + "#w,5\n" + body, nil, refused("line 3 ... comment => '#'")},
		{"title with commas", "Run 14,Saved on Monday, 5 January\n" + header + body, nil, skipped("1 line above")},
		{"title with one comma", "Sales, north\n" + header + body, nil, refused("line 2 ... skip => n")},
		{"sentence with one comma", "Report for Moss, Ida\nitem,amount\n" + body, nil, skipped("1 line above")},
		{"title of more fields", "Meter 7,Site A,Floor 2\n" + header + body, nil, skipped("1 line above")},
		{"total with its unit", header + body + "Total (EUR),64\n", nil, skipped("total")},
		{"total of a period", header + body + "YTD,64\n", nil, refused("line 5 ... may be a total")},
		{"total of three digits", header + "x,54\ny,105\nz,59\nScandinavia,218\n", nil, refused("line 5 ... may be a total")},
		{"total of years", header + "2021,12\n2022,15\n2023,20\n2021-2023,47\n", nil, refused("line 5 ... may be a total")},
		{"small total without a label", header + "x,4\ny,5\n---,9\n", nil, refused("line 4 ... may be a total")},
		{"total on top, in a phrase", header + "All regions,64\n" + body, nil, refused("line 2 ... may be a total")},
		{"subtotals without labels", header + "x,11\ny,20\n,31\nz,34\n,34\nw,1\n", nil, refused("line 4 ... may be a subtotal")},
		{"end mark", header + body + "EOF,\n", nil, refused("line 5 ... may be a note")},
		{"end mark, settled", header + body + "-- end of report --,\n", skip, skipped("note")},
		{"trailer", header + body + "TRAILER,3\n", nil, refused("line 5")},
		{"date of export", "k\nx\ny\nExported by us on 2026-01-31\n", nil, refused("line 4 ... may be a note")},
		{"page numbers, settled", header + "x,10\nPage 1 of 2,\ny,20\nz,34\nPage 2 of 2,\n", skip, skipped("note")},
		{"second table without a gap", header + body + "owner,extension\nann,12\n", nil, refused("line 5 ... second table")},
		{"wider second table without a gap", "k,a,b,c\nx,1,2,7\ny,3,4,7\nshop,sold,kept,lent\nz,5,6,9\n", nil, refused("line 4 ... second table")},
		{"questions", "Q1,Q2\nHow old?,Where?\n31,Oslo\n44,Rome\n", nil, refused("line 2 ... second row of the header")},
		{"row behind another comment mark", "// by us\n" + header + "//w,5\n" + body, nil, refused("line 3 ... comment => '//'")},
		{"web page", "<!DOCTYPE html>\n<p>Not found\n", nil, refused("is an HTML page")},
	}
	for i := range cases {
		if cases[i].want.err == "" {
			cases[i].want.rows = "'x'|10\n'y'|20\n'z'|34\n"
		}
	}
	runCSV(t, append(cases, []csvCase{
		{"rounded total", "k,n\nx,33.3\ny,33.3\nz,33.3\nTotal,100.0\n", nil, result{rows: "'x'|33.3\n'y'|33.3\n'z'|33.3\n", notices: "total"}},
		{"total of zero", "k,n\nx,5\ny,-5\nTotal,0\n", nil, result{rows: "'x'|5\n'y'|-5\n", notices: "total"}},
		{"title above two names", "Guest list\nname,city\nAna,Oslo\n", nil, result{rows: "'Ana'|'Oslo'\n", notices: "1 line above"}},
		{"end of a DOS file", "k\nx\n\x1a", nil, result{rows: "'x'\n"}},
		{"decimal commas", "k;n\nx;1,5\ny;2.000\nGesamt;2.001,5\n", nil, result{rows: "'x'|1.5\n'y'|2000.0\n", notices: "total"}},
		{"count below one column", "k\nx\n\ny\n\n(3 rows affected)\n", nil, result{rows: "'x'\nNULL\n'y'\n", notices: "count of the rows"}},
		{"wrong count below one column", "k\nx\ny\n(7 rows)\n", nil, refused("line 4 ... count of the rows")},
		{"name in its own column", "word\nthe\nword\n", nil, refused("line 3 ... repeated header")},
		{"kept", header + "x,1\nTotal,1\n" + "#w,2\n", options("extra_rows", "keep"), result{rows: "'x'|1\n'Total'|1\n'#w'|2\n"}},
	}...))
}

func TestRowsThatOnlyLookExtra(t *testing.T) {
	for _, text := range []string{
		"brand,land,n\nAgip,Italy,41\nEsso,USA,57\nTotal,France,380\n",
		"brand,n\nAgip,41\nEsso,57\nTotal,38\n",
		"who,n\nann,10\nbo,20\ncy,30\ndee,60\n",
		"who,n\nann,10\nbo,34\nMax,34\n",
		"who,n\nann,10\nbo,34\nAna Maria,\n",
		"who,n\nann,1\nbo,2\n,3\n",
		"id,who\n1,ann\n2,bo\n3,\n",
		"bill,n\nA1,19.99\nA2,5.01\nA3,25.00\n",
		"key,value\nport,80\nretries,3\nname,alpha\nsize,9\n",
		"brand,n\nAgip,10\nEsso,20\nTotal,25\n",
		"film,year\nAlien,1979\nHeat,1995\nEnd of Days,\n",
		"who, score\nann,absent\nbo,3\ncy,4\n",
		"town,a,b\nx,1,2\ny,low,high\nz,3,4\n",
		"step,n\nstart,1\nrun,5\nend,\n",
		"who,a,b\nann,1,2\nbo,absent,excused\ncy,3,5\ndee,late,late\neli,4,4\n",
		"event\nCreated by ann\nUpdated by bo\nExported by cy\n",
		"place,n\nOslo,10\nRome,20\nWorld,400\n",
		"who,n\nann,absent\nbo,2\ncy,5\n",
		"id,qty,amount\n1,1,19.99\n2,2,39.98\n3,3,59.97\n4,6,119.94\n",
		"tag,n\n#rain,14\nsnow,3\n# of days,20\n",
		"rank,n\nPoor,1\nAverage,7\nGood,2\n",
		"k,n\na,1\nb,2\n\nc,3\nd,9\n",
		"id,title\n1,'Tis the season\n2,rock 'n' roll\n3,the boys'\n",
		"What is your favourite colour?\nred\nblue\nred\n",
		"col1,col2\nval1,val2\nval3,val4\n",
		"sample,Na\ns1,140\ns2,130\n",
	} {
		inFolder(t, map[string]string{"f.csv": text})
		got := selectEveryWay(t, paths("f.csv"), "")
		if want := strings.Count(strings.ReplaceAll(text, "\n\n", "\n"), "\n") - 1; strings.Count(got.rows, "\n") != want || got.notices != "" {
			t.Errorf("%q gives %q, want %d rows", text, got, want)
		}
	}
}

func TestFirstRows(t *testing.T) {
	cases := []csvCase{
		{"missing number", "ann,NA\nbo,12\n", nil, result{rows: "'ann'|NULL\n'bo'|12\n"}},
		{"row names", "\"x\";\"y\"\n\"p\";1;2\n\"q\";3;4\n", nil, result{columns: "column0 VARCHAR, x BIGINT, y BIGINT", rows: "'p'|1|2\n'q'|3|4\n"}},
		{"row names and spaces", "\"x\" \"y\"\n\"p q\" 1 2\n", nil, result{rows: "'p q'|1|2\n"}},
		{"a value that comes again", "ann,Oslo\nbo,Rome\ncy,Oslo\n", nil, refused("header => true if Oslo names")},
		{"a word among numbers", "ann,absent,3\nbo,12,4\ncy,7,5\n", nil, refused("header => true if absent names")},
		{"a word for no number", "ann,unknown\nbo,12\n", nil, refused("header => true if unknown names")},
		{"names for text", "ann,Oslo\nbo,Rome\n", options("names", []string{"who", "town"}), refused("header => true if ann names")},
		{"title above text", "Guests as of 31 January\nwho\nAna\nBo\n", nil, refused("may be a title")},
		{"title above a likely name", "Report 2025\nFirst name\nAna\nBo\n", nil, refused("may be a title")},
		{"year above text", "2025\nname\nAna\nBo\n", nil, refused(`"2025" may be a title`)},
	}
	for _, list := range []string{
		"al@a.example\nbo@b.example\n", "https://a.example\nhttp://b.example/x\n", "/bin/sh\n/tmp\n", "AB-101\nXY-202\n", "user9\nuser10\n", "a.jpg\nb.jpg\n",
	} {
		rows := "'" + strings.Replace(strings.TrimSpace(list), "\n", "'\n'", 1) + "'\n"
		cases = append(cases, csvCase{list[:5], list, nil, result{rows: rows}}, csvCase{"named " + list[:5], "what\n" + list, nil, result{rows: rows}})
	}
	runCSV(t, cases)
}

func TestPartsShowEachOthersHeaders(t *testing.T) {
	const a, b, all = "ann,Oslo\nbo,Rome\n", "cy,Riga\n", "'ann'|'Oslo'\n'bo'|'Rome'\n'cy'|'Riga'\n"
	hive := strings.NewReplacer(",", "\x01").Replace
	for _, c := range []struct {
		files map[string]string
		want  result
	}{
		{map[string]string{"d/part-00000-x.csv": a, "d/part-00001-x.csv": "", "d/part-00002-x.csv": b}, result{rows: all}},
		{map[string]string{"d/part-00000-x.csv": "who,town\n" + a, "d/part-00001-x.csv": "who,town\n" + b}, result{rows: all}},
		{map[string]string{"d/part-00000-x.csv": a + b}, refused("header => true if ann names")},
		{map[string]string{"d/a.csv": a, "d/b.csv": b}, refused("d/a.csv and d/b.csv start with different rows")},
		{map[string]string{"d/a.csv": "name,city\n" + a, "d/b.csv": b + b}, refused("start with different rows")},
		{map[string]string{"d/a.csv": "name,city\n" + a + b, "d/README": "Guests\nof May\n"}, result{rows: all}},
		{map[string]string{"d/000000_0": hive(a + b)}, result{rows: all}},
		{map[string]string{"d/000000_0": hive("1,\"x\"\n2, y\n")}, result{rows: "1|'\"x\"'\n2|' y'\n"}},
		{map[string]string{"d/part-list.csv": "k,n\nx,1\ny,2\nTotal,3\n"}, result{rows: "'x'|1\n'y'|2\n", notices: "total"}},
		{map[string]string{"d/part-r-00000.csv": "k,n\n'x',1\n'y',2\n'Total',3\n,\n"}, result{rows: "''x''|1\n''y''|2\n''Total''|3\nNULL|NULL\n"}},
		{map[string]string{"d/part-r-00000.csv": "c1\nc2\nc1\n"}, result{rows: "'c2'\n'c1'\n"}},
	} {
		inFolder(t, c.files)
		check(t, selectEveryWay(t, paths("d"), ""), c.want)
	}
}

func TestQuotesAndDelimiters(t *testing.T) {
	runCSV(t, []csvCase{
		{"single quotes", "a,b\n1,'x'\n2,'O''Neil'\n", nil, result{rows: "1|'x'\n2|'O'Neil'\n"}},
		{"single quotes where needed", "a,b\n1,'x, y'\n2,z\n3,w\n", nil, result{rows: "1|'x, y'\n2|'z'\n3|'w'\n"}},
		{"single quotes and backslashes", "a,b\n1,'O\\'Neil'\n", nil, result{rows: "1|'O'Neil'\n"}},
		{"escaped commas", "a,b\n1,\"x\\, y\"\n2,\"\\\"z\\\"\"\n", nil, result{rows: "1|'x, y'\n2|'\"z\"'\n"}},
		{"only escaped commas", "a,b\n1,\"x\\, y\"\n", nil, refused(`escape => '\'`)},
		{"ditto marks", "a\tb\tc\nx\t\"\t\"\ny\t\"\tz\nz\t\"\tw\n", nil, result{rows: "'x'|'\"'|'\"'\n'y'|'\"'|'z'\n'z'|'\"'|'w'\n"}},
		{"inch marks", "a\tb\n\" gauge\t1\npipe 3\"\t2\n", nil, result{rows: "'\" gauge'|1\n'pipe 3\"'|2\n"}},
		{"ditto marks among quotes", "a\tb\n\"x\"\"\"\t1\n\"\t2\n\"\t3\n", nil, refused("line 3 ... quote => ''")},
		{"ditto marks among commas", "a,b,c\nx,\",1\ny,\",2\n", nil, refused("ditto mark")},
		{"line break in TSV", "a\tb\n1\t\"x\ny\"\n2\t\"p\tq\"\n", nil, result{rows: "1|'x\ny'\n2|'p\tq'\n"}},
		{"octal", "a\x02b\n1\x022\n", options("delim", `\002`), result{rows: "1|2\n"}},
		{"hexadecimal", "a\x1fb\n1\x1f2\n", options("delim", `\x1f`), result{rows: "1|2\n"}},
		{"unknown escape", "", options("delim", `\q`), refused("takes the escapes")},
		{"unused delim", "a,b\n1,2\n", options("delim", ";"), refused(`delim is ";", but ... parted by ","`)},
		{"delim for one column", "a\nx, y\nz\n", options("delim", ";"), result{rows: "'x, y'\n'z'\n"}},
		{"unused quote", "\"a\",\"b\"\n1,2\n", options("quote", "'"), refused("in double quotes")},
		{"unused escape", "", options("quote", "", "escape", `\`), refused("does nothing")},
		{"skip beyond the file", "a,b\n1,2\n", options("skip", 3), refused("skip passes over 3 lines, but stdin has 2")},
		{"footer beyond the file", "a,b\n1,2\n", options("footer", 2), refused("footer leaves out 2 lines")},
		{"a day without rows or comments", "a,b\nTotal,0\n", options("footer", 1, "comment", "#"), result{}},
	})
}

// What follows the sample gets the same answer from a file, an archive and a pipe, at any split size.
func TestExtraRowsBeyondTheSample(t *testing.T) {
	const rows, header = 4000, "name\tnote\tn\n"
	var text strings.Builder
	sum := 0
	for i := range rows {
		n := 1 + i*i%97
		sum += n
		fmt.Fprintf(&text, "name%d\t%s\t%d\n", i, strings.Repeat("x", 30), n)
	}
	body, row := text.String(), "last\tx\t1\n"
	late, total := fmt.Sprintf("line %d: ", rows+2), func(label string) string { return fmt.Sprintf("%s\t\t%d\n", label, sum) }
	for _, c := range []struct {
		rest    string
		options []Field
		added   int
		want    result
	}{
		{"\ufeff" + header + row + header + row, nil, 2, skipped("repeated header")},
		{"# a remark\n" + row + "(4001 rows)\n", nil, 1, skipped("comment ... count of the rows")},
		{"\t\t\n" + total("Total") + "\nSource: us\n", nil, 0, skipped("total ... note")},
		{"Total\tFrance\t38\n", nil, 1, result{}},
		{total("") + "\n", nil, 0, refused(late + " ... may be a total")},
		{fmt.Sprintf("World\tall\t%d\n", sum), nil, 0, refused(late + " ... may be a total")},
		{total("East Total") + row, nil, 0, refused(late + " ... may be a subtotal")},
		{total("East Total") + row + "West Total\t\t1\n", options("extra_rows", "skip"), 1, skipped("subtotal ... West Total")},
		{"Total Recall\t\t999999\n" + row, nil, 2, result{}},
		{"\nwho\ttown\tphone\n" + row, nil, 0, refused(fmt.Sprintf("line %d ... second table", rows+3))},
		{"a\t\"\t1\nb\t\"\t2\nc\t\"\t3\n", nil, 3, result{}},
		{"a\t\"x\ny\"\t3\n", nil, 1, result{}},
	} {
		all := header + body + c.rest
		inFolder(t, map[string]string{"f.tsv": all, "f.tsv.gz": gzipped(all)})
		for _, path := range testenv.Pick([]string{"f.tsv"}, []string{"f.tsv", "f.tsv.gz", "-"}) {
			for _, size := range testenv.Pick([]int{len(body) + 1}, []int{0, len(body) + 1, 37}) {
				if size == 37 && path != "f.tsv" {
					continue
				}
				got := selectAll(t, Request{Paths: []string{path}, Options: c.options}, all, ScanOptions{SplitSize: size}, 2)
				if n := 1 + strings.Count(got.rows, "\n'"); got.err == "" && n != rows+c.added {
					t.Errorf("%q in %s, in splits of %d, gives %d rows", c.rest, path, size, n)
				}
				got.rows = ""
				check(t, got, c.want)
			}
		}
	}
}

func TestExtraRowsInLaterSmallFiles(t *testing.T) {
	const count, rows = 220, 200
	text, sum := "name,n\n", 0
	for i := range rows {
		text, sum = text+fmt.Sprintf("name%05d,%d\n", i, 1+i*i%97), sum+1+i*i%97
	}
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("d/%03d.csv", i)] = text
	}
	inFolder(t, files)
	for rest, want := range map[string]result{
		"name,n\n":                             skipped("repeated header"),
		fmt.Sprintf("Total,%d\n", sum):         skipped("total"),
		fmt.Sprintf("World,%d\n", sum):         refused("215.csv, line 202 ... may be a total"),
		fmt.Sprintf("Subtotal,%d\na,1\n", sum): refused("215.csv, line 202 ... may be a subtotal"),
	} {
		write(t, "d/215.csv", text+rest)
		write(t, "d/216.csv", text+rest)
		got := selectAll(t, paths("d"), "", ScanOptions{}, 1)
		if n := 1 + strings.Count(got.rows, "\n'"); got.err == "" && n != count*rows {
			t.Errorf("%q gives %d rows", rest, n)
		}
		got.rows = ""
		check(t, got, want)
	}
}
