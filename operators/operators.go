// Package operators holds the mappers, reducers and partitioners that stages
// are made of: Hadoop's predefined ones, and those that SQL needs beside them.
//
// An operator is plain data that says what to do. Each worker opens it to get
// a function with its own buffers, so operators need no locks. They work on a
// batch of rows at a time, whose columns stand for Hadoop's keys and values.
// One that holds rows or resources between batches registers with its Lifecycle.
package operators

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// Emit takes a batch of at least one row, which it only borrows, and which may be lazy.
type Emit = func(*vector.Batch) error

// Mapper turns each batch into any number of batches.
type Mapper interface {
	fmt.Stringer
	// OpenMapper returns a function that maps a batch and passes the result to emit.
	OpenMapper(ctx *Context, emit Emit) Emit
}

// Combiner shrinks a worker's map output before the shuffle.
type Combiner interface {
	fmt.Stringer
	// OpenCombiner returns a function that takes map output. To combine across
	// tasks, the engine flushes a combiner only after the worker's last one.
	OpenCombiner(ctx *Context, emit Emit) Emit
}

// Partitioner chooses the partition of each row of a shuffle.
type Partitioner interface {
	fmt.Stringer
	Partitions() int
	OpenPartitioner(ctx context.Context) Assign
}

// Assign sets partitions[i] to the partition of row i.
type Assign func(b *vector.Batch, partitions []uint32) error

// Reducer turns the rows of one partition into any number of batches.
type Reducer interface {
	fmt.Stringer
	// OpenReducer returns a function that reduces a partition and passes the result to emit.
	OpenReducer(ctx *Context, emit Emit) Reduce
}

// Reduce reduces one partition. It has two sides in a join, and otherwise one.
type Reduce func(sides ...Rows) error

// Rows passes the rows of a partition to emit, in batches that are not lazy. It may be called again, for another pass.
type Rows = func(emit Emit) error

// SortKey is one column of a sort.
type SortKey = rowsort.Key

// ListKeys returns sort keys as ORDER BY would list them.
func ListKeys(keys []SortKey) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.String()
	}
	return strings.Join(texts, ", ")
}

// Context is what one worker's operators know of the job around them.
type Context struct {
	context.Context
	*Lifecycle
	// Workspace has the rows that an operator aims to emit at once, the memory
	// that a reducer may hold, and a store for what does not fit.
	spill.Workspace
	CombinerMemory int
	// ShufflesArguments lets a combiner pass some batches on as they came, since nothing sorts or keeps its output.
	ShufflesArguments bool
	// InputBytes is the size of the rows, or left rows, that a reducer is about to get.
	// They are at most a third of its memory, unless they all have one key.
	InputBytes int
	InputRows  int  // their number
	LongRow    int  // about the bytes of the longest
	HoldsLeft  bool // a join that MayHoldLeft should, since that side is the smaller, and fits
	Handoff    Handoff
	Task       int // the split or partition being worked on
	SpareTasks int // the numbers after Task that no other task has
	// EmptyShuffle tells a reducer that no partition has rows. It then runs once.
	EmptyShuffle bool
	Broadcasts   []Broadcast // by the number of the stage that made each
	Counters     *Counters
	Input        *TaskInput // of the task at hand
	Reporter     *Reporter
	ShippedFiles string // the folder of the files that a cluster has brought for programs, if there are any
	// Pause, if set, yields the worker's slot to other jobs. Only the worker's own goroutine may call it.
	Pause func()

	expressions *expr.Budget
}

// Broadcast is what a stage has made known to the tasks of later ones. Any part may be missing that they can do without.
type Broadcast struct {
	Table   *JoinTable
	KeySets []*KeySet
}

// Handoff tells a reducer that its rows are one of several consecutive ranges of a partition.
// It is zero otherwise. Ranges are sorted and emitted at the same time, and reduced in turn.
type Handoff struct {
	Rows      int  // of all the ranges
	Left      int  // the ranges after this one. Some at the end may be empty.
	FirstPass bool // all the ranges will come again, since the Reach has Totals
	// Take waits for what the range before gives. It is nil in the first.
	Take func() (any, error)
	// Give is nil in the last range. Any other must call it once, unless it fails.
	Give func(any)
}

// Err is the context's. Every long loop asks for it, so it is also where a worker pauses.
func (ctx *Context) Err() error {
	if ctx.Pause != nil {
		ctx.Pause()
	}
	return ctx.Context.Err()
}

// Counters are Hadoop's counters for one stage. Workers share them, and they may be read at any time.
type Counters struct {
	MapInputRecords, MapOutputRecords         atomic.Int64
	CombineInputRecords, CombineOutputRecords atomic.Int64
	ReduceInputGroups                         atomic.Int64
	ReduceInputRecords, ReduceOutputRecords   atomic.Int64
	BytesRead, ShuffledBytes, SpilledBytes    atomic.Int64
	SplitsMapped, SplitsReused                atomic.Int64 // with a cache
}

// Count returns an Emit that adds the rows of each batch to a counter and passes it on.
func Count(counter *atomic.Int64, emit Emit) Emit {
	return func(b *vector.Batch) error {
		counter.Add(int64(b.Len))
		return emit(b)
	}
}
