// Package xlsx reads and writes Excel workbooks.
//
// A sheet is read whole. Its cells are spelled as SQL would write them, and
// then get their header and types by the rules for CSV.
package xlsx

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/cells"
	"github.com/mrql/mrql/formats/csv"
	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/decimal"
	"github.com/mrql/mrql/vector"
)

// table is the table in one workbook.
type table struct {
	path    string
	rows    [][]csv.GridCell
	numbers []int64 // of the rows in their sheet
	places  []int   // in a row, of each of the table's own columns
	fields  []int   // for each column of the dataset, the table's own, or -1
	values  []*vector.Vector
}

// Open returns a sheet of each workbook as one dataset, with their columns matched by name.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	grid, rules, choice, names := csv.NewGrid(call.Options), cells.NewRules(call.Options), sheetOption(call.Options), call.Options.Texts("names")
	trim, hasTrim := call.Options.Bool("trim")
	for _, name := range []string{"decimal_separator", "thousands"} {
		if _, given := call.Options.Get(name); given {
			call.Options.Reject(name, "is for text files; a workbook's numbers have no separators")
		}
	}
	if err := call.Options.Err(); err != nil {
		return nil, err
	}
	rules.Commas = cells.DoubtfulComma
	d := new(dataset)
	var set format.ColumnSet
	for _, file := range call.Files {
		s, err := readSheet(ctx, file, choice, trim || !hasTrim)
		if err != nil {
			return nil, err
		}
		found, err := grid.Find(file.Path, withoutMargin(s.rows))
		if err != nil {
			return nil, err
		}
		if err := s.checkCalculated(found); err != nil {
			return nil, file.Fault(err)
		}
		if found.Notice != "" {
			s.notices = append(s.notices, found.Notice)
		}
		for _, notice := range s.notices {
			call.Notice(format.Printable(file.Path) + ": " + notice)
		}
		t, own := newTable(file.Path, s.rows, found, len(names))
		copy(own, names)
		if t.fields = set.Add(format.DistinctNames(own)); d.guesses == nil && len(own) > 0 {
			d.guesses = guesses(call.Options, s.name, found)
		}
		d.tables = append(d.tables, t)
	}
	if len(set.Columns) == 0 {
		call.Notice(format.Printable(call.Files[0].Path) + " is empty")
		set.Add([]string{format.PositionalName(0)})
	}
	d.columns = set.Columns
	return d, d.convert(rules)
}

func sheetOption(options *format.Options) *vector.Value {
	option, given := options.Get("sheet")
	if !given {
		return nil
	}
	if _, isText := option.Text(); !isText && (option.Value.Type.Kind != vector.BigInt || option.Value.Int < 1) {
		options.Reject("sheet", "takes a sheet's name, or its number from 1, not %s", option)
	}
	return &option.Value
}

func guesses(options *format.Options, sheet string, found csv.GridTable) (fields []format.Field) {
	add := func(name string, value vector.Value) {
		if _, given := options.Get(name); !given {
			fields = append(fields, format.Field{Name: name, Value: format.Option{Value: value}})
		}
	}
	add("sheet", vector.TextValue(sheet))
	add("header", vector.BoolValue(found.Header))
	add("skip", vector.IntValue(int64(found.From)-vector.Bit(found.Header)))
	return fields
}

func isFilled(cell csv.GridCell) bool { return cell.Text != "" }

// withoutMargin drops the empty columns at the left of the rows, in place.
func withoutMargin(rows [][]csv.GridCell) [][]csv.GridCell {
	margin := maxColumns
	for _, row := range rows {
		if len(row) > 0 {
			margin = min(margin, slices.IndexFunc(row, isFilled))
		}
	}
	for i, row := range rows {
		rows[i] = row[min(margin, len(row)):]
	}
	return rows
}

// newTable returns a table and its names. Beyond the named ones, a column with neither a name nor a value is left out.
func newTable(path string, rows [][]csv.GridCell, found csv.GridTable, named int) (t *table, names []string) {
	t = &table{path: path}
	top := found.From - int(vector.Bit(found.Header))
	used := slices.Repeat([]bool{true}, named)
	for _, row := range rows[top:found.To] {
		used = vector.Extend(used, len(row))
		for place, cell := range row {
			used[place] = used[place] || isFilled(cell)
		}
	}
	for place := range used {
		if !used[place] {
			continue
		}
		name := ""
		if found.Header && place < len(rows[top]) {
			name = strings.TrimSpace(rows[top][place].Text)
		}
		t.places, names = append(t.places, place), append(names, name)
	}
	for i := found.From; i < found.To; i++ {
		if len(rows[i]) > 0 || len(names) == 1 {
			t.rows, t.numbers = append(t.rows, rows[i]), append(t.numbers, int64(i+1))
		}
	}
	return t, names
}

