package operators

import (
	"fmt"

	"github.com/mrql/mrql/internal/keytable"
	"github.com/mrql/mrql/internal/rowsort"
	"github.com/mrql/mrql/vector"
)

// RankCombiner drops rows that cannot rank among the first Count of their
// window, because that many earlier ones come before them by the first key of its order.
type RankCombiner struct {
	PartitionBy []SortKey
	First       SortKey
	Count       int
}

func (c RankCombiner) String() string {
	if len(c.PartitionBy) == 0 {
		return fmt.Sprintf("RankCombiner(%d by %s)", c.Count, c.First)
	}
	return fmt.Sprintf("RankCombiner(%d by %s for each %s)", c.Count, c.First, ListKeys(c.PartitionBy))
}

// OpenCombiner implements Combiner.
func (c RankCombiner) OpenCombiner(ctx *Context, emit Emit) (Emit, func() error) {
	var (
		table   keytable.Table
		leaders = rowsort.NewLeaders(c.First, c.Count)
		keys    = make([]*vector.Vector, len(c.PartitionBy))
		rows    []int32
		out     vector.Batch
	)
	return Loaded(func(b *vector.Batch) error {
		// Past the cache, windows are too many for most to have seen enough rows.
		if table.Size()+leaders.Size() > min(ctx.CombinerMemory, maxLeaderBytes) {
			table.Clear()
			leaders.Clear()
		}
		for i, key := range c.PartitionBy {
			keys[i] = b.Columns[key.Column]
		}
		groups := table.Insert(keys, b.Len)
		switch rows = leaders.Sift(rows, b.Columns[c.First.Column], groups, table.Len()); len(rows) {
		case 0:
			return nil
		case b.Len:
			return emit(b)
		}
		out.Gather(b, rows)
		return vector.Renumber(emit(&out), rows)
	}), func() error { return nil }
}

const maxLeaderBytes = 64 << 20
