// Package functest makes random calls and columns for the tests of aggregates and windows, and compares results with DuckDB's.
package functest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

// Types has a type of each kind that aggregates take.
var Types = []vector.Type{
	vector.Null.Type(), vector.Boolean.Type(), vector.BigInt.Type(), vector.DecimalType(2), vector.Double.Type(),
	vector.Varchar.Type(), vector.Date.Type(), vector.Timestamp.Type(), vector.Interval.Type(), vector.Time.Type(),
	vector.Blob.Type(), vector.JSON.Type(), vector.ListType(vector.Double.Type()),
	vector.StructType(vector.Column{Name: "a", Type: vector.Boolean.Type()}, vector.Column{Name: "b", Type: vector.ListType(vector.Varchar.Type())}),
}

// OneOf returns a random choice.
func OneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// RandomColumn returns values with many ties and some NULLs, and if extreme is set some at the type's limits.
func RandomColumn(r *rand.Rand, t vector.Type, n int, extreme bool) *vector.Vector {
	v, spread, nulls := vector.New(t, n), OneOf[int64](r, 3, 20, 1000), OneOf(r, 0, 0.1, 0.7)
	for i := range n {
		x, limit := r.Int64N(2*spread)-spread, extreme && r.IntN(8) == 0
		switch t.Kind {
		case vector.Boolean:
			v.Ints[i] = x & 1
		case vector.BigInt:
			if v.Ints[i] = x; limit {
				v.Ints[i] = OneOf[int64](r, math.MaxInt64, math.MinInt64)
			}
		case vector.Decimal:
			digits := decimal.From(x)
			if limit {
				digits, _ = decimal.From(OneOf[int64](r, -9, 9)).Shift(OneOf(r, 18, 25, 37))
			}
			v.SetDecimal(i, digits)
		case vector.Double:
			if v.Floats[i] = float64(x) / 10; limit {
				v.Floats[i] = OneOf(r, math.Copysign(0, -1), 0, 1e6, 1e6, math.Inf(1), math.Inf(-1), math.NaN())
			}
		case vector.List:
			start := v.Elements().Len()
			v.Elements().Append(RandomColumn(r, t.Element(), r.IntN(3), extreme), nil)
			v.Spans[i] = vector.Span{Start: uint32(start), End: uint32(v.Elements().Len())}
		case vector.Struct:
			for _, field := range v.Children {
				field.Set(i, RandomColumn(r, field.Type, 1, extreme), 0)
			}
		case vector.JSON:
			v.SetText(i, fmt.Appendf(nil, "[%d%s]", x&7, strings.Repeat(".0", int(vector.Bit(limit)))))
		case vector.Varchar, vector.Blob:
			v.SetText(i, []byte(strings.Repeat(string(rune('a'+x&7)), int(x*x%23))))
		case vector.Interval:
			v.SetInterval(i, calendar.Interval{Months: int32(x & 1), Days: OneOf[int32](r, 0, 30), Micros: x / 2 * 1e6})
		case vector.Time:
			v.Ints[i] = x + spread
		default:
			v.Ints[i] = x
		}
	}
	for i := range n {
		if t.Kind == vector.Null || r.Float64() < nulls {
			// What a NULL row holds means nothing, so it is left as it was.
			v.Nulls = vector.Extend(v.Nulls, n)
			v.Nulls[i] = true
		}
	}
	return v
}

// Call is an aggregate bound to arguments that need no cast.
type Call struct {
	functions.BoundAggregate
	Name string
	Args []functions.Arg
}

// Constant returns a constant argument.
func Constant(value vector.Value) functions.Arg {
	return functions.Arg{Type: value.Type, Constant: &value}
}

// Number returns a numeric literal as an argument.
func Number(text string) functions.Arg {
	value, _ := functions.ParseNumber(text)
	return Constant(value)
}

