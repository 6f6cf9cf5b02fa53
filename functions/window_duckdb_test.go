package functions

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/vector"
)

// windowSQL writes the window over a partition number in c0 and the key in c1.
// It orders ties by id only if they are broken, as they must be under ROWS.
func windowSQL(in *WindowInput, nullsFirst, breakTies bool) string {
	choose := func(condition bool, yes, no string) string { return map[bool]string{true: yes, false: no}[condition] }
	bound := func(b FrameBound) string {
		return []string{"UNBOUNDED PRECEDING", fmt.Sprint(b.Rows, " PRECEDING"), "CURRENT ROW", fmt.Sprint(b.Rows, " FOLLOWING"), "UNBOUNDED FOLLOWING"}[b.Kind]
	}
	return fmt.Sprintf("(PARTITION BY c0 ORDER BY c1 %s NULLS %s%s %s BETWEEN %s AND %s)",
		choose(in.Descending, "DESC", "ASC"), choose(nullsFirst, "FIRST", "LAST"), choose(breakTies, ", id", ""),
		choose(in.Frame.Range, "RANGE", "ROWS"), bound(in.Frame.Start), bound(in.Frame.End))
}

func TestWindowsAgreeWithDuckDB(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const n = 40
	integer, text := Arg{Type: vector.BigInt.Type()}, Arg{Type: vector.Varchar.Type()}
	var oracle aggOracle
	for _, c := range []struct {
		name       string
		args       []Arg
		positional bool // the result depends on the order of ties
	}{
		{"row_number", nil, true}, {"rank", nil, false}, {"dense_rank", nil, false}, {"percent_rank", nil, false}, {"cume_dist", nil, false},
		{"ntile", []Arg{aggNumber("4")}, true},
		{"lag", []Arg{text}, true}, {"lag", []Arg{integer, aggNumber("-2"), aggNumber("7")}, true}, {"lead", []Arg{text, integer, text}, true},
		{"first_value", []Arg{text}, true}, {"last_value", []Arg{integer}, true}, {"nth_value", []Arg{text, aggNumber("2")}, true},
		{"count", nil, false}, {"count", []Arg{text}, false}, {"sum", []Arg{integer}, false}, {"min", []Arg{text}, false},
		{"median", []Arg{integer}, false}, {"stddev_pop", []Arg{integer}, false}, {"string_agg", []Arg{text}, true},
	} {
		for range 8 {
			var bound BoundWindow
			var err error
			if f := WindowNamed(c.name); f != nil {
				bound, err = f.Bind(c.args)
			} else {
				var aggregate BoundAggregate
				aggregate, err = AggregateNamed(c.name).Bind(c.args)
				bound = aggregate.Over()
			}
			aggMust(t, err)
			// One offset, not 0: DuckDB 1.5 leaves ties out of a RANGE from 0 FOLLOWING or
			// to 0 PRECEDING, and its count is negative if a frame ends before it starts.
			in := windowRandomInput(r, n, 15, 1+r.Int64N(3))
			args := slices.Clone(c.args)
			for i := range args {
				args[i].Type = bound.Params[i]
			}
			in.Args = aggRandomArgs(r, args, n, false)
			in.Frame.Range = in.Frame.Range && !c.positional
			partitions, nullsFirst := vector.New(integer.Type, n), false
			for row := range n {
				start, _ := windowRunOf(in.Partitions, row)
				partitions.Ints[row] = int64(start)
				nullsFirst = nullsFirst || in.Key.IsNull(start) && !in.Key.IsNull(row)
			}
			ours, err := bound.Evaluate(in)
			aggMust(t, err)
			call := aggCall{name: c.name, args: args}.sql(func(i int) string { return fmt.Sprint("c", i+2) })
			breakTies := c.positional || !in.Frame.Range && AggregateNamed(c.name) != nil
			oracle.table(append([]*vector.Vector{partitions, in.Key}, in.Args...)...)
			oracle.expect(fmt.Sprintf("SELECT %s OVER %s FROM t ORDER BY id", call, windowSQL(in, nullsFirst, breakTies)), ours)
		}
	}
	oracle.check(t)
}
