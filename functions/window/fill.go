package window

import (
	"fmt"
	"math"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

var fillWindows = []Function{{
	Doc: functions.Doc{
		Name: "fill", Signature: "fill(x)",
		Help: "x, or where that is NULL the value on the line through its nearest neighbours that are not, by the window's one ORDER BY key. " +
			"Both are numbers, dates or times. A DECIMAL gives a DOUBLE, and other types are kept.",
		Example: "fill(nullif(price, 4)) OVER (ORDER BY id)", Result: "2.5, 2.375, 2.25, 1.25",
	},
	Bind: bindFill,
}}

// bindFill takes the value and then the ORDER BY key.
func bindFill(args []functions.Arg) (Bound, error) {
	var params []vector.Type
	for _, arg := range args {
		switch kind := arg.Type.Kind; {
		case kind == vector.Decimal || kind == vector.Null:
			params = append(params, vector.Double.Type())
		case kind.IsNumber() || kind.HasDate() || kind == vector.Time:
			params = append(params, arg.Type)
		}
	}
	if len(args) != 2 || len(params) != 2 {
		return Bound{}, functions.ErrArguments
	}
	f := new(filler)
	return Bound{Params: params, Result: params[0], Reach: fixedReach(Reach{Partition: true}), Evaluate: f.evaluate, external: f.external}, nil
}

type filler struct {
	rows  []int32
	known vector.Batch // the arguments of the rows that a line can pass through
	out   vector.Vector
}

func hasKey(args []*vector.Vector, row int) bool {
	return !args[1].IsNull(row) && (args[1].Type.Kind != vector.Double || math.Abs(args[1].Floats[row]) <= math.MaxFloat64)
}

func (f *filler) gatherKnown(args []*vector.Vector, rows rowRange) {
	f.rows = f.rows[:0]
	for row := rows.start; row < rows.end; row++ {
		if !args[0].IsNull(int(row)) && hasKey(args, int(row)) {
			f.rows = append(f.rows, row)
		}
	}
	f.known.Gather(&vector.Batch{Columns: args}, f.rows)
}

func (f *filler) evaluate(in *Input) (_ *vector.Vector, err error) {
	f.out.Reset(in.Args[0].Type, in.Len)
	for p := 1; p < len(in.Partitions) && err == nil; p++ {
		rows := rowRange{in.Partitions[p-1], in.Partitions[p]}
		f.gatherKnown(in.Args, rows)
		in.meter.Spend(rows.len())
		_, err = f.fill(in.Args, rows, 0)
	}
	return &f.out, err
}

func (f *filler) external(c *externalCall) batches {
	all := c.newPages()
	c.each(c.inputs)(func(b *vector.Batch) {
		f.gatherKnown(b.Columns, rowRange{0, int32(b.Len)})
		check(all.Add(&f.known))
	})
	known, passed := all.NewCursor(0), 0
	return c.withArgs(func(from, to int, args []*vector.Vector) *vector.Vector {
		first := max(passed-2, 0)
		c.load(&f.known, known, externalRange{first, min(passed+to-from+2, all.Len)})
		f.out.Reset(args[0].Type, to-from)
		next, err := f.fill(args, rowRange{0, int32(to - from)}, passed-first)
		check(err)
		passed = first + next
		return &f.out
	})
}

// fill sets some rows of out. It takes how many known rows come before them, and returns how many before their end.
func (f *filler) fill(args []*vector.Vector, rows rowRange, passed int) (int, error) {
	for row := int(rows.start); row < int(rows.end); row++ {
		switch keyed := hasKey(args, row); {
		case !args[0].IsNull(row):
			f.out.Set(row, args[0], row)
			passed += int(vector.Bit(keyed))
		case !keyed || f.known.Len == 0:
			f.out.SetNull(row)
		default:
			from := max(min(passed-1, f.known.Len-2), 0)
			to, keys, share := min(from+1, f.known.Len-1), f.known.Columns[1], 0.0
			if width := difference(keys, to, keys, from); width != 0 {
				share = difference(args[1], row, keys, from) / width
			}
			if !f.setAlong(row, from, to, share) {
				return 0, &vector.RowError{Row: row, Err: fmt.Errorf("at %s, fill gives a value beyond the range of %s", args[1].Value(row), f.out.Type)}
			}
		}
	}
	return passed, nil
}

func difference(a *vector.Vector, i int, b *vector.Vector, j int) float64 {
	if a.Type.Kind == vector.Double {
		return a.Floats[i] - b.Floats[j]
	}
	exact, _ := a.Decimal(i).Sub(b.Decimal(j))
	return exact.Float(0)
}

// setAlong sets a row to the value a share of the way from one known row to another, and reports whether that fits its type.
func (f *filler) setAlong(row, from, to int, share float64) bool {
	values := f.known.Columns[0]
	step := float64(difference(values, to, values, from) * share)
	if values.Type.Kind == vector.Double {
		if f.out.Floats[row] = values.Floats[from]; share != 0 {
			f.out.Floats[row] += step
		}
		return true
	}
	if share < 0 || share > 1 { // DuckDB rounds only beyond the known rows
		step = math.Round(step)
	}
	sum, _ := values.Decimal(from).Add(decimal.From(int64(step)))
	x, fits := sum.Small()
	switch f.out.Ints[row] = x; values.Type.Kind {
	case vector.Date:
		fits = fits && calendar.MinDate <= x && x <= calendar.MaxDate
	case vector.Time:
		fits = fits && 0 <= x && x <= calendar.Day
	case vector.Timestamp, vector.TimestampTZ:
		fits = fits && calendar.ValidTimestamp(x)
	}
	return fits && math.Abs(step) < math.MaxInt64
}
