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
	// Columns are the first columns of the last stage's rows. Any others serve DefaultOrder and Partitioning.
	Columns []vector.Column
	// DefaultOrder orders a result of up to DefaultOrderRows rows, which would otherwise come in no fixed order.
	DefaultOrder []operators.SortKey
	Partitioning *Partitioning // nil without PARTITION BY
	// HasInferredTypes says that a later row may force a wider type and a new plan.
	HasInferredTypes bool
	Speculative      bool   // some stages evaluate expressions for rows that the query does not ask them of
	MayOverflowEarly bool   // arithmetic in a condition may have moved ahead of its guard
	OnlyNewRows      bool   // it leaves out the rows that an earlier refresh of followed files gave
	Volatile         bool   // it has constants that come from the clock or a random seed
	Write            *Write // nil if the result goes to the caller
	// RunsPrograms says that it has a TRANSFORM, so that the same input may not give the same rows again.
	RunsPrograms bool
	Reporter     operators.Reporter `codec:"-"` // fills as it runs
}

// Last returns the stage that gives the result.
func (p *Plan) Last() *Stage { return p.Stages[len(p.Stages)-1] }

// Scans returns those of all stages.
func (p *Plan) Scans() (scans []*Scan) {
	for _, stage := range p.Stages {
		for _, input := range stage.Inputs {
			if input.Scan != nil {
				scans = append(scans, input.Scan)
			}
		}
	}
	return scans
}

// DefaultOrderRows is the largest result that is put in order without being asked.
const DefaultOrderRows = 10_000

// Partitioning says how the result is cut into partitions: Count of them, one
// for each reducer of the last stage, or else one wherever Values change.
type Partitioning struct {
	Count  int
	Values []operators.SortKey
}

// Stage is one MapReduce job. Without a Partitioner it only maps.
//
// Its output is a sequence of tasks, in order: its inputs' splits, or its partitions.
// Only the scheduler follows the links between stages, so a cluster's tasks are not sent those.
type Stage struct {
	Number      int                // from 1
	Inputs      []*Input           `codec:"-"`
	Combiner    operators.Combiner // may be nil
	Partitioner operators.Partitioner
	Sort        []operators.SortKey // the order of rows within a partition
	TieBreak    []operators.SortKey // continues Sort, and is no part of a row's key
	Reducer     operators.Reducer
	// MapJoin, if set, takes the place of the shuffle when the HeldInput has been broadcast.
	MapJoin     operators.Mapper
	HoldsRight  bool // its reducer is a join, which holds only one side
	MayHoldLeft bool // and that may be the left
	// Partitioned says that the reducers of its one input already have all the rows of each of its keys together.
	// If those run, so may its own in their tasks, without a shuffle.
	Partitioned bool
	// StateBytes is about what the reducer holds for a group. A combiner may pass on rows that are far narrower.
	StateBytes int
	// SortsGroups says that the order is by the reducer's keys, so that it can take a partition a run of groups at a time.
	SortsGroups bool
	// Reach, if set, says that the reducer can take a partition as consecutive ranges of RangeKeys, each in a task of its own.
	Reach *operators.Reach
	// Limit cuts the output, and stops the stage once it has enough.
	Limit     *operators.LimitMapper
	Broadcast *Broadcast
	// Readers, unless it is 0, is the number of inputs that share the output, which is stored until the last has read it.
	Readers int
	Kept    bool  // every iteration of a Loop reads the stored output, so it is never freed
	Loop    *Loop `codec:"-"`
	// Repeated says that the stage is in the Body of a Loop.
	Repeated bool
	// Counters fill as the stage runs; those of the reducer only if a WrappedReducer passes them in.
	Counters operators.Counters `codec:"-"`
	// CountsSortKeys counts each distinct Sort key as a group, for a reducer that forms none itself.
	CountsSortKeys bool
	Estimate       Estimate `codec:"-"`
}

// RangeKeys returns the keys between whose values a stage with a Reach may be cut.
func (s *Stage) RangeKeys() []operators.SortKey {
	if s.Reach.Peers && !s.Reach.Partition {
		return s.Sort
	}
	return s.Order()
}

// HashesRows reports whether the stage's partitions only bring equal keys together, and are no part of the result.
func (s *Stage) HashesRows() bool {
	hash, ok := s.Partitioner.(operators.HashPartitioner)
	return ok && hash.Internal
}

// HeldInput returns the input of a stage with a MapJoin that may be broadcast.
func (s *Stage) HeldInput() *Input {
	if _, reversed := s.MapJoin.(operators.RightJoinMapper); reversed {
		return s.Inputs[0]
	}
	return s.Inputs[len(s.Inputs)-1]
}

// Broadcast makes a stage's output known to the tasks of later stages.
type Broadcast struct {
	operators.Join // of which it is a side, unless it is KeysOnly
	Need           Need
	KeySets        [][]int // the columns of each set that run-time filters look keys up in
	Site           int     // tells this join from others in a BroadcastError
}

// Need says whether a broadcast becomes the table of a join. If it does not, its rows are stored for one reader.
type Need uint8

// The needs.
const (
	TableRequired    Need = iota
	TableIfSmall          // and otherwise its join is left to reducers
	LeftTableIfSmall      // the same for the left side, and only on one machine
	KeysOnly
)

// IsRightTable reports whether the broadcast is for a JoinMapper.
func (n Need) IsRightTable() bool { return n == TableRequired || n == TableIfSmall }

// BroadcastError says that a side that was estimated to be small does not fit in memory.
type BroadcastError struct{ Site int }

func (e *BroadcastError) Error() string { return "a side of a join is too large to broadcast" }

// SpeculationError is the failure of a Speculative plan before its first row, or an overflow in one that MayOverflowEarly.
// Another plan may not fail.
type SpeculationError struct{ Err error }

func (e *SpeculationError) Error() string { return e.Err.Error() }
func (e *SpeculationError) Unwrap() error { return e.Err }

// Input is one source of a stage's rows, with its mapper. One of Scan, Rows, Stage and WorkTable is set.
type Input struct {
	Scan      *Scan
	Rows      *vector.Batch
	Stage     *Stage `codec:"-"`
	WorkTable *WorkTable
	Mapper    operators.Mapper
	Side      int // 1 for the right side of a JoinReducer
}

// Scan reads a table.
type Scan struct {
	Table   *source.Table
	Files   []int // nil for all
	Columns []int // those that the mapper is offered; it converts only the ones it uses
	// Used lists the columns that the mapper does use, and source.LateColumns if it must have all that there are.
	Used        []int
	Inferred    []int                      `codec:"-"` // those that it uses, or whose text it does, and that a row may conflict with
	Projections map[int]*source.Projection // of the nested columns that are narrowed
	Texts       []source.CellText          // more columns to offer, numbered after the table's
	Replay      bool                       // the table is read again, or may be
	Filters     []ScanFilter
	FixedSplits bool // its tasks are those of source.FixedSplits, since a mapper can tell them apart
}

// ScanFilter lets a scan skip the files and row groups in which a column has no key of a set.
type ScanFilter struct {
	Set    operators.KeySetID
	Column int
}
