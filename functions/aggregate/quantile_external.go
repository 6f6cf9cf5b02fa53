package aggregate

import (
	"math"
	"math/bits"

	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// keyBucket describes some keys.
type keyBucket struct {
	count       int
	least, most int64
}

var emptyKeyBucket = keyBucket{least: math.MaxInt64, most: math.MinInt64}

func (b *keyBucket) add(key int64) { *b = keyBucket{b.count + 1, min(b.least, key), max(b.most, key)} }

// finishExternal selects by passes where values fit 64 bits, and otherwise sorts.
func (a *Quantile) finishExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error) {
	result, err := a.quantileExternal(sorter, rows)
	if err != nil || !a.Deviation || result.IsNull(0) {
		return result, err
	}
	return a.quantileExternal(sorter, a.distanceRows(rows))
}

func (a *Quantile) quantileExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error) {
	all, wide := emptyKeyBucket, false
	err := rows(func(b *vector.Batch) error {
		if quantileKeysAreRanks(b.Columns[0]) {
			all.count, wide = all.count+b.Len, true
			return nil
		}
		seen := all
		for _, key := range a.KeysOf(b.Columns[0]) {
			seen.add(key)
		}
		all = seen
		return nil
	})
	if err != nil {
		return nil, err
	}
	if all.count == 0 {
		return a.Finish(0, 1)
	}
	return a.EachFraction(func() (*vector.Vector, error) { return a.selectExternal(sorter, rows, all, wide) })
}

func (a *Quantile) selectExternal(sorter *spill.Sorter, rows spill.Rows, all keyBucket, wide bool) (_ *vector.Vector, err error) {
	index, part := a.Place(all.count)
	var lower, upper int64
	if wide {
		lower, upper, err = a.selectBySorting(sorter, rows, index)
	} else {
		lower, upper, err = a.selectByPasses(rows, all, index)
	}
	if err != nil {
		return nil, err
	}
	if part == 0 {
		upper = lower
	}
	a.StartChoosing(1)
	a.lowers[0], a.uppers[0], a.parts[0] = lower, upper, part
	return a.Chosen(&a.values)
}

// selectByPasses returns the key at an index and the one after it. Each pass
// counts the keys of one bucket into smaller ones.
func (a *Quantile) selectByPasses(rows spill.Rows, within keyBucket, index int) (key, next int64, _ error) {
	const bucketBits = 14 // the buckets stay in the L2 cache
	var buckets []keyBucket
	for within.least != within.most {
		least, span := within.least, uint64(within.most-within.least)
		shift := max(bits.Len64(span)-min(bits.Len(uint(within.count)), bucketBits), 0)
		buckets = vector.Resize(buckets, int(span>>shift)+1)
		for i := range buckets {
			buckets[i] = emptyKeyBucket
		}
		err := rows(func(b *vector.Batch) error {
			for _, key := range a.KeysOf(b.Columns[0]) {
				if above := uint64(key - least); above <= span {
					buckets[above>>shift].add(key)
				}
			}
			return nil
		})
		if err != nil {
			return 0, 0, err
		}
		at := 0
		for ; index >= buckets[at].count; at++ {
			index -= buckets[at].count
		}
		within = buckets[at]
		for _, later := range buckets[at+1:] {
			if later.count > 0 {
				next = later.least
				break
			}
		}
	}
	if index+1 < within.count {
		next = within.least
	}
	a.values.Reset(a.Input, 1) // it tells chosen only that keys are not ranks
	return within.least, next, nil
}

// selectBySorting keeps the value at an index and the one after it, and returns their keys.
func (a *Quantile) selectBySorting(sorter *spill.Sorter, rows spill.Rows, index int) (key, next int64, _ error) {
	a.values.Reset(a.Input, 0)
	ordered := withColumns(rows, func(args []*vector.Vector) []*vector.Vector { return FullOrder(args[0]) })
	err := sorter.SortRows(ordered, FullOrderKeys(a.Input, 0), func(b *vector.Batch) error {
		if from, to := max(index, 0), min(index+2, b.Len); from < to {
			a.values.Append(b.Columns[0].Slice(from, to), nil)
		}
		index -= b.Len
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	keys := a.KeysOf(&a.values)
	return keys[0], keys[len(keys)-1], nil
}
