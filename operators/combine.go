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
	bypassFactor = 4
	// The table that is tried then may have a group for this many of the rows so far.
	rowsPerGroup = 8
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
	takesStates         bool
	recalled            []uint32 // the groups of a batch, if its codes tell
	ids                 []uint32
	batches, stateBytes int
	nextSample          int // the batch at which to measure states again
}

// combiner returns a combiner of rows of arguments, or of rows of partial states.
func (g *groups) combiner(takesStates bool) Emit {
	c := &groupCombiner{groups: g, takesStates: takesStates, limit: firstLimit * g.ctx.BatchSize}
	return c.open()
}

func (c *groupCombiner) open() Emit {
	c.ctx.OnFlush(c.flush)
	if c.takesStates { // which it reads from the columns of a batch, and so cannot take lazy parts
		return c.add
	}
	return inParts(c.width, c.add)
}

func (c *groupCombiner) add(b *vector.Batch) error {
	bypassed := c.seen+b.Len <= c.bypassUntil
	err := c.load(b, bypassed)
	if err != nil {
		return err
	}
	switch c.seen += b.Len; {
	case bypassed && c.takesStates:
		return c.emit(b)
	case bypassed:
		return c.bypass(b)
	case c.takesStates:
		err = c.merge(b)
	default:
		err = c.updateRecalled(b, c.recalled)
	}
	if c.rows += b.Len; err != nil {
		return err
	}
	full := c.size() > c.ctx.CombinerMemory
	if !full && c.table.Len() < c.limit {
		return nil
	}
	largest := lastLimit * c.ctx.BatchSize
	if !full && c.limit < largest && c.growthPays(len(b.Columns)) {
		c.limit = min(2*c.limit, largest)
		return nil
	}
	if 100*c.table.Len() > usefulGroups*c.rows {
		c.bypassUntil = bypassFactor * c.seen
		c.limit = min(max(c.limit, c.bypassUntil/rowsPerGroup), largest)
	}
	return c.flush()
}

// load loads the columns that may be copied, and checks their size. Keys that are known by their codes are not copied.
func (c *groupCombiner) load(b *vector.Batch, bypassed bool) error {
	if c.takesStates {
		return nil
	}
	if c.recalled = nil; !bypassed {
		c.recalled = c.table.Recall(b, len(c.keys))
	}
	if c.recalled == nil {
		if _, err := c.loadKeys(b, nil); err != nil {
			return err
		}
	}
	for _, a := range c.aggregates {
		if a.sized {
			_, _ = a.args(b, nil) // an error counts only if its row passes the filter, and then comes again
		}
	}
	return c.ctx.checkSize(b)
}

// growthPays estimates whether one more group would be found often enough in the rows to come,
// which it takes to be at least twice those that have come. It goes by the third quarter of the groups, since the commonest
// keys arrive before those, and the latest are found again wherever the input is sorted.
func (c *groupCombiner) growthPays(columns int) bool {
	repeats := float64(usefulRepeats)
	if c.ctx.ShufflesArguments { // a state that is far wider than its rows, as of a correlation, costs more of them
		repeats *= max(1, float64(c.width)/float64(2*max(columns, 1)))
	}
	quarter, found := uint32(c.table.Len()/4), 0
	for _, group := range c.lastGroups {
		found += int(vector.Bit(group-2*quarter < quarter))
	}
	return max(c.ctx.Input.Later, 2)*float64(c.seen*found) >= repeats*float64(len(c.lastGroups)*int(quarter))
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
	const growth = 3 // a state takes more room than its export, and the arrays of states double
	counted := 0     // since a sample would miss a few large states
	for _, a := range c.aggregates {
		counted += aggregate.Size(a.Accumulator)
	}
	return c.table.Size() + max(growth*groups*c.stateBytes, counted)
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
		return c.emit(b)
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
