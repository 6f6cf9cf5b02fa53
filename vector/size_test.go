package vector

import (
	"slices"
	"strings"
	"testing"
)

func TestSlicesAreBoundedInRowsAndBytes(t *testing.T) {
	long, short := TextValue(strings.Repeat("x", BatchBytes/3)), TextValue("y")
	huge := TextValue(strings.Repeat("z", 2*BatchBytes))
	values := slices.Concat(slices.Repeat([]Value{short}, 150), []Value{long, long, long, huge, short})
	for name, wrap := range map[string]func(Value) Value{
		"texts": func(v Value) Value { return v },
		"lists": func(v Value) Value { return NestedValue(ListType(v.Type), v) },
	} {
		column := new(Vector)
		for _, v := range values {
			column.Append(wrap(v).Repeat(1), nil)
		}
		b := &Batch{Columns: []*Vector{column}, Len: len(values)}
		var lengths []int
		_ = b.Slices(100, func(part *Batch) error {
			lengths = append(lengths, part.Len)
			return nil
		})
		if want := []int{100, 52, 1, 1, 1}; !slices.Equal(lengths, want) {
			t.Errorf("%s: slices have %v rows, want %v", name, lengths, want)
		}
		if n := b.FitRows([]int32{150, 0, 150, 150, 0}); n != 3 {
			t.Errorf("%s: %d listed rows fit, want 3", name, n)
		}
	}
}
