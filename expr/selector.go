package expr

import (
	"context"

	"github.com/mrql/mrql/internal/kernels/primitive"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// Selector returns, in increasing order, the rows for which a condition is
// true, out of the listed ones or of all if rows is nil. The result is never
// nil, and is valid until the next call.
type Selector func(b *vector.Batch, rows []int32) ([]int32, error)

// CompileSelector returns a Selector of a BOOLEAN expression.
func CompileSelector(ctx context.Context, condition *Expr) Selector {
	compile := func(term *Expr) Selector { return CompileSelector(ctx, term) }
	if column := condition.testedColumn(); column != nil {
		return selectByCode(ctx, condition, column)
	}
	if condition.Op == And && condition.isSmall() {
		return selectAll(lists.Map(joinTests(condition.Args), compile))
	}
	if _, hashes := condition.memoColumn(); condition.Op == Or && len(condition.Args) <= longChain && condition.isSmall() && !condition.isLookup() && !hashes {
		return selectAny(lists.Map(condition.Args, compile))
	}
	return selectTrue(ctx, condition)
}

func selectTrue(ctx context.Context, condition *Expr) Selector {
	return selectBetween(Compile(ctx, condition), 1, 1, nil)
}

// selectBetween selects the rows whose values are integers in a range. It leaves those of over 64 bits to another Selector.
func selectBetween(evaluate Evaluator, least, most int64, wide Selector) Selector {
	var marked primitive.Mask
	var selected []int32
	return func(b *vector.Batch, rows []int32) ([]int32, error) {
		v, err := evaluate(b, rows)
		if err != nil {
			return nil, err
		}
		if v.IsWide() {
			return wide(b, rows)
		}
		marked.MarkBetween(v.Ints, least, most)
		marked.Unmark(v.Nulls)
		selected = marked.Rows(selected, rows, len(v.Ints))
		return selected, nil
	}
}

func selectAll(selectors []Selector) Selector {
	return func(b *vector.Batch, rows []int32) (_ []int32, err error) {
		for _, narrow := range selectors {
			if len(rows) == b.Len {
				rows = nil
			}
			if rows, err = narrow(b, rows); len(rows) == 0 {
				break
			}
		}
		return rows, err
	}
}

func selectAny(selectors []Selector) Selector {
	var (
		found, among []bool // for each row of the batch, and of those that were open
		marked       primitive.Mask
		open         []int32
	)
	return func(b *vector.Batch, rows []int32) ([]int32, error) {
		found = vector.Extend(found[:0], b.Len)
		for i, selectRows := range selectors {
			selected, err := selectRows(b, rows)
			if err != nil {
				return nil, err
			}
			for _, row := range selected {
				found[row] = true
			}
			n := count(b, rows)
			if len(selected) == n || i == len(selectors)-1 {
				break
			}
			if len(selected) == 0 {
				continue
			}
			if marked.MarkAll(n); rows == nil {
				marked.Unmark(found)
			} else {
				among = vector.Resize(among, n)
				primitive.Gather(among, found, rows)
				marked.Unmark(among)
			}
			open = marked.Rows(open, rows, n)
			rows = open
		}
		marked.MarkAll(b.Len)
		marked.Unmark(found)
		marked.Invert(b.Len)
		open = marked.Rows(open, nil, b.Len)
		return open, nil
	}
}
