package xlsx

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture returns the bytes of a file that testdata/make.py wrote.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".xlsx"))
	noError(t, err)
	return data
}

// read returns any notices, the columns, and then the rows or the error.
func read(t testing.TB, options []format.Field, files ...[]byte) []string {
	return readWithin(t, 0, options, files...)
}

func readWithin(t testing.TB, memory int64, options []format.Field, files ...[]byte) (lines []string) {
	call := format.Call{Options: format.NewOptions("read_xlsx", options), Notice: func(text string) { lines = append(lines, text) }}
	for _, data := range files {
		call.Files = append(call.Files, input.Stdin(input.NewStream(bytes.NewReader(data), "")))
		file := call.Files[len(call.Files)-1]
		if file.Memory, file.Workers = memory, 2; memory != 0 {
			file.Workers = 1
		}
	}
	d, err := Open(t.Context(), call)
	if err != nil {
		return append(lines, err.Error())
	}
	defer d.(*dataset).Free()
	var names []string
	for _, column := range d.Columns() {
		names = append(names, column.Name+" "+column.Type.String())
	}
	lines = append(lines, strings.Join(names, "|"))
	s, err := d.Scan(t.Context(), format.ScanOptions{BatchSize: 2})
	noError(t, err)
	r := s.NewReader()
	for _, _, ok := r.Next(); ok; _, _, ok = r.Next() {
		_, err := r.Read(func(n int, loader vector.Loader) error {
			b := &vector.Batch{Len: n}
			for column := range names {
				v, err := loader.Load(column, nil, new(vector.Vector))
				if err != nil {
					return err
				}
				b.Columns = append(b.Columns, v)
			}
			lines = append(lines, vectortest.Rows(b)...)
			return nil
		})
		if err != nil {
			return append(lines, err.Error())
		}
	}
	return lines
}

// wantLines takes a line that ends with ... for any that starts so.
func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		start, open := strings.CutSuffix(want, "...")
		return got == want || open && strings.HasPrefix(got, start)
	}) {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}

func TestValuesInBothDateSystems(t *testing.T) {
	for _, name := range []string{"values", "values1904"} {
		wantLines(t, read(t, nil, fixture(t, name)),
			"day DATE|at TIMESTAMP|clock TIME|elapsed INTERVAL|price DECIMAL(38,3)|share DECIMAL(38,2)|third DOUBLE|zip VARCHAR|code VARCHAR|ok BOOLEAN|name VARCHAR",
			"2026-01-31|2026-01-31 09:30:00.25|09:30:00|36:00:00|1234.567|0.25|0.5|00501|12|true|Ann",
			"1904-01-02|1999-12-31 23:59:59|00:00:01|00:01:00|0.300|1.00|0.3333333333333333|10001|34|false|NA")
	}
}

