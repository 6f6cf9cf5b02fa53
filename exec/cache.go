package exec

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// A cachedTask is the scan of a table into a combiner, which runs an input split at a time so that a cache can keep each one's output.
type cachedTask struct {
	*job
	Task
	*source.CachedScan
	options  source.ScanOptions
	shuffle  shuffle
	merger   operators.Merger
	numbered bool // its rows have positions
	// into returns the shuffle's consumer, with some way to combine.
	into func(combine) consumer
}

// cached returns nil unless the cache can serve a task.
func (j *job) cached(t *Task, s shuffle, into func(combine) consumer) *cachedTask {
	merger, ok := s.combiner.(operators.Merger)
	if !ok || t == nil || !t.Input.Scan.Table.IsCached() {
		return nil
	}
	scan := t.Input.Scan
	c := &cachedTask{job: j, Task: *t, shuffle: s, merger: merger, into: into, options: j.scanOptions(scan, source.ScanOptions{InputSplit: t.InputSplit})}
	work := struct {
		Columns    []int
		Mappers    operators.ChainMapper
		Combiner   operators.Combiner
		Broadcasts []digest
	}{Columns: scan.Columns, Combiner: merger}
	for _, step := range t.Steps {
		if step.Input == nil {
			return nil
		}
		work.Mappers = append(work.Mappers, step.Mapper())
	}
	broadcasts := operators.BroadcastsOf(work.Mappers)
	for _, filter := range scan.Filters {
		broadcasts = append(broadcasts, filter.Set.Stage)
	}
	for _, number := range broadcasts {
		if work.Broadcasts = append(work.Broadcasts, j.digests[number]); !j.digests[number].Known {
			return nil
		}
	}
	data, err := NewCodec().Pack(&work)
	afterPositions(work.Mappers, func() operators.Mapper { c.numbered = true; return nil })
	key := sha256.Sum256(data)
	if err != nil || !operators.IsPure(work.Mappers) || c.numbered && len(scan.Table.Files) > maxNumberedFiles || j.plan.Volatile && !scan.Table.Recurs(key) {
		return nil
	}
	if c.CachedScan = scan.Table.CachedScan(key, c.options); c.CachedScan == nil {
		return nil
	}
	return c
}

