package xlsx

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

// sheetXML takes lines of cells between bars. A formula's saved value follows an arrow.
func sheetXML(lines string, merges ...string) string {
	var xml strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		xml.WriteString("<row>")
		for cell := range strings.SplitSeq(line, "|") {
			switch formula, value, _ := strings.Cut(cell, "→"); {
			case strings.HasPrefix(cell, "="):
				fmt.Fprintf(&xml, "<c><f>%s</f><v>%s</v></c>", formula[1:], value)
			case strings.Trim(cell, "0123456789") == "":
				fmt.Fprintf(&xml, "<c><v>%s</v></c>", cell)
			default:
				fmt.Fprintf(&xml, `<c t="str"><v>%s</v></c>`, cell)
			}
		}
		xml.WriteString("</row>")
	}
	xml.WriteString("</sheetData><mergeCells>")
	for _, merge := range merges {
		fmt.Fprintf(&xml, `<mergeCell ref="%s"/>`, merge)
	}
	return "<worksheet><sheetData>" + xml.String() + "</mergeCells></worksheet>"
}

func TestLayouts(t *testing.T) {
	const (
		columns = "ort VARCHAR|n BIGINT"
		totals  = "stdin: skipped row 4, which holds totals..."
		title   = "stdin: skipped..."
	)
	footer := func(n int64) []format.Field { return []format.Field{field("footer", vector.IntValue(n))} }
	for name, c := range map[string]struct {
		cells          string
		merges, tables []string
		options        []format.Field
		want           []string
	}{
		"declared totals": {
			cells: "ort|n\na|1\nb|2\nSchnitt|9", tables: []string{`ref="A1:B4" totalsRowCount="1"`},
			want: []string{totals, columns, "a|1", "b|2"},
		},
		"a repeated header and a typed total": {
			cells: "ort|n\na|1\nort|n\nb|2\nSumme|3",
			want:  []string{"stdin: skipped each row that is a repeated header...", `stdin: skipped the total "Summe,3"...`, columns, "a|1", "b|2"},
		},
		"typed subtotals": {cells: "ort|n\na|1\nb|2\nSumme|3\nc|4", want: []string{`stdin, row 4: "Summe,3" may be a subtotal...`}},
		"declared totals kept as extra rows": {
			cells: "ort|n\na|1\nSchnitt|9", tables: []string{`ref="A1:B3" totalsRowCount="1"`},
			options: []format.Field{field("extra_rows", vector.TextValue("keep"))}, want: []string{columns, "a|1", "Schnitt|9"},
		},
		"declared totals as the footer": {
			cells: "ort|n\na|1\nb|2\nSchnitt|9", tables: []string{`ref="A1:B4" totalsRowCount="1"`}, options: footer(1),
			want: []string{columns, "a|1", "b|2"},
		},
		"declared totals kept": {
			cells: "ort|n\na|1\nSchnitt|9", tables: []string{`ref="A1:B3" totalsRowCount="1"`}, options: footer(0),
			want: []string{columns, "a|1", "Schnitt|9"},
		},
		"cells around a table": {
			cells: "x\n|ort|n\n|a|1||7\n\n|goal|5", tables: []string{`ref="B2:C3"`},
			want: []string{"stdin: read the table 'T0', and not the cells outside it (4, from A1)", columns, "a|1"},
		},
		"a small table beside the data": {
			cells: "ort|n||k\na|1||2", tables: []string{`ref="D1:D2"`},
			want: []string{`cannot read "stdin": most of the sheet's values lie outside its table...`},
		},
		"a table that is passed over": {
			cells: "ort|n||k\na|1||2", tables: []string{`ref="D1:D2"`}, options: []format.Field{field("table", vector.TextValue(""))},
			want: []string{columns + "|k BIGINT", "a|1|2"},
		},
		"cells added to a table": {
			cells: "ort|n|m\na|1|5\n|2\nc|3|6", tables: []string{`ref="A1:B2"`},
			want: []string{columns + "|m BIGINT", "a|1|5", "NULL|2|NULL", "c|3|6"},
		},
		"a declared header of numbers": {
			cells: "7|8\n1|2", tables: []string{`ref="A1:B2"`},
			want: []string{"7 BIGINT|8 BIGINT", "1|2"},
		},
		"a table without a header": {
			cells: "a|b\nc|d", tables: []string{`ref="A1:B2" headerRowCount="0"`},
			want: []string{"column0 VARCHAR|column1 VARCHAR", "a|b", "c|d"},
		},
		"two tables": {
			cells: "k|ort|n\n1|a|2", tables: []string{`ref="A1:A2"`, `ref="B1:C2"`},
			want: []string{`cannot read "stdin": the sheet 'Sheet1' has the tables 'T0', 'T1'; choose one...`},
		},
		"one of two tables": {
			cells: "k|ort|n\n1|a|2", tables: []string{`ref="A1:A2"`, `ref="B1:C2"`}, options: []format.Field{field("table", vector.TextValue("t1"))},
			want: []string{columns, "a|2"},
		},
		"subtotals": {
			cells: "ort|n\na|1\nx|=SUBTOTAL(9,B2:B2)→1\nb|2\nc|3\ny|=SUM($B$4:$B$5)→\nz|=SUBTOTAL(9,B2:B6)→6",
			want:  []string{"stdin: skipped 3 rows that hold totals, from row 3...", columns, "a|1", "b|2", "c|3"},
		},
		"sums that are data": {
			cells: "n|running\n1|=SUM(A2:A2)→1\n2|=SUM(A2:A3)→3\n7|=SUM(B2:B3)→4",
			want:  []string{"n BIGINT|running BIGINT", "1|1", "2|3", "7|4"},
		},
		"a series of sums": {
			cells: "n\n1\n3\n=SUM(A2:A3)→4\n=SUM(A3:A4)→7",
			want:  []string{"n BIGINT", "1", "3", "4", "7"},
		},
		"merged labels, and rows that are two high": {
			cells: "ort|n\na|1\n|2\nb|3\n\n|4", merges: []string{"A2:A3", "A4:A5", "B4:B5"},
			want: []string{columns, "a|1", "a|2", "b|3", "NULL|4"},
		},
		"merged numbers": {
			cells: "ort|n\na|1\nb", merges: []string{"B2:B3"},
			want: []string{columns + "|n (unmerged) BIGINT", "a|1|1", "b|1|NULL"},
		},
		"merged cells left alone": {
			cells: "ort|n\na|1\n|2", merges: []string{"A2:A3"}, options: []format.Field{field("merged", vector.TextValue("first"))},
			want: []string{columns, "a|1", "NULL|2"},
		},
		"a merged title and heading": {
			cells: "Sales\n\nort|n\na|1\nNorth\nb|2", merges: []string{"A1:B2", "A5:B5"},
			want: []string{title, "stdin: skipped row 5, which holds one text across all columns...", columns, "a|1", "b|2"},
		},
		"a header of two rows": {
			cells: "Report\nort|Sales\n|2025|2026\na|1|2\n|3|4", merges: []string{"A1:C1", "A2:A3", "B2:C2", "A4:A5"},
			want: []string{"ort VARCHAR|2025 BIGINT|2026 BIGINT", "a|1|2", "a|3|4"},
		},
		"data that is merged like a header": {
			cells: "ort|am|pm\na|closed\n|x|y", merges: []string{"A2:A3", "B2:C2"},
			want: []string{"ort VARCHAR|am VARCHAR|pm VARCHAR", "a|closed|NULL", "a|x|y"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			parts, related := map[string]string{firstSheet: sheetXML(c.cells, c.merges...)}, ""
			for i, attributes := range c.tables {
				parts[fmt.Sprintf("xl/tables/%d.xml", i)] = fmt.Sprintf(`<table displayName="T%d" %s/>`, i, attributes)
				related += fmt.Sprintf(`<Relationship Type="%s/table" Target="../tables/%d.xml"/>`, relationSpace, i)
			}
			parts["xl/worksheets/_rels/sheet1.xml.rels"] = relationsTag + related + "</Relationships>"
			wantLines(t, read(t, c.options, zipped(t, parts)), c.want...)
		})
	}
}

