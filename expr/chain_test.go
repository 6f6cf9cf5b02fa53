package expr

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// rowValue evaluates one row without lookups, shared buffers or lists of rows.
func rowValue(t *testing.T, e *Expr, b *vector.Batch, row int) vector.Value {
	switch e.Op {
	case Column:
		return b.Columns[e.Column].Value(row)
	case Constant:
		return e.Value
	case Case:
		i := 0
		for i+1 < len(e.Args) && rowValue(t, e.Args[i], b, row) != vector.BoolValue(true) {
			i += 2
		}
		return rowValue(t, e.Args[min(i+1, len(e.Args)-1)], b, row)
	case And, Or:
		result := vector.BoolValue(e.Op == And)
		for _, arg := range e.Args {
			if v := rowValue(t, arg, b, row); v == vector.BoolValue(e.Op == Or) {
				return v
			} else if v.Null {
				result = v
			}
		}
		return result
	}
	call := *e
	call.Args = nil
	for _, arg := range e.Args {
		call.Args = append(call.Args, NewConstant(rowValue(t, arg, b, row)))
	}
	v, err := Evaluate(&call)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

type lazy struct{ *vector.Batch }

func (l lazy) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	scratch.Reset(l.Columns[column].Type, 0)
	scratch.Append(l.Columns[column], rows)
	return scratch, nil
}

func TestLongChainsAgreeWithOneRowAtATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var numbers, texts []any
	for range 40 {
		numbers, texts = append(numbers, random.IntN(40)), append(texts, fmt.Sprint(random.IntN(4)))
	}
	numbers[3], numbers[7], texts[7], texts[9] = nil, nil, nil, nil
	batch := vectortest.Batch(vectortest.Column(numbers...), vectortest.Column(texts...))
	n, s := NewColumn(0, "n", bigint), NewColumn(1, "s", varchar)
	text := func() *Expr { return NewConstant(vector.TextValue(fmt.Sprint(random.IntN(4)))) }
	equal := func() *Expr { return function("=", boolean, n, number(random.Int64N(40))) }
	conditions := []func() *Expr{
		equal,
		func() *Expr { return form(And, boolean, function("=", boolean, text(), s), equal()) },
		func() *Expr {
			low := random.Int64N(40)
			return form(And, boolean, function(">=", boolean, n, number(low)), function("<=", boolean, n, number(low+1)))
		},
		func() *Expr {
			return form(And, boolean, function("<", boolean, function("||", varchar, s, text()), text()), form(In, boolean, n, number(random.Int64N(40))))
		},
	}
	for round := range testenv.Pick(8, 16) {
		or, choice := form(Or, boolean), form(Case, varchar)
		for range 4 + random.IntN(24) {
			condition, result := conditions[round%4](), text()
			if round%5 == 0 {
				condition, result = conditions[random.IntN(4)](), function("||", varchar, s, result)
			}
			or.Args, choice.Args = append(or.Args, condition), append(choice.Args, condition, result)
		}
		choice.Args = append(choice.Args, s)
		for _, e := range []*Expr{or, function("||", varchar, choice, form(Case, varchar, or, s, choice))} {
			evaluate := Compile(t.Context(), e)
			for _, rows := range [][]int32{nil, {1, 3, 7, 9, 20, 21, 22, 39}, nil} {
				v, err := evaluate(&vector.Batch{Columns: make([]*vector.Vector, 2), Len: batch.Len, Loader: lazy{batch}}, rows)
				if err != nil {
					t.Fatal(err)
				}
				for i, row := range vector.Compose(new([]int32), rows, vector.Sequence(nil, 0, v.Len())) {
					if want := rowValue(t, e, batch, int(row)); v.Value(i) != want {
						t.Fatalf("%s in row %d is %s, want %s", e, row, v.Value(i), want)
					}
				}
			}
		}
	}
}

func TestALookupKeepsItsGuards(t *testing.T) {
	batch := vectortest.Batch(vectortest.Column(1, 0, 1), vectortest.Column("2", "bad", "70"))
	or := form(Or, boolean)
	for i := range int64(minLookupConditions) {
		guard := function("=", boolean, NewColumn(0, "numeric", bigint), number(1))
		or.Args = append(or.Args, form(And, boolean, guard, function("=", boolean, form(Cast, bigint, NewColumn(1, "text", varchar)), number(i))))
	}
	if got, err := CompileSelector(t.Context(), or)(batch, nil); !or.isLookup() || err != nil || !slices.Equal(got, []int32{0}) {
		t.Errorf("selected %v, %v; want the first row", got, err)
	}
}

func TestRememberedResultsAreThoseOfTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	e := function("upper", varchar, form(Coalesce, varchar, NewColumn(0, "s", varchar), NewConstant(vector.TextValue("none"))))
	// The values stay few, outgrow the memory while they still repeat, or never repeat.
	for _, repeats := range []int{5000, 8, 1} {
		evaluate := Compile(t.Context(), e)
		for from := 0; from < 10*maxMemoValues; from += 4000 {
			texts, want := []any{nil}, []string{"NONE"}
			for i := range 4000 {
				n := (from+i)/repeats + random.IntN(2)
				texts, want = append(texts, fmt.Sprint("v", n)), append(want, fmt.Sprint("V", n))
			}
			rows := vector.Sequence(nil, from/4000%2, len(texts))
			v, err := evaluate(vectortest.Batch(vectortest.Column(texts...)), rows)
			if _, hashes := e.memoColumn(); err != nil || !hashes {
				t.Fatal("it fails or is not remembered:", err)
			}
			for i, row := range rows {
				if string(v.Text(i)) != want[row] {
					t.Fatalf("got %s, want %s", v.Text(i), want[row])
				}
			}
		}
	}
}
