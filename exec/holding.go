package exec

// A seat comes with fixed shares of memory, so the workers that are computing
// stay within the limit. What a job holds beyond that, and may hold for as long
// as nobody reads its result, is counted here and shrinks the shares of other jobs.

// hold counts bytes that the job holds, or with a negative number lets them go.
func (j *job) hold(bytes int) {
	j.held.Add(int64(bytes))
	j.Memory.held.Add(int64(bytes))
}

func (j *job) heldByOthers() int64 { return max(j.Memory.held.Load()-j.held.Load(), 0) }

const (
	// leastShare is the part of the limit that a job counts on whatever others hold, so that it gets on.
	leastShare = 64
	// heldWeight makes holdings level off at a third of the limit. Stored rows
	// take another third, and the spare room of buffers that have doubled the last.
	heldWeight = 3
	// heldGrowth is the most that a reducer holds for each byte of narrow rows, with their sort keys.
	heldGrowth = 8
)

// sharesNow divides what other jobs have left.
func (j *job) sharesNow() shares {
	limit := j.Memory.limit
	left := Memory{limit: max(limit-heldWeight*j.heldByOthers(), limit/leastShare)}
	s := left.shares(j.Workers)
	s.limit = limit
	return s
}

// crowded reports whether this job and others hold so much together that none should add to it.
func (j *job) crowded() bool {
	return j.heldByOthers() > 0 && heldWeight*j.Memory.held.Load() > j.Memory.limit
}

// holding returns c, with the chunks that wait for delivery counted.
func (j *job) holding(c consumer) consumer {
	if deliver := c.deliver; deliver != nil {
		c.deliver = func(chunk *Chunk) error {
			defer j.hold(-chunk.size())
			return deliver(chunk)
		}
	}
	return c
}

// declare counts what a worker holds, before it may lose its seat.
func (j *job) declare(w *worker, c consumer) {
	bytes := min(heldGrowth*w.InputBytes, w.Memory)
	if c.deliver == nil { // it feeds a shuffle
		bytes += w.CombinerMemory + j.shares.blocks
	}
	j.hold(bytes - w.declared)
	w.declared = bytes
}
