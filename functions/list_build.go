package functions

import (
	"errors"
	"math"
	"slices"

	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

func listBuildScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "list_value", Aliases: []string{"list_pack", "array_value", "unpivot_list"}, Signature: "list_value(x, ...)",
			Help: "The list of the arguments, NULL or not. Also written `[x, ...]`.", Example: "list_value(1, NULL, 2.5)", Result: "[1.0,null,2.5]",
		},
		Bind: bindListValue,
	}, {
		Doc: Doc{
			Name: "list_concat", Aliases: []string{"list_cat", "array_concat", "array_cat"}, Signature: "list_concat(list, ...)",
			Help:    "The elements of each list in turn, skipping NULL lists, as `concat` and `+` do. `a || b` is NULL if either is.",
			Example: "list_concat([1, 2], NULL, [3])", Result: "[1,2,3]",
		},
		Bind: seeingNulls(bindListConcat),
	}, {
		Doc: Doc{
			Name: "list_append", Aliases: []string{"array_append", "array_push_back"}, Signature: "list_append(list, x)",
			Help: "The list with x after it, NULL or not. A NULL list counts as empty.", Example: "list_append([1, 2], 3)", Result: "[1,2,3]",
		},
		Bind: addsElement(false),
	}, {
		Doc: Doc{
			Name: "list_prepend", Aliases: []string{"array_prepend"}, Signature: "list_prepend(x, list)",
			Help: "Like list_append, with x before the list.", Example: "list_prepend(3, [1, 2])", Result: "[3,1,2]",
		},
		Bind: swapped(addsElement(true)),
	}, {
		Doc:  Doc{Name: "array_push_front", Signature: "array_push_front(list, x)", Help: "`list_prepend(x, list)`.", Example: "array_push_front([1, 2], 3)", Result: "[3,1,2]"},
		Bind: addsElement(true),
	}, {
		Doc: Doc{
			Name: "list_resize", Aliases: []string{"array_resize"}, Signature: "list_resize(list, length [, x])",
			Help: "The list cut to a length, or padded with x or else NULL. A NULL length counts as 0.", Example: "list_resize([1], 3, 0)", Result: "[1,0,0]",
		},
		Bind: nullWithFirst(bindListResize),
	}, {
		Doc: Doc{
			Name: "flatten", Signature: "flatten(lists)", Help: "The elements of each list in a list, skipping NULL lists.",
			Example: "flatten([[1, 2], NULL, [3]])", Result: "[1,2,3]",
		},
		Bind: bindFlatten,
	}, {
		Doc: Doc{
			Name: "list_zip", Aliases: []string{"array_zip"}, Signature: "list_zip(list, ... [, truncate])",
			Help:    "For each position, a struct without names of the lists' elements. Shorter lists are padded with NULL, unless truncate is true. A NULL list counts as empty.",
			Example: "list_zip([1, 2], ['a'])", Result: `[[1,"a"],[2,null]]`,
		},
		Bind: seeingNulls(bindListZip),
	}}
}

func bindListValue(args []Arg) (Bound, error) {
	element, err := commonType("a list", args...)
	if err != nil {
		return Bound{}, err
	}
	list := vector.ListType(element)
	return Bound{Params: slices.Repeat([]vector.Type{element}, len(args)), Result: list, SeesNulls: true, Kernel: newConcatenation()}, list.CheckLimits()
}

// A stack holds the elements of several arguments in one vector, so that a selection can mix them.
type stack struct {
	all   vector.Vector
	spans [][]vector.Span // for each argument, the place of each row's elements
	lists Flattener
}

// load takes each argument as a list, or as one element if that is its type.
func (s *stack) load(element vector.Type, out *vector.Vector, args ...*vector.Vector) (err error) {
	s.all.Reset(element, 0)
	for len(s.spans) < len(args) {
		s.spans = append(s.spans, nil)
	}
	for k, arg := range args {
		spans, start := vector.Resize(s.spans[k], arg.Len()), uint32(s.all.Len())
		if s.spans[k] = spans; arg.Type == element {
			for i := range spans {
				spans[i] = vector.Span{Start: start + uint32(i), End: start + uint32(i) + 1}
			}
		} else if arg, err = s.lists.Flatten(arg); err != nil {
			return err
		} else {
			for i, span := range s.lists.Spans {
				spans[i] = vector.Span{Start: start + span.Start, End: start + span.End}
			}
		}
		if out.Meter().Spend(arg.Len()); s.all.Len()+arg.Len() > maxElements(out)+len(args)*out.Len() {
			return &vector.RowError{Err: vector.ErrTooLarge}
		}
		s.all.Append(arg, nil)
	}
	return nil
}

// newConcatenation returns a kernel that joins its arguments, each of which is a list or an element.
func newConcatenation() Kernel {
	var s selection
	var parts stack
	return func(args []*vector.Vector, out *vector.Vector) error {
		if err := parts.load(out.Type.Element(), out, args...); err != nil {
			return err
		}
		return s.build(out, &parts.all, func(i int) error {
			for _, spans := range parts.spans {
				s.addSpan(spans[i])
			}
			return nil
		})
	}
}

