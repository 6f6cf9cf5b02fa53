package operators

import (
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/vector"
)

// Thresholds of adaptive partial aggregation. Sizes count batches, so that tests with tiny batches take every path.
const (
	firstLimit = 8    // groups at which a table outgrows the CPU cache, and is first checked
	lastLimit  = 2048 // groups at which a table is flushed in any case
	// Beyond the cache, a group costs as much as shuffling this many rows.
	usefulRepeats = 3
	// A table is useful if it has at most this many groups for a hundred rows.
	usefulGroups = 60
	// A useless table is bypassed until there have been this many times the rows. It is
	// then tried again at a larger size, in case keys repeat at longer distances.
	bypassFactor = 8
	// The table that is tried then may have a group for this many of the rows so far.
	rowsPerGroup = 16
	// The size of states is measured on this many groups, once in this many batches.
	sampled = 16
)

// groupCombiner aggregates a worker's rows while that makes them fewer, and
// otherwise passes each on: as it came if that is narrower, or else as a group of its own.
type groupCombiner struct {
	*groups
	limit               int // groups at which to check the table
	rows                int // in the table
	seen, bypassUntil   int // rows since the start
	insert, passOn      Emit
	passRows            Emit
	ids                 []uint32
	batches, stateBytes int
	nextSample          int // the batch at which to measure states again
}

// combiner returns a combiner of rows of arguments, or of rows of partial states.
func (g *groups) combiner(takesStates bool) Emit {
	c := &groupCombiner{groups: g, insert: g.update, passOn: g.emit, limit: firstLimit * g.ctx.BatchSize}
	if takesStates {
		c.insert = g.merge
	} else {
		c.passOn, c.passRows = c.bypass, Loaded(g.emit)
	}
	g.ctx.OnFlush(c.flush)
	return c.add
}

func (c *groupCombiner) add(b *vector.Batch) error {
	if c.seen += b.Len; c.seen <= c.bypassUntil {
		return c.passOn(b)
	}
	c.rows += b.Len
	if err := c.insert(b); err != nil {
		return err
	}
	full := c.size() > c.ctx.CombinerMemory
	if !full && c.table.Len() < c.limit {
		return nil
	}
	largest := lastLimit * c.ctx.BatchSize
	if !full && c.limit < largest && c.growthPays() {
		c.limit = min(2*c.limit, largest)
		return nil
	}
	if 100*c.table.Len() > usefulGroups*c.rows {
		c.bypassUntil = bypassFactor * c.seen
		c.limit = min(max(c.limit, c.bypassUntil/rowsPerGroup), largest)
	}
	return c.flush()
}

// growthPays estimates whether one more group would be found often enough in the rows to come,
// which it takes to be at least twice those that have come. It goes by the third quarter of the groups, since the commonest
// keys arrive before those, and the latest are found again wherever the input is sorted.
func (c *groupCombiner) growthPays() bool {
	quarter, found := uint32(c.table.Len()/4), 0
	for _, group := range c.lastGroups {
		found += int(vector.Bit(group-2*quarter < quarter))
	}
	return max(c.ctx.Input.Later, 2)*float64(c.seen*found) >= float64(usefulRepeats*len(c.lastGroups)*int(quarter))
}

// size estimates the bytes held, from the states of a few groups.
func (c *groupCombiner) size() int {
	groups := c.table.Len()
	if c.batches++; c.batches >= c.nextSample {
		from := c.batches * sampled % groups
		to := min(from+sampled, groups)
		c.out.Columns = c.out.Columns[:0]
		_ = c.appendStates(from, to) // it cannot fail
		c.stateBytes = c.out.Size()/(to-from) + 1
		// Large states, as of histograms, are measured only as often as they could double.
		c.nextSample = c.batches + max(sampled, c.out.Size()/(64*c.ctx.BatchSize))
	}
	return c.table.Size() + groups*c.stateBytes
}

func (c *groupCombiner) flush() error {
	err := c.emitAll(c.appendStates)
	c.clear()
	c.rows, c.nextSample = 0, min(c.nextSample, c.batches+sampled)
	return err
}

func (c *groupCombiner) bypass(b *vector.Batch) error {
	// A filter may keep a cell from being converted.
	if c.ctx.ShufflesArguments && c.holdsArguments(b) && !slices.ContainsFunc(c.aggregates, func(a accumulation) bool { return a.filter != nil }) {
		return c.passRows(b)
	}
	keys, err := c.loadKeys(b, nil)
	if err != nil {
		return err
	}
	for len(c.ids) < b.Len {
		c.ids = append(c.ids, uint32(len(c.ids)))
	}
	c.out.Columns, c.out.Len = append(c.out.Columns[:0], keys...), b.Len
	for _, a := range c.aggregates {
		states, err := c.statesOfRows(a, b)
		if err != nil {
			return err
		}
		c.out.Columns = append(c.out.Columns, states...)
	}
	err = c.emit(&c.out)
	for _, a := range c.aggregates {
		a.Clear()
	}
	return err
}

// statesOfRows returns the state of each row as a group of its own.
func (c *groupCombiner) statesOfRows(a accumulation, b *vector.Batch) ([]*vector.Vector, error) {
	if picker, ok := a.Accumulator.(aggregate.Picker); ok && a.filter == nil {
		args, err := a.args(b, nil)
		if err != nil {
			return nil, err
		}
		if states := picker.AsStates(args); states != nil {
			return states, nil
		}
	}
	if err := c.accumulate(a, b, c.ids[:b.Len], b.Len); err != nil {
		return nil, err
	}
	return a.Accumulator.(functions.Combinable).Export(0, b.Len), nil
}
