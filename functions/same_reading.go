package functions

import (
	"github.com/mrql/mrql/vector"
)

// SameReading is the function by which the planner requires that an expression gives one result for a date as it is
// written and as it prints. It takes the two results, the cell, the column's name, and whether a NULL yields to the other result.
const SameReading = "same_reading"

func readingScalars() []Scalar {
	return []Scalar{{Doc: Doc{Name: SameReading, Signature: "a text function of a date"}, Bind: bindSameReading}}
}

func bindSameReading(args []Arg) (Bound, error) {
	const written, printed, cell, column, nullYields = 0, 1, 2, 3, 4
	if len(args) != nullYields+1 || args[written].Type != args[printed].Type {
		return Bound{}, ErrArguments
	}
	bound := Bound{Params: typesOf(args), Result: args[written].Type, SeesNulls: true}
	bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
		a, b := args[written], args[printed]
		for i := range out.Len() {
			switch yields := args[nullYields].Ints[i] != 0; {
			case a.IsNull(i) && (yields || b.IsNull(i)):
				out.Set(i, b, i)
			case yields && b.IsNull(i), !a.IsNull(i) && !b.IsNull(i) && a.Compare(i, b, i) == 0:
				out.Set(i, a, i)
			default:
				return ambiguityAt(i, "column %s: %s prints otherwise than it is written, and a text function gives %s for the one and %s for the other; "+
					"write %[1]s::VARCHAR or strftime for the printed form, or make the column VARCHAR with types for the written one",
					args[column].Text(i), showValue(args[cell], i), showValue(b, i), showValue(a, i))
			}
		}
		return nil
	}
	return bound, nil
}
