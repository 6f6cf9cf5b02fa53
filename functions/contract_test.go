package functions_test

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/parser"
	"github.com/mrql/mrql/vector"
)

// samples holds ordinary and extreme values of each type, as text, in ascending order.
var samples = []struct {
	of     vector.Type
	values []string
}{
	{vector.Null.Type(), nil},
	{vector.Boolean.Type(), []string{"false", "true"}},
	{vector.BigInt.Type(), []string{"-9223372036854775808", "-3037000500", "-3", "-1", "0", "1", "2", "12", "2024", "3037000500", "9223372036854775807"}},
	{vector.DecimalType(0), []string{"-" + strings.Repeat("9", 38), "-9223372036854775809", "-1", "0", "3", "9223372036854775807", "1e37"}},
	{vector.DecimalType(2), []string{"-1e35", "-92233720368547758.08", "-2.5", "0", "0.01", "1", "30370005.00", "92233720368547758.08"}},
	{vector.DecimalType(38), []string{"-0.5", "0", "1e-38", "0." + strings.Repeat("9", 38)}},
	{vector.Double.Type(), []string{"-inf", "-1e300", "-2.5", "-5e-324", "0", "0.1", "1", "9223372036854775808", "inf", "nan"}},
	{vector.Varchar.Type(), []string{
		"", "\x00", "\x00\x00", "\x00\x01", " 2 ", "%", "%Y-%j %-d", "%s %5d %.2f", "(a*)|é", "1 day", "1.5", "2024-02-29", "2024-02-29 10:00:00",
		`\1`, "a", "a\x00", "aé_", "century", "epoch", "g", "hour", "i", "month", "week", "{} {:,.1f}", "\xc3", "\xff",
	}},
	{vector.Date.Type(), []string{"0001-01-01", "1969-12-31", "2024-02-29", "9999-12-31"}},
	{vector.Timestamp.Type(), []string{"0001-01-01", "1969-12-31 23:59:59.999999", "2024-01-31 12:30:00", "9999-12-31 23:59:59.999999"}},
	{vector.Time.Type(), []string{"00:00", "09:30:00.000001", "24:00"}},
	{vector.Interval.Type(), []string{"-2147483647 months", "-1 month 1 day", "0s", "1us", "2 days", "1 month", "9e18 us", "2147483647 days"}},
}

// sampleValues returns the samples of each type, with NULL last.
func sampleValues(t *testing.T) (values [][]vector.Value) {
	t.Helper()
	for _, sample := range samples {
		var ofType []vector.Value
		for _, text := range sample.values {
			cast, err := castOperand(operand{value: vector.TextValue(text)}, sample.of, functions.CastOptions{})
			if err != nil {
				t.Fatal(err)
			}
			ofType = append(ofType, cast.value)
		}
		values = append(values, append(ofType, vector.NullValue(sample.of)))
	}
	return values
}

func columnOf(values ...vector.Value) *vector.Vector {
	column := new(vector.Vector)
	for _, value := range values {
		column.Append(value.Repeat(1), nil)
	}
	return column
}

func isValid(value vector.Value) bool {
	switch value.Type.Kind {
	case vector.Boolean:
		return value.Int == 0 || value.Int == 1
	case vector.Decimal:
		return decimal.Int{Lo: uint64(value.Int), Hi: value.High}.Fits(decimal.MaxDigits)
	case vector.Date:
		return calendar.MinDate <= value.Int && value.Int <= calendar.MaxDate
	case vector.Time:
		return 0 <= value.Int && value.Int <= calendar.Day
	case vector.Timestamp:
		return calendar.ValidTimestamp(value.Int)
	}
	return true
}

