package functions

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mrql/mrql/vector"
)

// This file holds what the functions of lists share. Their kernels choose rows
// of the elements and leave the copying to vector, so each serves every element type.

// ListTypeOf returns the LIST that an argument is taken as, and whether there is one.
func ListTypeOf(arg Arg) (vector.Type, bool) {
	if arg.Type.Kind == vector.Null || arg.Type.Kind == vector.JSON {
		return vector.ListType(arg.Type), true
	}
	return arg.Type, arg.Type.Kind == vector.List
}

// takesList binds a function of a list and then of some kinds. Only the first required parameters must be given.
func takesList(required int, result func(list vector.Type) vector.Type, newKernel kernelMaker, others ...vector.Kind) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) < required || len(args) > 1+len(others) {
			return Bound{}, ErrArguments
		}
		list, ok := ListTypeOf(args[0])
		if !ok {
			return Bound{}, ErrArguments
		}
		bound, err := prepares(vector.Null, func(rest []Arg) (Kernel, error) {
			return newKernel(append([]Arg{{Type: list}}, rest...))
		}, others[:len(args)-1]...)(args[1:])
		bound.Params, bound.Result = slices.Insert(bound.Params, 0, list), result(list)
		return bound, err
	}
}

func listTypesOf(args []Arg) (types []vector.Type, ok bool) {
	for _, arg := range args {
		t, ok := ListTypeOf(arg)
		if !ok {
			return nil, false
		}
		types = append(types, t)
	}
	return types, true
}

// commonList returns the LIST in which some lists meet. Elements of any type meet JSON as JSON.
func commonList(args ...Arg) (vector.Type, error) {
	types, ok := listTypesOf(args)
	if !ok {
		return vector.Type{}, ErrArguments
	}
	args = slices.Clone(args)
	for i, t := range types {
		if args[i].Type != t {
			args[i] = Arg{Type: t}
		}
	}
	common, err := commonType("a function of lists", args...)
	if json := vector.ListType(vector.JSONType()); err != nil && slices.Contains(types, json) {
		return json, nil
	}
	return common, err
}

// listOf returns the list whose one element is an argument.
func listOf(arg Arg) Arg {
	list := Arg{Type: vector.ListType(arg.Type)}
	if arg.Constant != nil {
		list.Constant = new(vector.NestedValue(list.Type, *arg.Constant))
	}
	return list
}

// givesList makes a form's result a list of what it names.
func givesList(form binder) binder {
	return func(args []Arg) (Bound, error) {
		bound, err := form(args)
		bound.Result = vector.ListType(bound.Result)
		return bound, err
	}
}

// seeingNulls passes NULL arguments to a form's kernel.
func seeingNulls(form binder) binder {
	return func(args []Arg) (Bound, error) {
		bound, err := form(args)
		bound.SeesNulls = true
		return bound, err
	}
}

// nullWithFirst is seeingNulls for a form whose result is NULL wherever its first argument is.
func nullWithFirst(form binder) binder {
	return func(args []Arg) (Bound, error) {
		bound, err := seeingNulls(form)(args)
		kernel := bound.Kernel
		bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
			if err := kernel(args, out); err != nil {
				return err
			}
			for i, null := range args[0].Nulls {
				if null {
					out.SetNull(i)
				}
			}
			return nil
		}
		return bound, err
	}
}

func sameType(t vector.Type) vector.Type { return t }

func always(t vector.Type) func(vector.Type) vector.Type {
	return func(vector.Type) vector.Type { return t }
}

// commonType is Unify with an error that names the types.
func commonType(what string, args ...Arg) (vector.Type, error) {
	for n := range args {
		if common, ok := Unify(args[:len(args)-n]); ok && n == 0 {
			return common, nil
		} else if ok {
			return common, fmt.Errorf("%s cannot mix %s and %s: cast them to one type", what, common, args[len(args)-n].Type)
		}
	}
	return vector.Null.Type(), nil
}

// maxElements returns how many elements a kernel may build for the lists of out.
func maxElements(out *vector.Vector) int { return out.Limit() / 8 }

// hasTooMany reports whether some number of elements is over maxElements. A loop that asks it can be interrupted.
func hasTooMany(out *vector.Vector, elements int) bool { return out.Exceeds(8 * elements) }

// checkBuiltLength returns an error unless a list of n elements may be built after some others.
func checkBuiltLength(n uint64, before, most int) error {
	if n > uint64(most) || before+int(n) > most {
		return vector.ErrTooLarge
	}
	return nil
}

// sliceElements is about the most elements that a kernel takes from InSlices at once.
const sliceElements = 1 << 17

// InSlices gives a kernel few rows at a time where their lists are long. Rows may share their
// elements, as a constant's do, so memory for each element of each row could otherwise be huge.
func InSlices(kernel Kernel) Kernel { return Sliced(kernel, sliceEnd) }

