package exec

import "github.com/mrql/mrql/plan"

// A slot comes with fixed shares of memory, so the workers that are computing stay
// within the limit. What a job holds without a slot, possibly for as long as nobody
// reads its result, is reserved here and shrinks the shares of other jobs.

// reserve adds bytes to the job's reservation, or with a negative number releases them.
func (j *job) reserve(bytes int) {
	j.reserved.Add(int64(bytes))
	j.Memory.reserved.Add(int64(bytes))
}

func (j *job) reservedByOthers() int64 { return max(j.Memory.reserved.Load()-j.reserved.Load(), 0) }

const (
	// A job gets 1/minShare of the shared memory whatever others reserve, so that it makes progress.
	minShare = 64
	// reservedWeight makes reservations level off at a third of it. Stored rows
	// take another third, and the spare capacity of buffers that have doubled the last.
	reservedWeight = 3
	// maxReducerGrowth is the most that a reducer holds for each byte of narrow rows, with their sort keys.
	maxReducerGrowth = 8
)

// sharesNow divides what other jobs have left.
func (j *job) sharesNow() shares {
	shared := max(j.Memory.shared-j.fileLists, j.Memory.shared/4)
	return sharesOf(max(shared-reservedWeight*j.reservedByOthers(), shared/minShare), j.Workers)
}

// fileListsOf returns the bytes that a plan's tables hold for their files.
func fileListsOf(p *plan.Plan) (bytes int64) {
	seen := map[string]bool{}
	for _, scan := range p.Scans() {
		if t := scan.Table; !seen[t.Name] {
			seen[t.Name], bytes = true, bytes+t.Held()
		}
	}
	return bytes
}

// underPressure reports whether this job and others have reserved so much that none should add to it.
func (j *job) underPressure() bool {
	return j.reservedByOthers() > 0 && reservedWeight*j.Memory.reserved.Load() > j.Memory.shared
}

// releasingChunks returns c, releasing each chunk's reservation once it is delivered.
func (j *job) releasingChunks(c consumer) consumer {
	if deliver := c.deliver; deliver != nil {
		c.deliver = func(chunk *Chunk) error {
			defer j.reserve(-chunk.size())
			return deliver(chunk)
		}
	}
	return c
}

// reserveForWorker reserves what a worker holds, before it may lose its slot.
func (j *job) reserveForWorker(w *worker, c consumer) {
	bytes := min(maxReducerGrowth*w.InputBytes, w.Memory)
	if c.deliver == nil { // it feeds a shuffle
		bytes += w.CombinerMemory + j.shares.blocks
	}
	j.reserve(bytes - w.reserved)
	w.reserved = bytes
}
