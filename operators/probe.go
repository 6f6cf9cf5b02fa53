package operators

import (
	"cmp"
	"errors"
	"math"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/vector"
)

// ErrManyRows is the error of a SingleJoin that finds a second match.
var ErrManyRows = errors.New("a subquery used as a value gave more than one row: add an aggregate, or ORDER BY with LIMIT 1")

// noRow is the right row of a left row that matches none.
const noRow = -1

// probe joins batches of left rows to a JoinTable, keeping their order.
//
// It lists candidate pairs a batch at a time, however many a row has. Where
// rows without a match are wanted, each row's candidates end with the pair
// (row, noRow), which is dropped if an earlier pair of that row has matched.
type probe struct {
	Join
	ctx          *Context
	table        *JoinTable
	emit         Emit
	loadKeys     expr.ListEvaluator
	condition    expr.Selector
	coded        codedKey
	lookup       hashtable.Lookup
	search       *sortedSearch
	alternatives alternativesSearch
	searched     bool // one of those has the candidates of this batch

	pairs     pairs
	real      []int32 // the pairs that have a right row
	marks     vector.Vector
	marked    view
	partial   bool    // the table holds a part of the right side, and more is to come
	remembers bool    // the marks are kept from one part to the next
	open      []int32 // the left rows that may have more pairs
}

func newProbe(ctx *Context, join Join, table *JoinTable, emit Emit) *probe {
	keys := make([]*expr.Expr, len(join.Keys))
	for i, key := range join.Keys {
		keys[i] = key.Left
	}
	p := &probe{Join: join, ctx: ctx, table: table, emit: emit, loadKeys: expr.CompileList(ctx, keys), search: newSortedSearch(ctx, join)}
	p.pairs.encodings, p.pairs.loaded = table.encodings, make([]int64, len(table.encodings))
	if join.Condition != nil {
		p.condition = expr.CompileSelector(ctx, join.Condition)
	}
	return p
}

func (p *probe) join(left *vector.Batch) error {
	if p.Kind != InnerJoin || p.condition != nil {
		p.marks.Fill(vector.BoolValue(false), left.Len)
	}
	return p.joinMarked(left)
}

// joinMarked joins rows whose marks say which have matched already, and adds to those.
func (p *probe) joinMarked(left *vector.Batch) error {
	found, err := p.look(left)
	if err != nil {
		return err
	}
	p.pairs.start(left, p.table.rows)
	switch {
	case p.onlyNeedsKeys():
		marks := p.marks.Ints[:len(found)]
		for row, first := range found {
			marks[row] |= vector.Bit(first != hashtable.Missing)
		}
	case p.Kind == MarkJoin && !p.table.isUnique():
		err = p.markByCondition(found)
	default:
		err = p.listPairs(found)
	}
	if err != nil || p.Kind != MarkJoin || p.partial {
		return err
	}
	p.marked.reset(left, len(left.Columns), nil)
	p.marked.Columns = append(p.marked.Columns, &p.marks)
	return p.emit(&p.marked.Batch)
}

// look is find, and prepares for candidates.
func (p *probe) look(left *vector.Batch) ([]uint32, error) {
	found, err := p.find(left)
	if err != nil {
		return nil, err
	}
	if p.searched = p.table.alternatives != nil && p.alternatives.start(p, left); p.table.sorted != nil {
		// With keys, the condition tests the inequalities again, and fails only for a pair that needs them.
		err := p.search.start(p.table.sorted, left, found)
		if p.searched = err == nil; err != nil && len(p.Keys) == 0 {
			return nil, err
		}
	}
	p.table.index.PrefetchRows(&p.lookup, found)
	return found, nil
}

// find returns the first right row with the key of each left row.
func (p *probe) find(left *vector.Batch) ([]uint32, error) {
	if found := p.coded.find(p, left); found != nil {
		return found, nil
	}
	keys, err := p.loadKeys(left, nil)
	if err != nil {
		return nil, err
	}
	return p.table.index.Find(&p.lookup, keys, left.Len), nil
}

// candidates returns the right rows that may match a left row, given the first with its key, in a table that is not unique.
// It may leave out any after the first few that are wanted.
func (p *probe) candidates(row int32, first uint32, wanted int) []int32 {
	switch {
	case !p.searched:
		return p.table.index.Rows(first)
	case p.table.alternatives != nil:
		return p.alternatives.matches(row, wanted)
	}
	return p.search.matches(row, wanted)
}

// markByCondition tries the candidates of each row in rounds that double, since the first often settles it.
func (p *probe) markByCondition(found []uint32) error {
	p.open = hashtable.ListFound(&p.pairs.mask, p.open, found)
	for from, to := 0, 1; len(p.open) > 0; from, to = to, 2*to+1 {
		kept := 0
		for _, row := range p.open {
			if p.marks.Ints[row] != 0 {
				continue
			}
			candidates := p.candidates(row, found[row], to+1)
			if p.condition == nil {
				p.marks.Ints[row] = vector.Bit(len(candidates) > 0)
				continue
			}
			if err := p.addPairs(row, candidates[from:min(to, len(candidates))]); err != nil {
				return err
			}
			p.open[kept] = row
			kept += int(vector.Bit(len(candidates) > to))
		}
		if err := p.flush(noRow); err != nil {
			return err
		}
		p.open = p.open[:kept]
	}
	return nil
}