// cells yields a column's filled cells, with their rows.
func (t *table) cells(column int) iter.Seq2[int, csv.GridCell] {
	return func(yield func(int, csv.GridCell) bool) {
		if column >= len(t.fields) || t.fields[column] < 0 {
			return
		}
		place := t.places[t.fields[column]]
		for i, row := range t.rows {
			if place < len(row) && isFilled(row[place]) && !yield(i, row[place]) {
				return
			}
		}
	}
}

// texts returns a column's cells, and whether the workbook holds them all as text.
func (t *table) texts(column int, trim bool) (_ *cells.Texts, allText bool) {
	values, allText := make([]string, len(t.rows)), true
	for i, cell := range t.cells(column) {
		if values[i], allText = cell.Text, allText && cell.IsText; trim {
			values[i] = strings.TrimSpace(values[i])
		}
	}
	texts := cells.TextsOf(values...)
	for i, value := range values {
		if value == "" {
			texts.SetNull(i)
		}
	}
	return texts, allText
}

func (d *dataset) convert(rules *cells.Rules) error {
	names := make([]string, len(d.columns))
	for i, column := range d.columns {
		names[i] = column.Name
	}
	declared, err := rules.Match(names, d.tables[0].path)
	for column := 0; column < len(d.columns) && err == nil; column++ {
		err = d.convertColumn(column, d.decide(column, rules, declared[column]))
	}
	for _, t := range d.tables {
		t.rows = nil
	}
	return err
}

const codeAdvice = "the workbook holds it as text; a cast or types converts it"

func (d *dataset) decide(column int, rules *cells.Rules, declared *cells.Declaration) cells.Verdict {
	var evidence cells.Evidence
	var first *cells.Example
	allText := true
	for file, t := range d.tables {
		texts, isText := t.texts(column, true)
		place := func(row int) cells.Place { return cells.Place{File: file, Offset: int64(row), Line: t.numbers[row]} }
		for row := 0; first == nil && row < texts.Len(); row++ {
			if !texts.IsNull(row) {
				first = &cells.Example{Place: place(row), Text: string(texts.Text(row)), Advice: codeAdvice}
			}
		}
		evidence.Observe(texts, rules, place)
		allText = allText && isText
	}
	// A workbook says which cells are numbers, so the name is no evidence.
	verdict := evidence.Decide("", rules, declared, true)
	// Whoever made every cell text meant codes, not amounts.
	if declared == nil && allText && (verdict.Type.Kind.IsNumber() || verdict.Type.Kind == vector.Boolean || verdict.Mostly.IsNumber()) {
		verdict = evidence.Decide("", rules, &cells.Declaration{Type: vector.Varchar.Type()}, true)
		verdict.Example = first
	}
	// Numbers too far apart for a DECIMAL are still the doubles that the workbook holds.
	if declared == nil && verdict.Mostly.IsNumber() && d.holdsOnlyNumbers(column) {
		verdict = evidence.Decide("", rules, &cells.Declaration{Type: vector.Double.Type()}, true)
	}
	return verdict
}

func (d *dataset) holdsOnlyNumbers(column int) bool {
	for _, t := range d.tables {
		for _, cell := range t.cells(column) {
			if _, ok := decimal.ParseFloat([]byte(cell.Text)); !ok || cell.IsText {
				return false
			}
		}
	}
	return true
}

func (d *dataset) convertColumn(column int, verdict cells.Verdict) (err error) {
	c := &d.columns[column]
	if c.Type, c.Mostly = verdict.Type, verdict.Mostly; verdict.Example != nil {
		e := verdict.Example
		c.Example = &format.Cell{File: d.tables[e.File].path, Line: e.Line, Column: c.Name, Text: e.Text, Advice: e.Advice}
	}
	for _, t := range d.tables {
		texts, _ := t.texts(column, c.Type.Kind != vector.Varchar)
		values := texts.Vector
		if c.Type.Kind != vector.Varchar {
			values = new(vector.Vector)
		}
		verdict.Convert(values, texts, func(row int) bool {
			cell := format.Cell{File: t.path, Line: t.numbers[row], Column: c.Name, Text: string(texts.Text(row)), Advice: verdict.Advice()}
			err = cell.Errorf(" is not a %s", c.Type)
			return false
		})
		if t.values = append(t.values, values); err != nil {
			return err
		}
	}
	return nil
}
