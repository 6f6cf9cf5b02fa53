package functions

import "github.com/mrql/mrql/vector"

var valueWindows = []Window{
	{
		Doc: Doc{
			Name: "lag", Signature: "lag(x [, offset [, default]])",
			Help:    "The x of the row that is offset rows earlier, 1 if not given; default, or NULL, if the partition has none.",
			Example: "lag(qty) OVER (ORDER BY id)", Result: "NULL, 4, 1, 4",
		},
		Bind: func(args []Arg) (BoundWindow, error) { return bindOffsetWindow(args, -1) },
	},
	{
		Doc: Doc{
			Name: "lead", Signature: "lead(x [, offset [, default]])",
			Help:    "The x of the row that is offset rows later, 1 if not given; default, or NULL, if the partition has none.",
			Example: "lead(qty, 2, 0) OVER (ORDER BY id)", Result: "4, 7, 0, 0",
		},
		Bind: func(args []Arg) (BoundWindow, error) { return bindOffsetWindow(args, 1) },
	},
	{
		Doc: Doc{
			Name: "first_value", Signature: "first_value(x)", Help: "The x of the frame's first row.",
			Example: "first_value(item) OVER (PARTITION BY region ORDER BY qty)", Result: "jam, jam, tea, tea",
		},
		Bind: frameRowWindow(1, func(_ *WindowInput, _ int, frame rowRange) int32 { return frame.start }),
	},
	{
		Doc: Doc{
			Name: "last_value", Signature: "last_value(x)",
			Help:    "The x of the frame's last row. The default frame ends with the current row and its ties.",
			Example: "last_value(qty) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING)", Result: "1, 4, 7, 7",
		},
		Bind: frameRowWindow(1, func(_ *WindowInput, _ int, frame rowRange) int32 { return frame.end - 1 }),
	},
	{
		Doc: Doc{
			Name: "nth_value", Signature: "nth_value(x, n)", Help: "The x of the frame's nth row, counted from 1; NULL if there is none.",
			Example: "nth_value(item, 2) OVER (ORDER BY id)", Result: "NULL, jam, jam, jam",
		},
		Bind: frameRowWindow(2, func(in *WindowInput, row int, frame rowRange) int32 {
			n := in.Args[1].Ints[row]
			if in.Args[1].IsNull(row) || n < 1 || n > int64(frame.len()) {
				return -1
			}
			return frame.start + int32(n-1)
		}),
	},
}

// frameRowWindow returns the Bind of a function that takes its first argument
// from the row that choose picks in a frame that is not empty, or -1 for NULL.
func frameRowWindow(arity int, choose func(in *WindowInput, row int, frame rowRange) int32) func([]Arg) (BoundWindow, error) {
	return func(args []Arg) (BoundWindow, error) {
		if len(args) != arity || arity == 2 && !kindAccepts(vector.BigInt, args[1]) {
			return BoundWindow{}, ErrArguments
		}
		var frames []rowRange
		var rows []int32
		out := new(vector.Vector)
		return BoundWindow{
			Params: []vector.Type{args[0].Type, vector.BigInt.Type()}[:arity], Result: args[0].Type,
			Evaluate: func(in *WindowInput) (*vector.Vector, error) {
				frames, rows = in.frames(frames), vector.Resize(rows, in.Len)
				for row, frame := range frames {
					rows[row] = -1
					if frame.len() > 0 {
						rows[row] = choose(in, row, frame)
					}
				}
				out.GatherOrNull(in.Args[0], rows)
				return out, nil
			},
		}, nil
	}
}

func bindOffsetWindow(args []Arg, direction int64) (BoundWindow, error) {
	if len(args) < 1 || len(args) > 3 || len(args) > 1 && !kindAccepts(vector.BigInt, args[1]) {
		return BoundWindow{}, ErrArguments
	}
	result := args[0].Type
	if len(args) == 3 {
		var ok bool
		if result, ok = Unify([]Arg{{Type: result}, args[2]}); !ok {
			return BoundWindow{}, ErrArguments
		}
	}
	w := &offsetWindow{direction: direction}
	return BoundWindow{Params: []vector.Type{result, vector.BigInt.Type(), result}[:len(args)], Result: result, Evaluate: w.evaluate}, nil
}

// offsetWindow is LAG or LEAD.
type offsetWindow struct {
	direction int64
	rows      []int32
	outside   []int32 // the rows that take the default
	out       vector.Vector
}

func (w *offsetWindow) evaluate(in *WindowInput) (*vector.Vector, error) {
	w.rows, w.outside = vector.Resize(w.rows, in.Len), w.outside[:0]
	limit := int64(in.Len)
	for p := 1; p < len(in.Partitions); p++ {
		start, end := int64(in.Partitions[p-1]), int64(in.Partitions[p])
		for row := start; row < end; row++ {
			w.rows[row] = -1
			offset := int64(1)
			if len(in.Args) > 1 {
				if in.Args[1].IsNull(int(row)) {
					continue
				}
				offset = min(max(in.Args[1].Ints[row], -limit), limit)
			}
			if other := row + offset*w.direction; start <= other && other < end {
				w.rows[row] = int32(other)
			} else if len(in.Args) > 2 {
				w.outside = append(w.outside, int32(row))
			}
		}
	}
	w.out.GatherOrNull(in.Args[0], w.rows)
	for _, row := range w.outside {
		w.out.Set(int(row), in.Args[2], int(row))
	}
	return &w.out, nil
}
