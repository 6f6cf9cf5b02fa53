package expr

import "github.com/mrql/mrql/vector"

// Selector returns, in increasing order, the rows for which a condition is
// true, out of the listed ones or of all if rows is nil. The result is never
// nil, and is valid until the next call.
type Selector func(b *vector.Batch, rows []int32) ([]int32, error)

// CompileSelector returns a Selector of a BOOLEAN expression.
func CompileSelector(condition *Expr) Selector {
	if condition.Op == And && condition.isSmall() {
		return selectAll(condition.Args)
	}
	evaluate, selected := Compile(condition), []int32{}
	return func(b *vector.Batch, rows []int32) ([]int32, error) {
		v, err := evaluate(b, rows)
		if err != nil {
			return nil, err
		}
		selected = trueRows(selected, v)
		if rows != nil {
			for i, place := range selected {
				selected[i] = rows[place]
			}
		}
		return selected, nil
	}
}

func selectAll(conditions []*Expr) Selector {
	selectors := make([]Selector, len(conditions))
	for i, condition := range conditions {
		selectors[i] = CompileSelector(condition)
	}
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

// trueRows returns the rows of a BOOLEAN that are true, in dst's memory.
func trueRows(dst []int32, v *vector.Vector) []int32 {
	dst = vector.Resize(dst, len(v.Ints))
	kept := 0
	for i, x := range v.Ints {
		dst[kept] = int32(i)
		kept += int(x & vector.Bit(!v.IsNull(i)))
	}
	return dst[:kept]
}