// EveryCall returns every aggregate over every type that it takes as it is, or in a quick run over a few of them.
func EveryCall(t *testing.T, sections []functions.Section) []Call {
	forms := [][]functions.Arg{nil}
	fractions := Constant(vector.NestedValue(vector.ListType(vector.DecimalType(2)), *Number("0.75").Constant, *Number("0.10").Constant))
	for i, first := range Types {
		x := functions.Arg{Type: first}
		forms = append(forms, []functions.Arg{x}, []functions.Arg{x, x}, []functions.Arg{x, {Type: Types[(i+3)%len(Types)]}},
			[]functions.Arg{x, Number("0.3")}, []functions.Arg{x, Number("-0.85")}, []functions.Arg{x, Constant(vector.TextValue("; "))},
			[]functions.Arg{x, Number("3")}, []functions.Arg{x, x, Number("2")}, []functions.Arg{x, fractions})
	}
	forms = append(forms, []functions.Arg{{Type: vector.BigInt.Type()}, Constant(vector.NestedValue(vector.ListType(vector.BigInt.Type()), vector.IntValue(1), vector.IntValue(-1)))})
	var calls []Call
	for _, section := range sections {
		for _, f := range section.Aggregates {
			before := len(calls)
			for _, args := range forms {
				bound, err := f.Bind(args)
				if err != nil || !slices.EqualFunc(bound.Params, args, func(p vector.Type, a functions.Arg) bool { return p == a.Type }) ||
					(strings.HasPrefix(f.Name, "arg_") || f.Name == "json_group_object") && args[1].Constant != nil {
					continue
				}
				calls = append(calls, Call{bound, f.Name, args})
			}
			if len(calls) == before {
				t.Fatalf("no form of %s is tested", f.Name)
			}
			own := calls[before:]
			rand.New(rand.NewPCG(uint64(before), 0)).Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
			calls = calls[:before+testenv.Pick(1+len(own)/8, len(own))]
		}
	}
	return calls
}

// SQL writes the call over columns named by argument.
func (c Call) SQL(column func(i int) string) string {
	var args []string
	for i, arg := range c.Args {
		if args = append(args, column(i)); arg.Constant != nil {
			args[i] = arg.Constant.String()
		}
	}
	return c.Name + "(" + strings.Join(args, ", ") + ")"
}

func (c Call) String() string { return c.SQL(func(i int) string { return c.Args[i].Type.String() }) }

// RandomArgs returns a column of n rows for each argument.
func RandomArgs(r *rand.Rand, args []functions.Arg, n int, extreme bool) []*vector.Vector {
	var columns []*vector.Vector
	for _, arg := range args {
		if arg.Constant != nil {
			columns = append(columns, arg.Constant.Repeat(n))
		} else {
			columns = append(columns, RandomColumn(r, arg.Type, n, extreme))
		}
	}
	return columns
}

// Positions returns n rising integers, as the order of an Ordered aggregate.
func Positions(n int) *vector.Vector {
	v := vector.New(vector.BigInt.Type(), n)
	for i := range n {
		v.Ints[i] = int64(i - n/2)
	}
	return v
}

// OfRows is the aggregate of some rows, by one call of Update.
func OfRows(a functions.BoundAggregate, args []*vector.Vector, rows []int32) (vector.Value, error) {
	var gathered vector.Batch
	gathered.Gather(&vector.Batch{Columns: args}, rows)
	args = gathered.Columns
	if a.Ordered {
		args = append(args, Positions(len(rows)))
	}
	accumulator := a.New()
	accumulator.Grow(1)
	if err := accumulator.Update(make([]uint32, len(rows)), args); err != nil {
		return vector.Value{}, err
	}
	result, err := accumulator.Finish(0, 1)
	if err != nil {
		return vector.Value{}, err
	}
	return result.Value(0), nil
}

// Same allows doubles to differ by 1e-12 of their size, or of zero by 1e-15.
func Same(x, y vector.Value) bool {
	if x.Type.Kind != vector.Double || y.Type != x.Type || x.Null || y.Null || x.String() == y.String() {
		return x.Type == y.Type && x.String() == y.String()
	}
	return !math.IsInf(x.Float, 0) && math.Abs(x.Float-y.Float) <= 1e-12*math.Abs(x.Float)+1e-15
}

// ColumnOf parses values that are separated by spaces.
func ColumnOf(t *testing.T, to vector.Type, values string) *vector.Vector {
	t.Helper()
	column := vector.New(to, 0)
	for _, text := range strings.Fields(values) {
		value := vector.TextValue(text)
		value.Null = text == "NULL"
		arg, err := functions.CastArg(Constant(value), to)
		if err != nil {
			t.Fatal(err)
		}
		column.Append(arg.Constant.Repeat(1), nil)
	}
	return column
}

// Must ends the test if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
