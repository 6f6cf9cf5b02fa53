package aggregate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/vector"
)

// ListSection returns the scalar function that runs an aggregate over each list.
func ListSection() functions.Section {
	return functions.Section{
		Title: "Aggregates of lists",
		Intro: "Every aggregate also has a name with `list_` before it: `list_sum(x)` is `list_aggregate(x, 'sum')`, and so are " +
			"`list_avg`, `list_count`, `list_min`, `list_max`, `list_median`, `list_string_agg` and the rest.",
		Scalars: []functions.Scalar{{
			Doc: functions.Doc{
				Name: "list_aggregate", Aliases: []string{"list_aggr", "array_aggregate", "array_aggr", "aggregate"}, Signature: "list_aggregate(list, name, ...)",
				Help:    "The aggregate with a constant name, over the elements in their order. Further constants are passed on to it.",
				Example: "list_aggregate([4, 5], 'string_agg', '+')", Result: "4+5",
			},
			Bind: bindListAggregate,
		}},
	}
}

// ListScalars returns list_aggregate, list_sum and so on, by name.
var ListScalars = sync.OnceValue(func() map[string]*functions.Scalar {
	scalars := ListSection().Scalars
	for name, a := range byName() {
		scalars = append(scalars, functions.Scalar{
			Doc:  functions.Doc{Name: "list_" + name, Signature: "list_" + name + "(list)"},
			Bind: func(args []functions.Arg) (functions.Bound, error) { return bindOverLists(a, args) },
		})
	}
	return functions.ByName(scalars)
})

func bindListAggregate(args []functions.Arg) (functions.Bound, error) {
	if len(args) < 2 || args[1].Type.Kind != vector.Varchar {
		return functions.Bound{}, functions.ErrArguments
	}
	if args[1].Constant == nil {
		return functions.Bound{}, errors.New("the name of the aggregate must be a constant, such as 'sum'")
	}
	a := Named(strings.ToLower(args[1].Constant.Text))
	if a == nil {
		return functions.Bound{}, fmt.Errorf("there is no aggregate named %.60q", args[1].Constant.Text)
	}
	bound, err := bindOverLists(a, slices.Concat(args[:1], args[2:]))
	if err == nil {
		bound.Params = slices.Insert(bound.Params, 1, args[1].Type)
	}
	return bound, err
}

// bindOverLists binds an aggregate to a list and some constants. The kernel reads only the list.
func bindOverLists(a *functions.Aggregate, args []functions.Arg) (functions.Bound, error) {
	if len(args) == 0 {
		return functions.Bound{}, functions.ErrArguments
	}
	list, ok := functions.ListTypeOf(args[0])
	if !ok {
		return functions.Bound{}, functions.ErrArguments
	}
	args = append([]functions.Arg{{Type: list.Element()}}, args[1:]...)
	bound, err := a.Bind(args)
	if err != nil {
		return functions.Bound{}, err
	}
	r := listReducer{ordered: bound.Ordered, create: bound.New}
	for _, arg := range args[1:] {
		if arg.Constant == nil {
			return functions.Bound{}, fmt.Errorf("over a list, the other arguments of %s must be constants", a.Name)
		}
		r.constants = append(r.constants, *arg.Constant)
	}
	params := append([]vector.Type{vector.ListType(bound.Params[0])}, bound.Params[1:]...)
	return functions.Bound{Params: params, Result: bound.Result, Kernel: functions.InSlices(r.reduce)}, nil
}

// A listReducer takes each list of a batch as a group.
type listReducer struct {
	create      func() functions.Accumulator
	ordered     bool
	constants   []vector.Value
	accumulator functions.Accumulator
	lists       functions.Flattener
	columns     []*vector.Vector // the arguments after the elements
}

func (r *listReducer) reduce(args []*vector.Vector, out *vector.Vector) error {
	elements, err := r.lists.Flatten(args[0])
	if err != nil {
		return err
	}
	for _, constant := range r.constants {
		if out.Len() > 1 && elements.Len()*len(constant.Text) > out.Limit() { // a separator is repeated for each element
			return &vector.RowError{Err: vector.ErrTooLarge}
		}
	}
	if r.accumulator == nil {
		r.accumulator = r.create()
	}
	r.accumulator.Clear()
	r.accumulator.Grow(out.Len())
	SetLimits(r.accumulator, out.Meter(), out.Limit())
	const elementsPerUpdate = 1 << 13
	from := 0
	for lists := range slices.Chunk(r.lists.Lists, elementsPerUpdate) {
		out.Meter().Spend(len(lists))
		if err := r.accumulator.Update(lists, r.arguments(elements.Slice(from, from+len(lists)), from)); err != nil {
			if at, ok := errors.AsType[*vector.RowError](err); ok {
				return failureOfList(int(lists[at.Row]), err)
			}
			return failureOfList(int(lists[0]), err)
		}
		from += len(lists)
	}
	results, err := r.accumulator.Finish(0, out.Len())
	if err != nil {
		return r.firstFailure(out.Len(), err)
	}
	out.Share(results)
	return nil
}

// firstFailure numbers the error of Finish, which does not say which group it is about.
func (r *listReducer) firstFailure(groups int, err error) error {
	for g := range groups {
		if _, err := r.accumulator.Finish(g, g+1); err != nil {
			return failureOfList(g, err)
		}
	}
	return err
}

func failureOfList(row int, err error) error {
	if errors.Is(err, vector.ErrValueTooLarge) { // a kernel's limit is higher for fewer rows
		err = vector.ErrTooLarge
	}
	return &vector.RowError{Row: row, Err: vector.Unnumber(err)}
}

// arguments is for some elements, the first of which has a position.
func (r *listReducer) arguments(elements *vector.Vector, first int) []*vector.Vector {
	r.columns = reuseVectors(r.columns, len(r.constants)+int(vector.Bit(r.ordered)))
	for k, constant := range r.constants {
		r.columns[k].Fill(constant, elements.Len())
	}
	if r.ordered {
		positions := r.columns[len(r.constants)]
		positions.Reset(vector.BigInt.Type(), elements.Len())
		for at := range positions.Ints {
			positions.Ints[at] = int64(first + at)
		}
	}
	return append([]*vector.Vector{elements}, r.columns...)
}
