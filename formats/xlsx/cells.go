package xlsx

import (
	"bytes"
	"errors"
	"strconv"
)

var errOutside = damaged(errors.New("a cell lies outside the sheet"))

// cellKind is what the attribute t says of a cell's value.
type cellKind uint8

const (
	numberCell cellKind = iota
	sharedCell          // it has the number of a shared string
	textCell
	inlineCell
	booleanCell
	errorCell
	isoDateCell
)

func kindOf(t []byte) cellKind {
	switch string(t) {
	case "s":
		return sharedCell
	case "str":
		return textCell
	case "inlineStr":
		return inlineCell
	case "b":
		return booleanCell
	case "e":
		return errorCell
	case "d":
		return isoDateCell
	}
	return numberCell
}

// storedCell is a cell as its sheet's XML has it.
type storedCell struct {
	row, column int // from 1
	kind        cellKind
	style       int
	value       []byte
	hasValue    bool // if only an empty text
	hasFormula  bool

	formula []byte
	isArray bool   // the formula gives the values of all the cells that it fills
	fills   string // the range of a formula that is shared or an array
}

// sheetParser reads the XML of a sheet. It does not trust the sheet's dimension.
type sheetParser struct {
	*scanner
	visit func(*storedCell) error // borrows each cell that has a value or a formula
	// onlyGeneral leaves out the fast path, for tests.
	onlyGeneral bool

	cell            storedCell
	value, inline   []byte
	hasData         bool
	lastRow, tables int
	merges          []merge
	mostMerges      int
	tooManyMerges   func() error
}

func (p *sheetParser) parse(a *archive, part string) error {
	longest, tooLong := a.file.Longest("the list of merged cells", longestList)
	p.mostMerges, p.tooManyMerges = longest/mergeSize, tooLong
	return a.scan(part, func(s *scanner) {
		p.scanner = s
		if p.elements(); !p.hasData {
			p.fail(damaged(errors.New("a sheet has no sheetData")))
		}
	})
}

// elements reads all that the current element holds.
func (p *sheetParser) elements() {
	for p.child() {
		switch string(p.name) {
		case "c":
			p.anyCell()
			p.plainCells()
			continue
		case "row":
			p.cell.row, p.cell.column = p.number("r", p.cell.row+1), 0
			if p.lastRow = max(p.lastRow, p.cell.row); p.cell.row < 1 || p.cell.row > maxRows {
				p.fail(errOutside)
			}
			p.plainCells()
		case "sheetData":
			p.hasData = true
		case "tablePart":
			p.tables++
		case "mergeCell":
			// Some programs merge whole rows, as 1:1, for a title.
			if merged, err := parseRange(string(p.attribute("ref"))); err == nil {
				p.merges = append(p.merges, packMerge(merged))
			}
			if len(p.merges) > p.mostMerges {
				p.fail(p.tooManyMerges())
			}
		}
		p.elements()
	}
}

func (p *sheetParser) number(attribute string, absent int) int {
	text := p.attribute(attribute)
	if text == nil {
		return absent
	}
	n, err := strconv.Atoi(string(text))
	if err != nil {
		p.fail(damaged(err))
	}
	return n
}

// anyCell reads the cell that was just entered, which is the next unless it says otherwise.
func (p *sheetParser) anyCell() {
	c := &p.cell
	*c = storedCell{row: c.row, column: c.column + 1, kind: kindOf(p.attribute("t")), style: p.number("s", 0), formula: c.formula[:0]}
	if name := p.attribute("r"); name != nil {
		var err error
		if c.column, c.row, err = parseCellName(string(name)); err != nil {
			p.fail(damaged(err))
		}
	}
	for p.child() {
		switch name := string(p.name); {
		case name == "f":
			c.isArray, c.fills = string(p.attribute("t")) == "array", string(p.attribute("ref"))
			c.formula, c.hasFormula = p.plain(p.appendText(c.formula[:0])), true
		case name == "v" && !c.hasValue:
			p.value = p.plain(p.appendText(p.value[:0]))
			c.value, c.hasValue = p.value, true
		case name == "is" && (c.kind == inlineCell || len(c.value) == 0):
			// Some programs write a value beside an inline text, which is the one that counts.
			p.inline = p.plain(p.appendRichText(p.inline[:0]))
			c.kind, c.value, c.hasValue = inlineCell, p.inline, true
		default:
			p.skip()
		}
	}
	p.endCell()
}

func (p *sheetParser) endCell() {
	switch c := &p.cell; {
	case c.row < 1 || c.row > maxRows || c.column > maxColumns:
		p.fail(errOutside)
	case p.err == nil && (len(c.value) > 0 || c.hasFormula):
		p.err = p.visit(c)
	}
}

// plainCells is the fast path for cells as most programs write them. It leaves any other to anyCell.
func (p *sheetParser) plainCells() {
	for !p.isEmpty && p.err == nil && !p.onlyGeneral && p.plainCell() {
		p.endCell()
	}
}

func (p *sheetParser) plainCell() bool {
	rest, ok := cutPrefix(p.buffer[p.at:], `<c r="`)
	if !ok {
		return false
	}
	var row, column, style int
	for ; len(rest) > 0 && rest[0]-'A' < 26 && column <= maxColumns; rest = rest[1:] {
		column = 26*column + int(rest[0]-'A') + 1
	}
	if row, rest, ok = cutNumber(rest); !ok || column == 0 {
		return false
	}
	if rest, ok = cutPrefix(rest, `" s="`); ok {
		if style, rest, ok = cutNumber(rest); !ok {
			return false
		}
	}
	kind := numberCell
	if rest, ok = cutPrefix(rest, `" t="`); ok {
		end := 0
		for end < len(rest) && rest[end] >= 'A' {
			end++
		}
		kind, rest = kindOf(rest[:end]), rest[end:]
	}
	var value []byte
	if rest, ok = cutPrefix(rest, `"><v>`); ok {
		end := 0
		for end < len(rest) && (rest[end]-'-' <= '9'-'-' || rest[end] == 'E') {
			end++
		}
		value = rest[:end]
		rest, ok = cutPrefix(rest[end:], "</v></c>")
	} else if rest, ok = cutPrefix(rest, `"><is><t`); ok {
		rest, _ = cutPrefix(rest, ` xml:space="preserve"`)
		end := bytes.IndexByte(rest, '<')
		if end < 1 || rest[0] != '>' {
			return false
		}
		raw := rest[1:end]
		if rest, ok = cutPrefix(rest[end:], "</t></is></c>"); ok {
			p.inline = p.plain(p.appendCharacters(p.inline[:0], raw, true))
			kind, value = inlineCell, p.inline
		}
	} else {
		rest, ok = cutPrefix(rest, `"/>`)
	}
	if ok {
		c := &p.cell
		c.row, c.column, c.kind, c.style, c.value, c.hasFormula = row, column, kind, style, value, false
		p.at = len(p.buffer) - len(rest)
	}
	return ok
}

// cutPrefix compiles to a comparison of words, if the prefix is a constant.
func cutPrefix(text []byte, prefix string) ([]byte, bool) {
	if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
		return text[len(prefix):], true
	}
	return text, false
}

// cutNumber takes up to nine digits.
func cutNumber(text []byte) (n int, rest []byte, ok bool) {
	i := 0
	for ; i < len(text) && i < 9 && text[i]-'0' <= 9; i++ {
		n = 10*n + int(text[i]-'0')
	}
	return n, text[i:], i > 0
}
