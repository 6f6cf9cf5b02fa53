package operators

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

func assign(t *testing.T, p Partitioner, b *vector.Batch) []uint32 {
	t.Helper()
	partitions := make([]uint32, b.Len)
	if err := p.OpenPartitioner(t.Context())(b, partitions); err != nil {
		t.Fatal(err)
	}
	return partitions
}

func sizes(partitions []uint32, count int) []int {
	sizes := make([]int, count)
	for _, partition := range partitions {
		sizes[partition]++
	}
	return sizes
}

func numbers(n int, value func(int) int) *vector.Batch {
	values := make([]any, n)
	for i := range values {
		values[i] = value(i)
	}
	return batch(column(values...))
}

// The hashes are those observed on Hadoop 3.4.2.
func TestHashPartitionerIsHadoops(t *testing.T) {
	texts := assign(t, HashPartitioner{Keys: []*expr.Expr{textAt(0)}, Count: math.MaxInt32}, batch(column("", "a", "the", "café")))
	if want := []uint32{1, 128, 144592, 123043501}; !slices.Equal(texts, want) {
		t.Errorf("Text hashes %v, want %v", texts, want)
	}
	longs := assign(t, HashPartitioner{Keys: []*expr.Expr{numberAt(0)}, Count: 10}, batch(column(4294967296, 4294967297, -1, nil)))
	if want := []uint32{0, 1, math.MaxInt32 % 10, 0}; !slices.Equal(longs, want) {
		t.Errorf("LongWritable partitions %v, want %v", longs, want)
	}
}

func TestInternalHashSpreadsKeysThatHadoopsDoesNot(t *testing.T) {
	p := HashPartitioner{Keys: []*expr.Expr{numberAt(0)}, Count: 8, Internal: true}
	if got := sizes(assign(t, p, numbers(8000, func(i int) int { return i << 32 })), 8); slices.Min(got) < 850 {
		t.Errorf("partition sizes %v, want about 1000 each", got)
	}
}

func TestExpressionPartitioner(t *testing.T) {
	p := ExpressionPartitioner{numberAt(0), 3}
	if got := assign(t, p, batch(column(2, 0, 1))); !slices.Equal(got, []uint32{2, 0, 1}) {
		t.Errorf("partitions %v", got)
	}
	for value, want := range map[any]string{3: "for n = 3", -1: "for n = -1", nil: "for n = NULL"} {
		err := p.OpenPartitioner(t.Context())(batch(column(0, value)), make([]uint32, 2))
		if err == nil || !strings.Contains(err.Error(), want+", but the partitions are 0 to 2") {
			t.Errorf("%v: %v", value, err)
		}
	}
}

func TestRangePartitioner(t *testing.T) {
	p := RangePartitioner{Keys: []SortKey{{Descending: true}}, Count: 3, Bounds: batch(column(7, 3))}
	if got := assign(t, ValuePartitioner{p, 1}, batch(column(9, 7, 4, 3, 0, nil))); !slices.Equal(got, []uint32{0, 1, 1, 2, 2, 2}) {
		t.Errorf("partitions %v", got)
	}
}
