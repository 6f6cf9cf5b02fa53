package operators

import (
	"fmt"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/rowsort"
	"github.com/mrql/mrql/vector"
)

// WindowCall is one call of a window function, or of an aggregate over a window.
type WindowCall struct {
	Function string
	Args     []*expr.Expr
	Distinct bool
	Filter   *expr.Expr
	Frame    functions.Frame
	// For RANGE with an offset: the ORDER BY key, and the values of it at which a row's frame starts and ends.
	Key, StartKey, EndKey *expr.Expr
}

func (c WindowCall) String() string {
	if functions.WindowNamed(c.Function) != nil {
		return c.Function + "(" + expr.List(c.Args) + ")"
	}
	return Aggregate{Function: c.Function, Args: c.Args, Filter: c.Filter}.String()
}

// Bind returns the function for the call's arguments.
func (c WindowCall) Bind() (functions.BoundWindow, error) {
	if function := functions.WindowNamed(c.Function); function != nil {
		return function.Bind(expr.Arguments(c.Args))
	}
	aggregate, err := Aggregate{Function: c.Function, Args: c.Args}.Bind()
	if err != nil {
		return functions.BoundWindow{}, err
	}
	return aggregate.Over(), nil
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

// OpenReducer implements Reducer.
func (r WindowReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	var (
		rows, out vector.Batch
		changed   []bool
		input     functions.WindowInput
		calls     []windowEvaluator
	)
	input.Descending = len(r.OrderBy) > 0 && r.OrderBy[0].Descending
	for _, call := range r.Calls {
		calls = append(calls, call.compile())
	}
	starts := func(dst []int32, keys []SortKey) []int32 {
		for _, key := range keys {
			rowsort.MarkChanges(changed, rows.Columns[key.Column])
		}
		return rowsort.Starts(dst, changed)
	}
	return func(sides ...Rows) error {
		if err := collect(sides[0], &rows); err != nil || rows.Len == 0 {
			return err
		}
		changed, input.Len = vector.Extend(changed[:0], rows.Len), rows.Len
		input.Partitions = starts(input.Partitions, r.PartitionBy)
		input.Peers = starts(input.Peers, r.OrderBy)
		ctx.countGroups(len(input.Partitions) - 1)
		out.Columns, out.Len = append(out.Columns[:0], rows.Columns...), rows.Len
		for _, evaluate := range calls {
			results, err := evaluate(&rows, input)
			if err != nil {
				return err
			}
			out.Columns = append(out.Columns, results)
		}
		return Slices(&out, ctx.BatchSize, emit)
	}
}

type windowEvaluator func(rows *vector.Batch, input functions.WindowInput) (*vector.Vector, error)

func (c WindowCall) compile() windowEvaluator {
	bound, bindErr := c.Bind()
	args := expr.CompileList(c.Args)
	var extras [4]expr.Evaluator
	for i, e := range []*expr.Expr{c.Filter, c.Key, c.StartKey, c.EndKey} {
		if e != nil {
			extras[i] = expr.Compile(e)
		}
	}
	return func(rows *vector.Batch, input functions.WindowInput) (_ *vector.Vector, err error) {
		if bindErr != nil {
			return nil, bindErr
		}
		input.Distinct, input.Frame = c.Distinct, c.Frame
		if input.Args, err = args(rows, nil); err != nil {
			return nil, err
		}
		for i, field := range []**vector.Vector{&input.Filter, &input.Key, &input.StartKey, &input.EndKey} {
			if extras[i] == nil {
				continue
			}
			if *field, err = extras[i](rows, nil); err != nil {
				return nil, err
			}
		}
		return bound.Evaluate(&input)
	}
}
