package exec

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// Sink takes a plan's result.
type Sink struct {
	// Encode, if set, turns rows into bytes. Workers call it concurrently.
	Encode func(dst []byte, rows *vector.Batch) ([]byte, error)
	// Write gets the chunks in order, one at a time, and only borrows them.
	Write func(*Chunk) error
	// Waits says that Write may block for any time, in which other jobs get its worker.
	Waits bool
	// Flush, if set, is called between chunks when the next may be long in coming.
	Flush func() error
}

// Chunk is some rows of one partition of the result.
type Chunk struct {
	Partition Partition
	Len       int
	Rows      *vector.Batch // unless they are encoded
	Text      []byte        // if they are

	read int64 // the bytes of input that a task took, in an empty chunk at its end
}

func (c *Chunk) size() int {
	if c.Rows != nil {
		const vectorSize = 256 // which outweighs the values of a few wide rows
		return c.Rows.Size() + vectorSize*len(c.Rows.Columns)
	}
	return len(c.Text)
}

// Partition is a numbered partition, or the one for some values.
type Partition struct {
	Number int
	Values []vector.Value
}

// output takes the last stage's rows to a Sink. Workers make chunks, and
// encode them unless they may yet be reordered or limited. The chunks then pass,
// in order, through accept, limit and send.
type output struct {
	*plan.Plan
	sink             Sink
	lastSize         atomic.Int64 // of an encoded chunk
	encodeEarly      atomic.Bool
	buffers, batches sync.Pool // of chunks that have been delivered

	sorter    spill.Sorter
	unsorted  *spill.Scatter // the rows so far, while they are few enough for DefaultOrder
	rows      int            // their number
	limit     operators.Emit
	partition Partition // of the rows passing through limit

	unverified int64 // bytes to go before anything is written
	buffer     *chunkBuffer
	pipes      []*source.Table // nothing is held back while one is slow
}

func (j *job) newOutput(p *plan.Plan, sink Sink) *output {
	o := &output{Plan: p, sink: sink, buffer: newChunkBuffer(j.store, &j.statsOf(p.Last()).SpilledBytes)}
	o.limit = withLimit(p.Last().Limit, o.sendRows)
	o.encodeEarly.Store(p.Last().Limit == nil && len(p.DefaultOrder) == 0)
	if len(p.DefaultOrder) > 0 {
		o.sorter = spill.Sorter{Workspace: j.workspace(j.shares.output, j.statsOf(p.Last())), Context: j.ctx}
		o.unsorted = o.sorter.NewScatter(1)
	}
	if p.HasInferredTypes {
		o.unverified = j.HoldBack
	}
	for _, stage := range p.Stages {
		for _, input := range stage.Inputs {
			if input.Scan != nil && input.Scan.Table.Waits() {
				o.pipes = append(o.pipes, input.Scan.Table)
			}
		}
	}
	return o
}

func (j *job) write(pipelines []pipeline, p *plan.Plan, sink Sink) error {
	o := j.newOutput(p, sink)
	err := j.run(pipelines, consumer{open: o.open, deliver: o.accept})
	if err != nil && !errors.Is(err, errLimitReached) {
		return err
	}
	return j.withSlot(o.finish)
}

func (o *output) open(w *worker, put func(*Chunk) error) (operators.Emit, func() error) {
	putRows := func(rows *vector.Batch, partition Partition) (err error) {
		chunk := &Chunk{Partition: partition, Len: rows.Len}
		if o.sink.Encode == nil || !o.encodeEarly.Load() {
			chunk.Rows = o.clone(rows)
		} else if chunk.Text, err = o.encode(rows); err != nil {
			return err
		}
		return put(chunk)
	}
	switch {
	case o.Partitioning == nil:
		return operators.Loaded(func(b *vector.Batch) error { return putRows(b, Partition{}) }), nil
	case o.Partitioning.Count > 0:
		return operators.Loaded(func(b *vector.Batch) error { return putRows(b, Partition{Number: w.Task}) }), nil
	}
	var changed []bool
	var starts []int32
	return operators.Loaded(func(b *vector.Batch) error {
		changed = vector.Extend(changed[:0], b.Len)
		for _, key := range o.Partitioning.Values {
			rowsort.MarkChanges(changed, b.Columns[key.Column])
		}
		starts = rowsort.Starts(starts, changed)
		for i, end := range starts[1:] {
			rows := b.Slice(int(starts[i]), int(end))
			var partition Partition
			for _, key := range o.Partitioning.Values {
				partition.Values = append(partition.Values, rows.Columns[key.Column].Value(0))
			}
			if err := putRows(rows, partition); err != nil {
				return vector.Unnumber(err)
			}
		}
		return nil
	}), nil
}

