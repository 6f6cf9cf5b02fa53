package xlsx

import (
	"fmt"
	"strings"
)

// The parts of a workbook, by ECMA-376.
const (
	workbookPart = "xl/workbook.xml"
	stylesPart   = "xl/styles.xml"
	sheetPart    = "xl/worksheets/sheet%d.xml"
	notesPart    = "xl/worksheets/notes.xml"

	schemas       = "http://schemas.openxmlformats.org/"
	mainSpace     = schemas + "spreadsheetml/2006/main"
	relationSpace = schemas + "officeDocument/2006/relationships"
	relationsTag  = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	typesXML = `<Types xmlns="` + schemas + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/` + workbookPart + `" ContentType="` + contentType + `sheet.main+xml"/>` +
		`<Override PartName="/` + stylesPart + `" ContentType="` + contentType + `styles+xml"/>%s</Types>`
	sheetTypeXML        = `<Override PartName="/%s" ContentType="` + contentType + `worksheet+xml"/>`
	archiveRelationsXML = relationsTag +
		`<Relationship Id="rId1" Type="` + relationSpace + `/officeDocument" Target="` + workbookPart + `"/></Relationships>`
	workbookRelationsXML = relationsTag + `%s<Relationship Id="rId0" Type="` + relationSpace + `/styles" Target="styles.xml"/></Relationships>`
	sheetRelationXML     = `<Relationship Id="rId%d" Type="` + relationSpace + `/worksheet" Target="%s"/>`
	workbookXML          = `<workbook xmlns="` + mainSpace + `" xmlns:r="` + relationSpace + `"><bookViews><workbookView/></bookViews><sheets>%s</sheets></workbook>`
	sheetEntryXML        = `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`

	// stylesXML takes the number and list of format codes, and of cell styles.
	stylesXML = `<styleSheet xmlns="` + mainSpace + `"><numFmts count="%d">%s</numFmts>` +
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="%d">%s</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
	cellStyleXML = `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1" applyAlignment="1">%s</xf>`

	// sheetStartXML takes selectedXML and frozenXML or nothing, and the list of columns.
	sheetStartXML = `<worksheet xmlns="` + mainSpace + `"><sheetViews><sheetView %sworkbookViewId="0">%s</sheetView></sheetViews><cols>%s</cols><sheetData>`
	selectedXML   = `tabSelected="1" `
	frozenXML     = `<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>`
	sheetEndXML   = `</sheetData>%s</worksheet>`
	pageHeaderXML = `<headerFooter><oddHeader>&amp;C%s</oddHeader></headerFooter>`
)

// The styles of cells after the default. Then comes one for each format code.
const (
	headerStyle = 1 + iota
	rightHeaderStyle
	titleStyle
	proseStyle
	firstCodeStyle
)

func escaped(text string) string { return string(appendEscaped(nil, []byte(text))) }

// parts returns the name and XML of each part but the sheets.
func (b *Book) parts() [][2]string {
	var types, relations, entries strings.Builder
	for i, s := range b.sheets {
		fmt.Fprintf(&types, sheetTypeXML, s.part)
		fmt.Fprintf(&relations, sheetRelationXML, i+1, strings.TrimPrefix(s.part, "xl/"))
		fmt.Fprintf(&entries, sheetEntryXML, escaped(s.name), i+1)
	}
	return [][2]string{
		{"[Content_Types].xml", fmt.Sprintf(typesXML, &types)}, {"_rels/.rels", archiveRelationsXML},
		{workbookPart, fmt.Sprintf(workbookXML, &entries)}, {"xl/_rels/workbook.xml.rels", fmt.Sprintf(workbookRelationsXML, &relations)},
		{stylesPart, b.stylesXML()},
	}
}

func (b *Book) stylesXML() string {
	const plain, bold = 0, 1
	const generalID, textID, firstCodeID = 0, 49, 164 // those below the last are built in
	const wrapped, right = `<alignment vertical="top" wrapText="1"/>`, `<alignment horizontal="right"/>`
	var formats, styles strings.Builder
	fmt.Fprintf(&styles, cellStyleXML, generalID, plain, "")
	fmt.Fprintf(&styles, cellStyleXML, textID, bold, "")
	fmt.Fprintf(&styles, cellStyleXML, textID, bold, right)
	fmt.Fprintf(&styles, cellStyleXML, textID, bold, wrapped)
	fmt.Fprintf(&styles, cellStyleXML, textID, plain, wrapped)
	for i, code := range b.codes {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstCodeID+i, escaped(code))
		alignment := right // also for a number that is written as text
		if code == "@" {
			alignment = ""
		}
		fmt.Fprintf(&styles, cellStyleXML, firstCodeID+i, plain, alignment)
	}
	return fmt.Sprintf(stylesXML, len(b.codes), &formats, firstCodeStyle+len(b.codes), &styles)
}

// startXML returns the sheet up to its rows.
func (s *sheetWriter) startXML(isSelected bool) string {
	var selected, frozen string
	if isSelected {
		selected = selectedXML
	}
	if !s.isNotes {
		frozen = frozenXML
	}
	var columns strings.Builder
	for i, width := range s.widths {
		const narrowest, widest = 6, 255
		// The rest is for bold letters, and for a font that stands in for Calibri.
		fmt.Fprintf(&columns, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, min(max(width+width/8+3, narrowest), widest))
	}
	return fmt.Sprintf(sheetStartXML, selected, frozen, &columns)
}
