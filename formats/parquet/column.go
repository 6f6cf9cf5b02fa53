package parquet

import (
	"slices"

	"github.com/mrql/mrql/vector"
)

// columnReader reads one column, and holds its values in the latest batch that needed them.
type columnReader struct {
	group     *group
	row       int64
	loaded    bool
	values    *vector.Vector // nil while the rows are only the codes of the first leaf, or plain
	plain     plainRows
	coded     bool // the first leaf has the code of every row
	hasNulls  bool // among those codes
	conflicts []int32
	root      *assembler
	leaves    []*leafReader // those beyond the length are kept for their memory
}

// leafReader is a leaf that a column needs, and its records in the latest batch.
type leafReader struct {
	cursor
	records    records
	levelsOnly bool
	misfits    bool // some of its values were not of the type
}

func (c *columnReader) addLeaf(l *leaf, as reading) *leafReader {
	last := len(c.leaves)
	if c.leaves = slices.Grow(c.leaves, 1)[:last+1]; c.leaves[last] == nil {
		c.leaves[last] = new(leafReader)
	}
	added := c.leaves[last]
	added.dictionary.known = nil
	added.leaf, added.reading, added.levelsOnly = l, as, false
	return added
}

// start readies the leaves of a column, which is NULLs if it is nil, unless they are in the reader's group already.
func (c *columnReader) start(r *reader, n *node, as reading) (err error) {
	if c.root == nil || c.root.node != n {
		c.leaves = c.leaves[:0]
		if c.root, err = c.newAssembler(n, as, levels{}); err != nil {
			c.root, c.group = nil, nil
			return err
		}
	}
	if c.group != r.group {
		for _, l := range c.leaves {
			l.start(r, &r.group.Chunks[l.leaf.Index])
		}
		c.group, c.loaded = r.group, false
	}
	return nil
}

// load reads the batch's rows of a column.
func (c *columnReader) load(r *reader, n *node, as reading) (err error) {
	if c.loaded && c.group == r.group && c.row == r.row {
		return nil
	}
	if err = c.start(r, n, as); err == nil {
		err = c.read(r)
	}
	if c.row, c.loaded = r.row, err == nil; err != nil {
		c.group = nil
	}
	return err
}

// close leaves only memory that another column can use.
func (c *columnReader) close() {
	for _, l := range c.leaves[:cap(c.leaves)] {
		if l != nil {
			l.close()
		}
	}
	c.root, c.group, c.loaded = nil, nil, false
}

func (c *columnReader) read(r *reader) (err error) {
	c.conflicts, c.plain.n, c.coded = c.conflicts[:0], 0, false
	for _, l := range c.leaves {
		if err := l.seek(r.row); err != nil {
			return err
		}
		if c.root.node.Form == scalar {
			return c.readScalars(l, r.rows)
		}
		if err := l.readRecords(&l.records, r.rows, l.levelsOnly); err != nil {
			return err
		}
		if l.misfits = slices.Contains(l.records.values.Nulls, true); l.misfits {
			c.conflicts = l.records.appendRowsOfNulls(c.conflicts, l.leaf)
		}
	}
	slices.Sort(c.conflicts)
	c.values, err = c.root.assemble(r.rows)
	return err
}

// firstConflict returns the first of some rows, or of all if nil, whose value the type cannot hold.
func (c *columnReader) firstConflict(rows []int32) (row int, found bool) {
	for _, row := range c.conflicts {
		if rows == nil || slices.Contains(rows, row) {
			return int(row), true
		}
	}
	return 0, false
}

// selected returns the listed rows, or all if rows is nil.
func (c *columnReader) selected(rows []int32, scratch *vector.Vector) *vector.Vector {
	if c.values == nil {
		l := c.leaves[0]
		if rows != nil {
			l.dictionary.lookUp(scratch, scratch.SelectCodes(&l.dictionary.DictionaryEncoding, rows), c.hasNulls)
			return scratch
		}
		c.values = &l.records.values
		l.dictionary.lookUp(c.values, &l.dictionary.DictionaryEncoding, c.hasNulls)
	}
	if rows == nil {
		return c.values
	}
	scratch.Select(c.values, rows)
	return scratch
}
