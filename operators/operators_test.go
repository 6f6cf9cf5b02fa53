package operators

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

var (
	batch, column   = vectortest.Batch, vectortest.Column
	bigint, varchar = vector.BigInt.Type(), vector.Varchar.Type()
)

func textAt(i int) *expr.Expr   { return expr.NewColumn(i, "text", varchar) }
func numberAt(i int) *expr.Expr { return expr.NewColumn(i, "n", bigint) }

func less(a, b *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.Call, Name: "<", Type: vector.Boolean.Type(), Args: []*expr.Expr{a, b}}
}

func constant(n int64) *expr.Expr { return expr.NewConstant(vector.IntValue(n)) }

func newContext(batchSize int) *Context {
	return &Context{Context: context.Background(), Lifecycle: new(Lifecycle), Input: new(TaskInput), Workspace: spill.Workspace{BatchSize: batchSize, Memory: 1 << 30}, CombinerMemory: 1 << 30}
}

func rowsOf(b *vector.Batch, batchSize int) Rows {
	return func(emit Emit) error { return b.Slices(batchSize, emit) }
}

// expect runs something at several batch sizes and compares the rows that it emits.
func expect(t *testing.T, name string, want []string, run func(*Context, Emit) error) {
	t.Helper()
	for _, size := range []int{1, 2, 100} {
		var got []string
		err := run(newContext(size), Loaded(func(b *vector.Batch) error {
			if b.Len == 0 {
				t.Errorf("%s emitted an empty batch", name)
			}
			got = append(got, vectortest.Rows(b)...)
			return nil
		}))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s in batches of %d: %q, %v\nwant %q", name, size, got, err, want)
		}
	}
}

func expectMapped(t *testing.T, m Mapper, input *vector.Batch, want ...string) {
	t.Helper()
	expect(t, m.String(), want, func(ctx *Context, emit Emit) error { return input.Slices(ctx.BatchSize, m.OpenMapper(ctx, emit)) })
}

func expectReduced(t *testing.T, r Reducer, input *vector.Batch, want ...string) {
	t.Helper()
	expect(t, r.String(), want, func(ctx *Context, emit Emit) error { return r.OpenReducer(ctx, emit)(rowsOf(input, ctx.BatchSize)) })
}

func TestRepeatsOfALargeRowAreLoadedOneAtATime(t *testing.T) {
	const tokens = 3000
	input := batch(column(strings.Repeat(strings.Repeat("x", 999)+" ", tokens)))
	rows := 0
	err := TokenCounterMapper{textAt(0)}.OpenMapper(newContext(2048), Loaded(func(b *vector.Batch) error {
		if rows += b.Len; b.Len > 1 {
			t.Fatalf("a batch of %d rows holds %d bytes", b.Len, b.Columns[0].Size())
		}
		return nil
	}))(input)
	if err != nil || rows != tokens {
		t.Errorf("got %d rows, %v", rows, err)
	}
}

func TestSimpleMappers(t *testing.T) {
	pairs := batch(column("a", "b", "c"), column(1, nil, 3))
	expectMapped(t, IdentityMapper{}, pairs, "a|1", "b|NULL", "c|3")
	expectMapped(t, InverseMapper{Keys: 1}, pairs, "1|a", "NULL|b", "3|c")
	expectMapped(t, InverseMapper{Keys: 2}, batch(column("a"), column("b"), column(1)), "1|a|b")
	expectMapped(t, FieldSelectionMapper{Columns: []*expr.Expr{textAt(0), textAt(0)}}, pairs, "a|a", "b|b", "c|c")
	expectMapped(t, FilterMapper{less(constant(1), numberAt(1))}, pairs, "c|3")
	expectMapped(t, ExpressionMapper{[]*expr.Expr{less(numberAt(1), constant(2)), textAt(0)}}, pairs, "true|a", "NULL|b", "false|c")
	expectMapped(t, ExpandMapper{[][]*expr.Expr{{numberAt(0)}, {constant(0)}}}, batch(column(7)), "7", "0")
	expectMapped(t, PositionMapper{}, pairs, "a|1|0", "b|NULL|1", "c|3|2")
	expectMapped(t, LimitMapper{Offset: 1, Count: 1}, pairs, "b|NULL")
	for _, threads := range []int{0, 3} {
		expectMapped(t, MultithreadedMapper{ChainMapper{InverseMapper{Keys: 1}, FilterMapper{less(numberAt(0), constant(2))}}, threads}, pairs, "1|a")
		expectMapped(t, MultithreadedMapper{InverseMapper{Keys: 1}, threads}, pairs, "1|a", "NULL|b", "3|c")
	}
}

