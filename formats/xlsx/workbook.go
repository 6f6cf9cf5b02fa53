package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/vector"
)

// sheet is one sheet of a workbook.
type sheet struct {
	name    string
	hidden  bool
	lost    bool   // the archive lacks it
	part    string // empty unless it is a grid of cells
	notices []string

	tables    []declaredTable
	tableName string // of the one that is read
	// recalculates says that the program that wrote the workbook asks for every formula to be calculated on opening.
	recalculates bool

	*contents // nil until it is read
}

// workbook is an open file.
type workbook struct {
	parts        *archive
	store        *store
	is1904       bool
	trim         bool
	sheets       []*sheet
	sharedPart   string
	shared       *sharedStrings
	displays     []display // by style
	recalculates bool
	asWritten    bool // by a Book
}

// readSheet reads the sheet that choose returns.
func readSheet(ctx context.Context, file *input.File, store *store, trim bool, choose func(*workbook) (*sheet, error)) (s *sheet, err error) {
	r, err := file.OpenRandom(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	defer func() {
		if err != nil {
			err = file.WrapError(err)
		}
	}()
	w := &workbook{parts: &archive{ctx: ctx, file: file, bytes: r}, store: store, trim: trim}
	if err := w.open(); err != nil {
		return nil, err
	}
	if s, err = choose(w); err != nil {
		return nil, err
	}
	if s.lost {
		return nil, damaged(fmt.Errorf("the sheet %s is missing from it", format.Literal(s.name)))
	}
	if s.part == "" {
		return nil, fmt.Errorf("the sheet %s has no cells; it may be a chart", format.Literal(s.name))
	}
	if s.tables, err = w.parts.tablesOf(s); err != nil {
		return nil, err
	}
	if w.shared, err = w.readSharedStrings(); err != nil {
		return nil, err
	}
	defer w.shared.free()
	s.recalculates = w.recalculates
	return s, w.readContents(s)
}

// sheetOf returns the sheet that the options name, or else the only one.
func (o *settings) sheetOf(w *workbook) (*sheet, error) {
	switch {
	case o.sheet != nil:
		return w.chosenSheet(*o.sheet)
	case o.table != "":
		return w.sheetWithTable(o.table)
	}
	return w.onlySheet()
}

// isAsWritten knows a Book's work by how its parts start, which every program that saves a workbook spells in its own way.
func (w *workbook) isAsWritten(s *sheet) bool {
	startsWith := func(part, template string) bool {
		start, _, _ := strings.Cut(xml.Header+template, "%s")
		found := make([]byte, len(start))
		err := w.parts.read(part, func(r io.Reader) error { _, err := io.ReadFull(r, found); return err })
		return err == nil && string(found) == start
	}
	return startsWith(workbookPart, workbookXML) && slices.ContainsFunc([]string{selectedXML, ""}, func(selected string) bool {
		return startsWith(s.part, fmt.Sprintf(sheetStartXML, selected, frozenXML, "%s"))
	})
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged: %s", format.Printable(err.Error()))
}

// open reads the list of sheets, and the styles that they share.
func (w *workbook) open() error {
	if err := w.parts.open(); err != nil {
		return err
	}
	related, err := w.parts.relationsOf("")
	if err != nil {
		return err
	}
	main, err := w.parts.target(related, "officeDocument", workbookPart)
	if err != nil {
		return err
	}
	if path.Ext(main) == ".bin" {
		return errors.New("it is a binary .xlsb workbook; save it as .xlsx")
	}
	if related, err = w.parts.relationsOf(main); err != nil {
		return err
	}
	if err := w.listSheets(main, related); err != nil {
		return err
	}
	styles, err := w.parts.target(related, "styles", stylesPart)
	if err != nil {
		return err
	}
	if w.displays, err = w.parts.readDisplays(styles); err != nil {
		return err
	}
	w.sharedPart, err = w.parts.target(related, "sharedStrings", "xl/sharedStrings.xml")
	return err
}

func (w *workbook) listSheets(main string, related relations) error {
	var book struct {
		Properties struct {
			Is1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.parts.decode(main, &book); err != nil {
		return err
	}
	if len(book.Sheets) == 0 {
		return errors.New("it is a ZIP archive without the sheets of an .xlsx workbook")
	}
	byID := map[string]relation{"": {}} // Excel lists old macro modules as sheets without a part
	for _, r := range related {
		byID[r.ID] = r
	}
	for _, s := range book.Sheets {
		r, found := byID[s.ID]
		isGrid := r.Type == "worksheet"
		lost := !found || isGrid && !w.parts.has(r.Target)
		if !isGrid {
			r.Target = ""
		}
		w.sheets = append(w.sheets, &sheet{name: string(unescape([]byte(s.Name))), hidden: s.State != "" && s.State != "visible", lost: lost, part: r.Target})
	}
	w.is1904, w.recalculates = book.Properties.Is1904, book.Calculation.OnLoad
	return nil
}

func listed(sheets []*sheet) string {
	const mostListed = 30
	list := strings.Join(lists.Map(sheets[:min(len(sheets), mostListed)], func(s *sheet) string { return format.Literal(s.name) }), ", ")
	if len(sheets) > mostListed {
		list += fmt.Sprintf(" and %d more", len(sheets)-mostListed)
	}
	return list
}

func (w *workbook) chosenSheet(choice vector.Value) (*sheet, error) {
	var names []string
	for i, s := range w.sheets {
		if choice.Int == int64(i+1) || strings.EqualFold(choice.Text, s.name) {
			return s, nil
		}
		names = append(names, s.name)
	}
	if nearest := suggest.Nearest(choice.Text, names); nearest != "" && choice.Text != "" {
		return nil, fmt.Errorf("it has no sheet %s; did you mean %s?", choice, format.Literal(nearest))
	}
	return nil, fmt.Errorf("it has no sheet %s, only %s", choice, listed(w.sheets))
}

// onlySheet returns the one sheet that shows any values.
func (w *workbook) onlySheet() (*sheet, error) {
	if len(w.sheets) == 1 {
		return w.sheets[0], nil
	}
	filled := slices.DeleteFunc(slices.Clone(w.sheets), w.isEmpty)
	if err := cmp.Or(w.parts.ctx.Err(), w.parts.fault); err != nil {
		return nil, err
	}
	var shown, hidden []*sheet
	for _, s := range filled {
		if s.hidden {
			hidden = append(hidden, s)
		} else {
			shown = append(shown, s)
		}
	}
	switch {
	case len(filled) == 0:
		return w.sheets[0], nil
	case len(shown) != 1:
		return nil, fmt.Errorf("it has the sheets %s; choose one, as in read_xlsx(path, sheet => %s)", listed(filled), format.Literal(filled[0].name))
	case len(hidden) > 0:
		shown[0].notices = []string{fmt.Sprintf("read the sheet %s, and not the hidden %s", listed(shown), listed(hidden))}
	}
	return shown[0], nil
}

var errFilled = errors.New("filled")

// isEmpty is true for the notes of a Book, and false for a sheet that cannot be read, which may have values.
func (w *workbook) isEmpty(s *sheet) bool {
	if s.part == "" || s.part == notesPart {
		return !s.lost
	}
	return (&sheetParser{visit: func(*storedCell) error { return errFilled }}).parse(w.parts, s.part) == nil
}

func (w *workbook) displayOf(style int) display {
	if style < 0 || style >= len(w.displays) {
		return asNumber
	}
	return w.displays[style]
}