func (o *output) visible(rows *vector.Batch) *vector.Batch {
	return &vector.Batch{Columns: rows.Columns[:len(o.Columns)], Len: rows.Len}
}

func (o *output) clone(rows *vector.Batch) *vector.Batch {
	spare, ok := o.batches.Get().(*vector.Batch)
	if !ok || len(spare.Columns) != len(rows.Columns) {
		return rows.Clone()
	}
	spare.Clear()
	spare.Append(rows, nil)
	return spare
}

func (o *output) encode(rows *vector.Batch) (dst []byte, err error) {
	if spare, ok := o.buffers.Get().(*[]byte); ok {
		dst = *spare
	} else { // to grow it by appending would leave several times its size as garbage
		dst = make([]byte, 0, o.lastSize.Load()*9/8)
	}
	dst, err = o.sink.Encode(dst[:0], o.visible(rows))
	o.lastSize.Store(int64(len(dst)))
	return dst, err
}

func (o *output) accept(c *Chunk) error {
	if c.Rows != nil {
		defer o.batches.Put(c.Rows)
	}
	switch {
	case c.Len == 0 && slices.ContainsFunc(o.pipes, (*source.Table).IsSlow):
		return o.flush()
	case c.Len == 0:
		return o.verify(c.read)
	case c.Rows == nil:
		return o.send(c)
	case o.unsorted == nil:
		o.partition = c.Partition
		return o.limit(c.Rows)
	}
	err := o.unsorted.Add(c.Rows, nil)
	if o.rows += c.Len; err != nil || o.rows <= plan.DefaultOrderRows {
		return err
	}
	o.encodeEarly.Store(true)
	return o.release(func(blocks spill.List) error { return o.sorter.Unsorted(blocks)(o.limit) })
}

// release passes on the rows that were kept for DefaultOrder.
func (o *output) release(pass func(spill.List) error) error {
	lists, err := o.unsorted.Close()
	defer o.sorter.Free(lists[0])
	if o.unsorted = nil; err != nil {
		return err
	}
	return pass(lists[0])
}

func (o *output) sendRows(rows *vector.Batch) (err error) {
	c := &Chunk{Partition: o.partition, Len: rows.Len}
	if o.sink.Encode == nil {
		c.Rows = o.visible(rows)
	} else if c.Text, err = o.encode(rows); err != nil {
		return vector.Unnumber(err)
	}
	return o.send(c)
}

func (o *output) send(c *Chunk) error {
	if c.Text != nil {
		defer o.buffers.Put(new(c.Text))
	}
	if o.unverified <= 0 {
		return o.sink.Write(c)
	}
	if err := o.buffer.Add(c); err != nil {
		return err
	}
	return o.verify(int64(c.size()))
}

// verify counts bytes that agree with the inferred types, and flushes the buffer once there
// are enough. Output counts as well as input, to bound the buffer.
func (o *output) verify(bytes int64) error {
	if o.unverified -= bytes; o.unverified > 0 {
		return nil
	}
	return o.buffer.Flush(o.sink.Write)
}

func (o *output) flush() error {
	if err := o.verify(o.unverified); err != nil || o.sink.Flush == nil {
		return err
	}
	return o.sink.Flush()
}

func (o *output) finish() error {
	err := o.verify(o.unverified)
	if err != nil || o.unsorted == nil {
		return err
	}
	return o.release(func(blocks spill.List) error { return o.sorter.Sort(blocks, o.DefaultOrder, o.limit) })
}