func TestWorkbooks(t *testing.T) {
	const fault, title = `cannot read "stdin": `, "stdin: skipped 3 lines above the header..."
	const reportColumns = "Region VARCHAR|Units\nsold BIGINT|2025 BIGINT|2026 BIGINT"
	text, number := vector.TextValue, vector.IntValue
	types := func(name, t string) format.Field {
		return format.Field{Name: "types", Value: format.Option{Fields: []format.Field{field(name, text(t))}}}
	}
	for _, c := range []struct {
		name    string
		options []format.Field
		want    []string
	}{
		{"formulas", nil, []string{"n BIGINT|double BIGINT|label VARCHAR|ratio VARCHAR|found BIGINT", "2|4|007|0.5|5", "0|0|NULL|#DIV/0!|NULL", "1|2|8|1|6"}},
		{"formulas", []format.Field{field("nullstr", text("#DIV/0!")), types("label", "BIGINT")},
			[]string{"n BIGINT|double BIGINT|label BIGINT|ratio DECIMAL(38,1)|found BIGINT", "2|4|7|0.5|5", "0|0|NULL|NULL|NULL", "1|2|8|1.0|6"}},
		{"formulas", []format.Field{types("ratio", "DOUBLE")}, []string{"n BIGINT...", `stdin, line 3, column ratio: "#DIV/0!"...`}},
		{"values", []format.Field{field("trim", vector.BoolValue(false)), field("footer", number(1))},
			[]string{"day DATE...", "2026-01-31|2026-01-31 09:30:00.25|09:30:00|36:00:00|1234.567|0.25|0.5|00501|12|true| Ann"}},
		{"uncalculated", nil, []string{"n BIGINT...", `stdin: the formula "=A2*2" in cell B2 has no saved value...`}},
		{"report", nil, []string{title, `stdin: skipped the total "Total,3,,40,60"...`, reportColumns, "north|1|10|20", "south|2|30|40"}},
		{"report", []format.Field{field("footer", number(1))}, []string{title, reportColumns, "north|1|10|20", "south|2|30|40"}},
		{"report", []format.Field{field("footer", number(0)), field("skip", number(3))}, []string{reportColumns, "north|1|10|20", "south|2|30|40", "Total|3|40|60"}},
		{"sheets", nil, []string{fault + "it has the sheets 'First', 'Second'; choose one..."}},
		{"sheets", []format.Field{field("sheet", text("second"))}, []string{"b BIGINT", "2"}},
		{"sheets", []format.Field{field("sheet", number(1)), field("names", text("x"))}, []string{"x BIGINT", "1"}},
		{"sheets", []format.Field{field("sheet", number(1)), field("header", vector.BoolValue(false))}, []string{"column0 VARCHAR", "a", "1"}},
		{"sheets", []format.Field{field("sheet", text("Empty"))}, []string{"stdin is empty", "column0 NULL"}},
		{"sheets", []format.Field{field("sheet", text("Secnd"))}, []string{fault + "it has no sheet 'Secnd'; did you mean 'Second'?"}},
		{"sheets", []format.Field{field("sheet", number(4))}, []string{fault + "it has no sheet 4, only 'First', 'Empty', 'Second'"}},
		{"sheets", []format.Field{field("sheet", number(0))}, []string{"read_xlsx: the option sheet takes..."}},
		{"hidden", nil, []string{"stdin: read the sheet 'First', and not the hidden 'Second'", "a BIGINT", "1"}},
		{"broken", nil, []string{fault + "the workbook is damaged..."}},
	} {
		wantLines(t, read(t, c.options, fixture(t, c.name)), c.want...)
	}
	good := fixture(t, "values")
	wantLines(t, read(t, nil, good[:len(good)-30]), fault+"the workbook is truncated...")
	wantLines(t, read(t, nil, []byte("a,b\n")), fault+"it is not an Excel workbook...")
	wantLines(t, read(t, nil, []byte("\xd0\xcf\x11\xe0\xa1\xb1")), fault+"it is an old .xls workbook...")
}

