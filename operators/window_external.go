package operators

import (
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// reduceExternal takes rows that do not fit in memory a partition at a time. There
// is seldom more than one, since the engine has divided all that it could.
func (w *windowEvaluator) reduceExternal(ctx *Context, rows Rows, emit Emit) error {
	var (
		sorter    = ctx.newSorter()
		partition *window.ExternalPartition
		previous  vector.Batch
		starts    []int32
	)
	finish := func() error {
		if partition == nil {
			return nil
		}
		defer partition.Free()
		ctx.countGroups(1)
		return partition.Evaluate(emit)
	}
	err := rows(func(b *vector.Batch) error {
		w.changed = vector.Extend(w.changed[:0], b.Len)
		mark := func(keys []SortKey) bool {
			w.markChanges(b, keys)
			w.changed[0] = previous.Len == 0 || rowsort.Compare(keys, &previous, 0, b, 0) != 0
			return w.changed[0]
		}
		continues := !mark(w.PartitionBy)
		starts = rowsort.Starts(starts, w.changed)
		mark(w.OrderBy)
		previous.Clear()
		previous.Append(b.Slice(b.Len-1, b.Len), nil)
		for i, from := range starts[:len(starts)-1] {
			if i > 0 || !continues {
				if err := finish(); err != nil {
					return err
				}
				partition = window.NewExternalPartition(sorter, w.windows)
			}
			part := b.Slice(int(from), int(starts[i+1]))
			if err := w.loadInputs(part); err != nil {
				return vector.Unnumber(err)
			}
			if err := partition.Add(part, w.changed[from:][:part.Len], w.inputs); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}
