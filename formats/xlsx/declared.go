package xlsx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
)

// declaredTable is a range that the workbook calls a table.
type declaredTable struct {
	cellRange
	name   string
	header bool
	totals int // rows, at its end
}

func (a *archive) tablesOf(s *sheet) (tables []declaredTable, _ error) {
	related, err := a.relationsOf(s.part)
	for _, r := range related {
		if r.Type != "table" {
			continue
		}
		part := struct {
			Name    string `xml:"displayName,attr"`
			Range   string `xml:"ref,attr"`
			Headers uint8  `xml:"headerRowCount,attr"`
			Totals  uint8  `xml:"totalsRowCount,attr"`
		}{Headers: 1}
		if err := a.decode(r.Target, &part); err != nil {
			return nil, err
		}
		if part.Range == "" {
			return nil, s.lostTable()
		}
		cells, err := parseRange(part.Range)
		if err != nil {
			return nil, err
		}
		tables = append(tables, declaredTable{cells, part.Name, part.Headers > 0, min(int(part.Totals), cells.Bottom-cells.Top-1)})
	}
	return tables, err
}

func (s *sheet) lostTable() error {
	return damaged(fmt.Errorf("a table of the sheet %s is missing from it", format.Literal(s.name)))
}

func tableNamed(tables []declaredTable, name string) *declaredTable {
	if i := slices.IndexFunc(tables, func(t declaredTable) bool { return strings.EqualFold(t.name, name) }); i >= 0 {
		return &tables[i]
	}
	return nil
}

func tableNames(tables []declaredTable) string {
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = format.Literal(t.name)
	}
	return strings.Join(names, ", ")
}

func noSuchTable(name string, tables []declaredTable) error {
	if len(tables) == 0 {
		return errors.New("it declares no table; leave out the option table")
	}
	return fmt.Errorf("it has no table %s, only %s", format.Literal(name), tableNames(tables))
}

func (w *workbook) sheetWithTable(name string) (*sheet, error) {
	var all []declaredTable
	for _, s := range w.sheets {
		if s.part == "" {
			continue
		}
		tables, err := w.parts.tablesOf(s)
		if err != nil || tableNamed(tables, name) != nil {
			return s, err
		}
		all = append(all, tables...)
	}
	return nil, noSuchTable(name, all)
}

// chosenTable returns nil if there is no table, or if the options lead elsewhere.
func (s *sheet) chosenTable(o *settings) (*declaredTable, error) {
	tables := s.tables
	if o.hasTable {
		if t := tableNamed(tables, o.table); t != nil || o.table == "" {
			return t, nil
		}
		return nil, noSuchTable(o.table, tables)
	}
	if o.hasSkip {
		tables = slices.DeleteFunc(slices.Clone(tables), func(t declaredTable) bool { return t.Top != o.skip })
	}
	switch len(tables) {
	case 0:
		return nil, nil
	case 1:
		return &tables[0], nil
	}
	return nil, fmt.Errorf("the sheet %s has the tables %s; choose one, as in read_xlsx(path, table => %s)",
		format.Literal(s.name), tableNames(tables), format.Literal(tables[0].name))
}

// crop narrows the sheet to a table. Programs add rows and columns to a sheet
// without changing its table's range, so those that touch the table are a part of it.
func (s *sheet) crop(t *declaredTable, o *settings) error {
	r := t.cellRange
	isAdded := func(in *row, column int) bool {
		return in.cell(column).isFilled() && !slices.ContainsFunc(s.tables, func(other declaredTable) bool { return other.holds(in.number, column) })
	}
	header := s.row(r.Top)
	for t.header && isAdded(header, r.Left-1) {
		r.Left--
	}
	for t.header && isAdded(header, r.Right) {
		r.Right++
	}
	for below := range s.rows(r.Bottom, maxRows) {
		isInTable := func(c cell) bool { return r.holds(r.Top, c.column) && isAdded(below, c.column) }
		if t.totals > 0 || below.number > r.Bottom || !slices.ContainsFunc(below.cells, isInTable) {
			break
		}
		r.Bottom++
	}
	if o.hasFooter && !o.hasTable { // it counts from the end of the sheet
		r.Bottom = len(s.filled)
	}
	var inside, outside int
	var first string
	clear(s.filled)
	clear(s.used)
	for in := range s.rows(0, maxRows) {
		for _, c := range in.cells {
			if r.holds(in.number, c.column) {
				inside, s.filled[in.number], s.used[c.column] = inside+1, true, true
			} else if outside++; first == "" {
				first = fmt.Sprint(columnLetters(c.column+1), in.number+1)
			}
		}
	}
	s.filled, s.area = s.filled[:min(len(s.filled), r.Bottom)], r
	switch name := format.Literal(t.name); {
	case o.hasTable:
	case outside > inside:
		return fmt.Errorf("most of the sheet's values lie outside its table, from %s; table => %s reads the table, and table => '' the whole sheet", first, name)
	case outside > 0:
		s.notices = append(s.notices, fmt.Sprintf("read the table %s, and not the cells outside it (%d, from %s)", name, outside, first))
	}
	return nil
}
