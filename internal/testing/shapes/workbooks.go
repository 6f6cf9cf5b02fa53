package shapes

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/flate"
)

// workbookJobs try the reader and the writer of Excel's files.
func workbookJobs() []Job {
	const sum = "SELECT count(*), max(length(s)) FROM read_xlsx('%s')"
	readBack := func(name string, from Input, query, check, want string) Job {
		script := fmt.Sprintf("%s INTO 'out/a.xlsx' (format => 'xlsx'); SELECT %s FROM read_xlsx('out/a.xlsx')", query, check)
		return Job{Name: name, Inputs: []Input{from}, SQL: script, Want: want}
	}
	header := `<row><c t="str"><v>id</v></c><c t="str"><v>s</v></c></row>`
	strings1000 := workbook("strings.xlsx", func(w *bufio.Writer, scale Scale) {
		fmt.Fprintf(w, `<dimension ref="A1"/><sheetData>%s`, header)
		for id, n := 0, scale.Of(100_000); id < n; id++ {
			fmt.Fprintf(w, `<row><c><v>%d</v></c><c t="s"><v>%d</v></c></row>`, id, id*7919%n)
		}
		fmt.Fprint(w, "</sheetData>")
	}, func(w *bufio.Writer, scale Scale) {
		for id := range scale.Of(100_000) {
			fmt.Fprintf(w, "<si><t>%s%09d</t></si>", strings.Repeat("x", 991), id)
		}
	})
	longCells := workbook("long.xlsx", func(w *bufio.Writer, scale Scale) {
		fmt.Fprintf(w, "<sheetData>%s", header)
		for id := range scale.Of(5000) {
			fmt.Fprintf(w, `<row><c><v>%d</v></c><c t="s"><v>0</v></c></row>`, id)
		}
		fmt.Fprint(w, "</sheetData>")
	}, func(w *bufio.Writer, _ Scale) { fmt.Fprintf(w, "<si><t>%s</t></si>", strings.Repeat("x", 32_767)) })
	farApart := workbook("far.xlsx", func(w *bufio.Writer, scale Scale) {
		fmt.Fprint(w, `<dimension ref="A1:XFD1048576"/><sheetData><row><c t="str"><v>id</v></c><c r="XFD1" t="str"><v>s</v></c></row>`)
		for id := range scale.Of(100_000) {
			fmt.Fprintf(w, `<row><c><v>%d</v></c><c r="XFD%d" t="str"><v>far</v></c></row>`, id, id+2)
		}
		fmt.Fprint(w, "</sheetData>")
	}, nil)
	merged := workbook("merged.xlsx", func(w *bufio.Writer, scale Scale) {
		fmt.Fprintf(w, "<sheetData>%s", header)
		for id := range scale.Of(50_000) {
			fmt.Fprintf(w, `<row><c><v>%d</v></c><c t="s"><v>0</v></c></row><row><c><v>%[1]d</v></c></row>`, id)
		}
		fmt.Fprint(w, "</sheetData><mergeCells>")
		for id := range scale.Of(50_000) {
			fmt.Fprintf(w, `<mergeCell ref="B%d:B%d"/>`, 2*id+2, 2*id+3)
		}
		fmt.Fprint(w, "</mergeCells>")
	}, func(w *bufio.Writer, _ Scale) { fmt.Fprintf(w, "<si><t>%s</t></si>", strings.Repeat("x", 1000)) })
	sheets := Input{Name: "sheets.xlsx", Make: func(ctx context.Context, s Site, path string) error {
		return s.run(ctx, io.Discard, strings.Repeat("SELECT 'x' AS s;\n", s.Scale.Of(1000))+"SELECT 'last' AS s", s.Mrql, "-o", path)
	}}
	return []Job{
		{Name: "xlsx-shared-strings", Inputs: []Input{strings1000}, SQL: fmt.Sprintf(sum, strings1000.Name) + " WHERE right(s, 9)::BIGINT = id * 7919 % ${100000}", Want: "${100000},1000"},
		{Name: "xlsx-long-cells", Inputs: []Input{longCells}, SQL: fmt.Sprintf(sum, longCells.Name), Want: "${5000},32767"},
		{Name: "xlsx-far-apart", Inputs: []Input{farApart}, SQL: fmt.Sprintf(sum, farApart.Name), Want: "${100000},3"},
		{Name: "xlsx-merged", Inputs: []Input{merged}, SQL: fmt.Sprintf(sum, merged.Name) + " WHERE s IS NOT NULL", Want: "${100000},1000"},
		{Name: "xlsx-sheets", Inputs: []Input{sheets}, SQL: "SELECT s FROM read_xlsx('sheets.xlsx', sheet => ${1000} + 1)", Want: "last"},
		readBack("xlsx-write-long", longRows(), "SELECT id, right(s, 30000) AS a, left(s, 30000) AS b FROM 'long.csv'", "count(*), max(length(a || b))", "${2000},60000"),
		readBack("xlsx-write-wide", wideRows(), "FROM 'wide.csv' WHERE id % 5 = 1", "count(*), max(c1)", "${2000},996"),
	}
}

