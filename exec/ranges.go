package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/plan"
	"github.com/mrql/mrql/vector"
)

const (
	maxRanges = 256 // more would make their blocks too small
	// earlyBatches, or earlyBytes of wide rows, are seen before ranges are chosen for rows that are still to come.
	earlyBatches = 2 * maxRanges
	earlyBytes   = 32 << 20
	// maxSkew is the most that a range may have of its fair share, or the rows are sent again.
	maxSkew = 8
)

func (j *job) ShuffleBySample(stage *plan.Stage, keys []operators.SortKey, mappers []Task) ([]Task, error) {
	ranges, err := j.shuffleIntoRanges(stage, keys, mappers)
	if err == nil && stage.Reach != nil {
		return j.consecutiveTasks(stage, [][]partition{ranges}), nil
	}
	return j.reduceTasks(stage, ranges), err
}

// shuffleIntoRanges reads the input once, and keeps its batches whole at first. If those turn out
// to be in order, or nearly, they go to their ranges as they are. Otherwise bounds from
// the first rows usually serve the rest as well, so that only those first rows move twice.
func (j *job) shuffleIntoRanges(stage *plan.Stage, keys []operators.SortKey, mappers []Task) ([]partition, error) {
	sample, early, whole := NewSample(keys, SampleRows), new(earlyRanges), &wholeBatches{job: j, keys: keys}
	s := j.newShuffle(stage, early)
	check, bytes, due := s.inspect, 0, 1
	s.inspect = func(b *vector.Batch) error {
		if sample.Add(b); early.chosen.Load() == nil {
			if bytes += b.Size(); sample.Rows >= due*earlyBatches*j.BatchSize || bytes >= due*earlyBytes && sample.Rows >= SampleRows {
				if due *= 2; whole.clustering() == nil {
					early.chosen.Store(new(sample.Ranges(keys, j.BatchSize, maxRanges, maxRanges)))
				}
			}
		}
		if check == nil {
			return nil
		}
		return check(b)
	}
	s.divert = func(w *worker, combining *operators.Context, send operators.Emit) operators.Emit {
		keep := whole.open(w, combining, s.stats)
		return func(b *vector.Batch) error {
			if early.chosen.Load() == nil {
				return keep(b)
			}
			return send(b)
		}
	}
	ranged, err := j.runShuffle(s, [2][]pipeline{j.pipelines(mappers)})
	if err != nil {
		return nil, err
	}
	unranged, ranges := whole.blocks(), early.chosen.Load()
	if ranges == nil {
		if c := whole.clustering(); c != nil {
			ranged, unranged, ranges = c.inside, c.across, &c.ranges
		}
	} else if slices.ContainsFunc(ranged, func(p partition) bool { return p.rows() > maxSkew*sample.Rows/maxRanges }) {
		unranged, ranges = append(unranged, joined(ranged)[0]...), nil
	}
	switch {
	case ranges != nil:
		moved, err := j.reshuffle(unranged, *ranges, s.stats)
		for i, p := range moved {
			ranged[i][0] = append(ranged[i][0], p[0]...)
		}
		return ranged, err
	case sample.Rows < batchesPerRange*j.BatchSize:
		return []partition{{unranged}}, nil
	}
	return j.reshuffle(unranged, sample.Ranges(keys, j.BatchSize, 1, maxRanges), s.stats)
}

// joined returns one partition with the rows of several.
func joined(partitions []partition) (all partition) {
	for _, p := range partitions {
		all[0] = append(all[0], p[0]...)
	}
	return all
}

// earlyRanges is a RangePartitioner whose bounds are chosen during the shuffle, before it gets any row.
type earlyRanges struct {
	chosen atomic.Pointer[operators.RangePartitioner]
}

func (*earlyRanges) String() string  { return "RangePartitioner" }
func (*earlyRanges) Partitions() int { return maxRanges }

func (e *earlyRanges) OpenPartitioner(ctx context.Context) operators.Assign {
	var assign operators.Assign
	return func(b *vector.Batch, partitions []uint32) error {
		if assign == nil {
			assign = e.chosen.Load().OpenPartitioner(ctx)
		}
		return assign(b, partitions)
	}
}

func (j *job) reshuffle(blocks spill.List, ranges operators.RangePartitioner, stats *Stats) ([]partition, error) {
	return j.runShuffle(shuffle{partitioner: ranges, stats: stats}, [2][]pipeline{{j.blockPipeline(blocks, stats, 0)}})
}

// ExactBounds gathers all the map output, and sorts it.
func (j *job) ExactBounds(stage *plan.Stage, ranges operators.RangePartitioner, mappers []Task) (bounds *vector.Batch, _ []Task, _ error) {
	gathered, err := j.runShuffle(j.newShuffle(stage, operators.SinglePartitioner{}), [2][]pipeline{j.pipelines(mappers)})
	if err != nil {
		return nil, nil, err
	}
	blocks, sorter := gathered[0][0], spill.Sorter{Workspace: j.workspace(j.shares.reducer, j.statsOf(stage)), Context: j.ctx}
	if len(blocks) > 0 {
		err = j.withSlot(func() (err error) {
			bounds, err = RowsAt(BoundRanks(ranges.Count, blocks.Rows()), func(emit operators.Emit) error { return sorter.Sort(blocks, ranges.Keys, emit) })
			return err
		})
	}
	return bounds, j.relayTasks(stage, blocks), err
}
