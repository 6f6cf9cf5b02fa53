package functions

import (
	"slices"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

func listSetScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "list_distinct", Aliases: []string{"array_distinct"}, Signature: "list_distinct(list)",
			Help: "The first element of each value but NULL, in order.", Example: "list_distinct([5, 4, NULL, 5])", Result: "[5,4]",
		},
		Bind: takesSets(1, sameType, (*setOperation).distinct),
	}, {
		Doc: Doc{
			Name: "list_unique", Aliases: []string{"array_unique"}, Signature: "list_unique(list)",
			Help: "The number of distinct values but NULL.", Example: "list_unique([5, 4, NULL, 5])", Result: "2",
		},
		Bind: takesSets(1, always(vector.BigInt.Type()), (*setOperation).count),
	}, {
		Doc: Doc{
			Name: "list_intersect", Aliases: []string{"array_intersect"}, Signature: "list_intersect(list, other)",
			Help: "The elements of list_distinct that the other list has too. A NULL list has none.", Example: "list_intersect([5, 4, 5, 6], [4, 5])", Result: "[5,4]",
		},
		Bind: nullWithFirst(takesSets(2, sameType, (*setOperation).intersect)),
	}, {
		Doc: Doc{
			Name: "list_has_any", Aliases: []string{"array_has_any"}, Signature: "list_has_any(list, other)",
			Help: "Whether the lists share an element but NULL. Also written `list && other`.", Example: "list_has_any([4, 5], [5, 6])", Result: "true",
		},
		Bind: hasElements(false),
	}, {
		Doc: Doc{
			Name: "list_has_all", Aliases: []string{"array_has_all"}, Signature: "list_has_all(list, other)",
			Help:    "Whether the list has every element of the other but NULL. Also written `list @> other` and `other <@ list`.",
			Example: "list_has_all([4, 5], [5, 6])", Result: "false",
		},
		Bind: hasElements(true),
	}}
}

// takesSets binds a function of n lists of one type.
func takesSets(n int, result func(list vector.Type) vector.Type, run func(s *setOperation, args []*vector.Vector, out *vector.Vector) error) binder {
	return func(args []Arg) (Bound, error) {
		if len(args) != n {
			return Bound{}, ErrArguments
		}
		list, err := commonList(args...)
		var s setOperation
		return Bound{Params: slices.Repeat([]vector.Type{list}, n), Result: result(list), Kernel: InSlices(func(args []*vector.Vector, out *vector.Vector) error {
			s.meter = out.Meter()
			return run(&s, args, out)
		})}, err
	}
}

type setOperation struct {
	elementSets
	selection selection
	other     numberedElements
	probe     hashtable.Probe
	searcher  searcher
	searched  []vector.Span // for each of the other's elements
	found     []bool
}

// markDistinct is fill, except that it marks no NULL as first.
func (s *setOperation) markDistinct(lists *vector.Vector) (*vector.Vector, error) {
	elements, err := s.fill(lists)
	if err != nil {
		return nil, err
	}
	for at, null := range elements.Nulls {
		s.first[at] = s.first[at] && !null
	}
	return elements, nil
}

func (s *setOperation) distinct(args []*vector.Vector, out *vector.Vector) error {
	elements, err := s.markDistinct(args[0])
	if err != nil {
		return err
	}
	return s.keepFirst(elements, out)
}

func (s *setOperation) keepFirst(elements, out *vector.Vector) error {
	return s.selection.build(out, elements, func(i int) error {
		s.selection.addMarked(s.Spans[i], s.first)
		return nil
	})
}

func (s *setOperation) count(args []*vector.Vector, out *vector.Vector) error {
	if _, err := s.markDistinct(args[0]); err != nil {
		return err
	}
	clear(out.Ints)
	for at, first := range s.first {
		out.Ints[s.Lists[at]] += vector.Bit(first)
	}
	return nil
}

// maxComparisons is how many comparisons cost as much as to hash one element.
const maxComparisons = 6