// checkBatch runs the rows that succeed alone as one batch, into a vector that
// holds old values. A fast path for whole batches must not change any result.
func checkBatch(t *testing.T, name string, bound functions.Bound, rows [][]operand) {
	t.Helper()
	var want []vector.Value
	columns := make([][]vector.Value, len(bound.Params))
	for _, row := range rows {
		alone, err := runOnce(bound, row)
		if _, aboutRow := errors.AsType[*vector.RowError](err); err != nil && !aboutRow || !isValid(alone.value) {
			t.Fatalf("%s%v gives %#v, error %v", name, row, alone.value, err)
		}
		if err != nil || !bound.SeesNulls && slices.ContainsFunc(row, func(o operand) bool { return o.value.Null }) {
			continue
		}
		want = append(want, alone.value)
		for i, o := range row {
			columns[i] = append(columns[i], o.value)
		}
	}
	if len(want) == 0 {
		return
	}
	var args []*vector.Vector
	for _, column := range columns {
		args = append(args, columnOf(column...))
	}
	old := vector.Value{Type: bound.Result, Int: 77, High: 77, Float: 77, Text: "old"}
	if bound.Result.Kind.IsNested() {
		old = want[0]
	}
	out := old.Repeat(len(want))
	out.Reset(bound.Result, len(want))
	if err := bound.Kernel(args, out); err != nil {
		t.Fatalf("%s%v: %v", name, columns, err)
	}
	for i := range want {
		if got := out.Value(i); got.String() != want[i].String() {
			t.Fatalf("%s%v: row %d is %s in a batch and %s alone", name, columns, i, got, want[i])
		}
		for n, arg := range args {
			if arg.Value(i).String() != columns[n][i].String() {
				t.Fatalf("%s%v changed argument %d", name, columns, n)
			}
		}
	}
}

// nestedSamples holds a list of the values of each of some nested types.
var nestedSamples = []string{
	"[[], NULL]", "[[], [1], [3, NULL, -1, 3], [2, 2], NULL]", "[[0.5e0, 2e0, 1e0], [1e0, 0e0, 3e0], NULL]", "[['a', 'b'], ['', NULL, 'a'], ['b'], NULL]",
	"[[true, false], [NULL, true], NULL]", "[[[1], NULL, [], [2, 3]], [], [[1]], NULL]", "[{a: 1, b: 'x'}, {a: NULL, b: NULL}, NULL]", "[row(1, 2), row(NULL, 1), NULL]",
	"[[{k: 'a', v: [1]}, {k: 'b', v: NULL}], [NULL], [], NULL]", "[MAP {'a': 1, 'g': NULL}, MAP {}, MAP {'i': 2}, NULL]",
}

