package exec

import (
	"sync/atomic"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/system/tempfile"
)

// WorkerBytes is about what a worker's buffers need, whatever the query.
const WorkerBytes = 16 << 20

// Memory is a limit on what jobs hold, and where they put the rest.
type Memory struct {
	limit    int64
	shared   int64 // what is left of the limit beside the workers' buffers
	stored   *spill.Budget
	reserved atomic.Int64 // by all jobs, beyond their slots' shares and stored
	// NewFile makes a spill file. Tests replace it to inject faults.
	NewFile func() (spill.File, error)
}

// NewMemory returns a limit of some bytes for some workers, beyond which rows spill to a folder.
func NewMemory(limit int64, workers int, tempDir string) *Memory {
	shared := limit - min(int64(workers)*WorkerBytes, limit/2)
	return &Memory{limit: limit, shared: shared, stored: spill.NewBudget(shared / 3), NewFile: func() (spill.File, error) { return tempfile.Create(tempDir) }}
}

// NewStore returns a store for rows that outlast a job, which share the memory of shuffles.
func (m *Memory) NewStore() *spill.Store { return spill.NewStore(m.stored, m.NewFile) }

// Limit returns the bytes that jobs may hold.
func (m *Memory) Limit() int64 { return m.limit }

// shares divides the two thirds of the shared memory that do not hold shuffled rows.
// One worker can be reducing, combining and filling blocks all at once, but
// seldom near the limit of each, and the shares are fixed so that none has to wait for another.
type shares struct {
	reducer, combiner, blocks int // for each worker
	broadcasts, output        int // for the job
}

// maxShare keeps any one vector's text within the 4 GB that its spans can address.
const maxShare = 1<<31 - 1

func sharesOf(bytes int64, workers int) shares {
	part := func(parts int) int { return int(min(bytes/int64(parts), maxShare)) }
	return shares{reducer: part(4 * workers), combiner: part(5 * workers), blocks: part(8 * workers), broadcasts: part(4), output: part(8)}
}

func (j *job) workspace(memory int, stats *Stats) spill.Workspace {
	return spill.Workspace{Store: j.store, Memory: memory, BatchSize: j.BatchSize, Spilled: &stats.SpilledBytes}
}
