// Package aggregate holds the aggregate functions: one table entry and one accumulator for each.
//
// It exports the accumulators for which package window has an algorithm of its own, and the helpers that both use.
package aggregate

import (
	"math"
	"slices"
	"sync"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Sections returns the aggregates, in the order of the reference.
func Sections() []functions.Section {
	return []functions.Section{{
		Title: "Aggregates", Aggregates: slices.Concat(
			countAggregates, approxAggregates, sumAggregates, productAggregates, extremeAggregates, bitAggregates, pickAggregates, collectAggregates,
		),
		Intro: "An aggregate ignores NULL unless it says otherwise, and without a value to use it gives NULL, or 0 for count and approx_count_distinct. " +
			"First, last and the order of a list go by the call's ORDER BY, and then by the input's order.",
	}, {
		Title: "Statistical aggregates", Aggregates: slices.Concat(quantileAggregates, modeAggregates, frequencyAggregates, entropyAggregates, spreadAggregates, shapeAggregates),
		Forms: []functions.Doc{{
			Name: "collect_list", Signature: "collect_list(x)", Help: "Hive's `list`: it leaves out NULLs, and is empty without values.",
			Example: "collect_list(x) FROM (VALUES (2), (NULL), (2)) AS t(x)", Result: "[2,2]",
		}, {
			Name: "collect_set", Signature: "collect_set(x)", Help: "The same with each value once.",
			Example: "collect_set(x) FROM (VALUES (2), (NULL), (2)) AS t(x)", Result: "[2]",
		}, {
			Name: "geomean", Aliases: []string{"geometric_mean"}, Signature: "geomean(x)", Help: "The geometric mean, `exp(avg(ln(x)))`.",
			Example: "round(geomean(x), 3) FROM (VALUES (2), (8)) AS t(x)", Result: "4.0",
		}, {
			Name: "weighted_avg", Aliases: []string{"wavg"}, Signature: "weighted_avg(x, weight)", Help: "The weighted mean of the rows where neither is NULL.",
			Example: "weighted_avg(x, w) FROM (VALUES (2, 3), (8, 1)) AS t(x, w)", Result: "3.5",
		}},
	}, {
		Title: "Regression", Aggregates: regressionAggregates(),
		Intro: "These fit a line to the rows where neither y nor x is NULL, by least squares.",
	}}
}

var byName = sync.OnceValue(func() map[string]*functions.Aggregate {
	var tables [][]functions.Aggregate
	for _, section := range Sections() {
		tables = append(tables, section.Aggregates)
	}
	return functions.ByName(tables...)
})

// Named returns the aggregate with a lower-case name, or nil.
func Named(name string) *functions.Aggregate { return byName()[name] }

// bindUniform returns the Bind of an aggregate whose n arguments and result are of one kind.
func bindUniform(n int, kind vector.Kind, create func() functions.Accumulator) func([]functions.Arg) (functions.BoundAggregate, error) {
	return func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != n {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		for _, arg := range args {
			if !functions.Accepts(kind, arg) {
				return functions.BoundAggregate{}, functions.ErrArguments
			}
		}
		return functions.BoundAggregate{Params: slices.Repeat([]vector.Type{kind.Type()}, n), Result: kind.Type(), New: create}, nil
	}
}

// nullFilter drops the rows that an aggregate ignores, so that its loops never test for NULL.
type nullFilter struct {
	marked  primitive.Mask
	rows    []int32
	groups  []uint32
	columns []*vector.Vector
}

// present returns the rows in which none of the first n columns is NULL.
func (p *nullFilter) present(groups []uint32, columns []*vector.Vector, n int) ([]uint32, []*vector.Vector) {
	if !slices.ContainsFunc(columns[:n], (*vector.Vector).HasNulls) {
		return groups, columns
	}
	p.marked.MarkAll(len(groups))
	for _, column := range columns[:n] {
		p.marked.Unmark(column.Nulls)
	}
	return p.markedRows(groups, columns)
}

func (p *nullFilter) markedRows(groups []uint32, columns []*vector.Vector) ([]uint32, []*vector.Vector) {
	if p.rows = p.marked.Rows(p.rows, nil, len(groups)); len(p.rows) == len(groups) {
		return groups, columns
	}
	p.groups = vector.Resize(p.groups, len(p.rows))
	primitive.Gather(p.groups, groups, p.rows)
	p.columns = Gather(p.columns, columns, p.rows)
	return p.groups, p.columns
}

// DropMarked removes the marked rows from a list, in place.
func DropMarked(rows []int32, marked []bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += int(vector.Bit(!marked[row]))
	}
	return rows[:kept]
}

// Gather returns the listed rows of columns, in dst's memory.
func Gather(dst, columns []*vector.Vector, rows []int32) []*vector.Vector {
	dst = reuseVectors(dst, len(columns))
	for i, column := range columns {
		dst[i].Gather(column, rows)
	}
	return dst
}

// reuseVectors returns n vectors, reusing those of dst.
func reuseVectors(dst []*vector.Vector, n int) []*vector.Vector {
	for len(dst) < n {
		dst = append(dst, new(vector.Vector))
	}
	return dst[:n]
}

// groupStates is the part that accumulators with a fixed-size state share. The
// zero S is an empty group.
type groupStates[S any] struct {
	nullFilter
	states   []S
	singles  []S // of one row each, for slide
	out      vector.Vector
	exported []*vector.Vector
	meter    *interrupt.Meter
}

func (a *groupStates[S]) Grow(n int) { a.states = vector.Extend(a.states, n) }
func (a *groupStates[S]) Clear()     { a.states = a.states[:0] }

func (a *groupStates[S]) prefetch(groups []uint32) {
	simd.Prefetch(a.states, 1, groups, math.MaxUint32)
}

// cachedGroups is about how many states stay in the cache beside their keys.
const cachedGroups = 1 << 15

// Prefetch starts to bring the states of some groups into the cache, if the accumulator has too many to stay there.
func Prefetch(a functions.Accumulator, groups []uint32, count int) {
	if count <= cachedGroups {
		return
	}
	if states, ok := unwrapped(a).(interface{ prefetch([]uint32) }); ok {
		states.prefetch(groups)
	}
}

// exportAs returns columns of the given kinds for Export to fill.
func (a *groupStates[S]) exportAs(rows int, kinds ...vector.Kind) []*vector.Vector {
	a.exported = reuseVectors(a.exported, len(kinds))
	for i, kind := range kinds {
		a.exported[i].Reset(kind.Type(), rows)
	}
	return a.exported
}
