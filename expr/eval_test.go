package expr

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

var boolean, bigint, varchar = vector.Boolean.Type(), vector.BigInt.Type(), vector.Varchar.Type()

func form(op Op, t vector.Type, args ...*Expr) *Expr { return &Expr{Op: op, Type: t, Args: args} }
func number(n int64) *Expr                           { return NewConstant(vector.IntValue(n)) }

func function(name string, t vector.Type, args ...*Expr) *Expr {
	return &Expr{Op: Call, Name: name, Type: t, Args: args}
}

func TestEvaluators(t *testing.T) {
	batch := vectortest.Batch(
		vectortest.Column(true, true, true, false, false, false, nil, nil, nil),
		vectortest.Column(true, false, nil, true, false, nil, true, false, nil),
		vectortest.Column(1, 2, nil, 4, 5, nil, 7, 8, 9),
		vectortest.Column("10", "20", nil, "bad", "bad", "60", nil, "80", "90"),
	)
	p, q, n := NewColumn(0, "p", boolean), NewColumn(1, "q", boolean), NewColumn(2, "n", bigint)
	parsed := form(Cast, bigint, NewColumn(3, "text", varchar))
	for _, test := range []struct {
		e          *Expr
		text, want string
	}{
		{form(And, boolean, p, q), "p AND q", "true false NULL false false false NULL false NULL"},
		{form(Or, boolean, p, q), "p OR q", "true true true true false NULL true NULL NULL"},
		{function("*", bigint, function("+", bigint, n, number(1)), number(2)), "(n + 1) * 2", "4 6 NULL 10 12 NULL 16 18 20"},
		{form(In, boolean, n, number(2), number(7)), "n IN (2, 7)", "false true NULL false false NULL true false false"},
		{form(In, boolean, n, number(2), NewConstant(vector.NullValue(bigint))), "n IN (2, NULL)", "NULL true NULL NULL NULL NULL NULL NULL NULL"},
		// The cast fails on "bad", so these show that it is evaluated only where it is needed.
		{form(Case, bigint, p, parsed, q, n, number(0)), "CASE WHEN p THEN CAST(text AS BIGINT) WHEN q THEN n ELSE 0 END", "10 20 NULL 4 0 0 7 0 0"},
		{form(Coalesce, bigint, n, parsed), "coalesce(n, CAST(text AS BIGINT))", "1 2 NULL 4 5 60 7 8 9"},
		{form(And, boolean, p, function(">", boolean, parsed, number(15))), "p AND (CAST(text AS BIGINT) > 15)", "false true NULL false false false NULL NULL NULL"},
	} {
		if got := test.e.String(); got != test.text {
			t.Errorf("printed as %s, want %s", got, test.text)
		}
		evaluate, all := Compile(t.Context(), test.e), strings.Fields(test.want)
		for _, rows := range [][]int32{nil, {1, 2, 5, 8}, {3}, nil} {
			var want []string
			var wantTrue []int32
			for row, value := range all {
				if rows != nil && !slices.Contains(rows, int32(row)) {
					continue
				}
				if want = append(want, value); value == "true" {
					wantTrue = append(wantTrue, int32(row))
				}
			}
			v, err := evaluate(batch, rows)
			if err != nil {
				t.Fatalf("%s on rows %v: %v", test.e, rows, err)
			}
			if got := vectortest.Rows(vectortest.Batch(v)); !slices.Equal(got, want) {
				t.Errorf("%s on rows %v: %v, want %v", test.e, rows, got, want)
			}
			if test.e.Type != boolean {
				continue
			}
			if got, err := CompileSelector(t.Context(), test.e)(batch, rows); err != nil || !slices.Equal(got, wantTrue) {
				t.Errorf("%s selects %v, %v of rows %v, want %v", test.e, got, err, rows, wantTrue)
			}
		}
	}
}

func TestErrorCountsTheRowsOfTheBatch(t *testing.T) {
	batch := vectortest.Batch(vectortest.Column("skipped", "1", nil, "2", "bad"))
	_, err := Compile(t.Context(), form(Cast, bigint, NewColumn(0, "text", varchar)))(batch, []int32{1, 2, 3, 4})
	if at, ok := errors.AsType[*vector.RowError](err); !ok || at.Row != 4 {
		t.Errorf("error %#v, want one at row 4", err)
	}
}

func TestLargeExpressionTakesFewRowsAtATime(t *testing.T) {
	const rows = 1000
	var copies []*Expr
	for range 6000 {
		copies = append(copies, NewColumn(0, "n", bigint))
	}
	isMultiple := function("=", boolean, function("%", bigint, function("greatest", bigint, copies...), number(3)), number(0))
	numbers := vector.New(bigint, rows)
	var want []int32
	for i := range rows {
		if numbers.Ints[i] = int64(i); i%3 == 0 {
			want = append(want, int32(i))
		}
	}
	loader := &longestLoad{source: vectortest.Batch(numbers)}
	got, err := CompileSelector(t.Context(), isMultiple)(&vector.Batch{Columns: make([]*vector.Vector, 1), Len: rows, Loader: loader}, nil)
	if err != nil || !slices.Equal(got, want) || loader.rows > maxCells/6000 {
		t.Errorf("selected %v, %v, loading up to %d rows", got, err, loader.rows)
	}
}

type longestLoad struct {
	source *vector.Batch
	rows   int
}

func (l *longestLoad) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	l.rows = max(l.rows, count(l.source, rows))
	return l.source.Load(column, rows, scratch)
}

func TestReplaceLeavesTheOriginal(t *testing.T) {
	a, b := NewColumn(0, "a", bigint), NewColumn(1, "b", bigint)
	sum := function("+", bigint, a, function("neg", bigint, b))
	replaced := sum.Replace(func(e *Expr) *Expr {
		if Equal(e, b) {
			return number(3)
		}
		return nil
	})
	if sum.String() != "a + (-b)" || replaced.String() != "a + (-3)" || Equal(sum, replaced) {
		t.Errorf("%s became %s", sum, replaced)
	}
}
