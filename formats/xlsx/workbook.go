package xlsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/suggest"
	"github.com/mrql/mrql/vector"
)

// unzippedLimit bounds a workbook's XML, all of which stays in memory so that no temporary file is left behind.
const unzippedLimit = 2 << 30

// sheet is the cells of one sheet, spelled as SQL would. A row ends with its last value.
type sheet struct {
	name    string
	rows    [][]csv.GridCell
	notices []string
}

// workbook is an open file.
type workbook struct {
	*excelize.File
	is1904   bool
	displays map[int]display // by style
}

// readSheet reads the sheet that an option names, or the only one if it is nil.
func readSheet(ctx context.Context, file *input.File, choice *vector.Value) (s *sheet, err error) {
	r, err := file.OpenRandom(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	defer func() {
		if fault := recover(); fault != nil { // the library trusts what a workbook says
			err = damaged(fmt.Errorf("%v", fault))
		}
		if err != nil {
			err = file.Fault(err)
		}
	}()
	w, err := openWorkbook(r)
	if err != nil {
		return nil, err
	}
	defer w.Close() //nolint:errcheck // it is only read
	if choice == nil {
		s, err = w.onlySheet()
	} else {
		s, err = w.chosenSheet(*choice)
	}
	if err != nil {
		return nil, err
	}
	return s, w.readCells(ctx, s)
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged: %s", format.Printable(err.Error()))
}

func openWorkbook(r *input.Random) (*workbook, error) {
	if err := r.RefuseArchive(); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls workbook or has a password; save it as .xlsx without one")
	case !bytes.HasPrefix(data, []byte("PK")):
		return nil, errors.New("it is not an Excel workbook; if it is text, pass it to read_csv")
	}
	f, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true, UnzipSizeLimit: unzippedLimit, UnzipXMLSizeLimit: unzippedLimit})
	if err != nil {
		return nil, fmt.Errorf("the workbook is truncated, damaged or too large: %s", format.Printable(err.Error()))
	}
	properties, err := f.GetWorkbookProps()
	if err != nil {
		return nil, damaged(err)
	}
	if f.SheetCount == 0 || len(f.GetSheetList()) == 0 {
		return nil, errors.New("it is a ZIP archive without the sheets of an .xlsx workbook")
	}
	return &workbook{f, properties.Date1904 != nil && *properties.Date1904, map[int]display{}}, nil
}

func listed(names []string) string {
	literals := make([]string, len(names))
	for i, name := range names {
		literals[i] = format.Literal(name)
	}
	return strings.Join(literals, ", ")
}

func (w *workbook) chosenSheet(choice vector.Value) (*sheet, error) {
	names := w.GetSheetList()
	for i, name := range names {
		if choice.Int == int64(i+1) || strings.EqualFold(choice.Text, name) {
			return &sheet{name: name}, nil
		}
	}
	if nearest := suggest.Nearest(choice.Text, names); nearest != "" && choice.Text != "" {
		return nil, fmt.Errorf("it has no sheet %s; did you mean %s?", choice, format.Literal(nearest))
	}
	return nil, fmt.Errorf("it has no sheet %s, only %s", choice, listed(names))
}

// onlySheet returns the one sheet that shows any values.
func (w *workbook) onlySheet() (*sheet, error) {
	names := w.GetSheetList()
	if len(names) == 1 {
		return &sheet{name: names[0]}, nil
	}
	filled := slices.DeleteFunc(slices.Clone(names), w.isEmpty)
	var shown, hidden []string
	for _, name := range filled {
		if visible, _ := w.GetSheetVisible(name); visible {
			shown = append(shown, name)
		} else {
			hidden = append(hidden, name)
		}
	}
	switch {
	case len(filled) == 0:
		return &sheet{name: names[0]}, nil
	case len(shown) != 1:
		return nil, fmt.Errorf("it has the sheets %s; choose one, as in read_xlsx(path, sheet => %s)", listed(filled), format.Literal(filled[0]))
	case len(hidden) > 0:
		return &sheet{name: shown[0], notices: []string{fmt.Sprintf("read the sheet %s, and not the hidden %s", listed(shown), listed(hidden))}}, nil
	}
	return &sheet{name: shown[0]}, nil
}

