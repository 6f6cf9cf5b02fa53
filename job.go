package mrql

import (
	"context"
	"iter"

	"github.com/mrql/mrql/engine"
	"github.com/mrql/mrql/engine/job"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/planner/bind"
)

// Job is a MapReduce job without SQL. Its operators come from Map, Reduce and
// Partition, or from package operators, whose zero values mean what they do in Hadoop.
type Job struct {
	// Input is a file, glob or folder. Each line is a value, and its byte offset the key.
	Input string
	// Query, in place of Input, gives the pairs: its first column is the key, and the others the value.
	Query string

	Mapper      operators.Mapper      // by default, IdentityMapper
	Combiner    operators.Reducer     // may be nil; it may run any number of times
	Partitioner operators.Partitioner // by default, HashPartitioner
	Reducers    int                   // by default 1; MapOnly for none
	Reducer     operators.Reducer     // by default, IdentityReducer

	Output    string // the folder of the part files, which appears whole or not at all
	Format    string // as in INTO; by default hadoop, which is TextOutputFormat
	Overwrite bool   // replace an earlier job's output

	// SortBy names columns of the mapper's pairs, each maybe with DESC after it: key, value, or the fields of a struct.
	// Those of the key order the keys. Those of the value order each key's values, which is a secondary sort.
	SortBy      []string
	Compression string // of the Output, as in INTO: gzip or zstd
}

// MapOnly is the Reducers of a Job that passes on what the mapper emits, in the order of the input.
const MapOnly = job.MapOnly

// Map returns a mapper that calls f for each pair, from every worker at the same time.
// A key or value has a type that Func takes, and struct{} stands for none. A struct's fields take
// the columns of their names or tags. Only if no name says otherwise are they filled by position.
func Map[K, V, K2, V2 any](f func(key K, value V, emit func(K2, V2)) error) operators.Mapper {
	return job.NewMapper(f)
}

// Reduce returns a reducer or combiner that calls f once for each key, in order
// within a partition. The values come in order too, as a stream that can be ranged over once.
func Reduce[K, V, K2, V2 any](f func(key K, values iter.Seq[V], emit func(K2, V2)) error) operators.Reducer {
	return job.NewReducer(f)
}

// Task is the context of a MapTask or ReduceTask. It is a context.Context, which ends when the task does or the job is stopped, and has:
//
//	Number int                                // of its split or partition
//	File string                               // that its split is of, if it reads one
//	Count(group, name string, amount int64)   // adds to one of Stats.Counters
//	SetStatus(status string)                  // sets Progress.Status
type Task = job.Task

// MapTask returns a mapper that calls f once for each split that has pairs: a file, or about 32 MB of a large one.
// What f does before it ranges over them is its setup, and what it does afterwards its cleanup. Both may emit.
func MapTask[K, V, K2, V2 any](f func(task *Task, pairs iter.Seq2[K, V], emit func(K2, V2)) error) operators.Mapper {
	return job.NewTaskMapper(f)
}

// ReduceTask returns a reducer or combiner that calls f once for each partition that has pairs, with its keys and their values as Reduce has them.
func ReduceTask[K, V, K2, V2 any](f func(task *Task, groups iter.Seq2[K, iter.Seq[V]], emit func(K2, V2)) error) operators.Reducer {
	return job.NewTaskReducer(f)
}

// Partitioner serves a Job, and with AddFunction also PARTITION BY name(key) PARTITIONS n.
type Partitioner interface {
	operators.Partitioner
	Function
}

// Partition returns a Partitioner that sends each key to f's answer, from 0 to partitions-1.
func Partition[K any](f func(key K, partitions int) int) Partitioner {
	return partitioner[K]{job.NewPartitioner(f)}
}

type partitioner[K any] struct{ job.Partitioner[K] }

func (p partitioner[K]) named(name string) (engine.Function, error) {
	built, err := Func2(func(key K, partitions int) (int, error) { return p.Func(key, partitions), nil }).named(name)
	return func(ctx context.Context) bind.UserFunction {
		return bind.UserFunction{Scalar: built(ctx).Scalar, Partitions: true}
	}, err
}

// RunJob runs a job and writes its Output. The arguments serve its Query.
func (s *Session) RunJob(ctx context.Context, j Job, args ...any) (Stats, error) {
	stats, err := s.engine().RunJob(ctx, engine.Job(j), args...)
	return newStats(stats), err
}

// QueryJob runs a job that has no Output, and returns its pairs, one partition after another.
func (s *Session) QueryJob(ctx context.Context, j Job, args ...any) (*Rows, error) {
	return newRows(s.engine().QueryJob(ctx, engine.Job(j), args...))
}