// lookUp returns the elements of some lists. It sets found to whether each is in its row of the lists to search.
func (s *setOperation) lookUp(lists, searched *vector.Vector) (*vector.Vector, error) {
	elements, err := s.other.load(lists)
	if err != nil {
		return nil, err
	}
	s.found, s.searched = vector.Resize(s.found, elements.Len()), vector.Resize(s.searched, elements.Len())
	comparisons, hashes := 0, elements.Len()
	for i := range searched.Spans {
		hashes += spanAt(searched, i).Len()
	}
	for at, list := range s.other.Lists {
		s.searched[at] = spanAt(searched, int(list))
		comparisons += s.searched[at].Len()
	}
	if comparisons <= maxComparisons*hashes {
		for at, row := range s.searcher.find(s.searched, searched.Elements(), elements) {
			s.found[at] = row >= 0
		}
	} else if _, err = s.fill(searched); err == nil {
		s.other.inParts(s.meter, func(from int, part []*vector.Vector, n int) {
			for at, group := range s.table.Find(&s.probe, part, n) {
				s.found[from+at] = group != hashtable.Missing
			}
		})
	}
	return elements, err
}

func (s *setOperation) intersect(args []*vector.Vector, out *vector.Vector) error {
	if _, err := s.lookUp(args[0], args[1]); err != nil {
		return err
	}
	elements, err := s.markDistinct(args[0])
	if err != nil {
		return err
	}
	for at, found := range s.found {
		s.first[at] = s.first[at] && found
	}
	return s.keepFirst(elements, out)
}

func hasElements(all bool) binder {
	return takesSets(2, always(vector.Boolean.Type()), func(s *setOperation, args []*vector.Vector, out *vector.Vector) error {
		elements, err := s.lookUp(args[1], args[0])
		if err != nil {
			return err
		}
		for i := range out.Ints {
			out.Ints[i] = vector.Bit(all)
		}
		for at, found := range s.found {
			if found != all && !elements.IsNull(at) {
				out.Ints[s.other.Lists[at]] = vector.Bit(found)
			}
		}
		return nil
	})
}

// numberedElements is the elements of a batch of lists as a table of two columns: the list's number, and the element.
type numberedElements struct {
	Flattener
	numbers vector.Vector
	columns [2]*vector.Vector
}

func (n *numberedElements) load(lists *vector.Vector) (elements *vector.Vector, err error) {
	if elements, err = n.Flatten(lists); err != nil {
		return nil, err
	}
	n.numbers.Reset(vector.BigInt.Type(), len(n.Lists))
	for at, list := range n.Lists {
		n.numbers.Ints[at] = int64(list)
	}
	n.columns = [...]*vector.Vector{&n.numbers, elements}
	return elements, nil
}

// inParts passes on the rows in parts that stay in the cache, and between which the query may be cancelled.
func (n *numberedElements) inParts(meter *interrupt.Meter, visit func(from int, part []*vector.Vector, rows int)) {
	const partRows = 1 << 14
	all := vector.Batch{Columns: n.columns[:], Len: len(n.Lists)}
	if all.Len <= partRows {
		visit(0, all.Columns, all.Len)
		return
	}
	for from := 0; from < all.Len; from += partRows {
		part := all.Slice(from, min(from+partRows, all.Len))
		meter.Spend(part.Len)
		visit(from, part.Columns, part.Len)
	}
}

// elementSets holds the distinct elements of each list of a batch, in one hash table.
type elementSets struct {
	numberedElements
	meter  *interrupt.Meter
	table  hashtable.Table
	groups []uint32 // the number of each element's value, in the order of first appearance
	first  []bool   // whether each element is the first of its value in its list
}

// fill returns the elements of each list in turn.
func (s *elementSets) fill(lists *vector.Vector) (elements *vector.Vector, err error) {
	if elements, err = s.load(lists); err != nil {
		return nil, err
	}
	s.table.Clear()
	s.first = vector.Resize(s.first, len(s.Lists))
	s.groups = vector.Resize(s.groups, len(s.Lists))
	s.inParts(s.meter, func(from int, part []*vector.Vector, n int) { copy(s.groups[from:], s.table.Insert(part, n)) })
	next := uint32(0)
	for at, group := range s.groups {
		s.first[at] = group == next
		next += uint32(vector.Bit(group == next))
	}
	return elements, nil
}
