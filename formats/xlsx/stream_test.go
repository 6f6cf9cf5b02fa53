package xlsx

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// parsed returns a sheet's cells, read through a buffer of some size.
func parsed(sheet string, buffer int, onlyGeneral bool) (cells []string, _ error) {
	p := &sheetParser{onlyGeneral: onlyGeneral, visit: func(c *storedCell) error {
		cells = append(cells, fmt.Sprintf("%d %d %d %d %q", c.row, c.column, c.kind, c.style, c.value))
		return nil
	}}
	p.scanner = &scanner{source: strings.NewReader(sheet), buffer: make([]byte, 0, buffer), longest: 1 << 20}
	p.elements()
	return cells, p.err
}

func TestCellsAreThoseThatEncodingXMLFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	text := func() string {
		return pick("1", "-2.5E-3", "é", " a ", "&lt;&#x41;&#66;&amp;", "a\r\nb\rc", "<![CDATA[<&>]]>", "x<!-- <c> -->y") + pick("", "", "7", ">")
	}
	for range 200 {
		sheet := "<?xml version='1.0'?>\n<sheetData>"
		for row := 1; row <= 5; row++ {
			sheet += fmt.Sprintf(`<row r="%d"%s>`, row, pick("", ` a='>"'`, " "))
			for _, letters := range []string{"A", "Z", "XFD"} {
				sheet += fmt.Sprintf(`<c r="%s%d"%s`, letters, row, pick("", ` s="12"`, ` s = '3'`)) + pick(
					"/>", "></c>", "><v/></c >", "><v>"+text()+"</v></c>", ` t="s"><v>`+text()+"</v></c>",
					` t="inlineStr"><is><t`+pick("", ` xml:space="preserve"`)+">"+text()+"</t></is></c>") + pick("", "", "\n")
			}
			sheet += "</row>"
		}
		sheet += "</sheetData>"
		var decoded struct {
			Cells []struct {
				Name   string `xml:"r,attr"`
				Kind   string `xml:"t,attr"`
				Style  int    `xml:"s,attr"`
				Value  string `xml:"v"`
				Inline string `xml:"is>t"`
			} `xml:"row>c"`
		}
		noError(t, xml.Unmarshal([]byte(sheet), &decoded))
		var want []string
		for _, c := range decoded.Cells {
			if column, row, _ := parseCellName(c.Name); c.Value+c.Inline != "" {
				want = append(want, fmt.Sprintf("%d %d %d %d %q", row, column, kindOf([]byte(c.Kind)), c.Style, c.Value+c.Inline))
			}
		}
		for _, buffer := range []int{1, 1 + r.IntN(100), len(sheet) + 1} {
			for _, onlyGeneral := range []bool{false, true} {
				if got, err := parsed(sheet, buffer, onlyGeneral); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s\ngives %q (error %v), want\n%q", sheet, got, err, want)
				}
			}
		}
	}
}

// Under this limit all blocks and nearly all shared strings are on disk.
const littleMemory = 4000

func TestLayoutHoldsAcrossBlocks(t *testing.T) {
	const rows, label = 3 * format.BatchSize, 1000 // the rows of one merged cell
	var sheet, shared, merges strings.Builder
	want := []string{"stdin: skipped each row that is a repeated header...", `stdin: skipped the total...`, "ort VARCHAR|name VARCHAR|n BIGINT"}
	for i := range rows {
		fmt.Fprintf(&shared, "<si><t>name %s</t></si>", columnLetters(i+1))
	}
	const header = `<row><c t="str"><v>ort</v></c><c t="str"><v>name</v></c><c t="str"><v>n</v></c></row>`
	number, total := 0, 0
	for i := range rows {
		if i%(4*label) == 0 {
			sheet.WriteString(header)
			number++
		}
		first := "<c/>"
		if number++; i%label == 0 {
			first = fmt.Sprintf(`<c t="str"><v>%s</v></c>`, columnLetters(i/label+1))
			fmt.Fprintf(&merges, `<mergeCell ref="A%d:A%d"/>`, number, number+min(label, rows-i)-1)
		}
		name, n := i*31%rows, 1000+i%7
		fmt.Fprintf(&sheet, `<row>%s<c t="s"><v>%d</v></c><c><v>%d</v></c></row>`, first, name, n)
		want, total = append(want, fmt.Sprintf("%s|name %s|%d", columnLetters(i/label+1), columnLetters(name+1), n)), total+n
	}
	file := zipped(t, map[string]string{
		firstSheet:             fmt.Sprintf(`<w><sheetData>%s<row><c t="str"><v>Total</v></c><c/><c><v>%d</v></c></row></sheetData>%s</w>`, &sheet, total, &merges),
		"xl/sharedStrings.xml": "<sst>" + shared.String() + "</sst>",
	})
	for _, memory := range []int64{0, littleMemory} {
		wantLines(t, readWithin(t, memory, nil, file), want...)
	}
}

