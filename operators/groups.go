package operators

import (
	"slices"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// groups is a table of keys with the state of some aggregates for each.
type groups struct {
	ctx        *Context
	emit       Emit
	table      hashtable.Table
	loadKeys   expr.ListEvaluator
	keys       []vector.Vector
	aggregates []accumulation
	width      int      // the columns of the keys and their partial states
	lastGroups []uint32 // of the rows that were added last
	chosen     []uint32
	out        vector.Batch
}

// accumulation is one worker's state for one aggregate call.
type accumulation struct {
	functions.Accumulator
	args   expr.ListEvaluator
	filter expr.Selector
	sized  bool // an argument may have any size, and none is computed
}

func newAccumulation(ctx *Context, call Aggregate, accumulator functions.Accumulator) accumulation {
	args := call.Args
	if call.Order != nil {
		args = append(slices.Clip(args), call.Order)
		aggregate.SetOrderType(accumulator, call.Order.Type)
	}
	aggregate.SetLimits(accumulator, interrupt.NewMeter(ctx), vector.ValueLimit(ctx))
	a := accumulation{Accumulator: accumulator, args: expr.CompileList(ctx, args)}
	a.sized = slices.ContainsFunc(args, func(arg *expr.Expr) bool { return arg.Type.Kind.HasAnySize() }) &&
		!slices.ContainsFunc(args, func(arg *expr.Expr) bool { return len(arg.Args) > 0 })
	if call.Filter != nil {
		a.filter = expr.CompileSelector(ctx, call.Filter)
	}
	return a
}

func newGroups(ctx *Context, keys int, aggregates []accumulation, emit Emit) *groups {
	keyColumns := make([]*expr.Expr, keys)
	for i := range keyColumns {
		keyColumns[i] = &expr.Expr{Op: expr.Column, Column: i}
	}
	g := &groups{ctx: ctx, emit: emit, loadKeys: expr.CompileList(ctx, keyColumns), keys: make([]vector.Vector, keys), aggregates: aggregates, width: keys}
	for _, a := range aggregates {
		g.width += stateWidth(a.Accumulator)
	}
	return g
}

// stateWidth returns the columns of an aggregate's partial state, or 1 if it has none.
func stateWidth(a functions.Accumulator) int {
	if combinable, ok := a.(functions.Combinable); ok {
		return combinable.Width()
	}
	return 1
}

// reduce emits each key of a partition with its results, all in memory.
func (g *groups) reduce(grouping Grouping, rows Rows) error {
	add := g.update
	if g.clear(); grouping.Combined {
		add = g.merge
	}
	if err := rows(add); err != nil {
		return err
	}
	if g.ctx.EmptyShuffle {
		g.seed(grouping.Always)
	}
	g.ctx.countGroups(g.table.Len())
	return g.emitAll(g.appendResults)
}

func (g *groups) clear() {
	g.table.Clear()
	for _, a := range g.aggregates {
		a.Clear()
	}
}

// update adds rows of keys and arguments.
func (g *groups) update(b *vector.Batch) error {
	return g.updateRecalled(b, g.table.Recall(b, len(g.keys)))
}

// updateRecalled is update, given the groups of the rows or nil.
func (g *groups) updateRecalled(b *vector.Batch, recalled []uint32) error {
	if g.lastGroups = recalled; g.lastGroups == nil {
		keys, err := g.loadKeys(b, nil)
		if err != nil {
			return err
		}
		g.lastGroups = g.table.Insert(keys, b.Len)
	}
	for _, a := range g.aggregates {
		if err := g.accumulate(a, b, g.lastGroups, g.table.Len()); err != nil {
			return err
		}
	}
	return nil
}

// accumulate adds row i to group ids[i] of some number of groups, if it passes the filter.
func (g *groups) accumulate(a accumulation, b *vector.Batch, ids []uint32, count int) (err error) {
	a.Grow(count)
	var rows []int32
	if a.filter != nil {
		if rows, err = a.filter(b, nil); err != nil || len(rows) == 0 {
			return err
		}
		g.chosen = vector.Resize(g.chosen, len(rows))
		primitive.Gather(g.chosen, ids, rows)
		ids = g.chosen
	}
	args, err := a.args(b, rows)
	if err != nil {
		return err
	}
	aggregate.Prefetch(a.Accumulator, ids, count)
	return vector.Renumber(a.Update(ids, args), rows)
}

// holdsArguments reports whether a batch has too few columns to be of partial states.
func (g *groups) holdsArguments(b *vector.Batch) bool { return len(b.Columns) < g.width }

// merge adds the output of a combiner: rows of keys and partial states, or those that it has passed on as they came.
func (g *groups) merge(b *vector.Batch) error {
	if g.holdsArguments(b) {
		return g.update(b)
	}
	g.lastGroups = g.table.Insert(b.Columns[:len(g.keys)], b.Len)
	states := b.Columns[len(g.keys):]
	for _, a := range g.aggregates {
		combinable := a.Accumulator.(functions.Combinable)
		width := combinable.Width()
		a.Grow(g.table.Len())
		aggregate.Prefetch(combinable, g.lastGroups, g.table.Len())
		if err := combinable.Merge(g.lastGroups, states[:width]); err != nil {
			return err
		}
		states = states[width:]
	}
	return nil
}

// seed adds groups without rows.
func (g *groups) seed(keys [][]vector.Value) {
	for _, key := range keys {
		columns := make([]*vector.Vector, len(key))
		for i, value := range key {
			columns[i] = value.Repeat(1)
		}
		g.table.Insert(columns, 1)
	}
	for _, a := range g.aggregates {
		a.Grow(g.table.Len())
	}
}

// emitAll emits every key with the columns that appendColumns adds to out.
func (g *groups) emitAll(appendColumns func(from, to int) error) (err error) {
	defer interrupt.Recover(&err)
	keyBytes := g.table.Size() / max(g.table.Len(), 1)
	size := min(g.ctx.BatchSize, rowsOfWidth(g.width), 1+vector.BatchBytes/max(keyBytes, 1))
	for from := 0; from < g.table.Len(); from += size {
		to := min(from+size, g.table.Len())
		g.out.Columns, g.out.Len = g.out.Columns[:0], to-from
		for i := range g.keys {
			g.table.Key(&g.keys[i], i, from, to)
			g.out.Columns = append(g.out.Columns, &g.keys[i])
		}
		err := appendColumns(from, to)
		if err == nil {
			err = g.emit(&g.out)
		}
		if err != nil {
			return vector.Unnumber(err)
		}
	}
	return nil
}

func (g *groups) appendResults(from, to int) error {
	for _, a := range g.aggregates {
		results, err := a.Finish(from, to)
		if err != nil {
			return err
		}
		g.out.Columns = append(g.out.Columns, results)
	}
	return nil
}

func (g *groups) appendStates(from, to int) error {
	for _, a := range g.aggregates {
		g.out.Columns = append(g.out.Columns, a.Accumulator.(functions.Combinable).Export(from, to)...)
	}
	return nil
}
