package window

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// batchRows is how many rows or states are worked on at once, to stay in the cache.
const batchRows = 2048

// batchFeeder collects rows for an accumulator into batches.
type batchFeeder struct {
	accumulator functions.Accumulator
	args, batch []*vector.Vector
	groups      []uint32
	rows        []int32
	err         error
	meter       *interrupt.Meter
}

func (f *batchFeeder) start(accumulator functions.Accumulator, args []*vector.Vector) {
	f.accumulator, f.args, f.err = accumulator, args, nil
}

func (f *batchFeeder) addRange(group uint32, rows rowRange) {
	for row := rows.start; row < rows.end; row++ {
		f.add(group, row)
	}
}

func (f *batchFeeder) add(group uint32, row int32) {
	if len(f.rows) == batchRows {
		f.err = f.flush()
	}
	f.groups, f.rows = append(f.groups, group), append(f.rows, row)
}

// flush updates the accumulator, and returns its first error since start.
func (f *batchFeeder) flush() error {
	if f.meter.Spend(1 + len(f.rows)); f.err == nil && len(f.rows) > 0 {
		f.batch = aggregate.Gather(f.batch, f.args, f.rows)
		f.err = f.accumulator.Update(f.groups, f.batch)
	}
	f.groups, f.rows = f.groups[:0], f.rows[:0]
	return f.err
}

// appendResult appends that of the accumulator's one group, once it has the rows.
func (f *batchFeeder) appendResult(results *vector.Vector) error {
	if err := f.flush(); err != nil {
		return err
	}
	result, err := f.accumulator.Finish(0, 1)
	if err == nil {
		results.Append(result, nil)
	}
	return err
}

// appendResultOf is appendResult for a group of just some rows.
func (f *batchFeeder) appendResultOf(rows []int32, results *vector.Vector) error {
	f.accumulator.Clear()
	f.accumulator.Grow(1)
	for _, row := range rows {
		f.add(0, row)
	}
	return f.appendResult(results)
}
