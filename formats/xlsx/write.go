package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/calendar"
	"github.com/mrql/mrql/vector"
)

// What a sheet can hold.
const (
	maxRows       = excelize.TotalRows
	maxColumns    = excelize.MaxColumns
	maxCharacters = excelize.TotalCellChars
	maxNumber     = 9.99999999999999e307
	minNumber     = 2.2251e-308
	// Spreadsheets disagree on the dates before March 1900.
	firstDate = epoch1900 + falseLeapDay + 1
)

var errTooManyRows = errors.New("the result has more than the 1,048,575 rows that fit below the header of an Excel sheet; write .csv or .parquet, or add a LIMIT")

// Writer writes a workbook of one sheet. No cell of it is a formula.
type Writer struct {
	out     io.Writer
	book    *excelize.File
	sheet   *excelize.StreamWriter
	columns []vector.Column
	styles  []int // for each column
	rows    int   // so far, with the header
	row     []any
}

// NewWriter starts a workbook. The caller must Close or Discard it, since a large one has a file in tempDir.
func NewWriter(out io.Writer, columns []vector.Column, tempDir string) (*Writer, error) {
	if len(columns) > maxColumns {
		return nil, fmt.Errorf("the result has %d columns, and an Excel sheet holds %d", len(columns), maxColumns)
	}
	w := &Writer{out: out, book: excelize.NewFile(excelize.Options{TmpDir: tempDir}), columns: columns, row: make([]any, len(columns))}
	if err := w.start(); err != nil {
		w.Discard()
		return nil, err
	}
	return w, nil
}

func (w *Writer) start() (err error) {
	if w.sheet, err = w.book.NewStreamWriter(w.book.GetSheetName(0)); err != nil {
		return err
	}
	bold, err := w.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	for i, column := range w.columns {
		code, style := formatCode(column.Type), 0
		if code != "" {
			if style, err = w.book.NewStyle(&excelize.Style{CustomNumFmt: &code}); err != nil {
				return err
			}
		}
		if fault := textFault([]byte(column.Name)); fault != "" {
			return fmt.Errorf("the name %s %s", format.Quote(column.Name), fault)
		}
		// A number or date that is wider than its column would show as ####.
		const narrowest, widest = 16, 40
		if err := w.sheet.SetColWidth(i+1, i+1, float64(min(max(len(column.Name), len(code), narrowest), widest)+2)); err != nil {
			return err
		}
		w.styles, w.row[i] = append(w.styles, style), excelize.Cell{StyleID: bold, Value: column.Name}
	}
	if err := w.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return w.writeRow()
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
	return ""
}

func (w *Writer) writeRow() error {
	w.rows++
	return w.sheet.SetRow("A"+strconv.Itoa(w.rows), w.row)
}

// Write adds rows to the sheet.
func (w *Writer) Write(rows *vector.Batch) error {
	if w.rows+rows.Len > maxRows {
		return errTooManyRows
	}
	for row := range rows.Len {
		for i, v := range rows.Columns {
			if w.row[i] = nil; v.IsNull(row) {
				continue
			}
			if v.Type.Kind == vector.Varchar {
				if fault := textFault(v.Text(row)); fault != "" {
					return fmt.Errorf("row %d, column %s: the text %s %s", w.rows, format.Printable(w.columns[i].Name), format.Quote(string(v.Text(row))), fault)
				}
			}
			w.row[i] = excelize.Cell{StyleID: w.styles[i], Value: cellValue(v, row)}
		}
		if err := w.writeRow(); err != nil {
			return err
		}
	}
	return nil
}

// textFault says why a cell cannot hold a text, which the library would cut short or change.
func textFault(text []byte) string {
	if !utf8.Valid(text) {
		return "is not UTF-8, as Excel requires; give the reader's option encoding"
	}
	length := 0
	for _, r := range string(text) {
		if length += utf16.RuneLen(r); r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return fmt.Sprintf("has the control character %U, which a workbook cannot hold; remove it with replace or regexp_replace", r)
		}
	}
	if length > maxCharacters {
		return fmt.Sprintf("has %d characters, and an Excel cell holds %d; shorten it with left", length, maxCharacters)
	}
	return ""
}

// cellValue returns a value as Excel holds it, which is as text if a number would not be exact.
func cellValue(v *vector.Vector, row int) any {
	switch v.Type.Kind {
	case vector.Boolean:
		return v.Ints[row] != 0
	case vector.BigInt, vector.Decimal:
		x := v.Decimal(row)
		if x.Fits(excelDigits) || v.Type.Scale > 0 && significantDigits(x.Abs().Append(nil, 0), int(v.Type.Scale)) <= excelDigits {
			return x.Float(int(v.Type.Scale))
		}
	case vector.Double:
		if size := math.Abs(v.Floats[row]); size == 0 || size >= minNumber && size <= maxNumber {
			return v.Floats[row]
		}
	case vector.Date:
		if v.Ints[row] >= firstDate {
			return v.Ints[row] - epoch1900
		}
	case vector.Timestamp:
		if micros := v.Ints[row]; micros >= firstDate*calendar.Day && micros%1000 == 0 {
			return float64(micros/1000-epoch1900*dayMillis) / dayMillis
		}
	}
	return string(v.AppendText(nil, row))
}

// significantDigits counts some digits, without the zeros that end their fraction.
func significantDigits(digits []byte, scale int) int {
	return max(len(bytes.TrimRight(digits, "0")), len(digits)-scale)
}

// Close writes out the workbook, and leaves its writer open.
func (w *Writer) Close() error {
	defer w.Discard()
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.book.Write(w.out)
}

// Discard releases the workbook.
func (w *Writer) Discard() { _ = w.book.Close() } // it only removes temporary files
