package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Evaluator returns an expression's values for the listed rows of a batch, or
// for all if rows is nil. It serves one goroutine, once for each batch, and
// the result is valid until its next call. A *vector.RowError counts the batch's rows.
type Evaluator func(b *vector.Batch, rows []int32) (*vector.Vector, error)

// ScaleError says that an exact cast met a value with more digits after the point than its type has.
type ScaleError struct{ Site, Scale int }

func (e *ScaleError) Error() string {
	return fmt.Sprintf("a value cast to DECIMAL has %d digits after the point, more than those before it; write DECIMAL(38,%[1]d)", e.Scale)
}

// Compile returns an Evaluator of e. Once ctx has ended, any long evaluation returns its error.
func Compile(ctx context.Context, e *Expr) Evaluator { return NewBudget(ctx).whole(e) }

func (c *compiler) compile(e *Expr) Evaluator {
	if !c.memoizing && c.memos < maxMemos {
		if column, hashes := e.memoColumn(); column != nil {
			return c.memoize(e, column, hashes)
		}
	}
	switch {
	case e.Op == Column:
		return c.column(e.Column)
	case e.Op == Constant:
		return c.constant(e)
	case e.Op == Or && e.isLookup():
		return c.lookUpAny(e)
	case e.Op == And, e.Op == Or:
		return c.logic(e)
	case e.Op == Case && e.isLookup():
		return c.lookUpCase(e)
	case e.Op == Case:
		return c.choice(e)
	case e.Op == Coalesce:
		return c.coalesce(e)
	case e.Op == Try:
		return c.try(e)
	case e.Op == In:
		return c.in(e)
	case e.Op == Transform, e.Op == Filter:
		return c.mapLists(e)
	case e.Op == Reduce:
		return c.reduce(e)
	}
	bound, err := bind(e)
	if err != nil {
		return func(*vector.Batch, []int32) (*vector.Vector, error) { return nil, err }
	}
	bound.Result = e.Type // which has the session's zone
	call := &call{Bound: bound, buffers: c.take(), args: listOf(c.compileArguments(e)), site: e.Site, Budget: c.Budget, isUDF: e.UDF != nil}
	call.isCheap = e.Op == Call && e.UDF == nil && slices.Contains(cheapOnNumbers, e.Name) &&
		!slices.ContainsFunc(e.Args, func(arg *Expr) bool {
			return !arg.Type.Kind.IsNumber() && (!arg.Type.Kind.HasDate() || e.Type.Kind != vector.Boolean)
		})
	if e.Op == Cast && e.Args[0].Op == Column {
		call.castColumn = e.Args[0].Name
	}
	return call.eval
}

func (c *compiler) column(column int) Evaluator {
	// The batch keeps a whole column, so that cannot lie in a buffer that other terms use.
	whole, some := new(vector.Vector), &c.take().out
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		if rows == nil {
			return b.Load(column, nil, whole)
		}
		return b.Load(column, rows, some)
	}
}

// Evaluate returns the value of an expression without columns.
func Evaluate(e *Expr) (vector.Value, error) { return EvaluateContext(context.Background(), e) }

// EvaluateContext is Evaluate for an expression that may take long.
func EvaluateContext(ctx context.Context, e *Expr) (_ vector.Value, err error) {
	if e.Op == Constant {
		return e.Value, nil
	}
	defer interrupt.Recover(&err)
	v, err := Compile(ctx, e)(&vector.Batch{Len: 1}, nil)
	if err != nil {
		return vector.Value{}, vector.Unnumber(err)
	}
	return v.MeteredValue(0, interrupt.NewMeter(ctx)), nil
}

// ListEvaluator is an Evaluator of several expressions.
type ListEvaluator func(b *vector.Batch, rows []int32) ([]*vector.Vector, error)

// CompileList returns a ListEvaluator of exprs.
func CompileList(ctx context.Context, exprs []*Expr) ListEvaluator {
	return listOf(compileEach(exprs, NewBudget(ctx).whole))
}

func listOf(evaluators []Evaluator) ListEvaluator {
	values := make([]*vector.Vector, len(evaluators))
	return func(b *vector.Batch, rows []int32) (_ []*vector.Vector, err error) {
		for i, evaluate := range evaluators {
			if values[i], err = evaluate(b, rows); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
}

func compileEach(exprs []*Expr, compile func(*Expr) Evaluator) []Evaluator {
	evaluators := make([]Evaluator, len(exprs))
	for i, e := range exprs {
		evaluators[i] = compile(e)
	}
	return evaluators
}

func count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Len
	}
	return len(rows)
}