func TestZerosThatNoProgramCalculated(t *testing.T) {
	const columns = "a BIGINT|b BIGINT"
	recalculating := strings.Replace(oneSheetXML, "</workbook>", `<calcPr fullCalcOnLoad="1"/></workbook>`, 1)
	book := func(workbook, cells string) []byte {
		return zipped(t, map[string]string{workbookPart: workbook, firstSheet: sheetXML(cells)})
	}
	const zeros = "a|b\n=X1→5|=A2*2→0"
	wantLines(t, read(t, nil, book(recalculating, zeros)), columns, `stdin: the formula "=A2*2" in cell B2 is saved as 0...`)
	wantLines(t, read(t, []format.Field{field("trust_zeros", vector.BoolValue(true))}, book(recalculating, zeros)), columns, "5|0")
	wantLines(t, read(t, nil, book(oneSheetXML, zeros)), columns, "5|0")
	wantLines(t, read(t, nil, book(recalculating, "a|b\n5|=A2-5→0\n6|=A3-5→1")), columns, "5|0", "6|1")
	wantLines(t, read(t, []format.Field{field("skip", vector.IntValue(1))}, book(recalculating, "=X1→\na|b\n1|2")), columns, "1|2")
	wantLines(t, read(t, []format.Field{field("header", vector.BoolValue(true))}, book(recalculating, "a|=X1→\n1|2")), `cannot read "stdin": the formula "=X1" in cell B1...`)
}

