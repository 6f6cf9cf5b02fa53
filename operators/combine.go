package operators

import "github.com/mrql/mrql/vector"

// When to combine. Sizes count batches, so that tests with tiny batches take every path.
const (
	firstLimit = 64   // groups at which a table outgrows the cache, and must earn its cost
	lastLimit  = 2048 // groups at which a table is emptied, however well it does
	// A table earns its cost if it has at most this many groups for ten rows.
	usefulGroups = 8
	// A useless table rests for this many times the rows that it held. It then
	// tries again at a larger size, in case keys repeat at longer distances.
	restFactor = 64
)

// groupCombiner aggregates a worker's rows while that makes them fewer, and
// otherwise passes each on as a group of its own.
type groupCombiner struct {
	*groups
	limit   int // groups at which to judge the table
	rows    int // in the table
	resting int // rows to pass on before trying the table again
	ids     []uint32
}

func (c *groupCombiner) add(b *vector.Batch) error {
	if c.resting > 0 {
		c.resting -= b.Len
		return c.pass(b)
	}
	c.rows += b.Len
	if err := c.update(b); err != nil || c.table.Len() < c.limit {
		return err
	}
	useful, largest := 10*c.table.Len() <= usefulGroups*c.rows, lastLimit*c.ctx.BatchSize
	if useful && c.limit < largest {
		c.limit *= 2
		return nil
	}
	if !useful {
		c.resting, c.limit = restFactor*c.rows, min(4*c.limit, largest)
	}
	return c.flush()
}

func (c *groupCombiner) flush() error {
	err := c.emitAll(c.appendStates)
	c.clear()
	c.rows = 0
	return err
}

func (c *groupCombiner) pass(b *vector.Batch) error {
	keys, err := c.loadKeys(b, nil)
	if err != nil {
		return err
	}
	for len(c.ids) < b.Len {
		c.ids = append(c.ids, uint32(len(c.ids)))
	}
	if err := c.accumulate(b, c.ids[:b.Len], b.Len); err != nil {
		return err
	}
	c.out.Columns, c.out.Len = append(c.out.Columns[:0], keys...), b.Len
	if err = c.appendStates(0, b.Len); err == nil {
		err = c.emit(&c.out)
	}
	for _, a := range c.aggregates {
		a.Clear()
	}
	return err
}
