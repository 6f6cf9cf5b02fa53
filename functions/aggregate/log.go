package aggregate

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// Reserve clears an accumulator that keeps its rows, and makes room for some, so that none is copied as they arrive.
func Reserve(a functions.Accumulator, rows int) {
	if keeper, ok := a.(interface{ reserve(rows int) }); ok {
		a.Clear()
		keeper.reserve(rows)
	}
}

// rowLog is the part that accumulators which keep every row share. Rows are
// logged as they come, and brought together by group when a result is wanted.
type rowLog struct {
	nullFilter
	owners []uint32 // the group of each logged row
	size   int      // the number of groups
	starts []int    // where each group begins once arranged, then the end; empty when stale
	out    vector.Vector
	sorter rowsort.Sorter
}

func (l *rowLog) Grow(n int) {
	if n > l.size {
		l.size, l.starts = n, l.starts[:0]
	}
}

func (l *rowLog) clear() { l.owners, l.size, l.starts = l.owners[:0], 0, l.starts[:0] }

func (l *rowLog) log(groups []uint32) {
	l.owners, l.starts = append(vector.Reserve(l.owners, len(groups)), groups...), l.starts[:0]
}

func spanOf(start, end int) vector.Span { return vector.Span{Start: uint32(start), End: uint32(end)} }

func (l *rowLog) isArranged() bool { return len(l.starts) != 0 }

// arrangeByGroup sorts items, one for each logged row, by group into dst's memory.
func arrangeByGroup[T any](l *rowLog, dst, items []T) []T {
	cursors := l.cursors()
	dst = vector.Resize(dst, len(items))
	for i, g := range l.owners {
		dst[cursors[g]] = items[i]
		cursors[g]++
	}
	return dst
}

// arrangeRuns lists the logged rows by group, and within each in the order of some runs that cover them.
func (l *rowLog) arrangeRuns(dst []int32, runs []vector.Span) []int32 {
	cursors := l.cursors()
	dst = vector.Resize(dst, len(l.owners))
	for _, run := range runs {
		for i, g := range l.owners[run.Start:run.End] {
			dst[cursors[g]] = int32(run.Start) + int32(i)
			cursors[g]++
		}
	}
	return dst
}

// cursors returns where each group begins. Once each has been moved past its group's rows, they are the starts of the next.
func (l *rowLog) cursors() []int {
	starts := vector.Extend(l.starts[:0], l.size+2)
	for _, g := range l.owners {
		starts[g+2]++
	}
	for g := 2; g < len(starts); g++ {
		starts[g] += starts[g-1]
	}
	l.starts = starts[:l.size+1]
	return starts[1:]
}