func TestIntervalsReadBack(t *testing.T) {
	intervals := []calendar.Interval{{Micros: 100 * calendar.Hour}, {Days: 1, Micros: 1000}, {Months: 1}, {Micros: -calendar.Minute}, {Micros: 1}}
	v := vector.New(vector.Interval.Type(), len(intervals))
	for i, interval := range intervals {
		v.SetInterval(i, interval)
	}
	wantLines(t, read(t, nil, written(t, vectortest.Batch(v), "took")), "took INTERVAL", "100:00:00", "24:00:00.001", "1 month", "-00:01:00", "00:00:00.000001")
}

func TestTypesThatExcelLacks(t *testing.T) {
	berlin, _ := calendar.ZoneNamed([]byte("Europe/Berlin"))
	instant, nanos := vector.TimestampTZ.Type().InZone(berlin), vector.TimestampNS.Type()
	change := calendar.Days(2025, 10, 26)*calendar.Day + calendar.Hour
	list := vector.NestedValue(vector.ListType(vector.Varchar.Type()), vector.TextValue("<"))
	for _, c := range []struct {
		value vector.Value
		want  string
	}{
		{vector.Value{Type: instant, Int: change + calendar.Hour*8}, "><v>45956.416666666664</v>"},
		{vector.Value{Type: instant, Int: change - calendar.Hour}, ">2025-10-26 02:00:00+02</t>"},
		{vector.Value{Type: nanos, Int: calendar.Day * 500}, "><v>25569.5</v>"},
		{vector.Value{Type: nanos, Int: 1}, ">1970-01-01 00:00:00.000000001</t>"},
		{vector.Value{Type: vector.Blob.Type(), Text: "\xff"}, `>\xFF</t>`},
		{list, `>[&#34;&#60;&#34;]</t>`},
	} {
		if cell := partOf(t, written(t, vectortest.Batch(c.value.Repeat(1)), "a"), firstSheet); !strings.Contains(cell, c.want) {
			t.Errorf("%s gives %s", c.value, cell)
		}
	}
	long := vector.NestedValue(list.Type, vector.TextValue(strings.Repeat("x", maxCharacters)))
	if err := write(io.Discard, vectortest.Batch(long.Repeat(1)), "l"); err == nil || !strings.Contains(err.Error(), "32771 characters") {
		t.Errorf("got the error %v", err)
	}
}
