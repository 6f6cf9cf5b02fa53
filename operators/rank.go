package operators

import (
	"fmt"
	"slices"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// RankCombiner drops rows that cannot rank among the first Count of their
// window, because that many others come before them by the first key of its order.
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
func (c RankCombiner) OpenCombiner(ctx *Context, emit Emit) Emit {
	r := &ranker{RankCombiner: c, ctx: ctx, emit: emit, leaders: rowsort.NewLeaders(c.First, c.Count), keys: make([]*vector.Vector, len(c.PartitionBy))}
	ctx.OnFlush(r.flush)
	r.loadedKeys, r.pass, r.trial = append(slices.Clip(c.PartitionBy), c.First), Loaded(emit), trialBatches*ctx.BatchSize
	r.lastShare = 2 // the first trial decides nothing
	return inParts(0, r.add)
}

// Past these sizes the cache no longer helps, and windows are too many for most to have seen enough rows.
const (
	maxLeaderBytes    = 64 << 20
	maxContenderBytes = 4 << 20
)

// Few rows are dropped while many start a window, and that share is not falling from one trial to the next.
// Several times as many rows then pass unseen, and the next trial is twice as long.
const (
	trialBatches   = 4
	manyStarts     = 1.0 / 3
	steadyStarts   = 0.96
	passedPerTrial = 7
)

// ranker buffers the rows that rank so far, since later rows often displace them.
// That happens to every row when the input ascends and the latest of each key is wanted.
type ranker struct {
	RankCombiner
	ctx     *Context
	emit    Emit
	table   hashtable.Table
	leaders *rowsort.Leaders

	pass                          Emit
	trial, tried, started, toPass int // rows
	lastShare                     float64

	loader     rowLoader
	loadedKeys []SortKey
	held       vector.Batch
	groups     []uint32 // of the held rows

	keys             []*vector.Vector
	rows, contenders []int32
	out              vector.Batch
}

func (r *ranker) add(b *vector.Batch) error {
	if r.toPass > 0 {
		r.toPass -= b.Len
		return r.pass(b)
	}
	if err := r.loader.loadKeys(r.ctx, b, r.loadedKeys); err != nil {
		return err
	}
	if r.table.Size()+r.leaders.Size() > min(r.ctx.CombinerMemory/2, maxLeaderBytes) {
		if err := r.flush(); err != nil {
			return err
		}
		r.table.Clear()
		r.leaders.Clear()
	}
	for i, key := range r.PartitionBy {
		r.keys[i] = b.Columns[key.Column]
	}
	known := r.table.Len()
	groups := r.table.Insert(r.keys, b.Len)
	if r.tried, r.started = r.tried+b.Len, r.started+r.table.Len()-known; r.tried >= r.trial {
		share := float64(r.started) / float64(r.tried)
		if share >= max(manyStarts, steadyStarts*r.lastShare) {
			r.toPass, r.trial = passedPerTrial*r.trial, 2*r.trial
		}
		r.tried, r.started, r.lastShare = 0, 0, share
	}
	r.rows = r.leaders.Sift(r.rows, b.Columns[r.First.Column], groups, r.table.Len())
	rest := r.rows
	return r.loader.loadRows(b, r.rows, func(some *vector.Batch) error {
		for _, row := range rest[:some.Len] {
			r.groups = append(r.groups, groups[row])
		}
		rest = rest[some.Len:]
		if r.held.Append(some, nil); r.held.Size() > min(r.ctx.CombinerMemory/4, maxContenderBytes) {
			return r.flush()
		}
		return nil
	})
}

func (r *ranker) flush() error {
	groups := r.groups
	err := r.held.Slices(r.ctx.BatchSize, func(b *vector.Batch) error {
		r.contenders, groups = r.leaders.Contenders(r.contenders, b.Columns[r.First.Column], groups[:b.Len]), groups[b.Len:]
		if len(r.contenders) == 0 {
			return nil
		}
		r.out.Gather(b, r.contenders)
		return vector.Unnumber(r.emit(&r.out))
	})
	r.held.Clear()
	r.groups = r.groups[:0]
	return err
}
