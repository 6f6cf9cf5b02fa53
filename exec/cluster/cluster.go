// Package cluster is the exec.Executor that runs tasks on other machines, in jobs. A Backend
// places the tasks, moves their records and retries them; it sees only bytes.
//
// A task is one process, which Serve runs. It does what a worker of the local
// engine does between two shuffles, and ends with a report. An error in the data
// is part of that report and no failure of the task, so it is not retried, and
// the client can give the error of the lowest task, as the local engine does.
// A fault that may pass, such as a full disk, fails the task.
package cluster

import (
	"context"

	"github.com/mrql/mrql/storage/stores"
)

// Backend is a cluster. Its methods may be called concurrently.
type Backend interface {
	Open(ctx context.Context) (Channel, error)
}

// Channel runs jobs one after another, and keeps their shuffles until it is closed.
type Channel interface {
	// Slots returns how many tasks can run at once.
	Slots() int
	// Host returns the name or address by which tasks can reach this machine.
	Host() string
	// Run runs a job, until ctx ends. It passes onReport the report of each attempt, including
	// those of earlier jobs whose output was lost, before any task reads that attempt's output.
	Run(ctx context.Context, job Job, onReport func(report []byte)) (records [][]byte, err error)
	Close()
}

// Job is tasks that share their work.
type Job struct {
	Number int // from 1
	// Work is passed to every task. Without it, no task runs and the inputs are the output.
	Work   []byte  `json:"-"`
	Inputs []Input // one for each task
	// Reducers is the number of buckets that the records are shuffled to by their keys, or 0 if Run returns them.
	Reducers int
}

// Input is the records in one bucket of a job's shuffle. The zero Input has none.
type Input struct{ Job, Bucket int }

// Engine runs plans on a cluster.
type Engine struct {
	Backend Backend
	Stores  stores.Set
	// MinSplitSize is the bytes that are worth a task of their own, and MaxResultSize the
	// most that a job returns at once. They never change an answer. 0 is the default.
	MinSplitSize, MaxResultSize int64
}

const (
	defaultMinSplitSize = 8 << 20
	// maxSplitSize bounds the work that is repeated when a task is lost.
	maxSplitSize = 256 << 20
	// defaultMaxResultSize, with its copies, fits the 1 GB that Spark gives a driver by default.
	defaultMaxResultSize = 96 << 20
	// leastResultSize bounds how far a small memory limit lowers that.
	leastResultSize = 16 << 20
)