func (c *compiler) constant(e *Expr) Evaluator {
	scratch := c.take()
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		n := count(b, rows)
		if scratch.repeats != e || n > scratch.repeated.Len() {
			scratch.repeated.MeteredFill(e.Value, n, c.meter)
			scratch.repeats = e
		}
		scratch.view = scratch.repeated.View(0, n)
		return &scratch.view, nil
	}
}

func bind(e *Expr) (functions.Bound, error) {
	if e.Op == Cast {
		if bound, ok := functions.Cast(e.Args[0].Type, e.Type, e.Cast); ok {
			return bound, nil
		}
	} else if function := e.Function(); function != nil {
		return function.Bind(Arguments(e.Args))
	}
	return functions.Bound{}, fmt.Errorf("cannot evaluate %s", e)
}

type call struct {
	functions.Bound
	*buffers
	*Budget
	args  ListEvaluator
	site  int
	isUDF bool
	// isCheap says that it takes less time to give the kernel every row than to leave out the NULLs. It adds none.
	isCheap bool

	castColumn string // what a cast converts, if that is a column
}

func (c *call) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	args, err := c.args(b, rows)
	if err != nil {
		return nil, err
	}
	n := count(b, rows)
	if c.SeesNulls || !c.findNulls(args, n) {
		return &c.out, vector.Renumber(c.run(args, n), rows)
	}
	if c.isCheap && c.run(args, n) == nil { // an error may come from the value in a NULL's place
		c.out.Nulls = c.marked.Unmarked(c.out.Nulls, n)
		return &c.out, nil
	}
	if c.present = c.marked.Rows(c.present, nil, n); len(c.present) == 0 {
		c.padded.Fill(vector.NullValue(c.Result), n)
		return &c.padded, nil
	}
	c.dense.Gather(&vector.Batch{Columns: args}, c.present)
	if err := c.run(c.dense.Columns[:len(args)], c.dense.Len); err != nil {
		return nil, vector.Renumber(vector.Renumber(err, c.present), rows)
	}
	c.padded.Expand(&c.out, c.marked, n)
	return &c.padded, nil
}

func (c *call) run(args []*vector.Vector, n int) error {
	limit := c.limit(n)
	for i := 0; n == 1 && i < len(args); i++ { // a function that does not make its argument larger is never refused
		limit = max(limit, min(held(args[i]), vector.MaxValueBytes))
	}
	c.out.SetLimit(limit)
	c.out.SetMeter(c.meter)
	err := c.apply(args, n)
	if err == nil {
		return nil
	}
	if scale, ok := errors.AsType[*functions.ScaleError](err); ok {
		wrong := &ScaleError{Site: c.site, Scale: scale.Scale}
		if at, ok := errors.AsType[*vector.RowError](err); ok {
			at.Err = wrong
		} else {
			err = wrong
		}
	}
	if at, ok := errors.AsType[*vector.RowError](err); ok && c.castColumn != "" {
		at.Err = fmt.Errorf("%w (column %s)", at.Err, c.castColumn)
	}
	return err
}

// findNulls reports whether any argument is NULL, and if so marks the rows where none is.
func (c *call) findNulls(args []*vector.Vector, n int) bool {
	if !slices.ContainsFunc(args, (*vector.Vector).HasNulls) {
		return false
	}
	c.marked.MarkAll(n)
	for _, arg := range args {
		c.marked.Unmark(arg.Nulls)
	}
	return c.marked.Count() < n
}

func (c *compiler) in(e *Expr) Evaluator {
	var (
		scratch = c.take()
		out     = &scratch.out
		operand = c.compile(e.Args[0])
		values  hashtable.Table
		hasNull bool
	)
	for _, arg := range e.Args[1:] {
		values.Insert([]*vector.Vector{arg.Value.Repeat(1)}, 1)
		hasNull = hasNull || arg.Value.Null
	}
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		v, err := operand(b, rows)
		if err != nil {
			return nil, err
		}
		out.Reset(e.Type, v.Len())
		groups := values.Find(&scratch.probe, []*vector.Vector{v}, v.Len())
		for i, group := range groups {
			out.Ints[i] = vector.Bit(group != hashtable.Missing)
		}
		for i := 0; i < len(groups) && (hasNull || v.HasNulls()); i++ {
			if v.IsNull(i) || hasNull && groups[i] == hashtable.Missing {
				out.SetNull(i)
			}
		}
		return out, nil
	}
}
