package window

import (
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/vector"
)

var valueWindows = []Function{
	{
		Doc: functions.Doc{
			Name: "lag", Signature: "lag(x [, offset [, default]])",
			Help:    "The x of the row that is offset rows earlier, 1 if not given; default, or NULL, if the partition has none.",
			Example: "lag(qty) OVER (ORDER BY id)", Result: "NULL, 4, 1, 4",
		},
		Bind: func(args []functions.Arg) (Bound, error) { return bindOffset(args, -1) },
	},
	{
		Doc: functions.Doc{
			Name: "lead", Signature: "lead(x [, offset [, default]])",
			Help:    "The x of the row that is offset rows later, 1 if not given; default, or NULL, if the partition has none.",
			Example: "lead(qty, 2, 0) OVER (ORDER BY id)", Result: "4, 7, 0, 0",
		},
		Bind: func(args []functions.Arg) (Bound, error) { return bindOffset(args, 1) },
	},
	{
		Doc: functions.Doc{
			Name: "first_value", Signature: "first_value(x)", Help: "The x of the frame's first row.",
			Example: "first_value(item) OVER (PARTITION BY region ORDER BY qty)", Result: "jam, jam, tea, tea",
		},
		Bind: bindFirstValue,
	},
	{
		Doc: functions.Doc{
			Name: "last_value", Signature: "last_value(x)",
			Help:    "The x of the frame's last row. The default frame ends with the current row and its ties.",
			Example: "last_value(qty) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)", Result: "1, 4, 7, 7",
		},
		Bind: frameRowWindow(1, true, func(_ []*vector.Vector, _, frameLen int) int { return frameLen - 1 }),
	},
	{
		Doc: functions.Doc{
			Name: "nth_value", Signature: "nth_value(x, n)", Help: "The x of the frame's nth row, counted from 1; NULL if there is none.",
			Example: "nth_value(item, 2) OVER (ORDER BY id)", Result: "NULL, jam, jam, jam",
		},
		Bind: frameRowWindow(2, false, func(args []*vector.Vector, row, frameLen int) int {
			n := args[1].Ints[row]
			if args[1].IsNull(row) || n < 1 || n > int64(frameLen) {
				return -1
			}
			return int(n - 1)
		}),
	},
}

// frameRowWindow returns the Bind of a function that takes its first argument
// from the place in the frame that choose returns, or is NULL where that is -1.
// One that takes a row atEnd of the frame need not keep the rows between.
func frameRowWindow(arity int, atEnd bool, choose func(args []*vector.Vector, row, frameLen int) int) func([]functions.Arg) (Bound, error) {
	return func(args []functions.Arg) (Bound, error) {
		if len(args) != arity || arity == 2 && !functions.Accepts(vector.BigInt, args[1]) {
			return Bound{}, functions.ErrArguments
		}
		var frames []rowRange
		var rows []int32
		out := new(vector.Vector)
		return Bound{
			Params: []vector.Type{args[0].Type, vector.BigInt.Type()}[:arity], Result: args[0].Type,
			Reach: func(frame Frame, _ bool) Reach { return frame.reach(atEnd) },
			placed: placedFunction{choose: func(args []*vector.Vector, row int, place framePlace) int {
				if place.rows == 0 {
					return chooseNull
				}
				return choose(args, row, place.rows)
			}},
			Evaluate: func(in *Input) (*vector.Vector, error) {
				frames, rows = in.frames(frames), vector.Resize(rows, in.Len)
				list := in.Frame.list(frames)
				for row := range rows {
					frame := list.at(row)
					rows[row] = frame.row(choose(in.Args, row, frame.len()))
				}
				out.GatherOrNull(in.Args[0], rows)
				return out, nil
			},
			external: func(c *externalCall) batches {
				chosen, nextFrame := c.newRecords(1), c.openFrames()
				c.each(c.inputs)(func(b *vector.Batch) {
					for row := range b.Len {
						frame := nextFrame()
						chosen.add(frame.row(choose(b.Columns, row, frame.len())))
					}
				})
				return c.lookUp(c.inputs, 1, chosen)
			},
		}, nil
	}
}

// bindFirstValue carries a partition's first value from piece to piece, for frames that start with it.
func bindFirstValue(args []functions.Arg) (Bound, error) {
	bound, err := frameRowWindow(1, true, func([]*vector.Vector, int, int) int { return 0 })(args)
	var first, out vector.Vector
	var zeros []int32
	evaluate := bound.Evaluate
	bound.Evaluate = func(in *Input) (*vector.Vector, error) {
		switch {
		case in.Piece == nil || in.Frame.Start.Kind != UnboundedPreceding:
		case in.Piece.Before == 0:
			first.Reset(in.Args[0].Type, 0)
			first.Append(in.Args[0], []int32{0})
		default:
			zeros = vector.Extend(zeros, in.Len)
			out.Gather(&first, zeros[:in.Len])
			return &out, nil
		}
		return evaluate(in)
	}
	return bound, err
}

