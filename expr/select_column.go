package expr

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// usesPerComparedCode is usesPerCode where the values are only compared with two integers.
const usesPerComparedCode = 16

// harmlessTests lists the functions that may be tried on values that no row has, since they take little time and memory.
var harmlessTests = []string{"=", "<>", "<", "<=", ">", ">=", "is null", "is distinct from", "not", "like"}

// testedColumn returns the column that a condition only tests against constants, or nil.
func (e *Expr) testedColumn() (column *Expr) {
	if e.Contains(func(e *Expr) bool {
		switch e.Op {
		case Column:
			column = cmp.Or(column, e)
			return e.Column != column.Column || e.Type.Kind.IsNested()
		case Call:
			return e.UDF != nil || !slices.Contains(harmlessTests, e.Name)
		}
		return e.Op != Constant && e.Op != And && e.Op != Or && e.Op != In
	}) {
		return nil
	}
	return column
}

// joinTests makes one term of neighbours in an AND that test the same column.
func joinTests(terms []*Expr) (joined []*Expr) {
	for len(terms) > 0 {
		term, column, n := terms[0], terms[0].testedColumn(), 1
		for column != nil && n < len(terms) && Equal(terms[n].testedColumn(), column) {
			n++
		}
		if n > 1 {
			term = &Expr{Op: And, Type: vector.Boolean.Type(), Args: terms[:n]}
		}
		joined, terms = append(joined, term), terms[n:]
	}
	return joined
}

// integerRange returns the range that a test of one column allows its Ints, if that is all that it does.
func (e *Expr) integerRange() (least, most int64, ok bool) {
	least, most = math.MinInt64, math.MaxInt64
	if e.Op == And {
		for _, term := range e.Args {
			low, high, ok := term.integerRange()
			if least, most = max(least, low), min(most, high); !ok {
				return 0, 0, false
			}
		}
		return least, most, true
	}
	if e.Op != Call || len(e.Args) != 2 || !slices.Contains([]string{"=", "<", "<=", ">", ">="}, e.Name) {
		return 0, 0, false
	}
	column, constant := e.ComparedWithConstant(e.Name)
	if column == nil || column.Op != Column {
		return 0, 0, false
	}
	x, kind := constant.Value.Int, column.Type.Kind
	isInteger := kind == vector.BigInt || kind.HasDate() || kind == vector.Decimal && constant.Value.High == x>>63
	if !isInteger || constant.Value.Null || x == least || x == most {
		return 0, 0, false
	}
	step := vector.Bit(!strings.HasSuffix(e.Name, "="))
	switch {
	case e.Name == "=":
		return x, x, true
	case (e.Name[0] == '<') == (column == e.Args[0]):
		return least, x - step, true
	}
	return x + step, most, true
}

// selectByValue is for a test of one column. It is the slower way if this many rows share a code.
func selectByValue(ctx context.Context, test, column *Expr) (_ Selector, uses int) {
	if least, most, ok := test.integerRange(); ok {
		return selectBetween(Compile(ctx, column), least, most, selectTrue(ctx, test)), usesPerComparedCode
	}
	if test.Op == And && test.isSmall() {
		return selectAll(lists.Map(test.Args, func(term *Expr) Selector { return selectTrue(ctx, term) })), usesPerCode
	}
	return selectTrue(ctx, test), usesPerCode
}

// selectByCode is selectByValue, unless the column's codes are the quicker way.
func selectByCode(ctx context.Context, test, column *Expr) Selector {
	byValue, uses := selectByValue(ctx, test, column)
	var ofValues Selector // for a batch that has only the column
	filter := vector.CodeFilter{Column: column.Column, Uses: uses, Test: func(values *vector.Vector) ([]int32, error) {
		if ofValues == nil {
			only := NewColumn(0, column.Name, column.Type)
			ofValues, _ = selectByValue(ctx, test.Replace(func(e *Expr) *Expr {
				if e.Op == Column {
					return only
				}
				return nil
			}), only)
		}
		return ofValues(&vector.Batch{Columns: []*vector.Vector{values}, Len: values.Len()}, nil)
	}}
	return func(b *vector.Batch, rows []int32) ([]int32, error) {
		if selected := filter.Select(b, rows); selected != nil {
			return selected, nil
		}
		return byValue(b, rows)
	}
}
