package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/vector"
)

const (
	maxRows    = excelize.TotalRows
	maxColumns = excelize.MaxColumns

	sheetPart = "xl/worksheets/sheet1.xml"
)

var errTooManyRows = errors.New("the result has more than the 1,048,575 rows that fit below the header of an Excel sheet; write .csv or .parquet, or add a LIMIT")

// Writer writes a workbook of one sheet, in which no cell is a formula.
//
// The library makes the workbook around an empty sheet, and the rows are
// streamed into that. Its own stream would cut every number after 15 digits.
type Writer struct {
	archive *zip.Writer
	sheet   io.Writer
	tail    []byte // the sheet's XML after its rows

	columns []vector.Column
	letters []string
	styles  []int
	rows    int // so far, with the header
	xml     []byte
}

// NewWriter starts a workbook, with a header row.
func NewWriter(out io.Writer, columns []vector.Column) (*Writer, error) {
	if len(columns) > maxColumns {
		return nil, fmt.Errorf("the result has %d columns, and an Excel sheet holds %d", len(columns), maxColumns)
	}
	w := &Writer{archive: zip.NewWriter(out), columns: columns}
	empty, bold, err := w.emptyWorkbook()
	if err == nil {
		err = w.startSheet(empty)
	}
	if err != nil {
		return nil, err
	}
	header, styles := &vector.Batch{Len: 1}, make([]int, len(columns))
	for i, column := range columns {
		header.Columns, styles[i] = append(header.Columns, vector.TextValue(column.Name).Repeat(1)), bold
	}
	return w, w.writeRows(header, styles)
}

// emptyWorkbook returns a workbook that is laid out for the columns, and the style of its header.
func (w *Writer) emptyWorkbook() (_ []byte, bold int, err error) {
	book := excelize.NewFile()
	defer book.Close() //nolint:errcheck // it has no files
	sheet := book.GetSheetName(0)
	for i, column := range w.columns {
		code := formatCode(column.Type)
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		letters, _ := excelize.ColumnNumberToName(i + 1)
		// A number or date that is wider than its column would show as ####.
		const narrowest, widest = 16, 40
		if err := errors.Join(err, book.SetColWidth(sheet, letters, letters, float64(min(max(len(column.Name), len(code), narrowest), widest)+2))); err != nil {
			return nil, 0, err
		}
		w.letters, w.styles = append(w.letters, letters), append(w.styles, style)
	}
	bold, err = book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	var file bytes.Buffer
	err = errors.Join(err, book.SetSheetDimension(sheet, ""),
		book.SetPanes(sheet, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}), book.Write(&file))
	return file.Bytes(), bold, err
}

func formatCode(t vector.Type) string {
	switch {
	case t.IsInteger():
		return "0"
	case t.Kind == vector.Decimal && t.Scale <= excelDigits:
		return "0." + strings.Repeat("0", int(t.Scale))
	case t.Kind == vector.Date:
		return "yyyy-mm-dd"
	case t.Kind == vector.Timestamp:
		return "yyyy-mm-dd hh:mm:ss"
	case t.Kind == vector.Varchar:
		return "@" // so that editing the cell does not make it a formula or a number either
	}
	return "General"
}

// startSheet copies an empty workbook as far as the place of its rows.
func (w *Writer) startSheet(empty []byte) error {
	parts, err := zip.NewReader(bytes.NewReader(empty), int64(len(empty)))
	if err != nil {
		return err
	}
	for _, part := range parts.File {
		if part.Name == sheetPart {
			continue
		}
		if err := w.archive.Copy(part); err != nil {
			return err
		}
	}
	xml, err := fs.ReadFile(parts, sheetPart)
	if err != nil {
		return err
	}
	at := bytes.Index(xml, []byte("</sheetData>"))
	if w.sheet, err = w.archive.Create(sheetPart); err == nil {
		_, err = w.sheet.Write(xml[:at])
	}
	w.tail = xml[at:]
	return err
}

// Write adds rows to the sheet.
func (w *Writer) Write(rows *vector.Batch) error {
	if w.rows+rows.Len > maxRows {
		return errTooManyRows
	}
	return w.writeRows(rows, w.styles)
}

func (w *Writer) writeRows(rows *vector.Batch, styles []int) (err error) {
	xml := w.xml[:0]
	for row := range rows.Len {
		w.rows++
		number := strconv.Itoa(w.rows)
		xml = append(append(append(xml, `<row r="`...), number...), `">`...)
		for i, v := range rows.Columns {
			if v.IsNull(row) {
				continue
			}
			xml = append(append(append(append(xml, `<c r="`...), w.letters[i]...), number...), `" s="`...)
			if xml, err = appendCell(append(strconv.AppendInt(xml, int64(styles[i]), 10), '"'), v, row); err != nil {
				return fmt.Errorf("row %d of the sheet, column %s: the text %s %w", w.rows, format.Printable(w.columns[i].Name), format.Quote(string(v.Text(row))), err)
			}
		}
		xml = append(xml, "</row>"...)
	}
	w.xml = xml
	_, err = w.sheet.Write(xml)
	return err
}

// Close completes the workbook, and leaves its writer open.
func (w *Writer) Close() error {
	if _, err := w.sheet.Write(w.tail); err != nil {
		return err
	}
	return w.archive.Close()
}
