package functions

import (
	"fmt"
	"strings"

	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/vector"
)

func listSortScalars() []Scalar {
	const text = vector.Varchar
	return []Scalar{{
		Doc: Doc{
			Name: "list_sort", Aliases: []string{"array_sort"}, Signature: "list_sort(list [, order [, nulls]])",
			Help:    "The elements in order. The constants are `'ASC'` or `'DESC'`, and `'NULLS LAST'` or `'NULLS FIRST'`.",
			Example: "list_sort([5, NULL, 4])", Result: "[4,5,null]",
		},
		Bind: takesList(1, sameType, sortsLists(false, gatherSorted), text, text),
	}, {
		Doc: Doc{
			Name: "list_reverse_sort", Aliases: []string{"array_reverse_sort"}, Signature: "list_reverse_sort(list [, nulls])",
			Help: "`list_sort(list, 'DESC', nulls)`.", Example: "list_reverse_sort([4, NULL, 5])", Result: "[5,4,null]",
		},
		Bind: takesList(1, sameType, sortsLists(true, gatherSorted), text),
	}, {
		Doc: Doc{
			Name: "list_grade_up", Aliases: []string{"array_grade_up", "grade_up"}, Signature: "list_grade_up(list [, order [, nulls]])",
			Help: "The positions of the elements, in the order of list_sort.", Example: "list_grade_up([6, 4, 5])", Result: "[2,3,1]",
		},
		Bind: takesList(1, always(vector.ListType(vector.BigInt.Type())), sortsLists(false, numberSorted), text, text),
	}, {
		Doc: Doc{
			Name: "list_reverse", Aliases: []string{"array_reverse"}, Signature: "list_reverse(list)",
			Help: "The elements from last to first.", Example: "list_reverse([4, 6, 5])", Result: "[5,6,4]",
		},
		Bind: takesList(1, sameType, selects(func(s *selection, args []*vector.Vector, i int) error {
			for row := args[0].Spans[i].End; row > args[0].Spans[i].Start; row-- {
				s.add(int(row) - 1)
			}
			return nil
		})),
	}}
}

// sortsLists makes a kernel whose result is made from the rows of the elements, in order within each list.
func sortsLists(descending bool, finish func(rows []int32, elements, out *vector.Vector)) kernelMaker {
	return func(args []Arg) (Kernel, error) {
		keys := []rowsort.Key{{Descending: descending}}
		var err error
		options := args[1:]
		if !descending && len(options) > 0 {
			keys[0].Descending, err = chooseOption(options[0], "ASC", "DESC")
			options = options[1:]
		}
		if len(options) > 0 && err == nil {
			keys[0].NullsFirst, err = chooseOption(options[0], "NULLS LAST", "NULLS FIRST")
		}
		var lists Flattener
		var sorter rowsort.Sorter
		var order []int32
		batch := vector.Batch{Columns: make([]*vector.Vector, 1)}
		return InSlices(func(args []*vector.Vector, out *vector.Vector) error {
			elements, err := lists.Flatten(args[0])
			if err != nil {
				return err
			}
			batch.Columns[0], batch.Len = elements, elements.Len()
			copy(out.Spans, lists.Spans)
			order = vector.Sequence(order, 0, batch.Len)
			sorter.Meter = out.Meter()
			sorter.SortRanges(&batch, keys, order, lists.Spans, nil)
			finish(order, elements, out)
			return nil
		}), err
	}
}

// chooseOption reports whether a constant is the second of two options.
func chooseOption(arg Arg, usual, other string) (bool, error) {
	if arg.Constant == nil {
		return false, fmt.Errorf("the order of a list must be a constant: '%s' or '%s'", usual, other)
	}
	option := strings.TrimSuffix(strings.ReplaceAll(strings.ToUpper(arg.Constant.Text), "_", " "), "ENDING")
	if option != usual && option != other && option != "DEFAULT" && !arg.Constant.Null {
		return false, fmt.Errorf("%s is not an order: write '%s' or '%s'", showText(arg.Constant.Text), usual, other)
	}
	return option == other, nil
}

func gatherSorted(rows []int32, elements, out *vector.Vector) { out.Elements().Gather(elements, rows) }

func numberSorted(rows []int32, _, out *vector.Vector) {
	positions := out.Elements()
	positions.Reset(positions.Type, len(rows))
	for _, span := range out.Spans {
		for at := span.Start; at < span.End; at++ {
			positions.Ints[at] = int64(rows[at]) - int64(span.Start) + 1
		}
	}
}