// Sliced gives a kernel the rows of a batch a slice at a time. sliceEnd chooses where each ends, of n rows.
func Sliced(kernel Kernel, sliceEnd func(args []*vector.Vector, from, n int) int) Kernel {
	var part vector.Vector
	return func(args []*vector.Vector, out *vector.Vector) error {
		n := out.Len()
		if sliceEnd(args, 0, n) == n {
			return kernel(args, out)
		}
		views := make([]*vector.Vector, len(args))
		out.Reset(out.Type, 0)
		for from, size := 0, 0; from < n; from = out.Len() {
			to := sliceEnd(args, from, n)
			for k, arg := range args {
				views[k] = arg.Slice(from, to)
			}
			part.Reset(out.Type, to-from)
			part.InheritLimits(out)
			if err := kernel(views, &part); err != nil {
				if at, ok := errors.AsType[*vector.RowError](err); ok {
					at.Row += from
				}
				return err
			}
			if out.Type.Kind.HasAnySize() {
				if size += part.RangeSize(0, to-from); size > out.Limit() {
					return &vector.RowError{Row: from, Err: vector.ErrTooLarge}
				}
			}
			out.Append(&part, nil)
		}
		return nil
	}
}

func sliceEnd(args []*vector.Vector, from, to int) int {
	for _, arg := range args {
		for i, total := from, 0; i < to && arg.Type.Kind.HasElements(); i++ {
			if total += arg.Spans[i].Len(); total > sliceElements {
				to = i + 1
			}
		}
	}
	return to
}

// A selection builds lists out of rows of another vector. The row -1 stands for NULL.
type selection struct {
	rows []int32
	most int // rows
}

func (s *selection) add(row int) { s.rows = append(vector.Reserve(s.rows, 1), int32(row)) }

func (s *selection) addSpan(span vector.Span) {
	s.rows = vector.Reserve(s.rows, span.Len())
	for row := span.Start; row < span.End; row++ {
		s.rows = append(s.rows, int32(row))
	}
}

func (s *selection) addMarked(span vector.Span, marked []bool) {
	end := len(s.rows)
	rows := slices.Grow(s.rows, span.Len())[:end+span.Len()]
	for row := span.Start; row < span.End; row++ {
		rows[end] = int32(row)
		end += int(vector.Bit(marked[row]))
	}
	s.rows = rows[:end]
}

// build sets each list of out to the rows of source that fill adds for it.
func (s *selection) build(out, source *vector.Vector, fill func(i int) error) error {
	err := s.choose(out, fill)
	if err == nil {
		out.Elements().GatherOrNull(source, s.rows)
	}
	return err
}

// choose is build, except that it leaves the elements to the caller.
func (s *selection) choose(out *vector.Vector, fill func(i int) error) error {
	s.rows, s.most = s.rows[:0], maxElements(out)
	for i := range out.Spans {
		start := len(s.rows)
		err := fill(i)
		if out.Meter().Spend(len(s.rows) - start); len(s.rows) > s.most {
			err = vector.ErrTooLarge
		}
		if err != nil {
			return &vector.RowError{Row: i, Err: err}
		}
		out.Spans[i] = vector.Span{Start: uint32(start), End: uint32(len(s.rows))}
	}
	return nil
}

// selects makes a kernel whose lists hold some elements of its first argument.
func selects(fill func(s *selection, args []*vector.Vector, i int) error) kernelMaker {
	return func([]Arg) (Kernel, error) {
		var s selection
		return func(args []*vector.Vector, out *vector.Vector) error {
			return s.build(out, args[0].Elements(), func(i int) error { return fill(&s, args, i) })
		}, nil
	}
}

// spanAt returns the span of list i, which is empty for NULL.
func spanAt(lists *vector.Vector, i int) vector.Span {
	if lists.IsNull(i) {
		return vector.Span{}
	}
	return lists.Spans[i]
}

// Flattener lays the elements of some lists end to end, as the rows of a table.
type Flattener struct {
	// Lists holds the number of the list that each element is in.
	Lists []uint32
	// Spans holds the place of each list among the elements.
	Spans []vector.Span

	rows     []int32
	elements vector.Vector
}

// Flatten returns the elements of each list in turn, valid until the next call. A NULL list has none.
func (f *Flattener) Flatten(lists *vector.Vector) (*vector.Vector, error) {
	total, inOrder := 0, true
	f.Spans = vector.Resize(f.Spans, lists.Len())
	for i := range lists.Spans {
		span := spanAt(lists, i)
		inOrder = inOrder && (int(span.Start) == total || span.Len() == 0)
		f.Spans[i] = vector.Span{Start: uint32(total), End: uint32(total + span.Len())}
		if total += span.Len(); total > vector.MaxValueBytes/8 {
			return nil, &vector.RowError{Row: i, Err: vector.ErrTooLarge}
		}
	}
	f.Lists = vector.Resize(f.Lists, total)
	for i, span := range f.Spans {
		for at := span.Start; at < span.End; at++ {
			f.Lists[at] = uint32(i)
		}
	}
	if inOrder && total == lists.Elements().Len() {
		return lists.Elements(), nil
	}
	f.rows = lists.ElementRows(f.rows)
	f.elements.Gather(lists.Elements(), f.rows)
	return &f.elements, nil
}
