package exec

import (
	"sync"

	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// A partition holds the blocks of rows that were sent to it, for each side of a join.
type partition [2][]*vector.Batch

// A block is sealed at this size, so that rows are not copied again as a partition grows.
const (
	batchesPerBlock     = 2
	batchesPerLoneBlock = 16 // where a worker fills only one at a time
	maxBlockBytes       = 16 << 20
)

// shuffle runs a stage's map tasks and returns their output by partition.
func (j *job) shuffle(stage *plan.Stage, stats *Stats, sides [2][]flow) ([]partition, error) {
	fitter, ok := stage.Partitioner.(operators.Fitter)
	if !ok {
		return j.scatter(sides, stage.Combiner, stage.Partitioner, stats)
	}
	gathered, err := j.scatter(sides, stage.Combiner, operators.SinglePartitioner{}, stats)
	if err != nil {
		return nil, err
	}
	var fitted operators.Partitioner
	rows := gathered[0][0]
	if err := safely(func() error { fitted = fitter.Fit(rows, j.BatchSize); return nil }); err != nil || fitted.Partitions() == 1 {
		return gathered, err
	}
	return j.scatter([2][]flow{{batchFlow(rows, stats)}}, nil, fitted, stats)
}

func (j *job) scatter(sides [2][]flow, combiner operators.Combiner, partitioner operators.Partitioner, stats *Stats) ([]partition, error) {
	var mu sync.Mutex
	partitions := make([]partition, partitioner.Partitions())
	for side, flows := range sides {
		keep := func(number int, block *vector.Batch) {
			mu.Lock()
			defer mu.Unlock()
			partitions[number][side] = append(partitions[number][side], block)
		}
		open := func(w *worker, _ func(*Chunk) error) (operators.Emit, func() error) {
			writer := newBlockWriter(partitioner, j.BatchSize, keep)
			if combiner == nil {
				return operators.Loaded(writer.write), writer.close
			}
			add, flush := combiner.OpenCombiner(&w.Context, operators.Count(&stats.CombineOutputRecords, writer.write))
			return operators.Count(&stats.CombineInputRecords, add), func() error {
				if err := flush(); err != nil {
					return err
				}
				return writer.close()
			}
		}
		if err := j.run(flows, consumer{open: open}); err != nil {
			return nil, err
		}
	}
	return partitions, nil
}

// A blockWriter copies one worker's rows into a block for each partition.
type blockWriter struct {
	assign    operators.Assign
	keep      func(partition int, block *vector.Batch)
	blockRows int
	blocks    []*vector.Batch

	numbers []uint32 // each row's partition
	ends    []int32  // of each partition in rows
	rows    []int32
}

func newBlockWriter(p operators.Partitioner, batchSize int, keep func(int, *vector.Batch)) *blockWriter {
	w := &blockWriter{assign: p.OpenPartitioner(), keep: keep, blockRows: batchesPerBlock * batchSize}
	if w.blocks = make([]*vector.Batch, p.Partitions()); len(w.blocks) == 1 {
		w.blockRows = batchesPerLoneBlock * batchSize
	}
	return w
}

func (w *blockWriter) write(b *vector.Batch) error {
	w.numbers = vector.Resize(w.numbers, b.Len)
	if err := w.assign(b, w.numbers); err != nil {
		return err
	}
	if len(w.blocks) == 1 {
		w.block(0, b.Len).Append(b, nil)
		return nil
	}
	ends, rows := vector.Extend(w.ends[:0], len(w.blocks)), vector.Resize(w.rows, b.Len)
	w.ends, w.rows = ends, rows
	for _, number := range w.numbers {
		ends[number]++
	}
	var start int32
	for number, count := range ends {
		ends[number], start = start, start+count
	}
	for row, number := range w.numbers {
		rows[ends[number]] = int32(row)
		ends[number]++
	}
	start = 0
	for number, end := range ends {
		if end > start {
			w.block(number, int(end-start)).Append(b, rows[start:end])
		}
		start = end
	}
	return nil
}

// block returns a partition's block, with room for more rows.
func (w *blockWriter) block(number, more int) *vector.Batch {
	full := w.blocks[number]
	if full != nil && full.Len+more <= w.blockRows && full.Size() < maxBlockBytes {
		return full
	}
	block := new(vector.Batch)
	w.blocks[number] = block
	if full == nil {
		return block
	}
	w.keep(number, full)
	for _, column := range full.Columns {
		like := vector.New(column.Type, 0)
		like.Grow(w.blockRows, len(column.Data)+len(column.Data)/8)
		block.Columns = append(block.Columns, like)
	}
	return block
}

func (w *blockWriter) close() error {
	for number, block := range w.blocks {
		if block != nil {
			w.keep(number, block)
		}
	}
	return nil
}
