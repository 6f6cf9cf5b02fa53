package operators

import (
	"context"
	"fmt"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/functions/aggregate"
	"github.com/mrql/mrql/functions/window"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

// WindowCall is one call of a window function, or of an aggregate over a window.
type WindowCall struct {
	Function string
	UDF      *functions.Aggregate // the function, if it is user-defined
	Args     []*expr.Expr
	Ordered  bool // the last of Args is the sort key of the call's own ORDER BY
	Distinct bool
	Filter   *expr.Expr // of an aggregate, or for IGNORE NULLS
	Frame    window.Frame
	// For RANGE with an offset: the ORDER BY key, and the values of it at which a row's frame starts and ends.
	// For a ROWS or GROUPS frame that varies, the last two are its offsets.
	Key, StartKey, EndKey *expr.Expr
}

func (c WindowCall) String() string {
	if window.Named(c.Function) != nil && !c.IsReordered() {
		return c.Function + "(" + expr.List(c.Args) + ")"
	}
	return c.aggregate().String()
}

// IsReordered reports whether the call sorts or filters the rows of its frame.
func (c WindowCall) IsReordered() bool { return c.Ordered || c.Filter != nil }

func (c WindowCall) aggregate() Aggregate {
	a := Aggregate{Function: c.Function, UDF: c.UDF, Args: c.Args, Filter: c.Filter}
	if last := len(c.Args) - 1; c.Ordered {
		a.Args, a.Order = c.Args[:last], c.Args[last]
	}
	return a
}

// Bind returns the function for the call's arguments.
func (c WindowCall) Bind() (window.Bound, error) {
	if function := window.Named(c.Function); function != nil {
		bound, err := function.Bind(expr.Arguments(c.aggregate().Args))
		if c.IsReordered() {
			bound = window.Reordered(bound, c.Ordered)
		}
		return bound, err
	}
	bound, err := c.aggregate().Bind()
	if err != nil {
		return window.Bound{}, err
	}
	if c.Ordered {
		bound = aggregate.OrderedByLast(bound)
	}
	return window.Over(bound), nil
}

// mayStepBack reports whether a later row's frame may start or end earlier, as it can by months, or where clocks change.
func (c WindowCall) mayStepBack() (steps bool) {
	if c.Key == nil {
		return false
	}
	for _, key := range []*expr.Expr{c.StartKey, c.EndKey} {
		key.Walk(func(e *expr.Expr) {
			months := e.Op == expr.Constant && e.Type.Kind == vector.Interval && e.Value.Repeat(1).Interval(0).Months != 0
			steps = steps || months || e.Type.Kind == vector.TimestampTZ
		})
	}
	return steps
}

// WindowReducer adds a column for each call to rows that arrive sorted by PartitionBy and then OrderBy.
type WindowReducer struct {
	PartitionBy, OrderBy []SortKey
	Calls                []WindowCall
}

func (r WindowReducer) String() string {
	calls := make([]string, len(r.Calls))
	for i, call := range r.Calls {
		calls[i] = call.String()
	}
	var window []string
	if len(r.PartitionBy) > 0 {
		window = append(window, "PARTITION BY "+ListKeys(r.PartitionBy))
	}
	if len(r.OrderBy) > 0 {
		window = append(window, "ORDER BY "+ListKeys(r.OrderBy))
	}
	return fmt.Sprintf("WindowReducer(%s OVER (%s))", strings.Join(calls, ", "), strings.Join(window, " "))
}

// Reach returns all that the calls read around a row.
func (r WindowReducer) Reach() Reach {
	var all window.Reach
	for _, call := range r.Calls {
		bound, err := call.Bind()
		if err != nil { // which OpenReducer reports
			continue
		}
		all = all.With(bound.Reach(r.frameOf(call), call.Distinct))
		all.Partition = all.Partition || call.mayStepBack()
	}
	all.Partition = all.Partition || all.Peers && len(r.OrderBy) == 0
	all.Totals = (all.Totals || all.Length && len(r.PartitionBy) > 0) && !all.Partition
	return Reach(all)
}

// frameOf returns a call's frame in its simplest form. Without an order, all rows are peers.
func (r WindowReducer) frameOf(call WindowCall) window.Frame {
	if len(r.OrderBy) == 0 && call.Frame.Range && call.Key == nil {
		return window.Frame{End: window.FrameBound{Kind: window.UnboundedFollowing}, Exclude: call.Frame.Exclude}
	}
	return call.Frame
}

// OpenReducer implements Reducer.
func (r WindowReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	return (&windowTask{WindowReducer: r, reach: r.Reach(), ctx: ctx, emit: emit}).reduce
}

// windowEvaluator takes the sorted rows of a WindowReducer, and evaluates them a few batches at a time.
type windowEvaluator struct {
	WindowReducer
	worker struct{ context.Context } // whose turn it is
	// For each call:
	windows []window.Bound
	loaders []windowLoader
	inputs  []window.Input

	windowStream
	unsent            []*vector.Batch // results for the tasks of later ranges to emit
	resultsLast       bool            // those that are being emitted stay valid until the next rows are evaluated
	changed           []bool
	partitions, peers []int32
}

func (r WindowReducer) newEvaluator(ctx *Context, reach Reach) (*windowEvaluator, error) {
	w := &windowEvaluator{WindowReducer: r, worker: struct{ context.Context }{ctx}, windowStream: windowStream{reach: reach, step: reach.step(ctx.BatchSize)}}
	for _, call := range r.Calls {
		bound, err := call.Bind()
		if err != nil {
			return nil, err
		}
		w.windows, w.loaders = append(w.windows, bound), append(w.loaders, call.compile(&w.worker))
		w.inputs = append(w.inputs, window.Input{
			Distinct: call.Distinct, Frame: r.frameOf(call), Descending: len(r.OrderBy) > 0 && r.OrderBy[0].Descending,
		})
	}
	return w, nil
}

// evaluate emits rows with their results. They are whole partitions, unless they are a piece of one.
func (w *windowEvaluator) evaluate(ctx *Context, rows *vector.Batch, piece *window.Piece, emit Emit) error {
	if w.surveys {
		return w.survey(rows, piece)
	}
	if err := w.loadInputs(rows); err != nil {
		return err
	}
	if piece == nil || piece.To == rows.Len {
		ctx.countGroups(len(w.partitions) - 1)
	}
	for i := range w.inputs {
		input := &w.inputs[i]
		input.Len, input.Partitions, input.Peers, input.Piece = rows.Len, w.partitions, w.peers, piece
	}
	return window.Evaluate(ctx.newSorter(), rows, w.windows, w.inputs, func(b *vector.Batch, lasts bool) error {
		w.resultsLast = lasts
		return b.Slices(ctx.BatchSize, emit)
	})
}

// survey finds the totals of the partitions that come in pieces.
func (w *windowEvaluator) survey(rows *vector.Batch, piece *window.Piece) error {
	if piece == nil {
		return nil
	}
	if piece.To == rows.Len {
		piece.Dropped, w.lengths = rows.Len, append(w.lengths, piece.Before+rows.Len)
	}
	for i, function := range w.windows {
		input := &w.inputs[i]
		if !function.Reach(input.Frame, input.Distinct).Totals {
			continue
		}
		input.Len, input.Piece = rows.Len, piece
		if err := w.loaders[i](rows, input); err != nil {
			return err
		}
		if err := function.Survey(&w.worker, input); err != nil {
			return err
		}
	}
	return nil
}

func (w *windowEvaluator) markChanges(rows *vector.Batch, keys []SortKey) {
	for _, key := range keys {
		rowsort.MarkChanges(w.changed, rows.Columns[key.Column])
	}
}

func (w *windowEvaluator) loadInputs(rows *vector.Batch) error {
	for i, load := range w.loaders {
		if err := load(rows, &w.inputs[i]); err != nil {
			return err
		}
	}
	return nil
}

// windowLoader evaluates a call's expressions into its input.
type windowLoader func(rows *vector.Batch, input *window.Input) error

func (c WindowCall) compile(ctx context.Context) windowLoader {
	args := expr.CompileList(ctx, c.Args)
	var extras [4]expr.Evaluator
	for i, e := range []*expr.Expr{c.Filter, c.Key, c.StartKey, c.EndKey} {
		if e != nil {
			extras[i] = expr.Compile(ctx, e)
		}
	}
	return func(rows *vector.Batch, input *window.Input) (err error) {
		input.Args, err = args(rows, nil)
		for i, field := range []**vector.Vector{&input.Filter, &input.Key, &input.StartKey, &input.EndKey} {
			if extras[i] != nil && err == nil {
				*field, err = extras[i](rows, nil)
			}
		}
		return err
	}
}