func TestStoredNumbers(t *testing.T) {
	for _, c := range []struct{ stored, code, want string }{
		{"0.10000000000000001", "General", "0.1"},
		{"1.1000000000000001E-2", "0.00E+00", "0.011"},
		{"110.00000000000001", "0", "110"},
		{"1234567890.12345", "0", "1234567890.12345"},
		{"1.23456789012345E+18", "0", "1234567890123450000"},
		{"12345678901234567890", "0", "12345678901234567890"},
		{"1E+300", "0", "1e+300"}, {"1.50", "0", "1.5"}, {"007", "0", "7"}, {"-.5", "0", "-0.5"}, {"5.", "0", "5"}, {"1.7976931348623157E+308", "0", "1.7976931348623157e+308"},
		{"5", `0 "days"`, "5"}, {"5", `#,##0\ \m`, "5"}, {"5", "[$kr-41D] 0", "5"}, {"5", "0 kms", "5"},
		{"1", "yyyy-mm-dd", "1900-01-01"}, {"59", "d/m/yy", "1900-02-28"}, {"60", "d/m/yy", "1900-02-29"}, {"61", "[$-409]mmmm", "1900-03-01"},
		{"46053.5", "yyyy-mm-dd", "2026-01-31 12:00:00"},
		{"46053", "m/d/yy h:mm AM/PM", "2026-01-31 00:00:00"},
		{"46053.999999999", "yyyy-mm-dd", "2026-02-01"},
		{"0.500001", "mm:ss.0", "12:00:00.086"},
		{"1.5", "h:mm", "36:00:00"}, {"46053.5", "mm:ss.0", "2026-01-31 12:00:00"},
		{"-1.5", "[h]:mm", "-36:00:00"},
		{"99999999", "yyyy-mm-dd", "99999999"},
	} {
		if got, _ := appendStored(nil, []byte(c.stored), customDisplay(c.code), false); string(got) != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestFastPathsSpellNumbersAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 20_000 {
		x := float64(r.Int64()>>r.IntN(64)) / math.Pow10(r.IntN(22)) * float64(1-2*r.IntN(2)) * (1 + float64(r.IntN(2)*(r.IntN(41)-20))*1e-16)
		stored, d := strconv.AppendFloat(nil, x, "fg"[r.IntN(2)], []int{-1, 2, 16, 17}[r.IntN(4)], 64), []display{asNumber, asDate}[r.IntN(2)]
		got, gotTraits := appendStored(nil, stored, d, false)
		if want, wantTraits := appendParsed(nil, stored, d, false); !bytes.Equal(got, want) || gotTraits != wantTraits {
			t.Fatalf("%s is spelled %s, want %s", stored, got, want)
		}
	}
}

func write(out io.Writer, rows *vector.Batch, names ...string) error {
	var columns []vector.Column
	for i, v := range rows.Columns {
		columns = append(columns, vector.Column{Name: names[i], Type: v.Type})
	}
	w, err := NewTable(out, columns, format.TableOptions{})
	if err != nil {
		return err
	}
	if err := w.Write(rows); err != nil {
		return err
	}
	return w.Close()
}

func written(t *testing.T, rows *vector.Batch, names ...string) []byte {
	t.Helper()
	var file bytes.Buffer
	noError(t, write(&file, rows, names...))
	return file.Bytes()
}

func TestWorkbooksMatchColumnsByName(t *testing.T) {
	a := written(t, vectortest.Batch(vectortest.Column(1), vectortest.Column("x")), "n", "s")
	b := written(t, vectortest.Batch(vectortest.Column(true), vector.Value{Type: vector.DecimalType(1), Int: 25}.Repeat(1)), "ok", "N")
	wantLines(t, read(t, nil, a, b), "n DECIMAL(38,1)|s VARCHAR|ok BOOLEAN", "1.0|x|NULL", "2.5|NULL|true")
}

func TestEveryWrittenRowIsData(t *testing.T) {
	rows := vectortest.Batch(vectortest.Column("x", nil, "y", "Total", nil), vectortest.Column(10, nil, 24, 34, nil))
	wantLines(t, read(t, nil, written(t, rows, "k", "n")), "k VARCHAR|n BIGINT", "x|10", "NULL|NULL", "y|24", "Total|34", "NULL|NULL")
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"=1+1", "@", " ", "\r", "\n", "\t", "_x0041_", "_x005F_", "x0041", "_x0041", "\x1b", "\x00", "\uffff", "_", "<&>", `"`, ",", "é", "😀", "12"}
	types := []vector.Type{
		vector.BigInt.Type(), vector.DecimalType(2), vector.Double.Type(), vector.Date.Type(), vector.Timestamp.Type(), vector.Boolean.Type(), vector.Varchar.Type(),
	}
	const n = 1000
	rows := &vector.Batch{Len: n}
	var columns []string
	names := []string{"id", "=price", "x", "day", "at", "ok", "note"}
	for column, t := range types {
		v := vector.New(t, n)
		for i := range n {
			switch date := calendar.MinDate + r.Int64N(calendar.MaxDate-calendar.MinDate); t.Kind {
			case vector.Double:
				v.Floats[i] = math.Ldexp(r.NormFloat64(), r.IntN(200)-100)
				// Close to a short number, the last digits would be taken for noise.
				if digitsOf(v.Floats[i]) <= excelDigits || strings.Contains(string(v.AppendText(nil, i)), "00") || strings.Contains(string(v.AppendText(nil, i)), "99") {
					v.Floats[i] = 0.5
				}
			case vector.Varchar:
				v.SetText(i, []byte(pieces[r.IntN(len(pieces))]+pieces[r.IntN(len(pieces))]+pieces[r.IntN(len(pieces))]+"."))
			case vector.Date:
				v.Ints[i] = date
			case vector.Timestamp:
				v.Ints[i] = date*calendar.Day + r.Int64N(dayMillis)*1000 + r.Int64N(2)
			case vector.Boolean:
				v.Ints[i] = r.Int64N(2)
			default:
				v.Ints[i] = int64(r.Uint64()) >> r.IntN(64)
			}
			if column > 0 && r.IntN(10) == 0 {
				v.SetNull(i)
			}
		}
		rows.Columns, columns = append(rows.Columns, v), append(columns, names[column]+" "+t.String())
	}
	got, want := read(t, nil, written(t, rows, names...)), append([]string{strings.Join(columns, "|")}, vectortest.Rows(rows)...)
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("line %d is\n%q, want\n%q", i, got[i], want[i])
		}
	}
}

