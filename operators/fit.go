package operators

import (
	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

// A lazy batch may repeat a long row thousands of times, as those of joins and generators do, at no cost
// until it is copied. So it is bounded by whatever copies it, which alone knows the columns that are used.

// budget returns what the expressions of a worker's mappers share.
func (ctx *Context) budget() *expr.Budget {
	if ctx.expressions == nil {
		ctx.expressions = expr.NewBudget(ctx)
	}
	return ctx.expressions
}

// inParts returns an Emit that passes batches to take, in shorter runs if take returns vector.ErrTooLarge.
// Runs are also shorter if they are wide, or take makes that many columns of them.
func inParts(columns int, take Emit) Emit {
	var parts expr.Parts
	do := func(b *vector.Batch, _ []int32) error { return take(b) }
	return func(b *vector.Batch) error { return parts.Each(b, nil, rowsOfWidth(max(len(b.Columns), columns)), do) }
}

// rowsOfWidth returns the most rows for a batch of some columns. It is lenient, so that readers' batches pass whole.
func rowsOfWidth(columns int) int { return 2 * vector.BatchBytesFor(columns) / max(8*columns, 1) }

// Loaded returns an Emit that loads every column of a lazy batch and passes it on, within vector.BatchBytes.
func Loaded(emit Emit) Emit {
	var scratch []vector.Vector
	return inParts(0, func(b *vector.Batch) error {
		scratch = vector.Extend(scratch, len(b.Columns))
		for i := range b.Columns {
			if _, err := b.Load(i, nil, &scratch[i]); err != nil {
				return err
			}
		}
		if b.Fit(0, b.Len) == b.Len {
			return emit(b)
		}
		return b.Slices(b.Len, emit)
	})
}

// checkSize returns vector.ErrTooLarge if a combiner should not copy the loaded columns of a batch at once.
func (ctx *Context) checkSize(b *vector.Batch) error {
	const least, most = vector.BatchBytes / 4, 4 * vector.BatchBytes
	size := 0
	for _, column := range b.Columns {
		if column != nil && column.Type.Kind.HasAnySize() {
			size += column.RangeSize(0, b.Len)
		}
	}
	if b.Len > 1 && size > min(max(ctx.CombinerMemory/2, least), most) {
		return vector.ErrTooLarge
	}
	return nil
}
