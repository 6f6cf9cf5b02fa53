package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

// prepare applies what the workbook states about its table. It returns the grid that finds the rest,
// the header if it has several rows, and the rows of totals.
func (s *sheet) prepare(o *settings) (grid *csv.Grid, tall *row, totals []int, _ error) {
	declared, err := s.chosenTable(o)
	if grid = o.grid; declared != nil {
		err = s.crop(declared, o)
		grid, s.tableName = o.grid.At(declared.Top, declared.header), declared.name
	} else if row, found := s.tallHeader(); found && !o.hasSkip && !o.hasHeader {
		grid, tall = o.grid.At(row, true), s.header(row)
	}
	totals = s.totalRows()
	for _, t := range s.tables {
		for row := t.Bottom - t.totals; row < min(t.Bottom, len(s.filled)) && (declared == nil || t == *declared); row++ {
			totals = append(totals, row)
		}
	}
	return grid, tall, totals, err
}

// gridRows gives the filled rows as they would be exported, but without the empty columns at the left, or long runs of them.
func (c *contents) gridRows(filled []bool, tall *row) csv.GridRows {
	const widestGap = 8
	places, next, gap := make([]int, len(c.used)), 0, widestGap
	for column, used := range c.used {
		if used {
			places[column], next, gap = next, next+1, 0
		} else if gap < widestGap {
			next, gap = next+1, gap+1
		}
	}
	return func(from, to int) iter.Seq2[int, []csv.GridCell] {
		return func(yield func(int, []csv.GridCell) bool) {
			var cells []csv.GridCell
			for r := range c.rows(from, to) {
				if tall != nil && r.number == tall.number {
					r = tall
				}
				cells = cells[:0]
				for _, value := range r.cells {
					cells = append(cells, csv.GridCell{Place: places[value.column], Text: value.text, IsText: value.has(isText)})
				}
				if filled[r.number] && !yield(r.number, cells) {
					return
				}
			}
		}
	}
}

// A candidate is a sheet's table, with what its cells show.
type candidate struct {
	*table
	names    []string
	notices  []string
	findings []*findings // of each of its columns
	rows     int64
}

// findTable returns the sheet's table and its place.
func (s *sheet) findTable(file *input.File, number int, store *store, o *settings) (c *candidate, found csv.GridTable, err error) {
	var audited contents // a copy, for a pass beside the others
	defer func() {
		if fault := cmp.Or(s.err, audited.err); fault != nil {
			err = file.WrapError(fault)
		}
	}()
	grid, tall, totals, err := s.prepare(o)
	if err != nil {
		return nil, found, file.WrapError(err)
	}
	shown := s.filled
	if !o.hasFooter && !grid.KeepsAll() && totals != nil { // the option counts them
		shown = slices.Clone(shown)
		for _, row := range totals {
			shown[row] = false
		}
	}
	audited = *s.contents
	rows, exact := audited.gridRows(shown, tall), s.mrqlRows > 0 && grid.GuessesAll()
	if exact {
		found = csv.GridTable{Header: true, From: 1, To: s.mrqlRows}
	} else if found, err = grid.Find(file.Path, shown, rows); err != nil {
		return nil, found, err
	}
	base := table{File: file, Number: number, Part: s.part, Trims: o.trim, Area: s.area, From: found.From, To: found.To, KeepsEmpty: exact, FillsMerged: o.merged != mergedFirst}
	// Few tables have extra rows, so their cells are looked at while the audit runs.
	var refusal error
	hasHeader, wait := found.Header, concurrently(file.Workers, func() { refusal = found.Audit(rows) })
	c, err = s.describe(base, hasHeader, totals, store, o)
	if wait(); refusal == nil && len(found.Extra) > 0 {
		base.skip(found.Extra)
		c, err = s.describe(base, hasHeader, totals, store, o)
	}
	return c, found, cmp.Or(refusal, err)
}

// describe completes a table whose first and last rows are known.
func (s *sheet) describe(t table, hasHeader bool, totals []int, store *store, o *settings) (*candidate, error) {
	c, header := &candidate{table: &t}, new(row)
	if hasHeader {
		header = s.header(t.From - 1)
		if faults := s.uncalculated(slices.Values([]*row{header}), o.trustZeros); len(faults) > 0 {
			return nil, t.File.WrapError(errors.New(faults[slices.Min(slices.Collect(maps.Keys(faults)))]))
		}
	}
	t.Places = s.columnsOf(&t, header, len(o.names))
	for _, place := range t.Places {
		c.names = append(c.names, strings.TrimSpace(string(header.cell(place).text)))
	}
	if t.KeepsEmpty = t.KeepsEmpty || len(c.names) == 1; !o.grid.KeepsAll() && len(c.names) > 0 {
		c.skipRows(slices.Clone(totals), o, "totals")
		c.skipRows(s.headings(&t), o, "one text across all columns")
	}
	t.Faults = s.uncalculated(s.rowsOf(&t), o.trustZeros)
	if err := t.take(s, store); err != nil {
		return nil, err
	}
	return c, c.observe(s.ctx, o)
}

// rowsOf yields those of a table's rows that have a value or a formula.
func (s *sheet) rowsOf(t *table) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for r := range s.rows(t.From, t.To) {
			if t.keeps(r) && !yield(r) {
				return
			}
		}
	}
}

// skipRows leaves out those of some rows that would have been data, and tells of them.
func (c *candidate) skipRows(rows []int, o *settings, holding string) {
	slices.Sort(rows)
	rows = slices.DeleteFunc(slices.Compact(rows), func(row int) bool { return row < c.From || row >= c.To && o.hasFooter })
	switch c.skip(rows); {
	case len(rows) == 1:
		c.notices = append(c.notices, fmt.Sprintf("skipped row %d, which holds %s; footer => 0 keeps it", rows[0]+1, holding))
	case len(rows) > 1:
		c.notices = append(c.notices, fmt.Sprintf("skipped %d rows that hold %s, from row %d; footer => 0 keeps them", len(rows), holding, rows[0]+1))
	}
}

// columnsOf returns the columns of the sheet that a table has. Beyond the named ones, a column with neither a name nor a value is left out.
func (s *sheet) columnsOf(t *table, header *row, named int) (places []int) {
	margin := max(slices.Index(s.used, true), 0)
	unseen := vector.Extend(slices.Clone(s.used), margin+named)
	left := len(slices.DeleteFunc(slices.Clone(unseen), func(used bool) bool { return !used }))
	take := func(r *row) {
		for _, c := range r.cells {
			if unseen[c.column] {
				unseen[c.column], left, places = false, left-1, append(places, c.column)
			}
		}
	}
	take(header)
	for r := range s.rows(t.From, t.To) {
		if take(r); left == 0 {
			break
		}
	}
	for i := range named {
		places = append(places, margin+i)
	}
	slices.SortFunc(places, cmp.Compare)
	return slices.Compact(places)
}
