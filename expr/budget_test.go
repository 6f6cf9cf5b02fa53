package expr

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// repeatedSizes returns expressions whose value is column 0, which they find by way of a text of that size.
func repeatedSizes() map[string]*Expr {
	n, list := NewColumn(0, "n", bigint), vector.ListType(varchar)
	repeat := func(n *Expr) *Expr { return function("repeat", varchar, NewConstant(vector.TextValue("x")), n) }
	size := func(text *Expr) *Expr { return function("strlen", bigint, text) }
	empty := NewConstant(vector.TextValue(""))
	each := form(Transform, list, function("list_value", vector.ListType(bigint), number(0), n, number(0)), repeat(&Expr{Op: Variable, Type: bigint}))
	return map[string]*Expr{
		"call":     size(repeat(n)),
		"chain":    size(function("||", varchar, function("||", varchar, empty, repeat(n)), empty)),
		"case":     size(form(Case, varchar, function("<", boolean, n, number(1)), empty, repeat(n))),
		"coalesce": size(form(Coalesce, varchar, NewConstant(vector.NullValue(varchar)), repeat(n))),
		"try":      size(form(Try, varchar, repeat(n))),
		"lambda":   size(function("list_extract", varchar, each, number(2))),
	}
}

func TestLongValuesAreEvaluatedInParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := make([]any, 100)
	for i := range sizes {
		if sizes[i] = random.IntN(10); random.IntN(testenv.Pick(40, 20)) == 0 {
			sizes[i] = random.IntN(3 * vector.BatchBytes)
		}
	}
	batch := vectortest.Batch(vectortest.Column(sizes...))
	for name, e := range repeatedSizes() {
		evaluate := Compile(t.Context(), e)
		for _, rows := range [][]int32{nil, vector.Sequence(nil, 30, 100), nil} {
			want, _ := batch.Load(0, rows, new(vector.Vector))
			got, err := evaluate(batch, rows)
			if err != nil || got.HasNulls() || !slices.Equal(got.Ints, want.Ints) {
				t.Fatalf("%s gives %v, %v; want %v", name, got, err, want.Ints)
			}
		}
	}
}

func TestAValueTooLargeForTheMemoryIsRefusedAtItsRow(t *testing.T) {
	const size = 9 << 20
	batch := vectortest.Batch(vectortest.Column(1, 2, size, 4))
	for name, e := range repeatedSizes() {
		_, err := Compile(vector.WithMemory(t.Context(), 2*size), e)(batch, []int32{1, 2, 3})
		if at, ok := errors.AsType[*vector.RowError](err); !ok || at.Row != 2 || !errors.Is(err, vector.ErrValueTooLarge) {
			t.Errorf("%s gives the error %v", name, err)
		}
		if _, err := Compile(vector.WithMemory(t.Context(), 4*size), e)(batch, nil); err != nil {
			t.Errorf("%s, with more memory: %v", name, err)
		}
	}
}

func TestMapPassesOnRunsThatFit(t *testing.T) {
	const rows, size = 100, vector.BatchBytes / 5
	batch := &vector.Batch{Columns: []*vector.Vector{vector.New(bigint, rows)}, Len: rows}
	for i := range rows {
		batch.Columns[0].Ints[i] = int64(i)
	}
	seen := int64(0)
	long := NewConstant(vector.TextValue(strings.Repeat("x", size)))
	err := NewBudget(t.Context()).Map([]*Expr{NewColumn(0, "n", bigint), long}, func(part *vector.Batch, values []*vector.Vector) error {
		if values[0].Ints[0] != seen || values[1].Len() != part.Len || part.Len*size > maxTermBytes {
			t.Errorf("after %d rows come %d, from %d", seen, part.Len, values[0].Ints[0])
		}
		seen += int64(part.Len)
		return nil
	})(batch)
	if err != nil || seen != rows {
		t.Errorf("%d rows, %v", seen, err)
	}
}