// listPairs takes the first right row with the key of each left row.
func (p *probe) listPairs(found []uint32) error {
	keepsUnmatched, unique := p.Kind != InnerJoin && p.Kind != MarkJoin && !p.partial, p.table.isUnique()
	if unique && (p.condition == nil || !keepsUnmatched) {
		p.pairs.setEach(found, keepsUnmatched)
		return p.flush(noRow)
	}
	if keepsUnmatched {
		p.open = vector.Sequence(p.open, 0, len(found))
	} else {
		p.open = hashtable.ListFound(&p.pairs.mask, p.open, found)
	}
	for rest := p.open; len(rest) > 0; rest = rest[1:] {
		if !keepsUnmatched && !unique && !p.searched {
			if rest = p.pairs.addMatches(rest, found, &p.table.index, p.ctx.BatchSize); len(rest) == 0 {
				break
			}
		}
		row := rest[0]
		var candidates []int32
		switch first := found[row]; {
		case first == hashtable.Missing:
		case unique:
			candidates = []int32{int32(first)}
		default:
			candidates = p.candidates(row, first, math.MaxInt)
		}
		if err := p.addPairs(row, candidates); err != nil {
			return err
		}
		if keepsUnmatched && (len(candidates) == 0 || p.condition != nil) {
			p.pairs.add(row, noRow)
		}
	}
	return p.flush(noRow)
}

func (p *probe) addPairs(row int32, candidates []int32) error {
	for len(candidates) > 0 {
		if len(p.pairs.left) >= p.ctx.BatchSize {
			if err := p.flush(row); err != nil {
				return err
			}
		}
		n := max(min(len(candidates), p.ctx.BatchSize-len(p.pairs.left)), 1)
		p.pairs.addAll(row, candidates[:n])
		candidates = candidates[n:]
	}
	return nil
}

// flush emits the pairs listed so far that belong in the result. More may follow for the left row unfinished.
func (p *probe) flush(unfinished int32) error {
	if len(p.pairs.left) == 0 {
		return nil
	}
	var err error
	if p.condition != nil || p.remembers || p.Kind == SingleJoin && !p.pairs.oneEach {
		err = p.filterPairs()
	} else if p.Kind == FullJoin {
		p.table.noteMatches(p.pairs.right)
	}
	// A subquery's value is not known until no second row can come, so its match is listed again.
	waiting := int32(noRow)
	if last := len(p.pairs.left) - 1; p.Kind == SingleJoin && last >= 0 && err == nil && p.pairs.left[last] == unfinished {
		waiting, p.marks.Ints[unfinished] = p.pairs.right[last], 0
		p.pairs.left, p.pairs.right = p.pairs.left[:last], p.pairs.right[:last]
	}
	if err == nil && p.Kind != MarkJoin && len(p.pairs.left) > 0 {
		err = p.emit(p.pairs.batch())
	}
	err = vector.Renumber(err, p.pairs.left)
	p.pairs.left, p.pairs.right = p.pairs.left[:0], p.pairs.right[:0]
	if err != nil {
		return err
	}
	if waiting != noRow {
		p.pairs.add(unfinished, waiting)
	}
	return p.ctx.Err()
}

// keepPassing is filterPairs where every pair has a right row.
func (p *probe) keepPassing() error {
	passed, err := p.condition(p.pairs.batch(), nil)
	if err != nil {
		return err
	}
	left, right, marks := p.pairs.left, p.pairs.right, p.marks.Ints
	for i, pair := range passed {
		left[i], right[i], marks[left[pair]] = left[pair], right[pair], 1
	}
	p.pairs.left, p.pairs.right = left[:len(passed)], right[:len(passed)]
	return nil
}

// filterPairs drops the pairs that fail the condition, and those that stand for no match where there was one.
func (p *probe) filterPairs() (err error) {
	if p.condition != nil && (p.Kind == InnerJoin || p.Kind == MarkJoin) {
		return p.keepPassing()
	}
	p.real = p.real[:0]
	for i, right := range p.pairs.right {
		if right != noRow {
			p.real = append(p.real, int32(i))
		}
	}
	passed := p.real
	if p.condition != nil && len(passed) > 0 {
		if passed, err = p.condition(p.pairs.batch(), passed); err != nil {
			return err
		}
	}
	kept, matched := 0, p.marks.Ints
	for i, left := range p.pairs.left {
		right := p.pairs.right[i]
		switch {
		case len(passed) > 0 && int(passed[0]) == i:
			if p.Kind == SingleJoin && matched[left] != 0 {
				return cmp.Or(p.ManyRows, ErrManyRows)
			}
			if passed, matched[left] = passed[1:], 1; p.Kind == FullJoin {
				p.table.noteMatch(right)
			}
		case right != noRow || matched[left] != 0:
			continue
		}
		p.pairs.left[kept], p.pairs.right[kept] = left, right
		kept++
	}
	p.pairs.left, p.pairs.right = p.pairs.left[:kept], p.pairs.right[:kept]
	return nil
}