func TestCellsFarApart(t *testing.T) {
	row := func(number int, first, last string) string {
		return fmt.Sprintf(`<row r="%d"><c r="A%[1]d"%s</v></c><c r="XFD%[1]d"%[3]s</v></c></row>`, number, first, last)
	}
	sheet := "<sheetData>" + row(1, ` t="str"><v>a`, ` t="str"><v>z`) + row(2, "><v>1", "><v>2") + row(maxRows, "><v>3", "><v>4") + "</sheetData>"
	wantLines(t, read(t, nil, zipped(t, map[string]string{firstSheet: sheet})), "a BIGINT|z BIGINT", "1|2", "3|4")
}

func TestATotalIsFoundInFarColumnsOfASparseSheet(t *testing.T) {
	const width, rows = 300, 40
	var header []string
	for i := range width {
		header = append(header, "h"+columnLetters(i+1))
	}
	lines, sum := strings.Join(header, "|"), 0
	for i := range rows {
		lines += fmt.Sprintf("\nx%d%s%d", i, strings.Repeat("|", width-1), 1000+i*i)
		sum += 1000 + i*i
	}
	got := read(t, nil, zipped(t, map[string]string{firstSheet: sheetXML(fmt.Sprint(lines, "\nTotal", strings.Repeat("|", width-1), sum))}))
	wantLines(t, got[:1], `stdin: skipped the total "Total`+strings.Repeat(",", 75)+`"...; extra_rows => 'keep' reads it`)
	wantLines(t, got[min(rows+1, len(got)):], "x39|...")
}

func TestValuesAsOtherProgramsSpellThem(t *testing.T) {
	const styles = `<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="21"/></cellXfs></styleSheet>`
	for _, c := range [][4]string{
		{`t="b"`, "FALSE", "BOOLEAN", "false"},
		{`t="b"`, " 0 ", "BOOLEAN", "false"},
		{`t="b"`, "-1", "BOOLEAN", "true"},
		{`s="1"`, "\n 46053\n", "DATE", "2026-01-31"},
		{`s="1" t="d"`, "2024-01-02T00:00:00", "DATE", "2024-01-02"},
		{`s="2" t="d"`, "2024-01-02T03:04:04.99999999999575", "TIMESTAMP", "2024-01-02 03:04:05"},
		{`s="3" t="d"`, "12:29:59.99999999999680", "TIME", "12:30:00"},
		{`s="3" t="d"`, "1899-12-31T12:30:00", "TIME", "12:30:00"},
	} {
		sheet := fmt.Sprintf(`<sheetData><row><c t="str"><v>a</v></c></row><row><c %s><v>%s</v></c></row></sheetData>`, c[0], c[1])
		wantLines(t, read(t, nil, zipped(t, map[string]string{firstSheet: sheet, stylesPart: styles})), "a "+c[2], c[3])
	}
}

func TestWhatOutgrowsMemoryIsRefused(t *testing.T) {
	const fault, limit = `cannot read "stdin": `, " is longer than the limit of 8 MB..."
	megabyte := strings.Repeat("x", 1<<20)
	for want, parts := range map[string]map[string]string{
		"a cell": {firstSheet: sheetXML(strings.Repeat(megabyte, 9))},
		"a row": {
			firstSheet:             "<sheetData><row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 1000) + "</row></sheetData>",
			"xl/sharedStrings.xml": "<sst><si><t>" + megabyte + "</t></si></sst>",
		},
	} {
		wantLines(t, readWithin(t, littleMemory, nil, zipped(t, parts)), fault+want+limit)
	}
}

// countdown is cancelled once it has been asked some times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingAnyPassIsNoOtherFault(t *testing.T) {
	stream := input.NewStream(bytes.NewReader(zipped(t, map[string]string{firstSheet: sheetXML("a|b\nx|1\n|2\ny|=SUM(B2:B3)→", "A2:A3")})), "")
	for left := 0; ; left++ {
		ctx := &countdown{Context: t.Context()}
		ctx.left.Store(int64(left))
		file := input.Stdin(stream)
		file.Workers = 2
		d, err := Open(ctx, format.Call{Files: []*input.File{file}, Options: format.NewOptions("read_xlsx", nil), Notice: func(string) {}})
		if ctx.left.Load() >= 0 {
			if noError(t, err); d.EstimatedRows() != 2 {
				t.Errorf("there are %d rows", d.EstimatedRows())
			}
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelling after %d checks gives %v", left, err)
		}
	}
}

func TestAFlippedBitGivesNoOtherValues(t *testing.T) {
	var file bytes.Buffer
	day := vector.Value{Type: vector.Date.Type(), Int: 20484}
	noError(t, write(&file, &vector.Batch{Len: 1, Columns: []*vector.Vector{day.Repeat(1)}}, "day"))
	data := file.Bytes()
	for i := bytes.Index(data, []byte("PK\x01\x02")); i < len(data); i += testenv.Pick(5, 1) { // the directory, which has no checksum
		data[i] ^= 1 << (i % 8)
		if got := read(t, nil, data); len(got) != 1 || !strings.HasPrefix(got[0], "cannot read") {
			wantLines(t, got, "day DATE", "2026-01-31")
		}
		data[i] ^= 1 << (i % 8)
	}
}
