package operators

import (
	"slices"

	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

// fits reports whether a reducer can keep rows of some size, along with what it works out from them.
func (ctx *Context) fits(bytes int) bool { return bytes <= ctx.Memory/3 }

func (ctx *Context) newSorter() *spill.Sorter {
	return &spill.Sorter{Workspace: ctx.Workspace, Context: ctx}
}

func (a accumulation) keepsRows() bool { return aggregate.KeepsRows(a.Accumulator) }

// groupBytes returns what a group takes for states that may be far larger than a row, as those of a program's aggregate may.
func (g *groups) groupBytes() (bytes int) {
	for _, a := range g.aggregates {
		if sized, ok := a.Accumulator.(interface{ StateSize() int }); ok {
			bytes += sized.StateSize()
		}
	}
	return bytes
}

// rowBytes returns how much of some bytes of rows the aggregates keep.
func (g *groups) rowBytes(bytes int) int {
	return bytes * int(vector.Bit(slices.ContainsFunc(g.aggregates, accumulation.keepsRows)))
}

// outgrowsMemory reports whether the aggregates may keep more of the reducer's input than fits.
func (g *groups) outgrowsMemory() bool {
	return !g.ctx.EmptyShuffle && !g.ctx.fits(g.rowBytes(g.ctx.InputBytes)+g.ctx.InputRows*g.groupBytes())
}

// reduceExternal divides rows into parts that either fit or have one key, and
// reduces each. Groups come out in the order of their first rows, as usual.
func (g *groups) reduceExternal(rows Rows) error {
	if g.clear(); len(g.keys) == 0 {
		return g.reduceExternalGroup(rows)
	}
	var sizes []int // of each group
	err := rows(func(b *vector.Batch) error {
		ids, size := g.table.Insert(b.Columns[:len(g.keys)], b.Len), g.rowBytes(b.Size())/b.Len
		for bytes := g.groupBytes(); len(sizes) < g.table.Len(); {
			sizes = append(sizes, bytes)
		}
		for _, id := range ids {
			sizes[id] += size
		}
		return nil
	})
	if err != nil {
		return err
	}
	partOf, partSizes := make([]uint32, len(sizes)), []int{0}
	for id, size := range sizes {
		if id > 0 && !g.ctx.fits(partSizes[len(partSizes)-1]+size) {
			partSizes = append(partSizes, 0)
		}
		partOf[id] = uint32(len(partSizes) - 1)
		partSizes[partOf[id]] += size
	}
	if len(partSizes) == 1 {
		return g.reducePart(rows, partSizes[0])
	}
	scatter := g.ctx.NewScatter(len(partSizes))
	err = rows(func(b *vector.Batch) error {
		g.chosen = g.chosen[:0]
		for _, id := range g.table.Insert(b.Columns[:len(g.keys)], b.Len) {
			g.chosen = append(g.chosen, partOf[id])
		}
		return scatter.Add(b, g.chosen)
	})
	if err != nil {
		return err
	}
	parts, err := scatter.Close()
	reader := g.ctx.newSorter()
	for i := 0; i < len(parts) && err == nil; i++ {
		err = g.reducePart(reader.Unsorted(parts[i]), partSizes[i])
		g.ctx.Free(parts[i])
	}
	return err
}

func (g *groups) reducePart(rows Rows, size int) error {
	if g.ctx.fits(size) {
		return g.reduce(Grouping{}, rows)
	}
	g.clear()
	return g.reduceExternalGroup(rows)
}

// reduceExternalGroup reduces rows that have one key.
func (g *groups) reduceExternalGroup(rows Rows) error {
	all := g.aggregates
	g.aggregates = slices.DeleteFunc(slices.Clone(all), accumulation.keepsRows)
	err := rows(g.update)
	if g.aggregates = all; err != nil {
		return err
	}
	g.ctx.countGroups(g.table.Len())
	sorter := g.ctx.newSorter()
	return g.emitAll(func(from, to int) error {
		for _, a := range all {
			var result *vector.Vector
			if a.keepsRows() {
				result, err = aggregate.External(a.Accumulator, sorter, a.argumentsOf(rows))
			} else {
				result, err = a.Finish(from, to)
			}
			if err != nil {
				return err
			}
			g.out.Columns = append(g.out.Columns, result)
		}
		return nil
	})
}

// argumentsOf returns the arguments of the rows that pass the filter.
func (a accumulation) argumentsOf(rows Rows) Rows {
	return func(emit Emit) error {
		return rows(func(b *vector.Batch) (err error) {
			var passed []int32
			if a.filter != nil {
				if passed, err = a.filter(b, nil); err != nil || len(passed) == 0 {
					return err
				}
			}
			args, err := a.args(b, passed)
			if err != nil {
				return err
			}
			return emit(&vector.Batch{Columns: args, Len: args[0].Len()})
		})
	}
}
