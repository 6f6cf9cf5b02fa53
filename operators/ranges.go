package operators

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// RangePartitioner cuts the order of Keys into ranges of about equal size.
// Equal keys share a range. The engine finds the Bounds in the map output.
//
// With a Count, the cuts depend only on the data. Without, a sample chooses
// them, and their number, so that each range is sorted within the cache.
type RangePartitioner struct {
	Keys   []SortKey
	Count  int
	Bounds *vector.Batch // the first row of each range but the first
}

func (p RangePartitioner) String() string {
	if p.Count == 0 {
		return "RangePartitioner(" + ListKeys(p.Keys) + ")"
	}
	return fmt.Sprintf("RangePartitioner(%s) into %d", ListKeys(p.Keys), p.Count)
}

// Partitions implements Partitioner.
func (p RangePartitioner) Partitions() int { return p.Count }

// Ranges lets the engine find the RangePartitioner in a partitioner that embeds one.
func (p RangePartitioner) Ranges() RangePartitioner { return p }

// OpenPartitioner implements Partitioner.
func (p RangePartitioner) OpenPartitioner(context.Context) Assign {
	bounds := rowsort.NewBounds(p.Bounds, p.Keys)
	return func(b *vector.Batch, partitions []uint32) error {
		bounds.Place(partitions, b)
		return nil
	}
}

// ValuePartitioner makes one partition for each distinct value of the first
// Values keys. It does so by sorting all rows, in ranges that need not end
// where a value does: the output is then cut wherever the value changes. So
// neither many values nor one huge one costs any parallelism.
type ValuePartitioner struct {
	RangePartitioner
	Values int
}

// MaxPartitions is as many as part-r-NNNNN can number.
const MaxPartitions = 100_000

// ErrTooManyPartitions is the error of more values than MaxPartitions.
var ErrTooManyPartitions = fmt.Errorf("PARTITION BY would make more than the limit of %d partitions; choose a column with fewer values, or write PARTITION BY HASH(...) PARTITIONS n", MaxPartitions)

// OpenLimit returns a check of the rows bound for the partitions, which fails
// once they have too many values, and so before any is sorted or written.
func (p ValuePartitioner) OpenLimit() Emit {
	var seen hashtable.Table
	values, digests, seed := make([]*vector.Vector, p.Values), make([]vector.Vector, p.Values), maphash.MakeSeed()
	return func(b *vector.Batch) error {
		for i := range values {
			values[i] = shortened(b.Columns[p.Keys[i].Column], &digests[i], seed)
		}
		if seen.Insert(values, b.Len); seen.Len() > MaxPartitions {
			return ErrTooManyPartitions
		}
		return nil
	}
}

// shortened returns values with their hashes in place of long texts, which are only to be counted.
func shortened(v, scratch *vector.Vector, seed maphash.Seed) *vector.Vector {
	isLong := func(span vector.Span) bool { return span.Len() > 32 }
	if !v.Type.Kind.HasBytes() || !slices.ContainsFunc(v.Spans, isLong) {
		return v
	}
	scratch.Reset(v.Type, v.Len())
	for i, span := range v.Spans {
		if isLong(span) && !v.IsNull(i) {
			scratch.EndText(i, binary.LittleEndian.AppendUint64(scratch.Data, maphash.Bytes(seed, v.Text(i))))
		} else {
			scratch.Set(i, v, i)
		}
	}
	return scratch
}

func (p ValuePartitioner) String() string {
	return "ValuePartitioner(" + ListKeys(p.Keys[:p.Values]) + ")"
}
