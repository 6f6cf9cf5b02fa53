package expr

import (
	"context"
	"math"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Every term of an expression needs buffers as long as the rows that it is given. Where more than
// manyTerms are in use at once, it is given few rows at a time, to hold about maxCells values in all.
const (
	manyTerms = 256
	maxCells  = 1 << 19
)

// The terms whose values may have any size share sizedBytes, and one alone may take maxTermBytes.
const (
	sizedBytes   = 8 * vector.BatchBytes
	maxTermBytes = 2 * vector.BatchBytes
)

// A Budget bounds the memory of expressions whose buffers are in use at the same time.
// A term that would exceed its share returns vector.ErrTooLarge, and Parts then tries fewer rows.
type Budget struct {
	meter        *interrupt.Meter
	terms, sized int
	valueBytes   int
}

// NewBudget returns a Budget for one goroutine. Once ctx has ended, any long evaluation returns its error.
func NewBudget(ctx context.Context) *Budget {
	return &Budget{meter: interrupt.NewMeter(ctx), valueBytes: vector.ValueLimit(ctx)}
}

// rows returns the most rows that may be evaluated at once.
func (g *Budget) rows() int {
	if g.terms <= manyTerms {
		return math.MaxInt
	}
	return max(maxCells/g.terms, 1)
}

// limit returns the bytes that one term's values may take for some rows.
func (g *Budget) limit(rows int) int {
	if rows <= 1 {
		return g.valueBytes
	}
	return min(sizedBytes/max(g.sized, 1), maxTermBytes)
}

// compile returns an Evaluator with buffers of its own, which may return vector.ErrTooLarge.
func (g *Budget) compile(e *Expr, compile func(*compiler, *Expr) Evaluator) Evaluator {
	c := compiler{Budget: g}
	evaluate := compile(&c, e)
	g.terms, g.sized = g.terms+len(c.stack), g.sized+c.mostSized
	return evaluate
}

// whole returns an Evaluator that joins the results of as many parts as it takes.
func (g *Budget) whole(e *Expr) Evaluator {
	evaluate := g.compile(e, (*compiler).compile)
	if e.Op == Column {
		return evaluate
	}
	var parts Parts
	var joined vector.Vector
	return func(b *vector.Batch, rows []int32) (result *vector.Vector, err error) {
		defer interrupt.Recover(&err)
		err = parts.Each(b, rows, g.rows(), func(part *vector.Batch, rows []int32) error {
			v, err := evaluate(part, rows)
			switch {
			case err != nil:
				return err
			case part == b:
				result = v
				return nil
			case result == nil:
				result = &joined
				joined.Reset(v.Type, 0)
			}
			if joined.Size()+v.RangeSize(0, v.Len()) > g.valueBytes+maxTermBytes {
				return vector.ErrValueTooLarge
			}
			joined.Append(v, nil)
			return nil
		})
		return result, err
	}
}

// Map returns a function that evaluates some expressions for a batch, and passes their values to emit with the rows that they are of.
// Those are the batch itself, or else runs of its rows whose values fit.
func (g *Budget) Map(exprs []*Expr, emit func(rows *vector.Batch, values []*vector.Vector) error) func(*vector.Batch) error {
	all := listOf(compileEach(exprs, func(e *Expr) Evaluator { return g.compile(e, (*compiler).compileMeasured) }))
	evaluate := func(b *vector.Batch) (_ []*vector.Vector, err error) {
		defer interrupt.Recover(&err)
		return all(b, nil)
	}
	var parts Parts
	return func(b *vector.Batch) error {
		return parts.Each(b, nil, g.rows(), func(part *vector.Batch, _ []int32) error {
			values, err := evaluate(part)
			if err != nil {
				return err
			}
			return emit(part, values)
		})
	}
}

// compileMeasured compiles a term whose values may be copied. Since rows can share their text
// and elements, as those of a constant or a join do, a copy can be far larger than the term's memory.
func (c *compiler) compileMeasured(e *Expr) Evaluator {
	const shortConstant = 64
	evaluate := c.compile(e)
	if !e.Type.Kind.HasAnySize() || e.Op == Constant && len(e.Value.Text) <= shortConstant {
		return evaluate
	}
	c.countSized()
	exists := e.Op == Column || e.Op == Constant
	return func(b *vector.Batch, rows []int32) (*vector.Vector, error) {
		v, err := evaluate(b, rows)
		if err != nil {
			return nil, err
		}
		if n := v.Len(); n > 0 && (n > 1 || !exists) && isTooLarge(v, c.limit(n)) {
			return nil, vector.Renumber(&vector.RowError{Err: vector.ErrTooLarge}, rows)
		}
		return v, nil
	}
}

// isTooLarge measures few rows beyond the limit, since each may take long.
// One value that is no larger than the memory that holds it is never too large.
func isTooLarge(v *vector.Vector, limit int) bool {
	first, n := v.RangeSize(0, 1), v.Len()
	if n == 1 {
		return first > max(limit, held(v))
	}
	return first > limit || vector.Fit(n, limit, v.RangeSize) < n
}

// held returns about the memory that a vector's rows lie in.
func held(v *vector.Vector) int {
	size := len(v.Data) + 17*v.Len()
	for _, child := range v.Children {
		size += held(child)
	}
	return size
}

func (c *compiler) countSized() {
	c.sized++
	c.mostSized = max(c.mostSized, c.sized)
}

// compileArguments measures those that a call may copy. A list is not copied to look something up in it.
func (c *compiler) compileArguments(e *Expr) []Evaluator {
	if !e.Type.Kind.HasAnySize() {
		return compileEach(e.Args, c.compile)
	}
	c.countSized()
	return compileEach(e.operands(), func(arg *Expr) Evaluator {
		if arg.Type.Kind.IsNested() && !e.Type.Kind.IsNested() && len(e.Args) > 1 {
			return c.compile(arg)
		}
		return c.compileMeasured(arg)
	})
}

// operands returns a call's arguments, or all those of a chain of ||, whose kernel takes any number.
func (e *Expr) operands() []*Expr {
	joinsTexts := func(e *Expr) bool {
		return e.Op == Call && e.Name == "||" && e.UDF == nil && e.Type.Kind == vector.Varchar
	}
	if !joinsTexts(e) {
		return e.Args
	}
	var all []*Expr
	var add func(*Expr)
	add = func(e *Expr) {
		if !joinsTexts(e) {
			all = append(all, e)
			return
		}
		for _, arg := range e.Args {
			add(arg)
		}
	}
	add(e)
	return all
}

// isSmall reports whether e has at most manyTerms, not counting the values of IN, which are in one table.
func (e *Expr) isSmall() bool {
	terms := 0
	e.Walk(func(e *Expr) {
		if terms++; e.Op == In {
			terms -= len(e.Args) - 1
		}
	})
	return terms <= manyTerms
}