func TestWhatExcelCannotHoldIsRefused(t *testing.T) {
	noError(t, write(io.Discard, vectortest.Batch(vectortest.Column(strings.Repeat("é", 32767))), "a"))
	for want, v := range map[string]*vector.Vector{
		"has 32768 characters": vectortest.Column(strings.Repeat("😀", 16384)),
		"not UTF-8":            vectortest.Column("caf\xe9"),
		"1,048,575 rows":       vector.New(vector.BigInt.Type(), 1<<20),
	} {
		if err := write(io.Discard, vectortest.Batch(v), "a"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

const looseSheet = `<x:worksheet xmlns:x="x"><x:sheetData>
	<x:row><x:c t="s"><x:v>1</x:v></x:c> <x:c/> <x:c t="inlineStr"><x:is><x:r><x:t>a_x000D_</x:t></x:r> <x:r><x:t>b</x:t></x:r></x:is></x:c></x:row>
	<x:row r="3"><x:c r="B3" t="d"><x:v>2026-01-31T09:30:00</x:v></x:c><x:c t="b"><x:f>1=1</x:f><x:v>1</x:v></x:c></x:row>
	</x:sheetData></x:worksheet>`

func loose(t testing.TB, sheet string) []byte {
	return zipped(t, map[string]string{firstSheet: sheet, "xl/sharedStrings.xml": `<sst><si><t/></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si></sst>`})
}

func TestCellsWithoutPlacesAndRichText(t *testing.T) {
	wantLines(t, read(t, []format.Field{field("header", vector.BoolValue(true))}, loose(t, looseSheet)), "東京 NULL|column1 TIMESTAMP|a\rb BOOLEAN", "NULL|2026-01-31 09:30:00|true")
	for _, change := range [][2]string{
		{looseSheet[200:], ""}, {"<x:v>1", "<x:v>2"}, {`"3"`, `"9999999"`}, {`"B3"`, `"B1"`}, {`"B3"`, `B3`},
		{">b<", ">a<b<"}, {">b<", ">a&b<"}, {">b<", ">&#xD800;<"}, {">b<", ">\xe9<"}, {"</x:is>", "</x:r>"}, {"<x:c/>", strings.Repeat("<a>", 2000)},
	} {
		wantLines(t, read(t, nil, loose(t, strings.Replace(looseSheet, change[0], change[1], 1))), `cannot read "stdin": the workbook is damaged...`)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(looseSheet)
	f.Add(`<sheetData><row><c><v>1</v></c><c s="1"><v>2.5</v></c></row><row><c t="str"><v>Total</v></c><c><f>A1</f><v>3</v></c></row></sheetData>`)
	f.Add(sheetXML("a|b|\n|c|d\nx|1|=SUM(C4:C5)→0", "A1:A2", "B1:C1"))
	f.Fuzz(func(t *testing.T, sheet string) {
		read(t, []format.Field{field("header", vector.BoolValue(len(sheet)%2 == 0))}, loose(t, sheet))
	})
}

func FuzzCell(f *testing.F) {
	f.Add("46053.5", `[$-409]d "of" mmm\ yy;@`, false)
	f.Add("-1.5E-3", "[h]:mm", true)
	f.Fuzz(func(t *testing.T, stored, code string, is1904 bool) {
		if text, _ := appendStored(nil, []byte(stored), customDisplay(code), is1904); len(text) == 0 && stored != "" {
			t.Errorf("%q was lost", stored)
		}
	})
}
