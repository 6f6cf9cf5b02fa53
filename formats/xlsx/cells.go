package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
)

// maxCells bounds the memory for a sheet whose few values lie far apart.
const maxCells = 1 << 27

var errOutside = damaged(errors.New("a cell lies outside the sheet"))

// storedCell is a cell as its sheet's XML has it.
type storedCell struct {
	row, column int // from 1
	kind        string
	style       int
	value       string
	formula     string
	hasFormula  bool
}

// walker passes through XML, and gathers the text of the elements that hold values.
type walker struct {
	*xml.Decoder
	text     []byte
	wanted   bool // the text of the open element
	phonetic bool // the element is a reading aid, and no part of the value
}

func newWalker(data []byte) *walker { return &walker{Decoder: newDecoder(data)} }

// walk calls open and end for each element, up to the end of one that must be there.
func (w *walker) walk(last string, open func(xml.StartElement) error, end func(name string) error) error {
	for {
		token, err := w.Token()
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return damaged(err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			name := t.Name.Local
			w.phonetic = w.phonetic || name == "rPh"
			w.wanted = !w.phonetic && (name == "v" || name == "t" || name == "f")
			err = open(t)
		case xml.CharData:
			if w.wanted {
				w.text = append(w.text, t...)
			}
		case xml.EndElement:
			if t.Name.Local == last {
				return nil
			}
			w.wanted, w.phonetic = false, w.phonetic && t.Name.Local != "rPh"
			err = end(t.Name.Local)
		}
		if err != nil {
			return err
		}
	}
}

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:_x[[:xdigit:]]{4}_)+`) })

// take returns the text since the last call.
func (w *walker) take() string {
	text := string(w.text)
	if w.text = w.text[:0]; !strings.Contains(text, "_x") {
		return text
	}
	return escapes().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16 // of which an emoji takes two
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// readSharedTexts returns the texts that cells refer to by number.
func readSharedTexts(data []byte) (texts []string, err error) {
	w := newWalker(data)
	err = w.walk("sst", func(xml.StartElement) error { return nil }, func(name string) error {
		if name == "si" {
			texts = append(texts, w.take())
		}
		return nil
	})
	return texts, err
}

// eachCell visits the cells of a sheet that have a value or a formula.
func eachCell(data []byte, visit func(*storedCell) error) error {
	w, c := newWalker(data), new(storedCell)
	return w.walk("sheetData", c.open, func(name string) error {
		switch name {
		case "f":
			c.formula, c.hasFormula = w.take(), true
		case "v", "is":
			c.value += w.take()
		case "c":
			if c.column == 0 {
				return errOutside
			}
			if c.value != "" || c.hasFormula {
				return visit(c)
			}
		}
		return nil
	})
}

// open moves to a row or a cell, which is the next unless it says otherwise.
func (c *storedCell) open(e xml.StartElement) (err error) {
	isRow := e.Name.Local == "row"
	switch {
	case isRow:
		c.row, c.column = c.row+1, 0
	case e.Name.Local == "c":
		*c = storedCell{row: c.row, column: c.column + 1}
	default:
		return nil
	}
	for _, attribute := range e.Attr {
		switch name := attribute.Name.Local; {
		case name == "r" && isRow:
			c.row, err = strconv.Atoi(attribute.Value)
		case name == "r":
			c.column, c.row, err = parseCellName(attribute.Value)
		case name == "s":
			c.style, err = strconv.Atoi(attribute.Value)
		case name == "t":
			c.kind = attribute.Value
		}
		if err != nil {
			return damaged(err)
		}
	}
	if c.row < 1 || c.row > maxRows || c.column > maxColumns {
		return errOutside
	}
	return nil
}

// parseCellName returns the place of a cell such as B3 or $B$3.
func parseCellName(name string) (column, row int, err error) {
	rest := strings.ToUpper(strings.ReplaceAll(name, "$", ""))
	for ; rest != "" && rest[0] >= 'A' && rest[0] <= 'Z' && column <= maxColumns; rest = rest[1:] {
		column = 26*column + int(rest[0]-'A') + 1
	}
	if row, err = strconv.Atoi(rest); err != nil || column == 0 {
		return 0, 0, fmt.Errorf("%s is not the name of a cell", format.Quote(name))
	}
	return column, row, nil
}

// columnLetters returns A for 1, and AA for 27.
func columnLetters(column int) (letters string) {
	for ; column > 0; column = (column - 1) / 26 {
		letters = string(rune('A'+(column-1)%26)) + letters
	}
	return letters
}

// readRows returns the cells of a sheet's XML. A row ends with its last value.
func (w *workbook) readRows(ctx context.Context, data []byte) (rows [][]csv.GridCell, err error) {
	count, width := 0, 0
	err = eachCell(data, func(c *storedCell) error {
		cell, err := w.valueOf(c)
		if err != nil || cell.Text == "" {
			return err
		}
		if c.row > len(rows) {
			rows = append(append(rows, make([][]csv.GridCell, c.row-1-len(rows))...), make([]csv.GridCell, 0, width))
			count, err = count+width, ctx.Err()
		}
		row := &rows[c.row-1]
		if missing := c.column - len(*row); missing > 0 {
			count += max(c.column-cap(*row), 0)
			*row, width = append(*row, make([]csv.GridCell, missing)...), c.column
		}
		if (*row)[c.column-1] = cell; count > maxCells {
			return fmt.Errorf("the sheet's values span more than %d cells; save it as CSV", maxCells)
		}
		return err
	})
	return rows, err
}

// checkCalculated refuses a table in which a formula has no value. One in a title or footer does no harm.
func (s *sheet) checkCalculated(t csv.GridTable) error {
	for _, c := range s.uncalculated {
		if (c.row > t.From || t.Header && c.row == t.From) && c.row <= t.To {
			return fmt.Errorf("the formula %s in cell %s%d has no saved value; open the workbook in a spreadsheet and save it",
				format.Quote("="+c.formula), columnLetters(c.column), c.row)
		}
	}
	return nil
}

// textOf trims a text as in CSV, where the format Text plays the part of quotes.
func (w *workbook) textOf(c *storedCell, text string) csv.GridCell {
	if trimmed := strings.Trim(text, " "); trimmed != text && w.trim && w.displayOf(c.style) != asText {
		text = trimmed
	}
	return csv.GridCell{Text: text, IsText: true}
}

// valueOf spells what a cell holds.
func (w *workbook) valueOf(c *storedCell) (csv.GridCell, error) {
	switch c.kind {
	case "s":
		index, err := strconv.Atoi(strings.TrimSpace(c.value))
		if err != nil || index < 0 || index >= len(w.shared) {
			return csv.GridCell{}, damaged(errors.New("a cell refers to a text that is not there"))
		}
		return w.textOf(c, w.shared[index]), nil
	case "str", "inlineStr":
		return w.textOf(c, c.value), nil
	}
	switch {
	case c.value == "":
		// It is an error only within the table, which a stand-in helps to find.
		if n := len(w.uncalculated); n == 0 || w.uncalculated[n-1].row != c.row {
			w.uncalculated = append(w.uncalculated, *c)
		}
		return csv.GridCell{Text: "0"}, nil
	case c.kind == "b":
		return csv.GridCell{Text: strconv.FormatBool(c.value != "0" && c.value != "false")}, nil
	case c.kind == "e" && c.value == "#N/A":
		return csv.GridCell{}, nil
	case c.kind == "e" || c.kind == "d":
		return csv.GridCell{Text: c.value}, nil
	}
	return csv.GridCell{Text: spellNumber(c.value, w.displayOf(c.style), w.is1904)}, nil
}
