package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/testing/functest"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/vector"
)

// frameSQL writes the window over a partition number in c0 and the key in c1.
// It orders ties by id only if they are broken, as they must be under ROWS.
func frameSQL(in *Input, nullsFirst, breakTies bool) string {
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
	integer, text := functions.Arg{Type: vector.BigInt.Type()}, functions.Arg{Type: vector.Varchar.Type()}
	var oracle functest.Oracle
	for _, c := range []struct {
		name       string
		args       []functions.Arg
		positional bool // the result depends on the order of ties
	}{
		{"row_number", nil, true}, {"rank", nil, false}, {"dense_rank", nil, false}, {"percent_rank", nil, false}, {"cume_dist", nil, false},
		{"ntile", []functions.Arg{functest.Number("4")}, true},
		{"lag", []functions.Arg{text}, true}, {"lag", []functions.Arg{integer, functest.Number("-2"), functest.Number("7")}, true}, {"lead", []functions.Arg{text, integer, text}, true},
		{"first_value", []functions.Arg{text}, true}, {"last_value", []functions.Arg{integer}, true}, {"nth_value", []functions.Arg{text, functest.Number("2")}, true},
		{"count", nil, false}, {"count", []functions.Arg{text}, false}, {"sum", []functions.Arg{integer}, false}, {"min", []functions.Arg{text}, false},
		{"median", []functions.Arg{integer}, false}, {"stddev_pop", []functions.Arg{integer}, false}, {"string_agg", []functions.Arg{text}, true},
	} {
		for range testenv.Pick(1, 8) {
			var bound Bound
			var err error
			if f := Named(c.name); f != nil {
				bound, err = f.Bind(c.args)
			} else {
				var f functions.BoundAggregate
				f, err = aggregate.Named(c.name).Bind(c.args)
				bound = Over(f)
			}
			functest.Must(t, err)
			// One offset, not 0: DuckDB 1.5 leaves ties out of a RANGE from 0 FOLLOWING or
			// to 0 PRECEDING, and its count is negative if a frame ends before it starts.
			in := randomInput(r, n, 15, 1+r.Int64N(3))
			args := slices.Clone(c.args)
			for i := range args {
				args[i].Type = bound.Params[i]
			}
			in.Args = functest.RandomArgs(r, args, n, false)
			in.Frame.Range = in.Frame.Range && !c.positional
			partitions, nullsFirst := vector.New(integer.Type, n), false
			for row := range n {
				start, _ := runOf(in.Partitions, row)
				partitions.Ints[row] = int64(start)
				nullsFirst = nullsFirst || in.Key.IsNull(start) && !in.Key.IsNull(row)
			}
			ours, err := bound.Evaluate(in)
			functest.Must(t, err)
			call := functest.Call{Name: c.name, Args: args}.SQL(func(i int) string { return fmt.Sprint("c", i+2) })
			breakTies := c.positional || !in.Frame.Range && aggregate.Named(c.name) != nil
			oracle.Table(append([]*vector.Vector{partitions, in.Key}, in.Args...)...)
			oracle.Expect(fmt.Sprintf("SELECT %s OVER %s FROM t ORDER BY id", call, frameSQL(in, nullsFirst, breakTies)), ours)
		}
	}
	oracle.Check(t)
}
