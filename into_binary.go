package mrql

import (
	"cmp"
	"sync/atomic"

	"github.com/mrql/mrql/exec"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

// heldInMemory is how much of a result may wait for its schema before the rest goes to a temporary file.
const heldInMemory = 16 << 20

// writeBinary runs a plan into Parquet files or workbooks.
func (q *query) writeBinary(p *plan.Plan, options exec.Options, w *partWriter) error {
	w.tables = w.format.Tables(w.columns, options.Workers)
	run := func(write func(exec.Partition, *vector.Batch) error) error {
		return q.execute(p, options, exec.Sink{Write: func(c *exec.Chunk) error {
			return write(c.Partition, &vector.Batch{Columns: c.Rows.Pick(nil, w.places), Len: c.Len})
		}})
	}
	write := func(partition exec.Partition, rows *vector.Batch) error {
		return cmp.Or(q.ctx.Err(), w.write(&exec.Chunk{Partition: partition, Len: rows.Len, Rows: rows}))
	}
	observe := w.tables.Observer()
	if observe == nil {
		return run(write)
	}
	// The schema depends on every value, so the rows wait until it is known.
	store := spill.NewStore(spill.NewBudget(min(heldInMemory, q.options.Memory/8)), options.Memory.NewFile)
	defer store.Close()
	keeper := store.NewWriter(new(atomic.Int64))
	defer keeper.Close()
	var blocks spill.List
	var partitions []exec.Partition
	err := run(func(partition exec.Partition, rows *vector.Batch) error {
		observe(rows)
		block, _, err := keeper.Keep(rows.Clone())
		blocks, partitions = append(blocks, block), append(partitions, partition)
		return err
	})
	var reader spill.Reader
	for i := 0; i < len(blocks) && err == nil; i++ {
		var rows *vector.Batch
		if rows, err = reader.Read(blocks[i]); err == nil {
			err = write(partitions[i], rows)
		}
	}
	return err
}