func TestScalarsKeepTheContract(t *testing.T) {
	values, random := sampleValues(t), rand.New(rand.NewPCG(1, 2))
	for _, sql := range nestedSamples {
		list, err := evaluate(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		values = append(values, list.Children())
	}
	pick := func(from []vector.Value) vector.Value { return from[random.IntN(len(from))] }
	for _, f := range append(everyScalar(), *functions.ScalarNamed("to_interval")) {
		var accepted []int // the types of the example, and then of the last call that bound; most random lists do not
		values := slices.Clip(values)
		if e, _ := parseExpression(f.Example); e != nil {
			if call, ok := e.(*parser.Call); ok && call.Name == f.Name {
				for _, arg := range argumentsOf(call) {
					o, _ := evaluateNode(arg)
					accepted, values = append(accepted, len(values)), append(values, []vector.Value{o.value})
				}
			}
		}
		for calls, tries := 0, 0; f.Bind != nil && calls < testenv.Pick(25, 100); tries++ {
			if tries > 200_000 {
				t.Fatalf("%s bound only %d times", f.Name, calls)
			}
			types := make([]int, random.IntN(7))
			operands := make([]operand, len(types))
			for i := range types {
				if types[i] = random.IntN(len(values)); i < len(accepted) && random.IntN(2) == 0 {
					types[i] = accepted[i]
				}
				operands[i] = operand{pick(values[types[i]]), random.IntN(2) == 0}
			}
			bound, _, err := bindOperands(&f, operands)
			if errors.Is(err, errBrokenContract) {
				t.Fatalf("%s%v: %v", f.Name, operands, err)
			}
			if err != nil {
				continue
			}
			var rows [][]operand
			for range 6 {
				row := slices.Clone(operands)
				for i := range row {
					if row[i].hidden {
						row[i].value = pick(values[types[i]])
					}
					row[i], _ = castOperand(row[i], bound.Params[i], functions.CastOptions{Try: true})
				}
				rows = append(rows, row)
			}
			checkBatch(t, f.Name, bound, rows)
			calls, accepted = calls+1, types
		}
	}
}

func TestCastsKeepTheContract(t *testing.T) {
	values := sampleValues(t)
	for _, from := range values {
		var rows [][]operand
		for _, value := range from {
			rows = append(rows, []operand{{value: value}})
		}
		for _, to := range samples {
			for _, options := range []functions.CastOptions{{}, {Try: true}, {Precision: 4}, {Exact: true}} {
				if bound, ok := functions.Cast(from[0].Type, to.of, options); ok {
					checkBatch(t, "cast to "+to.of.String(), bound, rows)
				}
			}
		}
	}
}

func TestExactCastAsksForTheLargestScale(t *testing.T) {
	texts := columnOf(vector.TextValue("7"), vector.TextValue("1.25"), vector.TextValue("n/a"), vector.TextValue("1e-4"))
	bound, _ := functions.Cast(texts.Type, vector.DecimalType(1), functions.CastOptions{Exact: true, Try: true})
	err := bound.Kernel([]*vector.Vector{texts}, vector.New(bound.Result, texts.Len()))
	row, _ := errors.AsType[*vector.RowError](err)
	if scale, _ := errors.AsType[*functions.ScaleError](err); row == nil || row.Row != 1 || scale == nil || scale.Scale != 4 {
		t.Errorf("got %#v, want scale 4 at row 1", err)
	}
}

// The samples are in ascending order, so their positions say how they compare.
func TestComparisonsFollowTheOrder(t *testing.T) {
	holds := map[string][]int{"=": {0}, "<>": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "is distinct from": {-1, 1}}
	for _, values := range sampleValues(t) {
		values = values[:len(values)-1]
		for name, orders := range holds {
			for i, a := range values {
				for j, b := range values {
					bound, operands, _ := bindOperands(functions.ScalarNamed(name), []operand{{a, true}, {b, true}})
					if got, _ := runOnce(bound, operands); got.value != vector.BoolValue(slices.Contains(orders, cmp.Compare(i, j))) {
						t.Errorf("%s %s %s is %s", a, name, b, got.value)
					}
				}
			}
		}
	}
}

func TestSortKeysFollowTheOrder(t *testing.T) {
	for _, values := range sampleValues(t) {
		for flags := range int64(4) {
			sorted := slices.Clone(values)
			if flags&functions.SortDescending != 0 {
				slices.Reverse(sorted[:len(sorted)-1])
			}
			if flags&functions.SortNullsFirst != 0 {
				sorted = append(sorted[len(sorted)-1:], sorted[:len(sorted)-1]...)
			}
			var previous []byte
			for _, first := range sorted {
				for _, second := range sorted {
					flag := operand{value: vector.IntValue(flags)}
					bound, operands, _ := bindOperands(functions.ScalarNamed("sort_key"), []operand{{first, true}, flag, {second, true}, flag})
					key, _ := runOnce(bound, operands)
					if key.value.Null || bytes.Compare(previous, []byte(key.value.Text)) >= 0 {
						t.Fatalf("with flags %d, the key of (%s, %s) is not above the one before", flags, first, second)
					}
					previous = []byte(key.value.Text)
				}
			}
		}
	}
}

func TestUnify(t *testing.T) {
	for list, want := range map[string]string{
		"NULL; NULL":                            "NULL",
		"NULL; 1; 2.50; 0.1":                    "DECIMAL(38,2)",
		"1.5; 1e0":                              "DOUBLE",
		"true; 1":                               "BIGINT",
		"'a'; NULL; col('b')":                   "VARCHAR",
		"'1'; '2.5'":                            "VARCHAR",
		"'1.5'; col(1)":                         "DECIMAL(38,1)",
		"col(1); '1e3'":                         "DOUBLE",
		"col(1); 'word'":                        "BIGINT",
		"col(true); '1'":                        "BOOLEAN",
		"'2024-01-01'; current_date":            "DATE",
		"'2024-01-01 10:00'; current_date":      "TIMESTAMP",
		"current_date; now()":                   "TIMESTAMP WITH TIME ZONE",
		"col('1'); 1":                           "",
		"col('2024-01-01'); current_date; NULL": "",
		"current_date; 1":                       "",
		"INTERVAL 1 DAY; now()":                 "",
	} {
		var args []functions.Arg
		for sql := range strings.SplitSeq(list, ";") {
			e, _ := parseExpression(sql)
			o, _ := evaluateNode(e)
			args = append(args, o.arg())
		}
		if got, ok := functions.Unify(args); ok != (want != "") || ok && got.String() != want {
			t.Errorf("Unify(%s) = %s, %t, want %q", list, got, ok, want)
		}
	}
}

func TestParseNumberRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", ".", "nan", "inf", "1e", "1e999", "0x10", "1 "} {
		if value, ok := functions.ParseNumber(text); ok {
			t.Errorf("ParseNumber(%q) = %s", text, value)
		}
	}
}
