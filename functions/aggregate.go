package functions

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// ExampleTable is the table that the examples of aggregates and window functions read.
const ExampleTable = `(VALUES (1, 'north', 'tea', 4, 2.50), (2, 'north', 'jam', 1, 4.00), (3, 'south', 'tea', 4, 2.25), ` +
	`(4, 'south', NULL, 7, 1.25)) AS t(id, region, item, qty, price)`

func aggregateSections() []Section {
	return []Section{
		{
			Title: "Aggregates",
			Intro: "An aggregate ignores NULL unless it says otherwise, and without a value to use it gives NULL, or 0 for count and approx_count_distinct. " +
				"First and last go by the call's ORDER BY, and then by the input's order.",
			Aggregates: slices.Concat(
				countAggregates, approxAggregates, sumAggregates, productAggregates, extremeAggregates, pickAggregates, stringAggregates,
			),
		},
		{Title: "Statistical aggregates", Aggregates: slices.Concat(quantileAggregates, modeAggregates, spreadAggregates)},
	}
}

// aggregateOver returns the Bind of an aggregate whose n arguments and result are of one kind.
func aggregateOver(n int, kind vector.Kind, create func() Accumulator) func([]Arg) (BoundAggregate, error) {
	return func(args []Arg) (BoundAggregate, error) {
		if len(args) != n {
			return BoundAggregate{}, ErrArguments
		}
		for _, arg := range args {
			if !kindAccepts(kind, arg) {
				return BoundAggregate{}, ErrArguments
			}
		}
		return BoundAggregate{Params: slices.Repeat([]vector.Type{kind.Type()}, n), Result: kind.Type(), New: create}, nil
	}
}

// aggRows drops the rows that an aggregate ignores, so that its loops never test for NULL.
type aggRows struct {
	rows    []int32
	groups  []uint32
	columns []*vector.Vector
}

// present returns the rows in which none of the first n columns is NULL.
func (p *aggRows) present(groups []uint32, columns []*vector.Vector, n int) ([]uint32, []*vector.Vector) {
	dropping := false
	for _, column := range columns[:n] {
		if !column.HasNulls() {
			continue
		}
		if !dropping {
			p.rows, dropping = vector.Sequence(p.rows, 0, len(groups)), true
		}
		p.rows = aggDropNulls(p.rows, column.Nulls)
	}
	if !dropping || len(p.rows) == len(groups) {
		return groups, columns
	}
	p.groups = vector.Resize(p.groups, len(p.rows))
	for i, row := range p.rows {
		p.groups[i] = groups[row]
	}
	p.columns = aggGather(p.columns, columns, p.rows)
	return p.groups, p.columns
}

func aggDropNulls(rows []int32, nulls []bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += int(vector.Bit(!nulls[row]))
	}
	return rows[:kept]
}

// aggGather returns the listed rows of columns, in dst's memory.
func aggGather(dst, columns []*vector.Vector, rows []int32) []*vector.Vector {
	dst = aggVectors(dst, len(columns))
	for i, column := range columns {
		dst[i].Gather(column, rows)
	}
	return dst
}

// aggVectors returns n vectors, reusing those of dst.
func aggVectors(dst []*vector.Vector, n int) []*vector.Vector {
	for len(dst) < n {
		dst = append(dst, new(vector.Vector))
	}
	return dst[:n]
}

// aggStates is the part that accumulators with a fixed-size state share. The
// zero S is an empty group.
type aggStates[S any] struct {
	aggRows
	states   []S
	out      vector.Vector
	exported []*vector.Vector
}

func (a *aggStates[S]) Grow(n int) { a.states = vector.Extend(a.states, n) }
func (a *aggStates[S]) Clear()     { a.states = a.states[:0] }

// exportAs returns columns of the given kinds for Export to fill.
func (a *aggStates[S]) exportAs(rows int, kinds ...vector.Kind) []*vector.Vector {
	a.exported = aggVectors(a.exported, len(kinds))
	for i, kind := range kinds {
		a.exported[i].Reset(kind.Type(), rows)
	}
	return a.exported
}
