package aggregate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mrql/mrql/functions"
	"github.com/mrql/mrql/internal/kernels/rowsort"
	"github.com/mrql/mrql/internal/spill"
	"github.com/mrql/mrql/internal/values/jsontext"
	"github.com/mrql/mrql/vector"
)

var collectAggregates = []functions.Aggregate{{
	Doc: functions.Doc{
		Name: "list", Aliases: []string{"array_agg"}, Signature: "list(x [ORDER BY ...])",
		Help: "The values as a list, NULLs too.", Example: "list(item)", Result: `["tea","jam","tea",null]`,
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != 1 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		t := args[0].Type
		return collection{element: t, result: vector.ListType(t), keepsNulls: true}.bound(t), nil
	},
}, {
	Doc: functions.Doc{
		Name: "string_agg", Aliases: []string{"group_concat", "listagg"}, Signature: "string_agg(x [, separator] [ORDER BY ...])",
		Help:    "The values that are not NULL, as text, joined by a constant separator or else by commas.",
		Example: "string_agg(item, ' + ')", Result: "tea + jam + tea",
	},
	Bind: bindStringAgg,
}, {
	Doc: functions.Doc{
		Name: "json_group_array", Signature: "json_group_array(x [ORDER BY ...])",
		Help: "The values as a JSON array, NULLs too.", Example: "json_group_array(qty)", Result: "[4,1,4,7]",
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != 1 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		return collection{
			element: args[0].Type, result: vector.JSON.Type(), keepsNulls: true,
			opening: "[", separator: ",", closing: "]", appendElement: (*vector.Vector).AppendJSON,
		}.bound(args[0].Type), nil
	},
}, {
	Doc: functions.Doc{
		Name: "json_group_object", Signature: "json_group_object(key, value [ORDER BY ...])",
		Help:    "A JSON object with a member for each row whose key is not NULL.",
		Example: "json_group_object(id, qty)", Result: `{"1":4,"2":1,"3":4,"4":7}`,
	},
	Bind: func(args []functions.Arg) (functions.BoundAggregate, error) {
		if len(args) != 2 {
			return functions.BoundAggregate{}, functions.ErrArguments
		}
		key := vector.Varchar.Type()
		return collection{
			element: vector.MapType(key, args[1].Type).Element(), ofEntries: true, result: vector.JSON.Type(),
			opening: "{", separator: ",", closing: "}", appendElement: func(entries *vector.Vector, dst []byte, i int) []byte {
				return entries.Children[1].AppendJSON(append(jsontext.AppendString(dst, entries.Children[0].Text(i)), ':'), i)
			},
		}.bound(key, args[1].Type), nil
	},
}}

