package window

import (
	"slices"

	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// framePlace is where a row stands among the rows of its frame that count, once those are sorted.
type framePlace struct {
	before, through, rows int  // how many sort before it, how many not after it, and how many there are
	counts                bool // it is one of them
}

// placedFunction is a window function of a row's framePlace. It has one of number and choose.
type placedFunction struct {
	ties       bool // rows with equal keys share a place
	countsTies bool // it needs through to include them
	// number sets a row of out.
	number func(out *vector.Vector, args []*vector.Vector, row int, place framePlace) error
	// choose returns the place of the row whose first argument is the result, or one of the constants below.
	choose func(args []*vector.Vector, row int, place framePlace) int
}

const (
	chooseNull = -1 - iota
	chooseOwn
	chooseDefault // the third argument
)

// withOwnRow returns the place as it would be if the row were in its frame.
func (p framePlace) withOwnRow() framePlace {
	if !p.counts {
		p.through, p.rows = p.through+1, p.rows+1
	}
	return p
}

// Reordered returns a window function that looks only at the rows of the frame that pass the Filter. If keyed,
// it has one more argument, last, which sorts those before their own order does.
func Reordered(b Bound, keyed bool) Bound {
	w := &reorderedWindow{placedFunction: b.placed, result: b.Result, keyed: keyed}
	return Bound{
		Params: b.Params, Result: b.Result, Evaluate: w.evaluate, external: w.external,
		Reach: func(frame Frame, _ bool) Reach { return frame.reach(false) },
	}
}

type reorderedWindow struct {
	placedFunction
	result vector.Type
	keyed  bool

	ranks  []int32 // for each row: how many rows that count sort before it, inverted if it does not count
	byRank []int32
	index  rankIndex

	sorter            rowsort.Sorter
	frames            []rowRange
	chosen, defaulted []int32
	out               vector.Vector
}

func passes(filter *vector.Vector, row int) bool {
	return filter == nil || filter.Ints[row] != 0 && !filter.IsNull(row)
}

// rank sets ranks, byRank and index.
func (w *reorderedWindow) rank(in *Input) {
	w.ranks, w.byRank = vector.Resize(w.ranks, in.Len), vector.Reserve(w.byRank[:0], in.Len)
	order := vector.Sequence(nil, 0, in.Len)
	var key *vector.Vector
	if w.keyed {
		key = in.Args[len(in.Args)-1]
		w.sorter.Meter = in.meter
		order = w.sorter.Sort(batchOf(key), []rowsort.Key{{}})
	}
	for i, row := range order {
		in.meter.Spend(1)
		rank := int32(len(w.byRank))
		if !passes(in.Filter, int(row)) {
			w.ranks[row] = ^rank
			continue
		}
		if w.ties && i > 0 && key.Compare(int(order[i-1]), key, int(row)) == 0 {
			rank = w.ranks[w.byRank[rank-1]]
		}
		w.ranks[row], w.byRank = rank, append(w.byRank, row)
	}
	ranks := slices.Clone(w.ranks)
	for row, rank := range ranks {
		if rank < 0 {
			ranks[row] = int32(len(w.byRank))
		}
	}
	w.index = newRankIndex(ranks, rankBits(in.Len), in.meter)
}

// place finds a row's framePlace. Below tells how many rows of its frame rank lower than a number,
// and is asked the same whatever it answers. Rows that do not count have the rank last, unless that is negative.
func (w *reorderedWindow) place(rank, last, frameLen int, counts bool, below func(int) int) framePlace {
	place := framePlace{before: below(rank), rows: frameLen, counts: counts}
	if place.through = place.before + int(vector.Bit(counts)); w.countsTies {
		place.through = below(rank + 1)
	}
	if last >= 0 {
		place.rows = below(last)
	}
	return place
}

func (w *reorderedWindow) evaluate(in *Input) (*vector.Vector, error) {
	w.rank(in)
	w.frames = in.frames(w.frames)
	w.out.Reset(w.result, in.Len)
	w.chosen, w.defaulted = vector.Resize(w.chosen, in.Len), w.defaulted[:0]
	frames, last := in.Frame.list(w.frames), len(w.byRank)
	if last == in.Len {
		last = -1
	}
	for row, rank := range w.ranks {
		in.meter.Spend(len(w.index))
		frame := frames.at(row)
		place := w.place(int(max(rank, ^rank)), last, frame.len(), rank >= 0 && frame.has(int32(row)), func(rank int) int { return w.index.below(frame, int32(rank)) })
		if w.choose == nil {
			if err := w.number(&w.out, in.Args, row, place); err != nil {
				return nil, err
			}
			continue
		}
		switch n := w.choose(in.Args, row, place); n {
		case chooseDefault:
			w.chosen[row], w.defaulted = -1, append(w.defaulted, int32(row))
		case chooseNull:
			w.chosen[row] = -1
		case chooseOwn:
			w.chosen[row] = int32(row)
		default:
			w.chosen[row] = w.byRank[w.index.nth(frame, n)]
		}
	}
	if w.choose == nil {
		return &w.out, nil
	}
	w.out.GatherOrNull(in.Args[0], w.chosen)
	return withDefaults(&w.out, in.Args, w.defaulted), nil
}

// external goes through the rows once to ask what place needs, and again with the answers.
func (w *reorderedWindow) external(c *externalCall) batches {
	n, last := c.inputs.Len, -1
	var keys []rowsort.Key
	if w.keyed {
		keys = []rowsort.Key{{Column: c.arity - 1}}
	}
	if c.filters() {
		last = n
	}
	sorted, places := c.rank(c.each(c.inputs), keys)
	own := func(place []int) int { return place[placeSorted+int(vector.Bit(w.ties))] }
	ranks, counts, nextPlace, nextFrame := c.newRecords(1), c.newFrames(c.spec.Frame.parts()), places.inTurn(), c.openFrames()
	c.each(c.inputs)(func(b *vector.Batch) {
		for row := range b.Len {
			rank, frame := own(nextPlace()), nextFrame()
			if w.place(rank, last, 0, false, func(rank int) int { counts.addFrame(rank, frame); return 0 }); !passes(c.filter(b), row) {
				rank = n
			}
			ranks.add(rank)
		}
	})
	nextCount, nextPlace, nextFrame := c.below(ranks, n, counts).inTurn(), places.inTurn(), c.openFrames()
	eachPlace := func(from int, b *vector.Batch, take func(row, rank int, frame externalFrame, place framePlace)) {
		for row := range b.Len {
			rank, frame := own(nextPlace()), nextFrame()
			take(row, rank, frame, w.place(rank, last, frame.len(), passes(c.filter(b), row) && frame.has(from+row), func(int) int { return nextCount()[0] }))
		}
	}
	if w.choose == nil {
		sorted.Free()
		return c.withArgs(func(from, to int, args []*vector.Vector) *vector.Vector {
			w.out.Reset(w.result, to-from)
			eachPlace(from, &vector.Batch{Columns: args, Len: to - from}, func(row, _ int, _ externalFrame, place framePlace) {
				check(w.number(&w.out, args, row, place))
			})
			return &w.out
		})
	}
	const asked = -2
	known, selections := c.newRecords(1), c.newFrames(c.spec.Frame.parts())
	c.each(c.inputs)(func(b *vector.Batch) {
		eachPlace(known.len, b, func(row, rank int, frame externalFrame, place framePlace) {
			switch choice := w.choose(b.Columns, row, place); choice {
			case chooseDefault:
				known.add(n + known.len)
			case chooseNull:
				known.add(-1)
			case chooseOwn:
				known.add(rank)
			default:
				known.add(asked)
				selections.addFrame(choice, frame)
			}
		})
	})
	chosen, nextSelected := c.newRecords(1), c.nth(ranks, n, selections).inTurn()
	for row := range known.all() {
		if row[0] == asked {
			row = nextSelected()
		}
		chosen.add(row[0])
	}
	return c.lookUp(c.withDefaults(sorted, c.arity-int(vector.Bit(w.keyed))), 1, chosen)
}