func (w *workbook) isEmpty(name string) bool {
	rows, err := w.Rows(name)
	if err != nil {
		return false
	}
	for rows.Next() {
		if texts, err := rows.Columns(); err != nil || len(texts) > 0 {
			return false
		}
	}
	return rows.Close() == nil
}

func (w *workbook) readCells(ctx context.Context, s *sheet) error {
	// The rows would just end early at broken XML, which this finds.
	if _, err := w.GetCellType(s.name, "A1"); err != nil {
		return damaged(err)
	}
	rows, err := w.Rows(s.name)
	if err != nil {
		return damaged(err)
	}
	for rows.Next() && ctx.Err() == nil {
		texts, err := rows.Columns()
		if err != nil {
			return damaged(err)
		}
		row := make([]csv.GridCell, len(texts))
		for column, text := range texts {
			if row[column], err = w.cell(s, column+1, len(s.rows)+1, text); err != nil {
				return err
			}
		}
		for len(row) > 0 && strings.TrimSpace(row[len(row)-1].Text) == "" {
			row = row[:len(row)-1]
		}
		s.rows = append(s.rows, row)
	}
	if err := rows.Close(); err != nil {
		return damaged(err)
	}
	return ctx.Err()
}

// cell returns the value that a cell's stored text stands for.
func (w *workbook) cell(s *sheet, column, row int, stored string) (csv.GridCell, error) {
	// Asking for a cell's type is slow, and only text starts with a letter.
	if stored != "" && stored[0] > '9' {
		return csv.GridCell{Text: stored, IsText: true}, nil
	}
	name, err := excelize.CoordinatesToCellName(column, row)
	if err != nil {
		return csv.GridCell{}, damaged(err)
	}
	kind, err := w.GetCellType(s.name, name)
	switch {
	case err != nil:
		return csv.GridCell{}, damaged(err)
	case stored == "":
		return csv.GridCell{}, w.checkBlank(s, name, kind)
	case kind == excelize.CellTypeBool:
		return csv.GridCell{Text: fmt.Sprint(stored != "0")}, nil
	case kind == excelize.CellTypeError && stored == "#N/A":
		return csv.GridCell{}, nil
	case kind == excelize.CellTypeError, kind == excelize.CellTypeDate:
		return csv.GridCell{Text: stored}, nil
	case kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber:
		return csv.GridCell{Text: stored, IsText: true}, nil
	}
	style, err := w.GetCellStyle(s.name, name)
	if err != nil {
		return csv.GridCell{}, damaged(err)
	}
	return csv.GridCell{Text: spellNumber(stored, w.displayOf(style), w.is1904)}, nil
}

// checkBlank refuses a cell that is blank only because no spreadsheet has worked out its formula.
func (w *workbook) checkBlank(s *sheet, name string, kind excelize.CellType) error {
	if kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
		return nil
	}
	formula, err := w.GetCellFormula(s.name, name)
	if err != nil || formula == "" {
		return nil //nolint:nilerr // a formula that cannot be read is no reason to refuse a blank
	}
	// The hidden cells of a merged range answer for its first.
	if value, _ := w.GetCellValue(s.name, name); value != "" {
		return nil
	}
	return fmt.Errorf("the formula %s in cell %s has no saved value; open the workbook in a spreadsheet and save it", format.Quote("="+formula), name)
}

func (w *workbook) displayOf(index int) display {
	d, known := w.displays[index]
	if !known {
		if style, err := w.GetStyle(index); err == nil && style.CustomNumFmt != nil {
			d = customDisplay(*style.CustomNumFmt)
		} else if err == nil {
			d = builtInDisplay(style.NumFmt)
		}
		w.displays[index] = d
	}
	return d
}
