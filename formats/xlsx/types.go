package xlsx

import (
	"context"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// columnCells is the filled cells that a batch has in one of a table's columns.
type columnCells struct {
	infer.Texts
	field     int
	some, all traits
	place     func(row int) infer.Place
}

// eachColumn passes every filled cell of the table to visit, and returns the number of rows.
func (t *table) eachColumn(ctx context.Context, trim bool, visit func(*columnCells)) (rows int64, err error) {
	var b batch
	var numbers []int32
	c := &columnCells{Texts: infer.Texts{Vector: new(vector.Vector)}}
	c.place = func(i int) infer.Place {
		row := int64(b.numbers[b.cells[numbers[i]].row])
		return infer.Place{File: t.Number, Offset: row, Line: row + 1}
	}
	for block := range t.blocks {
		err := b.read(t, block, format.BatchSize, func() error {
			rows += int64(len(b.numbers))
			for _, place := range b.places {
				numbers, c.some, c.all = numbers[:0], 0, ^traits(0)
				for at := b.chains[place].first; at != 0; at = b.cells[at].next {
					numbers, c.some, c.all = append(numbers, at), c.some|b.cells[at].traits, c.all&b.cells[at].traits
				}
				c.field, _ = slices.BinarySearch(t.Places, place)
				b.texts(&c.Texts, numbers, trim)
				visit(c)
			}
			return ctx.Err()
		})
		if err != nil {
			return 0, t.File.WrapError(err)
		}
	}
	return rows, nil
}

// findings is what all the cells of a column show.
type findings struct {
	infer.Evidence
	some, lacking traits
}

func (f *findings) merge(other *findings) {
	f.some, f.lacking = f.some|other.some, f.lacking|other.lacking
	f.Merge(&other.Evidence)
}

func (c *candidate) observe(ctx context.Context, o *settings) (err error) {
	for range c.Places {
		c.findings = append(c.findings, new(findings))
	}
	c.rows, err = c.eachColumn(ctx, true, func(cells *columnCells) {
		f := c.findings[cells.field]
		f.some, f.lacking = f.some|cells.some, f.lacking|^cells.all
		f.Observe(&cells.Texts, o.rules, c.Number, cells.place)
	})
	return err
}

func (d *dataset) inferTypes(ctx context.Context, found []*findings, o *settings) error {
	declared, err := format.MatchTypes(o.rules, lists.Map(d.Schema, func(c format.Column) string { return c.Name }), d.Tables[0].File.Path)
	if err != nil {
		return err
	}
	durations := map[int]bool{}
	for column, f := range found {
		if declared[column] == nil && !o.allText && f.some.has(isDuration) {
			declared[column], durations[column] = &infer.Declaration{Type: vector.Varchar.Type()}, true
		}
		verdict, c := f.decide(o.rules, declared[column]), &d.Schema[column]
		c.Type, c.Profile, d.Readings = verdict.Type, verdict.Profile, append(d.Readings, verdict.Reading)
		for _, example := range c.Examples() {
			example.Path = d.Tables[example.File].File.Path
		}
	}
	if err := d.typeDurations(ctx, durations); err != nil {
		return err
	}
	for column, f := range found {
		if o.merged == "" && f.some.has(isRepeat) {
			d.addUnmerged(column)
		}
	}
	return nil
}

func (f *findings) decide(rules *infer.Rules, declared *infer.Declaration) infer.Verdict {
	verdict, allText := f.Decide(rules, declared, true), !f.lacking.has(isText)
	// Whoever made every cell text meant codes, not amounts.
	if declared == nil && !rules.AllText && allText && (verdict.Type.Kind.IsNumber() || verdict.Type.Kind == vector.Boolean || verdict.Mostly.IsNumber()) {
		verdict = f.DecideText(rules, true)
	}
	// Numbers too far apart for a DECIMAL are still the doubles that the workbook holds.
	if declared == nil && verdict.Mostly.IsNumber() && !f.lacking.has(isNumber) {
		verdict = f.Decide(rules, &infer.Declaration{Type: vector.Double.Type()}, true)
	}
	// A date cell is written as it prints.
	verdict.HasText = verdict.HasText && (allText || verdict.Type.Kind.IsNumber())
	return verdict
}