func bindOffset(args []functions.Arg, direction int64) (Bound, error) {
	if len(args) < 1 || len(args) > 3 || len(args) > 1 && !functions.Accepts(vector.BigInt, args[1]) {
		return Bound{}, functions.ErrArguments
	}
	result := args[0].Type
	if len(args) == 3 {
		var ok bool
		if result, ok = functions.Unify([]functions.Arg{{Type: result}, args[2]}); !ok {
			return Bound{}, functions.ErrArguments
		}
	}
	w := &offsetWindow{direction: direction}
	params := []vector.Type{result, vector.BigInt.Type(), result}[:len(args)]
	reach := offsetReach(direction)
	if len(args) > 1 {
		reach = Reach{Partition: true}
		if offset := args[1].Constant; offset != nil && offset.Type.Kind == vector.BigInt && !offset.Null {
			reach = offsetReach(offset.Int * direction)
		}
	}
	return Bound{Params: params, Result: result, Reach: fixedReach(reach), Evaluate: w.evaluate, external: w.external, placed: placedFunction{choose: w.choose}}, nil
}

// offsetWindow is LAG or LEAD.
type offsetWindow struct {
	direction int64
	rows      []int32
	outside   []int32 // the rows that take the default
	out       vector.Vector
}

func (w *offsetWindow) evaluate(in *Input) (*vector.Vector, error) {
	w.rows, w.outside = vector.Resize(w.rows, in.Len), w.outside[:0]
	for p := 1; p < len(in.Partitions); p++ {
		partition := rowRange{in.Partitions[p-1], in.Partitions[p]}
		findOffsetRows(w, w.rows, in.Args, partition, 0, externalRange{int(partition.start), int(partition.end)})
	}
	w.out.GatherOrNull(in.Args[0], w.rows)
	return withDefaults(&w.out, in.Args, w.outside), nil
}

func (w *offsetWindow) external(c *externalCall) batches {
	chosen, n := c.newRecords(1), c.inputs.Len
	var rows []int
	c.each(c.inputs)(func(b *vector.Batch) {
		first := chosen.len
		rows, w.outside = vector.Resize(rows, b.Len), w.outside[:0]
		findOffsetRows(w, rows, b.Columns, rowRange{0, int32(b.Len)}, first, externalRange{0, n})
		for _, row := range w.outside {
			rows[row] = n + first + int(row)
		}
		for _, row := range rows {
			chosen.add(row)
		}
	})
	return c.lookUp(c.withDefaults(c.inputs, c.arity), 1, chosen)
}

// withDefaults returns the first column of some values. If a function has three arguments, the third of each row follows.
func (c *externalCall) withDefaults(values *spill.Pages, arity int) *spill.Pages {
	if arity < 3 {
		return values
	}
	return c.store(func(take func(*vector.Batch)) {
		c.each(values)(func(b *vector.Batch) { take(batchOf(b.Columns[0])) })
		c.each(c.inputs)(func(b *vector.Batch) { take(batchOf(b.Columns[2])) })
	})
}

// findOffsetRows sets some rows of found to the row of the partition that each
// takes its value from, or to -1. Row 0 of found and of args has the number first.
func findOffsetRows[T int32 | int](w *offsetWindow, found []T, args []*vector.Vector, rows rowRange, first int, partition externalRange) {
	limit := int64(partition.len())
	for row := int(rows.start); row < int(rows.end); row++ {
		found[row] = -1
		offset := int64(1)
		if len(args) > 1 {
			if args[1].IsNull(row) {
				continue
			}
			offset = min(max(args[1].Ints[row], -limit), limit)
		}
		if other := first + row + int(offset*w.direction); partition.start <= other && other < partition.end {
			found[row] = T(other)
		} else if len(args) > 2 {
			w.outside = append(w.outside, int32(row))
		}
	}
}

// choose is for a call with all three arguments.
func (w *offsetWindow) choose(args []*vector.Vector, row int, place framePlace) int {
	limit := int64(place.rows + 1)
	offset := int(min(max(args[1].Ints[row], -limit), limit) * w.direction)
	n := place.before + offset
	if offset > 0 {
		n = place.through + offset - 1
	}
	switch {
	case args[1].IsNull(row):
		return chooseNull
	case offset == 0:
		return chooseOwn
	case n < 0 || n >= place.rows:
		return chooseDefault
	}
	return n
}

func withDefaults(out *vector.Vector, args []*vector.Vector, rows []int32) *vector.Vector {
	for _, row := range rows {
		out.Set(int(row), args[2], int(row))
	}
	return out
}
