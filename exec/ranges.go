package exec

import (
	"github.com/mrql/mrql/internal/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/operators"
	"github.com/mrql/mrql/vector"
)

const (
	batchesPerRange = 16
	maxRanges       = 256 // more would spread a batch too thinly as it is shuffled
	samplesPerRange = 32
)

// shuffleByRange gathers the map output, finds the bounds of its ranges, and then sends it to them.
func (j *job) shuffleByRange(s shuffle, ranges operators.RangePartitioner, flows []flow) ([]partition, error) {
	sample := rowsort.NewSample(ranges.Keys, maxRanges*samplesPerRange)
	s.partitioner, s.observe = operators.SinglePartitioner{}, sample.Add
	gathered, err := j.runShuffle(s, [2][]flow{flows})
	if err != nil {
		return nil, err
	}
	blocks, exact := gathered[0][0], ranges.Count > 0
	if !exact {
		ranges.Count = min(1+blocks.Rows()/(batchesPerRange*j.BatchSize), maxRanges)
	}
	switch {
	case ranges.Count == 1 || len(blocks) == 0:
		return gathered, nil
	case exact:
		err = j.seated(func() (err error) {
			ranges.Bounds, err = j.exactBounds(blocks, ranges, s.stats)
			return err
		})
	default:
		ranges.Bounds = sample.Quantiles(ranges.Count)
	}
	if err != nil {
		return nil, err
	}
	return j.runShuffle(shuffle{partitioner: ranges, stats: s.stats}, [2][]flow{{j.blockFlow(blocks, s.stats)}})
}

// exactBounds sorts all the rows to find those at which equal ranges begin.
func (j *job) exactBounds(blocks spill.List, ranges operators.RangePartitioner, stats *Stats) (*vector.Batch, error) {
	sorter := spill.Sorter{Workspace: j.workspace(j.shares.reducer, stats), Context: j.ctx}
	bounds, total, seen := new(vector.Batch), blocks.Rows(), 0
	err := sorter.Sort(blocks, ranges.Keys, func(b *vector.Batch) error {
		for bounds.Len < ranges.Count-1 {
			row := (bounds.Len+1)*total/ranges.Count - seen
			if row >= b.Len {
				break
			}
			bounds.Append(b, []int32{int32(row)})
		}
		seen += b.Len
		return nil
	})
	return bounds, err
}