func TestPositionsNeverRunIntoThoseOfTheNextTask(t *testing.T) {
	for spare, room := range map[int]int{0: 1 << 32, 255: 1 << 40} {
		ctx := newContext(1)
		ctx.Task, ctx.SpareTasks = 512, spare
		emit := PositionMapper{}.OpenMapper(ctx, func(*vector.Batch) error { return nil })
		if err := emit(&vector.Batch{Len: 3}); err != nil {
			t.Fatal(err)
		}
		if err := emit(&vector.Batch{Len: room - 2}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("over %d rows", room)) {
			t.Errorf("with %d spare tasks, got the error %v", spare, err)
		}
	}
}

type countingLoader struct {
	*vector.Batch
	cells map[int]int
}

func (l countingLoader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	v, err := l.Batch.Load(column, rows, scratch)
	l.cells[column] += v.Len()
	return v, err
}

func TestOnlyWhatIsUsedIsLoaded(t *testing.T) {
	loader := countingLoader{batch(column(1, 5, 9), column("x", "y", "z"), column("a", "b", "c")), map[int]int{}}
	chain := ChainMapper{FilterMapper{less(constant(6), numberAt(0))}, FieldSelectionMapper{Columns: []*expr.Expr{textAt(2)}}}
	apply := chain.OpenMapper(newContext(10), Loaded(func(*vector.Batch) error { return nil }))
	if err := apply(&vector.Batch{Columns: make([]*vector.Vector, 3), Len: 3, Loader: loader}); err != nil {
		t.Fatal(err)
	}
	if got := [3]int{loader.cells[0], loader.cells[1], loader.cells[2]}; got != [3]int{3, 0, 1} {
		t.Errorf("cells loaded of each column: %v, want 3 0 1", got)
	}
}

func TestExpandMapperReadsALazyBatchAgain(t *testing.T) {
	chain := ChainMapper{FilterMapper{less(numberAt(0), constant(9))}, ExpandMapper{[][]*expr.Expr{{numberAt(0)}, {numberAt(1)}, {numberAt(0)}}}}
	expectMapped(t, chain, batch(column(1, 9), column(2, 9)), "1", "2", "1")
}

func TestErrorKeepsItsRowThroughMappers(t *testing.T) {
	parse := &expr.Expr{Op: expr.Cast, Type: bigint, Args: []*expr.Expr{textAt(2)}}
	chain := ChainMapper{FilterMapper{less(constant(0), numberAt(0))}, TokenCounterMapper{textAt(1)}, ExpressionMapper{[]*expr.Expr{parse}}}
	err := chain.OpenMapper(newContext(2), func(*vector.Batch) error { return nil })(batch(column(0, 1, 1, 1), column("x", "1 2 3", "", "4 five")))
	if at, ok := errors.AsType[*vector.RowError](err); !ok || at.Row != 3 {
		t.Errorf("error %#v, want one at row 3", err)
	}
}

// withoutText drops a generator's input, leaving each value and its number.
func withoutText(m Mapper) Mapper {
	return ChainMapper{m, FieldSelectionMapper{Columns: []*expr.Expr{textAt(1), numberAt(2)}}}
}

func TestTokenCounterMapper(t *testing.T) {
	tokens := TokenCounterMapper{textAt(0)}
	expectMapped(t, tokens, batch(column("a b", "", nil, " c")), "a b|a|0", "a b|b|1", " c|c|0")
	expectMapped(t, withoutText(tokens), batch(column("\tA,\r\nb\fc\vd\u00a0e\x00\xff ")), "A,|0", "b|1", "c\vd\u00a0e\x00\xff|2")
	for length := 60; length < 70; length++ { // tokens that end around a mask's last bit
		long := strings.Repeat("x", length)
		expectMapped(t, withoutText(tokens), batch(column(long, long+" y")), long+"|0", long+"|0", "y|1")
	}
}

func TestRegexMapper(t *testing.T) {
	expectMapped(t, withoutText(RegexMapper{textAt(0), "a*", 0}), batch(column("baac")), "|0", "aa|1", "|2", "|3")
	expectMapped(t, withoutText(RegexMapper{textAt(0), "", 0}), batch(column("é")), "|0", "|1")
	expectMapped(t, withoutText(RegexMapper{textAt(0), `(\d)|x`, 1}), batch(column("x1", nil, "-", "2")), "NULL|0", "1|1", "2|0")
	expectMapped(t, withoutText(RegexMapper{textAt(0), `^a`, 0}), batch(column("aaa")), "a|0")
}

func TestSplitMapperCutsAsJavaDoes(t *testing.T) {
	split := func(pattern string) Mapper { return withoutText(SplitMapper{textAt(0), pattern}) }
	expectMapped(t, split("[ ,]"), batch(column(",a, b,,")), "|0", "a|1", "|2", "b|3")
	expectMapped(t, split(","), batch(column("", ",,", nil, "x")), "|0", "x|0")
	expectMapped(t, split(""), batch(column("aéc")), "a|0", "é|1", "c|2")
}
