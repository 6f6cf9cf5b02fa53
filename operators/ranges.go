package operators

import (
	"fmt"

	"github.com/mrql/mrql/internal/rowsort"
	"github.com/mrql/mrql/vector"
)

// Fitter is a Partitioner that must see all the rows before it can place one.
// The engine gathers the map output, and then uses what Fit returns.
type Fitter interface {
	Partitioner
	Fit(rows []*vector.Batch, batchSize int) Partitioner
}

// RangePartitioner cuts the order of Keys into ranges of about equal size.
// Equal keys share a range.
//
// With a Count, the cuts depend only on the data. Without, a sample chooses
// them, and their number, so that each range is sorted within the cache.
type RangePartitioner struct {
	Keys   []SortKey
	Count  int
	Bounds *vector.Batch // the first row of each range but the first; Fit sets it
}

const (
	batchesPerRange = 16
	maxRanges       = 256 // more would spread a batch too thinly as it is shuffled
	samplesPerRange = 64
)

func (p RangePartitioner) String() string {
	if p.Count == 0 {
		return "RangePartitioner(" + ListKeys(p.Keys) + ")"
	}
	return fmt.Sprintf("RangePartitioner(%s) into %d", ListKeys(p.Keys), p.Count)
}

// Partitions implements Partitioner.
func (p RangePartitioner) Partitions() int { return p.Count }

// Fit implements Fitter.
func (p RangePartitioner) Fit(rows []*vector.Batch, batchSize int) Partitioner {
	total, step := 0, 1
	for _, b := range rows {
		total += b.Len
	}
	if p.Count == 0 {
		p.Count = min(1+total/(batchesPerRange*batchSize), maxRanges)
		step = max(total/(p.Count*samplesPerRange), 1)
	}
	p.Bounds = new(vector.Batch)
	if p.Count == 1 || total == 0 {
		return p
	}
	sample := sampleKeys(rows, p.Keys, step)
	order := new(rowsort.Sorter).Sort(sample, p.Keys)
	firsts := make([]int32, p.Count-1)
	for i := range firsts {
		firsts[i] = order[(i+1)*len(order)/p.Count]
	}
	p.Bounds.Append(sample, firsts)
	return p
}

// sampleKeys copies the key columns of every step-th row, and leaves the other columns empty.
func sampleKeys(rows []*vector.Batch, keys []SortKey, step int) *vector.Batch {
	sample := vector.NewBatch(make([]vector.Type, len(rows[0].Columns)))
	var picked []int32
	next := 0
	for _, b := range rows {
		for picked = picked[:0]; next < b.Len; next += step {
			picked = append(picked, int32(next))
		}
		if next -= b.Len; len(picked) == 0 {
			continue
		}
		for _, key := range keys {
			if column := sample.Columns[key.Column]; column.Len() == sample.Len {
				column.Append(b.Columns[key.Column], picked)
			}
		}
		sample.Len += len(picked)
	}
	return sample
}

// OpenPartitioner implements Partitioner.
func (p RangePartitioner) OpenPartitioner() Assign {
	bounds := rowsort.NewBounds(p.Bounds, p.Keys)
	return func(b *vector.Batch, partitions []uint32) error {
		bounds.Place(partitions, b)
		return nil
	}
}

// ValuePartitioner makes one partition for each distinct value of the first
// Values keys. It does so by sorting all rows, in ranges that need not end
// where a value does: the output is then cut wherever the value changes. So
// neither a million values nor one huge one costs any parallelism.
type ValuePartitioner struct {
	RangePartitioner
	Values int
}

func (p ValuePartitioner) String() string {
	return "ValuePartitioner(" + ListKeys(p.Keys[:p.Values]) + ")"
}