func (c *cachedTask) run() error {
	table := c.Input.Scan.Table
	warnings := make([]source.Warnings, len(table.Files))
	c.load.change(-c.Workers, nil) // each file wants workers, in the stage's place
	defer c.load.change(c.Workers, nil)
	err := c.EachFile(c.options.Files, c.Workers, func(file, workers int) error {
		c.load.change(c.Workers, nil)
		defer c.load.change(-c.Workers, nil)
		pass := source.Pass{Workers: workers, Reuse: c.reuse, Merge: c.merge}
		if c.numbered {
			pass.Key = file
		}
		pass.Run = func(split source.InputSplit, first int64, warnings *source.Warnings) ([]byte, int64, error) {
			return c.mapSplit(split, first, workers, warnings)
		}
		return catchPanic(func() (err error) {
			warnings[file], err = c.File(c.ctx, file, pass)
			return err
		})
	})
	var all source.Warnings
	for _, more := range warnings {
		all.Add(more)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Sort(all.Notices); !format.IsConflict(err) { // or the query is to run again
		*c.warnings[c.Input] = all
	}
	return err
}

// mapSplit sends a split through the mappers and the combiner to the shuffle, and returns a copy of the output.
func (c *cachedTask) mapSplit(split source.InputSplit, first int64, workers int, warnings *source.Warnings) (_ []byte, next int64, _ error) {
	c.shuffle.stats.SplitsMapped.Add(1)
	file, options := split.Files[0], c.options
	options.InputSplit, options.Warnings, options.Alone = split, warnings, workers == 1 && !c.numbered
	p, places := pipeline{stats: c.statsOf(c.Stage)}, &positions{file: int64(file), first: first}
	p.start = func(ctx context.Context, _ bool) (*tasks, error) {
		t, err := c.startScan(ctx, c.Input.Scan, p.stats, options)
		if err == nil {
			places.fit(split, t.workers)
			t.workers = min(cmp.Or(t.workers, workers), workers)
		}
		return t, err
	}
	for _, s := range c.Steps {
		p.steps = append(p.steps, step{mapper: afterPositions(s.Mapper(), func() operators.Mapper { return places }), stats: c.statsOf(s.Stage)})
	}
	// Output that is not much smaller than its input costs more to keep than to make again.
	const alwaysKept = 1 << 20
	output := c.newCopy()
	if !c.IsAppendOnly(file) {
		output.limit = min(output.limit, max(int(cmp.Or(split.To-split.From, c.Input.Scan.Table.Inputs[file].EstimatedSize())/2), alwaysKept))
	}
	err := c.runPipeline(p, c.into(func(ctx *operators.Context, write operators.Emit) operators.Emit {
		return c.shuffle.combine(ctx, output.tee(write))
	}))
	return output.data, first + places.splits.Load(), err
}

func (c *cachedTask) reuse(output []byte) error {
	c.shuffle.stats.SplitsReused.Add(1)
	return c.runPipeline(c.outputPipeline(output), c.into(func(_ *operators.Context, write operators.Emit) operators.Emit { return write }))
}

func (c *cachedTask) merge(output, later []byte) ([]byte, error) {
	merged := c.newCopy()
	err := c.runPipeline(c.outputPipeline(output, later), consumer{open: func(w *worker, _ func(*Chunk) error) (operators.Emit, func() error) {
		merging := w.Nested()
		return c.merger.OpenMerger(merging, merged.tee(func(*vector.Batch) error { return nil })), merging.Flush
	}})
	return merged.data, err
}

// An outputCopy is batches as blocks, each after its length. Its data is nil once they are too many.
type outputCopy struct {
	mu    sync.Mutex
	data  []byte
	limit int
	full  atomic.Bool
}

func (j *job) newCopy() *outputCopy { return &outputCopy{data: []byte{}, limit: j.shares.blocks} }

// tee returns an Emit for one worker, which copies each batch and passes it on.
func (o *outputCopy) tee(emit operators.Emit) operators.Emit {
	var block []byte
	return func(b *vector.Batch) error {
		if !o.full.Load() {
			block = spill.AppendBlock(block[:0], b)
			o.mu.Lock()
			if o.full.Load() || len(o.data)+len(block) > o.limit {
				o.data = nil
				o.full.Store(true)
			} else {
				o.data = append(binary.AppendUvarint(o.data, uint64(len(block))), block...)
			}
			o.mu.Unlock()
		}
		return emit(b)
	}
}

// outputPipeline is one task that gives the batches of some copies.
func (c *cachedTask) outputPipeline(outputs ...[]byte) pipeline {
	return numberedPipeline(1, c.shuffle.stats, func(emit operators.Emit) func(int) error {
		return func(int) error {
			var reader spill.Reader
			for _, rest := range outputs {
				for len(rest) > 0 {
					size, n := binary.Uvarint(rest)
					rows, err := reader.Decode(rest[n : n+int(size)])
					if rest = rest[n+int(size):]; err == nil {
						err = rows.Slices(c.BatchSize, emit)
					}
					if err != nil {
						return err
					}
				}
			}
			return nil
		}
	})
}

// A digest stands for the rows of a broadcast, in any order. So it does not matter what they came from.
type digest struct {
	Known bool
	Rows  int
	Sums  [2]uint64
}

// needsDigest reports whether a cached task may come after a stage.
func needsDigest(p *plan.Plan, stage *plan.Stage) bool {
	later := p.Stages[stage.Number:]
	return !stage.Repeated && slices.ContainsFunc(later, func(s *plan.Stage) bool { return s.Combiner != nil }) &&
		slices.ContainsFunc(p.Stages, func(s *plan.Stage) bool {
			return s != stage && slices.ContainsFunc(s.Inputs, func(in *plan.Input) bool { return in.Scan != nil && in.Scan.Table.IsCached() })
		})
}

func digestOf(rows operators.Rows) (d digest, err error) {
	var text []byte
	err = rows(func(b *vector.Batch) error {
		for row := range b.Len {
			text = b.AppendRow(text[:0], row)
			hash := xxhash.Sum64(text)
			d.Sums[0], d.Sums[1] = d.Sums[0]+hash, d.Sums[1]+uint64(functions.NextRandom(int64(hash), 0))
		}
		d.Rows += b.Len
		return nil
	})
	d.Known = err == nil
	return d, err
}