func workbook(name string, sheet, sharedStrings func(*bufio.Writer, Scale)) Input {
	return Input{Name: name, Make: func(_ context.Context, s Site, path string) error {
		return WriteWorkbook(path, func(w *bufio.Writer) { sheet(w, s.Scale) }, func(w *bufio.Writer) {
			if sharedStrings != nil {
				sharedStrings(w, s.Scale)
			}
		})
	}}
}

// WriteWorkbook writes a workbook from the XML within its one sheet, and then within its shared strings. Style 1 is a date.
func WriteWorkbook(path string, sheet, sharedStrings func(*bufio.Writer)) error {
	const (
		schemas   = "http://schemas.openxmlformats.org/"
		main      = schemas + "spreadsheetml/2006/main"
		related   = schemas + "officeDocument/2006/relationships"
		relations = schemas + "package/2006/relationships"
		relation  = `<Relationship Id="%s" Type="` + related + `/%[1]s" Target="%s.xml"/>`
		override  = `<Override PartName="/xl/%s.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>`
	)
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
	add := func(name, root, space string, write func(*bufio.Writer)) {
		part, failure := archive.Create(name)
		if err = errors.Join(err, failure); err == nil {
			w := bufio.NewWriterSize(part, 1<<16)
			fmt.Fprintf(w, "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\r\n<%s xmlns=%q xmlns:r=%q xmlns:x14ac=%q>",
				root, space, related, "http://schemas.microsoft.com/office/spreadsheetml/2009/9/ac")
			write(w)
			fmt.Fprintf(w, "</%s>", root)
			err = w.Flush()
		}
	}
	add("[Content_Types].xml", "Types", schemas+"package/2006/content-types", func(w *bufio.Writer) {
		fmt.Fprint(w, `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`)
		for _, part := range [][2]string{{"workbook", "sheet.main"}, {"worksheets/sheet1", "worksheet"}, {"styles", "styles"}, {"sharedStrings", "sharedStrings"}} {
			fmt.Fprintf(w, override, part[0], part[1])
		}
	})
	add("_rels/.rels", "Relationships", relations, func(w *bufio.Writer) { fmt.Fprintf(w, relation, "officeDocument", "xl/workbook") })
	add("xl/_rels/workbook.xml.rels", "Relationships", relations, func(w *bufio.Writer) {
		for _, part := range [][2]string{{"worksheet", "worksheets/sheet1"}, {"styles", "styles"}, {"sharedStrings", "sharedStrings"}} {
			fmt.Fprintf(w, relation, part[0], part[1])
		}
	})
	add("xl/workbook.xml", "workbook", main, func(w *bufio.Writer) {
		fmt.Fprint(w, `<sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets>`)
	})
	add("xl/styles.xml", "styleSheet", main, func(w *bufio.Writer) { fmt.Fprint(w, `<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>`) })
	add("xl/worksheets/sheet1.xml", "worksheet", main, sheet)
	add("xl/sharedStrings.xml", "sst", main, sharedStrings)
	return errors.Join(err, archive.Close(), file.Close())
}
