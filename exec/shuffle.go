package exec

import (
	"cmp"
	"context"
	"sync"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// A partition holds the rows that were sent to it, for each side of a join.
type partition [2]spill.List

func (p partition) rows() int { return p[0].Rows() + p[1].Rows() }

// A shuffle sends the rows of map tasks, through a combiner, to partitions.
//
//  1. Each worker has its own combiner and blocks, and adds those to the partitions only when
//     it is flushed. Apart from inspect, no lock is taken for a batch.
//  2. Blocks stay in memory while the store's budget lasts, and are spilled after that.
//  3. A partition's rows are in no fixed order. A stage that needs one sorts them.
//  4. No partition is read before every map task has ended, and its reader frees it.
type shuffle struct {
	combiner    operators.Combiner // may be nil
	partitioner operators.Partitioner
	stats       *Stats
	unsorted    bool           // its reducers take the batches as they come
	inspect     operators.Emit // if set, sees every batch, one at a time, and may refuse it
	// divert, if set, comes between one worker's rows and send. What it holds is flushed after the combiner.
	divert func(w *worker, combining *operators.Context, send operators.Emit) operators.Emit
}

func (j *job) newShuffle(stage *plan.Stage, partitioner operators.Partitioner) shuffle {
	s := shuffle{combiner: stage.Combiner, partitioner: partitioner, stats: j.statsOf(stage)}
	if hash, ok := partitioner.(operators.HashPartitioner); ok {
		s.unsorted = hash.SetKeys == nil && stage.HashesRows() && len(stage.Order()) == 0
	}
	if byValue, ok := stage.Partitioner.(operators.ValuePartitioner); ok {
		s.inspect = byValue.OpenLimit()
	}
	return s
}

func (j *job) Shuffle(stage *plan.Stage, partitioner operators.Partitioner, mappers []Task) ([]Task, error) {
	s := j.newShuffle(stage, partitioner)
	var sides [2][]pipeline
	for _, t := range mappers {
		sides[t.Side()] = append(sides[t.Side()], j.pipeline(t))
		if t.Stage == stage && t.Relays { // ExactBounds has combined its rows
			s.combiner = nil
		}
	}
	partitions, err := j.runShuffle(s, sides)
	if err == nil && stage.Reach != nil {
		return j.divideSkewed(stage, partitions)
	}
	return j.reduceTasks(stage, partitions), err
}

// A combine returns what takes a worker's map output, and passes what is to be shuffled to write.
type combine func(ctx *operators.Context, write operators.Emit) operators.Emit

func (s shuffle) combine(ctx *operators.Context, write operators.Emit) operators.Emit {
	if s.combiner == nil {
		return operators.Loaded(write)
	}
	return operators.Count(&s.stats.CombineInputRecords, s.combiner.OpenCombiner(ctx, operators.Count(&s.stats.CombineOutputRecords, operators.Loaded(write))))
}

// combineOnce is combine for output that only this shuffle's reducers get.
func (s shuffle) combineOnce(ctx *operators.Context, write operators.Emit) operators.Emit {
	ctx.ShufflesArguments = s.unsorted
	return s.combine(ctx, write)
}

func (j *job) runShuffle(s shuffle, sides [2][]pipeline) (_ []partition, err error) {
	var mu sync.Mutex
	partitions := make([]partition, s.partitioner.Partitions())
	for side, pipelines := range sides {
		into := func(combine combine) consumer { return j.shuffleConsumer(s, combine, &mu, partitions, side) }
		for _, p := range pipelines {
			if cached := j.cached(p.scan, s, into); cached != nil {
				err = cached.run()
			} else {
				err = j.runPipeline(p, into(s.combineOnce))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return partitions, nil
}

// shuffleConsumer adds to one side of some partitions, under a lock.
func (j *job) shuffleConsumer(s shuffle, combine combine, mu *sync.Mutex, partitions []partition, side int) consumer {
	return consumer{open: func(w *worker, _ func(*Chunk) error) (operators.Emit, func() error) {
		scatter := j.workspace(j.shares.blocks, s.stats).NewScatter(len(partitions))
		write, combining := sendTo(w, scatter, s.partitioner), w.Nested()
		if s.divert != nil {
			write = s.divert(w, combining, write)
		}
		if send := write; s.inspect != nil {
			write = func(b *vector.Batch) error {
				if err := s.inspectLocked(mu, b); err != nil {
					return err
				}
				return send(b)
			}
		}
		return combine(combining, write), func() error {
			flushErr := combining.Flush()
			lists, err := scatter.Close()
			mu.Lock()
			defer mu.Unlock()
			for number, list := range lists {
				partitions[number][side] = append(partitions[number][side], list...)
			}
			return cmp.Or(flushErr, err)
		}
	}}
}

// inspectLocked unlocks even after a panic, which would otherwise hang the other workers.
func (s shuffle) inspectLocked(mu *sync.Mutex, b *vector.Batch) error {
	mu.Lock()
	defer mu.Unlock()
	return s.inspect(b)
}

func sendTo(ctx context.Context, scatter *spill.Scatter, partitioner operators.Partitioner) operators.Emit {
	var numbers []uint32
	assign := partitioner.OpenPartitioner(ctx)
	if hash, ok := partitioner.(operators.HashPartitioner); ok {
		scatter.Interleave(hash.Sets())
	}
	return func(b *vector.Batch) error {
		numbers = vector.Resize(numbers, b.Len)
		if err := assign(b, numbers); err != nil {
			return err
		}
		return scatter.Add(b, numbers)
	}
}
