package xlsx

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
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
	trim     bool
	sheets   map[string][]byte // the XML of those that have cells
	shared   []string
	displays map[int]display // by style
}

// readSheet reads the sheet that an option names, or the only one if it is nil.
func readSheet(ctx context.Context, file *input.File, choice *vector.Value, trim bool) (s *sheet, err error) {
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
	if w.trim = trim; choice == nil {
		s, err = w.onlySheet()
	} else {
		s, err = w.chosenSheet(*choice)
	}
	if err != nil {
		return nil, err
	}
	data, isGrid := w.sheets[s.name]
	if !isGrid {
		return nil, fmt.Errorf("the sheet %s has no cells; it may be a chart", format.Literal(s.name))
	}
	s.rows, err = w.readRows(ctx, data)
	return s, err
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
	w := &workbook{File: f, is1904: properties.Date1904 != nil && *properties.Date1904, sheets: map[string][]byte{}, displays: map[int]display{}}
	return w, w.findParts()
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

var errFilled = errors.New("filled")

func (w *workbook) isEmpty(name string) bool {
	data, isGrid := w.sheets[name]
	return !isGrid || eachCell(data, func(*storedCell) error { return errFilled }) == nil
}

// part returns a file of the workbook's archive, or nil.
func (w *workbook) part(name string) []byte {
	var data []byte
	w.Pkg.Range(func(key, value any) bool {
		if other, _ := key.(string); strings.EqualFold(other, name) {
			data, _ = value.([]byte)
		}
		return data == nil
	})
	return data
}

// relation leads from one part to another.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// relationsOf returns the relations of a part, or of the archive if the name is empty, with the full names of their targets.
func (w *workbook) relationsOf(name string) ([]relation, error) {
	folder, file := path.Split(name)
	var list struct{ Relationship []relation }
	if err := xml.Unmarshal(w.part(folder+"_rels/"+file+".rels"), &list); err != nil {
		return nil, damaged(err)
	}
	for i, r := range list.Relationship {
		target, absolute := strings.CutPrefix(strings.ReplaceAll(r.Target, `\`, "/"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		list.Relationship[i] = relation{r.ID, path.Base(r.Type), target}
	}
	return list.Relationship, nil
}

// findParts finds the XML of each sheet, and reads the texts that they share.
func (w *workbook) findParts() error {
	relations, err := w.relationsOf("")
	if i := slices.IndexFunc(relations, func(r relation) bool { return r.Type == "officeDocument" }); i >= 0 {
		relations, err = w.relationsOf(relations[i].Target)
	}
	for _, r := range relations {
		if r.Type == "sharedStrings" && w.part(r.Target) != nil {
			w.shared, err = readSharedTexts(w.part(r.Target))
		}
		for _, s := range w.WorkBook.Sheets.Sheet {
			if r.Type == "worksheet" && s.ID == r.ID {
				w.sheets[s.Name] = w.part(r.Target)
			}
		}
	}
	return err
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