func bindStringAgg(args []functions.Arg) (functions.BoundAggregate, error) {
	if len(args) != 1 && len(args) != 2 {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	text := vector.Varchar.Type()
	c := collection{element: text, result: text, separator: ",", appendElement: (*vector.Vector).AppendText}
	if len(args) == 1 {
		return c.bound(text), nil
	}
	if kind := args[1].Type.Kind; kind != vector.Varchar && kind != vector.Null {
		return functions.BoundAggregate{}, functions.ErrArguments
	}
	if args[1].Constant == nil {
		return functions.BoundAggregate{}, errors.New("the separator of string_agg must be a constant")
	}
	c.separator, c.alwaysNull = args[1].Constant.Text, args[1].Constant.Null
	return c.bound(text, args[1].Type), nil
}

// collection describes an aggregate whose result holds every value of the group, in order.
type collection struct {
	element, result        vector.Type
	ofEntries              bool // an element is a struct of the first two arguments
	keepsNulls, alwaysNull bool

	// How elements are joined, unless the result is a list.
	opening, separator, closing string
	appendElement               func(elements *vector.Vector, dst []byte, i int) []byte
}

func (c collection) bound(params ...vector.Type) functions.BoundAggregate {
	return functions.BoundAggregate{
		Params: params, Result: c.result, Ordered: true, Lists: functions.EveryValue,
		New: func() functions.Accumulator {
			a := &Collector{collection: c}
			a.Clear()
			return a
		},
	}
}

// Collector is the accumulator of list, string_agg and their kin.
type Collector struct {
	rowLog
	collection
	values, orders    vector.Vector
	arranged          []int32
	spans             []vector.Span
	entries, gathered vector.Vector
}

// Clear implements functions.Accumulator.
func (a *Collector) Clear() {
	a.clear()
	a.values.Reset(a.element, 0)
	a.orders.Reset(a.orders.Type, 0)
}

func (a *Collector) reserve(rows int) {
	a.owners, a.orders.Ints = vector.Reserve(a.owners, rows), vector.Reserve(a.orders.Ints, rows)
	a.values.Grow(rows, 0)
}

// Elements returns what rows of arguments add to the result, valid until the next call.
func (a *Collector) Elements(args []*vector.Vector) *vector.Vector {
	if !a.ofEntries {
		return args[0]
	}
	a.entries.Type, a.entries.Structs = a.element, args[0].Len()
	a.entries.BorrowChildren(args[:2]...)
	return &a.entries
}

// Update implements functions.Accumulator.
func (a *Collector) Update(groups []uint32, args []*vector.Vector) error {
	if !a.keepsNulls {
		groups, args = a.present(groups, args, 1)
	}
	a.log(groups)
	a.values.Append(a.Elements(args), nil)
	a.orders.Append(args[len(args)-1], nil)
	return nil
}

// Finish implements functions.Accumulator.
func (a *Collector) Finish(from, to int) (*vector.Vector, error) {
	if !a.isArranged() {
		a.arrange()
	}
	a.gathered.Gather(&a.values, a.arranged[a.starts[from]:a.starts[to]])
	spans, limit := a.spansOf(from, to), a.out.Limit()
	tooLarge := func(span vector.Span) bool { return a.leastSize(&a.gathered, span) > limit }
	if tooLarge(spanOf(0, a.gathered.Len())) && slices.ContainsFunc(spans, tooLarge) {
		return nil, vector.ErrValueTooLarge
	}
	results := a.Results(&a.gathered, spans)
	if len(results.Data) > limit && slices.ContainsFunc(results.Spans, func(text vector.Span) bool { return text.Len() > limit }) {
		return nil, vector.ErrValueTooLarge
	}
	return results, nil
}

// leastSize returns the bytes that some elements are known to add to a result before they are printed.
func (a *Collector) leastSize(elements *vector.Vector, span vector.Span) int {
	if a.appendElement == nil {
		return elements.RangeSize(int(span.Start), int(span.End))
	}
	size := span.Len() * len(a.separator)
	if a.element.Kind.HasBytes() {
		for _, text := range elements.Spans[span.Start:span.End] {
			size += text.Len()
		}
	}
	return size
}

// spansOf returns the places of some groups among their arranged rows.
func (a *Collector) spansOf(from, to int) []vector.Span {
	first := a.starts[from]
	a.spans = vector.Resize(a.spans, to-from)
	for i := range a.spans {
		a.spans[i] = spanOf(a.starts[from+i]-first, a.starts[from+i+1]-first)
	}
	return a.spans
}

// arrange lists each group's rows in order. Rows that tie go by their values.
func (a *Collector) arrange() {
	if runs := runsInOrder(a.orders.Ints); runs != nil {
		a.arranged = a.arrangeRuns(a.arranged, runs)
		return
	}
	a.arranged = a.arrangeRuns(a.arranged, []vector.Span{spanOf(0, len(a.owners))})
	a.sorter.SortRanges(&vector.Batch{Columns: []*vector.Vector{&a.orders}}, []rowsort.Key{{}}, a.arranged, a.spansOf(0, a.size), func(i, j int32) int {
		return compareFully(&a.values, int(i), &a.values, int(j))
	})
}

// runsInOrder cuts positions into runs that rise when they are put end to end, or returns nil if that takes many.
// The rows of each map task are such a run, and the upper half of a position is the number of its task.
func runsInOrder(positions []int64) (runs []vector.Span) {
	start := 0
	for i := 1; i <= len(positions); i++ {
		if i < len(positions) && positions[i] > positions[i-1] && positions[i]>>32 == positions[i-1]>>32 {
			continue
		}
		if runs, start = append(runs, spanOf(start, i)), i; len(runs) > 16+len(positions)/8 {
			return nil
		}
	}
	slices.SortFunc(runs, func(a, b vector.Span) int { return cmp.Compare(positions[a.Start], positions[b.Start]) })
	for i := 1; i < len(runs); i++ {
		if positions[runs[i].Start] <= positions[runs[i-1].End-1] {
			return nil
		}
	}
	return runs
}

// Results returns the result for each span of some elements, which it may borrow.
func (a *Collector) Results(elements *vector.Vector, spans []vector.Span) *vector.Vector {
	a.out.Reset(a.result, len(spans))
	for i, span := range spans {
		switch {
		case span.Len() == 0 || a.alwaysNull:
			a.out.SetNull(i)
		case a.appendElement == nil:
			a.out.Spans[i] = span
		default:
			a.out.EndText(i, append(a.join(a.out.Data, a.opening, elements, span), a.closing...))
		}
	}
	if a.appendElement == nil {
		a.out.BorrowChildren(elements)
	}
	return &a.out
}

// Overlaps reports whether Overlapping can serve the aggregate, in about the memory of its elements.
func (a *Collector) Overlaps() bool {
	const shortSeparator = 32
	return a.opening == "" && len(a.separator) <= shortSeparator
}

// Overlapping is Results for spans that overlap. The results overlap too, so that they take no more than the elements.
func (a *Collector) Overlapping(elements *vector.Vector, spans []vector.Span) *vector.Vector {
	if a.appendElement == nil || a.alwaysNull {
		return a.Results(elements, spans)
	}
	a.out.Reset(a.result, len(spans))
	a.gathered.Reset(a.result, elements.Len())
	for i := range a.gathered.Spans {
		a.sorter.Meter.Spend(1)
		a.gathered.Data = append(a.gathered.Data, a.separator...)
		a.gathered.EndText(i, a.appendElement(elements, a.gathered.Data, i))
	}
	for i, span := range spans {
		if span.Len() == 0 {
			a.out.SetNull(i)
		} else {
			a.out.Spans[i] = vector.Span{Start: a.gathered.Spans[span.Start].Start, End: a.gathered.Spans[span.End-1].End}
		}
	}
	a.out.Borrow(a.gathered.Data)
	return &a.out
}

// join appends some elements, with a text before the first and the separator before the others.
func (a *Collector) join(dst []byte, before string, elements *vector.Vector, span vector.Span) []byte {
	for i := span.Start; i < span.End; i++ {
		a.sorter.Meter.Spend(1)
		dst, before = a.appendElement(elements, append(dst, before...), int(i)), a.separator
	}
	return dst
}

// finishExternal holds nothing but the result, whose size it learns before the sort where it can.
func (a *Collector) finishExternal(sorter *spill.Sorter, rows spill.Rows) (*vector.Vector, error) {
	var count, size int
	var joined []byte
	before := a.opening
	measured := func(emit func(*vector.Batch) error) error {
		return rows(func(b *vector.Batch) error {
			elements := a.Elements(b.Columns)
			if count, size = count+b.Len, size+a.leastSize(elements, spanOf(0, b.Len)); size > a.out.Limit() {
				return vector.ErrValueTooLarge
			}
			return emit(&vector.Batch{Columns: slices.Concat(b.Columns[len(b.Columns)-1:], FullOrder(elements)), Len: b.Len})
		})
	}
	err := sorter.SortRows(measured, append([]rowsort.Key{{}}, FullOrderKeys(a.element, 1)...), func(b *vector.Batch) error {
		if a.appendElement == nil {
			a.values.Append(b.Columns[1], nil)
			textSize := (size - 8*count) * int(vector.Bit(a.element.Kind.HasBytes()))
			a.values.Grow(count-a.values.Len(), max(textSize-len(a.values.Data), 0))
			return nil
		}
		joined, before = a.join(slices.Grow(joined, max(size-len(joined), 0)), before, b.Columns[1], spanOf(0, b.Len)), a.separator
		if len(joined)+len(a.closing) > a.out.Limit() {
			return vector.ErrValueTooLarge
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if a.appendElement == nil || count == 0 || a.alwaysNull {
		return a.Results(&a.values, []vector.Span{spanOf(0, count)}), nil
	}
	result := vector.New(a.result, 1)
	result.EndText(0, append(joined, a.closing...))
	return result, nil
}
