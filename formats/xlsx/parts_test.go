package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"
)

func TestWhatIsNoCellName(t *testing.T) {
	for _, name := range []string{"", "A", "7", "7A", "AAAAAAAAAAAAAAAAAAAA1"} {
		if _, _, err := parseCellName(name); err == nil {
			t.Errorf("%q is taken for a cell", name)
		}
	}
}

// The parts of a workbook of one sheet.
var (
	firstSheet     = fmt.Sprintf(sheetPart, 1)
	oneSheetXML    = fmt.Sprintf(workbookXML, fmt.Sprintf(sheetEntryXML, "Sheet1", 1))
	oneRelationXML = fmt.Sprintf(workbookRelationsXML, fmt.Sprintf(sheetRelationXML, 1, "worksheets/sheet1.xml"))
)

// zipped returns a workbook of one date, with some parts changed. An empty one is left out.
func zipped(t testing.TB, changes map[string]string) []byte {
	t.Helper()
	parts := map[string]string{
		"_rels/.rels": archiveRelationsXML, workbookPart: oneSheetXML, "xl/_rels/workbook.xml.rels": oneRelationXML,
		stylesPart: `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
		firstSheet: `<sheetData><row><c t="str"><v>a</v></c></row><row><c s="1"><v>46053</v></c></row></sheetData>`,
	}
	maps.Copy(parts, changes)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range parts {
		if text != "" {
			part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
			noError(t, err)
			_, err = io.WriteString(part, text)
			noError(t, err)
		}
	}
	noError(t, archive.Close())
	return file.Bytes()
}

func TestPartsAsOtherProgramsWriteThem(t *testing.T) {
	const fault, relations = `cannot read "stdin": `, "xl/_rels/workbook.xml.rels"
	withSheet := func(sheet string) map[string]string {
		return map[string]string{workbookPart: strings.Replace(oneSheetXML, "</sheets>", sheet+"</sheets>", 1)}
	}
	withoutStyles := strings.Replace(oneRelationXML, `/styles"`, `/theme"`, 1)
	date, number := []string{"a DATE", "2026-01-31"}, []string{"a BIGINT", "46053"}
	for _, c := range []struct {
		changes map[string]string
		want    []string
	}{
		{nil, date},
		{map[string]string{
			stylesPart: `<styleSheet><numFmts><numFmt numFmtId="171" formatCode='` + booleanCode + `'/></numFmts><cellXfs><xf/><xf numFmtId="171"/></cellXfs></styleSheet>`,
			firstSheet: `<sheetData><row><c t="str"><v>a</v></c><c t="str"><v>b</v></c></row><row><c s="1" t="n"><f>TRUE()</f><v>1</v></c><c s="1"><v>5</v></c></row></sheetData>`,
		}, []string{"a BOOLEAN|b BIGINT", "true|5"}},
		{map[string]string{stylesPart: ""}, []string{fault + "the workbook is damaged: its part xl/styles.xml is missing from it"}},
		{map[string]string{stylesPart: "", relations: withoutStyles}, []string{fault + "the workbook is damaged: the style of cell A2 is missing..."}},
		{map[string]string{stylesPart: "", relations: withoutStyles, firstSheet: sheetXML("a\n46053")}, number},
		{map[string]string{relations: strings.Replace(oneRelationXML, `/styles" Target="styles`, `/sharedStrings" Target="texts`, 1)},
			[]string{fault + "the workbook is damaged: its part xl/texts.xml is missing from it"}},
		{map[string]string{firstSheet: strings.Replace(sheetXML("a\n1"), "</worksheet>", "<tableParts><tablePart/></tableParts></worksheet>", 1)},
			[]string{fault + "the workbook is damaged: a table of the sheet 'Sheet1' is missing from it"}},
		{map[string]string{"xl/Worksheets/sheet1.xml": sheetXML("a\n1")}, []string{fault + "the workbook is damaged: it has two parts named..."}},
		{map[string]string{firstSheet: strings.Replace(sheetXML("a\n46053"), "<sheetData>", `<dimension ref="B7:XFD1048576"/><sheetData>`, 1)}, number},
		{map[string]string{firstSheet: "\xff\xfe" + strings.Join(strings.Split(sheetXML("a\n46053"), ""), "\x00") + "\x00"}, number},
		{map[string]string{firstSheet: `<sheetData><row><c t="str"><v>a</v></c></row><row><c t="inlineStr"><v>0</v><is><t>x</t></is></c></row>` +
			`<row><c t="inlineStr"><is><t>y</t></is><v>y</v></c></row><row><c t="inlineStr"><v>z</v></c></row></sheetData>`}, []string{"a VARCHAR", "x", "y", "z"}},
		{map[string]string{firstSheet: `<sheetData><row><c t="str"><v>a</v></c></row><row><c t="str"><f>B2</f></c></row></sheetData>`},
			[]string{"a BIGINT", `stdin: the formula "=B2" in cell A2 has no saved value...`}},
		{map[string]string{workbookPart: "", `XL\Workbook.xml`: oneSheetXML}, date},
		{map[string]string{workbookPart: strings.ReplaceAll(oneSheetXML, schemas, "http://purl.oclc.org/ooxml/")}, date},
		{map[string]string{workbookPart: strings.Replace(xml.Header, "UTF-8", "windows-1252", 1) + strings.Replace(oneSheetXML, "Sheet1", "\xe9t\xe9", 1)}, date},
		{map[string]string{stylesPart: `<s><numFmts><numFmt numFmtId="56" formatCode="0"/></numFmts><cellXfs><xf/><xf numFmtId="56"/></cellXfs></s>`}, number},
		{map[string]string{stylesPart: "<styleSheet><cellXfs>"}, []string{fault + "the workbook is damaged..."}},
		{map[string]string{firstSheet: ""}, []string{fault + "the workbook is damaged: the sheet 'Sheet1' is missing from it"}},
		{withSheet(`<sheet name="Lost" r:id="rId9"/>`), []string{fault + "it has the sheets 'Sheet1', 'Lost'..."}},
		{withSheet(`<sheet name="Module1" state="veryHidden" r:id=""/>`), date},
		{map[string]string{
			relations:  strings.Replace(oneRelationXML, "styles.xml", "/xl/../a%20b.xml", 1),
			"/a b.xml": `<s><cellXfs><xf/><xf numFmtId="15"/></cellXfs></s>`,
		}, date},
		{map[string]string{"_rels/.rels": strings.Replace(archiveRelationsXML, ".xml", ".bin", 1), "xl/workbook.bin": "\x83"}, []string{fault + "it is a binary .xlsb workbook..."}},
		{map[string]string{
			"xl/sharedStrings.xml": "<sst><si><t>_xD83D__xDE00__x005F_x0041_</t></si></sst>", // which no relation names
			firstSheet:             `<sheetData><row><c t="str"><v>a</v></c></row><row><c t="s"><v>0</v></c></row></sheetData>`,
		}, []string{"a VARCHAR", "😀_x0041_"}},
		{map[string]string{workbookPart: "", "_rels/.rels": ""}, []string{fault + "it is a ZIP archive without the sheets..."}},
	} {
		wantLines(t, read(t, nil, zipped(t, c.changes)), c.want...)
	}
	wantLines(t, read(t, nil, bytes.Replace(zipped(t, nil), []byte("46053"), []byte("46054"), 1)), fault+"the workbook is damaged: zip: checksum error")
}