func bindListConcat(args []Arg) (Bound, error) {
	if len(args) == 0 {
		return Bound{}, ErrArguments
	}
	list, err := commonList(args...)
	return Bound{Params: slices.Repeat([]vector.Type{list}, len(args)), Result: list, Kernel: newConcatenation()}, err
}

// listsOrText chooses a form for lists if an argument is one and none is text.
func listsOrText(ofLists, ofText binder) binder {
	return func(args []Arg) (Bound, error) {
		has := func(kind vector.Kind) bool {
			return slices.ContainsFunc(args, func(arg Arg) bool { return arg.Type.Kind == kind })
		}
		if has(vector.List) && !has(vector.Varchar) {
			return ofLists(args)
		}
		return ofText(args)
	}
}

func addsElement(atStart bool) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != 2 {
			return Bound{}, ErrArguments
		}
		list, err := commonList(args[0], listOf(args[1]))
		bound := Bound{Params: []vector.Type{list, list.Element()}, Result: list, SeesNulls: true, Kernel: newConcatenation()}
		if join := bound.Kernel; atStart {
			bound.Kernel = func(args []*vector.Vector, out *vector.Vector) error {
				return join([]*vector.Vector{args[1], args[0]}, out)
			}
		}
		return bound, err
	}
}

func bindListResize(args []Arg) (Bound, error) {
	if len(args) < 2 || len(args) > 3 || !Accepts(vector.BigInt, args[1]) {
		return Bound{}, ErrArguments
	}
	padding := Arg{}
	if len(args) == 3 {
		padding = listOf(args[2])
	}
	list, err := commonList(args[0], padding)
	var s selection
	var parts stack
	return Bound{Params: []vector.Type{list, vector.BigInt.Type(), list.Element()}[:len(args)], Result: list, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		if err := parts.load(list.Element(), out, slices.Concat(args[:1], args[2:])...); err != nil {
			return err
		}
		return s.build(out, &parts.all, func(i int) error {
			length, span, padding := args[1].Ints[i], parts.spans[0][i], -1
			if args[0].IsNull(i) || args[1].IsNull(i) {
				return nil
			} else if length < 0 {
				return errors.New("the length of a list cannot be negative")
			} else if err := checkBuiltLength(uint64(length), len(s.rows), s.most); err != nil {
				return err
			}
			if len(args) == 3 {
				padding = int(parts.spans[1][i].Start)
			}
			s.addSpan(sliceSpan(span, 1, length))
			for range int(length) - span.Len() {
				s.add(padding)
			}
			return nil
		})
	}}, err
}

func selectRepeated(s *selection, args []*vector.Vector, i int) error {
	span, times := args[0].Spans[i], min(max(args[1].Ints[i], 0), math.MaxInt32)
	err := checkBuiltLength(uint64(times)*uint64(span.Len()), len(s.rows), s.most)
	for ; err == nil && times > 0 && span.Len() > 0; times-- {
		s.addSpan(span)
	}
	return err
}

func bindFlatten(args []Arg) (Bound, error) {
	outer, ok := listTypesOf(args)
	if len(args) != 1 || !ok {
		return Bound{}, ErrArguments
	}
	inner, ok := ListTypeOf(Arg{Type: outer[0].Element()})
	if !ok {
		return Bound{}, ErrArguments
	}
	var s selection
	return Bound{Params: []vector.Type{vector.ListType(inner)}, Result: inner, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		lists := args[0].Elements()
		return s.build(out, lists.Elements(), func(i int) error {
			for at := args[0].Spans[i].Start; at < args[0].Spans[i].End && len(s.rows) <= s.most; at++ {
				s.addSpan(spanAt(lists, int(at)))
			}
			return nil
		})
	}}, nil
}

func bindListZip(args []Arg) (Bound, error) {
	n := len(args)
	if n > 0 && args[n-1].Type.Kind == vector.Boolean {
		n--
	}
	params, ok := listTypesOf(args[:n])
	if n == 0 || !ok {
		return Bound{}, ErrArguments
	}
	result := vector.ListType(vector.StructType(lists.Map(params, func(list vector.Type) vector.Column { return vector.Column{Type: list.Element()} })...))
	var s selection
	var lengths []int
	return Bound{Params: append(params, typesOf(args[n:])...), Result: result, Kernel: func(args []*vector.Vector, out *vector.Vector) error {
		lengths = vector.Resize(lengths, out.Len())
		for i := range lengths {
			least, most := math.MaxInt, 0
			for _, list := range args[:n] {
				least, most = min(least, spanAt(list, i).Len()), max(most, spanAt(list, i).Len())
			}
			if lengths[i] = most; len(args) > n && !args[n].IsNull(i) && args[n].Ints[i] != 0 {
				lengths[i] = least
			}
		}
		for k, list := range args[:n] {
			if err := s.choose(out, func(i int) error {
				for position := range lengths[i] {
					s.add(int(nthRow(spanAt(list, i), int64(position)+1)))
				}
				return nil
			}); err != nil {
				return err
			}
			out.Elements().Children[k].GatherOrNull(list.Elements(), s.rows)
		}
		out.Elements().Structs = len(s.rows)
		return nil
	}}, result.CheckLimits()
}
