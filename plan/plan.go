// Package plan describes a query as a graph of MapReduce stages.
package plan

import (
	"github.com/mrql/mrql/formats/source"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

// Plan is a query's stages. Each comes after those that it reads, and the last gives the result.
type Plan struct {
	Stages []*Stage
	// Columns are the first columns of the last stage's rows. Any others serve Tidy and Partitioning.
	Columns []vector.Column
	// Tidy orders a result of up to TidyRows rows, which would otherwise come in no fixed order.
	Tidy         []operators.SortKey
	Partitioning *Partitioning // nil without PARTITION BY
	// Guesses says that a type in the plan is a guess, which a later row may disprove.
	Guesses bool
}

// TidyRows is the largest result that is put in order without being asked.
const TidyRows = 10_000

// Partitioning says how the result is cut into partitions: Count of them, one
// for each reducer of the last stage, or else one wherever Values change.
type Partitioning struct {
	Count  int
	Values []operators.SortKey
}

// Stage is one MapReduce job. Without a Partitioner it only maps.
//
// Its output is a sequence of tasks, in order: its inputs' splits, or its partitions.
type Stage struct {
	Number      int // from 1
	Inputs      []*Input
	Combiner    operators.Combiner // may be nil
	Partitioner operators.Partitioner
	Sort        []operators.SortKey // the order of rows within a partition
	TieBreak    []operators.SortKey // continues Sort, and is no part of a row's key
	Reducer     operators.Reducer
	// Limit cuts the output, and stops the stage once it has enough.
	Limit *operators.LimitMapper
	// Broadcast makes the output the right side of a JoinMapper.
	Broadcast *operators.Join
	// Counters fill as the stage runs; those of the reducer only if a WrappedReducer passes them in.
	Counters operators.Counters
	// CountsSortKeys counts each distinct Sort key as a group, for a reducer that forms none itself.
	CountsSortKeys bool
}

// Input is one source of a stage's rows, with its mapper. One of Scan, Rows and Stage is set.
type Input struct {
	Scan   *Scan
	Rows   *vector.Batch
	Stage  *Stage
	Mapper operators.Mapper
	Side   int // 1 for the right side of a JoinReducer
}

// Scan reads a table.
type Scan struct {
	Table   *source.Table
	Files   []int // nil for all
	Columns []int // those that the mapper is offered; it converts only the ones it uses
	Replay  bool  // the table is read again, or may be
}
