package vector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mrql/mrql/internal/system/interrupt"
)

// BatchBytes is about the most that the rows of a batch should take, unless it has only one.
// Whatever makes batches bounds them by this as well as by rows, so whoever takes one may copy it.
const BatchBytes = 1 << 20

// MaxValueBytes is the most that a function may build for one row, whatever the memory.
const MaxValueBytes = 1 << 30

// ErrTooLarge says that some rows take too much memory at once. Fewer may not.
var ErrTooLarge = errors.New("the values are too large")

// ErrValueTooLarge is the error of an expression or aggregate whose value for one row does not fit.
var ErrValueTooLarge = fmt.Errorf("a value would be too large: one may take a third of --memory, and at most %d MB", MaxValueBytes>>20)

type memoryKey struct{}

// WithMemory returns a context under which no value of over a third of some bytes is built.
func WithMemory(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, memoryKey{}, bytes)
}

// ValueLimit returns the bytes that one value may take under a context.
func ValueLimit(ctx context.Context) int {
	const least = 8 << 20 // whatever the memory
	memory, _ := ctx.Value(memoryKey{}).(int64)
	return int(min(max(memory/3, least), MaxValueBytes))
}

// SetLimit sets the bytes that a function may build in v. Reset keeps it.
func (v *Vector) SetLimit(bytes int) { v.limit = bytes }

// Limit returns the size beyond which a function that can multiply the size of its arguments must stop with ErrTooLarge.
func (v *Vector) Limit() int {
	if v.limit == 0 {
		return MaxValueBytes
	}
	return v.limit
}

// SetMeter sets where a function that builds v counts its steps. Reset keeps it.
func (v *Vector) SetMeter(meter *interrupt.Meter) { v.meter = meter }

// Meter returns where a function counts its steps, if it may take long over one row.
func (v *Vector) Meter() *interrupt.Meter { return v.meter }

// InheritLimits gives v the Limit and the Meter of the result that it is built for.
func (v *Vector) InheritLimits(result *Vector) { v.limit, v.meter = result.limit, result.meter }

// Exceeds reports whether a size is beyond the Limit. It also counts a step, so a loop that asks it can be interrupted.
func (v *Vector) Exceeds(size int) bool {
	v.meter.Spend(1)
	return size > v.Limit()
}

// HasAnySize reports whether values of the kind may be of any size.
func (k Kind) HasAnySize() bool { return k.HasBytes() || k.IsNested() }

// Size returns the bytes that the rows take.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

// Size returns the bytes that the rows take. Unless those are borrowed, it counts text and elements that no row refers to.
func (v *Vector) Size() int {
	if v.borrowed && v.Type.Kind != Struct {
		return v.RangeSize(0, v.Len())
	}
	size := len(v.Nulls) + 8*(v.Len()+len(v.High)) + len(v.Data)
	for _, child := range v.Children {
		size += child.Size()
	}
	return size
}

// wordsSize returns the bytes of a row, without its text or children.
func (v *Vector) wordsSize() int { return 8 + int(Bit(v.HasNulls())+8*Bit(v.IsWide())) }

// RangeSize returns the bytes that a copy of the rows from up to to would take.
func (v *Vector) RangeSize(from, to int) int {
	size := (to - from) * v.wordsSize()
	switch kind := v.Type.Kind; {
	case kind.HasBytes():
		for _, span := range v.Spans[from:to] {
			size += span.Len()
		}
	case kind.HasElements():
		for i := from; i < to; { // neighbours are measured together
			run := v.Spans[i]
			for i++; i < to && v.Spans[i].Start == run.End; i++ {
				run.End = v.Spans[i].End
			}
			if run.Len() > 0 {
				size += v.Elements().RangeSize(int(run.Start), int(run.End))
			}
		}
	case kind == Struct:
		for _, field := range v.Children {
			size += field.RangeSize(from, to)
		}
	}
	return size
}

// RowsSize is RangeSize for listed rows.
func (v *Vector) RowsSize(rows []int32) (size int) {
	switch kind := v.Type.Kind; {
	case kind.HasBytes():
		for _, row := range rows {
			size += v.Spans[row].Len()
		}
	case kind.IsNested():
		for _, row := range rows {
			size += v.RangeSize(int(row), int(row)+1)
		}
		return size
	}
	return size + len(rows)*v.wordsSize()
}

// Fit returns how many of n items, from the first, take at most some bytes. It is at least one, if there is one.
// Size gives the bytes of a range of items, and is asked about few more than fit.
func Fit(n, bytes int, size func(from, to int) int) int {
	fitting, growth := 0, 4
	for step := 32; fitting < n && step > 0; {
		step = min(step, n-fitting)
		if more := size(fitting, fitting+step); more <= bytes {
			fitting, bytes, step = fitting+step, bytes-more, step*growth
		} else {
			step, growth = step/2, 1
		}
	}
	return min(max(fitting, 1), n)
}

// BatchBytesFor is BatchBytes, but leaves thousands of columns enough rows to outweigh their vectors.
func BatchBytesFor(columns int) int { return max(BatchBytes, 128*columns) }

// Fit returns where a batch ends that starts at a row, has at most some rows, and is within BatchBytes.
// Columns that are not loaded do not count.
func (b *Batch) Fit(from, rows int) (to int) {
	return from + Fit(min(rows, b.Len-from), BatchBytesFor(len(b.Columns)), func(i, j int) (size int) {
		for _, column := range b.Columns {
			if column != nil {
				size += column.RangeSize(from+i, from+j)
			}
		}
		return size
	})
}

// FitRows returns how many of the listed rows, from the first, make a batch that is within BatchBytes.
func (b *Batch) FitRows(rows []int32) int {
	return Fit(len(rows), BatchBytesFor(len(b.Columns)), func(from, to int) (size int) {
		for _, column := range b.Columns {
			if column != nil {
				size += column.RowsSize(rows[from:to])
			}
		}
		return size
	})
}

// Slices passes a batch that is not lazy to emit, at most some rows and BatchBytes at a time.
func (b *Batch) Slices(rows int, emit func(*Batch) error) error {
	var to int
	for from := 0; from < b.Len; from = to {
		var part *Batch
		if to = b.Fit(from, rows); to-from == b.Len { // which saves wide rows a view of each column
			part = &Batch{Columns: slices.Clone(b.Columns), Len: b.Len}
		} else {
			part = b.Slice(from, to)
		}
		if err := emit(part); err != nil {
			if at, ok := errors.AsType[*RowError](err); ok {
				at.Row += from
			}
			return err
		}
	}
	return nil
}

// Longest returns a number of bytes that no row exceeds.
func (b *Batch) Longest() (bytes int) {
	for _, v := range b.Columns {
		longest := v.wordsSize()
		for row := range len(v.Spans) + v.Structs {
			longest = max(longest, v.RangeSize(row, row+1))
		}
		bytes += longest
	}
	return bytes
}

// RangeSize returns the bytes that a copy of the rows from up to to would take.
func (b *Batch) RangeSize(from, to int) (size int) {
	for _, column := range b.Columns {
		size += column.RangeSize(from, to)
	}
	return size
}
